"""Sums, bins, lots and quantiles, against plain arithmetic on the rows."""

from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import add

import numpy as np
import pytest
from msgspec import UNSET
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from regreport.schema.predictions import Time
from regreport.stats import hashing
from regreport.stats.arrays import divide, sum_by
from regreport.stats.bins import bin_column
from regreport.stats.parallel import each, meanwhile
from regreport.stats.quantiles import Sorted, median
from regreport.stats.rounding import round_between, roundest, roundest_date, significant
from regreport.stats.sums import Layout, Sums, Weights
from regreport.stats.units import Dependence, Periods, Units

ROWS, GROUPS = 90, 4
WEIGHTS = {
    "equal": lambda rng: np.ones(ROWS),
    "mask": lambda rng: rng.integers(0, 2, ROWS).astype(float),
    "uneven": lambda rng: rng.lognormal(size=ROWS) * (rng.random(ROWS) < 0.9),
}
COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "prices": lambda rng, n: rng.lognormal(12, 1, n).round(),
    "counts": lambda rng, n: rng.poisson(2, n).astype(float),
    "mostly zero": lambda rng, n: rng.exponential(size=n) * (rng.random(n) < 0.4),
    "ties among others": lambda rng, n: np.where(rng.random(n) < 0.7, rng.integers(0, 60, n), rng.uniform(0, 60, n)),
    "two clumps": lambda rng, n: rng.normal(size=n) + 1e6 * rng.integers(0, 2, n),
    "huge offset": lambda rng, n: 1e15 + rng.integers(0, 5000, n) / 8,
    "neighbouring floats": lambda rng, n: 1 + rng.integers(0, 300, n) * np.finfo(float).eps,
    "tiny": lambda rng, n: rng.normal(size=n) * 1e-45,
    "gaps": lambda rng, n: np.where(np.arange(n) % 3 == 0, np.nan, rng.normal(size=n)),
    "constant": lambda rng, n: np.full(n, 7.0),
    "dates": lambda rng, n: rng.integers(18_000, 20_000, n).astype(float),
    "dates with seconds": lambda rng, n: 19_000 + rng.integers(0, 200_000, n) / 86_400,
}


def days(date):
    return float(np.datetime64(date, "m").astype(int)) / 1440


def sums_of(values, layout):
    return Sums.of(values, layout, Weights.of(layout))


def numbers_in(sums):
    weights = sums.weights
    tables = [table.toarray().ravel() for table in (*weights.by_unit, *sums.by_unit)]
    return np.concatenate([weights.rows, weights.total, weights.squares, sums.total, sums.cross, sums.squares, *tables])


def part_of(layout, rows):
    """Some of the rows, with the groups and units of the whole."""
    codes = None if layout.codes is None else layout.codes[rows]
    return Layout(layout.weight[rows], layout.dependence.take(np.flatnonzero(rows)), codes, layout.count)


@pytest.fixture(params=["rows", "clusters", "blocks", "both"])
def dependence(request, rng):
    clusters = rng.integers(0, 12, ROWS) if request.param in ("clusters", "both") else None
    blocks = np.arange(ROWS) // 10 if request.param in ("blocks", "both") else None
    return Dependence.of(clusters, blocks, 1.25)


@pytest.fixture(params=WEIGHTS)
def layout(request, rng, dependence):
    return Layout(WEIGHTS[request.param](rng), dependence, rng.integers(0, GROUPS - 1, ROWS), GROUPS)


class TestSums:
    def test_they_are_those_of_plain_arithmetic(self, rng, layout):
        v, w, member = rng.normal(size=ROWS), layout.weight, np.eye(GROUPS)[layout.codes]
        by_group = [terms @ member for terms in (w > 0, w, w * w, w * v, w * w * v, (w * v) ** 2)]
        by_unit = [
            (np.eye(units.count)[units.codes].T * terms @ member).ravel()
            for terms in (w, w * v)
            for units in layout.dependence.partitions
        ]
        assert_allclose(numbers_in(sums_of(v, layout)), np.concatenate(by_group + by_unit), atol=1e-12)

    def test_those_of_the_parts_add_up_to_those_of_the_whole(self, rng, layout):
        for whole in (layout, replace(layout, codes=None, count=1)):
            values, part = rng.normal(3, 1, ROWS), rng.integers(0, 3, ROWS)
            parts = [sums_of(values[part == i], part_of(whole, part == i)) for i in range(4)]  # the last is empty
            added = reduce(add, parts)
            assert_allclose(numbers_in(added), numbers_in(sums_of(values, whole)), atol=1e-12)
            assert added.weights.inflation == 1.25

    def test_a_fit_can_be_taken_out_without_the_rows(self, rng, layout):
        values, fit = rng.normal(size=ROWS), rng.normal(size=GROUPS)
        expected = sums_of(values - fit[layout.codes], layout)
        assert_allclose(numbers_in(sums_of(values, layout).minus(fit)), numbers_in(expected), atol=1e-10)

    def test_a_long_column_adds_up_like_a_short_one(self, rng):
        codes, values = rng.integers(0, 5, 150_001).astype(np.uint8), rng.normal(size=150_001)
        assert_allclose(sum_by(codes, values, 7), [values[codes == code].sum() for code in range(7)])

    def test_division_by_zero_gives_the_stated_value(self):
        assert divide(np.array([1.0, 0.0, 3.0]), np.array([0.0, 0.0, -2.0]), 9.0).tolist() == [9, 9, -1.5]

    @pytest.mark.parametrize("rows", [1, 10**6])
    def test_threads_keep_the_order(self, rows):
        assert each(str, range(20), rows) == list(map(str, range(20)))
        assert meanwhile(lambda: "done", rows)() == "done"


class TestUnits:
    def test_rows_share_a_cell_if_they_share_both_cluster_and_block(self, rng):
        clusters, blocks = rng.integers(0, 40, (2, 300)).astype(np.uint8)
        cells = Dependence.of(clusters, blocks).cells.codes
        assert_array_equal(cells == cells[:, None], (clusters == clusters[:, None]) & (blocks == blocks[:, None]))

    def test_the_inflation_belongs_to_time(self):
        both = Dependence.of(np.array([0, 0, 1]), np.array([0, 1, 2]), 2.0)
        left = both.without_time(), both.without_clusters()
        assert [([units.count for units in d.partitions], d.inflation) for d in left] == [([2], 1), ([3], 2)]

    def test_periods_rank_the_times_and_leave_out_undated_rows(self):
        periods = Periods.of(Time("t", np.array([5, np.nan, 2, 5, np.nan]), dates=False))
        assert periods.codes.tolist() == [1, 2, 0, 1, 2]
        assert periods.sums(np.array([1.0, 2, 4, 8, 16])).tolist() == [4, 9]


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize(("rows", "least"), [(45, 1), (700, 10), (3000, 1)])
class TestAnyColumn:
    @pytest.fixture
    def bins(self, rng, kind, rows, least):
        values, weight = COLUMNS[kind](rng, rows), rng.lognormal(size=rows)
        return bin_column("x", values, weight, dates=kind.startswith("dates"), least=least)

    def test_a_side_selects_exactly_the_rows_of_its_bins(self, rng, bins):
        edges = np.unique(rng.integers(0, bins.count + 1, 6))
        for start, end in [*pairwise(range(bins.count + 1)), *pairwise(edges), (0, bins.count)]:
            side = bins.side((start, end))
            low, high = -np.inf if side.low is None else side.low, np.inf if side.high is None else side.high
            selected = (low <= bins.values) & (bins.values < high)
            assert_array_equal(selected, (start <= bins.codes) & (bins.codes < end))
            distinct = np.unique(bins.values[selected])
            assert side.only == (distinct[0] if len(distinct) == 1 else UNSET)

    def test_no_bin_or_band_is_too_small(self, bins, least):
        assert_array_equal(np.bincount(bins.codes, minlength=bins.count + 1), bins.rows)
        assert bins.rows[:-1].min() >= least
        assert bins.missing == np.isnan(bins.values).sum()
        for wanted, by_weight in [(1, False), (8, False), (8, True), (500, False)]:
            bands = bins.bands(wanted, by_weight=by_weight, least=15)
            rows = np.bincount(bins.band_of_bin(bands)[bins.codes])[: len(bands)]
            assert len(bands) <= wanted
            assert rows.min() >= 15
            assert rows.sum() == bins.known

    def test_the_order_of_the_rows_moves_no_cut(self, rng, bins, rows, least):
        order = rng.permutation(rows)
        shuffled = bin_column("x", bins.values[order], np.ones(rows), dates=bins.dates, least=least)
        assert_array_equal(shuffled.cuts, bins.cuts)
        assert_array_equal(shuffled.codes, bins.codes[order])


class TestBins:
    def test_bands_are_about_equal_and_end_at_round_numbers(self):
        bins = bin_column("x", np.linspace(3, 1003, 5000), np.ones(5000))
        assert [bins.side(band).high for band in bins.bands(4)] == [250, 500, 750, None]

    def test_bands_can_be_equal_in_weight(self):
        values = np.linspace(0, 100, 5000)
        bins = bin_column("x", values, np.where(values < 20, 4.0, 1.0))
        assert bins.side(bins.bands(2, by_weight=True)[0]).high == 20

    def test_dates_are_cut_at_the_new_year(self):
        values = np.arange(days("2022-01-15"), days("2024-01-10"))
        bins = bin_column("day", values, np.ones(len(values)), dates=True)
        side = bins.side(bins.bands(2)[0])
        assert (side.high, side.dates) == (days("2023-01-01"), True)

    def test_a_common_value_has_a_bin_to_itself(self, rng):
        bins = bin_column("x", np.append(rng.normal(size=1000), np.full(50, 0.3)), np.ones(1050))
        assert bins.rows[bins.codes[-1]] == 50

    def test_centres_are_weighted_means(self, rng):
        values, weight = rng.uniform(5, 9, 600), rng.lognormal(size=600)
        bins = bin_column("x", values, weight)
        means = np.bincount(bins.codes, weight * values) / np.bincount(bins.codes, weight)
        assert_allclose(bins.value_at(bins.centres), means)

    def test_a_wild_value_does_not_squeeze_the_others(self):
        bins = bin_column("x", np.append(np.arange(99.0), 1e9), np.ones(100))
        assert bins.fence == (0, 94 + 10 * (94 - 5))
        assert bins.positions()[-1] == 1

    def test_too_few_rows_without_a_value_join_the_median(self):
        bins = bin_column("x", np.append(np.arange(41.0), [np.nan] * 3), np.ones(44), least=10)
        assert bins.missing == 0
        assert set(bins.codes[-3:]) == {bins.codes[20]}

    @pytest.mark.parametrize("known", [0, 9])
    def test_too_few_values_make_no_bin(self, known):
        bins = bin_column("x", np.append(np.arange(known), [np.nan] * 20), np.ones(known + 20), least=10)
        assert (bins.count, bins.missing, set(bins.codes)) == (0, known + 20, {0})


class TestRounding:
    @pytest.mark.parametrize(
        ("low", "high", "expected"),
        [(-3, 8, 0), (0.26, 0.31, 0.3), (41, 47, 45), (100, 101, 101), (-1700, -900, -1000)],
    )
    def test_the_roundest_number_is_chosen(self, low, high, expected):
        assert round_between(float(low), float(high)) == expected

    def test_it_always_separates_the_two_numbers(self, rng):
        low = rng.normal(size=2000) * 10.0 ** rng.integers(-50, 50, 2000)
        high = np.nextafter(low + np.abs(low) * 10.0 ** rng.uniform(-18, 1, 2000), np.inf)
        cuts = roundest(low, high)[0]
        assert ((low < cuts) & (cuts <= high)).all()

    @pytest.mark.parametrize(
        ("low", "high", "expected"),
        [
            ("1959-11-20", "1960-02-10", "1960-01-01"),
            ("2024-02-20", "2024-03-10", "2024-03-01"),
            ("2024-03-01", "2024-03-02T05:00", "2024-03-02"),
            ("2024-03-02T04:10", "2024-03-02T05:20", "2024-03-02T05:00"),
        ],
    )
    def test_the_roundest_date_is_chosen(self, low, high, expected):
        assert roundest_date(np.array([days(low)]), np.array([days(high)]))[0] == days(expected)

    def test_significant_digits(self):
        assert significant(np.array([12_345, -0.06789]), 2) == [12_000, -0.068]


class TestLots:
    def test_a_row_draws_the_same_lot_wherever_it_stands(self, rng):
        columns = [rng.integers(0, 3, 200), np.where(rng.random(200) < 0.3, np.nan, 1.0), rng.normal(size=200)]
        clusters, order = rng.integers(0, 30, 200), rng.permutation(200)
        keys, shuffled = hashing.row_keys(columns), hashing.row_keys([column[order] for column in columns])
        assert_array_equal(np.argsort(keys), np.lexsort(columns[::-1]))
        assert_array_equal(hashing.uniform(shuffled, 3), hashing.uniform(keys, 3)[order])
        shared = hashing.unit_keys(Units.of(clusters), keys)
        assert_array_equal(hashing.unit_keys(Units.of(29 - clusters[order]), shuffled), shared[order])
        assert_array_equal(shared == shared[:, None], clusters == clusters[:, None])

    def test_draws_are_uniform_and_unrelated(self):
        keys = np.arange(5000)
        first, second = hashing.uniform(keys), hashing.uniform(keys, 1)
        assert stats.kstest(first, "uniform").pvalue > 0.01
        assert np.abs(np.corrcoef([first, second, np.roll(first, 1), keys])[0, 1:]).max() < 0.04
        assert hashing.half(keys).sum() == 2500

    def test_they_are_the_published_stream_of_splitmix64(self):
        published = np.array([0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F], dtype=np.uint64)
        assert_allclose(hashing.uniform(np.arange(3)), published / 2.0**64, atol=2.0**-31)


class TestQuantiles:
    @pytest.mark.parametrize("rows", [1, 2, 7, 40])
    def test_a_weight_counts_like_so_many_rows(self, rng, rows):
        values, copies, levels = rng.normal(size=rows), rng.integers(1, 4, rows), np.arange(9) / 8
        repeated = np.repeat(values, copies)
        expected = np.quantile(repeated, levels, method="averaged_inverted_cdf")
        assert_allclose(Sorted(values, copies / 10).at(levels), expected)
        assert_allclose(Sorted(repeated).at(levels), expected)
        assert median(values) == pytest.approx(np.median(values))

    def test_a_row_without_weight_is_no_midpoint(self):
        assert median(np.array([1.0, 2.0, 9.0]), np.array([1.0, 0.0, 1.0])) == 5


class TestThreads:
    def test_work_within_work_does_not_stall(self):
        def row(i):
            return each(lambda j: i * j, range(5), 10**6)

        assert each(row, range(8), 10**6) == np.outer(range(8), range(5)).tolist()

    def test_an_error_reaches_the_caller(self):
        with pytest.raises(ZeroDivisionError):
            each(lambda i: 1 / i, range(-3, 4), 10**6)
