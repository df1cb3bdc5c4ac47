"""A check's outcome before it is put into words: everything that its sentences need, and no sentence."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from regreport.schema.checks import CheckRef, Kind, Metric, Place, Side, Status
from regreport.schema.results import RatioBand

Role = Literal["prediction", "feature", "time", "segment", "gaps", "cluster"]
Reason = Literal[
    "perfect", "few rows", "few units", "same error", "constant", "all missing", "few values", "few distinct",
    "no level", "no pair", "few periods", "no spread left", "constant actual", "median", "no training", "few in sample",
    "one quantile", "unbounded", "no bounds", "few rare actuals", "no naive", "is naive", "unlike rival",
    "perfect rival", "few cutoffs", "no ratios", "open bounds", "nothing to screen",
]  # fmt: skip
# The named baseline, the naive forecast known at the cutoff, or the last actual where no horizon is given.
ContenderKind = Literal["named", "naive", "last"]


@dataclass(frozen=True)
class Skip:
    """Why a check could not run, and how many rows, units or the like it `needs`."""

    reason: Reason
    needs: int = 0


@dataclass(frozen=True)
class Correction:
    """Every prediction is multiplied by 1 + `step`, or else has `step` added. It is exact in so many `digits`."""

    is_factor: bool
    step: float
    digits: int


@dataclass(frozen=True)
class Bias:
    """What is ruled out: a mean beyond ±`farthest` on the error scale, which is ±`share` of the mean actual."""

    farthest: float
    share: float | None
    in_total: bool = True  # the plain mean residual shows it too
    in_rows: bool = True  # the mean on the error scale shows it too
    correction: Correction | None = None  # the one that the gain assumes
    mean_error: Metric | None = None  # the metric, if its interval excludes 0 and yet the check finds no problem


@dataclass(frozen=True)
class Slope:
    """`calibration` is the rise in the actual for a rise of 1 in the prediction, where that is what was tested."""

    rising: bool
    calibration: float | None


@dataclass(frozen=True)
class Bend:
    shape: Literal["u", "arch", "other"]


@dataclass(frozen=True)
class LevelsOff:
    """`flagged` counts the levels that stand out. `too_small`: most rows are in levels too small to judge alone."""

    levels: int
    flagged: int
    rest: float = 0.0  # the mean residual outside the first place
    too_small: bool = False
    reference: Side | None = None  # the level that the others are set against, where the median one is off


@dataclass(frozen=True)
class Interaction:
    columns: tuple[str, str]
    rest: float  # the mean residual outside the places


@dataclass(frozen=True)
class Headroom:
    """`rows` were used; `columns` are those that the correction leans on, most first."""

    columns: list[str]
    rows: int


@dataclass(frozen=True)
class Unexamined:
    """So many unnamed columns were `screened`, on `rows` rows, and `columns` foretell the errors, most first.

    `uneven` has the columns that may mark the training rows, each with the ratio of its levels' spreads.
    """

    screened: int = 0
    rows: int = 0
    columns: list[str] = field(default_factory=list)
    uneven: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Widths:
    """The mean distance from the trend in the first place, and in the second or else in the other rows.

    `percent` is its least and greatest share of the prediction in any band, along a prediction that is positive.
    """

    first: float
    second: float
    percent: tuple[float, float] | None = None


@dataclass(frozen=True)
class Lag:
    within_series: bool
    of_means: bool  # a period has several rows
    horizon: int | None = None  # in a back-test, only the forecasts so many steps ahead are judged


@dataclass(frozen=True)
class Cycle:
    phase: Literal["hour", "weekday", "month", "steps"]
    length: int


@dataclass(frozen=True)
class FarMisses:
    """Gross errors, or else a long tail. `rmse` is with them and without; it and `examples` may be withheld."""

    gross: bool
    rows: int
    examples: list[int] = field(default_factory=list)
    rmse: tuple[float, float] | None = None
    code: float | None = None  # a value such as 999999 that they all share


@dataclass(frozen=True)
class Rival:
    """What the model is set against, and on which loss."""

    name: Literal["mean", "median", "quantiles"]
    loss: str  # a metric's name
    recalibratable: bool = False
    ranking: tuple[str, Metric] | None = None  # the metric that shows the model to be better, if the loss does not


@dataclass(frozen=True)
class Contender:
    """A forecast that the model is set against. `skill` is the share of its `metric` that the model removes."""

    kind: ContenderKind
    metric: str
    skill: Metric
    rows: int  # for which it is known
    is_copy: bool
    by_series: bool  # the series were scaled, which the metric's name does not say


@dataclass(frozen=True)
class Samples:
    metric: str
    names: tuple[str, str]  # training, held out
    values: tuple[float, float]
    ranking: tuple[str, float, float] | None = None  # a metric of how well the rows are ordered, in the same two
    harm: Kind | None = None  # the check that shows the held-out predictions to suffer


@dataclass(frozen=True)
class Breach:
    """A quantile or an interval, and the share of the actuals that it holds: overall, or in the place and outside."""

    level: float
    is_interval: bool
    observed: Metric
    elsewhere: float | None = None
    assumed: bool = False  # the level is a tool's default, which the user has not confirmed


@dataclass(frozen=True)
class CountedRows:
    """Rows that break a rule, with a few of their numbers."""

    rows: int
    examples: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Bound:
    """An end of the target's range, how it is known, and how many predictions and actuals lie beyond it."""

    value: float
    is_upper: bool
    source: Literal["declared", "pile", "sign"]
    predictions: int
    actuals: int = 0


@dataclass(frozen=True)
class OutOfRange(CountedRows):
    bounds: list[Bound] = field(default_factory=list)


@dataclass(frozen=True)
class Conversion:
    """What would turn the predictions into the actual's unit, and the RMSE before and after."""

    how: Literal["factor", "exp", "power of ten", "log", "log10", "to fahrenheit", "to celsius"]
    factor: float
    rmse: tuple[float, float]
    without_gross: bool = False  # RMSE falls only once the gross errors are left out, as they are here


@dataclass(frozen=True)
class Tilt:
    """The outer bands of value, and the change in their median ratios for each doubling of value."""

    cheapest: RatioBand
    dearest: RatioBand
    slope: Metric


@dataclass(frozen=True)
class RatioStudy:
    """The metric that is judged, and those that help to read it."""

    metrics: dict[str, Metric]
    tilt: Tilt | None = None
    by_bands: bool = False  # the tilt is outside the range, and PRB is not shown to be
    untrimmed: bool = False  # the tilt is that of all the sales, and only they show it


@dataclass(frozen=True)
class LevelRatio:
    side: Side
    rows: int
    ratio: Metric


@dataclass(frozen=True)
class LevelRatios:
    """Levels by a field's ratio. `flagged` counts those that stand out from the `typical` one."""

    metric: str
    typical: float
    levels: int
    flagged: int
    worst: list[LevelRatio]
    reference: Side | None = None  # the level whose ratio is taken for the typical one, where most are off


Detail: TypeAlias = (
    Bias | Slope | Bend | LevelsOff | Interaction | Headroom | Widths | Lag | Cycle | FarMisses | Rival | Samples
    | Breach | CountedRows | Conversion | Contender | RatioStudy | LevelRatios | Unexamined | None
)  # fmt: skip


@dataclass(frozen=True)
class Finding:
    """The outcome of one check, whatever its status. `remaining` is the share of it that earlier findings leave."""

    kind: Kind
    on: str | None
    role: Role | None
    status: Status
    skip: Skip | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    effect: float | None = None
    effect_high: float | None = None
    places: list[Place] = field(default_factory=list)
    detail: Detail = None
    gain: float | None = None
    echo_of: CheckRef | None = None
    remaining: float = 1.0
    expected: bool = False
    ruled_out: bool = False
    excused: bool = False
    negligible: bool = False
    suspected: bool = False

    @property
    def ref(self) -> CheckRef:
        return CheckRef(self.kind, self.on)


@dataclass(frozen=True)
class Misleading:
    """A way in which a metric misleads here. `rows` are those at fault, and `share` is their part of the metric."""

    metric: str
    why: Literal[
        "mostly zero", "few carry it", "negative", "hides curve", "pooled", "zeros", "near zero", "small weigh",
        "favours median",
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
