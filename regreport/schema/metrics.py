"""What a report keeps of each metric that it holds, so that its pages need no table of metrics."""

from dataclasses import dataclass
from typing import Literal

# How a value is written: in the target's unit, in its square, in percent, as R², or as a plain number.
Scale = Literal["target", "squared", "percent", "r2", "number"]
OWN = "own"  # the family of the user's metrics
BEST_SHIFT = "best_shift"  # the metric that stands for the bias where the checks follow a loss's slope


@dataclass(frozen=True)
class MetricDescription:
    """In `formula`, y is the actual, p the prediction, e = y − p, and means are weighted.

    `better` is null for a metric without a direction, or one that is best at a value such as 0. `family` says what it
    needs, such as "point" or "interval". `outliers` and `use` make up the guide to choosing, and `customary` is its
    usual range.
    """

    label: str
    scale: Scale
    formula: str
    family: str = "point"
    better: Literal["lower", "higher"] | None = None
    outliers: str = ""
    use: str = ""
    customary: tuple[float, float] | None = None
    proper_name: bool = False  # the label keeps its capital within a sentence
