"""Whether the levels of a segment differ in their mean."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regreport.schema.predictions import Bools, Floats
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats import variance
from regreport.stats.arrays import divide
from regreport.stats.confidence import ONE_SIDED_Z
from regreport.stats.groups import Groups, standard_error
from regreport.stats.score import ScoreTest
from regreport.stats.sums import Sums

LEAST_UNITS_IN_A_LEVEL = 2.5  # clusters or blocks in a level, and outside it: three, allowing for uneven sizes
MANY_LEVELS = 8  # for the χ² approximation to the sum over small levels
_SMALLEST_P = 1e-300


@dataclass(frozen=True)
class Contrasts:
    """Each level against all the other rows. It must stand out under its own variance and under the pooled one."""

    judged: Bools
    mean: Floats
    rest_share: Floats  # of the weight, which the other rows hold
    gap: Floats  # the level's mean less that of the other rows
    own_error: Floats
    pooled_error: Floats
    df: Floats  # of the own error
    explained: float  # the sum of squares between the judged levels, less what noise would give

    @property
    def error(self) -> Floats:
        return np.maximum(self.own_error, self.pooled_error)

    @property
    def tests(self) -> int:
        """Two levels make one contrast."""
        return 1 if len(self.judged) == 2 else max(1, int(self.judged.sum()))

    def p_values(self) -> Floats:
        """Each level's own, before any correction."""
        own = special.stdtr(self.df, -divide(np.abs(self.gap), self.own_error, np.inf))
        pooled = special.ndtr(-divide(np.abs(self.gap), self.pooled_error))
        return np.where(self.judged, 2 * np.maximum(own, pooled), 1.0)

    def margin(self, alpha: float) -> Floats:
        """The gap at which each level is significant, after Bonferroni's correction for the number of levels."""
        tail = alpha / self.tests / 2
        own, pooled = -special.stdtrit(self.df, tail) * self.own_error, -special.ndtri(tail) * self.pooled_error
        return np.asarray(np.maximum(own, pooled))

    def overall_p(self) -> float:
        """One level may be far off, or many each a little; the look at both is paid for.

        The contrasts overlap, so each counts by the share of the other rows. With one variance for all levels, that
        sum is the χ² statistic of a one-way analysis of variance.
        """
        p, levels = self.p_values(), int(self.judged.sum())
        one = min(1.0, float(p.min()) * self.tests)
        if levels <= 2:
            return one
        z = special.ndtri(np.maximum(p[self.judged], _SMALLEST_P) / 2)
        shares = self.rest_share[self.judged]
        many = float(special.chdtrc(shares.sum(), shares @ (z * z)))
        return min(1.0, 2 * min(one, many))


def contrast_levels(sums: Sums, unjudged: int | None = None) -> Contrasts:
    """Welch's (1947) test for every level that is large enough. `unjudged` only counts among the other rows."""
    weights = sums.weights
    total, units = weights.total, variance.effective_units(weights)
    rest = np.maximum(total.sum() - total, 0)
    judged = (np.minimum(weights.rows, weights.rows.sum() - weights.rows) >= MIN_LEVEL_ROWS) & (rest > 0)
    rest_units = variance.units_outside(weights)
    judged &= np.minimum(units, rest_units) >= LEAST_UNITS_IN_A_LEVEL
    if unjudged is not None:
        judged[unjudged] = False
    mean, overall = divide(sums.total, total), sums.total.sum() / total.sum()
    pooled = divide(sums.minus(np.full(len(mean), overall)).squares.sum() / total.sum(), total)
    own = standard_error(variance.of_totals(sums.minus(mean)), total, units) ** 2
    own = np.where(np.isnan(own), pooled, own)

    def of_the_rest(variances: Floats) -> Floats:
        parts = variances * total**2
        return divide(np.maximum(parts.sum() - parts, 0), rest**2)

    other = of_the_rest(own)
    own_part = divide(own, own + other, 1.0)
    df = 1 / (own_part**2 / np.maximum(units - 1, 1) + (1 - own_part) ** 2 / np.maximum(rest_units - 1, 1))
    rest_share = rest / total.sum()
    explained = (total * ((mean - overall) ** 2 - own * rest_share))[judged].sum()
    gap = divide((mean - overall) * total.sum(), rest)
    errors = np.sqrt(own + other), np.sqrt(pooled + of_the_rest(pooled))
    return Contrasts(judged, mean, rest_share, gap, *errors, df, max(0.0, float(explained)))


def likeness_within(groups: Groups, centred: Floats) -> ScoreTest | None:
    """Whether independent rows of one level are alike, from all pairs within levels. No level need be large.

    This is the score test for a random effect (Breusch and Pagan, 1980), with a variance that allows uneven spread.
    """
    sums = groups.sums(centred)
    variances = 2 * np.maximum(sums.squares**2 - groups.layout.add_up((groups.weight * centred) ** 4), 0)
    pairs = float((groups.total**2 - groups.weights.squares).sum())
    if groups.dependence.groupings or pairs <= 0 or not variances.any():
        return None
    levels = 1 / ((variances / variances.sum()) ** 2).sum()
    if levels < MANY_LEVELS:
        return None
    products, error = float((sums.total**2 - sums.squares).sum()), float(np.sqrt(variances.sum()))
    p = special.chdtrc(levels, max(0.0, levels + products / error * np.sqrt(2 * levels)))
    per_pair = groups.total.sum() / pairs
    return ScoreTest(p, max(products, 0) * per_pair, (max(products, 0) + ONE_SIDED_Z * error) * per_pair, 1)
