"""Ratio studies, as used in property valuation. The ratio is predicted / actual."""

from collections.abc import Sequence

import numpy as np

from regreport.metrics.definition import MetricDefinition, loss
from regreport.metrics.model_rows import ModelRows
from regreport.schema.predictions import Floats, Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.settings.thresholds import Thresholds
from regreport.stats.arrays import divide
from regreport.stats.estimates import Scores


def median_ratio(rows: ModelRows) -> Scores:
    return _in_domain(rows, rows.groups.median(_ratios(rows)))


def cod(rows: ModelRows) -> Scores:
    """The coefficient of dispersion."""
    groups, ratios = rows.groups, _ratios(rows)
    middle = groups.median(ratios)
    deviation = ratios - groups.per_row(middle.value)
    value = divide(groups.mean(np.abs(deviation)), middle.value)
    # The median's own influence is sign / (2 × density), and the width of its interval gives the density.
    signs = np.sign(deviation)
    share = groups.average(signs).interval()
    pull = np.nan_to_num(divide(middle.high - middle.low, share.high - share.low))
    influence = np.abs(deviation) - groups.per_row(value * middle.value) - signs * groups.per_row(value * pull)
    scores = groups.estimate(value, divide(influence, groups.per_row(middle.value))).log_interval().scaled(100)
    return _in_domain(rows, scores.undefined(middle.value <= 0, "Undefined: the median ratio is 0."))


def prd(rows: ModelRows) -> Scores:
    """The price-related differential."""
    groups, ratios = rows.groups, _ratios(rows)
    ratio, actual, predicted = (groups.mean(values) for values in (ratios, rows.actual, rows.predicted))
    value = divide(ratio * actual, predicted)
    parts = ((ratios, ratio), (rows.actual, actual), (-rows.predicted, predicted))
    relative = np.sum([divide(values, groups.per_row(mean)) for values, mean in parts], axis=0) - 1
    scores = groups.estimate(value, groups.per_row(value) * relative).log_interval()
    return _in_domain(rows, scores.undefined(predicted <= 0, "Undefined: every prediction is 0."))


def prb(rows: ModelRows) -> Scores:
    """The coefficient of price-related bias."""
    groups, ratios = rows.groups, _ratios(rows)
    middle = groups.median(ratios).value
    value = proxy_value(rows, groups.per_row(middle))
    x, y = np.log2(np.where(value > 0, value, 1)), divide(ratios, groups.per_row(middle))
    x, y = (values - groups.per_row(groups.mean(values)) for values in (x, y))
    scores = groups.ratio(x * y, x * x).interval()
    scores = scores.undefined(groups.mean(x * x) < 1e-20, "Undefined: the values do not vary.")
    return _in_domain(rows, scores.undefined(middle <= 0, "Undefined: the median ratio is 0."))


def ppe10(rows: ModelRows) -> Scores:
    return _in_domain(rows, rows.groups.proportion(np.abs(_ratios(rows) - 1) <= 0.1 + 1e-12).scaled(100))


def _log_ratio_error(rows: ModelRows) -> Floats:
    """Least where the median ratio is 1. Unlike MAE it counts every home alike, and unlike MAPE it favours no side."""
    return np.asarray(100 * np.abs(np.log(rows.predicted) - np.log(rows.actual)))


def choose_loss(data: Predictions, forecasts: Sequence[Forecast], settings: Settings) -> str | None:
    lowest = min(data.actual.min(), *(forecast.centre.min() for forecast in forecasts))
    return "log_ratio_error" if lowest > 0 else None


def proxy_value(rows: ModelRows, middle: Floats | float) -> Floats:
    """A blend of price and valuation, given the median ratio. Along either one alone, fair ratios show a trend."""
    return (rows.actual + divide(rows.predicted, np.atleast_1d(middle))) / 2


def _ratios(rows: ModelRows) -> Floats:
    return divide(rows.predicted, rows.actual)


def _in_domain(rows: ModelRows, scores: Scores) -> Scores:
    outside = rows.groups.tally((rows.actual <= 0) | (rows.predicted < 0)) > 0
    return scores.undefined(outside, "Undefined: ratios need every actual above 0 and no negative prediction.")


_RANGES = Thresholds().ranges
METRICS = (
    MetricDefinition(
        "Median ratio",
        "number",
        "m = median r, with r = p / y",
        name="median_ratio",
        formula_of=median_ratio,
        customary=_RANGES["median_ratio"],
        privacy="rounded",
    ),
    MetricDefinition("COD", "percent", "100 · mean |r − m| / m", name="cod", formula_of=cod, customary=_RANGES["cod"]),
    MetricDefinition(
        "PRD", "number", "mean r / (mean p / mean y)", name="prd", formula_of=prd, customary=_RANGES["prd"]
    ),
    MetricDefinition(
        "PRB",
        "number",
        "slope of (r − m) / m on log₂((y + p / m) / 2)",
        name="prb",
        formula_of=prb,
        customary=_RANGES["prb"],
    ),
    MetricDefinition(
        "PPE10", "percent", "100 · share of rows with |r − 1| ≤ 0.1", name="ppe10", formula_of=ppe10, better="higher"
    ),
    loss(
        "log_ratio_error",
        "Log-ratio error",
        "percent",
        "100 · mean |ln r|",
        _log_ratio_error,
        best_constant="median",
        why_undefined="Undefined: it needs every actual and every prediction above 0.",
    ),
)
BY_NAME = {metric.name: metric for metric in METRICS}
