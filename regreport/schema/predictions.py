"""Checked input: what the readers produce and the statistics consume."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer]
Bools: TypeAlias = NDArray[np.bool_]

MISSING_LABEL = "(missing)"
NOT_ASKED_FOR = "not asked for"  # why a column went unexamined, if an option would examine it
HORIZON = "horizon"  # the segment of a back-test's steps ahead
STATED_LEVELS = (0.5, 0.8, 0.9, 0.95)  # of the central intervals that are read off a distribution


@dataclass(frozen=True)
class Labels:
    """A column of categories: row i has the label `names[codes[i]]`."""

    codes: Ints
    names: list[str]
    pooled: int | None = None  # the code of a level that stands for several small ones
    largest_pooled: int = 0  # the rows of the largest of those

    def take(self, rows: Bools | slice) -> "Labels":
        """The chosen rows, without the levels that they lack."""
        codes = self.codes[rows]
        present = np.bincount(codes, minlength=len(self.names)) > 0
        renumbered = (np.cumsum(present) - 1).astype(np.int32)
        return Labels(renumbered[codes], [name for name, kept in zip(self.names, present, strict=True) if kept])


@dataclass(frozen=True)
class Time:
    name: str
    values: Floats  # on the local clock; NaN where missing
    dates: bool  # days since 1970, rather than plain numbers
    utc: Floats | None = None  # the same moments in UTC, where the input gave their zone; for joins and steps only


@dataclass(frozen=True)
class Sites:
    """The distinct places, numbered along a Hilbert curve, so that any run of them is one compact area."""

    codes: Ints  # of the rows; `count` for one without coordinates
    points: Floats  # a line for each site: in the plane, or for degrees on a globe, in kilometres

    @property
    def count(self) -> int:
        return len(self.points)


@dataclass(frozen=True)
class Coordinates:
    names: tuple[str, str]
    east: Floats  # NaN where missing
    north: Floats
    degrees: bool  # longitude and latitude, rather than a plane
    sites: Sites


@dataclass(frozen=True)
class Rescaled:
    """Each row's draws stretched about their mean, with a column for each factor of stats/draws.py."""

    extremity: NDArray[Any]  # of the actual's rank
    growth: NDArray[Any]  # the logarithm of the factor by which their distance from the actual grows


@dataclass(frozen=True)
class Draws:
    """What is kept of each row's draws, of which there are two or more."""

    count: Floats
    below: Floats  # how many are below the actual
    tied: Floats  # how many equal it
    distance: Floats  # their mean distance from the actual
    dispersion: Floats  # the mean distance between two different draws
    error: Floats  # the actual less their mean
    sd: Floats
    intervals: dict[float, tuple[Floats, Floats]]
    rescaled: Rescaled


@dataclass(frozen=True)
class Forecast:
    """One model's output. Without a point prediction, `centre` is the middle of its quantiles.

    `centre` is finite. A quantile or an end of an interval may be infinite, and is never NaN.
    """

    name: str
    point: Literal["mean", "median", "none"]
    centre: Floats
    quantiles: dict[float, Floats] = field(default_factory=dict)
    # Low and high ends by level, such as 0.9, narrowest first. They claim nothing about each side.
    intervals: dict[float, tuple[Floats, Floats]] = field(default_factory=dict)
    assumed_level: bool = False  # the intervals' level is their tool's default, and the user has not confirmed it
    sd: Floats | None = None  # of a normal distribution about `centre`; finite, and 0 or more
    lognormal: bool = False  # `sd` is that of the natural logarithm, about the logarithm of `centre`
    draws: Draws | None = None

    def columns(self) -> list[Floats]:
        """Every value that it holds for each row, so that the hash of the data can miss none."""

        def arrays(value: object) -> list[Floats]:
            value = vars(value) if isinstance(value, Draws) else value
            if isinstance(value, dict | tuple):
                return [a for item in (value.values() if isinstance(value, dict) else value) for a in arrays(item)]
            return [value] if isinstance(value, np.ndarray) else []

        return arrays(vars(self))

    @property
    def has_distribution(self) -> bool:
        return self.sd is not None or self.draws is not None

    @property
    def states_its_spread(self) -> bool:
        return bool(self.quantiles.keys() - {0.5} or self.intervals or self.has_distribution)


@dataclass(frozen=True)
class Backtest:
    """What is known of forecasts of series, beyond their rows."""

    series: Labels  # one level if no series is named
    horizon: Ints | None  # steps ahead, from 1
    cutoff: Floats | None  # when the forecast was made, in the unit of Time.values
    step: Floats  # the place of each row's time on its series' calendar; NaN if it has none
    naive: Floats  # the naive or seasonal naive forecast known at the cutoff; NaN where there is none
    # The naive errors of the history, for each of `series.names`; NaN where it is flat or short, None without one.
    naive_mae: Floats | None = None
    naive_mse: Floats | None = None


# What metrics are asked about: a model, and a view of its rows. That is None for all of them, the name of a column for
# its levels, or a Transform for all of them on another scale.
Subject: TypeAlias = tuple[str | None, Hashable]
COMPARISONS: Subject = (None, None)


@dataclass(frozen=True)
class PeriodErrors:
    """One model's sums over the rows of each distinct time."""

    times: Floats
    rows: Floats
    weight: Floats
    squares: Floats  # of the weights
    plain: Floats  # the errors, unweighted
    scaled: Floats  # the weighted errors on the model's scale, with the far ends pulled in


@dataclass(frozen=True)
class FullData:
    """What is known of data that was read part by part, beyond its sample."""

    rows: int
    mean_actual: float
    evenly_drawn: Bools  # the sampled rows that had the common chance, and so need no weights to stand for the whole
    stands_for: Floats  # for each sampled row, how many rows of the whole
    checksum: int
    # The sums that metrics need (metrics/questions.py). They are the sample's own until all rows are `added_up`.
    answers: dict[Subject, dict[Any, Any]] = field(default_factory=dict)
    added_up: bool = False
    over_time: dict[str, PeriodErrors] = field(default_factory=dict)  # by model


@dataclass(frozen=True)
class Unnamed:
    """The columns that no option names, in a sample of the rows. No value or label of theirs may be shown."""

    rows: Ints  # positions in the Predictions, in order; each row had the same chance
    features: dict[str, Floats]
    segments: dict[str, Labels]


@dataclass(frozen=True)
class Predictions:
    """The rows to score. Actuals are finite; weights are positive, with mean 1."""

    actual: Floats
    forecasts: list[Forecast]
    weight: Floats
    row_numbers: Ints
    features: dict[str, Floats] = field(default_factory=dict)
    segments: dict[str, Labels] = field(default_factory=dict)
    time: Time | None = None
    clusters: Ints | None = None
    ids: Labels | None = None
    given_weight: Floats | None = None  # before rescaling
    folds: Labels | None = None  # of out-of-fold predictions; a fold is no cluster
    backtest: Backtest | None = None
    full_data: FullData | None = None  # if these rows are only a sample
    discovered: frozenset[str] = frozenset()  # the features and segments that --all-features added
    unnamed: Unnamed | None = None
    coordinates: Coordinates | None = None
    formula_columns: dict[str, Floats] = field(default_factory=dict)  # by the word that stands for each in a formula

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def evenly_drawn(self) -> Bools | slice:
        """The rows that need no weights. A sample also holds the extremes, and more of small levels."""
        return self.full_data.evenly_drawn if self.full_data and self.full_data.evenly_drawn.any() else slice(None)

    @property
    def is_sampled(self) -> bool:
        """Whether these are only some of the rows. If a filter or a split leaves few, their sample has them all."""
        return self.full_data is not None and len(self) < self.full_data.rows

    @property
    def own_weight(self) -> Floats:
        """Each row's weight as it is among all rows, without what it carries for those that were not sampled."""
        if self.full_data is None:
            return self.weight
        return self.weight / self.full_data.stands_for * float(self.full_data.stands_for.sum() / self.weight.sum())

    @property
    def weight_unit(self) -> float:
        """What a weight of 1 here amounts to among all rows: in the weights as they were given, or else in rows."""
        given = np.ones(len(self)) if self.given_weight is None else self.given_weight
        return float((given @ self.full_data.stands_for if self.full_data else given.sum()) / self.weight.sum())

    def count(self, rows: Bools) -> int:
        """How many of all rows are like these: in a sample, an estimate."""
        return round(float(self.full_data.stands_for @ rows)) if self.full_data else int(np.count_nonzero(rows))

    def forecast(self, name: str) -> Forecast:
        return next(forecast for forecast in self.forecasts if forecast.name == name)


@dataclass(frozen=True)
class Split:
    """The rows of every sample, held out or not."""

    data: Predictions
    samples: Labels
    holdout: int
    training: int | None
