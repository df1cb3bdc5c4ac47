"""The verdict, the notes on metrics and tests, and numbers as they are printed."""

from dataclasses import astuple, replace
from types import SimpleNamespace

import pytest

from regreport.compute.plan import plan_for
from regreport.metrics.criteria import CheckedLoss
from regreport.metrics.loss import Shape
from regreport.schema.checks import Check, CheckRef, Metric
from regreport.schema.conclusions import Doubts, Misleading
from regreport.schema.results import Actuals, ClassicalTest, SharedValue
from regreport.settings.declared import Settings
from regreport.wording import actuals, aims, cautions, classical, metric_values, naive, requirements, verdict, words
from regreport.wording import notes as exhibits

METRICS = plan_for(Settings()).criteria.metrics
NO_DOUBTS = Doubts([], 0)
SLOPE = Check("slope", "age", "problem", "", title="Residuals rise with age")
ECHO = Check("bias", None, "problem", "", title="The model under-predicts", echo_of=CheckRef("slope", "age"))
HEADROOM = Check("headroom", None, "problem", "", title="The model could do better", gain=0.22)
FUNNEL = Check("funnel", "age", "caution", "", title="The spread changes with age")


def quiet(kind, status="pass"):
    return Check(kind, None, status, "Its own words.")


def test_the_verdict_counts_findings_and_leads_with_the_first():
    def of(*checks):
        return verdict.of_model(list(checks), "problems", NO_DOUBTS, 100)

    assert of(SLOPE, ECHO) == "1 problem found: residuals rise with age."
    assert of(ECHO) == "1 problem found: the model under-predicts."
    assert of(HEADROOM).endswith("better; a correction from them would cut RMSE by about 22%.")
    assert of(SLOPE, HEADROOM).startswith("2 problems found, most importantly that residuals rise with age; a corr")
    assert "from the columns examined would cut" in of(SLOPE, HEADROOM)
    assert of(replace(HEADROOM, gain=0.0)).endswith("by less than 0.5%.")
    second = Check("funnel", "size", "caution", "", title="The spread changes with size")
    assert of(SLOPE, FUNNEL, second).endswith(". Use with care: the spread changes with age.")


def test_a_clear_verdict_owns_up_to_its_inconclusive_checks():
    checks = [quiet("slope"), quiet("bias"), quiet("drift", "skipped")]
    plain = verdict.of_model(checks, "clear", NO_DOUBTS, 100)
    assert "in 2 checks" in plain and plain.endswith("no bias, slope or curve along the prediction that matters.")
    unsure = verdict.of_model([quiet("coverage"), quiet("funnel", "inconclusive")], "clear", NO_DOUBTS, 100)
    assert "no overall gap in coverage" in unsure and "1 of the other checks could not rule" in unsure


@pytest.mark.parametrize(
    ("doubts", "reason"),
    [
        (Doubts(["baseline"], 0), "it is not shown to beat its baseline"),
        (
            Doubts(["bias", "curvature"], 0, ["a bias", "a curve"]),
            "these rows cannot rule out a bias or a curve",
        ),
        (Doubts([], 0.4), "40% of the data could not be scored"),
    ],
)
def test_an_unproven_verdict_says_why(doubts, reason):
    found = verdict.of_model([quiet("bias"), quiet("slope", "skipped")], "unproven", doubts, 100)
    assert found == f"No problem found, but the model is unproven: {reason}."


@pytest.mark.parametrize(
    ("outcomes", "uneven", "expected"),
    [
        (["clear", "problems", "unproven"], "", "b has problems; c is unproven, with no problem found; a is clear"),
        (["clear", "clear", "problems"], "", "c has problems; a and b are clear"),
        (["problems"] * 3, "", "all 3 models have problems"),
        (["clear"] * 2, "ab", "both models are clear; the spread of the errors is uneven for each."),
        (["clear"] * 2, "b", "both models are clear; the spread of the errors is uneven for b."),
        (["clear"], "a", "a is clear; the spread of the errors is uneven for a."),
    ],
)
def test_the_verdict_on_several_models(outcomes, uneven, expected):
    models = {
        name: SimpleNamespace(outcome=outcome, checks=[FUNNEL if name in uneven else quiet("funnel")])
        for name, outcome in zip("abc", outcomes, strict=False)
    }
    found = verdict.of_several(models, "A tie.")
    assert found.startswith(f"A tie. On the checks, {expected}") and ("uneven" in found) == bool(uneven)


def test_what_a_gate_says_of_its_checks():
    mixed = [quiet("bias", status) for status in ("pass", "minor", "inconclusive", "inconclusive", "skipped")]
    said = "No problem in 4 checks. There is too little data for 2 of them to rule one out."
    assert requirements.no_fault(mixed, ruled_out=False) == said
    assert requirements.no_fault(mixed[:1], ruled_out=True) == "No problem in 1 check."
    assert requirements.no_fault(mixed[3:], ruled_out=False) == "Its own words."
    assert requirements.faults([SLOPE] * 3) == " ".join(["Residuals rise with age."] * 3)
    assert requirements.faults([SLOPE] * 5) == f"{requirements.faults([SLOPE] * 3)} And 2 more."


@pytest.mark.parametrize(
    ("found", "parts"),
    [
        (Misleading("mae", "mostly zero"), ["reward predicting too low"]),
        (Misleading("rmse", "few carry it", 1, 0.6, 2.5), ["2.5 times MAE", "1 of 900 rows carries 60%", "largest"]),
        (Misleading("rmse", "few carry it", 4, 0.6, 2.5), ["4 of 900 rows carry 60%"]),
        (Misleading("mape", "zeros", 4), ["0 in 4 of 900", "predict too low, since an over-", "Quote WAPE or MAE"]),
        (Misleading("mape", "small weigh", value=2), ["2.0 times WAPE", "most weight to small actuals"]),
        (Misleading("mape", "near zero", 4, 0.3, 0.05), ["30% of MAPE comes from 4 rows", "at most 5% of"]),
        (Misleading("smape", "near zero", 4, None), ["Much of SMAPE comes from 4 rows"]),
        (Misleading("r2", "negative"), ["negative (0.900)", "a smaller squared error"]),
        (Misleading("r2", "pooled", value=0.1, column="town"), ["(0.900)", "levels of town", "it is 0.100"]),
        (Misleading("r2", "hides curve"), ["high (0.900) but hides"]),
    ],
)
def test_a_metric_that_misleads(found, parts):
    text = cautions.caution(found, {"r2": Metric(0.9), "wape": Metric(12)}, 900, "row").text
    assert [part for part in parts if part not in text] == []


def test_an_undefined_metric_is_not_advised():
    assert (
        "Quote MAE instead" in cautions.caution(Misleading("mape", "zeros", 4), {"wape": Metric(None)}, 9, "row").text
    )


@pytest.mark.parametrize(
    ("p", "status", "note"),
    [
        (0.04, "caution", None),
        (0.06, "pass", None),
        (0.04, "skipped", None),
        (None, "caution", None),
        (0.06, "caution", "misses what the funnel check finds"),
        (0.9, "caution", "large misses blunt it"),
        (0.04, "minor", "agrees that there is a pattern"),
        (0.04, "pass", "significant at 5%, but the funnel check"),
        (0.04, "inconclusive", "The funnel check, which decides the status, cannot tell"),
    ],
)
@pytest.mark.parametrize(("name", "on"), [("white", "model"), ("breusch_pagan_features", "age")])
def test_a_classical_test_is_explained_only_where_it_disagrees(name, on, p, status, note):
    others = [Check("funnel", "town", "caution", ""), Check("slope", on, "problem", "")]
    checks = [Check("funnel", on, status, ""), *others]
    found = classical.explained({name: ClassicalTest(4.0, 1, p)}, checks, "model", ["age"])[name].note
    assert (note in found) if note else (found is None)


@pytest.mark.parametrize(
    ("kind", "floor", "declared", "ending"),
    [
        ("absolute", None, "auto", "in the target's own unit."),
        ("counts", None, "counts", "square root of the prediction, as declared."),
        ("series", None, "auto", "own mean miss, so that small and large rows count alike."),
        ("relative", 2000.0, "auto", "count alike; a prediction smaller than $2,000 counts as that size."),
    ],
)
def test_the_scale_is_stated(kind, floor, declared, ending):
    scale = exhibits.error_scale(kind, floor, Settings(scale=declared, unit="$"))
    assert scale.summary.endswith(ending) and scale.declared == (declared != "auto")


def test_notes_on_the_rows():
    assert exhibits.on_bias(0.5, within_noise=False) == "The model under-predicts on average."
    assert exhibits.on_bias(-0.5, within_noise=True) == "The model over-predicts on average, though within noise."
    assert exhibits.middle_range(0.9, -1, 2, Settings()).endswith("90% of the residuals lie between -1.00 and 2.00.")
    assert "by weight" in exhibits.middle_range(0.9, -1, 2, Settings(weight="w"))
    assert "that persist" in exhibits.on_time("day", 90, allowed_for=True)
    assert "only 3 distinct values of day" in exhibits.on_time("day", 3, allowed_for=False)
    assert "errors of new were searched for in pairs of 2 of the 30" in exhibits.on_pockets(["a", "b"], 30, "new")


@pytest.mark.parametrize(
    ("write", "cases"),
    [
        (words.number, {0: "0", 9.996: "10.0", -0.5: "-0.500", 1e-6: "0.00000100", 9e-7: "9.00e-07", 1e15: "1.00e+15"}),
        (words.exact, {9999.0: "9999", 10_000.0: "10,000", -0.0: "0", 0.1 + 0.2: "0.3"}),
        (words.percent, {0: "0%", 0.00009: "under 0.01%", 0.0005: "0.05%", 0.005: "0.5%", 0.099: "9.9%", 0.1: "10%"}),
        (words.percent, {0.985: "98%", 0.995: "99.5%", 0.99995: "over 99.99%", 12.5: "1,250%", -0.25: "-25%"}),
        (words.p_value, {0.00009: "< 0.0001", 0.0001: "0.00010", 0.456: "0.46"}),
        (words.r_squared, {0.98765: "0.988", 0.99123: "0.9912", 1: "1.00"}),
        (words.level, {0.975: "97.5%", 0.07: "7%"}),
    ],
)
def test_numbers(write, cases):
    assert {value: write(value) for value in cases} == cases


def test_units_ranges_and_labels():
    amounts = [words.amount(-12_345, unit) for unit in (None, "US$", "price in $", "%")]
    assert amounts == ["-12,300", "-US$12,300", "-12,300 price in $", "-12,300 points"]
    spans = [words.percent_range(*ends) for ends in ((0.8995, 0.9005), (0.5, 0.54), (0.05, 0.06), (0.98, 0.9996))]
    assert spans == ["89.95% to 90.05%", "50% to 54%", "5.0% to 6.0%", "98% to 99.96%"]
    assert [words.percent_range(low, low + 0.01) for low in (0.1, 0.98)] == ["10.0% to 11.0%", "98.0% to 99.0%"]
    assert [words.within_a_sentence(label) for label in ("Mean WAPE", "MASE")] == ["mean WAPE", "MASE"]
    assert words.quoted("x" * 80) == f"“{'x' * 80}”" and words.quoted("x" * 81) == f"“{'x' * 79}…”"
    assert words.printable("a\nb\x1bc") == "a b\ufffdc"


def test_an_unproven_verdict_tells_of_unexamined_columns_once():
    columns = Check("unexamined", None, "caution", "", title="Other columns foretell the errors")
    unproven = verdict.of_model([columns, FUNNEL], "unproven", Doubts(["unexamined"], 0), 100)
    assert unproven.endswith("unproven: other columns foretell the errors. Use with care: the spread changes with age.")
    assert verdict.of_model([SLOPE, columns], "problems", Doubts(["unexamined"], 0), 100).endswith("the errors.")
    assert "no check could run on 5 rows" in verdict.of_model([quiet("bias", "skipped")], "unproven", NO_DOUBTS, 5)


@pytest.mark.parametrize(
    ("rows", "baseline", "ending"),
    [(None, "pass", "leave open."), (1200, "pass", "is sound."), (1200, "inconclusive", "its baseline as it seems.")],
)
def test_how_to_settle_an_unproven_model(rows, baseline, ending):
    checks = [quiet("baseline", baseline), quiet("bias", "inconclusive")]
    assert verdict.how_to_settle(SimpleNamespace(rows_to_settle=rows, checks=checks)).endswith(ending)


def test_the_actuals_are_given_in_enough_digits_to_tell_the_quartiles_apart():
    found = Actuals(1003.4, [1001, 1002, 1003, 1004, 1004], 990, 1010, [])
    text = "The mean is $1,003 and the median $1,003. The middle half runs from $1,002 to $1,004, "
    text += "and the middle 90% from $1,001 to $1,004."
    assert actuals.spread(found, "$") == f"{text} The lowest is $990.0 and the highest $1,010."
    assert actuals.spread(replace(found, lowest=None), "$") == text


@pytest.mark.parametrize(
    ("value", "place", "words"),
    [
        (0, "cap", "If that is a cap"),
        (0, "floor", "are exactly 0."),
        (5, "floor", "If that is a floor"),
        (5, "within", "no default"),
    ],
)
def test_a_value_that_many_actuals_share(value, place, words):
    assert words in actuals.remark(SharedValue(value, 0.2, place), None)


@pytest.mark.parametrize(
    ("checked_loss", "declared", "asked", "sound"),
    [
        (CheckedLoss(METRICS["mae"], Shape(True, 0.5)), None, "declared a median", "median residual stays at 0"),
        (
            CheckedLoss(METRICS["mae"], Shape(True, 0.8)),
            "mae",
            "The checks ask whether MAE",
            "too low in about 20% of the rows",
        ),
        (CheckedLoss(METRICS["rmse"], unfit="jumps"), "mae", "The loss is MAE, but it changes in jumps", ""),
    ],
)
def test_what_the_checks_ask_of_a_model(checked_loss, declared, asked, sound):
    _, question, answer = astuple(aims.aim_of(checked_loss, declared and METRICS[declared]))
    assert asked in question and sound in answer and bool(answer) == bool(sound)


@pytest.mark.parametrize(
    ("settings", "meaning"),
    [
        ({"season": 1}, "the previous actual"),
        ({"season": 7}, "the actual 7 steps earlier"),
        ({"horizon": "h"}, "known at the cutoff"),
        ({"cutoff": "c", "season": 7}, "a season of 7 steps"),
    ],
)
def test_the_naive_forecast(settings, meaning):
    assert naive.naive_meaning(Settings(**settings)).endswith(meaning)
    assert ("seasonal" in naive.naive_name(Settings(**settings))) == (settings.get("season") == 7)


@pytest.mark.parametrize(
    ("name", "ends", "unit", "limits", "text"),
    [
        ("mae", (1.0, 2.0), "kg", [], "1.00 to 2.00 kg"),
        ("mae", (1.0, 2.0), "%", [], "1.00 to 2.00 points"),
        ("wape", (1.0, 2.0), "%", [], "1.00% to 2.00%"),
        ("bias", (-1.0002, -1.0001), None, [], "-1.0002 to -1.0001"),
        ("bias", (-1.0, -1.0), None, [], "-1.00 to -1.00"),
        ("mae", (0.9999, 2.0001), None, [1, 2], "0.9999 to 2.0001"),
        ("r2", (0.99912, 0.99934), None, [], "0.99912 to 0.99934"),
        ("mae", (None, 2.0), None, [], ""),
    ],
)
def test_an_interval_has_the_digits_that_tell_its_ends_from_each_other_and_from_a_limit(name, ends, unit, limits, text):
    assert metric_values.show_interval(METRICS[name], Metric(1.0, *ends), unit, limits) == text
