"""A red needs something at stake, a remedy must help, and a gate does not open as columns are added."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import check, findings, model_of, problems
from pytest import approx
from scipy import stats
from simulated import noisy, prices, rows_in

import regreport


def rmse(actual, predicted):
    return np.sqrt(np.mean((actual - predicted) ** 2))


def with_dormant_items(rng):
    """Right counts, but for items that never sell and are given a thousandth of a sale."""
    dormant = np.arange(4000) < 1200
    predicted = np.where(dormant, rng.uniform(0.001, 0.003, 4000), rng.lognormal(1.5, 0.8, 4000))
    return pd.DataFrame({"actual": rng.poisson(predicted) * ~dormant, "predicted": predicted, "dormant": dormant})


class TestStakes:
    def test_a_pattern_in_rows_that_hold_nothing_is_minor_with_its_echoes(self, rng):
        table = with_dormant_items(rng)[["actual", "predicted"]]
        strict, model = model_of(table, thresholds={"stake_share": 1e-9}), model_of(table)
        assert problems(strict) and not problems(model)
        for kind, on in problems(strict):
            assert check(model, kind, on)["status"] == "minor" and not check(model, kind, on)["advice"]
        assert "little is at stake" in check(model, *findings(strict)[0])["summary"]

    @pytest.mark.parametrize(
        ("options", "status"), [({"segments": "size"}, "problem"), ({"all_features": True}, "minor")]
    )
    def test_a_small_group_matters_if_its_segment_was_named(self, rng, options, status):
        small = np.arange(3000) < 300
        predicted = rng.lognormal(np.where(small, 0, 8), 0.3)
        actual = predicted * rng.normal(1, 0.1, 3000)
        size = np.where(small & (np.arange(3000) % 2 == 0), "tiny", "other")
        table = pd.DataFrame(
            {"actual": actual * np.where(size == "tiny", 1.5, 1), "predicted": predicted, "size": size}
        )
        assert check(model_of(table, scale="relative", **options), "segment", "size")["status"] == status

    def test_a_named_segment_is_not_dismissed_as_an_echo(self, rng):
        table = with_dormant_items(rng)
        table["shelf"] = np.where(table.dormant & (rng.random(4000) < 0.3), "back", "front")
        assert findings(model_of(table, segments="shelf", ignore="dormant")) == [("segment", "shelf")]

    def test_one_wild_prediction_hides_no_stake(self, rng):
        table = prices(rng, 1000).assign(actual=lambda t: 1.3 * t.actual)
        table.loc[0, "predicted"] = 1e7
        assert ("bias", None) in problems(model_of(table))

    def test_gross_errors_hide_no_stake(self, rng):
        table = noisy(rng, 1000).assign(actual=lambda t: t.actual + t.a + 1e4, predicted=lambda t: t.predicted + 1e4)
        table["actual"] += 0.5
        table.loc[0, "actual"] -= 1e12
        model = model_of(table, features="a")
        assert {("slope", "a"), ("bias", None)} <= set(findings(model)) and check(model, "slope", "a")["gain"] < 0.005


class TestRemedies:
    @pytest.mark.parametrize(("factor", "shift"), [(1.2137, 0), (0.7, 0), (1, 41.3), (1, -12.77)])
    def test_the_stated_correction_of_a_bias_gives_its_gain(self, rng, factor, shift):
        predicted = rng.uniform(100, 900, 2000)
        actual = factor * predicted + shift + rng.normal(size=2000)
        found = check(model_of(actual=actual, predicted=predicted), "bias")
        how, size = re.search(r"(\w+) every prediction by ([\d.]+)", found["summary"]).groups()
        corrected = {"Multiplying": predicted * float(size), "Raising": predicted + float(size)}.get(
            how, predicted - float(size)
        )
        assert found["gain"] == approx(1 - rmse(actual, corrected) / rmse(actual, predicted), abs=0.002)
        assert found["gain"] > 0.9

    def test_no_factor_is_advised_that_a_gross_prediction_would_turn_into_a_loss(self, rng):
        table = noisy(rng, 1000).assign(actual=lambda t: 1.3 * t.actual)
        table.loc[0, "predicted"] = 1e7
        found = check(model_of(table), "bias")
        assert found["status"] == "problem" and found["gain"] is None and "would cut" not in found["summary"]

    @pytest.mark.parametrize("seed", range(5))
    def test_a_shift_is_not_taken_for_logarithms(self, seed):
        rng = np.random.default_rng(seed)
        predicted = rng.normal(1, 0.5, 40)
        model = model_of(actual=predicted + rng.normal(2, 0.2, 40), predicted=predicted)
        assert findings(model)[0] == ("bias", None) and check(model, "units")["status"] == "pass"

    @pytest.mark.parametrize(("noise", "status"), [(0, "caution"), (6, "problem")])
    def test_a_gap_to_the_training_rows_is_a_problem_if_the_held_out_predictions_suffer(self, rng, noise, status):
        table = noisy(rng, 1200).assign(split=["train", "test"] * 600)
        learnt = np.where(table.split == "train", 0.7 * (table.actual - table.predicted), rng.normal(0, noise, 1200))
        found = check(model_of(table.assign(predicted=table.predicted + learnt), split="split"), "overfit")
        assert found["status"] == status and ("vary too much" in found["summary"]) == bool(noise)


@pytest.mark.parametrize("options", [{}, {"metric_sets": "insurance"}])
def test_the_one_level_that_is_right_is_not_flagged(rng, options):
    table = noisy(rng, 1000).assign(town=rng.choice(list("vwxyz"), 1000))
    table["actual"] += 12 * (table.town != "x")
    model = model_of(table, segments="town", **options)
    assert [level["label"] for level in model["segments"]["town"] if not level["flagged"]] == ["x"]


def test_a_steady_percentage_covers_the_bands_that_are_cited(rng):
    table = prices(rng, 4000)
    found = check(model_of(table), "funnel", "predicted")
    low, high = map(float, re.search(r"steady, at ([\d.]+)% to ([\d.]+)%", found["summary"]).groups())
    widths = re.search(r"about ([\d.]+) where .* and by ([\d.]+) where", found["summary"]).groups()
    for width, place in zip(widths, found["places"], strict=True):
        assert low - 0.1 <= 100 * float(width) / table.predicted[rows_in(table, place)].mean() <= high + 0.1


class TestRange:
    @pytest.mark.parametrize(("ends", "side"), [((0, 100), "above 100"), ((20, None), "below 20")])
    def test_an_end_at_which_the_actuals_pile_up_is_a_bound(self, rng, ends, side):
        predicted = rng.uniform(10, 115, 800)
        found = check(model_of(actual=rng.normal(predicted, 3).clip(*ends), predicted=predicted), "range")
        beyond = np.mean(predicted != predicted.clip(*ends))
        assert (found["status"], found["effect"]) == ("caution", approx(beyond)) and side in found["title"]

    def test_the_largest_actual_alone_is_no_bound(self, rng):
        actual = rng.uniform(10, 100, 800).round()
        assert check(model_of(actual=actual, predicted=actual + 5), "range")["status"] == "pass"

    @pytest.mark.parametrize("options", [{}, {"log_target": "e"}, {"log_target": "10"}, {"exposure": "years"}])
    def test_declared_bounds_are_in_the_unit_of_the_columns(self, rng, options):
        predicted = rng.uniform(0.5, 3.5, 40)
        table = pd.DataFrame({"actual": predicted.clip(1, 3), "predicted": predicted, "years": rng.uniform(1, 9, 40)})
        summary = check(model_of(table, bounds=[1, 3], **options), "range")["summary"]
        assert re.findall(r"in (\d+) of 40", summary) == [str((predicted < 1).sum()), str((predicted > 3).sum())]
        assert "actual" not in summary

    def test_no_cut_is_advised_where_the_actuals_break_the_bounds_too(self, rng):
        table = noisy(rng, 200)
        found = check(model_of(table, bounds=[None, 60]), "range")
        assert f"{(table.actual > 60).sum()} actuals" in found["summary"] and "Cut" not in found["advice"]

    def test_an_open_end_overrides_the_sign_of_the_actuals(self, rng):
        table = noisy(rng, 200).assign(actual=lambda t: (t.actual - 45).clip(0), predicted=lambda t: t.predicted - 45)
        assert check(model_of(table, bounds=[None, 99]), "range")["status"] == "pass"


class TestClusters:
    @pytest.mark.parametrize("count", [5, 200])
    def test_lasting_offsets_are_a_caution_under_the_columns_name(self, rng, count):
        offsets = stats.zscore(rng.normal(size=count))
        table = noisy(rng, 2000).assign(shop=np.arange(2000) % count, week=np.arange(2000) // count)
        model = model_of(table.assign(actual=table.actual + offsets[table.shop]), cluster="shop", time="week")
        found = check(model, "cluster", "shop")
        assert (found["status"], found["effect"]) == ("caution", approx(0.5, abs=0.05))
        assert "offset of each shop" in check(model, "autocorrelation", "week")["summary"]

    def test_offsets_that_a_segment_explains_are_its_echo(self, rng):
        table = noisy(rng, 2000).assign(shop=np.arange(2000) % 200, north=lambda t: t.shop < 100)
        model = model_of(table.assign(actual=table.actual + 2 * table.north - 1), cluster="shop", segments="north")
        assert check(model, "cluster", "shop")["echo_of"] == {"kind": "segment", "on": "north"}


class TestGates:
    @pytest.mark.parametrize(("kind", "on"), [("bias", None), ("slope", "predicted"), ("slope", "a"), ("drift", "day")])
    def test_more_columns_do_not_raise_the_bar_of_a_named_kind(self, rng, kind, on):
        table = noisy(rng, 150).assign(day=range(150), actual=lambda t: t.actual + t.a / 2 + t.day / 200)
        table["actual"] += (table.predicted - 55) / 30
        few, many = (
            check(model_of(table, time="day", features=list(names), fail_on=kind), kind, on) for names in ("a", "abc")
        )
        assert few["p_adjusted"] == approx(many["p_adjusted"]) == approx(few["p_value"] * (8 if on == "a" else 1))

    def test_a_large_bias_whose_interval_excludes_zero_fails_and_is_not_called_unclear(self, rng):
        table = noisy(rng, 60)[["actual", "predicted"]]
        errors = np.append(half := np.abs(rng.normal(size=30)), -half)
        shift = stats.t.isf(0.02, 59) * stats.sem(errors)  # p = 0.04, which is above alpha
        table["actual"] = table.predicted + errors + shift
        report = regreport.evaluate(table, fail_on="bias")
        assert not report.passed and "95% interval" in report.result.requirements[0].detail
        found = check(model_of(table), "bias")
        assert found["status"] == "inconclusive" and found["summary"].startswith("The model under-predicts by")

    def test_a_bias_made_of_gross_errors_does_not_meet_the_gate(self, rng):
        table = noisy(rng, 600)
        table.loc[:24, "actual"] += 300
        report = regreport.evaluate(table, fail_on="bias")
        assert not report.passed and "leaves out the gross errors" in report.result.requirements[0].detail
