"""The package's public names, which `__init__` imports on first use."""

from . import _native  # The extension module, which is compiled from Rust.
from ._black_hole import BlackHole, Orbit
from ._checks import SceneError, SceneWarning, checked_int
from ._files import Grid
from ._picture import Picture
from ._rays import Rays
from ._scene import Photometry, Scene

__all__ = [
    "BlackHole",
    "Grid",
    "Orbit",
    "Photometry",
    "Picture",
    "Rays",
    "Scene",
    "SceneError",
    "SceneWarning",
    "instructions",
    "scenes",
    "set_threads",
]


def scenes() -> dict[str, str]:
    """The name of each built-in scene, and what it shows."""
    return dict(_native.built_in_scenes())


def set_threads(count: int | None) -> None:
    """Sets the number of threads for later calls. With None there is one for each core."""
    _native.set_threads(0 if count is None else checked_int("count", count, 1, 1024))


def instructions() -> str:
    """The SIMD instruction set in use, such as "AVX2"."""
    return _native.instructions()
