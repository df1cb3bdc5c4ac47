"""Runs one check on one column, and turns its evidence into a status."""

from dataclasses import dataclass, replace

from regreport.checks.case import Case
from regreport.checks.definition import CheckDefinition
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.examined import Column
from regreport.schema.checks import CheckRef, Kind, Status
from regreport.schema.findings import Skip
from regreport.settings.limits import MIN_RULING_ROWS


@dataclass(frozen=True)
class CheckResult:
    """`penalty` multiplies the p-value. `share` is what the finding explains once stronger ones are corrected for."""

    definition: CheckDefinition
    column: Column | None
    penalty: int
    status: Status
    evidence: Evidence | Skip
    share: float = 0.0
    echo_of: CheckRef | None = None
    gain: float | None = None
    remaining: float = 1.0  # of its own pattern, once stronger findings are corrected for
    negligible: bool = False  # large on the error scale, but with too little at stake
    excuse: str | None = None  # large, but no fault in this review: why

    @property
    def kind(self) -> Kind:
        return self.definition.kind

    @property
    def ref(self) -> CheckRef:
        return CheckRef(self.kind, self.column.name if self.column else None)

    @property
    def measured(self) -> Evidence:
        """The evidence of a check that is known to have run."""
        assert isinstance(self.evidence, Evidence)
        return self.evidence

    @property
    def is_real(self) -> bool:
        """Whether the fault is statistically significant, or its rule is broken."""
        return self.status in ("problem", "caution", "minor")

    @property
    def is_large(self) -> bool:
        return self.status in ("problem", "caution")

    @property
    def is_primary(self) -> bool:
        """Whether it is a finding in its own right."""
        return self.is_large and self.echo_of is None

    @property
    def is_overall(self) -> bool:
        """Whether one amount or factor for all rows would correct it, as for a bias."""
        return self.definition.correction == "overall"

    def echoing(self, primary: "CheckResult") -> "CheckResult":
        return replace(self, echo_of=primary.echo_of or primary.ref)

    def again(self, case: Case) -> "CheckResult":
        """The same check on another signal."""
        return run(self.definition, self.column, self.penalty, case)


def run(definition: CheckDefinition, column: Column | None, penalty: int, case: Case) -> CheckResult:
    alpha = case.settings.thresholds.alpha / penalty
    evidence = definition.measure(case, column, alpha)
    if isinstance(evidence, Skip):
        return CheckResult(definition, column, penalty, "skipped", evidence)
    status = status_of(evidence, alpha, len(case.data))
    return CheckResult(definition, column, penalty, status, evidence, evidence.share, gain=evidence.gain)


def status_of(evidence: Evidence, alpha: float, rows: int) -> Status:
    if evidence.suspected:
        return "inconclusive"
    if is_real(evidence, alpha):
        if evidence.size < 1 or evidence.expected:
            return "minor"
        return "caution" if evidence.harmless else "problem"
    trusted = rows >= MIN_RULING_ROWS or evidence.p is None
    return "pass" if evidence.bound < 1 and trusted else "inconclusive"
