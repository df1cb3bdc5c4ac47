"""The summary that the command prints."""

import textwrap

import click

from regreport.render import outcome
from regreport.render.first_page import FirstPage, Item
from regreport.render.view import View
from regreport.schema.predictions import NOT_ASKED_FOR
from regreport.schema.results import Model, Result
from regreport.wording import words

_HOW_TO_EXAMINE = "To examine the other columns, give --all-features, or --feature, --segment or --time COL."
_COLOURS = {"bad": "red", "unsure": "yellow", "good": "green", "plain": None}

# A line's text, with the outcome or status that it starts with, if any.
Line = tuple[outcome.Signal | None, str]


def summary(result: Result, width: int | None = None, *, colour: bool = False) -> str:
    """Without a width, nothing is wrapped, so that a log can be searched by sentence."""
    view, page, several = View(result), FirstPage(result), len(result.models) > 1
    lines: list[Line] = [(None, f"Evaluated: {view.rows}"), (None, f"Examined: {view.examined}")]
    lines += [(None, f"{term}: {text}") for term, text in view.facts.items()]
    if NOT_ASKED_FOR in result.scope.not_examined.values():
        lines.append((None, _HOW_TO_EXAMINE))
    if view.trimming:
        lines.append((None, view.trimming))
    if page.changed_thresholds:
        lines.append((None, f"Changed thresholds: {'; '.join(page.changed_thresholds)}."))
    lines += [(None, ""), (outcome.of_the_report(result), result.verdict)]
    if result.changes:
        lines.append((None, result.changes.summary))
    if result.ranking:
        lines += [(None, text) for text in [result.ranking.reasons, *result.ranking.disagreements[:1]] if text]
    lines += [(None, text) for text in [*view.far_off[:1], *_findings(page, several)]]
    for name, model in result.models.items():
        lines.append((None, ""))
        if several:
            lines.append((outcome.of_a_model(result, name), name))
        lines += [(None, text) for text in _metrics(view, model)]
    if result.requirements:
        lines += [(None, ""), (None, outcome.requirements_sentence(result))]
    for requirement in result.requirements:
        rule = f"{requirement.rule} ({requirement.model})" if several else requirement.rule
        lines.append((outcome.of_a_requirement(requirement), f"  {rule}. {requirement.detail}"))
    return "\n".join(_printed(line, width, colour) for line in lines)


def _findings(page: FirstPage, several: bool) -> list[str]:
    def about(item: Item) -> str:
        return f"{item.model}: " if several else ""

    texts = []
    for position, item in enumerate(page.items, 1):
        caution = "Caution: " if item.check.status == "caution" else ""
        texts.append(f"  {position}. {caution}{about(item)}{item.check.title}. {item.check.summary}")
        if item.check.kind == "unexamined":  # only another run can settle it
            texts[-1] += f" {item.check.advice}"
        if item.also:
            texts[-1] += f" Also a caution for {words.listing(item.also)}."
    if page.left_out:
        texts.append(f"  … and {page.left_out} in the report.")
    return texts + [f"  Inconclusive: {about(i)}{i.check.ref}. {i.check.summary}" for i in page.open_questions]


def _metrics(view: View, model: Model) -> list[str]:
    names = [name for name in view.headline if name in model.metrics]
    label_width = max((len(view.result.describe(name).label) for name in names), default=0)
    texts = []
    for name in names:
        metric = model.metrics[name]
        interval = view.interval(name, metric)
        remarks = " ".join(filter(None, [interval and f"(95% interval {interval})", metric.note]))
        texts.append(
            f"  {view.result.describe(name).label:<{label_width}}  {view.value(name, metric)}  {remarks}".rstrip()
        )
    return texts


def _printed(line: Line, width: int | None, colour: bool) -> str:
    signal, text = line[0], words.printable(line[1])
    indent = "  " if text.startswith(" ") else ""
    if signal:
        text = f"{indent}{signal.label.upper()}: {text.lstrip()}"
    if width:
        later = "     " if indent else ""
        text = textwrap.fill(text, width, subsequent_indent=later, break_on_hyphens=False, break_long_words=False)
    if signal and colour:
        text = text.replace(
            signal.label.upper(), click.style(signal.label.upper(), _COLOURS[signal.tone], bold=True), 1
        )
    return text
