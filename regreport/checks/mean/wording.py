"""The words of the checks of the mean residual."""

import math

from regreport.checks.mean.bias import Bias
from regreport.checks.mean.corrections import Correction
from regreport.checks.mean.curves import Bend, Slope
from regreport.checks.mean.headroom import Headroom
from regreport.checks.mean.pocket import Interaction
from regreport.checks.mean.segments import LevelsOff
from regreport.schema.checks import Metric, Place
from regreport.schema.findings import Finding
from regreport.schema.metrics import BEST_SHIFT
from regreport.wording import words
from regreport.wording.context import (
    Context,
    Message,
    is_clear,
    leans_under,
    misses,
    places_along,
    sentences,
    verb,
    worst_in_brief,
)
from regreport.wording.gains import cut, would_gain
from regreport.wording.nothing_found import not_found

NEAR_ONE = 0.02  # a calibration slope this near to 1 needs more digits


def bias(finding: Finding, detail: Bias, context: Context) -> Message:
    (place,) = finding.places
    advice = "Recalibrate on recent data."
    if leans_under(place) and context.positive:
        advice += " If the model was fitted to a log target, correct its back-transformation."
    if context.by_slope:
        how = "" if context.level is None else f", as quantile regression at {words.percent(context.level)} does"
        advice = f"Fit the model to make {context.loss} least{how}, or recalibrate it for that on recent data."
    whole = "overall" if detail.in_total else "when small and large rows count alike"
    text = f"Over all {context.noun}s, {misses(place, context)}."
    if detail.like_medians and finding.status == "problem":
        text += " About half of the actuals lie on each side, so the predictions look like medians."
        if finding.echo_of:  # which has no advice
            text += " If they are meant so, give --loss mae."
        advice = f"The predictions look like medians. If they are meant so, give --loss mae. If not, r{advice[1:]}"
    gain = f"{_correction(detail.correction, context)} would cut {context.loss} by {cut(finding.gain or 0)}"
    return Message(
        f"The model {verb(place)} {whole}",
        text,
        advice,
        gain,
        _other_interval(place, context),
        brief=worst_in_brief([place], context),
    )


def _correction(by: Correction | None, context: Context) -> str:
    if by is None:
        return "Correcting it"
    decimals = max(0, by.digits - 1 - math.floor(math.log10(abs(by.step))))
    if by.is_factor:
        best = ", the best factor for RMSE," if context.checked_metric == "rmse" else ""
        return f"Multiplying every prediction by {1 + by.step:,.{decimals}f}{best}"
    size = words.number(abs(by.step), by.digits)
    size = f"{size} points" if context.settings.unit == "%" else words.with_unit(size, context.settings.unit)
    return f"{'Raising' if by.step > 0 else 'Lowering'} every prediction by {size}"


def _other_interval(place: Place, context: Context) -> str | None:
    """The bias stands beside its metric on the first page."""
    metric = BEST_SHIFT if context.by_slope else "bias"
    if not context.settings.time or metric not in context.metrics:
        return None
    means = place.off, context.metrics[metric]
    shown = {tuple(context.amount(end or 0) for end in (mean.low, mean.high)) for mean in means}
    return "The metric has another interval, since checks allow for time in their own way." if len(shown) > 1 else None


def no_bias(finding: Finding, detail: Bias, context: Context) -> str:
    if detail.mean_error and finding.status != "pass":
        return _unconfirmed_bias(finding, detail.mean_error, context)
    high = finding.effect_high
    return not_found(finding, context, "overall bias", None if high is None else _bias_ruled_out(detail, high, context))


def _unconfirmed_bias(finding: Finding, mean_error: Metric, context: Context) -> str:
    value, (near, far) = mean_error.value or 0, words.distances(mean_error.low, mean_error.high, context.settings.unit)
    text = (
        f"The model {'under' if value > 0 else 'over'}-predicts by {context.amount(abs(value))} on average (95% "
        f"interval {near} to {far}){', which is large enough to matter' if finding.suspected else ''}."
    )
    stricter = ["leaves out the gross errors"] if context.gross_rows else []
    if context.scale.kind != "absolute":
        stricter.append("also counts small and large rows alike")
    stricter.append("needs more evidence than that interval")
    return f"{text} The check, which {words.listing(stricter)}, neither confirms a bias that matters nor rules one out."


def _bias_ruled_out(bias: Bias, high: float, context: Context) -> str:
    if context.by_slope:
        return f"A bias that makes up over {words.percent(high)} of the mean square of the {context.signal}"
    if context.scale.kind == "absolute":
        return f"A bias beyond ±{context.amount(bias.farthest) if bias.share is None else words.percent(bias.share)}"
    # The metric's own interval is that of the total, which the largest rows decide, and it may reach further.
    alike = "with small and large rows counted alike"
    if bias.share is None:
        return f"A bias that makes up over {words.percent(high)} of the squared error, {alike},"
    return f"A bias beyond ±{words.percent(bias.share)}, {alike},"


def slope(finding: Finding, detail: Slope, context: Context) -> Message:
    text = places = places_along(finding.places, context)
    gain = would_gain(f"A correction that is linear in {context.subject(finding.on)}", finding, context)
    if finding.role == "feature":
        title = f"Predictions {'fall behind' if detail.rising else 'outrun'} the actuals as {finding.on} rises"
        advice = f"Add {finding.on} to the model or, if it is there, check the size of its effect."
    else:
        title = f"Predictions vary too {'little' if detail.rising else 'much'}"
        advice = f"Recalibrate the predictions with a line, or regularise {'less' if detail.rising else 'more'}."
        if (calibration := detail.calibration) is not None:
            digits = 2 if abs(calibration - 1) >= NEAR_ONE else 4
            move = f"the actual {'rises' if calibration >= 0 else 'falls'} by about {abs(calibration):,.{digits}f}"
            text = f"For each rise of 1 in the prediction, {move}. {places}"
    return Message(title, text, advice, gain, brief=worst_in_brief(finding.places, context), on_places=places)


def curvature(finding: Finding, detail: Bend, context: Context) -> Message:
    shapes = {"u": "curve upward, like a U", "arch": "curve downward, like an arch", "other": "follow no straight line"}
    advice = "Add curved terms or interactions in the main features, or recalibrate with a spline."
    if finding.role == "feature":
        advice = f"Let the model bend in {finding.on}: a spline, a square or a log of it."
        if context.remedies.is_bent and finding.on not in context.remedies.straight_in:
            advice = f"Give the model more freedom along {finding.on}, such as deeper trees or more knots."
    elif context.remedies.is_bent:
        advice = "Recalibrate the predictions with a spline, or give the model more freedom to combine its columns."
    on, places = context.subject(finding.on), places_along(finding.places, context)
    title = f"Errors curve along {on}"
    # Beside a bias or a slope, a curve may lie all on one side.
    sides = ["low" if leans_under(place) else "high" for place in finding.places if is_clear(place)]
    if sides == {"u": ["low", "high", "low"], "arch": ["high", "low", "high"]}.get(detail.shape):
        ends = f"both ends of {on}" if finding.role == "feature" else "both ends"
        title = f"Predictions are too {sides[0]} at {ends}, and too {sides[1]} in the middle"
    return Message(
        title,
        f"The {context.signal if context.by_slope else 'residuals'} {shapes[detail.shape]}. {places}",
        _log_link(context) or advice,
        would_gain(f"A correction that curves along {on}", finding, context),
        brief=worst_in_brief(finding.places, context),
        on_places=places,
    )


def _log_link(context: Context) -> str | None:
    """It mends curves and interactions alike, where the columns' effects multiply."""
    if not (found := context.remedies.log_link):
        return None
    advice = f"Refit with a log link{' and splines' if found.needs_splines else ''}"
    if context.checked_metric != "rmse":
        return f"{advice}: the columns' effects seem to multiply."
    return f"{advice}. Tried on these rows, that cut RMSE by {cut(found.gain)}; splines alone, {cut(found.of_splines)}."


def segment(finding: Finding, detail: LevelsOff, context: Context) -> Message:
    name, title = finding.on, f"Errors differ by {finding.on}"
    what = f"whether {name} is missing" if finding.role == "gaps" else f"each level of {name}"
    gain = would_gain(f"A correction for {what}", finding, context)
    if detail.too_small:
        text = (
            f"Most levels of {name} are too small to judge one by one, but rows of the same level err alike: the "
            f"levels account for about {words.percent((finding.effect or 0) ** 2)} of the variance of the "
            f"{context.signal}."
        )
        return Message(
            title, text, f"Give the model {name} as a random effect, or review it with {name} as the cluster.", gain
        )
    worst, *others = finding.places
    where = context.where(worst)
    if finding.role == "gaps" and worst.where[0].low is None:
        where = f"{name} has a value"
    text = (
        f"Where {where} ({context.counted(worst.rows)}), {misses(worst, context)}; "
        f"in the other rows the {context.centre} is {context.amount(detail.rest)}."
    )
    if detail.levels == 2 or detail.flagged == 1:
        title = f"Errors differ where {where}"
    elif others:
        listed = [f"{context.values(p.where[0])} ({context.amount(p.off.value or 0)})" for p in others]
        if unlisted := detail.flagged - len(finding.places):
            listed.append(f"{unlisted:,} more")
        text += f" Other levels that stand out, with their {context.centre}s: {words.listing(listed)}."
    else:
        opening = "The levels differ by more than chance, though none stands out alone. The largest gap is"
        text = f"{opening} this: where{text.removeprefix('Where')}"
    if detail.reference:
        text += f" The levels are set against {context.values(detail.reference)}, where the model is more nearly right."
    advice = advice_on_levels(finding, "calibrate each level")
    return Message(
        title,
        text,
        advice,
        gain,
        brief=worst_in_brief([worst], context, "There" if title.endswith(where) else f"Where {where}"),
    )


def advice_on_levels(finding: Finding, correction: str) -> str:
    if finding.role == "gaps":
        return f"Tell the model when {finding.on} is missing, rather than filling it in silently."
    return f"Give the model {finding.on}, or what sets these rows apart; or {correction}."


def no_gap(finding: Finding, detail: LevelsOff | None, context: Context) -> str:
    between = "rows with and without" if finding.role == "gaps" else "the levels of"
    high = finding.effect_high
    bound = (
        None if high is None else f"A gap beyond {words.number(high, 2)} standard deviations of the {context.signal}"
    )
    return not_found(finding, context, f"gap between {between} {finding.on}", bound)


def pocket(finding: Finding, detail: Interaction, context: Context) -> Message:
    first, second = map(context.subject, detail.columns)
    parts = [
        f"Where {context.where(place)} ({context.counted(place.rows)}), {misses(place, context)}."
        for place in finding.places
    ]
    rest = f"In the other rows the {context.centre} is {context.amount(detail.rest)}."
    advice = f"Add an interaction of {first} and {second}."
    if detail.columns[0] == context.model:
        advice = f"Let the effect of {second} vary with the size of the prediction."
    text = sentences(*parts, rest, "The two columns' separate effects do not explain all of this.")
    gain = would_gain("A correction of these rows", finding, context)
    if finding.remaining < 1:
        gain += " more, once the findings on single columns are corrected"
    title, brief = f"Errors depend on {first} and {second} together", worst_in_brief(finding.places, context)
    return Message(title, text, _log_link(context) or advice, gain, tells_overlap=True, brief=brief)


def headroom(finding: Finding, detail: Headroom, context: Context) -> Message:
    columns = words.listing([context.subject(name) for name in detail.columns])
    first = next((name for name in detail.columns if name != context.model), "the columns examined")
    leading = words.listing([context.subject(name) for name in detail.columns[:2]])
    text = (
        "Trees were fitted to the errors, using the columns examined. On rows that they had not seen, a correction "
        f"from these columns would cut {context.loss} by "
        f"{cut(finding.gain or 0)}. It leans most on {columns}."
    )
    if finding.remaining < 1 and not finding.echo_of:
        text += " That includes the gains of the other findings on these columns."
    advice = f"Refit with a more flexible model, starting from {first}."
    if context.remedies.is_bent:  # it may be too flexible already
        advice = f"Correct the model with trees fitted to its out-of-fold errors, or retune it, starting from {first}."
    return Message(
        "The model could do better with the columns examined",
        sentences(text, context.on_a_sample(detail.rows)),
        _log_link(context) or advice,
        brief=f"They foretell part of its errors, above all {leading}. "
        f"Using them better would cut {context.loss} by {cut(finding.gain or 0)} in all.",
        tells_overlap=True,
    )


def cluster(finding: Finding, detail: None, context: Context) -> Message:
    name, two = finding.on, f"The {context.signal} in two rows" if context.by_slope else "Two errors"
    return Message(
        f"Errors of the same {name} are alike",
        f"{two} of the same {name} correlate at about {finding.effect or 0:.2f}, as they do where each has a "
        "lasting offset that the model misses.",
        f"If the model will meet the same {name} again, give it a random effect of {name}, or the earlier errors.",
        brief=f"The model tends to miss each {name} the same way every time.",
    )


def correlation_ruled_out(high: float, context: Context) -> str | None:
    return f"A correlation above {high:.2f}" if high < 1 else None
