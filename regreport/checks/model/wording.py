"""Findings on the model as a whole."""

from regreport.checks.counting import CountedRows
from regreport.checks.model.conversion import Conversion
from regreport.checks.model.impossible import Bound, OutOfRange
from regreport.checks.model.overfit import Samples
from regreport.schema.findings import Finding
from regreport.wording import words
from regreport.wording.context import Context, Message, row_numbers, sentences
from regreport.wording.metric_values import show

_LARGEST_RATIO = 999
_CONVERSIONS = {
    "exp": ("The predictions seem to be left on the log scale", "Raising e to the power of each"),
    "power of ten": ("The predictions seem to be left on the log scale", "Raising 10 to the power of each"),
    "log": ("The actuals seem to be logarithms, and the predictions not", "Taking the natural log of each"),
    "log10": ("The actuals seem to be logarithms, and the predictions not", "Taking the base-10 log of each"),
    "to fahrenheit": ("The predictions seem to be in °C and the actuals in °F", "Converting each"),
    "to celsius": ("The predictions seem to be in °F and the actuals in °C", "Converting each"),
}


def overfit(finding: Finding, detail: Samples, context: Context) -> Message:
    loss = context.descriptions[detail.metric]
    trained, held_out = (show(loss, value, context.settings.unit) for value in detail.values)
    ratio = finding.effect or 1
    times = f", {ratio:,.2f} times as large" if ratio < _LARGEST_RATIO else ""
    ranking = ""
    if detail.ranking:
        name, *values = detail.ranking
        metric = context.descriptions[name]
        ranking = f"{metric.label} goes from {' to '.join(show(metric, value) for value in values)}. "
    harm = "The gap alone is no fault in the held-out predictions, which the other checks judge."
    advice = "Quote only the held-out figures. Regularise more only if that lowers the held-out error."
    if detail.harm:
        how = "do not beat a constant" if detail.harm == "baseline" else "vary too much"
        harm = f"The held-out predictions {how}, which is a mark of overfitting."
        advice = "Regularise more, or use a simpler model. Quote only the held-out figures."
    return Message(
        "The model does worse on held-out rows",
        f"{loss.label} is {trained} on {words.quoted(detail.names[0])} and {held_out} on "
        f"{words.quoted(detail.names[1])}{times}. {ranking}Either the model fits its training rows closely or the "
        f"two samples differ. {harm}",
        advice,
        brief=f"{loss.label} is {trained} on the rows that it was trained on, and {held_out} on new ones.",
    )


def units(finding: Finding, detail: Conversion, context: Context) -> Message:
    if detail.how in _CONVERSIONS:
        title, step = _CONVERSIONS[detail.how]
    else:
        times = words.number(max(detail.factor, 1 / detail.factor), rounded=True)
        size, operation = ("small", "Multiplying") if detail.factor > 1 else ("large", "Dividing")
        title, step = (
            f"The predictions are about {times} times too {size}, as if in another unit",
            f"{operation} each by that",
        )
    before, after = map(context.of_the_loss, detail.loss)
    loss = f"{context.loss}, without the gross errors," if detail.without_gross else context.loss
    return Message(
        title,
        f"{step} would take {loss} from {before} to {after}. Until they are alike, the other checks say little.",
        "Put the predictions and the actuals on the same scale, and review the model again.",
    )


def leakage(finding: Finding, detail: CountedRows, context: Context) -> Message:
    least, share = "" if context.all_rows else "at least ", detail.rows / (context.all_rows or context.rows)
    text = (
        f"In {least}{context.of_all(detail.rows)} ({words.percent(share)}) the "
        "prediction equals the actual exactly, more often than ties explain. The metrics are flattered if those "
        "actuals were known to the model."
    )
    return Message(
        "Many predictions equal the actual",
        sentences(text, row_numbers(detail.examples, detail.rows)),
        "Find out whether the actual leaked into the model or these rows were trained on, and review it without them.",
    )


def _beyond(bound: Bound, context: Context) -> str:
    """A declared bound is as the user's columns have it, and an inferred one in the unit that is scored."""
    is_a_logarithm = bound.source == "declared" and context.settings.log_target
    value = words.exact(float(f"{bound.value:.12g}"), may_be_year=False)
    value = f"{value} (as a logarithm)" if is_a_logarithm else words.with_unit(value, context.settings.unit)
    return f"{'above' if bound.is_upper else 'below'} {value}"


def impossible(finding: Finding, detail: OutOfRange, context: Context) -> Message:
    broken = [bound for bound in detail.bounds if bound.predictions]
    texts = [
        f"The prediction is {_beyond(bound, context)} in {context.of_all(bound.predictions)}, {_why(bound)}."
        for bound in broken
    ]
    title = f"Some predictions are {' or '.join(_beyond(bound, context) for bound in broken)}"
    advice = "Cut the predictions off there, or use a model that cannot go beyond, such as one with a link function."
    if [(bound.value, bound.is_upper) for bound in broken] == [(0, False)] and not context.settings.log_target:
        title = "Some predictions are negative"
        advice = "Cut the predictions off at 0, or use a model that cannot go below it, such as one with a log link."
    if any(bound.actuals for bound in broken):  # cutting the predictions off could then raise the loss
        advice = "Check --bounds and the actuals beyond them first."
    return Message(title, sentences(*texts, row_numbers(detail.examples, detail.rows)), advice)


def _why(bound: Bound) -> str:
    if bound.source == "declared":
        too = f"; so {'is' if bound.actuals == 1 else 'are'} {words.count(bound.actuals, 'actual')}"
        return f"outside the declared bounds{too if bound.actuals else ''}"
    return "though no actual is" + (", and they pile up at that value" if bound.source == "pile" else "")


def within_range(finding: Finding, detail: OutOfRange, context: Context) -> str:
    return f"No prediction is {' or '.join(_beyond(bound, context) for bound in detail.bounds)}."


def excess_ruled_out(high: float, context: Context) -> str | None:
    return f"An excess of over {words.percent(high)} of the rows" if high < 1 else None
