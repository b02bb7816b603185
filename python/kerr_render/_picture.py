"""A developed picture."""

import zlib
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import SceneError, broadcast, finite, whole
from ._native import Picture as Developed
from ._progress import Progress, shown
from ._recipe import Recipe, StrPath

Singles = NDArray[np.float32]

MICROARCSECONDS = 180 / np.pi * 3600e6


class Picture:
    """A picture from `Scene.render` or `Scene.frames`. Row 0 of each array is at the top.

    A pickled one keeps its arrays, and is rendered again if it is saved or shown, or if its
    visibilities are asked for.
    """

    def __init__(self, recipe: Recipe, native: Developed) -> None:
        self._recipe = recipe
        self._native = native
        self._place, self._telescope = native.place(), native.telescope()
        self.exposure = native.exposure()
        """The exposure that it got, in stops."""

    def __repr__(self) -> str:
        return "<Picture of {} x {}>".format(*self.size)

    def __getstate__(self) -> dict[str, Any]:
        _ = self._checksum, self.light, self.srgb, self.layers, self._telescope and self.stokes
        return {name: value for name, value in vars(self).items() if name != "_native"}

    def _repr_png_(self) -> bytes:
        return self._native.png()

    @cached_property
    def _native(self) -> Developed:
        """Pickling drops the compiled picture, so it is rendered again, and must have the same light."""
        again = Picture(self._recipe, self._recipe.render(None))
        if again._checksum != self._checksum:
            raise SceneError("this picture cannot be made again: its files or its device differ")
        return again._native

    @cached_property
    def _checksum(self) -> int:
        return zlib.crc32(self._read_light().data)

    def _read_light(self) -> Singles:
        light = np.empty((*self.size[::-1], 3), np.float32)
        self._native.read_light(light)
        return light

    @property
    def size(self) -> tuple[int, int]:
        """Its width and its height."""
        return self._place[2], self._place[3]

    @property
    def frame(self) -> int | None:
        """Its number in the film, if one was asked for."""
        return self._recipe.frame

    @cached_property
    def light(self) -> Singles:
        """Linear light with sRGB's primaries, shaped (height, width, 3).

        It is after the exposure and the glare, and before the tone map, as in an EXR file.
        """
        return self._read_light()

    @cached_property
    def srgb(self) -> NDArray[np.uint8]:
        """The codes that a display shows, as in a PNG, shaped (height, width, 3)."""
        return self._native.srgb().reshape(*self.size[::-1], 3)

    @cached_property
    def layers(self) -> dict[str, Singles]:
        """Each channel that `render(layers=...)` asked for, by its name in an EXR: "disk.r" and so on."""
        return {name: plane.reshape(self.size[::-1]) for name, plane in self._native.layers()}

    def save(self, path: StrPath) -> None:
        """Writes a .png, .jpg, .ppm, .exr, .fits or .svg, whole or not at all.

        It is the picture as it was rendered, whatever has been done to its arrays.
        """
        self._native.save(path)

    def _radio(self) -> tuple[float, float, float | None]:
        if self._telescope is None:
            needs = 'projection = "distant", and a [plasma] or a `disk.accretion_rate`'
            raise SceneError(f"this picture has no flux in janskys; its scene needs {needs}")
        return self._telescope

    @cached_property
    def stokes(self) -> Singles:
        """I, Q, U and V in janskys to a pixel, shaped (4, height, width).

        North is up and east is to the left, and the signs are the IAU's.
        """
        self._radio()
        stokes = np.zeros((4, *self.size[::-1]), np.float32)
        for plane, values in zip(stokes, self._native.stokes()):
            plane[:] = values.reshape(plane.shape)
        return stokes

    @property
    def pixel(self) -> float:
        """The angle across a pixel on our sky, in microarcseconds."""
        return self._radio()[0] * MICROARCSECONDS

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """Its left, right, bottom and top, in microarcseconds east and north of the hole.

        That is the `extent` of Matplotlib's `imshow`.
        """
        left, top, width, height, across, down = self._place
        east, north = (across / 2 - left) * self.pixel, (down / 2 - top) * self.pixel
        return east, east - width * self.pixel, north - height * self.pixel, north

    @property
    def mass_unit(self) -> float | None:
        """A snapshot's unit of mass in grams, as it was given or fitted."""
        return self._radio()[2]

    def subring(self, n: int, *, progress: Progress = None) -> "Picture":
        """Renders the same with one image alone: 0 is the direct one, and 1 the first photon ring."""
        self._radio()
        written = self._recipe.written.with_value("render.subring", whole("n", n, 0, 1000))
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
        self._radio()
        if stokes not in tuple("IQUViquv"):
            raise SceneError(f'`stokes` is {stokes!r}, and must be "I", "Q", "U" or "V"')
        baselines = np.stack(broadcast({"u": finite("u", u), "v": finite("v", v)}), axis=-1)
        with shown(progress) as tell:
            found = self._native.visibilities(
                "IQUV".index(stokes.upper()), baselines.reshape(-1, 2), tell
            )
        return found.reshape(baselines.shape[:-1])

    def to_ehtim(self) -> Any:
        """The same as an `Image` of eht-imaging, which must be installed. A crop keeps its place."""
        import ehtim

        pixel, frequency, _ = self._radio()
        value = self._recipe.written.draft.value
        left, top, width, height, across, down = self._place
        i, q, u, v = whole_frame = np.zeros((4, down, across))
        whole_frame[:, top : top + height, left : left + width] = self.stokes
        image = ehtim.image.Image(
            i,
            pixel,
            value("black_hole.ra") / 15,
            value("black_hole.dec"),
            rf=frequency,
            source=value("black_hole.name") or "kerr-render",
        )
        image.add_qu(q, u)
        image.add_v(v)
        return image
