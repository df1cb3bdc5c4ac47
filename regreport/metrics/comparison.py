"""Paired differences between models: the test of Diebold and Mariano (1995), of the mean difference in loss."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from operator import itemgetter
from typing import Any

import numpy as np

from regreport.inference.confidence import ALPHA
from regreport.inference.estimates import Estimate
from regreport.inference.groups import Groups
from regreport.metrics import fields
from regreport.metrics.insurance import in_domain
from regreport.metrics.losses import losses
from regreport.metrics.questions import Average, Ledger, Mean
from regreport.metrics.sample import groups_over
from regreport.metrics.series import MEASURES, terms_of
from regreport.metrics.yardstick import BySeries, Yardstick, measures
from regreport.schema.predictions import Floats, Forecast, Predictions
from regreport.schema.results import Comparison
from regreport.schema.settings import Settings
from regreport.summarise import parallel
from regreport.summarise.units import Periods

_ROUND_OFF = 1e-14  # of the largest prediction


@dataclass(frozen=True)
class Field:
    """The rows that models are compared on. `divisor` is the error scale that they share, or 1."""

    data: Predictions
    periods: Periods | None
    settings: Settings
    divisor: Floats | float
    yardstick: Yardstick | None = None
    ledger: Ledger = field(default_factory=Ledger, init=False)

    @cached_property
    def loss(self) -> str | None:
        """The metric that decides, if a metric set chooses one."""
        return fields.deciding_loss(self.data, self.data.forecasts, self.settings)

    def losses(self, metric: str, forecast: Forecast) -> Floats:
        if self.yardstick and metric in MEASURES:
            by_series = BySeries.of(self.yardstick, Groups.of(self.data.weight))
            return terms_of(metric, by_series, self.data.actual, forecast)
        found = losses(metric, self.data.actual, forecast, self.settings)
        return found / self.divisor if metric == "scaled_mae" else found


_Paired = tuple[Estimate, Floats, Floats]
_GAPS, _FIRST, _SECOND = Average(itemgetter(0)), Mean(itemgetter(1)), Mean(itemgetter(2))


@dataclass(frozen=True)
class Pairing:
    """A question to a field: the mean gap between two models' losses, and the mean loss of each."""

    a: str
    b: str
    metric: str
    factor: float  # multiplies b's losses

    def answer(self, field: Field) -> _Paired:
        gaps, first, second = self._terms(field)
        groups = groups_over(field.data, [gaps], field.periods)
        if field.yardstick and self.metric in MEASURES:
            groups = BySeries.of(field.yardstick, groups).groups
        return groups.average(gaps), groups.mean(first), groups.mean(second)

    def of_part(self, field: Field, groups: Groups, guess: _Paired) -> tuple[Any, ...]:
        terms = self._terms(field)
        means = _FIRST.of_part(terms, groups, guess[1]), _SECOND.of_part(terms, groups, guess[2])
        return _GAPS.of_part(terms, groups, guess[0]), *means

    def finish(self, added: tuple[Any, ...], guess: _Paired) -> _Paired:
        return _GAPS.finish(added[0], guess[0]), _FIRST.finish(added[1], guess[1]), _SECOND.finish(added[2], guess[2])

    def _terms(self, field: Field) -> tuple[Floats, Floats, Floats]:
        first = field.losses(self.metric, field.data.forecast(self.a))
        second = field.losses(self.metric, field.data.forecast(self.b)) * self.factor
        return first - second, first, second


def compare(field: Field) -> list[Comparison]:
    contests = list(_contests(field))
    found = parallel.each(lambda contest: difference(field, *contest, len(contests)), contests, len(field.data))
    misleading = fields.misleading(field.settings)
    return [replace(c, better=None) if c.metric in misleading else c for c in found]


def _contests(field: Field) -> Iterator[tuple[Forecast, Forecast, str]]:
    data, settings, scaled = field.data, field.settings, measures(field.yardstick)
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
        bounded = all(np.isfinite(values).all() for forecast in (a, b) for values in forecast.quantiles.values())
        if a.quantiles and a.quantiles.keys() == b.quantiles.keys() and bounded:
            yield a, b, scaled.get("wis", "wis")


def difference(
    field: Field, a: Forecast, b: Forecast, metric: str, family: int = 1, allowance: float = 1
) -> Comparison:
    """a's score less `allowance` times b's, with Bonferroni's correction for a family of so many comparisons."""
    pairing = Pairing(a.name, b.name, metric, allowance ** (2 if metric == "rmse" else 1))
    estimate, (mean_a,), (mean_b,) = field.ledger.ask(pairing, field)
    # RMSE(a) − RMSE(b) = (MSE(a) − MSE(b)) / (RMSE(a) + RMSE(b))
    scale = (mean_a**0.5 + mean_b**0.5 or 1.0) if metric == "rmse" else 1.0
    (scores,) = estimate.interval(ALPHA / family).scaled(1 / scale).metrics()
    gap = estimate.value[0] / scale
    if scores.low is None:
        return Comparison(a.name, b.name, metric, gap, None, None, None, None, None)
    alike = np.abs(a.centre - b.centre).max() <= _ROUND_OFF * np.abs(a.centre).max()
    of_points = not metric.endswith("wis") and not metric.startswith("interval_score")
    own = 1.0 if alike and of_points and allowance == 1 else float(estimate.p_value()[0])
    corrected = min(1.0, own * family)
    better = None
    if corrected < ALPHA:
        better = a.name if gap < 0 else b.name
    return Comparison(a.name, b.name, metric, gap, scores.low, scores.high, corrected, own, better)
