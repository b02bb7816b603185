"""Arguments as the compiled part takes them, or an error that names the argument."""

import sys
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

NUMBERS = (int, float, np.integer, np.floating)
# About the largest number that a 32-bit float holds.
LARGEST = 3e38


class SceneError(ValueError):
    """A scene or an argument is wrong. Its `key` is the scene's key at fault, if one is."""

    __module__ = "kerr_render"

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class SceneWarning(UserWarning):
    """Something is allowed, and is probably not what was meant."""

    __module__ = "kerr_render"


def warn(messages: Iterable[str | None]) -> None:
    """Gives each message as a warning, which points at the line that called into this package."""
    level, frame = 2, sys._getframe(1)
    while frame.f_globals.get("__package__") == __package__ and frame.f_back:
        level, frame = level + 1, frame.f_back
    for message in filter(None, messages):
        warnings.warn(message, SceneWarning, stacklevel=level)


def real(name: str, value: ArrayLike) -> NDArray[Any]:
    """An array of any real type. Whatever is masked is NaN."""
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


def finite(
    name: str, value: ArrayLike, low: float = -LARGEST, high: float = LARGEST
) -> NDArray[Any]:
    """The same with no NaN, and with nothing outside a range."""
    array = real(name, value)
    if array.size and not low <= float(array.min()) <= float(array.max()) <= high:
        wide = array.astype(np.float64)
        index = np.unravel_index(np.argmin((wide >= low) & (wide <= high)), array.shape)
        place = f"[{', '.join(map(str, index))}]" if index else ""
        allowed = "finite" if high == LARGEST else f"from {low:g} to {high:g}"
        raise SceneError(f"`{name}{place}` is {array[index]}, and must be {allowed}")
    return array


def number(name: str, value: ArrayLike, low: float, high: float) -> float:
    """One number within a range."""
    if isinstance(value, (float, int)) and low <= value <= high:
        return float(value)
    array = finite(name, value, low, high)
    if array.ndim:
        raise SceneError(f"`{name}` must be one number, and has the shape {array.shape}")
    return float(array)


def whole(name: str, value: object, low: int, high: int) -> int:
    """One whole number within a range."""
    if isinstance(value, NUMBERS) and low <= value <= high and value % 1 == 0:
        return int(value)
    raise SceneError(f"`{name}` is {value!r}, and must be a whole number from {low} to {high}")


def broadcast(arrays: dict[str, NDArray[Any]]) -> list[Floats]:
    """Copies with one shape, in C's order."""
    shapes = {array.shape for array in arrays.values()}
    if len(shapes) == 1:
        return [array.astype(np.float64, "C") for array in arrays.values()]
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        told = ", ".join(f"`{name}` is {array.shape}" for name, array in arrays.items())
        raise SceneError(f"these shapes do not broadcast together: {told}") from None
    return [np.broadcast_to(array, shape).astype(np.float64, "C") for array in arrays.values()]
