"""The one result behind the HTML, the JSON, the terminal and the exit code.

These classes are the stored format. Once released, a field keeps its name and meaning, and a new field has a default.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from regreport.schema.backtest import BacktestSummary
from regreport.schema.calibration import Calibration
from regreport.schema.changes import Bins, Changes
from regreport.schema.checks import Check, Method, Metric
from regreport.schema.error_map import ErrorMap
from regreport.schema.metrics import MetricDescription
from regreport.schema.register import Entry, Record
from regreport.schema.register import Outcome as Outcome
from regreport.settings.declared import Settings

SCHEMA_VERSION = 3
Standing = Literal["met", "warning", "failed", "not assessable"]
TRIMMED = "extreme ratio, trimmed"  # the reason under which --trim counts its rows


@dataclass(frozen=True)
class ClassicalTest:
    """A textbook test, unweighted. It decides no status."""

    statistic: float | None
    df: int | None
    p_value: float | None
    note: str | None = None
    df_residual: int | None = None


@dataclass(frozen=True)
class Caution:
    """A way in which a metric misleads on this data."""

    metric: str
    text: str


@dataclass(frozen=True, slots=True)
class Totals:
    """What some rows add up to. Without --exposure or --weight, each row has an exposure of 1."""

    exposure: float
    actual: float
    expected: float | None = None


@dataclass(frozen=True, slots=True)
class Level:
    """A level of a segment, a sample of a split, or a period. `judged` is false where there is too little data."""

    label: str
    rows: int
    metrics: dict[str, Metric]
    judged: bool = True
    flagged: bool = False
    totals: Totals | None = None


@dataclass(frozen=True)
class LevelPoint:
    """`flagged` levels are outside the limit and far enough off to matter; `small` ones are outside it only."""

    size: float
    residual: float
    label: str | None
    mark: Literal["flagged", "small"] | None = None


@dataclass(frozen=True)
class ControlChart:
    """Mean residuals by level: on the model's error scale, if `scaled`.

    A limit is centre ± z·√(variance / size + overdispersion), and the check's own has z = `limit`.
    """

    levels: int
    judged: int
    centre: float
    variance: float
    overdispersion: float
    points: list[LevelPoint]
    limit: float = 3.09
    scaled: bool = False


@dataclass(frozen=True)
class Band:
    """The rows in one range of a column. `scaled` is their mean on the error scale, unless that is absolute.

    `shift` is their `best_shift`, for a model that has that metric.
    """

    label: str
    centre: float
    rows: int
    residual: Metric
    scaled: Metric | None = None
    shift: Metric | None = None

    @property
    def off(self) -> Metric:
        return self.shift or self.residual


@dataclass(frozen=True)
class Curve:
    x: list[float]
    y: list[float]
    low: list[float]
    high: list[float]


@dataclass(frozen=True)
class Fan:
    """Quantiles of the residual by band: `tail`, 25%, 50%, 75% and 1 − `tail`."""

    tail: float
    x: list[float]
    quantiles: list[list[float]]


@dataclass(frozen=True)
class Profile:
    """The residuals along one numeric column. Dates are days since 1970.

    With `scaled`, the curve is on the model's error scale. The fan is always in the target's unit.
    """

    on: str
    role: Literal["prediction", "feature", "time"]
    dates: bool
    bands: list[Band]
    curve: Curve | None
    fan: Fan | None
    scaled: bool = False


@dataclass(frozen=True)
class Distribution:
    """A histogram of the residuals, and their quantiles against a normal one's: on the error scale, if `scaled`."""

    edges: list[float]
    shares: list[float]
    outside: float
    normal_scores: list[float]
    quantiles: list[float]
    centre: float
    spread: float
    summary: str
    scaled: bool = False


@dataclass(frozen=True)
class Miss:
    """`row` counts data rows from 1. `time` is the row's time in words, and `horizon` its steps ahead."""

    row: int
    id: str | None
    actual: float
    predicted: float
    residual: float
    gross: bool
    time: str | None = None
    horizon: int | None = None


@dataclass(frozen=True)
class QuantileScore:
    level: float
    pinball: float | None  # null if the quantile is infinite in some rows
    coverage: float
    coverage_low: float | None
    coverage_high: float | None


@dataclass(frozen=True)
class IntervalScore:
    level: float
    width: float | None  # null if an end is infinite in some rows
    coverage: float
    coverage_low: float | None
    coverage_high: float | None


@dataclass(frozen=True)
class Range:
    """Where 90% of the residuals fall near a prediction, judging by half of the rows, and its coverage on the rest."""

    label: str
    near: float
    low: float
    high: float
    fitted_rows: int
    checked_rows: int
    coverage: Metric


@dataclass(frozen=True)
class RatioBand:
    """One band of a ratio, lift or double-lift table. `predicted` holds mean predictions by model.

    `start` is its lower edge, or its only value; null if it is open below.
    """

    label: str
    rows: int
    actual: float
    predicted: dict[str, float]
    ratio: Metric
    totals: Totals | None = None
    start: float | None = None


@dataclass(frozen=True)
class ErrorScale:
    """What each residual is divided by before it is judged. `axis` names the quotient, and `summary` is a sentence.

    For counts it is the root of the prediction and for relative a hundredth of it, or of `floor` if that is more.
    For series it is each series' own typical error.
    """

    kind: Literal["absolute", "counts", "relative", "series"]
    floor: float | None
    declared: bool
    axis: str
    summary: str


@dataclass(frozen=True)
class Aim:
    """The metric that the checks ask whether the model could lower, and sentences on that and on a sound model."""

    loss: str
    summary: str
    sound_model: str


@dataclass(frozen=True)
class Model:
    """Without an `aim`, the checks follow RMSE. `rows_to_settle` usually clear an unproven model that is sound."""

    point: Literal["mean", "median", "none"]
    verdict: str
    metrics: dict[str, Metric]
    checks: list[Check]
    tally: dict[str, int]
    findings: int
    tests: dict[str, ClassicalTest] = field(default_factory=dict)
    cautions: list[Caution] = field(default_factory=list)
    segments: dict[str, list[Level]] = field(default_factory=dict)
    level_counts: dict[str, int] = field(default_factory=dict)
    control_charts: dict[str, ControlChart] = field(default_factory=dict)
    samples: list[Level] = field(default_factory=list)
    quantiles: list[QuantileScore] = field(default_factory=list)
    intervals: list[IntervalScore] = field(default_factory=list)
    ranges: list[Range] = field(default_factory=list)
    value_bands: list[RatioBand] = field(default_factory=list)
    lift: list[RatioBand] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    distribution: Distribution | None = None
    largest_misses: list[Miss] = field(default_factory=list)
    gross_rows: int = 0
    without_gross: dict[str, Metric] = field(default_factory=dict)
    outcome: Outcome = "unproven"
    scale: ErrorScale | None = None
    totals: Totals | None = None
    feature_bands: dict[str, list[RatioBand]] = field(default_factory=dict)
    untrimmed: dict[str, Metric] = field(default_factory=dict)
    on_logs: dict[str, Metric] = field(default_factory=dict)
    periods: list[Level] = field(default_factory=list)
    aim: Aim | None = None
    rows_to_settle: int | None = None
    calibration: Calibration | None = None  # of an sd or draws
    map: ErrorMap | None = None


@dataclass(frozen=True)
class Comparison:
    """Model a minus model b. The interval and `p_value` are corrected over all the comparisons."""

    a: str
    b: str
    metric: str
    difference: float
    low: float | None
    high: float | None
    p_value: float | None
    p_unadjusted: float | None
    better: str | None


@dataclass(frozen=True)
class Win:
    """Each model's MAE in one level of a segment or, where `on` is null, in one range of the predictions.

    `scores` are on the metric that decides `better`, which is the ranking's `wins_on`.
    """

    on: str | None
    label: str
    rows: int
    mae: dict[str, float]
    better: str | None
    scores: dict[str, float] = field(default_factory=dict)
    totals: Totals | None = None


@dataclass(frozen=True)
class Ranking:
    """`leaders` has the best model on each metric compared. `advice` says whether to choose one, `choice`, and why.

    `reasons` is the part of it that the report's verdict does not already say.
    """

    summary: str
    disagreements: list[str]
    wins: list[Win]
    double_lift: list[RatioBand]
    leaders: dict[str, str] = field(default_factory=dict)
    choice: str | None = None
    advice: str = ""
    reasons: str = ""
    wins_on: str = "mae"


@dataclass(frozen=True)
class Requirement:
    """A `warning` counts as met. `ruled_out` is false where a rule is met, though its fault is not ruled out."""

    rule: str
    model: str
    status: Standing
    detail: str
    ruled_out: bool = True

    @property
    def is_met(self) -> bool:
        return self.status in ("met", "warning")


@dataclass(frozen=True)
class SharedValue:
    """A value that is far more common than its neighbours. A `cap` is the highest actual, and a `floor` the lowest."""

    value: float
    share: float
    place: Literal["cap", "floor", "within"]


@dataclass(frozen=True)
class Actuals:
    """What the actuals look like, with every row counted alike. `quantiles` are at 5%, 25%, 50%, 75% and 95%."""

    mean: float
    quantiles: list[float]
    lowest: float | None
    highest: float | None
    shared: list[SharedValue]


@dataclass(frozen=True)
class Rows:
    read: int
    used: int
    excluded: dict[str, int]


@dataclass(frozen=True)
class Scope:
    """What was examined, and what was not. `sampled_rows` is set if the data was read part by part."""

    sample: str | None
    not_examined: dict[str, str]
    notes: list[str]
    warnings: list[str]
    sampled_rows: int | None = None


@dataclass(frozen=True)
class Provenance:
    """`data_sha256` is the file's hash, or for a frame the same as `values_sha256`.

    `code_sha256` is that of regreport's own code and templates, which tells revisions between releases apart.
    `inferred` names the columns that have a role in `settings` although the user did not name them.
    """

    data_sha256: str
    values_sha256: str
    file: str | None
    reading: list[str]
    single_precision: list[str]
    date: str
    settings: Settings
    versions: dict[str, str]
    code_sha256: str | None = None
    inferred: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Result:
    """`abridged_to` is set only in a page too large for every level and check: the most it keeps of each list.

    `loss` is the metric that decides, if --loss or a metric set names one. `metrics` describes every metric.
    `last_ids` has the highest number that the register has ever given to a finding (F) and to a condition (C).
    """

    schema_version: int
    verdict: str
    rows: Rows
    scope: Scope
    mean_baseline: dict[str, Metric]
    models: dict[str, Model]
    comparisons: list[Comparison]
    ranking: Ranking | None
    requirements: list[Requirement]
    provenance: Provenance
    abridged_to: int | None = None
    outcome: Outcome = "unproven"
    methods: list[Method] = field(default_factory=list)
    population: dict[str, Bins] = field(default_factory=dict)
    changes: Changes | None = None
    backtest: BacktestSummary | None = None
    loss: str | None = None
    metrics: dict[str, MetricDescription] = field(default_factory=dict)
    actuals: Actuals | None = None
    register: list[Entry] = field(default_factory=list)
    last_ids: dict[str, int] = field(default_factory=dict)
    track_record: list[Record] = field(default_factory=list)

    @property
    def under_review(self) -> list[str]:
        """The model to choose, then those that lead on a metric, then the others. A baseline is not among them."""
        if self.ranking is None:
            return list(self.models)
        names = dict.fromkeys([self.ranking.choice, *self.ranking.leaders.values(), *self.models])
        return [name for name in names if name in self.models and name != self.provenance.settings.baseline]

    def describe(self, metric: str) -> MetricDescription:
        """A metric that the report does not describe is shown under its name, as a plain number."""
        return self.metrics.get(metric) or MetricDescription(metric, "number", "")

    @property
    def passed(self) -> bool:
        return all(requirement.is_met for requirement in self.requirements)


def to_json(result: object) -> bytes:
    return msgspec.json.encode(result, enc_hook=lambda numpy_scalar: numpy_scalar.item())


def from_json(text: bytes | str) -> Result:
    return msgspec.json.decode(text, type=Result)


def to_dict(result: object) -> dict[str, Any]:
    return msgspec.json.decode(to_json(result), type=dict[str, Any])


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Result)}
