"""The results of tracing arrays of rays, and the batching of those rays for `_native.Fan`.

A `Fan`, which is compiled from Rust, is the family of rays through one observer or lamp. Two
numbers pick a ray from it: the impact parameters x and y on a distant screen, or two angles at a
nearby point. Lengths and times are in the hole's mass M.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._checks import Floats, broadcast, checked_int
from ._native import CROSSING_ROWS, SKY_ROWS
from ._progress import Progress, ProgressCallback, progress_reporter, subtask_reporter

MAX_CROSSINGS = 48
# The largest magnitude that is allowed for an impact parameter or an angle.
MAX_COORDINATE = 1e9


class Rays:
    """Where some rays cross the equatorial plane, and where they end.

    The arrays of crossings have the shape (crossings, *rays). Crossing 0 is the first along the ray
    from the observer or the lamp, and a ray that has fewer has NaN for the rest. The gas at a
    crossing is on a circular orbit toward +φ, or inside the ISCO plunges from that orbit.
    """

    __slots__ = ("_constants", "_reals")

    def __init__(self, shape: tuple[int, ...], crossings: int) -> None:
        # `_native.Fan.trace` fills both arrays. `_reals` has `crossings` rows for each name in
        # CROSSING_ROWS (a crossing's quantities), and then one for each in SKY_ROWS (those of a
        # ray's end on the sky). `_constants` has the Walker–Penrose κ.
        self._reals = np.empty((len(CROSSING_ROWS) * crossings + len(SKY_ROWS), *shape))
        self._constants = np.empty((crossings, *shape), np.complex128)

    def __repr__(self) -> str:
        return f"<Rays of shape {self._reals.shape[1:]}, with {len(self._constants)} crossings>"

    def _crossing_rows(self, name: str) -> Floats:
        index, count = CROSSING_ROWS.index(name), len(self._constants)
        return self._reals[index * count : (index + 1) * count]

    def _sky_rows_from(self, name: str) -> Floats:
        """The rows of SKY_ROWS, from the one with this name to the last."""
        return self._reals[SKY_ROWS.index(name) - len(SKY_ROWS) :]

    @property
    def r(self) -> Floats:
        """The Boyer–Lindquist radius of each crossing of the equatorial plane."""
        return self._crossing_rows("r")

    @property
    def phi(self) -> Floats:
        """The azimuth of each crossing, in degrees from 0 to 360. A distant observer is at 0."""
        return self._crossing_rows("phi")

    @property
    def shift(self) -> Floats:
        """The frequency ratio g, received over emitted, between the gas and the observer or lamp."""
        return self._crossing_rows("shift")

    @property
    def delay(self) -> Floats:
        """The coordinate travel time, less r + 2 ln r for an observer or lamp past r = 10⁵."""
        return self._crossing_rows("delay")

    @property
    def cos_emission(self) -> Floats:
        """The cosine of the angle between the ray and the plane's normal, in the gas's frame."""
        return self._crossing_rows("cos")

    @property
    def evpa(self) -> Floats:
        """The position angle, on a distant screen, of an electric vector emitted in the plane.

        It is in degrees from +y toward -x. It means nothing for `BlackHole.look` and `emit`.
        """
        return self._crossing_rows("evpa")

    @property
    def walker_penrose(self) -> NDArray[np.complex128]:
        """The Walker–Penrose constant κ of a unit electric vector that lies in the plane.

        The photon's energy is 1 for the observer or the lamp. The perpendicular polarization has
        iκ. The sign of either is arbitrary.
        """
        return self._constants

    @property
    def escaped(self) -> NDArray[np.bool_]:
        """Whether each ray ends on the sky, and not on the horizon. No disk stops a ray."""
        # A ray that ends on the horizon has no positive shift.
        return np.asarray(self.sky_shift > 0)

    @property
    def sky(self) -> Floats:
        """Each ray's unit direction on the sky, or NaN, shaped (3, *rays). The spin is along z."""
        return self._sky_rows_from("x")[:3]

    @property
    def sky_shift(self) -> Floats:
        """The frequency ratio, received over emitted, between the sky and the observer or lamp."""
        return self._sky_rows_from("shift")[0, ...]

    @property
    def sky_delay(self) -> Floats:
        """The travel time between the sky and the observer or lamp, less r + 2 ln r per far end."""
        return self._sky_rows_from("delay")[0, ...]


def trace(
    fan_at: Callable[..., _native.Fan],
    position: dict[str, NDArray[Any] | float],
    directions: dict[str, NDArray[Any]],
    crossings: int,
    progress: Progress,
) -> Rays:
    """Traces the rays with these two `directions`, from the fan that `fan_at(*position)` makes.

    The keys of both dicts are the arguments' names, for errors. All the values broadcast together.
    """
    crossings = checked_int("crossings", crossings, 0, MAX_CROSSINGS)
    for coordinate in position.values():
        if type(coordinate) is not float:
            with progress_reporter(progress) as report:
                return trace_from_many(fan_at, position, directions, crossings, report)
    fan = fan_at(*position.values())
    first, second = broadcast(directions)
    rays, named_directions = Rays(first.shape, crossings), tuple(zip(directions, (first, second)))
    if first.size <= _native.BATCH_SIZE and progress is None:
        # One batch is too quick to need a progress bar, and setting one up would slow small calls.
        fan.trace(named_directions, MAX_COORDINATE, rays._reals, rays._constants, None)
    else:
        with progress_reporter(progress) as report:
            fan.trace(named_directions, MAX_COORDINATE, rays._reals, rays._constants, report)
    return rays


def trace_from_many(
    fan_at: Callable[..., _native.Fan],
    position: dict[str, NDArray[Any] | float],
    directions: dict[str, NDArray[Any]],
    crossings: int,
    report: ProgressCallback | None,
) -> Rays:
    """`trace` for an array of positions. The rays of each distinct position are traced together."""
    coordinates = {name: np.asarray(coordinate) for name, coordinate in position.items()}
    *_, first, second = broadcast(coordinates | directions)
    starts = np.stack(broadcast(coordinates), axis=-1)
    distinct, fan_index = np.unique(
        starts.reshape(-1, len(coordinates)), axis=0, return_inverse=True
    )
    fans = [fan_at(*start) for start in distinct]
    fan_index = np.broadcast_to(fan_index.reshape(starts.shape[:-1]), first.shape).ravel()
    # For each fan, the flat indices of its rays.
    groups = np.split(np.argsort(fan_index, kind="stable"), np.cumsum(np.bincount(fan_index)))

    rays = Rays(first.shape, crossings)
    for index, (fan, group) in enumerate(zip(fans, groups)):
        group_rays = Rays(group.shape, crossings)
        named_directions = tuple(zip(directions, (first.ravel()[group], second.ravel()[group])))
        fan.trace(
            named_directions,
            MAX_COORDINATE,
            group_rays._reals,
            group_rays._constants,
            subtask_reporter(report, index, len(fans)),
        )
        for all_rows, group_rows in (
            (rays._reals, group_rays._reals),
            (rays._constants, group_rays._constants),
        ):
            all_rows.reshape(len(all_rows), first.size)[:, group] = group_rows
        if report:
            report((index + 1) / len(fans))
    return rays
