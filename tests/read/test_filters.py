"""--where."""

import operator

import numpy as np
import pandas as pd
import pytest
from helpers import loaded
from numpy.testing import assert_array_equal

from regreport import InputError

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def chosen(values, where, **options):
    table = pd.DataFrame({"actual": np.sqrt(range(len(values))), "predicted": 1.5, "x": values})
    return (loaded(table, where=where, **options).data.row_numbers - 1).tolist()


@pytest.mark.parametrize(
    ("values", "where", "rows"),
    [
        (["0.0000E+00", "2.5000E+01", "0", "-0.0"], "x=0", [0, 2, 3]),
        (["0.0000E+00", "2.5000E+01", "0"], "x!=0", [1]),
        (["1,5", "2,25", "15"], "x=1.5", [0]),
        (["1.50", "none of these", "1.5"], "x=1.5", [0, 2]),
        (np.array([0.1, 0.2], dtype=np.float32), "x=0.1", [0]),
        (np.array([0.1, 0.2], dtype=np.float32), "x<=0.1", [0]),
        (["007", "7", "07"], "x=7", [1]),
        (["12345678901234567", "12345678901234568"], "x=12345678901234567", [0]),
        (["<30", "30-60", ">60"], "x=<30", [0]),
        (["9", "10", "", "$1,200"], "x>9", [1, 3]),
        ([1, 2, 3, 4], ["x>1", "x<4"], [1, 2]),
    ],
)
def test_numbers_compare_as_numbers_and_codes_as_text(values, where, rows):
    assert chosen(values, where) == rows


@pytest.mark.parametrize("sign", ORDERS)
@pytest.mark.parametrize(("value", "unit"), [("2024-02-10", "D"), ("2024-02", "M"), ("2024Q1", "Q"), ("2024", "Y")])
@pytest.mark.parametrize("spelling", [None, "%d.%m.%Y %H:%M"])
def test_a_date_stands_for_its_whole_period(sign, value, unit, spelling):
    when = pd.date_range("2023-12-01", periods=1500, freq="7h")
    expected = np.flatnonzero(ORDERS[sign](when.to_period(unit), pd.Period(value)))
    assert_array_equal(chosen(when.strftime(spelling) if spelling else when, f"x{sign}{value}"), expected)


def test_a_code_for_missing_meets_no_order():
    assert chosen([-9999, 1, 9], "x<5", missing=-9999) == [1]


@pytest.mark.parametrize(
    ("values", "where", "message"),
    [
        (["1", "many"], "x>0", "row 2: 'many' is no number"),
        ([1, 2], "x>low", "Give a number, or a date"),
        ([1, 2], "x>2024-01-01", "it holds numbers"),
        (["2024-01-01", "2024-02-01"], "x>01/02/2024", "like 2024-03-31"),
        (["1,234", "2,345"], "x>2", "--decimal"),
        ([1, 2], "x>5", "no row meets"),
        ([1, 2], "x>", "Cannot read"),
    ],
)
def test_what_cannot_be_compared_is_refused(values, where, message):
    with pytest.raises(InputError, match=message):
        chosen(values, where)
