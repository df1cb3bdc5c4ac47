"""Who leads, whom to choose and why MAE and RMSE disagree, for comparisons that are written out."""

from dataclasses import replace

import numpy as np
import pytest
from written_results import BLANK

from regreport.compute.choice import choose, find_flips, find_leaders
from regreport.compute.plan import plan_for
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.criteria import Criteria, Metrics
from regreport.metrics.definition import loss
from regreport.schema.checks import Check, CheckRef, Metric
from regreport.schema.conclusions import Flip
from regreport.schema.predictions import Forecast, Predictions
from regreport.schema.results import Comparison
from regreport.settings.declared import Settings

PROPERTIES = {
    "narrow": {"needs": "interval", "level": 0.5},
    "wide": {"needs": "interval", "level": 0.9},
    "mae": {"best_constant": "median"},
    "rmse": {"best_constant": "mean"},
    "crps": {"needs": "distribution", "decides": True},
    "mase": {"scale_free": True},
    "scaled_crps": {"needs": "distribution", "decides": True, "scale_free": True},
    "cost": {},
    "misleading": {"misleading": True},
    "no_leader": {"has_leader": False},
}
METRICS = Metrics.of(loss(name, name, "number", "", abs, **own) for name, own in PROPERTIES.items())
CHECKS = plan_for(Settings()).checks
LEAK = Check("leakage", None, "problem", "")
ERRORS = {"a": [0, 5, 0, -6, 0, 0, 0, 0], "b": [2, -2, 2, 2, 2, 2, 2, 2], "c": [2] * 8}


def rows(declared=None, baseline=None, actual=1.0, errors=None):
    forecasts = [Forecast(name, "mean", actual - np.array(own)) for name, own in (errors or {"a": [0] * 10}).items()]
    count = len(forecasts[0].centre)
    data = Predictions(np.full(count, actual), forecasts, np.ones(count), np.arange(count) + 11)
    return ComparedRows(data, None, Criteria(Settings(baseline=baseline), METRICS, loss_rule=lambda *_: declared), 1.0)


def compared(text):
    """In "mae a<b, rmse a~b", a beats b on MAE, and its lower RMSE is within noise."""
    pairs = [item.split() for item in text.split(", ")]
    return [
        Comparison(a, b, metric, 1 if sign == ">" else -1, None, None, None, None, {"<": a, ">": b}.get(sign))
        for metric, (a, sign, b) in pairs
    ]


def models(names, checks=None):
    metrics = dict.fromkeys(METRICS, Metric(1))
    return {name: replace(BLANK, metrics=metrics, checks=(checks or {}).get(name, [])) for name in names}


class TestLeaders:
    def test_the_loss_comes_first_and_the_interval_scores_last_widest_first(self):
        pairs = compared(", ".join(f"{metric} a<b" for metric in METRICS))
        order = ["cost", "scaled_crps", "mase", "crps", "mae", "rmse", "wide", "narrow"]
        assert list(find_leaders(pairs, models("ab"), rows("cost"))) == order

    @pytest.mark.parametrize(
        ("scores", "text", "leader"), [((3, 2), "mae a<b", "b"), ((2, 2), "mae a>b", "b"), ((2, 2), "mae b<a", "b")]
    )
    def test_the_lowest_score_of_those_compared_leads_and_the_difference_settles_a_tie(self, scores, text, leader):
        given = {
            name: replace(BLANK, metrics={"mae": Metric(mae)}) for name, mae in zip("abc", (*scores, 1), strict=True)
        }
        assert find_leaders(compared(text), given, rows("cost")) == {"mae": leader}


class TestChoice:
    @pytest.mark.parametrize(
        ("text", "options", "chosen", "metrics"),
        [
            ("mae a>b, rmse a~b", {}, "b", ["mae"]),
            ("mae a>b, rmse a<b", {}, None, ["mae", "rmse"]),
            ("mae a~b, rmse a~b", {}, None, ["mae", "rmse"]),
            ("mae a>b, rmse a<b", {"actual": 0.0}, "a", ["rmse"]),
            ("mae a>b, rmse a<b", {"actual": 0.0, "declared": "mae"}, "b", ["mae"]),
            ("mae a>b, mase a<b", {}, "a", ["mase"]),
            ("mae a~b, wide a>b", {}, "b", ["wide"]),
            ("mase a<b, wide a>b", {}, "a", ["mase"]),
            ("mase a~b, mae a<b, wide a>b", {}, "b", ["wide"]),
            ("mae a<b, crps a>b", {}, "b", ["crps"]),
            ("mae a<b, crps a~b", {}, None, ["crps"]),
            ("mae a<b, crps a>b", {"declared": "mae"}, "a", ["mae"]),
            ("crps a>b, scaled_crps a<b", {}, "a", ["scaled_crps"]),
        ],
    )
    def test_of_two_models_the_deciding_metrics_choose(self, text, options, chosen, metrics):
        choice = choose(compared(text), models("ab"), rows(**options), CHECKS)
        assert (choice.model, choice.metrics) == (chosen, metrics)

    @pytest.mark.parametrize(
        ("text", "barred", "chosen", "metrics"),
        [
            ("mae a<b, mae a~c, mae b~c", "", None, ["mae"]),
            ("mae a<b, rmse a<c, crps b<c", "", "a", ["mae", "rmse"]),
            ("mae a<b, mae a>c, rmse a<c", "c", "a", ["mae"]),
            ("mae a<b, rmse a<c", "a", None, ["mae", "rmse"]),
            ("mae a<b, rmse a~c", "bc", "a", ["mae"]),
            ("mae a~b, mae a~c", "bc", None, ["mae"]),
        ],
    )
    def test_a_model_must_beat_every_rival_that_is_not_barred(self, text, barred, chosen, metrics):
        harmless = [
            replace(LEAK, status="inconclusive"),
            Check("slope", "a", "problem", ""),
            Check("bias", None, "problem", ""),
        ]
        checks = {name: [*harmless, LEAK] if name in barred else harmless for name in "abc"}
        choice = choose(compared(text), models("abc", checks), rows(), CHECKS)
        assert (choice.model, choice.metrics) == (chosen, metrics)
        assert choice.barred == dict.fromkeys(barred, CheckRef("leakage", None))

    @pytest.mark.parametrize(
        ("statuses", "leaks", "chosen"),
        [
            ({"a": "pass"}, "", "a"),
            ({"a": "pass"}, "a", None),
            ({"a": "inconclusive"}, "", None),
            ({"a": "problem"}, "", "z"),
            ({"a": "problem"}, "z", None),
            ({"a": "pass", "b": "pass"}, "", "b"),
            ({"a": "pass", "b": "inconclusive"}, "", None),
            ({"a": "problem", "b": "inconclusive"}, "", None),
        ],
    )
    def test_only_its_own_check_says_whether_a_model_beats_the_baseline(self, statuses, leaks, chosen):
        checks = {name: [Check("baseline", None, status, "")] for name, status in statuses.items()} | {"z": []}
        checks = {name: own + [LEAK] * (name in leaks) for name, own in checks.items()}
        pairs = compared("rmse a>z, mae a>b, rmse b>z" if "b" in statuses else "rmse a>z")
        choice = choose(pairs, models(checks, checks), rows(baseline="z"), CHECKS)
        assert (choice.model, choice.metrics) == (chosen, ["mae" if "b" in statuses else "rmse"])
        assert (choice.reviewed, choice.ahead) == (
            list(statuses),
            [name for name in statuses if statuses[name] == "pass"],
        )


class TestFlips:
    @pytest.mark.parametrize(
        ("text", "within_noise"),
        [("mae a<b, rmse a>b", None), ("mae b>a, rmse b~a", "rmse"), ("mae a~b, rmse a>b", "mae")],
    )
    def test_the_fewest_rows_without_which_they_would_agree_are_named(self, text, within_noise):
        """Of a's excess of 29 in squared error, one row carries 32."""
        assert find_flips(compared(text), models("ab"), rows(errors=ERRORS)) == [
            Flip("a", "b", within_noise, False, 1, [14])
        ]

    def test_rows_count_by_their_weight(self):
        given = rows(errors=ERRORS)
        given = replace(given, data=replace(given.data, weight=np.array([1, 2, 1, 1, 1, 1, 1, 1])))
        assert find_flips(compared("mae a<b, rmse a>b"), models("ab"), given)[0].examples == [12, 14]

    @pytest.mark.parametrize(
        ("text", "declared"),
        [
            ("mae a<b, rmse a<b", None),
            ("mae a<b, rmse a>b", "cost"),
            ("mae a<b, rmse a>b, mase a<b", None),
            ("mae a<b, rmse a>b, crps a<b", None),
        ],
    )
    def test_there_is_none_if_they_agree_or_another_metric_decides(self, text, declared):
        assert find_flips(compared(text), models("ab"), rows(declared, errors=ERRORS)) == []

    def test_one_difference_must_be_beyond_noise_and_the_best_pair_comes_first(self):
        pairs, given = (
            compared("mae a<b, rmse a>b, mae a<c, rmse a>c"),
            models("ac") | {"b": replace(BLANK, metrics={"mae": Metric(9)})},
        )
        assert [flip.steady for flip in find_flips(pairs, given, rows(errors=ERRORS))] == ["c", "b"]
        assert find_flips([replace(pair, better=None) for pair in pairs], given, rows(errors=ERRORS)) == []
