"""Back-tests: their metrics, their baseline, and what they are not blamed for."""

import json

import pandas as pd
import pytest
from domain_tables import ROLES, mean_size, panel, scaled_scores
from helpers import check, figures_of, findings, model_of, problems, values, visible_text
from pytest import approx

import regreport


def caution_kinds(model):
    return [(c["kind"], c["on"]) for c in model["checks"] if c["status"] == "caution"]


@pytest.mark.parametrize("season", [1, 7])
def test_series_count_alike_however_many_rows_they_have(season):
    table, history = panel()
    table = table[(table.store != "shop3") | (table.origin < 35)]
    model = model_of(table, "best", predicted="best", baseline="stale", history=history, season=season, **ROLES)
    (mase, rmsse), (stale, _) = (scaled_scores(table, history, name, season) for name in ("best", "stale"))
    assert values(model, "mase", "rmsse", "skill") == approx(
        [mase.mean(), rmsse.mean(), 1 - mase.mean() / stale.mean()]
    )
    mase, rmsse = scaled_scores(table[table.due - table.origin == 3], history, "best", season)
    assert values(model["segments"]["horizon"][2], "mase", "rmsse") == approx([mase.mean(), rmsse.mean()])


def test_a_flat_or_short_history_is_counted_and_not_divided_by():
    table, history = panel()
    history.loc[history.store == "shop0", "actual"] = 7
    history = history[(history.store != "shop1") | (history.due == 30)]
    metric = model_of(table, "best", predicted="best", history=history, **ROLES)["metrics"]["mase"]
    assert metric["value"] == approx(scaled_scores(table, history, "best")[0].drop(["shop0", "shop1"]).mean())
    assert "2 of the 12 series" in metric["note"]


def test_without_a_history_each_series_is_scaled_by_its_size():
    table, _ = panel()
    model = model_of(table, "best", predicted="best", baseline="stale", **ROLES)
    sizes = table.groupby("store").actual.mean()
    own, stale = (
        ((table.actual - table[name]).groupby(table.store).agg(mean_size) / sizes).mean() for name in ("best", "stale")
    )
    assert values(model, "series_wape", "skill") == approx([100 * own, 1 - own / stale])
    assert values(model, "mase") == [None] and "--history" in model["metrics"]["mase"]["note"]


def test_the_choice_counts_each_series_and_not_each_unit_sold():
    table, history = panel(stores=20)
    giant = table.store == "shop0"
    table.loc[giant, ["actual", "best", "naive", "stale"]] *= 1e4
    history.loc[history.store == "shop0", "actual"] *= 1e4
    table = table.assign(a=table.best.where(~giant, table.stale), b=table.stale.where(~giant, table.best))
    rules = ["a: mase better than b", "b: rmsse better than a", "a: mase < 9 for each horizon"]
    result = regreport.evaluate(table, predicted=["a", "b"], history=history, require=rules, **ROLES).result
    assert result.models["a"].metrics["mae"].value > result.models["b"].metrics["mae"].value
    assert result.ranking.choice == "a" and [rule.status for rule in result.requirements] == ["met", "failed", "met"]
    a, b = (scaled_scores(table, history, name)[0] for name in "ab")
    assert result.backtest.models["a"].won == approx((a < b).mean())
    assert [score.label for score in result.backtest.models["b"].worst] == list(b.nlargest(5).index)
    (difference,) = (c.difference for c in result.comparisons if c.metric == "mase")
    assert difference == approx(a.mean() - b.mean())


def test_the_baseline_is_the_naive_forecast_and_never_the_pooled_mean():
    table, history = panel(persistence=0.8, cutoffs=60)
    report = regreport.evaluate(table, predicted=["best", "naive", "stale"], history=history, **ROLES)
    checks = {name: check(model, "baseline") for name, model in report.to_dict()["models"].items()}
    assert [found["status"] for found in checks.values()] == ["pass", "problem", "problem"]
    assert checks["stale"]["effect"] == approx(report.result.models["stale"].metrics["skill"].value)
    assert "only repeats" in checks["naive"]["title"]
    text = visible_text(report.to_html()).lower()
    assert "predicting the mean" not in text and "naive forecast" in text


def test_an_unknown_naive_forecast_proves_nothing():
    model = model_of(panel(cutoffs=1)[0], "best", predicted="best", **ROLES)
    assert check(model, "baseline")["status"] == "skipped" and model["outcome"] != "clear"


@pytest.mark.parametrize("roles", [{"series": ["store"]}, {"cluster": "store"}])
def test_without_a_horizon_losing_to_the_last_actual_is_a_caution(roles):
    table = panel(steps=1, cutoffs=60, persistence=0.9)[0]
    assert check(model_of(table, "stale", predicted="stale", time="due", **roles), "baseline")["status"] == "caution"


def test_a_named_baseline_outside_a_back_test(rng):
    truth = rng.normal(0, 5, 600)
    table = pd.DataFrame({"actual": truth + rng.normal(size=600), "new": truth, "old": truth + 2})
    report = regreport.evaluate(table, predicted="new", baseline="old", fail_on=["any"])
    new, old = ((table.actual - table[name]).abs().mean() for name in ("new", "old"))
    assert report.result.models["new"].metrics["skill"].value == approx(1 - new / old)
    assert report.passed and report.result.outcome == "clear" and report.result.models["old"].outcome == "problems"
    first_page, _, body = visible_text(report.to_html()).partition("Contents")
    assert (
        "left out of the outcome" in body and not report.result.register and "over-predicts overall" not in first_page
    )
    assert ("baseline", None) in problems(model_of(table, "old", predicted="old", baseline="new"))


@pytest.mark.parametrize("design", [{}, {"stores": 1, "cutoffs": 150}, {"stores": 40, "cutoffs": 1, "steps": 24}])
def test_the_best_forecast_is_not_blamed_for_overlap_or_growth(design):
    blamed = 0
    for seed in range(6):
        table, history = panel(seed, persistence=0.9, **({"steps": 8} | design))
        model = model_of(table, "best", predicted="best", history=history, **ROLES)
        blamed += bool(problems(model) or set(caution_kinds(model)) - {("funnel", "best")})
    assert blamed <= 1


@pytest.mark.parametrize("nearest", [1, 3])
def test_errors_that_persist_beyond_their_window_are_still_found(nearest):
    table, _ = panel(cutoffs=90, persistence=0.9)
    table = table[table.due - table.origin >= nearest]
    assert ("autocorrelation", "due") in problems(model_of(table, "stale", predicted="stale", **ROLES))
    assert ("autocorrelation", "due") not in problems(model_of(table, "best", predicted="best", **ROLES))


@pytest.mark.parametrize("cutoffs", [1, 40])
def test_a_series_that_is_far_off_is_named_but_never_under_aggregate_only(cutoffs):
    table, history = panel(cutoffs=cutoffs, steps=6)
    table.loc[table.store == "shop7", "best"] *= 0.7
    report = regreport.evaluate(table, predicted="best", history=history, **ROLES)
    assert "shop7" in visible_text(report.to_html()).partition("Contents")[0]
    assert {"series1", "horizon-error"} <= figures_of(report.to_html()).keys()
    private = regreport.evaluate(table, predicted="best", history=history, aggregate_only=True, **ROLES)
    assert "shop" not in json.dumps(private.to_dict()) and "series1" not in figures_of(private.to_html())
    assert private.result.backtest.models["best"].far_off == 1


def test_a_series_with_a_lasting_bias_is_a_finding():
    table, history = panel(cutoffs=60)
    table.loc[table.store == "shop7", "best"] *= 0.95
    model = model_of(table, "best", predicted="best", history=history, **ROLES)
    assert ("segment", "store") in findings(model)
    assert check(model, "segment", "store")["places"][0]["where"] == [{"column": "store", "levels": ["shop7"]}]


def test_the_drawn_path_holds_the_rows_own_values():
    table, history = panel(cutoffs=3)
    worst = (
        regreport.evaluate(table, predicted="best", history=history, **ROLES).result.backtest.models["best"].worst[0]
    )
    rows = table[table.store == worst.label]
    assert worst.path.forecasts == approx(list(rows.best)) and worst.path.forecast_times == list(rows.due)
    assert worst.path.actuals == approx(list(rows.groupby("due").actual.first()))


def test_growth_with_the_horizon_does_not_widen_the_interval_of_a_score():
    table, history = panel(stores=300, cutoffs=1, steps=24, persistence=1)
    metric = model_of(table, "best", predicted="best", history=history, **ROLES)["metrics"]["mase"]
    scores = scaled_scores(table, history, "best")[0]
    assert metric["high"] - metric["low"] == approx(2 * 1.97 * scores.sem(), rel=0.02)


@pytest.mark.parametrize(
    ("predicted", "baseline", "choice", "says"),
    [
        (["best"], "stale", "best", "it beats the baseline, stale."),
        (["best", "naive"], "stale", "best", "and the other models on MASE"),
        (["best", "twin"], "stale", None, "best and twin beat the baseline, stale, but no model"),
        (["naive", "stale"], "best", "best", "No model beats the baseline, best"),
    ],
)
def test_the_choice_agrees_with_each_check_against_the_baseline(predicted, baseline, choice, says):
    table, history = panel(persistence=0.7, cutoffs=90)
    table = table.assign(twin=table.best)
    result = regreport.evaluate(table, predicted=predicted, baseline=baseline, history=history, **ROLES).result
    assert result.ranking.choice == choice and says in result.verdict
