"""Each rule of --aggregate-only, on figures that are written down."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from made_up import a_model

from regreport.audit import privacy
from regreport.schema.checks import ROUNDED, WITHHELD, Metric, Place
from regreport.schema.conclusions import Misleading
from regreport.schema.findings import Finding
from regreport.schema.predictions import Labels
from regreport.schema.results import (
    Comparison,
    Distribution,
    Fan,
    IntervalScore,
    Level,
    Profile,
    QuantileScore,
    Range,
    Ranking,
    RatioBand,
    Totals,
    Win,
)
from regreport.settings.declared import Settings
from regreport.stats.groups import Groups

PRIVATE, WEIGHTED = Settings(aggregate_only=True), Settings(aggregate_only=True, weight="w")
X, SHORT = -1.23456, -1.23
EXACT, CUT, GONE = Metric(X, X, X), Metric(SHORT, SHORT, SHORT, ROUNDED), Metric(None, note=WITHHELD)


@pytest.mark.parametrize(
    ("weights", "least", "dominated"),
    [([2, 2, 2], 10, False), ([2, 2, 2.1], 10, True), ([9, 1], 1, False), ([], 10, False), ([58, *[1] * 42], 10, True)],
)
def test_a_group_of_fewer_than_three_effective_rows_is_dominated(weights, least, dominated):
    weights = np.array([weights], dtype=float)
    assert privacy.dominated(weights.sum(1), (weights**2).sum(1), least).tolist() == [dominated]


@pytest.mark.parametrize(
    ("bands", "merged"),
    [
        ([[2] * 9, [3], [1] * 9], [(0, 2), (2, 3)]),
        ([[1] * 9, [3], [2] * 9], [(0, 1), (1, 3)]),
        ([[3], [1] * 9, [2] * 9], [(0, 2), (2, 3)]),
        ([[2] * 9, [1] * 9, [3]], [(0, 1), (1, 3)]),
        ([[2] * 9, [1] * 9, [999]], []),
    ],
)
def test_a_dominated_band_joins_its_heavier_neighbour(bands, merged):
    bins = SimpleNamespace(codes=np.repeat(range(3), list(map(len, bands))), count=3)
    assert privacy.publishable([(0, 1), (1, 2), (2, 3)], bins, Groups.of(np.concatenate(bands) / 1), 10) == merged


@pytest.mark.parametrize(
    ("rows", "kept", "largest"),
    [([10, 30, 20], "abc", 0), ([6, 30, 4], "b", 6), ([30, 9, 20], "a", 20), ([20, 5, 30, 4, 11], "ac", 11)],
)
def test_the_smallest_levels_are_pooled_until_the_pool_has_ten_rows(rows, kept, largest):
    names = list("abcde"[: len(rows)])
    found = privacy.pool_small(Labels(np.arange(len(rows)), names), np.array(rows))
    assert [found.names[code] for code in found.codes] == [n if n in kept else privacy.POOLED_LABEL for n in names]
    assert (found.largest_pooled, found.pooled) == (largest, len(kept) if largest else None)


@pytest.mark.parametrize(
    ("sizes", "gross", "aside"),
    [
        ([50, 50], [1, 0], [11, 0]),
        ([50, 50], [10, 9], [10, 19]),
        ([4, 96], [1, 0], [4, 10]),
        ([11, 11], [1, 0], [11, 0]),
        ([11, 10], [1, 0], [0, 0]),
    ],
)
def test_ten_more_rows_go_with_a_few_gross_errors_unless_that_is_over_half(sizes, gross, aside):
    codes = np.repeat([0, 1], sizes)
    marked = np.concatenate([np.arange(size) < count for size, count in zip(sizes, gross, strict=True)])
    found = privacy.with_cover(marked, [Labels(codes, ["a", "b"])], np.arange(len(codes), dtype=np.uint64), PRIVATE)
    assert np.bincount(codes, found).tolist() == aside and (found[marked].all() or not found.any())


@pytest.mark.parametrize(
    ("how", "rows", "shown"),
    [("shown", [0, 10], EXACT), ("shown", [50, 9], GONE), ("rounded", None, CUT), ("withheld", None, GONE)],
)
def test_a_metric_on_a_few_rows_of_any_group_is_withheld_in_all(how, rows, shown):
    assert privacy.redact_metric([EXACT, EXACT], how, rows and np.array(rows)) == [shown, shown]


def test_a_dominated_metric_keeps_its_own_note_and_gets_the_reason_once():
    given = {"plain": CUT, "noted": replace(EXACT, note="Mine."), "undefined": Metric(None, note="None.")}
    found, reason = privacy.redact_dominated(given, of_all_rows=True), privacy.FEW_HOLD_THE_WEIGHT
    assert list(found.values()) == [replace(CUT, note=reason), replace(CUT, note=f"Mine. {reason}"), given["undefined"]]
    assert privacy.redact_dominated(found, of_all_rows=True) == found
    assert [privacy.is_withheld(m) for m in ({"a": GONE}, {"a": GONE, "b": CUT}, {})] == [True, False, False]


@pytest.mark.parametrize(
    ("settings", "rows", "mean", "share", "shift", "effect"),
    [
        (Settings(weight="w"), 9, EXACT, X, EXACT, X),
        (PRIVATE, 10, EXACT, X, CUT, X),
        (PRIVATE, 9, GONE, None, GONE, X),
        (WEIGHTED, 10, CUT, SHORT, CUT, SHORT),
    ],
)
def test_the_figures_of_a_finding(settings, rows, mean, share, shift, effect):
    place = Place([], rows, EXACT, "over", EXACT, X, X, EXACT)
    found = privacy.redact_finding(
        Finding("bias", None, None, "problem", effect=X, effect_high=X, places=[place]), settings
    )
    assert found.places == [Place([], rows, mean, "over", mean, share, share, shift)]
    assert (found.effect, found.effect_high) == (effect, effect)


def test_an_effect_of_medians_has_at_most_three_digits_and_three_decimals():
    found = privacy.with_rounded_effect(Finding("bias", None, None, "problem", effect=0.012345, effect_high=12.345))
    assert (found.effect, found.effect_high) == (0.012, 12.3)


@pytest.mark.parametrize(("rows", "shown"), [(0, True), (1, False), (9, False), (10, True)])
def test_nothing_is_said_of_a_few_rows(rows, shown):
    (item,) = privacy.redact_misleading([Misleading("mape", "near zero", rows, 0.5)], PRIVATE)
    assert (item.share is not None, privacy.may_show_untrimmed(rows, PRIVATE)) == (shown, shown)


def figures(value, ratio, quantile):
    """Every part of a model that can hold one row's value."""
    totals = Totals(value, value, value)
    medians, sums = RatioBand("", 50, X, {}, ratio), RatioBand("", 50, X, {}, EXACT, totals)
    return a_model(
        profiles=[Profile("x", "feature", False, [], None, Fan(0.05, [X], [[value], [0.0]]))],
        distribution=Distribution([], [], 0, [], [quantile], value, value, ""),
        ranges=[Range("", X, value, value, 50, 50, EXACT)],
        value_bands=[medians],
        lift=[sums],
        feature_bands={"x": [medians, sums]},
        segments={"s": [Level("a", 50, {"mae": EXACT}, totals=totals)]},
    )


@pytest.mark.parametrize(("settings", "quantile"), [(PRIVATE, X), (WEIGHTED, SHORT)])
def test_a_models_quantiles_medians_and_totals_are_rounded(settings, quantile):
    assert privacy.redact_model(figures(X, EXACT, X), settings) == figures(SHORT, CUT, quantile)


@pytest.mark.parametrize("rows", [9, 10])
def test_a_small_sample_and_the_metrics_without_a_few_gross_errors_are_left_out(rows):
    model = a_model(samples=[Level("train", rows, {})], gross_rows=rows, without_gross={"mae": EXACT})
    found = privacy.redact_model(model, PRIVATE)
    assert len(found.samples) == len(found.without_gross) == (rows == 10)


def test_where_a_few_rows_dominate_all_every_figure_of_the_whole_is_rounded():
    def whole(value):
        quantiles = [QuantileScore(0.9, value, 0.5, None, None), QuantileScore(0.99, None, 1, None, None)]
        scores = {"quantiles": quantiles, "intervals": [IntervalScore(0.9, value, 0.5, None, None)]}
        metrics = privacy.redact_dominated({"mae": EXACT}, of_all_rows=True)
        return a_model(metrics=metrics, totals=Totals(value, value), **scores)

    assert privacy.redact_model(whole(X), WEIGHTED) == whole(SHORT)
    pairs = [Comparison("a", "b", metric, X, X, None, X, X, None) for metric in ("mae", "median_ae")]
    cut = [replace(pair, difference=SHORT, low=SHORT) for pair in pairs]
    assert privacy.redact_comparisons(pairs, [a_model()], ["median_ae"]) == [pairs[0], cut[1]]
    assert privacy.redact_comparisons(pairs, [a_model(), whole(X)], []) == cut
    assert [len(privacy.warnings_on(models)) for models in ([a_model()], [a_model(), whole(X)])] == [0, 1]


def test_the_totals_of_a_ranking_are_rounded():
    def ranking(value):
        totals = Totals(value, value)
        return Ranking("", [], [Win(None, "", 50, {}, None, {}, totals)], [RatioBand("", 50, X, {}, EXACT, totals)])

    assert [privacy.redact_ranking(ranking(X), settings) for settings in (PRIVATE, Settings())] == [
        ranking(SHORT),
        ranking(X),
    ]
