"""Encodes arrays as in-memory files, for the settings of a scene that name a file.

Those settings, or keys, name a texture, a star catalog or a dump (a GRMHD simulation's output). The
Rust renderer, `_native`, reads an in-memory file as it does any other, and a scene that has one can
be saved. Each file's name has a hash of its bytes, so that a cache can tell files apart by name.
"""

import hashlib
import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._catalogs import catalog_file
from ._checks import SceneError, checked_float, finite_array
from ._textures import texture_file


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of a GRMHD snapshot, to be a scene's `plasma.file`.

    `primitives` has the shape (n1, n2, n3, 8), as in an Illinois dump: the density, the internal
    energy, and three components each of velocity and of magnetic field, in modified Kerr–Schild
    (MKS) coordinates. The cells are uniform in ln r from `r_in` to `r_out`, in x2 from 0 to 1, and
    in φ from 0 to 2π.
    """

    primitives: ArrayLike
    spin: float
    r_in: float
    r_out: float
    _: KW_ONLY
    hslope: float = 1.0
    """How cells crowd toward the equator: θ = π x2 + (1 - hslope) sin(2π x2) / 2."""
    gamma: float = 13 / 9
    """The gas's adiabatic index."""
    time: float = 0.0
    """The snapshot's time, in M."""
    fmks: tuple[float, float, float] | None = None
    """For "funky" MKS, whose cells widen near the poles: mks_smooth, poly_xt and poly_alpha."""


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


def dump_file(key: str, grid: object) -> bytes:
    """A `Grid` as an HDF5 dump, with the dataset names of the Illinois format (iharm3d's)."""
    if not isinstance(grid, Grid):
        raise SceneError(f"`{key}` must be a file's name or a kerr_render.Grid", key)
    cells = finite_array("primitives", grid.primitives)
    if cells.ndim != 4 or cells.shape[3] < 8 or not cells.size:
        raise SceneError(
            f"`primitives` has the shape {cells.shape}, and must be (n1, n2, n3, 8)", key
        )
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
