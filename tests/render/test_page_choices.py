"""Which metrics, checks and levels a page shows, and how it names and numbers them."""

from dataclasses import replace

import pytest
from made_up import BIAS, METRICS, a_check, a_model, a_result

from regreport.render import frames, levels, metric_names, numbering
from regreport.render.abridge import abridge
from regreport.render.chapters import as_html
from regreport.render.check_tables import CheckTables
from regreport.render.headline import headline_metrics
from regreport.render.metric_tables import MetricTables
from regreport.render.outline import Outline
from regreport.schema.checks import Method, Metric
from regreport.schema.results import (
    Caution,
    Comparison,
    ControlChart,
    IntervalScore,
    Level,
    LevelPoint,
    Requirement,
    Scope,
)
from regreport.settings.reviewer import Chapter


def methods(**sections):
    return [Method(kind, section, "", "", "", "number", "") for kind, section in sections.items()]


@pytest.mark.parametrize(("cautioned", "shown"), [([], "mape"), (["smape"], "mape"), (["smape", "mape"], "wape")])
def test_a_caution_on_any_models_mape_puts_wape_in_the_headline(cautioned, shown):
    sound = a_model(metrics={"mape": 5, "wape": 4})
    result = a_result({"a": sound, "b": replace(sound, cautions=[Caution(name, "") for name in cautioned])})
    assert metric_names.is_cautioned(result, "mape") == (shown == "wape") and headline_metrics(result) == [shown]


def test_a_metric_is_defined_if_any_model_has_a_value():
    result = a_result({"a": a_model(metrics={"bias": None, "mape": None}), "b": a_model(metrics={"bias": 0})})
    assert [metric_names.is_defined(result, name) for name in ("bias", "mape", "wis")] == [True, False, False]
    assert MetricTables(result).undefined == ["mape"]


def test_the_best_shift_stands_for_the_bias_only_if_every_point_prediction_has_one():
    shifted, plain, no_point = a_model(metrics={"best_shift": 1}), a_model(), a_model(point="none")
    groups = [shifted, no_point], [shifted, plain], [no_point]
    assert [metric_names.bias_metric(*models) for models in groups] == ["best_shift", "bias", "bias"]


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({}, "wis mae rmse r2 bias"),
        ({"loss": "rmse"}, "rmse mae r2 bias"),
        ({"loss": "b", "metrics": dict.fromkeys("ab", "")}, "b a mae bias"),
        ({"metrics": dict.fromkeys("abcde", "")}, "a b c bias"),
    ],
)
def test_declared_metrics_come_first_and_leave_room_for_the_bias(settings, shown):
    result = a_result(a_model(metrics=dict.fromkeys(["mae", "rmse", "r2", "bias"], 1)), settings)
    assert metric_names.declared_first(result, ["wis", "mae", "rmse", "r2", "bias"], 4) == shown.split()


def with_intervals(stated, **fields):
    return a_result(a_model(intervals=[IntervalScore(level, 1, level, None, None) for level in stated]), **fields)


@pytest.mark.parametrize(
    ("stated", "usual"),
    [([0.5, 0.8], ("coverage_80", 0.8)), ([0.85, 0.95, 0.99], ("coverage_95", 0.95)), ([], None)],
)
def test_the_interval_nearest_to_90_percent_stands_for_all(stated, usual):
    assert metric_names.stated_coverage(with_intervals(stated)) == usual


@pytest.mark.parametrize(("better", "shown"), [("a", "interval_score_50"), (None, "interval_score_90")])
def test_the_interval_score_that_tells_models_apart_is_shown(better, shown):
    winners = {"mae": "a", "interval_score_50": better, "interval_score_90": None}
    pairs = [Comparison("a", "b", name, 1, None, None, None, None, winner) for name, winner in winners.items()]
    assert metric_names.compared_interval(with_intervals([0.5, 0.9], comparisons=pairs)) == [shown]


def test_a_note_is_given_once_and_names_its_models_unless_it_is_of_all():
    notes = {"a": "Few.", "b": "Few.", "c": None}
    tables = MetricTables(a_result({name: a_model(metrics={"mae": Metric(1, note=notes[name])}) for name in notes}))
    assert [tables.notes("mae", list(names)) for names in ("ab", "abc", "c")] == [["Few."], ["a and b: Few."], []]
    assert (tables.reference_name, tables.reference_heading) == ("always predicting the mean", "Predicting the mean")


def test_the_guide_has_the_reports_metrics_that_have_a_use():
    described = {name: METRICS[name] for name in ("mae", "mape", "rmse")} | {"bias": replace(METRICS["bias"], use="")}
    result = a_result(a_model(metrics={"mae": 1, "mape": None, "bias": 1}), metrics=described)
    assert MetricTables(result).guided == ["mae", "mape"]


def test_a_check_on_the_prediction_is_told_apart_from_an_overall_one_of_its_kind():
    checks = [a_check("coverage"), a_check("coverage", on="m"), a_check("slope", on="m"), a_check("slope", on="x")]
    names = map(CheckTables(a_result(a_model(*checks))).check_name, checks)
    assert list(names) == ["Coverage", "Coverage on the prediction", "Slope", "Slope on x"]


def test_a_table_of_checks_has_the_kinds_that_any_column_has():
    tables = CheckTables(a_result({}, methods=methods(bias="accuracy", slope="shape", funnel="spread")))
    assert tables.kinds_in({"x": {"funnel": None}, "z": {"slope": None}}) == ["slope", "funnel"]
    assert [tables.mark(a_check("slope", echo_of=cause)) for cause in (None, BIAS)] == ["problem", "same cause"]


@pytest.mark.parametrize(
    ("settings", "section"),
    [({"segments": ["s"]}, "segments"), ({"segments": ["s"], "features": ["x"]}, "features"), ({}, "features")],
)
def test_checks_of_all_columns_go_with_the_segments_where_there_is_no_feature(settings, section):
    assert Outline(a_result({}, settings, methods=methods(pocket="features"))).section_of(a_check("pocket")) == section


LESSER = [
    a_check("pass on x", "pass", "x"),
    a_check("overall", "inconclusive"),
    a_check("minor echo", "minor", "x", echo_of=BIAS),
    a_check("minor", "minor", "x"),
    a_check("echo", echo_of=BIAS),
]
FOUND = [a_check(f"found {number}", "caution" if number == 1 else "problem") for number in range(5)]


@pytest.mark.parametrize(
    ("checks", "models", "told"),
    [
        (LESSER[:4], 1, LESSER[:4]),
        (LESSER, 1, [LESSER[4], LESSER[3]]),
        ([*LESSER[:4], a_check("skipped", "skipped")], 1, [LESSER[3], LESSER[1]]),
        (FOUND[:1] + LESSER, 1, [FOUND[0], LESSER[4]]),
        (FOUND + LESSER, 1, FOUND[:4]),
        (FOUND + LESSER, 2, FOUND[:2]),
    ],
)
def test_a_section_describes_its_findings_and_fills_up_to_two_with_lesser_checks(checks, models, told):
    assert Outline(a_result(dict.fromkeys("ab"[:models], a_model()))).told(checks) == told


def test_what_a_section_does_not_describe_is_counted_or_listed():
    outline, checks = Outline(a_result({})), FOUND + LESSER
    assert outline.untold_findings(checks) == 1
    assert outline.others(checks) == {
        "Real but small": [LESSER[3]],
        "No fault that matters": [LESSER[0]],
        "Too little data to tell": [LESSER[1]],
    }


@pytest.mark.parametrize(("models", "untold"), [("a", [LESSER[4]]), ("abc", [FOUND[4], LESSER[4]])])
def test_the_appendix_has_the_faults_that_no_section_had_room_for(models, untold):
    result = a_result(dict.fromkeys(models, a_model(*FOUND, *LESSER)), methods=methods(**{"found 4": "shape"}))
    assert Outline(result).untold("a") == untold


def chart(points):
    return ControlChart(points, points, 0, 1, 0, [LevelPoint(9, 0, None)] * points)


def test_segments_are_charted_in_the_order_of_their_checks():
    checks = a_check("segment", on="e"), a_check("segment", "skipped", "d"), a_check("funnel", on="c")
    charts = {"lone": chart(1)} | dict.fromkeys("abcde", chart(2))
    model = a_model(*checks, control_charts=charts, segments={name: [] for name in charts})
    assert levels.charted_segments(model) == list("edca")
    assert levels.charted_segments(replace(model, metrics={"best_shift": Metric(0)})) == ["e"]


def test_levels_are_ranked_by_the_size_of_the_error_that_the_checks_follow():
    errors = {
        "a": {"best_shift": 1, "bias": 9},
        "b": {"bias": 2, "wis": 9},
        "c": {"wis": 3},
        "d": {"bias": -4},
        "e": {},
    }
    given = [Level(label, 50, a_model(metrics=metrics).metrics) for label, metrics in errors.items()]
    assert [level.label for level in levels.worst_first(given)] == list("dcbae")


def test_an_abridged_result_keeps_a_part_of_each_list_and_every_requirement():
    names = list(map(str, range(40)))
    parts = {"segments": [Level("x" * 300, 9, {})] * 40, "control_charts": chart(2), "feature_bands": []}
    model = a_model(**{field: dict.fromkeys(names, value) for field, value in parts.items()})
    rules = [Requirement(name, "m", "failed" if name == "39" else "met", "Why.") for name in names]
    scope = Scope(None, dict.fromkeys(names, ""), names, [])
    short = abridge(a_result(model, requirements=rules, scope=scope, population=dict.fromkeys(names)), 30)
    kept = short.models["m"]
    assert list(map(len, [kept.segments, kept.control_charts, kept.feature_bands])) == [2, 1, 2]
    assert (
        list(map(len, [kept.segments["0"], short.scope.notes, short.scope.not_examined, short.population])) == [30] * 4
    )
    assert len(kept.segments["0"][0].label) <= 200
    assert [rule.rule for rule in short.requirements if not rule.detail] == names[29:39]


def test_sections_figures_and_tables_are_numbered_and_an_appendix_keeps_its_letter():
    body = '<h3>a<h2 id="b">b<h3>c<caption>d<h3>e<h2 id="f">f<h3>g<figcaption>h<h2 id="i">Appendix A. i<h3>j<caption>k'
    assert numbering.numbered(body) == (
        '<h3>a<h2 id="b">1. b<h3>1.1 c<caption><b>Table 1.</b> d<h3>1.2 e<h2 id="f">2. f<h3>2.1 g'
        '<figcaption><b>Figure 1.</b> h<h2 id="i">Appendix A. i<h3>A.1 j<caption><b>Table 2.</b> k'
    )


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("### a\n## b", "<h4>a</h4><h3>b</h3>"),
        ("| a | b |\n|:-:|--:|", '<th>a</th><th class="number">b</th>'),
        ("<https://example.org>", "<p>https://example.org</p>"),
    ],
)
def test_a_chapters_headings_columns_and_links(text, html):
    assert html in as_html(Chapter("", text)).replace("\n", "")


def test_the_frames_of_findings_and_of_levels():
    model = a_model(*FOUND[1:3], *LESSER, segments={"s": [Level("x", 9, {"wis": Metric(2, 1, 4)}, flagged=True)]})
    result = a_result(dict.fromkeys("ab", model))
    found = frames.findings(result)
    assert list(zip(found.index, found.model, found.status, strict=True)) == [
        (0, "a", "problem"),
        (1, "b", "problem"),
        (2, "a", "caution"),
        (3, "b", "caution"),
    ]
    row = frames.segments(result).iloc[1].dropna().to_dict()
    assert list(row.values()) == ["b", "s", "x", 9, True, True, 2, 1, 4] and list(row)[-2:] == ["wis_low", "wis_high"]
