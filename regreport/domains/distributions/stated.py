"""What the checks and the summary share of one model's distributions, prepared once."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.checks.examined import Column, Numeric
from regreport.checks.spread.coverage import Claim, Held, tested
from regreport.domains.distributions.predictive import Ensemble, Predictive, gain_of, predictive_of, spread_factor
from regreport.metrics.intervals import reachable
from regreport.metrics.quantile import is_inside
from regreport.schema.checks import Metric
from regreport.schema.findings import Role
from regreport.schema.predictions import STATED_LEVELS, Floats
from regreport.stats.bins import bin_column
from regreport.stats.pit import Pit

SPREAD = "the stated spread"  # as a column
QUANTILES = (0.1, 0.5, 0.9)  # central intervals alone would miss a skew
CLEARLY_SURE = 1.1  # a smaller factor is taken as 1, at which pooling is exact
SAME_AS_THE_MEAN = 0.1  # of the mean's own standard error: a prediction that was only rounded
POOLED_DIGITS = 7  # beyond the size of a usual spread


@dataclass(frozen=True)
class Stated:
    """One model's distributions, with what they claim and the factor by which their spread is off.

    A few draws give a noisy mean and spread, so that rows chosen by either look wrong even if the draws are right.

    With the actual pooled in as one more draw, a right actual is just any one of the values, whichever rows are
    chosen. `pooled` has those columns, by the name of the column that each stands for.
    """

    predictive: Predictive
    claims: list[Claim]
    factor: Metric
    gain: float | None
    spread: Numeric
    pooled: dict[str, Numeric]
    noise: float  # the share of the errors' variance that is the noise of a mean of draws
    by_rank: bool  # no interval that can be read off the distribution would tell its coverage fairly

    @staticmethod
    def of(case: Case) -> "Stated":
        predictive, groups = predictive_of(case.data.actual, case.forecast), tested(case)
        factor = spread_factor(predictive, groups)
        levels = _levels(predictive)
        by_rank = predictive.has_ties or not levels
        claims = claims_of(predictive.pit, levels or STATED_LEVELS[:1])
        if isinstance(predictive, Ensemble) and not by_rank:
            claims = [
                replace(c, shown=partial(is_inside, case.rows(), c.level)) if c.is_interval else c for c in claims
            ]
        pooled, noise = _pooled(case, predictive, factor) if isinstance(predictive, Ensemble) else ({}, 0.0)
        spread = _column(case, SPREAD, "feature", predictive.sd)
        gain = gain_of(predictive, factor.value, groups)
        return Stated(predictive, claims, factor, gain, spread, pooled, noise, by_rank)

    @property
    def levels(self) -> tuple[float, ...]:
        return tuple(claim.level for claim in self.claims if claim.is_interval)

    @property
    def draws(self) -> int | None:
        return int(np.median(self.predictive.draws.count)) if isinstance(self.predictive, Ensemble) else None

    def columns(self, case: Case) -> list[Column | None]:
        return [None, *case.columns, *([self.spread] if self.spread.bins.count > 1 else [])]


def claims_of(pit: Pit, levels: tuple[float, ...]) -> list[Claim]:
    """Each is worked out once, for all the columns."""

    @cache
    def held(low: float, high: float) -> tuple[Held, Held]:
        shares = pit.between(low, high)
        return shares, shares

    halves = partial(held, 0.25, 0.75)
    claims = [Claim(level, True, partial(held, (1 - level) / 2, (1 + level) / 2), halves=halves) for level in levels]
    return claims + [Claim(level, False, partial(held, 0, level)) for level in QUANTILES]


def _levels(predictive: Predictive) -> tuple[float, ...]:
    """Those that the draws of most rows can reach."""
    if not isinstance(predictive, Ensemble):
        return STATED_LEVELS
    return tuple(level for level in STATED_LEVELS if np.median(reachable(predictive.draws, level)) >= level)


def _column(case: Case, name: str, role: Role, values: Floats) -> Numeric:
    data = case.data
    bins = bin_column(name, values, data.weight, least=privacy.least_rows(case.settings), cut_on=data.evenly_drawn)
    return Numeric(name, role, case.kept.by(bins.codes, bins.count + 1), bins)


def _pooled(case: Case, ensemble: Ensemble, factor: Metric) -> tuple[dict[str, Numeric], float]:
    """The spread and the mean with the actual as one more draw, and the noise of the draws' mean.

    Draws that are too sure have a less noisy mean, and the actual then counts for less.
    """
    count, sd = ensemble.draws.count, ensemble.sd
    if factor.low is None or not sd.any():
        return {}, 0.0
    sure = factor.low if factor.low > CLEARLY_SURE else 1.0
    # Round-off must not part the rows of counts that pool to the same value.
    digits = POOLED_DIGITS - int(np.floor(np.log10(np.median(sd[sd > 0]))))
    pooled = {SPREAD: _column(case, SPREAD, "feature", np.sqrt(ensemble.pooled_squares(sure)[1] / count).round(digits))}
    if np.mean(np.abs(case.residual - ensemble.error)) > SAME_AS_THE_MEAN * np.mean(sd / np.sqrt(count)):
        return pooled, 0.0
    shares, name = 1 / ((count + 1) * sure**2), case.forecast.name
    centre = (case.data.actual - (1 - shares) * ensemble.error).round(digits)
    return pooled | {name: _column(case, name, "prediction", centre)}, float(shares.mean())
