"""Choosing and formatting what the documents show. Everything comes from the result."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from regreport.audit import responses
from regreport.audit.rules import Limit, parse_rule
from regreport.domains import pages as domains
from regreport.render import headline
from regreport.render.levels import notable_levels, ranked_columns
from regreport.render.metric_names import name_at
from regreport.schema import results
from regreport.schema.changes import MetricChange
from regreport.schema.checks import SAMPLED, WITHHELD, Check, CheckRef, Metric, Place
from regreport.schema.metrics import MetricDescription
from regreport.schema.register import Entry
from regreport.schema.results import Comparison, Level, Model, Range, Requirement, Result
from regreport.settings.reviewer import Response
from regreport.wording import metric_values, words
from regreport.wording.conditions import values_of

MANY_MODELS = 3  # from here on, each model gets a shorter chapter
MOST_LEVELS = 30
_AN_AMOUNT = MetricDescription("", "target", "")
WHOLE = 1e-9  # the round-off in a total


@dataclass(frozen=True)
class View:
    result: Result

    @property
    def unit(self) -> str | None:
        return self.result.provenance.settings.unit

    @property
    def title(self) -> str:
        settings = self.result.provenance.settings
        return settings.title or f"Review of {settings.model_name or f'predictions of {settings.actual}'}"

    @property
    def model(self) -> str:
        """The model's name and version, as far as the reviewer gave them."""
        settings = self.result.provenance.settings
        version = settings.model_version and f"version {settings.model_version}"
        return ", ".join(filter(None, [settings.model_name, version]))

    @property
    def running_title(self) -> str:
        """For the foot of each printed page, so that a loose one can be traced."""
        model = self.model if self.result.provenance.settings.model_name else words.listing(list(self.result.models), 3)
        parts = [words.shorten(model, 50), words.shorten(self.title, 55), self.result.provenance.date]
        return words.printable(" · ".join(parts))

    @property
    def running_title_in_css(self) -> str:
        return "".join(letter if letter.isalnum() else f"\\{ord(letter):x} " for letter in self.running_title)

    @cached_property
    def _limits(self) -> dict[str, list[float]]:
        rules = [rule for rule in map(parse_rule, self.result.provenance.settings.require) if isinstance(rule, Limit)]
        limits = {name: list(ends) for name, ends in self.result.provenance.settings.thresholds.ranges.items()}
        for rule in rules:
            limits.setdefault(rule.metric, []).extend([rule.limit] if rule.warn is None else [rule.limit, rule.warn])
        return limits

    def value(self, name: str, metric: Metric | None) -> str:
        if metric is None:
            return "–"
        if metric.note == WITHHELD:
            return "withheld"
        return metric_values.show(self.result.describe(name), metric.value, self.unit, self._limits.get(name, []))

    def interval(self, name: str, metric: Metric | None) -> str:
        return (
            metric_values.show_interval(self.result.describe(name), metric, self.unit, self._limits.get(name, []))
            if metric
            else ""
        )

    def amount(self, value: float, metric: str | None = None) -> str:
        return metric_values.show(self.result.describe(metric) if metric else _AN_AMOUNT, value, self.unit)

    def signed(self, value: float, metric: str | None = None) -> str:
        text = self.amount(value, metric)
        return f"+{text}" if value > 0 else text

    def interval_score(self, model: Model, level: float) -> str:
        name = name_at("interval_score", level)
        return self.value(name, model.metrics.get(name))

    def margin(self, band: Range) -> str:
        """A range of residuals, in three digits."""
        ends = [words.amount(end, self.unit) for end in (band.low, band.high)]
        return " to ".join(end if end.startswith("-") else f"+{end}" for end in ends)

    def value_to_scale(self, value: float, scale: float, rounded: bool = False) -> str:
        """An actual or a prediction, in enough digits to show a difference of this size."""
        digits = next((n for n in range(3, 16) if abs(value) * 10.0 ** (2 - n) <= abs(scale)), 3)
        return words.with_unit(words.number(value, digits, rounded=rounded), self.unit)

    @property
    def evaluated(self) -> str:
        settings, file = self.result.provenance.settings, self.result.provenance.file
        text = f"{words.listing(list(self.result.models), 3)} against {settings.actual}"
        if file:
            text += f" in {file}"
        if settings.fold:
            text += ", out of fold"
        if settings.weight:
            text += f", weighted by {settings.weight}"
        if settings.exposure:
            text += f", per unit of {settings.exposure}"
        if settings.log_target:
            text += ", with the logarithms undone"
        return f"{text}: {self.rows}"

    @property
    def is_long(self) -> bool:
        """Whether a case has several rows in the data."""
        settings = self.result.provenance.settings
        return bool(settings.model_column or settings.level_column or settings.draw_column)

    @property
    def rows(self) -> str:
        rows, sample = self.result.rows, self.result.scope.sample
        text = words.count(rows.used, "row")
        if sample:
            text += f" of the held-out sample {words.quoted(sample)}"
        if not rows.excluded:
            return f"{text}, none excluded."
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in rows.excluded.items())
        if self.is_long:  # a filter counts the table's own rows, and the other reasons count cases
            return f"{text}. Excluded ({reasons})."
        return f"{text}. {rows.read - rows.used:,} of {rows.read:,} excluded ({reasons})."

    @property
    def examined(self) -> str:
        settings, left_out = self.result.provenance.settings, self.result.scope.not_examined
        columns = []
        for names, noun in ((settings.features, "numeric feature"), (settings.segments, "segment")):
            columns += names if len(names) <= 3 else [words.count(len(names), noun)]
        if settings.time and settings.time not in columns:
            columns.append(settings.time)
        if any(model.calibration for model in self.result.models.values()):
            columns.append("the stated spread")
        if settings.coordinates:
            columns.append("the location")
        text = "Errors against the prediction only."
        if columns:
            text = f"Errors against {words.listing(['the prediction', *columns], 9)}."
        if sampled := self.result.scope.sampled_rows:
            users = ["The checks", "the median", *self.sampled_among(self.headline)]
            text += f" {words.listing(users, len(users))} use {sampled:,} sampled rows."
        if left_out and not self.result.abridged_to:
            named = words.listing(list(left_out)) if len(left_out) <= 3 else words.count(len(left_out), "other column")
            text += f" Not examined: {named}."
        return text

    def sampled_among(self, names: Iterable[str], levels: Iterable[Level] = ()) -> list[str]:
        """The labels of the metrics that come from sampled rows: in these levels, or else in any model."""
        tables = [level.metrics for level in levels] or [model.metrics for model in self.result.models.values()]
        noted = {name for table in tables for name, metric in table.items() if SAMPLED in (metric.note or "")}
        return [metric_values.in_a_sentence(self.result.describe(name)) for name in names if name in noted]

    @property
    def facts(self) -> dict[str, str]:
        baseline = self.result.provenance.settings.baseline
        facts = {"Baseline": f"{baseline}. Its own findings are left out of the outcome."} if baseline else {}
        return facts | {term: text for domain in domains.of(self.result) for term, text in domain.facts().items()}

    @cached_property
    def kinds(self) -> set[str]:
        return {check.kind for model in self.result.models.values() for check in model.checks}

    @property
    def pairs(self) -> dict[tuple[str, str], dict[str, Comparison]]:
        pairs: dict[tuple[str, str], dict[str, Comparison]] = {}
        for comparison in headline.shown_comparisons(self.result):
            pairs.setdefault((comparison.a, comparison.b), {})[comparison.metric] = comparison
        return pairs

    def total(self, value: float) -> str:
        """Whole claims stay whole."""
        is_whole = abs(value - round(value)) < WHOLE * abs(value)
        return words.with_unit(f"{value:,.0f}" if is_whole else words.number(value), self.unit)

    @property
    def unitless(self) -> "View":
        settings = replace(self.result.provenance.settings, unit=None, require=[])
        return View(replace(self.result, provenance=replace(self.result.provenance, settings=settings)))

    @cached_property
    def headline(self) -> list[str]:
        return headline.headline_metrics(self.result)

    @cached_property
    def headline_changes(self) -> list[MetricChange]:
        changes = self.result.changes.metrics if self.result.changes else []
        return [change for change in changes if change.metric in self.headline][:20]

    def metric_names(self, *families: str) -> list[str]:
        return headline.tabled_metrics(self.result, *families)

    @staticmethod
    def select(model: Model, kinds: Iterable[str], columns: Iterable[str | None] | None = None) -> list[Check]:
        """For a house style's own sections: the checks of these kinds, on these columns."""
        wanted = None if columns is None else set(columns)
        return [check for check in model.checks if check.kind in kinds and (wanted is None or check.on in wanted)]

    @cached_property
    def _entries(self) -> dict[tuple[str | None, str | None, str | None], Entry]:
        return {(entry.model, entry.kind, entry.on): entry for entry in self.result.register if entry.source == "check"}

    def entry(self, model: str, check: Check) -> Entry | None:
        """A check's entry in the register."""
        return self._entries.get((model, check.kind, check.on))

    def where(self, model: str, place: Place) -> str:
        sides = (
            f"Prediction {values_of(side, self.unit)}" if side.column == model else f"{side.column} {values_of(side)}"
            for side in place.where
        )
        return " and ".join(sides)

    def names_model(self, entry: Entry) -> bool:
        """Whether a reader could not otherwise tell which model an entry is about."""
        return entry.model is not None and list(self.result.models) != [entry.model]

    def responses_to(self, requirement: Requirement) -> list[str]:
        return [response.text for response in responses.to_requirement(self.result, requirement)]

    @property
    def other_responses(self) -> list[str]:
        return list(map(_with_subject, responses.unplaced(self.result)))

    @staticmethod
    def tabled_segments(model: Model, most: int = 6) -> list[str]:
        return ranked_columns(model, model.segments)[:most]

    @staticmethod
    def levels(model: Model, segment: str) -> list[Level]:
        return notable_levels(model.segments[segment], MOST_LEVELS)

    @property
    def settings(self) -> dict[str, str]:
        """The settings that were given. The thresholds and the reviewer's own texts stand elsewhere in the report."""
        texts = ("responses", "opinion", "limitations", "purpose", "data_description", "findings", "sections")
        given = results.to_dict(self.result.provenance.settings)
        # A setting by model that names no model is stored under an empty name.
        given |= {name: value[""] for name, value in given.items() if isinstance(value, dict) and list(value) == [""]}
        return {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in given.items()
            if name not in ("thresholds", *texts) and value is not False and value not in (None, [], {})
        }


def _with_subject(response: Response) -> str:
    """
    >>> _with_subject(Response(kind="bias", text="To be refitted.", severity="high", due="2027-06-30"))
    'bias: To be refitted. Severity: high. Due: 2027-06-30.'
    """
    subject = str(CheckRef(response.kind, response.on)) if response.kind else str(response.requirement)
    whose = f" ({response.model})" if response.model else ""
    terms = {"Severity": response.severity, "Owner": response.owner, "Due": response.due}
    given = [f"{name}: {value}." for name, value in terms.items() if value is not None]
    return " ".join([f"{subject}{whose}: {response.text}", *given])
