"""The immutable, picklable inputs of a render.

`WrittenScene` is the state behind a `Scene`. `Recipe` adds the options of one picture, so that a
`Picture` can be rendered again after it is unpickled. Pickles refer by name to `unpickled` and to
`Recipe` and its fields.

`_native` is the Rust extension, and its `Draft` is a scene's TOML before it is checked. A key is a
dotted path in that, such as "camera.theta". An array that is given for a texture, a star catalog or
a simulation becomes an in-memory file. Assets are what is loaded from a scene's files, and layers
are AOVs.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from . import _native
from ._checks import SceneError, checked_int, warn
from ._files import Held, encode_as_file
from ._progress import Progress, progress_reporter

StrPath = str | os.PathLike[str]
Size = Sequence[int] | None
Region = Sequence[int] | None
Layers = bool | str | Iterable[str]
# The layers' names joined by commas, the crop (left, top, width, height), and the device.
RenderOptions = tuple[str | None, list[int] | None, str]

# The deepest nesting of tables and lists that is allowed in a value.
MAX_DEPTH = 8
# Scenes that name no files share one cache, since the built-in assets are small.
BUILT_IN_ASSETS = _native.AssetCache()
# Unpickled scenes share one too, so that a worker process in a parameter sweep loads its assets
# only once.
UNPICKLED_ASSETS = _native.AssetCache()


class ReadOnlyTable(dict[str, Any]):
    """A table of a scene. Unlike a `MappingProxyType` it can be pickled, copied and made JSON."""

    def refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError('a table is read-only; set a key of the scene, as in scene["camera.r"] = 5')

    __setitem__ = __delitem__ = __ior__ = refuse
    clear = pop = popitem = setdefault = update = refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return ReadOnlyTable, (dict(self),)


@dataclass(frozen=True, eq=False)
class WrittenScene:
    """A scene as written: its TOML, its in-memory files by name, and its cache of loaded assets."""

    draft: _native.Draft
    files: dict[str, bytes] = field(default_factory=dict)
    cache: _native.AssetCache = field(default_factory=_native.AssetCache)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickled, (self.draft.source(), self.draft.file(), self.files, self.draft.changes())

    def with_value(self, key: str, value: object) -> "WrittenScene":
        """A copy with a key set, or removed if `value` is None. A table's None members go too."""
        if not isinstance(key, str):
            raise SceneError(f'the key {key!r} must be a text, such as "camera.theta"')
        files, draft = dict(self.files), self.draft
        if value is None:
            draft = draft.without(key)
        else:
            draft = draft.with_value(key, to_toml_value(key, value, files))
        for name, member in value.items() if isinstance(value, Mapping) else ():
            if member is None:
                draft = draft.without(f"{key}.{name}")
        # Drop the in-memory files that the scene no longer names.
        named = {path.name for path in draft.named_files()} if files else set()
        return replace(self, draft=draft, files={name: files[name] for name in named & set(files)})

    def value(self, key: str) -> Any:
        """A key's value. A table is read-only, since changing it would not change the scene."""
        value = self.with_bytes(self.draft.value(key))
        return ReadOnlyTable(value) if isinstance(value, dict) else value

    def with_bytes(self, value: Any) -> Any:
        """A value in which each in-memory file's name is `Held`, so another scene can take it."""
        if isinstance(value, dict):
            return {name: self.with_bytes(member) for name, member in value.items()}
        if isinstance(value, list):
            return [self.with_bytes(item) for item in value]
        if isinstance(value, str) and value in self.files:
            value = Held(value)
            value.data = self.files[value]
        return value

    def with_size(self, size: Size) -> "WrittenScene":
        if size is None:
            return self
        width, height = checked_ints("size", size, ("width", "height"))
        return self.with_value("render", {"width": width, "height": height})

    def checked(self) -> _native.CheckedScene:
        return _native.CheckedScene(self.draft, self.files)

    def with_assets(self, checked: _native.CheckedScene | None = None) -> _native.CheckedScene:
        """The checked scene with its assets loaded. Passing `checked` saves checking it again."""
        scene = (checked or self.checked()).with_assets(
            self.cache if self.draft.named_files() else BUILT_IN_ASSETS
        )
        warn(scene.warnings())
        return scene

    def save(self, path: Path) -> None:
        """Writes the TOML and the in-memory files. A path is rewritten if the folder needs that."""
        folder, names = path.resolve().parent, {}
        for file, written in self.draft.paths_as_written():
            target = folder / file.name if file.name in self.files else file.resolve()
            if (folder / written).resolve() != target.resolve():
                is_near = target.drive == folder.drive
                names[file] = os.path.relpath(target, folder) if is_near else str(target)
        for name, data in self.files.items():
            if not (folder / name).exists():
                self.draft.write_file(folder / name, data)
        self.draft.write_file(path, self.draft.with_files(names).to_bytes())
        if kept := ", ".join(f"`{key}`" for key in self.draft.displaced_keys()):
            warn([f"{path} keeps {kept}, which this scene sets aside; `del` removes a key"])


def unpickled(
    source: bytes | str,
    file: Path | None,
    files: dict[str, bytes],
    changes: Iterable[tuple[str, object]] = (),
) -> WrittenScene:
    draft = _native.Draft(source.encode() if isinstance(source, str) else source, file)
    for key, value in changes:
        draft = draft.without(key) if value is None else draft.with_value(key, value)
    return WrittenScene(draft, files, UNPICKLED_ASSETS)


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that is needed to render one picture again, in this process or in another."""

    written: WrittenScene
    wishes: RenderOptions
    """The layers, the crop and the device that were asked for."""
    frame: int | None
    """The frame of the scene's film, from 1, or None for its still."""
    one_exposure: bool = False
    """Whether an automatic exposure is the same for the whole film."""

    def frame_renderer(self, frames: list[int]) -> _native.FrameRenderer:
        """A renderer for these frames, after checking that they exist."""
        return self.written.with_assets().frame_renderer(frames, self.wishes, self.one_exposure)

    def render(self, progress: Progress) -> _native.Picture:
        with progress_reporter(progress) as report:
            renderer, next_frame = self.frame_renderer([self.frame or 1]), None
            # `gpu_warning` is any message that the CPU has taken over from a GPU.
            picture, gpu_warning = renderer.render(self.frame, next_frame, report)
        warn([gpu_warning])
        return picture


def render_options(layers: Layers, region: Region, device: str | None) -> RenderOptions:
    """Normalizes the arguments of `Scene.render` and its kin for `_native`."""
    if isinstance(layers, Iterable):
        names = layers if isinstance(layers, str) else ",".join(map(str, layers))
    else:
        names = "all" if layers else ""
    crop = (
        None
        if region is None
        else checked_ints("region", region, ("left", "top", "width", "height"))
    )
    return names or None, crop, (device or os.environ.get("KERR_RENDER_DEVICE") or "auto").lower()


def checked_ints(name: str, values: Sequence[int], parts: tuple[str, ...]) -> list[int]:
    """One integer for each of `parts`, which name them in an error."""
    if np.shape(values) != (len(parts),):
        raise SceneError(f"`{name}` is {values!r}, and must be ({', '.join(parts)})")
    return [checked_int(name, value, 0, 1 << 20) for value in values]


def to_toml_value(key: str, value: object, files: dict[str, bytes], depth: int = 0) -> object:
    """Converts a value to TOML's types. An array that stands for a file is added to `files`."""
    if depth > MAX_DEPTH:
        raise SceneError(f"`{key}` is nested too deeply", key)
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if file := encode_as_file(key, value):
        file_name, data = file
        files[file_name] = data
        return file_name
    if isinstance(value, (np.ndarray, np.generic)) and not hasattr(value, "unit"):
        value = float(value) if isinstance(value, np.floating) else value.tolist()
    if isinstance(value, Mapping):
        table: dict[str, Any] = {}
        # Dotted keys become nested tables.
        for dotted, member in value.items():
            name, _, rest = str(dotted).partition(".")
            if member is not None:
                inner = to_toml_value(
                    f"{key}.{name}", {rest: member} if rest else member, files, depth + 1
                )
                table[name] = merged(table.get(name), inner)
        return table
    if isinstance(value, (list, tuple)):
        return [to_toml_value(key, item, files, depth + 1) for item in value]
    if not isinstance(value, (str, float, int)):
        raise SceneError(f"`{key}` cannot be a {type(value).__name__}", key)
    return value


def merged(old: object, new: object) -> object:
    """Merges two tables recursively. Anywhere else, `new` replaces `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {name: merged(old.get(name), value) for name, value in new.items()}
    return new
