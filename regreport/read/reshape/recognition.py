"""The settings that a known layout implies. What the user has set always stands."""

import re
from dataclasses import replace
from typing import Any

from regreport.read import keys, names, roles
from regreport.read.parse import labels, numbers
from regreport.read.reshape import filters
from regreport.read.reshape.layouts import KINDS, USUAL_PERCENT, Layout, first_of
from regreport.read.reshape.selection import sample_of
from regreport.read.table import Table
from regreport.schema.settings import Settings

_RESAMPLE = re.compile(r"(Fold|Repeat|Resample|Bootstrap|Slice)\d+")


def join_keys(layout: Layout, table: Table, others: list[Table]) -> list[str]:
    entries = []
    for name, its_names in layout.on.items():
        ours = first_of(name, table.names)
        theirs = first_of(its_names, [its_name for other in others for its_name in other.names])
        if ours and theirs:
            entries.append(ours if ours == theirs else f"{ours}={theirs}")
    return entries


def spare_columns(layout: Layout, table: Table) -> list[str]:
    return [name for name in table.names if name and re.fullmatch(layout.spare, name)]


def fill(layout: Layout, table: Table, settings: Settings) -> Settings:
    offered = {role: name for role, usual in layout.roles.items() if (name := first_of(usual, table.names))}
    settings, holds_quantiles = _with_kind(layout, table, settings)
    if not holds_quantiles:
        offered.pop("level_column", None)
    for role in _pointless(table, offered, settings):
        offered.pop(role, None)
    for role, name in offered.items():
        settings = roles.offer(settings, role, name)
    if layout.rest == "actual" and not settings.actual:
        settings = _with_actual(layout, table, settings)
    if layout.rest == "predicted" and not (settings.predicted or settings.quantiles):
        settings = replace(settings, predicted=_models(layout, table, settings))
    if layout.rest == "series" and settings.time and settings.series in ([], [offered.get("series")]):
        settings = _with_whole_series(layout, table, settings)
    return _with_bounds(layout, table, roles.with_baseline(table, settings))


def _with_kind(layout: Layout, table: Table, settings: Settings) -> tuple[Settings, bool]:
    """Filter a table that mixes kinds of forecast down to one, and say whether quantiles are left."""
    if not (column := first_of(layout.kind, table.names)):
        return settings, True
    kinds = labels.parse(table.column(column)).names
    if chosen := [c for c in filters.conditions(settings.where) if names.matches(c.column, [column])]:
        return settings, all((KINDS[0] in condition.values) == condition.keep for condition in chosen)
    kind = next((kind for kind in KINDS if kind in kinds), KINDS[0])
    if kinds != [kind]:
        settings = replace(settings, where=[*settings.where, f"{column}={kind}"])
    return settings, kind == KINDS[0]


def _pointless(table: Table, offered: dict[str, str], settings: Settings) -> list[str]:
    """The roles whose column is there, but does not mean here what it usually does."""

    def codes(role: str) -> Any:
        return keys.codes_of(table.column(offered[role]))

    pointless = []
    if "model_column" in offered and not codes("model_column").any():
        pointless.append("model_column")
    if "fold" in offered and not all(map(_RESAMPLE.fullmatch, labels.parse(table.column(offered["fold"])).names)):
        pointless.append("fold")
    if "cluster" in offered:  # only repeated resampling has a model predict one row several times
        key = keys.combined((codes(role) for role in ("cluster", "model_column") if role in offered), table.rows)
        if not keys.first_pair(key):
            pointless.append("cluster")
    has = {role for role in ("time", "cutoff", "horizon") if role in offered or getattr(settings, role)}
    if "time" not in has and not has >= {"cutoff", "horizon"}:
        pointless += ["series", "cutoff", "horizon"]
    return pointless


def _others(layout: Layout, table: Table, settings: Settings) -> list[str]:
    spare = spare_columns(layout, table)
    return [name for name in roles.free_columns(table, settings) if name not in spare]


def _holds_numbers(table: Table, name: str, settings: Settings) -> bool:
    """Most cells decide, so that a typo is reported rather than a model left out."""
    parsed = numbers.parse(sample_of(table.column(name)), settings.decimal)
    return isinstance(parsed, numbers.Numbers) or parsed.share_numeric > 0.5


def _with_actual(layout: Layout, table: Table, settings: Settings) -> Settings:
    """The one column of numbers that is left, apart from those that describe the model, as tuning parameters do."""
    if names.usual_actuals(roles.free_columns(table, settings)):
        return settings
    left = [name for name in _others(layout, table, settings) if _holds_numbers(table, name, settings)]
    described = [name for name in table.names if name in (settings.model_column, ".config")]
    models = keys.combined((keys.codes_of(table.column(name)) for name in described), table.rows)
    left = [name for name in left if not keys.determines(models, keys.codes_of(table.column(name)))]
    return replace(settings, actual=left[0]) if len(left) == 1 else settings


def _models(layout: Layout, table: Table, settings: Settings) -> list[str]:
    free = [name for name in roles.free_columns(table, settings) if not name.startswith("joined.")]
    if usual := names.usual_predictions(free):
        return usual
    others = _others(layout, table, settings)
    # A model that was fitted to quantiles has a median in place of a mean.
    medians = [name for name in free if name.endswith("-median") and name.removesuffix("-median") not in table.names]
    return [name for name in free if name in (*others, *medians) and _holds_numbers(table, name, settings)]


def _with_whole_series(layout: Layout, table: Table, settings: Settings) -> Settings:
    """Add each column of text that tells forecasts apart, such as cases from deaths in one place."""
    known = [*settings.series, settings.time, settings.cutoff, settings.horizon]
    known += [settings.model_column, settings.level_column, first_of(layout.kind, table.names)]
    columns = [names.find(name, table.names, table.source, "--layout") for name in known if name]
    key = keys.combined((keys.codes_of(table.column(name)) for name in columns), table.rows)
    for name in [*_others(layout, table, settings), *names.conventional(settings.segments, table.names)]:
        codes = keys.codes_of(table.column(name))
        if not keys.determines(key, codes) and not _holds_numbers(table, name, settings):
            key = keys.combined([key, codes], table.rows)
            settings = replace(settings, series=[*settings.series, roles.as_typed(settings, name)])
    return settings


def _with_bounds(layout: Layout, table: Table, settings: Settings) -> Settings:
    """The intervals and the quantiles of the chosen models."""
    ends: dict[tuple[str, float], dict[bool, str]] = {}
    quantiles: dict[str, dict[str, str]] = {}
    for name in roles.free_columns(table, settings):
        if found := re.fullmatch(layout.interval_ends, name):
            level = round(float(found.groupdict().get("percent", USUAL_PERCENT)) / 100, 10)
            if model := _chosen(found["model"], settings):
                ends.setdefault((model, level), {})[bool(found["low"])] = name
        elif found := re.fullmatch(layout.quantiles, name):
            owner = found.groupdict().get("model", "")
            if (model := _chosen(owner, settings)) or not (owner and settings.predicted):
                quantiles.setdefault(model or owner, {})[repr(float(found["level"]))] = name
    for model in settings.predicted:
        if model.endswith("-median"):
            quantiles.setdefault(model, {})["0.5"] = model
    intervals: dict[str, dict[str, list[str]]] = {}
    for (model, level), pair in sorted(ends.items()):
        if len(pair) == 2 and level > 0:
            intervals.setdefault(model, {})[repr(level)] = [pair[True], pair[False]]
    ordered = {
        model: dict(sorted(levels.items(), key=lambda item: float(item[0]))) for model, levels in quantiles.items()
    }
    return replace(settings, intervals=settings.intervals or intervals, quantiles=settings.quantiles or ordered)


def _chosen(model: str, settings: Settings) -> str | None:
    return first_of(f"{model}|{model}-median", settings.predicted)
