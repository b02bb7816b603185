"""All that the package offers."""

from . import _native
from ._black_hole import BlackHole, Orbit
from ._checks import SceneError, SceneWarning, whole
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
    return dict(_native.built_in())


def set_threads(count: int | None) -> None:
    """Uses this many threads from now on. With None there is one for each core."""
    _native.set_threads(0 if count is None else whole("count", count, 1, 1024))


def instructions() -> str:
    """The SIMD instructions in use, such as "AVX2"."""
    return _native.instructions()
