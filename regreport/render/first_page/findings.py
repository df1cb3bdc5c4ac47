"""The first page on what is wrong, and on what must happen next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

from regreport.render.first_page.parts import Line
from regreport.render.outcome import Signal
from regreport.render.view import View
from regreport.schema.checks import Check
from regreport.schema.register import Entry
from regreport.schema.results import Result
from regreport.wording import verdict, words

MOST_CONDITIONS = 5
MOST_IDS = 4


@dataclass(frozen=True)
class Item:
    """A check's finding, or else the reviewer's. A caution is told once for all the `models` that have it."""

    models: tuple[str, ...]
    check: Check | None
    entry: Entry | None


@dataclass(frozen=True)
class Findings:
    result: Result
    most: int

    @cached_property
    def _checks(self) -> dict[str, list[Check]]:
        return {name: self.result.models[name].checks for name in self.result.under_review}

    @cached_property
    def _problems(self) -> list[Item]:
        """Every model's first problem, then every model's second, and so on."""
        entry = View(self.result).entry
        found = [[Item((n,), c, entry(n, c)) for c in checks if c.is_finding] for n, checks in self._checks.items()]
        return list(filter(None, chain.from_iterable(zip_longest(*found))))

    @cached_property
    def _cautions(self) -> list[Item]:
        """Unexamined columns lead, since they put all else in doubt."""
        alike: dict[tuple[str, str | None], Item] = {}
        for name, checks in self._checks.items():
            for check in (check for check in checks if check.is_caution):
                key = check.kind, None if check.on == name else check.on
                item = alike.get(key, Item((), check, View(self.result).entry(name, check)))
                alike[key] = replace(item, models=(*item.models, name))
        return [alike[key] for key in sorted(alike, key=lambda key: key[0] != "unexamined")]

    @cached_property
    def _own(self) -> list[Item]:
        entries = [entry for entry in self.result.register if entry.source == "reviewer" and entry.status == "open"]
        return [Item((), None, entry) for entry in sorted(entries, key=lambda entry: not entry.overdue)]

    @cached_property
    def _funnel(self) -> Item | None:
        """It is common and no fault, so it gets one line and leaves the places to others."""
        return next((item for item in self._cautions if item.check and item.check.kind == "funnel"), None)

    @cached_property
    def shown(self) -> list[Item]:
        cautions = [item for item in self._cautions if item.check and item.check.kind != "funnel"]
        return [*self._problems[:1], *self._own, *self._problems[1:], *cautions][: self.most]

    @property
    def pictured(self) -> tuple[str, Check | None]:
        """The model and the check of the page's figure. With nothing found, it is the model's main figure."""
        item = next((item for item in [*self.shown, self._funnel] if item and item.check), None)
        return (item.models[0], item.check) if item else (next(iter(self._checks)), None)

    def what_is_wrong(self) -> Iterator[Line]:
        yield from map(self._told, self.shown)
        if self._funnel:
            yield self._funnel_line(self._funnel)
        if counts := self._left_out():
            yield Line(f"The report has {'at least ' if self.result.abridged_to else ''}{counts}.", style="aside")

    def _told(self, item: Item) -> Line:
        check, entry = item.check, item.entry
        number = f"{entry.id}. " if entry else ""
        if check is None:
            assert entry
            signal = Signal("bad", f"reviewer, {entry.severity}" if entry.severity else "reviewer")
            lead, text = number + _sentence(entry.title), entry.text or ""
            return Line(text, lead, signal, style="finding", quoted=f"{lead} {text}")
        signal = Signal("bad" if check.is_finding else "unsure", check.status)
        if entry and entry.status == "accepted":
            signal = replace(signal, label=f"{check.status}, accepted")
        lead = f"{number}{self._whose(item)}{check.title}."
        text = check.brief or check.summary
        if others := item.models[1:]:
            text += f" Likewise {words.listing(others, 2)}."
        return Line(text, lead, signal, style="finding")

    def _funnel_line(self, item: Item) -> Line:
        assert item.check
        name = item.models[0]
        tested = dict.fromkeys(self.result.provenance.settings.features, "breusch_pagan_features")
        test = self.result.models[name].tests.get((tested | {name: "breusch_pagan"}).get(str(item.check.on), ""))
        p = words.p_value(test.p_value) if test and test.p_value is not None else ""
        small = p and f"Breusch–Pagan p {p if p.startswith('<') else f'= {p}'}"
        text = self._whose(item) + (item.check.brief or f"{item.check.title}.")
        if others := item.models[1:]:
            text += f" Likewise {words.listing(others, 2)}."
        return Line(text, "", Signal("unsure", "caution"), small)

    def _whose(self, item: Item) -> str:
        return f"{item.models[0]}: " if len(self.result.models) > 1 else ""

    def _left_out(self) -> str:
        told = [item for item in [*self.shown, self._funnel] if item]
        problems = sum(self.result.models[name].findings for name in self._checks)
        counts = {
            "more problem": problems - sum(item in told for item in self._problems),
            "more caution": sum(len(item.models) for item in self._cautions if item not in told),
            "more reviewer’s finding": sum(item not in told for item in self._own),
            "earlier open finding": sum(e.status == "open" and e.remark is not None for e in self.result.register),
        }
        texts = words.listing([words.count(count, noun) for noun, count in counts.items() if count > 0])
        return texts if told else texts.replace("more ", "")

    def what_must_happen(self) -> Iterator[Line]:
        """The conditions, and what is promised for the findings shown. Without a promise, the advice on the first."""
        pending = [entry for entry in self.result.register if entry.status == "open"]
        conditions = [entry for entry in pending if entry.source == "condition"]
        listed = conditions[:MOST_CONDITIONS]
        yield from (_action(entry, entry.title) for entry in listed)
        if more := conditions[MOST_CONDITIONS:]:
            yield Line(f"The register has {words.count(len(more), 'more condition')}.")
        for item in self.shown:
            entry, is_first = item.entry, item is self.shown[0]
            if entry is None:
                if item.check and item.check.advice and is_first:
                    yield Line(item.check.advice, "Advice:")
            elif entry.status == "open" and (entry.response or entry.owner or entry.due or is_first or not item.check):
                advice = entry.recommendation and f"Recommended: {entry.recommendation}"
                if (text := entry.response or advice or "") or entry.owner or entry.due:
                    listed.append(entry)
                    yield _action(entry, text)
        if late := [entry.id for entry in pending if entry.overdue and entry not in listed]:
            yield Line(f"{words.listing(late, MOST_IDS)}.", signal=Signal("bad", "overdue"))
        if waiting := [entry.id for entry in pending if entry.source != "condition" and not entry.response]:
            named = (
                words.listing(waiting, conjunction="or") if len(waiting) <= MOST_IDS else f"{len(waiting):,} findings"
            )
            yield Line(f"No response yet to {named}.")
        yield from self._without_findings(anything_pending=bool(pending))

    def _without_findings(self, *, anything_pending: bool) -> Iterator[Line]:
        model = self.result.models[next(iter(self._checks))]
        if self.shown:
            if model.rows_to_settle and len(self.result.models) == 1:  # each of several is told in its own chapter
                yield Line(verdict.how_to_settle(model))
            return
        check = self.pictured[1]
        if check and check.advice and not (self._funnel and self._funnel.entry):
            yield Line(check.advice, "Advice:")
        if not self.result.passed:
            yield Line("Meet the requirements, or record why they are waived.")
        elif model.outcome == "unproven":
            yield Line(verdict.how_to_settle(model))
        elif not (anything_pending or check):
            yield Line("The checks call for no action.")


def _action(entry: Entry, text: str) -> Line:
    terms = ", ".join(filter(None, [entry.owner, entry.due and f"by {entry.due}"]))
    signal, text = Signal("bad", "overdue") if entry.overdue else None, _sentence(text)
    lead = f"Condition {entry.id}." if entry.source == "condition" else f"{entry.id}."
    is_advice = entry.source == "check" and not entry.response
    return Line(f"{text} ({terms})".strip() if terms else text, lead, signal, quoted="" if is_advice else text)


def _sentence(text: str) -> str:
    return text if not text or text.rstrip().endswith((".", "!", "?")) else f"{text}."
