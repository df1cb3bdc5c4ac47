"""Score tests of a pattern in a quantity's mean, from its sums by bin (Boos, 1992; Wooldridge, 1991)."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import special

from regreport.schema.predictions import Floats
from regreport.stats import variance
from regreport.stats.confidence import ALPHA, ONE_SIDED_Z
from regreport.stats.splines import SINGULAR, inverse, least_squares, solver
from regreport.stats.sums import Sums

NEW_DIRECTION = 1e-9  # of a column's squared length: any less is already in the null model
NEARLY_NORMAL = 1000  # from here on, the root of a χ² statistic is normal with a standard deviation of 1
SPARE_UNITS = 0.5  # the least that must be left once each direction has taken one


@dataclass(frozen=True)
class ScoreTest:
    """`explained` is the sum of squares of the pattern less what noise would give, and `upper` its 95% bound.

    `df` is 0 if there was no pattern to test. `testable` is false if no errors whatever could have been significant.
    `design_effect` is how much dependence and uneven spread widen the variance.
    """

    p: float
    explained: float
    upper: float
    df: int
    testable: bool = True
    design_effect: float = 1.0
    noise: float = 0.0  # the sum of squares that chance alone would explain

    @property
    def usual_upper(self) -> float:
        """What `upper` nearly always stays under, where there is no pattern."""
        return self.noise / self.df * _usual_bound(self.df)


@cache
def _usual_bound(df: int) -> float:
    return float(special.chndtrinc(special.chdtri(df, ALPHA), df, ALPHA))


def score_test(sums: Sums, null: Floats, extra: Floats) -> ScoreTest:
    """Whether the columns of `extra` explain anything that those of `null` do not.

    They must do so under two variances. The sandwich alone is fooled where a long tail happened not to show, and
    the pooled variance alone where the spread is locally wider.
    """
    weights = sums.weights
    fit = null @ solver(null, weights.total)
    directions = _orthonormal(extra, extra - fit @ (extra * weights.total[:, None]), weights.total)
    df, left = directions.shape[1], sums.minus(fit @ sums.total)
    if not df or left.squares.sum() <= SINGULAR * sums.squares.sum():
        return ScoreTest(1.0, 0.0, 0.0, df)
    scores = directions.T @ sums.total
    sandwich = variance.of_scores(left, directions)
    pooled = np.eye(df) * left.squares.sum() / weights.total.sum()
    spent = round(float(np.diag(fit) @ weights.total))
    rows, terms = float(weights.total.sum() ** 2 / weights.squares.sum()) - spent, int(weights.rows.sum()) - spent
    if weights.by_unit:  # then the sandwich is centred already
        units = variance.overall_units(weights)
        p = hotelling_p(scores, sandwich, units)
    else:
        units, p = rows, hotelling_p(scores, sandwich, rows, terms)
    p = max(p, hotelling_p(scores, pooled, rows, terms))
    explained, upper = explained_squares(scores, max(sandwich, pooled, key=np.trace))
    if min(units, rows) <= df + SPARE_UNITS:
        return ScoreTest(1.0, explained, np.inf, df, testable=False)
    design_effect = max(1.0, float(np.trace(sandwich) / np.trace(pooled)))
    noise = design_effect * float(np.trace(pooled))
    return ScoreTest(p, explained, upper, df, design_effect=design_effect, noise=noise)


def either(simple: ScoreTest, flexible: ScoreTest) -> ScoreTest:
    """A simple shape is found sooner by a test of its own; the look at both is paid for."""
    if flexible.df <= simple.df or not flexible.testable:
        return simple
    p = min(1.0, 2 * min(simple.p, flexible.p))
    explained, upper = max(simple.explained, flexible.explained), max(simple.upper, flexible.upper)
    return replace(flexible, p=p, explained=explained, upper=upper)


def fitted(sums: Sums, basis: Floats) -> Floats:
    """The least-squares fit in each bin."""
    return least_squares(basis, sums.total, sums.weights.total)


def hotelling_p(scores: Floats, covariance: Floats, units: float, terms: float = np.inf) -> float:
    """Hotelling's (1931) T², for so many effective units. An uncentred covariance needs its count of `terms`."""
    df = len(scores)
    if units <= df + SPARE_UNITS:
        return 1.0
    uncentred = max(0.0, float(scores @ inverse(covariance) @ scores))
    centred = uncentred / max(1 - uncentred / terms, SINGULAR)
    return float(special.fdtrc(df, units - df, centred * (units - df) / (units * df)))


def explained_squares(scores: Floats, covariance: Floats) -> tuple[float, float]:
    """The squared length of the true scores, and its upper bound by Satterthwaite's (1946) approximation."""
    seen, noise = float(scores @ scores), float(np.trace(covariance))
    unit = noise * float(((covariance / noise) ** 2).sum())
    df, statistic = noise / unit, seen / unit
    if statistic > NEARLY_NORMAL:
        bound = (np.sqrt(statistic - df) + ONE_SIDED_Z) ** 2
    else:
        bound = special.chndtrinc(max(statistic, df), df, ALPHA)  # a sample quieter than noise is luck, not proof
    return max(0.0, seen - noise), float(bound * unit)


def _orthonormal(raw: Floats, residualised: Floats, weight: Floats) -> Floats:
    """What is new in the columns, as directions of unit weighted length."""
    lengths = np.sqrt(weight @ (raw * raw))
    scaled = residualised / np.where(lengths > 0, lengths, 1)
    values, vectors = np.linalg.eigh(scaled.T @ (scaled * weight[:, None]))
    new = values > NEW_DIRECTION
    return np.asarray(scaled @ (vectors[:, new] / np.sqrt(values[new])))
