"""What the metrics, comparisons and checks add up to, before it is put into words."""

from dataclasses import dataclass, field
from typing import Literal

from regreport.schema.checks import CheckRef, Kind


@dataclass(frozen=True)
class Misleading:
    """A way in which a metric misleads here. `rows` are those at fault, and `share` is their part of the metric."""

    metric: str
    why: Literal[
        "mostly zero", "few carry it", "negative", "hides curve", "pooled", "zeros", "near zero", "small weigh",
    ]  # fmt: skip
    rows: int = 0
    share: float | None = None
    value: float = 0.0  # a ratio to another metric or, where levels are pooled, R² within them
    column: str = ""


@dataclass(frozen=True)
class Flip:
    """MAE prefers `typical` and RMSE `steady`; without `rows` rows, they would agree."""

    typical: str
    steady: str
    within_noise: str | None  # the metric whose gap is
    mostly_zero: bool
    rows: int
    examples: list[int]


@dataclass(frozen=True)
class Choice:
    """The model to choose, if any, on these metrics. `barred` are those with a fault that no score makes up for.

    With a named `baseline`, `reviewed` are the other models, and `ahead` those of them that are shown to beat it.
    """

    model: str | None
    metrics: list[str]
    barred: dict[str, CheckRef]
    baseline: str | None = None
    reviewed: list[str] = field(default_factory=list)
    ahead: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Doubts:
    """What keeps a model from being clear: checks that it has not passed, and too large a share of unpredicted rows."""

    kinds: list[Kind]
    unpredicted: float
    faults: list[str] = field(default_factory=list)  # that those checks leave open, in words
