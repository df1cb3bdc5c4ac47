"""Misses that stand apart from a tail."""

import numpy as np
import pytest
from noise import NOISES
from scipy import stats

from regreport.stats.tails import gaps, typical_size


def body(rows, top=2.5):
    return np.linspace(0, top, rows)


def test_the_typical_size_is_a_standard_deviation_that_a_tail_does_not_move():
    distances = stats.halfnorm.ppf(np.linspace(0, 1, 1001)[:-1], scale=3)
    assert typical_size(distances) == pytest.approx(3, rel=0.003)
    assert typical_size(np.where(distances > 5, 1e9, distances)) == typical_size(distances)
    assert typical_size(np.array([0.0] * 9 + [20])) == 2


@pytest.mark.parametrize("rows", [30, 160, 1000])
@pytest.mark.parametrize("noise", [*NOISES, "lognormal", "pareto"])
def test_a_natural_tail_seldom_has_a_gap(rng, noise, rows):
    others = {"lognormal": lambda rng, size: rng.lognormal(size=size), "pareto": lambda rng, size: rng.pareto(3, size)}
    samples = np.abs({**NOISES, **others}[noise](rng, (300, rows)))
    assert np.mean([bool(gaps(distances / typical_size(distances))) for distances in samples]) <= 0.02


def test_each_gap_is_named_by_the_miss_just_above_it(rng):
    assert gaps(rng.permutation(np.append(body(500), [20, 21, 22, 1e9]))) == [20, 1e9]


@pytest.mark.parametrize(("rows", "fitted"), [(60, 8), (400, 20), (10_000, 200)])
@pytest.mark.parametrize("misses", [1, 3])
def test_a_gap_counts_from_where_a_pareto_tail_makes_it_unlikely(rows, fitted, misses):
    """The gap and Hill's index are means of exponential spacings, so their ratio has an F distribution."""
    tail = (rows / np.arange(1, rows - misses + 1)) ** 0.7
    hill = np.log(tail[:fitted] / tail[fitted]).mean()
    least = tail[0] * np.exp(hill / misses * stats.f.isf(0.002 / (misses * (misses + 1)), 2, 2 * fitted))
    assert gaps(np.append(tail, [0.999 * least] * misses)) == []
    assert gaps(np.append(tail, [1.001 * least] * misses)) == [1.001 * least]


def test_no_tail_is_taken_for_lighter_than_students_with_five_degrees():
    least = 3 * np.exp(0.2 * stats.f.isf(0.001, 2, 16))
    assert gaps(np.append(np.full(99, 3.0), 0.999 * least)) == []
    assert gaps(np.append(np.full(99, 3.0), 1.001 * least)) == [1.001 * least]


def test_distances_within_a_typical_error_are_no_part_of_a_tail():
    assert gaps(np.append(np.zeros(99), 10.0)) == [10]
    assert gaps(np.append(np.zeros(99), 8.0)) == []  # as if the others were at 1


@pytest.mark.parametrize(
    ("top", "far", "misses", "gross"),
    [
        (2, 6.0, 100, True),
        (2, 5.99, 100, False),
        (4, 8.01, 100, True),
        (4, 7.99, 100, False),
        (2, 50.0, 150, True),
        (2, 50.0, 151, False),
    ],
)
def test_gross_misses_are_few_far_and_twice_the_others(top, far, misses, gross):
    assert gaps(np.append(body(1000 - misses, top), [far] * misses)) == [far] * gross


def test_a_gap_needs_a_tail_below_it():
    assert gaps(np.append(body(8), 1e6)) == []
    assert gaps(np.append(body(9), 1e6)) == [1e6]
