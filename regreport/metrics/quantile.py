"""The accuracy of quantiles and intervals."""

import re

import numpy as np

from regreport.metrics.model_rows import Sample
from regreport.metrics.questions import At, Average, Mean, Proportion, Tally, Term
from regreport.schema.predictions import Bools, Floats, Forecast
from regreport.schema.results import IntervalScore, QuantileScore
from regreport.stats.estimates import Scores

UNBOUNDED = "Undefined: a quantile or a bound is infinite in some rows."
USUAL_LEVELS = (0.5, 0.9)  # where not every interval can be given, the nearest to these stand in
_OF_AN_INTERVAL = re.compile(r"(coverage|width|interval_score)_([1-9]\d?(?:\.\d{1,8})?|0\.\d{1,8})")


def pinball_losses(actual: Floats, quantile: Floats, level: float) -> Floats:
    residual = actual - quantile
    return np.maximum(level * residual, (level - 1) * residual)


def wis_losses(actual: Floats, forecast: Forecast) -> Floats:
    """Twice the mean pinball loss: for a median and central intervals, the weighted interval score."""
    total = np.zeros(len(actual))
    for level, quantile in forecast.quantiles.items():
        total += pinball_losses(actual, quantile, level)
    return 2 * total / len(forecast.quantiles)


def wis(s: Sample) -> Scores:
    return _mean_loss(s, _wis_loss)


def coverage(s: Sample, level: float) -> Scores:
    return s.ask(Proportion(At(_is_inside, level))).scaled(100)


def width(s: Sample, level: float) -> Scores:
    """Crossed ends make a width negative, so its interval is not on the log scale."""
    widths = At(_width, level)
    scores = s.ask(Average(At(_where_finite, widths), skewed=True)).interval()
    if not s.ask(Tally(At(_is_crossed, level))).any():
        scores = scores.within(0, np.inf)
    return scores.undefined(_unbounded(s, widths), UNBOUNDED)


def interval_score(s: Sample, level: float) -> Scores:
    return _mean_loss(s, At(_interval_loss, level))


def interval_losses(actual: Floats, forecast: Forecast, level: float) -> Floats:
    """Winkler's (1972) score: the width, plus 2 / (1 − level) times the distance by which the actual is outside."""
    low, high = all_intervals(forecast)[level]
    outside = np.maximum(low - actual, 0) + np.maximum(actual - high, 0)
    return np.asarray(high - low + 2 / (1 - level) * outside)


def name_at(stem: str, level: float) -> str:
    """
    >>> name_at("coverage", 0.9), name_at("width", 0.975), read_name("width_97.5"), read_name("mae")
    ('coverage_90', 'width_97.5', ('width', 0.975), None)
    """
    return f"{stem}_{round(100 * level, 8):.10g}"


def read_name(name: str) -> tuple[str, float] | None:
    found = _OF_AN_INTERVAL.fullmatch(name)
    return (found[1], round(float(found[2]) / 100, 10)) if found else None


def scored_level(name: str) -> float | None:
    """The level of the interval, if this metric is an interval score."""
    found = read_name(name)
    return found[1] if found and found[0] == "interval_score" else None


def usual_levels(levels: list[float]) -> list[float]:
    """Narrowest first. Of two that are equally near, the wider."""
    widest_first = sorted(levels, reverse=True)
    nearest = (min(widest_first, key=lambda level: round(abs(level - usual), 9)) for usual in USUAL_LEVELS if levels)
    return sorted(set(nearest))


def all_intervals(forecast: Forecast) -> dict[float, tuple[Floats, Floats]]:
    """The declared intervals and the central pairs of quantiles, narrowest first."""
    declared = {round(level, 10): ends for level, ends in forecast.intervals.items()}
    return dict(sorted((central_intervals(forecast) | declared).items()))


def central_intervals(forecast: Forecast) -> dict[float, tuple[Floats, Floats]]:
    """The ends of each interval whose two levels are both given, narrowest first."""
    quantiles = forecast.quantiles
    lower = sorted((level for level in quantiles if level < 0.5 and round(1 - level, 10) in quantiles), reverse=True)
    return {round(1 - 2 * level, 10): (quantiles[level], quantiles[round(1 - level, 10)]) for level in lower}


def quantile_scores(s: Sample) -> list[QuantileScore]:
    scores = []
    for level in s.forecast.quantiles:
        loss, covered = _finite_mean(s, At(_pinball_loss, level)), s.ask(Proportion(At(_is_below, level)))
        scores.append(QuantileScore(level, loss, covered.value[0], covered.low[0], covered.high[0]))
    return scores


def interval_scores(s: Sample) -> list[IntervalScore]:
    scores = []
    for level in all_intervals(s.forecast):
        mean_width, covered = _finite_mean(s, At(_width, level)), s.ask(Proportion(At(_is_inside, level)))
        scores.append(IntervalScore(level, mean_width, covered.value[0], covered.low[0], covered.high[0]))
    return scores


def _mean_loss(s: Sample, loss: Term) -> Scores:
    return s.ask(Average(At(_where_finite, loss))).log_interval().undefined(_unbounded(s, loss), UNBOUNDED)


def _finite_mean(s: Sample, term: Term) -> float | None:
    (mean,) = s.ask(Mean(At(_where_finite, term)))
    return None if _unbounded(s, term).any() else float(mean)


def _unbounded(s: Sample, term: Term) -> Bools:
    return s.ask(Tally(At(_is_not_finite, term))) > 0


def _where_finite(s: Sample, term: Term) -> Floats:
    values = term(s)
    return np.where(np.isfinite(values), values, 0)


def _is_not_finite(s: Sample, term: Term) -> Bools:
    return np.asarray(~np.isfinite(term(s)))


def _wis_loss(s: Sample) -> Floats:
    return wis_losses(s.actual, s.forecast)


def _pinball_loss(s: Sample, level: float) -> Floats:
    return pinball_losses(s.actual, s.forecast.quantiles[level], level)


def _interval_loss(s: Sample, level: float) -> Floats:
    return interval_losses(s.actual, s.forecast, level)


def _width(s: Sample, level: float) -> Floats:
    low, high = all_intervals(s.forecast)[level]
    with np.errstate(invalid="ignore"):  # both ends may be infinite
        return high - low


def _is_crossed(s: Sample, level: float) -> Bools:
    return _width(s, level) < 0


def _is_inside(s: Sample, level: float) -> Bools:
    low, high = all_intervals(s.forecast)[level]
    return (low <= s.actual) & (s.actual <= high)


def _is_below(s: Sample, level: float) -> Bools:
    return s.actual <= s.forecast.quantiles[level]
