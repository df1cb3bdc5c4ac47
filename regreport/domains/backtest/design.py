"""What forecasts of several steps have by design: errors that overlap, and a spread that grows with the horizon.

Even the best forecast's errors share every shock that falls in both of their windows (Diebold and Mariano, 1995).
"""

from dataclasses import dataclass

import numpy as np

from regreport.domains.backtest.wording import on_cutoffs
from regreport.metrics.design import FEW_SERIES, Design
from regreport.schema.predictions import Backtest, Bools, Floats, Ints, Labels, Time
from regreport.stats.arrays import divide, sum_by
from regreport.stats.persistence import MIN_BLOCKS
from regreport.stats.units import Dependence, Periods

CAPPED_SHARE = 0.01  # the largest errors count as no larger than the next, so that a gross one sets no spread
FASTEST_GROWTH = 1.5  # as a power of the horizon: that of a series whose trend is itself a random walk


@dataclass(frozen=True)
class BacktestDesign(Design):
    @property
    def backtest(self) -> Backtest:
        assert self.data.backtest
        return self.data.backtest

    @property
    def series(self) -> Labels:
        return self.backtest.series

    @property
    def horizon(self) -> Ints | None:
        return self.backtest.horizon

    def cutoffs(self) -> Periods | None:
        """Each row's rank among the times at which forecasts were made."""
        if self.horizon is None:
            return None
        made = self.backtest.step - self.horizon if self.backtest.cutoff is None else self.backtest.cutoff
        return Periods.of(Time("", made, dates=False))

    def units(self, periods: Periods | None) -> tuple[Periods | None, Ints | None]:
        """The periods are the cutoffs, or else the growth of the error with the horizon would count as noise.

        Only a few series with a few cutoffs have nothing but their dates to go by.
        """
        clusters = self.data.clusters
        few_series = clusters is None or clusters.max() + 1 < FEW_SERIES
        cutoffs = self.cutoffs() if self.overlaps else None
        if cutoffs and (not few_series or cutoffs.count >= MIN_BLOCKS):
            periods = cutoffs
        if few_series and periods and periods.count >= MIN_BLOCKS:
            clusters = None
        return periods, clusters

    def note_on_periods(self, periods: Periods | None) -> str | None:
        used = self.units(periods)[0]
        return on_cutoffs(used.count, allowed_for=used.count >= MIN_BLOCKS) if used and used is not periods else None

    def windows(self) -> float:
        horizon, step = self.horizon, self.backtest.step
        if horizon is None or not self.overlaps or np.isnan(step).all():
            return np.inf
        return float((np.nanmax(step) - np.nanmin(step - horizon)) / horizon.max())

    def separate_rows(self) -> Bools | None:
        """The nearest forecasts, thinned so that each one's error was known when the next was made."""
        horizon, step = self.horizon, self.backtest.step
        if horizon is None or not self.overlaps:
            return None
        nearest = horizon.min()
        rows = np.asarray((horizon == nearest) & np.isfinite(step))
        steps = np.unique(step[rows])
        if len(steps) < 2:
            return rows
        stride = int(np.ceil(nearest / np.diff(steps).min()))
        return np.asarray(rows & np.isin(step, steps[::stride]))

    def within_series(self) -> Dependence | None:
        """Runs of cutoffs, each as long as the longest window."""
        if self.horizon is None or not self.overlaps:
            return None
        distinct, rank = np.unique(np.nan_to_num(self.backtest.step - self.horizon), return_inverse=True)
        runs = np.unique((distinct - distinct[0]) // int(self.horizon.max()), return_inverse=True)[1]
        # Where a run has n cutoffs and correlation falls in a line, as for a random walk, this much crosses its ends.
        length = len(distinct) / (runs.max() + 1)
        crossing = (length**2 - 1) / (3 * length**2)
        return Dependence.of(None, runs[rank], 1 / (1 - crossing))

    def growth(self, errors: Floats) -> Floats:
        """The power of the horizon that fits best."""
        horizon, weight, even = self.horizon, self.data.weight, super().growth(errors)
        if horizon is None or not self.overlaps:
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
