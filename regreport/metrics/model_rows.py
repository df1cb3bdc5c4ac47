"""What a metric is computed from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from regreport.domains.backtest.design import units_of_scores
from regreport.metrics.baseline import Yardstick
from regreport.metrics.questions import Answer, Answers, Question
from regreport.schema.predictions import Floats, Forecast, Predictions
from regreport.stats.groups import Groups
from regreport.stats.persistence import allow_for_time
from regreport.stats.units import Periods


@dataclass(frozen=True)
class Sample:
    """One model's rows, in one group or many. A metric returns a value for each group."""

    actual: Floats
    forecast: Forecast
    groups: Groups
    n_features: int | None = None
    tweedie_power: float = 1.5
    divisor: Floats | float = 1.0  # the error scale that all models share, with a mean of 1
    yardstick: Yardstick | None = None
    exposure: float = 1.0  # of a row whose weight is 1
    mean_actual: Floats | None = None  # of each group, where these rows are only a part of it
    answers: Answers = field(default_factory=Answers, init=False)  # `replace` starts a new one

    def ask(self, question: Question[Answer]) -> Answer:
        return self.answers.ask(question, self)

    @property
    def predicted(self) -> Floats:
        return self.forecast.centre

    @cached_property
    def residual(self) -> Floats:
        return self.actual - self.predicted

    @property
    def absolute(self) -> Floats:
        return np.abs(self.residual)

    @property
    def squared(self) -> Floats:
        return self.residual * self.residual

    @cached_property
    def squared_deviation(self) -> Floats:
        """Of each actual from its group's mean."""
        if self.mean_actual is not None:
            return (self.actual - self.groups.per_row(self.mean_actual)) ** 2
        anchors, offsets = anchored_means(self.actual, self.groups)
        return (self.actual - self.groups.per_row(anchors) - self.groups.per_row(offsets)) ** 2


def anchored_means(values: Floats, groups: Groups) -> tuple[Floats, Floats]:
    """Each group's mean as one of its values and an offset, which is exactly 0 if they are all alike."""
    anchors = values[:1].copy() if groups.codes is None else np.zeros(groups.count)
    if groups.codes is not None:
        anchors[groups.codes] = values
    return anchors, groups.mean(values - groups.per_row(anchors))


def groups_over(data: Predictions, series: Iterable[Floats], periods: Periods | None = None) -> Groups:
    """All rows, with their clusters, and with blocks of time for as long as these series persist."""
    if periods is None and data.time:
        periods = Periods.of(data.time)
    return Groups.of(data.weight, allow_for_time(*units_of_scores(data, periods), data.weight, series))
