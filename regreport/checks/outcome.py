"""What a model's checks add up to."""

from regreport.domains import metric_set as fields
from regreport.schema.checks import Check, needed_for_clear
from regreport.schema.findings import Doubts
from regreport.schema.predictions import Forecast
from regreport.schema.results import Outcome
from regreport.settings.declared import Settings

_WORST_FIRST: tuple[Outcome, ...] = ("problems", "unproven", "clear")


def doubts(checks: list[Check], forecast: Forecast, unpredicted: float, settings: Settings) -> Doubts:
    """A clear model passes the checks that decide, has predicted nearly every row, and has no column in doubt."""
    needed = needed_for_clear(forecast.name, forecast.point, fields.own_checks(settings))
    kinds = [
        check.kind for check in checks if (check.kind, check.on) in needed and check.status not in ("pass", "minor")
    ]
    kinds += [check.kind for check in checks if check.kind == "unexamined" and check.status == "caution"]
    return Doubts(kinds, unpredicted if unpredicted > settings.thresholds.unpredicted_share else 0.0)


def outcome_of(checks: list[Check], found: Doubts) -> Outcome:
    if any(check.status == "problem" for check in checks):
        return "problems"
    return "unproven" if found.kinds or found.unpredicted else "clear"


def worst(outcomes: list[Outcome]) -> Outcome:
    return min(outcomes, key=_WORST_FIRST.index)
