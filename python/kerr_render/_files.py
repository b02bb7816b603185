"""Encodes arrays as in-memory files, for the settings of a scene that name a file.

Those settings, or keys, name a texture, a star catalog or a dump (a GRMHD simulation's output). The
Rust renderer, `_native`, reads an in-memory file as it does any other, and a scene that has one can
be saved. Each file's name has a hash of its bytes, so that a cache can tell files apart by name.
"""

import hashlib
import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._catalogs import catalog_file
from ._checks import SceneError, checked_float, finite_array
from ._textures import texture_file

# How many variables a cell may have. Those after the first eight are not used.
VARIABLE_COUNTS = range(8, 33)


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of a GRMHD snapshot, to be a scene's `plasma.file`.

    `primitives` has the shape (n1, n2, n3, 8), as in an Illinois dump: the density, the internal
    energy, and three components each of velocity and of magnetic field, in modified Kerr–Schild
    (MKS) coordinates. The cells are uniform in ln r from `r_in` to `r_out`, in x2 from 0 to 1, and
    in φ from 0 to 2π. The variables may also come first, as pyharm has them.

    `hslope` and `gamma` must be given, since they differ between simulations and change the image.
    A dump has them as `header/geom/mks/hslope` and `header/gam`.
    """

    primitives: ArrayLike
    spin: float
    r_in: float
    r_out: float
    _: KW_ONLY
    hslope: float | None = None
    """How cells crowd toward the equator: θ = π x2 + (1 - hslope) sin(2π x2) / 2."""
    gamma: float | None = None
    """The gas's adiabatic index."""
    time: float = 0.0
    """The snapshot's time, in M."""
    fmks: tuple[float, float, float] | None = None
    """For "funky" MKS, whose cells widen near the poles: mks_smooth, poly_xt and poly_alpha."""
    variable_axis: Literal[0, -1] | None = None
    """The axis of the variables. It is needed only if the numbers could be read either way."""


class Held(str):
    """The name of an in-memory file, with its bytes, so that it can be set in another scene."""

    data: bytes


def encode_as_file(key: str, value: object) -> tuple[str, bytes] | None:
    """The name and the bytes of the file that a key's value stands for, or else None."""
    key_parts = key.lower().replace(" ", "").split(".")
    if isinstance(value, Held):
        return str(value), value.data
    if isinstance(value, (str, float, int)):
        return None
    if key_parts[-1] == "texture":
        extension, data = texture_file(key, value)
    elif key_parts == ["stars", "catalog"]:
        extension, data = "csv", catalog_file(key, value)
    elif key_parts == ["plasma", "file"]:
        extension, data = "h5", dump_file(key, value)
    else:
        return None
    return f"{key_parts[-1]}-{hashlib.sha256(data).hexdigest()[:12]}.{extension}", data


def with_variables_last(key: str, grid: Grid) -> NDArray[Any]:
    """A grid's cells, in the one layout in which no density or internal energy is negative."""
    cells = finite_array("primitives", grid.primitives)
    axes = [0, -1] if grid.variable_axis is None else [grid.variable_axis]
    if not set(axes) <= {0, -1}:
        raise SceneError("`variable_axis` must be 0 or -1", key)
    is_grid = cells.ndim == 4 and cells.size
    layouts = [
        np.moveaxis(cells, axis, -1)
        for axis in axes
        if is_grid and cells.shape[axis] in VARIABLE_COUNTS
    ]
    if not layouts:
        shapes = "(n1, n2, n3, 8) or (8, n1, n2, n3)"
        raise SceneError(f"`primitives` has the shape {cells.shape}, and must be {shapes}", key)
    possible = [layout for layout in layouts if layout[..., :2].min() >= 0]
    if not possible:
        raise SceneError("`primitives` has a negative density or internal energy", key)
    # A simulation's density has a floor, and its cells mostly have eight variables.
    possible = [layout for layout in possible if layout[..., 0].min() > 0] or possible
    possible = [layout for layout in possible if layout.shape[-1] == 8] or possible
    if len(possible) > 1:
        ask = "its variables may be first or last; say which with `variable_axis=0` or `-1`"
        raise SceneError(f"`primitives` has the shape {cells.shape}, and {ask}", key)
    return possible[0]


def dump_file(key: str, grid: object) -> bytes:
    """A `Grid` as an HDF5 dump, with the dataset names of the Illinois format (iharm3d's)."""
    if not isinstance(grid, Grid):
        raise SceneError(f"`{key}` must be a file's name or a kerr_render.Grid", key)
    cells = with_variables_last(key, grid)
    if grid.hslope is None or grid.gamma is None:
        where = "a dump has them as header/geom/mks/hslope and header/gam"
        raise SceneError(f"a Grid needs its simulation's `hslope` and `gamma`; {where}", key)
    inner = checked_float("r_in", grid.r_in, 1e-3, 30)
    # The grid's extent in x1 = ln r, in x2 and in x3 = φ.
    spans = math.log(checked_float("r_out", grid.r_out, 1.01 * inner, 1e9) / inner), 1.0, math.tau
    header = [("gam", checked_float("gamma", grid.gamma, 1, 3))]
    geometry = [("startx1", math.log(inner)), ("startx2", 0.0), ("startx3", 0.0)]
    for axis, (span, count) in enumerate(zip(spans, cells.shape), 1):
        header.append((f"n{axis}", count))
        geometry.append((f"dx{axis}", span / count))
    metric_parameters = [
        ("a", checked_float("spin", grid.spin, -1, 1)),
        ("hslope", checked_float("hslope", grid.hslope, 0, 2)),
    ]
    if grid.fmks is not None:
        if np.shape(grid.fmks) != (3,):
            raise SceneError("`fmks` must be mks_smooth, poly_xt and poly_alpha", key)
        metric_parameters += zip(
            ("mks_smooth", "poly_xt", "poly_alpha"),
            map(float, finite_array("fmks", grid.fmks).flat),
        )
    metric, time = (
        "MKS" if grid.fmks is None else "FMKS",
        checked_float("time", grid.time, -1e12, 1e12),
    )
    return _native.encode_dump(
        cells[..., :8].astype(np.float32, "C"), time, metric, (header, geometry, metric_parameters)
    )
