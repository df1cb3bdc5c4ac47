"""This review against the last, and what a review keeps so that the next can be set against it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from regreport.schema.checks import Kind, Status

Trend = Literal["worse", "better", "mixed", "unclear"]
Change = Literal["new", "reversed", "continuing", "undecided", "resolved"]


@dataclass(frozen=True)
class Bins:
    """How `total` rows spread over one column: over its `levels`, or else over the ranges that `edges` part.

    A range holds its lower edge. Rows that `rows` does not count have no value, or a rare level.
    """

    total: int
    rows: list[int]
    edges: list[float] = field(default_factory=list)
    levels: list[str] | None = None


@dataclass(frozen=True)
class Previous:
    """The earlier report. `sha256` is that of its file, and `version` that of the regreport that made it.

    If it was given `in_memory`, as a Report, the hash is that of its result.
    """

    sha256: str
    date: str
    rows: int
    version: str
    in_memory: bool = False


@dataclass(frozen=True)
class MetricChange:
    """`difference` is now minus before, with its 95% interval if both reviews have one."""

    model: str
    metric: str
    before: float
    now: float
    difference: float
    low: float | None
    high: float | None

    @property
    def rose(self) -> bool:
        return self.low is not None and self.low > 0

    @property
    def fell(self) -> bool:
        return self.high is not None and self.high < 0


@dataclass(frozen=True)
class FindingChange:
    """A problem or a caution of either review. A status is null where that review lacks the check."""

    model: str
    kind: Kind
    on: str | None
    change: Change
    before: Status | None
    now: Status | None
    title: str | None

    @property
    def is_new_problem(self) -> bool:
        return self.now == "problem" and (self.change == "reversed" or self.before != "problem")


@dataclass(frozen=True)
class TrendEvidence:
    """What a trend rests on, of so many `losses`. `with_target` is true if they moved only as the actuals did."""

    trend: Trend
    cited: list[MetricChange]
    losses: int
    with_target: bool


@dataclass(frozen=True)
class SettingChange:
    """`alters_target` is true where the two reviews' metrics may so measure different things."""

    name: str
    before: Any
    now: Any
    alters_target: bool


@dataclass(frozen=True)
class Changes:
    """`shifted` names the columns whose PSI is both large and beyond chance, the largest first.

    `slightly_shifted` names those whose PSI is beyond chance but small, and `without_psi` those of which the earlier
    report kept too little. `loosened` has the kinds of check whose threshold may be looser than it was.
    """

    previous: Previous
    summary: str
    trends: dict[str, Trend]
    metrics: list[MetricChange]
    findings: list[FindingChange]
    psi: dict[str, float]
    shifted: list[str]
    without_psi: list[str]
    settings: list[SettingChange]
    notes: list[str]
    slightly_shifted: list[str] = field(default_factory=list)
    loosened: list[str] = field(default_factory=list)

    @property
    def alters_target(self) -> bool:
        return any(setting.alters_target for setting in self.settings)
