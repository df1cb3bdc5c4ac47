"""What was computed from the errors is no feature, and a missed feature is no by-product however large its effect."""

import numpy as np
import pandas as pd
import pytest
from helpers import loaded
from numpy.testing import assert_array_equal
from scipy.stats import norm

BY_PRODUCTS = {
    "standardised": lambda e, sd, y: (e / sd).round(3),
    "the other way round": lambda e, sd, y: -e / sd,
    "probability": lambda e, sd, y: norm.cdf(e / sd).round(2),
    "size": lambda e, sd, y: np.abs(e),
    "square": lambda e, sd, y: e**2,
    "sign": lambda e, sd, y: e > 0,
    "classes": lambda e, sd, y: np.select([e > 2, e < -2], ["under", "over"], "near"),
    "a high actual": lambda e, sd, y: (y > 100) * 1,
}
FEATURES = {
    "flag": lambda rng, n: (rng.random(n) < 0.3) * 1,
    "steps": lambda rng, n: rng.integers(-2, 3, n),
    "two clumps": lambda rng, n: (rng.random(n) < 0.3) + rng.normal(0, 0.05, n),
    "continuous": lambda rng, n: rng.normal(size=n),
}


def examined(table):
    settings = loaded(table, all_features=True).settings
    return [*settings.features, *settings.segments]


@pytest.mark.parametrize("name", BY_PRODUCTS)
def test_a_by_product_is_passed_over(rng, name):
    predicted, sd = rng.uniform(50, 150, 1500), rng.lognormal(1, 0.7, 1500)
    errors = sd * rng.normal(size=1500)
    table = pd.DataFrame({"actual": predicted + errors, "predicted": predicted, "sd": sd}).round(2)
    assert examined(table.assign(x=BY_PRODUCTS[name](errors, sd, predicted + errors))) == ["sd"]


@pytest.mark.parametrize("name", FEATURES)
@pytest.mark.parametrize("effect", [3, 8, 30, 100])
def test_a_missed_feature_is_not(rng, name, effect):
    predicted, x = rng.uniform(50, 150, 1500), FEATURES[name](rng, 1500)
    actual = predicted + effect * (x - x.mean()) + rng.normal(size=1500)
    assert examined(pd.DataFrame({"actual": actual, "predicted": predicted, "x": x})) == ["x"]


def test_whether_there_was_a_claim_is_the_actual(rng):
    amounts = rng.gamma(2, 500, 800) * (rng.random(800) < 0.2)
    table = pd.DataFrame({"actual": amounts, "predicted": rng.uniform(100, 300, 800), "claimed": amounts > 0})
    assert examined(table) == []


def test_unnamed_columns_come_as_a_sample_whatever_the_order(rng):
    rows = 30_000
    table = pd.DataFrame({"actual": rng.normal(size=rows), "predicted": rng.normal(size=rows), "x": rng.random(rows)})
    table = table.assign(g=rng.choice(["a", "b"], rows), resid=table.actual - table.predicted, junk=[[1]] * rows, s=1.5)
    found = loaded(table, ignore="s").data.unnamed
    assert (len(found.rows), list(found.features), list(found.segments)) == (20_000, ["x"], ["g"])
    assert_array_equal(found.features["x"], table.x[found.rows])
    assert_array_equal(np.sort(loaded(table.sort_values("x")).data.unnamed.features["x"]), np.sort(found.features["x"]))


def test_rows_that_tie_are_sampled_alike(rng):
    table = pd.DataFrame({"actual": rng.poisson(1, 60_000), "predicted": 1.0, "x": rng.random(60_000)})
    assert table.actual[loaded(table).data.unnamed.rows].mean() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("values", ["classes", "distances"])
def test_a_by_product_of_any_models_errors_is_passed_over(rng, values):
    actual, first, second = rng.normal(size=(3, 300))
    x = np.where(actual > second, "under", "over") if values == "classes" else np.abs(actual - second)
    table = pd.DataFrame({"actual": actual, "first": first, "second": second, "x": x})
    assert "x" in loaded(table, predicted=["first", "second"], all_features=True).not_examined


def test_the_one_input_of_a_precise_model_is_no_by_product(rng):
    x = rng.permutation(300) / 7
    table = pd.DataFrame({"actual": x**2 + rng.normal(0, 1e-3, 300), "predicted": x**2, "x": x})
    assert examined(table) == ["x"]


def test_a_rounded_copy_of_a_precise_models_actual_is_passed_over_even_below_zero(rng):
    actual = rng.uniform(-500, 500, 300)
    table = pd.DataFrame({"actual": actual, "predicted": actual + rng.normal(0, 2, 300), "x": actual.round()})
    assert loaded(table, all_features=True).not_examined == {"x": "a function of the actual"}


@pytest.mark.parametrize(("rows", "kept"), [(9, ["x"]), (10, [])])
def test_ten_rows_are_needed_to_tell(rng, rows, kept):
    actual, predicted = rng.normal(size=(2, rows))
    assert examined(pd.DataFrame({"actual": actual, "predicted": predicted, "x": actual - predicted})) == kept
