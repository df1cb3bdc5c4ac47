"""Errors are judged on their own scale, so that large rows and large series do not decide alone."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, findings, model_of, problems
from pytest import approx
from simulated import noisy, prices

import regreport

PANEL = {"time": "week", "cluster": "shop"}


def counts(rng, rows):
    predicted = rng.lognormal(2.5, 0.9, rows)
    return pd.DataFrame({"actual": rng.poisson(predicted), "predicted": predicted})


def shops(rng):
    """Right forecasts of 20 series, of which the largest is 10,000 times the smallest."""
    shop, week = np.divmod(np.arange(800), 40)
    predicted = np.geomspace(10, 1e5, 20)[shop] * rng.uniform(0.7, 1.3, 800)
    actual = predicted * rng.normal(1, 0.1, 800)
    return pd.DataFrame({"shop": [f"s{i}" for i in shop], "week": week, "actual": actual, "predicted": predicted})


@pytest.mark.parametrize(("make", "kind"), [(noisy, "absolute"), (counts, "counts"), (prices, "relative")])
def test_the_scale_is_estimated_and_a_right_model_is_clear_on_it(rng, make, kind):
    model = model_of(make(rng, 3000))
    assert (model["scale"]["kind"], model["scale"]["declared"], model["outcome"]) == (kind, False, "clear")
    assert model["gross_rows"] == 0 and (check(model, "funnel", "predicted")["status"] == "pass") == (make is noisy)


@pytest.mark.parametrize(("kind", "divisor"), [("absolute", np.ones_like), ("counts", np.sqrt), ("relative", None)])
def test_a_declared_scale_is_used_and_changes_no_plain_metric(rng, kind, divisor):
    table = noisy(rng, 400).assign(actual=lambda t: t.actual + 1)
    model, residual = model_of(table, scale=kind), table.actual - table.predicted
    size = table.predicted.clip(model["scale"]["floor"])
    scaled = residual / (divisor(size) if divisor else size / 100)
    assert (model["scale"]["kind"], model["scale"]["declared"]) == (kind, True)
    assert check(model, "bias")["places"][0]["scaled"]["value"] == approx(scaled.mean())
    assert model["metrics"]["mae"]["value"] == approx(residual.abs().mean())


def test_a_target_that_may_be_negative_has_no_percentages(rng):
    table = prices(rng, 600) - 300
    model = model_of(table.assign(actual=table.actual + 30))
    assert check(model, "bias")["places"][0]["share"] is None


@pytest.mark.parametrize(("factor", "title"), [(0.5, "under-predicts"), (2, "over-predicts")])
def test_series_of_very_different_size_fail_on_a_factor_of_two(rng, factor, title):
    table = shops(rng).assign(off=lambda t: factor * t.predicted)
    report = regreport.evaluate(table, predicted=["predicted", "off"], **PANEL)
    right, off = report.to_dict()["models"].values()
    assert problems(right) == [] and findings(off)[0] == ("bias", None) and title in check(off, "bias")["title"]
    assert {c.better for c in report.result.comparisons if c.metric == "scaled_mae"} == {"predicted"}


def test_one_small_series_that_is_off_is_named_although_series_are_the_clusters(rng):
    table = shops(rng)
    table.loc[table.shop == "s2", "predicted"] *= 1.6
    (place, *_) = check(model_of(table, segments="shop", **PANEL), "segment", "shop")["places"]
    assert (place["where"][0]["levels"], place["direction"], place["rows"]) == (["s2"], "over", 40)


def test_series_whose_noise_is_unrelated_to_their_size_each_get_their_own_scale(rng):
    table = shops(rng).assign(predicted=rng.uniform(900, 1100, 800))
    table["actual"] = table.predicted + np.repeat(np.geomspace(0.1, 100, 20), 40) * rng.normal(0.5, 1, 800)
    model = model_of(table, **PANEL)
    assert model["scale"]["kind"] == "series" and model["gross_rows"] == 0 and model["ranges"] == []
    assert ("bias", None) in problems(model)
    assert model_of(table, scale="absolute", **PANEL)["scale"]["kind"] == "absolute"
    assert model_of(table, cluster="shop")["scale"]["kind"] != "series"


def test_a_bias_in_the_total_is_found_though_only_the_large_rows_have_it(rng):
    table = prices(rng, 3000)
    large = table.predicted > table.predicted.quantile(0.7)
    table["actual"] *= np.where(large, 1.08, 1 - 0.08 * 3 / 7)
    bias = check(model_of(table), "bias")
    assert bias["status"] == "problem" and bias["title"] == "The model under-predicts overall"


def test_a_bias_of_small_rows_that_the_total_rules_out_is_no_overall_problem(rng):
    table = prices(rng, 3000)
    small = table.predicted < table.predicted.median()
    table["actual"] *= np.where(small, 1.12, 1 - 0.12 * table.predicted[small].sum() / table.predicted[~small].sum())
    model = model_of(table)
    assert findings(model)[0][1] == "predicted" and ("bias", None) not in findings(model)
    assert check(model, "bias")["title"] == "The model under-predicts when small and large rows count alike"


@pytest.mark.parametrize(("own_mean", "cautioned"), [(True, True), (False, False)])
def test_an_r2_that_only_tells_levels_apart_is_cautioned(rng, own_mean, cautioned):
    table = noisy(rng, 600).assign(town=np.arange(600) % 3)
    table[["actual", "predicted"]] = table[["actual", "predicted"]].add(100 * table.town, axis=0)
    if own_mean:
        table["predicted"] = 55 + 100 * table.town + table.a
    notes = [c["text"] for c in model_of(table, segments="town")["cautions"] if c["metric"] == "r2"]
    within = 1 - np.mean((table.actual - table.predicted) ** 2) / table.groupby("town").actual.var(ddof=0).mean()
    assert len(notes) == cautioned
    assert all("levels of town" in note and float(note.split()[-1][:-1]) == approx(within, rel=0.01) for note in notes)


def test_ranges_widen_smoothly_with_the_prediction(rng):
    ranges = model_of(counts(rng, 2000))["ranges"]
    widths = np.array([(band["high"] - band["low"]) / band["near"] ** 0.5 for band in ranges])
    assert len(ranges) == 5 and widths == approx(2 * 1.645, rel=0.1) and np.ptp(widths) < 0.15


def test_ranges_honour_weights(rng):
    table = noisy(rng, 2000).assign(w=lambda t: np.where(t.a > 0, 1000.0, 1.0))
    table["actual"] += 4 * (table.a < 0) * (table.actual - table.predicted)
    for band in model_of(table, weight="w")["ranges"]:
        assert (band["low"], band["high"]) == approx((-1.645, 1.645), rel=0.15)
        assert band["coverage"]["value"] == approx(0.9, abs=0.08)


def test_a_bias_that_rows_and_total_both_show_is_measured_on_the_error_scale(rng):
    table = prices(rng, 500).assign(actual=lambda t: 1.1 * t.actual)
    model = model_of(table, scale="relative")
    scaled = (table.actual - table.predicted) / table.predicted.clip(model["scale"]["floor"])
    assert check(model, "bias")["effect"] == approx(scaled.mean() ** 2 / np.mean(scaled**2))
