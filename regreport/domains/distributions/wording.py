"""Findings on a model's stated spread."""

from dataclasses import replace

from regreport.checks.spread import wording as usual
from regreport.domains.distributions.checks import WrongSpread
from regreport.schema.calibration import SpreadBand
from regreport.schema.findings import Finding
from regreport.schema.predictions import STATED_LEVELS
from regreport.wording import words
from regreport.wording.context import Context, Message, sentences
from regreport.wording.gains import SMALLEST_GAIN

FEW_DRAWS = 50  # with fewer, the spread of a row's draws is off by a tenth or more through chance
NOTICEABLE = 0.1  # a change in RMSE from the first band to the last
SAME_SPREAD = "Every row has the same stated spread."
ASSURANCE = "neither its predictions nor its stated spread show an overall fault that matters"
FORETOLD = "The model gave these rows a spread that allows for such misses, so they are no fault."


def noise_of_a_mean(draws: int | None) -> str:
    return f"The mean of only {draws} draws is noisy, which gives such a pattern even if the draws are right."


def describe(finding: Finding, detail: WrongSpread, context: Context) -> Message:
    place = finding.places[0] if finding.places else None
    where = f" where {context.where(place)}" if place else ""
    observed, holds = detail.observed, _holds(detail)
    if place:
        elsewhere = "" if detail.elsewhere is None else f", against {words.percent(detail.elsewhere)} in the other rows"
        text = f"Where {context.where(place)} ({context.counted(place.rows)}), {holds}{elsewhere}."
        brief = f"There, {holds}{elsewhere}."
    else:
        brief = f"{holds[0].upper()}{holds[1:]}."
        text = f"{brief[:-1]} (95% interval {words.percent_range(observed.low or 0, observed.high or 0)})."
    if detail.fault in ("sure", "cautious"):
        title = f"The model is too {detail.fault}{where}"
        if factor := detail.factor.value:
            title += f", by a factor of {_times(max(factor, 1 / factor))}"
        mend = _rescaling(detail, there=place is not None)
        text = sentences(text, _factor(detail, there=place is not None), mend, _caveat(detail))
        brief = sentences(brief, mend)
        advice = f"{'Widen' if detail.fault == 'sure' else 'Narrow'} the spread{where}, and check it on new rows."
        if not factor or (detail.gain or 0) <= -SMALLEST_GAIN:
            advice = "Make sure that the spread is in the actual's unit, and find the rows in which it is furthest off."
    elif detail.fault in ("long tails", "short tails"):
        length = "longer" if detail.fault == "long tails" else "shorter"
        title = f"The errors have {length} tails than the model states{where}"
        many, few = ("inner", "outer") if detail.fault == "long tails" else ("outer", "inner")
        shape = (
            f"Its {many} intervals hold too many actuals and its {few} ones too few, which no one factor would mend."
        )
        text, brief = sentences(text, shape), sentences(brief, shape)
        advice = f"Make sure that the spread follows the size of the errors. If it does, state {length} tails."
    elif detail.fault == "off centre":
        title = f"The stated distribution lies too {'high' if detail.below_median > 0.5 else 'low'}{where}"
        tilt = (
            f"Its median has {words.percent(detail.below_median)} of the actuals{' there' if place else ''} below it."
        )
        text, brief = sentences(text, tilt), tilt
        advice = "Mend any error in the mean first. If there is none, the distribution has the wrong skew."
    else:
        title = usual.coverage(replace(finding, places=[]), detail, context).title + where
        if not detail.is_interval:
            side = "low" if (observed.value or 0) < detail.level else "high"
            title = f"The stated {_quantile(detail.level)} is too {side}{where}"
        text = sentences(text, _factor(detail, there=place is not None) if detail.is_interval else None)
        advice = "Mend any error in the mean first. Then recalibrate the distribution on held-out rows."
    return Message(title, sentences(text, detail.on_bands), advice, counts_gross=True, brief=brief)


def nothing_found(finding: Finding, detail: WrongSpread, context: Context) -> str:
    text = usual.no_gap_in_coverage(finding, detail, context)
    return sentences(text, _factor(detail, there=False) if detail.factor.value else None, detail.on_bands)


def _quantile(level: float) -> str:
    return "median" if level == 0.5 else f"{words.level(level)} quantile"


def _holds(detail: WrongSpread) -> str:
    share, how = words.percent(detail.observed.value or 0), ""
    if detail.by_rank:
        how = "judged by rank among the draws, " if detail.draws else "with ties shared out, "
    if detail.is_interval:
        return f"{how}the stated {words.level(detail.level)} interval holds {share} of the actuals"
    return f"{how}{share} of the actuals are below the {_quantile(detail.level)}"


def _times(factor: float) -> str:
    return words.number(factor, 3 if factor < usual.NEAR_THRESHOLD else 2)


def _factor(detail: WrongSpread, *, there: bool) -> str:
    factor, where = detail.factor, " there" if there else ""
    if factor.value is None:
        return f"No factor up to a hundred either way would make the spread{where} right."
    interval = ""
    if factor.low and factor.high:
        interval = f" (95% interval {words.number(factor.low)} to {words.number(factor.high)})"
    return f"The errors{where} typically call for {words.number(factor.value)} times the stated spread{interval}."


def _rescaling(detail: WrongSpread, *, there: bool) -> str | None:
    if detail.gain is None or not detail.factor.value:
        return None
    score = ("the fair CRPS" if detail.draws else "CRPS") + (" of those rows" if there else "")
    effect = f"cut {score} by about {words.percent(detail.gain)}"
    if detail.gain < SMALLEST_GAIN:
        effect = f"hardly change {score}"
    if detail.gain <= -SMALLEST_GAIN:
        effect = f"raise {score}, by about {words.percent(-detail.gain)}"
    return f"Multiplying the spread by {words.number(detail.factor.value)} would {effect}."


def _caveat(detail: WrongSpread) -> str | None:
    """What the gain does not tell."""
    if detail.draws and detail.draws < FEW_DRAWS and detail.fault == "sure" and (detail.gain or 0) >= SMALLEST_GAIN:
        return "With few draws, that score somewhat flatters widening."
    if detail.rescaled_coverage is None:
        return None
    share = words.percent(detail.rescaled_coverage)
    return f"Even then, the stated {words.level(STATED_LEVELS[-1])} interval would hold {share}."


def on_bands(bands: list[SpreadBand], trend: int, draws: int | None, unit: str | None, *, lognormal: bool) -> str:
    first, last = (band.observed.value or 0 for band in (bands[0], bands[-1]))
    have = "are not shown to have larger errors"
    if trend * (last - first) > NOTICEABLE * min(first, last):
        have = "do have larger errors" if trend > 0 else "have smaller errors, not larger"
    observed, stated = (
        " to ".join(words.amount(end, unit) for end in ends)
        for ends in ((first, last), (bands[0].stated, bands[-1].stated))
    )
    text = (
        f"Rows with a larger stated spread {have}: from the narrowest of {len(bands)} bands to the widest, "
        f"RMSE{' on the logarithms' if lognormal else ''} goes from {observed}, where the model implies {stated}."
    )
    chance = f"With {draws} draws, some of the differences in spread are chance."
    return sentences(text, chance if draws and draws < FEW_DRAWS else None)
