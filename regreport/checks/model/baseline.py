"""`baseline`: does the model beat the named baseline, or else a constant and the last actual?"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.model import rivals
from regreport.checks.result import CheckResult
from regreport.checks.skips import FEW_UNITS, INFINITE_LOSS
from regreport.metrics.loss import Loss
from regreport.schema.checks import Check, Kind, Metric
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Floats, Forecast
from regreport.settings.declared import Settings
from regreport.stats.confidence import ERRORS_IN_AN_INTERVAL, ONE_SIDED_Z
from regreport.stats.groups import Groups
from regreport.stats.quantiles import Sorted

CLEARLY = 0.01  # the level at which predictions are taken to follow the actual
SEARCHED_ROWS = 40_000  # for the best constant
_SCALE_POWERS = {"target": 1, "squared": 2}  # a loss without a unit already counts rows by their size

_CONSTANT_ACTUAL = "The actual is constant, so no model could beat a constant."
_PERFECT_CONSTANT = "Some constant has no loss at all, so no model could beat it."


@dataclass(frozen=True)
class RivalConstant(Detail):
    """What the model is set against, and on which loss."""

    name: Literal["mean", "median", "best", "quantiles"]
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


def ranks_at(result: CheckResult, findings: list[CheckResult]) -> Kind | None:
    """After the patterns in the mean, if they are why the model loses to a constant."""
    rival, is_biased = result.measured.detail, any(finding.is_overall for finding in findings)
    return "drift" if isinstance(rival, RivalConstant) and (rival.recalibratable or is_biased) else None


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
        return Skip(_PERFECT_CONSTANT)
    skill = float(1 - (groups.mean(own)[0] / groups.mean(plain)[0]) ** (0.5 if metric.root else 1))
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
    enough = None
    if skill > 0 and advantage.value[0] > 0:  # if the lead is as large as it seems
        enough = float((ERRORS_IN_AN_INTERVAL / 2 + ONE_SIDED_Z) * advantage.error[0] / advantage.value[0]) ** 2
    return Evidence(p, skill, 1.0, detail=replace(rival, recalibratable=_follows_the_actual(case)), enough=enough)


def _rival(case: Case) -> tuple[RivalConstant, Forecast]:
    actual, groups, forecast = case.data.actual, case.kept, case.forecast
    if forecast.point == "none":
        ordered = Sorted(actual, groups.weight)
        at = {level: np.broadcast_to(ordered.at(level), len(actual)) for level in (0.5, *forecast.quantiles)}
        quantiles = {level: at[level] for level in forecast.quantiles}
        return RivalConstant("quantiles", "wis"), Forecast("", "none", at[0.5], quantiles)
    loss = case.criteria.declared_loss(case.data, [forecast])
    if not loss or not loss.is_of_one_prediction or (case.slopes and loss.best_constant == "mean"):
        loss = case.loss.metric
    if loss.best_constant == "mean":
        rival, constant = RivalConstant("mean", case.criteria.metrics.without_root(loss).name), groups.mean(actual)[0]
    elif loss.best_constant == "median":
        rival, constant = RivalConstant("median", loss.name), Sorted(actual, groups.weight).at(0.5)
    else:
        own = case.loss if loss is case.loss.metric else Loss(loss, case.loss.rows)
        rival, constant = RivalConstant("best", loss.name), own.best_constant(case.sample(SEARCHED_ROWS))
    return rival, Forecast("", "mean", np.broadcast_to(constant, len(actual)))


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
    if case.forecast.point != "none" and np.ptp(case.forecast.centre) <= case.round_off:
        return 0.0
    if case.forecast.point != "none" and not case.slopes and not case.criteria.checked_loss.unfit:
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
