"""Findings on the spread of the errors, and on the model's own quantiles and intervals."""

from regreport.checks.counting import CountedRows
from regreport.checks.evidence import LARGEST_RATIO
from regreport.checks.spread.coverage import Breach
from regreport.checks.spread.funnel import Widths
from regreport.checks.spread.outliers import FarMisses
from regreport.schema.findings import Finding
from regreport.wording import words
from regreport.wording.context import Context, Message, row_numbers, sentences
from regreport.wording.nothing_found import NotFound

OVER_LARGEST_RATIO = f"over {LARGEST_RATIO:,.0f}"
NEAR_THRESHOLD = 1.6  # a ratio below this gets a second decimal


def funnel(finding: Finding, detail: Widths, context: Context) -> Message:
    subject, ratio, (first, *second) = context.subject(finding.on), finding.effect or 1, finding.places
    if second:
        title = f"The spread of the errors changes {'over' if finding.role == 'time' else 'with'} {subject}"
        elsewhere = f"where it is {context.values(second[0].where[0])}"
        advice = f"Quote margins that depend on {subject}, or fit quantiles."
    else:
        title = f"Errors are {'wider' if detail.first > detail.second else 'narrower'} where {context.where(first)}"
        elsewhere, advice = "in the other rows", f"Quote a separate margin for each level of {subject}."
    times = f"{ratio:,.{2 if ratio < NEAR_THRESHOLD else 1}f}" if ratio < LARGEST_RATIO else OVER_LARGEST_RATIO
    corrections = {
        "the patterns in the mean": context.has_patterns,
        "their usual growth over the horizon": context.grows,
    }
    removed = [name for name, is_made in corrections.items() if is_made]
    errors = f"With {words.listing(removed)} taken out, errors" if removed else "Errors"
    text = (
        f"{errors} typically scatter by about {context.amount(detail.first)} where {context.where(first)}, and by "
        f"{context.amount(detail.second)} {elsewhere}: the wider is {times} times the narrower."
    )
    if finding.status == "caution":
        text += " This is no fault in the predictions, but one error margin does not fit them all."
    steady = min(ratio**0.5, context.settings.thresholds.spread_ratio)
    if detail.percent and detail.percent[1] < steady * detail.percent[0]:
        span = " to ".join(dict.fromkeys(map(words.percent, detail.percent)))
        text += f" In percent the scatter is fairly steady, at {span} of the prediction."
        advice = "Quote margins in percent of the prediction."
    if finding.role == "prediction" and context.breusch_pagan and context.breusch_pagan.p_value is not None:
        p = words.p_equals(context.breusch_pagan.p_value)
        text += f" The Breusch–Pagan test, which decides no status, gives {p}."
    brief = f"Errors are widest where {context.where(first)}: {times} times their narrowest."
    return Message(title, text, advice, brief=brief if second else f"{title}, by a factor of {times}.")


def outliers(finding: Finding, detail: FarMisses, context: Context) -> Message:
    miss, carry, them = ("misses", "carries", "it") if detail.rows == 1 else ("miss", "carry", "them")
    how = "far more than the tail of the others explains" if detail.gross else "more than six times the typical error"
    text = f"{context.of_all(detail.rows).capitalize()} {miss} by {how}"
    brief = f"{context.of_all(detail.rows).capitalize()} {miss} by far more than is usual."
    if context.scale.kind != "absolute" and not detail.gross:
        text += " for their series" if context.scale.kind == "series" else " for such a prediction"
    if detail.loss and finding.effect:
        loss, without = map(context.of_the_loss, detail.loss)
        whole = "squared error" if context.checked_metric == "rmse" else "loss"
        text += f", and {carry} {words.percent(finding.effect)} of the {whole}"
        if loss != without:
            change = f"Without {them}, {context.loss} would be {without} instead of {loss}"
            text, brief = f"{text}. {change}", f"{brief} {change}."
    text, examples = f"{text}.", row_numbers(detail.examples, detail.rows)
    if not detail.gross:
        natural = f"No gap parts {them} from the other misses, so every check and metric includes {them}."
        advice = "Check the largest for bad records. If they are sound, quote ranges from quantiles, not from RMSE."
        return Message("The errors have a long tail", sentences(text, natural, examples), advice, brief=brief)
    code = None
    if detail.code is not None:
        code = f"The value {words.exact(detail.code)} looks like a code for a missing one."
    return Message(
        "One miss is gross" if detail.rows == 1 else f"{detail.rows:,} misses are gross",
        sentences(text, code, examples, f"The metrics include {them}."),
        "Check these rows for typos, wrong units or cases that the model was not built for.",
        brief=brief,
    )


def coverage(finding: Finding, breach: Breach, context: Context) -> Message:
    title, text, advice = _coverage(finding, breach, context)
    if breach.assumed:
        title += ", if the level is as assumed"
        text += " The level was only assumed, so this cannot be a problem until --interval confirms it."
        advice = f"Give the true level, as in --interval {breach.level:g}=LOW,HIGH, and review the model again."
    return Message(title, text, advice, counts_gross=True)


def _coverage(finding: Finding, breach: Breach, context: Context) -> tuple[str, str, str]:
    """The title, the text and the advice."""
    level, observed = words.level(breach.level), breach.observed
    share = words.percent(observed.value or 0)
    name = "median" if breach.level == 0.5 else f"{level} quantile"
    says = f"the {level} interval holds {share} of the actuals"
    if not breach.is_interval:
        says = f"{share} of the actuals are at or below the {name}"
    if finding.places:
        place, subject = finding.places[0], context.subject(finding.on)
        elsewhere = "" if breach.elsewhere is None else f", and {words.percent(breach.elsewhere)} in the other rows"
        return (
            f"The stated {'interval' if breach.is_interval else name} is wrong where {context.where(place)}",
            f"Where {context.where(place)} ({context.counted(place.rows)}), {says}{elsewhere}.",
            f"Calibrate the quantiles or intervals separately by {subject}.",
        )
    too_few = (observed.value or 0) < breach.level
    if breach.is_interval:
        title = f"The {level} interval holds too {'few' if too_few else 'many'} actuals"
    elif breach.level == 0.5:
        title = f"The median {'under' if too_few else 'over'}-predicts"
    else:
        title = f"The {name} is too {'low' if too_few else 'high'}"
    span = words.percent_range(observed.low or 0, observed.high or 0)
    text = f"Overall, {says} (95% interval {span}), where {level} is {'assumed' if breach.assumed else 'claimed'}."
    return title, text, "Recalibrate on held-out rows, for example by conformal prediction."


def crossing(finding: Finding, detail: CountedRows, context: Context) -> Message:
    text = f"In {context.of_all(detail.rows)} a higher quantile or bound lies below a lower one."
    return Message(
        "The quantiles cross",
        sentences(text, row_numbers(detail.examples, detail.rows), "They are scored as given, unsorted."),
        "Check that the columns have the right levels. If they do, sort each row's quantiles or fit them jointly.",
    )


def ratio_ruled_out(high: float, context: Context) -> str | None:
    return f"A ratio above {words.number(high, 3, rounded=True)}" if high < LARGEST_RATIO else None


def coverage_ruled_out(high: float, context: Context) -> str | None:
    return f"A gap in coverage beyond {words.number(100 * high, 2)} points" if high < 1 else None


def no_gap_in_coverage(finding: Finding, detail: Breach | None, context: Context) -> str:
    fault = "gap in coverage by {on}" if finding.on else "gap between stated and observed coverage"
    return NotFound(fault, coverage_ruled_out)(finding, detail, context)


def no_outliers(finding: Finding, detail: None, context: Context) -> str:
    if finding.status == "pass":
        return "No miss stands apart from the others, and the errors have no long tail that matters."
    return "No miss stands apart from the others, but so few rows would show only a very large one."
