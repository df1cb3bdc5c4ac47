"""`coverage` for a distribution: the usual tests on its PIT, and then which way and how far the spread is off."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.examined import Column
from regreport.checks.spread.coverage import Breach, Claim, measure_claims, tested
from regreport.domains.distributions.predictive import Normal, Predictive, gain_of, spread_factor
from regreport.domains.distributions.stated import Stated, claims_of
from regreport.schema.checks import Metric
from regreport.schema.findings import Skip
from regreport.schema.predictions import STATED_LEVELS
from regreport.stats.groups import Groups
from regreport.stats.pit import Pit

Fault = Literal["sure", "cautious", "long tails", "short tails", "off centre"]


@dataclass(frozen=True, kw_only=True)
class WrongSpread(Breach):
    """A breach, with the factor and the gain of rescaling in the same rows.

    `rescaled_coverage` is what the widest interval would hold after rescaling, if that is still clearly wrong.
    """

    factor: Metric
    gain: float | None = None
    fault: Fault | None = None
    rescaled_coverage: float | None = None
    below_median: float = 0.5
    draws: int | None = None
    by_rank: bool = False  # the share is one of ranks, and of no interval that could be written down
    by_chance: bool = False  # the place stands out only through the noise of a few draws
    on_bands: str = ""

    def stands_out(self, least: float) -> bool:
        return not self.by_chance and super().stands_out(least)


def measure(case: Case, column: Column | None, alpha: float, stated: Stated, on_bands: str) -> Evidence | Skip:
    evidence = measure_claims(case, column, stated.claims, alpha)
    if isinstance(evidence, Skip):
        return evidence
    breach, by_chance = _breach(evidence), False
    if column and (pooled := stated.pooled.get(column.name)):
        fair = measure_claims(case, pooled, stated.claims, alpha)
        if isinstance(fair, Skip):
            return fair
        by_chance = not _breach(fair).stands_out(case.settings.thresholds.coverage_gap)
        p, size = max(evidence.p or 0, fair.p or 0), min(evidence.size, fair.size)
        evidence = replace(fair, p=p, size=size, regions=evidence.regions)
    by_rank = stated.by_rank or (stated.draws is not None and not breach.is_interval)
    detail = WrongSpread(**vars(breach), factor=Metric(None), draws=stated.draws, by_rank=by_rank, by_chance=by_chance)
    if column is None:
        detail = replace(detail, factor=stated.factor, gain=stated.gain, on_bands=on_bands)
    if not is_real(evidence, alpha):
        return replace(evidence, detail=detail)
    predictive, groups = stated.predictive, tested(case)
    if column and (inside := evidence.regions[0].rows()) is not None:
        rows = np.flatnonzero(inside)
        predictive, groups = predictive.take(rows), Groups.of(groups.weight[rows], column.groups.dependence.take(rows))
        factor = spread_factor(predictive, groups)
        detail = replace(detail, factor=factor, gain=gain_of(predictive, factor.value, groups))
    claims = claims_of(predictive.pit, stated.levels) if column else stated.claims
    gaps = [_gap(claim, groups) for claim in claims if claim.is_interval]
    quantiles = [claim for claim in claims if not claim.is_interval]
    tilt = next(_gap(claim, groups) for claim in quantiles if claim.level == 0.5)
    # Too narrow or too wide a spread moves its two tails opposite ways.
    is_shifted = all(tilt * (groups.mean(claim.held()[1].astype(float))[0] - claim.level) > 0 for claim in quantiles)
    detail = replace(detail, rescaled_coverage=_rescaled_coverage(case, predictive, detail.factor, groups))
    fault = _fault(detail, gaps, tilt, is_shifted=is_shifted)
    return replace(evidence, detail=replace(detail, fault=fault, below_median=0.5 + tilt))


def _breach(evidence: Evidence) -> Breach:
    assert isinstance(evidence.detail, Breach)
    return evidence.detail


def _gap(claim: Claim, groups: Groups) -> float:
    """What it holds beyond its level, or 0 if that may be chance."""
    share = groups.proportion(claim.held()[1])
    return 0.0 if share.low[0] <= claim.level <= share.high[0] else float(share.value[0]) - claim.level


def _fault(detail: WrongSpread, gaps: list[float], tilt: float, *, is_shifted: bool = False) -> Fault | None:
    """From the gaps of the intervals, narrowest first, and of the median. A spread is off if none says otherwise."""
    if not detail.is_interval:
        return None
    if abs(tilt) > max(map(abs, gaps)):
        return "off centre"
    leans = np.sign(gaps).tolist()
    if 1 in leans and -1 in leans:
        return "long tails" if leans.index(1) < leans.index(-1) else "short tails"
    if is_shifted:
        return "off centre"
    if detail.rescaled_coverage is not None and not gaps[-1]:  # rescaling would spoil the widest interval
        return None
    if detail.factor.value is None and any(leans):  # beyond the range of factors
        return "sure" if -1 in leans else "cautious"
    if (detail.factor.low or 0) > 1 and -1 in leans:
        return "sure"
    return "cautious" if (detail.factor.high or 1) < 1 and 1 in leans else None


def _rescaled_coverage(case: Case, predictive: Predictive, factor: Metric, groups: Groups) -> float | None:
    if not isinstance(predictive, Normal) or not factor.value:
        return None
    level = STATED_LEVELS[-1]
    widest = claims_of(Pit.of_normal(predictive.error, factor.value * predictive.sd), (level,))[0]
    gap = _gap(widest, groups)
    return level + gap if abs(gap) >= min(case.settings.thresholds.coverage_gap, (1 - level) / 2) else None
