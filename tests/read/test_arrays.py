"""The columns that arrays become, and their names."""

import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import loaded
from scipy import sparse

from regreport import InputError
from regreport.read.command import Command
from regreport.read.companions import check_given
from regreport.read.formats.frames import holds_values, read_frame, to_arrow
from regreport.read.parse import cells
from regreport.read.table import Table, from_cells
from regreport.settings.declared import Settings

A, B = [1.0, 2.0, 4.0], [3.0, 5.0, 9.0]
MATRIX, FRAME = np.column_stack([A, B]), pd.DataFrame({"a": A, "b": B})


def columns_of(table):
    return {name: table.column(name).to_pylist() for name in table.names}


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({"predicted": FRAME[["b"]]}, {"predicted": B}),
        ({"predicted": {"b": B}}, {"b": B}),
        ({"predicted": FRAME}, {"a": A, "b": B}),
        ({"features": FRAME[["b"]]}, {"b": B}),
        ({"features": MATRIX}, {"x1": A, "x2": B}),
        ({"features": sparse.csr_matrix(MATRIX)}, {"x1": A, "x2": B}),
        ({"features": [pd.Series(A), FRAME.b]}, {"x1": A, "b": B}),
        ({"features": FRAME.b}, {"b": B}),
        ({"features": A}, {"x1": A}),
        ({"segments": ["p", "q", "p"]}, {"segment": ["p", "q", "p"]}),
        ({"quantiles": {0.1: A, 0.9: B}}, {"q0.1": A, "q0.9": B}),
        ({"intervals": {"m": {0.8: MATRIX[:, :, None]}}}, {"m_low0.8": A, "m_high0.8": B}),
        ({"sd": {"m": A, "n": "b"}}, {"sd of m": A}),
        ({"sd": A}, {"sd": A}),
        ({"draws": np.ma.masked_equal([[1, 2], [3, 0]], 0)[:1]}, {"draws": [[1, 2]]}),
    ],
)
def test_an_array_is_named_by_itself_or_else_by_its_role(options, columns):
    assert columns_of(read_frame(None, options)[0]) == columns


@pytest.mark.parametrize(
    ("options", "named"),
    [({"features": FRAME.a}, ["a"]), ({"features": FRAME.a + 1}, ["a (given)"]),
     ({"features": {"a": A}}, ["a (given)"]), ({"predicted": {"a": FRAME.a}}, ["a (given)"]),
     ({"segments": ["a", "b"]}, ["a", "b"])],
)  # fmt: skip
def test_an_array_never_replaces_the_frames_column_of_its_name(options, named):
    table, found = read_frame(FRAME, options)
    assert list(found.values()) == [named] and columns_of(table)["a"] == A


@pytest.mark.parametrize(
    ("options", "added"),
    [({}, []), ({"time": "day"}, ["day"]), ({"where": ["shop != 7"]}, ["shop"]), ({"sd": {"m": "day"}}, ["day"]),
     ({"actual": "a"}, [])],
)  # fmt: skip
def test_a_level_of_the_index_is_a_column_only_if_an_option_names_it(options, added):
    frame = FRAME.set_axis(pd.MultiIndex.from_arrays([A, B, B], names=["shop", "day", "a"]))
    assert read_frame(frame, options)[0].names == ["a", "b", *added]


@pytest.mark.parametrize(
    ("option", "holds"),
    [(None, False), ("a", False), (3, False), (["a", "b"], False), (FRAME.columns, False), (["a", 1], True), (A, True),
     (pd.Series(["a"]), True), (pd.date_range("2024", periods=2), True)],
)  # fmt: skip
def test_an_option_holds_values_unless_it_is_all_names(option, holds):
    assert holds_values(option) == holds


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (MATRIX, {}, "not ndarray"),
        (None, {}, "Nothing to evaluate"),
        (None, {"actual": 1.5}, "one value a row, not float"),
        (None, {"draws": np.ones((3, 2, 2))}, r"shape \(3, 2, 2\)"),
        (None, {"draws": np.ones((3, 0))}, r"shape \(3, 0\)"),
        (None, {"draws": [["p", "q"]]}, "must hold numbers"),
        (None, {"actual": FRAME.a, "draws": FRAME[::-1]}, "different indexes"),
        (None, {"intervals": {0.8: [A, B, B]}}, "a low and a high end"),
        (None, {"intervals": {0.8: "ab"}}, "a low and a high end"),
    ],
)
def test_what_is_no_column_is_refused(frame, options, message):
    with pytest.raises(InputError, match=message):
        read_frame(frame, options)


def test_a_masked_draw_is_missing():
    draws = np.ma.masked_equal([[1, 2, 6], [3, 0, 4]], 0)
    assert loaded(actual=[1, 2], draws=draws).data.forecasts[0].centre.tolist() == [3, 3.5]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1, "a", None, np.nan, 2.0, 2.5, True], ["1", "a", None, None, "2", "2.5", "True"]),
        ([2**70, -(2.0**60)], [str(2**70), "-1.152921504606847e+18"]),
        (["a", datetime.timedelta(hours=26)], ["a", "1 days 02:00:00"]),
        (pd.cut([1, 3], [0, 2, 4]), ["(0, 2]", "(2, 4]"]),
        (["\ud800a"], ["?a"]),
    ],
    ids=["mixed", "long", "duration", "intervals", "surrogate"],
)
def test_cells_of_no_one_type_are_written_as_people_would(values, texts):
    assert cells.as_text(to_arrow(values)).to_pylist() == texts


def test_a_number_among_text_keeps_its_value_but_a_boolean_is_none():
    column = from_cells([np.float32(0.5), Decimal("1.5"), np.int8(-3), "4", True, np.timedelta64(1, "s")])
    assert column.field("number").to_pylist() == [0.5, 1.5, -3, None, None, None]


@pytest.mark.parametrize("rows", [[1, 2], [0, 2], [3], []])
def test_some_rows_of_a_table_keep_their_places(rows):
    column = pa.array(list("abcd"), pa.string_view())
    table = Table("a.csv", ["x"], 4, lambda name: column).take(np.array(rows, dtype=int))
    assert table.column("x").to_pylist() == ["abcd"[row] for row in rows]
    assert list(map(table.locate, range(table.rows))) == [f"row {row + 1}" for row in rows]


@pytest.mark.parametrize(
    ("path", "call"),
    [
        (Path("a.csv"), "regreport run a.csv --config r.toml --id ref"),
        (None, "evaluate(data, config='r.toml', id='ref')"),
    ],
)
def test_a_suggested_call_keeps_its_config_and_leaves_out_what_was_not_given(path, call):
    assert Command({"time": None, "id": "old"}, path, Path("r.toml")).with_options(id="ref") == call


@pytest.mark.parametrize(
    ("recorded", "join", "history", "message"),
    [({"join": ["0", "1"]}, FRAME, None, "2 joined tables"), ({}, None, FRAME, "made without --history"),
     ({"history": "0"}, None, None, "made with --history"), ({"join": ["0"]}, ["absent.csv"], None, "no file absent")],
)  # fmt: skip
def test_a_report_is_recomputed_from_the_tables_that_it_was_made_from(recorded, join, history, message):
    with pytest.raises(InputError, match=message):
        check_given(Settings(**recorded), join, history)


def test_a_table_to_join_is_a_path_or_a_frame():
    with pytest.raises(InputError, match="join must be a path or a data frame, not ndarray"):
        loaded(FRAME, actual="a", predicted="b", join=MATRIX, on="a")


@pytest.mark.parametrize("kind", [pd.Timestamp, np.datetime64, datetime.date.fromisoformat, pd.Period, str])
def test_a_list_of_dates_may_be_of_any_kind(kind):
    time = loaded(actual=A, predicted=B, time=[kind("1970-01-03"), None, kind("1970-02-01")]).data.time
    assert time.dates and np.nan_to_num(time.values).tolist() == [2, 0, 31]
