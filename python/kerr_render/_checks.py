"""Validation of arguments, and the package's exception and warning.

Each check takes an argument's name and its value. It returns the value in the form that `_native`,
the Rust extension, takes, or raises a `SceneError` that names the argument.
"""

import sys
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

NUMBER_TYPES = (int, float, np.integer, np.floating)
# About the largest number that a 32-bit float holds.
FLOAT32_LIMIT = 3e38


class SceneError(ValueError):
    """A scene or an argument is invalid. `key` is any scene key at fault, as in "camera.theta"."""

    __module__ = "kerr_render"

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class SceneWarning(UserWarning):
    """A scene or an argument is valid, but is probably not what was meant."""

    __module__ = "kerr_render"


def warn(messages: Iterable[str | None]) -> None:
    """Issues each nonempty message as a warning, at the line that called into this package."""
    level, frame = 2, sys._getframe(1)
    while frame.f_globals.get("__package__") == __package__ and frame.f_back:
        level, frame = level + 1, frame.f_back
    for message in filter(None, messages):
        warnings.warn(message, SceneWarning, stacklevel=level)


def real_array(name: str, value: ArrayLike) -> NDArray[Any]:
    """The value as an array of any real dtype. Masked elements become NaN."""
    # An astropy `Quantity` has a `unit`.
    if getattr(value, "unit", None) is not None:
        raise SceneError(f"`{name}` has a unit; give plain numbers, in M, degrees or hertz")
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise SceneError(f"`{name}` is not an array of numbers ({error})") from None
    if array.dtype.kind not in "fiub":
        raise SceneError(f"`{name}` must be real numbers, and is {array.dtype}")
    if hasattr(value, "filled") and hasattr(value, "mask"):
        return np.where(value.mask, np.nan, array)
    return array


def finite_array(
    name: str, value: ArrayLike, low: float = -FLOAT32_LIMIT, high: float = FLOAT32_LIMIT
) -> NDArray[Any]:
    """The value as a real array with no NaN, and with every element from `low` to `high`."""
    array = real_array(name, value)
    if array.size and not low <= float(array.min()) <= float(array.max()) <= high:
        as_double = array.astype(np.float64)
        # The error names the first bad element.
        index = np.unravel_index(np.argmin((as_double >= low) & (as_double <= high)), array.shape)
        subscript = f"[{', '.join(map(str, index))}]" if index else ""
        allowed = "finite" if high == FLOAT32_LIMIT else f"from {low:g} to {high:g}"
        raise SceneError(f"`{name}{subscript}` is {array[index]}, and must be {allowed}")
    return array


def checked_float(name: str, value: ArrayLike, low: float, high: float) -> float:
    """The value as one float from `low` to `high`."""
    if isinstance(value, (float, int)) and low <= value <= high:
        return float(value)
    array = finite_array(name, value, low, high)
    if array.ndim:
        raise SceneError(f"`{name}` must be one number, and has the shape {array.shape}")
    return float(array)


def checked_int(name: str, value: object, low: int, high: int) -> int:
    """The value as one integer from `low` to `high`. A float with no fractional part is allowed."""
    if isinstance(value, NUMBER_TYPES) and low <= value <= high and value % 1 == 0:
        return int(value)
    raise SceneError(f"`{name}` is {value!r}, and must be a whole number from {low} to {high}")


def broadcast(arrays: dict[str, NDArray[Any]]) -> list[Floats]:
    """C-contiguous float64 copies of the named arrays, broadcast to one shape."""
    shapes = {array.shape for array in arrays.values()}
    if len(shapes) == 1:
        return [array.astype(np.float64, "C") for array in arrays.values()]
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        listing = ", ".join(f"`{name}` is {array.shape}" for name, array in arrays.items())
        raise SceneError(f"these shapes do not broadcast together: {listing}") from None
    return [np.broadcast_to(array, shape).astype(np.float64, "C") for array in arrays.values()]
