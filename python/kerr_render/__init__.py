"""A ray tracer for spinning (Kerr) black holes.

`BlackHole` has the geometry, and traces rays. `Scene` makes pictures and films:

    import kerr_render as kr

    rays = kr.BlackHole(0.94).trace(theta=17, x=[-6, 6], y=0)
    kr.Scene("gargantua").render().save("gargantua.png")

Lengths and times are in M, the hole's mass with G = c = 1. Angles are in degrees,
frequencies in hertz and fluxes in janskys.
"""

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
__version__ = _native.VERSION


def scenes() -> dict[str, str]:
    """The name of each built-in scene, and what it shows."""
    return dict(_native.built_in())


def set_threads(count: int | None) -> None:
    """Uses this many threads from now on. With None there is one for each core."""
    _native.set_threads(0 if count is None else whole("count", count, 1, 1024))


def instructions() -> str:
    """The SIMD instructions in use, such as "AVX2"."""
    return _native.instructions()
