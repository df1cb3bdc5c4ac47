"""Which segments, levels and places matter most, where not all can be shown."""

from collections.abc import Iterable

from regreport.domains.pages import PAGES
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.results import Level, Model, Win

MOST_CHARTS = 4


def ranked_columns(model: Model, columns: Iterable[str]) -> list[str]:
    """These columns in the order of their checks, which have the most important first."""
    wanted = dict.fromkeys(columns)
    ranked = dict.fromkeys([*(check.on for check in model.checks if check.on), *wanted])
    return [name for name in ranked if name in wanted]


def charted_segments(model: Model) -> list[str]:
    names = [name for name, chart in model.control_charts.items() if len(chart.points) > 1]
    if BEST_SHIFT in model.metrics:  # such a model has no control charts
        checked = {check.on for check in model.checks if check.kind == "segment" and check.status != "skipped"}
        names = [name for name in model.segments if name in checked]
    return ranked_columns(model, names)[:MOST_CHARTS]


def worst_first(levels: list[Level]) -> list[Level]:
    """Levels that stand out, then those with enough rows to judge; within each, the farthest off."""
    return sorted(levels, key=lambda level: (not level.flagged, not level.judged, -_distance(level), -level.rows))


def _distance(level: Level) -> float:
    """How far off a level is: a domain's ratio from 1, in widths of its interval; or else the size of its error."""
    for domain in PAGES:
        if (ratio := level.metrics.get(domain.ratio or "")) and ratio.value is not None:
            width = (ratio.high or 0) - (ratio.low or 0)
            return abs(ratio.value - 1) / width if width else 0
    error = level.metrics.get(BEST_SHIFT) or level.metrics.get("bias") or level.metrics.get("wis")
    return abs(error.value or 0) if error else 0


def notable_levels(levels: list[Level], most: int) -> list[Level]:
    """All of them in their usual order if they fit, and else the worst."""
    return levels if len(levels) <= most else worst_first(levels)[:most]


def notable_wins(wins: list[Win], most: int, leader: str | None) -> list[Win]:
    """Where the leader is clearly beaten, then the ranges of the prediction, then the largest: in their usual order."""

    def rank(position: int) -> tuple[bool, bool, int]:
        win = wins[position]
        return win.better in (None, leader), win.on is not None, -win.rows

    return [wins[position] for position in sorted(sorted(range(len(wins)), key=rank)[:most])]
