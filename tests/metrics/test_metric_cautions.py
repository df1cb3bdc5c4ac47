"""When a metric is said to mislead, and the figures given for it."""

from dataclasses import astuple

import numpy as np
import pytest
from helpers import loaded
from pytest import approx

from regreport.metrics.cautions import find_misleading
from regreport.metrics.model_rows import ModelRows
from regreport.schema.checks import Metric
from regreport.stats.groups import Groups


def caution(metric, actual, errors, weight=None, levels=None, curved=False, least=1):
    """Why it misleads, the rows at fault, their share, the value and the column."""
    y, e = np.array(actual, dtype=float), np.array(errors, dtype=float)
    given = loaded(actual=y, predicted=y - e, weight=weight)
    rows = ModelRows(given.data, given.data.forecasts[0], Groups.of(given.data.weight), given.settings)
    terms = [abs(e), e**2, abs(y), (y - np.average(y, weights=weight)) ** 2, abs(e / y), abs(e) / (abs(y) + abs(y - e))]
    mae, mse, size, variance, mape, smape = np.average(terms, axis=1, weights=weight)
    values = {"mae": mae, "mse": mse, "rmse": mse**0.5, "r2": 1 - mse / variance}
    values |= {"mape": 100 * mape, "wape": 100 * mae / size, "smape": 200 * smape}
    metrics = {name: Metric(value) for name, value in values.items()}
    found = find_misleading(rows, metrics, levels or {}, curved=curved, least=least, of_means=True)
    return next((astuple(item)[1:] for item in found if item.metric == metric), None)


@pytest.mark.parametrize(
    ("weight", "least", "rows", "share"), [(1, 1, 2, 200 / 317), (1, 5, 5, 302 / 317), (3, 1, 1, 300 / 517)]
)
def test_the_fewest_rows_that_carry_half_of_the_squared_error_are_counted(weight, least, rows, share):
    found = caution("rmse", range(100, 120), [10] * 3 + [1] * 17, [weight] + [1] * 19, least=least)
    ratio = np.sqrt((217 + 100 * weight) * (19 + weight)) / (37 + 10 * weight)
    assert found == approx(("few carry it", rows, share, ratio, ""))


@pytest.mark.parametrize(
    ("rows", "gap", "missed", "curved", "expected"),
    [
        (6, 100, 0.9, False, ("pooled", 0, None, 1 - 0.9**2, "town")),
        (4, 100, 0.9, False, None),  # too few rows in a level
        (6, 100, 0.6, False, None),  # most of R² is left within levels
        (6, 100, 0.6, True, ("hides curve", 0, None, 0, "")),
        (6, 1, 0.9, True, None),  # R² is low anyway
        (6, 1, 2, False, ("negative", 0, None, 0, "")),
    ],
)
def test_r2_is_pooled_if_little_of_it_is_left_within_levels_of_enough_rows(rows, gap, missed, curved, expected):
    town, within = np.repeat([0, 1], rows), np.tile([-2, 2], rows)
    levels = {"parity": np.tile([0, 1], rows) * (gap > 1), "town": town}
    found = caution("r2", 100 + gap * town + within, missed * within, levels=levels, curved=curved)
    assert found == approx(expected)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("metric", "first", "error", "expected"),
    [  # The other nine rows miss 100 by 10.
        ("mape", 2, 6, ("near zero", 1, 3 / 3.9, 0.05, "")),
        ("mape", 2, 0.1, None),
        ("mape", 10, -20, ("small weigh", 0, None, 0.29 / (110 / 910), "")),
        ("smape", 2, -8, ("near zero", 1, (8 / 12) / (8 / 12 + 9 / 19), 0, "")),
        ("smape", 50, 60, ("near zero", 1, 1 / (1 + 9 / 19), 0, "")),  # across 0
        ("smape", 2, -1, None),
        ("smape", 50, -200, None),
    ],
)
def test_percentage_errors_are_cautioned_by_the_share_from_small_actuals(sign, metric, first, error, expected):
    assert caution(metric, sign * np.array([first] + [100] * 9), sign * np.array([error] + [10] * 9)) == approx(
        expected
    )
