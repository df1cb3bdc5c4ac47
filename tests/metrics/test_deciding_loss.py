"""Which loss judges a model: among zeros, in a field with a time, and where only the intervals differ."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, figures_of, model_of, visible_text
from pytest import approx
from scipy import stats

import regreport
from regreport.compute.plan import plan_for
from regreport.schema.predictions import Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.stats.groups import Groups

PARTS = {"memory_rows": 10_000}


@pytest.mark.parametrize("name", ["median_ae", "r2", "coverage_90", "width_90", "cost"])
def test_a_metric_without_a_loss_for_each_row_is_an_error(name):
    ones, criteria = np.ones(3), plan_for(Settings()).criteria
    forecast = Forecast("a", "mean", ones, intervals={0.9: (ones, ones)})
    rows = criteria.rows(Predictions(ones, [forecast], ones, np.arange(3)), forecast, Groups.of(ones))
    with pytest.raises((KeyError, ValueError), match=name):
        criteria.metrics[name].values(rows)


def spare_parts(rng, parts=200, past=40, ahead=4):
    """Rare demand, forecast from one cutoff, so that each series has one row at each horizon; and its history."""
    rate = rng.uniform(0.2, 0.45, parts).repeat(past + ahead)
    part, week = np.divmod(np.arange(len(rate)), past + ahead)
    table = pd.DataFrame({"part": part, "week": week, "actual": rng.poisson(rate), "rate": rate, "nothing": 0.0})
    return table[week >= past].assign(made=past - 1), table.loc[week < past, ["part", "week", "actual"]]


def test_among_zeros_skill_is_on_squares_overall_and_by_horizon(rng):
    table, history = spare_parts(rng)
    roles = {"series": "part", "time": "week", "cutoff": "made", "history": history}
    report = regreport.evaluate(table, predicted=["rate", "nothing"], **roles)
    models = report.to_dict()["models"]
    scale = table.part.map((history.groupby("part").actual.diff() ** 2).groupby(history.part).mean())
    naive = table.part.map(history.groupby("part").actual.last())

    def skill(name, rows):
        own, others = (((table.actual - forecast) ** 2 / scale)[rows].mean() for forecast in (table[name], naive))
        return 1 - (own / others) ** 0.5

    for name, model in models.items():
        metric = model["metrics"]["skill"]
        assert metric["value"] == approx(skill(name, table.index)) and "RMSE" in metric["note"]
        assert check(model, "baseline")["effect"] == approx(metric["value"])
        by_horizon = [level["metrics"]["skill"]["value"] for level in model["segments"]["horizon"]]
        assert by_horizon == approx([skill(name, table.week == week) for week in range(40, 44)])
    assert all(skill("rate", table.week == week) > skill("nothing", table.week == week) for week in range(40, 44))
    assert any(key.endswith("skill") for key in figures_of(report.to_html()))


def test_skill_against_a_named_baseline_is_the_same_in_parts_and_in_its_check(rng, tmp_path):
    rate = rng.uniform(0.1, 0.6, 12_000)
    table = pd.DataFrame({"actual": rng.poisson(rate), "rate": rate, "low": rate / 4, "w": rng.uniform(1, 9, 12_000)})
    table.to_parquet(tmp_path / "demand.parquet")
    options = {"predicted": "rate", "baseline": "low", "weight": "w"}
    whole, in_parts = (model_of(tmp_path / "demand.parquet", "rate", **options, **more) for more in ({}, PARTS))
    own, others = (np.average((table.actual - table[name]) ** 2, weights=table.w) for name in ("rate", "low"))
    skill = whole["metrics"]["skill"]
    assert skill["value"] == approx(1 - (own / others) ** 0.5) == check(whole, "baseline")["effect"]
    assert in_parts["metrics"]["skill"] == approx(skill)


def test_a_skill_on_squares_is_not_set_against_an_earlier_one_on_absolute_errors(rng, tmp_path):
    rate = rng.uniform(0.1, 0.6, 400)
    table = pd.DataFrame({"actual": rng.poisson(rate), "predicted": rate, "low": rate / 4})
    regreport.evaluate(table + 1, predicted="predicted", baseline="low").save(tmp_path / "before.json")
    now = regreport.evaluate(table, predicted="predicted", baseline="low", previous=tmp_path / "before.json")
    compared = {change.metric for change in now.result.changes.metrics if change.model == "predicted"}
    assert compared & {"mae", "skill"} == {"mae"}


def policies(rng, amounts):
    """Right rates for 500 policies over 6 years. Amounts are so skewed that last year's has the lower MAE."""
    risk = rng.lognormal(0, 0.5, 500).repeat(6)
    actual = risk * rng.gamma(0.5, 2, 3000) if amounts else rng.poisson(0.3 * risk)
    mean = risk if amounts else 0.3 * risk
    policy, year = np.divmod(np.arange(3000), 6)
    table = pd.DataFrame({"policy": policy, "year": year, "actual": actual, "predicted": mean})
    return table.assign(flat=mean.mean(), made=year - 1)


@pytest.mark.parametrize("amounts", [False, True])
@pytest.mark.parametrize("roles", [{}, {"cluster": "policy"}, {"series": "policy"}])
def test_a_time_changes_neither_the_loss_nor_the_baseline_of_an_insurer(rng, amounts, roles):
    table = policies(rng, amounts)
    options = {"predicted": ["predicted", "flat"], "metric_sets": ["insurance"]}
    without, timed = (regreport.evaluate(table, **options, **more).to_dict() for more in ({}, {"time": "year"} | roles))
    assert timed["loss"] == without["loss"] == ("gamma_deviance" if amounts else "poisson_deviance")
    assert timed["backtest"] is None or timed["backtest"]["measure"] == timed["loss"]
    before, after = (check(found["models"]["predicted"], "baseline") for found in (without, timed))
    assert (after["status"], after["summary"]) == ("pass", before["summary"])
    assert timed["ranking"]["choice"] == "predicted" and timed["models"]["flat"]["metrics"]["gini"]["value"] == 0
    assert [c["metric"] for c in timed["comparisons"]] == [c["metric"] for c in without["comparisons"]]


@pytest.mark.parametrize("amounts", [False, True])
def test_an_insurers_naive_forecast_is_judged_on_its_deviance_or_not_at_all(rng, amounts):
    table = policies(rng, amounts)
    found = check(model_of(table, metric_sets=["insurance"], series="policy", time="year", cutoff="made"), "baseline")
    assert found["status"] == "pass" and ("naive" in found["summary"]) == amounts
    if amounts:
        last = table.groupby("policy").actual.shift()
        ratios = (table.actual / forecast for forecast in (table.predicted.where(last.notna()), last))
        own, others = ((ratio - np.log(ratio) - 1).mean() for ratio in ratios)
        assert found["effect"] == approx(1 - own / others)


def twins(rng, rows=1200):
    """Two models with the same point predictions. The 80% interval of `fit` is right, and that of `wide` is not."""
    centre = rng.normal(50, 10, rows)
    store, day = np.divmod(np.arange(rows), 60)
    table = pd.DataFrame({"actual": centre + rng.normal(size=rows), "fit": centre, "wide": centre})
    ends = {"a": centre - 1.28, "b": centre + 1.28, "c": centre - 4, "d": centre + 4}
    return table.assign(**ends, store=store, day=day, made=day - 1)


TWINS = {"predicted": ["fit", "wide"], "intervals": {"fit": {0.8: ["a", "b"]}, "wide": {0.8: ["c", "d"]}}}


def winkler(table, low, high):
    y, low, high = table.actual, table[low], table[high]
    return high - low + 10 * ((low - y).clip(lower=0) + (y - high).clip(lower=0))


def on_intervals(result):
    return [c for c in result.comparisons if c.metric.startswith("interval_score")]


def test_intervals_get_a_paired_t_test(rng):
    table = twins(rng)
    result = regreport.evaluate(table, **TWINS).result
    (found,), gaps = on_intervals(result), winkler(table, "a", "b") - winkler(table, "c", "d")
    ends = stats.ttest_1samp(gaps, 0).confidence_interval(1 - 0.05 / len(result.comparisons))
    assert (found.metric, found.better) == ("interval_score_80", "fit")
    assert (found.difference, found.low, found.high) == approx((gaps.mean(), *ends))


@pytest.mark.parametrize(
    "options", [{}, {"series": "store", "time": "day", "cutoff": "made"}, {"metric_sets": ["valuation"]}]
)
def test_intervals_decide_between_models_that_nothing_else_tells_apart(rng, options):
    report = regreport.evaluate(twins(rng), **TWINS, **options)
    assert "fit is the one to choose, for its lower 80% interval score" in report.result.verdict
    text = visible_text(report.to_html())
    assert "On 80% interval score, fit is better than wide by" in text and "On MAE, the scores are the same." in text


def test_better_points_and_worse_intervals_are_both_told(rng):
    table = twins(rng).assign(fit=lambda t: t.fit + rng.normal(0, 0.7, len(t)))
    assert "The choice depends on the metric" in regreport.evaluate(table, **TWINS).result.verdict
    ranking = regreport.evaluate(table, **TWINS, series="store", time="day", cutoff="made").result.ranking
    assert ranking.choice == "wide" and "On 80% interval score, fit is better than wide." in ranking.reasons


@pytest.mark.parametrize(("model", "baseline", "status"), [("fit", "wide", "pass"), ("wide", "fit", "problem")])
def test_a_model_with_its_baselines_points_is_judged_on_its_interval(rng, model, baseline, status):
    table = twins(rng)
    found = regreport.evaluate(table, **TWINS, baseline=baseline).to_dict()
    scores = {"fit": winkler(table, "a", "b").mean(), "wide": winkler(table, "c", "d").mean()}
    own = check(found["models"][model], "baseline")
    assert (own["status"], own["effect"]) == (status, approx(1 - scores[model] / scores[baseline]))
    assert found["ranking"]["choice"] == "fit"


def test_quantiles_are_compared_on_wis_or_else_on_the_interval_that_they_share(rng):
    table, own = twins(rng), {0.1: "a", 0.9: "b"}
    for others, metric in (({0.1: "c", 0.9: "d"}, "wis"), ({0.1: "c", 0.3: "a", 0.9: "d"}, "interval_score_80")):
        result = regreport.evaluate(table, predicted=["fit", "wide"], quantiles={"fit": own, "wide": others}).result
        assert [c.metric for c in result.comparisons if c.better] == [metric]
        assert len(on_intervals(result)) == (metric != "wis")


def test_intervals_are_compared_in_parts_unless_an_end_outside_the_sample_is_infinite(rng, tmp_path):
    table, path = twins(rng, 12_000), tmp_path / "twins.parquet"
    table.to_parquet(path)
    whole, in_parts = (on_intervals(regreport.evaluate(path, **TWINS, **more).result) for more in ({}, PARTS))
    assert vars(in_parts[0]) == approx(vars(whole[0]))
    for row in (101, 202, 303):
        table.assign(d=table.d.mask(table.index == row, np.inf)).to_parquet(path)
        assert on_intervals(regreport.evaluate(path, **TWINS, **PARTS).result) == []


def test_the_first_page_has_the_interval_score_that_decides(rng):
    first_page = visible_text(regreport.evaluate(twins(rng), **TWINS).to_html()).partition("Contents")[0]
    assert "80% interval score" in first_page


def test_a_bias_says_why_its_interval_is_not_the_metrics(rng):
    table = twins(rng).assign(step=np.arange(1200))
    table["actual"] += 4 + table.step / 600
    for time in (None, "step"):
        summary = check(model_of(table, "fit", predicted="fit", time=time), "bias")["summary"]
        assert ("The metric has another interval" in summary) == bool(time)


def test_the_page_says_why_a_difference_has_two_intervals(rng):
    report = regreport.evaluate(twins(rng), **TWINS, require=["fit: interval_score_80 better than wide"])
    text = visible_text(report.to_html())
    assert report.passed and "(corrected 95% interval" in text
    assert "In the requirements, each question was asked beforehand and needs no correction." in text
