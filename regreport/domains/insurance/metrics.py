"""Metrics for claim frequency and cost. With exposure as the weight, actuals and predictions are rates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from regreport.metrics.definition import MetricDefinition, loss
from regreport.metrics.model_rows import ModelRows, actual_of, prediction_of
from regreport.metrics.questions import At, Mean, Ratio, Tally
from regreport.schema.predictions import Bools, Floats, Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.stats.arrays import divide, sum_by
from regreport.stats.estimates import Scores
from regreport.stats.quantiles import median

_WHOLE = 0.01  # a count that was stored as a rounded rate comes back this near to a whole number
_MANY_CLAIMS = 100  # whole numbers that are usually larger are taken for amounts
_ROUND_OFF = 1e-12
LEAST_POSITIVE = 1e-30


def _is_negative(rows: ModelRows) -> Bools:
    return rows.actual < 0


_NEGATIVE_ACTUALS = Tally(_is_negative)


def actual_to_expected(rows: ModelRows) -> Scores:
    estimate = rows.ask(Ratio(actual_of, prediction_of))
    positive = not rows.ask(_NEGATIVE_ACTUALS).any()
    scores = estimate.log_interval() if positive else estimate.interval()
    if positive:  # without a single claim, the data says nothing about the spread
        scores = replace(scores, high=np.where(scores.value > 0, scores.high, np.nan))
    return scores.undefined(rows.ask(Mean(prediction_of)) <= 0, "Undefined: the predicted total is not above 0.")


def gini(rows: ModelRows) -> Scores:
    """Twice the area between the diagonal and the share of actuals against the share of exposure, by prediction."""
    return _gini_scores(rows, *_ginis(rows, rows.predicted))


def gini_normalised(rows: ModelRows) -> Scores:
    """As a share of the Gini of a model that knew every actual."""
    (own, own_influence), (best, best_influence) = _ginis(rows, rows.predicted), _ginis(rows, rows.actual)
    value = divide(own, best)
    influence = divide(own_influence - rows.groups.per_row(value) * best_influence, rows.groups.per_row(best))
    constant = (np.abs(best) < _ROUND_OFF) & (rows.groups.mean(rows.actual) > 0)
    return _gini_scores(rows, value, influence).undefined(constant, "Undefined: the actual is constant.")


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


def claims_of(data: Predictions) -> Floats:
    """Each row's count or amount, of which the actual is the rate."""
    return data.actual if data.given_weight is None else data.actual * data.given_weight


def distance_from_whole(claims: Floats) -> Floats:
    """From the nearest whole number; 0 without a claim."""
    return np.where(claims > 0, np.abs(claims - claims.round()), 0)


def _are_counts(data: Predictions) -> bool:
    claims = claims_of(data)
    claimed = np.flatnonzero(claims > 0)
    if not len(claimed):
        return True
    claims, stands_for = claims[claimed], data.full_data.stands_for[claimed] if data.full_data else None
    return bool(distance_from_whole(claims).max() < _WHOLE and median(claims, stands_for) < _MANY_CLAIMS)


def _ginis(rows: ModelRows, order: Floats) -> tuple[Floats, Floats]:
    """Each group's Gini with its rows ranked by `order`, and each row's influence on it."""
    groups = rows.groups
    totals = groups.mean(rows.actual)
    value, influence = np.zeros(groups.count), np.zeros(len(rows.actual))
    for i, own in enumerate(groups.members()):
        if totals[i] > 0:
            value[i], influence[own] = _gini(rows.actual[own] / totals[i], order[own], groups.weight[own])
    return value, influence


def _gini_scores(rows: ModelRows, value: Floats, influence: Floats) -> Scores:
    """A sample may lack a level's negative actuals. Those of all rows are known, since actual to expected asks too."""
    outside = (rows.groups.mean(rows.actual) <= 0) | (rows.ask(_NEGATIVE_ACTUALS) > 0)
    scores = rows.groups.estimate(value, influence).interval().within(-1, 1)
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


def _is_defined(rows: ModelRows, power: float) -> bool:
    return bool(in_domain(rows.actual, rows.predicted, power).all())


def _row_deviance(rows: ModelRows, power: float) -> Floats:
    return np.where(
        in_domain(rows.actual, rows.predicted, power), deviances(rows.actual, rows.predicted, power), np.nan
    )


def _deviance(name: str, label: str, formula: str, power: float, **more: Any) -> MetricDefinition:
    needs = "every actual above 0" if power >= 2 else "no negative actual"
    why = f"Undefined: it needs {needs}, and every prediction above 0."
    return loss(
        name, label, "number", formula, At(_row_deviance, power), why_undefined=why, best_constant="mean", **more
    )


def _with_its_power(rows: ModelRows, tweedie: MetricDefinition) -> Scores:
    return tweedie.score(rows).noted(np.ones(rows.groups.count, dtype=bool), f"Power {rows.settings.power:g}.")


def definitions(power: float) -> list[MetricDefinition]:
    """The Tweedie deviance, of this power, is compared whichever loss decides."""
    tweedie = _deviance(
        "tweedie_deviance",
        "Tweedie deviance",
        "2 · mean (y^(2−q) / ((1−q)(2−q)) − y p^(1−q) / (1−q) + p^(2−q) / (2−q)), for power q",
        power,
        proper_name=True,
        has_leader=False,
        compared_if=At(_is_defined, power),
    )
    return [
        MetricDefinition(
            "Actual to expected", "number", "mean y / mean p", name="actual_to_expected", formula_of=actual_to_expected
        ),
        _deviance("poisson_deviance", "Poisson deviance", "2 · mean (y ln(y / p) − y + p)", 1, proper_name=True),
        _deviance("gamma_deviance", "Gamma deviance", "2 · mean (ln(p / y) + y / p − 1)", 2),
        replace(tweedie, formula_of=At(_with_its_power, tweedie)),
        MetricDefinition(
            "Gini",
            "number",
            "2 · mean (y F) / mean y − 1, with F the weighted mid-rank of p",
            name="gini",
            formula_of=gini,
            needs_all_rows=True,
            better="higher",
            for_the_mean="zero",
            proper_name=True,
        ),
        MetricDefinition(
            "Normalised Gini",
            "number",
            "Gini / the Gini of y ranked by itself",
            name="gini_normalised",
            formula_of=gini_normalised,
            needs_all_rows=True,
            better="higher",
            for_the_mean="zero",
        ),
    ]
