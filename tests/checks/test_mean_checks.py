"""Patterns in the mean residual, and which of them explain which others."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, findings, model_of, problems, values
from pytest import approx
from scipy import stats
from simulated import diagnosed, noisy, rows_in

import regreport


def test_a_line_through_a_curve_is_a_problem_that_r2_hides(rng):
    x = rng.uniform(0, 10, 200)
    actual = x**2 + rng.normal(size=200)
    model = model_of(actual=actual, predicted=np.polyval(np.polyfit(x, actual, 1), x))
    assert values(model, "r2")[0] > 0.9
    assert problems(model) == [("curvature", "predicted")]
    assert "like a U" in model["checks"][0]["summary"]
    assert any("hides" in caution["text"] for caution in model["cautions"])


def test_correlated_columns_fold_under_one_finding():
    _, model = diagnosed("hinge beside a twin")
    assert findings(model) == [("curvature", "age")]
    echo = check(model, "slope", "twin")
    assert echo["status"] == "problem" and echo["echo_of"] == {"kind": "curvature", "on": "age"}
    assert "follows from the curvature finding on age" in echo["summary"]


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


def test_rows_that_lack_a_feature_are_checked_as_a_group(rng):
    x, predicted = np.where(rng.random(1000) < 0.2, np.nan, rng.normal(size=1000)), rng.uniform(0, 30, 1000)
    model = model_of(actual=predicted + np.isnan(x) + rng.normal(size=1000), predicted=predicted, features=x)
    assert findings(model) == [("segment", "x1")] and "x1 is missing" in model["checks"][0]["summary"]


def test_a_level_that_is_far_off_is_a_segment_and_no_outliers(rng):
    segment, predicted = np.repeat(["usual", "odd"], [970, 30]), rng.uniform(0, 99, 1000)
    model = model_of(
        actual=predicted + 30 * (segment == "odd") + rng.normal(size=1000), predicted=predicted, segments=segment
    )
    assert findings(model) == [("segment", "segment")]


def test_weights_reach_the_checks(rng):
    predicted, heavy = rng.uniform(0, 30, 4000), np.arange(4000) % 2 == 0
    actual = predicted + np.where(heavy, 0.5, -0.5) + rng.normal(size=4000)
    assert problems(model_of(actual=actual, predicted=predicted)) == []
    model = model_of(actual=actual, predicted=predicted, weight=np.where(heavy, 20, 1))
    assert problems(model) == [("bias", None)]
    assert np.mean(model["profiles"][0]["curve"]["y"]) == approx(0.5 * 19 / 21, abs=0.1)


@pytest.mark.parametrize("name", ["hinge beside a twin", "too extreme", "bump", "gappy feature missed"])
def test_the_figures_in_a_finding_can_be_recomputed_from_the_rows(name):
    table, model = diagnosed(name)
    places = model["checks"][0]["places"]
    assert {place["direction"] for place in places} == {"under", "over"}
    for place in places:
        residual = (table.actual - table.predicted)[rows_in(table, place)]
        assert (place["rows"], place["residual"]["value"]) == (len(residual), approx(residual.mean()))


def test_a_pocket_is_a_readable_rule():
    table, model = diagnosed("corner")
    assert findings(model)[0] == ("pocket", None)
    (place,) = model["checks"][0]["places"]
    garden, spare = place["where"]
    assert (garden["only"], spare["low"], spare["high"]) == (1, approx(0.5, abs=0.25), None)
    assert place["direction"] == "under" and place["rows"] == rows_in(table, place).sum()


def test_control_limits_are_the_checks_own_even_when_all_levels_differ(rng):
    table = noisy(rng, 6000).assign(s=np.repeat(np.arange(100), 60))
    table["actual"] += rng.normal(0, 0.5, 100)[table.s]
    model = model_of(table, segments="s")
    chart = model["control_charts"]["s"]
    assert problems(model)[0] == ("segment", "s") and chart["overdispersion"] == 0
    for point in chart["points"]:
        limit = chart["limit"] * (chart["variance"] / point["size"]) ** 0.5
        assert (abs(point["residual"] - chart["centre"]) > limit) == bool(point["mark"])
    marked = sum(point["mark"] == "flagged" for point in chart["points"])
    assert marked == sum(level["flagged"] for level in model["segments"]["s"]) > 10


@pytest.mark.parametrize(("calibration", "words", "first"), [(1.15, "too little", "over"), (0.85, "too much", "under")])
def test_a_slope_along_the_prediction_is_that_of_least_squares(rng, calibration, words, first):
    table = noisy(rng, 500).assign(actual=lambda t: t.actual + (calibration - 1) * (t.predicted - 55))
    model = model_of(table)
    slope, fit = check(model, "slope", "predicted"), stats.linregress(table.predicted, table.actual - table.predicted)
    assert findings(model) == [("slope", "predicted")] and words in slope["title"]
    assert f"rises by about {1 + fit.slope:.2f}" in slope["summary"] and slope["effect"] == approx(
        fit.rvalue**2, abs=0.01
    )
    low, high = slope["places"]
    assert (low["direction"], low["where"][0]["low"], high["where"][0]["high"]) == (first, None, None)
    assert [low["rows"], high["rows"]] == approx([100, 100], abs=20)


@pytest.mark.parametrize(
    ("bend", "shape", "directions"),
    [
        (lambda x: 3 * x**2 - 1, "like a U", ["under", "over", "under"]),
        (lambda x: 1 - 3 * x**2, "like an arch", ["over", "under", "over"]),
        (lambda x: 2 * np.cos(2 * np.pi * x), "no straight line", ["over", "under", "over"]),
    ],
)
def test_a_curve_has_its_shape_and_its_swings_from_left_to_right(rng, bend, shape, directions):
    table = noisy(rng, 1000).assign(actual=lambda t: t.actual + bend((t.predicted - 55) / 15))
    curve = check(model_of(table), "curvature", "predicted")
    assert shape in curve["summary"] and [place["direction"] for place in curve["places"]] == directions
    covered = sum(rows_in(table, place).astype(int) for place in curve["places"])
    assert covered.max() == 1 and 0.4 < covered.mean() < 0.8


def test_a_pattern_matters_sooner_where_noise_dwarfs_the_mean(rng):
    predicted = rng.uniform(0.09, 0.11, 40_000)
    slope = check(model_of(actual=rng.poisson(2.8 * predicted - 0.18), predicted=predicted), "slope", "predicted")
    assert slope["status"] == "problem" and slope["effect"] < 0.005


@pytest.mark.parametrize("sign", [1, -1])
def test_of_two_levels_the_one_that_is_off_is_named(rng, sign):
    table = noisy(rng, 600).assign(town=lambda t: np.where(t.a > -0.5, "large", "small"))
    table["actual"] += sign * (table.town == "large")
    found, residual = check(model_of(table, segments="town"), "segment", "town"), table.actual - table.predicted
    large, small = (values for _, values in residual.groupby(table.town))
    assert found["title"] == "Errors differ where town is “large”"
    assert f"other rows the mean residual is {small.mean():#.3g}" in found["summary"]
    assert found["effect"] == approx(abs(large.mean() - small.mean()) / residual.std(ddof=0))


def test_levels_are_named_worst_first_and_those_too_near_to_matter_look_different(rng):
    table = noisy(rng, 14_000).assign(town=np.arange(14_000) % 7)
    table["actual"] += np.array([0, 0.18, 0, -0.9, 0, 0.6, 0])[table.town]
    model = model_of(table, segments="town")
    places = check(model, "segment", "town")["places"]
    assert [(place["where"][0]["levels"], place["direction"]) for place in places] == [
        (["3"], "over"),
        (["5"], "under"),
    ]
    marks = {point["label"]: point["mark"] for point in model["control_charts"]["town"]["points"]}
    assert marks == {None: None, "1": "small", "3": "flagged", "5": "flagged"}


def test_levels_that_are_alike_are_not_marked_and_bound_the_gap(rng):
    table = noisy(rng, 400).assign(town=np.arange(400) % 2)
    model, residual = model_of(table, segments="town"), table.actual - table.predicted
    gap = abs(residual[::2].mean() - residual[1::2].mean()) / residual.std()
    found = check(model, "segment", "town")
    assert found["effect_high"] == approx(gap + 1.645 * 0.1, rel=0.02)
    assert found["p_value"] == approx(stats.ttest_ind(residual[::2], residual[1::2]).pvalue, rel=0.05)
    assert found["status"] == ("pass" if found["effect_high"] < 0.25 else "inconclusive")
    assert not any(point["mark"] for point in model["control_charts"]["town"]["points"])


@pytest.mark.parametrize(("between", "status"), [(0.75, "problem"), (0, "pass")])
def test_levels_too_small_to_judge_alone_are_judged_together(rng, between, status):
    table = noisy(rng, 600).assign(town=np.arange(600) % 150)
    table["actual"] += between * stats.zscore(rng.normal(size=150))[table.town]
    found = check(model_of(table, segments="town"), "segment", "town")
    assert found["status"] == status and found["places"] == []
    assert found["effect"] == approx(between / np.hypot(1, between), abs=0.06 if between else 0.25)


def test_levels_lead_the_number_that_they_were_made_from(rng):
    table = noisy(rng, 1000).assign(rooms=np.arange(1000) % 5, label=lambda t: t.rooms.map("ABCDE".__getitem__))
    table["actual"] += 2 * (table.rooms == 2) - 0.4
    model = model_of(table, features="rooms", segments="label")
    assert findings(model) == [("segment", "label")]
    assert check(model, "curvature", "rooms")["echo_of"] == {"kind": "segment", "on": "label"}


def test_a_copy_of_the_prediction_does_not_lead_it(rng):
    table = noisy(rng, 500).assign(actual=lambda t: t.actual + 0.1 * (t.predicted - 55), a=lambda t: t.predicted * 10)
    assert findings(model_of(table, features="a")) == [("slope", "predicted")]


def test_a_pocket_names_both_corners_of_a_checkerboard(rng):
    table = noisy(rng, 1200).assign(actual=lambda t: t.actual + np.sign(t.a * t.b))
    pocket = check(model_of(table, features=["a", "b"]), "pocket")
    one, other = (rows_in(table, place) for place in pocket["places"])
    assert [one.mean(), other.mean()] == approx([0.25, 0.25], abs=0.05) and pocket["effect"] == approx(0.5, abs=0.06)
    assert pocket["places"][0]["direction"] == pocket["places"][1]["direction"]
    rest = (table.actual - table.predicted)[~one & ~other].mean()
    assert f"In the other rows the mean residual is {rest:#.3g}" in pocket["summary"]


def test_a_pocket_can_be_a_level_within_a_range(rng):
    table = noisy(rng, 1500).assign(town=rng.choice(list("xyz"), 1500))
    table["actual"] -= 3 * (table.town == "y") * table.a.between(-0.25, 0.25)
    model = model_of(table, features="a", segments="town")
    (place,) = check(model, "pocket")["places"]
    a, town = place["where"]
    assert findings(model)[0] == ("pocket", None) and (town["levels"], place["direction"]) == (["y"], "over")
    assert (a["low"], a["high"]) == approx((-0.25, 0.25), abs=0.08) and place["rows"] == rows_in(table, place).sum()


def test_among_many_columns_the_pocket_is_sought_in_those_that_the_model_uses(rng):
    table = noisy(rng, 300).assign(**{f"x{i}": rng.normal(size=300) for i in range(24)})
    table["predicted"] = 50 + 3 * table.x22 + 3 * table.x23
    table["actual"] = table.predicted + 2 * np.sign(table.x22 * table.x23) + rng.normal(size=300)
    report = regreport.evaluate(table, all_features=True)
    assert "Errors depend on x22 and x23 together" in list(report.findings.title)
    assert any("pairs of 24 of the 28 columns" in note for note in report.result.scope.notes)


@pytest.mark.parametrize(
    ("columns", "kind", "on", "reason"),
    [
        ({"actual": lambda t: t.predicted + 2}, "slope", "predicted", "all of one size"),
        ({"actual": lambda t: 1.5 * t.predicted - 20}, "funnel", "predicted", "no spread is left"),
        ({"a": lambda t: np.sign(t.a)}, "curvature", "a", "too few distinct"),
        ({"a": lambda t: t.a.where(t.index < 9)}, "slope", "a", "at least 10 rows"),
        ({}, "pocket", None, "at least 100 rows"),
    ],
)
def test_a_check_with_nothing_to_go_on_is_skipped_and_says_why(rng, columns, kind, on, reason):
    found = check(model_of(noisy(rng, 99).assign(**columns), features="a", scale="absolute"), kind, on)
    assert found["status"] == "skipped" and reason in found["summary"]


def test_a_pocket_is_cut_where_the_interaction_is_though_that_is_off_centre(rng):
    table = noisy(rng, 1500)
    table["actual"] += 2 * ((table.a < -0.5) - 0.25) * ((table.b < -0.5) - 0.25)
    place = check(model_of(table, features=["a", "b"]), "pocket")["places"][0]
    assert [(side["low"], side["high"]) for side in place["where"]] == [(None, approx(-0.5, abs=0.1))] * 2


def test_an_exact_row_hides_no_bias(rng):
    table = noisy(rng, 100).assign(actual=lambda t: (t.actual + 1).where(t.index > 0, t.predicted))
    assert findings(model_of(table)) == [("bias", None)]


@pytest.mark.parametrize(("alpha", "tail"), [(0.025, 0.025 / 9 / 2 / 4), (0.4, 0.002)])
def test_a_control_limit_pays_for_every_look_and_is_never_inside_the_customary_one(rng, alpha, tail):
    # Segment, funnel and pocket share a third of alpha. Half of the segment's part is for its four levels one by one.
    model = model_of(noisy(rng, 96).assign(town=np.arange(96) % 4), segments="town", thresholds={"alpha": alpha})
    assert model["control_charts"]["town"]["limit"] == approx(stats.norm.isf(tail / 2))


@pytest.mark.parametrize(("sign", "moves"), [(1, "fall behind"), (-1, "outrun")])
def test_a_slope_along_a_feature_of_two_values_has_its_direction(rng, sign, moves):
    table = noisy(rng, 90).assign(a=np.arange(90) % 2, actual=lambda t: t.actual + sign * 40 * (t.a - 0.5))
    slope = check(model_of(table, features="a"), "slope", "a")
    assert (
        slope["title"] == f"Predictions {moves} the actuals as a rises"
        and 0.98 < slope["effect"] <= slope["effect_high"] <= 1
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_steep_slope_does_not_change_the_shape_of_a_curve(rng, sign):
    table = noisy(rng, 500).assign(x=lambda t: (t.predicted - 55) / 15)
    table["actual"] += 3 * table.x**2 - 1 + sign * 5 * table.x
    assert "like a U" in check(model_of(table), "curvature", "predicted")["summary"]


def test_a_level_ranks_by_its_own_share_and_that_of_the_bias_it_causes(rng):
    # The level explains 1.5 of the squared error and its bias 0.5; the slope explains 1.7.
    table = noisy(rng, 3000).assign(town=np.arange(3000) % 4)
    table["actual"] += 8**0.5 * (table.town == 0) + 5.1**0.5 * table.a
    assert findings(model_of(table, features="a", segments="town"))[:2] == [("segment", "town"), ("slope", "a")]


def test_the_interval_of_a_place_leans_towards_the_long_tail(rng):
    table = noisy(rng, 80).assign(actual=lambda t: t.predicted + rng.exponential(size=80))
    mean = check(model_of(table), "bias")["places"][0]["residual"]
    assert mean["high"] - mean["value"] > 1.1 * (mean["value"] - mean["low"])


def test_a_few_heavy_rows_make_no_pocket(rng):
    a, b, weight = np.repeat([[0, 0, 1, 1], [0, 1, 1, 0], [1, 1, 1, 20]], [100, 100, 100, 5], axis=1)
    actual = 50 + 9 * (a > b) + rng.normal(size=305)
    model = model_of(actual=actual, predicted=np.full(305, 50), features={"a": a, "b": b}, weight=weight)
    assert check(model, "pocket")["status"] == "skipped"


def test_a_pattern_that_a_stronger_finding_makes_small_is_its_echo(rng):
    table = noisy(rng, 20_000).assign(b=lambda t: t.a + t.b, actual=lambda t: t.actual + t.a + 0.15 * (t.b - t.a))
    assert check(model_of(table, features=["a", "b"]), "slope", "b")["echo_of"] == {"kind": "slope", "on": "a"}


@pytest.mark.parametrize(("others_off_by", "bias_echoes"), [(1.07, True), (0.75, False)])
def test_a_bias_in_the_total_echoes_the_few_large_rows_that_make_it(rng, others_off_by, bias_echoes):
    is_large = np.arange(600) < 75
    predicted = np.where(is_large, 1000, 15) * rng.uniform(0.5, 1.5, 600)
    actual = predicted * (np.where(is_large, 0.5, others_off_by) + 0.15 * rng.normal(size=600))
    size = np.where(is_large, "large", "small")
    bias = check(model_of(actual=actual, predicted=predicted, segments={"size": size}, scale="relative"), "bias")
    assert (bias["status"], bias["echo_of"] is not None) == ("problem", bias_echoes)


def test_a_pocket_promises_no_more_than_its_own_rows_hold(rng):
    x, z = rng.uniform(size=(2, 3000))
    is_large = np.arange(3000) < 300
    pocket = (x > 0.5) & (z > 0.5) & ~is_large
    predicted = np.where(is_large, 1000, 15) * rng.uniform(0.5, 1.5, 3000)
    shift = np.where(is_large, -0.6 * (predicted > 1200), 0.4 * pocket)
    actual = predicted * (1 + shift + 0.1 * rng.normal(size=3000))
    model = model_of(actual=actual, predicted=predicted, features={"x": x, "z": z}, scale="relative")
    found = check(model, "pocket")
    assert {side["column"] for side in found["places"][0]["where"]} == {"x", "z"}
    squares = (actual - predicted) ** 2
    if_made_perfect = 1 - np.sqrt(1 - squares[(x > 0.5) & (z > 0.5)].sum() / squares.sum())
    promised = float(found["summary"].rpartition("by about ")[2].partition("%")[0]) / 100
    assert 0 < promised <= if_made_perfect


def test_a_slope_is_taken_out_as_a_line_and_leaves_a_segment_its_own_fault(rng):
    # Each value of the feature belongs to one site, and the sites alternate, so a fine spline could follow them.
    dose = rng.integers(0, 12, 1200)
    site = np.where(dose % 2, "odd", "even")
    predicted = rng.normal(100, 20, 1200)
    actual = predicted + 0.4 * (dose - 5.5) + 0.4 * (dose % 2 - 0.5) + rng.normal(0, 1, 1200)
    table = pd.DataFrame({"actual": actual, "predicted": predicted, "dose": dose, "site": site})
    model = model_of(table, features="dose", segments="site", thresholds={"segment_gap": 0.15})
    assert check(model, "slope", "dose")["status"] == check(model, "segment", "site")["status"] == "problem"
    assert check(model, "segment", "site")["echo_of"] is None
