"""Which rows and columns reach the statistics."""

import numpy as np
import pandas as pd
import pytest
from helpers import loaded, sales_table
from numpy.testing import assert_array_equal

from regreport import InputError

TABLE = sales_table(200)


def coded(columns, code, table=TABLE):
    table = table.copy()
    table.loc[::20, columns] = code
    return table


@pytest.mark.parametrize("code", [-9999, -999.9, -1, 9999999, -32768, 9.96921e36])
@pytest.mark.parametrize("columns", [["actual"], ["predicted"], ["actual", "predicted"]])
@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_a_code_is_refused_with_options_that_work(code, columns, precision):
    table = coded(columns, code).astype(dict.fromkeys(columns, precision))
    with pytest.raises(InputError, match=r"10 rows.*--missing (\S+)\. .*--not-missing") as caught:
        loaded(table)
    offered = str(caught.value).split()[-1].rstrip(".")
    assert_array_equal(loaded(table, missing=offered).data.actual, table.actual[table.index % 20 > 0])
    assert loaded(table, not_missing=offered).rows.used == 200


def test_values_that_only_resemble_codes_are_scored(rng):
    once = TABLE.assign(actual=TABLE.actual.mask(TABLE.index == 3, 999999999))
    prices = rng.choice([19, 49, 999], 200)
    foreseen = pd.DataFrame({"actual": prices, "predicted": prices + rng.normal(size=200)})
    changes = pd.DataFrame({"actual": rng.integers(-1, 30, 200), "predicted": rng.uniform(0, 30, 200)})
    assert [loaded(table).rows.used for table in (once, foreseen, changes)] == [200] * 3


def test_missing_takes_words_other_spellings_and_one_column(cli, tmp_path):
    (tmp_path / "a.csv").write_text('actual,predicted\n1.5,0\nND,2\n"-9,999.00",3\n0,4\n5,6\n7,8\n9,9\n')
    found = loaded(tmp_path / "a.csv", missing=["ND", -9999, "Actual=0"])
    assert found.data.actual.tolist() == [1.5, 5, 7, 9]
    assert "Did you mean" in cli("run", "a.csv", "--missing", "actal=0").stderr
    assert cli("run", "a.csv", "--missing", "-9999", "--missing", "ND", "-o", "a.json").exit_code == 0


def test_a_code_in_a_feature_is_missing_and_said_to_be():
    table = coded(["area"], -9999)
    found = loaded(table, features="area")
    assert_array_equal(found.data.features["area"], table.area.replace(-9999, np.nan))
    assert found.rows.used == 200 and "-9999" in found.warnings[0]
    assert loaded(table, features="area", not_missing=-9999).data.features["area"].min() == -9999


def test_rows_repeated_whole_count_once():
    other_day = TABLE[:5].assign(day="2025-01-01")
    table = pd.concat([TABLE, TABLE, other_day, TABLE[:50]], ignore_index=True).reset_index(names="Unnamed: 0")
    found = loaded(table, id="ref", time="day")
    assert_array_equal(found.data.actual, [*TABLE.actual, *other_day.actual])
    assert found.rows.excluded == {"repeats an earlier row and its id": 250}
    assert loaded(table.assign(ref=None), id="ref").rows.used == len(table)
    # Without the time, the id tells no rows apart: they all stay, and count as 200 cases.
    found = loaded(table, id="ref")
    assert (found.rows.used, found.data.clusters.max() + 1) == (len(table), 200)


def test_no_order_of_the_rows_changes_what_is_examined(rng):
    table = sales_table(3000).assign(
        km=rng.choice(200_000, 3000, replace=False),
        row=rng.choice(15_000, 3000, replace=False),
        postcode=[f"{code:05}" for code in rng.choice([501, *range(10_000, 10_020)], 3000)],
        residual=lambda t: t.actual - t.predicted,
    )
    for column in table:
        for ascending in (True, False):
            settings = loaded(table.sort_values(column, ascending=ascending), all_features=True).settings
            assert (settings.features, settings.segments) == (["area", "km"], ["region", "postcode"])


@pytest.mark.parametrize("copy", [lambda y: y, lambda y: (y / 1000).round(), np.log, lambda y: y.astype(str)])
def test_a_copy_of_the_actual_is_never_examined(copy):
    table = TABLE.assign(price=copy(TABLE.actual))
    with pytest.raises(InputError, match="'price' is a copy of the actual"):
        loaded(table, features="price")
    assert "price" in loaded(table, all_features=True).not_examined


def test_a_segment_can_be_a_copy_but_an_instruments_input_is_none(rng):
    claims = rng.poisson(1, 200)
    with pytest.raises(InputError, match="copy of the actual"):
        loaded(actual=claims, predicted=rng.uniform(size=200), segments={"claims": claims})
    load = np.linspace(1, 2, 200)
    assert loaded(actual=3 * load + 1e-3 * load**2, predicted=load**2, features={"load": load}).data.features


def test_one_extreme_row_makes_no_copy():
    table = TABLE.assign(x=np.sin(TABLE.index))
    table.loc[0, ["actual", "x"]] = 1e10, 4444.5
    assert loaded(table, features="x").data.features


def test_infinite_quantiles_stay_and_the_centre_is_finite():
    low, high = [-np.inf, 1, 2, -np.inf, 4], [np.inf, 3, np.inf, 7, 8]
    (forecast,) = loaded(actual=[1, 2, 3, 4, 5], quantiles={0.1: low, 0.9: high}).data.forecasts
    assert [forecast.quantiles[0.1].tolist(), forecast.quantiles[0.9].tolist()] == [low, high]
    assert forecast.centre.tolist() == [4, 2, 2, 7, 6]


def test_two_spellings_are_one_sample_and_it_is_said():
    found = loaded(TABLE.assign(part=["train", "test", "test", "Test"] * 50), split="part", holdout="Test")
    assert (found.rows.used, found.split.samples.names) == (150, ["test", "train"])
    assert "“Test”" in found.warnings[0]


def test_tiny_values_are_refused_but_one_among_others_is_not():
    with pytest.raises(InputError, match=r"'actual'.*limit of 1e-50"):
        loaded(actual=TABLE.actual * 1e-170, predicted=TABLE.predicted * 1e-170)
    assert loaded(actual=[1, 0, 1], predicted=[0.9, 1e-200, 0.7]).rows.used == 3


def test_what_the_gates_need_to_know_of_lost_rows():
    table = pd.DataFrame(
        {
            "part": ["test"] * 10 + ["train"] * 4,
            "region": [*"aaaaaaabbc", *"bbdd"],
            "actual": [1.0] * 9 + [np.nan] + [1.0] * 4,
            "first": [1.0] * 7 + [np.nan, np.inf, np.nan] + [1.0, 1.0, np.nan, np.nan],
            "second": [2.0] * 14,
        }
    )
    found = loaded(table, predicted=["first", "second"], split="part", segments="region")
    assert found.unscored.share == 2 / 9
    assert [(level.label, level.rows) for level in found.unscored.levels["region"]] == [("b", 2), ("c", 1)]


@pytest.mark.parametrize("scale", [[-1, 0, 1], [-1, 1], [-1, 0], [33, 66, 99]])
def test_the_end_of_a_scale_is_no_code(rng, scale):
    values = rng.choice(scale, 200)
    found = loaded(actual=values, predicted=rng.normal(np.mean(scale), 0.01, 200), features={"x": values[::-1]})
    assert found.rows.used == 200 and not found.warnings
    assert_array_equal(found.data.features["x"], values[::-1])
