import numpy as np
import pytest
from helpers import model_of, values
from pytest import approx
from sklearn import metrics as sk

import regreport


def test_ratio_study_by_arithmetic():
    actual, predicted = np.array([100, 200, 400, 300.0]), np.array([110, 200, 320, 270.0])
    ratios = predicted / actual  # 1.1, 1, 0.8, 0.9
    model = model_of(actual=actual, predicted=predicted, metric_sets=["valuation"])
    prb = np.polyfit(np.log2((actual + predicted / 0.95) / 2), (ratios - 0.95) / 0.95, 1)[0]
    assert values(model, "median_ratio", "cod", "prd", "prb", "ppe10") == approx([0.95, 10 / 0.95, 0.95 / 0.9, prb, 75])


def test_value_bands_show_regressive_valuations(rng):
    actual = rng.lognormal(12, 0.6, 900)
    predicted = actual * (actual / np.exp(12)) ** -0.15 * rng.lognormal(0, 0.05, 900)
    bands = model_of(actual=actual, predicted=predicted, metric_sets=["valuation"])["value_bands"]
    assert sum(band["rows"] for band in bands) == 900
    assert bands[0]["ratio"]["low"] > 1.1 and bands[-1]["ratio"]["high"] < 0.9


@pytest.mark.parametrize("power", [0, 1, 1.3, 2, 3])
def test_deviances_agree_with_scikit_learn(rng, power):
    actual, predicted, weight = rng.gamma(2, 2, (3, 200))
    model = model_of(actual=actual, predicted=predicted, weight=weight, metric_sets=["insurance"], tweedie_power=power)
    expected = [sk.mean_tweedie_deviance(actual, predicted, sample_weight=weight, power=p) for p in (1, 2, power)]
    assert values(model, "poisson_deviance", "gamma_deviance", "tweedie_deviance") == approx(expected)
    assert values(model, "actual_to_expected") == approx([actual @ weight / (predicted @ weight)])


@pytest.mark.parametrize(
    ("actual", "predicted", "undefined"),
    [
        ([0, 1, 2], [1, 1, 2], {"gamma_deviance", "median_ratio"}),
        ([1, 1, 2], [0, 1, 2], {"poisson_deviance", "gamma_deviance", "tweedie_deviance"}),
        ([-1, 1, 2], [1, 1, 2], {"poisson_deviance", "gamma_deviance", "tweedie_deviance", "gini", "median_ratio"}),
    ],
)
def test_domains_are_checked(actual, predicted, undefined):
    metrics = model_of(actual=actual, predicted=predicted, metric_sets=["insurance", "valuation"])["metrics"]
    names = ["poisson_deviance", "gamma_deviance", "tweedie_deviance", "gini", "median_ratio"]
    assert {name for name in names if metrics[name]["value"] is None} == undefined
    assert all("Undefined" in metrics[name]["note"] for name in undefined)


def test_gini_is_the_area_under_the_lorenz_curve(rng):
    predicted, exposure = rng.uniform(0.1, 2, (2, 300))
    actual = rng.poisson(predicted * exposure) / exposure
    order = np.argsort(predicted)
    x, y = (np.append(0, np.cumsum(part[order]) / part.sum()) for part in (exposure, actual * exposure))
    model = model_of(actual=actual, predicted=predicted, weight=exposure, metric_sets=["insurance"])
    assert values(model, "gini") == approx([1 - 2 * np.trapezoid(y, x)])


def test_a_constant_prediction_has_no_gini_even_on_sorted_rows():
    assert values(model_of(actual=[0, 1, 2, 9], predicted=[3] * 4, metric_sets=["insurance"]), "gini") == approx([0])


def test_double_lift_follows_the_right_model(rng):
    right = rng.uniform(1, 3, 4000)
    predicted = {"right": right, "wrong": right * rng.lognormal(0, 0.4, 4000)}
    result = regreport.evaluate(actual=rng.poisson(right), predicted=predicted, metric_sets=["insurance"]).to_dict()
    bands = result["ranking"]["double_lift"]
    assert [band["rows"] for band in bands] == approx([400] * 10, abs=100)  # the edges are round numbers
    assert [band["actual"] for band in bands] == approx([band["predicted"]["right"] for band in bands], rel=0.12)
    assert bands[0]["predicted"]["wrong"] > 1.5 * bands[0]["actual"]


def test_normalised_gini_is_a_share_of_the_best(rng):
    predicted = rng.uniform(0.1, 2, 300)
    actual = rng.gamma(2, predicted)

    def gini(order):
        lorenz = np.append(0, np.cumsum(actual[np.argsort(order)]) / actual.sum())
        return 1 - 2 * np.trapezoid(lorenz, dx=1 / 300)

    model = model_of(actual=actual, predicted=predicted, metric_sets=["insurance"])
    assert values(model, "gini_normalised") == approx([gini(predicted) / gini(actual)])


def test_log_ratio_error_by_arithmetic():
    model = model_of(actual=[100, 100, 100], predicted=[50, 100, 200], metric_sets=["valuation"])
    assert values(model, "log_ratio_error") == approx([100 * 2 * np.log(2) / 3])
