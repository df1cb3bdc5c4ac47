"""Paired differences between models: the test of Diebold and Mariano (1995), of the mean difference in loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from operator import itemgetter
from typing import Any

import numpy as np

from regreport.domains import metric_set as fields
from regreport.domains.backtest.metrics import MEASURES, terms_of
from regreport.domains.insurance.metrics import in_domain
from regreport.metrics.baseline import BySeries, Yardstick, measures
from regreport.metrics.losses import is_of_spread, losses, point_loss
from regreport.metrics.model_rows import groups_over
from regreport.metrics.quantile import all_intervals, name_at, scored_level
from regreport.metrics.questions import Answers, Average, Mean
from regreport.schema.predictions import Floats, Forecast, Predictions
from regreport.schema.results import Comparison
from regreport.settings.declared import Settings
from regreport.stats import parallel
from regreport.stats.confidence import ALPHA
from regreport.stats.estimates import Estimate
from regreport.stats.groups import Groups
from regreport.stats.units import Periods

_ROUND_OFF = 1e-14  # of the largest prediction


@dataclass(frozen=True)
class ComparedRows:
    """The rows that models are compared on. `divisor` is the error scale that they share, or 1."""

    data: Predictions
    periods: Periods | None
    settings: Settings
    divisor: Floats | float
    yardstick: Yardstick | None = None
    answers: Answers = field(default_factory=Answers, init=False)

    @cached_property
    def loss(self) -> str | None:
        """The metric that decides, if a metric set chooses one."""
        return fields.deciding_loss(self.data, self.data.forecasts, self.settings)

    @cached_property
    def point_loss(self) -> str:
        """The metric on which point predictions win a place or a series."""
        return self.loss or point_loss(self.data.actual)

    def losses(self, metric: str, forecast: Forecast) -> Floats:
        if self.yardstick and metric in MEASURES:
            by_series = BySeries.of(self.yardstick, Groups.of(self.data.weight))
            return terms_of(metric, by_series, self.data.actual, forecast)
        if metric == "scaled_mae":
            return self.losses("mae", forecast) / self.divisor
        return losses(metric, self.data.actual, forecast, self.settings)


_Paired = tuple[Estimate, Floats, Floats]
_GAPS, _FIRST, _SECOND = Average(itemgetter(0)), Mean(itemgetter(1)), Mean(itemgetter(2))


@dataclass(frozen=True)
class Pairing:
    """A question to a field: the mean gap between two models' losses, and the mean loss of each."""

    a: str
    b: str
    metric: str
    factor: float  # multiplies b's losses

    def answer(self, field: ComparedRows) -> _Paired:
        gaps, first, second = self._terms(field)
        groups = groups_over(field.data, [gaps], field.periods)
        if field.yardstick and self.metric in MEASURES:
            groups = BySeries.of(field.yardstick, groups).groups
        return groups.average(gaps), groups.mean(first), groups.mean(second)

    def of_part(self, field: ComparedRows, groups: Groups, guess: _Paired) -> tuple[Any, ...]:
        terms = self._terms(field)
        means = _FIRST.of_part(terms, groups, guess[1]), _SECOND.of_part(terms, groups, guess[2])
        return _GAPS.of_part(terms, groups, guess[0]), *means

    def finish(self, added: tuple[Any, ...], guess: _Paired) -> _Paired:
        return _GAPS.finish(added[0], guess[0]), _FIRST.finish(added[1], guess[1]), _SECOND.finish(added[2], guess[2])

    def _terms(self, field: ComparedRows) -> tuple[Floats, Floats, Floats]:
        first = field.losses(self.metric, field.data.forecast(self.a))
        second = field.losses(self.metric, field.data.forecast(self.b)) * self.factor
        return first - second, first, second


@dataclass(frozen=True)
class Unbounded:
    """A question to a field: how many of the values that a metric judges are infinite. A sample may hold none."""

    model: str
    metric: str

    def answer(self, field: ComparedRows) -> int:
        return sum(int(np.isinf(values).sum()) for values in _scored(field.data.forecast(self.model), self.metric))

    def of_part(self, field: ComparedRows, groups: Groups, guess: int) -> int:
        return self.answer(field)

    def finish(self, added: int, guess: int) -> int:
        return added


def compare(field: ComparedRows) -> list[Comparison]:
    contests = list(_contests(field))
    found = parallel.each(lambda contest: difference(field, *contest, len(contests)), contests, len(field.data))
    misleading = fields.misleading(field.settings)
    return [replace(c, better=None) if c.metric in misleading else c for c in found]


def _contests(field: ComparedRows) -> Iterator[tuple[Forecast, Forecast, str]]:
    data, settings = field.data, field.settings
    scaled = {} if field.loss else measures(field.yardstick)  # a field's loss is the same with or without series
    levels = _interval_levels(data.forecasts)
    for a, b in combinations(data.forecasts, 2):
        if "none" not in (a.point, b.point):
            yield from ((a, b, "mae"), (a, b, "rmse"))
            if scaled:
                yield from ((a, b, scaled["mae"]), (a, b, scaled["rmse"]))
            elif isinstance(field.divisor, np.ndarray):
                yield a, b, "scaled_mae"
            valid = (in_domain(data.actual, forecast.centre, settings.power).all() for forecast in (a, b))
            others = [name for chosen in fields.chosen(settings) for name in chosen.deviances] if all(valid) else []
            for metric in dict.fromkeys([field.loss, *others]):
                if metric and metric != "rmse":
                    yield a, b, metric
        spreads = ["wis"] if a.quantiles and a.quantiles.keys() == b.quantiles.keys() else []
        shared = all_intervals(a).keys() & all_intervals(b).keys()
        for metric in spreads + [name_at("interval_score", level) for level in levels if level in shared]:
            if not sum(field.answers.ask(Unbounded(forecast.name, metric), field) for forecast in (a, b)):
                yield a, b, scaled.get(metric, metric)


def _interval_levels(forecasts: list[Forecast]) -> list[float]:
    """Those to compare on. Where all models have an interval from the same quantiles, their WIS already scores it."""
    holders: dict[float, list[Forecast]] = {}
    for forecast in forecasts:
        for level in all_intervals(forecast):
            holders.setdefault(level, []).append(forecast)
    declared = {round(level, 10) for forecast in forecasts for level in forecast.intervals}
    unlike = {level for level, models in holders.items() if len({frozenset(m.quantiles) for m in models}) > 1}
    return sorted(declared | unlike)


def _scored(forecast: Forecast, metric: str) -> Sequence[Floats]:
    """The columns of a model that this metric judges."""
    if level := scored_level(metric):
        return all_intervals(forecast)[level]
    if is_of_spread(metric):
        return [forecast.quantiles[level] for level in sorted(forecast.quantiles)]
    return [forecast.centre]


def difference(
    field: ComparedRows, a: Forecast, b: Forecast, metric: str, family: int = 1, allowance: float = 1
) -> Comparison:
    """a's score less `allowance` times b's, with Bonferroni's correction for a family of so many comparisons."""
    pairing = Pairing(a.name, b.name, metric, allowance ** (2 if metric == "rmse" else 1))
    estimate, (mean_a,), (mean_b,) = field.answers.ask(pairing, field)
    # RMSE(a) − RMSE(b) = (MSE(a) − MSE(b)) / (RMSE(a) + RMSE(b))
    scale = (mean_a**0.5 + mean_b**0.5 or 1.0) if metric == "rmse" else 1.0
    (scores,) = estimate.interval(ALPHA / family).scaled(1 / scale).metrics()
    gap = estimate.value[0] / scale
    if scores.low is None:
        return Comparison(a.name, b.name, metric, gap, None, None, None, None, None)
    columns = zip(_scored(a, metric), _scored(b, metric), strict=False)
    alike = all(np.abs(first - second).max() <= _ROUND_OFF * np.abs(first).max() for first, second in columns)
    own = 1.0 if alike and allowance == 1 else float(estimate.p_value()[0])
    corrected = min(1.0, own * family)
    better = None
    if corrected < ALPHA:
        better = a.name if gap < 0 else b.name
    return Comparison(a.name, b.name, metric, gap, scores.low, scores.high, corrected, own, better)
