"""The steps from a source to one row for each case: layout, joins, roles, totals, filters and the pivot."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from regreport.errors import InputError
from regreport.read import essentials, missing, names, roles
from regreport.read.columns import scored_columns
from regreport.read.parse.numbers import Numbers
from regreport.read.reshape import filters, joins, layouts, pivot, recognition, stacking
from regreport.read.reshape.selection import searchable
from regreport.read.source import Source
from regreport.read.table import Table
from regreport.read.totals.find import rows_to_leave_out
from regreport.schema.predictions import HORIZON, Bools, Ints
from regreport.schema.settings import LayoutName, Settings


@dataclass(frozen=True)
class Shaped:
    table: Table
    settings: Settings
    models: list[roles.ModelColumns]
    rows: Ints  # each row's position in the source
    removed: dict[str, int]  # rows of the source, by reason
    unmatched: dict[str, Bools]  # by joined column, the rows of the source that had no match
    passed_over: dict[str, str]  # columns that cannot be examined, and why
    warnings: list[str]
    parsed: dict[str, Numbers] = field(default_factory=dict)  # columns of `table` that need no second parsing


def shape(source: Source) -> Shaped:
    shaped = _without_totals(_with_roles(source))
    if shaped.settings.where:
        shaped = _filtered(shaped)
    if not source.recorded:
        shaped = replace(shaped, settings=stacking.with_split(searchable(shaped.table), shaped.settings))
    settings = shaped.settings
    if settings.holdout and not settings.split:
        raise InputError("--holdout names a sample in the --split column. Give --split too.")
    if settings.model_column or settings.level_column:
        shaped = _widened(shaped)
    roles.check_model_names(shaped.models, settings)
    if not source.recorded:
        scored = [name for model in shaped.models for name in model.columns]
        stacking.refuse_repeated_cases(searchable(shaped.table), settings, [*scored, *shaped.passed_over], shaped.parsed)
    return shaped


def _with_roles(source: Source) -> Shaped:
    table, settings = source.table, source.settings
    if not table.rows:
        raise InputError(f"{table.source} has column names but no rows.")
    others = [companion.table for companion in source.joined]
    resembled = _resembled(table, others, settings)
    if not (source.recorded or settings.layout or layouts.is_described(settings)):
        settings = replace(settings, layout=resembled)
    layout = layouts.LAYOUTS.get(settings.layout or "none")
    if layout and not settings.on:
        settings = replace(settings, on=recognition.join_keys(layout, table, others))
    joined = joins.join_all(table, others, settings)
    table = replace(joined.table, column=lru_cache(maxsize=2)(joined.table.column))
    warnings = [*table.warnings, *joined.warnings]
    spare = []
    if layout:
        spare = recognition.spare_columns(layout, table)
        table = replace(
            table, reading=[*table.reading, f"The columns follow {layout.title} layout. {layout.note}".strip()]
        )
        if not source.recorded:
            settings = recognition.fill(layout, searchable(table), settings)
    elif resembled and not (settings.layout or settings.time or settings.id or settings.where):
        title = layouts.LAYOUTS[resembled].title
        warnings = [*warnings, f"The columns follow {title} layout. To use all of it, give --layout {resembled}."]
    settings = essentials.with_essentials(searchable(table), settings, source.command)
    settings, table = roles.resolve(table, roles.with_baseline(table, settings))
    missing.check_columns(table, settings.missing, "--missing")
    passed_over = dict.fromkeys(spare, "part of the layout")
    if settings.cutoff or settings.horizon:
        passed_over[HORIZON] = "replaced by the steps ahead"
    models = roles.model_columns(settings)
    return Shaped(
        table, settings, models, np.arange(table.rows, dtype=np.int32), {}, joined.unmatched, passed_over, warnings
    )


def _resembled(table: Table, others: list[Table], settings: Settings) -> LayoutName | None:
    """A table that names its actual and its prediction in the ordinary way borrowed only a name or two of Nixtla's."""
    name = layouts.resembled(table.names)
    if name in ("nixtla", "prophet") and not others and not settings.actual and not names.matches("y", table.names):
        return None
    return name


def _keeping(shaped: Shaped, rows: Ints, removed: dict[str, int], warnings: list[str]) -> Shaped:
    return replace(
        shaped,
        table=shaped.table.take(rows),
        rows=shaped.rows[rows],
        removed=shaped.removed | {reason: count for reason, count in removed.items() if count},
        warnings=[*shaped.warnings, *warnings],
        parsed=shaped.parsed if len(rows) == shaped.table.rows else {},
    )


def _without_totals(shaped: Shaped) -> Shaped:
    left_out = rows_to_leave_out(shaped.table, scored_columns(shaped.settings, shaped.models), shaped.settings)
    removed = {reason: len(rows) for reason, rows in left_out.rows.items()}
    shaped = replace(shaped, parsed=left_out.parsed)
    return _keeping(shaped, left_out.kept(shaped.table.rows), removed, left_out.warnings)


def _filtered(shaped: Shaped) -> Shaped:
    table, where = shaped.table, shaped.settings.where
    kept, warnings = filters.passing(table, filters.conditions(where), shaped.settings)
    if not kept.any():
        raise InputError(f"{table.source}: no row meets all of --where {names.show(where)}.")
    table = replace(table, reading=[*table.reading, f"Only rows with {'; '.join(where)}."])
    removed = {filters.LEFT_OUT: int((~kept).sum())}
    return _keeping(replace(shaped, table=table), np.flatnonzero(kept), removed, warnings)


def _widened(shaped: Shaped) -> Shaped:
    empty = pivot.empty_rows(shaped.table, shaped.models[0], shaped.settings)
    if not empty.all():  # or else the pivot says that the model is missing
        shaped = _keeping(shaped, np.flatnonzero(~empty), {"no model and no prediction": int(empty.sum())}, [])
    wide = pivot.widen(shaped.table, shaped.models, shaped.settings)
    return replace(
        shaped,
        table=wide.table,
        models=wide.models,
        parsed={},
        rows=shaped.rows[wide.first_rows],
        passed_over=dict.fromkeys(wide.varying, "differs between the rows of a case") | shaped.passed_over,
    )
