import re

import numpy as np
import pandas as pd
import pytest
from faults import regreport_problems, score
from helpers import check, findings, model_of, problems, values
from pytest import approx
from scenarios import FEATURES, SCENARIOS

import regreport

BY_NAME = {scenario.name: scenario for scenario in SCENARIOS}


def diagnosed(name, rows=2000, seed=0, **options):
    table = BY_NAME[name].table(rows, seed)
    return table, model_of(table, features=FEATURES, segments=["district"], **BY_NAME[name].options, **options)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_a_slice_of_the_simulation(scenario):
    untrue, found, _ = score(scenario, regreport_problems, rows=2000, runs=4)
    assert untrue <= 0.25
    assert scenario.cause is None or found >= 0.75


def test_even_noise_is_no_problem_and_growing_noise_is_a_funnel(rng):
    x = rng.uniform(0, 10, 200)
    assert problems(model_of(actual=2 * x + rng.normal(size=200), predicted=2 * x)) == []
    model = model_of(actual=2 * x + rng.normal(0, 0.2 * x + 0.1), predicted=2 * x)
    assert problems(model) == [("funnel", "predicted")]
    assert "One error margin does not fit all predictions" in check(model, "funnel", "predicted")["summary"]


def test_a_line_through_a_curve_is_a_problem_that_r2_hides(rng):
    x = rng.uniform(0, 10, 200)
    actual = x**2 + rng.normal(size=200)
    model = model_of(actual=actual, predicted=np.polyval(np.polyfit(x, actual, 1), x))
    assert values(model, "r2")[0] > 0.9
    assert problems(model) == [("curvature", "predicted")]
    assert "like a U" in model["checks"][0]["summary"]
    assert any("hides" in caution["text"] for caution in model["cautions"])


@pytest.mark.parametrize(("power", "verdict"), [(1, "is fairly steady instead"), (3, "is not steady either")])
def test_a_funnel_says_whether_the_percentage_error_is_steady(rng, power, verdict):
    predicted = rng.uniform(1, 5, 2000)
    model = model_of(actual=predicted + 0.02 * predicted**power * rng.normal(size=2000), predicted=predicted)
    assert verdict in check(model, "funnel", "predicted")["summary"]


@pytest.mark.parametrize("name", ["hinge beside a twin", "too extreme", "bump", "gappy feature missed"])
def test_the_figures_in_a_finding_can_be_recomputed_from_the_rows(name):
    table, model = diagnosed(name)
    finding = model["checks"][0]
    places = re.findall(r" is ([^,]+), the model (under|over)-predicts by ([\d.]+)", finding["summary"])
    assert len(places) >= 2
    for label, direction, size in places:
        cuts = [float(cut) for cut in re.findall(r"-?[\d.]+", label)]
        low, high = (-np.inf, *cuts) if "below" in label else (*cuts, np.inf)[:2]
        rows = table[table[finding["on"]].between(low, high, "left")]
        expected = (rows.actual - rows.predicted).mean()
        assert float(size) * (1 if direction == "under" else -1) == approx(expected, rel=0.006)


def test_correlated_columns_fold_under_one_finding():
    _, model = diagnosed("hinge beside a twin")
    assert findings(model) == [("curvature", "age")]
    echo = check(model, "slope", "twin")
    assert echo["status"] == "problem" and echo["echo_of"] == {"kind": "curvature", "on": "age"}
    assert "echoes the curvature finding on age" in echo["summary"]


def test_two_causes_stay_two_findings_in_order_of_size(rng):
    x = pd.DataFrame(rng.normal(size=(3000, 3)), columns=list("abc"))
    model = model_of(actual=5 * x.c + 0.3 * x.a + 0.6 * x.b + rng.normal(size=3000), predicted=5 * x.c, features=x)
    assert findings(model) == [("slope", "b"), ("slope", "a")]
    # Without b's pattern, the variance falls from 1.45 to 1.09.
    assert check(model, "slope", "b")["gain"] == approx(1 - (1.09 / 1.45) ** 0.5, abs=0.02)
    assert check(model, "slope", "b")["effect"] == approx(0.36 / 1.45, abs=0.04)


def test_a_bias_that_one_level_causes_is_its_echo(rng):
    segment, predicted = rng.choice(list("abcd"), 2000), rng.uniform(0, 30, 2000)
    model = model_of(
        actual=predicted + 2 * (segment == "c") + rng.normal(size=2000), predicted=predicted, segments=segment
    )
    assert findings(model) == [("segment", "segment")] and ("bias", None) in problems(model)
    assert [level["label"] for level in model["segments"]["segment"] if level["flagged"]] == ["c"]
    assert [p["label"] for p in model["control_charts"]["segment"]["points"] if p["label"]] == ["c"]


def test_pass_needs_enough_rows_and_small_faults_are_minor(rng):
    def status(rows, bend):
        x = rng.uniform(-2, 2, rows)
        return check(
            model_of(actual=50 + x + bend * x**2 + rng.normal(size=rows), predicted=50 + x), "curvature", "predicted"
        )["status"]

    assert [status(40, 0), status(5000, 0), status(100_000, 0.04)] == ["inconclusive", "pass", "minor"]


def test_thresholds_can_be_changed():
    _, model = diagnosed("spread by a feature", thresholds={"spread_ratio": 10})
    assert check(model, "funnel", "age")["status"] == "minor"


def test_a_bias_in_the_total_matters_even_when_noise_dwarfs_it(rng):
    predicted = rng.uniform(0.05, 0.15, 200_000)
    bias = check(model_of(actual=rng.poisson(1.1 * predicted), predicted=predicted), "bias")
    assert bias["status"] == "problem" and bias["effect"] < 0.002


def test_small_and_missing_levels(rng):
    segment = ["big"] * 100 + [None] * 50 + ["tiny"] * 5
    predicted = rng.uniform(0, 9, 155)
    levels = model_of(actual=predicted + rng.normal(size=155), predicted=predicted, segments=segment)["segments"][
        "segment"
    ]
    assert [(level["label"], level["rows"], level["judged"]) for level in levels] == [
        ("big", 100, True),
        ("tiny", 5, False),
        ("(missing)", 50, True),
    ]


def test_control_limits_widen_when_all_levels_differ(rng):
    segment, predicted = np.repeat(np.arange(100), 60), rng.uniform(0, 30, 6000)
    model = model_of(
        actual=predicted + rng.normal(0, 0.5, 100)[segment] + rng.normal(size=6000),
        predicted=predicted,
        segments=segment,
    )
    assert 0.1 < model["control_charts"]["segment"]["overdispersion"] < 0.3
    assert problems(model)[0] == ("segment", "segment")


def test_rows_that_lack_a_feature_are_checked_as_a_group(rng):
    x, predicted = np.where(rng.random(1000) < 0.2, np.nan, rng.normal(size=1000)), rng.uniform(0, 30, 1000)
    model = model_of(actual=predicted + np.isnan(x) + rng.normal(size=1000), predicted=predicted, features=x)
    assert findings(model) == [("segment", "x1")] and "x1 is missing" in model["checks"][0]["summary"]


def test_a_pocket_is_a_readable_rule():
    table, model = diagnosed("corner")
    assert findings(model)[0] == ("pocket", None)
    cut, rows = re.search(
        r"garden is 1 and spare is ([\d.]+) or more \((\d+) rows\), the model under-predicts",
        model["checks"][0]["summary"],
    ).groups()
    assert (
        float(cut) == approx(0.5, abs=0.25) and int(rows) == ((table.garden == 1) & (table.spare >= float(cut))).sum()
    )


def test_gross_errors_stay_in_the_metrics_and_hide_no_pattern():
    table, model = diagnosed("hinge behind typos")
    squares = (table.actual - table.predicted) ** 2
    assert findings(model) == [("curvature", "age"), ("outliers", None)]
    assert values(model, "mse") == approx([squares.mean()])
    assert model["without_gross"]["rmse"]["value"] == approx(squares[3:].mean() ** 0.5)
    assert {miss["row"] for miss in model["largest_misses"] if miss["gross"]} == {1, 2, 3}


def test_a_level_that_is_far_off_is_a_segment_and_no_outliers(rng):
    segment, predicted = np.repeat(["usual", "odd"], [970, 30]), rng.uniform(0, 99, 1000)
    model = model_of(
        actual=predicted + 30 * (segment == "odd") + rng.normal(size=1000), predicted=predicted, segments=segment
    )
    assert findings(model) == [("segment", "segment")]


def test_row_order_is_never_time():
    table = BY_NAME["step in time"].table(2000, 0).sort_values("week")
    assert not {c["kind"] for c in model_of(table)["checks"]} & {"drift", "autocorrelation"}


def test_persistent_errors_are_measured_and_widen_the_intervals():
    table, model = diagnosed("persistent errors")
    assert check(model, "autocorrelation", "week")["effect"] == approx(0.8, abs=0.05)
    with_time, without = (m["metrics"]["bias"] for m in (model, model_of(table)))
    # The standard error of an AR(1) mean is √((1 + ρ) / (1 − ρ)) = 3 times as large.
    assert (with_time["high"] - with_time["low"]) / (without["high"] - without["low"]) == approx(3, rel=0.3)


def test_drift_is_found_in_a_few_long_series(rng):
    series, week = np.repeat(np.arange(4), 300), np.tile(np.arange(300), 4)
    predicted = rng.uniform(0, 30, 1200)
    model = model_of(
        actual=predicted + (week - 150) / 150 + rng.normal(size=1200), predicted=predicted, time=week, cluster=series
    )
    assert findings(model) == [("drift", "time")]


def test_a_model_no_better_than_a_constant(rng):
    actual = rng.normal(size=500)
    assert check(model_of(actual=actual, predicted=rng.permutation(actual)), "baseline")["status"] == "problem"
    assert check(model_of(actual=actual, predicted=np.zeros(500)), "baseline")["status"] == "problem"
    assert check(model_of(actual=actual, predicted=actual + rng.normal(0, 0.3, 500)), "baseline")["status"] == "pass"


def test_a_constant_prediction_skips_its_checks_and_renders():
    report = regreport.evaluate(actual=[1, 2, 3], predicted=[2, 2, 2])
    model = report.to_dict()["models"]["predicted"]
    assert values(model, "r2") == [0]
    assert all("constant" in check(model, kind, "predicted")["summary"] for kind in ("slope", "curvature", "funnel"))
    assert "No check could run" in report.to_html()


@pytest.mark.parametrize("spoil", [lambda y: y, lambda y: y * 0.1 / 0.1 + 1e-3 - 1e-3, lambda y: y.astype(np.float32)])
def test_round_off_is_a_perfect_fit(rng, spoil):
    actual = np.append(0, rng.lognormal(3, 1, 300))
    model = model_of(actual=actual, predicted=spoil(actual))
    assert values(model, "smape") == approx([0], abs=1e-4)
    assert {c["status"] for c in model["checks"]} == {"skipped"} and "leak" in model["verdict"]


@pytest.mark.parametrize("change", [lambda v: v * 1e6, lambda v: v * 1e-6, lambda v: v + 1e9, lambda v: v * 1.8])
def test_units_change_no_status_and_no_statistic(change):
    table, model = diagnosed("hinge beside a twin", rows=600)
    table[["actual", "predicted", "size"]] = change(table[["actual", "predicted", "size"]])
    table["age"] = 1.7e18 + table.age * 1e15
    changed = model_of(table, features=FEATURES, segments=["district"])
    for before in model["checks"]:
        after = check(changed, before["kind"], before["on"])
        assert after["status"] == before["status"]
        assert all((after[key] or 0) == approx(before[key] or 0, rel=1e-3, abs=1e-6) for key in ("p_value", "effect"))
    assert [t["statistic"] for t in changed["tests"].values()] == approx(
        [t["statistic"] for t in model["tests"].values()], rel=1e-4
    )


def test_weights_reach_the_checks(rng):
    predicted, heavy = rng.uniform(0, 30, 4000), np.arange(4000) % 2 == 0
    actual = predicted + np.where(heavy, 0.5, -0.5) + rng.normal(size=4000)
    assert problems(model_of(actual=actual, predicted=predicted)) == []
    model = model_of(actual=actual, predicted=predicted, weight=np.where(heavy, 20, 1))
    assert problems(model) == [("bias", None)]
    assert np.mean(model["profiles"][0]["curve"]["y"]) == approx(0.5 * 19 / 21, abs=0.1)


def test_a_row_that_is_most_of_the_squared_error_is_gross_even_in_a_long_tail(rng):
    predicted, noise = rng.uniform(0, 99, 400), rng.standard_t(2.5, 400).clip(-12, 12)
    noise[17] = 45
    model = model_of(actual=predicted + noise, predicted=predicted)
    assert check(model, "outliers")["status"] == "problem" and "row 18" in check(model, "outliers")["summary"]
