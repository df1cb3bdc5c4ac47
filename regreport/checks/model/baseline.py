"""`baseline`: does the model beat the named baseline, or else the naive forecast, or else a constant?"""

from dataclasses import replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.model import rivals
from regreport.domains.insurance import checks as ranking
from regreport.domains.metric_set import deciding_loss
from regreport.metrics.losses import OF_MEDIANS, losses
from regreport.schema.findings import Rival, Skip
from regreport.schema.predictions import Floats, Forecast
from regreport.stats.groups import Groups
from regreport.stats.quantiles import Sorted

CLEARLY = 0.01  # the level at which predictions are taken to follow the actual
_SCALE_POWERS = {"mse": 2, "mae": 1, "wis": 1}  # a field's own loss already counts rows by their size


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    """The fault is a shortfall, so `bound` is below 1 only where the model is shown to be better."""
    if case.obstacle:
        return case.obstacle
    if case.settings.baseline not in (None, case.forecast.name):
        return rivals.against_the_named(case)
    backtest, by_field = case.data.backtest, deciding_loss(case.data, [case.forecast], case.settings)
    if backtest and backtest.horizon is not None:
        naive = rivals.against_the_naive(case)
        return _against_a_constant(case) if by_field and isinstance(naive, Skip) else naive
    # Without a horizon, to lose to a constant is the graver fault, and to lose to the last actual a caution.
    constant = _against_a_constant(case)
    if _loses(constant, alpha):
        return constant
    last = rivals.against_the_naive(case) if backtest else rivals.against_the_last_actual(case)
    # A field's model need only beat a constant, with or without a time.
    return last if _loses(last, alpha) or (backtest and not by_field) else constant


def _loses(found: Evidence | Skip, alpha: float) -> bool:
    return isinstance(found, Evidence) and is_real(found, alpha)


def _against_a_constant(case: Case) -> Evidence | Skip:
    actual, groups = case.data.actual, case.kept
    if np.ptp(actual[groups.weight > 0]) <= case.round_off:
        return Skip("constant actual")
    rival, constant = _rival(case)
    own, plain = (losses(rival.loss, actual, forecast, case.settings) for forecast in (case.forecast, constant))
    if not np.isfinite(own).all():
        return Skip("unbounded")
    if not groups.mean(plain)[0]:
        return Skip("constant actual")
    skill = float(1 - groups.mean(own)[0] / groups.mean(plain)[0])
    # The test counts rows by the error scale, as every other does; the skill is in the target's unit.
    divisor = case.scale.divisor ** _SCALE_POWERS.get(rival.loss, 0)
    lead = groups.average((plain - own) / divisor)
    if np.isnan(lead.error[0]):
        return Skip("few units", 2)
    ends = lead.interval()
    if skill > 0 and ends.low[0] > 0:
        return Evidence(None, skill, 0.0, bound=0.0, detail=rival)
    if skill > 0 and (ranks := ranking.better_than_chance(case)):
        return Evidence(None, skill, 0.0, bound=0.0, detail=replace(rival, ranking=ranks))
    hardly_better = (
        ends.low[0] <= 0 and ends.high[0] < case.settings.thresholds.pattern_share * groups.mean(plain / divisor)[0]
    )
    p = _shortfall_p(case, groups, constant, (own - plain) / divisor) if skill <= 0 or hardly_better else 1.0
    return Evidence(p, skill, 1.0, detail=Rival(rival.name, rival.loss, _follows_the_actual(case)))


def _rival(case: Case) -> tuple[Rival, Forecast]:
    actual, groups, forecast = case.data.actual, case.kept, case.forecast
    loss = deciding_loss(case.data, [forecast], case.settings)
    if forecast.point == "mean" and loss not in OF_MEDIANS:
        rival = Rival("mean", "mse" if loss in (None, "rmse") else str(loss))
        return rival, Forecast("", "mean", np.broadcast_to(groups.mean(actual), len(actual)))
    ordered = Sorted(actual, groups.weight)
    centre = np.broadcast_to(ordered.at(0.5), len(actual))
    if forecast.point != "none":
        return Rival("median", str(loss) if loss in OF_MEDIANS else "mae"), Forecast("", "median", centre)
    quantiles = {level: np.broadcast_to(ordered.at(level), len(actual)) for level in forecast.quantiles}
    return Rival("quantiles", "wis"), Forecast("", "none", centre, quantiles)


def _shortfall_p(case: Case, groups: Groups, constant: Forecast, excess: Floats) -> float:
    """Where noise dwarfs a true signal, as with claims, a right model often scores below the constant by luck.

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
