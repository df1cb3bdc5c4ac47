"""Columns of times and numbers whose cells are not all written alike."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from regreport import InputError
from regreport.read.missing import find_codes
from regreport.read.parse import dates, numbers
from regreport.read.table import Table, from_cells
from regreport.settings.declared import Settings


def time_of(cells):
    table = Table("a.csv", ["date"], len(cells), lambda name: from_cells(cells))
    return dates.parse_time(table, "date", table.column("date"), Settings())[0]


def assert_moments(days, expected):
    assert_allclose(days * 86_400, [pd.Timestamp(text).timestamp() if text else np.nan for text in expected], 0, 1e-3)


@pytest.mark.parametrize(
    ("offsets", "months_apart", "is_one_zone"),
    [([1, 2], 6, True), ([1, 3], 6, False), ([1, 2, 1], 5, True), ([1, 2, 1, 2], 3, False), ([1, 2, 1, 2, 1], 5, True)],
)
@pytest.mark.parametrize("gap", [[], [None]])
def test_one_zone_moves_by_an_hour_twice_a_year(offsets, months_apart, is_one_zone, gap):
    noons = pd.date_range("2024-01-01 12:00", periods=len(offsets), freq=f"{months_apart}MS")
    time = time_of([f"{noon}+0{hours}:00" for noon, hours in zip(noons, offsets, strict=True)] + gap)
    in_utc = noons - pd.to_timedelta(offsets, "h")
    assert_moments(time.values, [*(noons if is_one_zone else in_utc), *gap])
    assert_moments(time.utc, [*in_utc, *gap])


@pytest.mark.parametrize(
    ("clock", "in_utc"),
    [("12:05 AM UTC", "00:05"), ("12:05 pm GMT", "12:05"), ("1:05:30,5 PM Z", "13:05:30.5"), ("10:00-03:30", "13:30"),
     ("10:00 +0545", "04:15")],
)  # fmt: skip
def test_a_clock_is_read_to_the_second_and_its_offset_to_the_minute(clock, in_utc):
    assert_moments(time_of([f"31 March 2024 {clock}", None]).utc, [f"2024-03-31 {in_utc}", None])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["03.04.2024", "05.04.2024"], ["2024-04-03", "2024-04-05"]),
        (["03/04/2024", "03/14/2024", None], ["2024-03-04", "2024-03-14", None]),
        (["01/01/2024", "02/02/2024"], ["2024-01-01", "2024-02-02"]),
        (["2024Q4", "2025H2", "2024-W05"], ["2024-10-01", "2025-07-01", "2024-01-29"]),
        (["Mar-24", "Mar-99"], ["2024-03-01", "1999-03-01"]),
        (["05/03/01", "31/03/02"], ["2001-03-05", "2002-03-31"]),
        (["05/04/24", "31/03/24", "13/04/24"], ["2024-04-05", "2024-03-31", "2024-04-13"]),
        ([1022024, 31032024], ["2024-02-01", "2024-03-31"]),
        (["2024-01-03", "2024-02-03", "13/03/2024"], ["2024-01-03", "2024-02-03", "2024-03-13"]),
        (
            ["2024-01-03", "2024-02-03", "2024-04-13", "13/03/2024"],
            ["2024-01-03", "2024-02-03", "2024-04-13", "2024-03-13"],
        ),
        ([20240331, None, 20240401], ["2024-03-31", None, "2024-04-01"]),
        ([1711843200, None], ["2024-03-31", None]),
        ([1711843200000, 1711886400000], ["2024-03-31", "2024-03-31 12:00"]),
    ],
)
def test_one_cell_may_settle_how_the_others_are_read(cells, expected):
    assert_moments(time_of(cells).values, expected)


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        (["03.04.2024", "05/04/2024"], "row 1.*the day or the month first"),
        (["01/01/2024", "03/04/2024"], "row 2.*the day or the month first"),
        (["13/03/2024", "14/03/2024", "03/15/2024"], "row 3.*not a real date with the day first"),
        (["03/13/2024", "03/14/2024", "15/03/2024"], "row 3.*not a real date with the month first"),
        (["Mar-24", "Apr-24", "Apr-26"], "could end in a year"),
        (["13/03/24", "14/03/24"], "the day or the year first"),
        (["05/04/24", "31/03/24"], "the day or the year first"),
        (["05/03/01", "31/03/01"], "the day or the year first"),
        (["2024-03-31", "99999"], "row 2.*not a date"),
    ],
)
def test_one_cell_may_leave_the_dates_in_doubt(cells, complaint):
    with pytest.raises(InputError, match=complaint):
        time_of(cells)


@pytest.mark.parametrize(
    "cells",
    [[20240331, 20241399], [20240331, 5], [45382, 12], [45382, 99_000], [1.2019, 2.5], [1.2, 2.2], [1.2019, 2.20191]],
)
def test_numbers_are_dates_only_if_all_of_them_are(cells):
    time = time_of(cells)
    assert not time.dates and time.values.tolist() == cells


def test_durations_as_the_time_are_seconds():
    assert time_of(["1 days 00:00:00", "0 days 00:01:30"]).values.tolist() == [86_400, 90]


@pytest.mark.parametrize(
    ("cells", "values"),
    [(["1.234", "2.5"], [1.234, 2.5]), (["1.234", "2,5"], [1234, 2.5]), (["$1,250", "n/a", "$7"], [1250, np.nan, 7]),
     (["12%", "0", "(3%)"], [12, 0, -3]), ([0, "12%"], [0, 12]), ([1.234, "2,5", None], [1.234, 2.5, np.nan])],
)  # fmt: skip
def test_one_cell_may_settle_how_the_other_numbers_are_read(cells, values):
    found = numbers.parse(from_cells(cells), None)
    assert found.with_comma is None
    assert_array_equal(found.values, values)


def test_only_the_text_among_stored_numbers_reads_two_ways():
    found = numbers.parse(from_cells([2.125, "1,234"]), None)
    assert (found.values.tolist(), found.with_comma.tolist(), found.doubtful) == ([2.125, 1234], [2.125, 1.234], 1)


@pytest.mark.parametrize(
    ("cells", "row", "complaint", "share"),
    [(["1", "2", None, "x", "3"], 3, "not a number", 3 / 4), ([1, 2, None, "3", "4", "x"], 5, "not a number", 4 / 5),
     (["12%", "0.5"], 1, "not in the unit", 1), (["$1", "€2"], 1, "not in the unit", 1),
     ([0, 0.5, "12%"], 2, "its scale may differ", 1), (["1,5", "2,5", "3.5"], 2, "decimal comma", 1),
     (["7", "10²"], 1, "not a number", 1 / 2), (["1 days 00:00:00", "5"], 0, "not a number", 1 / 2)],
)  # fmt: skip
def test_the_odd_cell_among_numbers_is_named(cells, row, complaint, share):
    found = numbers.parse(from_cells(cells), None)
    assert (found.row, found.share_numeric) == (row, pytest.approx(share)) and complaint in found.complaint


@pytest.mark.parametrize(
    ("values", "peers", "codes"),
    [
        ([100, 300, 500, 999, 999, np.nan], [], [999]),
        ([100, 300, 600, 999, 999], [], []),  # nearer than the others spread
        ([100, 300, 500, 999], [], []),
        ([100, 300, 500, 999, 999], [985], []),
        ([9, 300, 500, -1, -1], [], [-1]),
        ([8, 300, 500, -1, -1], [], []),
        ([9, 19, 500, -1, -1], [], []),  # the next step of its scale
        ([1, 3, 4, -9999, -9999, 99, 99], [], [-9999, 99]),
    ],
)
def test_a_code_for_missing_repeats_and_stands_apart(values, peers, codes):
    assert find_codes(np.array(values, dtype=float), [np.array(peers, dtype=float)], []) == codes
