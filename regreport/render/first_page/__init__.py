"""The first page, for a reader who is no statistician. Every output is made from this one model of it."""

from dataclasses import dataclass

from regreport.render.first_page.findings import Findings
from regreport.render.first_page.parts import Line, Part, count_words
from regreport.render.first_page.standing import reliability, scope
from regreport.render.view import View
from regreport.schema.checks import Check
from regreport.schema.results import Result

MOST_FINDINGS = 3
MOST_WORDS = 265  # which leaves 35 of 300 for the figure and the page's foot


@dataclass(frozen=True)
class FirstPage:
    """`pictured` is the model of its figure, and the check that the figure is for, if any."""

    title: str
    parts: list[Part]
    pictured: tuple[str, Check | None]
    figure_for: str  # the id of that check's finding

    @property
    def words(self) -> int:
        headings = count_words(self.title, self.title, *(part.heading for part in self.parts))  # the foot has the title
        return headings + sum(block.words for part in self.parts for block in part.blocks)


def first_page(result: Result) -> FirstPage:
    """With as many findings as there are words for, and always the first."""
    opinion, decision = result.provenance.settings.opinion, []
    if opinion:
        summary = opinion.summary or ""
        decision.append(Line(summary, opinion.decision, style="decision", quoted=f"{opinion.decision} {summary}"))
    subject = "Can the model be relied on?" if len(result.models) == 1 else "Which model can be relied on?"
    opening = [Part("The reviewer’s decision", [*decision]), Part(subject, list(reliability(result)))]
    title, checked = View(result).title, list(scope(result))
    for most in range(MOST_FINDINGS, 0, -1):
        findings = Findings(result, most)
        found = findings.pictured
        parts = [
            *opening,
            Part("What is wrong?", list(findings.what_is_wrong()), with_figure=found is not None),
            Part("What must happen next?", list(findings.what_must_happen())),
            Part("What was checked?", [*checked], with_figure=found is None),
        ]
        pictured = (found.models[0], found.check) if found else (result.under_review[0], None)
        figure_for = found.entry.id if found and found.entry else ""
        page = FirstPage(title, [part for part in parts if part.blocks], pictured, figure_for)
        if page.words <= MOST_WORDS:
            break
    return page
