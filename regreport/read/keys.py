"""Rows that agree in several columns."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regreport.errors import InputError
from regreport.read import names
from regreport.read.parse import cells
from regreport.read.table import Table
from regreport.schema.predictions import Bools, Ints, Labels
from regreport.wording import words


def codes_of(column: Any) -> Ints:
    """A number for each distinct cell, from 0 in order of appearance."""
    column = cells.plain(column)
    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        column = cells.as_text(column)
    return np.asarray(cells.encode(column)[1])


def combined(columns: Iterable[Ints], rows: int) -> Ints:
    """A number for each distinct combination of codes, from 0 in order of appearance."""
    key: Ints = np.zeros(rows, dtype=np.int64)
    for codes in columns:
        key = pd.factorize(key * (int(codes.max(initial=0)) + 1) + codes)[0]
    return key


def of_columns(table: Table, columns: Sequence[str]) -> Ints:
    return combined((codes_of(table.column(name)) for name in columns), table.rows)


def crossed(parts: Sequence[Labels]) -> Labels:
    """A level for each combination of levels that occurs."""
    whole = parts[0]
    for part in parts[1:]:
        codes, present = pd.factorize(whole.codes.astype(np.int64) * len(part.names) + part.codes, sort=True)
        pairs = zip(*np.divmod(present, len(part.names)), strict=True)
        whole = Labels(codes.astype(np.int32), [f"{whole.names[a]} / {part.names[b]}" for a, b in pairs])
    return whole


def determines(key: Ints, codes: Ints) -> bool:
    """Whether rows with the same key have the same code."""
    one_each = np.zeros(int(key.max(initial=0)) + 1, dtype=codes.dtype)
    one_each[key] = codes
    return bool((one_each[key] == codes).all())


def first_pair(key: Ints) -> tuple[int, int] | None:
    """The first two rows that share their key."""
    copies = is_later_copy(key)
    if not copies.any():
        return None
    second = int(copies.argmax())
    return int(np.argmax(key == key[second])), second


def refuse_twice(table: Table, by: Sequence[str], key: Ints, advice: str) -> None:
    """An error that shows the first case that is given twice, and how its rows differ."""
    if not (pair := first_pair(key)):
        return
    differing = [name for name in table.names if name and len({cell_text(table, name, row) for row in pair}) > 1]
    how = f"differ in {names.show(differing)}" if differing else "are alike"
    case = f"the case {show_row(table, by, pair[0])}" if by else "a case"
    raise InputError(
        f"{table.source}: {case} is given twice ({table.locate(pair[0])} and {table.locate(pair[1])}, which {how}). "
        f"{advice}"
    )


def show_row(table: Table, columns: Sequence[str], row: int) -> str:
    return words.listing([f"{name} = {words.shorten(cell_text(table, name, row), 40)!r}" for name in columns], 8)


def cell_text(table: Table, name: str, row: int) -> str:
    return str(cells.as_text(table.column(name).slice(row, 1))[0].as_py() or "")


def is_later_copy(key: Ints) -> Bools:
    return np.asarray(pd.Index(key).duplicated())
