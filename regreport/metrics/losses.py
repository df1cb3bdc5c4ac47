"""Each row's loss under the metrics that are means of one. Comparisons, the baseline and overfit all use these."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from regreport.domains.insurance.metrics import LEAST_POSITIVE, deviances
from regreport.domains.valuation.metrics import log_ratio_errors
from regreport.metrics.cautions import mostly_zero
from regreport.metrics.quantile import interval_losses, scored_level, wis_losses
from regreport.schema.predictions import Floats, Forecast
from regreport.settings.declared import Settings
from regreport.stats.arrays import divide

# The metrics on which one model can be set against another, row by row.
PAIRED = (
    "mae", "mse", "rmse", "scaled_mae", "mape", "smape", "wis", "mase", "rmsse", "series_wape", "series_nrmse",
    "scaled_wis", "poisson_deviance", "gamma_deviance", "tweedie_deviance", "log_ratio_error",
)  # fmt: skip
OF_MEDIANS = ("mae", "log_ratio_error")  # the best constant under these is the median, not the mean

# Of the actual y and the point prediction p.
_OF_POINTS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "mae": lambda y, p: np.abs(y - p),
    "mse": lambda y, p: deviances(y, p, 0),
    "rmse": lambda y, p: deviances(y, p, 0),
    "mape": lambda y, p: divide(100 * np.abs(y - p), np.abs(y)),
    "smape": lambda y, p: divide(200 * np.abs(y - p), np.abs(y) + np.abs(p)),
    "poisson_deviance": lambda y, p: deviances(y, p, 1),
    "gamma_deviance": lambda y, p: deviances(y, p, 2),
    "log_ratio_error": log_ratio_errors,
}


def is_paired(metric: str) -> bool:
    return metric in PAIRED or scored_level(metric) is not None


def is_of_spread(metric: str) -> bool:
    """Whether it scores quantiles or an interval, rather than the point prediction."""
    return metric in ("wis", "scaled_wis") or scored_level(metric) is not None


def point_loss(actual: Floats) -> Literal["mae", "rmse"]:
    """What judges point predictions unless a field has its own loss. Among zeros, MAE rewards predicting too low."""
    return "rmse" if mostly_zero(actual) else "mae"


def is_defined(metric: str, forecast: Forecast, settings: Settings) -> bool:
    """Whether the loss can judge the known values of a rival. A naive forecast of no claims has no deviance."""
    takes_logs = metric == "log_ratio_error" or metric.endswith("_deviance")
    if not takes_logs or (metric == "tweedie_deviance" and settings.power == 0):
        return True
    return not (forecast.centre <= LEAST_POSITIVE).any()


def losses(metric: str, actual: Floats, forecast: Forecast, settings: Settings) -> Floats:
    if metric == "tweedie_deviance":
        return deviances(actual, forecast.centre, settings.power)
    return row_losses(metric, actual, forecast)


def row_losses(metric: str, actual: Floats, forecast: Forecast) -> Floats:
    """Of the metrics that need no setting and no scale. For RMSE they are those of MSE."""
    if metric == "wis":
        return wis_losses(actual, forecast)
    if level := scored_level(metric):
        return interval_losses(actual, forecast, level)
    if metric not in _OF_POINTS:
        raise ValueError(f"The metric {metric!r} has no loss for each row.")
    return _OF_POINTS[metric](actual, forecast.centre)
