"""The settings that a known layout implies. What the user has set always stands."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from regreport.read import keys, names, roles
from regreport.read.command import Command
from regreport.read.parse import labels, numbers
from regreport.read.reshape import filters
from regreport.read.reshape.draws import has_a_row_for_each_draw
from regreport.read.reshape.layouts import KINDS, REFERENCE_DATE, Layout, first_of
from regreport.read.reshape.selection import holds_numbers
from regreport.read.reshape.wide_layouts import with_bounds, with_draws, with_models
from regreport.read.table import Table
from regreport.settings.declared import Settings


def before_joining(layout: Layout, table: Table, others: list[Table], settings: Settings) -> Settings:
    """The keys, and the filters, which decide among which of a joined table's rows a key must be unique."""
    settings = _with_one_kind(layout, table, settings)
    horizon = first_of(layout.roles.get("horizon", ""), table.names)
    if horizon and first_of(REFERENCE_DATE, table.names) and settings.first_horizon is None:
        parsed = numbers.parse(table.column(horizon), settings.decimal)
        if isinstance(parsed, numbers.Numbers) and (parsed.values < 0).any():  # weeks that were reported already
            settings = replace(settings, where=[*settings.where, f"{horizon}>=0"])
    return replace(settings, on=settings.on or _join_keys(layout, table, others))


def with_model_names(layout: Layout, table: Table) -> Table:
    """If it takes two columns to name a model, as a tuned workflow does, one more that holds both."""
    if len(parts := [name for name in layout.model_parts if name in table.names]) < 2:
        return table
    if keys.determines(*(keys.codes_of(table.column(name)) for name in parts)):
        return table
    both, name = keys.crossed([labels.parse(table.column(part)) for part in parts]), " and ".join(parts)
    return table.with_columns({name: pa.array(both.names).take(both.codes)})


def spare_columns(layout: Layout, table: Table) -> list[str]:
    return [name for name in table.names if name and re.fullmatch(layout.spare, name)]


def fill(layout: Layout, table: Table, settings: Settings, command: Command) -> Settings:
    """The settings, with each role that they leave open given to the layout's column for it."""
    offered = {role: name for role, usual in layout.roles.items() if (name := first_of(usual, table.names))}
    for role in _misleading_roles(layout, table, offered, settings):
        offered.pop(role, None)
    for role, name in offered.items():
        settings = roles.offer(settings, role, name)
    if layout.rest == "actual" and not settings.actual:
        settings = _with_actual(layout, table, settings)
    all_models = layout.rest == "predicted" and not (settings.predicted or settings.quantiles or settings.draws)
    if all_models:
        settings = with_models(layout, table, settings, command)
    if layout.rest == "series" and settings.time and settings.series in ([], [offered.get("series")]):
        settings = _with_whole_series(layout, table, settings)
    settings = with_draws(layout, table, roles.with_baseline(table, settings), all_models=all_models)
    return with_bounds(layout, table, settings, all_models=all_models)


def _conditions_on(column: str, settings: Settings) -> list[filters.Condition]:
    return [condition for condition in filters.conditions(settings.where) if names.matches(condition.column, [column])]


def _join_keys(layout: Layout, table: Table, others: list[Table]) -> list[str]:
    """Its usual keys, and any other column of both tables that tells the joined table's rows apart."""
    pairs: dict[str, str] = {}
    for other in others:
        usual = ((first_of(ours, table.names), first_of(theirs, other.names)) for ours, theirs in layout.on.items())
        own = {ours: theirs for ours, theirs in usual if ours and theirs}
        for name in [name for name in other.names if name in table.names and name not in own.values()]:
            if own and re.fullmatch(layout.further_keys, name):
                key = keys.of_columns(other, list(own.values()))
                if not keys.determines(key, keys.codes_of(other.column(name))):
                    own[name] = name
        pairs = own | pairs
    return [ours if ours == theirs else f"{ours}={theirs}" for ours, theirs in pairs.items()]


def _with_one_kind(layout: Layout, table: Table, settings: Settings) -> Settings:
    """Filter a table that mixes kinds of forecast down to one."""
    if not (column := first_of(layout.kind, table.names)) or _conditions_on(column, settings):
        return settings
    kinds = labels.parse(table.column(column)).names
    kind = next((kind for kind in KINDS if kind in kinds), KINDS[0])
    return settings if kinds == [kind] else replace(settings, where=[*settings.where, f"{column}={kind}"])


def _kind_reviewed(layout: Layout, table: Table, settings: Settings) -> str | None:
    """The first kind of forecast that the filters leave, in a table that says each row's."""
    column = str(first_of(layout.kind, table.names))
    present, chosen = labels.parse(table.column(column)).names, _conditions_on(column, settings)
    left = (kind for kind in KINDS if all((kind in each.values) == (each.sign == "=") for each in chosen))
    return next((kind for kind in left if kind in present), None)


def holds_draws(layout: Layout, table: Table) -> bool:
    """Whether the layout's column for the number of a draw is there, and means that."""
    draw, *others = (first_of(layout.roles[role], table.names) for role in ("draw_column", "actual", "model_column"))
    return draw is not None and has_a_row_for_each_draw(table, draw, [name for name in others if name])


def _misleading_roles(layout: Layout, table: Table, offered: dict[str, str], settings: Settings) -> list[str]:
    """The roles whose column is there, but does not mean here what it usually does."""
    if first_of(layout.kind, table.names):
        kind = _kind_reviewed(layout, table, settings)
        misleading = [role for role, its in (("level_column", "quantile"), ("draw_column", "sample")) if kind != its]
    else:
        misleading = ["draw_column"] if "draw_column" in offered and not holds_draws(layout, table) else []
    if "model_column" in offered and not keys.codes_of(table.column(offered["model_column"])).any():
        misleading.append("model_column")
    folds = labels.parse(table.column(offered["fold"])).names if "fold" in offered else []
    if not all(re.fullmatch(layout.folds, label) for label in folds):
        misleading.append("fold")
    has = {role for role in ("time", "cutoff", "horizon") if role in offered or getattr(settings, role)}
    if "time" not in has and not has >= {"cutoff", "horizon"}:
        misleading += ["series", "cutoff", "horizon"]
    return misleading


def _unexplained_columns(layout: Layout, table: Table, settings: Settings) -> list[str]:
    spare = spare_columns(layout, table)
    return [name for name in roles.free_columns(table, settings) if name not in spare]


def _with_actual(layout: Layout, table: Table, settings: Settings) -> Settings:
    """The one column of numbers that is left, apart from those that describe the model, as tuning parameters do."""
    if names.usual_actuals(roles.free_columns(table, settings)):
        return settings
    left = [name for name in _unexplained_columns(layout, table, settings) if holds_numbers(table, name, settings)]
    models = keys.of_columns(table, [name for name in table.names if name in (settings.model_column, ".config")])
    left = [name for name in left if not keys.determines(models, keys.codes_of(table.column(name)))]
    return replace(settings, actual=left[0]) if len(left) == 1 else settings


def _with_whole_series(layout: Layout, table: Table, settings: Settings) -> Settings:
    """Add each column of text that tells the chosen forecasts apart, such as cases from deaths in one place."""
    chosen = [each for each in filters.conditions(settings.where) if not filters.on_forecasts(each, settings)]
    table = table.take(np.flatnonzero(filters.passing(table, chosen, settings)[0]))
    known: list[Any] = [*settings.series, settings.time, settings.cutoff, settings.horizon]
    known += [settings.model_column, settings.level_column, settings.draw_column, first_of(layout.kind, table.names)]
    key = keys.of_columns(table, [names.find(name, table.names, table.source, "--layout") for name in known if name])
    for name in [*_unexplained_columns(layout, table, settings), *names.conventional(settings.segments, table.names)]:
        codes = keys.codes_of(table.column(name))
        if not keys.determines(key, codes) and not holds_numbers(table, name, settings):
            key = keys.combined([key, codes], table.rows)
            settings = replace(settings, series=[*settings.series, roles.as_typed(settings, name)])
    return settings
