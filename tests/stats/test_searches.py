"""The searches for a root, and for the least value of a function."""

import numpy as np
import pytest
from pytest import approx

from regreport.stats.searches import REFINEMENTS, falling_roots, least_among


@pytest.mark.parametrize("lowest", [0.2, 1.1, 1.4, 1.7, 2.9])
def test_the_least_is_found_between_the_candidates(lowest):
    best, least = least_among(lambda x: abs(x - lowest) + 5, np.arange(4.0))
    left = 2 * 0.62**REFINEMENTS  # of the two steps about the best candidate, after so many golden sections
    assert (best, least) == approx((lowest, 5), abs=left)


def test_each_refinement_takes_the_golden_section_of_the_wider_side():
    tried = []
    least_among(lambda x: tried.append(x) or abs(x - 1.7), np.array([0.0, 1, 4, 9]))
    golden = (3 - 5**0.5) / 2
    first = 1 + 3 * golden  # better than 1, so the bracket is then from 1 to 4
    second = first + (4 - first) * golden  # worse, so it is then from 1 to there
    assert tried[4:7] == approx([first, second, first - (first - 1) * golden])


def test_an_undefined_value_is_the_worst_and_the_search_stays_among_the_candidates():
    assert least_among(lambda x: np.nan if x < 1 else x, np.arange(4.0)) == (1, 1)
    assert least_among(lambda x: -x, np.arange(4.0)) == (3, -3)
    assert least_among(abs, np.array([-2.0])) == (-2, 2)


def search(function, start=0.0, step=1.0):
    """The root, and the points that were tried."""
    tried, start = [], np.array([start])
    roots = falling_roots(lambda x: tried.append(x[0]) or function(x), start, function(start), np.array([step]), 1e-9)
    return roots[0], tried


@pytest.mark.parametrize("side", [1, -1])
class TestRoots:
    @pytest.mark.parametrize(
        ("root", "steps"), [(0, []), (0.25, [1, 0.25]), (2.5, [1, 2.5]), (100, [1, 4, 13, 40, 100])]
    )
    def test_a_line_is_solved_by_secant_steps_that_at_most_treble(self, side, root, steps):
        found, tried = search(lambda x: 5 + 2 * side * root - x, start=5.0, step=2.0)
        assert [found, *tried] == approx(5 + 2 * side * np.array([root, *steps]))

    def test_steps_treble_while_the_function_moves_away_from_zero(self, side):
        found, tried = search(lambda x: side * (20 - np.abs(side * x - 10)))
        assert [found, *tried[:4]] == approx(side * np.array([30, 1, 4, 13, 40]))

    @pytest.mark.parametrize("curve", [lambda x: 1 - x**10, lambda x: np.exp(5 - 5 * x) - 1])
    def test_neither_end_of_the_bracket_sticks_on_a_curve(self, side, curve):
        found, tried = search(lambda x: side * curve(side * x), step=1.5)
        assert found == approx(side) and len(tried) < 20

    def test_a_jump_through_zero_is_found_to_a_small_share_of_the_step(self, side):
        assert search(lambda x: np.where(x < side * 0.0123, 1.0, -2.0), step=0.001)[0] == approx(
            side * 0.0123, abs=1e-10
        )

    def test_a_step_to_where_the_function_is_undefined_is_halved(self, side):
        found, tried = search(lambda x: np.where(side * x < 3, side * 1.5 - x, np.nan), step=8.0)
        assert [found, *tried[:3]] == approx(side * np.array([1.5, 8, 4, 2]))


def test_several_functions_are_solved_at_once_and_some_have_no_root():
    def functions(x):
        return np.array([3 - x[0], -8 - x[1] ** 3, 1, np.nan])

    found = falling_roots(functions, np.zeros(4), functions(np.zeros(4)), np.ones(4), np.full(4, 1e-9))
    assert found == approx([3, -2, np.nan, np.nan], nan_ok=True)
