"""Every setting. One declaration gives it its keyword in the library, its key in review.toml and its option."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from regreport.errors import InputError
from regreport.settings import own_metrics, values
from regreport.settings.limits import MAX_LEVELS, MAX_ROWS, MIN_MEMORY_ROWS
from regreport.settings.reviewer import Chapter, Opinion, OwnFinding, Response, check_findings, check_responses
from regreport.settings.thresholds import Thresholds
from regreport.settings.values import requires

LayoutName = Literal["nixtla", "prophet", "tidymodels", "hub", "scoringutils", "none"]
LOG_BASES = {"e": math.e, "10": 10.0}
USUAL_TWEEDIE_POWER = 1.5
# The headings of --help.
COLUMNS, EXAMINE, MODELS, SHAPE, BACKTEST, GATE, READING, DOCUMENT = (
    "Columns", "What to examine", "Models and metrics", "Layouts, filters and joins", "Back-tests", "Requirements",
    "Reading the file", "The document",
)  # fmt: skip


@dataclass(frozen=True)
class Option:
    """What is known of a setting beyond its name, its type and its default."""

    group: str
    usage: str  # such as "--feature COL..." if it is repeated, or "--all-features"; empty if it is no option
    help: str
    in_library: str = ""  # what else the library and review.toml take
    # It names a column, several, or some by model and level. The library also takes the values in place of a name.
    names: Literal["column", "columns", "by model", "by level"] | None = None
    array_name: str = ""  # for the columns of a matrix
    # It needs rows that lie far apart to be seen together, or figures that are no sums; or only these of its values do.
    needs_memory: bool | tuple[str, ...] = False
    from_texts: Callable[[values.Texts, str], Any] | None = None  # the command's texts as the library's value
    to_stored: Callable[[Any], Any] | None = None  # before its type is checked
    check: Callable[[Any], None] | None = None  # after that, unless it is None

    @property
    def flag(self) -> str:
        return self.usage.partition(" ")[0]

    @property
    def placeholder(self) -> str:
        """Empty for a switch."""
        return self.usage.partition(" ")[2].removesuffix("...")

    @property
    def repeated(self) -> bool:
        return self.usage.endswith("...")


def setting(group: str, usage: str, text: str, default: Any = None, **more: Any) -> Any:
    """A `default` that can be called, such as `list`, is called anew each time."""
    metadata = {"option": Option(group, usage, text, **more)}
    return (
        field(default_factory=default, metadata=metadata)
        if callable(default)
        else field(default=default, metadata=metadata)
    )


def column(group: str, flag: str, text: str, **more: Any) -> Any:
    return setting(group, f"{flag} COL", text, names="column", **more)


def columns(group: str, flag: str, text: str, array_name: str, **more: Any) -> Any:
    return setting(group, f"{flag} COL...", text, list, names="columns", array_name=array_name, **more)


def _check_counts(given: int | dict[str, int]) -> None:
    if not all(0 <= count < 2**63 for count in (given.values() if isinstance(given, dict) else [given])):
        raise InputError("--n-features is a count of features: a whole number, 0 or more.")


def _check_thresholds(thresholds: Thresholds) -> None:
    for name, value in vars(thresholds).items():
        low, high = (1, 1000) if name.endswith("_ratio") else (0, 1000) if name == "segment_gap" else (0, 1)
        if not name.endswith(("_low", "_high")) and not low < value < high:
            raise InputError(f"The threshold {name} must lie between {low} and {high}, not at {value}.")
    for name, (least, most) in thresholds.ranges.items():
        if not -math.inf < least < most < math.inf:
            raise InputError(f"The thresholds {name}_low and {name}_high must be a range, not {least} to {most}.")


@dataclass(frozen=True)
class Settings:
    """All that decides a report's content. It holds no path, because reports record it."""

    actual: str | None = column(COLUMNS, "--actual", "The actual values. Found if conventionally named.")
    predicted: list[str] = columns(
        COLUMNS,
        "--predicted",
        "A model's predictions.",
        "predicted",
        in_library="Or a fitted model, or several by name.",
    )
    weight: str | None = column(COLUMNS, "--weight", "How much each row counts.")
    exposure: str | None = column(COLUMNS, "--exposure", "The actuals and predictions are totals over this.")
    log_target: Literal["e", "10"] | None = setting(
        COLUMNS, "--log-target e|10", "The actuals and predictions are logarithms to this base."
    )
    cluster: str | None = column(COLUMNS, "--cluster", "What repeats across rows: a customer, a parcel.")
    id: str | None = column(COLUMNS, "--id", "Identifies a case, and names it among the largest misses.")

    features: list[str] = columns(EXAMINE, "--feature", "A column to check the errors against.", "x")
    segments: list[str] = columns(
        EXAMINE, "--segment", "A column of groups, each of which is scored and checked.", "segment"
    )
    all_features: bool = setting(EXAMINE, "--all-features", "Examine every other column that can be a feature.", False)
    ignore: list[str] = columns(EXAMINE, "--ignore", "A column to neither examine nor screen.", "")
    time: str | None = column(EXAMINE, "--time", "When each row happened. Row order is never taken for time.")
    coordinates: list[str] = setting(
        EXAMINE,
        "--coordinates X,Y",
        "Where each row is: longitude and latitude if named so, else in a plane.",
        list,
        in_library='As in ["lon", "lat"].',
        names="columns",
        array_name="coordinate",
        needs_memory=True,
        to_stored=values.two_columns,
    )
    scale: Literal["auto", "absolute", "counts", "relative"] = setting(
        EXAMINE, "--scale auto|absolute|counts|relative", "How errors grow with the prediction.", "auto"
    )
    bounds: list[float | None] | None = setting(
        EXAMINE,
        "--bounds LOW,HIGH",
        "The values that the target can take.",
        in_library="As in [0, 1]. Either end may be infinite.",
        to_stored=values.bounds,
    )

    n_features: int | dict[str, int] | None = setting(
        MODELS,
        "--n-features [MODEL=]P...",
        "Feature count, for adjusted R².",
        in_library="One, or a dictionary with one for each model.",
        from_texts=values.one_or_by_model,
        check=_check_counts,
    )
    quantiles: dict[str, dict[str, str]] = setting(
        MODELS,
        "--quantile [MODEL:]LEVEL=COL...",
        "A quantile forecast, such as 0.9=q90.",
        dict,
        in_library='As in {0.1: "q10", 0.9: "q90"}, or one such dictionary for each model.',
        names="by level",
        from_texts=values.by_model_and_level,
        to_stored=values.quantiles,
    )
    intervals: dict[str, dict[str, list[str]]] = setting(
        MODELS,
        "--interval [MODEL:]LEVEL=LOW,HIGH...",
        "An interval, such as 0.9=lo,hi.",
        dict,
        in_library='As in {0.9: ["lo", "hi"]}, or one such dictionary for each model.',
        names="by level",
        from_texts=values.by_model_and_level,
        to_stored=values.intervals,
    )
    sd: dict[str, str] = setting(
        MODELS,
        "--sd [MODEL:]COL...",
        "The standard deviation of a normal distribution about the prediction.",
        dict,
        in_library="One, or a dictionary with one for each model.",
        names="by model",
        from_texts=values.by_model,
        to_stored=values.one_for_each_model,
    )
    draws: dict[str, str] = setting(
        MODELS,
        "--draws [MODEL:]PATTERN...",
        "Columns of draws, such as 'member_*'.",
        dict,
        in_library="Or an array of rows by draws, or a dictionary with either for each model.",
        needs_memory=True,
        from_texts=values.by_model,
        to_stored=values.one_for_each_model,
    )
    metrics: dict[str, str] = setting(
        MODELS,
        "--metric NAME[=FORMULA]...",
        "A metric of your own, or a further built-in one.",
        dict,
        in_library='As in {"cost": "3 * max(residual, 0)"}. A function of (actual, predicted) may stand for a formula.',
        to_stored=own_metrics.to_stored,
        check=own_metrics.check,
    )
    loss: str | None = setting(MODELS, "--loss METRIC", "What the model is meant to make small.")
    fold: str | None = column(MODELS, "--fold", "The fold of out-of-fold predictions.")
    split: str | None = column(MODELS, "--split", "Says which sample (train, test) each row is in.")
    holdout: str | None = setting(MODELS, "--holdout LABEL", "The held-out sample in the --split column.")
    metric_sets: list[Literal["valuation", "insurance"]] = setting(
        MODELS,
        "--metric-set SET...",
        "valuation or insurance: judge by that field's measures.",
        list,
        needs_memory=("valuation",),
    )
    tweedie_power: float | None = setting(
        MODELS,
        "--tweedie-power P",
        "Insurance: judge by this power's deviance.",
        check=requires(lambda power: power == 0 or 1 <= power <= 10, "--tweedie-power must be 0, or from 1 to 10."),
    )
    trim: float | None = setting(
        MODELS,
        "--trim K",
        "Valuation: drop ratios K interquartile ranges beyond a quartile.",
        needs_memory=True,
        check=requires(
            lambda k: 0 < k < math.inf, "--trim is a number of interquartile ranges above 0, such as 1.5 or 3."
        ),
    )

    layout: LayoutName | None = setting(SHAPE, "--layout NAME", "Another tool's layout, or none. Found by itself.")
    where: list[str] = setting(SHAPE, "--where COL=VALUE...", "Keep these rows. Also with != < <= > >=.", list)
    model_column: str | None = column(SHAPE, "--model-column", "Names the model in a long table.", needs_memory=True)
    level_column: str | None = column(
        SHAPE, "--level-column", "Holds the quantile level in a long table.", needs_memory=True
    )
    draw_column: str | None = column(SHAPE, "--draw-column", "Numbers the draws in a long table.", needs_memory=True)
    # `join` and `history` are given as tables, and recorded as the SHA-256 of each file.
    join: list[str] = setting(
        SHAPE, "--join FILE...", "Add this table's columns.", list, in_library="Or a data frame.", needs_memory=True
    )
    on: list[str] = setting(SHAPE, "--on COL[=ITS_COL]...", "A key of the join.", list)

    series: list[str] = columns(BACKTEST, "--series", "What identifies a series.", "series", needs_memory=True)
    cutoff: str | None = column(
        BACKTEST, "--cutoff", "When the forecast was made; --time is when it is for.", needs_memory=True
    )
    horizon: str | None = column(BACKTEST, "--horizon", "How many steps ahead the forecast is.", needs_memory=True)
    first_horizon: int | None = setting(
        BACKTEST,
        "--first-horizon N",
        "The horizon that means one step ahead. Default: 1.",
        check=requires(lambda n: abs(n) <= MAX_LEVELS, "--first-horizon is a number of steps, such as 0 or 1."),
    )
    history: str | None = setting(
        BACKTEST,
        "--history FILE",
        "Earlier actuals, under the same column names.",
        in_library="Or a data frame.",
        needs_memory=True,
    )
    season: int | None = setting(
        BACKTEST,
        "--season N",
        "The lag of the naive forecast. Default: 1.",
        needs_memory=True,
        check=requires(
            lambda n: 1 <= n <= MAX_ROWS,
            "--season is the number of steps in a season, such as 12 for months: 1 or more.",
        ),
    )
    baseline: str | None = setting(BACKTEST, "--baseline MODEL", "The model that the others must beat.")

    require: list[str] = setting(GATE, "--require RULE...", 'Such as "rmse <= 25000". Exit 1 unless met.', list)
    fail_on: list[str] = setting(GATE, "--fail-on KIND|any...", "Exit 1 if such a check finds a problem.", list)
    thresholds: Thresholds = setting(
        GATE,
        "--threshold NAME=VALUE...",
        "Change what counts as a problem.",
        Thresholds,
        in_library='As in {"spread_ratio": 2}.',
        from_texts=values.pairs,
        to_stored=values.with_keys_of(Thresholds, "threshold"),
        check=_check_thresholds,
    )

    sheet: str | None = setting(READING, "--sheet NAME", "The sheet of a workbook.")
    encoding: str | None = setting(READING, "--encoding NAME", "If not UTF-8, UTF-16 or Windows-1252.")
    decimal: Literal["point", "comma"] | None = setting(READING, "--decimal point|comma", "The decimal mark.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = setting(
        READING, "--date-order dmy|mdy|ymd", "For dates such as 03/04/24."
    )
    missing: list[str] = setting(
        READING,
        "--missing [COL=]VALUE...",
        "A value, such as -9999, that means missing.",
        list,
        to_stored=values.as_texts,
    )
    not_missing: list[str] = setting(
        READING,
        "--not-missing [COL=]VALUE...",
        "A real value that only looks like such a code.",
        list,
        to_stored=values.as_texts,
    )
    summary_rows: Literal["keep", "drop"] | None = setting(
        READING, "--summary-rows keep|drop", "What to do with rows that may be totals."
    )
    memory_rows: int = setting(
        READING,
        "--memory-rows N",
        "Read a table of more rows part by part. Default: 10000000.",
        10_000_000,
        check=requires(
            lambda n: MIN_MEMORY_ROWS <= n <= MAX_ROWS,
            f"--memory-rows must be from {MIN_MEMORY_ROWS:,} to {MAX_ROWS:,}.",
        ),
    )

    title: str | None = setting(DOCUMENT, "--title TEXT", "The report's title.")
    unit: str | None = setting(DOCUMENT, "--unit TEXT", "The target's unit, such as $ or kg.")
    date: str | None = setting(
        DOCUMENT, "--date YYYY-MM-DD", "Default: SOURCE_DATE_EPOCH, else today in UTC.", check=values.check_date
    )
    previous_models: dict[str, str] = setting(
        DOCUMENT,
        "--previous-model NOW=BEFORE...",
        "What a model was called in the --previous report.",
        dict,
        in_library='As in {"champion": "challenger"}.',
        from_texts=values.pairs,
    )
    aggregate_only: bool = setting(
        DOCUMENT, "--aggregate-only", "Leave every row-level value out of all outputs.", False
    )
    model_name: str | None = setting(DOCUMENT, "", "The model's name.")
    model_version: str | None = setting(DOCUMENT, "", "Its version.")
    purpose: str | None = setting(DOCUMENT, "", "What it is used for.")
    data_description: str | None = setting(DOCUMENT, "", "What the rows are.")
    author: str | None = setting(DOCUMENT, "", "Who built the model.")
    reviewer: str | None = setting(DOCUMENT, "", "Who reviews it.")
    limitations: list[str] = setting(DOCUMENT, "", "What the review does not cover.", list)
    responses: list[Response] = setting(
        DOCUMENT,
        "",
        "The reviewer's answers, each with a `text` and the `kind` of finding or the `requirement` answered.",
        list,
        to_stored=values.with_keys_of(Response, "key in a response:"),
        check=check_responses,
    )
    opinion: Opinion | None = setting(
        DOCUMENT,
        "",
        "The reviewer's `decision`, with a `summary` and `conditions` if any.",
        to_stored=values.with_keys_of(Opinion, "key in the opinion:"),
    )
    findings: list[OwnFinding] = setting(
        DOCUMENT,
        "",
        "The reviewer's own findings, each with a `title`; or updates to the register, each with an `id`.",
        list,
        to_stored=values.with_keys_of(OwnFinding, "key in a finding:"),
        check=check_findings,
    )
    sections: list[Chapter] = setting(
        DOCUMENT, "", "The reviewer's chapters, each with a `title`, and Markdown as `text` or in a `file`.", list
    )

    @property
    def series_name(self) -> str:
        return " and ".join(self.series)

    @property
    def cluster_name(self) -> str:
        return self.cluster or self.series_name

    @property
    def weighted_by(self) -> str | None:
        return self.exposure or self.weight

    @property
    def power(self) -> float:
        """Of the Tweedie deviance."""
        return USUAL_TWEEDIE_POWER if self.tweedie_power is None else self.tweedie_power


SETTINGS: dict[str, Option] = {item.name: item.metadata["option"] for item in fields(Settings)}
OPTIONS = {name: option for name, option in SETTINGS.items() if option.usage}
# The settings that name columns, and those of them that also take the columns' values.
ROLES = {name: option for name, option in SETTINGS.items() if option.names}
ARRAY_ROLES = {name: option for name, option in ROLES.items() if option.names == "column" or option.array_name}
