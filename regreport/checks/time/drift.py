"""`drift`: does the mean residual change over time, by more than persistent noise would?"""

from dataclasses import replace

import numpy as np

from regreport.checks.case import Case, pattern_limit, unusable
from regreport.checks.evidence import Evidence, is_real, pattern_evidence
from regreport.checks.examined import Numeric
from regreport.checks.mean.curves import spline_for
from regreport.checks.places import swings
from regreport.schema.findings import Skip
from regreport.schema.predictions import Floats
from regreport.stats.groups import Groups
from regreport.stats.persistence import MIN_BLOCKS
from regreport.stats.score import ScoreTest, either, fitted, score_test
from regreport.stats.splines import polynomial, with_missing
from regreport.stats.sums import Sums
from regreport.stats.trend import Trend, find_trend
from regreport.stats.units import Periods

MOST_STRETCHES = 480  # the finer the means, the better they show how long the noise persists
PLAIN_DRIFT = 0.005  # the p-value below which a drift is taken out before blocks of time are sized


def measure(case: Case, column: Numeric, alpha: float) -> Evidence | Skip:
    if skip := unusable(case, column):
        return skip
    assert case.periods is not None
    sums, bins = case.signal.sums[column], column.bins
    constant, spline = polynomial(bins, 0), spline_for(column).basis()
    score = either(score_test(sums, constant, polynomial(bins, 1)), score_test(sums, constant, spline))
    curve = fitted(sums, spline) - fitted(sums, constant)
    stretches = _stretches(case.periods, case.kept)
    finer = stretches.sums(case.signal.values)
    if trend := _trend(finer, case.design.windows()):
        score = _as_a_series(finer, trend, score.upper)
        curve = column.groups.mean(stretches.per_row(fitted(finer, trend.basis)))
    evidence = pattern_evidence(score, case.signal.reference, pattern_limit(case))
    if isinstance(evidence, Skip) or not is_real(evidence, alpha):
        return evidence
    return replace(evidence, regions=[column.region(span) for span in swings(bins, sums.weights.total, curve)])


def without_drift(values: Floats, periods: Periods, weight: Floats, windows: float) -> Floats:
    stretches = _stretches(periods, Groups.of(weight))
    sums = stretches.sums(values)
    trend = _trend(sums, windows)
    if trend is None or trend.p >= PLAIN_DRIFT:
        return values
    return values - stretches.per_row(fitted(sums, trend.basis))


def _stretches(periods: Periods, groups: Groups) -> Groups:
    """Runs of equally many periods; the rows without a time come last."""
    count = min(periods.count, MOST_STRETCHES)
    codes = periods.codes.astype(np.int64) * count // periods.count
    return Groups.of(groups.weight, groups.dependence.without_time(), codes, count + 1)


def _trend(sums: Sums, windows: float) -> Trend | None:
    """With a basis over all the stretches; None if they are too few to be a sample of a process."""
    weights = sums.weights.total[:-1]
    filled = np.flatnonzero(weights > 0)
    if len(filled) < MIN_BLOCKS:
        return None
    trend = find_trend(sums.total[filled] / weights[filled], windows)
    shape = np.zeros((len(weights), trend.basis.shape[1]))
    shape[filled] = trend.basis
    return Trend(trend.p, with_missing(np.column_stack([np.ones(len(weights)), shape])))


def _as_a_series(sums: Sums, trend: Trend, upper: float) -> ScoreTest:
    """The test of the means allows for time. The rows must agree, as a mean may rest on few, or on one cluster."""
    constant = trend.basis[:, [0, -1]]
    rows = score_test(sums, constant, fitted(sums, trend.basis)[:, None])
    explained = score_test(sums, constant, trend.basis).explained
    return replace(rows, p=max(trend.p, rows.p), explained=explained, upper=max(upper, explained), df=1)
