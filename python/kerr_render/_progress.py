"""Showing how far long work has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Tell = Callable[[float], object]
Progress = bool | Tell | None

# A bar appears after this many seconds, and is drawn again this often.
PATIENCE = 1.0
INTERVAL = 0.2
WIDTH = 30


class Bar:
    """One line on standard error, which is wiped at the end."""

    def __init__(self, patience: float) -> None:
        self.started = time.monotonic()
        self.due = self.started + patience
        self.length = 0

    def __call__(self, done: float) -> None:
        now = time.monotonic()
        if now >= self.due:
            self.due = now + INTERVAL
            left = f", {(now - self.started) * (1 - done) / done:.0f} s left" if done else ""
            self.draw(f"[{'#' * round(WIDTH * done):{WIDTH}}] {done:4.0%}{left}")

    def draw(self, line: str) -> None:
        print(f"\r{line:{self.length}}\r", end="", file=sys.stderr, flush=True)
        self.length = len(line)


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, of a process that is no worker."""
    processes = sys.modules.get("multiprocessing")
    if sys.stderr is None or processes and processes.parent_process():
        return False
    return sys.stderr.isatty() or "ipykernel" in sys.modules


@contextmanager
def shown(progress: Progress) -> Iterator[Tell | None]:
    """What is told the part that is done: the caller's own function, a bar, or nothing."""
    if callable(progress):
        yield progress
        progress(1.0)
    elif progress or progress is None and is_watched():
        bar = Bar(0.0 if progress else PATIENCE)
        try:
            yield bar
        finally:
            if bar.length:
                bar.draw("")
    else:
        yield None


def part(tell: Tell | None, index: int, count: int) -> Tell | None:
    """The same for one of several equal pieces of the work."""
    return tell and (lambda done: tell((index + done) / count))
