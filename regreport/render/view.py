"""Choosing and formatting what the documents show. Everything comes from the result."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

from regreport.audit.rules import Limit, parse_rule
from regreport.domains.backtest.pages import name_at
from regreport.render import headline, responses
from regreport.render.check_tables import CheckTables
from regreport.render.levels import notable_levels, ranked_columns
from regreport.schema import results
from regreport.schema.checks import WITHHELD, Check, Metric
from regreport.schema.metrics import MetricDescription
from regreport.schema.results import Comparison, Level, Model, Range, Requirement, Result
from regreport.wording import metric_values, words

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
            limits.setdefault(rule.metric, []).append(rule.limit)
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

    def level_of(self, value: float, scale: float, rounded: bool = False) -> str:
        """An actual or a prediction, in enough digits to show a difference of this size."""
        digits = next((n for n in range(3, 16) if abs(value) * 10.0 ** (2 - n) <= abs(scale)), 3)
        return words.with_unit(words.number(value, digits, rounded=rounded), self.unit)

    @property
    def evaluated(self) -> str:
        settings, file = self.result.provenance.settings, self.result.provenance.file
        text = f"{words.listing(list(self.result.models))} against {settings.actual}"
        if file:
            text += f" in {file}"
        if settings.weight:
            text += f", weighted by {settings.weight}"
        if settings.exposure:
            text += f", per unit of {settings.exposure}"
        if settings.log_target:
            text += ", with the logarithms undone"
        return f"{text}: {self.rows}"

    @property
    def rows(self) -> str:
        rows, sample = self.result.rows, self.result.scope.sample
        text = words.count(rows.used, "row")
        if sample:
            text += f" of the held-out sample {words.quoted(sample)}"
        if not rows.excluded:
            return f"{text}, none excluded."
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in rows.excluded.items())
        return f"{text}. {rows.read - rows.used:,} of {rows.read:,} excluded ({reasons})."

    @property
    def examined(self) -> str:
        settings, left_out = self.result.provenance.settings, self.result.scope.not_examined
        columns = []
        for names, noun in ((settings.features, "numeric feature"), (settings.segments, "segment")):
            columns += names if len(names) <= 3 else [words.count(len(names), noun)]
        if settings.time and settings.time not in columns:
            columns.append(settings.time)
        text = "Errors against the prediction only."
        if columns:
            text = f"Errors against {words.listing(['the prediction', *columns], 9)}."
        if sampled := self.result.scope.sampled_rows:
            text += f" The checks and the median use {sampled:,} sampled rows."
        if left_out and not self.result.abridged_to:
            text += f" Not examined: {words.listing(list(left_out), 3)}."
        return text

    @property
    def facts(self) -> dict[str, str]:
        return backtest.facts(self.result)

    @property
    def far_off(self) -> list[str]:
        """The series that stand apart, for each model but the baseline."""
        summary, settings = self.result.backtest, self.result.provenance.settings
        if summary is None:
            return []
        texts = {
            name: backtest.far_off(standing, self.result.metrics[summary.measure], settings)
            for name, standing in summary.models.items()
            if name != settings.baseline
        }
        return [f"{name}: {text}" if len(summary.models) > 1 else text for name, text in texts.items() if text]

    @cached_property
    def findings(self) -> list[tuple[str, Check]]:
        """Every model's first finding, then every model's second, and so on."""
        by_model = [[(name, c) for c in model.checks if c.is_finding] for name, model in self.result.models.items()]
        return [item for item in chain.from_iterable(zip_longest(*by_model)) if item]

    @property
    def finding_count(self) -> int:
        return sum(model.findings for model in self.result.models.values())

    @cached_property
    def kinds(self) -> set[str]:
        return {check.kind for model in self.result.models.values() for check in model.checks}

    @property
    def pairs(self) -> dict[tuple[str, str], dict[str, Comparison]]:
        pairs: dict[tuple[str, str], dict[str, Comparison]] = {}
        for comparison in headline.shown_comparisons(self.result):
            pairs.setdefault((comparison.a, comparison.b), {})[comparison.metric] = comparison
        return pairs

    def customary_range(self, name: str) -> str:
        settings = self.result.provenance.settings
        return field.range_of(name, settings) if name in settings.thresholds.ranges else "–"

    def customary(self, model: Model) -> str:
        """Which valuation metrics lie outside their ranges, whatever their intervals."""
        outside = [
            metric_values.in_a_sentence(self.result.describe(name))
            for name, (low, high) in self.result.provenance.settings.thresholds.ranges.items()
            if name in model.metrics and (value := model.metrics[name].value) is not None and not low <= value <= high
        ]
        return f"By value alone, outside the range: {words.listing(outside)}." if outside else ""

    @property
    def trimming(self) -> str:
        return field.on_trimming(self.result) if headline.is_defined(self.result, "cod") else ""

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

    def metric_names(self, *families: str) -> list[str]:
        return headline.tabled_metrics(self.result, *families)

    @staticmethod
    def select(model: Model, kinds: Iterable[str], columns: Iterable[str | None] | None = None) -> list[Check]:
        """For a house style's own sections: the checks of these kinds, on these columns."""
        wanted = None if columns is None else set(columns)
        return [check for check in model.checks if check.kind in kinds and (wanted is None or check.on in wanted)]

    def effect(self, check: Check) -> str:
        return CheckTables(self.result).effect(check)

    def across_models(self, names: list[str]) -> dict[str, dict[str, Check]]:
        return CheckTables(self.result).across_models(names)

    by_column = staticmethod(CheckTables.by_column)
    echoes = staticmethod(CheckTables.echoes)
    skip_reasons = staticmethod(CheckTables.skip_reasons)

    def responses(self, name: str, check: Check) -> list[str]:
        return [responses.in_words(response) for response in responses.to_check(self.result, name, check)]

    def responses_to(self, requirement: Requirement) -> list[str]:
        return [responses.in_words(response) for response in responses.to_requirement(self.result, requirement)]

    @property
    def answers(self) -> list[str]:
        """The responses to this report's findings and requirements."""
        return [responses.with_subject(response) for response in responses.in_point(self.result)]

    @property
    def other_responses(self) -> list[str]:
        """Those whose subject is absent: the reviewer's words are never dropped."""
        given, placed = self.result.provenance.settings.responses, responses.in_point(self.result)
        return [responses.with_subject(response) for response in given if response not in placed]

    @staticmethod
    def tabled_segments(model: Model, most: int = 6) -> list[str]:
        return ranked_columns(model, model.segments)[:most]

    @staticmethod
    def levels(model: Model, segment: str) -> list[Level]:
        return notable_levels(model.segments[segment], MOST_LEVELS)

    @property
    def settings(self) -> dict[str, str]:
        """The settings that were given. The reviewer's own texts stand elsewhere in the report."""
        elsewhere = ("thresholds", "responses", "opinion", "limitations", "purpose", "data_description")
        given = results.to_dict(self.result.provenance.settings)
        return {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in given.items()
            if name not in elsewhere and value is not False and value not in (None, [], {})
        }
