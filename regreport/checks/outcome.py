"""Decides from a model's checks whether it has problems, is unproven or is clear."""

import math
from collections.abc import Collection

from regreport.checks.definition import Checks, Required
from regreport.checks.result import CheckResult
from regreport.schema.checks import Check, Kind
from regreport.schema.conclusions import Doubts
from regreport.schema.results import Outcome
from regreport.settings.declared import Settings
from regreport.settings.limits import MIN_RULING_ROWS

_WORST_FIRST: tuple[Outcome, ...] = ("problems", "unproven", "clear")
LEAST_GROWTH, MOST_GROWTH = 1.5, 1000  # a few rows more would leave the same doubt; a far larger figure says nothing


def needed_for_clear(definitions: Checks, model: str, point: str) -> dict[tuple[Kind, str | None], Required]:
    """The checks that a clear model passes, by kind and column."""
    return {
        (kind, model if required.along_prediction else None): required
        for kind, definition in definitions.items()
        if (required := definition.required) and point in required.points
    }


def doubts(
    checks: list[Check], needed: dict[tuple[Kind, str | None], Required], unpredicted: float, settings: Settings
) -> Doubts:
    """A clear model passes the checks that decide, has predicted nearly every row, and has no column in doubt."""
    unmet = {(check.kind, check.on) for check in checks if check.status not in ("pass", "minor")}
    kinds = [kind for kind, on in needed if (kind, on) in unmet]
    kinds += [check.kind for check in checks if check.kind == "unexamined" and check.status == "caution"]
    faults = list(dict.fromkeys(each.doubt for key, each in needed.items() if key in unmet and each.doubt))
    return Doubts(kinds, unpredicted if unpredicted > settings.thresholds.unpredicted_share else 0.0, faults)


def rows_to_settle(results: list[CheckResult], needed: Collection[tuple[Kind, str | None]], rows: int) -> int | None:
    """How many rows a sound model usually needs to pass these checks. None if an open check cannot tell."""
    multiples = []
    for result in results:
        if (result.kind, result.ref.on) not in needed:
            continue
        enough = None if result.status == "skipped" else result.measured.enough
        if enough is None and result.status not in ("pass", "minor"):
            return None
        multiples.append(enough or 0)
    wanted = max(rows * max(LEAST_GROWTH, *multiples), MIN_RULING_ROWS)
    step = 10 ** (len(str(int(wanted))) - 2)
    return math.ceil(wanted / step) * step if wanted <= MOST_GROWTH * rows else None


def outcome_of(checks: list[Check], found: Doubts) -> Outcome:
    if any(check.status == "problem" for check in checks):
        return "problems"
    return "unproven" if found.kinds or found.unpredicted else "clear"


def worst(outcomes: list[Outcome]) -> Outcome:
    return min(outcomes, key=_WORST_FIRST.index)
