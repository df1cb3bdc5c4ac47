"""The steps from a source to one row for each case: layout, joins, roles, totals, filters and the pivot."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from regreport.errors import InputError
from regreport.read import essentials, missing, names, roles, samples
from regreport.read.model_columns import ModelColumns, check_names, from_settings, scored_columns
from regreport.read.parse.numbers import Numbers
from regreport.read.reshape import draws, filters, hubs, joins, layouts, pivot, recognition, stacking
from regreport.read.reshape.selection import searchable
from regreport.read.scored import parse_pair
from regreport.read.source import Source
from regreport.read.table import Table
from regreport.read.totals import find
from regreport.schema.predictions import HORIZON, Bools, Ints
from regreport.settings.declared import LayoutName, Settings


@dataclass(frozen=True)
class Shaped:
    table: Table
    settings: Settings
    models: list[ModelColumns]
    rows: Ints  # each row's position in the source
    removed: dict[str, int]  # rows of the source, by reason
    links: list[joins.Link]
    passed_over: dict[str, str]  # columns that cannot be examined, and why
    warnings: list[str]
    parsed: dict[str, Numbers] = field(default_factory=dict)  # columns of `table` that need no second parsing
    # Rows of the same series that a filter left out, which still tell their actuals.
    other_forecasts: Table | None = None


def shape(source: Source, *, seek_summaries: bool = True) -> Shaped:
    """`seek_summaries` is false for rows picked from all over a larger table, among which no total would add up."""
    shaped, doubtful = _without_summaries(_with_roles(source), seek=seek_summaries)
    if shaped.settings.where:
        shaped = _filtered(shaped)
    shaped = _decide_doubtful(shaped, doubtful)
    if shaped.settings.draws:
        table, models, settings = draws.from_columns(shaped.table, shaped.models, shaped.settings)
        shaped = replace(shaped, table=table, models=models, settings=settings)
    if not source.recorded:
        shaped = replace(shaped, settings=samples.with_split(searchable(shaped.table), shaped.settings))
    settings = shaped.settings
    if settings.holdout and not settings.split:
        raise InputError("--holdout names a sample in the --split column. Give --split too.")
    if not source.recorded:
        hubs.refuse_several_targets(shaped.table, shaped.links, settings, source.settings, source.command)
    if settings.model_column or settings.level_column or settings.draw_column:
        shaped = _widened(shaped, source)
    check_names(shaped.models, settings)
    if not source.recorded:
        scored = [name for model in shaped.models for name in model.columns]
        stacking.refuse_stacked(searchable(shaped.table), settings, [*scored, *shaped.passed_over], shaped.parsed)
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
    if layout and not source.recorded:
        settings = recognition.before_joining(layout, searchable(table), others, settings)
    joined = joins.join_all(table, others, settings)
    table = replace(joined.table, column=lru_cache(maxsize=2)(joined.table.column))
    warnings = [*table.warnings, *joined.warnings]
    spare = []
    if layout:
        table = recognition.with_model_names(layout, table)
        spare = recognition.spare_columns(layout, table)
        if not source.recorded:
            settings = recognition.fill(layout, searchable(table), settings, source.command)
    elif resembled and not (settings.layout or settings.time or settings.id or settings.where):
        title = layouts.LAYOUTS[resembled].title
        warnings = [*warnings, f"The columns follow {title} layout. To use all of it, give --layout {resembled}."]
    settings = essentials.with_essentials(searchable(table), settings, source.command)
    settings, table = roles.resolve(table, roles.with_baseline(table, settings))
    missing.check_columns(table, settings.missing, "--missing")
    passed_over = dict.fromkeys(spare, "part of the layout")
    if settings.cutoff or settings.horizon:
        passed_over[HORIZON] = "replaced by the steps ahead"
    models = from_settings(settings)
    if layout:
        inferred = source.inferred_columns(settings)
        models = [replace(model, assumed_level=layout.assumes_level(model.columns, inferred)) for model in models]
        notes = [layouts.ASSUMED_LEVEL] if any(model.assumed_level for model in models) else []
        notes += dict.fromkeys(
            note for column, note in layout.notes.items() if column in table.names and not settings.cutoff
        )
        table = table.noting(" ".join([f"The columns follow {layout.title} layout.", *notes]))
    rows = np.arange(table.rows, dtype=np.int32)
    return Shaped(table, settings, models, rows, {}, joined.links, passed_over, warnings)


def _resembled(table: Table, others: list[Table], settings: Settings) -> LayoutName | None:
    """The layout whose columns the table has, unless it shares only a name or two with it, as `ds` or `sample_id`."""
    name = layouts.resembled(table.names)
    if name == "scoringutils" and not layouts.first_of(layouts.SCORINGUTILS_KEYS, table.names):
        return name if recognition.holds_draws(layouts.LAYOUTS[name], searchable(table)) else None
    if name in ("nixtla", "prophet") and not others and not settings.actual and not names.matches("y", table.names):
        return None
    return name


def _without(shaped: Shaped, reason: str, rows: Bools) -> Shaped:
    if not rows.any():
        return shaped
    kept, count = np.flatnonzero(~rows), shaped.removed.get(reason, 0) + int(rows.sum())
    removed = shaped.removed | {reason: count}
    table, models = shaped.table.take(kept), [model.with_draws_of(kept) for model in shaped.models]
    return replace(shaped, table=table, models=models, rows=shaped.rows[kept], removed=removed, parsed={})


def _without_summaries(shaped: Shaped, *, seek: bool) -> tuple[Shaped, dict[int, str]]:
    """Less the rows that are certainly no predictions. Those in doubt are given by their position in the source."""
    scored = scored_columns(shaped.settings, shaped.models)
    if len(scored) == 1:  # there are only draws, of which the first stands for the prediction
        scored.append(draws.columns_of(shaped.table, str(shaped.models[0].draws_pattern), shaped.settings)[0])
        if draws.is_list(shaped.table.column(scored[1])):
            return shaped, {}
    pair = parse_pair(shaped.table, scored[:2], shaped.settings)
    shaped = _without(replace(shaped, parsed=pair.parsed), find.HEADER, pair.headers)
    shaped = _without(shaped, find.NOTE, pair.notes[shaped.rows])
    if not seek:
        return shaped, {}
    rows = shaped.rows
    found = find.find_summaries(shaped.table, scored, pair.values[:, rows] if shaped.removed else pair.values)
    for reason in sorted(set(found.certain.values())):
        certain = [row for row, its_reason in found.certain.items() if its_reason == reason]
        shaped = _without(shaped, reason, np.isin(shaped.rows, rows[certain]))
    return shaped, {int(rows[row]): why for row, why in found.doubtful.items() if row not in found.certain}


def _decide_doubtful(shaped: Shaped, doubtful: dict[int, str]) -> Shaped:
    """Keep or drop the rows that may be summaries, as --summary-rows says. Ask, if the filters have left any."""
    answer = shaped.settings.summary_rows
    if not doubtful or not (rows := np.isin(shaped.rows, list(doubtful))).any():
        return shaped
    if answer is None:
        raise find.question(shaped.table, {row: doubtful[shaped.rows[row]] for row in np.flatnonzero(rows).tolist()})
    if answer == "drop":
        return _without(shaped, find.SUMMARY, rows)
    kept = f"Rows that may be summaries are scored, as --summary-rows says: {rows.sum():,}."
    return replace(shaped, table=shaped.table.noting(kept))


def _filtered(shaped: Shaped) -> Shaped:
    table, settings = shaped.table, shaped.settings
    conditions = filters.conditions(settings.where)
    on_forecasts = [each for each in conditions if filters.on_forecasts(each, settings)]
    of_series, warnings = filters.passing(table, [each for each in conditions if each not in on_forecasts], settings)
    chosen, more = filters.passing(table, on_forecasts, settings)
    if not (of_series & chosen).any():
        raise InputError(f"{table.source}: no row meets all of --where {names.show(settings.where)}.")
    shaped = replace(
        shaped,
        table=table.noting(f"Only rows with {'; '.join(settings.where)}."),
        warnings=[*shaped.warnings, *warnings, *more],
        other_forecasts=table.take(np.flatnonzero(of_series & ~chosen)) if (of_series & ~chosen).any() else None,
    )
    return _without(shaped, filters.LEFT_OUT, ~(of_series & chosen))


def _widened(shaped: Shaped, source: Source) -> Shaped:
    empty = pivot.empty_rows(shaped.table, shaped.models[0], shaped.settings)
    if not empty.all():  # or else the pivot says that the model is missing
        shaped = _without(shaped, "no model and no prediction", empty)
    wide = pivot.widen(shaped.table, shaped.models, shaped.settings, source.command)
    return replace(
        shaped,
        table=wide.table,
        models=wide.models,
        parsed={},
        rows=shaped.rows[wide.first_rows],
        passed_over=dict.fromkeys(wide.varying, "differs between the rows of a case") | shaped.passed_over,
    )
