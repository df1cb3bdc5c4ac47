"""What a correction would gain in a loss other than RMSE. No formula gives that, so the correction is tried."""

from collections.abc import Iterator

import numpy as np

from regreport.checks.case import Case
from regreport.metrics.loss import Loss
from regreport.schema.predictions import Floats, Ints
from regreport.stats import hashing
from regreport.stats.groups import Groups
from regreport.stats.searches import least_among
from regreport.stats.splines import solver

MOST_ROWS = 40_000  # of more, so many are drawn
FOLDS = 5
PRIOR_ROWS = 10  # a level's mean is shrunk as if it had so many more rows without a slope
STEPS = np.append(0, np.geomspace(0.004, 4, 8))  # the mean moves that are tried first, in usual errors
SPARED_SHARES = (0.5, 0.8)  # any move off a tie costs, so the rows that would move least are also tried unmoved
FITTED_NUMBERS = 2  # to the very rows that the gain is measured on
_FOLD_SEED = 211


def of_a_pattern(case: Case, groups: Groups, bases: list[Floats | None], values: Floats) -> float:
    """For the best of some fits of the values to the groups; None is each group's own mean."""
    rows = case.sample(MOST_ROWS)
    units = groups.dependence.groupings
    keys = hashing.unit_keys(units[0], case.keys)[rows] if units else case.keys[rows]
    folds = (hashing.uniform(keys, _FOLD_SEED) * FOLDS).astype(np.intp) % FOLDS
    assert groups.codes is not None
    codes, weight = groups.codes[rows], groups.weight[rows]
    totals, weights = (
        np.bincount(folds * groups.count + codes, terms, FOLDS * groups.count).reshape(FOLDS, -1)
        for terms in (weight * values[rows], weight)
    )
    # Each row is corrected by a fit to the other folds.
    totals, weights = totals.sum(axis=0) - totals, (weights.sum(axis=0) - weights).clip(0)
    gains = []
    for basis in bases:
        fits = totals / (weights + PRIOR_ROWS)
        if basis is not None:
            fits = np.array([basis @ (solver(basis, w) @ t) for t, w in zip(totals, weights, strict=True)])
            fits = fits.clip(values.min(), values.max())
        gains.append(of_a_fit(case, rows, fits[folds, codes] * (weight > 0)))
    return max(gains)


def of_a_fit(case: Case, rows: Ints, fitted: Floats, *, with_bias: bool = False) -> float:
    """From moving these rows' predictions as the signal was foretold by a fit to other rows."""
    loss, start = case.loss.take(rows), case.corrected_predictions[rows]
    before = least = loss.mean_at(start)
    for carrier in _carriers(case, rows):
        for direction in _directions(case, fitted):
            moves = [carrier * direction]
            if with_bias and direction is fitted:
                moves = [moves[0], carrier, -carrier, moves[0]]
            predicted = start
            for move in moves:
                step, value = best_step(loss, predicted, move)
                predicted, least = predicted + step * move, min(least, value)
    if not before > 0:
        return 0.0
    saved = 1 - least / before - 2 * FITTED_NUMBERS / len(rows)  # Mallows' correction
    kept = case.kept.weight @ np.nan_to_num(case.loss.at(case.corrected_predictions))
    return as_a_gain(case, float(max(saved, 0) * kept / (case.data.weight @ case.loss.at(case.forecast.centre))))


def as_a_gain(case: Case, saved: float) -> float:
    """From a share of the sum of the rows' losses."""
    return float(1 - np.sqrt(1 - saved)) if case.loss.metric.root else saved


def best_step(loss: Loss, predicted: Floats, move: Floats) -> tuple[float, float]:
    """The multiple of the move, from 0 up, that leaves the least loss; and that loss."""
    size = float(np.abs(move[move != 0]).mean()) if move.any() else np.inf
    return least_among(lambda step: loss.mean_at(predicted + step * move), STEPS * loss.usual_error / size)


def _carriers(case: Case, rows: Ints) -> Iterator[Floats]:
    """What a correction may be in proportion to."""
    yield case.scale.divisor[rows]
    if case.scale.kind != "relative" or case.scale.floor:
        yield np.abs(case.forecast.centre[rows])


def _directions(case: Case, fitted: Floats) -> Iterator[Floats]:
    yield fitted
    if case.slopes and case.slopes.has_many_ties:
        for least in np.quantile(np.abs(fitted), SPARED_SHARES):
            yield np.where(np.abs(fitted) > least, fitted, 0.0)
