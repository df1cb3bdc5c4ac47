import json
import re
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from helpers import visible_text
from scipy import stats
from simulated import noisy, prices

import regreport
from regreport.settings.thresholds import Thresholds

# The errors are 1 and 1 in level a, and 3 and 3 in level b.
SMALL = "actual,predicted,s\n0,1,a\n10,9,a\n20,23,b\n30,27,b\n"


def outcomes(cli, tmp_path, *arguments):
    result = cli("run", *arguments, "-o", "a.json")
    statuses = [r["status"] for r in json.loads((tmp_path / "a.json").read_bytes())["requirements"]]
    assert result.exit_code == (set(statuses) != {"met"})
    return statuses


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("mae <= 2", "met"),
        ("mae < 2", "failed"),
        ("MAE≥2e0", "met"),
        ("mae.high <= 2", "failed"),
        ("mae.low <= 2", "met"),
        ("predicted: wape <= 14%", "met"),
        ("mae <= 2 for each s", "failed"),
        ("median_ae <= 3 for each s", "met"),
        ("mape <= 1000", "not assessable"),
        ("mape <= 1000 for each s", "not assessable"),
        ("max_error.high <= 9", "not assessable"),
        ("cod <= 15", "not assessable"),
    ],
)
def test_rules(cli, tmp_path, rule, status):
    (tmp_path / "a.csv").write_text(SMALL)
    assert outcomes(cli, tmp_path, "a.csv", "--segment", "s", "--require", rule) == [status]


@pytest.mark.parametrize(
    ("option", "text", "hint"),
    [
        ("--require", "rsme <= 1", "Did you mean 'rmse'?"),
        ("--require", "rmse <= 25,000", "no separators"),
        ("--require", "rmse <= nan", "Cannot read"),
        ("--require", "len('a') > 0", "Cannot read"),
        ("--require", "rmse.upper <= 1", "rmse.high"),
        ("--require", "r2 >= 90%", "not in percent"),
        ("--require", "mae <= 1 for each town", "no --segment"),
        ("--require", "rival: mae <= 1", "no model"),
        ("--require", "mae better than predicted", "against itself"),
        ("--require", "mae better than rival", "no model"),
        ("--require", "r2 better than predicted", "can be compared on"),
        ("--require", "coverage_90 >= 0.85", "write 85%"),
        ("--fail-on", "curveture", "Did you mean 'curvature'?"),
    ],
)
def test_a_misspelt_rule_is_an_error(cli, sales, option, text, hint):
    result = cli("run", sales, option, text)
    assert result.exit_code == 2 and hint in result.stderr


def test_fail_on(cli, sales, tmp_path):
    kinds = [f"--fail-on={kind}" for kind in ("funnel", "any", "curvature", "drift")]
    assert outcomes(cli, tmp_path, sales, *kinds) == ["failed", "failed", "met", "not assessable"]
    curvature = json.loads((tmp_path / "a.json").read_bytes())["requirements"][2]
    assert "Only one that explains over" in curvature["detail"] and not curvature["ruled_out"]


def test_fail_on_is_never_met_by_checks_that_could_not_run(cli, tmp_path):
    (tmp_path / "a.csv").write_text(SMALL)
    assert outcomes(cli, tmp_path, "a.csv", "--fail-on", "any", "--fail-on", "funnel") == ["not assessable"] * 2


def test_no_value_rounds_across_its_limit():
    report = regreport.evaluate(actual=[25000.04, 25001.04], predicted=[0, 1], require=["rmse <= 25000"])
    first_page, _, body = visible_text(report.to_html()).partition("Contents")
    assert "25,000.04" in first_page and "failed RMSE is 25,000.04." in body


def test_the_library_serves_a_test_suite(sales):
    regreport.evaluate(sales, require="r2 > 0.5").assert_passed()
    with pytest.raises(AssertionError, match=r"r2 > 0\.999: failed"):
        regreport.evaluate(sales, require=["r2 > 0.5", "r2 > 0.999"]).assert_passed()
    with pytest.raises(AssertionError, match="nothing to pass"):
        regreport.evaluate(sales).assert_passed()


def gate(table, **options):
    (found,) = regreport.evaluate(table, **options).result.requirements
    return found


def towns(**errors):
    """Each town has so many rows, which all miss by so much."""
    town = np.repeat(list(errors), [rows for rows, _ in errors.values()])
    actual = 100.0 + np.arange(len(town))
    misses = np.array([errors[name][1] for name in town]) * (-1) ** np.arange(len(town))
    return pd.DataFrame({"town": town, "actual": actual, "predicted": actual - misses})


@pytest.mark.parametrize(
    ("rule", "status", "detail"),
    [
        ("mae <= 9 for each town", "met", "every level of town (3)"),
        ("mae <= 2 for each town", "failed", "In 1 of 3 levels of town. “c” (4 rows): MAE is 8"),
        ("mae <= 2 for each town with at least 4 rows", "failed", "“c”"),
        ("mae <= 2 for each town with at least 5 rows", "met", "at least 5 rows (2 of 3)"),
        ("mae <= 1 for each town with at least 30 rows", "met", "(1 of 3)"),
        ("mae <= 9 for each town with at least 31 rows", "not assessable", "No level of town has 31 rows"),
    ],
)
def test_for_each_level_that_is_large_enough(rule, status, detail):
    found = gate(towns(a=(30, 1), b=(20, 2), c=(4, 8)), segments="town", require=rule)
    assert found.status == status and detail in found.detail


@pytest.mark.parametrize(("rule", "cited"), [("mae <= 1.5", "cea"), ("mae >= 8", "bda")])
def test_a_failing_for_each_cites_its_worst_levels(rule, cited):
    table = towns(a=(4, 3), b=(4, 1), c=(4, 9), d=(4, 2), e=(4, 7))
    detail = gate(table, segments="town", require=f"{rule} for each town").detail
    assert detail.startswith("In 4 of 5 levels of town. The worst:") and re.findall("“(.)”", detail) == list(cited)


@pytest.mark.parametrize(
    ("ending", "status"),
    [("", "not assessable"), (" with at least 7 rows", "not assessable"), (" with at least 8 rows", "met")],
)
def test_levels_pooled_for_privacy_meet_nothing_and_are_not_named(ending, status):
    table = towns(a=(30, 1), b=(30, 1), Hamlet=(3, 4), Village=(7, 0.1))
    found = gate(table, segments="town", aggregate_only=True, require=f"mae <= 2 for each town{ending}")
    assert found.status == status and "Hamlet" not in found.detail


@pytest.mark.parametrize("aggregate_only", [False, True])
def test_a_level_that_lost_all_its_rows_meets_nothing(aggregate_only):
    table = towns(a=(50, 1), b=(50, 1), Hamlet=(2, np.nan))
    found = gate(table, segments="town", require="mae <= 2 for each town", aggregate_only=aggregate_only)
    assert found.status == "not assessable" and ("Hamlet" in found.detail) != aggregate_only


@pytest.mark.parametrize(
    ("lost", "options", "status"),
    [
        (5, {"require": "mae <= 2"}, "met"),
        (6, {"require": "mae <= 2"}, "not assessable"),
        (6, {"fail_on": "bias"}, "not assessable"),
        (6, {"require": "mae <= 0.5"}, "failed"),
        (6, {"require": "mae <= 2", "thresholds": {"unpredicted_share": 0.1}}, "met"),
    ],
)
def test_no_rule_is_met_when_many_rows_lack_a_prediction(lost, options, status):
    found = gate(towns(a=(100 - lost, 1), b=(lost, np.inf)), **options)
    assert found.status == status and ("6.0% of the rows" in found.detail) == (status == "not assessable")


def test_a_check_that_could_not_have_fired_meets_nothing(rng):
    table = noisy(rng, 400).assign(shop="only", day=np.arange(400) % 2, actual=lambda t: t.actual + t.predicted / 9)
    table = table.assign(low=table.predicted - 1, high=table.predicted + 1, town=np.arange(400) % 4)
    kinds = ["any", "bias", "slope", "curvature", "funnel", "segment", "pocket", "headroom", "baseline", "coverage"]
    options = {"cluster": "shop", "features": "a", "segments": "town", "intervals": {0.9: ["low", "high"]}}
    found = regreport.evaluate(table, fail_on=kinds, **options).result.requirements
    assert {r.rule: r.status for r in found} == {f"fail on {kind}": "not assessable" for kind in kinds}
    assert gate(table, time="day", fail_on="autocorrelation").status == "not assessable"


def test_fail_on_any_needs_a_model_that_is_shown_to_beat_its_baseline(rng):
    found = gate(noisy(rng, 150).assign(actual=lambda t: t.predicted + rng.normal(0, 150, 150)), fail_on="any")
    assert found.status == "not assessable" and "not shown to beat" in found.detail


def test_a_caution_fails_only_the_gate_of_its_own_kind(rng):
    found = regreport.evaluate(prices(rng, 2000), fail_on=["any", "funnel"]).result.requirements
    assert [r.status for r in found] == ["met", "failed"] and "and 1 caution" in found[0].detail


def test_every_threshold_is_recorded_when_one_is_set(rng):
    recorded = regreport.evaluate(noisy(rng, 20), thresholds={"alpha": 0.01}).to_dict()["provenance"]["settings"]
    assert recorded["thresholds"] == asdict(Thresholds(alpha=0.01))


@pytest.mark.parametrize(("metric", "power"), [("mae", 1), ("rmse", 2)])
def test_a_contest_is_decided_by_the_paired_interval(rng, metric, power):
    table = noisy(rng, 300).assign(new=lambda t: t.predicted + t.a)
    new, old = ((table.actual - table[name]).abs() for name in ("new", "predicted"))

    def is_shown(margin):
        return stats.ttest_rel(new**power, (old * (1 + margin / 100)) ** power).confidence_interval().high < 0

    least = next(margin for margin in range(1, 99) if is_shown(margin))
    rules = [f"new: {metric} not worse than predicted by {margin}%" for margin in (least, least - 1)]
    rules += [f"{metric} better than new", f"{metric} better than predicted"]
    found = regreport.evaluate(table, predicted=["predicted", "new"], require=rules).result.requirements
    assert [(r.model, r.status) for r in found] == [
        ("new", "met"),
        ("new", "failed"),
        ("predicted", "met"),
        ("new", "failed"),
    ]
    assert [("is not shown to be below 0" in r.detail) for r in found] == [False, True, False, True]
    assert f"margin of {least}%" in found[0].detail and "margin" not in found[2].detail


def test_a_lower_score_alone_wins_no_contest(rng):
    table = noisy(rng, 40).assign(same=lambda t: t.predicted, shop="only")
    table["lucky"] = table.predicted.where(table.index > 0, table.actual)
    options = {"predicted": ["predicted", "lucky", "same"], "require": "mae better than predicted"}
    assert [r.status for r in regreport.evaluate(table, **options).result.requirements] == ["failed"] * 2
    found = regreport.evaluate(table, cluster="shop", **options).result.requirements
    assert [r.status for r in found] == ["not assessable"] * 2


@pytest.mark.parametrize(
    ("rule", "status", "detail"),
    [
        ("mae.low <= 99", "met", "The lower 95% bound of MAE"),
        ("mae.high >= 99", "failed", "The upper 95% bound of MAE"),
        ("wis <= 9", "not assessable", "needs --quantile"),
        ("cod <= 9", "not assessable", "needs --metric-set valuation"),
        ("max_error <= 9", "not assessable", "Withheld"),
        ("median_ae <= 1.23", "not assessable", "too near the limit"),  # it is 1.234, and is shown as 1.23
    ],
)
def test_the_evidence_for_a_limit(rule, status, detail):
    found = gate(towns(a=(30, 1.234), b=(10, 2)), require=rule, aggregate_only=True)
    assert found.status == status and detail in found.detail


def statuses(data, *rules, **options):
    return [found.status for found in regreport.evaluate(data, require=rules, **options).result.requirements]


def near(rng, rows):
    predicted = rng.uniform(50, 150, rows)
    return pd.DataFrame({"actual": predicted + rng.normal(size=rows), "predicted": predicted})


@pytest.mark.parametrize("in_parts", [False, True])
def test_no_rule_is_met_on_a_remnant_of_the_weight_or_of_a_level(tmp_path, rng, in_parts):
    row = np.arange(12_000)
    table = near(rng, 12_000).assign(w=np.where(row < 100, 50, 1), size=np.where(row < 100, "small", "large"))
    table.assign(predicted=table.predicted.mask((row > 2) & (row < 100))).to_parquet(path := tmp_path / "a.parquet")
    options = {"segments": "size", "memory_rows": 10_000 if in_parts else None}
    rules = ["mae < 2", "mae < 2 for each size with at least 100 rows", "mae < 2 for each size with at least 101 rows"]
    assert statuses(path, *rules, **options) == ["met", "not assessable", "met"]
    (found,) = regreport.evaluate(path, require="mae < 2", weight="w", **options).result.requirements
    assert found.status == "not assessable" and found.detail.startswith(f"{97 * 50 / 16_900:.0%} of the weight")


def test_models_that_each_lack_a_few_rows_lack_many_together(rng):
    table = near(rng, 100)
    models = {name: table.predicted.mask(table.index // 4 == i) for i, name in enumerate("ab")}
    assert statuses(table.assign(**models), "a: mae < 2", predicted=["a", "b"]) == ["not assessable"]


@pytest.mark.parametrize(
    ("chosen", "options", "status"),
    [
        ("day % 2 == 0", {"time": "day"}, "not assessable"),
        ("day >= 70", {"time": "day"}, "met"),
        ("shop < 2", {"time": "day"}, "met"),
        ("shop > 0 or day < 50", {"time": "day"}, "not assessable"),
        ("day >= 0", {"time": "day", "where": "day>=50"}, "met"),
        ("day % 10 < 3", {"time": "day", "cutoff": "made", "series": "shop"}, "met"),
        ("day % 10 in (0, 2)", {"time": "day", "cutoff": "made", "series": "shop"}, "not assessable"),
        ("day % 2 == 0", {}, "met"),  # nothing says that the day is a time
    ],
)
def test_in_a_join_by_time_the_actuals_of_the_span_are_due(rng, chosen, options, status):
    table = near(rng, 400).assign(shop=np.arange(400) // 100, day=np.arange(400) % 100)
    forecasts = table.assign(made=table.day // 10 * 10 - 1).query(chosen).drop(columns="actual")
    truth = table.drop(columns="predicted")
    assert statuses(forecasts, "mae < 2", join=truth, on=["shop", "day"], **options) == [status]


@pytest.mark.parametrize(("known", "status"), [(2, "not assessable"), (20, "met")])
def test_no_rule_is_met_on_a_remnant_of_the_series(rng, known, status):
    table = near(rng, 600).assign(shop=np.arange(600) // 30, day=np.arange(600) % 30)
    options = {"series": "shop", "time": "day", "history": table.query(f"day < 20 and shop < {known}")}
    found = statuses(table.query("day >= 20"), "mase < 1", "skill > 0", "mae < 2", fail_on="baseline", **options)
    assert found == [status, status, "met", status]


def missing_by(size, rows=400, seed=0):
    """Every miss is about `size`, and twice that in the second of two regions."""
    rng = np.random.default_rng(seed)
    predicted, region = rng.uniform(50, 150, rows), np.arange(rows) % 2
    miss = size * (1 + region) * rng.choice([-1, 1], rows)
    return pd.DataFrame({"actual": predicted + miss, "predicted": predicted, "region": region})


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("mae <= 5 warn at 4", "met"),
        ("mae <= 5 warn at 2.5", "warning"),
        ("mae <= 2.9 warn at 2", "failed"),
        ("mae >= 1 warn at 3.5", "warning"),
        ("mae <= 5 warn at 3.5 for each region", "warning"),
        ("mae <= 3.9 warn at 1 for each region", "failed"),
    ],
)
def test_a_warning_counts_as_met(rule, status):
    report = regreport.evaluate(missing_by(2), segments="region", require=rule)
    assert (report.result.requirements[0].status, report.passed) == (status, status != "failed")


@pytest.mark.parametrize(
    ("rule", "size", "options", "status"),
    [
        ("mae not worse than previous by 20%", 2.2, {}, "met"),
        ("mae not worse than previous by 20%", 2.38, {}, "failed"),  # 19% worse, which may well be 20%
        ("mae not worse than previous by 20%", 2.2, {"unit": "kg"}, "not assessable"),
        ("mae not worse than previous by 20%", 2.2, {"previous": None}, "not assessable"),
        ("mae better than previous", 1.5, {}, "met"),
        ("r2 not worse than previous by 5%", 3, {}, "met"),
        ("r2 not worse than previous by 5%", 8, {}, "failed"),
        ("psi <= 0.25", 2, {}, "met"),
        ("psi <= 0.25 warn at 0.001", 2, {}, "warning"),
        ("psi <= 0.25", 2, {"where": "predicted>100"}, "failed"),
        ("psi <= 0.25", 2, {"previous": None}, "not assessable"),
    ],
)
def test_rules_on_the_last_review(rule, size, options, status):
    options = {"previous": regreport.evaluate(missing_by(2))} | options
    assert regreport.evaluate(missing_by(size, seed=1), require=rule, **options).result.requirements[0].status == status


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("mae <= 5 warn at 6", "below the limit"),
        ("psi.high <= 1", "only a limit"),
        ("bias better than previous", "neither"),
    ],
)
def test_a_slip_in_a_rule_for_monitoring_is_named(rule, cause):
    with pytest.raises(regreport.InputError, match=cause):
        regreport.evaluate(missing_by(2), require=rule)


def test_a_rule_on_mape_without_zeros_takes_mape_where_no_actual_is_zero():
    (rule,) = regreport.evaluate(actual=[10, 20], predicted=[11, 22], require="mape_nonzero <= 11").result.requirements
    assert rule.status == "met"
