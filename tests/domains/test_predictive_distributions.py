"""Scores and findings for predictions that are distributions."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, findings, model_of, problems, values, visible_text
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn.linear_model import BayesianRidge, LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.api import OLS, add_constant

import regreport
from regreport.compute.dots import Dots
from regreport.domains.distributions.predictive import Ensemble
from regreport.render.figure_plan import plan_figures
from regreport.render.figures import canvas
from regreport.stats.draws import POWERS, reduce_draws
from regreport.stats.pit import Pit

SPREAD = "the stated spread"


def normal(rows=2000, factor=1.0, seed=0):
    rng = np.random.default_rng(seed)
    x, mean = rng.uniform(size=rows), rng.normal(100, 20, rows)
    table = pd.DataFrame({"x": x, "level": rng.choice(list("abcd"), rows), "predicted": mean, "sd": 1 + 4 * x})
    factor = factor(table) if callable(factor) else factor
    return table.assign(actual=mean + factor * table.sd * rng.normal(size=rows))


def ensemble(rows, members, factor=1.0, signal=3.0):
    rng = np.random.default_rng(0)
    mean = rng.normal(20, signal, rows)
    return {"actual": rng.normal(mean, factor), "draws": rng.normal(mean[:, None], 1, (rows, members))}


def by_pairs(actual, draws, *, fair):
    count = draws.shape[1]
    pairs = np.abs(draws[:, :, None] - draws[:, None]).sum((1, 2)) / (count * (count - fair))
    return np.abs(draws - actual[:, None]).mean(1) - pairs / 2


def stretched(draws, factor):
    mean = draws.mean(1, keepdims=True)
    return mean + factor * (draws - mean)


@pytest.mark.parametrize("log", [False, True])
def test_the_scores_of_an_sd_are_the_integrals(log):
    actual, mean, sd, weight = np.array([[0.3, 2, -1], [0, 1.5, 1], [0.5, 0.2, 1], [1, 2, 5]])
    laws = [stats.lognorm(s, scale=np.exp(m)) if log else stats.norm(m, s) for m, s in zip(mean, sd, strict=True)]
    rows = list(zip(laws, np.exp(actual) if log else actual, strict=True))

    def crps(law, y):
        below = integrate.quad(lambda x: law.cdf(x) ** 2, law.support()[0], y)[0]
        return below + integrate.quad(lambda x: law.sf(x) ** 2, y, np.inf)[0]

    columns = [
        [crps(law, y), -law.logpdf(y), np.ptp(law.interval(0.8)), 100 * (0.1 < law.cdf(y) < 0.9)] for law, y in rows
    ]
    model = model_of(actual=actual, predicted=mean, sd=sd, weight=weight, log_target="e" if log else None)
    expected = np.average(columns, axis=0, weights=weight)
    assert values(model, "crps", "log_score", "width_80", "coverage_80") == pytest.approx(expected)


def test_the_scores_of_draws_are_those_over_all_pairs():
    call = ensemble(60, 12)
    actual, draws = call.values()
    model, (low, high) = model_of(name="draws", **call), np.quantile(draws, [0.1, 0.9], axis=1, method="weibull")
    expected = [by_pairs(actual, draws, fair=False), by_pairs(actual, draws, fair=True), high - low]
    expected.append(100 * ((low <= actual) & (actual <= high)))
    assert values(model, "crps", "fair_crps", "width_80", "coverage_80") == pytest.approx(np.mean(expected, axis=1))
    assert "log_score" not in model["metrics"]
    assert "holds only 85%" in model["metrics"]["coverage_95"]["note"]  # 11 / 13


@settings(max_examples=60)
@given(st.lists(st.lists(st.integers(-5, 5), min_size=3, max_size=9), min_size=1, max_size=4))
def test_rescaled_distances_are_those_of_stretched_draws(rows):
    table = np.array([row + [np.nan] * (9 - len(row)) for row in rows], dtype=float)
    found = reduce_draws([(table[:, 0], table[:, 1:])])
    for row, (actual, *draws) in enumerate(rows):
        expected = [np.abs(stretched(np.array([draws]), 2.0**power) - actual).mean() for power in POWERS]
        assert found.distance[row] * np.exp(found.rescaled.growth[row]) == pytest.approx(expected, rel=1e-5)


@settings(max_examples=60)
@given(st.lists(st.integers(0, 4), min_size=3, max_size=12), st.floats(0.01, 0.99))
def test_an_actual_that_is_any_of_the_values_has_a_uniform_pit(pooled, level):
    others = np.array([np.delete(pooled, i) for i in range(len(pooled))], dtype=float)
    draws = reduce_draws([(np.array(pooled, dtype=float), others)])
    assert Pit.of_ranks(draws.below, draws.tied, draws.count).below(level).mean() == pytest.approx(level)
    for has_ties in (False, True):
        assert Ensemble(draws, has_ties).surprise(1).mean() == pytest.approx(1, abs=1e-6)


def test_an_sd_of_0_scores_as_a_point_and_has_no_density():
    table = normal(200).assign(sd=0.0)
    model = model_of(table, sd="sd")
    assert values(model, "crps", "log_score", "coverage_95") == [pytest.approx(values(model, "mae")[0]), None, 0]
    assert model["calibration"]["factor"]["value"] is None and ("coverage", None) in problems(model)


def test_a_right_sd_is_clear_and_answers_for_its_funnel():
    model = model_of(normal(4000), sd="sd", features=["x"], segments=["level"])
    assert (model["outcome"], check(model, "funnel", "x")["status"]) == ("clear", "minor")
    assert "do have larger errors" in check(model, "coverage")["summary"]
    assert {"crps", "log_score", "coverage_80", "coverage_95"} <= model["segments"]["level"][0]["metrics"].keys()
    assert all(bar["low"] <= bar["share"] <= bar["high"] for bar in model["calibration"]["pit"])


def test_too_few_rows_to_show_the_coverage_are_not_clear():
    model = model_of(normal(150), sd="sd")
    assert model["outcome"] == "unproven" and "a gap in coverage" in model["verdict"]


@pytest.mark.parametrize(("factor", "word"), [(2.5, "too sure"), (0.4, "too cautious"), (30, "too sure")])
def test_the_factor_is_found_and_its_gain_is_had(factor, word):
    table = normal(factor=factor).assign(
        predicted=lambda t: t.predicted + 1000 * t.x, actual=lambda t: t.actual + 1000 * t.x
    )
    model = model_of(table, sd="sd")
    found = model["calibration"]
    assert word in check(model, "coverage")["title"] and found["factor"]["value"] == pytest.approx(factor, rel=0.05)
    mended = model_of(table.assign(sd=table.sd * found["factor"]["value"]), sd="sd")
    assert 1 - values(mended, "crps")[0] / values(model, "crps")[0] == pytest.approx(found["gain"], rel=0.005)
    assert check(mended, "coverage")["status"] == "pass"


def test_draws_that_are_stretched_by_their_factor_are_right():
    call = ensemble(3000, 10, factor=2.4)
    found = model_of(name="draws", **call)["calibration"]
    wider = stretched(call["draws"], found["factor"]["value"])
    before, after = (by_pairs(call["actual"], draws, fair=True).mean() for draws in (call["draws"], wider))
    assert found["gain"] == pytest.approx(1 - after / before, rel=0.02)
    assert model_of(name="draws", actual=call["actual"], draws=wider)["calibration"]["factor"][
        "value"
    ] == pytest.approx(1, abs=0.02)


def test_the_place_of_a_wrong_spread_is_named():
    table = normal(4000, factor=lambda t: np.where(t.level == "c", 2, 1))
    found = check(model_of(table, sd="sd", segments=["level"]), "coverage", "level")
    assert found["title"].startswith("The model is too sure where level is “c”") and not found["echo_of"]


def test_a_spread_that_belongs_to_other_rows():
    model = model_of(normal().assign(sd=lambda t: t.sd.to_numpy()[::-1]), sd="sd")
    assert ("coverage", SPREAD) in findings(model) and "not shown to have larger" in model["calibration"]["on_bands"]


def test_coverage_echoes_a_bias_only_if_that_explains_it():
    for factor, echo in ((1, {"kind": "bias", "on": None}), (2, None)):
        table = normal(factor=factor).assign(actual=lambda t: t.actual + 2)
        assert check(model_of(table, sd="sd"), "coverage")["echo_of"] == echo


def test_large_misses_that_the_model_foretold_are_no_fault():
    wide = np.where(np.arange(2000) % 200 == 0, 300, 1)
    table = normal(factor=wide)
    assert check(model_of(table, sd="sd"), "outliers")["status"] == "problem"
    assert check(model_of(table.assign(sd=table.sd * wide), sd="sd"), "outliers")["status"] == "minor"


def test_a_small_ensemble_is_not_blamed_for_its_noise_but_for_a_true_slope():
    call = ensemble(6000, 5, signal=0.7)
    model = model_of(name="draws", **call)
    assert model["outcome"] == "clear" and "5 draws is noisy" in check(model, "slope", "draws")["summary"]
    assert model["calibration"]["factor"]["value"] == pytest.approx(1, abs=0.04)
    call = ensemble(6000, 5)
    assert findings(model_of(name="draws", actual=call["actual"], draws=1.2 * call["draws"] - 4))[0] == (
        "slope",
        "draws",
    )


def test_counts_are_blamed_for_overdispersion_and_not_for_ties():
    rng = np.random.default_rng(0)
    mean = rng.lognormal(0, 0.7, 4000)
    draws = rng.poisson(mean[:, None], (4000, 20))
    assert not problems(model_of(name="draws", actual=rng.poisson(mean), draws=draws))
    model = model_of(name="draws", actual=rng.poisson(mean * rng.exponential(size=4000)), draws=draws)
    assert "too sure" in check(model, "coverage")["title"] and model["calibration"]["gain"] is None


def test_the_band_of_the_pit_allows_for_weights_and_clusters():
    table = normal(400)
    copies = pd.concat([table.assign(case=range(400))] * 4).assign(actual=lambda t: t.actual + 1e-6 * np.arange(1600))
    plain = model_of(table, sd="sd")["calibration"]["pit"][0]
    assert [plain["low"], plain["high"]] == pytest.approx(np.array(stats.binom.interval(0.995, 400, 0.1)) / 400)
    assert model_of(copies, sd="sd", cluster="case")["calibration"]["pit"][0]["high"] == pytest.approx(
        plain["high"], abs=0.005
    )
    assert (
        model_of(table.assign(w=table.x**4), sd="sd", weight="w")["calibration"]["pit"][0]["high"]
        > plain["high"] + 0.015
    )


def rivals():
    """`blunt` has the better predictions, and an sd that is far too large."""
    table = normal()
    noise = np.random.default_rng(1).normal(size=len(table))
    table = table.assign(blunt=table.predicted, wide=20.0, sharp=table.predicted + noise, own=np.hypot(table.sd, 1))
    return table, {"predicted": ["blunt", "sharp"], "sd": {"blunt": "wide", "sharp": "own"}}


def test_crps_chooses_between_distributions_and_against_a_baseline():
    table, options = rivals()
    ranking = regreport.evaluate(table, **options, require=["sharp: log_score better than blunt"]).result
    assert (ranking.ranking.choice, ranking.ranking.leaders["mae"], ranking.passed) == ("sharp", "blunt", True)
    assert regreport.evaluate(table, **options, baseline="blunt").result.ranking.choice == "sharp"
    assert regreport.evaluate(table, **options | {"sd": {"sharp": "own"}}).result.ranking.choice == "blunt"


def test_a_small_ensemble_is_compared_fairly_with_an_sd():
    table = normal()
    draws = np.random.default_rng(1).normal(table.predicted, table.sd, (4, len(table))).T
    result = regreport.evaluate(table, predicted="predicted", sd={"predicted": "sd"}, draws={"few": draws}).result
    assert result.ranking.choice is None and next(iter(result.ranking.leaders)) == "fair_crps"


def test_a_back_test_scales_crps_by_series():
    size = np.repeat([1, 10, 1000.0], 40)
    table = normal(120).assign(series=size.astype(str), day=np.tile(np.arange(40), 3))
    table[["actual", "predicted", "sd"]] *= size[:, None]
    result = regreport.evaluate(table, sd="sd", series="series", time="day").result
    own = [values(model_of(rows, sd="sd"), "crps")[0] / rows.actual.mean() for _, rows in table.groupby("series")]
    assert result.models["predicted"].metrics[result.backtest.measure].value == pytest.approx(np.mean(own))


def test_an_sd_in_parts_has_the_scores_of_all_rows(tmp_path):
    normal(30_000, factor=1.5).to_parquet(tmp_path / "p.parquet", row_group_size=5000)
    whole, parts = (model_of(tmp_path / "p.parquet", sd="sd", **more) for more in ({}, {"memory_rows": 10_000}))
    names = ("crps", "log_score", "coverage_90", "width_50")
    assert values(parts, *names) == pytest.approx(values(whole, *names))
    assert parts["calibration"]["factor"]["low"] < 1.5 < parts["calibration"]["factor"]["high"]


def test_the_order_of_the_rows_changes_nothing():
    call, order = ensemble(500, 6, factor=1.5), np.random.default_rng(1).permutation(500)
    one, other = (model_of(name="draws", **{k: v[rows] for k, v in call.items()}) for rows in (slice(None), order))
    assert [c["summary"] for c in one["checks"] if c["kind"] == "coverage"] == [
        c["summary"] for c in other["checks"] if c["kind"] == "coverage"
    ]


def test_the_figures_draw_the_pit_and_the_bands():
    table = normal(factor=1.5)
    result, drawn = regreport.evaluate(table, sd="sd").result, {}
    for figure in plan_figures(result):
        if figure.key in ("pit", "stated-spread"):

            def plot(axes, figure=figure):
                figure.plot(axes, Dots(*np.ones((3, 1))))
                drawn[figure.key] = axes

            canvas.draw(plot, figure.shape, "svg")
    counts = np.histogram(stats.norm.cdf(table.actual, table.predicted, table.sd), np.linspace(0, 1, 11))[0]
    assert [bar.get_height() for bar in drawn["pit"].containers[0]] == pytest.approx(counts / 20)
    lowest = table.nsmallest(result.models["predicted"].calibration.bands[0].rows, "sd")
    expected = np.sqrt([np.mean(lowest.sd**2), np.mean((lowest.actual - lowest.predicted) ** 2)])
    (points,) = (line for line in drawn["stated-spread"].lines if line.get_marker() == "o")
    assert points.get_xydata()[0] == pytest.approx(expected)


def test_a_private_report_on_an_sd_is_written_and_verified(cli, tmp_path):
    normal(300, factor=2).to_csv(tmp_path / "p.csv", index=False)
    run = cli("run", "p.csv", "--sd", "sd", "--aggregate-only", "--require", "coverage_90 >= 85", "-o", "r.html")
    assert run.exit_code == 1 and "too sure" in run.stdout and "--sd" not in run.stdout
    assert "Errors against the stated spread" in visible_text((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert cli("verify", "r.html", "--data", "p.csv").exit_code == 0


def test_unnamed_columns_of_a_spread_earn_a_hint(cli, tmp_path):
    table = normal(60).rename(columns={"sd": "y std"})
    table.assign(**{f"member_{i}": table.x + i for i in range(3)}).to_csv(tmp_path / "p.csv", index=False)
    printed = " ".join(cli("run", "p.csv", "-o", "r.json").stdout.split())
    assert "--sd 'y std'" in printed and "--draws 'member_*'" in printed


def test_a_model_that_could_state_its_uncertainty_is_not_scored_without_a_word():
    table = normal(60)
    x, y = table[["x", "predicted"]].rename(columns={"predicted": "z"}), table.actual

    def says_so(*data, **options):
        return any(
            "could state its uncertainty" in line
            for line in regreport.evaluate(*data, **options).result.provenance.reading
        )

    bayesian = make_pipeline(StandardScaler(), BayesianRidge()).fit(x, y)
    assert says_so(x, actual=y, predicted=bayesian) and says_so(x, actual=y, predicted=bayesian, cv=2)
    assert says_so(OLS(y, add_constant(x)).fit())
    assert not says_so(x, actual=y, predicted=bayesian, sd=bayesian.predict(x, return_std=True)[1])
    assert not says_so(x, actual=y, predicted=LinearRegression().fit(x, y))


@pytest.mark.parametrize(
    ("shift", "spread", "said"), [(2, 1, "lies too low"), (-2, 1, "too high"), (0.3, 2, "too sure")]
)
def test_a_shifted_distribution_is_not_called_too_sure(rng, shift, spread, said):
    predicted = rng.normal(100, 20, 1000)
    report = regreport.evaluate(
        actual=predicted + rng.normal(shift, spread, 1000), predicted=predicted, sd=np.ones(1000)
    )
    assert said in report.checks.query("kind == 'coverage' and on.isna()").title.iloc[0]
