"""Work on several threads gives what a plain loop would."""

import pytest

from regreport.stats import parallel

MANY_ROWS = 10**6


def test_results_keep_the_order_of_their_items():
    assert parallel.each(lambda n: n * n, range(200), MANY_ROWS) == [n * n for n in range(200)]


def test_the_error_raised_is_that_of_the_first_item_that_fails():
    def check(n):
        if n % 50 == 7:
            raise ValueError(n)

    for _ in range(20):
        with pytest.raises(ValueError, match=r"^7$"):
            parallel.each(check, range(200), MANY_ROWS)
