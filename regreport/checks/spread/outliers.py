"""`outliers`: are a few misses gross, or does a long tail carry much of the error?"""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.result import CheckResult
from regreport.checks.skips import FEW_RARE_ACTUALS, FEW_ROWS
from regreport.checks.spread.gross import MIN_ROWS, distances_of, informative_rows
from regreport.schema.findings import Detail, Finding, Skip
from regreport.schema.predictions import Bools
from regreport.settings.limits import MIN_GROUP_ROWS, MIN_RULING_ROWS
from regreport.stats.tails import FAR

MOST_EXAMPLES = 5
_NINES = re.compile(r"-?9{3,}")  # the usual codes for a missing value


@dataclass(frozen=True)
class FarMisses(Detail):
    """Gross errors, or else a long tail. `loss` is with them and without; it and `examples` may be withheld."""

    gross: bool
    rows: int
    examples: list[int] = field(default_factory=list)
    loss: tuple[float, float] | None = None
    code: float | None = None  # a value such as 999999 that they all share

    def redact(self, finding: Finding) -> Finding:
        if self.rows < MIN_GROUP_ROWS:
            return replace(finding, effect=None, detail=FarMisses(self.gross, self.rows))
        return replace(finding, detail=replace(self, examples=[]))


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    if case.obstacle:
        return case.obstacle
    informative = informative_rows(case.data.actual, case.exact)
    if informative.sum() < MIN_ROWS:
        return Skip(FEW_ROWS if informative.all() else FEW_RARE_ACTUALS, MIN_ROWS)
    gross = bool(case.gross.any())
    far = case.gross if gross else distances_of(case.misses, informative) >= FAR
    squares, predicted = case.residual**2, case.forecast.centre
    losses = case.loss.at(predicted)
    whole, rest = case.everyone.mean(losses)[0], case.everyone.mean(losses * ~far)[0]
    share = float(1 - rest / whole) if whole else 0.0
    size = share / case.settings.thresholds.outlier_share
    if not gross and size < 1:
        return Evidence(None, 0.0, 0.0, bound=0.0 if informative.sum() >= MIN_RULING_ROWS else np.inf)
    rows = np.flatnonzero(far)
    examples = case.data.row_numbers[rows[np.argsort(-squares[rows], kind="stable")[:MOST_EXAMPLES]]]
    loss = case.loss.score(predicted, case.everyone), case.loss.score(predicted, case.everyone.weighted(~far))
    detail = FarMisses(gross, case.data.count(far), examples.tolist(), loss, _code(case, far))
    return Evidence(None, share, size, real=True, harmless=not gross, detail=detail)


def cause(case: Case, result: CheckResult, findings: list[CheckResult]) -> CheckResult | None:
    """Among leaked rows, which are exact, ordinary errors look like a long tail."""
    return next((finding for finding in findings if finding.kind == "leakage" and result.status == "caution"), None)


def _code(case: Case, far: Bools) -> float | None:
    for values in (case.data.actual[far], case.forecast.centre[far]):
        if not np.ptp(values) and _NINES.fullmatch(f"{values[0]:.15g}"):
            return float(values[0])
    return None
