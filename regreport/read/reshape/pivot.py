"""From a row for each model, quantile level or draw of a case to one row for the case."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from regreport.errors import InputError
from regreport.read import keys, names, roles
from regreport.read.command import Command
from regreport.read.model_columns import ModelColumns, check_count
from regreport.read.parse import cells, labels, numbers
from regreport.read.parsed import required_numbers
from regreport.read.reshape import draws
from regreport.read.reshape.selection import cells_at, searchable
from regreport.read.table import Table
from regreport.schema.predictions import MISSING_LABEL, Bools, Ints, Labels
from regreport.settings.declared import Settings
from regreport.wording import words

_EXPORT_ROUNDING = 1e-6  # two models' exports may hold one actual in different precisions


@dataclass(frozen=True)
class Slot:
    """The model and the quantile level of a row of the long table. Each slot becomes a column of the wide one."""

    model: str | None
    level: float | None  # None for a point prediction

    def name_for(self, column: str) -> str:
        level = "" if self.level is None else f" at {self.level}"
        return f"{column}{level}" if self.model is None else f"{column}{level} of {self.model}"


@dataclass(frozen=True)
class Wide:
    table: Table
    models: list[ModelColumns]
    first_rows: Ints  # of each case, in the long table
    varying: list[str]  # columns that have no one value for a case


def widen(table: Table, models: list[ModelColumns], settings: Settings, command: Command) -> Wide:
    values = [name for model in models for name in model.columns]
    _check_roles(models, settings)
    table = _with_missing_as_null(table, values, settings)
    slots, slot = _slots(table, settings)
    within_case = [name for name in (settings.model_column, settings.level_column, settings.draw_column) if name]
    described = [name for name in table.names if name not in (*values, *within_case)]
    draw = [keys.codes_of(table.column(settings.draw_column))] if settings.draw_column else []
    by, case = _cases(searchable(table), described, keys.combined([slot, *draw], table.rows), settings)
    if draw:
        table, models = _with_mean_of_draws(table, models[0], keys.combined([case, slot], table.rows), settings)
    rows = np.full((len(slots), case.max() + 1), -1)
    rows[slot, case] = np.arange(table.rows)
    _check_complete(table, by, slots, rows >= 0, settings, command)
    first_rows = np.flatnonzero(~keys.is_later_copy(case))
    others = [name for name in described if name and name not in by]
    varying = _varying(searchable(table), others, by, first_rows[case], settings)
    spread = {each.name_for(name): (name, rows[i]) for i, each in enumerate(slots) for name in values}
    cases = table.take(first_rows)

    def column(name: str) -> Any:
        return cells_at(table.column(spread[name][0]), spread[name][1]) if name in spread else cases.column(name)

    each = words.listing(within_case)
    reading = (
        f"{table.rows:,} rows, one for each {each}, are counted as {words.count(cases.rows, 'row')}, "
        f"one for each {words.listing(by)}."
    )
    wide = replace(cases, names=[*described, *spread], column=column).noting(reading)
    return Wide(wide, _wide_models(models, slots, rows), first_rows, varying)


def _with_missing_as_null(table: Table, values: list[str], settings: Settings) -> Table:
    """Parse the values before the pivot, while an error can name its line, and --missing COL=VALUE its column."""
    columns = {}
    for name in values:
        if (is_missing := np.isnan(required_numbers(table, name, settings).values)).any():
            columns[name] = cells_at(table.column(name), np.where(is_missing, -1, np.arange(table.rows)))
    return table.with_columns(columns)


def _with_mean_of_draws(
    table: Table, model: ModelColumns, line: Ints, settings: Settings
) -> tuple[Table, list[ModelColumns]]:
    """In place of each draw, the mean of those that share its line."""
    matrix = draws.from_rows(table, str(model.point), line, settings)
    mean = pa.array(matrix.for_rows(matrix.mean), from_pandas=True)
    return table.with_columns({str(model.point): mean}), [replace(model, draws=matrix)]


def empty_rows(table: Table, model: ModelColumns, settings: Settings) -> Bools:
    """Rows with neither a model nor a prediction, which is how scoringutils keeps the actuals that nobody forecast."""
    if not settings.model_column:
        return np.zeros(table.rows, dtype=bool)
    models = labels.parse(table.column(settings.model_column))
    is_unnamed = np.array([name == MISSING_LABEL or name.lower() in cells.MISSING for name in models.names])
    empty: Bools = is_unnamed[models.codes]
    if empty.any():
        empty &= np.isnan(required_numbers(table, model.columns[0], settings).values)
    return empty


def _check_roles(models: list[ModelColumns], settings: Settings) -> None:
    if settings.model_column and len(models) > 1:
        raise InputError("With --model-column, one --predicted column holds the predictions of all models.")
    if settings.level_column and (settings.quantiles or settings.intervals):
        raise InputError("With --level-column, --predicted holds the quantiles. Leave out --quantile and --interval.")
    if settings.level_column and (settings.sd or settings.draws or settings.draw_column):
        raise InputError("With --level-column, --predicted holds the quantiles. Leave out the sd and the draws.")
    if settings.draw_column and (len(models) > 1 or settings.draws):
        raise InputError("With --draw-column, one --predicted column holds the draws. Name models in a --model-column.")


def _slots(table: Table, settings: Settings) -> tuple[list[Slot], Ints]:
    """The slots by model and then by level, and each row's."""
    models = Labels(np.zeros(table.rows, dtype=int), [""])
    if settings.model_column:
        models = labels.parse(table.column(settings.model_column))
        check_count(len(models.names))
        if MISSING_LABEL in models.names:
            row = int(np.argmax(models.codes == models.names.index(MISSING_LABEL)))
            raise InputError(
                f"{table.source}, column {settings.model_column!r}, {table.locate(row)}: the model is missing. "
                f"Fill it in, or leave such rows out with --where '{settings.model_column}!='."
            )
    level = np.zeros(table.rows)  # 0 stands for a point prediction
    if settings.level_column:
        level = required_numbers(table, settings.level_column, settings).values.round(7)  # as in single precision
        if (invalid := (level <= 0) | (level >= 1)).any():
            complaint = "is no quantile level, which lies between 0 and 1. Correct it, or leave it out with --where."
            raise table.error(settings.level_column, int(invalid.argmax()), complaint)
    levels, position = np.unique(np.nan_to_num(level), return_inverse=True)
    present, slot = np.unique(models.codes.astype(int) * len(levels) + position, return_inverse=True)
    pairs = zip(*np.divmod(present, len(levels)), strict=True)
    return [Slot(models.names[model] or None, float(levels[i]) or None) for model, i in pairs], slot


def _cases(table: Table, described: list[str], slot: Ints, settings: Settings) -> tuple[list[str], Ints]:
    """The columns that identify a case, and each row's case."""
    if settings.id:
        by = [settings.id]
    elif not (by := roles.forecast_key(settings)):
        by = [name for name in described if not names.is_unnamed(name) and _describes_cases(table, name, slot)]
    case = keys.of_columns(table, by)
    for name in (settings.split, settings.fold):  # each sample, or each repeat of a resampling, may use an id again
        if name and name not in by and keys.first_pair(keys.combined([case, slot], table.rows)):
            by = [*by, name]
            case = keys.of_columns(table, by)
    advice = "Name what identifies a case with --id or --series, or choose rows with --where."
    keys.refuse_twice(table, by, keys.combined([case, slot], table.rows), advice)
    return by, case


def _describes_cases(table: Table, name: str, slot: Ints) -> bool:
    """Not a column that describes the model, and not one that differs in every row, as a residual does."""
    codes = keys.codes_of(table.column(name))
    if not slot.any():
        return True
    return bool(codes.max() + 1 < table.rows) and not keys.determines(slot, codes)


def _check_complete(
    table: Table, by: list[str], slots: list[Slot], has_row: Bools, settings: Settings, command: Command
) -> None:
    """`has_row` has a line for each slot and a column for each case."""

    def are_mostly_complete(lines: Bools) -> bool:
        return bool(2 * has_row[lines].all(axis=0).sum() >= has_row[lines].any(axis=0).sum())

    kept, models = np.ones(len(slots), dtype=bool), np.array([slot.model for slot in slots])
    if are_mostly_complete(kept):
        return
    cases, dropped = has_row.sum(axis=1), list[str]()
    while not are_mostly_complete(kept) and len(set(models[kept])) > 1:
        dropped.append(models[kept][cases[kept].argmin()])
        kept &= models != dropped[-1]
    advice = "choose levels or cases with --where, or name what identifies a case with --id."
    if are_mostly_complete(kept):
        where = [*settings.where, *(f"{settings.model_column}!={model}" for model in dropped)]
        advice = (
            "name what identifies a case with --id, choose cases with --where, or leave out the models with the "
            f"fewest: {command.with_options(where=where)}"
        )
    raise InputError(
        f"{table.source}: only {has_row.all(axis=0).sum():,} of {has_row.shape[1]:,} cases, told apart by "
        f"{names.show(by)}, have a row for every model and level; {cases.min():,} have "
        f"{slots[int(cases.argmin())].name_for('the prediction')}. Models are compared on the same cases, so {advice}"
    )


def _varying(table: Table, columns: list[str], by: list[str], first: Ints, settings: Settings) -> list[str]:
    """The columns that differ between the rows of a case. It is an error if one of them has a role."""
    needed = {name for flag, name in roles.named_columns(settings) if flag != "--ignore"}
    needed |= set(roles.formula_columns(table, settings).values())
    varying = []
    for name in columns:
        codes = keys.codes_of(table.column(name))
        differs = codes != codes[first]
        if differs.any() and isinstance(parsed := numbers.parse(table.column(name), settings.decimal), numbers.Numbers):
            differs = ~np.isclose(parsed.values, parsed.values[first], _EXPORT_ROUNDING, 0, equal_nan=True)
        if differs.any() and name in needed:
            row = int(differs.argmax())
            raise table.error(
                name,
                row,
                f"differs from {table.locate(int(first[row]))}, which is the same case "
                f"({keys.show_row(table, by, row)}). A case has one value in this column.",
            )
        if differs.any():
            varying.append(name)
    return varying


def _wide_models(models: list[ModelColumns], slots: list[Slot], rows: Ints) -> list[ModelColumns]:
    """`rows` has, for each slot, the row of each case in the long table."""
    wide: dict[str, ModelColumns] = {}
    for model in models:
        for slot, its_rows in zip(slots, rows, strict=True):
            name = slot.model or model.name
            if slot.level is None:
                wide[name] = model.renamed(name, slot.name_for).with_draws_of(its_rows)
                continue
            column = slot.name_for(str(model.point))
            wide[name] = wide.get(name, ModelColumns(name)).with_quantile(slot.level, column)
    return list(wide.values())
