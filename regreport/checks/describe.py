"""Puts each finding into words, as the `Check` that a report stores, and writes the table of methods."""

from collections.abc import Iterable
from dataclasses import asdict, replace

from regreport.checks.definition import CheckDefinition
from regreport.checks.mean.segments import LEVEL_OVER_WHOLE
from regreport.checks.model.unexamined import Unexamined
from regreport.schema.checks import Check, Method
from regreport.schema.findings import Finding
from regreport.settings.thresholds import Thresholds
from regreport.wording import words
from regreport.wording.context import Context, Message, sentences
from regreport.wording.gains import SMALLEST_GAIN, cut
from regreport.wording.nothing_found import skipped

SHARED = 0.75  # with less than this of its pattern left after stronger findings, a finding says so


def put_in_words(finding: Finding, definition: CheckDefinition, context: Context) -> Check:
    check = Check(
        finding.kind,
        finding.on,
        finding.status,
        "",
        p_value=finding.p_value,
        p_adjusted=finding.p_adjusted,
        effect=finding.effect,
        gain=finding.gain,
        echo_of=finding.echo_of,
        effect_high=finding.effect_high,
        places=finding.places,
        ruled_out=finding.ruled_out,
        suspected=finding.suspected,
        to_examine=finding.detail.columns if isinstance(finding.detail, Unexamined) else [],
    )
    if finding.skip:
        return replace(check, summary=skipped(finding.skip, finding, context))
    if finding.status in ("pass", "inconclusive"):
        return replace(check, summary=definition.nothing_found(finding, finding.detail, context))
    message = definition.describe(finding, finding.detail, context)
    remarks = _aside(finding, message, context), _weight(finding, message, context), _gain(finding, message, context)
    advice = message.advice if finding.status != "minor" and not finding.echo_of else None
    summary = sentences(message.text, *remarks)
    return replace(
        check,
        title=message.title,
        summary=summary,
        advice=advice,
        brief=sentences(message.brief or words.first_sentence(message.text), _cost(finding, message, context)),
        beside_places=" ".join(summary.replace(message.on_places, "").split()) if message.on_places else None,
    )


def _cost(finding: Finding, message: Message, context: Context) -> str | None:
    if finding.gain is None or not message.gain or not context.cites_gains:
        return None
    more = " more" if message.tells_overlap and finding.remaining < 1 else ""
    return f"Mending this would cut {context.loss} by {cut(finding.gain)}{more}."


def _aside(finding: Finding, message: Message, context: Context) -> str | None:
    if not finding.places or message.counts_gross or not context.gross_rows:
        return message.note
    text = f"These figures leave out {words.count(context.gross_rows, 'gross error')}"
    if context.cover_rows:
        text += f", and {words.count(context.cover_rows, 'other row')} so that no single row shows"
    return f"{text}."


def _gain(finding: Finding, message: Message, context: Context) -> str | None:
    if finding.gain is None or not message.gain or not context.cites_gains:
        return None
    if finding.gain < SMALLEST_GAIN and context.gross_rows:
        return f"{message.gain}, since {context.loss} includes the gross errors."
    return f"{message.gain}."


def _weight(finding: Finding, message: Message, context: Context) -> str | None:
    """Why the finding counts for less than it seems to, if it does."""
    if finding.excuse:
        return finding.excuse
    if cause := finding.echo_of:
        where = f" on {context.subject(cause.on)}" if cause.on else ""
        return f"This follows from the {cause.kind.replace('_', ' ')} finding{where}."
    if finding.status != "minor":
        shared = finding.remaining < SHARED and not message.tells_overlap
        return "Part of this pattern is shared with another finding." if shared else None
    if finding.negligible:
        least = words.level(context.settings.thresholds.stake_share)
        text = f"The effect is real, but little is at stake: an estimated gain of under {least} of {context.loss}"
        in_total = f", in rows that together are not shown to be off by {least} of the total"
        return f"{text}{'' if context.by_slope else in_total}."
    if finding.expected:
        return "The model gives its own quantiles or intervals, so the coverage checks decide whether this matters."
    if finding.p_value is None:  # a count, and no estimate
        return "That is below the size that matters."
    return "The effect is real, but is estimated to be below the size that matters."


class _Threshold(float):
    """The format `%` prints it as a percentage in full, such as 2.5%, and `level%` prints it for a level."""

    def __format__(self, spec: str) -> str:
        factors = {"%": 1, "level%": LEVEL_OVER_WHOLE}
        return words.level(factors[spec] * float(self)) if spec in factors else format(float(self), spec)


def methods(checks: Iterable[CheckDefinition], thresholds: Thresholds) -> list[Method]:
    values = {name: _Threshold(value) for name, value in asdict(thresholds).items()}
    return [Method(c.kind, c.section, c.test, c.source, c.size, c.form, c.large_from.format(**values)) for c in checks]
