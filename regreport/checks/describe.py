"""From a finding to the check that a report stores: the same data, with its title, summary and advice."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from regreport.checks.mean import wording as mean
from regreport.checks.model import unexamined_wording as unexamined
from regreport.checks.model import wording as model
from regreport.checks.spread import wording as spread
from regreport.domains import metric_set as fields
from regreport.domains.valuation import wording as field
from regreport.schema.checks import Check, Kind
from regreport.schema.findings import Breach, Finding, LevelRatios, Unexamined
from regreport.wording import nothing_found as quiet
from regreport.wording import words
from regreport.wording.context import Context, Told, sentences

SHARED = 0.75  # with less than this of its pattern left after stronger findings, a finding says so

# Each is given the finding, its own type of detail, and the context.
TELLERS: dict[Kind, Callable[[Finding, Any, Context], Told]] = {
    "units": model.units,
    "leakage": model.leakage,
    "baseline": model.baseline,
    "regressivity": field.regressivity,
    "ratio_level": field.ratio_level,
    "uniformity": field.uniformity,
    "bias": mean.bias,
    "slope": mean.slope,
    "curvature": mean.curvature,
    "segment": mean.segment,
    "pocket": mean.pocket,
    "drift": mean.drift,
    "headroom": mean.headroom,
    "unexamined": unexamined.told,
    "coverage": spread.coverage,
    "crossing": spread.crossing,
    "overfit": model.overfit,
    "autocorrelation": mean.autocorrelation,
    "cluster": mean.cluster,
    "funnel": spread.funnel,
    "outliers": spread.outliers,
    "range": model.impossible,
}


def put_in_words(finding: Finding, context: Context) -> Check:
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
        return replace(check, summary=quiet.skipped(finding.skip, finding, context))
    if finding.status in ("pass", "inconclusive"):
        return replace(check, summary=quiet.nothing_found(finding, context))
    # The bias of a median is a matter of coverage.
    tell = TELLERS["coverage" if isinstance(finding.detail, Breach) else finding.kind]
    if isinstance(finding.detail, LevelRatios):
        tell = field.levels
    told = field.in_the_field(finding, tell(finding, finding.detail, context), context)
    summary = sentences(told.text, _aside(finding, context), _standing(finding, context), _gain(finding, context))
    advises = finding.status != "minor" and not finding.echo_of
    return replace(check, title=told.title, summary=summary, advice=told.advice if advises else None)


def _aside(finding: Finding, context: Context) -> str | None:
    if not finding.places or isinstance(finding.detail, Breach | LevelRatios):
        return None
    if not context.gross_rows:
        return _other_interval(finding, context)
    text = f"These figures leave out {words.count(context.gross_rows, 'gross error')}"
    if context.cover_rows:
        text += f", and {words.count(context.cover_rows, 'other row')} so that no single row shows"
    return f"{text}."


def _other_interval(finding: Finding, context: Context) -> str | None:
    """The bias stands beside its metric on the first page."""
    if finding.kind != "bias" or not context.settings.time or "bias" not in context.metrics:
        return None
    means = finding.places[0].residual, context.metrics["bias"]
    shown = {tuple(context.amount(end or 0) for end in (mean.low, mean.high)) for mean in means}
    return "The metric has another interval, since checks allow for time in their own way." if len(shown) > 1 else None


def _standing(finding: Finding, context: Context) -> str | None:
    if finding.excused:
        return field.excused(finding)
    if lead := finding.echo_of:
        where = f" on {context.subject(lead.on)}" if lead.on else ""
        return f"This echoes the {lead.kind.replace('_', ' ')} finding{where}."
    if finding.status != "minor":
        shared = finding.remaining < SHARED and finding.kind not in ("headroom", "pocket")  # these say so otherwise
        return "Part of this pattern is shared with another finding." if shared else None
    if finding.negligible:
        least = words.level(context.settings.thresholds.stake_share)
        return (
            f"The effect is real, but little is at stake: an estimated gain of under {least} of RMSE, in rows that "
            f"together are not shown to be off by {least} of the total."
        )
    if finding.expected:
        return "The model gives its own quantiles or intervals, so the coverage checks decide whether this matters."
    if finding.p_value is None:  # a count, and no estimate
        return "That is below the size that matters."
    return "The effect is real, but is estimated to be below the size that matters."


def _gain(finding: Finding, context: Context) -> str | None:
    if finding.gain is None or finding.kind in ("headroom", "unexamined", "units"):  # these give it in their own words
        return None
    if fields.leading(context.settings):  # RMSE is not what a field judges by
        return None
    text = f"{mean.correction(finding, context)} would cut RMSE by {mean.cut(finding.gain)}"
    if finding.kind == "pocket" and finding.remaining < 1:
        text += " more, once the findings on single columns are corrected"
    if finding.gain < mean.SMALLEST_GAIN and context.gross_rows:
        return f"{text}, since RMSE includes the gross errors."
    return f"{text}."
