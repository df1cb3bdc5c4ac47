"""What the first page says, in HTML, in Markdown and on the terminal. The results are written out, not computed."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from helpers import sales_table, visible_text
from markdown_it import MarkdownIt

import regreport
from regreport.render import terminal
from regreport.render.figure_plan import plan_figures
from regreport.render.first_page import FirstPage
from regreport.render.headline import headline_metrics
from regreport.render.outline import Outline
from regreport.render.page import render_page
from regreport.render.templating import Templates
from regreport.schema.checks import Check, CheckRef, Method
from regreport.schema.results import Ranking, Requirement
from regreport.settings.review import Review, make_settings

TEMPLATES = Templates(None)


@cache
def computed():
    return regreport.evaluate(sales_table(), features=["area"], segments=["region"], time="day").result


def found(kind, on=None, status="problem", **more):
    return Check(kind, on, status, f"Sentence of {kind} on {on}.", title=f"Title of {kind} on {on}", **more)


def result_with(checks=None, *, outcome="problems", requirements=(), **options):
    """`checks` has a list for each model."""
    result = computed()
    models = {
        name: replace(result.models["predicted"], checks=own, findings=sum(c.is_finding for c in own), outcome=outcome)
        for name, own in (checks or {"predicted": []}).items()
    }
    given = make_settings(options, Review({}))
    settings = replace(result.provenance.settings, **{name: getattr(given, name) for name in options})
    return replace(
        result,
        verdict="The verdict.",
        outcome=outcome,
        models=models,
        ranking=Ranking("The summary.", [], [], [], reasons="Choose the first.") if len(models) > 1 else None,
        requirements=list(requirements),
        provenance=replace(result.provenance, settings=settings),
    )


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
    assert TEMPLATES.render("summary.md", result).split("\n")[2].startswith(light)
    assert f"\x1b[{escape}m\x1b[1m{label.upper()}" in terminal.summary(result, colour=True)


def test_headroom_and_a_funnel_are_told_however_many_problems_come_first():
    problems = [found("segment", f"s{i}") for i in range(9)]
    headroom = found("headroom", echo_of=CheckRef("segment", "s0"))
    cautions = [found(kind, status="caution") for kind in ("outliers", "range")]
    result = result_with({"predicted": [*problems, headroom, *cautions, found("funnel", "predicted", "caution")]})
    for text in first_pages(result):
        told = ("Sentence of segment on s0", "Sentence of headroom", "Sentence of funnel", "Title of range")
        assert [text.index(part) for part in told] == sorted(text.index(part) for part in told)
        assert "4 more problems" in text
    titles = [figure.title for figure in plan_figures(result) if figure.section == "summary"]
    assert len(titles) == 2 and titles[1] == "Funnel plot against predicted"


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


def test_each_of_many_models_has_its_worst_problem_after_the_advice():
    result = result_with({f"m{i}": [found("segment", f"worst{i}"), found("bias")] for i in range(8)})
    for text in first_pages(result):
        assert all(text.index("Choose the first.") < text.index(f"segment on worst{i}") for i in range(8))


def test_a_sheet_that_is_full_names_fewer_problems_than_the_markdown():
    problems = [found("segment", f"s{i}") for i in range(5)]
    html, markdown, _ = first_pages(result_with({"predicted": problems}, limitations=["A limitation."] * 60))
    assert "Title of segment on s4" in markdown and "on s4" not in html and "3 more problems" in html


def test_an_unproven_model_says_what_is_open():
    result = result_with({"predicted": [found("bias", status="inconclusive")]}, outcome="unproven")
    assert all("Sentence of bias" in text for text in first_pages(result))


def test_what_is_open_is_a_check_that_decides_the_outcome():
    checks = [found("leakage", status="inconclusive"), found("bias", status="inconclusive")]
    for text in first_pages(result_with({"predicted": checks}, outcome="unproven")):
        assert "Sentence of bias" in text and "Sentence of leakage" not in text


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
    html, markdown, _ = first_pages(result)
    for text in (html, markdown):
        assert all(part in text for part in ("Not for flats", "Approved", "Good enough.", "Refit by June"))
        assert "Known. (Severity: high. Owner: Pricing. Due: 2027-06-30.)" in text
        assert "It is 6. Reviewer’s response: Waived." in text
    assert all(
        "mae <= 1: No such rule." in text for text in (markdown, visible_text(render_page(result, {}, TEMPLATES)))
    )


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
    shown = FirstPage(result_with(requirements=[Requirement("fine", "m0", "met", ""), *rules])).requirements
    assert {requirement.rule for requirement in shown} == {"first", "second"}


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
