"""This review against the last."""

import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, loaded, sales_table, visible_text
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import regreport
from regreport.audit import changes, population
from regreport.audit.lineage import Earlier
from regreport.audit.stored import open_earlier
from regreport.schema.changes import Bins
from regreport.schema.checks import Check, CheckRef, Metric
from regreport.schema.migrations import _ranges
from regreport.schema.predictions import Labels
from regreport.schema.results import Band

STORED = ROOT / "tests/stored"


def sample(seed, rows=1000, noise=5.0):
    rng = np.random.default_rng(seed)
    predicted = rng.uniform(50, 150, rows)
    columns = {"x": rng.normal(size=rows), "region": rng.choice(["a", "b", "c"], rows)}
    return pd.DataFrame({"actual": predicted + rng.normal(0, noise, rows), "predicted": predicted, **columns})


def psi(before, now):
    old, new = (np.asarray(rows) / np.sum(rows) for rows in (before, now))
    return float(np.sum((new - old) * np.log(new / old)))


@pytest.fixture(scope="module")
def last(tmp_path_factory):
    path = tmp_path_factory.mktemp("last") / "last.json"
    regreport.evaluate(sample(0), features="x", segments="region", date="2024-01-31").save(path)
    return path


@pytest.mark.parametrize(
    ("noise", "trend", "said"),
    [(8, "worse", "got worse: MAE rose"), (3, "better", "got better: MAE fell"), (5, "unclear", "within noise")],
)
def test_whether_the_model_got_worse(last, noise, trend, said):
    now = sample(1, noise=noise)
    found = regreport.evaluate(now, previous=last).result.changes
    assert found.trends == {"predicted": trend} and said in found.summary and "2024-01-31" in found.summary
    old, new = ((table.actual - table.predicted).abs() for table in (sample(0), now))
    (mae,) = (change for change in found.metrics if change.metric == "mae")
    assert (mae.before, mae.now, mae.difference) == approx((old.mean(), new.mean(), new.mean() - old.mean()))
    assert mae.high - mae.low == approx(2 * 1.96 * math.hypot(old.sem(), new.sem()), rel=0.01)


def test_a_few_large_misses_are_not_hidden_by_a_better_mae(last):
    now = sample(1, rows=4000, noise=1)
    now.loc[:199, "actual"] += np.tile([40, -40], 100)
    found = regreport.evaluate(now, previous=last).result.changes
    assert found.trends == {"predicted": "mixed"} and "RMSE rose" in found.summary and "MAE fell" in found.summary


@pytest.mark.parametrize(
    ("factor", "noise", "trend", "said"),
    [
        (0.7, 5, "unclear", "the actuals shrank too"),
        (0.7, 3, "better", "MAE fell"),
        (1.5, 5, "worse", "the actuals grew too"),
    ],
)
def test_errors_that_moved_with_the_actuals_are_no_gain(last, factor, noise, trend, said):
    now = sample(1, noise=noise)
    now[["actual", "predicted"]] *= factor
    found = regreport.evaluate(now, previous=last).result.changes
    assert found.trends == {"predicted": trend} and said in found.summary


def test_larger_actuals_with_the_same_errors_are_no_gain(last):
    now = sample(1)
    now[["actual", "predicted"]] += 100
    assert regreport.evaluate(now, previous=last).result.changes.trends == {"predicted": "unclear"}


def test_smaller_errors_beside_a_new_problem_are_mixed(last):
    found = regreport.evaluate(sample(1, noise=2).eval("actual = actual - 2"), previous=last).result.changes
    assert found.trends == {"predicted": "mixed"} and "1 problem is new" in found.summary


def test_equal_figures_and_a_small_clear_shift_are_called_so():
    before = sample(0, 20_000)
    now = before.assign(x=before.x + 0.15).iloc[::-1]
    found = regreport.evaluate(now, features="x", previous=regreport.evaluate(before, features="x")).result.changes
    assert f"MAE stayed at about {(now.actual - now.predicted).abs().mean():.2f}." in found.summary
    assert (found.shifted, found.slightly_shifted) == ([], ["x"])


def test_another_target_and_other_thresholds_are_named(last):
    now = sample(1).rename(columns={"actual": "price", "predicted": "v2"})
    options = {"features": "x", "segments": "region", "thresholds": {"spread_ratio": 3}, "title": "Another"}
    found = regreport.evaluate(now, actual="price", predicted="v2", previous=last, **options).result.changes
    assert {setting.name: (setting.before, setting.now) for setting in found.settings} == {
        "actual": ("actual", "price"),
        "predicted": (["predicted"], ["v2"]),
        "spread_ratio": (1.5, 3),
    }
    assert "like for like" in found.summary and found.psi.keys() == {"price", "v2", "x", "region"}


@pytest.fixture(scope="module")
def plain():
    return regreport.evaluate(sample(0, 60)).result


def with_checks(result, *checks, **thresholds):
    settings = result.provenance.settings
    settings = replace(settings, thresholds=replace(settings.thresholds, **thresholds))
    model = replace(result.models["predicted"], checks=list(checks), tally={check.status: 1 for check in checks})
    return replace(result, models={"predicted": model}, provenance=replace(result.provenance, settings=settings))


def funnel(status, **fields):
    return Check("funnel", "predicted", status, "", title=f"A {status}", **fields)


def changes_between(before, now):
    return [item.change for item in changes.compare(Earlier(before, ""), now, {}).findings]


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ([funnel("problem")], [funnel("caution")], ["continuing"]),
        ([funnel("problem")], [funnel("problem", echo_of=CheckRef("bias", None))], ["continuing"]),
        ([funnel("problem", echo_of=CheckRef("bias", None))], [funnel("pass", ruled_out=True)], []),
        ([funnel("caution")], [funnel("pass", ruled_out=True)], ["resolved"]),
        ([funnel("problem")], [funnel("minor")], ["undecided"]),
        ([funnel("problem")], [funnel("inconclusive")], ["undecided"]),
        ([funnel("problem")], [funnel("skipped")], ["undecided"]),
        ([funnel("problem")], [], ["undecided"]),
        ([funnel("minor")], [funnel("caution")], ["new"]),
        ([], [funnel("problem")], ["new"]),
    ],
)
def test_what_became_of_a_finding(plain, before, now, expected):
    assert changes_between(with_checks(plain, *before), with_checks(plain, *now)) == expected


@pytest.mark.parametrize(("mae", "trend"), [(11.1, "unclear"), (11.3, "worse"), (8.9, "unclear"), (8.7, "better")])
def test_looking_at_three_losses_is_paid_for(plain, mae, trend):
    """The difference has a 95% margin of 1, which 2.394 / 1.960 widens to 1.22."""

    def scoring(value):
        metrics = {name: Metric(10, 9.2, 10.8) for name in ("rmse", "wape")}
        margin = 0.6 if value == 10 else 0.8
        metrics = {"mae": Metric(value, value - margin, value + margin), **metrics}
        return replace(plain, models={"predicted": replace(plain.models["predicted"], metrics=metrics)})

    found = changes.compare(Earlier(scoring(10), ""), scoring(mae), {})
    assert found.trends == {"predicted": trend}
    assert ("could be chance among 3 measures" in found.summary) == (trend == "unclear")


@pytest.mark.parametrize(
    ("thresholds", "change"),
    [({"spread_ratio": 17}, "undecided"), ({"spread_ratio": 1.2}, "resolved"), ({"coverage_gap": 0.5}, "resolved")],
)
def test_a_looser_threshold_resolves_nothing(plain, thresholds, change):
    now = with_checks(
        regreport.evaluate(sample(0), thresholds=thresholds).result, funnel("pass", ruled_out=True), **thresholds
    )
    assert changes_between(with_checks(plain, funnel("problem")), now) == [change]


@pytest.mark.parametrize(("left", "change"), [(0.3, "resolved"), (0.68, "undecided")])
def test_a_remnant_resolves_a_bias_only_if_it_is_surely_small(tmp_path, left, change):
    """With errors of 5, a bias is 2% of the squared error from 0.714; 20,000 rows give it to within 0.06."""
    regreport.evaluate(sample(0).eval("actual = actual + 3")).save(tmp_path / "last.json")
    now = sample(1, 20_000)
    now["actual"] += left - (now.actual - now.predicted).mean()
    found = regreport.evaluate(now, previous=tmp_path / "last.json").result.changes.findings
    assert [(item.now, item.change) for item in found if item.kind == "bias"] == [("minor", change)]


def test_a_finding_that_an_abridged_page_may_have_had_is_not_new(plain):
    before = with_checks(plain)
    before = replace(before, models={"predicted": replace(before.models["predicted"], tally={"problem": 4})})
    assert changes_between(before, with_checks(plain, funnel("problem"))) == ["undecided"]


def test_psi_of_numbers_levels_and_gaps(last):
    before, now = sample(0), sample(1)
    now["x"] += 1
    now.loc[:99, "x"] = np.nan
    now.loc[:29, "region"] = "new"
    found = regreport.evaluate(now, features="x", segments="region", previous=last).result.changes
    edges = [-np.inf, *json.loads(last.read_bytes())["population"]["x"]["edges"], np.inf]
    assert edges[1:-1] == approx(before.x.quantile(np.arange(1, 10) / 10).tolist(), abs=0.05)
    old, new = (np.histogram(table.x.dropna(), edges)[0] for table in (before, now))
    assert found.psi["x"] == approx(psi([*old, 0.5], [*new, 100]))
    old, new = (table.region.value_counts().sort_index() for table in (before, now))
    assert found.psi["region"] == approx(psi([*old, 0.5], new))
    assert found.shifted == ["x", "region"]


def test_few_rows_seldom_show_a_shift_by_chance(rng):
    pairs = [population.describe({"x": rng.normal(size=150)}, 150)["x"] for _ in range(400)]
    found = [population.stability(bins, rng.normal(size=150)) for bins in pairs]
    assert np.mean([item.psi >= 0.1 for item in found]) > 0.4  # so the customary limit alone would mislead
    assert np.mean([item.p_value < 0.05 for item in found]) < 0.1


@pytest.mark.parametrize("share", [0.05, 0.95])
def test_a_rare_flag_has_two_bins(share):
    flags = (np.arange(1000) < 1000 * share).astype(float)
    assert population.describe({"x": flags}, 1000)["x"].rows == [1000 - flags.sum(), flags.sum()]


@given(st.lists(st.floats(-1e50, 1e50) | st.sampled_from([0.0, 1.0, math.nan]), min_size=20, max_size=150))
def test_no_bin_is_small_and_a_column_has_not_shifted_from_itself(values):
    column = np.array(values)
    for bins in population.describe({"x": column}, len(column)).values():
        assert min(bins.rows) >= 10 and sum(bins.rows) == np.isfinite(column).sum()
        assert population.stability(bins, column).psi == 0


def test_small_levels_and_single_values_are_not_kept():
    labels = Labels(np.repeat([0, 1, 2], [40, 9, 11]), ["large", "small", "pooled"], pooled=2)
    wild = np.r_[np.zeros(50), np.full(10, 987654.0) + np.arange(10)]
    described = population.describe({"level": labels, "x": wild}, 60)
    assert described == {"level": Bins(60, [40], levels=["large"]), "x": Bins(60, [50, 10], [980000.0])}


@pytest.mark.parametrize(
    "bins",
    [Bins(9, [5, 5], [0]), Bins(10, [15, -5], [0]), Bins(10, [5, 5]), Bins(15, [5] * 3, [1, 0]), Bins(10**400, [5])],
)
def test_absurd_bins_give_no_psi(bins):
    assert population.stability(bins, np.arange(30.0)) is None


def test_from_a_page_of_the_first_release():
    before, now = pd.read_csv(STORED / "sales-1.csv"), sales_table().replace({"Nord": "North", "Süd": "South"})
    options = {"features": "area", "segments": "region", "unit": "$"}
    found = regreport.evaluate(now, previous=STORED / "report-1.html", **options).result.changes
    assert [(s.name, s.before, s.now) for s in found.settings] == [("alpha", 0.05, 0.025)]
    assert {(f.kind, f.on, f.before) for f in found.findings} >= {("segment", "region", "problem")}
    assert found.without_psi == ["actual"]
    population_then = open_earlier(STORED / "report-1.html").result.population
    for name in ("predicted", "area"):
        edges = [-np.inf, *population_then[name].edges, np.inf]
        old, new = (np.histogram(table[name], edges)[0] for table in (before, now))
        assert population_then[name].rows == old.tolist() and found.psi[name] == approx(psi(old, new))


@pytest.mark.parametrize(
    ("label", "edge"),
    [("-R$1,200.5 to under R$0", -1200.5), ("1e-07 m2 or more", 1e-7), ("3", 3), ("about 5 or more", None)],
)
def test_edges_in_the_labels_of_format_1(label, edge):
    bins = _ranges([Band("below", 0, 10, Metric(0)), Band(label, 0, 10, Metric(0))], 20)
    assert bins is None if edge is None else bins.edges == [approx(edge, rel=1e-12)]


def test_aggregate_only_repeats_no_row_of_the_earlier_report(plain):
    before = with_checks(plain, replace(funnel("problem"), title="HAMLET is off"))
    data = loaded(sample(1, 60), aggregate_only=True)
    now = replace(with_checks(plain), provenance=replace(plain.provenance, settings=data.settings))
    found = changes.compare(Earlier(before, ""), now, {})
    assert "HAMLET" not in str(found) and not {"max_error", "median_ae"} & {c.metric for c in found.metrics}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ((STORED / "report-1.html").read_bytes().replace(b'"used":150', b'"used":151'), "was edited"),
        (b'{"schema_version": 99}', "format 99"),
        (b'{"actual": [1, 2]}', "no report"),
        (b"actual,predicted\n1,2\n", "no report"),
    ],
    ids=["edited", "later", "other-json", "data"],
)
def test_a_bad_earlier_report_is_refused(tmp_path, content, cause):
    (tmp_path / "last").write_bytes(content)
    with pytest.raises(regreport.InputError, match=cause):
        regreport.evaluate(sample(0, 30), previous=tmp_path / "last")


def test_the_outputs_say_it_and_verify_needs_the_earlier_report(cli, tmp_path, last):
    sample(1, 80, noise=15).to_csv(tmp_path / "now.csv", index=False)
    earlier = json.loads(last.read_bytes())
    earlier["provenance"]["settings"]["unit"] = "<i>kg</i>"
    (tmp_path / "last.json").write_text(json.dumps(earlier))
    (tmp_path / "review.toml").write_text('previous = "last.json"\n')
    assert "input" in cli("run", "now.csv", "--config", "review.toml", "-o", "last.json").stderr
    run = cli("run", "now.csv", "--config", "review.toml", "-o", "now.html", "-o", "now.md")
    page, markdown = ((tmp_path / name).read_text(encoding="utf-8") for name in ("now.html", "now.md"))
    assert all(
        "the model got worse" in text for text in (run.stdout, markdown, visible_text(page).split("Contents")[0])
    )
    assert "<i>kg</i>" in visible_text(page) and "<i>" not in page
    arguments = ("verify", "now.html", "--data", "now.csv")
    codes = [cli(*arguments, *more).exit_code for more in (["--previous", "last.json"], [], ["--previous", last])]
    assert codes == [0, 3, 1]
