"""The accuracy of point predictions: the formulas, the values of a row, and then the definitions."""

from dataclasses import replace

import numpy as np

from regreport.metrics.definition import MetricDefinition, always, loss
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.questions import Average, Largest, Mean, Ratio, Tally
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.stats.arrays import divide
from regreport.stats.estimates import Scores

_ROUND_OFF = 4 * np.finfo(float).eps  # of the mean size of the actuals


def scaled_mae(rows: ModelRows) -> Scores:
    if not isinstance(rows.divisor, np.ndarray) and rows.divisor == 1:
        return MAE.score(rows)
    return rows.ask(Average(_scaled_error)).log_interval()


def r2(rows: ModelRows) -> Scores:
    return _unexplained(rows).scaled(-1, 1)


def adjusted_r2(rows: ModelRows) -> Scores:
    given = rows.settings.n_features
    given = given.get(rows.forecast.name) if isinstance(given, dict) else given
    count, features = rows.ask(Tally()).astype(np.float64), given or 0
    spare = count - features - 1
    return (
        _unexplained(rows)
        .scaled(-divide(count - 1, spare), 1)
        .noted(spare > 0, f"For training rows, with {features:,} model features; on held-out rows, quote R².")
        .undefined(spare <= 0, f"Undefined: {features:,} model features need at least {features + 2:,} rows.")
        .undefined(np.full(len(count), given is None), "Undefined: needs the model's feature count (--n-features).")
    )


def mape(rows: ModelRows) -> Scores:
    scores, zeros = rows.ask(Average(_percentage)).log_interval(), rows.ask(Tally()) > _nonzero_rows(rows)
    return scores.undefined(zeros, "Undefined: it divides by the actual, which is 0 in some rows.")


def mape_nonzero(rows: ModelRows) -> Scores:
    scores = rows.ask(Average(_percentage, among=_is_nonzero)).log_interval()
    nonzero, every = _nonzero_rows(rows), rows.ask(Tally())
    for used, count in sorted(set(zip(nonzero.tolist(), every.tolist(), strict=True))):
        scores = scores.noted((nonzero == used) & (every == count), f"On {used:,} of {count:,} rows.")
    return scores.undefined(nonzero == 0, "Undefined: every actual is 0.")


def smape(rows: ModelRows) -> Scores:
    return rows.ask(Average(_symmetric_percentage)).log_interval().within(0, 200)


def wape(rows: ModelRows) -> Scores:
    scores = rows.ask(Ratio(_absolute_error, _size)).log_interval().scaled(100)
    return scores.undefined(_nonzero_rows(rows) == 0, "Undefined: every actual is 0.")


def median_ae(rows: ModelRows) -> Scores:
    return rows.groups.median(rows.absolute)


def max_error(rows: ModelRows) -> Scores:
    return Scores.bare(rows.ask(Largest(_absolute_error)))


def bias(rows: ModelRows) -> Scores:
    estimate = rows.ask(Average(_error, skewed=True))
    # A least-squares fit has no bias on its own rows, and should not be given one of 1e-16.
    round_off = np.abs(estimate.value) <= _ROUND_OFF * rows.ask(Mean(_size))
    return replace(estimate, value=np.where(round_off, 0, estimate.value)).interval()


def _nonzero_rows(rows: ModelRows) -> Ints:
    return rows.ask(Tally(_is_nonzero))


def _unexplained(rows: ModelRows) -> Scores:
    scores = rows.ask(Ratio(_squared_error, _squared_deviation)).log_interval()
    constant = rows.ask(Mean(_squared_deviation)) <= (_ROUND_OFF * rows.ask(Mean(_size))) ** 2
    return scores.undefined(constant, "Undefined: the actual is constant, so it has no variance to explain.")


def _absolute_error(rows: ModelRows) -> Floats:
    return rows.absolute


def _error(rows: ModelRows) -> Floats:
    return rows.residual


def _scaled_error(rows: ModelRows) -> Floats:
    return rows.absolute / rows.divisor


def _squared_error(rows: ModelRows) -> Floats:
    return rows.squared


def _squared_log_error(rows: ModelRows) -> Floats:
    gaps = np.log1p(np.maximum(rows.actual, 0)) - np.log1p(np.maximum(rows.predicted, 0))
    return np.where((rows.actual < 0) | (rows.predicted < 0), np.nan, gaps * gaps)


def _squared_deviation(rows: ModelRows) -> Floats:
    return rows.squared_deviation


def _percentage(rows: ModelRows) -> Floats:
    return divide(100 * rows.absolute, np.abs(rows.actual))


def _symmetric_percentage(rows: ModelRows) -> Floats:
    return divide(200 * rows.absolute, np.abs(rows.actual) + np.abs(rows.predicted))


def _size(rows: ModelRows) -> Floats:
    return np.abs(rows.actual)


def _is_nonzero(rows: ModelRows) -> Bools:
    return np.asarray(rows.actual != 0)


MAE = loss(
    "mae",
    "MAE",
    "target",
    "mean |e|",
    _absolute_error,
    best_constant="median",
    compared_if=always,
    outliers="moderate",
    use="Cost grows in step with the miss. The plainest figure to quote.",
)
RMSE = loss(
    "rmse",
    "RMSE",
    "target",
    "√MSE",
    _squared_error,
    root=True,
    best_constant="mean",
    compared_if=always,
    outliers="high",
    use="One large miss costs more than several small ones.",
)
METRICS = (
    MAE,
    loss(
        "mse",
        "MSE",
        "squared",
        "mean e²",
        _squared_error,
        best_constant="mean",
        by_level=False,
        outliers="very high",
        use="For fitting and for splitting error into parts. Quote RMSE instead.",
    ),
    RMSE,
    loss(
        "rmsle",
        "RMSLE",
        "number",
        "√mean (ln(1 + y) − ln(1 + p))²",
        _squared_log_error,
        root=True,
        why_undefined="Undefined: an actual or a prediction is negative.",
        by_level=False,
        outliers="low",
        use="Ratios matter, and some actuals may be 0. It depends on the unit, and favours low predictions.",
    ),
    MetricDefinition(
        "R²",
        "r2",
        "1 − MSE / mean (y − ȳ)²",
        name="r2",
        formula_of=r2,
        better="higher",
        for_the_mean="zero",
        outliers="high",
        use="To compare with predicting the mean, on the same rows only.",
    ),
    MetricDefinition(
        "Adjusted R²",
        "r2",
        "1 − (1 − R²)(n − 1) / (n − k − 1), for k model features",
        name="adjusted_r2",
        formula_of=adjusted_r2,
        better="higher",
        by_level=False,
        for_the_mean="omitted",
        outliers="high",
        use="To compare linear models of different sizes on their training rows.",
    ),
    loss(
        "mape",
        "MAPE",
        "percent",
        "100 · mean |e / y|",
        _percentage,
        formula_of=mape,
        outliers="very high near 0",
        use="Relative error matters and actuals stay well above 0. It favours low predictions.",
    ),
    MetricDefinition(
        "MAPE, non-zero actuals",
        "percent",
        "MAPE over the rows with y ≠ 0",
        name="mape_nonzero",
        formula_of=mape_nonzero,
        better="lower",
        only_if=lambda rows: not rows.actual.all(),
        otherwise="mape",
        by_level=False,
        rests_on=_is_nonzero,
    ),
    loss(
        "smape",
        "SMAPE",
        "percent",
        "100 · mean 2|e| / (|y| + |p|), with 0/0 as 0",
        _symmetric_percentage,
        formula_of=smape,
        by_level=False,
        outliers="low, but erratic near 0",
        use="A convention requires it. It runs from 0 to 200%.",
    ),
    MetricDefinition(
        "WAPE",
        "percent",
        "100 · mean |e| / mean |y|",
        name="wape",
        formula_of=wape,
        better="lower",
        outliers="moderate",
        use="A percentage is wanted and some actuals are 0 or small.",
    ),
    MetricDefinition(
        "Median absolute error",
        "target",
        "median |e|",
        name="median_ae",
        formula_of=median_ae,
        better="lower",
        needs_all_rows=True,
        by_level=False,
        privacy="rounded",
        outliers="none",
        use="To describe the typical row. It says nothing of the worse half.",
    ),
    MetricDefinition(
        "Maximum absolute error",
        "target",
        "max |e|",
        name="max_error",
        formula_of=max_error,
        better="lower",
        by_level=False,
        privacy="withheld",
        outliers="total",
        use="A hard tolerance applies. It grows with the number of rows.",
    ),
    MetricDefinition(
        "Bias",
        "target",
        "mean e",
        name="bias",
        formula_of=bias,
        for_the_mean="zero",
        outliers="moderate",
        use="Totals matter. Misses in opposite directions cancel.",
    ),
    loss(
        "scaled_mae",
        "Scaled MAE",
        "target",
        "mean |e| / s, with s the error scale that the models share, divided by its mean",
        _scaled_error,
        formula_of=scaled_mae,
        by_level=False,
        by_sample=False,
        best_constant="median",
        compared_if=lambda rows: isinstance(rows.divisor, np.ndarray),
        outliers="moderate",
        use="Rows or series differ much in size, and each should count alike.",
    ),
)
