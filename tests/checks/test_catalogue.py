"""What every kind of check must offer. A new entry in the catalogue is held to this by giving it a fault here."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from helpers import check, model_of
from pytest import approx
from scipy import stats
from simulated import noisy, prices, rows_in

import regreport
from regreport.compute.plan import known_kinds

ROWS = 600
KINDS = known_kinds()
VALUATION = {"metric_sets": "valuation"}
BAND = {"intervals": {0.9: ["low", "high"]}}


def adding(error, **options):
    return lambda t: (t.assign(actual=t.actual + error(t)), options)


def predicting(prediction, **options):
    return lambda t: (t.assign(predicted=prediction(t)), options)


def with_samples(table):
    return table.assign(split=np.where(table.day % 2, "test", "train"))


# Each takes a right model's table, and gives one with the fault and the options that let it be seen.
FAULTS = {
    "units": predicting(lambda t: t.predicted * 1000),
    "leakage": predicting(lambda t: t.predicted.where(t.a > 0, t.actual)),
    "baseline": predicting(lambda t: t.predicted.to_numpy()[::-1]),
    "regressivity": predicting(lambda t: 55 + (t.predicted - 55) / 2, **VALUATION),
    "ratio_level": predicting(lambda t: t.predicted * 0.85, **VALUATION),
    "uniformity": predicting(lambda t: t.predicted * (1 + t.a / 2), **VALUATION),
    "bias": adding(lambda t: 1),
    "slope": adding(lambda t: t.a, features="a"),
    "curvature": adding(lambda t: 3 * t.a**2 - 1, features="a"),
    "segment": adding(lambda t: -2 * (t.town == "w"), segments="town"),
    "pocket": adding(lambda t: np.sign(t.a * t.b), features=["a", "b"]),
    "drift": adding(lambda t: np.sign(t.day - 300), time="day"),
    "spatial": adding(lambda t: np.sin(4 * t.a) * np.cos(3 * t.b), coordinates="a,b"),
    "headroom": adding(lambda t: 2 * np.sign(t.a * t.b * t.c), features=["a", "b", "c"]),
    "unexamined": adding(lambda t: 2 * t.a),
    "cluster": lambda t: (t.assign(site=t.day % 60, actual=t.actual + np.sin(t.day % 60)), {"cluster": "site"}),
    "coverage": lambda t: (t.assign(low=t.predicted - 1, high=t.predicted + 1), BAND),
    "crossing": lambda t: (t.assign(low=t.predicted + 2, high=t.predicted - 2), BAND),
    "overfit": lambda t: (with_samples(t).assign(actual=t.actual + (t.day % 2) * (t.actual - t.predicted)), {}),
    "autocorrelation": adding(lambda t: 2 * (t.a + np.roll(t.a, 1)), time="day"),
    "funnel": adding(lambda t: (t.a + 1) * 2 * (t.actual - t.predicted), features="a"),
    "outliers": adding(lambda t: 500 * (t.day == 7)),
    "range": lambda t: (t.assign(actual=(t.actual - 42).clip(0), predicted=t.predicted - 42), {}),
}
CAUTIONS = {"funnel", "range", "overfit", "unexamined", "cluster"}


def right_table():
    rng = np.random.default_rng(0)
    return noisy(rng, ROWS).assign(day=range(ROWS), town=rng.choice(list("wxyz"), ROWS))


@cache
def faulty(kind):
    table, options = FAULTS[kind](right_table())
    result = regreport.evaluate(table, fail_on=kind, **options).to_dict()
    found = next(c for c in result["models"]["predicted"]["checks"] if c["kind"] == kind)
    return table, result, found


def test_each_kind_has_a_fault():
    assert FAULTS.keys() == set(KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_it_fires_on_its_fault_and_fails_its_gate(kind):
    _, result, found = faulty(kind)
    assert found["status"] == ("caution" if kind in CAUTIONS else "problem") and not found["ruled_out"]
    assert found["title"] and found["summary"].endswith(".") and (found["advice"] or found["echo_of"])
    (gate,) = result["requirements"]
    assert gate["status"] == "failed" and found["title"] in gate["detail"]


@pytest.mark.parametrize("kind", KINDS)
def test_it_has_a_row_of_methods(kind):
    result = faulty(kind)[1]
    (method,) = (method for method in result["methods"] if method["kind"] == kind)
    assert all(method.values()) and "{" not in method["large_from"]
    assert {m["kind"] for m in result["methods"]} == {c["kind"] for c in result["models"]["predicted"]["checks"]}


@pytest.mark.parametrize("kind", ["bias", "slope", "curvature", "segment", "pocket", "drift", "funnel"])
def test_its_places_select_their_rows_and_can_be_recomputed(kind):
    table, _, found = faulty(kind)
    assert found["places"]
    for place in found["places"]:
        rows = table[rows_in(table, place)]
        residual = rows.actual - rows.predicted
        assert (place["rows"], place["direction"]) == (len(rows), "under" if residual.mean() > 0 else "over")
        assert (place["residual"]["value"], place["share"]) == approx(
            (residual.mean(), residual.sum() / rows.actual.sum())
        )
        width = place["residual"]["high"] - place["residual"]["low"]
        assert kind == "drift" or width == approx(2 * 1.96 * stats.sem(residual), rel=0.1)


def test_places_are_weighted_and_given_on_the_error_scale_too(rng):
    table = prices(rng, 900).assign(town=rng.choice(list("xyz"), 900), w=rng.uniform(1, 9, 900))
    table.loc[table.town == "y", "actual"] *= 0.8
    model = model_of(table, segments="town", weight="w", scale="relative")
    (place,) = check(model, "segment", "town")["places"]
    rows = table[table.town == "y"]
    residual, size = rows.actual - rows.predicted, rows.predicted.clip(model["scale"]["floor"])
    means = [np.average(v, weights=rows.w) for v in (residual, rows.actual, residual / size, rows.actual / size)]
    assert (place["residual"]["value"], place["share"]) == approx((means[0], means[0] / means[1]))
    assert (place["scaled"]["value"], place["scaled_share"]) == approx((100 * means[2], means[2] / means[3]))


@cache
def right_model():
    table = right_table()
    table = table.assign(low=table.predicted - 1.645, high=table.predicted + 1.645, b=table.b.where(table.c > -0.5))
    return model_of(with_samples(table), features=["a", "b"], segments="town", time="day", **BAND)


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_quiet_about_a_right_model(kind):
    checks = [c for c in right_model()["checks"] if c["kind"] == kind]
    if kind == "cluster":
        checks = [check(model_of(right_table().assign(site=lambda t: t.day % 60), cluster="site"), kind, "site")]
    if kind == "spatial":
        checks = [check(model_of(right_table(), coordinates="a,b"), kind)]
    if not checks:
        checks = [check(model_of(prices(np.random.default_rng(0), ROWS), **VALUATION), kind)]
    for found in checks:
        assert found["status"] in ("pass", "inconclusive") and found["ruled_out"] == (found["status"] == "pass")
        assert found["summary"].endswith(".") and "{" not in found["summary"]
        assert not any(found[key] for key in ("title", "advice", "places", "gain", "echo_of"))


def test_each_p_value_pays_for_the_checks_that_share_its_part_of_alpha():
    # The model's own: leakage, baseline, bias, overfit and overall coverage; slope, curvature, funnel and coverage
    # along the prediction; drift, autocorrelation, funnel and coverage over time.
    own = 5 + 4 + 4
    # The columns': four checks on each of two features, three on the segment, the gaps in b, and the pocket.
    columns = 4 * 2 + 3 + 1 + 1
    counted = Counter()
    for found in right_model()["checks"]:
        part, checks = "model", own
        if found["kind"] == "headroom":
            part, checks = "search", 1
        elif found["kind"] == "pocket" or found["on"] in ("a", "b", "town"):
            part, checks = "columns", columns
        if found["kind"] == "unexamined":  # it has an alpha of its own
            assert found["p_adjusted"] == found["p_value"]
        elif found["p_value"] is not None:
            assert found["p_adjusted"] == approx(min(1, found["p_value"] * checks * 3))
            counted[part] += 1
    assert counted == {"model": own - 1, "columns": columns, "search": 1}  # a baseline that passes has no p-value


@pytest.mark.parametrize(
    ("options", "factor"),
    [
        ({}, 6),  # leakage, baseline, bias; slope, curvature and funnel along the prediction
        ({"time": "day"}, 6 + 3),
        ({"features": "a"}, 6 * 3),
        ({"features": ["a", "b", "c"], "segments": "town"}, 6 * 3),
    ],
)
def test_more_columns_cost_the_models_own_checks_nothing(options, factor):
    table = right_table()
    bias = check(model_of(table.assign(actual=table.actual + 0.2), **options), "bias")
    assert bias["p_adjusted"] / bias["p_value"] == approx(factor)


def test_a_finding_is_real_when_its_adjusted_p_value_is_below_alpha():
    table = right_table().assign(actual=lambda t: t.actual + 0.17)
    adjusted = check(model_of(table), "bias")["p_adjusted"]
    statuses = [check(model_of(table, thresholds={"alpha": adjusted * f}), "bias")["status"] for f in (1.05, 0.95)]
    assert statuses[0] in ("problem", "minor") and statuses[1] == "inconclusive"


def test_the_methods_show_the_thresholds_in_force():
    report = regreport.evaluate(right_table(), segments="town", thresholds={"bias_share": 0.035, "spread_ratio": 2.5})
    limits = {method.kind: method.large_from for method in report.result.methods}
    assert "3.5% of" in limits["bias"] and "7% of" in limits["segment"] and limits["funnel"] == "2.5×"


def test_a_field_changes_the_method_of_segments_alone():
    plain, valued = (
        {method.kind: method for method in regreport.evaluate(right_table(), segments="town", **options).result.methods}
        for options in ({}, VALUATION)
    )
    assert [kind for kind in plain if plain[kind] != valued[kind]] == ["segment"]
