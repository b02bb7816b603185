"""The `progress` argument of long calls: a callback, a text bar on standard error, or nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Is called with the fraction of the work that is done, from 0 to 1.
ProgressCallback = Callable[[float], object]
Progress = bool | ProgressCallback | None

# A bar that was not asked for appears only after this delay.
DELAY_SECONDS = 1.0
REDRAW_SECONDS = 0.2
BAR_WIDTH = 30


class Bar:
    """A progress bar on one line of standard error, which appears after `delay` seconds."""

    def __init__(self, delay: float) -> None:
        self.started = time.monotonic()
        self.next_draw = self.started + delay
        self.length = 0

    def __call__(self, done: float) -> None:
        now = time.monotonic()
        if now >= self.next_draw:
            self.next_draw = now + REDRAW_SECONDS
            remaining = f", {(now - self.started) * (1 - done) / done:.0f} s left" if done else ""
            self.draw(f"[{'#' * round(BAR_WIDTH * done):{BAR_WIDTH}}] {done:4.0%}{remaining}")

    def draw(self, line: str) -> None:
        """Overwrites the last line that was drawn. An empty line erases the bar."""
        print(f"\r{line:{self.length}}\r", end="", file=sys.stderr, flush=True)
        self.length = len(line)


def is_interactive() -> bool:
    """Whether standard error is a terminal or a notebook, and this is not a worker process."""
    multiprocessing = sys.modules.get("multiprocessing")
    if sys.stderr is None or multiprocessing and multiprocessing.parent_process():
        return False
    return sys.stderr.isatty() or "ipykernel" in sys.modules


@contextmanager
def progress_reporter(progress: Progress) -> Iterator[ProgressCallback | None]:
    """Yields the callback for a `progress` argument: the caller's own, a `Bar`, or None.

    True forces a bar and False forbids one. None gives a delayed bar in an interactive process.
    """
    if callable(progress):
        yield progress
        progress(1.0)
    elif progress or progress is None and is_interactive():
        bar = Bar(0.0 if progress else DELAY_SECONDS)
        try:
            yield bar
        finally:
            if bar.length:
                bar.draw("")
    else:
        yield None


def subtask_reporter(
    report: ProgressCallback | None, index: int, count: int
) -> ProgressCallback | None:
    """A callback for subtask `index` of `count` equal ones, which reports the overall fraction."""
    return report and (lambda done: report((index + done) / count))
