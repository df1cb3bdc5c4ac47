"""The library's front door: evaluate()."""

import datetime
import os
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal, Never

from regreport import pipeline
from regreport.audit.stored import open_earlier
from regreport.config import Review, read_review
from regreport.dots import choose_dots
from regreport.errors import InputError
from regreport.read.formats.frames import holds_values
from regreport.read.load import load
from regreport.read.loaded import Loaded
from regreport.read.slips import refuse_slips
from regreport.report import AnyPath, Report
from regreport.schema.settings import Settings

Column = Any  # a column's name, or an array with one value a row
Columns = Any  # a name, a list of names, or the values: an array, a frame or a dictionary of arrays
Texts = str | Sequence[str]


def evaluate(
    data: object = None,
    *misplaced: Never,
    actual: Column = None,
    predicted: Columns = None,
    weight: Column = None,
    exposure: Column = None,
    log_target: Literal["e", "10", 10] | None = None,
    cluster: Column = None,
    id: Column = None,
    features: Columns = None,
    segments: Columns = None,
    all_features: bool | None = None,
    ignore: Texts | None = None,
    time: Column = None,
    scale: Literal["auto", "absolute", "counts", "relative"] | None = None,
    bounds: Sequence[float | None] | None = None,
    n_features: int | Mapping[str, int] | None = None,
    quantiles: Mapping[Any, Any] | None = None,
    intervals: Mapping[Any, Any] | None = None,
    fold: Column = None,
    split: Column = None,
    holdout: str | int | None = None,
    metric_sets: Texts | None = None,
    tweedie_power: float | None = None,
    trim: float | None = None,
    layout: str | None = None,
    where: Texts | None = None,
    model_column: Column = None,
    level_column: Column = None,
    join: object = None,
    on: Texts | None = None,
    series: Columns = None,
    cutoff: Column = None,
    horizon: Column = None,
    first_horizon: int | None = None,
    history: object = None,
    season: int | None = None,
    baseline: str | None = None,
    require: Texts | None = None,
    fail_on: Texts | None = None,
    thresholds: Mapping[str, float] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    not_missing: str | float | Sequence[str | float] | None = None,
    summary_rows: Literal["keep", "drop"] | None = None,
    memory_rows: int | None = None,
    title: str | None = None,
    unit: str | None = None,
    date: str | datetime.date | None = None,
    aggregate_only: bool | None = None,
    model_name: str | None = None,
    model_version: str | int | None = None,
    purpose: str | None = None,
    data_description: str | None = None,
    author: str | None = None,
    reviewer: str | None = None,
    limitations: Texts | None = None,
    responses: Sequence[Mapping[str, Any]] | None = None,
    opinion: Mapping[str, Any] | None = None,
    config: AnyPath | None = None,
    templates: AnyPath | None = None,
    previous: AnyPath | None = None,
    scheduler: str | None = None,
    **unknown: Never,
) -> Report:
    """Score and diagnose predictions. Nothing is drawn until a document is asked for.

    A keyword for a column takes its name in `data`, or the values themselves. A keyword left at None takes its value
    from `config`, or else its default. Bad input, and an unknown keyword, raise `InputError`.

    Args:
        data: A path, a data or Dask frame, the inputs of the model in `predicted`, or a statsmodels fit.
        actual: The actual values. Found if conventionally named.
        predicted: Each model's predictions, found if conventionally named. Or a fitted model, or a dictionary of them.
        weight: Case weights.
        exposure: What the actuals and predictions are totals over, such as years on cover.
        log_target: "e" or 10: both are logarithms, to be scored in the target's own units.
        cluster: What repeats across rows: a customer, a parcel.
        id: Names the rows among the largest misses.
        features: Columns to check the errors against.
        segments: Columns of groups.
        all_features: Examine every other column that can be a feature.
        ignore: Columns that are neither examined nor screened.
        time: Dates, years or periods, for drift and autocorrelation.
        scale: How the spread of the errors grows with the prediction. By default it is estimated.
        bounds: The lowest and the highest value that the target can take, as in [0, 1]. Either may be infinite.
        n_features: The feature count for adjusted R², or one for each model.
        quantiles: Columns by level, as in {0.1: "q10", 0.9: "q90"}, or one such dictionary for each model.
        intervals: Low and high ends by level, as in {0.9: ["lo", "hi"]}, or one such dictionary for each model.
        fold: The fold of out-of-fold predictions.
        split: Says which sample (train, test) each row is in.
        holdout: The held-out sample in `split`.
        metric_sets: "valuation" or "insurance": judge the models as that field does.
        tweedie_power: The power of the deviance that decides, in insurance. By default it suits the target.
        trim: In valuation, leave out ratios beyond so many interquartile ranges from the quartiles.
        layout: Another tool's layout, or "none". Found by itself.
        where: Filters, as in "year=2024", "region!=US" or "dose>0". Several = on one column are alternatives.
        model_column: Names the model, in a table with one row for each model and case.
        level_column: Holds the level, in a table with one row for each quantile.
        join: A path or a data frame whose columns to add, or a list of them.
        on: The keys of the join, each "COL" or "COL=ITS_COL".
        series: What identifies a series.
        cutoff: When the forecast was made; `time` is when it is for.
        horizon: How many steps ahead the forecast is.
        first_horizon: What `horizon`, or the steps since `cutoff`, give for one step ahead (1).
        history: A path or a data frame of earlier actuals, under the same column names.
        season: The lag of the naive forecast (1).
        baseline: The model that the others must beat.
        require: Rules such as "rmse <= 25000", for `Report.passed`.
        fail_on: Kinds of check, or "any", that must find no problem.
        thresholds: Change what counts as a problem.
        sheet: The sheet of a workbook.
        encoding: The text's encoding, if not UTF-8, UTF-16 or Windows-1252.
        decimal: The decimal mark.
        date_order: Whether the day, the month or the year comes first.
        missing: Values, such as -9999, that mean missing; "COL=VALUE" for one column.
        not_missing: Real values that look like such codes.
        summary_rows: "keep" or "drop": the answer when a run stops at rows that may be totals.
        memory_rows: A file or a Dask frame of more rows is read part by part (10,000,000).
        title: The report's title.
        unit: The target's unit, such as "$" or "kg".
        date: The report's date. By default SOURCE_DATE_EPOCH, or else today in UTC.
        aggregate_only: Leave every row-level value out of all outputs.
        model_name, model_version, purpose, data_description, author, reviewer, limitations: Printed in the report.
        responses: The reviewer's answers, each with a `text` and the `kind` of finding or the `requirement` answered.
        opinion: The reviewer's `decision`, with a `summary` and `conditions` if any.
        config: A review.toml.
        templates: A folder with a house style.
        previous: The path of an earlier report, HTML, PDF or JSON, to set this one against.
        scheduler: The address of a Dask scheduler, whose workers then read the parts.

    >>> report = evaluate(actual=[1, 2, 3, 4, 15], predicted=[0, 1, 2, 3, 5])
    >>> report.to_dict()["models"]["predicted"]["metrics"]["mae"]["value"]
    2.8
    """
    arguments = locals()
    options = {setting.name: arguments[setting.name] for setting in fields(Settings)} | unknown
    refuse_slips(data, misplaced, options)
    review = read_review(config)
    if data is None and not holds_values(options.get("actual")):
        data = review.data
    for name, path in (("templates", templates), ("previous", previous)):
        if not isinstance(path, str | os.PathLike | None):
            raise InputError(f"{name} must be a path, not {type(path).__name__}.")
    if templates:
        review = replace(review, templates=Path(templates))
    if previous:
        review = replace(review, previous=Path(previous))
    return make_report(load(data, options, replace(review, scheduler=scheduler)), review)


def make_report(loaded: Loaded, review: Review, progress: pipeline.Progress = pipeline.silent) -> Report:
    earlier = open_earlier(review.previous) if review.previous else None
    result = pipeline.compute(loaded, progress, earlier)
    inputs = [path.absolute() for path in (*loaded.paths, review.path, review.previous) if path]
    return Report(result, choose_dots(loaded.data, result), review.templates, inputs)
