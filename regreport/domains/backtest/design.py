"""What forecasts of several steps have by design: errors that overlap, and a spread that grows with the horizon.

Even the best forecast's errors share every shock that falls in both of their windows (Diebold and Mariano, 1995).
"""

import numpy as np

from regreport.schema.predictions import Backtest, Bools, Floats, Ints, Predictions, Time
from regreport.stats.arrays import divide, sum_by
from regreport.stats.persistence import MIN_BLOCKS
from regreport.stats.units import Dependence, Periods

FEW_SERIES = 8  # fewer series over time are taken as given, not as a sample of series
CAPPED_SHARE = 0.01  # the largest errors count as no larger than the next, so that a gross one sets no spread
FASTEST_GROWTH = 1.5  # as a power of the horizon: that of a series whose trend is itself a random walk


def several_steps(backtest: Backtest | None) -> Ints | None:
    """The horizons, if any is beyond one step."""
    if backtest is None or backtest.horizon is None or backtest.horizon.max() == 1:
        return None
    return backtest.horizon


def cutoffs_of(backtest: Backtest) -> Periods | None:
    """Each row's rank among the times at which forecasts were made."""
    if backtest.horizon is None:
        return None
    made = backtest.step - backtest.horizon if backtest.cutoff is None else backtest.cutoff
    return Periods.of(Time("", made, dates=False))


def units_of_scores(data: Predictions, periods: Periods | None) -> tuple[Periods | None, Ints | None]:
    """The periods and the clusters that a score's interval rests on.

    In a back-test the periods are the cutoffs, or else the growth of the error with the horizon would count as noise.
    Only a few series with a few cutoffs have nothing but their dates to go by.
    """
    clusters = data.clusters
    if data.backtest is None:
        return periods, clusters
    few_series = clusters is None or clusters.max() + 1 < FEW_SERIES
    cutoffs = cutoffs_of(data.backtest) if several_steps(data.backtest) is not None else None
    if cutoffs and (not few_series or cutoffs.count >= MIN_BLOCKS):
        periods = cutoffs
    if few_series and periods and periods.count >= MIN_BLOCKS:
        clusters = None
    return periods, clusters


def windows_in(backtest: Backtest | None) -> float:
    """How many of its longest windows a back-test spans."""
    if backtest is None or (horizon := several_steps(backtest)) is None or np.isnan(backtest.step).all():
        return np.inf
    return float((np.nanmax(backtest.step) - np.nanmin(backtest.step - horizon)) / horizon.max())


def separate_windows(backtest: Backtest | None) -> Bools | None:
    """The nearest forecasts, thinned so that each one's error was known when the next was made; None if all are so."""
    if backtest is None or (horizon := several_steps(backtest)) is None:
        return None
    nearest = horizon.min()
    rows = np.asarray((horizon == nearest) & np.isfinite(backtest.step))
    steps = np.unique(backtest.step[rows])
    if len(steps) < 2:
        return rows
    stride = int(np.ceil(nearest / np.diff(steps).min()))
    return np.asarray(rows & np.isin(backtest.step, steps[::stride]))


def by_cutoff(backtest: Backtest | None) -> Dependence | None:
    """Runs of cutoffs as the units, each as long as the longest window; None if no windows can overlap."""
    if backtest is None or (horizon := several_steps(backtest)) is None:
        return None
    cutoffs = np.nan_to_num(backtest.step - horizon)
    distinct, rank = np.unique(cutoffs, return_inverse=True)
    reach = int(horizon.max())
    runs = np.unique((distinct - distinct[0]) // reach, return_inverse=True)[1]
    # Where a run has n cutoffs and correlation falls in a line, as for a random walk, this much crosses its ends.
    length = len(distinct) / (runs.max() + 1)
    crossing = (length**2 - 1) / (3 * length**2)
    return Dependence.of(None, runs[rank], 1 / (1 - crossing))


def growth(backtest: Backtest | None, errors: Floats, weight: Floats) -> Floats:
    """The usual size of each row's error at its horizon, with a mean of 1: the power of the horizon that fits best."""
    horizon = several_steps(backtest)
    even = np.broadcast_to(1.0, len(errors))
    if horizon is None:
        return even
    sizes = np.abs(errors)
    sizes = np.minimum(sizes, np.quantile(sizes, 1 - CAPPED_SHARE))
    weights = sum_by(horizon, weight)
    means = divide(sum_by(horizon, weight * sizes), weights)
    seen = np.flatnonzero(means > 0)
    if len(seen) < 2:
        return even
    power = np.polyfit(np.log(seen), np.log(means[seen]), 1, w=np.sqrt(weights[seen]))[0]
    factors = horizon ** np.clip(power, 0, FASTEST_GROWTH)
    return np.asarray(factors / np.average(factors, weights=weight))
