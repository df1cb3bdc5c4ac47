"""What one review judges by: its metrics, its loss and its baseline."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regreport.metrics import point, quantile
from regreport.metrics.baseline import Baseline
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.design import Design
from regreport.metrics.intervals import all_intervals, name_at, read_name
from regreport.metrics.loss import MEDIAN, Shape, Unfit
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.skill import SKILL
from regreport.schema.predictions import Floats, Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.stats.groups import Groups

# Given the rows and the models that have point predictions, the name of the loss that judges them, if any suits.
LossRule = Callable[[Predictions, Sequence[Forecast], Settings], str | None]


class Metrics(dict[str, MetricDefinition]):
    """A review's definitions by name. Those of an interval are known at any level; any other name is a KeyError."""

    @staticmethod
    def of(definitions: Iterable[MetricDefinition]) -> "Metrics":
        """A later definition of a name replaces an earlier one."""
        return Metrics({metric.name: metric for metric in definitions})

    def __missing__(self, name: str) -> MetricDefinition:
        if (found := read_name(name)) is None:
            raise KeyError(name)
        return next(metric for metric in quantile.of_an_interval(found[1]) if metric.name == name_at(*found))

    def of_model(self, forecast: Forecast) -> list[MetricDefinition]:
        return [metric for metric in self.values() if metric.computed and metric.applies_to(forecast)]

    def without_root(self, metric: MetricDefinition) -> MetricDefinition:
        """MSE for RMSE. A root that has no such twin stays as it is."""
        if not metric.root:
            return metric
        alike = (other for other in self.values() if other.row_value == metric.row_value and not other.root)
        return next(alike, metric)


def usual_metrics(settings: Settings, forecasts: Iterable[Forecast]) -> list[MetricDefinition]:
    levels = sorted({level for forecast in forecasts for level in all_intervals(forecast)})
    of_intervals = [metric for level in levels for metric in quantile.of_an_interval(level)]
    return [*point.METRICS, quantile.WIS, *of_intervals, replace(SKILL, computed=settings.baseline is not None)]


@dataclass(frozen=True)
class CheckedLoss:
    """The checks ask whether a model could lower this loss. If it is not the declared loss, `unfit` says why."""

    metric: MetricDefinition | None = None  # without one, it is RMSE for a mean and MAE for a median
    shape: Shape = field(default_factory=Shape)
    unfit: Unfit | None = None

    @property
    def by_slope(self) -> bool:
        """Whether the checks test the loss's slopes. If it is least at the mean, they test the residuals."""
        return self.metric is not None and self.metric.best_constant != "mean"


@dataclass(frozen=True)
class Criteria:
    settings: Settings
    metrics: Metrics = field(default_factory=Metrics)
    baseline: Baseline | None = None
    loss_rule: LossRule | None = None
    design: Callable[[Predictions], Design] = Design
    ranks_by: str | None = None  # a metric of how well rows are ordered, 0 by chance, that can also show a gain
    with_totals: bool = False  # weights are exposures, and tables give totals
    checked_loss: CheckedLoss = field(default_factory=CheckedLoss)

    def declared_loss(self, data: Predictions, forecasts: Sequence[Forecast]) -> MetricDefinition | None:
        """The loss that decides comparisons, wins, the baseline and overfit. Without one, each has its usual loss."""
        points = [forecast for forecast in forecasts if forecast.point != "none" or self.settings.loss]
        name = self.loss_rule(data, points, self.settings) if self.loss_rule and points else None
        if name is None:
            return None
        found = self.metrics[name]
        if not found.is_loss:
            raise ValueError(f"The metric {name!r} cannot be a review's loss.")
        return found

    def checked_loss_for(self, forecast: Forecast) -> CheckedLoss:
        if self.checked_loss.metric:
            return self.checked_loss
        if forecast.point == "median":
            return CheckedLoss(point.MAE, MEDIAN, self.checked_loss.unfit)
        return CheckedLoss(point.RMSE, unfit=self.checked_loss.unfit)

    def rows(self, data: Predictions, forecast: Forecast, groups: Groups, divisor: Floats | float = 1.0) -> ModelRows:
        return ModelRows(data, forecast, groups, self.settings, divisor, self.baseline)

    def rows_with_errors(self, data: Predictions, model: str) -> ModelRows:
        """All of these rows, in units that allow for the model's errors."""
        forecast = data.forecast(model)
        residual = data.actual - forecast.centre
        return self.rows(data, forecast, self.design(data).groups([residual, np.abs(residual)]))
