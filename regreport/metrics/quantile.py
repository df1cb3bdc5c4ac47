"""The accuracy of quantiles and intervals."""

from typing import Any

import numpy as np

from regreport.metrics.definition import MetricDefinition, always, loss
from regreport.metrics.intervals import all_intervals, name_at, reachable
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.questions import At, Average, Mean, Proportion, Tally, Term
from regreport.schema.predictions import STATED_LEVELS, Bools, Floats
from regreport.schema.results import IntervalScore, QuantileScore
from regreport.stats.estimates import Scores
from regreport.wording import words

UNBOUNDED = "Undefined: a quantile or a bound is infinite in some rows."
NOTICEABLE = 0.01  # a change in a right model's coverage that is worth a note


def coverage(rows: ModelRows, level: float) -> Scores:
    """The note says so where even right draws would not hold the stated share."""
    scores, draws = rows.ask(Proportion(At(is_inside, level))).scaled(100), rows.forecast.draws
    if not draws or rows.groups.codes is not None:
        return scores
    low, high = draws.intervals[level]
    at_an_end = rows.groups.mean(((rows.actual == low) | (rows.actual == high)).astype(np.float64))
    right = rows.groups.mean(reachable(draws, level))
    return scores.noted(
        at_an_end > NOTICEABLE, "An actual that equals an end counts as inside, so a right model can hold more."
    ).noted(right < level - NOTICEABLE, f"With so few draws, a right model holds only {words.percent(right[0])}.")


def width(rows: ModelRows, level: float) -> Scores:
    """Crossed ends make a width negative, so its interval is not on the log scale."""
    scores = rows.ask(Average(At(_width, level), skewed=True)).interval()
    if not rows.ask(Tally(At(_is_crossed, level))).any():
        scores = scores.within(0, np.inf)
    return scores.undefined(~np.isfinite(scores.value), UNBOUNDED)


def quantile_scores(rows: ModelRows) -> list[QuantileScore]:
    scores = []
    for level in rows.forecast.quantiles:
        pinball, covered = _finite_mean(rows, At(_pinball_loss, level)), rows.ask(Proportion(At(_is_below, level)))
        scores.append(QuantileScore(level, pinball, covered.value[0], covered.low[0], covered.high[0]))
    return scores


def interval_scores(rows: ModelRows) -> list[IntervalScore]:
    scores = []
    for level in all_intervals(rows.forecast):
        mean_width, covered = _finite_mean(rows, At(_width, level)), rows.ask(Proportion(At(is_inside, level)))
        scores.append(IntervalScore(level, mean_width, covered.value[0], covered.low[0], covered.high[0]))
    return scores


def _finite_mean(rows: ModelRows, term: Term) -> float | None:
    with np.errstate(invalid="ignore"):
        (mean,) = rows.ask(Mean(term))
    return float(mean) if np.isfinite(mean) else None


def _pinball_loss(rows: ModelRows, level: float) -> Floats:
    residual = rows.actual - rows.forecast.quantiles[level]
    return np.maximum(level * residual, (level - 1) * residual)


def _wis_loss(rows: ModelRows) -> Floats:
    """Twice the mean pinball loss: for a median and central intervals, the weighted interval score."""
    total = np.zeros(len(rows.actual))
    for level in rows.forecast.quantiles:
        total += _pinball_loss(rows, level)
    return 2 * total / len(rows.forecast.quantiles)


def _interval_loss(rows: ModelRows, level: float) -> Floats:
    """Winkler's (1972) score: the width, plus 2 / (1 − level) times the distance by which the actual is outside."""
    low, high = all_intervals(rows.forecast)[level]
    outside = np.maximum(low - rows.actual, 0) + np.maximum(rows.actual - high, 0)
    return np.asarray(high - low + 2 / (1 - level) * outside)


def _width(rows: ModelRows, level: float) -> Floats:
    low, high = all_intervals(rows.forecast)[level]
    with np.errstate(invalid="ignore"):  # both ends may be infinite
        return high - low


def _is_crossed(rows: ModelRows, level: float) -> Bools:
    return _width(rows, level) < 0


def is_inside(rows: ModelRows, level: float) -> Bools:
    low, high = all_intervals(rows.forecast)[level]
    return (low <= rows.actual) & (rows.actual <= high)


def _is_below(rows: ModelRows, level: float) -> Bools:
    return rows.actual <= rows.forecast.quantiles[level]


WIS = loss(
    "wis",
    "WIS",
    "target",
    "2 · the mean over levels of the pinball loss",
    _wis_loss,
    family="quantile",
    needs="quantiles",
    requires="--quantile",
    why_undefined=UNBOUNDED,
    compared_if=always,
    outliers="moderate",
    use="To rank quantile forecasts that have the same levels.",
)


def of_an_interval(level: float) -> list[MetricDefinition]:
    """Their names end in the level, in percent: coverage_90."""
    percent = words.level(level)
    coverage_name, width_name, score_name = (name_at(stem, level) for stem in ("coverage", "width", "interval_score"))
    shared: dict[str, Any] = {"family": "interval", "needs": "interval", "level": level}
    shared["requires"] = "an --interval of that level, or its two quantiles"
    if level in STATED_LEVELS:
        shared["requires"] += ", or --sd or --draws"
    return [
        MetricDefinition(
            f"{percent} coverage",
            "percent",
            "100 · share of rows with low ≤ y ≤ high",
            name=coverage_name,
            formula_of=At(coverage, level),
            **shared,
        ),
        MetricDefinition(
            f"{percent} width",
            "target",
            "mean (high − low)",
            name=width_name,
            formula_of=At(width, level),
            by_level=False,
            **shared,
        ),
        loss(
            score_name,
            f"{percent} interval score",
            "target",
            "mean (high − low + 2 d / (1 − level)), with d the distance by which y is outside",
            At(_interval_loss, level),
            why_undefined=UNBOUNDED,
            by_level=False,
            compared_if=At(_tells_models_apart, level),
            **shared,
        ),
    ]


def _tells_models_apart(rows: ModelRows, level: float) -> bool:
    """Not where all models have this interval from the same quantiles, whose WIS already scores it."""
    holders = [forecast for forecast in rows.data.forecasts if level in all_intervals(forecast)]
    is_declared = any(round(stated, 10) == level for forecast in holders for stated in forecast.intervals)
    return is_declared or len({frozenset(forecast.quantiles) for forecast in holders}) > 1
