"""Draws from each row's predictive distribution, reduced to what scoring needs. No work grows with their square."""

from collections.abc import Iterable
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from regreport.schema.predictions import STATED_LEVELS, Draws, Floats, Ints, Rescaled
from regreport.stats.arrays import divide
from regreport.stats.pit import Pit

# The factors of the spread for which each row keeps its results, as powers of 2. Others are interpolated.
POWERS = np.array([-7, -5, -4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 5, 7])
_NODES = 4  # of a cubic


def reduce_draws(chunks: Iterable[tuple[Floats, Floats]]) -> Draws:
    """Each chunk has some rows' actuals, and their draws as a matrix in which NaN fills up the shorter rows."""
    draws: Draws = _joined([_reduce(actual, np.sort(draws, axis=1)) for actual, draws in chunks])
    return draws


def at_factor(table: Floats, factor: float) -> Floats:
    """Each row's value at this factor, from a table of `Rescaled`: Lagrange's cubic through the nearest four."""
    power = np.log2(factor)
    first = int(np.clip(np.searchsorted(POWERS, power) - _NODES // 2, 0, len(POWERS) - _NODES))
    nodes = POWERS[first : first + _NODES]
    weights = [np.prod((power - nodes[nodes != node]) / (node - nodes[nodes != node])) for node in nodes]
    return np.asarray(table[:, first : first + _NODES] @ np.array(weights))


def _joined(parts: list[Any]) -> Any:
    first = parts[0]
    if isinstance(first, np.ndarray):
        return np.concatenate(parts)
    if isinstance(first, tuple):
        return tuple(_joined(list(column)) for column in zip(*parts, strict=True))
    if isinstance(first, dict):
        return {key: _joined([part[key] for part in parts]) for key in first}
    assert is_dataclass(first)
    return type(parts[0])(**_joined([vars(part) for part in parts]))


def _reduce(actual: Floats, ordered: Floats) -> Draws:
    gaps = ordered - actual[:, None]
    known = np.isfinite(gaps)
    count = known.sum(axis=1).astype(np.float64)
    below, tied = (side.sum(axis=1).astype(np.float64) for side in (gaps < 0, gaps == 0))
    gaps = np.where(known, gaps, 0)
    total, distance = gaps.sum(axis=1), np.abs(gaps).sum(axis=1) / count
    # The k-th smallest of m draws is above k - 1 others and below m - k, so Σ|xᵢ - xⱼ| over pairs is Σ (2k - m - 1) xₖ.
    pairs = 2 * gaps @ np.arange(1.0, gaps.shape[1] + 1) - (count + 1) * total
    varies = ordered[:, 0] < _at(ordered, count - 1)  # or round-off would give equal draws a spread
    deviations = (gaps - (total / count)[:, None]) * known
    sd = np.sqrt(np.einsum("ij,ij->i", deviations, deviations) / (count - 1)) * varies
    ends = {
        level: (_quantile(ordered, count, (1 - level) / 2), _quantile(ordered, count, (1 + level) / 2))
        for level in STATED_LEVELS
    }
    extremity, distances = _rescaled(gaps, count)
    as_given = (POWERS == 0) | ~varies[:, None]
    extremity = np.where(as_given, Pit.of_ranks(below, tied, count).extremity()[:, None], extremity)
    growth = np.log(divide(distances, distance[:, None], 1.0), where=~as_given, out=np.zeros_like(distances))
    rescaled = Rescaled(extremity.astype(np.float32), growth.astype(np.float32))
    dispersion = 2 * pairs / (count * (count - 1)) * varies
    return Draws(count, below, tied, distance, dispersion, -total / count, sd, ends, rescaled)


def _at(table: Floats, places: Floats | Ints) -> Floats:
    return np.take_along_axis(table, places.astype(np.intp)[:, None], axis=1)[:, 0]


def _quantile(ordered: Floats, count: Floats, level: float) -> Floats:
    """At Weibull's positions: a new draw falls below the k-th of m with the chance k / (m + 1)."""
    place = np.clip(np.round(level * (count + 1), 9), 1, count) - 1
    low, high = _at(ordered, np.floor(place)), _at(ordered, np.ceil(place))
    return np.asarray(low + place % 1 * (high - low))


def _rescaled(gaps: Floats, count: Floats) -> tuple[Floats, Floats]:
    """For each factor, the extremity of the actual's rank and its mean distance from the draws.

    To stretch the draws about their mean is to move the actual toward that mean, and to search for it there.
    """
    factors, counts, sums = 2.0**POWERS, count[:, None], np.cumsum(gaps, axis=1)
    total = sums[:, -1:]
    moved = total / counts * (1 - 1 / factors)
    below = _count_below(gaps, counts.astype(np.intp), moved)
    lower = np.take_along_axis(sums, np.maximum(below - 1, 0), axis=1) * (below > 0)
    distances = factors * (total - 2 * lower + moved * (2 * below - counts)) / counts
    return Pit.of_ranks(below, 0, counts).extremity(), np.maximum(distances, np.finfo(float).tiny)


def _count_below(ordered: Floats, counts: Ints, limits: Floats) -> Ints:
    """A binary search in every row at once, among its first `counts` values."""
    values, width = ordered.ravel(), ordered.shape[1]
    before, found = np.arange(len(ordered))[:, None] * width - 1, np.zeros(limits.shape, dtype=np.intp)
    for power in reversed(range(width.bit_length())):
        tried = np.minimum(found + 2**power, counts)
        found = np.where(values.take(before + tried) < limits, tried, found)
    return found
