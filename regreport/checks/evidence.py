"""What a check returns: a p-value, and a size against the threshold from which a fault matters."""

from dataclasses import dataclass, field

import numpy as np

from regreport.checks.examined import Region
from regreport.checks.skips import FEW_DISTINCT, FEW_UNITS
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Bools, Floats
from regreport.stats.score import ScoreTest

LARGEST_RATIO = 1000.0  # of two losses or spreads, the smaller of which may be 0


@dataclass(frozen=True)
class LevelMarks:
    """How a check marks each level of its column. Sentences, tables and figures all follow this."""

    judged: Bools
    flagged: Bools  # further off than chance explains, and far enough to matter


@dataclass(frozen=True)
class Evidence:
    """`p` is None for a rule that needs no test; `real` then says whether any row breaks it.

    `size` and its upper 95% `bound` are in units of the threshold, so that 1 is where a fault starts to matter.
    `share` is how much of the signal the pattern explains, for choosing between columns.
    """

    p: float | None
    effect: float
    size: float
    effect_high: float = np.inf
    bound: float = np.inf
    share: float = 0.0
    real: bool = False
    harmless: bool = False  # the status is then at most "caution"
    expected: bool = False  # the model itself declares it, so the status is at most "minor"
    at_stake: bool = False  # its size already says that it matters, whatever a correction would gain
    suspected: bool = False  # large and significant by an interval that the report prints, but not by the test
    regions: list[Region] = field(default_factory=list)
    detail: Detail | None = None
    marks: LevelMarks | None = None
    gain: float | None = None
    enough: float | None = None  # the multiple of these rows with which a model without the fault usually passes
    fitted: Floats | None = None  # the pattern in each row, if it follows no column and no regions


def pattern_evidence(score: ScoreTest, reference: float, limit: float) -> Evidence | Skip:
    """For a pattern whose effect is its share of the signal's sum of squares."""
    if not score.df:
        return Skip(FEW_DISTINCT)
    if not score.testable:
        return Skip(FEW_UNITS, score.df + 1)
    share, upper = score.explained / reference, score.upper / reference
    enough = score.usual_upper / reference / limit
    return Evidence(score.p, min(share, 1), share / limit, min(upper, 1), upper / limit, share, enough=enough)


def is_real(evidence: Evidence, alpha: float) -> bool:
    """`alpha` is the check's own level, after the correction for all the others."""
    return evidence.real if evidence.p is None else evidence.p < alpha


def matters(evidence: Evidence, alpha: float) -> bool:
    """Whether the fault is both real and large."""
    return is_real(evidence, alpha) and evidence.size >= 1
