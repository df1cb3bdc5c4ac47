"""Values that stand for a missing one: those that --missing names, and codes such as -9999 that it should."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.errors import InputError
from regreport.read import names
from regreport.read.parse import cells
from regreport.read.table import Table
from regreport.schema.predictions import Bools, Floats

# 99, 999.9, 9998, -8888, -1, -9 and the like, which people choose.
_CHOSEN_CODE = re.compile(r"-?(9{2,}(\.9+)?|9{2,}[5-8]|8{3,}|7{3,}|6{4,})|-[19]|-999\.25")
# The ends of the integer types, and the fill values of NetCDF, climate models and 32-bit rasters.
_WHOLE_CODES = {-32768, -32767, 32767, 65535, -(2**31), 1 - 2**31, 2**31 - 1, 2**32 - 1, -(2**63), 2**63}
_FILL_VALUES = np.array([1e20, 1e30, 9.96921e36, 3.402823e38])
# A negative code among values that are never negative is plain at this distance, however widely they spread.
_LEAST_GAP_BELOW_ZERO = 10


def values_for(column: str, given: Sequence[str]) -> list[str]:
    """Those of the entries `VALUE` and `COL=VALUE` that apply to the column.

    >>> values_for("Sale Price", ["-9999", "sale_price=0", "age=99"])
    ['-9999', '0']
    """
    entries = (entry.rpartition("=") for entry in given)
    return [value.strip() for name, _, value in entries if not name or names.matches(name, [column])]


def check_columns(table: Table, given: Sequence[str], flag: str) -> None:
    for name, _, _ in (entry.rpartition("=") for entry in given):
        if name:
            names.find(name, table.names, table.source, flag)


def _as_numbers(values: Sequence[str]) -> Floats:
    """The values that are numbers, each also as single precision would have stored it."""
    found = []
    for value in values:
        try:
            found.append(float(value.replace("−", "-")))
        except ValueError:
            continue
    with np.errstate(over="ignore"):
        single = np.array(found, dtype=np.float32)
    return np.concatenate([found, single[np.isfinite(single)]])


def blanked(table: Table, name: str, given: Sequence[str]) -> Any:
    """The column, with the cells that --missing names made null."""
    values = values_for(name, given)
    if not values:
        return table.column(name)
    column = cells.plain(table.column(name))
    if cells.is_number(column):
        named = pc.is_in(column.cast(pa.float64(), safe=False), pa.array(_as_numbers(values)))
    else:
        named = pc.is_in(pc.utf8_trim_whitespace(cells.as_text(column)), pa.array(values))
    return pc.if_else(named, None, column)


def are_named(values: Floats, name: str, given: Sequence[str]) -> Bools:
    """Which of a column's numbers the entries name. So -9999 is also found where it was written -9,999.00."""
    return np.isin(values, _as_numbers(values_for(name, given)))


def without_named(values: Floats, name: str, given: Sequence[str]) -> Floats:
    named = are_named(values, name, given)
    return np.where(named, np.nan, values) if named.any() else values


def find_codes(values: Floats, peers: Sequence[Floats], not_missing: Sequence[str]) -> list[float]:
    """The usual codes for a missing value that repeat in the column and stand far from its other values.

    `peers` are columns in the same unit: an actual of 999 is no code if a model predicts 985.
    """
    candidates, rest = _split_off_codes(values[np.isfinite(values)])
    real = _as_numbers(not_missing)
    repeated = [code for code in candidates if code not in real and (values == code).sum() > 1]
    if not repeated or not len(rest):
        return []
    around = np.unique(np.concatenate([rest, *peers]))
    around = around[np.isfinite(around) & ~np.isin(around, candidates)]
    if len(around) < 2:
        return []
    low, high = np.quantile(around, [0.01, 0.99])
    found = []
    for code in repeated:
        is_far = np.abs(around - code).min() > high - low
        has_wrong_sign = code < 0 <= rest.min() and rest.min() - code >= _LEAST_GAP_BELOW_ZERO
        if (is_far or has_wrong_sign) and not _continues(code, rest):
            found.append(code)
    return found


def _continues(code: float, rest: Floats) -> bool:
    """Whether the code is the next step of the column's own scale, as -1 is beside 0 and 1."""
    distances = np.unique(np.abs(rest - code))[:2]
    return bool(np.isclose(2 * distances[0], distances[1]) if len(distances) > 1 else distances[0] <= 2)


def code_error(where: str, code: float, rows: str = "") -> InputError:
    """`rows` may say which rows have the code."""
    text = spelled(code)
    return InputError(
        f"{where}: {text} stands far from the other values{rows}, like a code for a missing value. If it is one, give "
        f"--missing {text}. If it is real, give --not-missing {text}."
    )


def spelled(code: float) -> str:
    """The code as it would be typed.

    >>> spelled(-9999.0), spelled(float(np.float32(-999.9))), spelled(2147483647.0)
    ('-9999', '-999.9', '2147483647')
    """
    if code.is_integer() and abs(code) < 1e19:
        return str(int(code))
    if abs(code) <= float(np.finfo(np.float32).max) and float(np.float32(code)) == code:
        return str(np.float32(code))
    return repr(code)


def _split_off_codes(values: Floats) -> tuple[list[float], Floats]:
    """The negative values at the bottom and the positive ones at the top that look like codes, and the rest."""
    candidates = []
    for extreme, sign in ((np.min, -1), (np.max, 1)):
        while len(values) and np.sign(end := float(extreme(values))) == sign and _looks_like_code(end):
            candidates.append(end)
            values = values[values != end]
    return candidates, values


def _looks_like_code(value: float) -> bool:
    is_fill_value = np.isclose(abs(value), _FILL_VALUES, rtol=1e-5).any()
    return bool(value in _WHOLE_CODES or is_fill_value or _CHOSEN_CODE.fullmatch(spelled(value)))
