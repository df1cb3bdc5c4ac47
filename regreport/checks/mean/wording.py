"""Findings in the mean residual."""

import math

from regreport.schema.findings import Bend, Bias, Cycle, Finding, Headroom, Interaction, Lag, LevelsOff, Slope
from regreport.schema.predictions import HORIZON
from regreport.wording import words
from regreport.wording.context import Context, Told, leans_under, misses, places_along, sentences, verb

SMALLEST_GAIN = 0.005
NEAR_ONE = 0.02  # a calibration slope this near to 1 needs more digits
_SCALED = {
    "counts": "in proportion to the prediction's square root",
    "relative": "in proportion to the prediction",
    "series": "in proportion to each series' usual error",
}
_PHASES = {"hour": "the hour of the day", "weekday": "the day of the week", "month": "the month of the year"}


def bias(finding: Finding, detail: Bias, context: Context) -> Told:
    (place,) = finding.places
    advice = "Recalibrate on recent data."
    if leans_under(place) and context.positive:
        advice += " If the model was fitted to a log target, correct its back-transformation."
    whole = "overall" if detail.in_total else "when small and large rows count alike"
    return Told(f"The model {verb(place)} {whole}", f"Over all {context.noun}s, {misses(place, context)}.", advice)


def slope(finding: Finding, detail: Slope, context: Context) -> Told:
    text = places_along(finding.places, context)
    if finding.role == "feature":
        advice = f"Add {finding.on} to the model or, if it is there, check the size of its effect."
        return Told(f"Residuals {'rise' if detail.rising else 'fall'} with {finding.on}", text, advice)
    if (calibration := detail.calibration) is not None:
        digits = 2 if abs(calibration - 1) >= NEAR_ONE else 4
        move = f"the actual {'rises' if calibration >= 0 else 'falls'} by about {abs(calibration):,.{digits}f}"
        text = f"For each rise of 1 in the prediction, {move}. {text}"
    if detail.rising:
        return Told("Predictions vary too little", text, "Recalibrate the predictions with a line, or regularise less.")
    return Told("Predictions vary too much", text, "Recalibrate the predictions with a line, or regularise more.")


def curvature(finding: Finding, detail: Bend, context: Context) -> Told:
    shapes = {"u": "curve upward, like a U", "arch": "curve downward, like an arch", "other": "follow no straight line"}
    advice = "Add curved terms or interactions in the main features, or recalibrate with a spline."
    if finding.role == "feature":
        advice = f"Let the model bend in {finding.on}: a spline, a square or a log of it."
    elif context.positive and detail.shape == "u":
        advice = "Try a log target, curved terms or interactions in the main features, or recalibrate with a spline."
    text = f"The residuals {shapes[detail.shape]}. {places_along(finding.places, context)}"
    return Told(f"Errors curve along {context.subject(finding.on)}", text, advice)


def segment(finding: Finding, detail: LevelsOff, context: Context) -> Told:
    name, title = finding.on, f"Errors differ by {finding.on}"
    if detail.too_small:
        text = (
            f"Most levels of {name} are too small to judge one by one, but rows of the same level err alike: the "
            f"levels account for about {words.percent((finding.effect or 0) ** 2)} of the variance of the errors."
        )
        return Told(title, text, f"Give the model {name} as a random effect, or review it with {name} as the cluster.")
    worst, *others = finding.places
    where = context.where(worst)
    if finding.role == "gaps" and worst.where[0].low is None:
        where = f"{name} has a value"
    text = (
        f"Where {where} ({context.counted(worst.rows)}), {misses(worst, context)}; "
        f"in the other rows the mean residual is {context.amount(detail.rest)}."
    )
    if detail.levels == 2 or detail.flagged == 1:
        title = f"Errors differ where {where}"
    elif others:
        listed = [f"{context.values(p.where[0])} ({context.amount(p.residual.value or 0)})" for p in others]
        if unlisted := detail.flagged - len(finding.places):
            listed.append(f"{unlisted:,} more")
        text += f" Other levels that stand out, with their mean residuals: {words.listing(listed)}."
    else:
        opening = "The levels differ by more than chance, though none stands out alone. The largest gap is"
        text = f"{opening} this: where{text.removeprefix('Where')}"
    if detail.reference:
        text += f" The levels are set against {context.values(detail.reference)}, where the model is more nearly right."
    if finding.role == "gaps":
        return Told(title, text, f"Tell the model when {name} is missing, rather than filling it in silently.")
    if name == " and ".join(context.settings.series):
        return Told(title, text, "Look in these series for a level that the model missed, a break or bad data.")
    if name == HORIZON and (context.settings.cutoff or context.settings.horizon):
        return Told(title, text, "Look for a missing trend or season, or correct each horizon separately.")
    return Told(title, text, f"Give the model {name}, or what sets these rows apart; or calibrate each level.")


def pocket(finding: Finding, detail: Interaction, context: Context) -> Told:
    first, second = map(context.subject, detail.columns)
    parts = [
        f"Where {context.where(place)} ({context.counted(place.rows)}), {misses(place, context)}."
        for place in finding.places
    ]
    rest = f"In the other rows the mean residual is {context.amount(detail.rest)}."
    advice = f"Add an interaction of {first} and {second}."
    if detail.columns[0] == context.model:
        advice = f"Let the effect of {second} vary with the size of the prediction."
    text = sentences(*parts, rest, "The two columns' separate effects do not explain all of this.")
    return Told(f"Errors depend on {first} and {second} together", text, advice)


def drift(finding: Finding, detail: None, context: Context) -> Told:
    advice = "Find out what changed. Retrain on recent data, or give the model a trend or a season."
    return Told(f"Errors drift over {finding.on}", places_along(finding.places, context), advice)


def headroom(finding: Finding, detail: Headroom, context: Context) -> Told:
    columns = words.listing([context.subject(name) for name in detail.columns])
    first = next((name for name in detail.columns if name != context.model), "the columns examined")
    text = (
        "Trees were fitted to the errors, using the columns examined. On rows that they had not seen, a correction "
        "from these columns would cut RMSE by "
        f"{cut(finding.gain or 0)}. It leans most on {columns}."
    )
    if finding.remaining < 1 and not finding.echo_of:
        text += " That includes the gains of the other findings on these columns."
    if detail.rows < context.rows - context.gross_rows - context.cover_rows:
        text += f" It was measured on {detail.rows:,} of the {context.counted(context.rows)}, drawn at random."
    return Told(
        "The model could do better with the columns examined",
        text,
        f"Refit with a more flexible model, starting from {first}.",
    )


def autocorrelation(finding: Finding, detail: Lag | Cycle, context: Context) -> Told:
    effect = finding.effect or 0
    if isinstance(detail, Cycle):
        phase = _PHASES.get(detail.phase, f"the place in a cycle of {detail.length} periods")
        text = f"The errors depend on {phase}, which accounts for about {words.percent(effect)} of their variance."
        return Told(f"Errors repeat in a cycle over {finding.on}", text, f"Give the model {phase}.")
    between = f"one period's {'mean error' if detail.of_means else 'error'} and the next"
    if detail.within_series:
        between = "successive errors of the same series"
    advice = "If the last error is known when the next prediction is made, give it to the model, or add lagged values."
    if detail.horizon:
        between += f", for forecasts {words.count(detail.horizon, 'step')} ahead whose windows do not overlap,"
        advice = "Each error was known when the next forecast was made: give it to the model, or add lagged values."
    elif context.settings.series:
        advice += " If these are forecasts of several steps, give --cutoff or --horizon: such errors overlap by design."
    title, follows = ("persist", "same") if effect > 0 else ("swing back", "opposite")
    return Told(
        f"Errors {title} from one period to the next",
        f"The correlation between {between} is about {effect:.2f}: a miss tends to be followed by one in the {follows} "
        "direction.",
        advice,
    )


def cluster(finding: Finding, detail: None, context: Context) -> Told:
    name = finding.on
    return Told(
        f"Errors of the same {name} are alike",
        f"Two errors of the same {name} correlate at about {finding.effect or 0:.2f}, as they do where each has a "
        "lasting offset that the model misses.",
        f"If the model will meet the same {name} again, give it a random effect of {name}, or the earlier errors.",
    )


def correction(finding: Finding, context: Context) -> str:
    """What a finding's gain assumes, as the subject of a sentence."""
    if isinstance(finding.detail, Bias) and (by := finding.detail.correction):
        decimals = max(0, by.digits - 1 - math.floor(math.log10(abs(by.step))))
        if by.is_factor:
            return f"Multiplying every prediction by {1 + by.step:,.{decimals}f}, the best factor for RMSE,"
        size = words.number(abs(by.step), by.digits)
        size = f"{size} points" if context.settings.unit == "%" else words.with_unit(size, context.settings.unit)
        return f"{'Raising' if by.step > 0 else 'Lowering'} every prediction by {size}"
    on = context.subject(finding.on)
    corrections = {
        "slope": f"A correction that is linear in {on}",
        "curvature": f"A correction that curves along {on}",
        "segment": f"A correction for each level of {on}",
        "pocket": "A correction of these rows",
        "drift": f"A correction that follows {on}, fitted in hindsight,",
    }
    text = f"A correction for whether {on} is missing" if finding.role == "gaps" else corrections.get(finding.kind)
    if text is None:
        return "Correcting it"
    if context.scale.kind == "absolute":
        return text
    return f"{text.removesuffix(',')}, {_SCALED[context.scale.kind]},"


def cut(gain: float) -> str:
    """A fall in RMSE."""
    return f"about {words.percent(gain)}" if gain >= SMALLEST_GAIN else f"less than {words.level(SMALLEST_GAIN)}"
