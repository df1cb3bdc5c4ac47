"""The naive forecast and its error, which scales MASE and RMSSE (Hyndman and Koehler 2006)."""

import numpy as np
import pandas as pd

from regreport.schema.predictions import Floats, Ints


def naive_forecasts(series: Ints, steps: Floats, actual: Floats, horizon: Floats, season: int) -> Floats:
    """For each row, its series' latest actual at the same point of the season, at least `horizon` steps earlier."""
    earlier = steps - season * np.ceil(horizon / season)
    first = steps.min()
    span = int(steps.max() - first) + 1
    base = series.astype(np.int64) * span
    # Every cutoff repeats an actual. The largest, not the first, so that the order of the rows cannot matter.
    known = pd.Series(actual).groupby(base + (steps - first).astype(np.int64), sort=False).max()
    is_inside = earlier >= first
    wanted = np.where(is_inside, base + np.where(is_inside, earlier - first, 0).astype(np.int64), -1)
    return np.array(known.reindex(wanted))


def naive_errors(series: Ints, steps: Floats, actual: Floats, season: int, count: int) -> tuple[Floats, Floats]:
    """For each of `count` series, the mean absolute and squared error of its one-step naive forecasts.

    NaN where there is no such forecast, or where it is never wrong and so nothing can be divided by its error.
    """
    if not len(series):
        return np.full(count, np.nan), np.full(count, np.nan)
    errors = pd.Series(actual - naive_forecasts(series, steps, actual, np.ones(len(steps)), season))
    mae, mse = (loss.groupby(series).mean().reindex(range(count)) for loss in (errors.abs(), errors**2))
    return np.where(mae > 0, mae, np.nan), np.where(mae > 0, mse, np.nan)
