"""All that a picture is made from. None of it ever changes, and all of it can be pickled."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from . import _native
from ._checks import SceneError, warn, whole
from ._files import Held, as_file
from ._progress import Progress, shown

StrPath = str | os.PathLike[str]
Size = Sequence[int] | None
Region = Sequence[int] | None
Layers = bool | str | Iterable[str]
Wishes = tuple[str | None, list[int] | None, str]

# No value of a scene is within more tables and lists than this.
DEEPEST = 8
# Scenes that name no files share their assets, which are small.
BUILT_IN = _native.Store()
# So do those that are sent to a worker, so that a sweep loads its assets once there.
RECEIVED = _native.Store()


@dataclass(frozen=True, eq=False)
class Written:
    """A scene's text, the files that its arrays stand for, and what it has loaded."""

    draft: _native.Draft
    files: dict[str, bytes] = field(default_factory=dict)
    store: _native.Store = field(default_factory=_native.Store)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (self.draft.text(), self.draft.file(), self.files)

    def with_value(self, key: str, value: object) -> "Written":
        if not isinstance(key, str):
            raise SceneError(f'the key {key!r} must be a text, such as "camera.theta"')
        files, draft = dict(self.files), self.draft
        if value is None:
            draft = draft.without(key)
        else:
            draft = draft.with_value(key, plain(key, value, files))
        for name, member in value.items() if isinstance(value, Mapping) else ():
            if member is None:
                draft = draft.without(f"{key}.{name}")
        named = {path.name for path in draft.named_files()} if files else set()
        return replace(self, draft=draft, files={name: files[name] for name in named & set(files)})

    def value(self, key: str) -> Any:
        """A table is read-only, since a change to it would change no scene."""
        value = self.draft.value(key)
        if isinstance(value, str) and value in self.files:
            value = Held(value)
            value.data = self.files[value]
        return MappingProxyType(value) if isinstance(value, dict) else value

    def sized(self, size: Size) -> "Written":
        if size is None:
            return self
        width, height = numbers("size", size, ("width", "height"))
        return self.with_value("render", {"width": width, "height": height})

    def checked(self) -> _native.Stage:
        return _native.Stage(self.draft, self.files)

    def loaded(self, checked: _native.Stage | None = None) -> _native.Stage:
        """Its stage with its assets. One that was `checked` already is not planned again."""
        stage = (checked or self.checked()).loaded(
            self.store if self.draft.named_files() else BUILT_IN
        )
        warn(stage.warnings())
        return stage

    def save(self, path: Path) -> None:
        """Its files are named as seen from the new folder."""
        folder, names = path.resolve().parent, {}
        for file in self.draft.named_files():
            place = folder / file.name if file.name in self.files else file.resolve()
            names[file] = (
                os.path.relpath(place, folder) if place.drive == folder.drive else str(place)
            )
        for name, data in self.files.items():
            if not (folder / name).exists():
                self.draft.write_beside(folder / name, data)
        self.draft.write_beside(path, self.draft.with_files(names).text().encode())


def unpickled(text: str, file: Path | None, files: dict[str, bytes]) -> Written:
    return Written(_native.Draft(text, file), files, RECEIVED)


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that is needed to render one picture again, in this process or in another."""

    written: Written
    wishes: Wishes
    frame: int | None
    one_exposure: bool = False

    def film(self, frames: list[int]) -> _native.Film:
        return self.written.loaded().film(frames, self.wishes, self.one_exposure)

    def render(self, progress: Progress) -> _native.Picture:
        with shown(progress) as tell:
            picture, notice = self.film([self.frame or 1]).render(self.frame, None, tell)
        warn([notice])
        return picture


def wishes(layers: Layers, region: Region, device: str | None) -> Wishes:
    if isinstance(layers, Iterable):
        names = layers if isinstance(layers, str) else ",".join(map(str, layers))
    else:
        names = "all" if layers else ""
    crop = None if region is None else numbers("region", region, ("left", "top", "width", "height"))
    return names or None, crop, (device or os.environ.get("KERR_RENDER_DEVICE") or "auto").lower()


def numbers(name: str, values: Sequence[int], parts: tuple[str, ...]) -> list[int]:
    if np.shape(values) != (len(parts),):
        raise SceneError(f"`{name}` is {values!r}, and must be ({', '.join(parts)})")
    return [whole(name, value, 0, 1 << 20) for value in values]


def plain(key: str, value: object, files: dict[str, bytes], depth: int = 0) -> object:
    """A value as TOML can hold it. An array that stands for a file is added to `files`."""
    if depth > DEEPEST:
        raise SceneError(f"`{key}` is nested too deeply", key)
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if file := as_file(key, value):
        files[file[0]] = file[1]
        return file[0]
    if isinstance(value, (np.ndarray, np.generic)) and not hasattr(value, "unit"):
        value = float(value) if isinstance(value, np.floating) else value.tolist()
    if isinstance(value, Mapping):
        table: dict[str, Any] = {}
        for dotted, member in value.items():
            name, _, rest = str(dotted).partition(".")
            if member is not None:
                inner = plain(f"{key}.{name}", {rest: member} if rest else member, files, depth + 1)
                table[name] = merged(table.get(name), inner)
        return table
    if isinstance(value, (list, tuple)):
        return [plain(key, item, files, depth + 1) for item in value]
    if not isinstance(value, (str, float, int)):
        raise SceneError(f"`{key}` cannot be a {type(value).__name__}", key)
    return value


def merged(old: object, new: object) -> object:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {name: merged(old.get(name), value) for name, value in new.items()}
    return new
