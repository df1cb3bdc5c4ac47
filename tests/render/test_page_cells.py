"""What the pages put in their cells, and in which order, for results that are made up."""

from dataclasses import replace
from itertools import pairwise

import pytest
from written_results import computed, result_of

from regreport.domains.backtest.pages import BacktestPages
from regreport.render import levels, outcome, overview
from regreport.render.abridge import abridge
from regreport.render.check_tables import CheckTables
from regreport.render.view import View
from regreport.schema.backtest import BacktestSummary
from regreport.schema.checks import Check, CheckRef, Method, Metric
from regreport.schema.register import Entry, Record
from regreport.schema.results import ClassicalTest, Comparison, Level, Model, Range, Ranking, Requirement, Win


@pytest.mark.parametrize(
    ("form", "status", "fields", "cell"),
    [
        ("share", "inconclusive", {"effect": 0.12, "effect_high": 0.3}, "up to 30%"),
        ("share", "inconclusive", {"effect": 0.12}, "12%"),
        ("share", "problem", {"effect": -0.12, "effect_high": 0.3}, "-12%"),
        ("share", "minor", {"effect": 0.0004}, "≈ 0%"),
        ("ratio", "problem", {"effect": 2.5, "echo_of": CheckRef("slope", "a")}, "2.50×, same cause"),
        ("number", "pass", {"effect": 0.126}, "0.13"),
        ("number", "skipped", {}, ""),
    ],
)
def test_a_checks_cell_has_its_size_or_if_inconclusive_its_bound(form, status, fields, cell):
    methods = [Method("slope", "shape", "", "", "", "ratio", ""), Method("bias", "accuracy", "", "", "", form, "")]
    assert CheckTables(result_of({}, methods=methods)).size_in_brief(Check("bias", None, status, "", **fields)) == cell


def test_checks_are_tabled_by_model_with_problems_first_and_by_column():
    a = [Check("bias", None, "pass", ""), Check("slope", "a", "pass", ""), Check("funnel", "x", "skipped", "Few.")]
    b = [Check("slope", "b", "problem", "")]
    result = result_of({"a": {"checks": a}, "b": {"checks": b}})
    tables, model = CheckTables(result), result.models["a"]
    assert list(tables.across_models(["a", "b"]).values()) == [{"a": a[1], "b": b[0]}, {"a": a[0]}, {"a": a[2]}]
    assert list(map(tables.check_name, a)) == ["Bias", "Slope", "Funnel on x"]
    assert tables.by_column(model, ["x"]) == {"x": {"funnel": a[2]}}
    assert tables.skip_reasons(model) == {"Few.": "funnel on x"}
    assert View.select(model, ["slope", "funnel"]) == a[1:] and View.select(model, ["slope", "funnel"], ["x"]) == a[2:]


@pytest.mark.parametrize(("count", "listed"), [(2, "t0; t1"), (5, "t0; t1; t2; and 2 more")])
def test_a_finding_lists_only_the_problems_that_it_explains(count, listed):
    lead = Check("segment", "town", "problem", "", title="Lead")
    echoes = [Check("slope", str(i), "problem", "", title=f"T{i}", echo_of=lead.ref) for i in range(count)]
    checks = [lead, replace(echoes[0], status="caution"), *echoes]
    assert CheckTables.echoes(Model("mean", "", {}, checks, {}, 1), lead) == listed


def test_numbers_in_cells_have_their_signs_and_enough_digits():
    view = View(computed())
    assert [view.signed(2.5), view.signed(-2.5)] == ["+2.50", "-2.50"]
    assert [view.total(12.0), view.total(-12.0), view.total(12.4)] == ["12", "-12", "12.4"]
    assert [view.value_to_scale(-100.1234, scale) for scale in (50, 2, -0.2)] == ["-100", "-100.1", "-100.12"]
    assert view.margin(Range("", 0, -1234, 5678, 0, 0, Metric(0.9))) == "-1,230 to +5,680"
    tests = ClassicalTest(4.5, 2, 0.25, df_residual=1200), ClassicalTest(None, None, None)
    assert [list(CheckTables.test_figures(t).values()) for t in tests] == [["4.50", "2 and 1,200", "0.25"], ["–"] * 3]


@pytest.mark.parametrize(
    ("models", "about", "named"), [("a", "a", False), ("ab", "a", True), ("b", "a", True), ("ab", None, False)]
)
def test_an_entry_names_its_model_unless_that_is_the_only_one(models, about, named):
    entry = Entry(id="F1", source="check", title="", raised="2024-01-01", model=about)
    assert View(result_of({name: {} for name in models})).names_model(entry) == named


def test_requirements_go_by_colour_and_each_rule_comes_once_before_any_comes_again():
    given = [("r", "a", "met"), ("s", "a", "warning"), ("t", "a", "failed"), ("t", "b", "failed"), ("u", "a", "failed")]
    rules = [Requirement(*rule, "") for rule in given]
    assert outcome.by_urgency(rules) == [rules[i] for i in (2, 4, 3, 1, 0)]


def test_levels_are_ranked_by_their_ratios_distance_from_1_in_widths_of_its_interval():
    ratios = {"wide": Metric(2, 1, 3), "low": Metric(0.7, 0.65, 0.75), "high": Metric(1.2, 1.15, 1.25)}
    given = [Level(name, 50, {"median_ratio": ratio}) for name, ratio in ratios.items()]
    given += [replace(given[1], label="few", judged=False), replace(given[0], label="flagged", flagged=True)]
    given += [replace(given[2], label="larger", rows=99)]
    assert [level.label for level in levels.notable_levels(given, 5)] == ["flagged", "low", "larger", "high", "wide"]
    assert levels.notable_levels(given, 6) == given


@pytest.mark.parametrize(("most", "kept"), [(1, [3]), (2, [2, 3]), (3, [1, 2, 3])])
def test_the_places_kept_are_the_leaders_defeats_then_ranges_then_the_largest(most, kept):
    given = [("town", 50, "a"), ("town", 90, None), (None, 20, "a"), ("town", 10, "b")]
    wins = [Win(on, "", rows, {}, better) for on, rows, better in given]
    assert levels.notable_wins(wins, most, "a") == [wins[i] for i in kept]


def test_an_abridged_result_keeps_the_leaders_comparisons_and_details_and_late_cautions():
    checks = [Check("slope", str(i), "caution" if i == 7 else "pass", "") for i in range(9)]
    models = {name: {"checks": checks, "periods": list(range(9))} for name in "abc"}
    pairs = [Comparison(a, "b", "mae", 1, None, None, None, None, None) for a in "a" * 50 + "c"]
    short = abridge(result_of(models, comparisons=pairs, ranking=Ranking("", [], [], [], {"mae": "c"})), 4)
    assert [pair.a for pair in short.comparisons] == ["c"] + ["a"] * 39
    kept = {name: ("".join(check.on for check in m.checks), m.periods) for name, m in short.models.items()}
    assert kept == {"a": ("0127", []), "b": ("0127", []), "c": ("01237", [5, 6, 7, 8])}


@pytest.mark.parametrize(("baseline", "shown"), [(None, "edcb"), ("e", "dcbe")])
def test_a_back_test_shows_its_best_models_the_baseline_and_evenly_spaced_horizons(baseline, shown):
    horizons = {"horizon": [Level(str(steps), 9, {}) for steps in range(30, 0, -1)]}
    models = {n: {"metrics": {"mae": Metric(-ord(n)), "skill": Metric(0)}, "segments": horizons} for n in "abcde"}
    summary = BacktestSummary(1, 1, list(range(1, 31)), False, "mae", {}, {}, dict.fromkeys("abcde"))
    pages = BacktestPages(result_of(models, settings={"baseline": baseline}, backtest=summary))
    assert pages.shown == list(shown) and list(pages.standings) == [name for name in shown if name != baseline]
    assert [int(level.label) for level in pages.tabled_horizons("a")] == [*range(1, 30, 2), 30]
    assert pages.horizon_metrics("e") == (["mae"] if baseline else ["mae", "skill"])


def test_an_overviews_row_counts_and_draws_only_its_own_models_record():
    history = [("a", 9, False), ("a", 4, True), ("b", 7, True), ("a", 2, True), ("a", 1, True)]
    records = [Record(1, "", name, 9, None, {"mae": Metric(mae)}, alike) for name, mae, alike in history]
    rules = [Requirement("r", name, status, "") for name, status in (("a", "failed"), ("b", "met"))]
    dues = [("a", None), (None, "2030-01-01"), ("b", "2020-01-01"), ("b", "2029-01-01")]
    entries = [Entry(id=str(i), source="check", title="", raised="", model=m, due=d) for i, (m, d) in enumerate(dues)]
    result = result_of({"a": {}, "b": {}}, track_record=records, requirements=rules, register=entries)
    rows = overview.rows_of("report", result, "2025-01-01")
    assert [(row.requirements_not_met, len(row.entries), row.overdue) for row in rows] == [(1, 2, 0), (0, 3, 1)]
    assert [row.sparkline for row in rows] == ["1.0,1.0 30.0,8.0 59.0,11.5", ""]
    assert [entry["id"] for entry in overview.open_entries(rows)] == list("2310")
    row = rows[0]
    ranked = [replace(row, entries=rows[1].entries[1:2]), replace(row, requirements_not_met=2), row]
    ranked.append(replace(row, entries=[]))
    assert all(a.urgency < b.urgency for a, b in pairwise(ranked)) and row.flat()["mae"] == 1
