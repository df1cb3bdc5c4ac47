"""The summary row that spreadsheets put below the data."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from regreport.inputs import cells, numbers
from regreport.inputs.table import Table

_LABEL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totaal|totale|average|mean)\b.{0,20}|all", re.IGNORECASE)


def ends_in_total(table: Table, scored: Mapping[str, Any], decimal: str | None) -> bool:
    """Whether the last row sums up the others. A label alone is not enough: Total is also a company."""
    if table.rows < 3:
        return False
    # In a long table, a plausible last row settles it without parsing every row twice.
    if table.rows > 2000 and not any(
        _stands_out(column.slice(table.rows - 1000), decimal) for column in scored.values()
    ):
        return False
    parsed = [_split_last(column, decimal) for column in scored.values()]
    filled = [(others, last) for others, last in parsed if len(others) and np.isfinite(last)]
    sums = [np.isclose(last, others.sum(), rtol=1e-3, atol=0) and last != 0 for others, last in filled]
    if table.rows > 10 and len(filled) > 1 and all(sums) and all(last > others.max() for others, last in filled):
        return True
    rounded = [
        abs(last - total) <= max(0.005 * abs(total), 0.005) for o, last in filled for total in (o.sum(), o.mean())
    ]
    too_large = [abs(last) > 2 * np.abs(others).max() for others, last in filled]
    return (any(rounded) or any(too_large) or not filled) and _is_labelled(table)


def _split_last(column: Any, decimal: str | None) -> tuple[Any, float]:
    """The finite values above the last row, and the last row's value."""
    whole = numbers.parse(column, decimal)
    if not isinstance(whole, numbers.Numbers):
        return np.empty(0), np.nan
    others = whole.values[:-1]
    return others[np.isfinite(others)], float(whole.values[-1])


def _stands_out(tail: Any, decimal: str | None) -> bool:
    others, last = _split_last(tail, decimal)
    return not len(others) or not others.min() <= last <= others.max()


def _is_labelled(table: Table) -> bool:
    for name in filter(None, table.names):
        column = cells.plain(table.column(name).slice(table.rows - 2))
        if cells.is_text(column):
            above, last = (str(cell or "").strip() for cell in column.to_pylist())
            if last != above and _LABEL.fullmatch(last):
                return True
    return False
