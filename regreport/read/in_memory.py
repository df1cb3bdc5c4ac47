"""From a table to the rows that are scored, with every other row counted."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeGuard

import msgspec
import numpy as np

from regreport import privacy
from regreport.config import Review, make_settings
from regreport.errors import InputError
from regreport.limits import MAX_LEVELS, MIN_GROUP_ROWS
from regreport.options import as_arguments
from regreport.read import keys, trimming, unnamed
from regreport.read.backtest import build
from regreport.read.columns import finite, parse_columns, scored_columns
from regreport.read.companions import with_companions
from regreport.read.conversions import convert
from regreport.read.forecasts import forecast_of
from regreport.read.formats import frames, model
from regreport.read.formats.files import STANDARD_INPUT, read_file
from regreport.read.parse import labels
from regreport.read.parsed import Columns
from regreport.read.reshape.layouts import KEY_NAMES
from regreport.read.reshape.selection import searchable
from regreport.read.reshape.shape import Shaped, shape
from regreport.read.rows import find_faults, lost_levels, unpredicted_shares, usable_rows
from regreport.read.samples import choose_samples
from regreport.read.source import Source
from regreport.read.table import Table
from regreport.schema.predictions import HORIZON, Backtest, Bools, Floats, Ints, Predictions, Split, Unnamed
from regreport.schema.results import TRIMMED, Rows
from regreport.schema.settings import Settings
from regreport.wording import words


@dataclass(frozen=True)
class Loaded:
    data: Predictions
    split: Split | None
    settings: Settings
    rows: Rows
    reading: list[str]
    warnings: list[str]
    not_examined: dict[str, str]
    single_precision: list[str]
    path: Path | None
    file: str | None
    file_sha256: str | None
    # By model: of the held-out rows with a usable actual, the share for which it has no usable prediction.
    unpredicted: dict[str, float]
    # By segment: the levels that had held-out rows and lost them all.
    lost_levels: dict[str, list[str]]
    other_paths: list[Path]  # of the joined tables and the history, which no output may replace
    untrimmed: Predictions | None = None  # under --trim, the rows with the extreme ratios still among them


def open_source(data: object, options: Mapping[str, Any], review: Review) -> Source:
    given = _without_tables(options)
    source = _open_file(Path(data), given, review) if is_path(data) else _open_frame(data, given, review)
    if source.path:
        source = replace(source, command=command_for(source.path, options, review))
    join, history = options.get("join"), options.get("history")
    source = with_companions(
        source, review.join if join is None else join, review.history if history is None else history
    )
    digests = [companion.sha256 for companion in source.joined]
    settings = replace(source.settings, join=digests, history=source.history.sha256 if source.history else None)
    return replace(source, settings=settings)


def open_recorded(data: object, settings: Settings, join: object = None, history: object = None) -> Source:
    """Open a file or a frame under the settings of a report."""
    if is_path(data):
        table, digest = read_file(Path(data), settings)
        source = Source(table, settings, Path(data), digest, recorded=True)
    else:
        table, _ = frames.read_frame(data, {}, frames.named_in(msgspec.to_builtins(settings)))
        source = Source(table, settings, recorded=True)
    return with_companions(source, join, history)


def is_path(data: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(data, str | os.PathLike)


def command_for(path: Path, options: Mapping[str, Any], review: Review) -> list[str]:
    config = ["--config", str(review.path)] if review.path else []
    return ["regreport", "run", str(path), *config, *as_arguments(options)]


def _without_tables(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if key not in ("join", "history")}


def settings_by_name(options: Mapping[str, Any], review: Review, what: str = "a file") -> Settings:
    """For data whose columns can only be named."""
    if model.holds_model(options.get("predicted")):
        raise InputError(model.NEEDS_INPUTS)
    for role in (*frames.SINGLE_ROLES, *frames.PLURAL_ROLES):
        if frames.holds_values(options.get(role)):
            raise InputError(f"With {what}, {role} must name its columns. To give arrays, leave the data out.")
    return make_settings(_without_tables(options), review)


def _open_file(path: Path, options: dict[str, Any], review: Review) -> Source:
    settings = settings_by_name(options, review)
    table, digest = read_file(path, settings)
    return Source(table, settings, path, digest)


def _open_frame(data: object, options: dict[str, Any], review: Review) -> Source:
    reading = []
    if model.is_statsmodels_fit(data):
        data, options = model.from_fit(data, options)
        reading = ["These are the rows that the model was fitted to, so its errors on new rows may well be larger."]
    elif model.holds_model(options.get("predicted")):
        data, options = model.from_models(data, options)
    table, named = frames.read_frame(data, options, KEY_NAMES)
    return Source(replace(table, reading=[*table.reading, *reading]), make_settings(named, review))


def load(source: Source, single_precision: Sequence[str] = ()) -> Loaded:
    """`single_precision` names columns that were 32-bit when a report was made, and that text may have shortened."""
    shaped = shape(source)
    table, settings = shaped.table, shaped.settings
    columns = parse_columns(table, settings, shaped.models, shaped.passed_over, shaped.parsed)
    columns.narrow(single_precision)
    cases = np.ones(table.rows, dtype=bool)
    if settings.id:
        cases = ~keys.repeated_rows(searchable(table), columns.labels[settings.id])
    in_scope = cases & _held_out(columns, table.source)
    unmatched = {name: rows[shaped.rows] for name, rows in shaped.unmatched.items()}
    faults = find_faults(table, columns, shaped.models, unmatched)
    scored = scored_columns(settings, shaped.models)
    as_given = [columns.numbers[name] for name in scored]  # from which a by-product would have been computed
    convert(table, columns, scored)
    if settings.trim:
        faults.append(("actual not above 0", str(settings.actual), columns.numbers[str(settings.actual)] <= 0))
    backtest = None
    if build.is_backtest(settings):
        backtest = build.build(table, columns, source.history.table if source.history else None, in_scope)
    if backtest and backtest.horizon is not None:
        unknown = in_scope & (backtest.horizon == 0)
        faults.append(("unknown horizon", str(settings.horizon or settings.cutoff), unknown))
        columns.labels[HORIZON] = build.horizon_labels(backtest.horizon)
        columns.settings = replace(columns.settings, segments=[*columns.settings.segments, HORIZON])
    usable, excluded = usable_rows(table, faults, cases)
    extreme = trimming.extreme_ratios(columns, shaped.models, usable)
    used = usable & in_scope & ~extreme
    split = _split(shaped, columns, usable & ~extreme) if settings.split else None
    left_out = {
        "repeats an earlier row and its id": ~cases,
        "not in the held-out sample": usable & ~in_scope,
        TRIMMED: extreme & in_scope,
    }
    excluded |= shaped.removed | {reason: int(rows.sum()) for reason, rows in left_out.items() if rows.any()}
    data = _take(shaped, columns, used, backtest, examined=True)
    check_size(data, table.source, settings)
    examined = {*columns.settings.features, *columns.settings.segments}
    discovered = frozenset(examined - {*settings.features, *settings.segments, HORIZON})
    data = replace(data, discovered=discovered, unnamed=_unnamed(table, columns, as_given, used))
    empty = [f"Empty rows skipped: {table.empty_rows:,}."] if table.empty_rows else []
    is_file = source.path is not None and str(source.path) != STANDARD_INPUT
    return Loaded(
        data,
        split,
        columns.settings,
        Rows(table.rows + sum(shaped.removed.values()), len(data), excluded),
        [*table.reading, *empty, *columns.reading],
        [*shaped.warnings, *columns.warnings, *lookalike_warnings(data, split, settings)],
        columns.not_examined,
        [name for name in columns.single_precision if name in columns.numbers],
        path=source.path if is_file else None,
        file=None if source.path is None else source.path.absolute().name if is_file else "standard input",
        file_sha256=source.sha256,
        unpredicted=unpredicted_shares(columns, shaped.models, in_scope),
        lost_levels=lost_levels(columns, in_scope, used),
        other_paths=[companion.path for companion in source.companions if companion.path],
        untrimmed=_take(shaped, columns, usable & in_scope, None, examined=False) if settings.trim else None,
    )


def _unnamed(table: Table, columns: Columns, scored: list[Floats], used: Bools) -> Unnamed | None:
    if not (names := unnamed.unnamed_columns(columns.not_examined)):
        return None
    chosen = unnamed.choose_rows([values[used] for values in scored[:2]], unnamed.sample_size(len(names)))
    rows = np.flatnonzero(used)[chosen]
    return unnamed.read_unnamed(table.take(rows), names, chosen, [values[rows] for values in scored], columns.settings)


def _held_out(columns: Columns, source: str) -> Bools | bool:
    if not columns.settings.split:
        return True
    samples = columns.labels[columns.settings.split]
    holdout, _ = choose_samples(samples.names, columns.settings, source)
    return np.asarray(samples.codes == samples.names.index(holdout))


def _split(shaped: Shaped, columns: Columns, usable: Bools) -> Split:
    everything = columns.labels[str(columns.settings.split)]
    holdout, training = choose_samples(everything.names, columns.settings, shaped.table.source)
    samples = everything.take(usable)
    if holdout not in samples.names:
        raise InputError(f"{shaped.table.source}: the held-out sample {holdout!r} has no usable rows.")
    trained_on = samples.names.index(training) if training in samples.names else None
    return Split(
        _take(shaped, columns, usable, None, examined=False), samples, samples.names.index(holdout), trained_on
    )


def _take(shaped: Shaped, columns: Columns, chosen: Bools, backtest: Backtest | None, *, examined: bool) -> Predictions:
    settings = columns.settings
    rows: Bools | slice = slice(None) if chosen.all() else chosen  # a slice copies nothing
    actual = columns.numbers[str(settings.actual)][rows]
    given = columns.numbers[settings.weighted_by][rows] if settings.weighted_by else None
    weight = np.ones(len(actual)) if given is None else np.maximum(given / given.max(), 1e-30)
    data = Predictions(
        actual,
        [forecast_of(each, columns.numbers, rows) for each in shaped.models],
        weight / weight.mean(),
        shaped.rows[rows] + 1,
        time=replace(columns.time, values=columns.time.values[rows], utc=None) if columns.time else None,
        clusters=_clusters(columns, rows),
        given_weight=given,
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


def _clusters(columns: Columns, rows: Bools | slice) -> Ints | None:
    """Several series are clusters. A single one is not: its rows are related by time."""
    if columns.settings.cluster:
        return labels.cluster_codes(columns.labels[columns.settings.cluster].take(rows))
    if columns.series and len((series := columns.series.take(rows)).names) > 1:
        return labels.cluster_codes(series)
    return None


def lookalike_warnings(data: Predictions, split: Split | None, settings: Settings) -> list[str]:
    alike = {name: labels.lookalikes(segment) for name, segment in data.segments.items()}
    if split:
        alike[str(settings.split)] = labels.lookalikes(split.samples)
    return [
        f"In {name}, {words.listing([words.quoted(label) for label in found], 3)} count as different levels."
        for name, found in alike.items()
        if found
    ][:3]


def check_size(data: Predictions, source: str, settings: Settings) -> None:
    if settings.aggregate_only and len(data) < MIN_GROUP_ROWS:
        raise InputError(f"{source}: --aggregate-only needs at least {MIN_GROUP_ROWS} usable rows, not {len(data)}.")
    for name, segment in data.segments.items():
        if len(segment.names) > MAX_LEVELS:
            raise InputError(
                f"{source}, column {name!r}: {len(segment.names):,} levels; the limit for a segment is "
                f"{MAX_LEVELS:,}. If it names customers or the like, give it as --cluster."
            )
