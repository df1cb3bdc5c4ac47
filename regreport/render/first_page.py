"""What the first page says, in every output: it must stand alone, and fit one sheet of paper."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

from regreport.compute.plan import needed_for
from regreport.render import focus, outcome, responses, room
from regreport.render.outline import Outline
from regreport.render.view import View
from regreport.schema.checks import Check
from regreport.schema.results import Requirement, Result
from regreport.settings.thresholds import Thresholds
from regreport.wording import words

MOST_OPEN_QUESTIONS = 3
MOST_ASSURANCES = 5
_OF_THE_WHOLE = ("accuracy", "shape", "quantiles")  # the sections that check a model as a whole


@dataclass(frozen=True)
class Allowance:
    """The most of each that a first page names. Each model's worst problem, headroom and a funnel come regardless."""

    problems: int
    cautions: int
    requirements: int


USUAL = Allowance(problems=5, cautions=4, requirements=8)
LESSER = (Allowance(problems=3, cautions=2, requirements=6), Allowance(problems=2, cautions=1, requirements=3))


@dataclass(frozen=True)
class Item:
    """A check on the first page. Unless it is `described`, only its title is given.

    `picture` is its figure's key, and `also` names the other models that have the same caution.
    """

    model: str
    check: Check
    described: bool = False
    picture: str | None = None
    also: tuple[str, ...] = ()


def models_by_interest(result: Result) -> list[str]:
    """The model to choose, then those that lead on a metric, then the others. The baseline is not under review."""
    if result.ranking is None:
        return list(result.models)
    first = [result.ranking.choice, *result.ranking.leaders.values()]
    names = dict.fromkeys([*filter(None, first), *result.models])
    return [name for name in names if name != result.provenance.settings.baseline]


@dataclass(frozen=True)
class FirstPage:
    result: Result
    most: Allowance = USUAL

    @classmethod
    def on_one_sheet(cls, result: Result) -> "FirstPage":
        """The fullest page that fits on paper, or else the shortest."""
        for most in (USUAL, *LESSER):
            page = cls(result, most)
            if page._lines(page._in_brief) <= room.LINES_WHEN_PACKED:
                break
        return page

    @cached_property
    def items(self) -> list[Item]:
        """Problems, then cautions. Each is described while there is room."""
        items = list(self._in_brief)
        left = room.LINES_IN_WORD - self._lines(items)
        for position, item in enumerate(items):
            longer = replace(item, described=True)
            left -= self._lines_of(longer) - self._lines_of(item)
            if left >= 0:
                items[position] = longer
        return items

    @property
    def density(self) -> str:
        """The style sheet's classes that make this page fit."""
        lines = self._lines(self.items)
        if lines > room.LINES_IN_SMALL_TYPE:
            return "crowded packed"
        return "crowded" if lines > room.LINES else ""

    @cached_property
    def _in_brief(self) -> list[Item]:
        """The least that is said: the first item and a funnel with their figures, headroom's sentence, and titles."""
        items = self._problems() + self._cautions()
        funnel = next((item for item in items if item.check.kind == "funnel"), None)
        for position, item in enumerate(items):
            if position == 0 or item is funnel:
                items[position] = replace(item, described=True, picture=f"summary{position + 1}")
            elif item.check.kind in ("headroom", "unexamined"):
                items[position] = replace(item, described=True)
        return items

    def _problems(self) -> list[Item]:
        models = {name: self.result.models[name] for name in models_by_interest(self.result)}
        problems = _in_turn({name: [c for c in model.checks if c.is_finding] for name, model in models.items()})
        problems = problems[: max(self.most.problems, sum(model.findings > 0 for model in models.values()))]
        # How much better a model could be is always said, even where other findings explain it.
        for name, model in models.items():
            headroom = [Item(name, c) for c in model.checks if c.kind == "headroom" and c.status == "problem"]
            problems += [item for item in headroom if item not in problems]
        return problems

    def _cautions(self) -> list[Item]:
        """Each is told once, of the first model that has it. Unexamined columns lead, then a field's own."""
        alike: dict[tuple[str, str | None], list[Item]] = {}
        for name in models_by_interest(self.result):
            for check in self.result.models[name].checks:
                if check.is_caution:
                    column = None if check.on == name else check.on
                    alike.setdefault((check.kind, column), []).append(Item(name, check))
        items = [replace(first, also=tuple(item.model for item in others)) for first, *others in alike.values()]
        own = focus.own_checks(self.result)
        items.sort(key=lambda i: (i.check.kind != "unexamined", i.check.kind not in own, i.check.kind != "funnel"))
        return items[: self.most.cautions]

    @property
    def pictures(self) -> dict[str, tuple[str, Check | None]]:
        """The model and the check that each figure is for. With nothing found, there is the model's main figure."""
        if not self.items:
            return {"summary1": (models_by_interest(self.result)[0], None)}
        return {item.picture: (item.model, item.check) for item in self.items if item.picture}

    @property
    def left_out(self) -> str:
        """How many further problems and cautions the report has, if any."""
        models = [self.result.models[name] for name in models_by_interest(self.result)]
        problems = sum(model.findings for model in models) - sum(item.check.is_finding for item in self.items)
        cautions = sum(check.is_caution for model in models for check in model.checks)
        cautions -= sum(1 + len(item.also) for item in self.items if item.check.is_caution)
        counts = {"problem": problems, "caution": cautions}
        return words.listing([words.count(count, f"more {noun}") for noun, count in counts.items() if count > 0])

    @cached_property
    def open_questions(self) -> list[Item]:
        """Why a model with no problem is not clear. Of several models, each gives its first reason."""
        unproven = [name for name in models_by_interest(self.result) if self.result.models[name].outcome == "unproven"]
        each = 1 if len(self.result.models) > 1 else MOST_OPEN_QUESTIONS
        items = []
        for name in unproven:
            model = self.result.models[name]
            needed = needed_for(name, model.point, self.result.provenance.settings)
            unsure = [c for c in model.checks if (c.kind, c.on) in needed and c.status == "inconclusive"]
            items += [Item(name, check) for check in _baseline_first(unsure)[:each]]
        return items[:MOST_OPEN_QUESTIONS]

    @property
    def assurances(self) -> list[Item]:
        """Where nothing was found, what the outcome rests on: the checks of the first model as a whole."""
        if self.items:
            return []
        name, outline = models_by_interest(self.result)[0], Outline(self.result)
        whole = [c for section in _OF_THE_WHOLE for c in outline.checks(name, section) if c.on in (None, name)]
        passed = [check for check in whole if check.status in ("pass", "minor")]
        return [Item(name, check) for check in _baseline_first(passed)[:MOST_ASSURANCES]]

    @cached_property
    def requirements(self) -> list[Requirement]:
        """All of them in their own order if they fit, and else the most urgent."""
        if len(self.result.requirements) <= self.most.requirements:
            return self.result.requirements
        return outcome.by_urgency(self.result.requirements)[: self.most.requirements]

    @property
    def changed_thresholds(self) -> list[str]:
        used, defaults = asdict(self.result.provenance.settings.thresholds), asdict(Thresholds())
        return [
            f"{name} = {value} (default {defaults[name]})" for name, value in used.items() if value != defaults[name]
        ]

    @property
    def other_responses(self) -> list[str]:
        """Those whose subject is not on the first page: the reviewer's words are never dropped."""
        placed = [r for item in self.items for r in responses.to_check(self.result, item.model, item.check)]
        placed += [r for rule in self.result.requirements for r in responses.to_requirement(self.result, rule)]
        return [responses.with_subject(r) for r in self.result.provenance.settings.responses if r not in placed]

    def _lines(self, items: list[Item]) -> float:
        rest = room.of_the_rest(View(self.result), self.requirements) + room.lines_of(
            [" ".join(self.changed_thresholds)]
        )
        rest += sum(1 + room.lines_of([item.check.summary]) for item in self.open_questions)
        return rest + sum(map(self._lines_of, items))

    def _lines_of(self, item: Item) -> float:
        texts: list[str | None] = [*View(self.result).responses(item.model, item.check), ", ".join(item.also)]
        if item.described:
            texts.append(item.check.summary)
        if item.picture:
            texts.append(item.check.advice)
        return room.of_a_finding(texts, with_figure=item.picture is not None)


def _baseline_first(checks: list[Check]) -> list[Check]:
    """Without a gain on the baseline, the other checks mean little."""
    return sorted(checks, key=lambda check: check.kind != "baseline")


def _in_turn(checks: dict[str, list[Check]]) -> list[Item]:
    """Every model's first check, then every model's second, and so on."""
    by_model = [[Item(name, check) for check in found] for name, found in checks.items()]
    return [item for item in chain.from_iterable(zip_longest(*by_model)) if item]
