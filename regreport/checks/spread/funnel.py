"""`funnel`: does the size of the errors change along a column, or between levels?"""

from dataclasses import dataclass, replace

import numpy as np

from regreport.checks.case import Case, Signal, unusable
from regreport.checks.evidence import LARGEST_RATIO, Evidence, is_real
from regreport.checks.examined import Column, Grouped, Numeric
from regreport.checks.result import CheckResult
from regreport.checks.skips import FEW_DISTINCT, FEW_UNITS, NO_LEVEL, SAME_ERROR
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Floats, Ints
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.arrays import divide, sum_by
from regreport.stats.bins import Bins
from regreport.stats.confidence import LARGEST_LOG, ONE_SIDED_Z
from regreport.stats.contrasts import contrast_levels
from regreport.stats.score import either, fitted, score_test
from regreport.stats.splines import pieces, with_missing

CAPPED_SHARE = 0.02  # the largest distances count as no larger than the next, so that no few rows set a width
NO_SPREAD = 1e-7  # of the errors' own range: a remainder this small is the correction's round-off
TO_LOG_WIDTH = 4  # at the median distance, the log of a width moves so many times as fast as the signal
BANDS_BY_ROWS = ((2000, 10), (100, 5), (0, 3))
KNOTS_BY_ROWS = ((100, (0, 0.15, 0.5, 0.85, 1)), (0, (0, 0.5, 1)))  # as shares of the rows
PRIOR_ROWS = 2  # a level's width is shrunk as if it had so many more ordinary rows

_NO_SPREAD_LEFT = "The pattern in the mean accounts for all of the error, so no spread is left to examine."


@dataclass(frozen=True)
class Widths(Detail):
    """The mean distance from the trend in the first place, and in the second or else in the other rows.

    `percent` is its least and greatest share of the prediction in any band, along a prediction that is positive.
    """

    first: float
    second: float
    percent: tuple[float, float] | None = None


def with_sizes(remainder: Case) -> Case:
    """The case with each row's distance from the trend as its signal, in the target's unit, at the usual horizon."""
    distances = np.abs(remainder.signal.values) / remainder.growth
    kept = distances[remainder.kept.weight > 0]
    if remainder.flat or kept.max() <= NO_SPREAD * np.ptp(remainder.scaled[remainder.kept.weight > 0]):
        return replace(remainder, flat=remainder.flat or Skip(_NO_SPREAD_LEFT))
    capped = np.minimum(distances, np.quantile(kept, 1 - CAPPED_SHARE, method="higher")) * remainder.scale.divisor
    if np.ptp(capped[remainder.kept.weight > 0]) <= NO_SPREAD * capped.max():
        return replace(remainder, flat=Skip(SAME_ERROR))
    return _with_distances(remainder, capped, remainder.columns)


def _with_distances(case: Case, distances: Floats, along: list[Column], reference: float | None = None) -> Case:
    """The signal is bounded, as ranks are, or one large series would drown every test."""
    usual = np.median(distances) or distances.mean()
    softened = distances / (distances + usual)
    return replace(case, distances=distances, signal=Signal.of(softened, case.kept, along, reference))


def _totals(case: Case, column: Column) -> Floats:
    """The weighted sum of the distances in each bin or level."""
    assert case.distances is not None
    return column.groups.mean(case.distances) * column.groups.total


def measure(case: Case, column: Column, alpha: float) -> Evidence | Skip:
    if skip := unusable(case, column) if isinstance(column, Numeric) else case.flat:
        return skip
    evidence = _along(case, column, alpha) if isinstance(column, Numeric) else _between(case, column, alpha)
    if isinstance(evidence, Skip):
        return evidence
    return replace(evidence, harmless=True, expected=case.forecast.states_its_spread)


def even_out(case: Case, primary: CheckResult, along: list[Column]) -> Case:
    """Divide each distance by its usual size at that place in the primary finding's column."""
    column = primary.column
    assert column is not None and case.distances is not None
    totals, weights = _totals(case, column), column.groups.total
    usual = totals.sum() / weights.sum()
    if isinstance(column, Grouped):
        widths = (totals + PRIOR_ROWS * usual) / (weights + PRIOR_ROWS)
    else:
        bins = column.bins
        band = bins.band_of_bin(bins.bands(2 * _band_count(bins)))
        means, centres = (
            divide(sum_by(band, v), sum_by(band, weights)) for v in (totals, weights * np.append(bins.centres, 0))
        )
        widths = np.append(np.interp(bins.centres, centres[:-1], means[:-1]), means[-1])
    evened = case.distances / np.maximum(widths / usual, 1 / LARGEST_RATIO)[column.codes]
    return _with_distances(case, evened, along, case.signal.reference)


def _band_count(bins: Bins) -> int:
    return next(count for least, count in BANDS_BY_ROWS if bins.known >= least)


def _basis(bins: Bins, knots: tuple[float, ...]) -> Floats:
    """Straight pieces over the column's ranks."""
    weight = bins.weight[:-1]
    return with_missing(pieces((np.cumsum(weight) - weight / 2) / weight.sum(), np.array(knots)))


def _along(case: Case, column: Numeric, alpha: float) -> Evidence | Skip:
    sums, bins = case.signal.sums[column], column.bins
    bands = bins.bands(_band_count(bins))
    band = bins.band_of_bin(bands)
    weights = sum_by(band, sums.weights.total)[:-1]
    if len(bands) < 2 or not weights.all():
        return Skip(FEW_DISTINCT)
    constant = _basis(bins, (0,))
    flexible = _basis(bins, next(knots for least, knots in KNOTS_BY_ROWS if bins.known >= least))
    score = either(score_test(sums, constant, _basis(bins, (0, 1))), score_test(sums, constant, flexible))
    if not score.testable:
        return Skip(FEW_UNITS, score.df + 1)
    totals = _totals(case, column)
    widths = sum_by(band, totals)[:-1] / weights
    # A smooth fit picks the two bands; picking the raw extremes would inflate their ratio.
    smooth = sum_by(band, sums.weights.total * fitted(sums, flexible))[:-1] / weights
    wide, narrow = sorted((int(smooth.argmax()), int(smooth.argmin())), key=lambda i: -widths[i])
    rows = weights**2 / sum_by(band, sums.weights.squares)[:-1]
    error = np.sqrt(case.variance * score.design_effect * (1 / rows[wide] + 1 / rows[narrow]))
    ratio = float(ratio_of(widths[wide], widths[narrow]))
    evidence = _weigh(case, score.p, ratio, _highest(ratio, error), score.explained)
    if not is_real(evidence, alpha):
        return evidence
    detail = Widths(float(widths[wide]), float(widths[narrow]), _in_percent(column, band, widths))
    return replace(evidence, regions=[column.region(bands[wide]), column.region(bands[narrow])], detail=detail)


def _between(case: Case, column: Grouped, alpha: float) -> Evidence | Skip:
    found = contrast_levels(case.signal.sums[column], column.labels.pooled)
    if not found.judged.any():
        return Skip(NO_LEVEL, MIN_LEVEL_ROWS)
    totals, weights = _totals(case, column), column.groups.total
    own, rest = divide(totals, weights), divide(np.maximum(totals.sum() - totals, 0), weights.sum() - weights)
    # A level that is usually narrow can have a larger mean distance, by its tail. That is no clear change.
    p = np.where((own > rest) == (found.gap > 0), np.minimum(found.p_values() * found.tests, 1), 1)
    ratios = ratio_of(own, rest)
    large = (p < alpha) & (ratios >= case.settings.thresholds.spread_ratio)
    level = int(np.where(found.judged, p, 2).argmin())
    # A level that is wide makes the others narrow by comparison, so the wide ones are named first.
    for candidates in (p < alpha, large, large & (own > rest)):
        if candidates.any():
            level = int(np.where(candidates, ratios, 0).argmax())
    highest = _highest(ratios, found.error)[found.judged].max()
    evidence = _weigh(case, float(p[level]), float(ratios[level]), highest, found.explained)
    return replace(evidence, regions=[column.region(level)], detail=Widths(float(own[level]), float(rest[level])))


def ratio_of(one: Floats, other: Floats) -> Floats:
    """The wider over the narrower."""
    wider = np.maximum(one, other)
    return divide(wider, np.maximum(np.minimum(one, other), wider / LARGEST_RATIO), 1.0)


def _highest(ratio: Floats | float, error: Floats) -> Floats:
    """The ratio's upper bound, given the standard error of the gap in the signal."""
    return np.asarray(ratio * np.exp(np.minimum(ONE_SIDED_Z * TO_LOG_WIDTH * error, LARGEST_LOG)))


def _weigh(case: Case, p: float, ratio: float, highest: Floats, explained: float) -> Evidence:
    limit = case.settings.thresholds.spread_ratio
    return Evidence(p, ratio, ratio / limit, float(highest), float(highest) / limit, explained / case.signal.reference)


def _in_percent(column: Numeric, band: Ints, widths: Floats) -> tuple[float, float] | None:
    """Over the very bands whose widths are compared, so that the range holds for the two that a finding cites."""
    bins = column.bins
    if column.role != "prediction" or bins.lowest[0] < 0:
        return None
    weight = column.groups.total
    predicted = divide(sum_by(band, weight * column.groups.mean(bins.values)), sum_by(band, weight))[:-1]
    if not predicted.all():
        return None
    shares = widths / predicted
    return float(shares.min()), float(shares.max())
