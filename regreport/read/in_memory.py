"""From a table that is held whole to the rows that are scored, with every other row counted."""

from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.read import repeats, unnamed, unscored
from regreport.read.backtest import build
from regreport.read.columns import finite, parse_columns
from regreport.read.conversions import convert
from regreport.read.coordinates import coordinates_of
from regreport.read.loaded import Loaded, assemble, check_size, discovered
from regreport.read.model_columns import ModelColumns, scored_columns
from regreport.read.parse import labels
from regreport.read.parsed import Columns
from regreport.read.reshape.gaps import actuals_without_a_row
from regreport.read.reshape.selection import searchable
from regreport.read.reshape.shape import Shaped, shape
from regreport.read.rows import extreme_ratios, find_faults, usable_rows
from regreport.read.samples import NOT_HELD_OUT, Samples
from regreport.read.source import Source
from regreport.read.table import Table
from regreport.schema.predictions import HORIZON, Backtest, Bools, Floats, Forecast, Ints, Predictions, Split, Unnamed
from regreport.schema.results import TRIMMED, Rows


def load_in_memory(source: Source) -> Loaded:
    shaped = shape(source)
    table, settings = shaped.table, shaped.settings
    columns = parse_columns(table, settings, shaped.models, shaped.passed_over, shaped.parsed)
    columns.narrow(source.single_precision)
    cases = ~repeats.duplicates(searchable(table), settings)
    samples = Samples.of(columns.labels[settings.split], settings, table.source) if settings.split else None
    in_scope = cases & samples.held_out if samples else cases
    if not source.recorded:
        _cluster_repeats(table, columns, in_scope)

    unmatched = {name: link.matches[shaped.rows] < 0 for link in shaped.links for name in link.added}
    faults = find_faults(table, columns, shaped.models, unmatched)
    scored = scored_columns(settings, shaped.models)
    as_given = [columns.numbers[name] for name in scored]  # from which a by-product would have been computed
    convert(table, columns, shaped.models)
    if settings.trim:
        faults.append(("actual not above 0", str(settings.actual), columns.numbers[str(settings.actual)] <= 0))
    backtest = None
    if build.is_backtest(settings):
        past = source.history.table if source.history else None
        backtest = build.build(table, columns, in_scope, past, shaped.other_forecasts)
    if backtest and backtest.horizon is not None:
        unknown = in_scope & (backtest.horizon == 0)
        faults.append(("unknown horizon", str(settings.horizon or settings.cutoff), unknown))
        columns.labels[HORIZON] = build.horizon_labels(backtest.horizon)
        columns.settings = replace(columns.settings, segments=[*columns.settings.segments, HORIZON])

    usable, excluded = usable_rows(table, faults, cases)
    extreme = extreme_ratios(columns, shaped.models, usable, samples.labels if samples else None)
    used = usable & in_scope & ~extreme
    split = _split(shaped, columns, samples, usable & ~extreme) if samples else None
    left_out = {
        "repeats an earlier row and its id": ~cases,
        NOT_HELD_OUT: usable & ~in_scope,
        TRIMMED: extreme & in_scope,
    }
    excluded |= shaped.removed | {reason: int(rows.sum()) for reason, rows in left_out.items() if rows.any()}
    data = _take(shaped, columns, used, backtest, examined=True)
    check_size(data, table.source, settings)
    data = replace(
        data, discovered=discovered(source, columns.settings), unnamed=_unnamed(table, columns, as_given, used)
    )
    gaps = actuals_without_a_row(shaped.links, shaped.rows, in_scope, columns)
    return assemble(
        source,
        shaped,
        columns,
        data,
        Rows(table.rows + sum(shaped.removed.values()), len(data), excluded),
        unscored.of_table(columns, in_scope, usable, gaps),
        table.empty_rows,
        split,
        untrimmed=_take(shaped, columns, usable & in_scope, None, examined=False) if settings.trim else None,
    )


def _cluster_repeats(table: Table, columns: Columns, in_scope: Bools) -> None:
    settings = columns.settings
    actual = columns.numbers[str(settings.actual)]
    rows = np.flatnonzero(in_scope & np.isfinite(actual))
    if name := repeats.case_column(searchable(table).take(rows), actual[rows], settings):
        columns.settings = replace(settings, cluster=name)
        columns.labels[name] = labels.parse(table.column(name), ordered=False)
        columns.not_examined.pop(name, None)


def _unnamed(table: Table, columns: Columns, scored: list[Floats], used: Bools) -> Unnamed | None:
    if not (names := unnamed.unnamed_columns(columns.not_examined)):
        return None
    chosen = unnamed.choose_rows([values[used] for values in scored[:2]], unnamed.sample_size(len(names)))
    rows = np.flatnonzero(used)[chosen]
    return unnamed.read_unnamed(table.take(rows), names, chosen, [values[rows] for values in scored], columns.settings)


def _split(shaped: Shaped, columns: Columns, samples: Samples, usable: Bools) -> Split:
    samples.check_usable(usable, shaped.table.source)
    columns.warnings += samples.warnings
    return samples.split(_take(shaped, columns, usable, None, examined=False), samples.labels.take(usable))


def _take(shaped: Shaped, columns: Columns, chosen: Bools, backtest: Backtest | None, *, examined: bool) -> Predictions:
    settings = columns.settings
    rows: Bools | slice = slice(None) if chosen.all() else chosen  # a slice copies nothing
    actual = columns.numbers[str(settings.actual)][rows]
    given = columns.numbers[settings.weighted_by][rows] if settings.weighted_by else None
    weight = np.ones(len(actual)) if given is None else np.maximum(given / given.max(), 1e-30)
    data = Predictions(
        actual,
        [_forecast(model, columns, rows) for model in shaped.models],
        weight / weight.mean(),
        shaped.rows[rows] + 1,
        time=replace(columns.time, values=columns.time.values[rows], utc=None) if columns.time else None,
        clusters=_clusters(columns, rows),
        given_weight=given,
        coordinates=coordinates_of(shaped.table, columns, rows),
        formula_columns={word: columns.numbers[name][rows] for word, name in columns.in_formulas.items()},
    )
    if not examined:
        return data
    segments = {name: columns.labels[name].take(rows) for name in settings.segments}
    data = replace(
        data,
        features={name: finite(columns.numbers[name][rows]) for name in settings.features},
        segments=segments,
        ids=columns.labels[settings.id].take(rows) if settings.id else None,
        folds=columns.labels[settings.fold].take(rows) if settings.fold else None,
        backtest=build.take(backtest, rows) if backtest else None,
    )
    return privacy.protect(data, settings)


def _forecast(model: ModelColumns, columns: Columns, rows: Bools | slice) -> Forecast:
    draws = model.draws.reduced(rows, columns.numbers, columns.settings) if model.draws else None
    return replace(model.forecast(columns.numbers, rows), draws=draws)


def _clusters(columns: Columns, rows: Bools | slice) -> Ints | None:
    """Several series are clusters. A single one is not: its rows are related by time."""
    if columns.settings.cluster:
        return labels.cluster_codes(columns.labels[columns.settings.cluster].take(rows))
    if columns.series and len((series := columns.series.take(rows)).names) > 1:
        return labels.cluster_codes(series)
    return None
