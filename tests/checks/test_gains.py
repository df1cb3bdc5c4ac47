"""A promised gain is the fall in the page's own RMSE that the correction would bring on new rows."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, findings, model_of
from pytest import approx
from simulated import noisy, prices


def fall(residual, correction):
    return 1 - np.sqrt(np.mean((residual - correction) ** 2) / np.mean(residual**2))


def with_towns(table, rng):
    return table.assign(town=rng.choice(list("wxyz"), len(table)), day=range(len(table)))


@pytest.mark.parametrize(
    ("finding", "pattern", "options"),
    [
        (("bias", None), lambda t: -0.8 + 0 * t.a, {}),
        (("slope", "predicted"), lambda t: 0.1 * (t.predicted - 55), {}),
        (("curvature", "predicted"), lambda t: np.cos((t.predicted - 40) * np.pi / 7.5), {}),
        (("segment", "town"), lambda t: 2.0 * (t.town == "w"), {"segments": "town"}),
        (("drift", "day"), lambda t: (t.day - 1000) / 700, {"time": "day"}),
        (("pocket", None), lambda t: 3.0 * (t.a > 0) * (t.b > 0), {"features": ["a", "b"]}),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_the_gain_is_what_the_true_correction_brings(rng, finding, pattern, options):
    table = with_towns(noisy(rng, 2000), rng)
    table["actual"] += pattern(table)
    model = model_of(table, **options)
    assert findings(model)[0] == finding
    assert check(model, *finding)["gain"] == approx(fall(table.actual - table.predicted, pattern(table)), abs=0.025)


def test_a_gain_is_not_fitted_in_sample():
    promised, fresh, in_sample = [], [], []
    for rng in map(np.random.default_rng, range(4)):
        table, new = (noisy(rng, 2000).assign(town=np.arange(2000) % 100) for _ in range(2))
        offsets = rng.normal(0, 0.4, 100)
        for rows in (table, new):
            rows["actual"] += offsets[rows.town]
        promised.append(check(model_of(table, segments="town"), "segment", "town")["gain"])
        means = (table.actual - table.predicted).groupby(table.town).transform("mean")
        shrunk = means * 0.16 / (0.16 + 1 / 20)
        fresh.append(fall(new.actual - new.predicted, shrunk))
        in_sample.append(fall(table.actual - table.predicted, means))
    assert np.mean(promised) == approx(np.mean(fresh), abs=0.012)
    assert np.mean(in_sample) > np.mean(fresh) + 0.03


def test_a_gain_is_a_share_of_the_rmse_that_has_the_gross_errors_in_it(rng):
    table = noisy(rng, 1000)
    table.loc[:1, "a"] = 0
    table["actual"] += 2 * table.a + 900 * (table.index < 2)
    slope = check(model_of(table, features="a"), "slope", "a")
    assert slope["gain"] == approx(fall(table.actual - table.predicted, 2 * table.a), rel=0.3)
    assert "less than 0.5%, since RMSE includes the gross errors" in slope["summary"]


def test_a_gain_on_a_relative_scale_is_still_in_the_targets_unit(rng):
    table = with_towns(prices(rng, 3000), rng)
    off = 0.25 * table.predicted * ((table.town == "w") * 1.0 - (table.town == "x"))
    table["actual"] += off
    model = model_of(table, segments="town")
    assert model["scale"]["kind"] == "relative"
    assert check(model, "segment", "town")["gain"] == approx(fall(table.actual - table.predicted, off), abs=0.02)


def test_a_bias_that_is_a_factor_is_corrected_as_one(rng):
    table = prices(rng, 2000).assign(actual=lambda t: 1.2 * t.actual)
    expected = fall(table.actual - table.predicted, 0.2 * table.predicted)
    model = model_of(table)
    assert findings(model) == [("bias", None)] and check(model, "bias")["gain"] == approx(expected, abs=0.02)


def test_a_bias_and_a_slope_each_promise_only_their_own_part(rng):
    table = noisy(rng, 2000)
    table["actual"] += 1 + 1.5 * table.a
    model, residual = model_of(table, features="a"), table.actual - table.predicted
    assert findings(model) == [("bias", None), ("slope", "a"), ("headroom", None)]
    gains = [check(model, *finding)["gain"] for finding in findings(model)]
    assert gains[:2] == approx([fall(residual, part) for part in (1, 1.5 * table.a)], abs=0.03)
    # Trees follow a straight line only roughly, so they gain most of what the true correction would, and no more.
    assert 0.9 < gains[2] / fall(residual, 1 + 1.5 * table.a) <= 1


def test_a_gain_honours_weights(rng):
    table = noisy(rng, 2000).assign(w=lambda t: np.where(t.b > 0, 9.0, 1.0))
    table["actual"] += (table.b > 0) * 1.0
    residual, root = table.actual - table.predicted, table.w**0.5
    assert check(model_of(table, weight="w"), "bias")["gain"] == approx(fall(root * residual, root * 0.9), abs=0.02)


def test_a_gain_is_not_undone_by_predictions_near_zero_on_a_relative_scale():
    rng = np.random.default_rng(1)
    size = rng.lognormal(0, 0.6, 4000)
    truth = 100 * size**1.7
    actual = truth * rng.lognormal(-0.02, 0.2, 4000)
    predicted = np.polyval(np.polyfit(size, actual, 1), size)  # below 0 for the smallest
    model = model_of(pd.DataFrame({"actual": actual, "predicted": predicted}), scale="relative")
    assert check(model, "curvature", "predicted")["gain"] == approx(
        fall(actual - predicted, truth - predicted), abs=0.1
    )


def test_a_step_in_the_last_period_promises_most_of_what_removing_it_brings(rng):
    month, predicted = np.arange(2400) % 12, rng.normal(100, 20, 2400)
    step = 2.0 * (month == 11)
    errors = step + rng.normal(size=2400)
    model = model_of(pd.DataFrame({"actual": predicted + errors, "predicted": predicted, "month": month}), time="month")
    found = check(model, "drift", "month")
    assert found["status"] == "problem" and fall(errors, step) / 2 < found["gain"] <= fall(errors, step)
