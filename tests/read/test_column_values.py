"""What one column is read as: numbers, labels, a feature or a key."""

import datetime
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import loaded
from numpy.testing import assert_array_equal

from regreport import InputError
from regreport.read import keys, missing, names, unnamed
from regreport.read.parse import dates, durations, labels, numbers
from regreport.read.table import Table
from regreport.schema.predictions import MISSING_LABEL, Labels
from regreport.settings.declared import Settings


def table_of(rows, **columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"actual": rng.normal(size=rows), "predicted": rng.normal(size=rows), **columns})


@pytest.mark.parametrize(
    ("text", "value"),
    [("12-", -12), ("($1,200.50)", -1200.5), ("- $ 3", -3), ("1,23,456.5", 123456.5), ("1 234,5 €", 1234.5),
     ("R$ 2,5", 2.5), ("−∞", -np.inf), ("１２", 12), ("1'234.5", 1234.5), ("2,5e-3", 0.0025), ("£1,250", 1250)],
)  # fmt: skip
def test_a_written_number_keeps_its_sign_and_size(text, value):
    parsed = numbers.parse(pa.array([text]), None)
    assert (parsed.values.tolist(), parsed.with_comma) == ([value], None)


@pytest.mark.parametrize(
    ("text", "others", "usual", "value"),
    [
        ("1.250", [], "point", 1.25),
        ("1.250%", [], "point", 1.25),
        ("1.250", [], None, None),
        ("1,250", [], "point", None),
        ("€1.250", [], "point", None),
        ("$1.250", [], "point", None),
        ("1.250", ["0,5"], "point", 1250),
        ("1.250", ["0.5"], None, 1.25),
        ("1,250", ["0.5", "7"], None, 1250),
        ("1.250", ["0.5", "0,5"], "point", None),
    ],
)
def test_a_number_that_reads_two_ways_follows_the_other_columns_or_the_kind_of_file(text, others, usual, value):
    table = Table("a.csv", [], 1, lambda name: pa.array([name]), usual_decimal=usual)
    parsed = {cell: numbers.parse(table.column(cell), None) for cell in (text, *others)}
    with pytest.raises(InputError, match="reads two ways") if value is None else nullcontext():
        settled, has_comma = numbers.settle(table, parsed, Settings())
        assert (settled[text].tolist(), has_comma) == ([value], "0,5" in others)


@pytest.mark.parametrize(
    ("texts", "decimal", "values"),
    [(["1,5", "none of these", "007", None], None, [1.5, np.nan, np.nan, np.nan]), (["1,250", "7"], None, [np.nan, 7]),
     (["1,250", "7"], "comma", [1.25, 7]), (["1,5", "1.5"], None, [np.nan, np.nan])],
)  # fmt: skip
def test_among_any_cells_only_certain_numbers_count(texts, decimal, values):
    assert_array_equal(numbers.among(pa.array(texts), decimal), values)


@pytest.mark.parametrize(
    ("unit", "value"), [("weeks", 1.5 / 7), (" Days", 1.5), ("h", 36), ("min", 2160), ("ms", 1296e5), ("us", 1296e8)]
)
@pytest.mark.parametrize("stored", ["s", "ms", "ns"])
def test_a_duration_is_the_same_in_every_unit(unit, value, stored):
    seconds = durations.seconds(pa.array([datetime.timedelta(hours=36), None], pa.duration(stored)))
    assert seconds / durations.seconds_in(unit, "a.csv") == pytest.approx([value, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("actual", "predicted", "unit"), [("$1", "2", "$"), ("1", "2 €", "€"), ("$1", "€2", None), ("1", "2%", None)]
)
def test_a_currency_may_be_written_once_but_a_percent_sign_not(actual, predicted, unit):
    with nullcontext() if unit else pytest.raises(InputError, match="different scales"):
        found = loaded({"actual": [actual], "predicted": [predicted]})
        assert found.settings.unit == unit and f"The sign {unit} is read as the unit." in found.reading


def test_columns_of_single_precision_are_recorded():
    table = table_of(5, x=np.arange(5, dtype=np.float32), z=0.5).astype({"predicted": np.float32})
    assert loaded(table, features=["x", "z"]).single_precision == ["predicted", "x"]


@pytest.mark.parametrize(
    ("values", "are_dates"),
    [(["31/03/2024 10:00", "n/a"], True), (["2024-03-31", "soon"], False), (["n/a"], False), (["1/3/24"], True),
     (["1/3/24", "1/3/4"], False), (["2024-03-31", "2024-13-31"], False),
     ([20240331], False), ([datetime.date(2024, 3, 31)], True)],
)  # fmt: skip
def test_a_column_looks_like_dates_only_if_every_cell_does(values, are_dates):
    assert dates.looks_like_dates(pa.array(values)) == are_dates


@pytest.mark.parametrize(
    ("values", "levels", "codes"),
    [
        (["band 10", None, "Band 2", " band 10 ", ""], ["Band 2", "band 10", MISSING_LABEL], [1, 2, 0, 1, 2]),
        ([3.0, np.nan, 1.0], ["1", "3", MISSING_LABEL], [1, 2, 0]),
        (["3.0", "3.5"], ["3.0", "3.5"], [0, 1]),
        (["TRUE", "false", "True"], ["False", "True"], [1, 0, 1]),
        (["TRUE", "maybe"], ["maybe", "TRUE"], [1, 0]),
        (["Nord", "Ｎｏｒｄ", "Ｎｏｒｄ", "Ost"], ["Ost", "Ｎｏｒｄ"], [1, 1, 1, 0]),
        ([' "a"', '"a"', ' "a'], ['"a', '"a"', "a"], [2, 1, 0]),
    ],
)
def test_labels_are_merged_only_by_form_and_sorted_as_people_count(values, levels, codes):
    found = labels.parse(pa.array(values))
    assert (found.names, found.codes.tolist()) == (levels, codes)


def test_every_spelling_of_a_label_has_one_bare_form():
    assert labels.bare(pa.array([" Ｎord ", '"Nord"', "3.0", "3.05", None])).to_pylist() == [
        "Nord",
        "Nord",
        "3",
        "3.05",
        "",
    ]


def test_each_row_without_a_cluster_is_its_own_and_no_code_is_skipped():
    found = labels.cluster_codes(Labels(np.array([2, 1, 0, 1, 2]), ["a", MISSING_LABEL, "b"]))
    assert found.tolist() == [1, 2, 0, 3, 1]


def test_rows_share_a_key_only_if_they_agree_in_every_column():
    first, second = np.array([0, 1, 0, 1, 0]), np.array([2, 0, 1, 0, 0])
    key = keys.combined([first, second], 5)
    assert (key.tolist(), keys.first_pair(key), keys.first_pair(key[:3])) == ([0, 1, 2, 1, 3], (1, 3), None)
    assert keys.determines(key, first) and not keys.determines(first, second)
    crossed = keys.crossed([Labels(first, ["a", "b"]), Labels(second, ["x", "y", "z"])])
    assert [crossed.names[code] for code in crossed.codes] == ["a / z", "b / x", "a / y", "b / x", "a / x"]


def test_a_case_that_is_given_twice_is_shown_with_the_columns_that_differ():
    columns = {"shop": ["a", "b", "b"], "note": ["x", None, ""], "price": [1, 2, 3]}
    table = Table("a.csv", list(columns), 3, lambda name: pa.array(columns[name]))
    with pytest.raises(InputError, match=r"shop = 'b' is given twice \(row 2 and row 3, which differ in 'price'\)"):
        keys.refuse_twice(table, ["shop"], keys.of_columns(table, ["shop"]), "")


@pytest.mark.parametrize(
    ("wanted", "found"),
    [("Sale Price", ["Sale Price"]), ("sale-price", ["Sale Price", "sale_price"]), ("lag1", ["lag_1"]), ("", [])],
)
def test_an_exact_name_comes_before_its_other_spellings(wanted, found):
    assert names.matches(wanted, ["Sale Price", "sale_price", "", "lag-1", "lag_1"]) == found


def test_a_name_that_fits_two_columns_is_refused():
    with pytest.raises(InputError, match="could be 'X' and 'x_'"):
        names.find("x", ["X", "x_"], "a.csv", "--time")


@pytest.mark.parametrize(
    ("cells", "settings", "score"),
    [(["obs", "pred"], {}, 2), (["obs", "x"], {}, 1), (["obs", "pred"], {"actual": "y", "predicted": ["m"]}, 0),
     (["obs", "q9"], {"quantiles": {"": {"0.9": "q9"}}}, 2), (["obs", "m_1"], {"draws": {"": "m_*"}}, 2)],
)  # fmt: skip
def test_a_header_scores_for_the_actual_and_for_any_kind_of_forecast(cells, settings, score):
    assert names.header_score(cells, Settings(**settings)) == score


@pytest.mark.parametrize(
    ("code", "rest", "is_code"),
    [(-1e20, [1, 2, 4], True), (9.96921e36, [1, 2, 4], True), (32767, [1, 2, 4], True), (1234, [1, 2, 4], False),
     (99, [5000, 5001, 5003], False), (-1, [-5000, -5001, -5003], False), (-99, [-1.5, 300, 500], False),
     (-99, [0, 300, 500], True), (99, [7], False), (-9, [3, 4, 6], True), (-9, [3, 15, 16], False)],
)  # fmt: skip
def test_a_code_is_a_usual_one_at_the_outer_end_of_its_column(code, rest, is_code):
    values = np.array([*rest, code, code], dtype=float)
    assert missing.find_codes(values, [], []) == [code] * is_code
    assert missing.find_codes(values, [], [missing.spelled(float(code))]) == []


def test_an_entry_for_a_column_needs_that_column():
    with pytest.raises(InputError, match=r"no column 'z' \(--missing\)"):
        loaded(table_of(3), missing="z=0")


@pytest.mark.parametrize(
    ("values", "role"),
    [
        (["007", "12"] * 10, "segments"),
        (["007", "1.5"] * 10, "features"),
        (pd.Categorical([1, 2] * 10), "segments"),
        ([True, False] * 10, "segments"),
        ([*map(str, range(11)), "11+"] * 2, "segments"),
        ([*map(str, range(12)), "12+"] * 2, "is not a number.*--segment"),
        ([*map(str, range(17)), "x", "y"], "segments"),  # under nine tenths are numbers
        (["2024-03-31"] * 20, "holds dates"),
        (["2024-03-31"] * 200, "holds dates"),
        ([*map(str, range(199)), "x"], "is not a number"),
        ([1e51, 1] * 10, "beyond the limit"),
        ([-1e51, 1] * 10, "beyond the limit"),
        ([np.inf, -1e-51] * 10, "nearer to 0"),
    ],
)
def test_a_feature_is_numbers_or_categories_and_a_typo_is_refused(values, role):
    with nullcontext() if role in ("features", "segments") else pytest.raises(InputError, match=role):
        assert getattr(loaded(table_of(len(values), x=values), features="x").settings, role) == ["x"]


@pytest.mark.parametrize(
    ("values", "reason"),
    [(list("aabbccddee"), None), (list("aabbccddef"), "free text"), (["a"] * 10, "one value"), ([np.nan] * 10, "empty"),
     ([-1e51, 1] * 5, "outside the limits"), ([1e-51, 0] * 5, "outside the limits"), ([0, np.nan] * 5, None)],
)  # fmt: skip
def test_a_column_that_was_not_named_is_passed_over_with_a_reason(values, reason):
    found = loaded(table_of(10, x=values), all_features=True).not_examined
    assert reason in found["x"] if reason else not found


def test_named_and_other_columns_count_together_towards_the_limit(monkeypatch):
    monkeypatch.setattr("regreport.read.features.MAX_FEATURES", 2)
    table, options = table_of(4, x=[1, 5, 2, 2], z=[0.5, 1, 1, 3], g=list("aabb")), {"features": "x", "segments": "g"}
    assert loaded(table, **options).settings.features == ["x"]
    with pytest.raises(InputError, match="3 columns to examine"):
        loaded(table, **options, all_features=True)


@pytest.mark.parametrize(("columns", "rows"), [(1, 20_000), (400, 5000), (5000, 2000)])
def test_a_wide_table_is_screened_on_fewer_rows(columns, rows):
    assert unnamed.sample_size(columns) == rows


@pytest.mark.parametrize(
    ("lon", "lat", "fault"),
    [(-180, 90, None), (360, -90, None), (-181, 0, "longitude"), (361, 0, "longitude"), (0, -91, "latitude")],
)
def test_degrees_lie_on_the_globe_in_the_rows_that_are_scored(lon, lat, fault):
    table = table_of(3, lon=[999, 10, lon], lat=[0, 10, lat]).assign(actual=[np.nan, 1, 2])
    with pytest.raises(InputError, match=f"row 3: .* is no {fault}") if fault else nullcontext():
        assert loaded(table, coordinates=["lon", "lat"]).data.coordinates.east.tolist() == [10, lon]


@pytest.mark.parametrize(
    ("quantiles", "centre"),
    [
        ({0.9: [8, 6, 9], 0.1: [1, 2, 3]}, [4.5, 4, 6]),
        ({0.1: [0, 0, 0], 0.3: [1, 2, 3], 0.9: [9, 9, 9]}, [1, 2, 3]),
        ({0.1: [0, 0, 0], 0.3: [1, 2, 3], 0.6: [2, 4, 4], 0.9: [9, 9, 9]}, [1.5, 3, 3.5]),
        ({0.1: [1, 2, -np.inf], 0.9: [3, np.inf, np.inf]}, [2, 2, 2]),
    ],
)
def test_quantiles_without_a_median_are_centred_between_the_middle_ones(quantiles, centre):
    (forecast,) = loaded(actual=[1, 2, 4], quantiles=quantiles).data.forecasts
    assert (forecast.point, forecast.centre.tolist()) == ("none", centre)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"quantiles": {0.1: "x", 0.9: "x"}}, "one column for two quantile levels"), ({"sd": {"other": "x"}}, "no model"),
     ({"baseline": "predicted"}, "is the only model"), ({"sd": "x", "quantiles": {0.9: "z"}}, "in one way"),
     ({"sd": "x", "intervals": {0.9: ["z", "w"]}}, "in one way"), ({"sd": "x", "draw_column": "z"}, "in one way")],
)  # fmt: skip
def test_a_models_columns_must_make_one_forecast(options, message):
    with pytest.raises(InputError, match=message):
        loaded(table_of(3, x=1, z=2, w=3), predicted="predicted", **options)
