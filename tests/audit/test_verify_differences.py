"""What verify counts as a difference, and how it words it."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from made_up import a_model, a_result

from regreport.audit import provenance
from regreport.audit.verify import data, differences, functions
from regreport.audit.verify.verification import Verification
from regreport.audit.verify.versions import Made
from regreport.read.source import IN_MEMORY
from regreport.schema.checks import ROUNDED, Metric
from regreport.schema.results import Level, Rows
from regreport.settings.declared import Settings


def places(texts):
    return [re.match(r"The (\w+ at [^:]+):", text)[1] for text in texts]


@pytest.mark.parametrize(
    ("key", "old", "new", "differs"),
    [
        ("value", -5.0, -5 * (1 + 5e-10), False),
        ("value", -5.0, -5 * (1 + 2e-9), True),
        ("value", 0.0, 1e-13, True),
        ("p_value", 0.0, 1e-13, False),
        ("p_value", 0.0, 1e-11, True),
    ],
)
def test_only_the_last_digits_may_differ_under_the_same_versions(key, old, new, differs):
    assert len(differences.in_results({key: old}, {key: new})) == differs


def test_statuses_come_first_then_metrics_numbers_and_wording():
    old = {"summary": "a", "rows": [1], "m": {"metrics": {"mae": 1.0}}, "outcome": "clear"}
    new = {"summary": "b", "rows": [2, 3], "m": {"metrics": {"mae": 2.0}}, "outcome": "problems"}
    assert places(differences.in_results(old, new)) == [
        "status at outcome",
        "number at m.metrics.mae",
        "number at rows[0]",
        "field at rows[1]",
        "text at summary",
    ]


def test_checks_are_matched_by_what_they_check_and_their_order_counts():
    bias, slope = {"kind": "bias", "on": None}, {"kind": "slope", "on": "x"}
    found = [
        places(differences.in_results({"checks": [bias, slope]}, {"checks": new})) for new in ([slope, bias], [slope])
    ]
    assert found == [["text at checks (their order)"], ["field at checks.bias()"]]


def test_a_long_list_of_differences_is_cut_and_counted():
    assert len(differences.in_results([0] * 12, [1] * 12)) == 12
    assert differences.in_results([0] * 15, [1] * 15)[12:] == ["3 more places."]


@pytest.mark.parametrize(
    ("old", "new", "agrees"),
    [
        (100.00005, Metric(100.0), True),
        (100.0002, Metric(100.0), False),
        (1.5e-9, Metric(0.0, -1.0, 1.0), True),
        (2.5e-9, Metric(0.0, -1.0, 1.0), False),
        (1.234, Metric(1.23, note=ROUNDED), True),
        (1.236, Metric(1.23, note=ROUNDED), False),
        (1.0, Metric(None), True),
        (None, Metric(1.0), True),
        (10**7 + 1, Metric(10**7), False),
    ],
)
def test_a_point_metric_under_another_version(old, new, agrees):
    recorded, again = (a_result(a_model(metrics={"mae": value})) for value in (old, new))
    assert len(differences.in_facts(recorded, again)) == (not agrees)
    assert differences.in_facts(recorded, again, ["mae"]) == []


@pytest.mark.parametrize("aggregate_only", [False, True])
def test_levels_are_facts_unless_they_may_be_pooled(aggregate_only):
    models = (a_model(samples=[Level("test", n, {})], segments={"s": [Level("a", n, {})]}) for n in (10, 11))
    found = differences.in_facts(*(a_result(model, {"aggregate_only": aggregate_only}) for model in models))
    expected = ["number at models.m.samples.test.rows", "number at models.m.segments.s.a.rows"]
    assert places(found) == expected[: 1 if aggregate_only else 2]


def test_other_models_are_a_difference():
    assert places(differences.in_facts(a_result({"a": a_model()}), a_result({"b": a_model()}))) == ["text at models"]


@pytest.mark.parametrize(
    ("shown", "expected", "said"),
    [
        ("a\n<p>b &amp; c</p>", "a\n<p>b</p>", "Line 2 has 'b & c' where the result gives 'b'."),
        ("<b>a</b>", "<i>a</i>", "Line 1 has '<b>a</b>' where the result gives '<i>a</i>'."),
        ("x" * 99 + "a", "x" * 99 + "b", f"has '{'x' * 30}a' where the result gives '{'x' * 30}b'."),
    ],
)
def test_an_edit_is_quoted_as_a_reader_would_see_it(shown, expected, said):
    assert differences.in_pages(shown, expected)[0].endswith(said)


@pytest.mark.parametrize(
    ("other", "same_release", "same_layout", "identical"),
    [
        ("zlib", True, True, True),
        ("numpy", True, True, False),
        ("jinja2", True, False, False),
        ("regreport", False, False, False),
    ],
)
def test_what_another_version_of_each_library_may_change(other, same_release, same_layout, identical):
    here = provenance.current_versions()
    made = Made(here | {other: "0.0"}, provenance.code_sha256())
    assert (made.same_release, made.same_layout, made.identical) == (same_release, same_layout, identical)
    assert identical or str(made) == f"{other} 0.0 (here {here[other]})"


def test_another_revision_and_settings_of_a_later_release_are_named():
    made = Made(provenance.current_versions(), "0" * 64, {"actual": "y", "unset": None, "later": 1})
    assert str(made).startswith("another revision of regreport") and made.unknown_settings == ["later"]


@pytest.mark.parametrize(
    ("fields", "code", "said"),
    [
        ({"with_data": True, "by_version": ["a"]}, 0, "Verified: the report agrees with the data."),
        ({"unchecked": ["a"]}, 3, "Not verified in full"),
        ({"differs": ["a"]}, 1, "Not verified."),
        ({"differs": ["a"], "unchecked": ["b"]}, 1, "Not verified."),
    ],
)
def test_only_a_full_agreement_is_true(fields, code, said):
    found = Verification(**fields)
    assert (found.exit_code, bool(found)) == (code, code == 0) and said in str(found)


@pytest.mark.parametrize(
    ("release", "rows", "all_features", "excused"),
    [
        ("other", Rows(100, 99, {"a total": 1}), False, True),
        ("other", Rows(100, 100, {}), True, True),
        ("other", Rows(100, 100, {}), False, False),
        ("other", Rows(101, 100, {"a total": 1}), False, False),
        (provenance.code_sha256(), Rows(100, 99, {"a total": 1}), False, False),
    ],
    ids=["rows left out", "columns added", "no cause", "another frame", "this release"],
)
def test_other_values_of_a_frame_are_excused_only_by_what_a_release_can_change(release, rows, all_features, excused):
    result, made = a_result({}, {"all_features": all_features}), Made(provenance.current_versions(), release)
    assert data._may_read_otherwise(result, replace(result, rows=rows), made) == excused


@pytest.mark.parametrize(
    ("given", "recorded", "count"), [("a", "a", 0), ("a", "b", 1), (IN_MEMORY, "b", 0), ("a", IN_MEMORY, 0)]
)
def test_a_history_has_a_hash_only_as_a_file(given, recorded, count):
    found = Verification()
    data._check_companions(SimpleNamespace(companions=[("history", given)]), Settings(history=recorded), found)
    assert len(found.differs) == count


def test_only_what_rests_on_a_function_is_left_out_of_the_comparison():
    def stored(metrics, rules):
        tables = {"metrics": dict.fromkeys(metrics, 1), "changes": {"metrics": [{"metric": name} for name in metrics]}}
        return tables | {"models": {"Own": {}}, "notes": ["Own"], "requirements": [{"rule": rule} for rule in rules]}

    kept = ["mae < 1", "fail on bias"]
    assert functions.without(stored(["mae", "Own"], ["Own < 1", *kept]), ["Own"]) == stored(["mae"], kept)
    metrics = {"Own": "Python function f", "cost": "residual"}
    found = [functions.resting_on(a_result({}, {"metrics": metrics, "loss": loss})) for loss in ("cost", "Own")]
    assert found == [["Own"], ["Own", "skill", "best_shift"]]


@pytest.mark.parametrize(
    ("actual", "centres", "names"),
    [
        ([1, 2, 3], [[1, 2, 4]], []),
        ([0] * 9 + [3], [range(10)], ["skill"]),
        ([1, 2, 3], [[1, 2, 4], [2, 2, 2]], ["gini", "gini_normalised"]),
    ],
)
def test_a_metric_is_excused_only_on_data_on_which_releases_differ(actual, centres, names):
    rows = SimpleNamespace(actual=np.array(actual), forecasts=[SimpleNamespace(centre=centre) for centre in centres])
    assert data._redefined(SimpleNamespace(data=rows)) == names


def test_a_stand_in_is_defined_where_its_function_was():
    metrics = dict.fromkeys(["defined", "undefined"], "Python function f")
    found = functions.stand_ins(a_result(a_model(metrics={"defined": 0, "undefined": None}), {"metrics": metrics}))
    assert [np.isnan(function(np.ones(2), np.ones(2))).tolist() for function in found.values()] == [
        [False] * 2,
        [True] * 2,
    ]


@pytest.mark.parametrize(("metrics", "said"), [({}, "and the point"), ({"own": "Python function f"}, "and the other")])
def test_another_version_says_whether_it_recomputed_all_point_metrics(metrics, said):
    result, found = a_result(a_model(metrics={"mae": 1}), {"metrics": metrics}), Verification()
    data.check_across_versions(
        result, result, None, Made(provenance.current_versions(), provenance.code_sha256()), found
    )
    assert said in found.agrees[0]
