"""Ratio studies, as used in property valuation. The ratio is predicted / actual."""

from collections.abc import Sequence

import numpy as np

from regreport.metrics.model_rows import Sample
from regreport.schema.predictions import Floats, Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.stats.arrays import divide
from regreport.stats.estimates import Scores


def median_ratio(s: Sample) -> Scores:
    return _in_domain(s, s.groups.median(_ratios(s)))


def cod(s: Sample) -> Scores:
    groups, ratios = s.groups, _ratios(s)
    middle = groups.median(ratios)
    deviation = ratios - groups.per_row(middle.value)
    value = divide(groups.mean(np.abs(deviation)), middle.value)
    # The median's own influence is sign / (2 × density), and the width of its interval gives the density.
    signs = np.sign(deviation)
    share = groups.average(signs).interval()
    pull = np.nan_to_num(divide(middle.high - middle.low, share.high - share.low))
    influence = np.abs(deviation) - groups.per_row(value * middle.value) - signs * groups.per_row(value * pull)
    scores = groups.estimate(value, divide(influence, groups.per_row(middle.value))).log_interval().scaled(100)
    return _in_domain(s, scores.undefined(middle.value <= 0, "Undefined: the median ratio is 0."))


def prd(s: Sample) -> Scores:
    groups, ratios = s.groups, _ratios(s)
    ratio, actual, predicted = (groups.mean(values) for values in (ratios, s.actual, s.predicted))
    value = divide(ratio * actual, predicted)
    parts = ((ratios, ratio), (s.actual, actual), (-s.predicted, predicted))
    relative = np.sum([divide(values, groups.per_row(mean)) for values, mean in parts], axis=0) - 1
    scores = groups.estimate(value, groups.per_row(value) * relative).log_interval()
    return _in_domain(s, scores.undefined(predicted <= 0, "Undefined: every prediction is 0."))


def prb(s: Sample) -> Scores:
    groups, ratios = s.groups, _ratios(s)
    middle = groups.median(ratios).value
    value = worth(s, groups.per_row(middle))
    x, y = np.log2(np.where(value > 0, value, 1)), divide(ratios, groups.per_row(middle))
    x, y = (values - groups.per_row(groups.mean(values)) for values in (x, y))
    scores = groups.ratio(x * y, x * x).interval()
    scores = scores.undefined(groups.mean(x * x) < 1e-20, "Undefined: the values do not vary.")
    return _in_domain(s, scores.undefined(middle <= 0, "Undefined: the median ratio is 0."))


def ppe10(s: Sample) -> Scores:
    return _in_domain(s, s.groups.proportion(np.abs(_ratios(s) - 1) <= 0.1 + 1e-12).scaled(100))


def log_ratio_error(s: Sample) -> Scores:
    valid = (s.actual > 0) & (s.predicted > 0)
    errors = log_ratio_errors(np.where(valid, s.actual, 1), np.where(valid, s.predicted, 1))
    reason = "Undefined: it needs every actual and every prediction above 0."
    return s.groups.average(errors).log_interval().undefined(s.groups.tally(~valid) > 0, reason)


def log_ratio_errors(actual: Floats, predicted: Floats) -> Floats:
    """Least where the median ratio is 1. Unlike MAE it counts every home alike, and unlike MAPE it favours no side."""
    return np.asarray(100 * np.abs(np.log(predicted) - np.log(actual)))


def choose_loss(data: Predictions, forecasts: Sequence[Forecast], settings: Settings) -> str | None:
    lowest = min(data.actual.min(), *(forecast.centre.min() for forecast in forecasts))
    return "log_ratio_error" if lowest > 0 else None


def worth(s: Sample, middle: Floats | float) -> Floats:
    """A blend of price and valuation, given the median ratio. Along either one alone, fair ratios show a trend."""
    return (s.actual + divide(s.predicted, np.atleast_1d(middle))) / 2


def _ratios(s: Sample) -> Floats:
    return divide(s.predicted, s.actual)


def _in_domain(s: Sample, scores: Scores) -> Scores:
    outside = s.groups.tally((s.actual <= 0) | (s.predicted < 0)) > 0
    return scores.undefined(outside, "Undefined: ratios need every actual above 0 and no negative prediction.")
