"""--where: the rows to keep."""

import operator
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regreport.errors import InputError, suggestion
from regreport.read import missing, names
from regreport.read.parse import cells, dates, labels, numbers
from regreport.read.reshape.matching import shared_codes
from regreport.read.table import Table
from regreport.schema.predictions import Bools
from regreport.settings.declared import Settings
from regreport.wording import words

LEFT_OUT = "left out by a filter"
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# The first = counts, so that a label such as "<30" can be asked for.
_CONDITION = re.compile(r"([^=]*?)([!<>]?=)(.*)|(.*?)([<>])(.*)", re.DOTALL)


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    values: list[str]  # for = and !=, alternatives

    def holds(self, matches: list[Bools]) -> Bools:
        """`matches` is what `rows_with_each_value` gives."""
        return np.asarray(np.any(matches, axis=0) != (self.sign == "!="))


def conditions(where: list[str]) -> list[Condition]:
    """
    >>> [(c.column, c.sign, c.values) for c in conditions(["year=2018", "Year = 2019", "dose>0", "age!=<30"])]
    [('year', '=', ['2018', '2019']), ('dose', '>', ['0']), ('age', '!=', ['<30'])]
    """
    found: dict[object, Condition] = {}
    for text in where:
        parts = _CONDITION.fullmatch(text)
        column, sign, value = (part.strip() for part in parts.groups() if part is not None) if parts else ("", "", "")
        if not column or (sign in _ORDERS and not value):
            raise InputError(f"Cannot read {text!r}. Write --where COL=VALUE, or use != < <= > or >= in place of =.")
        key = text if sign in _ORDERS else (names.fold(column), sign)
        found.setdefault(key, Condition(column, sign, [])).values.append(value)
    return list(found.values())


def on_forecasts(condition: Condition, settings: Settings) -> bool:
    """Whether it chooses among the forecasts of a series. The actuals of the other rows are then still that series'."""
    roles = (settings.time, settings.cutoff, settings.horizon, settings.fold, settings.split, settings.model_column)
    return bool(names.conventional([name for name in roles if name], [condition.column]))


def passing(table: Table, wanted: list[Condition], settings: Settings) -> tuple[Bools, list[str]]:
    """The rows that meet every condition, and a warning for each value that no row has."""
    kept = np.ones(table.rows, dtype=bool)
    warnings = []
    for condition in wanted:
        name = names.find(condition.column, table.names, table.source, "--where")
        matches = rows_with_each_value(table, condition, settings)
        if condition.sign == "=" and not np.any(matches):
            levels, value = labels.parse(table.column(name)).names, condition.values[0]
            raise InputError(
                f"{table.source}: no row has {name} = {value!r} (--where).{suggestion(value, levels[:1000])} "
                f"It has {names.show(levels)}."
            )
        for value, rows in zip(condition.values, matches, strict=True):
            if not rows.any() and condition.sign not in _ORDERS:
                warnings.append(f"No row has {words.quoted(value)} in {name}, which --where names.")
        kept &= condition.holds(matches)
    return kept, warnings


def rows_with_each_value(table: Table, condition: Condition, settings: Settings) -> list[Bools]:
    """A mask of rows for each value of the condition. A part of a table need not have any such row."""
    name = names.find(condition.column, table.names, table.source, "--where")
    if condition.sign in _ORDERS:
        return [_in_order(table, name, condition.sign, condition.values[0], settings)]
    column = table.column(name)
    values, codes = shared_codes(pa.array(condition.values), column, settings)
    matches = [codes == value for value in values]
    wanted = [np.nan if re.match(numbers.CODE, value) else _number(value, settings) for value in condition.values]
    if np.isnan(wanted).all():
        return matches
    found = numbers.among(column, settings.decimal)
    return [rows | (found == _as_stored(number, column)) for rows, number in zip(matches, wanted, strict=True)]


def _number(text: str, settings: Settings) -> float:
    """NaN if the text is no number."""
    parsed = numbers.parse(pa.array([text]), None)
    if isinstance(parsed, numbers.NotNumbers):
        return np.nan
    with_comma = parsed.with_comma if settings.decimal == "comma" else None
    return float((parsed.values if with_comma is None else with_comma)[0])


def _as_stored(number: float, column: Any) -> float:
    """In single precision, 0.1 is not quite 0.1."""
    with np.errstate(over="ignore"):
        return float(np.float32(number)) if column.type == pa.float32() else number


def _in_order(table: Table, name: str, sign: str, value: str, settings: Settings) -> Bools:
    """A row without a value meets no such condition."""
    column, number = missing.blanked(table, name, settings.missing), _number(value, settings)
    if cells.is_text(column):  # where files were joined, the header comes again
        column = pc.if_else(pc.equal(column, name), None, column)
    if not (np.isnan(number) or cells.is_period(column) or dates.looks_like_dates(column)):
        parsed = numbers.parse(column, settings.decimal)
        if isinstance(parsed, numbers.NotNumbers):
            raise table.error(name, parsed.row, f"is no number, so --where cannot tell if it is {sign} {value}.")
        if parsed.duration:
            raise InputError(f"{table.source}: --where compares numbers and dates, and {name!r} holds durations.")
        values = numbers.settle(table, {name: parsed}, settings)[0][name]
        return np.asarray(_ORDERS[sign](values, _as_stored(number, column)))
    start, end = _span(value)
    time, _ = dates.parse_time(table, name, column, settings)
    if not time.dates:
        raise InputError(f"{table.source}: --where compares {name!r} with the date {value}, but it holds numbers.")
    seconds = np.round(time.values * dates.DAY_SECONDS, 3)
    return np.asarray(_ORDERS[sign](seconds, start if sign in ("<", ">=") else end))


def _span(value: str) -> tuple[float, float]:
    """The first and last second of a day, a month or the like, so that `<=2024-03` holds all of March."""
    try:
        if not re.match(r"\d{4}", value):
            raise ValueError(value)
        period = pd.Period(value)
    except ValueError:
        raise InputError(f"--where cannot compare with {value!r}. Give a number, or a date like 2024-03-31.") from None
    return period.start_time.timestamp(), (period + 1).start_time.timestamp() - 0.001
