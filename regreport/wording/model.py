"""Findings on the model as a whole."""

from regreport.metrics.catalogue import METRICS, in_a_sentence, show, show_interval
from regreport.schema.details import Contender, Conversion, CountedRows, Finding, Rival, Samples
from regreport.wording import rivals, words
from regreport.wording.context import Context, Told, row_numbers, sentences

_SAME = 1e-9
_LARGEST_RATIO = 999
_LOSSES = {"mse": "squared error", "mae": "absolute error", "wis": "WIS"}
_RIVALS = {
    "mean": "always predicting the mean",
    "median": "always predicting the median",
    "quantiles": "always predicting the actuals' own quantiles",
}
_CONVERSIONS = {
    "exp": ("The predictions seem to be left on the log scale", "Raising e to the power of each"),
    "power of ten": ("The predictions seem to be left on the log scale", "Raising 10 to the power of each"),
    "log": ("The actuals seem to be logarithms, and the predictions not", "Taking the natural log of each"),
    "log10": ("The actuals seem to be logarithms, and the predictions not", "Taking the base-10 log of each"),
    "to fahrenheit": ("The predictions seem to be in °C and the actuals in °F", "Converting each"),
    "to celsius": ("The predictions seem to be in °F and the actuals in °C", "Converting each"),
}


def rival_name(rival: Rival) -> str:
    return _RIVALS[rival.name]


def against_baseline(finding: Finding, rival: Rival) -> str:
    skill = finding.effect or 0
    change = "the same as" if abs(skill) <= _SAME else rivals.against(skill)
    text = (
        f"The model's {_LOSSES.get(rival.loss) or in_a_sentence(rival.loss)} is {change} that of {rival_name(rival)}."
    )
    if rival.ranking:
        name, metric = rival.ranking
        figure = f"{METRICS[name].label} {show(name, metric.value)}, 95% interval {show_interval(name, metric)}"
        text += f" That gain is within noise, but the model ranks the risks better than chance ({figure})."
    return text


def baseline(finding: Finding, rival: Rival | Contender, context: Context) -> Told:
    if isinstance(rival, Contender):
        return rivals.told(finding, rival, context)
    advice = "Make sure that predictions and actuals are in the same order. If they are, rebuild the model."
    if rival.recalibratable:
        advice = "The predictions do follow the actual, so mend their level or scale first."
    return Told("The model is no better than a constant", against_baseline(finding, rival), advice)


def overfit(finding: Finding, detail: Samples, context: Context) -> Told:
    trained, held_out = (show(detail.metric, value, context.settings.unit) for value in detail.values)
    ratio = finding.effect or 1
    times = f", {ratio:,.2f} times as large" if ratio < _LARGEST_RATIO else ""
    ranking = ""
    if detail.ranking:
        name, *values = detail.ranking
        ranking = f"{METRICS[name].label} goes from {' to '.join(show(name, value) for value in values)}. "
    return Told(
        "The model does worse on held-out rows",
        f"{METRICS[detail.metric].label} is {trained} on {words.quoted(detail.names[0])} and {held_out} on "
        f"{words.quoted(detail.names[1])}{times}. {ranking}Either the model is overfitted or the two samples differ.",
        "Quote only the held-out figures. See whether more regularisation lowers the held-out error.",
    )


def units(finding: Finding, detail: Conversion, context: Context) -> Told:
    if detail.how in _CONVERSIONS:
        title, step = _CONVERSIONS[detail.how]
    else:
        times = words.number(max(detail.factor, 1 / detail.factor), rounded=True)
        size, operation = ("small", "Multiplying") if detail.factor > 1 else ("large", "Dividing")
        title, step = (
            f"The predictions are about {times} times too {size}, as if in another unit",
            f"{operation} each by that",
        )
    before, after = map(context.amount, detail.rmse)
    return Told(
        title,
        f"{step} would take RMSE from {before} to {after}. Until they are alike, the other checks say little.",
        "Put the predictions and the actuals on the same scale, and review the model again.",
    )


def leakage(finding: Finding, detail: CountedRows, context: Context) -> Told:
    text = (
        f"In at least {context.of_all(detail.rows)} ({words.percent(detail.rows / context.rows)}) the "
        "prediction equals the actual exactly, more often than ties explain. The metrics are flattered if those "
        "actuals were known to the model."
    )
    return Told(
        "Many predictions equal the actual",
        sentences(text, row_numbers(detail.examples, detail.rows)),
        "Find out whether the actual leaked into the model or these rows were trained on, and review it without them.",
    )


def impossible(finding: Finding, detail: CountedRows, context: Context) -> Told:
    text = f"The prediction is below 0 in {context.of_all(detail.rows)}, though no actual is."
    return Told(
        "Some predictions are negative",
        sentences(text, row_numbers(detail.examples, detail.rows)),
        "Cut the predictions off at 0, or use a model that cannot go below it, such as one with a log link.",
    )
