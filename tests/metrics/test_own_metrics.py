"""The user's own metrics, and those that are given on request."""

import numpy as np
import pandas as pd
import pytest
from helpers import model_of, sales_table, values, visible_text
from pytest import approx
from scipy import stats
from sklearn.metrics import max_error, mean_absolute_error

import regreport

SHORT = "max(residual, 0) / area"


def short(actual, predicted):
    return np.maximum(actual - predicted, 0)


def width(model, name):
    return model["metrics"][name]["high"] - model["metrics"][name]["low"]


def test_a_formula_has_its_value_in_every_table_and_rule():
    table, rules = sales_table(), ["short <= 1e6 for each region", "SHORT <= 0"]
    report = regreport.evaluate(table, segments="region", time="day", metrics={"Short": SHORT}, require=rules)
    model, own = report.to_dict()["models"]["predicted"], short(table.actual, table.predicted) / table.area
    assert values(model, "Short") == approx([own.mean()])
    levels = {level["label"]: values(level, "Short")[0] for level in model["segments"]["region"]}
    assert levels == approx(own.groupby(table.region).mean().to_dict())
    months = own.groupby(table.day.str[:7]).mean()
    assert [values(period, "Short")[0] for period in model["periods"]] == approx(list(months))
    assert [rule.status for rule in report.result.requirements] == ["met", "failed"]


def test_a_condition_that_no_row_meets_keeps_an_interval():
    model = model_of(sales_table(100), metrics={"far": "residual > 1e9"})
    assert model["metrics"]["far"]["high"] == approx(1 - 0.025 ** (1 / 100))


@pytest.mark.parametrize("metric", ["max(residual, 0)", short])
def test_parts_add_up_to_the_whole(tmp_path, metric):
    table = sales_table(12_000).drop(columns=["ref", "day"])
    table.assign(other=table.predicted * 1.1).to_parquet(tmp_path / "a.parquet")
    options = {"predicted": ["predicted", "other"], "segments": "region", "baseline": "other", "loss": "short"}
    metrics = [{"short": metric, "high": "predicted > actual + area"}, "bias_percent"]
    whole, parts = (
        regreport.evaluate(tmp_path / "a.parquet", metrics=metrics, memory_rows=rows, **options).result
        for rows in (20_000, 10_000)
    )
    assert parts.scope.sampled_rows and parts.comparisons[0].difference == approx(whole.comparisons[0].difference)
    for name in ("short", "high", "bias_percent", "skill"):
        one, two = (result.models["predicted"].metrics[name] for result in (whole, parts))
        assert (two.value, two.low, two.high) == approx((one.value, one.low, one.high))


def test_a_function_of_the_whole_is_resampled_by_cluster_whatever_the_order(rng):
    owner = np.repeat(np.arange(60), 8)
    table = pd.DataFrame({"owner": owner, "predicted": rng.uniform(50, 99, 480), "w": rng.uniform(1, 2, 480)})
    table["actual"] = table.predicted + rng.normal(0, 5, 60)[owner] + rng.normal(size=480)
    options = {"cluster": "owner", "weight": "w", "metrics": {"own": mean_absolute_error}}
    model, shuffled = model_of(table, **options), model_of(table.sample(frac=1, random_state=1), **options)
    assert values(model, "own") == approx(values(model, "mae"))
    assert width(model, "own") == approx(width(model, "mae"), rel=0.15) == width(shuffled, "own")
    assert width(model, "own") == approx(width(shuffled, "own"))


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"metrics": {"MAE": "abs(residual)"}}, "name of a built-in"),
        ({"metrics": {"coverage_90": "1"}}, "name of a built-in"),
        ({"metrics": "pearsn"}, "Did you mean 'pearson'"),
        ({"metrics": "gini"}, "needs --metric-set insurance"),
        ({"metrics": {"m": "Python function gone"}}, "no file can hold"),
        ({"metrics": {"m": lambda a, p: [1, 2]}}, r"'m' must return one number"),
        ({"metrics": {"m": lambda a, p: a[999]}}, "'m' failed"),
        ({"metrics": {"m": max_error}, "loss": "m"}, "'m'.*cannot be the loss"),
        ({"metrics": {"m": lambda a, p: abs(a - p) / a.mean()}, "loss": "m"}, "'m'.*cannot be the loss"),
        ({"metrics": {"m": max_error}, "aggregate_only": True}, "'m'.*one row's value"),
        ({"metrics": {"m": lambda a, p: a.sum()}, "weight": "area"}, "'m'.*sample_weight"),
        ({"loss": "cost"}, "which is no metric"),
        ({"loss": "r2"}, "cannot be the loss"),
        ({"loss": "wis"}, "needs --quantile"),
        ({"metrics": {"m": "residual"}, "loss": "m"}, "below 0"),
        ({"metrics": {"m": "sqrt(residual)"}, "loss": "m"}, "no finite value"),
    ],
)
def test_what_cannot_work_is_refused_by_name(options, says):
    with pytest.raises(regreport.InputError, match=says):
        regreport.evaluate(sales_table(40), **options)


@pytest.mark.parametrize("formula", ["actual * (n == 7)", "1 + actual * (n == 7)", "5 - actual * (n == 7) / 1e6"])
def test_a_formula_cannot_publish_one_row(formula):
    table = sales_table().assign(n=range(240))
    model = model_of(table, segments="region", metrics={"m": formula, "fine": SHORT}, aggregate_only=True)
    (own,) = (level for level in model["segments"]["region"] if level["label"] == table.region[7])
    assert values(model, "m") == values(own, "m") == [None]
    assert values(model, "fine") == [float(f"{(short(table.actual, table.predicted) / table.area).mean():.3g}")]


def test_metrics_on_request_agree_with_their_definitions_and_with_the_jackknife(rng):
    p = rng.gamma(4, 5, 300).round()
    y = (p * rng.lognormal(0.1, 0.4, 300)).round()
    statistics = {
        "pearson": lambda y, p: stats.pearsonr(y, p)[0],
        "spearman": lambda y, p: stats.spearmanr(y, p)[0],
        "bias_percent": lambda y, p: 100 * (y - p).sum() / y.sum(),
        "kge": lambda y, p: (
            1 - np.linalg.norm(1 - np.r_[np.corrcoef(y, p)[0, 1], p.std() / y.std(), p.sum() / y.sum()])
        ),
    }
    model = model_of(actual=y, predicted=p, metrics=list(statistics), require="p95_ae <= 99")
    for name, statistic in statistics.items():
        error = np.std([statistic(np.delete(y, row), np.delete(p, row)) for row in range(300)]) * np.sqrt(299)
        assert values(model, name) == approx([statistic(y, p)])
        assert width(model, name) == approx(2 * 1.968 * error, rel=0.05)
    assert values(model, "p95_ae") == [np.quantile(abs(y - p), 0.95, method="averaged_inverted_cdf")]
    assert "kge" not in model_of(actual=y, predicted=p)["metrics"]


@pytest.mark.parametrize("loss", [None, "short"])
def test_verify_checks_all_but_a_function(tmp_path, loss):
    table = sales_table(60)
    options = {"metrics": {"short": short, "high": "area<residual"}, "require": "short <= 1", "loss": loss}
    regreport.evaluate(table, segments="region", **options).save(tmp_path / "a.html")
    found = regreport.verify(tmp_path / "a.html", table)
    assert (found.exit_code, found.differs) == (3, []) and "short" in found.unchecked[0]
    assert "mean of area<residual" in visible_text((tmp_path / "a.html").read_text(encoding="utf-8"))
    assert regreport.verify(tmp_path / "a.html", table.assign(area=table.area + 1)).exit_code == 1


def test_a_redefined_metric_is_not_set_against_its_namesake():
    before = regreport.evaluate(sales_table(), metrics={"m": SHORT, "same": SHORT})
    now = regreport.evaluate(sales_table(seed=1), metrics={"m": "abs(residual)", "same": SHORT}, previous=before).result
    compared, recorded = {change.metric for change in now.changes.metrics}, now.track_record[0].metrics
    assert "same" in compared and "same" in recorded and "m" not in compared and "m" not in recorded
