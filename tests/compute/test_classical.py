import numpy as np
import pytest
import statsmodels.api as sm
from helpers import check, model_of
from pytest import approx
from scipy import stats
from simulated import noisy
from statsmodels.stats.diagnostic import acorr_ljungbox, het_breuschpagan, het_white, linear_reset


def test_they_agree_with_plain_statsmodels(rng):
    x = rng.normal(size=(300, 3))
    predicted = x @ [3, 2, 1]
    actual = predicted + 0.03 * predicted**2 + rng.normal(0, np.exp(0.2 * x[:, 0]))
    tests = model_of(actual=actual, predicted=predicted, features=x, weight=rng.uniform(1, 9, 300))["tests"]
    for name, regressors, df in (("breusch_pagan", predicted, 1), ("breusch_pagan_features", x, 3)):
        statistic, p_value, *_ = het_breuschpagan(actual - predicted, sm.add_constant(regressors))
        assert [tests[name][key] for key in ("statistic", "df", "p_value")] == approx([statistic, df, p_value])
    reset = linear_reset(sm.OLS(actual, sm.add_constant(stats.zscore(predicted))).fit(), power=3, use_f=True)
    assert [tests["reset"][key] for key in ("statistic", "df", "p_value")] == approx([reset.fvalue, 2, reset.pvalue])


def test_a_collinear_feature_adds_nothing(rng):
    x = rng.uniform(1, 5, 200)
    data = {"actual": x + rng.normal(0, x), "predicted": x}
    one, two = (
        model_of(**data, features=f)["tests"]["breusch_pagan_features"] for f in (x, np.column_stack([x, 2 * x]))
    )
    assert two == approx(one) and two["df"] == 1


def test_a_disagreement_with_the_check_is_explained(rng):
    half = rng.uniform(0, 2, 500)
    noise = rng.normal(0, 0.3 + half)
    predicted = np.append(half, -half)  # a bow tie, which has no straight-line trend
    model = model_of(actual=predicted + np.tile(noise, 2), predicted=predicted)
    assert check(model, "funnel", "predicted")["status"] == "caution"
    assert "misses what the funnel check finds" in model["tests"]["breusch_pagan"]["note"]


def reported(test):
    return [test["statistic"], test["p_value"]]


@pytest.mark.parametrize("rows_a_day", [1, 3])
def test_the_rest_of_the_table_agrees_too_and_time_sets_the_order(rng, rows_a_day):
    table = noisy(rng, 240).assign(day=rng.permutation(240) // rows_a_day)
    table["actual"] += np.sin(table.day) / 2
    tests, residual = model_of(table, time="day")["tests"], table.actual - table.predicted
    assert reported(tests["white"]) == approx(het_white(residual, sm.add_constant(table.predicted))[:2])
    assert reported(tests["jarque_bera"]) == approx(list(stats.jarque_bera(residual)))
    means = residual.groupby(table.day).mean()
    assert tests["durbin_watson"]["statistic"] == approx((means.diff() ** 2).sum() / (means**2).sum())
    assert reported(tests["ljung_box"]) == approx(list(acorr_ljungbox(means, [10]).iloc[0]))
    assert tests["ljung_box"]["df"] == 10 and bool(tests["ljung_box"]["note"]) == (rows_a_day > 1)


def test_rows_that_lack_a_feature_are_left_out_of_its_test_and_it_is_said(rng):
    table = noisy(rng, 200).assign(a=lambda t: t.a.where(t.index >= 50))
    tests, rows = model_of(table, features=["a", "b"])["tests"], table[50:]
    expected = het_breuschpagan(rows.actual - rows.predicted, sm.add_constant(rows[["a", "b"]]))[:2]
    assert reported(tests["breusch_pagan_features"]) == approx(expected) and "durbin_watson" not in tests
    assert "150 rows" in tests["breusch_pagan_features"]["note"]


@pytest.mark.parametrize(
    ("columns", "name", "reason"),
    [
        ({"predicted": lambda t: t.actual}, "jarque_bera", "perfect"),
        ({"predicted": 55.0}, "breusch_pagan", "prediction is constant"),
        ({"actual": lambda t: t.predicted + np.sign(t.a)}, "white", "of one size"),
        ({"predicted": lambda t: 55 + np.sign(t.a)}, "reset", "distinct predictions"),
        ({"actual": lambda t: t.predicted**3}, "reset", "exactly"),
    ],
)
def test_a_test_that_is_undefined_says_why(rng, columns, name, reason):
    test = model_of(noisy(rng, 60).assign(**columns))["tests"][name]
    assert reported(test) == [None, None] and reason in test["note"]


def classical(predicted, errors, **options):
    predicted = np.asarray(predicted, dtype=float)
    return model_of(actual=predicted + errors, predicted=predicted, **options)["tests"]


def test_three_distinct_predictions_bear_only_a_square(rng):
    predicted, errors = np.repeat([1.0, 2, 5], 10), rng.normal(3, 1, 30)
    expected = linear_reset(sm.OLS(errors, sm.add_constant(predicted)).fit(), power=2, use_f=True)
    reset = classical(predicted, errors)["reset"]
    assert [*reported(reset), reset["df"], reset["df_residual"]] == approx([expected.fvalue, expected.pvalue, 1, 27])


@pytest.mark.parametrize(
    ("predicted", "defined"),
    [
        ([1, 2], []),
        ([1, 2, 4], ["breusch_pagan"]),
        ([1, 2, 4, 8], ["breusch_pagan"]),
        ([1, 2, 4, 4], ["breusch_pagan", "reset"]),
        ([1, 2, 4, 8, 9], ["breusch_pagan", "white", "reset"]),
        ([1, 1, 1, 2, 2, 2], ["breusch_pagan"]),
        ([1, 2, 4, 8, 9, 1e12], ["breusch_pagan"]),
    ],
)
def test_a_test_needs_more_rows_and_distinct_predictions_than_it_has_terms(rng, predicted, defined):
    tests = classical(predicted, rng.normal(size=len(predicted)))
    assert [name for name in ("breusch_pagan", "white", "reset") if tests[name]["p_value"] is not None] == defined


@pytest.mark.parametrize(("periods", "lags"), [(11, None), (12, 2), (29, 5)])
def test_ljung_box_has_a_lag_for_every_five_periods(rng, periods, lags):
    assert classical(np.arange(periods), rng.normal(size=periods), time=np.arange(periods))["ljung_box"]["df"] == lags


def test_equal_errors_equal_means_and_a_constant_feature_leave_nothing_to_test(rng):
    predicted = rng.uniform(0, 1000, 24)
    assert all("of one size" in test["note"] for test in classical(predicted, -0.1).values())
    tests = classical(predicted.round(), np.tile([1, 2], 12), time=np.arange(24) // 2, features=np.ones(24))
    assert "periods that differ" in tests["durbin_watson"]["note"]
    assert "no feature varies" in tests["breusch_pagan_features"]["note"]


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_no_statistic_depends_on_the_unit(rng, unit):
    predicted, errors = rng.uniform(5, 9, 30), -rng.exponential(size=30)
    plain, scaled = ([reported(t) for t in classical(u * predicted, u * errors).values()] for u in (1, unit))
    assert np.array(scaled) == approx(np.array(plain))


def test_a_spread_that_is_the_same_at_every_prediction_has_a_statistic_of_zero():
    assert reported(classical(np.repeat([1, 2, 7], 3), np.tile([0, 1, -3], 3))["breusch_pagan"]) == [0, 1]
