"""What trees foretell of rows that they were not fitted to."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from regreport.stats.forest import out_of_bag


def foretell(design, target, keys=None, weight=None):
    weight = np.ones(len(target)) if weight is None else weight
    return out_of_bag(design.astype(np.float32), target, weight, keys or [np.arange(len(target))])


@pytest.mark.parametrize("rows", [300, 1200])
def test_a_pattern_is_foretold_in_the_targets_unit_and_its_column_named(rng, rows):
    design = rng.normal(size=(rows, 4))
    pattern = 1e40 * np.sign(design[:, 2])
    found = foretell(design, pattern + 3e39 * rng.normal(size=rows))
    assert np.mean((found.values - pattern) ** 2) < 0.15 * np.mean(pattern**2)
    assert found.importance[2] > 0.8 * found.importance.sum() > 0


@pytest.mark.parametrize("groupings", [1, 2])
def test_no_row_is_foretold_from_its_own_units(rng, groupings):
    design, target = rng.normal(size=(200, 2)), rng.normal(size=200)
    keys = [np.arange(200) // 10, np.arange(200) % 10][:groupings]
    related = np.any([units == units[0] for units in keys], axis=0)
    target[-1] = 10  # the largest value, which sets the precision
    before, after = (foretell(design, values, keys).values for values in (target, target + 3 * related))
    assert after[0] == before[0] != 0
    assert (after != before).any()


def test_the_order_of_the_rows_changes_nothing(rng):
    design, target, order = rng.normal(size=(150, 3)), rng.normal(size=150), rng.permutation(150)
    assert_allclose(foretell(design[order], target[order], [order]).values, foretell(design, target).values[order])


def test_without_a_column_to_split_it_is_the_weighted_mean():
    heavy = np.arange(400) % 2 == 0
    found = foretell(np.zeros((400, 1)), np.where(heavy, 5.0, -5.0), weight=np.where(heavy, 9.0, 1.0))
    assert_allclose(found.values, 4, atol=0.06)
    assert found.importance == 0


def test_one_unit_foretells_nothing(rng):
    assert not foretell(rng.normal(size=(30, 1)), rng.normal(size=30), [np.zeros(30, int)]).values.any()


def test_a_columns_importance_is_the_sum_of_squares_that_it_foretells_in_unseen_rows():
    x, weight = np.arange(400) % 4 == 0, np.full(400, 0.5)
    found = foretell(x[:, None], np.where(x, -8.0, -2.0), weight=weight)
    assert_allclose(found.values, np.where(x, -8, -2))
    unseen = 128 * 0.37 * weight.sum()  # over all trees
    assert_allclose(found.importance, unseen * np.var(np.where(x, 1, 0.25)), rtol=0.03)


def by_levels(codes, target, weight):
    return out_of_bag(np.zeros((len(codes), 1), np.float32), target, weight, [np.arange(len(codes))], [codes])


@pytest.mark.parametrize("effect", [0, 1])
def test_many_levels_are_foretold_by_their_means_unless_these_are_noise(rng, effect):
    codes = np.arange(400) % 40
    means = 50 + effect * (-1.0) ** codes
    found = by_levels(codes, means + rng.normal(0, 0.1, 400), rng.uniform(1, 3, 400))
    assert (found.importance[1] > 0) == effect
    assert_allclose(found.values, means, atol=0.35)


@pytest.mark.parametrize(("pairs", "used"), [(8, False), (20, True)])
def test_levels_must_differ_by_three_standard_errors(pairs, used):
    """Among levels of one row, k pairs of equal values are √k standard errors of evidence."""
    codes = np.append(np.arange(60), np.arange(pairs))
    assert (by_levels(codes, 1000 + (-1.0) ** codes, np.ones(len(codes))).importance[1] > 0) == used
