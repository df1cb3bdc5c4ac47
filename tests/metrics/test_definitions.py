"""A metric is one definition, from which its interval, levels, parts, comparisons and rules follow."""

import numpy as np
import pandas as pd
import pytest
from domain_tables import ROLES, STUDY, panel, roll
from helpers import ROOT, check, model_of, values
from pytest import approx
from scipy import stats
from scipy.signal import lfilter

import regreport
from regreport.audit.stored import read_described
from regreport.metrics import point
from regreport.metrics.definition import MetricDefinition
from regreport.read.large.periods import Blocks
from regreport.stats.units import Units


def defined_by(monkeypatch, **more):
    added = MetricDefinition("Added", "number", "", name="added", **more)
    monkeypatch.setattr(point, "METRICS", (*point.METRICS, added))


@pytest.fixture
def leaning(rng):
    """`high` has the larger MAE, and is the less often too low."""
    table = pd.DataFrame({"actual": rng.normal(50, 10, 12_000), "town": rng.choice(list("xy"), 12_000)})
    return table.assign(low=table.actual + rng.normal(-1, 1, 12_000), high=table.actual + rng.normal(2, 1, 12_000))


@pytest.mark.parametrize("size", [{}, {"memory_rows": 10_000}])
@pytest.mark.parametrize(("better", "sign"), [("lower", 1), ("higher", -1)])
def test_a_new_mean_over_rows_works_everywhere(monkeypatch, tmp_path, leaning, size, better, sign):
    defined_by(monkeypatch, row_value=lambda rows: sign * np.maximum(rows.residual, 0), better=better)
    leaning.to_parquet(tmp_path / "a.parquet")
    rules = ["high: added better than low", "low: added better than high", "low: mae better than high"]
    result = regreport.evaluate(
        tmp_path / "a.parquet", predicted=["low", "high"], segments="town", require=rules, **size
    ).result
    assert [found.status for found in result.requirements] == ["met", "failed", "met"]
    own, model = sign * (leaning.actual - leaning.low).clip(0), result.models["low"]
    found = model.metrics["added"]
    assert found.value == approx(own.mean()) and result.metrics["added"].better == better
    assert found.high - found.low == approx(2 * 1.96 * stats.sem(own), rel=0.01)
    assert [level.metrics["added"].value for level in model.segments["town"]] == approx(
        list(own.groupby(leaning.town).mean())
    )


def test_a_mean_is_undefined_only_in_the_levels_that_have_an_undefined_row(monkeypatch):
    defined_by(monkeypatch, row_value=lambda rows: np.log(rows.actual), why_undefined="No logarithm.")
    model = model_of(actual=[0, 1, 2, 8], predicted=[1, 2, 3, 4], segments={"town": list("xxyy")})
    assert (model["metrics"]["added"]["value"], model["metrics"]["added"]["note"]) == (None, "No logarithm.")
    assert [values(level, "added")[0] for level in model["segments"]["town"]] == [None, approx(np.log(4))]


def test_a_metric_without_a_direction_compares_no_models(monkeypatch, leaning):
    defined_by(monkeypatch, row_value=lambda rows: rows.residual)
    with pytest.raises(regreport.InputError, match="models can be compared on"):
        regreport.evaluate(leaning, predicted=["low", "high"], require="low: added better than high")


@pytest.mark.parametrize("options", [{"fail_on": "bais"}, {"responses": [{"kind": "bais", "text": "Noted."}]}])
def test_an_unknown_kind_of_check_is_refused(options):
    with pytest.raises(regreport.InputError, match=r"Unknown kind of check.*'bais'"):
        regreport.evaluate(actual=[1, 2, 3], predicted=[2, 2, 4], **options)


def test_a_stored_report_describes_its_metrics():
    result = read_described((ROOT / "tests/stored/report-1.json").read_text(encoding="utf-8"))
    assert result.metrics.keys() == {name for model in result.models.values() for name in model.metrics}
    assert [result.metrics[name].better for name in ("mae", "wape", "r2", "bias")] == ["lower", "lower", "higher", None]


@pytest.mark.parametrize(("factor", "word"), [(0.85, "lower"), (1.15, "higher")])
def test_a_level_is_flagged_whether_it_is_valued_too_low_or_too_high(rng, factor, word):
    table = roll(rng)
    table.loc[table.area == "c", "predicted"] *= factor
    model, ratios = model_of(table, segments="area", **STUDY), table.predicted / table.actual
    assert [level["label"] for level in model["segments"]["area"] if level["flagged"]] == ["c"]
    found, inside = check(model, "segment", "area"), table.area == "c"
    assert found["effect"] == approx(abs(ratios[inside].median() / ratios[~inside].median() - 1), rel=1e-3)
    assert found["status"] == "problem" and f"% {word} than" in found["summary"]


def test_series_without_a_history_are_scaled_by_their_actuals():
    table = panel(stores=5, cutoffs=6)[0]
    model, errors = model_of(table, "best", predicted="best", **ROLES), table.actual - table.best
    sizes, squares = (
        pd.DataFrame({"e": errors, "y": table.actual}).abs().pow(k).groupby(table.store).mean() for k in (1, 2)
    )
    assert values(model, "series_wape", "series_nrmse") == approx(
        [100 * (sizes.e / sizes.y).mean(), 100 * np.sqrt(squares.e / squares.y).mean()]
    )


def test_the_intervals_of_gini_follow_from_its_derivatives_by_each_weight(rng):
    predicted = rng.integers(1, 9, 60) * 1.0
    actual, weight = rng.gamma(2, predicted), rng.uniform(0.5, 2, 60)

    def gini(w, order=predicted):
        ranks = (np.sign(order[:, None] - order) + 1) / 2 @ w / w.sum()
        return 2 * (w * actual) @ ranks / (w @ actual) - 1

    metrics = model_of(actual=actual, predicted=predicted, weight=weight, metric_sets="insurance")["metrics"]
    units = weight.sum() ** 2 / (weight @ weight)
    for name, statistic in (("gini", gini), ("gini_normalised", lambda w: gini(w) / gini(w, actual))):
        terms = (
            np.array([statistic(weight + step) - statistic(weight - step) for step in np.diag(1e-5 * weight)]) / 2e-5
        )
        reach = stats.t.ppf(0.975, units - 1) * np.sqrt(terms @ terms * units / (units - 1))
        assert [metrics[name][end] for end in ("low", "value", "high")] == approx(
            statistic(weight) + reach * np.array([-1, 0, 1])
        )


def test_round_off_makes_no_model_better(rng):
    actual = rng.uniform(100, 120, 500)
    old = actual + rng.uniform(1, 2, 500)
    predicted = {"new": np.nextafter(old, 0), "old": old}  # nearer in every row, by one unit in the last place
    result = regreport.evaluate(actual=actual, predicted=predicted, require="new: mae better than old").result
    assert result.comparisons[0].high < 0 and result.comparisons[0].better is None
    assert result.requirements[0].status == "failed"


def test_intervals_in_parts_allow_for_errors_that_persist(monkeypatch, tmp_path, rng):
    rows, rho = 12_000, 0.8
    errors = lfilter([1], [1, -rho], rng.normal(size=rows))
    table = pd.DataFrame({"predicted": rng.uniform(50, 150, rows), "t": np.arange(rows) + 0.5})
    table.assign(actual=table.predicted + errors).to_parquet(tmp_path / "a.parquet")

    def width():
        bias = model_of(tmp_path / "a.parquet", time="t", memory_rows=10_000)["metrics"]["bias"]
        return bias["high"] - bias["low"]

    # The mean of an autoregression has the standard error σ / (1 − ρ) / √n, three times that of independent rows.
    assert width() == approx(2 * 1.96 / (1 - rho) / np.sqrt(rows), rel=0.3)
    # Given 20 blocks, it is that of their means, inflated for what crosses their ends.
    blocks = Blocks(np.arange(20) * 600.0, Units.of(np.arange(20)), inflation=1.5)
    monkeypatch.setattr("regreport.read.large.periods.blocks_of", lambda times, sums: blocks)
    error = stats.sem(errors.reshape(20, -1).mean(axis=1)) * np.sqrt(1.5)
    assert width() == approx(2 * stats.t.ppf(0.975, 19) * error, rel=0.01)


@pytest.mark.parametrize("size", [{}, {"memory_rows": 10_000}])
def test_a_level_without_predictions_keeps_a_rule_from_being_met(tmp_path, leaning, size):
    leaning.loc[5000:5029, ["town", "low"]] = "z", np.nan
    leaning.to_parquet(tmp_path / "a.parquet")
    rules = [f"mae <= 9 for each town with at least {rows} rows" for rows in (30, 31)]
    lost, met = regreport.evaluate(
        tmp_path / "a.parquet", predicted="low", segments="town", require=rules, **size
    ).result.requirements
    assert (lost.status, met.status) == ("not assessable", "met") and "“z”" in lost.detail
