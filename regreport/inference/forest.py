"""What extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) foretell of rows that they were not fitted to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regreport.schema.predictions import Bools, Floats, Ints
from regreport.summarise import lots, parallel
from regreport.summarise.arrays import divide

# Up to so many rows: so many trees, and rows in a leaf. Small leaves see more, but need more trees to average their
# noise away, and with many rows trees cost time.
FOREST_BY_ROWS = ((2500, 128, 2), (5000, 40, 3), (np.inf, 24, 3))
IN_BAG = 0.63  # the share of the units that each tree is fitted to, as a bootstrap sample has
MOST_LEAVES = 600  # larger data gets larger leaves
MOST_SPLIT_COLUMNS = 30  # tried at each split
TYPICAL_DEPTH = 10  # a tree reads its rows about so many times, so threads pay even on small tables


@dataclass(frozen=True)
class Foretold:
    values: Floats
    importance: Floats  # each column's part in the trees' fit


def out_of_bag(design: NDArray[np.float32], target: Floats, weight: Floats, tickets: list[Ints]) -> Foretold:
    """`tickets` has one array for each grouping. A tree foretells only rows that share no unit with those it saw."""
    from sklearn import config_context  # slow to import
    from sklearn.tree import ExtraTreeRegressor

    # Single precision absorbs the round-off that the order of the rows leaves, which could otherwise move a split.
    rounded = (target / np.abs(target).max()).astype(np.float32).astype(np.float64)
    rounded_weight = weight.astype(np.float32).astype(np.float64)
    _, trees, leaf_rows = next(size for size in FOREST_BY_ROWS if len(target) <= size[0])

    def grow(number: int) -> tuple[Floats, Bools, Floats]:
        inside = np.array([lots.draw(units, 1 + number + trees * i) < IN_BAG for i, units in enumerate(tickets)])
        seen, unseen = np.logical_and.reduce(inside), ~np.logical_or.reduce(inside)
        values = np.zeros(len(target))
        if not seen.any() or not unseen.any():
            return values, np.zeros_like(unseen), np.zeros(design.shape[1])
        tree = ExtraTreeRegressor(
            min_samples_leaf=max(leaf_rows, int(seen.sum()) // MOST_LEAVES),
            max_features=min(design.shape[1], MOST_SPLIT_COLUMNS),
            random_state=number,
        )
        with config_context(skip_parameter_validation=True):
            tree.fit(design[seen], rounded[seen], rounded_weight[seen], check_input=False)
        values[unseen] = tree.predict(design[unseen], check_input=False)
        return values, unseen, tree.tree_.compute_feature_importances(normalize=False)

    grown = parallel.each(grow, range(trees), design.size * TYPICAL_DEPTH)
    total, votes, importance = (np.sum(parts, axis=0) for parts in zip(*grown, strict=True))
    return Foretold(divide(total, votes) * np.abs(target).max(), importance)
