"""A model's columns: one list, from which reading, reshaping, filtering and reading in parts all work."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from regreport.errors import InputError, suggestion
from regreport.read import names
from regreport.read.draws import DrawMatrix
from regreport.schema.predictions import Bools, Floats, Forecast, Ints
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_MODELS


@dataclass(frozen=True)
class ColumnKind:
    """What a model can give for each row."""

    name: str
    like_the_actual: bool  # it is a value of the target, so --log-target and --exposure convert it
    may_be_infinite: bool  # an infinite bound covers its row


POINT = ColumnKind("prediction", like_the_actual=True, may_be_infinite=False)
QUANTILE = ColumnKind("quantile", like_the_actual=True, may_be_infinite=True)
LOW = ColumnKind("low end", like_the_actual=True, may_be_infinite=True)
HIGH = ColumnKind("high end", like_the_actual=True, may_be_infinite=True)
SD = ColumnKind("standard deviation", like_the_actual=False, may_be_infinite=False)

Part = tuple[ColumnKind, float | None]  # with its level, if it has one


@dataclass(frozen=True)
class ModelColumns:
    name: str
    parts: dict[Part, str] = field(default_factory=dict)  # the point prediction comes first
    assumed_level: bool = False
    lognormal: bool = False
    draws_pattern: str | None = None
    draws: DrawMatrix | None = None  # once they are gathered

    @property
    def point(self) -> str | None:
        return self.parts.get((POINT, None))

    @property
    def sd(self) -> str | None:
        return self.parts.get((SD, None))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(self.parts.values()))

    def at_levels(self, kind: ColumnKind) -> dict[float, str]:
        return {level: name for (its_kind, level), name in self.parts.items() if its_kind == kind and level}

    def renamed(self, name: str, column: Callable[[str], str]) -> "ModelColumns":
        return replace(self, name=name, parts={part: column(old) for part, old in self.parts.items()})

    def with_draws_of(self, rows: Ints) -> "ModelColumns":
        return replace(self, draws=self.draws.take(rows)) if self.draws else self

    def with_quantile(self, level: float, column: str) -> "ModelColumns":
        """A median stands in for a point prediction."""
        point: dict[Part, str] = {(POINT, None): column} if level == 0.5 else {}
        return replace(self, parts=point | self.parts | {(QUANTILE, level): column})

    def forecast(self, numbers: dict[str, Floats], rows: Bools | slice) -> Forecast:
        """`numbers` has the parsed columns."""
        quantiles = {level: numbers[name][rows] for level, name in self.at_levels(QUANTILE).items()}
        intervals = {
            level: (numbers[low][rows], numbers[self.parts[HIGH, level]][rows])
            for level, low in self.at_levels(LOW).items()
        }
        levels = sorted(level for level, name in self.at_levels(QUANTILE).items() if name == self.point)
        if self.point is None or levels not in ([], [0.5]):
            return Forecast(self.name, "none", _middle(list(quantiles.values())), quantiles, intervals)
        point = numbers[self.point][rows]
        forecast = Forecast(self.name, "median" if levels else "mean", point, quantiles, intervals, self.assumed_level)
        return replace(forecast, sd=numbers[self.sd][rows], lognormal=self.lognormal) if self.sd else forecast


def from_settings(settings: Settings) -> list[ModelColumns]:
    quantiles = _by_level(_by_model(settings.quantiles, settings, "quantile is: --quantile MODEL:LEVEL=COL"))
    intervals = _by_level(_by_model(settings.intervals, settings, "interval is: --interval MODEL:LEVEL=LOW,HIGH"))
    sds = _by_model(settings.sd, settings, "standard deviation is: --sd MODEL:COL")
    draws = _by_model(settings.draws, settings, "set of draws is: --draws MODEL:PATTERN")
    if "" in draws:
        draws[settings.predicted[0] if settings.predicted else "draws"] = draws.pop("")
    if "" in quantiles:
        name = settings.predicted[0] if settings.predicted else quantiles[""].get(0.5, "quantiles")
        quantiles[name] = quantiles.pop("")
    known = list(dict.fromkeys([*settings.predicted, *quantiles, *draws]))
    check_count(len(known))
    for by_model in (intervals, sds):
        if "" in by_model:
            by_model[known[0]] = by_model.pop("")
        _check_known(list(by_model), known)
    models = []
    for name in known:
        model = ModelColumns(name, {(POINT, None): name} if name in settings.predicted else {})
        levels = quantiles.get(name, {})
        if len(set(levels.values())) < len(levels):
            raise InputError(f"The model {name!r} has one column for two quantile levels.")
        for level, column in levels.items():
            model = model.with_quantile(level, column)
        for level, (low, high) in intervals.get(name, {}).items():
            model = replace(model, parts=model.parts | {(LOW, level): low, (HIGH, level): high})
        if name in sds:
            model = replace(model, parts=model.parts | {(SD, None): sds[name]}, lognormal=bool(settings.log_target))
        if (name in sds) + (name in draws or bool(settings.draw_column)) + (name in quantiles or name in intervals) > 1:
            raise InputError(f"Give the spread of {name!r} in one way: an sd, draws, or quantiles and intervals.")
        models.append(replace(model, draws_pattern=draws.get(name)))
    return models


def scored_columns(settings: Settings, models: list[ModelColumns]) -> list[str]:
    """The actual, then every column of every model."""
    return list(dict.fromkeys([str(settings.actual), *(name for model in models for name in model.columns)]))


def like_the_actual(settings: Settings, models: list[ModelColumns]) -> list[str]:
    """Those of the scored columns that hold values of the target."""
    parts = (name for model in models for (kind, _), name in model.parts.items() if kind.like_the_actual)
    return list(dict.fromkeys([str(settings.actual), *parts]))


def check_count(count: int) -> None:
    if count > MAX_MODELS:
        raise InputError(f"{count:,} models are given; the limit is {MAX_MODELS}.")


def check_names(models: list[ModelColumns], settings: Settings) -> None:
    counted = settings.n_features if isinstance(settings.n_features, dict) else {}
    named = [*counted, settings.baseline, *(response.model for response in settings.responses)]
    _check_known([name for name in named if name], [model.name for model in models])
    if settings.baseline and len(models) == 1:
        raise InputError(f"The baseline {settings.baseline!r} is the only model. Give another to compare with it.")


def _check_known(named: list[str], known: list[str]) -> None:
    for name in named:
        if name not in known:
            raise InputError(f"There is no model {name!r}.{suggestion(name, known)} The models: {names.show(known)}.")


def _by_model(given: dict[str, Any], settings: Settings, form: str) -> dict[str, Any]:
    if "" in given and (len(settings.predicted) > 1 or len(given) > 1):
        raise InputError(f"With several models, say whose each {form}.")
    return dict(given)


def _by_level(given: dict[str, dict[str, Any]]) -> dict[str, dict[float, Any]]:
    return {model: {float(level): each for level, each in levels.items()} for model, levels in given.items()}


def _middle(bounds: list[Floats]) -> Floats:
    """Halfway between the middle bounds. Where that is infinite: the mean of the finite ones, else the usual middle."""
    with np.errstate(invalid="ignore"):
        middle = (bounds[(len(bounds) - 1) // 2] + bounds[len(bounds) // 2]) / 2
    if (unbounded := ~np.isfinite(middle)).any():
        usual = 0.0 if unbounded.all() else np.median(middle[~unbounded])
        finite = np.ma.masked_invalid([bound[unbounded] for bound in bounds])
        middle[unbounded] = finite.mean(axis=0).filled(usual)
    return middle
