"""--where: the rows to keep."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from regreport.errors import InputError, suggestion
from regreport.read import names
from regreport.read.parse import labels
from regreport.read.reshape.matching import shared_codes
from regreport.read.table import Table
from regreport.schema.predictions import Bools, Ints
from regreport.schema.settings import Settings
from regreport.wording import words

LEFT_OUT = "left out by a filter"


@dataclass(frozen=True)
class Condition:
    column: str
    values: list[str]  # alternatives
    keep: bool


def conditions(where: list[str]) -> list[Condition]:
    """
    >>> conditions(["year=2018", "Year = 2019", "region!=US"])[0]
    Condition(column='year', values=['2018', '2019'], keep=True)
    """
    found: dict[tuple[str, bool], Condition] = {}
    for text in where:
        left, sign, value = text.partition("=")
        column, keep = left.removesuffix("!").strip(), not left.endswith("!")
        if not sign or not column or column.endswith(("<", ">")):
            raise InputError(f"Cannot read {text!r}. Write --where COL=VALUE or --where COL!=VALUE.")
        found.setdefault((names.fold(column), keep), Condition(column, [], keep)).values.append(value.strip())
    return list(found.values())


def passing(table: Table, wanted: list[Condition], settings: Settings) -> tuple[Bools, list[str]]:
    """The rows that meet every condition, and a warning for each value that no row has."""
    kept = np.ones(table.rows, dtype=bool)
    warnings = []
    for condition in wanted:
        name = names.find(condition.column, table.names, table.source, "--where")
        values, cells = _codes(table, condition, settings)
        matching = np.isin(cells, values)
        if condition.keep and not matching.any():
            levels, value = labels.parse(table.column(name)).names, condition.values[0]
            raise InputError(
                f"{table.source}: no row has {name} = {value!r} (--where).{suggestion(value, levels[:1000])} "
                f"It has {names.show(levels)}."
            )
        for value, is_present in zip(condition.values, np.isin(values, cells), strict=True):
            if not is_present:
                warnings.append(f"No row has {words.quoted(value)} in {name}, which --where names.")
        kept &= matching == condition.keep
    return kept, warnings


def rows_with_each_value(table: Table, condition: Condition, settings: Settings) -> list[Bools]:
    """For a part of a table, which need not have any."""
    values, cells = _codes(table, condition, settings)
    return [cells == value for value in values]


def _codes(table: Table, condition: Condition, settings: Settings) -> tuple[Ints, Ints]:
    column = table.column(names.find(condition.column, table.names, table.source, "--where"))
    return shared_codes(pa.array(condition.values), column, settings)
