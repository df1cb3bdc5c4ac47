"""--missing finds its number however the file writes it, in every step that reads the column."""

import numpy as np
import pytest
from helpers import loaded
from numpy.testing import assert_array_equal


@pytest.fixture
def csv(tmp_path):
    def save(*lines):
        (tmp_path / "a.csv").write_text("\n".join(lines) + "\n")
        return tmp_path / "a.csv"

    return save


@pytest.fixture(params=["-9", "-9.0", "-9.0E+00"])
def code(request):
    return request.param


def test_a_missing_value_meets_no_order(csv, code):
    path = csv("actual,predicted,x", f"1,2,{code}", "2,2,1.0", "4,2,9.5")
    assert loaded(path, where="x<5", missing=-9).data.row_numbers.tolist() == [2]


def test_a_missing_time_is_not_the_earliest(csv, code):
    path = csv("actual,predicted,year", f"1,2,{code}", "2,2,2020.0", "4,2,2021.0")
    assert_array_equal(loaded(path, time="year", missing=-9).data.time.values, [np.nan, 2020, 2021])


def test_a_missing_prediction_in_a_long_table_is_not_scored(csv, code):
    path = csv("m,case,actual,predicted", "a,1,1,2", f"a,2,3,{code}", "a,3,4,1", "b,1,1,2", "b,2,3,2", "b,3,4,1.5")
    found = loaded(path, model_column="m", id="case", missing="predicted=-9")
    assert found.rows.excluded == {"missing prediction": 1}
    assert [forecast.centre.tolist() for forecast in found.data.forecasts] == [[2, 1], [2, 1.5]]


def test_a_missing_actual_in_a_joined_table_is_due_no_prediction(csv, code):
    truth = csv("due,actual", "1,1.0", f"2,{code}", "3,4.0", "4,6.0")
    found = loaded({"due": [1, 4], "predicted": [2, 3]}, join=truth, on="due", time="due", missing=-9)
    assert found.unscored.share == pytest.approx(1 / 3)


def test_a_total_leaves_a_missing_value_out(csv, code):
    path = csv("shop,actual,predicted", "a,10,11", f"b,{code},19", "c,5,6", "d,7,6", "Total,22,42")
    assert loaded(path, missing=-9).rows.excluded == {"missing actual": 1, "a total or other summary row": 1}


def test_a_missing_value_is_missing_in_a_column_that_is_only_screened(csv, code):
    x = [code, *(f"{i * 7 % 11}.5" for i in range(1, 12))]
    path = csv("actual,predicted,x", *(f"{i * i % 13},{i % 5},{x[i]}" for i in range(12)))
    assert np.isnan(loaded(path, missing=-9).data.unnamed.features["x"]).tolist() == [True] + [False] * 11


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (["k;actual;predicted", "1;1,5;1,250", "2;1,5;2,250", "3;1,5;-9,000"], {"draw_column": "k"}),
        (["actual;d1;d2;d3", "1,5;1,250;2,250;-9,000"], {"draws": "d*"}),
    ],
)
def test_a_missing_draw_is_found_once_the_decimal_mark_is_known(csv, lines, options):
    assert loaded(csv(*lines), missing=-9, **options).data.forecasts[0].centre.tolist() == [1.75]
