"""The words that checks share when they find nothing: what they rule out, or why they could not run."""

from collections.abc import Callable
from dataclasses import dataclass

from regreport.schema.findings import Finding, Skip
from regreport.settings.limits import MIN_RULING_ROWS
from regreport.wording import words
from regreport.wording.context import Context


@dataclass(frozen=True)
class FixedSentence:
    """For a rule without a bound. The sentence may hold {row}, the noun for a row."""

    sentence: str

    def __call__(self, finding: Finding, detail: object, context: Context) -> str:
        return self.sentence.format(row=context.noun)


@dataclass(frozen=True)
class NotFound:
    """For a test. `fault` may hold {on}, the column, and `ruled_out` words the upper bound of the effect."""

    fault: str
    ruled_out: Callable[[float, Context], str | None]

    def __call__(self, finding: Finding, detail: object, context: Context) -> str:
        bound = None if finding.effect_high is None else self.ruled_out(finding.effect_high, context)
        return not_found(finding, context, self.fault.format(on=context.subject(finding.on)), bound)


def not_found(finding: Finding, context: Context, fault: str, ruled_out: str | None) -> str:
    if finding.status == "pass":
        return f"No {fault} large enough to matter."
    if not ruled_out:
        return f"No clear {fault}, but there is too little data to rule out even a large one."
    rough = f" With under {MIN_RULING_ROWS} rows, that bound is rough." if context.rows < MIN_RULING_ROWS else ""
    return f"No clear {fault}. Only {ruled_out[0].lower()}{ruled_out[1:]} is ruled out.{rough}"


def pattern_ruled_out(share: float, context: Context) -> str | None:
    """Of a pattern in the mean, given as a share of the errors' variance."""
    if share >= 1:
        return None
    if context.noise:
        return f"One that typically exceeds {words.percent(context.noise * share**0.5)} of the mean actual"
    return f"One that explains over {words.percent(share)} of the {context.variance}"


def skipped(skip: Skip, finding: Finding, context: Context) -> str:
    on = context.subject(finding.on or context.model)
    capital = "The prediction" if finding.on in (None, context.model) else on
    return skip.reason.format(needs=skip.needs, on=on, On=capital, row=context.noun)
