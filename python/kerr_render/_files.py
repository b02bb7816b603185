"""Arrays that stand for the files of a scene: a texture, a catalog or a simulation's grid."""

import csv
import hashlib
import io
import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._checks import SceneError, finite, number

CHANNELS = {
    1: ("Y", "GRAYSCALE"),
    2: ("YA", "GRAYSCALE_ALPHA"),
    3: ("RGB", "RGB"),
    4: ("RGBA", "RGB_ALPHA"),
}
PLAIN_COLUMNS = ("ra_deg", "dec_deg", "vmag", "b_v")


@dataclass(frozen=True, eq=False)
class Grid:
    """A simulation's cells, to be a scene's `plasma.file`.

    `primitives` has the shape (n1, n2, n3, 8), as in an Illinois dump: the density, the internal
    energy, three of velocity and three of magnetic field, in modified Kerr–Schild coordinates.
    The cells are even in ln r from `r_in` to `r_out`, in x2 from 0 to 1, and in φ over a turn.
    """

    primitives: ArrayLike
    spin: float
    r_in: float
    r_out: float
    _: KW_ONLY
    hslope: float = 1.0
    """θ = π x2 + (1 - hslope) sin(2π x2) / 2."""
    gamma: float = 13 / 9
    """The gas's adiabatic index."""
    time: float = 0.0
    """The simulation's time."""
    fmks: tuple[float, float, float] | None = None
    """For FMKS coordinates: mks_smooth, poly_xt and poly_alpha."""


class Held(str):
    """The name of a file that is only in memory. Another scene takes the bytes with it."""

    data: bytes


def as_file(key: str, value: object) -> tuple[str, bytes] | None:
    """The name and the bytes of the file that a value stands for, if it stands for one."""
    words = key.lower().replace(" ", "").split(".")
    if isinstance(value, Held):
        return str(value), value.data
    if isinstance(value, (str, float, int)):
        return None
    if words[-1] == "texture":
        extension, data = texture(key, value)
    elif words == ["stars", "catalog"]:
        extension, data = "csv", catalog(key, value)
    elif words == ["plasma", "file"]:
        extension, data = "h5", dump(key, value)
    else:
        return None
    return f"{words[-1]}-{hashlib.sha256(data).hexdigest()[:12]}.{extension}", data


def texture(key: str, value: Any) -> tuple[str, bytes]:
    """Floats are linear light, and whole numbers are sRGB codes."""
    array = finite(key, value)
    texels = array[..., None] if array.ndim == 2 else array
    if texels.ndim != 3 or texels.shape[2] not in CHANNELS or not texels.size:
        shapes = "(height, width), or (height, width, channels) with 1 to 4 channels"
        raise SceneError(f"`{key}` has the shape {array.shape}, and must be {shapes}", key)
    height, width, depth = texels.shape
    names, kind = CHANNELS[depth]
    if texels.dtype.kind in "fb":
        planes = texels.transpose(2, 0, 1).astype(np.float32, "C")
        if names.endswith("A"):
            planes[:-1] *= planes[-1].clip(0, 1)
        return "exr", _native.texture_file(names, planes)
    most, code = (65535, ">u2") if texels.dtype.newbyteorder("=") == np.uint16 else (255, "u1")
    header = f"P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {depth}\nMAXVAL {most}\nTUPLTYPE {kind}\nENDHDR\n"
    return "pam", header.encode() + finite(key, texels, 0, most).astype(code).tobytes()


def catalog(key: str, value: Any) -> bytes:
    """Only a table may have gaps: as masked cells, or as the NaNs of a data frame."""
    names = getattr(getattr(value, "dtype", None), "names", None)
    is_table = hasattr(value, "columns")
    if names or is_table or isinstance(value, Mapping):
        columns = {str(name): value[name] for name in names or value.keys()}
    else:
        array = finite(key, value)
        if array.ndim != 2 or array.shape[1] not in (3, 4):
            row = "ra and dec in degrees, a magnitude, and perhaps B-V"
            raise SceneError(f"`{key}` has the shape {array.shape}; each row must be {row}", key)
        columns = dict(zip(PLAIN_COLUMNS, array.T))

    cells = {name: column_of(f"{key}: {name}", own, is_table) for name, own in columns.items()}
    shapes = {name: column.shape for name, column in cells.items()}
    if len(set(shapes.values())) != 1 or any(len(shape) != 1 for shape in shapes.values()):
        raise SceneError(f"`{key}` needs columns of one length, and has {shapes}", key)

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(cells)
    units = [str(getattr(column, "unit", None) or "") for column in columns.values()]
    if any(units):
        writer.writerow(units)
    if all(column.dtype.kind == "f" for column in cells.values()):
        return _native.catalog_file(text.getvalue(), np.stack(list(cells.values()), 1))
    rows = (np.ma.masked_invalid(own) if own.dtype.kind == "f" else own for own in cells.values())
    writer.writerows(zip(*(column.tolist() for column in rows)))
    return text.getvalue().encode()


def column_of(name: str, column: Any, may_have_gaps: bool) -> NDArray[Any]:
    """Numbers with NaN in any gaps, or else texts, which may be sexagesimal angles."""
    cells, gaps = np.asarray(column), getattr(column, "_mask", False)
    try:
        numbers = cells.astype(np.float64)
    except (TypeError, ValueError):
        return np.where(gaps, "", cells.astype(str))
    if not may_have_gaps:
        finite(name, np.where(gaps, 0, numbers))
    return np.where(gaps, np.nan, numbers)


def dump(key: str, grid: object) -> bytes:
    if not isinstance(grid, Grid):
        raise SceneError(f"`{key}` must be a file's name or a kerr_render.Grid", key)
    cells = finite("primitives", grid.primitives)
    if cells.ndim != 4 or cells.shape[3] < 8 or not cells.size:
        raise SceneError(
            f"`primitives` has the shape {cells.shape}, and must be (n1, n2, n3, 8)", key
        )
    inner = number("r_in", grid.r_in, 1e-3, 30)
    spans = math.log(number("r_out", grid.r_out, 1.01 * inner, 1e9) / inner), 1.0, math.tau
    header = [("gam", number("gamma", grid.gamma, 1, 3))]
    geometry = [("startx1", math.log(inner)), ("startx2", 0.0), ("startx3", 0.0)]
    for axis, (span, count) in enumerate(zip(spans, cells.shape), 1):
        header.append((f"n{axis}", count))
        geometry.append((f"dx{axis}", span / count))
    own = [("a", number("spin", grid.spin, -1, 1)), ("hslope", number("hslope", grid.hslope, 0, 2))]
    if grid.fmks is not None:
        if np.shape(grid.fmks) != (3,):
            raise SceneError("`fmks` must be mks_smooth, poly_xt and poly_alpha", key)
        own += zip(
            ("mks_smooth", "poly_xt", "poly_alpha"), map(float, finite("fmks", grid.fmks).flat)
        )
    metric, time = "MKS" if grid.fmks is None else "FMKS", number("time", grid.time, -1e12, 1e12)
    return _native.dump_file(
        cells[..., :8].astype(np.float32, "C"), time, metric, (header, geometry, own)
    )
