"""What a known layout, a join and a long table imply, on either side of each rule."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import loaded
from numpy.testing import assert_array_equal

from regreport import InputError
from regreport.read.reshape import draws, layouts, matching, stacking
from regreport.read.reshape.selection import holds_numbers
from regreport.read.table import Table
from regreport.settings.declared import Settings

Y = np.array([3.0, 8, 4, 9])
NIXTLA = pd.DataFrame({"unique_id": "a", "ds": range(1, 5), "cutoff": 0, "y": Y})
WEEKS = pd.date_range("2024-01-06", periods=4, freq="7D")
HUB = pd.DataFrame({"location": "a", "target_end_date": WEEKS, "output_type": "mean", "output_type_id": None})


def table_of(**columns):
    return Table("a.csv", list(columns), len(next(iter(columns.values()))), lambda name: pa.array(columns[name]))


def nixtla(*names, **options):
    return loaded(NIXTLA.assign(**{name: Y + i for i, name in enumerate(names, 1)}), **options).settings


@pytest.mark.parametrize(
    ("settings", "is_described"),
    [({}, True), ({"actual": None}, False), ({"predicted": []}, False), ({"predicted": [], "draws": {"": "d*"}}, True),
     ({"season": 7}, False), ({"season": 7, "time": "t"}, True), ({"join": ["0"]}, False),
     ({"join": ["0"], "on": ["t"]}, True)],
)  # fmt: skip
def test_a_layout_is_needed_only_for_what_the_options_leave_open(settings, is_described):
    assert layouts.is_described(Settings(**{"actual": "y", "predicted": ["m"]} | settings)) == is_described


def test_a_table_that_shares_a_name_or_two_with_nixtla_is_read_as_any_other():
    found = loaded(NIXTLA.rename(columns={"y": "actual"}).assign(predicted=Y + 1))
    assert (found.settings.layout, found.warnings) == (None, [])


@pytest.mark.parametrize("options", [{"time": "ds"}, {"id": "ds"}, {"where": "ds>1"}, {"layout": "none"}])
def test_a_layout_is_not_suggested_to_those_who_have_described_their_rows(options):
    assert loaded(NIXTLA.assign(m=Y + 1), actual="y", predicted="m", **options).warnings == []


def test_a_median_is_a_model_only_where_there_is_no_mean():
    settings = nixtla("a", "a-median", "b-median", "a-loc")
    assert settings.predicted == ["a", "b-median"]
    assert settings.quantiles == {"a": {"0.5": "a-median"}, "b-median": {"0.5": "b-median"}}


def test_an_interval_needs_both_ends_and_its_own_model():
    columns = ("a", "a-lo-80", "a-hi-80", "a-lo-95", "a-lo-0", "a-hi-0", "b", "b-lo-50", "b-hi-50")
    of_a = {"a": {"0.8": ["a-lo-80", "a-hi-80"]}}
    assert nixtla(*columns).intervals == of_a | {"b": {"0.5": ["b-lo-50", "b-hi-50"]}}
    assert nixtla(*columns, predicted="a").intervals == of_a


def test_quantiles_and_draws_of_a_model_that_was_not_chosen_are_passed_over():
    columns = ("a", "b-q-10", "b-q-0", "c-sample-0", "c-sample-1", "a-sample-0")
    every, chosen = nixtla(*columns), nixtla(*columns, predicted="a")
    assert (every.quantiles, every.draws) == ({"b": {"0.1": "b-q-10"}}, {"c": "c-sample-*"})
    assert (chosen.quantiles, chosen.draws) == ({}, {})


def test_draws_come_before_bounds_unless_the_options_name_those():
    columns = ("a", "a-lo-80", "a-hi-80", "a-sample-0", "a-sample-1")
    assert (nixtla(*columns).draws, nixtla(*columns).intervals) == ({"a": "a-sample-*"}, {})
    assert nixtla(*columns, intervals={0.8: ["a-lo-80", "a-hi-80"]}).draws == {}
    assert nixtla(*columns, sd="a-sample-0").intervals == {}


@pytest.mark.parametrize(
    ("columns", "actual", "fold"),
    [({"id": ["Fold1", "Fold2"] * 2, "price": Y}, "price", "id"),
     ({"id": ["Fold1", *"abc"], "price": Y}, "price", None),
     ({"price": Y, "trees": 50, "town": list("abab")}, "price", None), ({"area": Y**2, "truth": Y}, "truth", None),
     ({"price": Y, "area": Y**2}, None, None)],
)  # fmt: skip
def test_tidymodels_actual_is_the_one_column_of_numbers_left(columns, actual, fold):
    with nullcontext() if actual else pytest.raises(InputError, match="could be in 'price' and 'area'"):
        settings = loaded(pd.DataFrame({".row": range(4), ".pred": Y + 1, ".config": "m", **columns})).settings
        assert (settings.actual, settings.fold, settings.model_column) == (actual, fold, None)


@pytest.mark.parametrize(("options", "horizons"), [({}, [1, 2, 3]), ({"first_horizon": -1}, [1, 2, 3, 4])])
def test_a_hubs_weeks_that_were_reported_already_are_left_out_unless_they_are_asked_for(options, horizons):
    table = HUB.assign(reference_date=WEEKS[1], horizon=range(-1, 3), value=Y + 1, observation=Y)
    found = loaded(table, **options)
    assert (
        found.data.backtest.horizon.tolist() == horizons and found.data.actual.tolist() == Y[-len(horizons) :].tolist()
    )


@pytest.mark.parametrize(
    ("where", "point", "shift"),
    [([], "median", 2), (["output_type=mean"], "mean", 1), (["output_type!=quantile"], "mean", 1)],
)
def test_a_hubs_quantiles_are_reviewed_unless_a_filter_chooses_another_kind(where, point, shift):
    means = HUB.assign(value=Y + 1, observation=Y, output_type_id=np.nan)
    table = pd.concat([means, means.assign(output_type="quantile", output_type_id=0.5, value=Y + 2)])
    (forecast,) = loaded(table, where=where).data.forecasts
    assert (forecast.point, forecast.centre.tolist()) == (point, (Y + shift).tolist())


def test_a_hub_is_joined_by_any_further_column_that_tells_its_actuals_apart():
    table = pd.concat([HUB.assign(age=age, source="x", value=Y) for age in ("young", "old")])
    truth = table[["location", "target_end_date", "age", "source"]].assign(observation=[*Y + 1, *Y + 20])
    found = loaded(table, join=truth[::-1])
    assert (found.settings.on, found.settings.series) == (["location", "target_end_date", "age"], ["location", "age"])
    assert found.data.actual.tolist() == truth.observation.tolist()


@pytest.mark.parametrize(
    ("columns", "series"),
    [({"cutoff": 0, "horizon": range(1, 5)}, ["location"]), ({"horizon": range(1, 5)}, []), ({"cutoff": 0}, [])],
)
def test_without_a_time_there_are_series_only_with_a_cutoff_and_a_horizon(columns, series):
    table = HUB.drop(columns="target_end_date").assign(value=Y + 1, observation=Y, **columns)
    assert loaded(table.rename(columns={"cutoff": "origin_date"})).settings.series == series


@pytest.mark.parametrize(
    ("ours", "theirs", "rows"),
    [
        (["01", "2", ""], ["2", "1", ""], [1, 0, None]),
        (["01", "1", "2"], ["1", "2"], [None, 0, 1]),  # as numbers, two of ours would be one key
        (["01", "2"], ["1", "001", "2"], [None, 2]),
        ([1.5, 2.0, np.nan], ["2", "1.50", "nan"], [1, 0, None]),
        ([-1e20, 1.0], ["1", "-100000000000000000000"], [None, 0]),
        (["1.5e+01", "TRUE", "-03"], ["true", "15", "-3", "3"], [1, 0, 2]),
        (["01/02/2024"], ["2024-02-01", "2024-01-02"], [None]),  # it reads two ways
        (["2024-01-01 12:00+01:00"], ["2024-01-01 11:00", "2024-01-01 12:00"], [1]),
    ],
)
def test_keys_match_as_numbers_or_dates_only_if_that_merges_none(ours, theirs, rows):
    our_codes, their_codes = matching.shared_codes(pa.array(ours), pa.array(theirs), Settings())
    row_of = {code: row for row, code in enumerate(their_codes) if code >= 0}
    assert list(map(row_of.get, our_codes)) == rows


def test_a_key_with_an_empty_part_matches_nothing():
    table = table_of(a=["x", "x", None], b=["1", "", "1"])
    ours, theirs = matching.shared_keys(table, table, [("a", "a"), ("b", "b")], Settings())
    assert ours.tolist() == theirs.tolist() == [0, -1, -1]


def test_only_a_key_that_is_used_must_be_unique_and_a_taken_name_is_marked():
    other = {"key": [2, 9, 9, 1], "Actual": [20, 0, 0, 10]}
    found = loaded({"key": [1, 2], "actual": [1, 2], "predicted": [2, 4]}, join=other, on="key", weight="joined.Actual")
    assert (found.data.given_weight.tolist(), found.warnings) == ([10, 20], [])


def test_a_join_by_dates_has_gaps_though_no_option_names_the_time():
    truth = pd.DataFrame({"day": WEEKS, "actual": Y})
    table = pd.DataFrame({"day": WEEKS[[0, 3]], "predicted": [1, 2]})
    assert loaded(table, join=truth, on="day").unscored.share == 0.5
    assert loaded(table.assign(day=[0, 3]), join=truth.assign(day=range(4)), on="day").unscored.share == 0


def test_without_an_id_a_case_is_told_by_the_columns_that_describe_it():
    table = pd.DataFrame({"model": list("aabb"), "shop": list("xyyx"), "actual": [1, 3, 3, 1], "predicted": Y})
    found = loaded(table.assign(library=list("ppqq"), residual=table.actual - Y), model_column="model")
    assert "4 rows, one for each model, are counted as 2 rows, one for each shop and actual." in found.reading
    assert [forecast.centre.tolist() for forecast in found.data.forecasts] == [[3, 8], [9, 4]]
    assert found.not_examined["library"] == found.not_examined["residual"] == "differs between the rows of a case"


def test_a_row_without_a_level_is_the_point_prediction():
    table = {"case": [1, 1, 2, 2], "q": [None, 0.9, 0.9, None], "actual": [1, 1, 2, 2], "predicted": Y}
    (forecast,) = loaded(table, level_column="q", id="case").data.forecasts
    assert (forecast.point, forecast.centre.tolist(), forecast.quantiles[0.9].tolist()) == ("mean", [3, 9], [8, 4])


@pytest.mark.parametrize(
    ("values", "settings", "twins"),
    [(["a", "b"], {}, 20), ([0.1, 0.9], {}, 20), ([0, 0.9], {}, None), ([0.1, 1], {}, None), (["a", "a"], {}, None),
     (["2024-01-01", "2024-01-02"], {}, None), ([f"m{i}" for i in range(51)], {}, None),
     (["a", "b"], {"cluster": "c"}, None), (["a", "b"], {"horizon": "h"}, None)],
)  # fmt: skip
def test_a_column_of_any_name_may_stack_forecasts_if_it_has_a_few_words_or_levels(values, settings, twins):
    table = table_of(x=values, model=values, fold=values, spare=values)
    suspects = stacking.suspects_of(table, Settings(**settings), ["spare"])
    assert suspects == {"model": 4} | ({"x": twins} if twins else {})


def test_stacked_draws_are_named_as_such():
    with pytest.raises(InputError, match="--draw-column draw"):
        loaded({"draw": np.repeat([1, 2], 6), "actual": np.tile(range(6), 2), "predicted": np.sqrt(range(12))})


@pytest.mark.parametrize(
    ("cases", "are_draws"),
    [([[1, 2, 3, 4]] * 3, True), ([[1, 2], [3, 4]], True), ([[1, 2], [3, 4], [5, 6]], False), ([[1], [1], [2]], False),
     ([[1, 1, 2, 2]], True), ([[1, 1, 2]], False), ([[1, 2, 3]] * 3 + [[1]], True),
     ([[1, 2, 3, 4]] * 2 + [[1]], False)],
)  # fmt: skip
def test_a_column_numbers_draws_if_nine_rows_in_ten_are_in_cases_with_half_of_its_values(cases, are_draws):
    table = table_of(case=[i for i, case in enumerate(cases) for _ in case], draw=np.concatenate(cases))
    assert draws.has_a_row_for_each_draw(table, "draw", ["case"]) == are_draws


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"d_low": Y, "d_high": Y + 1}, None),
        ({"d1": Y, "d_high": Y + 1}, None),
        ({"d": [[1, 2], [1, 2], [1, 2], [-1e51, 2]]}, "beyond the limit"),
        ({"d": [["1", "2"]] * 4}, "must be numbers"),
        ({"d1": Y, "d2": ["5%"] * 4}, "must be a plain number"),
        ({"d1": Y, "d2": pd.to_timedelta(Y, "h")}, "must be a plain number"),
    ],
)
def test_draws_are_plain_numbers_within_the_limit(columns, message):
    with pytest.raises(InputError, match=message) if message else nullcontext():
        assert_array_equal(loaded(pd.DataFrame({"actual": Y, **columns}), draws="d*").data.forecasts[0].centre, Y + 0.5)


@pytest.mark.parametrize(("longest", "small", "is_refused"), [(38, 0, False), (48, 0, True), (48, 1000, False)])
def test_a_large_matrix_of_draws_may_be_nine_tenths_padding(monkeypatch, longest, small, is_refused):
    monkeypatch.setattr(draws, "_SMALL_MATRIX", small)
    table = pd.DataFrame({"actual": np.sqrt(range(20)), "d": [[1, 2]] * 19 + [list(range(longest))]})
    with pytest.raises(InputError, match="has 48 draws, and the usual one 2") if is_refused else nullcontext():
        assert loaded(table, draws="d").rows.used == 20


def test_draws_are_summarised_alike_in_chunks(monkeypatch, rng):
    monkeypatch.setattr("regreport.read.draws._CHUNK_CELLS", 7)
    logs = rng.normal(size=(5, 3))
    (forecast,) = loaded(actual=np.zeros(5), draws=logs, log_target="10").data.forecasts
    assert forecast.centre == pytest.approx((10**logs).mean(axis=1))
    assert forecast.draws.distance == pytest.approx(np.abs(10**logs - 1).mean(axis=1))


@pytest.mark.parametrize(("words", "holds"), [(1400, True), (1600, False)])
def test_most_cells_from_all_over_a_column_say_if_it_holds_numbers(words, holds):
    assert holds_numbers(table_of(x=["word"] * words + ["1"] * (3000 - words)), "x", Settings()) == holds
