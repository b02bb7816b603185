"""Time the Python package on one thread. Print the named job's CPU seconds."""

import os
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np

import kerr_render as kr

SIDE = 1000
RUNS = 7


def least_seconds(work: Callable[[], object], calls: int = 1) -> float:
    def once() -> float:
        started = time.process_time()
        for _ in range(calls):
            work()
        return (time.process_time() - started) / calls

    return min(once() for _ in range(RUNS))


kr.set_threads(1)
hole = kr.BlackHole(0.9)
screen = (np.arange(SIDE) + 0.5) / SIDE * 50 - 25
x, y = np.meshgrid(screen, screen)
scattered = np.random.default_rng(1).uniform(-25, 25, (2, SIDE * SIDE))


def first_picture(name: str) -> float:
    """Time a scene's PNG in a new process, where nothing is loaded yet, less its imports."""
    script = f"""
import time, kerr_render as kr
kr.set_threads(1)
started = time.process_time()
kr.Scene("{name}").render(device="cpu").save("a.png")
print(time.process_time() - started)"""
    # Idle threads of numpy's BLAS would spin for a while, and be counted.
    quiet = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return float(subprocess.check_output([sys.executable, "-c", script], env=quiet))


match sys.argv[1]:
    case "grid":
        print(least_seconds(lambda: hole.trace(75, x, y, crossings=3)))
    case "scattered":
        print(least_seconds(lambda: hole.trace(75, scattered[0], scattered[1], crossings=3)))
    case "exact":
        print(least_seconds(lambda: hole.trace(75, x, y, crossings=3, tolerance=1e-10)))
    case "one":
        print(least_seconds(lambda: hole.trace(75, 7.0, 3.0, crossings=3), 10_000))
    case scene:
        print(min(first_picture(scene) for _ in range(RUNS)))
