"""The search behind `pocket`: every box in every pair of columns, scanned on sums by cell."""

from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np
from msgspec import UNSET

from regreport.checks.examined import Column, Grouped, Numeric
from regreport.schema.checks import Side
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.stats import parallel
from regreport.stats.arrays import sum_by
from regreport.stats.splines import solver

STEPS = 8  # a numeric column is cut into so many
WIDTHS = (2, 4)  # of the inner ranges that are tried, in steps
MOST_LEVELS = 15  # so that a pair's cells can be numbered in one byte, and four axes' in two
CORNER_ROWS = 12  # in each of the four parts that a pair of conditions makes


@dataclass(frozen=True)
class Condition:
    side: Side
    steps: Bools  # those that meet it


@dataclass(frozen=True)
class Axis:
    """A column in coarse steps, and the ways to split it: a condition, and its opposite where that is one condition."""

    name: str
    codes: Ints
    count: int
    splits: list[tuple[Condition, ...]]

    @property
    def conditions(self) -> Floats:
        return np.array([split[0].steps for split in self.splits], dtype=np.float64).reshape(-1, self.count)


@dataclass(frozen=True)
class Box:
    """The best of the `tried` pairs of splits of two axes."""

    first: Axis
    second: Axis
    splits: tuple[int, int]
    z: float
    tried: int

    @property
    def sides(self) -> tuple[tuple[Condition, ...], tuple[Condition, ...]]:
        return self.first.splits[self.splits[0]], self.second.splits[self.splits[1]]


def axis_of(column: Column) -> Axis:
    return _numeric_axis(column) if isinstance(column, Numeric) else _level_axis(column)


def cells_of(first: Axis, second: Axis) -> Ints:
    return first.codes * np.uint8(second.count) + second.codes


def main_effects(first: Axis, second: Axis) -> Floats:
    """For each cell, indicators of its row and of its column."""
    rows, columns = (
        np.repeat(np.eye(first.count), second.count, axis=0),
        np.tile(np.eye(second.count), (first.count, 1)),
    )
    return np.hstack([rows, columns])


def scan_pairs(axes: list[Axis], terms: Floats, weight: Floats) -> list[Box]:
    """The best box of each pair of axes. One pass over the rows sums four axes at once, and so serves six pairs."""
    couples = [range(start, min(start + 2, len(axes))) for start in range(0, len(axes), 2)]
    teams = [[*one, *two] for one, two in combinations(couples, 2)] or [list(range(len(axes)))]

    def summed(team: list[int]) -> dict[tuple[int, int], Floats]:
        cells, counts = np.zeros(len(terms), dtype=np.uint16), [axes[member].count for member in team]
        for member in team:
            cells *= axes[member].count
            cells += axes[member].codes
        table = np.array([sum_by(cells, values, prod(counts)) for values in (terms, weight)]).reshape(2, *counts)
        return {
            pair: table.sum(axis=tuple(place for place, member in enumerate(team, 1) if member not in pair))
            for pair in combinations(team, 2)
        }

    tables = {pair: table for found in parallel.each(summed, teams, len(terms)) for pair, table in found.items()}
    return [_scan(axes[one], axes[two], *table.reshape(2, -1)) for (one, two), table in sorted(tables.items())]


def _scan(first: Axis, second: Axis, totals: Floats, weights: Floats) -> Box:
    """The pair of conditions whose joint effect stands out most from the two columns' separate effects."""
    count = first.count * second.count
    one, two, grid = first.conditions, second.conditions, weights.reshape(first.count, second.count)
    smallest = np.min([a @ grid @ b.T for a in (one, 1 - one) for b in (two, 1 - two)], axis=0).ravel()
    allowed = np.flatnonzero(smallest.round(6) >= CORNER_ROWS)
    if not len(allowed):
        return Box(first, second, (0, 0), 0.0, 0)
    rows, columns = np.divmod(allowed, len(two))
    boxes = (one[rows, :, None] * two[columns, None, :]).reshape(len(allowed), count).T
    additive = main_effects(first, second)
    boxes = boxes - additive @ (solver(additive, weights) @ (boxes * weights[:, None]))
    z = (np.abs(totals @ boxes) / np.sqrt(np.maximum(weights @ (boxes * boxes), 1.0))).round(9)
    best = int(z.argmax())
    return Box(first, second, (int(rows[best]), int(columns[best])), float(z[best]), len(allowed))


def _numeric_axis(column: Numeric) -> Axis:
    bins, bands = column.bins, column.bins.bands(STEPS)
    count, steps = len(bands), np.arange(len(bands) + 1)  # the last step has the rows without a value

    def between(start: int, end: int) -> Condition:
        return Condition(bins.side((bands[start][0], bands[end - 1][1])), (start <= steps) & (steps < end))

    splits: list[tuple[Condition, ...]] = [(between(start, count), between(0, start)) for start in range(1, count)]
    splits += [(between(start, start + width),) for width in WIDTHS for start in range(1, count - width)]
    return Axis(column.name, bins.band_of_bin(bands)[bins.codes], count + 1, splits)


def _level_axis(column: Grouped) -> Axis:
    labels, rows = column.labels, column.groups.rows
    largest = [level for level in np.argsort(-rows, kind="stable")[:MOST_LEVELS] if level != labels.pooled]
    step_of = np.full(len(rows), len(largest), dtype=np.uint8)
    step_of[largest] = np.arange(len(largest))
    steps = np.arange(len(largest) + 1)
    splits: list[tuple[Condition, ...]] = []
    for step, level in enumerate(largest[:1] if len(rows) == 2 else largest):
        others = [labels.names[other] for other in sorted(largest) if other != level]
        inside = Condition(Side(column.name, levels=[labels.names[level]]), steps == step)
        but = labels.names[level] if len(others) > 1 else UNSET
        outside = Condition(Side(column.name, levels=others, but=but), (steps != step) & (steps < len(largest)))
        splits.append((inside, outside) if len(largest) == len(rows) else (inside,))
    return Axis(column.name, step_of[labels.codes], len(steps), splits)
