"""Paired differences between models: the test of Diebold and Mariano (1995), of the mean difference in loss."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from operator import itemgetter
from typing import Any

import numpy as np

from regreport.metrics.criteria import Criteria
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.questions import Answers, Average, Mean
from regreport.metrics.skill import point_loss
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
    criteria: Criteria
    divisor: Floats | float
    answers: Answers = field(default_factory=Answers, init=False)

    @property
    def settings(self) -> Settings:
        return self.criteria.settings

    @cached_property
    def loss(self) -> MetricDefinition | None:
        return self.criteria.declared_loss(self.data, self.data.forecasts)

    @cached_property
    def point_loss(self) -> MetricDefinition:
        """The metric on which point predictions win a place or a series."""
        return self.loss if self.loss and self.loss.is_of_one_prediction else point_loss(self.data.actual)

    @cached_property
    def everyone(self) -> Groups:
        """All rows, in units that allow for every model's errors."""
        return self.groups(np.abs(self.data.actual - forecast.centre) for forecast in self.data.forecasts)

    @cached_property
    def _independent(self) -> Groups:
        return Groups.of(self.data.weight)

    def groups(self, values: Iterable[Floats]) -> Groups:
        return self.criteria.design(self.data).groups(values, self.periods)

    def rows(self, forecast: Forecast, groups: Groups | None = None) -> ModelRows:
        return self.criteria.rows(self.data, forecast, groups or self._independent, self.divisor)


_Paired = tuple[Estimate, Floats, Floats]
_GAPS, _FIRST, _SECOND = Average(itemgetter(0)), Mean(itemgetter(1)), Mean(itemgetter(2))


@dataclass(frozen=True)
class Pairing:
    """A question of the compared rows: the mean gap between two models' losses, and the mean loss of each."""

    a: str
    b: str
    metric: MetricDefinition
    factor: float  # multiplies b's losses

    def answer(self, compared: ComparedRows) -> _Paired:
        gaps, first, second = self._terms(compared)
        groups = compared.groups([gaps])
        if self.metric.regroup:
            groups = self.metric.regroup(compared.rows(compared.data.forecast(self.a), groups))
        return groups.average(gaps), groups.mean(first), groups.mean(second)

    def of_part(self, compared: ComparedRows, groups: Groups, guess: _Paired) -> tuple[Any, ...]:
        terms = self._terms(compared)
        means = _FIRST.of_part(terms, groups, guess[1]), _SECOND.of_part(terms, groups, guess[2])
        return _GAPS.of_part(terms, groups, guess[0]), *means

    def finish(self, added: tuple[Any, ...], guess: _Paired) -> _Paired:
        return _GAPS.finish(added[0], guess[0]), _FIRST.finish(added[1], guess[1]), _SECOND.finish(added[2], guess[2])

    def _terms(self, compared: ComparedRows) -> tuple[Floats, Floats, Floats]:
        first = self.metric.values(compared.rows(compared.data.forecast(self.a)))
        second = self.metric.values(compared.rows(compared.data.forecast(self.b))) * self.factor
        return first - second, first, second


@dataclass(frozen=True)
class Unbounded:
    """A question: how many of the values that a metric judges are infinite. A sample may hold none."""

    model: str
    metric: MetricDefinition

    def answer(self, compared: ComparedRows) -> int:
        columns = self.metric.scored_columns(compared.data.forecast(self.model))
        return sum(int(np.isinf(values).sum()) for values in columns)

    def of_part(self, compared: ComparedRows, groups: Groups, guess: int) -> int:
        return self.answer(compared)

    def finish(self, added: int, guess: int) -> int:
        return added


def compare(compared: ComparedRows) -> list[Comparison]:
    pairs = list(_pairs(compared))
    found = parallel.each(lambda pair: difference(compared, *pair, len(pairs)), pairs, len(compared.data))
    return [replace(c, better=None) if compared.criteria.metrics[c.metric].misleading else c for c in found]


def _pairs(compared: ComparedRows) -> Iterator[tuple[Forecast, Forecast, MetricDefinition]]:
    """A declared loss is the same with or without series, so no scale-free metric is compared beside it."""
    loss = compared.loss
    metrics = [
        m for m in compared.criteria.metrics.values() if m is loss or (m.computed and not (loss and m.scale_free))
    ]
    replaced = {metric.replaces for metric in metrics}
    metrics = sorted((m for m in metrics if m.name not in replaced), key=points_first)
    for a, b in combinations(compared.data.forecasts, 2):
        for metric in metrics:
            if metric.needs == "quantiles" and a.quantiles.keys() != b.quantiles.keys():
                continue
            if _is_compared(compared, metric, a) and _is_compared(compared, metric, b):
                yield a, b, metric


def points_first(metric: MetricDefinition) -> int:
    return ("point", "distribution", "density", "quantiles", "interval").index(metric.needs)


def _is_compared(compared: ComparedRows, metric: MetricDefinition, forecast: Forecast) -> bool:
    if not metric.applies_to(forecast):
        return False
    if metric is compared.loss:
        return True
    if not metric.compared_if or not metric.compared_if(compared.rows(forecast)):
        return False
    return metric.needs == "point" or not compared.answers.ask(Unbounded(forecast.name, metric), compared)


def difference(
    compared: ComparedRows, a: Forecast, b: Forecast, metric: MetricDefinition, family: int = 1, margin: float = 0
) -> Comparison:
    """a's score less b's, with Bonferroni's correction for a family of so many comparisons.

    b's score is first made worse by the share `margin`.
    """
    if not metric.can_pair:
        raise ValueError(f"Models cannot be compared on {metric.name!r}.")
    worse = 1 if metric.better == "lower" else -1
    pairing = Pairing(a.name, b.name, metric, max(1 + worse * margin, 0) ** (2 if metric.root else 1))
    with np.errstate(over="ignore", invalid="ignore"):
        estimate, (mean_a,), (mean_b,) = compared.answers.ask(pairing, compared)
    # √a − √b = (a − b) / (√a + √b)
    scale = (mean_a**0.5 + mean_b**0.5 or 1.0) if metric.root else 1.0
    (scores,) = estimate.interval(ALPHA / family).scaled(1 / scale).metrics()
    gap = estimate.value[0] / scale
    if scores.low is None:
        return Comparison(a.name, b.name, metric.name, gap, None, None, None, None, None)
    columns = zip(metric.scored_columns(a), metric.scored_columns(b), strict=False)
    alike = all(np.abs(first - second).max() <= _ROUND_OFF * np.abs(first).max() for first, second in columns)
    own = 1.0 if alike and not margin else float(estimate.p_value()[0])
    corrected = min(1.0, own * family)
    better = None
    if corrected < ALPHA:
        better = a.name if worse * gap < 0 else b.name
    return Comparison(a.name, b.name, metric.name, gap, scores.low, scores.high, corrected, own, better)
