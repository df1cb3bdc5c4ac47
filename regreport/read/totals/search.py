"""Which rows to suspect of summing up others: those that look different, and those whose numbers give them away."""

from collections.abc import Iterator

import numpy as np

from regreport.read.totals.arithmetic import DEEPEST_NESTING, EDGE_ROWS, NO_MATCH, SHORTEST_RUN, Fits, Runs, fit
from regreport.schema.predictions import Bools, Floats, Ints

# How seldom luck may give the fit: over all rows of a table, for rows that look different, and for rows called totals.
UNMARKED_CHANCE = 1e-4
MARKED_CHANCE = 0.01
WORDED_CHANCE = 0.05
LEAST_SHARE_FITTING = 2 / 3  # of the rows that look alike; subtotals come as a set
CLEAR_LEAD = 15  # stand-ins that fail to fit, beyond twice the marked rows that fail
RUNS_TRIED = 30  # for each row: sums, means and counts of several runs, above and below
FIRST_WINDOW, LARGEST_WINDOW = 64, 2**16  # rows that are sieved at once
NEAR_TOP_ROWS = 10_000


def marked(values: Floats, mark: Bools, digit: Floats, *, worded: bool) -> Fits | None:
    """The fits of the marked rows, if as a set they fit beyond chance."""
    complete = ~np.isnan(values[:, mark]).any(axis=0)
    if not complete.any() or mark.sum() > max(len(mark) / 2, min(EDGE_ROWS, len(mark) - 2)):
        return None
    fits = fit(values, mark, digit)
    # Rows that follow each other, such as a total and a mean, count as one.
    blocks = np.flatnonzero(np.diff(np.cumsum(~mark)[fits.rows[complete]], prepend=-1))
    best = np.minimum.reduceat(fits.chance[complete], blocks) * np.diff(blocks, append=complete.sum())
    hits, misses = best[best != NO_MATCH], int((best == NO_MATCH).sum())
    if len(hits) < LEAST_SHARE_FITTING * len(best):
        return None
    # Each row that does not fit multiplies the ways in which the others could have been picked.
    log_chance = np.log(np.clip(hits, 1e-300, 1)).sum() + misses * np.log(len(best))
    # A row of ordinary size could have fitted any of the runs; one beyond all the others, only a long run's sum.
    sizes = np.nan_to_num(np.abs(values))
    beyond = (sizes[:, fits.rows[fits.chance < 1]] > sizes[:, ~mark].max(axis=1, keepdims=True)).all(axis=0)
    if not beyond.any():
        log_chance += np.log(RUNS_TRIED)
    if log_chance >= np.log(WORDED_CHANCE if worded else MARKED_CHANCE):
        return None
    if len(best) > 1:
        # Over many rows, small errors in those chances add up. So ordinary rows are tried in the same places.
        others, stand_ins = np.flatnonzero(~mark)[::-1], values.copy()
        stand_ins[:, mark] = values[:, others[np.linspace(0, len(others) - 1, mark.sum(), dtype=int)]]
        lucky = np.minimum.reduceat(fit(stand_ins, mark, digit).chance[complete], blocks) != NO_MATCH
        if (~lucky).sum() - 2 * misses < min(len(best) / 3, CLEAR_LEAD):
            return None
    return fits


def first_summary(runs: Runs) -> tuple[Fits | None, bool]:
    """The first row that sums up all above it beyond chance, and whether any fit at all makes labels worth a look."""
    rows, hint = runs.values.shape[1], False
    for found in _fitting(runs, range(2)):  # a grand total may come first
        to_end = rows - found.rows
        hint |= bool(((found.rows < NEAR_TOP_ROWS) | (to_end <= EDGE_ROWS)).any())
        tries = np.where(to_end <= EDGE_ROWS, to_end, rows)  # the end is the first place to look
        sure = (found.chance * tries < UNMARKED_CHANCE) & (found.rows - found.first >= SHORTEST_RUN)
        if sure.any():
            return found.where(np.flatnonzero(sure)[:1]), True
    return None, hint


def chain(runs: Runs, first: Fits) -> Ints:
    """The first summary and each that follows it, with the rows that had to be passed over between them."""
    rows = runs.values.shape[1]
    suspects = [*range(first.first[0]), int(first.rows[0])]
    while following := _next_summary(runs, suspects[-1] + 1):
        suspects += [*range(suspects[-1] + 1, following.first[0]), int(following.rows[0])]
    if rows - suspects[-1] <= min(EDGE_ROWS, rows / 2):
        suspects += range(suspects[-1] + 1, rows)
    return np.array(suspects)


def _next_summary(runs: Runs, after: int) -> Fits | None:
    """Outer subtotals may lie between a subtotal and the next run. One subtotal makes the next as likely as a mark."""
    for found in _fitting(runs, range(after, after + DEEPEST_NESTING)):
        sure = found.chance * (found.rows - found.first) < MARKED_CHANCE
        if sure.any():
            return found.where(np.flatnonzero(sure)[:1])
    return None


def _fitting(runs: Runs, starts: range) -> Iterator[Fits]:
    """Window by window, the rows that fit a run of two or more rows from one of the starts up to them."""
    rows, first, size = runs.values.shape[1], 0, FIRST_WINDOW
    while (first := max(first, starts[0])) < rows:
        stop = min(first + size, rows)
        for start in starts:
            if start + 2 < stop and len(near := runs.may_close(start, max(first, start + 2), stop)):
                low = np.full(len(near), start)
                found = Fits(near, runs.chance(runs.values[:, near], low, near), low, near - 1)
                yield found.where(found.chance != NO_MATCH)
        first, size = stop, min(4 * size, LARGEST_WINDOW)
