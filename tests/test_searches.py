"""The search for the least value of a function."""

import numpy as np
import pytest
from pytest import approx

from regreport.stats.searches import REFINEMENTS, least_among


@pytest.mark.parametrize("lowest", [0.2, 1.1, 1.4, 1.7, 2.9])
def test_the_least_is_found_between_the_candidates(lowest):
    best, least = least_among(lambda x: abs(x - lowest) + 5, np.arange(4.0))
    left = 2 * 0.62**REFINEMENTS  # of the two steps about the best candidate, after so many golden sections
    assert (best, least) == approx((lowest, 5), abs=left)
