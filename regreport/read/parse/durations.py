"""Lengths of time, which are counted in seconds whatever unit they were stored in."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regreport.errors import InputError
from regreport.read.parse import cells
from regreport.schema.predictions import Floats

_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_AS_PANDAS_WRITES = r"^-?\d+ days \+?\d\d:\d\d:\d\d(\.\d+)?$"
_UNITS = {
    ("weeks", "week", "w"): 604_800,
    ("days", "day", "d"): 86_400,
    ("hours", "hour", "hr", "h"): 3600,
    ("minutes", "minute", "min"): 60,
    ("seconds", "second", "sec", "s"): 1,
    ("milliseconds", "ms"): 1e-3,
    ("microseconds", "us", "µs"): 1e-6,
}


def seconds(column: Any) -> Floats | None:
    """The column in seconds, or None if it does not hold durations."""
    if cells.is_text(column):
        column = _from_text(column)
    if not pa.types.is_duration(column.type):
        return None
    ticks = column.cast(pa.int64()).to_numpy(zero_copy_only=False)
    return np.asarray(ticks / _TICKS_A_SECOND[column.type.unit], dtype=np.float64)


def seconds_in(unit: str, source: str) -> float:
    for names, length in _UNITS.items():
        if unit.strip().lower() in names:
            return length
    known = ", ".join(names[0] for names in _UNITS)
    raise InputError(f"{source} holds durations, which cannot be given in --unit {unit!r}. Choose from {known}.")


def _from_text(text: Any) -> Any:
    """Durations if every cell is written like "2 days 03:00:00"; otherwise the text."""
    if not pc.any(pc.match_substring_regex(text.slice(0, 1000), _AS_PANDAS_WRITES)).as_py():
        return text
    spellings, positions = cells.encode(cells.without_missing(text))
    if not pc.all(pc.match_substring_regex(spellings, _AS_PANDAS_WRITES)).as_py():
        return text
    try:
        return pa.array(pd.to_timedelta(spellings.to_pandas())).take(positions)
    except (ValueError, OverflowError):
        return text
