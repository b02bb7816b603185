"""Find where each ray of the benchmark view first meets the equatorial plane, with aart.

The one argument is the picture's side, in pixels."""

import sys

import numpy as np
from aart.raytracing_f import calculate_observables


def trace(side: int) -> None:
    screen = (np.arange(side) + 0.5) / side * 50 - 25
    grid = np.stack(np.meshgrid(screen, screen), axis=-1).reshape(-1, 2)
    calculate_observables(grid, np.ones(len(grid), dtype=bool), np.radians(75), 0.9, 0)


trace(int(sys.argv[1]))
