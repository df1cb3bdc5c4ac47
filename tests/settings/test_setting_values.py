"""Single settings: from the command's texts to the library's form, to the stored one, and back."""

import datetime
from functools import partial

import numpy as np
import pandas as pd
import pytest

from regreport import InputError
from regreport.settings.chapters import is_address
from regreport.settings.formula import Formula
from regreport.settings.options import as_arguments, as_options
from regreport.settings.review import Review, default_date, make_settings, read_review


@pytest.mark.parametrize(
    ("name", "texts", "value"),
    [
        ("n_features", ("3",), "3"),
        ("n_features", ("a=b=3",), {"a=b": "3"}),
        ("quantiles", ("a:b:0.1=q=1,2", "0.9 = q"), {"a:b": {"0.1": "q=1,2"}, "": {"0.9": "q"}}),
        ("intervals", ("0.9=lo, hi",), {"": {"0.9": ["lo", "hi"]}}),
        ("sd", ("a:b: sd", "other"), {"a:b": "sd", "": "other"}),
        ("unit", ("kg", "kg"), "kg"),
        ("features", ("x",), ("x",)),
    ],
)
def test_an_option_as_the_library_takes_it(name, texts, value):
    assert as_options({name: texts, "title": ()}) == {name: value}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"unit": ("kg", "g")}, "more than once"),
        ({"thresholds": ("alpha=1", "alpha=2")}, "given twice"),
        ({"thresholds": ("alpha=",)}, "Cannot read"),
        ({"thresholds": ("=1",)}, "Cannot read"),
        ({"n_features": ("1", "2")}, "Cannot read"),
        ({"sd": ("a:x", "a:y")}, "twice for one model"),
    ],
)
def test_a_slip_in_an_option_is_named(given, cause):
    with pytest.raises(InputError, match=cause):
        as_options(given)


@pytest.mark.parametrize(
    ("options", "typed"),
    [
        ({"sd": {"a": "x", "": "y"}}, "--sd a:x --sd y"),
        ({"quantiles": {"": {0.1: "q"}}, "n_features": {"a": 2}}, "--quantile 0.1=q --n-features a=2"),
        ({"bounds": [0, 1], "features": ("x", "z")}, "--bounds 0,1 --feature x --feature z"),
        ({"first_horizon": 0, "all_features": False, "unit": None}, "--first-horizon 0"),
    ],
)
def test_options_as_they_would_be_typed(options, typed):
    assert as_arguments(options) == typed.split()


@pytest.mark.parametrize(
    ("name", "given", "stored"),
    [
        ("bounds", ",-1", [None, -1]),
        ("bounds", (0, np.inf), [0, None]),
        ("coordinates", "lon, lat", ["lon", "lat"]),
        ("quantiles", {0.1 + 0.2: "b", "0.10": "a"}, {"": {"0.1": "a", "0.3": "b"}}),
        ("quantiles", {"a": {0.5: "q"}, "b": {}}, {"a": {"0.5": "q"}}),
        ("sd", ["a:x"], {"a": "x"}),
        ("missing", -999.9, ["-999.9"]),
        ("features", pd.Index([1, "x"]), ["1", "x"]),
        ("features", {"b", "a"}, ["a", "b"]),
        ("holdout", np.int64(2024), "2024"),
        ("log_target", 10, "10"),
        ("tweedie_power", np.float32(1.5), 1.5),
        ("date", datetime.date(2024, 1, 31), "2024-01-31"),
        ("metrics", [" m = actual  == 1", {"kge": None}], {"m": "actual == 1", "kge": ""}),
        ("metrics", partial(max, 0), {"max": "Python function max"}),
        ("metrics", {"m": lambda: 0}, {"m": "Python function without a name"}),
    ],
)
def test_a_setting_as_it_is_stored(name, given, stored):
    assert getattr(make_settings({name: given}, Review({})), name) == stored


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bounds": "1,1"}, "a low and a higher end"),
        ({"bounds": "0,1,2"}, "a low and a higher end"),
        ({"coordinates": "lon"}, "two columns"),
        ({"quantiles": {1: "q"}}, "between 0 and 1"),
        ({"quantiles": {0: "q"}}, "between 0 and 1"),
        ({"quantiles": {"0.5": "a", "0.50": "b"}}, "given twice"),
        ({"quantiles": {"a": {0.5: "q"}, 0.9: "r"}}, "level 'a'"),
        ({"intervals": {0.9: ["a", "a"]}}, "two columns"),
        ({"intervals": {0.9: "a"}}, "two columns"),
        ({"date": "20240131"}, "YYYY-MM-DD"),
        ({"decimal": "dot"}, "Choose from 'point', 'comma'"),
        ({"exposure": "e", "weight": "w"}, "not both"),
        ({"exposure": "e", "history": "h"}, "has no exposure"),
        ({"trim": 3}, "needs --metric-set valuation"),
        ({"metrics": {f"m{number}": "1" for number in range(21)}}, "the limit is 20"),
        ({"responses": {"text": "a"}}, "either a kind or a requirement"),
        ({"responses": {"text": "a", "kind": "bias", "due": "soon"}}, "YYYY-MM-DD"),
        ({"findings": {"title": " "}}, "either a title"),
    ],
)
def test_a_slip_in_a_setting_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        make_settings(options, Review({}))


def test_one_condition_needs_no_list():
    settings = make_settings({"opinion": {"decision": "Yes", "conditions": "Report."}}, Review({}))
    assert (settings.opinion.decision, settings.opinion.conditions) == ("Yes", ["Report."])


def test_paths_start_from_the_files_folder_and_only_outputs_and_joins_can_be_several(tmp_path):
    (tmp_path / "r.toml").write_text('data = "a"\noutput = ["b", "c"]\njoin = "d"\n')
    found = read_review(tmp_path / "r.toml")
    assert [found.data, *found.output, *found.join] == [tmp_path / name for name in "abcd"]
    (tmp_path / "r.toml").write_text('data = ["a"]\n')
    with pytest.raises(InputError, match="data must be a path"):
        read_review(tmp_path / "r.toml")


def test_the_default_date_is_that_of_source_date_epoch_in_utc(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(2 * 86_400 - 1))
    assert default_date() == "1970-01-02"
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "today")
    with pytest.raises(InputError, match="whole seconds"):
        default_date()


@pytest.mark.parametrize(
    ("text", "is_a_condition"),
    [("a > b", True), ("a or b", True), ("not a", True), ("-a", False), ("2 * (a > b)", False)],
)
def test_which_formulas_are_conditions(text, is_a_condition):
    assert Formula(text).is_a_condition == is_a_condition


@pytest.mark.parametrize(
    "text", ["abs(a, b)", "max(a, b, key=a)", "a in b", "0 < a is b", "~a", "a // 2", "1e300", "1 + [a]"]
)
def test_a_formula_has_only_the_listed_operations(text):
    with pytest.raises(InputError, match="Cannot read the formula"):
        Formula(text)


def test_a_picture_is_a_file_only_if_its_name_is_a_local_path():
    names = [
        "a.png",
        "/a.png",
        "C:/a.png",
        "",
        "https://example.org/a.png",
        "//example.org/a.png",
        "%5C%5Cexample.org/a",
    ]
    assert [name for name in names if not is_address(name)] == names[:3]
