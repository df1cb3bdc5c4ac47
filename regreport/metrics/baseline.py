"""The forecast that models are set against, and the scale on which each series counts."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from regreport.metrics.questions import ratio_of
from regreport.schema.predictions import Bools, Floats, Forecast, Ints
from regreport.stats.arrays import divide, sum_by
from regreport.stats.estimates import Estimate, Scores
from regreport.stats.groups import Groups


@dataclass(frozen=True)
class Baseline:
    """`scale` divides each series' mean loss, and `root_scale` its RMSE. Both are NaN for a series that has none."""

    forecast: Forecast  # NaN where it is not known
    series: Ints
    scale: Floats
    root_scale: Floats
    loss: str = "rmse"  # on which a mean is set against it
    scale_free: dict[str, str] = field(default_factory=dict)  # for a loss, the metric that is its mean on these scales

    @staticmethod
    def of_one_series(forecast: Forecast) -> "Baseline":
        return Baseline(forecast, np.zeros(len(forecast.centre), dtype=np.int32), np.ones(1), np.ones(1))

    @property
    def count(self) -> int:
        return len(self.scale)

    @property
    def known(self) -> Bools:
        return np.isfinite(self.forecast.centre)

    def series_left_out(self) -> float:
        """The share of the series that lack a scale or this forecast."""
        counted = np.isfinite(self.scale) & (sum_by(self.series, self.known.astype(np.float64), self.count) > 0)
        return float(1 - counted.mean())

    def skill(self, groups: Groups, own: Floats, theirs: Floats, *, root: bool) -> tuple[Scores, Groups]:
        """The share of its scaled loss that a model removes, and the rows that this rests on.

        Squares are averaged over the series before the root is taken. The other way round, a series with one row at
        each horizon would score its absolute error there.
        """
        by_series = BySeries.of(self, groups, self.known)
        top, bottom = by_series.scaled(own, root=root), by_series.scaled(theirs, root=root)
        return share_removed(ratio_of(by_series.groups, top, bottom, rooted=root), root=root), by_series.groups


def share_removed(ratio: Estimate, *, root: bool) -> Scores:
    """From the ratio of two mean losses."""
    scores = ratio.log_interval()
    return (scores.root() if root else scores).scaled(-1, 1)


@dataclass(frozen=True)
class BySeries:
    """Rows weighted so that, in each group, a series counts by its mean weight and not by its number of rows."""

    baseline: Baseline
    groups: Groups
    cells: Ints  # of one series in one group

    @staticmethod
    def of(baseline: Baseline, groups: Groups, among: Bools | bool = True) -> "BySeries":
        cells = baseline.series
        if groups.codes is not None:
            cells = pd.factorize(cells.astype(np.int64) * groups.count + groups.codes)[0]
        counted = np.isfinite(baseline.scale)[baseline.series] & (groups.weight > 0) & among
        rows = sum_by(cells, counted.astype(np.float64))
        if not counted.all() or np.ptp(rows):
            groups = groups.weighted(divide(counted * rows.max(), rows[cells]))
        return BySeries(baseline, groups, cells)

    def scaled(self, losses: Floats, *, root: bool) -> Floats:
        """Each row's loss on its series' scale. With `root`, both are squares."""
        scale = self.baseline.root_scale**2 if root else self.baseline.scale
        return np.where(self.groups.weight > 0, losses, 0) / np.nan_to_num(scale, nan=1.0)[self.baseline.series]
