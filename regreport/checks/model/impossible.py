"""`range`: do some predictions lie beyond the values that the target can take?"""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from regreport.checks.case import Case
from regreport.checks.counting import CountedRows, counted
from regreport.checks.evidence import Evidence
from regreport.checks.skips import FEW_ROWS
from regreport.schema.findings import Skip
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.settings.declared import LOG_BASES
from regreport.settings.limits import MIN_RULING_ROWS

# The actuals pile up at an end if it holds so many rows, this share of them, and so many times the usual value's rows.
PILE_ROWS, PILE_SHARE, PILE_OVER_USUAL = 10, 0.01, 3
# On a scale of a few values, such as ratings, every value is common, and an end need only hold this share.
SHORT_SCALE, SHARE_AMONG_FEW = 12, 0.05
ROUND_OFF = 1e-12  # of a declared bound, which may have passed through a logarithm or an exposure

_NO_BOUNDS = "Some actuals are negative, and they pile up at neither end. If the target has limits, give --bounds."
_OPEN_BOUNDS = "The target is declared to have no bounds."


@dataclass(frozen=True)
class Bound:
    """An end of the target's range, how it is known, and how many predictions and actuals lie beyond it."""

    value: float
    is_upper: bool
    source: Literal["declared", "pile", "sign"]
    predictions: int
    actuals: int = 0


@dataclass(frozen=True)
class OutOfRange(CountedRows):
    bounds: list[Bound] = field(default_factory=list)


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    declared = case.settings.bounds
    if declared is None and len(case.data) < MIN_RULING_ROWS:  # too few to show where the actuals end
        return Skip(FEW_ROWS, MIN_RULING_ROWS)
    ends = _inferred(case) if declared is None else _declared(case, declared)
    if not ends:
        return Skip(_NO_BOUNDS if declared is None else _OPEN_BOUNDS)
    broken = np.logical_or.reduce([beyond for _, beyond in ends])
    evidence = counted(case, broken, case.settings.thresholds.range_share, harmless=True)
    assert isinstance(evidence.detail, CountedRows)
    return replace(evidence, detail=OutOfRange(evidence.detail.rows, evidence.detail.examples, [b for b, _ in ends]))


def _declared(case: Case, bounds: list[float | None]) -> list[tuple[Bound, Bools]]:
    """They are in the unit of the user's columns, which may hold logarithms, or totals over an exposure."""
    settings, data = case.settings, case.data
    exposure = data.given_weight if settings.exposure and data.given_weight is not None else 1.0
    ends = []
    for is_upper, given in zip((False, True), bounds, strict=True):
        if given is None:
            continue
        with np.errstate(over="ignore"):
            limit = (np.power(LOG_BASES[settings.log_target], given) if settings.log_target else given) / exposure
        slack = case.round_off + ROUND_OFF * np.abs(limit)
        predictions, actuals = (_beyond(v, limit, slack, is_upper) for v in (case.forecast.centre, data.actual))
        ends.append((Bound(given, is_upper, "declared", data.count(predictions), data.count(actuals)), predictions))
    return ends


def _inferred(case: Case) -> list[tuple[Bound, Bools]]:
    """An end at which the actuals pile up, and else 0 below actuals that are never negative."""
    values, drawn = np.unique(case.data.actual), np.sort(case.data.actual[case.data.evenly_drawn])
    counts = np.diff(np.searchsorted(drawn, values, "right"), prepend=0)
    ends = []
    for is_upper, position in ((False, 0), (True, -1)):
        piled = _is_a_pile(counts, position)
        if piled or (not is_upper and values[0] >= 0):
            limit = float(values[position]) if piled else 0.0
            beyond = _beyond(case.forecast.centre, limit, case.round_off, is_upper)
            ends.append(
                (Bound(limit, is_upper, "pile" if limit or is_upper else "sign", case.data.count(beyond)), beyond)
            )
    return ends


def _is_a_pile(counts: Ints, position: int) -> bool:
    rows, share = counts[position], counts[position] / counts.sum()
    if len(counts) == 1 or rows < PILE_ROWS or share < PILE_SHARE:
        return False
    return bool(
        rows >= PILE_OVER_USUAL * np.median(counts) or (len(counts) <= SHORT_SCALE and share >= SHARE_AMONG_FEW)
    )


def _beyond(values: Floats, limit: Floats | float, slack: Floats | float, is_upper: bool) -> Bools:
    return np.asarray(values - limit > slack if is_upper else limit - values > slack)
