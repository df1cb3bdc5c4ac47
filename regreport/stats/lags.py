"""The correlation between a value and the one a period later."""

from dataclasses import dataclass

import numpy as np

from regreport.schema.predictions import Floats, Ints
from regreport.stats.arrays import divide, sum_by
from regreport.stats.units import Periods

MIN_PAIRS = 12
MIN_SERIES_LENGTH = 3  # about their own mean, two values are always opposite
LEAST_ERROR = 0.9  # of Bartlett's 1/√n: a sandwich of a few products is often too small by chance
MOST_CORRELATION = 0.99  # an estimate stops short of 1, where formulas that divide by 1 - r fail


@dataclass(frozen=True)
class Correlation:
    value: float
    error: float
    df: float
    variance_share: float  # the share of the rows' variance that the correlated means carry


@dataclass(frozen=True)
class PeriodSums:
    """Centred values, summed over the rows of each distinct time."""

    times: Floats
    totals: Floats  # weighted
    weights: Floats
    squares: Floats  # of the weights
    variance: float  # of the rows
    weight: float  # of all rows, with or without a time
    of_means: bool  # some period has several rows


def across_periods(by_period: PeriodSums) -> Correlation | None:
    """Between the means of successive periods."""
    sums, weights, squares = by_period.totals, by_period.weights, by_period.squares
    scaled, root = (divide(values, np.sqrt(squares))[weights > 0] for values in (sums, weights))
    if len(scaled) < MIN_PAIRS:
        return None
    # Here a period counts by its precision, not by its weight. An offset left under that count would seem to persist.
    scaled = scaled - root * (root @ scaled) / (root @ root)
    if not scaled.any():
        return None
    products = scaled[1:] * scaled[:-1] / np.mean(scaled * scaled) + 1 / len(scaled)  # centring costs 1 / T
    variance_share = float(sums @ divide(sums, weights) / (by_period.weight * by_period.variance))
    return _correlation(products, *_sandwich(products, np.arange(len(products))), variance_share)


def within_series(periods: Periods, clusters: Ints, centred: Floats, weight: Floats) -> Correlation | None:
    """Around each series' own mean: a constant offset is what a cluster declares, and no autocorrelation."""
    dated = (periods.codes < periods.count) & (weight > 0)
    keys, cell = np.unique(clusters[dated].astype(np.int64) * periods.count + periods.codes[dated], return_inverse=True)
    series, period = np.divmod(keys, periods.count)
    means = sum_by(cell, (weight * centred)[dated]) / sum_by(cell, weight[dated])
    lengths = np.bincount(series).astype(np.float64)
    own = means - divide(sum_by(series, means), lengths)[series]
    variances = divide(sum_by(series, own * own), lengths - 1)
    pairs = np.flatnonzero((series[1:] == series[:-1]) & (lengths[series[1:]] >= MIN_SERIES_LENGTH))
    owners = series[pairs]
    if len(pairs) < MIN_PAIRS or not (scale := variances[owners].mean()):
        return None
    # Centring a short series makes neighbours look negatively correlated, by its variance over its length.
    products = (own[pairs] * own[pairs + 1] + variances[owners] / lengths[owners]) / scale
    fewer, more = sorted((np.unique(codes, return_inverse=True)[1] for codes in (owners, period[pairs])), key=np.max)
    if more.max() + 1 < MIN_PAIRS:
        return None
    variance_share = float(scale * len(pairs) / len(means) / np.average(centred * centred, weights=weight))
    return _correlation(products, *_both_ways(products, more, fewer), variance_share)


def _sandwich(products: Floats, units: Ints) -> tuple[float, float]:
    """The variance of their mean, and its degrees of freedom."""
    sums = sum_by(units, products - products.mean())
    return float(sums @ sums * len(sums) / (len(sums) - 1)) / len(products) ** 2, len(sums) - 1


def _both_ways(products: Floats, more: Ints, fewer: Ints) -> tuple[float, float]:
    """One shock to every series is one piece of evidence. The degrees of freedom are Satterthwaite's (1946)."""
    variance, df = _sandwich(products, more)
    if not fewer.any():
        return variance, df
    shared, shared_df = _sandwich(products, fewer)
    extra = shared - _sandwich(products, np.arange(len(products)))[0]
    if extra <= 0:
        return variance, df
    return variance + extra, (variance + extra) ** 2 / (variance**2 / df + extra**2 / shared_df)


def _correlation(products: Floats, variance: float, df: float, variance_share: float) -> Correlation:
    value = float(np.clip(products.mean(), -MOST_CORRELATION, MOST_CORRELATION))
    return Correlation(value, max(variance**0.5, LEAST_ERROR / len(products) ** 0.5), df, variance_share)
