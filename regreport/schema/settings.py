"""Every setting, defined once for the command, review.toml and the library."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from regreport.schema.reviewer import Opinion, Response
from regreport.schema.thresholds import Thresholds


def option(group: str, flag: str, value: str | None, text: str, *, repeated: bool = False) -> dict[str, Any]:
    """How a setting appears on the command line; no `value` makes it a switch."""
    return {"group": group, "flag": flag, "value": value, "help": text, "repeated": repeated}


def single(group: str, flag: str, value: str, text: str) -> Any:
    return field(default=None, metadata=option(group, flag, value, text))


def several(group: str, flag: str, value: str, text: str, empty: type = list) -> Any:
    return field(default_factory=empty, metadata=option(group, flag, value, f"{text} Repeatable.", repeated=True))


def switch(group: str, flag: str, text: str) -> Any:
    return field(default=False, metadata=option(group, flag, None, text))


COLUMNS, EXAMINE, MODELS, GATE, READING, DOCUMENT = (
    "Columns", "What to examine", "Models and metrics", "Requirements", "Reading the file", "The document",
)  # fmt: skip
LayoutName = Literal["nixtla", "prophet", "tidymodels", "hub", "scoringutils", "none"]
SHAPE, BACKTEST = "Layouts, filters and joins", "Back-tests"
LOG_BASES = {"e": math.e, "10": 10.0}
USUAL_TWEEDIE_POWER = 1.5


@dataclass(frozen=True)
class Settings:
    """All that decides a report's content. It holds no path, because reports record it."""

    actual: str | None = single(COLUMNS, "--actual", "COL", "The actual values. Found if conventionally named.")
    predicted: list[str] = several(COLUMNS, "--predicted", "COL", "A model's predictions.")
    weight: str | None = single(COLUMNS, "--weight", "COL", "Case weights.")
    exposure: str | None = single(COLUMNS, "--exposure", "COL", "The actuals and predictions are totals over this.")
    log_target: Literal["e", "10"] | None = single(COLUMNS, "--log-target", "e|10", "Both are logarithms: undo them.")
    cluster: str | None = single(COLUMNS, "--cluster", "COL", "What repeats across rows: a customer, a parcel.")
    id: str | None = single(COLUMNS, "--id", "COL", "Names the rows among the largest misses.")

    features: list[str] = several(EXAMINE, "--feature", "COL", "A column to check the errors against.")
    segments: list[str] = several(EXAMINE, "--segment", "COL", "A column of groups.")
    all_features: bool = switch(EXAMINE, "--all-features", "Examine every other column that can be a feature.")
    ignore: list[str] = several(EXAMINE, "--ignore", "COL", "A column to neither examine nor screen.")
    time: str | None = single(EXAMINE, "--time", "COL", "Dates, years or periods, for drift and autocorrelation.")

    scale: Literal["auto", "absolute", "counts", "relative"] = field(
        default="auto",
        metadata=option(EXAMINE, "--scale", "auto|absolute|counts|relative", "How errors grow with the prediction."),
    )

    # The low and the high end; None is no bound.
    bounds: list[float | None] | None = single(EXAMINE, "--bounds", "LOW,HIGH", "The values that the target can take.")
    n_features: int | dict[str, int] | None = field(
        default=None,
        metadata=option(MODELS, "--n-features", "[MODEL=]P", "Feature count, for adjusted R².", repeated=True),
    )
    # By model, then by level; the model "" is the only or unnamed one.
    quantiles: dict[str, dict[str, str]] = several(
        MODELS, "--quantile", "[MODEL:]LEVEL=COL", "A quantile forecast, such as 0.9=q90.", dict
    )
    # Likewise, each with its low and its high column.
    intervals: dict[str, dict[str, list[str]]] = several(
        MODELS, "--interval", "[MODEL:]LEVEL=LOW,HIGH", "An interval, such as 0.9=lo,hi.", dict
    )
    fold: str | None = single(MODELS, "--fold", "COL", "The fold of out-of-fold predictions.")
    split: str | None = single(MODELS, "--split", "COL", "Says which sample (train, test) each row is in.")
    holdout: str | None = single(MODELS, "--holdout", "LABEL", "The held-out sample in the --split column.")
    metric_sets: list[Literal["valuation", "insurance"]] = several(
        MODELS, "--metric-set", "SET", "Judge as in valuation or in insurance."
    )
    tweedie_power: float | None = single(MODELS, "--tweedie-power", "P", "Insurance: judge by this power's deviance.")
    trim: float | None = single(MODELS, "--trim", "K", "Valuation: drop ratios K IQRs beyond the quartiles.")

    layout: LayoutName | None = single(SHAPE, "--layout", "NAME", "Another tool's layout, or none. Found by itself.")
    where: list[str] = several(SHAPE, "--where", "COL=VALUE", "Keep these rows. Also with != < <= > >=.")
    model_column: str | None = single(SHAPE, "--model-column", "COL", "One row for each model and case.")
    level_column: str | None = single(SHAPE, "--level-column", "COL", "One row for each quantile level.")
    # `join` and `history` are given as tables, and recorded as the SHA-256 of each file.
    join: list[str] = several(SHAPE, "--join", "FILE", "Add this table's columns.")
    on: list[str] = several(SHAPE, "--on", "COL[=ITS_COL]", "A key of the join.")

    series: list[str] = several(BACKTEST, "--series", "COL", "What identifies a series.")
    cutoff: str | None = single(BACKTEST, "--cutoff", "COL", "When the forecast was made; --time is when it is for.")
    horizon: str | None = single(BACKTEST, "--horizon", "COL", "How many steps ahead the forecast is.")
    first_horizon: int | None = single(BACKTEST, "--first-horizon", "N", "What the data calls one step ahead (1).")
    history: str | None = single(BACKTEST, "--history", "FILE", "Earlier actuals, under the same column names.")
    season: int | None = single(BACKTEST, "--season", "N", "The lag of the naive forecast (1).")
    baseline: str | None = single(BACKTEST, "--baseline", "MODEL", "The model that the others must beat.")

    require: list[str] = several(GATE, "--require", "RULE", 'Such as "rmse <= 25000". Exit 1 unless met.')
    fail_on: list[str] = several(GATE, "--fail-on", "KIND|any", "Exit 1 if such a check finds a problem.")
    thresholds: Thresholds = several(GATE, "--threshold", "NAME=VALUE", "Change what counts as a problem.", Thresholds)

    sheet: str | None = single(READING, "--sheet", "NAME", "The sheet of a workbook.")
    encoding: str | None = single(READING, "--encoding", "NAME", "If not UTF-8, UTF-16 or Windows-1252.")
    decimal: Literal["point", "comma"] | None = single(READING, "--decimal", "point|comma", "The decimal mark.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = single(READING, "--date-order", "dmy|mdy|ymd", "What is first.")
    missing: list[str] = several(READING, "--missing", "[COL=]VALUE", "A value, such as -9999, that means missing.")
    not_missing: list[str] = several(READING, "--not-missing", "[COL=]VALUE", "A real value that looks like one.")
    summary_rows: Literal["keep", "drop"] | None = single(
        READING, "--summary-rows", "keep|drop", "What to do with rows that may be totals."
    )
    memory_rows: int = field(
        default=10_000_000,
        metadata=option(READING, "--memory-rows", "N", "Read a table of more rows part by part (10000000)."),
    )

    title: str | None = single(DOCUMENT, "--title", "TEXT", "The report's title.")
    unit: str | None = single(DOCUMENT, "--unit", "TEXT", "The target's unit, such as $ or kg.")
    date: str | None = single(DOCUMENT, "--date", "YYYY-MM-DD", "Default: SOURCE_DATE_EPOCH, else today in UTC.")
    aggregate_only: bool = switch(DOCUMENT, "--aggregate-only", "Leave every row-level value out of all outputs.")

    model_name: str | None = None
    model_version: str | None = None
    purpose: str | None = None
    data_description: str | None = None
    author: str | None = None
    reviewer: str | None = None
    limitations: list[str] = field(default_factory=list)
    responses: list[Response] = field(default_factory=list)
    opinion: Opinion | None = None

    @property
    def weighted_by(self) -> str | None:
        return self.exposure or self.weight

    @property
    def power(self) -> float:
        """Of the Tweedie deviance."""
        return USUAL_TWEEDIE_POWER if self.tweedie_power is None else self.tweedie_power


OPTIONS = {item.name: dict(item.metadata) for item in fields(Settings) if item.metadata}
