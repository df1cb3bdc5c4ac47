"""The intervals that a model states, and the names of their metrics."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from regreport.schema.predictions import STATED_LEVELS, Draws, Floats, Forecast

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


def usual_levels(levels: list[float]) -> list[float]:
    """Narrowest first. Of two that are equally near, the wider."""
    widest_first = sorted(levels, reverse=True)
    nearest = (min(widest_first, key=lambda level: round(abs(level - usual), 9)) for usual in USUAL_LEVELS if levels)
    return sorted(set(nearest))


@dataclass(frozen=True, eq=False)
class _NormalIntervals(Mapping[float, tuple[Floats, Floats]]):
    """The ends are computed when asked for, since most callers want only the levels."""

    centre: Floats
    sd: Floats
    lognormal: bool

    def __getitem__(self, level: float) -> tuple[Floats, Floats]:
        margin = special.ndtri((1 + level) / 2) * self.sd
        if not self.lognormal:
            return self.centre - margin, self.centre + margin
        with np.errstate(over="ignore"):
            return self.centre * np.exp(-margin), self.centre * np.exp(margin)

    def __contains__(self, level: object) -> bool:
        return level in STATED_LEVELS

    def __iter__(self) -> Iterator[float]:
        return iter(STATED_LEVELS)

    def __len__(self) -> int:
        return len(STATED_LEVELS)


def reachable(draws: Draws, level: float) -> Floats:
    """What each row's interval holds if its m draws are right: their whole range holds only (m − 1) / (m + 1)."""
    return np.minimum(level, (draws.count - 1) / (draws.count + 1))


def all_intervals(forecast: Forecast) -> Mapping[float, tuple[Floats, Floats]]:
    """Those of a distribution, or the declared intervals and the central pairs of quantiles; narrowest first."""
    if forecast.draws:
        return forecast.draws.intervals
    if forecast.sd is not None:
        return _NormalIntervals(forecast.centre, forecast.sd, forecast.lognormal)
    declared = {round(level, 10): ends for level, ends in forecast.intervals.items()}
    return dict(sorted((central_intervals(forecast) | declared).items()))


def central_intervals(forecast: Forecast) -> dict[float, tuple[Floats, Floats]]:
    """The ends of each interval whose two levels are both given, narrowest first."""
    quantiles = forecast.quantiles
    lower = sorted((level for level in quantiles if level < 0.5 and round(1 - level, 10) in quantiles), reverse=True)
    return {round(1 - 2 * level, 10): (quantiles[level], quantiles[round(1 - level, 10)]) for level in lower}
