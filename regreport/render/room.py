"""How much of a printed sheet the parts of the first page take, reckoned in lines from the length of their texts."""

from collections.abc import Iterable

from regreport.render.view import View
from regreport.schema.results import Requirement

# What is left of a sheet by the parts that never grow: the title, and the frames of the verdict and the metrics.
LINES = 46
LINES_IN_SMALL_TYPE = 56
LINES_IN_WORD = 53  # which has no small type
LINES_WHEN_PACKED = 68  # also without the notes on how to read its figures and metrics

ACROSS_THE_PAGE = 116  # letters in a line
IN_THE_VERDICT = 88
IN_A_COLUMN = 64  # beside a figure, or in a table
LINES_OF_A_FIGURE = 13.5  # with its caption
LINES_OF_A_TITLE = 1.5
LINES_OF_A_MODEL = 2.2  # its row of metrics


def lines_of(texts: Iterable[str | None], letters: int = ACROSS_THE_PAGE) -> int:
    return sum(1 + len(text) // letters for text in texts if text)


def of_a_finding(texts: list[str | None], *, with_figure: bool) -> float:
    if with_figure:
        return max(LINES_OF_A_FIGURE, 2 * LINES_OF_A_TITLE + lines_of(texts, IN_A_COLUMN))
    return LINES_OF_A_TITLE + lines_of(texts)


def of_the_rest(view: View, requirements: list[Requirement]) -> float:
    """The facts, the verdict, the table of models, the requirements and the reviewer's part."""
    result, settings = view.result, view.result.provenance.settings
    texts = [view.model, settings.purpose, view.evaluated, " ".join([view.examined, *result.scope.warnings])]
    lines = 1.2 * lines_of([result.verdict], IN_THE_VERDICT)
    texts += [*view.facts.values(), *view.far_off[:1], view.trimming]
    if result.changes:
        texts.append(result.changes.summary)
    if result.ranking:
        texts += [result.ranking.reasons, *result.ranking.disagreements[:1]]
        lines += LINES_OF_A_MODEL * len(result.models)
    if requirements:
        lines += 2 * LINES_OF_A_TITLE
    for rule in requirements:
        lines += 0.4 + lines_of([rule.detail, *view.responses_to(rule)], IN_A_COLUMN)
    texts += settings.limitations
    if settings.opinion:
        texts += [settings.opinion.decision, settings.opinion.summary, *settings.opinion.conditions]
    if settings.opinion or settings.limitations:
        lines += LINES_OF_A_TITLE
    return lines + lines_of(texts)
