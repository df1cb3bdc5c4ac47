"""Which change to the model to advise for a curve or an interaction. The usual two are tried on some of the rows."""

from collections.abc import Callable, Iterable

import numpy as np

from regreport.checks.case import Case
from regreport.checks.examined import Numeric
from regreport.checks.mean import headroom, pocket
from regreport.schema.findings import LogLink, Remedies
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
ADDITIVE = 0.01  # of their variance: what splines leave of a model that adds up one term for each column
CLEARLY = 2  # times as well as the predictions, splines must fit their logarithms, for the model to have a log link
NEARLY = 0.9  # of the gain with splines: enough for a log link alone, which is the smaller change


def try_remedies(case: Case) -> Remedies:
    rows = case.sample(MOST_ROWS)
    predicted, (lines, bends) = case.forecast.centre[rows], _terms(case, rows)
    terms = lines.shape[1] + sum(own.shape[1] for own in bends.values()) + len(KNOTS)
    if len(rows) < ROWS_PER_TERM * terms or not np.ptp(predicted):
        return Remedies()

    def misfit(values: Floats, columns: Iterable[str]) -> float:
        """The share of their variance that is left by a linear model with splines in these columns."""
        design = np.hstack([lines, *(bends[name] for name in columns)])
        left = values - _least_squares(design, values, np.ones(len(rows)))
        return float(left @ left / (len(rows) - design.shape[1]) / values.var())

    has_a_log_link = predicted.min() > 0 and (
        case.settings.log_target is not None or misfit(np.log(predicted), bends) < misfit(predicted, bends) / CLEARLY
    )
    values = np.log(predicted) if has_a_log_link else predicted
    straight, curved = misfit(values, []), misfit(values, bends)
    is_bent = straight > STRAIGHT and curved < (1 - BENT) * straight
    straight_in = []
    if is_bent and curved < ADDITIVE:
        straight_in = [
            name for name in bends if misfit(values, filter(name.__ne__, bends)) < curved / (1 - BENT) + STRAIGHT
        ]
    log_link = None if has_a_log_link else _try_a_log_link(case, rows, lines, list(bends.values()))
    return Remedies(is_bent, straight_in, log_link)


def _try_a_log_link(case: Case, rows: Ints, lines: Floats, bends: list[Floats]) -> LogLink | None:
    """Against splines alone, on rows that neither was fitted to."""
    actual, predicted, weight = case.data.actual[rows], case.forecast.centre[rows], case.kept.weight[rows]
    if actual.min() < 0 or not actual.any():
        return None
    # The prediction stands for the model's columns that were not examined.
    folds, own = (hashing.uniform(case.keys[rows], 1) * FOLDS).astype(np.intp), _standard(predicted)
    lines = np.column_stack([lines, own])
    curves = np.hstack([lines, *(bends or [_hinges(own)])])

    def gain(fit: Callable[[Floats, Floats, Floats], Floats], terms: Floats) -> float:
        refitted = np.empty(len(rows))
        for fold in np.unique(folds):
            refitted[folds == fold] = fit(terms, actual, weight * (folds != fold))[folds == fold]
        after, before = (weight @ (actual - values) ** 2 for values in (refitted.clip(max=actual.max()), predicted))
        return float(1 - np.sqrt(after / before))

    alone, with_splines = gain(_log_link, lines), gain(_log_link, curves)
    # What straight lines gain comes from a column that the model lacks, which any refit would add.
    least, straight = case.settings.thresholds.headroom_gain, max(0.0, gain(_least_squares, lines))
    splines = gain(_least_squares, curves)
    if alone - straight >= max(NEARLY * (max(splines, with_splines) - straight), least):
        return LogLink(alone, splines, needs_splines=False)
    if with_splines - max(splines, straight) >= least:
        return LogLink(with_splines, splines, needs_splines=True)
    return None


def _terms(case: Case, rows: Ints) -> tuple[Floats, dict[str, Floats]]:
    """Those of a linear model of the examined columns, and those that a spline in each adds."""
    lines: list[Floats] = [np.ones((len(rows), 1))]
    bends = {}
    for column in pocket.searched(case):
        if not isinstance(column, Numeric):
            lines.append(headroom.design(column, rows).numbers.astype(np.float64))
        elif column.role != "prediction" and not (missing := np.isnan(given := column.bins.values[rows])).all():
            values = _standard(np.where(missing, np.nanmean(given), given))
            lines.append(np.column_stack([values, missing] if missing.any() else [values]))
            bends[column.name] = _hinges(values)
    return np.hstack(lines), bends


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1.0))


def _hinges(values: Floats) -> Floats:
    knots = np.unique(np.quantile(values, KNOTS, method="nearest"))
    return np.asarray(np.maximum(values[:, None] - knots[(knots > values.min()) & (knots < values.max())], 0))


def _least_squares(terms: Floats, target: Floats, weight: Floats) -> Floats:
    weighted = terms.T * weight
    return np.asarray(terms @ (inverse(weighted @ terms) @ (weighted @ target)))


def _log_link(terms: Floats, target: Floats, weight: Floats) -> Floats:
    """Quasi-Poisson regression, by iteratively reweighted least squares."""
    mean, top = (target + target.mean()) / 2, np.log(target.max())
    for _ in range(ITERATIONS):
        mean = np.exp(_least_squares(terms, np.log(mean) + target / mean - 1, weight * mean).clip(top - 20, top + 1))
    return np.asarray(mean)
