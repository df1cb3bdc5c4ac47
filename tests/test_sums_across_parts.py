"""What is gathered part by part, on so few rows that it can be added up by eye."""

import numpy as np
import pyarrow as pa
import pytest
from helpers import loaded
from numpy.testing import assert_allclose

from regreport import InputError
from regreport.read.large import clusters, periods
from regreport.read.large.over_time import ByPeriod, Recipe
from regreport.read.large.totals import LargeRows, least_large, refuse_totals
from regreport.settings.declared import Settings
from regreport.stats.units import Units


@pytest.mark.parametrize(
    ("at", "claimed", "is_total"),
    [
        (2000, (2000, 2000), True),
        (0, (2000, 2000), True),
        (2000, (2150, 1900), True),  # a grand total may be a tenth out of date
        (2000, (2000, 2300), False),
        (2000, (2000, 1), False),
        (600, (600, 600), True),
        (1400, (600, 600), True),
        (600, (600, 601), False),  # a subtotal may not
        (400, (400, 400), False),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_total_of_a_long_run_stops_the_run_if_it_would_be_scored(at, claimed, is_total, sign):
    pair, rows = sign * np.insert(np.ones((2, 2000)), at, claimed, axis=1), np.arange(2001)
    pair[:, 1000], pair[:, 1001] = np.nan, 2 * sign

    def check(scored):
        first, second = (
            LargeRows.of(pair[:, part], part[0], scored, least_large(pair)) for part in np.split(rows, [300])
        )
        refuse_totals(first + second, 2001, "a.csv", Settings())

    check(np.delete(rows, at))
    if is_total:
        with pytest.raises(InputError, match=f"row {at + 1:,} of the data sums up"):
            check(rows)
    else:
        check(rows)


def test_a_cluster_is_its_label_in_any_part_and_a_row_without_one_is_its_own():
    first = clusters.keys_of(pa.array(["7", "b", None, ""]), np.arange(4))
    second = clusters.keys_of(pa.array([None, " b", "7.0"]), np.arange(4, 7))
    assert (first[0], first[1]) == (second[2], second[1]) and len({*first, *second}) == 5


@pytest.fixture(scope="module")
def data():
    """Errors of 1, -4, 3 and 50, of which the last has no time."""
    table = {"actual": [11, 6, 13, 60], "predicted": [10] * 4, "w": [1, 2, 3, 4], "t": [0, 0, 5, None]}
    return loaded(table, weight="w", time="t").data


def test_each_period_sums_its_weighted_errors_and_their_sizes(data):
    sums = periods.sums_of(data, np.arange(100.0))
    assert_allclose(sums[:, [0, 5]] / data.weight[0], [[3, 3], [1 - 8, 9], [1 + 8, 9]])
    assert np.count_nonzero(sums) == 6


def test_blocks_are_merged_in_order_and_rows_without_a_time_dealt_out(data):
    blocks = periods.Blocks(np.arange(6.0), Units.of(np.arange(6)), 1.0)
    assert blocks.of_rows(data, 3).codes.tolist() == [0, 0, 2, 4 % 3]
    assert blocks.of_rows(data, 50).codes.tolist() == [0, 0, 5, 4]


def test_the_periods_of_two_parts_add_up_with_their_errors_cut_off(data):
    part, unit = ByPeriod.of(data, Recipe([("absolute", 0, -2, 2)], np.zeros(1))), data.weight[0]
    both = part + part
    assert both.times.tolist() == [0, 5]
    assert_allclose(both.sums / 2 / [[1], [unit], [unit**2], [1], [unit]], [[2, 1], [3, 3], [5, 9], [-3, 3], [-3, 6]])
