"""What a report keeps of a back-test's series."""

from dataclasses import dataclass, field

from regreport.schema.checks import Metric


@dataclass(frozen=True)
class Path:
    """A series over time, in time order. Each forecast has the number of its cutoff, or 0 if they form one line."""

    times: list[float]
    actuals: list[float]
    forecast_times: list[float]
    forecasts: list[float]
    cutoffs: list[int]


@dataclass(frozen=True)
class SeriesScore:
    """One series on the back-test's `measure`. It is `far_off` if its score stands apart from the other series'."""

    label: str
    rows: int
    score: float
    baseline: float | None
    bias: float
    far_off: bool
    path: Path | None = None


@dataclass(frozen=True)
class SeriesStanding:
    """One model over the series.

    `won` is the share of them in which it scores lowest of all models, with ties split, and `ahead` the share in which
    it scores below the baseline. `median` is the median series' score, and `far_off` counts those that stand apart.
    """

    won: float | None
    ahead: float | None
    median: float | None
    far_off: int
    worst: list[SeriesScore] = field(default_factory=list)


@dataclass(frozen=True)
class BacktestSummary:
    """`measure` is the metric that the series are ranked on. With `dates`, times are days since 1970.

    `naive` has the naive forecast's metrics, and `naive_by_horizon` its `measure`, if it is known for every row.
    """

    series: int
    cutoffs: int | None
    horizons: list[int]
    dates: bool
    measure: str
    naive: dict[str, Metric]
    naive_by_horizon: dict[str, Metric]
    models: dict[str, SeriesStanding]
