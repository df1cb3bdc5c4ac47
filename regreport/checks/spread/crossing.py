"""`crossing`: does a higher quantile lie below a lower one, or an interval's upper end below its lower?"""

import numpy as np

from regreport.checks.case import Case
from regreport.checks.counting import counted
from regreport.checks.evidence import Evidence
from regreport.checks.result import CheckResult
from regreport.schema.checks import Kind
from regreport.schema.findings import Skip

MIXED_UP = 0.25  # of the rows

_ONE_QUANTILE = "Needs at least two quantiles."


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    intervals = list(case.forecast.intervals.values())  # narrowest first, so each must lie within the next
    ends = [low for low, _ in reversed(intervals)] + [high for _, high in intervals]
    chains = [chain for chain in (list(case.forecast.quantiles.values()), ends) if len(chain) > 1]
    if not chains:
        return Skip(_ONE_QUANTILE)
    crossed = np.zeros(len(case.data), dtype=bool)
    for highest, *others in chains:
        for values in others:
            crossed |= values < highest - case.round_off
            highest = np.maximum(highest, values)
    return counted(case, crossed, case.settings.thresholds.crossing_share)


def ranks_at(result: CheckResult, findings: list[CheckResult]) -> Kind | None:
    """Many crossed rows suggest swapped columns, which would explain all else."""
    return "leakage" if result.measured.effect >= MIXED_UP else None
