"""`baseline`: does the model beat the named baseline, or else a constant and the last actual?"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.model import rivals
from regreport.checks.skips import FEW_UNITS, INFINITE_LOSS
from regreport.schema.checks import Check, Metric
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Floats, Forecast
from regreport.settings.declared import Settings
from regreport.stats.groups import Groups
from regreport.stats.quantiles import Sorted

CLEARLY = 0.01  # the level at which predictions are taken to follow the actual
_SCALE_POWERS = {"target": 1, "squared": 2}  # a loss without a unit already counts rows by their size

_CONSTANT_ACTUAL = "The actual is constant, so no model could beat a constant."


@dataclass(frozen=True)
class RivalConstant(Detail):
    """What the model is set against, and on which loss."""

    name: Literal["mean", "median", "quantiles"]
    loss: str  # a metric's name
    recalibratable: bool = False
    ranking: tuple[str, Metric] | None = None  # the metric that shows the model to be better, if the loss does not


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    """The fault is a shortfall, so `bound` is below 1 only where the model is shown to be better."""
    if case.obstacle:
        return case.obstacle
    if case.settings.baseline not in (None, case.forecast.name):
        return rivals.against_the_named(case)
    # To lose to a constant is the graver fault, and to lose to the last actual a caution.
    constant = against_a_constant(case)
    if loses(constant, alpha):
        return constant
    last = rivals.against_the_last_actual(case)
    return last if loses(last, alpha) else constant


def loses(found: Evidence | Skip, alpha: float) -> bool:
    return isinstance(found, Evidence) and is_real(found, alpha)


def disqualifies(check: Check, settings: Settings) -> bool:
    """Against a named baseline, this check decides the choice itself."""
    return not settings.baseline


def against_a_constant(case: Case) -> Evidence | Skip:
    actual, groups = case.data.actual, case.kept
    if np.ptp(actual[groups.weight > 0]) <= case.round_off:
        return Skip(_CONSTANT_ACTUAL)
    rival, constant = _rival(case)
    metric = case.criteria.metrics[rival.loss]
    own, plain = (metric.values(case.rows(forecast)) for forecast in (case.forecast, constant))
    if not np.isfinite(own).all():
        return Skip(INFINITE_LOSS)
    if not groups.mean(plain)[0]:
        return Skip(_CONSTANT_ACTUAL)
    skill = float(1 - groups.mean(own)[0] / groups.mean(plain)[0])
    # The test counts rows by the error scale, as every other does; the skill is in the target's unit.
    divisor = case.scale.divisor ** _SCALE_POWERS.get(metric.scale, 0)
    advantage = groups.average((plain - own) / divisor)
    if np.isnan(advantage.error[0]):
        return Skip(FEW_UNITS, 2)
    ends = advantage.interval()
    if skill > 0 and ends.low[0] > 0:
        return Evidence(None, skill, 0.0, bound=0.0, detail=rival)
    if skill > 0 and (ranks := _ranks_better_than_chance(case)):
        return Evidence(None, skill, 0.0, bound=0.0, detail=replace(rival, ranking=ranks))
    hardly_better = (
        ends.low[0] <= 0 and ends.high[0] < case.settings.thresholds.pattern_share * groups.mean(plain / divisor)[0]
    )
    p = _shortfall_p(case, groups, constant, (own - plain) / divisor) if skill <= 0 or hardly_better else 1.0
    return Evidence(p, skill, 1.0, detail=RivalConstant(rival.name, rival.loss, _follows_the_actual(case)))


def _rival(case: Case) -> tuple[RivalConstant, Forecast]:
    actual, groups, forecast = case.data.actual, case.kept, case.forecast
    loss = case.criteria.declared_loss(case.data, [forecast])
    of_medians = loss if loss and loss.best_constant == "median" else None
    if forecast.point == "mean" and not of_medians:
        rival = RivalConstant("mean", case.criteria.metrics.without_root(loss).name if loss else "mse")
        return rival, Forecast("", "mean", np.broadcast_to(groups.mean(actual), len(actual)))
    ordered = Sorted(actual, groups.weight)
    centre = np.broadcast_to(ordered.at(0.5), len(actual))
    if forecast.point != "none":
        return RivalConstant("median", of_medians.name if of_medians else "mae"), Forecast("", "median", centre)
    quantiles = {level: np.broadcast_to(ordered.at(level), len(actual)) for level in forecast.quantiles}
    return RivalConstant("quantiles", "wis"), Forecast("", "none", centre, quantiles)


def _ranks_better_than_chance(case: Case) -> tuple[str, Metric] | None:
    """The review's metric of ranking, if its whole interval is above 0."""
    if not (name := case.criteria.ranks_by) or case.forecast.point == "none":
        return None
    (metric,) = case.criteria.metrics[name].score(case.rows()).metrics()
    return (name, metric) if metric.low is not None and metric.low > 0 else None


def _shortfall_p(case: Case, groups: Groups, constant: Forecast, excess: Floats) -> float:
    """Where noise dwarfs a true signal, as with rare events, a right model often scores below the constant by luck.

    So a mean is tested against what its own predictions would gain if they were right.
    """
    if case.forecast.point == "mean":
        if np.ptp(case.forecast.centre) <= case.round_off:
            return 0.0
        excess = case.scaled * (constant.centre - case.forecast.centre) / case.scale.divisor
    shortfall = groups.average(excess, skewed=True)
    return float(shortfall.p_value()[0]) if shortfall.value[0] > 0 else 1.0


def _follows_the_actual(case: Case) -> bool:
    """Whether the two are clearly correlated, so that recalibrating could save the model."""
    if np.ptp(case.forecast.centre) <= case.round_off:
        return False
    groups = case.kept
    actual, predicted = (values - groups.mean(values) for values in (case.data.actual, case.forecast.centre))
    covariance = groups.average(actual * predicted / case.scale.divisor**2)
    return bool(covariance.value[0] > 0 and covariance.p_value()[0] < CLEARLY)
