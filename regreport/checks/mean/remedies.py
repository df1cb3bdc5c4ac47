"""Which change to the model to advise for a curve or an interaction. The usual two are tried on some of the rows."""

from collections.abc import Callable

import numpy as np

from regreport.checks.case import Case
from regreport.checks.examined import Numeric
from regreport.checks.mean import headroom, pocket
from regreport.schema.findings import Remedies
from regreport.schema.predictions import Floats, Ints
from regreport.stats import hashing
from regreport.stats.splines import inverse

MOST_ROWS = 4000
ROWS_PER_TERM = 5
KNOTS = (0.1, 0.35, 0.65, 0.9)  # quantiles
FOLDS = 3
ITERATIONS = 8
STRAIGHT = 1e-4  # of the predictions' variance: what a linear model's leave, once rounded
BENT = 0.15  # of what straight lines leave of the predictions: the share that splines must explain
NEARLY = 0.9  # of the splines' gain: enough for a log link, which is the smaller change


def try_remedies(case: Case) -> Remedies:
    rows = case.sample(MOST_ROWS)
    actual, predicted, weight = case.data.actual[rows], case.forecast.centre[rows], case.kept.weight[rows]
    lines, bends = _terms(case, rows)
    if len(rows) < ROWS_PER_TERM * (lines.shape[1] + bends.shape[1] + len(KNOTS)) or not np.ptp(predicted):
        return Remedies()
    on_each_scale = [predicted, np.log(predicted)] if predicted.min() > 0 else [predicted]
    is_bent = all(_bends(values, lines, bends) for values in on_each_scale)
    if actual.min() < 0 or not actual.any():
        return Remedies(is_bent)
    # The prediction stands for the model's columns that were not examined.
    folds, own = (hashing.uniform(case.keys[rows], 1) * FOLDS).astype(np.intp), _standard(predicted)
    lines, bends = np.column_stack([lines, own]), bends if bends.size else _hinges(own)

    def gain(fit: Callable[[Floats, Floats, Floats], Floats], terms: Floats) -> float:
        refitted = np.empty(len(rows))
        for fold in np.unique(folds):
            refitted[folds == fold] = fit(terms, actual, weight * (folds != fold))[folds == fold]
        after, before = (weight @ (actual - values) ** 2 for values in (refitted.clip(max=actual.max()), predicted))
        return float(1 - np.sqrt(after / before))

    log_link, splines = gain(_log_link, lines), gain(_least_squares, np.hstack([lines, bends]))
    # What straight lines gain comes from a column that the model lacks, which either refit would add.
    straight = max(0.0, gain(_least_squares, lines))
    if log_link - straight < max(NEARLY * (splines - straight), case.settings.thresholds.headroom_gain):
        return Remedies(is_bent)
    return Remedies(is_bent, (log_link, splines))


def _terms(case: Case, rows: Ints) -> tuple[Floats, Floats]:
    """Those of a linear model of the examined columns, and those that splines add."""
    lines: list[Floats] = [np.ones((len(rows), 1))]
    bends = [np.empty((len(rows), 0))]
    for column in pocket.searched(case):
        if not isinstance(column, Numeric):
            lines.append(headroom.design(column, rows).numbers.astype(np.float64))
        elif column.role != "prediction" and not (missing := np.isnan(column.bins.values[rows])).all():
            values = _standard(np.nan_to_num(column.bins.values[rows], nan=float(np.nanmean(column.bins.values[rows]))))
            lines.append(np.column_stack([values, missing] if missing.any() else [values]))
            bends.append(_hinges(values))
    return np.hstack(lines), np.hstack(bends)


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1.0))


def _hinges(values: Floats) -> Floats:
    knots = np.unique(np.quantile(values, KNOTS, method="nearest"))
    return np.asarray(np.maximum(values[:, None] - knots[(knots > values.min()) & (knots < values.max())], 0))


def _bends(values: Floats, lines: Floats, bends: Floats) -> bool:
    straight, curved = (
        ((values - _least_squares(terms, values, np.ones(len(values)))) ** 2).sum() / (len(values) - terms.shape[1])
        for terms in (lines, np.hstack([lines, bends]))
    )
    return bool(straight > STRAIGHT * values.var() and curved < (1 - BENT) * straight)


def _least_squares(terms: Floats, target: Floats, weight: Floats) -> Floats:
    weighted = terms.T * weight
    return np.asarray(terms @ (inverse(weighted @ terms) @ (weighted @ target)))


def _log_link(terms: Floats, target: Floats, weight: Floats) -> Floats:
    """Quasi-Poisson regression, by iteratively reweighted least squares."""
    mean, top = (target + target.mean()) / 2, np.log(target.max())
    for _ in range(ITERATIONS):
        mean = np.exp(_least_squares(terms, np.log(mean) + target / mean - 1, weight * mean).clip(top - 20, top + 1))
    return np.asarray(mean)
