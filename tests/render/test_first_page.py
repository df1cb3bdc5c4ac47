"""What the first page says, in HTML, in Markdown and on the terminal. The results are written out, not computed."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from helpers import sales_table, visible_text
from markdown_it import MarkdownIt

import regreport
from regreport.audit.register import with_register
from regreport.render import terminal
from regreport.render.figure_plan import plan_figures
from regreport.render.headline import headline_metrics
from regreport.render.outline import Outline
from regreport.render.page import render_page
from regreport.render.templating import Templates
from regreport.schema.checks import Check, CheckRef, Method, Metric
from regreport.schema.metrics import MetricDescription
from regreport.schema.results import Ranking, Requirement
from regreport.settings.review import Review, make_settings

TEMPLATES = Templates(None)


@cache
def computed():
    return regreport.evaluate(sales_table(), features=["area"], segments=["region"], time="day").result


def found(kind, on=None, status="problem", **more):
    words = {"title": f"Title of {kind} on {on}", "brief": f"Brief of {kind} on {on}.", "advice": f"Mend {kind}."}
    return Check(kind, on, status, f"Sentence of {kind} on {on}.", **words | more)


def result_with(checks=None, *, outcome="problems", requirements=(), **options):
    """`checks` has a list for each model."""
    result = computed()
    models = {
        name: replace(
            result.models["predicted"],
            checks=own,
            findings=sum(c.is_finding for c in own),
            outcome=outcome,
            verdict="The verdict.",
        )
        for name, own in (checks or {"predicted": []}).items()
    }
    given = make_settings(options, Review({}))
    settings = replace(result.provenance.settings, **{name: getattr(given, name) for name in options})
    result = replace(
        result,
        verdict="The verdict.",
        outcome=outcome,
        models=models,
        ranking=Ranking("The summary.", [], [], [], choice=next(iter(models)), advice="Choose the first.")
        if len(models) > 1
        else None,
        requirements=list(requirements),
        provenance=replace(result.provenance, settings=settings),
    )
    return with_register(result, None)


def first_pages(result):
    """The visible text of the HTML's first page, of the Markdown, and of the terminal."""
    html = render_page(result, {}, TEMPLATES).split("<nav")[0]
    markdown = MarkdownIt("commonmark").enable("table").render(TEMPLATES.render("summary.md", result))
    return visible_text(html), visible_text(markdown), terminal.summary(result)


@pytest.mark.parametrize(
    ("outcome", "status", "ruled_out", "tone", "label"),
    [
        ("clear", "met", True, "good", "clear"),
        ("clear", "met", False, "unsure", "not ruled out"),
        ("clear", "warning", True, "unsure", "warning"),
        ("clear", "failed", True, "bad", "requirements not met"),
        ("clear", "not assessable", True, "bad", "requirements not met"),
        ("unproven", "met", True, "unsure", "unproven"),
        ("unproven", "failed", True, "bad", "requirements not met"),
        ("problems", "met", True, "bad", "problems"),
    ],
)
def test_green_is_earned(outcome, status, ruled_out, tone, label):
    result = result_with(outcome=outcome, requirements=[Requirement("a rule", "predicted", status, "", ruled_out)])
    assert f'class="verdict {tone}"' in render_page(result, {}, TEMPLATES)
    assert all(re.search(rf"{label}\W+the verdict", text.lower()) for text in first_pages(result))
    light, escape = {"bad": ("🔴", 31), "unsure": ("🟡", 33), "good": ("🟢", 32)}[tone]
    assert f"{light} **{label.capitalize()}.** The verdict" in TEMPLATES.render("summary.md", result)
    assert f"\x1b[{escape}m\x1b[1m{label.upper()}" in terminal.summary(result, colour=True)


@pytest.mark.parametrize(
    ("problems", "cautions", "rest"),
    [
        (9, 2, "6 more problems and 2 more cautions"),
        (3, 1, "1 more caution"),
        (2, 2, "1 more caution"),
        (2, 1, None),
        (0, 0, None),
    ],
)
def test_three_findings_and_a_funnel_are_told_and_the_rest_are_counted(problems, cautions, rest):
    checks = [found("segment", f"s{i}") for i in range(problems)] + [
        found("headroom", echo_of=CheckRef("segment", "s0"))
    ]
    checks += [found("outliers", f"c{i}", "caution") for i in range(cautions)] + [
        found("funnel", "predicted", "caution")
    ]
    for text in first_pages(result_with({"predicted": checks})):
        assert text.count("Brief of") == min(3, problems + cautions) + 1 and "headroom" not in text
        assert re.search(r"Brief of funnel on predicted. \(?Breusch–Pagan p [<=]", text)
        assert re.findall(r"The report has (.*?)\.", text) == ([rest] if rest else [])


def test_a_caution_that_models_share_is_told_once_and_not_counted_again():
    checks = {
        name: [found("outliers", status="caution"), found("funnel", name, "caution", title="Uneven")] for name in "ab"
    }
    for text in first_pages(result_with(checks, outcome="clear")):
        assert text.count("Brief of") == text.count("Also cautioned: b.") == 2 and "The report has" not in text


def test_the_four_questions_come_in_order():
    result = result_with(
        {"predicted": [found("bias")]}, opinion={"decision": "Approved", "conditions": "Refit by June"}
    )
    for text in first_pages(result):
        told = (
            "Approved",
            "found 1 problem",
            "F1. Title of bias on None. Brief of bias",
            "Condition C1. Refit by June",
            "Mend bias",
        )
        assert [text.index(part) for part in told] == sorted(text.index(part) for part in told)
        assert "No response yet to F1." in text and "Sentence of" not in text


def test_a_funnel_between_levels_is_not_pictured_by_their_means():
    table = sales_table()
    noise = np.random.default_rng(0).normal(size=len(table))
    apart = table["region"] == table["region"].iloc[0]
    actual = table["predicted"] + np.where(apart, 60 + 30 * noise, 3 * noise)
    result = regreport.evaluate(table.assign(actual=actual), segments=["region"]).result
    (model,) = result.models.values()
    segment, funnel = (next(c for c in model.checks if c.ref == CheckRef(k, "region")) for k in ("segment", "funnel"))

    def titles(*checks):
        shown = replace(result, models={"predicted": replace(model, checks=list(checks))})
        return [figure.title for figure in plan_figures(shown) if figure.section == "summary"]

    assert titles(segment, funnel) == ["Mean residual by region"]
    assert titles(funnel) == titles() == ["Residuals against predicted"]


def test_the_recommended_model_does_not_stand_in_its_rivals_red():
    result = result_with({"good": [], "poor": [found("bias")]})
    result = replace(result, models=result.models | {"good": replace(result.models["good"], outcome="clear")})
    html, markdown, text = first_pages(result)
    assert "good recommended ✓ Clear" in html and "poor ✕ Problems" in html and "CLEAR: good (recommended)" in text
    assert "good (recommended) 🟢 Clear" in markdown and 'class="verdict bad"' not in render_page(result, {}, TEMPLATES)
    failed = replace(result, requirements=[Requirement("mae <= 1", "good", "failed", "")])
    assert "good recommended ✕ Requirements not met" in first_pages(failed)[0]


def test_long_words_of_the_checks_leave_fewer_findings_and_those_of_the_reviewer_do_not():
    long = " ".join(["word"] * 120)
    for brief, options, told in ((long, {}, 1), ("Short.", {"limitations": [long] * 9}, 3)):
        result = result_with({"predicted": [found("segment", f"s{i}", brief=brief) for i in range(5)]}, **options)
        html = first_pages(result)[0]
        assert html.count("Title of") == told and f"{5 - told} more problems" in html


def test_a_caution_does_not_hide_the_rows_that_would_settle_it():
    rng = np.random.default_rng(0)
    predicted = rng.normal(0, 9, 100)
    errors = np.append(rng.normal(size=96), [3.5, -4.5, 5.5, -7.5])
    result = regreport.evaluate(actual=predicted + errors, predicted=predicted).result
    model = result.models["predicted"]
    assert model.outcome == "unproven" and any(c.is_caution and c.kind != "funnel" for c in model.checks)
    assert f"Review again with about {model.rows_to_settle:,} rows" in terminal.summary(result)


def test_an_unproven_model_says_what_is_open():
    text = terminal.summary(
        regreport.evaluate(actual=np.arange(15.0), predicted=np.arange(15.0) + (-1) ** np.arange(15)).result
    )
    assert "UNPROVEN" in text and "cannot rule out a bias" in text and "Review again with about" in text


def test_a_changed_threshold_stands_beside_its_default():
    for text in first_pages(result_with(thresholds={"spread_ratio": 17})):
        assert "spread_ratio = 17.0 (default 1.5)" in text and "alpha" not in text
    assert not any("threshold" in text for text in first_pages(result_with()))


def test_the_reviewers_words_are_on_the_first_page():
    result = result_with(
        {"predicted": [found("bias")]},
        requirements=[Requirement("rmse <= 5", "predicted", "failed", "It is 6.")],
        limitations="Not for flats",
        opinion={"decision": "Approved", "summary": "Good enough.", "conditions": "Refit by June"},
        responses=[
            {"kind": "bias", "text": "Known.", "severity": "high", "owner": "Pricing", "due": "2027-06-30"},
            {"requirement": "RMSE<=5", "text": "Waived."},
            {"requirement": "mae <= 1", "text": "No such rule."},
        ],
    )
    for text in first_pages(result):
        assert all(part in text for part in ("Not for flats", "Approved", "Good enough.", "Refit by June"))
        assert "F1. Known. (Pricing, by 2027-06-30)" in text and "No response yet" not in text
    for text in (first_pages(result)[1], visible_text(render_page(result, {}, TEMPLATES))):
        assert "It is 6. Response: Waived." in text and "mae <= 1: No such rule." in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"responses": [{"text": "Yes."}]}, "either a kind or a requirement"),
        ({"responses": [{"kind": "bias", "text": "Yes.", "due": "June"}]}, "YYYY-MM-DD"),
        ({"opinion": {"decision": "Yes", "condition": "Soon"}}, "conditions"),
        ({"opinion": {"summary": "Fine"}}, "decision"),
    ],
)
def test_a_slip_in_the_reviewers_part_is_named(options, cause):
    with pytest.raises(regreport.InputError, match=cause):
        make_settings(options, Review({}))


def test_markdown_mentions_nobody_and_links_nothing():
    text = first_pages(result_with(title="@team #12 org/repo#3 GH-4 !5"))[1]
    assert not re.search(r"@\w|#\d|GH-\d|!\d", text)
    assert text.replace("\u2060", "").startswith("@team #12 org/repo#3 GH-4 !5")


def test_of_many_requirements_each_failing_rule_is_shown():
    rules = [Requirement(rule, f"m{i}", "failed", "") for rule in ("first", "second") for i in range(20)]
    for text in first_pages(result_with(requirements=[Requirement("fine", "m0", "met", ""), *rules])):
        assert re.search(r"40 of 41 requirements not met\W+first and second\.", text.lower())


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([10, 20, 30, 40], ["mae", "rmse", "r2", "bias", "mape"]),
        ([0, 20, 30, 40], ["mae", "rmse", "r2", "bias", "wape"]),
        ([0, 0, 0, 0], ["mae", "rmse", "bias"]),
        ([0, 0, 0, 40] * 20, ["rmse", "r2", "bias"]),
    ],
)
def test_headline_metrics_suit_the_data(actual, expected):
    result = regreport.evaluate(actual=actual, predicted=[11, 19, 32, 38] * (len(actual) // 4)).result
    assert headline_metrics(result) == expected


def test_a_metric_and_a_check_that_no_page_has_heard_of_are_shown():
    result = result_with({"predicted": [found("novel", brief=None)]})
    model = result.models["predicted"]
    result = replace(
        result,
        models={"predicted": replace(model, metrics=model.metrics | {"cost": Metric(12.5, 11, 14)})},
        metrics=result.metrics | {"cost": MetricDescription("Cost of a miss", "percent", "3 e")},
    )
    text = visible_text(render_page(result, {}, TEMPLATES))
    assert "Cost of a miss 12.5% 11.0% to 14.0%" in text and "F1. Title of novel on None. Sentence of novel" in text


def test_a_check_on_a_column_goes_with_that_column():
    sections = {"funnel": "spread", "slope": "shape", "coverage": "quantiles"}
    methods = [Method(kind, section, "", "", "", "share", "") for kind, section in sections.items()]
    outline = Outline(replace(computed(), methods=methods))
    places = {
        ("funnel", "predicted"): "spread",
        ("funnel", "area"): "features",
        ("funnel", "region"): "segments",
        ("funnel", "day"): "time",
        ("slope", "area"): "features",
        ("coverage", "region"): "quantiles",
    }
    assert {ref: outline.section_of(found(*ref)) for ref in places} == places


@pytest.mark.parametrize(
    ("sign", "shift", "title"),
    [
        (1, 0, "Predictions are too low at both ends, and too high in the middle"),
        (-1, 0, "Predictions are too high at both ends, and too low in the middle"),
        (1, 30, "Errors curve along the prediction"),
    ],
)
def test_a_curve_is_told_plainly_and_only_as_it_is(rng, sign, shift, title):
    predicted = rng.uniform(50, 150, 3000)
    actual = predicted + shift + sign * ((predicted - 100) ** 2 / 100 - 25 / 3) + rng.normal(size=3000)
    report = regreport.evaluate(actual=actual, predicted=predicted, scale="absolute")
    (curve,) = (check for check in report.result.models["predicted"].checks if check.kind == "curvature")
    side = max(curve.places, key=lambda place: abs(place.residual.value)).where[0]
    rows = (predicted >= (side.low or -np.inf)) & (predicted < (side.high or np.inf))
    off = 1 - predicted[rows].mean() / actual[rows].mean()
    assert curve.title == title and f" are {abs(off):.0%} too {'low' if off > 0 else 'high'} on average." in curve.brief
    assert f"{rows.sum():,} {(actual - predicted)[rows].mean():.1f}" in visible_text(
        render_page(report.result, {}, TEMPLATES)
    )
