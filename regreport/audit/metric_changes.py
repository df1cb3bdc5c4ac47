"""Whether a model got better or worse since the last review."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

from regreport.schema.changes import FindingChange, MetricChange, Trend, TrendEvidence
from regreport.schema.checks import Metric
from regreport.schema.metrics import OWN
from regreport.schema.results import Result

ALPHA = 0.05  # the chance of calling a model changed, or any column shifted, when nothing is
# The losses that decide, unless the review names one. The scale-free ones stay sharp where series differ much in size.
_USUAL_LOSSES = ("mae", "rmse", "wape", "mase", "wis", "interval_score_")


def difference(old: Metric, new: Metric) -> Metric:
    """New minus old, for independent samples. The interval keeps the skew of each (MOVER: Zou and Donner, 2008).

    >>> difference(Metric(10, 9, 13), Metric(20, 16, 20))
    Metric(value=10, low=5.0, high=11.0, note=None)
    """
    if old.value is None or new.value is None:
        return Metric(None)
    value = new.value - old.value
    if old.low is None or old.high is None or new.low is None or new.high is None:
        return Metric(value)
    low = value - math.hypot(new.value - new.low, old.high - old.value)
    high = value + math.hypot(new.high - new.value, old.value - old.low)
    return Metric(value, low, high) if math.isfinite(high - low) else Metric(value)


def scaled(metric: Metric, factor: float) -> Metric:
    value, low, high = (end and factor * end for end in (metric.value, metric.low, metric.high))
    return replace(metric, value=value, low=low, high=high)


@dataclass(frozen=True)
class TwoReviews:
    """One model in the two reviews: its `name` now, and what it `was` called."""

    before: Result
    now: Result
    name: str
    was: str

    def judge(self, metrics: list[MetricChange], findings: list[FindingChange]) -> TrendEvidence | None:
        """The model's trend, or None if the two reviews have no loss in common."""
        own = [change for change in metrics if change.model == self.name]
        losses = [change for change in own if change.metric == self.now.loss]
        built_in = (change for change in own if self.now.describe(change.metric).family != OWN)
        losses = losses or [change for change in built_in if change.metric.startswith(_USUAL_LOSSES)]
        if not losses:
            return None
        moved = [loss for loss in losses if self._direction(loss.metric, len(losses))]
        # A move is the model's own only if the change in the actuals does not account for it.
        own_moves = [loss for loss in moved if self._exceeds_target_change(loss, len(losses))]
        risen, fallen = [loss for loss in moved if loss.rose], [loss for loss in own_moves if loss.fell]
        new_problem = any(finding.model == self.name and finding.is_new_problem for finding in findings)
        trend: Trend = "unclear"
        if fallen:
            trend = "mixed" if risen or new_problem else "better"
        elif risen:
            trend = "worse"
        cited = (risen[:1] + fallen[:1]) or moved[:1] or losses[:1]
        with_target = bool(moved) and not own_moves
        return TrendEvidence(trend, cited, len(losses), with_target)

    def _direction(self, metric: str, tested: int, factor: float = 1.0) -> int:
        """The sign of a change, or 0 if its interval holds 0 once widened for the number `tested` (Bonferroni).

        The earlier value is first multiplied by `factor`.
        """
        old, new = self.before.models[self.was].metrics[metric], self.now.models[self.name].metrics[metric]
        change, quantile = difference(scaled(old, factor), new), NormalDist().inv_cdf
        if not change.value or change.low is None or change.high is None:
            return 0
        margin = change.value - change.low if change.value > 0 else change.high - change.value
        widening = quantile(ALPHA / 2 / tested) / quantile(ALPHA / 2)
        return int(math.copysign(1, change.value)) if abs(change.value) > widening * margin else 0

    def _exceeds_target_change(self, loss: MetricChange, tested: int) -> bool:
        sign = 1 if loss.rose else -1
        return all(self._direction(loss.metric, tested, factor) == sign for factor in self._growth(loss.metric))

    def _growth(self, metric: str) -> list[float]:
        """How the target changed, in spread and in size. Its spread shows in what always predicting the mean scores."""
        in_its_unit = self.now.describe(metric).scale == "target"
        stand_in = "mae" if in_its_unit and metric not in self.now.mean_baseline else metric
        pairs = [[r.mean_baseline.get(stand_in, Metric(None)).value for r in (self.before, self.now)]]
        if in_its_unit:
            pairs.append([_mean_size(result) for result in (self.before, self.now)])
        return [new / old for old, new in pairs if old and new and min(old, new) > 0]


def _mean_size(result: Result) -> float | None:
    """The mean of |actual|, which reports of every format hold as MAE over WAPE."""
    mae, wape = (result.mean_baseline.get(name, Metric(None)).value for name in ("mae", "wape"))
    return 100 * mae / wape if mae and wape else None
