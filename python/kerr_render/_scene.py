"""A scene, and what can be made of it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._checks import Floats, SceneError, finite, warn, whole
from ._picture import Picture
from ._progress import Progress, part, shown
from ._recipe import Layers, Recipe, Region, Size, StrPath, Written, wishes

# The most frames in a film.
LAST_FRAME = 1_000_000


@dataclass(frozen=True, eq=False)
class Photometry:
    """The light of all of a source, for a distant observer."""

    time: Floats
    """In M."""
    frequency: Floats
    """In hertz."""
    stokes: Floats
    """I, Q, U and V in janskys, shaped (4, points)."""
    centroid: Floats
    """The x and the y of the light's center in M, shaped (2, points)."""


class Scene:
    """A scene: a built-in one by its name, a TOML file, or a dict of the same tables.

    Its keys are read and set as `scene["camera.theta"]`, and `kerr-render schema` lists them. A
    key that is not given reads as its default, and `del` gives it that again. A table that is set
    is merged into the one that is there. `dict(scene)` has the keys that are given.

    A texture can be an array: floats are linear light, and whole numbers are sRGB codes.
    `stars.catalog` can be a table, a dict of columns, or rows of ra, dec, magnitude and B-V.
    `plasma.file` can be a `Grid`. Each is copied when it is set. What a scene has loaded is kept
    for its next picture and for its copies.

    Wherever there is a `progress`, None shows a bar for long work on a terminal or in a notebook,
    True and False force that, and a function is called with the part that is done.
    """

    __slots__ = ("_written",)
    _written: Written

    def __init__(self, source: "StrPath | Mapping[str, Any] | Scene | None" = None) -> None:
        if isinstance(source, Scene):
            self._written = source._written
        elif source is None or isinstance(source, Mapping):
            self._written = Written(_native.Draft("", None))
            self.update(source or {})
        else:
            self._written = Written(_native.Draft.open(source))

    @classmethod
    def from_toml(cls, text: str) -> "Scene":
        """The scene in a text. Its paths are relative to the current folder."""
        scene = cls()
        scene._written = Written(_native.Draft(text.removeprefix("\ufeff"), None))
        return scene

    def to_toml(self) -> str:
        """Its text, with every change in it and with its comments. Only `save` keeps its arrays."""
        return self._written.draft.text()

    def __repr__(self) -> str:
        return f"Scene({dict(self)!r})"

    def __str__(self) -> str:
        return self.to_toml()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scene) and dict(self) == dict(other)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def keys(self) -> list[str]:
        """The keys that it gives. An empty table, its objects and its keyframes are one each."""
        keys = []
        for table, members in self._written.draft.tables().items():
            is_full = members and isinstance(members, dict)
            keys += [f"{table}.{name}" for name in members] if is_full else [table]
        return keys

    def __contains__(self, key: str) -> bool:
        """Whether it gives this key or this table."""
        return any(f"{own}.".startswith(f"{key}.") for own in self)

    def __getitem__(self, key: str) -> Any:
        return self._written.value(key)

    def __setitem__(self, key: str, value: object) -> None:
        self._written = self._written.with_value(key, value)

    def __delitem__(self, key: str) -> None:
        self[key] = None

    def update(self, values: Mapping[str, Any]) -> None:
        """Sets several keys or tables, or if any is wrong then none."""
        written = self._written
        for key, value in values.items():
            written = written.with_value(key, value)
        self._written = written

    def copy(self, values: Mapping[str, Any] | None = None) -> "Scene":
        """Another scene, with these changes."""
        other = type(self)(self)
        other.update(values or {})
        return other

    @property
    def frame_count(self) -> int:
        """How many frames its film has. Any scene has one: its disk turns, if nothing else does."""
        return self._written.checked().frames()

    def render(
        self,
        size: Size = None,
        *,
        frame: int | None = None,
        layers: Layers = False,
        region: Region = None,
        device: str | None = None,
        progress: Progress = None,
    ) -> Picture:
        """Its picture, or one `frame` of its film, counted from 1.

        `size` is a width and a height. `layers` is True or some names, as for `--layers`.
        `region` is a crop's left, top, width and height. `device` is "cpu", "gpu" or "auto".
        """
        frame = frame if frame is None else whole("frame", frame, 1, LAST_FRAME)
        recipe = Recipe(self._written.sized(size), wishes(layers, region, device), frame)
        return Picture(recipe, recipe.render(progress))

    def frames(
        self,
        size: Size = None,
        *,
        frames: Iterable[int] | None = None,
        layers: Layers = False,
        region: Region = None,
        one_exposure: bool = False,
        device: str | None = None,
        progress: Progress = None,
    ) -> Iterator[Picture]:
        """The frames of its film, or those with these numbers, each rendered when it is needed.

        An automatic exposure follows the light. With `one_exposure` it is the same for the whole
        film, as in EXR files, so that the frames' light can be compared.
        """
        recipe = Recipe(
            self._written.sized(size), wishes(layers, region, device), None, one_exposure
        )
        numbers = frame_numbers(frames if frames is not None else range(1, self.frame_count + 1))
        film = recipe.film(numbers)

        def pictures() -> Iterator[Picture]:
            with shown(progress) as tell:
                for index, (frame, after) in enumerate(zip(numbers, [*numbers[1:], None])):
                    picture, notice = film.render(frame, after, part(tell, index, len(numbers)))
                    warn([notice])
                    if tell:
                        tell((index + 1) / len(numbers))
                    yield Picture(replace(recipe, frame=frame), picture)

        return pictures()

    def save(
        self,
        path: StrPath,
        size: Size = None,
        *,
        frames: Iterable[int] | None = None,
        layers: Layers = False,
        region: Region = None,
        st_map: bool = False,
        resume: bool = False,
        device: str | None = None,
        progress: Progress = None,
    ) -> None:
        """Writes what a name asks for. A file is replaced whole or not at all.

        That is anything that `kerr-render -o` writes, with the same options: a picture, numbered
        frames such as "shot.####.exr", or an .mp4, .mov or .gif. Or it is the camera, as a .gltf,
        .glb or .chan; or the scene itself, as a .toml with any arrays in files beside it.
        """
        path, written = Path(os.fspath(path)), self._written.sized(size)
        if path.suffix.lower() == ".toml":
            return written.save(path)
        stage = written.checked()
        if (camera := stage.camera(path)) is not None:
            if frames is not None:
                raise SceneError("a camera's file has the whole film, and takes no `frames`")
            return written.draft.write_beside(path, camera)
        numbers = None if frames is None else frame_numbers(frames)
        ordered, doubts = stage.order_files(
            path, numbers, wishes(layers, region, device), st_map, resume
        )
        warn(doubts)
        stage = written.loaded(stage)
        with shown(progress) as tell:
            warn([stage.deliver(ordered, tell)])

    def light_curve(self, *, progress: Progress = None) -> Photometry:
        """The light of a plasma or of a physical disk, in each frame of its film."""
        stage = self._written.loaded()
        with shown(progress) as tell:
            time, *rows = np.transpose(stage.light_curve(tell))
        return photometry(time, np.full_like(time, stage.frequency()), rows)

    def spectrum(self, frequencies: ArrayLike, *, progress: Progress = None) -> Photometry:
        """The same at its start, at each of some frequencies."""
        hertz = finite("frequencies", frequencies, 1, 1e24).astype(np.float64).ravel()
        with shown(progress) as tell:
            _, *rows = np.reshape(self._written.loaded().spectrum(hertz.tolist(), tell), (-1, 7)).T
        return photometry(np.full_like(hertz, self["camera.time"]), hertz, rows)

    def line(self) -> tuple[Floats, Floats]:
        """The profile of the disk's emission line: the shifts g, and the flux per unit g."""
        g, flux = np.transpose(self._written.checked().line())
        return g, flux


def photometry(time: Floats, frequency: Floats, rows: list[Floats]) -> Photometry:
    return Photometry(time, frequency, np.array(rows[:4]), np.array(rows[4:]))


def frame_numbers(frames: Iterable[int]) -> list[int]:
    if isinstance(frames, str) or not isinstance(frames, Iterable):
        raise SceneError("`frames` must be the numbers of frames, such as [5] or range(1, 25)")
    return [whole("frames", frame, 1, LAST_FRAME) for frame in frames]
