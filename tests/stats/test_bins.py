"""Where a column is cut, and how its bins are named."""

import numpy as np
import pytest
from msgspec import UNSET

from regreport.stats.bins import bin_column
from regreport.stats.rounding import roundest, roundest_date


def bins_of(values, **options):
    return bin_column("x", np.asarray(values, dtype=float), np.ones(len(values)), **options)


def test_a_cut_moves_to_a_round_number_by_at_most_two_fifths_of_a_bin():
    values = 3.0 + np.arange(1200)  # bins of ten rows would start at 13, 23, …
    assert bins_of(values).cuts.tolist() == list(range(10, 1200, 10))
    assert bins_of(values - 6).cuts.tolist() == list(range(10, 1200, 10))
    assert bins_of(values + 2).cuts.tolist() == list(range(15, 1205, 10))


def test_the_edge_of_a_band_moves_to_a_round_number_by_at_most_an_eighth_of_a_band():
    for start, edge in ((70, 100), (60, 90)):  # the middle is 4% or 21% of the rows from 100
        bins = bins_of(start + np.arange(56))
        assert bins.side(bins.bands(2)[0]).high == edge


def test_a_wild_value_below_is_pulled_in_unless_the_others_are_all_alike():
    assert bins_of(np.append(-1e9, np.arange(1, 100))).fence == (5 - 10 * (94 - 5), 99)
    assert bins_of([-7] + [2] * 98 + [50]).fence == (-7, 50)
    assert bins_of([2, 3, 6]).positions().tolist() == [0, 0.25, 1]


@pytest.mark.parametrize(
    ("values", "dates", "years"),
    [
        ([1500, 2200], False, True),
        ([1499, 2000], False, UNSET),
        ([2000, 2201], False, UNSET),
        ([1990, 2000], True, UNSET),
    ],
)
def test_numbers_may_be_years_only_if_all_of_them_could_be(values, dates, years):
    assert bins_of(values, dates=dates).side((0, 1)).years is years


@pytest.mark.parametrize(("distinct", "drawn", "own_bins"), [(600, 300, False), (600, 100, True), (100, 300, True)])
def test_extremes_that_were_added_to_a_sample_get_no_bins_unless_it_has_few_values(distinct, drawn, own_bins):
    values = np.append(np.arange(600) * distinct // 600, np.nan)
    bins = bins_of(values, cut_on=(np.arange(601) < drawn) | np.isnan(values))
    assert (bins.rows[:-1].max() < 20, bins.missing) == (own_bins, 1)


def test_a_cut_knows_how_round_it_is():
    assert roundest(np.array([41.0, -1.1e6, -0.31]), np.array([47.0, -1, -0.28]))[1].tolist() == [5, 1e6, 0.1]
    cuts, steps = roundest_date(np.array([360, 25, 3.5, 3.51, 3.5001]), np.array([370, 35, 4.5, 3.6, 3.5002]))
    assert steps.tolist() == [365, 30, 1, 1 / 24, 0] and cuts[-1] == 3.5002
