"""Which metrics mislead on this data. Each caution appears only when it applies."""

import numpy as np

from regreport.metrics.model_rows import ModelRows
from regreport.schema.checks import Metric
from regreport.schema.conclusions import Misleading
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.settings.limits import MIN_CHECK_ROWS
from regreport.stats.arrays import divide, sum_by

RMSE_TO_MAE = 1.5  # normal errors give 1.25
HIGH_R2 = 0.8
POOLED_R2 = 0.5  # from here on, R² is cautioned if less than half of it is left within the levels of some column
LEVEL_ROWS = 5  # on average, for a variance within levels
NEAR_ZERO = 0.05  # of the typical actual
MAPE_TO_WAPE = 1.5
NOTABLE_SHARE = 0.1
_ROUND_OFF = 1e-9


def mostly_zero(actual: Floats) -> bool:
    return len(actual) >= MIN_CHECK_ROWS and bool(np.mean(actual == 0) > 1 / 2)


def find_misleading(
    rows: ModelRows, metrics: dict[str, Metric], levels: dict[str, Ints], *, curved: bool, of_means: bool, least: int
) -> list[Misleading]:
    """`levels` are the segments and the clusters, as codes; `curved` says that the residuals are known to bend."""
    values = {name: metric.value for name, metric in metrics.items() if metric.value is not None}
    if not values.get("rmse"):
        return []
    r2 = _r2(rows, values, levels, curved)
    if mostly_zero(rows.actual) and of_means:  # the other cautions would recommend MAE or WAPE
        return [Misleading("mae", "mostly zero"), *filter(None, [r2])]
    size = np.abs(rows.actual)
    near_zero = size <= NEAR_ZERO * (np.median(size[size > 0]) if size.any() else 0)
    return list(
        filter(None, [_rmse(rows, values, least), r2, _mape(rows, values, near_zero), _smape(rows, values, near_zero)])
    )


def _rmse(rows: ModelRows, values: dict[str, float], least: int) -> Misleading | None:
    ratio = values["rmse"] / values["mae"]
    if ratio < RMSE_TO_MAE:
        return None
    carried = np.cumsum(np.sort(rows.groups.weight * rows.squared)[::-1])
    count = max(int(np.searchsorted(carried, carried[-1] / 2)) + 1, least)
    return Misleading("rmse", "few carry it", count, float(carried[count - 1] / carried[-1]), ratio)


def _r2(rows: ModelRows, values: dict[str, float], levels: dict[str, Ints], curved: bool) -> Misleading | None:
    r2 = values.get("r2", 0)
    if r2 < -_ROUND_OFF:
        return Misleading("r2", "negative")
    if r2 >= POOLED_R2:
        within = {
            name: 1 - values["mse"] / spread for name, codes in levels.items() if (spread := _within(rows, codes))
        }
        name = min(within, key=within.__getitem__, default=None)
        if name is not None and within[name] < r2 / 2:
            return Misleading("r2", "pooled", value=within[name], column=name)
    if r2 >= HIGH_R2 and curved:
        return Misleading("r2", "hides curve")
    return None


def _within(rows: ModelRows, codes: Ints) -> float:
    """The actual's mean squared distance from its level's mean; 0 if the levels are too small to tell."""
    if len(codes) < LEVEL_ROWS * (int(codes.max()) + 1):
        return 0.0
    weight = rows.groups.weight
    distance = rows.actual - divide(sum_by(codes, weight * rows.actual), sum_by(codes, weight))[codes]
    spread = float(rows.groups.mean(distance * distance)[0])
    return spread if spread > _ROUND_OFF * rows.groups.mean(rows.squared)[0] else 0.0


def _mape(rows: ModelRows, values: dict[str, float], near_zero: Bools) -> Misleading | None:
    if zeros := int((rows.actual == 0).sum()):
        return Misleading("mape", "zeros", zeros)
    if "mape" not in values or "wape" not in values:
        return None
    share = float(rows.groups.mean(divide(100 * rows.absolute, np.abs(rows.actual)) * near_zero)[0] / values["mape"])
    if share >= NOTABLE_SHARE:
        return Misleading("mape", "near zero", int(near_zero.sum()), share, NEAR_ZERO)
    if values["mape"] > MAPE_TO_WAPE * values["wape"]:
        return Misleading("mape", "small weigh", value=values["mape"] / values["wape"])
    return None


def _smape(rows: ModelRows, values: dict[str, float], near_zero: Bools) -> Misleading | None:
    candidates = near_zero | (rows.actual * rows.predicted <= 0)
    if not candidates.any() or not values.get("smape"):
        return None
    terms = divide(2 * rows.absolute, np.abs(rows.actual) + np.abs(rows.predicted))
    affected = candidates & (terms > 1)
    share = float(100 * rows.groups.mean(terms * affected)[0] / values["smape"])
    return Misleading("smape", "near zero", int(affected.sum()), share) if share >= NOTABLE_SHARE else None
