"""How a rule is read, and how it is judged on figures that are written down."""

from dataclasses import replace

import pytest
from made_up import BIAS, METRICS, a_check, a_model, a_result

from regreport import InputError
from regreport.audit import changes, requirements, rules
from regreport.audit.lineage import Earlier
from regreport.audit.rules import PairedRule, parse_rule
from regreport.schema.checks import ROUNDED, SAMPLED, Metric
from regreport.schema.results import Requirement
from regreport.settings.declared import Settings


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("a: R².low ≥ −1_000.5e-1", {"model": "a", "metric": "r2", "bound": "low", "operator": ">=", "limit": -100.05}),
        ("coverage_90.0 > 1%", {"metric": "coverage_90", "bound": "value", "limit": 1, "in_percent": True}),
        ("coverage_90 > 0", {"limit": 0, "in_percent": False, "least_rows": 0}),
        ("wape < 9 warn at 0%", {"warn": 0, "in_percent": True}),
        ("mae < 9 for each my town with at least 1 row", {"segment": "my town", "least_rows": 1, "warn": None}),
        ("a: b: mae not worse than c by 2.5 %", {"model": "a: b", "other": "c", "margin": 0.025}),
        ("mae better than c", {"model": None, "other": "c", "margin": 0}),
    ],
)
def test_the_parts_of_a_rule(text, parts):
    assert parts.items() <= vars(parse_rule(text)).items()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("r2 >= 0.5 warn at 0.4", "above the limit"),
        ("mae <= 5 warn at 5", "below the limit"),
        ("psi <= 1%", "only a limit"),
        ("psi <= 1 for each s", "only a limit"),
        ("psi better than previous", "only a limit"),
        ("zzzzzz <= 1", "The metrics are mae, .*coverage_90, .*psi"),
        ("mae <= 1 for each " + "s" * 1000, "Cannot read"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        rules.read_rules(Settings(require=[text], segments=["s"]), ["a"])


@pytest.mark.parametrize(("models", "since_last"), [(["a", "b"], True), (["a", "previous"], False)])
def test_previous_is_the_last_review_unless_a_model_has_that_name(models, since_last):
    (rule,) = rules.read_rules(Settings(require=["a: mae better than previous"]), models)
    assert rule.since_last == since_last


def test_only_the_metrics_of_rules_on_levels_or_folds_are_needed_by_level():
    found = rules.read_rules(
        Settings(require=["mse < 1 for each k", "mae < 1", "rmse better than b"], fold="k"), ["a", "b"]
    )
    assert rules.metrics_by_level(found) == {"mse"}


@pytest.mark.parametrize(
    ("metric", "status"),
    [
        (Metric(4, 3, 4.9, SAMPLED), "met"),
        (Metric(4, 3, 5, SAMPLED), "not assessable"),
        (Metric(6, 5, 7, SAMPLED), "not assessable"),
        (Metric(6, 5.1, 7, SAMPLED), "failed"),
        (Metric(4, note=SAMPLED), "not assessable"),
        (Metric(4, 3, 6), "met"),
        (Metric(4.99, note=ROUNDED), "met"),
        (Metric(5, note=ROUNDED), "not assessable"),
    ],
)
def test_a_sampled_or_rounded_value_must_be_clear_of_the_limit(metric, status):
    found = requirements._limit(parse_rule("mae <= 5"), METRICS["mae"], {"mae": metric}, None)
    assert found.status == status and (SAMPLED in found.detail) == (
        metric.note == SAMPLED and status != "not assessable"
    )


@pytest.mark.parametrize(
    ("text", "excess"), [("bias < 1", 2), ("bias > 7", 4), ("bias < 9 warn at 2", 1), ("bias > -9 warn at 6", 3)]
)
def test_levels_are_ranked_by_their_distance_from_the_limit_that_they_break(text, excess):
    assert requirements._limit(parse_rule(text), METRICS["bias"], {"bias": Metric(3)}, None).excess == excess


def since_last(better, old, new):
    """With a margin of 10%."""
    name = {"lower": "mae", "higher": "r2"}[better]
    before, now = (a_result(a_model(metrics={name: metric})) for metric in (old, new))
    now = replace(now, changes=changes.compare(Earlier(before, ""), now, {}))
    rule = PairedRule("", None, name, "previous", 0.1, since_last=True)
    return requirements._since_last(rule, METRICS[name], "m", now, before).status


@pytest.mark.parametrize(
    ("better", "old", "worst"), [("lower", 50, 55), ("lower", -50, -45), ("higher", 50, 45), ("higher", -50, -55)]
)
def test_the_margin_on_the_last_review_is_towards_the_worse_side_whatever_the_sign(better, old, worst):
    inward = -1 if better == "lower" else 1
    values = worst + 1.1 * inward, worst + 0.9 * inward
    found = [since_last(better, Metric(old, old, old), Metric(value, value - 1, value + 1)) for value in values]
    assert found == ["met", "failed"]


@pytest.mark.parametrize("without", [Metric(50), Metric(None)])
def test_a_rule_on_the_last_review_needs_an_interval_in_both(without):
    given = Metric(50, 49, 51)
    assert {since_last("lower", without, given), since_last("lower", given, without)} == {"not assessable"}


BEATEN = a_check("baseline", "pass")


@pytest.mark.parametrize(
    ("kind", "checks", "outcome", "status", "ruled_out"),
    [
        ("bias", [a_check("bias", "pass"), a_check("slope")], "problems", "met", True),
        ("slope", [a_check("slope", echo_of=BIAS)], "problems", "failed", True),
        ("slope", [a_check("slope", "minor"), a_check("slope", "inconclusive", "x")], "clear", "met", False),
        ("slope", [a_check("slope", "pass"), a_check("slope", "skipped", "x")], "clear", "met", True),
        ("bias", [a_check("bias", "inconclusive", suspected=True)], "unproven", "failed", True),
        ("any", [BEATEN, a_check("bias", "inconclusive", suspected=True)], "unproven", "met", False),
        ("any", [BEATEN, a_check("pocket", "inconclusive")], "clear", "met", True),
        ("any", [a_check("baseline", "inconclusive"), a_check("bias", "pass")], "unproven", "not assessable", True),
    ],
)
def test_fail_on(kind, checks, outcome, status, ruled_out):
    found = requirements._fail_on(kind, a_model(*checks, outcome=outcome))
    assert (found.status, found.ruled_out) == (status, ruled_out)


def test_fail_on_cites_a_cause_and_not_its_echo():
    detail = requirements._fail_on("any", a_model(a_check("slope", echo_of=BIAS), a_check("bias"))).detail
    assert "bias problem" in detail and "slope" not in detail


@pytest.mark.parametrize(("status", "passed"), [("warning", True), ("failed", False), ("not assessable", False)])
def test_a_review_passes_only_if_every_rule_is_met(status, passed):
    assert a_result({}, requirements=[Requirement("", "m", each, "") for each in ("met", status)]).passed == passed
