"""Encodes a table, a dict of columns or an array of rows as a star catalog's CSV file.

The objects of Astropy, pandas and the like are known by their attributes, so none of those is needed.
"""

import csv
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._checks import SceneError, finite_array

# The columns of a star catalog that is given as a plain array: right ascension, declination, visual
# magnitude and the color index B-V.
DEFAULT_COLUMNS = ("ra_deg", "dec_deg", "vmag", "b_v")


def catalog_file(key: str, value: Any) -> bytes:
    """A star catalog as CSV, from a table, a record array, a dict of columns or an array of rows.

    A masked cell is a missing value. So is a NaN, but only in a table or a data frame.
    """
    is_table = hasattr(value, "columns")
    columns = with_plain_angles(key, named_columns(key, value))
    cells = {
        name: catalog_column(f"{key}: {name}", column, is_table) for name, column in columns.items()
    }
    if is_table:
        # A table may also hold arrays, such as a spectrum for each star.
        cells = {name: column for name, column in cells.items() if column.ndim == 1}
    shapes = {name: column.shape for name, column in cells.items()}
    if len(set(shapes.values())) != 1 or any(len(shape) != 1 for shape in shapes.values()):
        raise SceneError(f"`{key}` needs columns of one length, and has {shapes}", key)

    text = io.StringIO()
    text.write(preamble({name: columns[name] for name in cells}, getattr(value, "meta", None)))
    writer = csv.writer(text)
    writer.writerow(cells)
    if all(column.dtype.kind == "f" for column in cells.values()):
        return _native.encode_catalog(text.getvalue(), np.stack(list(cells.values()), 1))
    masked = (
        np.ma.masked_invalid(column) if column.dtype.kind == "f" else column
        for column in cells.values()
    )
    writer.writerows(zip(*(column.tolist() for column in masked)))
    return text.getvalue().encode()


def named_columns(key: str, value: Any) -> dict[str, Any]:
    """A catalog's columns by their names."""
    if is_sky_coord(value):
        example = '{"coord": coordinates, "vmag": magnitudes}'
        raise SceneError(f"`{key}` needs magnitudes beside its positions, as in {example}", key)
    names = getattr(getattr(value, "dtype", None), "names", None)
    if names or hasattr(value, "columns") or isinstance(value, Mapping):
        # An Arrow table's `columns` are their values, and every other table's are their names.
        names = names or getattr(value, "column_names", getattr(value, "columns", value))
        return {str(name): value[name] for name in names}
    array = finite_array(key, value)
    if array.ndim != 2 or array.shape[1] not in (3, 4):
        row = "ra and dec in degrees, a magnitude, and perhaps B-V"
        raise SceneError(f"`{key}` has the shape {array.shape}; each row must be {row}", key)
    return dict(zip(DEFAULT_COLUMNS, array.T))


def is_sky_coord(column: object) -> bool:
    """Whether a column is an Astropy `SkyCoord`, or a coordinate frame with data."""
    return hasattr(column, "transform_to") and hasattr(column, "representation_type")


def with_plain_angles(key: str, columns: dict[str, Any]) -> dict[str, Any]:
    """The columns with any `SkyCoord` as two columns of ICRS angles, and all angles in degrees."""
    positions = [name for name, column in columns.items() if is_sky_coord(column)]
    if len(positions) > 1:
        raise SceneError(f"`{key}` has the positions {positions}; keep only one of them", key)
    plain = {name: column for name, column in columns.items() if name not in positions}
    for name in positions:
        from astropy.coordinates import ConvertError, SkyCoord

        try:
            icrs = SkyCoord(columns[name]).icrs.spherical
        except (AttributeError, ConvertError, TypeError, ValueError) as error:
            raise SceneError(f"`{key}: {name}` has no place in the ICRS ({error})", key) from None
        # These are VizieR's names, which the reader prefers to any other positions.
        plain |= {"_RAJ2000": icrs.lon, "_DEJ2000": icrs.lat}
    return {name: in_degrees(column) for name, column in plain.items()}


def in_degrees(column: Any) -> Any:
    """A column of numbers whose unit is an angle, converted to degrees; or any other as it is."""
    unit = getattr(column, "unit", None)
    if getattr(unit, "physical_type", None) != "angle" or column.dtype.kind not in "fiu":
        return column
    degrees = np.asarray(column, np.float64) * column.unit.to("deg")
    from astropy.table import MaskedColumn

    return MaskedColumn(degrees, mask=getattr(column, "_mask", False), unit="deg")


def preamble(columns: dict[str, Any], meta: object) -> str:
    """The lines of ECSV (Astropy's Enhanced CSV) for the columns' units and a table's equinox."""
    units = {name: getattr(column, "unit", None) for name, column in columns.items()}
    lines = [f"# - {{name: {name}, unit: {unit}}}" for name, unit in units.items() if unit]
    if isinstance(meta, Mapping):
        lines += [f"# equinox: {meta[name]}" for name in ("EQUINOX", "equinox") if name in meta]
    return "\n".join(["# %ECSV 1.0", *lines, ""]) if lines else ""


def catalog_column(name: str, column: Any, may_have_gaps: bool) -> NDArray[Any]:
    """A column as floats, with NaN where masked; or else as strings, such as sexagesimal angles."""
    cells, gaps = np.asarray(column), getattr(column, "_mask", False)
    try:
        numbers = cells.astype(np.float64)
    except (TypeError, ValueError):
        return np.where(
            gaps,
            "",
            np.frompyfunc(str, 1, 1)(cells) if cells.dtype == object else cells.astype(str),
        )
    if not may_have_gaps:
        finite_array(name, np.where(gaps, 0, numbers))
    return np.where(gaps, np.nan, numbers)
