"""Funnels, long tails and gross errors."""

import numpy as np
import pytest
from helpers import check, findings, model_of, problems, values
from pytest import approx
from scipy import stats
from simulated import diagnosed, noisy, prices, rows_in


def test_thresholds_can_be_changed():
    _, model = diagnosed("spread by a feature", thresholds={"spread_ratio": 10})
    assert check(model, "funnel", "age")["status"] == "minor"


def test_gross_errors_stay_in_the_metrics_and_hide_no_pattern():
    table, model = diagnosed("hinge behind typos")
    squares = (table.actual - table.predicted) ** 2
    assert findings(model) == [("curvature", "age"), ("outliers", None)]
    assert values(model, "mse") == approx([squares.mean()])
    assert model["without_gross"]["rmse"]["value"] == approx(squares[3:].mean() ** 0.5)
    assert {miss["row"] for miss in model["largest_misses"] if miss["gross"]} == {1, 2, 3}


def test_even_noise_is_no_problem_and_growing_noise_is_a_caution(rng):
    x = rng.uniform(0, 10, 200)
    assert not model_of(actual=2 * x + rng.normal(size=200), predicted=2 * x)["tally"].keys() & {"problem", "caution"}
    model = model_of(actual=2 * x + rng.normal(0, 0.2 * x + 0.1), predicted=2 * x)
    funnel = check(model, "funnel", "predicted")
    assert problems(model) == [] and funnel["status"] == "caution"
    assert "spread of the errors changes" in model["verdict"] and "Breusch–Pagan" in funnel["summary"]


@pytest.mark.parametrize(("power", "steady"), [(1, True), (3, False)])
def test_a_funnel_says_whether_the_percentage_error_is_steady(rng, power, steady):
    predicted = rng.uniform(1, 5, 2000)
    model = model_of(actual=predicted + 0.02 * predicted**power * rng.normal(size=2000), predicted=predicted)
    assert ("fairly steady" in check(model, "funnel", "predicted")["summary"]) == steady


@pytest.mark.parametrize(("miss", "status", "gross_rows"), [(25, "caution", 0), (400, "problem", 1)])
def test_only_a_miss_that_stands_apart_from_a_long_tail_is_gross(rng, miss, status, gross_rows):
    predicted, noise = rng.uniform(0, 99, 400), rng.standard_t(2.5, 400).clip(-12, 12)
    noise[17] = miss
    model = model_of(actual=predicted + noise, predicted=predicted, scale="absolute")
    assert (check(model, "outliers")["status"], model["gross_rows"]) == (status, gross_rows)
    assert " 18" in check(model, "outliers")["summary"]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_funnel_names_its_wide_end_first_with_widths_from_the_rows(rng, sign):
    table = noisy(rng, 1500)
    table["actual"] = table.predicted + (2 + sign * table.a) * rng.normal(size=1500)
    funnel = check(model_of(table, features="a"), "funnel", "a")
    wide, narrow = (table[rows_in(table, place)] for place in funnel["places"])
    assert sign * wide.a.mean() > 0.7 and sign * narrow.a.mean() < -0.7
    widths = [(rows.actual - rows.predicted).abs().mean() for rows in (wide, narrow)]
    assert funnel["effect"] == approx(widths[0] / widths[1], rel=0.06)
    # The mean size of 300 normal errors is known to 4.4%.
    assert np.log(funnel["effect_high"] / funnel["effect"]) == approx(1.645 * 0.044 * 2**0.5, rel=0.25)


@pytest.mark.parametrize(("factor", "word"), [(3, "wider"), (1 / 3, "narrower")])
def test_a_funnel_names_the_level_that_differs(rng, factor, word):
    table = noisy(rng, 1200).assign(town=np.arange(1200) % 12)
    table["actual"] += (table.town == 5) * (factor - 1) * (table.actual - table.predicted)
    funnel = check(model_of(table, segments="town"), "funnel", "town")
    assert funnel["title"] == f"Errors are {word} where town is “5”" and funnel["effect"] == approx(3, rel=0.3)


def test_a_funnel_that_another_column_explains_is_its_echo(rng):
    table = noisy(rng, 2000).assign(b=lambda t: t.a + 0.6 * t.b)
    table["actual"] = table.predicted + np.exp(table.a + 0.5 * table.c) * rng.normal(size=2000)
    model = model_of(table, features=["b", "c", "a"], scale="absolute")
    funnels = [(c["on"], c["echo_of"]) for c in model["checks"] if (c["kind"], c["status"]) == ("funnel", "caution")]
    assert funnels == [("a", None), ("c", None), ("b", {"kind": "funnel", "on": "a"})]


def test_a_pattern_in_the_mean_is_no_funnel(rng):
    table = noisy(rng, 1000).assign(actual=lambda t: t.actual + (t.predicted - 55) ** 3 / 300)
    assert check(model_of(table), "funnel", "predicted")["status"] == "pass"


@pytest.mark.parametrize(("quantiles", "status"), [((0.1, 0.9), "minor"), ((0.5,), "caution")])
def test_a_funnel_is_expected_of_a_model_that_states_its_spread(rng, quantiles, status):
    table = prices(rng, 500)
    quantiles = {level: table.predicted * stats.gamma.ppf(level, 100, scale=0.01) for level in quantiles}
    assert check(model_of(table, predicted="predicted", quantiles=quantiles), "funnel", "predicted")["status"] == status


def test_gross_errors_are_counted_and_their_share_is_that_of_the_squared_error(rng):
    table = noisy(rng, 500)
    table.loc[[9, 4], "actual"] += [-45, 30]
    model, squares = model_of(table), (table.actual - table.predicted) ** 2
    outliers = check(model, "outliers")
    assert (
        outliers["effect"] == approx(squares[[9, 4]].sum() / squares.sum()) and "rows 10 and 5" in outliers["summary"]
    )
    assert f"RMSE would be {squares.drop([9, 4]).mean() ** 0.5:#.3g} instead" in outliers["summary"]
    assert check(model_of(table, thresholds={"outlier_share": 0.95}), "outliers")["status"] == "minor"


@pytest.mark.parametrize(("value", "is_code"), [(999, True), (731, False)])
def test_a_gross_value_of_nines_is_called_a_code(rng, value, is_code):
    table = noisy(rng, 300)
    table.loc[[3, 8], "actual"] = value
    assert ("looks like a code" in check(model_of(table, not_missing=value), "outliers")["summary"]) == is_code


def test_a_natural_tail_is_a_caution_and_no_row_is_set_aside(rng):
    table = noisy(rng, 3000).assign(actual=lambda t: t.predicted + rng.lognormal(0, 1.2, 3000) - np.exp(0.72))
    model = model_of(table)
    assert (check(model, "outliers")["status"], model["gross_rows"], problems(model)) == ("caution", 0, [])


@pytest.mark.parametrize(("priced_in", "gross_rows"), [(True, 0), (False, 20)])
def test_rare_losses_that_the_predictions_allow_for_are_not_gross(rng, priced_in, gross_rows):
    table = noisy(rng, 1000)
    table["actual"] += 100 * (table.index < 20) - 2 * priced_in
    model = model_of(table)
    assert model["gross_rows"] == gross_rows and ("bias", None) not in problems(model)


@pytest.mark.parametrize(("signs", "gross"), [([1], False), ([1, -1], True)])
def test_far_misses_in_one_direction_that_gather_along_a_feature_are_a_pattern(rng, signs, gross):
    table = noisy(rng, 600)
    table["actual"] += 40 * (table.a > 0.92) * rng.choice(signs, 600)
    model = model_of(table, features="a")
    assert model["gross_rows"] == gross * (table.a > 0.92).sum()
    assert findings(model)[0] == (("outliers", None) if gross else ("curvature", "a"))


def test_the_claims_among_mostly_zeros_are_not_gross(rng):
    predicted = rng.uniform(9, 11, 1000)
    model = model_of(actual=(rng.random(1000) < 0.04) * rng.normal(250, 20, 1000), predicted=predicted / 100)
    assert model["gross_rows"] == 0 and ("bias", None) in problems(model)


@pytest.mark.parametrize("bias", [1, -1])
def test_gross_errors_in_both_directions_hide_no_bias(rng, bias):
    table = noisy(rng, 400)
    table["actual"] += bias
    table.loc[:5, "actual"] += [500, -600, 700, -800, 900, -750]
    model = model_of(table)
    assert model["gross_rows"] == 6 and ("bias", None) in findings(model)


def test_a_bow_tie_is_found_in_under_a_hundred_rows(rng):
    predicted = np.linspace(40, 70, 90)
    actual = predicted + (0.1 + abs(predicted - 55) / 10) * rng.choice([-1, 1], 90) * rng.uniform(0.5, 1.5, 90)
    assert check(model_of(actual=actual, predicted=predicted), "funnel", "predicted")["status"] == "caution"


def test_a_spread_that_widens_twice_is_found_from_a_hundred_rows(rng):
    predicted, width = np.linspace(40, 70, 180), np.interp(np.arange(180), [0, 27, 90, 153, 180], [0, 1, 0.4, 1, 0])
    actual = predicted + width * rng.choice([-1, 1], 180) * rng.uniform(0.5, 1.5, 180)
    assert check(model_of(actual=actual, predicted=predicted), "funnel", "predicted")["p_value"] < 1e-4


def test_a_funnel_along_a_feature_of_two_values(rng):
    table = noisy(rng, 300).assign(a=np.arange(300) % 2, actual=lambda t: t.actual + 2 * t.a * (t.actual - t.predicted))
    assert check(model_of(table, features="a"), "funnel", "a")["effect"] == approx(3, rel=0.25)


def test_a_wide_level_is_named_before_a_narrow_one(rng):
    table = noisy(rng, 1200).assign(town=np.arange(1200) % 6)
    table["actual"] = table.predicted + np.array([1, 0.1, 1, 2.2, 1, 1])[table.town] * rng.normal(size=1200)
    assert check(model_of(table, segments="town"), "funnel", "town")["title"] == "Errors are wider where town is “3”"
