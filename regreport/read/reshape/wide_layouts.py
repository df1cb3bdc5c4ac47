"""In a known layout with a column for each model: which columns are models, and which are their bounds."""

import glob
import re
from collections import Counter
from dataclasses import replace
from typing import TypeVar

import numpy as np

from regreport.errors import AmbiguousInputError
from regreport.read import names, roles
from regreport.read.command import Command
from regreport.read.draws import LEAST_DRAWS
from regreport.read.parse import numbers
from regreport.read.reshape import joins
from regreport.read.reshape.layouts import USUAL_PERCENT, Layout, first_of
from regreport.read.reshape.selection import holds_numbers, sample_of
from regreport.read.table import Table
from regreport.schema.predictions import Floats
from regreport.settings.declared import Settings

T = TypeVar("T")

_MEDIAN = "-median"
_FARTHEST = 2  # a rival's errors are at most so many times those of a constant, or of the model beside it


def with_models(layout: Layout, table: Table, settings: Settings, command: Command) -> Settings:
    """Every column of numbers that the layout does not explain. A median stands in where there is no mean."""
    free = [name for name in roles.free_columns(table, settings) if not name.startswith(joins.PREFIX)]
    models = [
        name
        for name in free
        if (not re.fullmatch(layout.spare, name) or (name.endswith(_MEDIAN) and name.removesuffix(_MEDIAN) not in free))
        and holds_numbers(table, name, settings)
    ]
    # Beside a column called `predicted` the others may be features. The tool's own back-tests have none.
    if (usual := names.usual_predictions(models)) and settings.actual:
        models = [name for name in models if name in usual or _could_be_a_rival(table, name, usual[0], settings)]
        if len(models) > 1 and not settings.cutoff:
            raise AmbiguousInputError(
                f"{table.source}: {names.show(models)} could all hold predictions. Leave out any that does not, and "
                f"run: {command.with_options(predicted=models, layout=settings.layout)}"
            )
    return replace(settings, predicted=models)


def with_draws(layout: Layout, table: Table, settings: Settings, *, all_models: bool) -> Settings:
    """The draws of the chosen models, unless the user has said how they state their spread."""
    if settings.draws or settings.sd or settings.quantiles or settings.intervals:
        return settings
    found = filter(None, (re.fullmatch(layout.draws, name) for name in roles.free_columns(table, settings)))
    draws = {}
    for (owner, stem), count in Counter((each["model"], each["stem"]) for each in found).items():
        if count >= LEAST_DRAWS and ((model := _chosen(owner, settings)) or all_models):
            draws[model or owner] = f"{glob.escape(stem)}*"
    return replace(settings, draws=draws)


def with_bounds(layout: Layout, table: Table, settings: Settings, *, all_models: bool) -> Settings:
    """The intervals and the quantiles of the chosen models. With `all_models`, some may have nothing but quantiles."""
    ends: dict[tuple[str, float], dict[bool, str]] = {}
    quantiles: dict[str, dict[float, str]] = {}
    for name in roles.free_columns(table, settings):
        if found := re.fullmatch(layout.interval_ends, name):
            level = float(found.groupdict().get("percent", USUAL_PERCENT)) / 100
            if level > 0 and (model := _chosen(found["model"], settings)):
                ends.setdefault((model, level), {})[bool(found["low"])] = name
        elif found := re.fullmatch(layout.quantiles, name):
            owner, parts = found.groupdict().get("model", ""), found.groupdict()
            level = float(parts["percent"]) / 100 if parts.get("percent") else float(parts["level"])
            if level > 0 and ((model := _chosen(owner, settings)) or all_models or not owner):
                quantiles.setdefault(model or owner, {})[level] = name
    intervals: dict[str, dict[float, list[str]]] = {}
    for model in settings.predicted:
        median = model if model.endswith(_MEDIAN) else first_of(model + _MEDIAN, roles.free_columns(table, settings))
        if median:
            quantiles.setdefault(model, {})[0.5] = median
        for (its_model, level), pair in ends.items():
            if its_model == model and len(pair) == 2 and median:  # fitted to quantiles, so each end is one
                quantiles[model] |= {(1 - level) / 2: pair[True], (1 + level) / 2: pair[False]}
            elif its_model == model and len(pair) == 2:
                intervals.setdefault(model, {})[level] = [pair[True], pair[False]]
    for model in (*settings.draws, *settings.sd):  # a whole distribution says more
        for bounds in (intervals, quantiles):
            bounds.pop(model or next(iter(settings.predicted), ""), None)
    return replace(
        settings,
        intervals=settings.intervals or {model: _by_level(intervals[model]) for model in sorted(intervals)},
        quantiles=settings.quantiles or {model: _by_level(levels) for model, levels in quantiles.items()},
    )


def _by_level(columns: dict[float, T]) -> dict[str, T]:
    return {repr(round(level, 10)): columns[level] for level in sorted(columns)}


def _chosen(model: str, settings: Settings) -> str | None:
    return first_of(f"{model}|{model}{_MEDIAN}", settings.predicted)


def _could_be_a_rival(table: Table, name: str, model: str, settings: Settings) -> bool:
    """Whether the column is anywhere near the actuals."""

    def sample(column: str) -> Floats:
        stored = names.find(column, table.names, table.source, "--actual")
        parsed = numbers.parse(sample_of(table.column(stored)), settings.decimal)
        return parsed.values if isinstance(parsed, numbers.Numbers) else np.zeros(0)

    samples = [sample(column) for column in (str(settings.actual), model, name)]
    if not all(map(len, samples)) or not (known := np.isfinite(samples).all(axis=0)).any():
        return True
    actual, predicted, values = np.array(samples)[:, known]
    own, constant, other = (np.abs(actual - each).mean() for each in (values, actual.mean(), predicted))
    return bool(own <= _FARTHEST * max(constant, other))
