"""A ray tracer for spinning (Kerr) black holes.

`BlackHole` has the geometry, and traces rays. `Scene` makes pictures and films:

    import kerr_render as kr

    rays = kr.BlackHole(0.94).trace(theta=17, x=[-6, 6], y=0)
    kr.Scene("gargantua").render().save("gargantua.png")

Lengths and times are in M, the hole's mass with G = c = 1. Angles are in degrees,
frequencies in hertz and fluxes in janskys.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _native  # The extension module, which is compiled from Rust.

__version__ = _native.VERSION

# The public names are imported on first use (PEP 562), since they need numpy, and the `kerr-render`
# command starts in half the time without it.
if TYPE_CHECKING:
    from ._interface import *
    from ._interface import __all__ as __all__
else:

    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_"):
            interface = import_module("._interface", __name__)
            if name in ("__all__", *interface.__all__):
                return globals().setdefault(name, getattr(interface, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
