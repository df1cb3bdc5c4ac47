"""Formulas, and the setting that holds them."""

import math

import numpy as np
import pandas as pd
import pytest

from regreport import InputError
from regreport.metrics.formula import evaluate
from regreport.read.load import load
from regreport.settings.formula import Formula
from regreport.settings.review import Review

NAN = math.nan
ROWS = {"a": np.array([4.0, -1.0, 0.0, NAN]), "b": np.array([2.0, 3.0, 0.0, 1.0])}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-a + 2 * b ** 2 / 4", [-2, 5.5, 0, NAN]),
        ("a % 3", [1, 2, 0, NAN]),
        ("a > b", [1, 0, 0, NAN]),
        ("0 <= a < 4", [0, 0, 1, NAN]),
        ("not a", [0, 0, 1, NAN]),
        ("b > 1 and a > 0", [1, 0, 0, 0]),
        ("b == 1 or a != 4", [0, 1, 1, 1]),
        ("min(a, b, 1) + max(a, b) + abs(a)", [9, 3, 0, NAN]),
        ("where(a > 0, sqrt(a), exp(log(b + 1)))", [2, 4, 1, NAN]),
        ("a ** 0", [1, 1, 1, NAN]),
        ("a / b", [2, -1 / 3, NAN, NAN]),
    ],
)
def test_a_formula_is_arithmetic_on_each_row(text, expected):
    assert evaluate(Formula(text), ROWS) == pytest.approx(expected, nan_ok=True)


def test_a_tower_of_powers_is_merely_infinite():
    assert evaluate(Formula("9 ** 9 ** 9 ** 9"), {}) == math.inf


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("actual.mean()", "'actual.mean'"),
        ("open('p.csv')", "'open'"),
        ("sqr(actual)", "Did you mean 'sqrt'"),
        ("[actual]", "'[actual]'"),
        ("residual ^ 2", "Write a power as **"),
        ("1 if actual else 0", "where(condition"),
        ("max(residual)", "'max' takes 2 or more"),
        ("sale price + 1", "'price'"),
        ("abs(residual", "brackets"),
        ("residual +", "not complete"),
        ("residual # 2", "'#'"),
        ("'a'", "'a'"),
        ("-" * 60 + "1", "nests"),
        ("1+" * 300 + "1", "the limit is 500"),
        ("1\0", "Cannot read"),
    ],
)
def test_a_mistake_names_the_word_at_fault(text, word):
    with pytest.raises(InputError) as error:
        Formula(text)
    assert word in str(error.value)


def loaded(table, **options):
    return load(table, options, Review({}))


TABLE = pd.DataFrame({"actual": [1.0, 2, None, 4], "predicted": [1.0, 3, 2, 5], "Peak Load": [10, 20, 30, 40]})


def test_a_column_is_read_for_the_rows_that_are_scored():
    assert loaded(TABLE, metrics="share=abs(residual) / peak_load").data.formula_columns["peak_load"].tolist() == [
        10,
        20,
        40,
    ]


def test_an_unknown_column_is_named():
    with pytest.raises(InputError, match=r"no column 'residul'.*Did you mean 'residual'"):
        loaded(TABLE, metrics={"m": "residul"})


def test_a_function_is_kept_beside_the_settings():
    found = loaded(TABLE, metrics=["kge", np.subtract])
    assert found.settings.metrics == {"kge": "", "subtract": "Python function subtract"}
    assert found.functions == {"subtract": np.subtract}


@pytest.mark.parametrize("metrics", ["predicted >= actual", "a b=1", "m=", ["m=1", "m=2"], [lambda a, p: a]])
def test_a_metric_needs_one_plain_name(metrics):
    with pytest.raises(InputError, match="metric"):
        loaded(TABLE, metrics=metrics)
