"""What all models are measured by: the baseline, and each series' own scale."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from regreport.schema.predictions import Bools, Floats, Forecast, Ints, Predictions
from regreport.settings.declared import Settings
from regreport.stats.arrays import divide, sum_by
from regreport.stats.groups import Groups

Loss = Literal["mae", "rmse", "wis"]
SIZE_ROWS = 4  # the median series needs so many for its mean actual to be a size, and not just the actual itself


@dataclass(frozen=True)
class Yardstick:
    """`scale` divides each series' mean loss, and `root_scale` its RMSE. Both are NaN for a series that has none.

    They are the naive errors of the history or, without one, the actuals' mean size and their root mean square.
    """

    series: Ints
    scale: Floats
    root_scale: Floats
    from_history: bool
    baseline: Forecast  # the named model, or else the naive forecast; NaN where it is not known
    is_backtest: bool

    @property
    def count(self) -> int:
        return len(self.scale)


def unscaled_share(yardstick: Yardstick | None, *, against_baseline: bool) -> float:
    """The share of the series that a scaled metric leaves out, for want of a scale or of the baseline's forecast."""
    if yardstick is None:
        return 0.0
    counted = np.isfinite(yardstick.scale)
    if against_baseline:
        counted &= sum_by(yardstick.series, np.isfinite(yardstick.baseline.centre) * 1.0, yardstick.count) > 0
    return float(1 - counted.mean())


def yardstick_of(data: Predictions, settings: Settings) -> Yardstick | None:
    """None where there is neither a back-test nor a named baseline."""
    backtest = data.backtest
    baseline = next((forecast for forecast in data.forecasts if forecast.name == settings.baseline), None)
    if backtest is None:
        return of_one_series(baseline) if baseline else None
    baseline, series = baseline or naive_forecast(backtest.naive), backtest.series.codes
    if backtest.naive_mae is not None and backtest.naive_mse is not None and np.isfinite(backtest.naive_mae).any():
        return Yardstick(series, backtest.naive_mae, np.sqrt(backtest.naive_mse), True, baseline, True)
    weights = sum_by(series, data.weight)
    sizes, squares = (sum_by(series, data.weight * np.abs(data.actual) ** power) / weights for power in (1, 2))
    sizes, squares = (np.where(squares > 0, means, np.nan) for means in (sizes, squares))
    return Yardstick(series, sizes, np.sqrt(squares), False, baseline, True)


def of_one_series(baseline: Forecast) -> Yardstick:
    return Yardstick(np.zeros(len(baseline.centre), dtype=np.int32), np.ones(1), np.ones(1), False, baseline, False)


def naive_forecast(values: Floats) -> Forecast:
    return Forecast("", "mean", values)


def measures(yardstick: Yardstick | None) -> dict[str, str]:
    """For each loss, the metric under which every series counts alike; none where there is nothing to scale by."""
    if yardstick is None:
        return {}
    if yardstick.from_history:
        return {"mae": "mase", "rmse": "rmsse", "wis": "scaled_wis"}
    if yardstick.count > 1 and np.median(np.bincount(yardstick.series)) >= SIZE_ROWS:
        return {"mae": "series_wape", "rmse": "series_nrmse", "wis": "scaled_wis"}
    return {}


@dataclass(frozen=True)
class BySeries:
    """Rows weighted so that, in each group, a series counts by its mean weight and not by its number of rows."""

    yardstick: Yardstick
    groups: Groups
    cells: Ints  # of one series in one group

    @staticmethod
    def of(yardstick: Yardstick, groups: Groups, among: Bools | bool = True) -> "BySeries":
        cells = yardstick.series
        if groups.codes is not None:
            cells = pd.factorize(cells.astype(np.int64) * groups.count + groups.codes)[0]
        counted = np.isfinite(yardstick.scale)[yardstick.series] & (groups.weight > 0) & among
        rows = sum_by(cells, counted.astype(np.float64))
        if not counted.all() or np.ptp(rows):
            groups = groups.weighted(divide(counted * rows.max(), rows[cells]))
        return BySeries(yardstick, groups, cells)

    def scaled(self, losses: Floats, loss: str) -> Floats:
        """Each row's loss on its series' scale. For RMSE, both are squares."""
        scale = self.yardstick.root_scale**2 if loss == "rmse" else self.yardstick.scale
        return np.where(self.groups.weight > 0, losses, 0) / np.nan_to_num(scale, nan=1.0)[self.yardstick.series]

    def terms(self, losses: Floats, loss: Loss) -> Floats:
        """A term for each row, whose mean is that of the series' scaled scores. For RMSE, `losses` are the squares."""
        weight, scaled = self.groups.weight, self.scaled(losses, loss)
        if loss != "rmse":
            return scaled
        # A root is replaced by its tangent at the series' own value, which has the same mean: the delta method.
        rmse = np.sqrt(divide(sum_by(self.cells, weight * scaled), sum_by(self.cells, weight)))[self.cells]
        return (rmse + divide(scaled, rmse)) / 2
