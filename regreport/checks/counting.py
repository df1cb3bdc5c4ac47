"""Evidence for a rule that each row either keeps or breaks."""

from dataclasses import dataclass, field, replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.schema.findings import Detail, Finding
from regreport.schema.predictions import Bools

MOST_EXAMPLES = 3


@dataclass(frozen=True)
class CountedRows(Detail):
    """Rows that break a rule, with a few of their numbers."""

    rows: int
    examples: list[int] = field(default_factory=list)

    @staticmethod
    def of(case: Case, broken: Bools) -> "CountedRows":
        return CountedRows(case.data.count(broken), case.data.row_numbers[broken][:MOST_EXAMPLES].tolist())

    def redact(self, finding: Finding) -> Finding:
        return replace(finding, detail=replace(self, examples=[]))


def counted(case: Case, broken: Bools, threshold: float, *, harmless: bool = False) -> Evidence:
    share = float(case.everyone.mean(broken.astype(np.float64))[0])
    size, detail = share / threshold, CountedRows.of(case, broken)
    return Evidence(None, share, size, bound=size, real=bool(broken.any()), harmless=harmless, detail=detail)
