"""Checks that found nothing: what they rule out, or why they could not run."""

from regreport.checks.model import baseline_wording as rivals
from regreport.checks.model import unexamined_wording as unexamined
from regreport.checks.model.wording import against_baseline, beyond
from regreport.checks.spread.wording import LARGEST_RATIO
from regreport.domains.valuation import wording as field
from regreport.schema.checks import Metric
from regreport.schema.findings import (
    Bias,
    Contender,
    Finding,
    LevelRatios,
    OutOfRange,
    RatioStudy,
    Rival,
    Skip,
    Unexamined,
)
from regreport.settings.limits import MIN_RULING_ROWS
from regreport.wording import words
from regreport.wording.context import Context

_FAULTS = {
    "bias": "overall bias",
    "slope": "trend in the errors along {on}",
    "curvature": "curve in the errors along {on}",
    "segment": "gap between the levels of {on}",
    "pocket": "pocket of errors in a pair of columns",
    "drift": "drift in the errors over {on}",
    "autocorrelation": "link between one period's error and the next",
    "cluster": "lasting offset in the errors of each {on}",
    "funnel": "change in the spread with {on}",
    "overfit": "rise in the error from training to held-out rows",
    "coverage": "gap between stated and observed coverage",
    "leakage": "excess of exact predictions",
}
_RULES = {
    "crossing": "The quantiles are in order in every {row}.",
    "units": "There is no sign that the predictions are in another unit than the actuals.",
    "outliers": "No miss stands apart from the others, and the errors have no long tail that matters.",
    "headroom": "Trees fitted to these columns found no clear gain. That does not show that none is to be had.",
}
_SKIPS = {
    "perfect": "A perfect fit leaves no errors to examine. Make sure that the actual did not leak into the model.",
    "few rows": "Needs at least {needs} rows.",
    "few units": "There are too few independent rows, clusters or blocks of time for any errors to show a fault.",
    "same error": "The errors are all of one size, apart from any gross ones.",
    "constant": "{On} is constant, so nothing can vary along it.",
    "all missing": "{On} is missing in every {row}.",
    "few values": "Needs at least {needs} rows with differing values of {on}.",
    "few distinct": "There are too few distinct values of {on} to show this.",
    "no level": "Needs a level with at least {needs} rows (from 3 or more clusters, if any), and as many outside.",
    "no pair": "Needs two columns that split the rows in different ways.",
    "few periods": "There are too few distinct times for any correlation to be significant; it takes over {needs}.",
    "few cutoffs": "Errors whose windows overlap are correlated by design, and too few others are left to judge.",
    "no naive": "The naive forecast is known for too few rows. Give --history, or name a --baseline.",
    "is naive": "The baseline is the naive forecast itself.",
    "unlike rival": "The model and the baseline share neither point predictions nor the same quantile levels.",
    "perfect rival": "The baseline makes no error on any series that has a scale, so none can be set against it.",
    "no spread left": "The pattern in the mean accounts for all of the error, so no spread is left to examine.",
    "constant actual": "The actual is constant, so no model could beat a constant.",
    "median": "The prediction is declared a median, so its mean residual need not be 0. See the coverage checks.",
    "no training": "No sample is recognisable as the training rows; label them train.",
    "few in sample": "Needs at least {needs} rows, from two or more clusters if there are any, in both samples.",
    "one quantile": "Needs at least two quantiles.",
    "unbounded": "A quantile is infinite in some rows, so the loss is too.",
    "no bounds": "Some actuals are negative, and they pile up at neither end. If the target has limits, give --bounds.",
    "open bounds": "The target is declared to have no bounds.",
    "nothing to screen": "The columns that nobody named do not vary, or too few errors do.",
    "no ratios": "Needs every actual above 0, no negative prediction, and values that vary.",
    "few rare actuals": "Needs at least {needs} rows whose actual is not one of a few common values.",
}


def skipped(skip: Skip, finding: Finding, context: Context) -> str:
    on = context.subject(finding.on or context.model)
    capital = "The prediction" if finding.on in (None, context.model) else on
    return _SKIPS[skip.reason].format(needs=skip.needs, on=on, On=capital, row=context.noun)


def nothing_found(finding: Finding, context: Context) -> str:
    passed = finding.status == "pass"
    if isinstance(finding.detail, Rival):
        return against_baseline(finding, finding.detail) + ("" if passed else " That does not show it to be better.")
    if isinstance(finding.detail, Contender):
        return rivals.standing(finding.detail, context) + ("" if passed else " The model is not shown to be better.")
    if isinstance(finding.detail, RatioStudy):
        return field.study_found_nothing(finding, finding.detail, context)
    if isinstance(finding.detail, LevelRatios):
        return field.levels_found_nothing(finding, finding.detail, context)
    if isinstance(finding.detail, Unexamined):
        return unexamined.nothing_found(finding, finding.detail)
    if isinstance(finding.detail, OutOfRange):
        return f"No prediction is {' or '.join(beyond(bound, context) for bound in finding.detail.bounds)}."
    if finding.kind == "outliers" and not passed:
        return "No miss stands apart from the others, but so few rows would show only a very large one."
    if finding.kind in _RULES:
        return _RULES[finding.kind].format(row=context.noun)
    if isinstance(finding.detail, Bias) and finding.detail.mean_error and not passed:
        return _unconfirmed_bias(finding, finding.detail.mean_error, context)
    fault = _fault(finding, context)
    if passed:
        return f"No {fault} large enough to matter."
    if context.rows < MIN_RULING_ROWS:
        caveat = f"with under {MIN_RULING_ROWS} rows that bound is rough"
    else:
        caveat = "a smaller one that still matters is not"
    if bound := _ruled_out(finding, context):
        return f"No clear {fault}. {bound} is ruled out, but {caveat}."
    return f"No clear {fault}, but there is too little data to rule out even a large one."


def _fault(finding: Finding, context: Context) -> str:
    on = context.subject(finding.on)
    if finding.role == "gaps":
        return f"gap between rows with and without {on}"
    if finding.kind == "coverage" and finding.on:
        return f"gap in coverage by {on}"
    if finding.kind == "autocorrelation" and (
        name := context.settings.cluster or " and ".join(context.settings.series)
    ):
        return f"{_FAULTS[finding.kind]} (beyond any lasting offset of each {name})"
    return _FAULTS[finding.kind].format(on=on)


def _unconfirmed_bias(finding: Finding, mean_error: Metric, context: Context) -> str:
    value, low, high = (end or 0 for end in (mean_error.value, mean_error.low, mean_error.high))
    near, far = (context.amount(end) for end in sorted([abs(low), abs(high)]))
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
    if context.scale.kind == "absolute":
        return f"A bias beyond ±{context.amount(bias.farthest) if bias.share is None else words.percent(bias.share)}"
    # The metric's own interval is that of the total, which the largest rows decide, and it may reach further.
    alike = "With small and large rows counted alike, a bias"
    if bias.share is None:
        return f"{alike} that makes up over {words.percent(high)} of the squared error"
    return f"{alike} beyond ±{words.percent(bias.share)}"


def _ruled_out(finding: Finding, context: Context) -> str | None:
    high, kind = finding.effect_high, finding.kind
    if high is None:
        return None
    if isinstance(bias := finding.detail, Bias):
        return _bias_ruled_out(bias, high, context)
    if kind in ("funnel", "overfit"):
        return f"A ratio above {words.number(high, 3, rounded=True)}" if high < LARGEST_RATIO else None
    if kind == "segment":
        return f"A gap beyond {words.number(high, 2)} standard deviations of the errors"
    if high >= 1:
        return None
    if kind == "cluster":
        return f"A correlation above {high:.2f}"
    if kind == "autocorrelation":
        return f"A correlation beyond ±{high:.2f}"
    if kind in ("coverage", "bias"):
        return f"A gap in coverage beyond {words.number(100 * high, 2)} points"
    if kind == "leakage":
        return f"An excess of over {words.percent(high)} of the rows"
    if context.noise and kind in ("slope", "curvature", "pocket", "drift"):
        return f"One that typically exceeds {words.percent(context.noise * high**0.5)} of the mean actual"
    return f"One that explains over {words.percent(high)} of the errors' variance"
