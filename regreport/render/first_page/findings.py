"""The first page on what is wrong, and on what must happen next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from regreport.render.first_page.parts import Line, as_sentence
from regreport.render.outcome import Signal
from regreport.render.view import View
from regreport.schema.checks import Check
from regreport.schema.register import Entry
from regreport.schema.results import Result
from regreport.wording import verdict, words

MOST_CONDITIONS = 5
MOST_IDS = 4
_OVERDUE = Signal("bad", "overdue")


@dataclass(frozen=True)
class Found:
    """A problem or a caution, with the `models` that have it. `check` and `entry` are those of the first model."""

    models: tuple[str, ...]
    check: Check
    entry: Entry | None


class Findings:
    """Which findings the page shows, if it has room for `most`. The reviewer's own are entries of the register."""

    def __init__(self, result: Result, most: int) -> None:
        self.result, self.problems, self.cautions = result, _problems(result), _cautions(result)
        self.open_entries = [entry for entry in result.register if entry.status == "open"]
        self.reviewers = sorted((e for e in self.open_entries if e.source == "reviewer"), key=lambda e: not e.overdue)
        # A funnel is common and no fault, so the first gets a line of its own and leaves the room to others.
        self.funnel = [found for found in self.cautions if found.check.kind == "funnel"][:1]
        others = [found for found in self.cautions if found.check.kind != "funnel"]
        ranked: list[Found | Entry] = [*self.problems[:1], *self.reviewers, *self.problems[1:], *others]
        self.shown = ranked[:most]
        self.pictured = next((item for item in [*self.shown, *self.funnel] if isinstance(item, Found)), None)

    def what_is_wrong(self) -> Iterator[Line]:
        for item in self.shown:
            yield self._check_line(item) if isinstance(item, Found) else _reviewers_line(item)
        yield from map(self._funnel_line, self.funnel)
        if counts := self._left_out():
            yield Line(f"The report has {'at least ' if self.result.abridged_to else ''}{counts}.", style="aside")

    def _check_line(self, found: Found) -> Line:
        check, entry = found.check, found.entry
        accepted = ", accepted" if entry and entry.status == "accepted" else ""
        signal = Signal("bad" if check.is_finding else "unsure", check.status + accepted)
        lead = f"{f'{entry.id}. ' if entry else ''}{self._whose(found)}{check.title}."
        return Line((check.brief or check.summary) + _likewise(found), lead, signal, style="finding")

    def _funnel_line(self, found: Found) -> Line:
        """With the Breusch–Pagan test of the same column, if there is one."""
        name, check, small = found.models[0], found.check, ""
        tests = dict.fromkeys(self.result.provenance.settings.features, "breusch_pagan_features")
        test = self.result.models[name].tests.get((tests | {name: "breusch_pagan"}).get(str(check.on), ""))
        if test and test.p_value is not None:
            small = f"Breusch–Pagan {words.p_equals(test.p_value)}"
        text = self._whose(found) + (check.brief or f"{check.title}.") + _likewise(found)
        return Line(text, signal=Signal("unsure", "caution"), small=small)

    def _whose(self, found: Found) -> str:
        return f"{found.models[0]}: " if len(self.result.models) > 1 else ""

    def _left_out(self) -> str:
        told = [*self.shown, *self.funnel]
        problems = sum(self.result.models[name].findings for name in self.result.under_review)
        more = "more " if told else ""
        counts = {
            f"{more}problem": problems - sum(found in told for found in self.problems),
            f"{more}caution": sum(len(found.models) for found in self.cautions if found not in told),
            f"{more}reviewer’s finding": sum(entry not in told for entry in self.reviewers),
            "earlier open finding": sum(entry.remark is not None for entry in self.open_entries),
        }
        return words.listing([words.count(count, noun) for noun, count in counts.items() if count > 0])

    def what_must_happen(self) -> Iterator[Line]:
        """The conditions, and what is promised for the findings shown. Without a promise, the advice on the first."""
        conditions = [entry for entry in self.open_entries if entry.source == "condition"]
        listed = conditions[:MOST_CONDITIONS]
        yield from (_action(entry, entry.title) for entry in listed)
        if more := conditions[MOST_CONDITIONS:]:
            yield Line(f"The register has {words.count(len(more), 'more condition')}.")
        for item in self.shown:
            entry, is_first = item.entry if isinstance(item, Found) else item, item is self.shown[0]
            if entry and entry.status == "open":
                advice = entry.recommendation and f"Recommended: {entry.recommendation}"
                if entry.response or entry.owner or entry.due or (advice and (is_first or entry.source == "reviewer")):
                    listed.append(entry)
                    yield _action(entry, entry.response or advice or "")
            elif is_first and isinstance(item, Found):
                yield from _advice(item)
        if late := [entry.id for entry in self.open_entries if entry.overdue and entry not in listed]:
            yield Line(f"{words.listing(late, MOST_IDS)}.", signal=_OVERDUE)
        if waiting := [entry.id for entry in self.open_entries if entry.source != "condition" and not entry.response]:
            ids = words.listing(waiting, conjunction="or") if len(waiting) <= MOST_IDS else f"{len(waiting):,} findings"
            yield Line(f"No response yet to {ids}.")
        yield from self._last_steps()

    def _last_steps(self) -> Iterator[Line]:
        """What the outcome and the requirements call for, apart from any finding."""
        model = self.result.models[self.result.under_review[0]]
        if self.shown:
            if model.rows_to_settle and len(self.result.models) == 1:  # each of several is told in its own chapter
                yield Line(verdict.how_to_settle(model))
            return
        for found in self.funnel:
            yield from _advice(found)
        if not self.result.passed:
            yield Line("Meet the requirements, or record why they are waived.")
        elif model.outcome == "unproven":
            yield Line(verdict.how_to_settle(model))
        elif not (self.open_entries or self.funnel):
            yield Line("The checks call for no action.")


def _problems(result: Result) -> list[Found]:
    """Every model's first problem, then every model's second, and so on."""
    view = View(result)
    by_model = [
        [Found((name,), check, view.entry(name, check)) for check in result.models[name].checks if check.is_finding]
        for name in result.under_review
    ]
    return list(filter(None, chain.from_iterable(zip_longest(*by_model))))


def _cautions(result: Result) -> list[Found]:
    """Each once for all the models where it has one title. Unexamined columns lead: they put all else in doubt."""
    view, alike = View(result), dict[tuple[str | None, ...], Found]()
    for name in result.under_review:
        for check in (check for check in result.models[name].checks if check.is_caution):
            key = check.kind, check.title, None if check.on == name else check.on
            found = alike.get(key, Found((), check, view.entry(name, check)))
            alike[key] = replace(found, models=(*found.models, name))
    return sorted(alike.values(), key=lambda found: found.check.kind != "unexamined")


def _likewise(found: Found) -> str:
    return f" Also cautioned: {words.listing(found.models[1:], 2)}." if found.models[1:] else ""


def _reviewers_line(entry: Entry) -> Line:
    signal = Signal("bad", f"reviewer, {entry.severity}" if entry.severity else "reviewer")
    lead, text = f"{entry.id}. {as_sentence(entry.title)}", entry.text or ""
    return Line(text, lead, signal, style="finding", quoted=f"{lead} {text}")


def _advice(found: Found) -> Iterator[Line]:
    """The check's own, unless the register has taken the finding up."""
    if found.check.advice and not found.entry:
        yield Line(found.check.advice, "Advice:")


def _action(entry: Entry, text: str) -> Line:
    text, terms = as_sentence(text), ", ".join(filter(None, [entry.owner, entry.due and f"by {entry.due}"]))
    lead = f"Condition {entry.id}." if entry.source == "condition" else f"{entry.id}."
    quoted = text if entry.source != "check" or entry.response else ""
    return Line(
        f"{text} ({terms})".strip() if terms else text, lead, _OVERDUE if entry.overdue else None, quoted=quoted
    )
