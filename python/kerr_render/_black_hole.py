"""The geometry of a spinning black hole, and the paths of light and of particles."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _rays
from ._checks import Floats, SceneError, finite, number, real, whole
from ._progress import Progress
from ._rays import Rays

Motion = str | ArrayLike

# The ranges of r, θ and φ, and of a tolerance. They are a scene's.
PLACE = {"r": (0.0, 1e12), "theta": (0.0, 180.0), "phi": (-1e9, 1e9)}
TOLERANCE = (1e-14, 1e-2)


@dataclass(frozen=True, eq=False)
class Orbit:
    """A particle's path, at even steps of its own time. Coordinates are Boyer–Lindquist's."""

    tau: Floats
    """Its own time."""
    t: Floats
    """The time on a distant clock."""
    r: Floats
    """The radius."""
    theta: Floats
    """The angle from the spin axis, in degrees."""
    phi: Floats
    """The azimuth in degrees, with its whole turns."""
    energy: float
    """E, for a unit of mass."""
    momentum: float
    """Its angular momentum L about the axis."""
    carter: float
    """Its Carter constant Q."""


class BlackHole:
    """A black hole of unit mass, whose `spin` about +z is between -1 and 1.

    Gas and orbits run toward +φ, so a negative spin makes them retrograde.

    A `motion` is "fido" (hovering, and carried around by the hole), "static", "orbit" (around the
    axis, at the rate of the circular orbit in the plane), "free-fall" (from rest at infinity), or a
    velocity past that FIDO: three numbers along r, θ and φ, in parts of the speed of light.
    """

    __slots__ = ("_hole",)

    def __init__(self, spin: float) -> None:
        self._hole = _native.Hole(number("spin", spin, -1, 1))

    def __repr__(self) -> str:
        return f"BlackHole({self.spin})"

    def __reduce__(self) -> tuple[type["BlackHole"], tuple[float]]:
        return type(self), (self.spin,)

    @property
    def spin(self) -> float:
        """The spin a."""
        return self._hole.spin()

    @property
    def horizon(self) -> float:
        """The radius of the event horizon."""
        return self._hole.horizons()[0]

    @property
    def inner_horizon(self) -> float:
        """The radius of the Cauchy horizon."""
        return self._hole.horizons()[1]

    @property
    def isco(self) -> float:
        """The radius of the innermost stable circular orbit."""
        return self._hole.isco()

    @property
    def photon_orbits(self) -> tuple[float, float]:
        """The radii of the circular light orbits toward +φ and toward -φ."""
        return self._hole.photon_orbits()

    def ergosphere(self, theta: ArrayLike) -> Floats:
        """The radius within which nothing can stand still, at some angles from the axis."""
        radii: Floats = np.vectorize(self._hole.ergosphere, "d")(coordinate("theta", theta))
        return radii[()]

    def shadow(self, theta: float, points: int = 721) -> tuple[Floats, Floats]:
        """The x and the y of the shadow's outline, on the screen of `trace`.

        The points are at even angles, counterclockwise from +x. The last is the first again.
        """
        points = whole("points", points, 2, 100_000)
        outline = self._hole.shadow(number("theta", theta, *PLACE["theta"]), points)
        return outline[0::2], outline[1::2]

    def trace(
        self,
        theta: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        crossings: int = 3,
        *,
        tolerance: float = _native.USUAL_TOLERANCE,
        progress: Progress = None,
    ) -> Rays:
        """Follows light back from a distant observer who is at the angle `theta` from the axis.

        `x` and `y` are Bardeen's α and β: to the right and upward on the screen, where the
        axis points up. All three broadcast together. Each ray keeps its first few `crossings`
        of the plane. The `tolerance` is the error allowed in one step, from 1e-14 to 1e-2.
        """
        tolerance = number("tolerance", tolerance, *TOLERANCE)
        return _rays.trace(
            lambda theta: self._hole.distant(theta, tolerance),
            {"theta": coordinate("theta", theta)},
            {"x": real("x", x), "y": real("y", y)},
            crossings,
            progress,
        )

    def emit(
        self,
        r: ArrayLike,
        theta: ArrayLike,
        angle: ArrayLike,
        around: ArrayLike = 0.0,
        crossings: int = 3,
        *,
        phi: ArrayLike = 0.0,
        motion: Motion = "fido",
        tolerance: float = _native.USUAL_TOLERANCE,
        progress: Progress = None,
    ) -> Rays:
        """Follows light forward from a lamp at `r`, `theta` and `phi`, outside the horizon.

        In the lamp's own frame, a ray leaves at an `angle` from straight inward, and `around`
        that direction from the north (0) toward +φ (90). All five broadcast together.
        """
        place, aims = (r, theta, phi), (angle, around)
        return self._near(place, aims, motion, True, crossings, tolerance, progress)

    def look(
        self,
        r: ArrayLike,
        theta: ArrayLike,
        angle: ArrayLike,
        around: ArrayLike = 0.0,
        crossings: int = 3,
        *,
        phi: ArrayLike = 0.0,
        motion: Motion = "fido",
        tolerance: float = _native.USUAL_TOLERANCE,
        progress: Progress = None,
    ) -> Rays:
        """Follows light back from an observer near the hole, who looks as `emit` shines."""
        place, aims = (r, theta, phi), (angle, around)
        return self._near(place, aims, motion, False, crossings, tolerance, progress)

    def _near(
        self,
        place: tuple[ArrayLike, ArrayLike, ArrayLike],
        aims: tuple[ArrayLike, ArrayLike],
        motion: Motion,
        is_emitted: bool,
        crossings: int,
        tolerance: float,
        progress: Progress,
    ) -> Rays:
        tolerance, moving = number("tolerance", tolerance, *TOLERANCE), checked_motion(motion)
        return _rays.trace(
            lambda *place: self._hole.near(place, moving, is_emitted, tolerance),
            {name: coordinate(name, value) for name, value in zip(PLACE, place)},
            {"angle": real("angle", aims[0]), "around": real("around", aims[1])},
            crossings,
            progress,
        )

    def orbit(
        self,
        r: float,
        theta: float = 90.0,
        *,
        phi: float = 0.0,
        motion: Motion = "orbit",
        duration: float = 1000.0,
        points: int = 2001,
    ) -> Orbit:
        """Follows a particle that starts with a `motion`, for a `duration` of its own time.

        One that falls in ends just above the horizon. The limit is some 500 orbits.
        """
        place = [number(name, at, *PLACE[name]) for name, at in zip(PLACE, (r, theta, phi))]
        duration = number("duration", duration, 1e-9, 1e18)
        points = whole("points", points, 2, 1_000_000)
        if place[1] != 90 and checked_motion(motion) == "orbit":
            raise SceneError("a circular orbit is at `theta` = 90; elsewhere, give a `motion`")
        rows, (energy, momentum, carter) = self._hole.orbit(
            place, checked_motion(motion), duration, points
        )
        tau, t, radii, thetas, phis = rows.reshape(points, -1).T
        return Orbit(tau, t, radii, thetas, phis, energy, momentum, carter)


def coordinate(name: str, value: ArrayLike) -> NDArray[Any] | float:
    low, high = PLACE[name]
    if isinstance(value, (float, int)):
        return number(name, value, low, high)
    array = finite(name, value, low, high)
    return array if array.ndim else float(array)


def checked_motion(motion: Motion) -> str | list[float]:
    if isinstance(motion, str):
        return motion.lower().replace("_", "-")
    velocity = finite("motion", motion, -1, 1)
    if velocity.shape != (3,):
        raise SceneError(f"`motion` must be three numbers, and has the shape {velocity.shape}")
    return [float(part) for part in velocity.astype(np.float64)]
