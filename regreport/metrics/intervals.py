"""The intervals that a model states, and the names of their metrics."""

import re

from regreport.schema.predictions import Floats, Forecast

USUAL_LEVELS = (0.5, 0.9)  # where not every interval can be given, the nearest to these stand in

_OF_AN_INTERVAL = re.compile(r"(coverage|width|interval_score)_([1-9]\d?(?:\.\d{1,8})?|0\.\d{1,8})")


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
