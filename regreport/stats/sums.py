"""All that tests and intervals need to know of a quantity: a few sums for each group of rows.

Below, w is a row's weight and v its value. Sums over separate parts of the data add up to those of the whole.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse

from regreport.schema.predictions import Floats, Ints
from regreport.stats.arrays import sum_by
from regreport.stats.units import Dependence, Units

UnitTable: TypeAlias = Any  # a sparse array with a row for each unit and a column for each group


@dataclass(frozen=True)
class Layout:
    """Which group each row is in, and what it weighs. Without codes there is one group; weight 0 is in none."""

    weight: Floats
    dependence: Dependence
    codes: Ints | None
    count: int

    def add_up(self, terms: Floats) -> Floats:
        if self.codes is None:
            return np.array([terms.sum()])
        return sum_by(self.codes, terms, self.count)

    def by_unit(self, terms: Floats) -> tuple[UnitTable, ...]:
        return tuple(self._table(terms, units) for units in self.dependence.partitions)

    def _table(self, terms: Floats, units: Units) -> UnitTable:
        if self.codes is None:
            return scipy.sparse.csr_array(sum_by(units.codes, terms, units.count)[:, None])
        if (size := units.count * self.count) <= len(terms):  # counting into every cell then beats sorting the rows
            cells = units.codes.astype(np.intp) * self.count + self.codes
            return scipy.sparse.csr_array(sum_by(cells, terms, size).reshape(units.count, self.count))
        table = scipy.sparse.csr_array((terms, (units.codes, self.codes)), shape=(units.count, self.count))
        table.sum_duplicates()  # SciPy 1.13.0 does not do so itself
        return table


@dataclass(frozen=True)
class Weights:
    """The sums that all quantities over the same rows share."""

    rows: Ints
    total: Floats  # Σ w
    squares: Floats  # Σ w²
    by_unit: tuple[UnitTable, ...]  # Σ w, for each partition of the dependence
    plain: bool  # every weight is 0 or 1, which spares some sums
    inflation: float

    @staticmethod
    def of(layout: Layout) -> "Weights":
        weight = layout.weight
        counted = weight > 0
        plain = bool((weight == counted).all())
        total = layout.add_up(weight)
        rows, squares = total, total
        if not plain:
            rows, squares = layout.add_up(counted.astype(np.float64)), layout.add_up(weight * weight)
        return Weights(
            rows.astype(np.int64), total, squares, layout.by_unit(weight), plain, layout.dependence.inflation
        )

    def __add__(self, other: "Weights") -> "Weights":
        return Weights(
            self.rows + other.rows,
            self.total + other.total,
            self.squares + other.squares,
            _add_tables(self.by_unit, other.by_unit),
            self.plain and other.plain,
            self.inflation,
        )


@dataclass(frozen=True)
class Sums:
    weights: Weights
    total: Floats  # Σ w v
    cross: Floats  # Σ w² v
    squares: Floats  # Σ w² v²
    by_unit: tuple[UnitTable, ...]  # Σ w v

    @staticmethod
    def of(values: Floats, layout: Layout, weights: Weights) -> "Sums":
        terms = weigh(values, layout, weights)
        total = layout.add_up(terms)
        cross = total if weights.plain else layout.add_up(layout.weight * terms)
        return Sums(weights, total, cross, layout.add_up(terms * terms), layout.by_unit(terms))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.weights + other.weights,
            self.total + other.total,
            self.cross + other.cross,
            self.squares + other.squares,
            _add_tables(self.by_unit, other.by_unit),
        )

    def minus(self, fitted: Floats) -> "Sums":
        """The sums of v less its group's fitted value."""
        weights = self.weights
        by_unit = tuple(
            totals - unit_weights @ scipy.sparse.diags_array(fitted)
            for totals, unit_weights in zip(self.by_unit, weights.by_unit, strict=True)
        )
        squares = self.squares - 2 * fitted * self.cross + fitted * fitted * weights.squares
        total, cross = self.total - fitted * weights.total, self.cross - fitted * weights.squares
        return Sums(weights, total, cross, np.maximum(squares, 0), by_unit)


def weigh(values: Floats, layout: Layout, weights: Weights) -> Floats:
    """Each value times its weight, which costs nothing where every weight is 1."""
    return values if weights.plain and weights.rows.sum() == len(values) else layout.weight * values


def _add_tables(first: tuple[UnitTable, ...], second: tuple[UnitTable, ...]) -> tuple[UnitTable, ...]:
    return tuple(one + other for one, other in zip(first, second, strict=True))
