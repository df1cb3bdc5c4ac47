"""How well a model's predictive distributions match its errors, as it is stored."""

from dataclasses import dataclass
from typing import Literal

from regreport.schema.checks import Metric


@dataclass(frozen=True)
class PitBar:
    """The share of the actuals whose PIT is from `start` to `end`. A right model has every bar within its limits."""

    start: float
    end: float
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class SpreadBand:
    """The rows in one range of the stated spread: the RMSE that the model implies there, and the one that it has."""

    label: str
    rows: int
    stated: float
    observed: Metric


@dataclass(frozen=True)
class Calibration:
    """Multiplying every spread by `factor` would make it right on average; it is null if no factor would.

    `gain` is the share of the CRPS, or with draws of the fair CRPS, that this would remove. `draws` is their median
    number in a row. The `bands` of a lognormal distribution are in natural logarithms.
    """

    form: Literal["normal", "lognormal", "draws"]
    draws: int | None
    factor: Metric
    gain: float | None
    pit: list[PitBar]
    bands: list[SpreadBand]
    on_bands: str  # a sentence on whether rows with a larger stated spread have larger errors
