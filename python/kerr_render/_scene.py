"""`Scene`: a mutable set of scene keys, and the pictures, films and photometry made from it.

A `Scene` holds one immutable `WrittenScene`, which each change replaces. So copies are cheap, and a
change that fails leaves the scene as it was.

A `WrittenScene` has a `draft`, which is the unchecked TOML. Its `checked()` is the valid scene, and
`with_assets()` also loads the textures and other files. A `Recipe` adds the options of one picture.
A key is a setting's dotted name, a film is an animation, and a `gpu_warning` says that the CPU has
taken over from a GPU. `_native` is the Rust extension. Times and lengths are in the hole's mass M.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._checks import Floats, SceneError, checked_int, finite_array, warn
from ._picture import Picture
from ._progress import Progress, progress_reporter, subtask_reporter
from ._recipe import Layers, Recipe, Region, Size, StrPath, WrittenScene, render_options

MAX_FRAMES = 1_000_000


@dataclass(frozen=True, eq=False)
class Photometry:
    """The integrated light of a source for a distant observer, over time or over frequency."""

    time: Floats
    """The time of each point, in M."""
    frequency: Floats
    """The frequency of each point, in hertz."""
    stokes: Floats
    """I, Q, U and V in janskys, shaped (4, points)."""
    centroid: Floats
    """The x and the y of the intensity's centroid in M, shaped (2, points)."""


class Scene:
    """A scene: a built-in one by its name, a TOML file, or a dict of the same tables.

    Its keys are read and set as `scene["camera.theta"]`, and `kerr-render schema` lists them. A
    key that is not set reads as its default, and `del` restores that default. A table that is set
    is merged into the one that is there. `dict(scene)` has only the keys that are set.

    As with `--set`, a value holds for the whole film, in place of any keyframes that the file gives
    that key. `scene["keyframe.0.camera.r"]` sets only the value that they start from.

    A texture can be an array: floats are linear light, and integers are encoded sRGB.
    `stars.catalog` can be a table, a dict of columns, or rows of ra, dec, magnitude and B-V.
    `plasma.file` can be a `Grid`, which holds a simulation's cells. Each is copied when it is set.
    Loaded assets are cached for the scene's next picture and for its copies.

    Wherever there is a `progress`, None shows a bar for long work on a terminal or in a notebook,
    True and False turn the bar on and off, and a function is called with the fraction that is done.
    """

    __slots__ = ("_written",)
    _written: WrittenScene

    def __init__(self, source: "StrPath | Mapping[str, Any] | Scene | None" = None) -> None:
        if isinstance(source, Scene):
            self._written = source._written
        elif source is None or isinstance(source, Mapping):
            self._written = WrittenScene(_native.Draft(b"", None))
            self.update(source or {})
        else:
            self._written = WrittenScene(_native.Draft.open(source))

    @classmethod
    def from_toml(cls, text: str) -> "Scene":
        """Parses a scene's TOML. Paths in it are relative to the current folder."""
        scene = cls()
        scene._written = WrittenScene(_native.Draft(text.encode(), None))
        return scene

    def to_toml(self) -> str:
        """The scene's TOML, with its changes and its comments. Only `save` keeps its arrays."""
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
        """The dotted keys that are set. An empty table, or an array of tables, is one key."""
        keys = []
        for table, members in self._written.draft.tables().items():
            has_keys = members and isinstance(members, dict)
            keys += [f"{table}.{name}" for name in members] if has_keys else [table]
        return keys

    def __contains__(self, key: str) -> bool:
        """Whether this key or this table is set."""
        return any(f"{given}.".startswith(f"{key}.") for given in self)

    def __getitem__(self, key: str) -> Any:
        return self._written.value(key)

    def __setitem__(self, key: str, value: object) -> None:
        self._written = self._written.with_value(key, value)

    def __delitem__(self, key: str) -> None:
        self[key] = None

    def update(self, values: Mapping[str, Any]) -> None:
        """Sets several keys or tables. If any value is invalid, none is set."""
        written = self._written
        for key, value in values.items():
            written = written.with_value(key, value)
        self._written = written

    def copy(self, values: Mapping[str, Any] | None = None) -> "Scene":
        """A copy of the scene, with any `values` set in it."""
        other = type(self)(self)
        other.update(values or {})
        return other

    @property
    def frame_count(self) -> int:
        """The number of frames in the film. Any scene has a film: at the least, its disk turns."""
        return self._written.checked().frame_count()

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
        """Renders the scene's picture, or one `frame` of its film, counted from 1.

        `size` is a width and a height. `layers` is True or the names of some AOVs, as for
        `--layers`. `region` is a crop's left, top, width and height. `device` is "cpu", "gpu" or
        "auto".
        """
        frame = frame if frame is None else checked_int("frame", frame, 1, MAX_FRAMES)
        recipe = Recipe(
            self._written.with_size(size), render_options(layers, region, device), frame
        )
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
        """Yields the film's frames, or those numbered in `frames`, rendering each when asked.

        An automatic exposure follows the light, as it does in files. With `one_exposure` it is one
        for the whole film, so that the frames' light can be compared.
        """
        recipe = Recipe(
            self._written.with_size(size),
            render_options(layers, region, device),
            frame=None,
            one_exposure=one_exposure,
        )
        numbers = frame_numbers(frames if frames is not None else range(1, self.frame_count + 1))
        renderer = recipe.frame_renderer(numbers)

        def pictures() -> Iterator[Picture]:
            with progress_reporter(progress) as report:
                for index, (frame, next_frame) in enumerate(zip(numbers, [*numbers[1:], None])):
                    picture, gpu_warning = renderer.render(
                        frame, next_frame, subtask_reporter(report, index, len(numbers))
                    )
                    warn([gpu_warning])
                    if report:
                        report((index + 1) / len(numbers))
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
        """Writes the kind of file that `path` names. Each file is replaced atomically.

        It can be anything that `kerr-render -o` writes, with the same options: a picture, numbered
        frames such as "shot.####.exr", or an .mp4, .mov or .gif. It can also be the camera's move,
        as a .gltf, .glb or .chan; or the scene, as a .toml with any arrays in files beside it. That
        has the bytes of the file that was opened, except for the keys that were changed.

        `st_map` writes the lensing as an ST-map (a map of texture coordinates) in place of the
        picture. `resume` skips the frames that are already finished.
        """
        path, written = Path(os.fspath(path)), self._written.with_size(size)
        picture_options = {
            "frames": frames is not None,
            "layers": layers is not False,
            "region": region is not None,
            "st_map": st_map,
            "resume": resume,
        }
        if path.suffix.lower() == ".toml":
            refuse_options("a scene's file", picture_options)
            return written.save(path)
        checked = written.checked()
        if (camera := checked.camera_file(path)) is not None:
            refuse_options("a camera's file", picture_options)
            return written.draft.write_file(path, camera)
        numbers = None if frames is None else frame_numbers(frames)
        plan, warnings = checked.plan_output(
            path, numbers, render_options(layers, region, device), st_map, resume
        )
        warn(warnings)
        checked = written.with_assets(checked)
        with progress_reporter(progress) as report:
            gpu_warning = checked.write_output(plan, report)
            warn([gpu_warning])

    def light_curve(self, *, progress: Progress = None) -> Photometry:
        """The integrated light of a plasma, or a disk with an `accretion_rate`, at each frame."""
        checked = self._written.with_assets()
        with progress_reporter(progress) as report:
            time, *rows = np.transpose(checked.light_curve(report))
        return photometry(time, np.full_like(time, checked.frequency()), rows)

    def spectrum(self, frequencies: ArrayLike, *, progress: Progress = None) -> Photometry:
        """The integrated light at the scene's start, at each of some frequencies in hertz."""
        hertz = finite_array("frequencies", frequencies, 1, 1e24).astype(np.float64).ravel()
        with progress_reporter(progress) as report:
            # Each point has seven numbers: its frequency, I, Q, U, V, and the centroid's x and y.
            _, *rows = np.reshape(
                self._written.with_assets().spectrum(hertz.tolist(), report), (-1, 7)
            ).T
        return photometry(np.full_like(hertz, self["camera.time"]), hertz, rows)

    def line(self) -> tuple[Floats, Floats]:
        """The disk's emission line: frequency ratios g (seen over emitted), and flux per unit g."""
        g, flux = np.transpose(self._written.checked().line())
        return g, flux


def refuse_options(file: str, is_given: Mapping[str, bool]) -> None:
    for name in filter(is_given.get, is_given):
        raise SceneError(f"{file} has the whole film and no picture, and takes no `{name}`")


def photometry(time: Floats, frequency: Floats, rows: list[Floats]) -> Photometry:
    """`rows` are the arrays of I, Q, U and V, and of the centroid's x and y."""
    return Photometry(time, frequency, np.array(rows[:4]), np.array(rows[4:]))


def frame_numbers(frames: Iterable[int]) -> list[int]:
    if isinstance(frames, str) or not isinstance(frames, Iterable):
        raise SceneError("`frames` must be the numbers of frames, such as [5] or range(1, 25)")
    return [checked_int("frames", frame, 1, MAX_FRAMES) for frame in frames]
