"""Metrics for claim frequency and cost. With exposure as the weight, actuals and predictions are rates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from regreport.metrics.model_rows import Sample
from regreport.schema.predictions import Bools, Floats, Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.stats.arrays import divide, sum_by
from regreport.stats.estimates import Scores

_WHOLE = 0.01  # a count that was stored as a rounded rate comes back this near to a whole number
_MANY_CLAIMS = 100  # whole numbers that are usually larger are taken for amounts
_ROUND_OFF = 1e-12
LEAST_POSITIVE = 1e-30


def actual_to_expected(s: Sample) -> Scores:
    estimate = s.groups.ratio(s.actual, s.predicted)
    positive = s.actual.min() >= 0
    scores = estimate.log_interval() if positive else estimate.interval()
    if positive:  # without a single claim, the data says nothing about the spread
        scores = replace(scores, high=np.where(scores.value > 0, scores.high, np.nan))
    return scores.undefined(s.groups.mean(s.predicted) <= 0, "Undefined: the predicted total is not above 0.")


def poisson_deviance(s: Sample) -> Scores:
    return _deviance(s, 1)


def gamma_deviance(s: Sample) -> Scores:
    return _deviance(s, 2)


def tweedie_deviance(s: Sample) -> Scores:
    return _deviance(s, s.tweedie_power).noted(np.ones(s.groups.count, dtype=bool), f"Power {s.tweedie_power:g}.")


def gini(s: Sample) -> Scores:
    """Twice the area between the diagonal and the share of actuals against the share of exposure, by prediction."""
    return _gini_scores(s, *_ginis(s, s.predicted))


def gini_normalised(s: Sample) -> Scores:
    """As a share of the Gini of a model that knew every actual."""
    (own, own_influence), (best, best_influence) = _ginis(s, s.predicted), _ginis(s, s.actual)
    value = divide(own, best)
    influence = divide(own_influence - s.groups.per_row(value) * best_influence, s.groups.per_row(best))
    constant = (np.abs(best) < _ROUND_OFF) & (s.groups.mean(s.actual) > 0)
    return _gini_scores(s, value, influence).undefined(constant, "Undefined: the actual is constant.")


def choose_loss(data: Predictions, forecasts: Sequence[Forecast], settings: Settings) -> str:
    """The deviance that suits the target. Where it is undefined, squared error is the other loss that favours means."""
    if settings.tweedie_power is not None:
        name, power = "tweedie_deviance", settings.tweedie_power
    elif _are_counts(data):
        name, power = "poisson_deviance", 1.0
    elif data.actual.min() > 0:
        name, power = "gamma_deviance", 2.0
    else:
        name, power = "tweedie_deviance", settings.power
    defined = all(in_domain(data.actual, forecast.centre, power).all() for forecast in forecasts)
    return name if defined else "rmse"


def _are_counts(data: Predictions) -> bool:
    totals = data.actual if data.given_weight is None else data.actual * data.given_weight
    claims = totals[totals > 0]
    return not len(claims) or bool(np.abs(claims - claims.round()).max() < _WHOLE and np.median(claims) < _MANY_CLAIMS)


def _ginis(s: Sample, order: Floats) -> tuple[Floats, Floats]:
    """Each group's Gini with its rows ranked by `order`, and each row's influence on it."""
    groups = s.groups
    totals = groups.mean(s.actual)
    value, influence = np.zeros(groups.count), np.zeros(len(s.actual))
    for i, rows in enumerate(groups.members()):
        if totals[i] > 0:
            value[i], influence[rows] = _gini(s.actual[rows] / totals[i], order[rows], groups.weight[rows])
    return value, influence


def _gini_scores(s: Sample, value: Floats, influence: Floats) -> Scores:
    outside = (s.groups.mean(s.actual) <= 0) | (s.groups.tally(s.actual < 0) > 0)
    scores = s.groups.estimate(value, influence).interval().within(-1, 1)
    return scores.undefined(outside, "Undefined: it needs no negative actual, and a total above 0.")


def _gini(relative: Floats, predicted: Floats, weight: Floats) -> tuple[float, Floats]:
    """Tied predictions share one rank, so that the order of the rows cannot matter."""
    ties = np.unique(predicted, return_inverse=True)[1]
    if not ties.any():  # a constant ranks nothing, and round-off must not say otherwise
        return 0.0, np.zeros(len(ties))
    exposure, losses = sum_by(ties, weight / weight.sum()), sum_by(ties, relative * weight / weight.sum())
    rank, above = np.cumsum(exposure) - exposure / 2, 1 - np.cumsum(losses) + losses / 2
    area = float(losses @ rank)
    return 2 * area - 1, 2 * (relative * rank[ties] + above[ties] - area * (1 + relative))


def in_domain(actual: Floats, predicted: Floats, power: float) -> Bools:
    return (power == 0) | ((predicted > LEAST_POSITIVE) & (actual > LEAST_POSITIVE if power >= 2 else actual >= 0))


def deviances(y: Floats, mu: Floats, power: float) -> Floats:
    """Each row's Tweedie deviance: power 0 is the squared error, 1 Poisson and 2 Gamma."""
    if power == 0:
        return (y - mu) ** 2
    if power == 1:
        half = special.xlogy(y, y / mu) - y + mu
    elif power == 2:
        half = np.log(mu / y) + y / mu - 1
    else:
        one, two = 1 - power, 2 - power
        half = y**two / (one * two) - y * mu**one / one + mu**two / two
    return np.asarray(np.maximum(2 * half, 0))


def _deviance(s: Sample, power: float) -> Scores:
    valid = in_domain(s.actual, s.predicted, power)
    scores = s.groups.average(
        deviances(np.where(valid, s.actual, 1), np.where(valid, s.predicted, 1), power)
    ).log_interval()
    needs = "every actual above 0" if power >= 2 else "no negative actual"
    return scores.undefined(s.groups.tally(~valid) > 0, f"Undefined: it needs {needs}, and every prediction above 0.")
