"""A rendered picture: its pixels as arrays, its files, and a radio picture's observables.

A radio picture is a distant view of matter that has a physical intensity, and so a flux in janskys.
`NativePicture` is the compiled (Rust) object that holds the pixels. A `Recipe` is all that is
needed to render them again, and its `written` is the scene's TOML with any in-memory files.
"""

import zlib
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import SceneError, broadcast, checked_int, finite_array
from ._native import Picture as NativePicture
from ._progress import Progress, progress_reporter
from ._recipe import Recipe, StrPath

Floats32 = NDArray[np.float32]

MICROARCSECONDS_PER_RADIAN = 180 / np.pi * 3600e6


class Picture:
    """A picture from `Scene.render` or `Scene.frames`. Row 0 of each array is at the top.

    A pickled picture keeps its arrays. It is rendered again if it is saved or displayed, or if its
    visibilities are asked for.
    """

    def __init__(self, recipe: Recipe, native: NativePicture) -> None:
        self._recipe = recipe
        self._native = native
        # The crop's left, top, width and height, and then the whole frame's width and height.
        self._place = native.region()
        # For a radio picture, what `_require_telescope` returns. Otherwise None.
        self._telescope = native.telescope()
        self.exposure = native.exposure()
        """The exposure that was applied, in stops."""

    def __repr__(self) -> str:
        return "<Picture of {} x {}>".format(*self.size)

    def __getstate__(self) -> dict[str, Any]:
        # Fill every cached property while the compiled picture, which cannot be pickled, is here.
        _ = self._checksum, self.light, self.srgb, self.layers, self._telescope and self.stokes
        return {name: value for name, value in vars(self).items() if name != "_native"}

    def _repr_png_(self) -> bytes:
        return self._native.png()

    @cached_property
    def _native(self) -> NativePicture:
        """The compiled picture of an unpickled one: rendered again, and checked to be the same."""
        again = Picture(self._recipe, self._recipe.render(progress=None))
        if again._checksum != self._checksum:
            raise SceneError("this picture cannot be made again: its files or its device differ")
        return again._native

    @cached_property
    def _checksum(self) -> int:
        return zlib.crc32(self._read_light().data)

    def _read_light(self) -> Floats32:
        light = np.empty((*self.size[::-1], 3), np.float32)
        self._native.read_light(light)
        return light

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height, in pixels."""
        return self._place[2], self._place[3]

    @property
    def frame(self) -> int | None:
        """The frame's number in its film, from 1, or None if no frame was asked for."""
        return self._recipe.frame

    @cached_property
    def light(self) -> Floats32:
        """Linear light with sRGB's primaries, shaped (height, width, 3).

        It is after the exposure and the glare, and before the tone map, as in an EXR file.
        """
        return self._read_light()

    @cached_property
    def srgb(self) -> NDArray[np.uint8]:
        """The 8-bit sRGB values after tone mapping, as in a PNG, shaped (height, width, 3)."""
        return self._native.srgb().reshape(*self.size[::-1], 3)

    @cached_property
    def layers(self) -> dict[str, Floats32]:
        """The AOVs that `render(layers=...)` asked for, by their EXR names, such as "disk.r"."""
        return {name: plane.reshape(self.size[::-1]) for name, plane in self._native.layers()}

    def save(self, path: StrPath) -> None:
        """Writes a .png, .jpg, .ppm, .exr, .fits or .svg, atomically.

        The file has the picture as it was rendered, whatever has been done to its arrays.
        """
        self._native.save(path)

    def _require_telescope(self) -> tuple[float, float, float | None, float]:
        """A radio picture's pixel in radians, frequency, any mass unit and MJD. Others raise."""
        if self._telescope is None:
            needs = 'projection = "distant", and a [plasma] or a `disk.accretion_rate`'
            raise SceneError(f"this picture has no flux in janskys; its scene needs {needs}")
        return self._telescope

    @cached_property
    def stokes(self) -> Floats32:
        """Stokes I, Q, U and V in janskys per pixel, shaped (4, height, width).

        North is up and east is to the left, and the signs are the IAU's.
        """
        self._require_telescope()
        stokes = np.zeros((4, *self.size[::-1]), np.float32)
        for plane, values in zip(stokes, self._native.stokes()):
            plane[:] = values.reshape(plane.shape)
        return stokes

    @property
    def pixel(self) -> float:
        """The angular size of a pixel on the sky, in microarcseconds."""
        return self._require_telescope()[0] * MICROARCSECONDS_PER_RADIAN

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The left, right, bottom and top edges, in microarcseconds east and north of the hole.

        It suits the `extent` of Matplotlib's `imshow`.
        """
        left, top, width, height, frame_width, frame_height = self._place
        east, north = (frame_width / 2 - left) * self.pixel, (frame_height / 2 - top) * self.pixel
        return east, east - width * self.pixel, north - height * self.pixel, north

    @property
    def mass_unit(self) -> float | None:
        """A GRMHD snapshot's mass unit in grams, as given or fitted. Other sources have None."""
        return self._require_telescope()[2]

    @property
    def mjd(self) -> float:
        """The picture's time, or its dump's, as a modified Julian date. The time 0 is at 51544."""
        return self._require_telescope()[3]

    def subring(self, n: int, *, progress: Progress = None) -> "Picture":
        """Renders the image of order `n` alone: 0 is the direct image, 1 the first photon ring."""
        self._require_telescope()
        written = self._recipe.written.with_value("render.subring", checked_int("n", n, 0, 1000))
        recipe = replace(self._recipe, written=written)
        return Picture(recipe, recipe.render(progress))

    def visibilities(
        self, u: ArrayLike, v: ArrayLike, stokes: str = "I", *, progress: Progress = None
    ) -> NDArray[np.complex128]:
        """The complex visibilities of "I", "Q", "U" or "V", in janskys.

        `u` and `v` are in wavelengths toward the east and the north, and broadcast together. The
        phase is +2π (ux + vy) from the hole, as in eht-imaging. Each pixel counts as a point, so
        a baseline should be well under one over a pixel's angle.
        """
        self._require_telescope()
        if stokes not in tuple("IQUViquv"):
            raise SceneError(f'`stokes` is {stokes!r}, and must be "I", "Q", "U" or "V"')
        baselines = np.stack(
            broadcast({"u": finite_array("u", u), "v": finite_array("v", v)}), axis=-1
        )
        with progress_reporter(progress) as report:
            visibilities = self._native.visibilities(
                "IQUV".index(stokes.upper()), baselines.reshape(-1, 2), report
            )
        return visibilities.reshape(baselines.shape[:-1])

    def to_ehtim(self) -> Any:
        """The picture as an eht-imaging `Image`, which needs `ehtim`. A crop is padded with 0."""
        import ehtim

        pixel, frequency, _, mjd = self._require_telescope()
        day, fraction_of_day = divmod(mjd, 1)
        # The `draft` is the scene's TOML, and `value` looks up a setting or its default.
        value = self._recipe.written.draft.value
        left, top, width, height, frame_width, frame_height = self._place
        i, q, u, v = whole_frame = np.zeros((4, frame_height, frame_width))
        whole_frame[:, top : top + height, left : left + width] = self.stokes
        image = ehtim.image.Image(
            i,
            pixel,
            # eht-imaging takes the right ascension in hours.
            value("black_hole.ra") / 15,
            value("black_hole.dec"),
            rf=frequency,
            mjd=int(day),
            time=24 * fraction_of_day,
            source=value("black_hole.name") or "kerr-render",
        )
        image.add_qu(q, u)
        image.add_v(v)
        return image
