"""The accuracy of point predictions: each metric, and then the terms that they sum."""

from dataclasses import replace

import numpy as np

from regreport.metrics.model_rows import Sample
from regreport.metrics.questions import Average, Largest, Mean, Ratio, Tally
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.stats.arrays import divide
from regreport.stats.estimates import Scores

_ROUND_OFF = 4 * np.finfo(float).eps  # of the mean size of the actuals


def mae(s: Sample) -> Scores:
    return s.ask(Average(absolute_error)).log_interval()


def scaled_mae(s: Sample) -> Scores:
    if not isinstance(s.divisor, np.ndarray) and s.divisor == 1:
        return mae(s)
    return s.ask(Average(_scaled_error)).log_interval()


def mse(s: Sample) -> Scores:
    return s.ask(Average(_squared_error)).log_interval()


def rmse(s: Sample) -> Scores:
    return root(mse(s))


def rmsle(s: Sample) -> Scores:
    scores = root(s.ask(Average(_squared_log_error)).log_interval())
    return scores.undefined(s.ask(Tally(_is_negative)) > 0, "Undefined: an actual or a prediction is negative.")


def r2(s: Sample) -> Scores:
    return _unexplained(s).scaled(-1, 1)


def adjusted_r2(s: Sample) -> Scores:
    rows, features = s.ask(Tally()).astype(np.float64), s.n_features or 0
    spare = rows - features - 1
    return (
        _unexplained(s)
        .scaled(-divide(rows - 1, spare), 1)
        .noted(spare > 0, f"For training rows, with {features:,} model features; on held-out rows, quote R².")
        .undefined(spare <= 0, f"Undefined: {features:,} model features need at least {features + 2:,} rows.")
        .undefined(
            np.full(len(rows), s.n_features is None), "Undefined: needs the model's feature count (--n-features)."
        )
    )


def mape(s: Sample) -> Scores:
    scores, zeros = s.ask(Average(_percentage)).log_interval(), s.ask(Tally()) > nonzero_rows(s)
    return scores.undefined(zeros, "Undefined: it divides by the actual, which is 0 in some rows.")


def mape_nonzero(s: Sample) -> Scores:
    scores = s.ask(Average(_percentage, among=_is_nonzero)).log_interval()
    nonzero, every = nonzero_rows(s), s.ask(Tally())
    for used, rows in sorted(set(zip(nonzero.tolist(), every.tolist(), strict=True))):
        scores = scores.noted((nonzero == used) & (every == rows), f"On {used:,} of {rows:,} rows.")
    return scores.undefined(nonzero == 0, "Undefined: every actual is 0.")


def smape(s: Sample) -> Scores:
    return s.ask(Average(_symmetric_percentage)).log_interval().within(0, 200)


def wape(s: Sample) -> Scores:
    scores = s.ask(Ratio(absolute_error, _size)).log_interval().scaled(100)
    return scores.undefined(nonzero_rows(s) == 0, "Undefined: every actual is 0.")


def median_ae(s: Sample) -> Scores:
    return s.groups.median(s.absolute)


def max_error(s: Sample) -> Scores:
    return Scores.bare(s.ask(Largest(absolute_error)))


def bias(s: Sample) -> Scores:
    estimate = s.ask(Average(_error, skewed=True))
    # A least-squares fit has no bias on its own rows, and should not be given one of 1e-16.
    round_off = np.abs(estimate.value) <= _ROUND_OFF * s.ask(Mean(_size))
    return replace(estimate, value=np.where(round_off, 0, estimate.value)).interval()


def nonzero_rows(s: Sample) -> Ints:
    return s.ask(Tally(_is_nonzero))


def root(squared: Scores) -> Scores:
    return Scores(np.sqrt(squared.value), np.sqrt(squared.low), np.sqrt(squared.high))


def _unexplained(s: Sample) -> Scores:
    scores = s.ask(Ratio(_squared_error, _squared_deviation)).log_interval()
    constant = s.ask(Mean(_squared_deviation)) <= (_ROUND_OFF * s.ask(Mean(_size))) ** 2
    return scores.undefined(constant, "Undefined: the actual is constant, so it has no variance to explain.")


def absolute_error(s: Sample) -> Floats:
    return s.absolute


def _error(s: Sample) -> Floats:
    return s.residual


def _scaled_error(s: Sample) -> Floats:
    return s.absolute / s.divisor


def _squared_error(s: Sample) -> Floats:
    return s.squared


def _squared_log_error(s: Sample) -> Floats:
    gaps = np.log1p(np.maximum(s.actual, 0)) - np.log1p(np.maximum(s.predicted, 0))
    return np.asarray(gaps * gaps)


def _squared_deviation(s: Sample) -> Floats:
    return s.squared_deviation


def _percentage(s: Sample) -> Floats:
    return divide(100 * s.absolute, np.abs(s.actual))


def _symmetric_percentage(s: Sample) -> Floats:
    return divide(200 * s.absolute, np.abs(s.actual) + np.abs(s.predicted))


def _size(s: Sample) -> Floats:
    return np.abs(s.actual)


def _is_negative(s: Sample) -> Bools:
    return (s.actual < 0) | (s.predicted < 0)


def _is_nonzero(s: Sample) -> Bools:
    return np.asarray(s.actual != 0)
