"""Sandwich variances, from sums of terms that have mean zero.

For rows it is White's (1980), for clusters Liang and Zeger's (1986), and for clusters and blocks together that of
Cameron, Gelbach and Miller (2011), where the second grouping may only add to the first.
"""

import numpy as np

from regreport.schema.predictions import Floats
from regreport.stats.arrays import divide, sum_by
from regreport.stats.sums import Sums, UnitTable, Weights

GROUPINGS = 2  # clusters and blocks; a table after these is of their cells
_UNITS_AT_ONCE = 2**14  # the scores of millions of units would outweigh the data


def of_totals(sums: Sums) -> Floats:
    """The variance of each group's total."""
    first, *others = [_column_squares(table) for table in sums.by_unit] or [sums.squares]
    if others:
        # Without a table of cells, only each row's own square is known to be in both, which errs on the wide side.
        second, shared, *_ = *others, sums.squares
        first = first + np.maximum(second - shared, 0)
    return first * sums.weights.inflation


def of_scores(sums: Sums, basis: Floats) -> Floats:
    """The covariance of `basis.T @ sums.total`. A cluster or block counts by how far it is from its share of that."""
    if not sums.by_unit:
        return basis.T @ (basis * sums.squares[:, None]) * sums.weights.inflation
    first, *others = (
        _scatter(table, basis, weights.sum(axis=1))
        for table, weights in zip(sums.by_unit, sums.weights.by_unit, strict=True)
    )
    if others:
        second, shared = others
        values, vectors = np.linalg.eigh(second - shared)
        first = first + (vectors * np.maximum(values, 0)) @ vectors.T
    return first * sums.weights.inflation


def effective_rows(weights: Weights) -> Floats:
    """For each group, Kish's (1965) number of equally weighted rows that would be worth as much."""
    return divide(weights.total**2, weights.squares)


def effective_units(weights: Weights) -> Floats:
    """The same for clusters or blocks, whichever are fewer; without either, for rows."""
    squares = [_column_squares(table) for table in weights.by_unit[:GROUPINGS]] or [weights.squares]
    return divide(weights.total**2, np.max(squares, axis=0))


def overall_units(weights: Weights) -> float:
    """The same over all the groups together."""
    totals = [table.sum(axis=1) for table in weights.by_unit[:GROUPINGS]]
    squares = max((float(total @ total) for total in totals), default=float(weights.squares.sum()))
    return float(weights.total.sum()) ** 2 / squares


def units_outside(weights: Weights) -> Floats:
    """For each group, the same over all the other groups."""
    squares = []
    for table in weights.by_unit[:GROUPINGS]:
        totals = table.sum(axis=1)
        squares.append(totals @ totals - 2 * (table.T @ totals) + _column_squares(table))  # Σ (total − own)²
    largest = np.max(squares or [weights.squares.sum() - weights.squares], axis=0)
    return divide((weights.total.sum() - weights.total) ** 2, np.maximum(largest, 0))


def _column_squares(table: UnitTable) -> Floats:
    return sum_by(table.indices, table.data**2, table.shape[1])


def _scatter(table: UnitTable, basis: Floats, weights: Floats) -> Floats:
    shares, total = weights / weights.sum(), table.sum(axis=0) @ basis
    scatter = np.zeros((len(total), len(total)))
    for start in range(0, len(shares), _UNITS_AT_ONCE):
        units = slice(start, start + _UNITS_AT_ONCE)
        centred = table[units] @ basis - np.outer(shares[units], total)
        scatter += centred.T @ centred
    return scatter
