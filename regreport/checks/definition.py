"""All that is known of a kind of check, in one definition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.examined import Column
from regreport.schema.checks import Check, Kind, Section
from regreport.schema.findings import Finding, Skip
from regreport.settings.declared import Settings
from regreport.stats.multiplicity import Budget
from regreport.wording.context import Context, Message

if TYPE_CHECKING:
    from regreport.checks.result import CheckResult

# The signal that a check sees: "errors" are the scaled residuals or a loss's slopes, the "remainder" is what the
# problems along single columns leave of them, "unexplained" is what all patterns in the mean leave, and "sizes" are the
# sizes of what they leave of the residuals.
Stage = Literal["errors", "remainder", "unexplained", "sizes"]
# The checks whose findings can explain one another.
Family = Literal["mean", "spread", "coverage"]


@dataclass(frozen=True)
class Required:
    """A check that a model must pass to be clear: that of the whole model, or else that along its prediction."""

    doubt: str | None  # the fault that is left open, for the verdict
    points: tuple[str, ...] = ("mean", "median", "none")  # the kinds of point prediction that must pass it
    along_prediction: bool = False
    assurance: str | None = None  # what the verdict says of a clear model, in place of the usual clause


@dataclass(frozen=True)
class CheckDefinition:
    """`measure(case, column, alpha)` runs once for each of `columns(case)`, where None is the whole model.

    `describe` words a finding and `nothing_found` its absence. Both are given the finding, its detail and the context.
    """

    kind: Kind
    columns: Callable[[Case], Sequence[Column | None]]
    measure: Callable[[Case, Any, float], Evidence | Skip]
    describe: Callable[[Finding, Any, Context], Message]
    nothing_found: Callable[[Finding, Any, Context], str]
    section: Section

    # Its row in the table of methods.
    test: str
    source: str
    size: str
    large_from: str  # a format that names its thresholds
    form: Literal["share", "ratio", "number"] = "share"

    # How it runs. Checks with the same budget share a part of alpha. Without one, the p-value is not corrected.
    budget: Budget | None = "columns"  # along the prediction or the time, "columns" counts as "model"
    stage: Stage = "errors"
    family: Family | None = None

    # What its findings mean for the others, and for the model.
    is_pattern: bool = False  # in the mean error; patterns rank among themselves by their share of the error
    correction: Literal["overall", "line", "curve", "levels"] | None = None  # the fit that takes such a pattern out
    explains_all: bool = False  # every other finding is its echo, but for those that are `unitless`
    unitless: bool = False  # predictions in another unit do not explain it
    # `revise` changes a large result in view of all results. Given the primary findings, `cause` returns the one that
    # explains a real result, and `ranks_at` returns the kind at whose position a large result is ranked.
    revise: Callable[["CheckResult", list["CheckResult"]], "CheckResult"] | None = None
    cause: Callable[[Case, "CheckResult", list["CheckResult"]], "CheckResult | None"] | None = None
    ranks_at: Callable[["CheckResult", list["CheckResult"]], Kind | None] | None = None
    urgency: int = 0  # above 0, a large finding comes right after leakage, the most urgent first
    restates: tuple[Kind, ...] = ()  # on the model or its prediction, it echoes any problem of these kinds
    excuse: str | None = None  # why it is at most minor
    excused_by: tuple[Kind, ...] = ()  # limits the excuse to the model or its prediction, where these checks ran
    required: Required | None = None
    disqualifies: Callable[[Check, Settings], bool] | None = None  # whether such a problem bars a model from choice


Checks: TypeAlias = dict[Kind, CheckDefinition]  # a review's own, the most important first


def with_a_point(case: Case) -> list[None]:
    """The whole model, if it has point predictions."""
    return [None] if case.forecast.point != "none" else []


def every_problem(check: Check, settings: Settings) -> bool:
    return True
