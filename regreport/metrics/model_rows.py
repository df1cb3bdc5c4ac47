"""What a metric is computed from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regreport.metrics.baseline import Baseline
from regreport.metrics.questions import Answer, Answers, GivenWeight, Mean, Question
from regreport.schema.predictions import Floats, Forecast, Ints, Predictions
from regreport.schema.results import Totals
from regreport.settings.declared import Settings
from regreport.stats.groups import Groups


@dataclass(frozen=True)
class Transform:
    """A function of the target, such as its logarithm, and the metrics that are given on that scale too."""

    function: Callable[[Floats], Floats]  # like a term, it must equal itself when it is built again
    metrics: tuple[str, ...]


@dataclass(frozen=True)
class ModelRows:
    """One model's rows, in one group or many. A metric returns a value for each group."""

    data: Predictions
    forecast: Forecast
    groups: Groups
    settings: Settings
    divisor: Floats | float = 1.0  # the error scale that all models share, with a mean of 1
    baseline: Baseline | None = None
    mean_actual: Floats | None = None  # of each group, where these rows are only a part of it
    answers: Answers = field(default_factory=Answers, init=False)  # `replace` starts a new one

    def ask(self, question: Question[Answer]) -> Answer:
        return self.answers.ask(question, self)

    def by(self, codes: Ints, count: int) -> "ModelRows":
        return replace(self, groups=self.groups.by(codes, count))

    def transformed(self, transform: Transform) -> "ModelRows":
        """The actuals and the point predictions on that scale."""
        forecast = Forecast(self.forecast.name, self.forecast.point, transform.function(self.predicted))
        return replace(self, data=replace(self.data, actual=transform.function(self.actual)), forecast=forecast)

    def totals(self) -> list[Totals]:
        """For each group, with the weights as they were given. From a sample, they are estimates for all rows."""
        exposure = self.ask(GivenWeight())
        sums = exposure, exposure * self.ask(Mean(actual_of)), exposure * self.ask(Mean(prediction_of))
        return list(map(Totals, *(column.tolist() for column in sums)))

    @property
    def actual(self) -> Floats:
        return self.data.actual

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


def actual_of(rows: ModelRows) -> Floats:
    return rows.actual


def prediction_of(rows: ModelRows) -> Floats:
    return rows.predicted


def anchored_means(values: Floats, groups: Groups) -> tuple[Floats, Floats]:
    """Each group's mean as one of its values and an offset, which is exactly 0 if they are all alike."""
    anchors = values[:1].copy() if groups.codes is None else np.zeros(groups.count)
    if groups.codes is not None:
        anchors[groups.codes] = values
    return anchors, groups.mean(values - groups.per_row(anchors))
