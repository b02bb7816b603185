"""Traced rays, and the arrays that they are traced into."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._checks import Floats, broadcast, whole
from ._native import ENDING, PASSAGE
from ._progress import Progress, Tell, part, shown

MOST_CROSSINGS = 48
# No place on a screen is farther out than this, and no angle is larger.
LIMIT = 1e9


class Rays:
    """What some rays met.

    The arrays of crossings have the shape (crossings, *rays). Crossing 0 is the one nearest
    to the observer or the lamp, and a ray that has fewer has NaN for the rest. The gas at a
    crossing is on a circular orbit toward +φ, or within the ISCO plunges from that.
    """

    __slots__ = ("_constants", "_reals")

    def __init__(self, shape: tuple[int, ...], crossings: int) -> None:
        self._reals = np.empty((len(PASSAGE) * crossings + len(ENDING), *shape))
        self._constants = np.empty((crossings, *shape), np.complex128)

    def __repr__(self) -> str:
        return f"<Rays of shape {self._reals.shape[1:]}, with {len(self._constants)} crossings>"

    def _of_crossings(self, name: str) -> Floats:
        index, count = PASSAGE.index(name), len(self._constants)
        return self._reals[index * count : (index + 1) * count]

    def _from_ending(self, name: str) -> Floats:
        """The rows of their ends on the sky, from the one with this name on."""
        return self._reals[ENDING.index(name) - len(ENDING) :]

    @property
    def r(self) -> Floats:
        """The Boyer–Lindquist radius of each crossing of the equatorial plane."""
        return self._of_crossings("r")

    @property
    def phi(self) -> Floats:
        """Its azimuth, in degrees from 0 to 360. A distant observer is at 0."""
        return self._of_crossings("phi")

    @property
    def shift(self) -> Floats:
        """The frequency ratio g, received over emitted, between the gas and the observer or lamp."""
        return self._of_crossings("shift")

    @property
    def delay(self) -> Floats:
        """The Boyer–Lindquist time that the light takes, less r + 2 ln r for an end beyond r = 10⁵."""
        return self._of_crossings("delay")

    @property
    def cos_emission(self) -> Floats:
        """The cosine of the angle between the light and the plane's normal, for the gas."""
        return self._of_crossings("cos")

    @property
    def evpa(self) -> Floats:
        """Where an electric vector that left in the plane points on a distant observer's sky.

        It is in degrees from +y toward -x. It means nothing for `look` and `emit`.
        """
        return self._of_crossings("evpa")

    @property
    def walker_penrose(self) -> NDArray[np.complex128]:
        """The Walker–Penrose constant κ of a unit electric vector that lies in the plane.

        The photon's energy is 1 for the observer or the lamp. The vector at right angles has iκ,
        and either has both signs.
        """
        return self._constants

    @property
    def escaped(self) -> NDArray[np.bool_]:
        """Whether each ray's other end is on the sky, and not on the horizon. No disk stops it."""
        return np.asarray(self.sky_shift > 0)

    @property
    def sky(self) -> Floats:
        """The x, y and z of that end's unit direction, shaped (3, *rays), or NaN. The spin is along z."""
        return self._from_ending("x")[:3]

    @property
    def sky_shift(self) -> Floats:
        """The frequency ratio, received over emitted, between the sky and the observer or lamp."""
        return self._from_ending("shift")[0, ...]

    @property
    def sky_delay(self) -> Floats:
        """The time that the light takes between those, less r + 2 ln r for each distant end."""
        return self._from_ending("delay")[0, ...]


def trace(
    fan_at: Callable[..., _native.Fan],
    places: dict[str, NDArray[Any] | float],
    aims: dict[str, NDArray[Any]],
    crossings: int,
    progress: Progress,
) -> Rays:
    """Traces rays that are each given by two `aims`, from the fan at some `places`."""
    crossings = whole("crossings", crossings, 0, MOST_CROSSINGS)
    for place in places.values():
        if type(place) is not float:
            with shown(progress) as tell:
                return from_each(fan_at, places, aims, crossings, tell)
    fan = fan_at(*places.values())
    first, second = broadcast(aims)
    rays, named = Rays(first.shape, crossings), tuple(zip(aims, (first, second)))
    if first.size <= _native.BATCH and progress is None:
        fan.trace(named, LIMIT, rays._reals, rays._constants, None)
    else:
        with shown(progress) as tell:
            fan.trace(named, LIMIT, rays._reals, rays._constants, tell)
    return rays


def from_each(
    fan_at: Callable[..., _native.Fan],
    places: dict[str, NDArray[Any] | float],
    aims: dict[str, NDArray[Any]],
    crossings: int,
    tell: Tell | None,
) -> Rays:
    """The same for arrays of places. The rays of each place are traced together."""
    given = {name: np.asarray(place) for name, place in places.items()}
    *_, first, second = broadcast(given | aims)
    starts = np.stack(broadcast(given), axis=-1)
    distinct, which = np.unique(starts.reshape(-1, len(given)), axis=0, return_inverse=True)
    fans = [fan_at(*start) for start in distinct]
    which = np.broadcast_to(which.reshape(starts.shape[:-1]), first.shape).ravel()
    groups = np.split(np.argsort(which, kind="stable"), np.cumsum(np.bincount(which)))

    rays = Rays(first.shape, crossings)
    for index, (fan, group) in enumerate(zip(fans, groups)):
        some = Rays(group.shape, crossings)
        named = tuple(zip(aims, (first.ravel()[group], second.ravel()[group])))
        fan.trace(named, LIMIT, some._reals, some._constants, part(tell, index, len(fans)))
        for own, more in (rays._reals, some._reals), (rays._constants, some._constants):
            own.reshape(len(own), first.size)[:, group] = more
        if tell:
            tell((index + 1) / len(fans))
    return rays
