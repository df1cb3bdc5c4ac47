import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import model_of, values
from hypothesis import given, settings
from hypothesis import strategies as st
from intervals import NOISE, coverage
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

import regreport


def cautions(model):
    return {caution["metric"]: caution["text"] for caution in model["cautions"]}


def test_one_large_error_lifts_rmse_above_mae():
    model = model_of(actual=[11, 21, 31, 41, 60], predicted=[10, 20, 30, 40, 50])
    assert values(model, "mae", "rmse", "median_ae", "max_error") == approx([2.8, (104 / 5) ** 0.5, 1, 10])
    assert round(values(model, "rmse")[0], 2) == 4.56
    assert "1 of 5 rows carries 96% of the squared error" in cautions(model)["rmse"]


@pytest.mark.parametrize("weighted", [False, True])
def test_metrics_agree_with_scikit_learn(rng, weighted):
    predicted = rng.uniform(5, 20, 300)
    actual = predicted + rng.normal(0.2, 1, 300)
    weight = rng.uniform(0.1, 5, 300) if weighted else None
    model = model_of(actual=actual, predicted=predicted, weight=weight, n_features=4)
    functions = [
        sk.mean_absolute_error,
        sk.mean_squared_error,
        sk.root_mean_squared_error,
        sk.r2_score,
        sk.median_absolute_error,
    ]
    expected = [function(actual, predicted, sample_weight=weight) for function in functions]
    assert values(model, "mae", "mse", "rmse", "r2", "median_ae") == approx(expected)
    error = np.abs(actual - predicted)
    assert values(model, "adjusted_r2", "mape", "smape", "wape", "bias") == approx(
        [
            1 - (1 - expected[3]) * 299 / 295,
            100 * sk.mean_absolute_percentage_error(actual, predicted, sample_weight=weight),
            np.average(200 * error / (actual + predicted), weights=weight),
            100 * np.average(error, weights=weight) / np.average(actual, weights=weight),
            np.average(actual - predicted, weights=weight),
        ]
    )
    assert "training rows" in model["metrics"]["adjusted_r2"]["note"]


def test_the_mean_is_scored_beside_the_model():
    baseline = regreport.evaluate(actual=[1, 2, 6], predicted=[1, 2, 5]).to_dict()["mean_baseline"]
    assert [baseline[name]["value"] for name in ("mae", "mse", "r2", "bias")] == approx([2, 14 / 3, 0, 0])


def test_mape_is_undefined_with_a_zero_actual():
    model = model_of(actual=[0, 10, 20], predicted=[1, 11, 18])
    assert values(model, "mape", "mape_nonzero", "wape") == approx([None, 10, 40 / 3])
    assert "2 of 3 rows" in model["metrics"]["mape_nonzero"]["note"]
    assert "Quote WAPE" in cautions(model)["mape"]


def test_mape_of_negative_actuals():
    assert values(model_of(actual=[-100, 200], predicted=[-110, 180]), "mape") == approx([10])


@pytest.mark.parametrize("actual", [[0.1, 0.1, 0.1], [0.3, 0.1 + 0.2, 0.3]])
def test_r2_of_a_constant_actual_is_undefined(actual):
    r2 = model_of(actual=actual, predicted=[0.1, 0.1, 0.2])["metrics"]["r2"]
    assert r2["value"] is None and "constant" in r2["note"]


@pytest.mark.parametrize(("n_features", "reason"), [(2, "at least 4 rows"), (None, "--n-features")])
def test_adjusted_r2_says_why_it_is_undefined(n_features, reason):
    metric = model_of(actual=[1, 2, 4], predicted=[1, 2, 3], n_features=n_features)["metrics"]["adjusted_r2"]
    assert metric["value"] is None and reason in metric["note"]


def test_positive_bias_is_under_prediction():
    bias = model_of(actual=[10, 20], predicted=[8, 18])["metrics"]["bias"]
    assert bias["value"] == 2 and "under-predicts" in bias["note"]


def test_no_caution_on_ordinary_data(rng):
    predicted = rng.uniform(50, 100, 500)
    assert cautions(model_of(actual=predicted + rng.normal(size=500), predicted=predicted)) == {}


def test_cautions_on_negative_r2_and_small_actuals(rng):
    actual = np.append(rng.uniform(9, 11, 50), [0.01] * 3)
    found = cautions(model_of(actual=actual, predicted=actual + 5))
    assert "negative" in found["r2"] and "3 rows whose actual is near 0" in found["mape"] and "3 rows" in found["smape"]


def test_symmetric_errors_get_students_interval():
    residual = np.array([-3.0, -1, 0, 1, 3]) + 0.5
    bias = model_of(actual=residual + np.arange(5), predicted=np.arange(5))["metrics"]["bias"]
    assert (bias["low"], bias["high"]) == approx(tuple(stats.ttest_1samp(residual, 0).confidence_interval()))


def test_clustered_interval_agrees_with_statsmodels(rng):
    cluster = np.repeat(np.arange(30), 10)
    error = np.abs(rng.normal(size=30)[cluster] + rng.normal(size=300))
    fit = sm.OLS(error, np.ones(300)).fit(cov_type="cluster", cov_kwds={"groups": cluster})
    mae = model_of(actual=error + np.arange(300), predicted=np.arange(300), cluster=cluster)["metrics"]["mae"]
    assert mae["high"] == approx(error.mean() * np.exp(stats.t.ppf(0.975, 29) * fit.bse[0] / error.mean()))


@pytest.mark.parametrize(("noise", "rows", "least"), [("normal", 200, 0.92), ("t(5)", 500, 0.89)])
def test_intervals_cover_the_truth(noise, rows, least):
    # 800 runs leave a standard error of 0.8 points; the benchmark has the sharper figures.
    assert all(least <= share <= 0.975 for share in coverage(NOISE[noise], rows, 800).values())


def test_a_levels_metrics_are_those_of_its_rows(rng):
    table = pd.DataFrame(
        {"predicted": rng.uniform(5, 9, 200), "s": rng.choice(list("abc"), 200), "w": rng.uniform(1, 3, 200)}
    )
    table["actual"] = table.predicted + rng.normal(size=200)
    options = {"weight": "w", "metric_sets": ["valuation", "insurance"]}
    for level in model_of(table, segments=["s"], **options)["segments"]["s"]:
        alone = model_of(table[table.s == level["label"]], **options)["metrics"]
        for name, metric in level["metrics"].items():
            assert metric | {"note": None} == approx(alone[name] | {"note": None}), name


@settings(max_examples=25)
@given(seed=st.integers(0, 999), rows=st.integers(3, 60), factor=st.sampled_from([1e-3, 7, 1e5]))
def test_every_metric_ignores_row_order_and_the_scale_of_the_weights(seed, rows, factor):
    rng = np.random.default_rng(seed)
    actual, predicted, weight = rng.uniform(1, 9, (3, rows)).round(1)
    order, sets = rng.permutation(rows), ["valuation", "insurance"]
    first = model_of(actual=actual, predicted=predicted, weight=weight, metric_sets=sets)["metrics"]
    second = model_of(actual=actual[order], predicted=predicted[order], weight=weight[order] * factor, metric_sets=sets)
    for name, metric in first.items():
        assert second["metrics"][name] == approx(metric, abs=1e-9) or second["metrics"][name] == approx(metric), name
        assert metric["low"] is None or metric["low"] - 1e-9 <= metric["value"] <= metric["high"] + 1e-9, name


def test_whole_weights_count_like_repeated_rows(rng):
    actual, predicted = rng.uniform(1, 9, (2, 40))
    weight, sets = rng.integers(1, 4, 40), ["valuation", "insurance"]
    weighted = model_of(actual=actual, predicted=predicted, weight=weight, metric_sets=sets)
    repeated = model_of(actual=actual.repeat(weight), predicted=predicted.repeat(weight), metric_sets=sets)
    assert values(weighted, *weighted["metrics"]) == approx(values(repeated, *weighted["metrics"]))


def test_rmsle(rng):
    actual, predicted = rng.poisson(3, 200), rng.uniform(0, 6, 200)
    expected = np.sqrt(np.mean(np.log((1 + actual) / (1 + predicted)) ** 2))
    assert values(model_of(actual=actual, predicted=predicted), "rmsle") == approx([expected])
    assert values(model_of(actual=actual, predicted=predicted - 1), "rmsle") == [None]


def test_folds_get_metrics_and_rules_and_change_no_check(rng):
    predicted, fold = rng.uniform(0, 20, 400), np.arange(400) % 4
    table = {"actual": predicted + rng.normal(0, 1 + 2 * (fold == 3)), "predicted": predicted}
    report = regreport.evaluate(**table, fold=fold, require=["mae <= 1.5 for each fold"])
    model, errors = report.to_dict()["models"]["predicted"], abs(table["actual"] - predicted)
    assert [values(level, "mae")[0] for level in model["segments"]["fold"]] == approx(errors.reshape(-1, 4).mean(0))
    assert model["checks"] == model_of(**table)["checks"]
    assert "In 1 of 4 levels of fold" in report.result.requirements[0].detail
