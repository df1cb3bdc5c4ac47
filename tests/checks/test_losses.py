"""A diagnosis under a declared loss, and advice that follows the evidence."""

import numpy as np
import pandas as pd
import pytest
from domain_tables import ROLES, panel
from helpers import check, findings, model_of, problems, values, visible_text
from pytest import approx
from scipy import optimize, stats

import regreport

COST = "3 * max(residual, 0) + max(-residual, 0)"


def under(formula):
    return {"metrics": {"cost": formula}, "loss": "cost"}


def cost(residual):
    return np.maximum(3 * residual, -residual)


def skewed(rng, rows=3000, level=0.5):
    """Predictions that are the true quantile of that level."""
    size = rng.uniform(20, 200, rows)
    table = pd.DataFrame({"size": size, "shop": rng.choice(list("abcd"), rows), "w": rng.uniform(1, 3, rows)})
    return table.assign(actual=size * rng.lognormal(0, 0.6, rows), predicted=size * np.exp(0.6 * stats.norm.ppf(level)))


def counts(rng, level, rows=3000):
    """Mostly 0, so that many actuals tie with their true quantile, and more so in some groups."""
    table = pd.DataFrame({"x": rng.normal(size=rows), "z": rng.normal(size=rows), "t": np.arange(rows) // 10})
    table["shop"] = rng.choice(list("abc"), rows)
    rate = np.exp(table.x * (table.z > 0) - 1 + 0.7 * (table.shop == "a") + 0.6 * np.sin(table.t / 20))
    return table.assign(actual=rng.poisson(rate), predicted=stats.poisson.ppf(level, rate)), rate


@pytest.mark.parametrize(
    ("options", "loss"),
    [
        ({"loss": "mae"}, lambda y, p, t: abs(y - p)),
        ({"loss": "mape"}, lambda y, p, t: abs(y - p) / y),
        (under(COST), lambda y, p, t: cost(y - p)),
        (under("max(size * residual, -90 * residual)"), lambda y, p, t: np.maximum(t["size"] * (y - p), 90 * (p - y))),
        (under("where(residual > 0, 4, 1) * residual ** 2"), lambda y, p, t: np.where(y > p, 4, 1) * (y - p) ** 2),
        (under("max(abs(residual) - 9, 0)"), lambda y, p, t: np.maximum(abs(y - p) - 9, 0)),
    ],
)
def test_the_best_shift_makes_the_loss_least(rng, options, loss):
    table = skewed(rng, 600, 0.3)
    model = model_of(table, weight="w", segments="shop", **options)
    for rows, found in ((table, model), (table[table.shop == "b"], model["segments"]["shop"][1])):

        def mean(shift, rows=rows):
            return np.average(loss(rows.actual, rows.predicted + shift, rows), weights=rows.w)

        shift = found["metrics"]["best_shift"]
        assert mean(shift["value"]) == approx(optimize.minimize_scalar(mean, (0, 50)).fun, rel=1e-6)
        assert shift["low"] < shift["value"] < shift["high"]


@pytest.mark.parametrize(("level", "options"), [(0.5, {"loss": "mae"}), (0.75, under(COST))])
@pytest.mark.parametrize("noise", [0, 1e-5])
def test_ties_alone_make_no_problem(rng, level, options, noise):
    table, _ = counts(rng, level)
    table["predicted"] += noise * rng.normal(size=len(table))
    model = model_of(table, features=["x", "z"], segments="shop", time="t", **options)
    assert problems(model) == [] and model["outcome"] == "clear"


def test_a_fault_is_found_among_ties(rng):
    table, rate = counts(rng, 0.5)
    table.loc[table.shop == "c", "actual"] = rng.poisson(rate[table.shop == "c"] + 1.5)
    found = check(model_of(table, segments="shop", loss="mae"), "segment", "shop")
    (place,), inside = found["places"], table[table.shop == "c"]
    assert (found["status"], place["where"][0]["levels"], place["direction"]) == ("problem", ["c"], "under")
    assert (
        place["shift"]["value"] == (inside.actual - inside.predicted).median() and "at the median" in found["summary"]
    )


def test_a_gain_is_what_the_true_correction_saves_of_the_loss(rng):
    table = skewed(rng, 8000, 0.75)
    off = table.assign(predicted=table.predicted * np.where(table.shop == "c", 2.2, 1))
    true = 1 - cost(table.actual - table.predicted).mean() / cost(off.actual - off.predicted).mean()
    model = model_of(off, segments="shop", **under(COST))
    assert findings(model)[0] == ("segment", "shop") and check(model, "segment", "shop")["gain"] == approx(
        true, rel=0.2
    )
    assert "RMSE" not in " ".join(f"{c['summary']} {c['brief']}" for c in model["checks"] if c["kind"] != "outliers")


def test_squared_error_as_a_formula_finds_what_rmse_does(rng):
    table = skewed(rng, 4000).drop(columns="w")
    usual, own = (check(model_of(table, **options), "bias") for options in ({}, under("residual ** 2")))
    assert own["status"] == usual["status"] == "problem" and own["gain"] == approx(
        1 - (1 - usual["gain"]) ** 2, abs=0.003
    )
    assert "--loss mae" in usual["advice"] and "median" not in own["advice"]


def test_a_plain_bias_is_not_taken_for_a_median(rng):
    predicted = rng.uniform(50, 150, 500)
    found = check(model_of(actual=predicted + rng.normal(3, 5, 500), predicted=predicted), "bias")
    assert found["status"] == "problem" and "median" not in found["summary"] + found["advice"]


def test_a_declared_median_is_checked_as_under_mae(rng):
    table = skewed(rng).assign(predicted=lambda t: t.predicted * np.where(t.shop == "c", 1.7, 1))
    declared = model_of(table, quantiles={0.5: "predicted"}, segments="shop")
    assert check(declared, "segment", "shop") | {"p_adjusted": 0} == check(
        model_of(table, segments="shop", loss="mae"), "segment", "shop"
    ) | {"p_adjusted": 0}
    assert check(declared, "coverage", "shop")["echo_of"] == {"kind": "segment", "on": "shop"}


@pytest.mark.parametrize(
    ("formula", "why"),
    [
        ("abs(residual) > 20", "jumps"),
        ("abs(residual) + 99 * (residual > 0)", "jumps"),
        ("max(residual, 0)", "no best"),
        ("min(abs(residual), 30)", "levels off"),
    ],
)
def test_a_loss_without_a_useful_slope_still_decides(rng, tmp_path, formula, why):
    table = skewed(rng, 400).assign(far=lambda t: t.predicted - 60)
    report = regreport.evaluate(table, predicted=["predicted", "far"], **under(formula))
    assert report.result.ranking.choice == "predicted" and report.result.models["far"].aim.loss == "rmse"
    assert why in report.result.models["far"].aim.summary


def test_the_loss_decides_the_baseline_skill_wins_and_overfit(rng):
    table = skewed(rng, 2000, 0.75).assign(old=lambda t: t["size"], sample=np.repeat(["train", "test"], 1000))
    result = regreport.evaluate(table, predicted=["predicted", "old"], baseline="old", split="sample", **under(COST))
    models, test = result.to_dict()["models"], table[1000:]
    own, old = (cost(test.actual - test[name]).mean() for name in ("predicted", "old"))
    constant = cost(test.actual - np.quantile(test.actual, 0.75, method="inverted_cdf")).mean()
    assert (
        values(models["predicted"], "skill")
        == [approx(1 - own / old)]
        == [check(models["predicted"], "baseline")["effect"]]
    )
    assert check(models["old"], "baseline")["effect"] == approx(1 - old / constant)
    trained = cost(table.actual - table.predicted)[:1000].mean()
    assert check(models["predicted"], "overfit")["effect"] == approx(own / trained)
    assert (result.result.ranking.wins_on, result.result.ranking.choice) == ("cost", "predicted")


@pytest.mark.parametrize("options", [under(COST), {"loss": "series_wape"}])
def test_a_backtest_follows_the_loss(tmp_path, options):
    table = panel(stores=5, cutoffs=6)[0]
    report = regreport.evaluate(table.assign(high=table.best + 9), predicted=["best", "high"], **ROLES, **options)
    report.save(tmp_path / "a.html")
    assert report.result.backtest.measure == options["loss"] == report.result.loss
    assert "Judged by" in visible_text((tmp_path / "a.html").read_text(encoding="utf-8"))


def test_the_trend_is_in_the_loss_and_a_new_loss_resolves_nothing(rng):
    median, upper = skewed(rng, 6000), skewed(rng, 6000, 0.75)
    before = regreport.evaluate(median, **under(COST))
    assert regreport.evaluate(upper, previous=before, **under(COST)).result.changes.trends == {"predicted": "better"}
    changed = regreport.evaluate(median, previous=before, loss="mae").result
    assert [entry.status for entry in changed.register if entry.kind == "bias"] == ["open"]


def test_the_order_of_the_rows_does_not_matter(rng):
    table = counts(rng, 0.3, 1500)[0]
    one, two = (
        model_of(rows, features=["x", "z"], segments="shop", **under(COST))["checks"]
        for rows in (table, table.sample(frac=1, random_state=0))
    )
    assert [c["summary"] for c in one] == [c["summary"] for c in two]


def test_the_evidence_chooses_the_advice(rng):
    x = pd.DataFrame(rng.uniform(0, 1, (2000, 3)), columns=list("abc"))
    design = np.column_stack([np.ones(2000), x])

    def advice(mean, predicted=None):
        actual = mean * rng.gamma(400, 1 / 400, 2000)
        predicted = design @ np.linalg.lstsq(design, actual, rcond=None)[0] if predicted is None else predicted
        return model_of(x, actual=actual, predicted=predicted)["checks"][0]["advice"]

    assert advice(np.exp(1 + x.a + x.b + x.c)).startswith("Refit with a log link.")
    bent = 20 + 30 * (x.a - 0.5) ** 2 + 9 * x.b
    assert advice(bent).startswith("Let the model bend in a")
    assert advice(bent, 20 + 8 * (abs(x.a - 0.5) > 0.4) + 6 * (x.b > 0.5)).count("curved terms") == 0
    assert advice(bent, 21.7 + 2 * (abs(x.a - 0.5) > 0.3) + 9 * x.b).startswith("Give the model more freedom along a")


def test_the_rows_asked_for_usually_settle_a_sound_model(rng):
    def review(rows):
        predicted = rng.uniform(50, 150, rows)
        return model_of(actual=predicted + rng.normal(0, 9, rows), predicted=predicted)

    wanted = review(120)["rows_to_settle"]
    cleared = [sum(review(rows)["outcome"] == "clear" for _ in range(15)) for rows in (wanted // 3, wanted)]
    assert cleared[0] <= 7 and cleared[1] >= 11
