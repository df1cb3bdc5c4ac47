"""What is gathered part by part, on so few rows that it can be added up by eye."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from helpers import loaded
from numpy.testing import assert_allclose

from regreport import InputError
from regreport.metrics import questions as q
from regreport.metrics.model_rows import ModelRows
from regreport.read import unscored
from regreport.read.large import clusters, periods, sampling
from regreport.read.large.over_time import ByPeriod, Recipe
from regreport.read.large.passes import add
from regreport.read.large.summary import Highest
from regreport.read.large.totals import LargeRows, least_large, refuse_totals
from regreport.read.rows import most_are_unusable
from regreport.schema.predictions import Forecast, FullData, Predictions
from regreport.settings.declared import Settings
from regreport.stats.groups import Groups
from regreport.stats.units import Dependence, Units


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


def top(rows):
    return rows.actual


def bottom(rows):
    return rows.predicted


def is_large(rows):
    return rows.actual > 1


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize(
    "question",
    [
        q.Tally(is_large),
        q.GivenWeight(),
        q.Mean(top),
        q.Largest(bottom),
        q.Average(top, skewed=True),
        q.Average(top, among=is_large),
        q.Proportion(is_large),
        q.Ratio(top, bottom),
        q.Ratio(bottom, top, rooted=True),
    ],
)
def test_a_question_has_the_same_answer_from_two_parts_and_a_poor_guess(question, clustered, rng):
    """The predictions have both signs, and in one group a negative total."""
    codes, given = np.arange(60) % 2, rng.uniform(0.5, 9, 60)
    actual, predicted = rng.gamma(2, size=60), rng.normal(1 - 2 * codes)

    def rows(part):
        data = Predictions(actual[part], [], given[part] / 9, np.arange(60)[part], given_weight=given[part])
        dependence = Dependence(Units(np.arange(60)[part] % 7, 7) if clustered else None)
        groups = Groups.of(data.weight, dependence, codes[part], 2)
        return ModelRows(data, Forecast("", "mean", predicted[part]), groups, Settings())

    guess = question.answer(rows(slice(12)))
    added = add(*(question.of_part(part, part.groups, guess) for part in (rows(slice(25)), rows(slice(25, None)))))
    found, expected = question.finish(added, guess), question.answer(rows(slice(None)))
    for name, value in getattr(expected, "__dict__", {"": expected}).items():
        assert_allclose(getattr(found, name, found), value)


def test_a_sampled_row_has_its_own_weight_apart_from_the_rows_that_it_stands_for():
    given, stands_for = np.array([2.0, 8, 5]), np.array([10.0, 1, 4])
    whole, weight = FullData(15, 0, np.ones(3, dtype=bool), stands_for, 0), given * stands_for / 16
    sample = Predictions(np.zeros(3), [], weight, np.arange(3), given_weight=given, full_data=whole)
    assert_allclose(sample.own_weight, given / (48 / 15))
    assert_allclose([sample.weight_unit, replace(sample, given_weight=None).weight_unit], [16, 5])
    assert sample.count(given < 6) == 14 and sample.is_sampled
    assert not replace(sample, full_data=replace(whole, rows=3)).is_sampled


def test_means_add_up_by_their_weights():
    both = sampling.Means(np.array([1.0, 0]), np.array([2.0, 0])) + sampling.Means(
        np.array([3.0, 0]), np.array([-6.0, 0])
    )
    assert (both.weight.tolist(), both.mean.tolist()) == ([4, 0], [-4, 0])


def test_the_highest_of_two_parts_are_kept_and_of_equal_ones_the_earlier():
    first, second = (
        Highest.of(np.array([5.0, 1, 3, 3]), np.arange(4), 3),
        Highest.of(np.array([3.0, 4]), np.array([4, 5]), 3),
    )
    assert (first + second).items.tolist() == [0, 2, 5]


@pytest.mark.parametrize(
    ("options", "rows", "misses"),
    [({}, 2_000_000, 55), ({"cluster": "c"}, 1_000_000, 100), ({"split": "s", "segments": ["s"]}, 500_000, 190)],
)
def test_the_sample_is_smaller_with_clusters_or_for_a_split_and_then_holds_more_misses(options, rows, misses):
    settings = Settings(**options)
    assert (sampling.sample_rows(settings), sampling.misses_to_keep(30_000_000, settings)) == (rows, misses)
    assert sampling.misses_to_keep(10**12, settings) == 10 + rows / 200


@pytest.mark.parametrize(
    ("excluded", "is_refused"),
    [
        ({"missing actual": 5}, False),
        ({"missing actual": 6}, True),
        ({"missing actual": 3, "zero weight": 6}, False),
        ({"missing actual": 3, "zero exposure": 6}, False),
        ({"zero exposure": 10}, True),
    ],
)
def test_over_half_the_rows_may_be_left_out_only_by_choice(excluded, is_refused):
    assert bool(most_are_unusable(excluded, 10)) == is_refused


def test_blocks_allow_for_a_lasting_gap_between_two_models_errors(rng):
    errors, sizes, lasting = rng.normal(size=2000), rng.normal(9, 1, 2000), np.repeat(rng.normal(size=40), 50)

    def blocks(gap):
        sums = np.array([np.ones(2000), errors, sizes, errors, sizes + gap / 100])
        return periods.blocks_of(np.arange(2000.0), sums).units.count

    assert blocks(lasting) < blocks(rng.permutation(lasting)) / 5


@pytest.mark.parametrize(("lacking_weight", "share", "of"), [(6, 0.3, "weight"), (1, 0.1, "rows")])
def test_what_is_unscored_is_the_larger_of_its_shares_of_the_rows_and_of_the_weight(lacking_weight, share, of):
    tally = np.array([[9, 10, 10, 1, 20, lacking_weight]]).T
    assert unscored.summarise(tally, {}, 0.05) == unscored.Unscored(share, of)
