"""Which figures a result gets. A figure is a module with a `plan` function, and an entry in one of the two lists."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from regreport.domains import figures as domains
from regreport.render.figures import (
    accuracy,
    comparison,
    coverage,
    distribution,
    over_time,
    ratios,
    residuals,
    segments,
)
from regreport.render.figures.planned import Planned as Planned
from regreport.render.figures.planned import Priority, Subject
from regreport.render.first_page import first_page
from regreport.render.view import MANY_MODELS
from regreport.schema.checks import Check
from regreport.schema.results import Result

OF_THE_REPORT: list[Callable[[Result], Iterator[Planned]]] = [comparison.plan, over_time.plan, *domains.OF_THE_REPORT]
OF_EACH_MODEL: list[Callable[[Subject], Iterator[Planned]]] = [
    *domains.OF_EACH_MODEL,
    ratios.plan,
    accuracy.plan,
    residuals.plan,
    distribution.plan,
    segments.plan,
    coverage.plan,
]

# These keep the body of a report on one or two models within ten pages.
MOST_IN_A_SECTION = 4
MOST_IN_A_SECTION_OF_TWO_MODELS = 2
MOST_IN_A_SHORT_CHAPTER = 4


def plan_figures(result: Result) -> list[Planned]:
    """Every figure of the page, in the order of the page."""
    candidates = {
        name: [figure for plan in OF_EACH_MODEL for figure in plan(Subject(result, name))] for name in result.models
    }
    planned = list(_for_the_first_page(result, candidates))
    for plan in OF_THE_REPORT:
        planned += plan(result)
    for figures in candidates.values():
        for group in _groups(figures, len(result.models)):
            planned += _filling_the_width(group)
    return planned


def _for_the_first_page(result: Result, candidates: dict[str, list[Planned]]) -> Iterator[Planned]:
    name, check = first_page(result).pictured
    for figure in _showing(check, candidates[name])[:1]:
        yield replace(figure, key="summary1", section="summary", priority=Priority.FIRST_PAGE, shape="small")


def _showing(check: Check | None, figures: list[Planned]) -> list[Planned]:
    """The check's own figures, then those of each column where it found something, then the model's main ones."""
    fitting = [figure for figure in figures if check and check.ref in figure.shows]
    if check and check.kind != "funnel":  # a column's other figures show the mean, and say nothing of the spread
        for column in (side.column for place in check.places for side in place.where):
            fitting += [figure for figure in figures if any(ref.on == column for ref in figure.shows)]
    return fitting + [figure for figure in figures if figure.priority == Priority.MAIN]


def _groups(figures: list[Planned], models: int) -> list[list[Planned]]:
    """One model's figures that stand together. The more models there are, the fewer figures each gets."""
    if models >= MANY_MODELS:
        return [_most_important([f for f in figures if f.priority <= Priority.FINDING], MOST_IN_A_SHORT_CHAPTER)]
    most = MOST_IN_A_SECTION
    if models > 1:
        figures = [figure for figure in figures if figure.priority <= Priority.USUAL]
        most = MOST_IN_A_SECTION_OF_TWO_MODELS
    sections = dict.fromkeys(figure.section for figure in figures)
    return [_most_important([f for f in figures if f.section == section], most) for section in sections]


def _most_important(figures: list[Planned], most: int) -> list[Planned]:
    kept = sorted(figures, key=lambda figure: figure.priority)[:most]
    return [figure for figure in figures if figure in kept]


def _filling_the_width(figures: list[Planned]) -> list[Planned]:
    """Figures stand in pairs, so of an odd number the first takes a row of its own."""
    if len(figures) % 2 == 0:
        return figures
    return [replace(figures[0], shape="wide"), *figures[1:]]
