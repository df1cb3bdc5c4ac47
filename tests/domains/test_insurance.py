"""Claims are judged on deviance, and on actual to expected."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, figures_of, findings, model_of, problems, values, visible_text
from pytest import approx
from sklearn.metrics import mean_poisson_deviance

import regreport

CLAIMS = {"metric_sets": ["insurance"], "exposure": "years"}


def book(rng, policies=8000, target="counts"):
    """Claims drawn from the model itself. Some policies ran for a day."""
    years = rng.uniform(0.003, 1.3, policies).clip(max=1)
    area, power = rng.choice(list("abcde"), policies), rng.normal(size=policies)
    expected = years * 0.25 * np.exp(0.5 * power + 0.4 * (area == "a"))
    claims = rng.poisson(expected)
    if target == "amounts":
        claims, expected = rng.gamma(claims * 0.8, 2500), expected * 2000
    return pd.DataFrame({"actual": claims, "predicted": expected, "years": years, "area": area, "power": power})


@pytest.mark.parametrize("target", ["counts", "amounts"])
def test_claims_drawn_from_the_model_are_quiet(rng, target):
    options = {"segments": "area", "features": "power", "fail_on": "any", **CLAIMS}
    assert sum(bool(problems(model_of(book(rng, 400, target), **options))) for _ in range(12)) <= 1
    assert regreport.evaluate(book(rng, 20_000, target), **options).passed


def test_totals_over_an_exposure_are_rates_weighted_by_it(rng):
    table = book(rng, 1500)
    rates = table.assign(actual=table.actual / table.years, predicted=table.predicted / table.years)
    model = model_of(table, segments="area", features="power", **CLAIMS)
    assert model["metrics"] == model_of(rates, weight="years", metric_sets="insurance")["metrics"]
    assert values(model, "poisson_deviance") == approx(
        [mean_poisson_deviance(table.actual, table.predicted) / table.years.mean()]
    )
    sums = table.groupby("area")[["years", "actual", "predicted"]].sum().to_numpy()
    assert np.array([list(level["totals"].values()) for level in model["segments"]["area"]]) == approx(sums)
    for bands in (model["lift"], model["feature_bands"]["power"]):
        assert np.sum([list(band["totals"].values()) for band in bands], axis=0) == approx(sums.sum(axis=0))
    assert model["largest_misses"][0]["residual"] == approx((table.actual - table.predicted).max())


def test_claims_without_exposure_are_counted_apart(rng):
    table = book(rng, 200)
    table.loc[:2, "years"], table.loc[:2, "actual"] = 0, [0, 0, 1]
    excluded = regreport.evaluate(table, **CLAIMS).result.rows.excluded
    assert excluded == {"zero exposure, but an actual other than 0": 1, "zero exposure": 2}


@pytest.mark.parametrize(
    ("actual", "options", "loss"),
    [
        ([0, 1, 2, 0], {}, "poisson_deviance"),
        ([0, 2, 4, 0], {"weight": [1, 0.5, 0.25, 1]}, "poisson_deviance"),
        ([900, 1200, 50, 7000], {}, "gamma_deviance"),
        ([0, 1200, 0, 7000], {}, "tweedie_deviance"),
        ([0, 1, 2, 0], {"tweedie_power": 1.5}, "tweedie_deviance"),
        ([0, 1200, -50, 7000], {}, "rmse"),
    ],
)
def test_the_deviance_suits_the_target(actual, options, loss):
    assert (
        regreport.evaluate(actual=actual, predicted=[1, 2, 3, 4], metric_sets="insurance", **options).result.loss
        == loss
    )


def test_predicting_low_wins_nothing(rng):
    table = book(rng).assign(low=lambda t: t.predicted / 2)
    result = regreport.evaluate(table, predicted=["predicted", "low"], segments="area", **CLAIMS).result
    wins = result.ranking.wins
    assert all(win.mae["low"] < win.mae["predicted"] for win in wins)
    assert {item.better for item in [*wins, *result.comparisons]} == {None, "predicted"}
    assert result.verdict.startswith("Of these models, predicted is the one to choose, for its lower Poisson deviance.")
    assert result.models["low"].checks[0].kind == "bias"


def test_a_model_whose_total_is_right_has_no_bias(rng):
    table = book(rng)
    table["predicted"] *= rng.lognormal(0, 0.7, len(table))
    table["predicted"] *= table.actual.sum() / table.predicted.sum()
    found = problems(model_of(table, **CLAIMS))
    assert ("slope", "predicted") in found and ("bias", None) not in found


def test_a_named_baseline_is_met_on_deviance(rng):
    table = book(rng).assign(old=lambda t: t.predicted * rng.lognormal(0, 0.5, len(t)))
    model = model_of(table, predicted=["predicted", "old"], baseline="old", **CLAIMS)
    new, old = (mean_poisson_deviance(table.actual, table[name]) for name in ("predicted", "old"))
    assert (check(model, "baseline")["status"], check(model, "baseline")["effect"]) == ("pass", approx(1 - new / old))


def test_a_missing_factor_stands_out_by_actual_to_expected_and_its_correlate_is_an_echo(rng):
    table = book(rng, 20_000)
    table.loc[table.area == "c", "predicted"] /= 1.6
    table["zone"] = np.where(rng.random(len(table)) < 0.6, table.area, rng.choice(list("abcde"), len(table)))
    model = model_of(table, segments=["area", "zone"], **CLAIMS)
    assert findings(model) == [("segment", "area")] and ("segment", "zone") in problems(model)
    assert [level["label"] for level in model["segments"]["area"] if level["flagged"]] == ["c"]
    level = table[table.area == "c"]
    assert f"is {level.actual.sum() / level.predicted.sum():.2f} " in check(model, "segment", "area")["summary"]


def test_a_fall_in_gini_is_overfit_though_the_deviance_hardly_moves(rng):
    table = book(rng).assign(sample=np.repeat(["train", "test"], 4000))
    assert check(model_of(table, split="sample", **CLAIMS), "overfit")["status"] == "pass"
    table.loc[(table["sample"] == "train") & (table.actual > 0), "predicted"] *= 1.5
    model = model_of(table, split="sample", **CLAIMS)
    found = check(model, "overfit")
    assert model["checks"][0] == found and found["status"] == "caution" and found["effect"] < 1.25
    assert "Gini goes from" in found["summary"]


def test_the_page_has_totals_and_one_way_charts_and_verifies(rng, tmp_path):
    table = book(rng, 1500)
    report = regreport.evaluate(table, segments="area", features="power", **CLAIMS)
    page = report.to_html()
    assert {"lift", "one-way1", "one-way2"} <= figures_of(page).keys() and "qq" not in figures_of(page)
    assert f"The actuals total {table.actual.sum()}" in visible_text(page)
    assert '<th class="number">Gamma deviance' not in page
    report.save(tmp_path / "r.html")
    assert regreport.verify(tmp_path / "r.html", data=table).ok


def test_aggregate_only_prints_no_lone_claim(rng):
    table = book(rng, 600, "amounts").assign(rival=lambda t: 1.1 * t.predicted)
    table.loc[table.area == "b", "actual"] = 0
    table.loc[(table.area == "b").idxmax(), "actual"] = 123_456
    report = regreport.evaluate(table, predicted=["predicted", "rival"], segments="area", aggregate_only=True, **CLAIMS)
    result = report.result
    (win,) = (win for win in result.ranking.wins if win.label == "b")
    assert win.totals.actual == result.models["rival"].segments["area"][1].totals.actual == 123_000


@pytest.mark.parametrize(
    ("years", "options", "message"), [(-1, {}, "cannot be an exposure"), (1, {"weight": "power"}, "not both")]
)
def test_bad_exposure_is_refused(rng, years, options, message):
    with pytest.raises(regreport.InputError, match=message):
        regreport.evaluate(book(rng, 30).assign(years=years), **CLAIMS, **options)
