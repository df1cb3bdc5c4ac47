"""What extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) foretell of rows that they were not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regreport.schema.predictions import Bools, Floats, Ints
from regreport.stats import hashing, parallel
from regreport.stats.arrays import divide, sum_by

# Up to so many rows: so many trees, and rows in a leaf. Small leaves see more, but need more trees to average their
# noise away, and with many rows trees cost time.
FOREST_BY_ROWS = ((2500, 128, 2), (5000, 40, 3), (np.inf, 24, 3))
IN_BAG = 0.63  # the share of the units that each tree is fitted to, as a bootstrap sample has
MOST_LEAVES = 600  # larger data gets larger leaves
MOST_SPLIT_COLUMNS = 30  # tried at each split
CLEARLY = 3  # standard errors by which levels must differ beyond noise, for a tree to be given their means
TYPICAL_DEPTH = 10  # a tree reads its rows about so many times, so threads pay even on small tables


@dataclass(frozen=True)
class OutOfBag:
    values: Floats
    importance: Floats  # each column's part in what was rightly foretold


def out_of_bag(
    design: NDArray[np.float32], target: Floats, weight: Floats, keys: list[Ints], levels: Sequence[Ints] = ()
) -> OutOfBag:
    """`keys` has one array for each grouping. A tree foretells only rows that share no unit with those it saw.

    `levels` are the codes of columns with many levels. They follow the design's columns in the importances.
    """
    from sklearn import config_context  # slow to import
    from sklearn.tree import ExtraTreeRegressor

    # Single precision absorbs the round-off that the order of the rows leaves, which could otherwise move a split.
    rounded = (target / np.abs(target).max()).astype(np.float32).astype(np.float64)
    rounded_weight = weight.astype(np.float32).astype(np.float64)
    _, trees, leaf_rows = next(size for size in FOREST_BY_ROWS if len(target) <= size[0])

    def grow(number: int) -> tuple[Floats, Bools, Floats]:
        inside = np.array([hashing.uniform(units, 1 + number + trees * i) < IN_BAG for i, units in enumerate(keys)])
        seen, unseen = np.logical_and.reduce(inside), ~np.logical_or.reduce(inside)
        values = np.zeros(len(target))
        if not seen.any() or not unseen.any():
            return values, np.zeros_like(unseen), np.zeros(design.shape[1] + len(levels))
        means = [_level_means(codes, rounded, rounded_weight * seen) for codes in levels]
        table = np.column_stack([design, *means]) if means else design
        tree = ExtraTreeRegressor(
            min_samples_leaf=max(leaf_rows, int(seen.sum()) // MOST_LEAVES),
            max_features=min(table.shape[1], MOST_SPLIT_COLUMNS),
            random_state=number,
        )
        with config_context(skip_parameter_validation=True):
            tree.fit(table[seen], rounded[seen], rounded_weight[seen], check_input=False)
        values[unseen] = tree.predict(table[unseen], check_input=False)
        return values, unseen, _importance(tree, table[unseen], rounded[unseen], rounded_weight[unseen])

    grown = parallel.each(grow, range(trees), design.size * TYPICAL_DEPTH)
    total, votes, importance = (np.sum(parts, axis=0) for parts in zip(*grown, strict=True))
    return OutOfBag(divide(total, votes) * np.abs(target).max(), importance)


def _level_means(codes: Ints, target: Floats, weight: Floats) -> NDArray[np.float32]:
    """Each row's level's mean among the rows that have weight; all 0 if the levels differ no more than by chance.

    Means of noise would draw a tree's splits away from the columns that matter.
    """
    terms = weight * (target - np.average(target, weights=weight))
    totals, squares = sum_by(codes, terms), sum_by(codes, terms**2)
    products, variance = (totals**2 - squares).sum(), 2 * (squares**2 - sum_by(codes, terms**4)).sum()
    if products <= CLEARLY * np.sqrt(max(variance, 0)):
        return np.zeros(len(codes), dtype=np.float32)
    return divide(totals, sum_by(codes, weight)).astype(np.float32)[codes]


def _importance(tree: Any, design: NDArray[np.float32], target: Floats, weight: Floats) -> Floats:
    """For each column, how well the steps of its splits agree with those in unseen rows.

    On the rows that a tree was fitted to, a column of noise with many values would seem to matter.
    """
    nodes, paths = tree.tree_, tree.decision_path(design, check_input=False).T
    weights = paths @ weight
    seen, unseen = nodes.value.ravel(), divide(paths @ (weight * target), weights)
    splits = np.flatnonzero(nodes.children_left >= 0)
    left, right = nodes.children_left[splits], nodes.children_right[splits]
    balance = divide(weights[left] * weights[right], weights[splits])
    agreement = balance * (seen[left] - seen[right]) * (unseen[left] - unseen[right])
    return sum_by(nodes.feature[splits], agreement, design.shape[1])
