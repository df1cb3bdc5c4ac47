"""Rows on either side of each rule for totals: how near a sum must be, and what makes a row stand out."""

import numpy as np
import pyarrow as pa
import pytest

from regreport.read.table import Table
from regreport.read.totals.arithmetic import describes, find_sums, sums_up, usual_last_digit
from regreport.read.totals.find import HEADER, NOTE, SUMMARY, find_summaries
from regreport.read.totals.headings import worded_rows

CENTS, WHOLE = np.full((2, 1), 0.01), np.ones((2, 1))
DATA = np.random.default_rng(0).uniform(50, 150, (2, 30)).round(2)
SUM, MEAN, LARGEST = DATA.sum(axis=1), DATA.mean(axis=1).round(2), DATA.max(axis=1)


def twice(values):
    return np.array([values, values], dtype=float)


@pytest.mark.parametrize(
    ("rows", "digit", "near", "far"),
    [
        ([10.01] * 4, CENTS, 40.06, 40.07),  # half a cent for each row
        ([10.01] * 2, CENTS, 20.03, 20.04),  # which for two rows is less than four standard errors
        ([10.01] * 48, CENTS, 480.56, 480.58),  # four standard errors: 4 × √(48 / 12) cents
        ([-10.01] * 48, CENTS, -480.41, -480.38),
        ([10.01] * 48, CENTS, 480, 481.5),  # rounded to a whole number
        ([10.01, 10.04] * 24, CENTS, 10.03, 10.04),  # a mean has no more slack than its last digit
        ([0.01, 0.02, 0.02], CENTS, 0.02, 0.01),
        ([1, 2, 1, 2], WHOLE, 6, 7),
        ([1, 2, 1, 2], WHOLE, 1.5, 2),
        ([10_000_001] * 2, WHOLE, 20_000_017, 20_000_027),  # single precision
    ],
)
def test_a_row_adds_up_to_within_rounding_in_both_columns(rows, digit, near, far):
    def fits(*claimed):
        values = np.column_stack([twice(rows), claimed])
        return sums_up(values, np.arange(len(rows) + 1) == len(rows), digit).fits.item()

    assert fits(near, near) and fits(near, np.nan)
    assert not any([fits(far, far), fits(near, far), fits(np.nan, far), fits(np.nan, np.nan)])


@pytest.mark.parametrize(
    ("values", "first", "last"), [([1, 2, 3, 10, 20, 30], [0, 3], [1, 4]), ([3, 1, 2, 30, 10, 20], [1, 4], [2, 5])]
)
def test_a_subtotal_knows_its_rows_above_or_below(values, first, last):
    found = sums_up(twice(values), np.isin(values, [3, 30]), WHOLE)
    assert (found.fits.tolist(), found.first.tolist(), found.last.tolist()) == ([True, True], first, last)


@pytest.mark.parametrize(
    ("values", "digit", "sums"),
    [
        ([10.01] * 40 + [400.4] + [10.01] * 4 + [40.06], CENTS, [(40, 40), (45, 4)]),
        ([10.01] * 40 + [400.4] + [10.01] * 4 + [40.09], CENTS, [(40, 40)]),  # earlier rows lend it no slack
        ([1, 2, 3, 2, 2, 4, 7], WHOLE, [(2, 2), (5, 2), (6, 0)]),
        ([1, 2, 3, 2, 2, 4, 14], WHOLE, [(2, 2), (5, 2), (6, 0)]),
        ([1, 2, 3, 2, 2, 4, 8], WHOLE, [(2, 2), (5, 2)]),
        ([-1, -2, -3, -20, -20, -40, -43], WHOLE, [(2, 2), (5, 2), (6, 0)]),
        ([-100, -200, -300, -200, -200, -400, -702], WHOLE, [(2, 2), (5, 2), (6, 0)]),
        ([7, 1, 2, 3, 2, 2, 4], WHOLE, [(0, 0), (3, 2), (6, 2)]),
        ([5, -5, 0, 9], WHOLE, []),
        ([1, 2, 3, 2, 2, 4, 5, 6, 11, 15], WHOLE, [(2, 2), (5, 2), (8, 2), (9, 0)]),
        *(([7] * rows + [7 * rows], WHOLE, [(rows, rows)]) for rows in (65, 66, 321, 322)),
    ],
)
def test_sums_are_found_from_the_numbers_alone(values, digit, sums):
    assert find_sums(twice(values), digit) == sums


def test_a_description_passes_over_missing_cells():
    data = np.array([[1, 2, 6, np.nan], [np.nan, 10, 20, 60]])
    claimed = np.array([[9, 3, 3, 7**0.5, 1.5, 6, 4, 9], [90, 30, 3, 700**0.5, 15, 60, 4, 30]])
    assert describes(claimed, data, WHOLE).tolist() == [True] * 6 + [False] * 2
    assert not describes(np.array([[6], [60]]), data[:, 2:], WHOLE).any()


def outcome(added, at=30, data=DATA, others=()):
    """For each row that is added to the data: why it is left out, "?" if it is in doubt, or None."""
    rows = [(f"shop {i}", *pair, *others) for i, pair in enumerate(data.T)]
    rows[at:at] = added
    names = ["shop", "actual", "predicted", "other"][: len(rows[0])]
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    table = Table("a.csv", names, len(rows), lambda name: pa.array(columns[name]), laid_out=True)
    found = find_summaries(table, names[1:3], np.array([columns["actual"], columns["predicted"]], dtype=float))
    told = dict.fromkeys(found.doubtful, "?") | found.certain
    assert told.keys() <= set(range(at, at + len(added)))
    return [told.get(at + i) for i in range(len(added))]


@pytest.mark.parametrize(
    ("added", "at", "expected"),
    [([("Total", *SUM), ("Max", 900, 950), ("Budget", 90, 95)], 30, [SUMMARY, "?", "?"]),
     ([("Total", *SUM), ("Budget", 90, 95), ("MAPE", np.nan, 3)], 30, [SUMMARY, "?", NOTE]),
     ([("Total", SUM[0], np.nan)], 30, [SUMMARY]),
     ([("count", 30, 30), ("min", *DATA.min(axis=1)), ("max", *LARGEST)], 30, [SUMMARY] * 3),
     ([("count", 30, 30), ("mean", *MEAN), ("max", 70, 80)], 30, [SUMMARY, SUMMARY, "?"]),
     ([("Total", *SUM), ("Total of 2023", 70, 80)], 30, ["?", "?"]), ([("Jumlah", *DATA[:, :5].sum(axis=1))], 5, ["?"]),
     ([("Jumlah", *DATA[:, :4].sum(axis=1))], 4, [None]), ([("Jumlah", *DATA[:, 25:].sum(axis=1))], 25, ["?"]),
     ([("Mean error", np.nan, 3)], 30, [NOTE]), ([("Mean error", np.nan, 3)], 25, [None]),
     ([("Total", *2.1 * LARGEST)], 15, ["?"]), ([("Total", *-2.1 * LARGEST)], 15, ["?"]),
     ([("Total", *1.9 * LARGEST)], 15, [None]), ([("Total", *[2.1, 1.9] * LARGEST)], 15, [None]),
     ([("Average", 70, 80)], 0, ["?"]), ([("Average", 70, 80)], 1, [None]), ([("Average", 70, 80)], 29, [None]),
     ([("Average", 70, 80), ("Average", 75, 85)], 30, [None, None]), ([("Max", 70, 80)], 30, [None]),
     ([("Totalizer", *SUM)], 30, ["?"]), ([("", *MEAN)], 0, ["?"]), ([("", *MEAN)], 15, [None]),
     ([("shop 30", *MEAN)], 30, [None]), ([("", 70, 80)], 30, [None]),
     ([("", MEAN[0], np.nan)], 30, [None])],
)  # fmt: skip
def test_a_summary_is_told_by_its_label_its_size_and_its_place(added, at, expected):
    assert outcome(added, at) == expected


@pytest.mark.parametrize(
    ("row", "usual", "expected"),
    [(("Total", *SUM, "2024"), "2024", "?"), (("Total", *SUM, "60720"), "2024", SUMMARY),
     (("Total", *SUM, "0"), "0", SUMMARY), (("Total", *SUM, "2024-03-31"), "2024-02-29", "?"),
     (("Total", *SUM, ""), "2024-02-29", SUMMARY), (("Total", 70, 80, ""), "north", "?"),
     (("Total", 70, 80, ""), "", None), (("Total", 70, 80, "north"), "north", None)],
)  # fmt: skip
def test_a_key_or_a_blank_beside_a_total_puts_it_in_doubt(row, usual, expected):
    assert outcome([row], others=[usual]) == [expected]


@pytest.mark.parametrize(
    ("row", "data", "expected"),
    [(("", 2023, 2024), 100 * DATA, HEADER), (("", 2023, 2024), DATA + 1900, "?"),
     (("", 2023, 2024), DATA * [[1], [20]], "?"), (("North", 2023, 2024), DATA * [[1], [20]], None),
     (("", 2023, 2024.5), DATA, None), (("", 1850, 2024), DATA, None), (("", 2023, 2150), DATA, None)],
)  # fmt: skip
def test_a_row_of_years_has_two_of_them_far_from_both_columns(row, data, expected):
    assert outcome([row], 0, data) == [expected]


NUMBERS, UNITS, NAMES = ("1", "2"), ("kg", "kg"), ("actual", "predicted")


@pytest.mark.parametrize(
    ("rows", "headers", "notes"),
    [
        ([UNITS, ("", ""), ("", "net"), NUMBERS], [0, 1, 2], []),
        ([UNITS] * 4 + [NUMBERS], [], []),
        ([("", ""), NUMBERS, ("", "")], [], []),
        ([("kg", "2"), NUMBERS, ("Source", "2")], [], []),
        ([UNITS, NUMBERS, NAMES, UNITS, ("kg", "t"), ("actual", "t"), NUMBERS], [0, 2, 3], []),
        ([NUMBERS, ("Source", ""), ("", ""), ("", "Page 2")], [], [1, 2, 3]),
        ([NUMBERS, ("Source", ""), ("to come", "to come")], [], []),
        ([NUMBERS, *[("Source", "")] * 13], [], []),
        ([("kg", ""), NUMBERS, ("kg", "")], [0, 2], []),
        ([UNITS, UNITS], [], []),
    ],
)
def test_words_are_a_header_at_the_top_or_repeated_and_a_note_in_one_cell_at_the_end(rows, headers, notes):
    table = Table("a.csv", list(NAMES), len(rows), lambda name: pa.array([row[NAMES.index(name)] for row in rows]))
    assert [np.flatnonzero(mask).tolist() for mask in worded_rows(table, NAMES)] == [headers, notes]


@pytest.mark.parametrize(
    ("label", "expected"),
    [("north and south coast total", SUMMARY), ("total of the whole coast", SUMMARY), ("the total of all", SUMMARY),
     ("the total of the coast", "?")],
)  # fmt: skip
def test_the_word_total_counts_in_a_short_label_or_at_the_end_of_a_long_one(label, expected):
    assert outcome([(label, *SUM)]) == [expected]


def test_the_last_digit_of_a_column_is_its_lower_quartile():
    values = np.array([[-1.25, 2.75, 3, 400, 0, np.nan], [1.5, -2.5, 3.125, 4, 5, 6]])
    assert usual_last_digit(values).ravel() == pytest.approx([0.01, 0.1])
