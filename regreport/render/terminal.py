"""The summary that the command prints: the first page, further advice, and every requirement."""

import textwrap
from collections.abc import Iterator

import click

from regreport.domains.distributions.pages import hints
from regreport.render import outcome
from regreport.render.first_page import first_page
from regreport.render.first_page.parts import Line, ScoreTable
from regreport.render.view import View
from regreport.schema.predictions import NOT_ASKED_FOR
from regreport.schema.results import Result
from regreport.wording import words

MOST_ADVICE = 5
_HOW_TO_EXAMINE = "To examine the other columns, give --all-features, or --feature, --segment or --time COL."
_COLOURS = {"bad": "red", "unsure": "yellow", "good": "green", "plain": None}


def summary(result: Result, width: int | None = None, *, colour: bool = False) -> str:
    """Without a width, nothing is wrapped, so that a log can be searched by sentence."""
    parts = {
        part.heading: [line for block in part.blocks for line in ([block] if isinstance(block, Line) else _rows(block))]
        for part in first_page(result).parts
    }
    last = list(parts.values())[-1]
    if advice := _further_advice(result, {line.lead for lines in parts.values() for line in lines}):
        parts["What else to try"] = advice
    last += [Line(text, f"{term}:") for term, text in View(result).facts.items()]
    if NOT_ASKED_FOR in result.scope.not_examined.values():
        last.append(Line(_HOW_TO_EXAMINE))
    last += map(Line, hints(result))
    for rule in result.requirements:
        named = f"{rule.rule} ({rule.model})." if len(result.models) > 1 else f"{rule.rule}."
        parts.setdefault("Requirements", []).append(Line(rule.detail, named, outcome.of_a_requirement(rule)))
    return "\n\n".join(
        "\n".join([heading, *(_printed(line, width, colour) for line in lines)]) for heading, lines in parts.items()
    )


def _further_advice(result: Result, leads: set[str]) -> list[Line]:
    """For the open findings that the first page has no room to advise on."""
    advised: dict[str, list[str]] = {}
    for entry in result.register:
        if entry.source == "check" and entry.status == "open" and entry.recommendation and f"{entry.id}." not in leads:
            whose = f"{entry.model}: " if len(result.models) > 1 else ""
            advised.setdefault(whose + entry.recommendation, []).append(entry.id)
    lines = [Line(advice, f"{words.listing(ids)}.") for advice, ids in advised.items()]
    if len(lines) > MOST_ADVICE:
        return [*lines[:MOST_ADVICE], Line("The report has more advice.")]
    return lines


def _rows(scores: ScoreTable) -> Iterator[Line]:
    width = max((len(head.text) for head in scores.heads), default=0)
    for row in scores.rows:
        if len(scores.rows) > 1:
            yield Line(row.name.text, signal=row.signal, small=row.name.small)
        for head, cell in zip(scores.heads, row.cells, strict=True):
            yield Line(f"  {head.text:<{width}}  {cell.text}", small=cell.small)


def _printed(line: Line, width: int | None, colour: bool) -> str:
    label = line.signal.label.upper() if line.signal else ""
    lead = f"{line.lead}." if line.style == "decision" and line.text and line.lead[-1:].isalnum() else line.lead
    pieces = [
        f"{label}:" if label and (lead or line.text) else label,
        lead,
        line.text,
        line.small and f"({line.small})",
    ]
    text = "  " + words.printable(" ".join(filter(None, pieces)))
    if width:
        text = textwrap.fill(text, width, subsequent_indent="    ", break_on_hyphens=False, break_long_words=False)
    if line.signal and colour:
        label = words.printable(label)
        text = text.replace(label, click.style(label, _COLOURS[line.signal.tone], bold=True), 1)
    return text
