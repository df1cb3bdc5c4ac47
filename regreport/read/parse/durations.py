"""Lengths of time, which are counted in seconds whatever unit they were stored in."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regreport.errors import InputError
from regreport.read.parse import cells
from regreport.schema.predictions import Floats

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
    return np.asarray(column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))


def seconds_in(unit: str, source: str) -> float:
    for names, length in _UNITS.items():
        if unit.strip().lower() in names:
            return length
    known = ", ".join(names[0] for names in _UNITS)
    raise InputError(f"{source} holds durations, which cannot be given in --unit {unit!r}. Choose from {known}.")


def _from_text(text: Any) -> Any:
    """Durations if every cell is written like "2 days 03:00:00"; otherwise the text."""
    if not cells.any_match(text.slice(0, 1000), _AS_PANDAS_WRITES):
        return text
    spellings, positions = cells.encode(cells.without_missing(text))
    if not cells.all_match(spellings, _AS_PANDAS_WRITES):
        return text
    try:
        return pa.array(pd.to_timedelta(spellings.to_pandas())).take(positions)
    except (ValueError, OverflowError):
        return text
