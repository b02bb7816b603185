"""The geometry of a Kerr black hole, and the geodesics of light and of massive particles.

This module only checks arguments: `_native.Hole`, which is compiled from Rust, does the physics.
Coordinates are Boyer–Lindquist, lengths and times are in the hole's mass M, and angles are in
degrees. A "fan" is the family of rays through one observer or lamp.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _rays
from ._checks import Floats, SceneError, checked_float, checked_int, finite_array, real_array
from ._progress import Progress
from ._rays import Rays

Motion = str | ArrayLike

# The allowed ranges, which are the same as in a scene file.
COORDINATE_RANGES = {"r": (0.0, 1e12), "theta": (0.0, 180.0), "phi": (-1e9, 1e9)}
TOLERANCE_RANGE = (1e-14, 1e-2)


@dataclass(frozen=True, eq=False)
class Orbit:
    """A particle's geodesic in Boyer–Lindquist coordinates, at even steps of proper time."""

    tau: Floats
    """The proper time, from 0."""
    t: Floats
    """The coordinate time, which a distant clock shows."""
    r: Floats
    """The radius."""
    theta: Floats
    """The angle from the spin axis, in degrees."""
    phi: Floats
    """The azimuth in degrees. It is not wrapped at 360."""
    energy: float
    """The energy E, per unit mass."""
    momentum: float
    """The angular momentum L about the spin axis, per unit mass."""
    carter: float
    """The Carter constant Q, for unit mass."""


class BlackHole:
    """A black hole of unit mass, whose `spin` about +z is between -1 and 1.

    Gas and orbits run toward +φ, so a negative spin makes them retrograde.

    Some methods take the `motion` of a lamp, an observer or a particle. It is one of:

    - "fido": the fiducial observer (FIDO), also called the zero-angular-momentum observer (ZAMO),
      who hovers and is dragged around by the hole;
    - "static": at rest relative to infinity;
    - "orbit": around the axis, at the rate of the circular equatorial orbit;
    - "free-fall": falling from rest at infinity;
    - a velocity relative to the FIDO: three numbers along r, θ and φ, in units of c.
    """

    __slots__ = ("_hole",)

    def __init__(self, spin: float) -> None:
        self._hole = _native.Hole(checked_float("spin", spin, -1, 1))

    def __repr__(self) -> str:
        return f"BlackHole({self.spin})"

    def __reduce__(self) -> tuple[type["BlackHole"], tuple[float]]:
        return type(self), (self.spin,)

    @property
    def spin(self) -> float:
        """The dimensionless spin a."""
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
        """The radii of the circular photon orbits toward +φ and toward -φ."""
        return self._hole.photon_orbits()

    def ergosphere(self, theta: ArrayLike) -> Floats:
        """The radius of the static limit, the ergosphere's outer edge, at each polar angle."""
        radii: Floats = np.vectorize(self._hole.ergosphere, "d")(checked_coordinate("theta", theta))
        return radii[()]

    def shadow(self, theta: float, points: int = 721) -> tuple[Floats, Floats]:
        """The x and the y of the shadow's outline (the critical curve), on the screen of `trace`.

        The points are at even angles, counterclockwise from +x. The last repeats the first.
        """
        points = checked_int("points", points, 2, 100_000)
        outline = self._hole.shadow(
            checked_float("theta", theta, *COORDINATE_RANGES["theta"]), points
        )
        # The outline has x and y interleaved.
        return outline[0::2], outline[1::2]

    def trace(
        self,
        theta: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        crossings: int = 3,
        *,
        tolerance: float = _native.DEFAULT_TOLERANCE,
        progress: Progress = None,
    ) -> Rays:
        """Traces light back from a distant observer who is at the angle `theta` from the axis.

        `x` and `y` are Bardeen's impact parameters α and β: to the right and upward on the screen,
        where the spin axis points up. `theta`, `x` and `y` broadcast together. Each ray records its
        first few `crossings` of the equatorial plane. `tolerance` is the error allowed in one step
        of the integrator, from 1e-14 to 1e-2.
        """
        tolerance = checked_float("tolerance", tolerance, *TOLERANCE_RANGE)
        return _rays.trace(
            lambda theta: self._hole.distant_fan(theta, tolerance),
            {"theta": checked_coordinate("theta", theta)},
            {"x": real_array("x", x), "y": real_array("y", y)},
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
        tolerance: float = _native.DEFAULT_TOLERANCE,
        progress: Progress = None,
    ) -> Rays:
        """Traces light forward from a lamp at `r`, `theta` and `phi`, outside the horizon.

        In the lamp's rest frame, a ray leaves at the polar `angle` from radially inward, and at the
        azimuth `around` about that direction, from the north (0) toward +φ (90). All five broadcast
        together. `crossings` and `tolerance` are as in `trace`.
        """
        position, directions, is_emitted = (r, theta, phi), (angle, around), True
        return self._trace_near(
            position, directions, motion, is_emitted, crossings, tolerance, progress
        )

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
        tolerance: float = _native.DEFAULT_TOLERANCE,
        progress: Progress = None,
    ) -> Rays:
        """Traces light back from an observer near the hole.

        The arguments are as in `emit`, with `angle` and `around` giving the line of sight.
        """
        position, directions, is_emitted = (r, theta, phi), (angle, around), False
        return self._trace_near(
            position, directions, motion, is_emitted, crossings, tolerance, progress
        )

    def _trace_near(
        self,
        position: tuple[ArrayLike, ArrayLike, ArrayLike],
        directions: tuple[ArrayLike, ArrayLike],
        motion: Motion,
        is_emitted: bool,
        crossings: int,
        tolerance: float,
        progress: Progress,
    ) -> Rays:
        """Traces rays from a position (r, θ, φ): forward in time if `is_emitted`, else backward."""
        tolerance = checked_float("tolerance", tolerance, *TOLERANCE_RANGE)
        native_motion = checked_motion(motion)
        return _rays.trace(
            lambda *position: self._hole.near_fan(position, native_motion, is_emitted, tolerance),
            {
                name: checked_coordinate(name, value)
                for name, value in zip(COORDINATE_RANGES, position)
            },
            {
                "angle": real_array("angle", directions[0]),
                "around": real_array("around", directions[1]),
            },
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
        """Follows a particle that starts with a `motion`, for a `duration` of its proper time.

        A path that falls in ends just above the horizon. The longest allowed is some 500 orbits.
        """
        position = [
            checked_float(name, value, *COORDINATE_RANGES[name])
            for name, value in zip(COORDINATE_RANGES, (r, theta, phi))
        ]
        duration = checked_float("duration", duration, 1e-9, 1e18)
        points = checked_int("points", points, 2, 1_000_000)
        if position[1] != 90 and checked_motion(motion) == "orbit":
            raise SceneError("a circular orbit is at `theta` = 90; elsewhere, give a `motion`")
        rows, (energy, momentum, carter) = self._hole.orbit(
            position, checked_motion(motion), duration, points
        )
        tau, t, radii, thetas, phis = rows.reshape(points, -1).T
        return Orbit(tau, t, radii, thetas, phis, energy, momentum, carter)


def checked_coordinate(name: str, value: ArrayLike) -> NDArray[Any] | float:
    """The coordinate with this name, checked against its range. A scalar becomes a `float`."""
    low, high = COORDINATE_RANGES[name]
    if isinstance(value, (float, int)):
        return checked_float(name, value, low, high)
    array = finite_array(name, value, low, high)
    return array if array.ndim else float(array)


def checked_motion(motion: Motion) -> str | list[float]:
    """A motion as `_native` takes it: a normalized name, which it checks, or three floats."""
    if isinstance(motion, str):
        return motion.lower().replace("_", "-")
    velocity = finite_array("motion", motion, -1, 1)
    if velocity.shape != (3,):
        raise SceneError(f"`motion` must be three numbers, and has the shape {velocity.shape}")
    return [float(component) for component in velocity.astype(np.float64)]
