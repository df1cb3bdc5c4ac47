"""One check run on one column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.examined import Column
from regreport.schema.checks import CheckRef, Kind, Section, Status
from regreport.schema.findings import Skip
from regreport.settings.limits import MIN_RULING_ROWS
from regreport.stats.multiplicity import Budget

# What a check sees as the signal: "errors" are the scaled residuals, the "remainder" is what the problems along single
# columns leave of them, "unexplained" is what all patterns in the mean leave, and "sizes" are the sizes of that.
Stage = Literal["errors", "remainder", "unexplained", "sizes"]
# The checks whose findings can explain one another.
Family = Literal["mean", "spread", "coverage"]


@dataclass(frozen=True)
class Entry:
    """A kind of check. `measure(case, column, alpha)` runs once for each of `columns(case)`; None is the whole model.

    `budget` is None for a rule without a test, or for a caution that has all of alpha to itself. "columns" spends the
    model's own budget on the prediction and the time. `large_from` is a format for the thresholds. `of_the_mean`
    checks do not apply to a declared median.
    """

    kind: Kind
    columns: Callable[[Case], Sequence[Column | None]]
    measure: Callable[[Case, Any, float], Evidence | Skip]
    section: Section
    test: str
    source: str
    size: str
    large_from: str
    form: Literal["share", "ratio", "number"] = "share"
    budget: Budget | None = "columns"
    stage: Stage = "errors"
    family: Family | None = None
    of_the_mean: bool = False


@dataclass(frozen=True)
class Trial:
    """`penalty` multiplies the p-value. `share` is what the finding explains once stronger ones are corrected for."""

    entry: Entry
    column: Column | None
    penalty: int
    status: Status
    evidence: Evidence | Skip
    share: float = 0.0
    echo_of: CheckRef | None = None
    gain: float | None = None
    remaining: float = 1.0  # of its own pattern, once stronger findings are corrected for
    negligible: bool = False  # large on the error scale, but with too little at stake

    @property
    def kind(self) -> Kind:
        return self.entry.kind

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
        return self.status in ("problem", "caution", "minor")

    @property
    def is_large(self) -> bool:
        return self.status in ("problem", "caution")

    @property
    def leads(self) -> bool:
        """Whether it is a finding in its own right."""
        return self.is_large and self.echo_of is None

    def echoing(self, lead: "Trial") -> "Trial":
        return replace(self, echo_of=lead.echo_of or lead.ref)

    def again(self, case: Case) -> "Trial":
        """The same check on another signal."""
        return run(self.entry, self.column, self.penalty, case)


def run(entry: Entry, column: Column | None, penalty: int, case: Case) -> Trial:
    if entry.of_the_mean and case.forecast.point == "median":
        return Trial(entry, column, penalty, "skipped", Skip("median"))
    alpha = case.settings.thresholds.alpha / penalty
    evidence = entry.measure(case, column, alpha)
    if isinstance(evidence, Skip):
        return Trial(entry, column, penalty, "skipped", evidence)
    status = status_of(evidence, alpha, len(case.data))
    return Trial(entry, column, penalty, status, evidence, evidence.share, gain=evidence.gain)


def status_of(evidence: Evidence, alpha: float, rows: int) -> Status:
    if evidence.suspected:
        return "inconclusive"
    if is_real(evidence, alpha):
        if evidence.size < 1 or evidence.expected:
            return "minor"
        return "caution" if evidence.harmless else "problem"
    trusted = rows >= MIN_RULING_ROWS or evidence.p is None
    return "pass" if evidence.bound < 1 and trusted else "inconclusive"
