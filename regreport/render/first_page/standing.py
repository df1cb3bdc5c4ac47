"""The first page on whether the model can be relied on, and on what was checked."""

from collections.abc import Iterator
from dataclasses import asdict

from regreport.domains import pages as domains
from regreport.render import headline, outcome
from regreport.render.first_page.parts import Cell, Line, Row, ScoreTable, as_sentence, count_words
from regreport.render.metric_names import is_cautioned
from regreport.render.view import View
from regreport.schema.metrics import OWN
from regreport.schema.results import Result
from regreport.settings.thresholds import Thresholds
from regreport.wording import verdict, words

MOST_MODELS = 5
MOST_NAMED = 3
MOST_DETAIL_WORDS = 10  # a longer detail of a requirement is left to the body


def reliability(result: Result) -> Iterator[Line | ScoreTable]:
    """The verdict, the headline metrics, and what qualifies them."""
    names = result.under_review
    # Several models each have a colour in the table, so their joint verdict gets none.
    signal = outcome.of_a_model(result, names[0]) if len(names) == 1 else None
    yield Line(_conclusion(result, names), signal=signal, style="verdict")
    if result.ranking and result.ranking.reasons:
        yield Line(result.ranking.reasons)
    yield _scores(result, names)
    yield Line(" ".join(_notes(result, names)), style="aside")
    if result.requirements:
        yield _requirements(result)
    if result.changes:
        yield Line(result.changes.summary)
    used, defaults = asdict(result.provenance.settings.thresholds), asdict(Thresholds())
    if changed := [
        f"{name} = {used[name]} (default {usual})" for name, usual in defaults.items() if used[name] != usual
    ]:
        yield Line(f"{words.listing(changed, MOST_NAMED)}.", "Changed thresholds:")
    caveats = [*result.scope.warnings[:1], *(text for pages in domains.of(result) for text in pages.caveats())]
    if more := result.scope.warnings[1:]:
        caveats.append(f"The data section has {words.count(len(more), 'more warning')}.")
    if caveats:
        yield Line(" ".join(caveats), "Note:")


def _conclusion(result: Result, names: list[str]) -> str:
    """The findings have a part of their own, so they are only counted here."""
    if result.ranking:
        return result.ranking.advice.removesuffix(result.ranking.reasons).strip() or result.verdict
    model = result.models[names[0]]
    if model.outcome == "problems" and model.findings:
        return f"The checks found {words.count(model.findings, 'problem')} large enough to matter."
    return verdict.without_cautions(model.verdict)


def _scores(result: Result, names: list[str]) -> ScoreTable:
    view, choice = View(result), result.ranking and result.ranking.choice
    shown = [*names[:MOST_MODELS], *(name for name in result.models if name not in names)]
    rows = []
    for name in shown:
        metrics = [(key, result.models[name].metrics.get(key)) for key in view.headline]
        cells = [Cell(view.value(*metric), view.interval(*metric)) for metric in metrics]
        rows.append(Row(Cell(name, "recommended" if name == choice else ""), outcome.of_a_model(result, name), cells))
    return ScoreTable([Cell(result.describe(key).label, headline.meaning(result, key)) for key in view.headline], rows)


def _notes(result: Result, names: list[str]) -> Iterator[str]:
    yield "Ranges are 95% intervals."
    if len(names) > MOST_MODELS:
        yield f"The report has {words.count(len(names) - MOST_MODELS, 'more model')}."
    if result.ranking and (choice := result.ranking.choice) and result.models[choice].outcome == "unproven":
        yield f"{choice}: {verdict.without_cautions(result.models[choice].verdict)}"
    elif result.ranking and any(outcome.of_a_model(result, name).label == "Unproven" for name in names[:MOST_MODELS]):
        yield "Unproven: no problem was found, but the model is not shown to be sound."
    if cautioned := [result.describe(key).label for key in View(result).headline if is_cautioned(result, key)]:
        yield f"{words.listing(cautioned)} can mislead here; the report says why."


def _requirements(result: Result) -> Line:
    """A count of those in the worst colour, and the first few of them."""
    ranked = outcome.by_urgency(result.requirements)
    tone = outcome.of_a_requirement(ranked[0]).tone
    worst = [rule for rule in ranked if outcome.of_a_requirement(rule).tone == tone]
    models: dict[str, list[str]] = {}
    for rule in worst:
        models.setdefault(rule.rule, []).append(rule.model)
    named = [
        words.shorten(rule, 60) + (f" ({words.listing(of, 2)})" if len(of) < len(result.models) else "")
        for rule, of in models.items()
    ]
    standing = {"bad": "not met", "good": "met"}.get(tone, "met, with a warning")
    if tone == "unsure" and any(rule.status != "warning" for rule in worst):
        standing = "met, but in doubt"
    label = f"{len(worst):,} of {words.count(len(ranked), 'requirement')} {standing}"
    text = f"{words.listing(named, MOST_NAMED)}."
    if len(worst) == 1 and count_words(worst[0].detail) <= MOST_DETAIL_WORDS:
        text += f" {worst[0].detail}"
    return Line("" if tone == "good" else text, signal=outcome.Signal(tone, label))


def scope(result: Result) -> Iterator[Line]:
    """What was evaluated, by which loss, and against which columns."""
    view, settings = View(result), result.provenance.settings
    if text := ". ".join(filter(None, [view.model, settings.purpose])):
        yield Line(text, "Model:" if view.model else "Purpose:", style="aside", quoted=text)
    yield Line(view.evaluated, "Evaluated:", style="aside")
    if settings.loss:
        aim = result.models[result.under_review[0]].aim
        loss = result.describe(settings.loss)
        formula = f", the {words.shorten(loss.formula, 120)}" if loss.family == OWN else ""
        fallback = f" {aim.summary}" if aim and aim.loss != settings.loss else ""
        yield Line(f"{loss.label}{formula}.{fallback}", "Judged by:", style="aside")
    yield Line(view.examined, "Examined:", style="aside")
    if text := " ".join(map(as_sentence, settings.limitations)):
        yield Line(text, "Limitations:", style="aside", quoted=text)
