"""Which model to choose, what changed since the last review and the evidence for a rule, in words."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from regreport.compute.plan import plan_for
from regreport.schema.changes import FindingChange, MetricChange, SettingChange, TrendEvidence
from regreport.schema.checks import Check, CheckRef, Metric
from regreport.schema.conclusions import Choice, Flip
from regreport.schema.results import Comparison
from regreport.settings.declared import Settings
from regreport.wording import changes, comparison, requirements

METRICS = plan_for(Settings()).criteria.metrics
MAE, BOTH = METRICS["mae"], ["mae", "rmse"]
BIAS = Check("bias", None, "problem", "", title="The model under-predicts")
LEAK = CheckRef("leakage", None)


def pair(a, b, difference, reach=1.0, metric="mae"):
    better = None if abs(difference) < reach else a if difference < 0 else b
    return Comparison(a, b, metric, difference, difference - reach, difference + reach, None, None, better)


def model(mae, *checks):
    return SimpleNamespace(metrics={"mae": Metric(mae)}, checks=list(checks))


class TestTheChoice:
    @pytest.mark.parametrize(
        ("leaders", "gap", "barred", "words"),
        [
            ("aa", 0.5, "", "no difference in MAE or RMSE is more than noise"),
            ("aa", 3, "a", "a scores lowest, but has a grave fault"),
            ("ab", 3, "ab", "a and b score lowest, but have grave faults"),
            ("ab", 3, "a", "the lead goes to a on MAE and b on RMSE"),
            ("aa", 3, "b", "beat all the others, though a has the lowest scores"),
        ],
    )
    def test_why_no_model_is_chosen(self, leaders, gap, barred, words):
        pairs = [pair("a", "b", -gap), pair("a", "b", -gap, metric="rmse"), pair("a", "b", 9, metric="wis")]
        choice = Choice(None, BOTH, dict.fromkeys(barred, LEAK))
        assert words in comparison.conclusion(METRICS, choice, pairs, dict(zip(BOTH, leaders, strict=True)))

    @pytest.mark.parametrize(
        ("chosen", "reviewed", "ahead", "barred", "words"),
        [
            ("old", "a", "", "", "No model beats the baseline, old, which is the one to choose."),
            ("a", "a", "a", "", "a is the one to choose: it beats the baseline, old."),
            ("a", "ab", "a", "", "it beats the baseline, old, and the other models on MAE and RMSE."),
            (None, "a", "", "", "a is not shown to beat the baseline, old."),
            (None, "ab", "", "", "No model is shown to beat the baseline, old."),
            (None, "ab", "a", "ab", "a beats the baseline, old, but has a grave fault."),
            (None, "ab", "ab", "a", "a and b beat the baseline, old, but no model is shown to beat all the others"),
        ],
    )
    def test_against_a_baseline(self, chosen, reviewed, ahead, barred, words):
        choice = Choice(chosen, BOTH, dict.fromkeys(barred, LEAK), "old", list(reviewed), list(ahead))
        assert words in comparison.conclusion(METRICS, choice, [pair("a", "old", -3)], {})

    @pytest.mark.parametrize(
        ("models", "barred", "reasons"),
        [
            ({"a": model(6), "b": model(8)}, {}, "The MAE of a is 25% below that of b."),
            ({"a": model(6), "b": model(12), "c": model(8)}, {}, "The MAE of a is 25% below that of the next best, c."),
            ({"a": model(6), "b": model(12), "c": model(8)}, {"c": LEAK}, "The MAE of a is 50% below that of b."),
            ({"a": model(-6), "b": model(8)}, {}, ""),
            (
                {"a": model(6, BIAS), "b": model(5, replace(BIAS, kind="slope", title="Another"), BIAS)},
                {"b": BIAS.ref},
                "But a still has 1 problem. Though lowest on MAE, b is not recommended: the model under-predicts.",
            ),
        ],
    )
    def test_the_reasons_give_the_margin_over_the_best_model_that_could_be_chosen(self, models, barred, reasons):
        leader = min(models, key=lambda name: models[name].metrics["mae"].value)
        assert comparison.reasons(METRICS, Choice("a", ["mae"], barred), [], {"mae": leader}, models) == reasons

    @pytest.mark.parametrize(
        ("found", "barred", "words"),
        [
            (pair("a", "b", 3, metric="wis"), "", "On WIS, b is better than a."),
            (pair("b", "a", -3, metric="wis"), "", "On WIS, b is better than a."),
            (pair("a", "b", 3, metric="wis"), "b", None),
            (pair("a", "b", -3, metric="wis"), "", None),
            (pair("a", "b", 0.5, metric="wis"), "", None),
            (pair("c", "b", 3, metric="wis"), "", None),
            (pair("a", "b", 3), "", None),
        ],
    )
    def test_better_quantiles_of_a_model_that_was_not_chosen_are_mentioned(self, found, barred, words):
        assert comparison._on_spreads(METRICS, Choice("a", ["mae"], dict.fromkeys(barred, LEAK)), [found]) == words

    @pytest.mark.parametrize(
        ("gaps", "words"),
        [
            ((-5, 3), "a is better than the next best, c, by $3.00 (corrected 95% interval $2.00 to $4.00)."),
            ((-3, 5), "a is better than the next best, b, by $3.00 (corrected 95% interval $2.00 to $4.00)."),
            ((-5, 0.5), "a is better than b, but cannot be told from c."),
            ((0, 0.5), "a scores lowest, but its lead over b and c is within noise."),
            ((0, 0), "the scores are the same."),
        ],
    )
    def test_the_summary_of_one_metric(self, gaps, words):
        pairs = [pair("a", "b", gaps[0]), pair("c", "a", gaps[1]), pair("b", "c", 0), pair("a", "b", -9, metric="rmse")]
        assert comparison.summary(METRICS, pairs, {"mae": "a"}, "$") == f"On MAE, {words}"

    def test_the_summary_of_two_models_or_of_none(self):
        assert comparison.summary(METRICS, [pair("a", "b", -3)], {"mae": "a"}, None).endswith(
            "than b by 3.00 (95% interval 2.00 to 4.00)."
        )
        assert "no difference in MAE is" in comparison.summary(METRICS, [pair("a", "b", -0.5)], {"mae": "a"}, None)
        assert "cannot be compared" in comparison.summary(METRICS, [], {}, None)

    @pytest.mark.parametrize(
        ("zeros", "barred", "ending"),
        [
            (True, {}, "rewards predicting too low, so trust RMSE."),
            (False, {"a": BIAS.ref}, "hides the bias of a, so trust RMSE."),
            (False, {"a": LEAK}, "Until the fault of a is explained, trust RMSE and prefer b."),
            (False, {}, "several small ones, trust RMSE and prefer b."),
            (False, {"b": LEAK}, "See rows 4 and 9."),
            (False, {"a": LEAK, "b": LEAK}, "See rows 4 and 9."),
        ],
    )
    @pytest.mark.parametrize("models", [2, 3])
    def test_where_mae_and_rmse_disagree(self, models, zeros, barred, ending):
        text = comparison.disagreement(Flip("a", "b", "rmse", zeros, 2, [4, 9]), models, barred)
        assert text.endswith(ending) and "RMSE is within noise" in text and ("one pair" in text) == (models == 3)


def review(*checks, names=("new",), **provenance):
    usual = {"settings": Settings(), "values_sha256": "a", "date": "2024-02-01", "versions": {"regreport": "1"}}
    models = dict.fromkeys(names, model(1, *checks))
    return SimpleNamespace(
        models=models, describe=METRICS.get, provenance=SimpleNamespace(**usual | provenance), abridged_to=None
    )


def change(before, now, reach=1.0, metric="mae"):
    gap = now - before
    return MetricChange("new", metric, before, now, gap, reach and gap - reach, reach and gap + reach)


class TestChanges:
    @staticmethod
    def summary(found, now=None, trends=None, findings=(), settings=()):
        since = SimpleNamespace(date="2024-01-01")
        given = SimpleNamespace(
            previous=since, trends=trends or {"new": found.trend}, findings=findings, settings=settings
        )
        return changes.summary(given, {"new": found}, now or review())

    @pytest.mark.parametrize(
        ("trend", "cited", "with_target", "ending"),
        [
            ("worse", change(5, 8), False, "got worse: MAE rose from 5.00 to 8.00."),
            ("better", change(5.003, 5.0, 1e-4), False, "got better: MAE fell from 5.003 to 5.00."),
            ("unclear", change(5, 8), True, "rose from 5.00 to 8.00, though the actuals grew too."),
            ("unclear", change(8, 5), True, "fell from 8.00 to 5.00, but the actuals shrank too."),
            ("unclear", change(5, 5.0001), False, "MAE stayed at about 5.00."),
            ("unclear", change(5, 5.5), False, "went from 5.00 to 5.50, which is within noise."),
            ("unclear", change(5, 8, None), False, "with no interval to judge that by."),
            ("unclear", change(8, 5), False, "which could be chance among 3 measures."),
        ],
    )
    def test_a_trend_has_its_evidence(self, trend, cited, with_target, ending):
        assert self.summary(TrendEvidence(trend, [cited], 3, with_target)).endswith(ending)

    def test_several_models_are_grouped_by_their_trends(self):
        trends = {"a": "better", "b": "worse", "c": "better"}
        assert self.summary(None, review(names="abc"), trends).endswith("2024-01-01, b got worse; a and c got better.")

    @pytest.mark.parametrize(
        ("how", "before", "echo_of", "ending"),
        [
            ("new", None, None, "8.00. 1 problem is new."),
            ("continuing", "caution", None, "8.00. 1 problem is new."),
            ("continuing", "problem", None, "8.00."),
            ("new", None, LEAK, "8.00."),
            ("reversed", "problem", None, "8.00. A bias has changed sign."),
        ],
    )
    def test_only_a_problem_in_its_own_right_is_counted_as_new(self, how, before, echo_of, ending):
        found, findings = (
            TrendEvidence("worse", [change(5, 8)], 1, False),
            [FindingChange("new", "bias", None, how, before, "problem", "")],
        )
        now = review(replace(BIAS, echo_of=echo_of))
        assert self.summary(found, now, findings=findings, settings=[SettingChange("title", 1, 2, False)]).endswith(
            ending
        )
        assert self.summary(found, settings=[SettingChange("weight", 1, 2, True)]).endswith("the setting weight.")

    def test_a_difference_is_signed_and_between_percentages_is_in_points(self):
        assert changes.difference(change(5, 5.5), MAE, "$") == ("+$0.500", "-$0.500 to +$1.50")
        assert changes.difference(change(8, 5, None), METRICS["wape"], "$") == ("-3.00 points", "")

    @pytest.mark.parametrize(
        ("before", "former", "words"),
        [
            (review(values_sha256="b"), {"new": "new"}, []),
            (review(names=["old"], values_sha256="b"), {"new": "old"}, ["set against the earlier review's old"]),
            (
                review(names=["old"], values_sha256="b"),
                {},
                ["Not in the earlier review: new", "Only in the earlier review: old"],
            ),
            (
                review(date="2024-03-01", versions={}),
                {"new": "new"},
                ["very same values", "dated after", "Another version"],
            ),
        ],
    )
    def test_what_spoils_the_comparison_is_noted(self, before, former, words):
        notes = changes.notes(before, review(), former)
        assert all(word in note for word, note in zip(words, notes, strict=True))

    def test_shifts_in_the_population(self):
        found = SimpleNamespace(psi=dict.fromkeys("abc", 0.1), shifted=["a"], slightly_shifted=["b"])
        assert changes.stability(found) == "The population has shifted in a. There is a small but clear shift in b."
        assert [changes.shift(found, name) for name in "abc"] == [
            "clear, and it matters",
            "clear, but small",
            "could be chance",
        ]
        assert "No shift is clear in the 3" in changes.stability(
            SimpleNamespace(psi=found.psi, shifted=[], slightly_shifted=[])
        )
        assert "too little" in changes.stability(SimpleNamespace(psi={}))


class TestRequirements:
    @pytest.mark.parametrize(("met", "shown"), [(True, "is shown"), (False, "is not shown")])
    @pytest.mark.parametrize(("metric", "side"), [("mae", "below"), ("r2", "above")])
    def test_against_another_model(self, met, shown, metric, side):
        plain, beyond = (
            requirements.against(METRICS[metric], pair("a", "b", -3), 5, 8, m, None, met=met) for m in (0, 0.1)
        )
        assert plain.endswith(
            f"for b. The paired difference is -3.00 (95% interval -4.00 to -2.00), which {shown} to be {side} 0."
        )
        assert "is 5.00, against 8.00 for b. Beyond the margin of 10%, the paired" in beyond

    def test_against_the_last_review(self):
        def text(margin, met):
            return requirements.since_last(MAE, change(5, 8), Metric(2, -1, 4), margin, None, met=met)

        assert text(0, False).endswith("It is not shown to be better: the change has a 95% interval of -1.00 to +4.00.")
        assert "8.00, against 5.00 in the last review. It is shown to be at most 10% worse: the change beyond" in text(
            0.1, True
        )

    @pytest.mark.parametrize("count", [3, 4])
    def test_the_three_worst_levels_are_cited(self, count):
        cited = [(SimpleNamespace(label=label, rows=30), "Off.") for label in "abcd"[:count]]
        text = requirements.in_levels("town", cited, 9)
        assert text.startswith(f"In {count} of 9 levels") and text.endswith("“c” (30 rows): Off.")
        assert ("The worst:" in text) == (count == 4)

    def test_what_was_left_out_is_said(self):
        assert requirements.in_every_level("town", 4, 4, 20) == "Met in every level of town (4)."
        assert requirements.in_every_level("town", 3, 4, 20).endswith("at least 20 rows (3 of 4).")
        assert requirements.lost_levels("town", 1, ["a"]).endswith("1 level of town: “a”.")
        assert requirements.lost_levels("town", 2, []).endswith("2 levels of town.")
        assert "of the rows" in requirements.unscored(0.2, "rows") and "weight" in requirements.unscored(0.2, "weight")
        found = [requirements.unavailable(MAE, metric) for metric in (None, Metric(None, note="Why."), Metric(1))]
        assert "not computed" in found[0] and found[1:] == ["MAE: Why.", "MAE has no interval here."]

    def test_of_the_cautions_only_unexamined_columns_are_named(self):
        checks = [
            Check(kind, None, status, "", title=kind)
            for kind, status in [("funnel", "caution"), ("unexamined", "caution"), ("unexamined", "minor")]
        ]
        assert requirements.no_fault(checks, ruled_out=False) == "No problem in 3 checks, and 2 cautions. unexamined."
