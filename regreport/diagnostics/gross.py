"""Which misses are gross errors, rather than the far end of a long tail or part of a pattern."""

from collections.abc import Iterable

import numpy as np

from regreport.predictions import Bools, Floats, Ints
from regreport.stats.groups import Groups

MIN_ROWS = 15
LEAST_SPREADS = 6  # nothing nearer is gross
EXTREME_SPREADS = 20
MOST_SHARE = 0.05
DOMINANT_SHARE = 0.1  # of the squared error, for one row
DOMINANT_ROWS = 50  # together they must outweigh this many average rows
EXPECTED_SHARE = 0.02  # the tail may account for this share of the rows that are called gross


def find_gross(
    spreads: Floats, residual: Floats, informative: Bools, groups: Groups, partitions: Iterable[Ints], harmless: float
) -> Bools:
    """`spreads` is each miss in local standard deviations; `harmless` is a shift of the mean too small to mislead."""
    gross = np.zeros(len(spreads), dtype=bool)
    if informative.sum() < MIN_ROWS or spreads.max() < LEAST_SPREADS:
        return gross
    gross = informative & (spreads >= _beyond_the_tail(spreads[informative]))
    # The far end of a continuous tail can still drown every test. It may go if the mean stays where it was.
    extreme = gross | (spreads >= EXTREME_SPREADS)
    if (
        informative.all()
        and extreme.mean() <= MOST_SHARE
        and abs(groups.mean(residual * (extreme & ~gross))[0]) <= harmless
    ):
        gross = extreme
    if informative.all():
        gross = gross | _dominant(spreads, groups.weight * residual * residual)
    for codes in partitions:
        if gross.any():
            flagged, rows = np.bincount(codes[gross], minlength=codes.max() + 1), np.bincount(codes)
            # A level or a range that is off as a whole is a pattern, for the other checks to name.
            gross &= ~((flagged >= 5) & (flagged >= rows / 2))[codes]
    return gross & (not _is_priced_in(gross, residual, groups))


def _dominant(spreads: Floats, squares: Floats) -> Bools:
    """A few rows that are the RMSE, whatever the tail. Leaving one out moves the mean by under a standard error."""
    dominant = (spreads >= LEAST_SPREADS) & (squares >= DOMINANT_SHARE * squares.sum())
    return np.asarray(dominant & (squares[dominant].sum() >= DOMINANT_ROWS * squares.mean()))


def _beyond_the_tail(spreads: Floats) -> float:
    """The smallest miss that a Pareto tail, fitted to the misses just below it, cannot account for."""
    most, fitted = max(1, int(MOST_SHARE * len(spreads))), int(np.clip(len(spreads) // 20, 8, 500))
    top = np.sort(spreads)[::-1][: most + fitted + 1]
    logs = np.log(np.maximum(top, 0.5))
    k = np.arange(1, most + 1)
    sums = np.append(0, np.cumsum(logs))
    index = np.maximum((sums[k + fitted] - sums[k]) / fitted - logs[k + fitted], 0.1)  # Hill's estimate
    expected = fitted * (1 + (logs[k - 1] - logs[k + fitted]) / (fitted * index)) ** -float(fitted)
    beyond = (expected <= EXPECTED_SHARE * k) & (top[:most] >= LEAST_SPREADS) & (top[:most] > top[1 : most + 1])
    return float(top[:most][beyond][-1]) if beyond.any() else np.inf


def _is_priced_in(gross: Bools, residual: Floats, groups: Groups) -> bool:
    """Rare large losses that the predictions allow for: without them, the model would only seem biased."""
    if gross.sum() < 5 or abs(np.sign(residual[gross]).mean()) < 1:
        return False
    whole, rest = groups.average(residual), groups.only(~gross).average(residual)
    opposite = rest.value[0] * residual[gross][0] < 0 and rest.p_value()[0] < 0.001
    return bool(opposite and whole.p_value()[0] > 0.001 and abs(whole.value[0]) < 2 * abs(rest.value[0]))
