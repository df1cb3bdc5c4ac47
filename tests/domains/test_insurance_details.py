"""The formulas, conditions and phrases of the insurance domain, one at a time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from drawing import drawn, subject
from helpers import check, loaded, model_of
from phrasing import context, place
from pytest import approx
from scipy import stats

import regreport
from regreport.checks.examined import Examined
from regreport.checks.model import overfit
from regreport.checks.model.baseline import RivalConstant
from regreport.checks.prepare import prepare
from regreport.compute.plan import plan_for
from regreport.domains.insurance import checks, figures, metrics, wording
from regreport.domains.insurance.domain import Insurance
from regreport.domains.level_ratios import LevelRatio, LevelRatios
from regreport.schema import results as r
from regreport.schema.checks import Metric, Side
from regreport.schema.findings import Finding
from regreport.settings.declared import Settings
from regreport.stats.groups import Groups
from regreport.wording.context import Message

CHECKS = plan_for(Settings(metric_sets=["insurance"])).checks
USUAL = Message("title", "text", "usual advice")


def case_of(data=None, **options):
    found = loaded(data, metric_sets="insurance", **options)
    criteria = plan_for(found.settings, found.data).criteria
    return prepare(found.data, found.split, Examined.of(found.data, 1), found.data.forecasts[0], criteria)


def scored(name, actual, predicted):
    found = loaded(actual=actual, predicted=predicted, metric_sets="insurance")
    criteria = plan_for(found.settings, found.data).criteria
    rows = criteria.rows(found.data, found.data.forecasts[0], Groups.of(found.data.weight))
    return criteria.metrics[name].score(rows).metrics()[0]


@pytest.mark.parametrize("first", [0, -1])
def test_actual_to_expected_has_its_interval_on_the_log_scale_unless_a_claim_is_negative(first):
    actual = np.array([first, 5, 1, 9, 3, 0.0])
    found, ratio = scored("actual_to_expected", actual, [2] * 6), actual.mean() / 2
    reach = np.array([-1, 1]) * stats.t.ppf(0.975, 5) * stats.sem(actual) / 2
    assert [found.low, found.high] == approx(ratio + reach if first else ratio * np.exp(reach / ratio))


@pytest.mark.parametrize(
    ("name", "actual", "predicted", "value"),
    [
        ("actual_to_expected", [0, 0, 0], [1, 2, 3], 0),
        ("actual_to_expected", [1, 2, 3], [1, -2, 1], None),
        ("gini", [0, 0, 0], [1, 2, 3], None),
        ("gini", [-1, 2, 3], [1, 2, 3], None),
        ("gini_normalised", [2, 2, 2], [1, 2, 3], None),
    ],
)
def test_what_the_claims_cannot_tell_has_no_interval(name, actual, predicted, value):
    found = scored(name, actual, predicted)
    assert (found.value, found.high) == (value, None)


@pytest.mark.parametrize(
    ("claims", "loss"),
    [
        ([0, 0, 0, 0], "poisson_deviance"),
        ([0, 0.995, 2.005, 1], "poisson_deviance"),
        ([0, 0.98, 2, 1], "tweedie_deviance"),
        ([0, 1.02, 2, 1], "tweedie_deviance"),
        ([0, 1, 99, 5000], "poisson_deviance"),
        ([0, 0, 100, 100], "tweedie_deviance"),
    ],
)
def test_counts_are_small_whole_numbers(claims, loss):
    found = loaded(actual=claims, predicted=[1, 2, 3, 4])
    assert metrics.choose_loss(found.data, found.data.forecasts, found.settings) == loss


def test_a_fall_in_gini_is_tested_beside_the_loss(rng):
    table = pd.DataFrame({"predicted": rng.uniform(0.2, 2, 600), "part": np.repeat(["train", "test"], 300)})
    table["actual"] = rng.poisson(np.where(table.part == "train", table.predicted, 0.6 + table.predicted / 2))
    case = case_of(table, split="part")
    trained, held_out = (scored("gini", rows.actual, rows.predicted) for rows in (table[:300], table[300:]))
    fall, error = (
        trained.value - held_out.value,
        np.hypot(trained.high - trained.low, held_out.high - held_out.low) / 3.92,
    )
    usual = overfit.measure(case, None, 0.05)
    case = replace(case, criteria=replace(case.criteria, settings=with_limit(case.settings, overfit_gini=0.01)))
    found = checks.measure_overfit(case, None, 0.05)
    assert found.p == approx(2 * min(usual.p, stats.norm.sf(fall / error))) and found.p < usual.p
    assert (found.size, found.bound) == approx((fall / 0.01, (fall + 1.645 * error) / 0.01))


def with_limit(settings, **limits):
    return replace(settings, thresholds=replace(settings.thresholds, **limits))


def test_a_levels_excess_claims_share_one_divisor(rng):
    predicted, codes = rng.uniform(1, 9, 60), np.arange(60) % 2
    case = case_of(actual=rng.poisson(predicted), predicted=predicted, scale="counts")
    groups, divisor = case.everyone.by(codes, 2), case.scale.divisor
    spreads = np.array([np.sqrt(np.mean(divisor[codes == code] ** 2)) for code in (0, 1)])[codes]
    assert checks.excess_claims(case, groups, 1.5) == approx((case.data.actual - 1.5 * predicted) / spreads)
    explained = rng.normal(size=60)
    explained -= explained.mean()
    assert checks.excess_claims(case.corrected(explained, []), groups, 1.5) == approx(
        (case.data.actual - 1.5 * predicted - explained * divisor) / spreads
    )


@pytest.mark.parametrize(("share", "remark"), [(0.2, "1.25"), (-1, "0.50"), (1, None), (None, None)])
def test_a_places_share_is_told_as_actual_to_expected(share, remark):
    assert Insurance(Settings(), None).remark(place(1, share=share)) == (remark and f"actual to expected {remark}")


@pytest.mark.parametrize(
    ("reword", "fields", "given", "advice"),
    [
        (wording.bias, {"places": [place(1)]}, {}, "Rebase"),
        (wording.bias, {"places": [place(1)]}, {"by_slope": True}, "usual"),
        (wording.bias, {}, {}, "usual"),
        (wording.baseline, {"detail": RivalConstant("mean", "mse")}, {"metrics": {"actual_to_expected": None}}, "Mend"),
        (wording.baseline, {"detail": RivalConstant("mean", "mse")}, {}, "usual"),
        (wording.baseline, {}, {"metrics": {"actual_to_expected": None}}, "usual"),
    ],
)
def test_an_insurers_advice_is_given_only_where_it_fits(reword, fields, given, advice):
    assert reword(USUAL, Finding("bias", None, None, "problem", **fields), context(**given)).advice.startswith(advice)


@pytest.mark.parametrize(
    ("given", "ending"),
    [([], "by deviance."), (["skill"], "Skill rests on MAE too."), (["skill", "mase"], "absolute errors too.")],
)
def test_the_caution_on_absolute_errors_names_the_metrics_that_are_there(given, ending):
    assert wording.absolute_errors_mislead(given).text.endswith(ending)


def test_amounts_keep_their_margins_and_get_the_caution_on_absolute_errors(rng):
    predicted = rng.uniform(50, 150, 300)
    model = model_of(actual=rng.gamma(2, predicted / 2), predicted=predicted, metric_sets="insurance")
    assert model["ranges"] and "median claim" in model["cautions"][0]["text"]
    assert {caution["metric"] for caution in model["cautions"][1:]} <= {"r2"}


def test_a_model_of_the_median_is_not_warned_off_absolute_errors(rng):
    predicted = rng.uniform(50, 150, 300)
    model = model_of(actual=rng.gamma(2, predicted / 2), predicted=predicted, metric_sets="insurance", loss="mae")
    assert not any("median claim" in caution["text"] for caution in model["cautions"])


def test_a_prediction_of_0_leaves_no_double_lift_and_rows_without_a_value_get_a_band(rng):
    new, x = rng.uniform(1, 2, 100), np.where(np.arange(100) < 30, np.nan, rng.random(100))
    table = pd.DataFrame({"actual": rng.poisson(new), "new": new, "old": np.r_[0, new[:0:-1]], "x": x})
    result = regreport.evaluate(table, predicted=["new", "old"], features="x", metric_sets="insurance").result
    *bands, missing = result.models["new"].feature_bands["x"]
    assert result.ranking.double_lift == [] and len(bands) == 70 // 20
    assert (missing.label, missing.rows, missing.totals.actual) == ("(missing)", 30, approx(table.actual[:30].sum()))


def segment_check(ratios, scatter):
    """Of levels of 40 rows, whose actuals lie by turns this far above and below their ratio."""
    codes = np.repeat(np.arange(len(ratios)), 40)
    actual = 100 * (np.array(ratios)[codes] + np.resize([-scatter, scatter], len(codes)))
    table = pd.DataFrame({"predicted": 100.0, "area": codes, "actual": actual})
    return check(model_of(table, segments="area", metric_sets="insurance"), "segment", "area")


def test_levels_that_are_each_a_little_off_count_by_their_typical_gap_less_noise():
    found, noise = segment_check([0.93, 1.07] * 5, 0.25), 0.25 / np.sqrt(39) * stats.t.ppf(0.975, 39) / 1.96
    assert [found["effect"], found["effect_high"]] == approx(
        [np.sqrt(0.07**2 - noise**2), 0.07 + 1.645 * noise], rel=0.01
    )


def test_the_level_that_is_furthest_off_is_named_first():
    summary = segment_check([1, 1.2, 1, 0.6, 1, 1], 0.05)["summary"]
    assert summary.startswith("Where area is “3”") and "stand out: “1” (1.20)" in summary


def level(name, ratio):
    return LevelRatio(Side("area", levels=[name]), 50, Metric(ratio, ratio - 0.1, ratio + 0.1))


@pytest.mark.parametrize(
    ("levels", "flagged", "worst", "title", "text"),
    [
        (2, 0, [level("a", 1.0)], "is high where area is “a”", "25% higher than in the other rows"),
        (5, 1, [level("a", 0.6)], "is low where area is “a”", "25% lower than is typical"),
        (9, 2, [level("a", 0.6), level("b", 1.2)], "differs by area", "stand out: “b” (1.20)."),
        (9, 5, [level("a", 0.6), level("b", 1.2)], "differs by area", "“b” (1.20) and 3 more."),
        (9, 0, [level("a", 0.6)], "differs by area", "no single one stands out"),
    ],
)
def test_the_levels_that_stand_out_are_named_with_their_direction(levels, flagged, worst, title, text):
    detail = LevelRatios(Insurance.ratio, 0.8, levels, flagged, worst)
    message = CHECKS["segment"].describe(Finding("segment", "area", "segment", "problem"), detail, context())
    assert message.title.endswith(title) and text in message.text
    assert message.brief.startswith("There" if "where" in title else "Where area is “a”,")


@pytest.mark.parametrize(
    ("role", "status", "high", "text"),
    [
        ("segment", "pass", 0.05, "levels of area that is large enough to matter."),
        ("gaps", "inconclusive", 0.3, "with and without area. Only one beyond 30% is ruled out."),
        ("segment", "inconclusive", 1.0, "even a large one."),
        ("segment", "inconclusive", None, "even a large one."),
    ],
)
def test_levels_that_do_not_differ_say_what_is_ruled_out(role, status, high, text):
    finding, detail = (
        Finding("segment", "area", role, status, effect_high=high),
        LevelRatios(Insurance.ratio, 1, 3, 0, []),
    )
    assert CHECKS["segment"].nothing_found(finding, detail, context()).endswith(text)


def one_way(rates, names="ab"):
    levels = [
        r.Level(n, 9, {}, totals=r.Totals(i, i * y, i * y))
        for i, (n, y) in enumerate(zip(names, rates, strict=True), 1)
    ]
    result = subject(segments={"s": levels}, level_counts={"s": len(levels)}, totals=r.Totals(1, 1)).result
    return list(figures.plan_one_ways(result))


@pytest.mark.parametrize(
    ("rates", "bottom"),
    [((100, 120), 99 - 22 * 3 / 7), ((2, 22), 0), ((-10, 10), -11)],
)
def test_a_one_way_chart_leaves_room_for_its_bars_but_invents_no_negative_rates(rates, bottom):
    axes = drawn(one_way(rates), "one-way1")
    assert axes.get_ylim() == approx((bottom, rates[1] + 1))
    assert [bar.get_height() for bar in axes.patches] == approx([0.15, 0.3])


def test_a_one_way_chart_needs_two_levels_and_is_wide_for_long_names():
    assert one_way([1], "a") == []
    assert [one_way([1, 2], ["a" * 19, "b" * letters])[0].shape for letters in (19, 20)] == ["half", "wide"]


def test_a_lift_chart_needs_two_bands_and_tells_its_ends():
    bands = [r.RatioBand("", 30, actual, {"a": 2}, Metric(1)) for actual in (1.5, 2, 3.5)]
    assert list(figures.plan(subject(lift=bands[:1]))) == []
    (figure,) = figures.plan(subject(lift=bands))
    assert "1.50 in the lowest band and 3.50 in the highest" in figure.finding and "sampled" not in figure.reading
