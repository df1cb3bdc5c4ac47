"""What a check found, as it is stored."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from msgspec import UNSET, UnsetType

Kind: TypeAlias = str  # of a check, such as "bias"
Status = Literal["problem", "caution", "minor", "pass", "inconclusive", "skipped"]
Section = Literal[
    "accuracy", "shape", "spread", "misses", "features", "segments", "time", "places", "quantiles", "field"
]

# The notes of metrics that are not given exactly: for privacy, or because the data was read part by part.
WITHHELD = "Withheld: it would give away single rows."
SAMPLED = "From the sampled rows."
ROUNDED = "Rounded to three digits, since it may be one row's value."


@dataclass(frozen=True, slots=True)
class Metric:
    """A value with its 95% interval. An undefined value is null, and the note says why."""

    value: float | None
    low: float | None = None
    high: float | None = None
    note: str | None = None


@dataclass(frozen=True)
class Side:
    """A condition on one column: it has one of `levels`, or `low` <= x < `high`, where null is open.

    `only` is the value, if the range holds just one, and `but` the one level that is not listed.
    With `dates`, the numbers are days since 1970. With `years`, all of the column's values could be years.
    """

    column: str
    levels: list[str] | UnsetType = UNSET
    low: float | UnsetType | None = UNSET
    high: float | UnsetType | None = UNSET
    only: float | UnsetType = UNSET
    but: str | UnsetType = UNSET
    dates: bool | UnsetType = UNSET
    years: bool | UnsetType = UNSET


@dataclass(frozen=True)
class Place:
    """The rows that meet every condition in `where`, less any gross errors, and their mean residual.

    `scaled` is the mean on the model's error scale. `share` is the mean residual over the mean actual, and
    `scaled_share` the same with rows counted by that scale; both are null for a target that may be negative.
    Where the checks follow a loss's slope, `shift` is the metric `best_shift` of these rows, and `direction` is by
    that loss.
    """

    where: list[Side]
    rows: int
    residual: Metric
    direction: Literal["under", "over"]
    scaled: Metric
    share: float | None = None
    scaled_share: float | None = None
    shift: Metric | None = None

    @property
    def off(self) -> Metric:
        """How far too low the predictions are, as the checks judge it."""
        return self.shift or self.residual


@dataclass(frozen=True)
class CheckRef:
    kind: Kind
    on: str | None

    def __str__(self) -> str:
        return f"{self.kind} on {self.on}" if self.on else self.kind


@dataclass(frozen=True)
class Check:
    """One diagnostic. `p_value` is its own; `p_adjusted` allows for all of the model's checks.

    `effect_high` is the upper 95% bound of `effect`: what the rows rule out. `gain` is a share of the loss of all rows:
    of RMSE, unless the model's `aim` names another.
    A fault large enough to matter is `ruled_out` by a pass, and by a minor one whose bound is below the threshold.
    It is `suspected` where the check is inconclusive, though a metric's own interval shows it and it is large.
    """

    kind: Kind
    on: str | None
    status: Status
    summary: str
    p_value: float | None = None
    p_adjusted: float | None = None
    effect: float | None = None
    title: str | None = None
    advice: str | None = None
    gain: float | None = None
    echo_of: CheckRef | None = None
    effect_high: float | None = None
    places: list[Place] = field(default_factory=list)
    ruled_out: bool = False
    suspected: bool = False
    to_examine: list[str] = field(default_factory=list)  # of `unexamined`: the columns that foretell the errors
    brief: str | None = None  # a finding in a plain sentence or two, for the first page
    beside_places: str | None = None  # the rest of the summary, if a table of `places` can stand for part of it

    @property
    def ref(self) -> CheckRef:
        return CheckRef(self.kind, self.on)

    @property
    def is_finding(self) -> bool:
        """A problem in its own right."""
        return self.status == "problem" and self.echo_of is None

    @property
    def is_caution(self) -> bool:
        """A caution in its own right."""
        return self.status == "caution" and self.echo_of is None

    @property
    def shows_a_fault(self) -> bool:
        """A problem or a caution, even if it only follows from another."""
        return self.status in ("problem", "caution")

    @property
    def stands_alone(self) -> bool:
        """A problem or a caution in its own right."""
        return self.shows_a_fault and self.echo_of is None


@dataclass(frozen=True)
class Method:
    """How a kind of check was run: a row of the table of methods. `form` says how to print its `effect`."""

    kind: Kind
    section: Section
    test: str
    source: str
    size: str
    form: Literal["share", "ratio", "number"]
    large_from: str
