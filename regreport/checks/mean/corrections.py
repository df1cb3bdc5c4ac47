"""Fitting a pattern in the mean: to take it out, and to estimate what that would gain."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regreport.checks.case import Case
from regreport.checks.examined import Column, Grouped, Numeric, Region
from regreport.checks.mean import loss_gains
from regreport.checks.mean.curves import spline_for
from regreport.schema.predictions import Floats, Ints
from regreport.stats import variance
from regreport.stats.arrays import divide
from regreport.stats.groups import Groups
from regreport.stats.splines import Spline, knot_count, polynomial, solver

FINER = 2  # a correction has this many times the knots of the test, so that none of the pattern is left
MOST_LEVERAGE = 0.25
PRIOR_ROWS = 2  # a level's mean is shrunk as if it had so many more rows without an error
DIGITS = range(2, 7)  # a correction is stated in the fewest of these significant digits
ROUNDING_COST = 0.002  # that lose no more than this of its gain


@dataclass(frozen=True)
class Correction:
    """Every prediction is multiplied by 1 + `step`, or else has `step` added. It is exact in so many `digits`."""

    is_factor: bool
    step: float
    digits: int


def along(case: Case, column: Column, *, straight: bool = False) -> Floats:
    """The signal's pattern along a column, in each row."""
    totals, weights = case.signal.sums[column].total, column.groups.total
    if isinstance(column, Grouped):
        return (totals / (weights + PRIOR_ROWS))[column.codes]
    if straight:
        line = polynomial(column.bins, 1)
        return np.asarray(line @ (solver(line, weights) @ totals))[column.codes]
    spline = Spline.over(column.bins, FINER * knot_count(column.bins.known), even=column.role == "time")
    return spline.per_row(solver(spline.basis(), weights) @ totals)


def by_codes(case: Case, codes: Ints) -> Floats:
    groups = case.kept.by(codes, int(codes.max()) + 1)
    return groups.mean(case.signal.values)[codes]


def codes_of(regions: list[Region]) -> Ints:
    """0 outside the regions, and from 1 within each."""
    numbered = [number * rows for number, region in enumerate(regions, 1) if (rows := region.rows()) is not None]
    return np.asarray(np.sum(numbered, axis=0))


def groups_of(case: Case, regions: list[Region]) -> Groups:
    """A group for each region. The rows outside them weigh nothing."""
    codes = codes_of(regions)
    return case.kept.by(codes, len(regions) + 1).weighted(codes > 0)


def without_bias(case: Case, columns: list[Column]) -> Case:
    """With an amount added to every prediction, or with a factor, whichever fits better."""
    if not case.slopes:
        return case.corrected(_overall(case)[1], columns)
    if not (found := of_the_bias(case)):
        return case
    by, predicted = found[0], case.forecast.centre
    return case.by_slopes_at(predicted + by.step * (predicted if by.is_factor else 1), case.signal.reference)


def _overall(case: Case) -> tuple[bool, Floats]:
    """Whether it is a factor, and its fit."""
    fits = []
    for is_factor, carrier in ((False, 1 / case.scale.divisor), (True, case.forecast.centre / case.scale.divisor)):
        fits.append((is_factor, carrier * divide(case.kept.mean(case.scaled), case.kept.mean(carrier))))
    return min(fits, key=lambda fit: float(case.kept.mean((case.scaled - fit[1]) ** 2)[0]))


def of_the_bias(case: Case) -> tuple[Correction, float] | None:
    """The best amount or factor, rounded, and the share by which it would cut the loss of all rows.

    None if it would not lower the loss, or would deepen the bias, as when small and large rows lean opposite ways.
    """
    if not case.in_rmse:
        return _for_the_loss(case)
    is_factor, fit = _overall(case)
    carrier = case.forecast.centre if is_factor else np.ones(len(case.data))
    if not fit.any():
        return None
    groups, needed = case.kept.weighted(carrier * carrier), divide(case.residual, carrier)
    best, gain = float(groups.mean(needed)[0]), _share_of_rmse(case, _saved(groups, needed, 0.0, None))
    if best * case.kept.mean(carrier)[0] * case.kept.mean(case.residual)[0] <= 0:
        return None

    def gained(step: float) -> float:
        squares = (case.data.weight @ errors**2 for errors in (case.residual - step * carrier, case.residual))
        return float(1 - np.sqrt(np.divide(*squares)))

    return _rounded(is_factor, best, gain, gained)


def _for_the_loss(case: Case) -> tuple[Correction, float] | None:
    """The amount or the factor, in the direction of the bias, that leaves less of the loss."""
    rows, predicted = case.sample(loss_gains.MOST_ROWS), case.forecast.centre
    signal = case.slopes.nearest_zero(case.kept) if case.slopes else case.scaled
    fewer, side, found = case.loss.take(rows), np.sign(case.kept.mean(signal)[0]), []
    for is_factor, carrier in ((False, np.ones(len(predicted))), (True, predicted)):
        way = side * np.sign(carrier[rows].mean())
        step, least = loss_gains.best_step(fewer, predicted[rows], way * carrier[rows])
        found.append((least, is_factor, float(way * step), carrier))
    _, is_factor, best, carrier = min(found, key=lambda fit: fit[0])
    before = case.loss.score(predicted, case.everyone)

    def gained(step: float) -> float:
        return 1 - case.loss.score(predicted + step * carrier, case.everyone) / before

    return _rounded(is_factor, best, max(0, gained(best) - 2 / len(rows)), gained) if best and before else None


def _rounded(
    is_factor: bool, best: float, gain: float, gained: Callable[[float], float]
) -> tuple[Correction, float] | None:
    steps = [Correction(is_factor, float(f"{best:.{digits}g}"), digits) for digits in DIGITS]
    enough = gained(best) - ROUNDING_COST
    correction = next((rounded for rounded in steps if gained(rounded.step) >= enough), steps[-1])
    seen = gained(correction.step)
    return (correction, min(gain, seen)) if seen > 0 else None


def gain_along(case: Case, column: Column, *, straight: bool, with_bias: bool) -> float:
    bases: list[Floats | None] = [None]
    if isinstance(column, Numeric):
        bases = [polynomial(column.bins, 1)] if straight else [polynomial(column.bins, 2), spline_for(column).basis()]
    groups = column.groups
    if column.role == "time":  # blocks of time would count the drift itself as noise
        groups = groups.under(groups.dependence.without_time())
    return gain_in(case, groups, bases, with_bias=with_bias)


def gain_in(case: Case, groups: Groups, bases: list[Floats | None], *, with_bias: bool) -> float:
    """The fall in the loss from the best of some fits to the groups; None is each group's own mean.

    The fit leaves the overall bias alone, unless `with_bias`. A loss's slopes are never centred, since that would move
    rows off their ties: a bias that is a finding has been taken out of their case already.
    """
    if not case.in_rmse:
        offset = case.signal.mean if with_bias or case.slopes else 0.0
        return loss_gains.of_a_pattern(case, groups, bases, case.signal.values + offset)
    errors, biases = case.signal.values + case.signal.mean, [case.signal.mean]
    if case.scale.kind != "absolute":  # the correction is on the error scale, and RMSE is not
        groups, weight = groups.weighted(case.scale.divisor**2), case.kept.weight * case.scale.divisor**2
        # A few tiny predictions can set the mean on that scale. Leaving so much in every large one would undo the gain.
        biases.append(float(np.average(errors, weights=weight)))
    offsets = [0.0] if with_bias else biases
    return _share_of_rmse(case, max(_saved(groups, errors, offset, basis) for offset in offsets for basis in bases))


def _saved(groups: Groups, errors: Floats, offset: float, basis: Floats | None) -> float:
    """The squared error that a fit to `errors - offset` would save on new rows.

    The fit is shrunk by the share of it that is noise (James and Stein, 1961), and what it seems to save on its own
    rows is cut by twice that noise (Mallows, 1973). Noise is the sandwich's, so a lone large miss saves nothing.
    """
    sums, weights = groups.sums(errors - offset), groups.total
    if basis is None:
        fitted, pull = divide(sums.total, weights), divide(1.0, weights)
    else:
        solve = solver(basis, weights)
        fitted, pull = basis @ (solve @ sums.total), (basis * solve.T).sum(axis=1)
    # Where a few rows set the fit, their residuals about it show nothing, so their whole size counts as noise.
    leverage = pull * divide(sums.weights.squares, weights)
    steady = leverage < MOST_LEVERAGE
    left, widening = sums.minus(fitted * steady), 1 / np.sqrt(1 - leverage * steady)
    if basis is None:
        noise = float((variance.of_totals(left) * widening**2) @ pull)
    else:
        covariance = variance.of_scores(left, solve.T * widening[:, None])
        noise = float(np.trace(covariance @ (basis.T @ (basis * weights[:, None]))))
    seen = float(fitted @ sums.total)
    if seen <= noise:
        return 0.0
    shrink = 1 - noise / seen
    return shrink * (seen - noise) + 2 * shrink * offset * float(fitted @ weights)


def _share_of_rmse(case: Case, saved: float) -> float:
    whole = float((case.data.weight * case.residual) @ case.residual)
    return float(1 - np.sqrt(1 - np.clip(saved / whole, 0, 1)))
