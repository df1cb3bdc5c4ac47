"""Small tables on either side of the rules for layouts, joins, long tables and trimming."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from helpers import loaded

from regreport import InputError


@pytest.mark.parametrize(
    ("model_error", "error", "is_rival"),
    [(1, 19, True), (1, 21, False), (1, -21, False), (30, 59, True), (30, 61, False)],
)
def test_a_rival_errs_at_most_twice_as_much_as_a_constant_or_the_model(model_error, error, is_rival):
    table = pd.DataFrame({"unique_id": "a", "ds": range(1, 6), "cutoff": 0, "y": [90, 110, 90, 110, None]})
    table = table.assign(forecast=table.y + model_error, other=table.y + error)  # a constant errs by 10
    assert loaded(table).settings.predicted == ["forecast", "other"][: 1 + is_rival]


@pytest.mark.parametrize(
    ("predicted", "options", "share"),
    [
        ([(0, 2), (0, 3), (0, 4)], {}, 0),
        ([(0, 2), (0, 3), (0, 5)], {}, 1 / 4),
        ([(0, 5), (0, 7)], {}, 0),  # the sixth day has no actual
        ([(0, 1), (0, 2), (3, 4), (3, 5)], {}, 1 / 5),
        ([(0, 1), (0, 2), (3, 4), (3, 5)], {"cutoff": "origin"}, 0),
        ([(0, 1), (0, 3), (3, 4), (3, 5)], {"cutoff": "origin"}, 1 / 5),
    ],
)
def test_a_joined_actual_is_unpredicted_only_within_its_series_and_span(predicted, options, share):
    truth = pd.DataFrame(
        {"shop": np.repeat(["a", "b"], 8), "due": np.tile(range(1, 9), 2), "actual": np.sqrt(range(16))}
    )
    truth.loc[5, "actual"] = np.nan
    table = pd.DataFrame(predicted, columns=["origin", "due"]).assign(shop="a", predicted=0.5)
    assert loaded(table, join=truth, on=["shop", "due"], time="due", **options).unscored.share == pytest.approx(share)


def test_a_join_counts_unused_and_unmatched_rows_and_an_empty_key_matches_nothing():
    truth = {"key": ["a", "b", "c", None], "actual": [10, 20, 40, 80]}
    found = loaded({"key": ["b", None, "a", "a"], "predicted": [1, 2, 3, 5]}, join=truth, on="key")
    assert found.data.actual.tolist() == [20, 10, 10] and "2 of them unused" in " ".join(found.reading)
    assert "1 of 4 rows have no match" in found.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "key"}, "Give --join too"),
        ({"on": "key=kee", "join": {"key": [1], "x": [1]}}, "no column 'kee'"),
        ({"on": "key", "join": {"key": [7], "x": [1]}}, "no row has a match.*key = '1'.*begins with key = '7'"),
    ],
)
def test_a_join_that_cannot_be_made_says_why(options, message):
    with pytest.raises(InputError, match=message):
        loaded({"key": [1, 2], "actual": [1, 2], "predicted": [2, 4]}, **options)


def long_table(**cases):
    rows = [(model, case, 100 + case**0.5, 99.5) for model, its_cases in cases.items() for case in its_cases]
    return pd.DataFrame(rows, columns=["model", "case", "actual", "predicted"])


def test_models_need_half_of_the_cases_in_common():
    assert loaded(long_table(a=range(6), b=range(3)), model_column="model", id="case").rows.used == 3
    with pytest.raises(InputError, match=r"only 3 of 7 cases.*3 have the prediction of b.*fewest") as raised:
        loaded(long_table(a=range(7), b=range(3), c=range(6)), model_column="model", id="case")
    assert "model!=b" in str(raised.value) and "model!=c" not in str(raised.value)


def test_an_actual_may_differ_between_models_by_single_precision_only():
    table = long_table(a=range(4), b=range(4))
    table.loc[5, "actual"] *= 1 + 1e-7
    assert loaded(table, model_column="model", id="case").rows.used == 4
    table.loc[6, "actual"] *= 1 + 1e-5
    with pytest.raises(InputError, match=r"row 7: .* differs from row 3"):
        loaded(table, model_column="model", id="case")


@pytest.mark.parametrize(
    ("level", "options", "message"),
    [
        (0, {"level_column": "q"}, "row 2: .* is no quantile level"),
        (1, {"level_column": "q"}, "row 2: .* is no quantile level"),
        (0.9, {"level_column": "q", "quantiles": {0.5: "x"}}, "Leave out --quantile"),
        (0.9, {"level_column": "q", "sd": "x"}, "Leave out the sd"),
        (0.9, {"model_column": "q", "predicted": ["predicted", "x"]}, "predictions of all models"),
        (0.9, {"draw_column": "q", "predicted": ["predicted", "x"]}, "column holds the draws"),
    ],
)
def test_a_long_table_has_one_column_of_predictions_and_levels_within_0_and_1(level, options, message):
    with pytest.raises(InputError, match=message):
        loaded({"q": [0.5, level], "actual": [1, 1], "predicted": [2, 4], "x": [3, 5]}, **options)


@pytest.mark.parametrize(
    ("column", "shared", "own", "is_stacked"),
    [("model", 4, 1, True), ("model", 4, 2, False), ("model", 3, 0, False), ("kind", 20, 0, True),
     ("kind", 19, 0, False)],
)  # fmt: skip
def test_levels_are_stacked_models_if_most_of_their_actuals_are_twins(column, shared, own, is_stacked):
    both = [0, 0, *range(1, shared + 1)]  # the commonest actual shows nothing
    table = long_table(a=[*both, *range(50, 50 + own)], b=[*both, *range(60, 61 + own)]).drop(columns="case")
    table = table.rename(columns={"model": column})
    with pytest.raises(InputError, match=f"--model-column {column}") if is_stacked else nullcontext():
        assert loaded(table).rows.used == len(table)


def test_each_sample_is_trimmed_by_its_own_quartiles():
    ratios = np.array([0.69, 0.71, 0.9, 0.95, 1, 1.05, 1.1, 1.29, 1.31])  # fences at 0.9 - 0.2 and 1.1 + 0.2
    actual = 100 + np.sqrt(range(18))
    table = {
        "actual": actual,
        "predicted": actual * np.append(ratios, ratios + 5),
        "part": ["test"] * 9 + ["train"] * 9,
    }
    assert loaded(table, trim=1, metric_sets="valuation").data.row_numbers.tolist() == [2, 3, 4, 5, 6, 7, 8]
