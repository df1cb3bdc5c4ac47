"""From evidence to a status, an echo, a rank and an outcome."""

from collections import namedtuple
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from prepared import DEFINITIONS, case_of, levels, result_of, swing
from pytest import approx

from regreport.checks import diagnose, outcome
from regreport.checks.attribution import attribute
from regreport.checks.evidence import Evidence, matters, pattern_evidence
from regreport.checks.mean.curves import Slope
from regreport.checks.model.baseline import RivalConstant
from regreport.checks.model.overfit import Samples
from regreport.checks.priority import ranked
from regreport.checks.result import run, status_of
from regreport.checks.skips import FEW_DISTINCT, FEW_UNITS, ONE_SLOPE
from regreport.checks.spread.coverage import Breach
from regreport.schema.checks import Check, CheckRef, Metric
from regreport.schema.findings import Skip
from regreport.settings.declared import Settings
from regreport.stats.score import ScoreTest

Column = namedtuple("Column", "name role")
MODEL, DAY = Column("model", "prediction"), Column("day", "time")
AGE, SIZE, TOWN = Column("age", "feature"), Column("size", "feature"), Column("town", "segment")


@pytest.mark.parametrize(
    ("evidence", "rows", "status"),
    [
        (Evidence(0.009, 0, 1.0), 50, "problem"),
        (Evidence(0.009, 0, 0.99), 50, "minor"),
        (Evidence(0.009, 0, 2, harmless=True), 50, "caution"),
        (Evidence(0.009, 0, 2, harmless=True, expected=True), 50, "minor"),
        (Evidence(0.009, 0, 0.5, suspected=True), 50, "inconclusive"),
        (Evidence(0.011, 0, 2, bound=0.99), 50, "pass"),
        (Evidence(0.011, 0, 2, bound=0.99), 49, "inconclusive"),
        (Evidence(0.011, 0, 0, bound=1.0), 50, "inconclusive"),
        (Evidence(None, 0, 0, bound=0), 10, "pass"),
        (Evidence(None, 0, 1, real=True), 10, "problem"),
    ],
)
def test_a_status_takes_both_the_test_and_the_size(evidence, rows, status):
    assert status_of(evidence, 0.01, rows) == status
    assert evidence.expected or matters(evidence, 0.01) == (status in ("problem", "caution"))


def test_a_pattern_is_a_share_of_the_sum_of_squares_in_units_of_the_limit():
    score = ScoreTest(0.03, explained=6, upper=300, df=2, noise=4)
    found = pattern_evidence(score, reference=200, limit=0.02)
    assert (found.p, found.effect, found.size, found.effect_high, found.bound) == approx((0.03, 0.03, 1.5, 1, 75))
    assert found.enough == approx(score.usual_upper / 4)
    assert pattern_evidence(replace(score, df=0), 200, 0.02) == Skip(FEW_DISTINCT)
    assert pattern_evidence(replace(score, testable=False), 200, 0.02) == Skip(FEW_UNITS, 3)


class TestFolding:
    @staticmethod
    def folded(shares, left):
        """`shares` by kind and column; `left` has, for each column, the shares that correcting it changes."""

        def definition(kind):
            def measure(case, column, alpha):
                share = case.shares[kind, column]
                return Evidence(0, share, share / 0.02, share=share)

            return replace(DEFINITIONS[kind], measure=measure)

        def correct(case, primary, columns):
            order.append((primary.kind, primary.column))
            return SimpleNamespace(**vars(case) | {"shares": case.shares | left.get(primary.column, {})})

        order, case = [], SimpleNamespace(settings=Settings(), data=range(1000), shares=shares)
        results = [run(definition(kind), column, 1, case) for kind, column in shares]
        return attribute(case, results, correct, [], {result.ref for result in results}).results, order

    @pytest.mark.parametrize(
        ("usual", "other", "lead"),
        [
            (("slope", MODEL), ("slope", AGE), 1.02),  # by 2 rows' worth in 1,000
            (("segment", TOWN), ("slope", AGE), 1.25),
            (("curvature", AGE), ("slope", AGE), 4),
        ],
    )
    def test_a_finding_that_is_easier_to_act_on_wins_a_near_tie(self, usual, other, lead):
        firsts = [self.folded({other: 0.1 * lead * factor, usual: 0.1}, {})[1][0] for factor in (0.99, 1.01)]
        assert firsts == [usual, other]

    def test_the_findings_on_one_column_count_together(self):
        results, order = self.folded({("slope", SIZE): 0.3, ("slope", AGE): 0.25, ("curvature", AGE): 0.06}, {})
        assert order == [("slope", AGE), ("slope", SIZE), ("curvature", AGE)]
        assert [result.share for result in results] == approx([0.3, 0.31, 0.06])

    @pytest.mark.parametrize(
        ("before", "after", "is_echo"), [(0.1, 0.019, True), (0.1, 0.03, False), (0.024, 0.019, False)]
    )
    def test_an_echo_shrinks_by_a_quarter_and_is_no_longer_large(self, before, after, is_echo):
        (_, second), _ = self.folded({("slope", AGE): 0.5, ("slope", SIZE): before}, {AGE: {("slope", SIZE): after}})
        assert second.echo_of == (CheckRef("slope", "age") if is_echo else None)
        assert second.remaining == approx(1 if is_echo else after / before)

    @pytest.mark.parametrize(("midway", "cause"), [(0.04, "age"), (0.07, "size")])
    def test_it_echoes_the_finding_that_took_most_from_it(self, midway, cause):
        last = ("slope", MODEL)
        shares = {("slope", AGE): 0.5, ("slope", SIZE): 0.3, last: 0.1}
        results, _ = self.folded(shares, {AGE: {last: midway}, SIZE: {last: 0.001}})
        assert results[2].echo_of.on == cause


def rank(*results, point="mean", level=None, definitions=None, **settings):
    forecast, loss = SimpleNamespace(name="model", point=point), SimpleNamespace(shape=SimpleNamespace(level=level))
    definitions = DEFINITIONS | {kind: replace(DEFINITIONS[kind], **new) for kind, new in (definitions or {}).items()}
    results = [replace(result, definition=definitions[result.kind]) for result in results]
    return ranked(SimpleNamespace(forecast=forecast, loss=loss, settings=Settings(**settings)), results, definitions)


def echoes(*results, **options):
    return {str(result.ref): str(result.echo_of) for result in rank(*results, **options) if result.echo_of}


def kinds(*results, **options):
    return [result.kind for result in rank(*results, **options)]


class TestEchoes:
    def test_a_wrong_unit_explains_every_real_fault_that_has_a_unit(self):
        slope = result_of("slope", AGE, echo_of=CheckRef("bias", None))
        others = result_of("bias"), slope, result_of("range", status="minor"), result_of("leakage", status="pass")
        assert echoes(result_of("units"), *others) == dict.fromkeys(["bias", "slope on age", "range"], "units")
        assert echoes(result_of("units"), others[0], definitions={"bias": {"unitless": True}}) == {}

    @pytest.mark.parametrize(("status", "expected"), [("caution", {"outliers": "leakage"}), ("problem", {})])
    def test_leakage_explains_a_long_tail_and_no_gross_error(self, status, expected):
        assert echoes(result_of("bias"), result_of("leakage"), result_of("outliers", status=status)) == expected

    @pytest.mark.parametrize(
        ("level", "is_interval", "expected"),
        [(0.5, False, {"coverage": "bias"}), (0.9, False, {"bias": "coverage"}), (0.5, True, {"bias": "coverage"})],
    )
    def test_a_median_and_its_coverage_are_one_finding(self, level, is_interval, expected):
        breach = Breach(level, is_interval, Metric(0.3))
        both = result_of("coverage", TOWN, detail=breach), result_of("coverage", detail=breach), result_of("bias")
        assert (
            echoes(result_of("overfit", status="minor"), result_of("leakage"), *both, point="median", level=0.5)
            == expected
        )
        assert echoes(*both, point="mean", level=0.5) == echoes(*both, point="median", level=0.9) == {}

    @pytest.mark.parametrize(
        ("other", "gain", "is_echo"),
        [
            (result_of("slope", AGE, gain=0.29), 0.3, True),
            (result_of("slope", AGE, gain=0.27), 0.3, False),
            (result_of("slope", AGE, gain=0.4), 0.4, True),
            (result_of("drift", DAY, gain=0.4), 0.3, True),
            (result_of("slope", AGE, "minor", gain=0.4), 0.3, False),
            (result_of("leakage", gain=0.4), 0.3, False),
            (result_of("pocket", gain=0.4, evidence=Evidence(0, 0, 5, fitted=np.zeros(1))), 0.3, False),
        ],
    )
    def test_headroom_gains_what_any_finding_on_its_columns_does_and_must_add_to_it(self, other, gain, is_echo):
        results = rank(result_of("headroom", gain=0.3), result_of("slope", SIZE, gain=0.05), other)
        (found,) = (result for result in results if result.kind == "headroom")
        assert (found.gain, found.measured.effect, found.echo_of) == (gain, gain, other.ref if is_echo else None)

    @pytest.mark.parametrize(
        ("other", "harm"),
        [
            (result_of("slope", MODEL, detail=Slope(False, 0.6)), "slope"),
            (result_of("baseline", detail=RivalConstant("mean", "mse")), "baseline"),
            (result_of("slope", MODEL, "minor", detail=Slope(False, 0.9)), None),
            (result_of("slope", MODEL, detail=Slope(True, 1.4)), None),
            (result_of("slope", AGE, detail=Slope(False, None)), None),
        ],
    )
    def test_overfit_is_a_problem_only_if_the_predictions_suffer(self, other, harm):
        gap = result_of("overfit", status="caution", detail=Samples("mae", ("train", "test"), (1, 2)))
        (found,) = (result for result in rank(gap, other) if result.kind == "overfit")
        assert (found.status, found.measured.detail.harm) == ("problem" if harm else "caution", harm)
        assert rank(other, replace(gap, status="minor"))[-1].status == "minor"

    def test_only_a_fault_of_the_whole_model_restates_another_kinds_problem(self):
        slopes, amended = (result_of("slope", MODEL), result_of("slope", AGE)), {"slope": {"restates": ("range",)}}
        assert echoes(*slopes, result_of("range"), definitions=amended) == {"slope on model": "range"}
        assert echoes(*slopes, result_of("range", status="caution"), definitions=amended) == {}
        assert echoes(result_of("slope", MODEL, "pass"), result_of("range"), definitions=amended) == {}

    @pytest.mark.parametrize(
        ("column", "by", "other", "fail_on", "status"),
        [
            (AGE, (), "skipped", [], "minor"),
            (AGE, ("range",), "pass", [], "problem"),
            (MODEL, ("range",), "pass", [], "minor"),
            (MODEL, ("range",), "skipped", [], "problem"),
            (MODEL, ("range",), "pass", ["slope"], "problem"),
        ],
    )
    def test_an_excuse_holds_where_the_checks_that_stand_in_have_run(self, column, by, other, fail_on, status):
        amended = {"slope": {"excuse": "No fault here.", "excused_by": by}}
        both = result_of("slope", column), result_of("range", status=other)
        assert rank(*both, definitions=amended, fail_on=fail_on)[0].status == status


class TestOrder:
    def test_status_comes_first_then_findings_before_echoes_and_patterns_keep_their_order(self):
        echo = result_of("bias", echo_of=CheckRef("drift", "day"))
        given = (
            result_of("units", status="pass"),
            echo,
            result_of("range"),
            result_of("drift", DAY),
            result_of("slope", AGE),
        )
        assert kinds(*given, result_of("leakage")) == ["leakage", "drift", "slope", "range", "bias", "units"]

    @pytest.mark.parametrize(("crossed", "first"), [(0.25, "crossing"), (0.24, "slope")])
    def test_many_crossed_quantiles_lead(self, crossed, first):
        assert kinds(result_of("slope", AGE), result_of("crossing", evidence=Evidence(None, crossed, 9)))[0] == first

    @pytest.mark.parametrize(
        ("recalibratable", "pattern", "position"), [(False, "slope", 0), (True, "slope", 1), (False, "bias", 1)]
    )
    def test_a_failed_baseline_follows_the_patterns_that_cause_it(self, recalibratable, pattern, position):
        baseline = result_of("baseline", detail=RivalConstant("mean", "mse", recalibratable))
        assert kinds(result_of("range"), baseline, result_of(pattern)).index("baseline") == position

    def test_urgent_findings_come_right_after_leakage(self):
        given = [result_of(kind) for kind in ("baseline", "range", "outliers", "leakage")]
        urgent = {"range": {"urgency": 1}, "outliers": {"urgency": 2}}
        assert kinds(*given, definitions=urgent) == ["leakage", "outliers", "range", "baseline"]


class TestOutcome:
    NEEDED = outcome.needed_for_clear(DEFINITIONS, "model", "mean")

    def test_what_a_clear_model_must_pass(self):
        assert list(self.NEEDED) == [("baseline", None), ("bias", None), ("slope", "model"), ("curvature", "model")]
        assert list(outcome.needed_for_clear(DEFINITIONS, "model", "none"))[-1] == ("coverage", None)

    @pytest.mark.parametrize(
        ("kind", "on", "status", "unpredicted", "expected", "faults"),
        [
            ("bias", None, "minor", 0.05, "clear", []),
            ("bias", None, "pass", 0.06, "unproven", []),
            ("bias", None, "skipped", 0, "unproven", ["a bias"]),
            ("baseline", None, "inconclusive", 0, "unproven", []),
            ("slope", "age", "inconclusive", 0, "clear", []),
            ("funnel", "age", "caution", 0, "clear", []),
            ("unexamined", None, "caution", 0, "unproven", []),
            ("unexamined", None, "inconclusive", 0, "clear", []),
            ("slope", "age", "problem", 0, "problems", []),
        ],
    )
    def test_an_outcome(self, kind, on, status, unpredicted, expected, faults):
        checks = [Check(kind, on, status, ""), Check("range", None, "pass", "")]
        doubts = outcome.doubts(checks, self.NEEDED, unpredicted, Settings())
        assert (outcome.outcome_of(checks, doubts), doubts.faults) == (expected, faults)

    @pytest.mark.parametrize(
        ("rows", "enough", "wanted"),
        [(100, 3.21, 330), (1000, 1.1, 1500), (12, 2, 50), (100, 999, 100_000), (100, 1001, None), (100, None, None)],
    )
    def test_the_rows_that_would_settle_it_are_rounded_up(self, rows, enough, wanted):
        results = [
            result_of("baseline", status="pass"),
            result_of("bias", status="inconclusive", evidence=Evidence(0.5, 0, 0, enough=enough)),
            result_of("slope", AGE, "inconclusive", evidence=Evidence(0.5, 0, 0, enough=500)),
        ]
        assert outcome.rows_to_settle(results, self.NEEDED, rows) == wanted


class TestRunning:
    @staticmethod
    def planned(case):
        stages = diagnose.plan(case, DEFINITIONS).values()
        return {(p.definition.kind, p.column and p.column.name): p.penalty for stage in stages for p in stage}

    def test_a_kind_that_was_asked_about_pays_a_fixed_price(self, rng):
        columns = {f"x{i}": rng.normal(size=40) for i in range(10)}
        named = case_of(swing(40), columns=columns, features=list(columns), fail_on=["slope", "range"])
        found = self.planned(replace(named, data=replace(named.data, discovered=list(columns)[1:])))
        assert [found["slope", on] for on in ("predicted", "x0", "x1")] == [1, 8, 9]
        assert found["range", None] == 1 and found["curvature", "x0"] == 3 * 31  # 3 checks a feature, and the pocket

    def test_each_stage_sees_what_the_one_before_leaves(self, rng):
        x, y = rng.uniform(-1, 1, (2, 400))
        columns = {"x": x, "y": y, "near_y": y + rng.normal(0, 0.3, 400)}
        case = case_of(20 * x + np.exp(y) * rng.normal(size=400), columns=columns, features=list(columns))
        results = diagnose.diagnose(case, DEFINITIONS)
        assert sorted((r.kind, str(r.ref.on)) for r in results) == sorted((k, str(on)) for k, on in self.planned(case))
        found = {str(r.ref): r.echo_of and str(r.echo_of) for r in results if r.is_large and r.column}
        assert found == {"slope on x": None, "funnel on y": None, "funnel on near_y": "funnel on y"}

    @pytest.mark.parametrize(("errors", "skipped"), [([1, 2, 4, 3], True), ([1, 2, -1, -3], False)])
    def test_under_a_loss_no_pattern_is_sought_if_all_rows_lean_one_way(self, errors, skipped):
        case = case_of(np.repeat(errors, 10), 100.0 + np.arange(40), loss="mae")
        (slope,) = (result for result in diagnose.diagnose(case, DEFINITIONS) if result.kind == "slope")
        assert (slope.evidence == Skip(ONE_SLOPE)) == skipped

    def test_a_check_is_planned_only_where_its_columns_were_given(self):
        plain = case_of(swing(40))
        always = {kind for kind, _ in self.planned(plain)}
        assert always == {"units", "leakage", "baseline", "bias", "slope", "curvature", "funnel", "outliers", "range"}
        given = {"g": levels([20, 20])}, {"day": np.arange(40)}, {"owner": np.arange(40) // 4}
        cases = [
            case_of(swing(40), columns=c, **{o: next(iter(c))})
            for c, o in zip(given, ("segments", "time", "cluster"), strict=True)
        ]
        added = [{kind for kind, _ in self.planned(case)} - always for case in cases]
        assert added == [{"segment", "pocket", "headroom"}, {"drift", "autocorrelation"}, {"cluster"}]
        no_point = {
            kind
            for case in cases
            for kind, _ in self.planned(replace(case, forecast=replace(case.forecast, point="none")))
        }
        assert no_point == {"baseline"}

    @pytest.mark.parametrize(
        ("status", "bound", "ruled_out", "gain"),
        [
            ("pass", 0.5, True, None),
            ("minor", 0.9, True, 0.2),
            ("minor", 1.1, False, 0.2),
            ("inconclusive", 0.5, False, None),
        ],
    )
    def test_a_finding_holds_what_its_status_allows(self, status, bound, ruled_out, gain):
        result = replace(
            result_of("bias", None, status, evidence=Evidence(0.03, 0, 0, bound=bound), gain=0.2), penalty=7
        )
        finding, capped = diagnose.findings_of(case_of(swing(20)), [result, replace(result, penalty=70)])
        assert (finding.ruled_out, finding.gain, finding.effect_high) == (ruled_out, gain, None)
        assert (finding.p_adjusted, capped.p_adjusted) == approx((0.21, 1))
