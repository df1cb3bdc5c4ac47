"""A back-test series by series, on tables small enough to score by hand; and its words and figures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from domain_cases import compared_of
from domain_tables import ROLES, panel, scaled_scores
from drawing import drawn, points
from phrasing import context
from pytest import approx
from scipy import stats
from written_results import result_of

import regreport
from regreport.checks.mean.segments import LevelsOff
from regreport.domains.backtest import by_series, figures, wording
from regreport.domains.backtest.design import BacktestDesign
from regreport.domains.backtest.pages import BacktestPages
from regreport.domains.backtest.summary import summarise
from regreport.metrics.baseline import Baseline, BySeries
from regreport.render.figures.planned import Subject
from regreport.schema.backtest import BacktestSummary, Path, SeriesScore, SeriesStanding
from regreport.schema.checks import Check, Metric
from regreport.schema.findings import Finding
from regreport.schema.predictions import Forecast
from regreport.schema.results import Level
from regreport.stats.groups import Groups
from regreport.stats.units import Periods
from regreport.wording.context import Message


def flat(sizes=(10, 20, 40), steps=4, **errors):
    """Series about these sizes, forecast from one cutoff. Each model is given by its error in each series."""
    table = pd.DataFrame({"store": np.repeat(list("pqrstu")[: len(sizes)], steps), "origin": 0})
    table["due"] = np.tile(np.arange(steps) + 1, len(sizes))
    table["actual"] = np.repeat(sizes, steps) * (1 + 0.5 * (-1.0) ** table.due)
    return table.assign(**{name: table.actual - np.repeat(own, steps) for name, own in errors.items()})


def test_ties_share_a_series_and_only_a_lower_score_is_ahead_of_the_baseline():
    table = flat(a=[1, -4, 2], b=[-1, 2, 8], old=[5, 4, -1])
    found = summarise(compared_of(table, predicted=["a", "b"], baseline="old", **ROLES))
    assert (found.series, found.cutoffs, found.horizons, found.measure) == (3, 1, [1, 2, 3, 4], "series_wape")
    standings = {name: (own.won, own.ahead, own.median) for name, own in found.models.items()}
    assert standings == {"a": approx((1 / 6, 1 / 3, 10)), "b": approx((1 / 2, 2 / 3, 10)), "old": (1 / 3, None, 20)}
    worst = [(score.label, score.rows, score.score, score.baseline, score.bias) for score in found.models["a"].worst]
    assert worst == [approx(row) for row in [("q", 4, 20, 20, -4), ("p", 4, 10, 50, 1), ("r", 4, 5, 2.5, 2)]]


def test_among_zeros_a_series_is_scored_by_its_weighted_rmse_over_its_size(rng):
    table = flat((1, 1, 1), 10).assign(actual=np.tile([0, 0, 0, 0, 0, 0, 0, 3, -2, 9], 3), w=rng.uniform(1, 4, 30))
    table["a"] = rng.normal(size=30)
    found = summarise(compared_of(table, predicted="a", weight="w", **ROLES))
    errors = table.actual - table.a
    sums = pd.DataFrame({"w": 1, "e": errors, "e2": errors**2, "y2": table.actual**2}).mul(table.w, axis=0)
    sums = sums.groupby(table.store).sum()
    worst = sorted(found.models["a"].worst, key=lambda score: score.label)
    assert found.measure == "series_nrmse" and (found.models["a"].won, found.models["a"].ahead) == (None, None)
    assert [score.score for score in worst] == approx((100 * (sums.e2 / sums.y2) ** 0.5).tolist())
    assert [score.bias for score in worst] == approx((sums.e / sums.w).tolist())


def test_a_naive_forecast_that_is_known_only_in_part_is_compared_there_and_not_quoted():
    table, _ = panel(stores=3, cutoffs=6, steps=1)
    found = summarise(compared_of(table, predicted="best", **ROLES))
    later = table[table.origin > 30]
    own, naive = ((later.actual - later[name]).abs().groupby(later.store).mean() for name in ("best", "naive"))
    assert found.models["best"].ahead == approx((own < naive).mean()) and found.naive == {}
    assert [score.baseline for score in found.models["best"].worst] == [None] * 3


def test_a_known_naive_forecast_has_its_scores_overall_and_by_horizon():
    table, history = panel(stores=2, cutoffs=3, steps=2)
    found = summarise(compared_of(table, predicted="best", history=history, loss="mae", **ROLES))
    errors = (table.actual - table.naive).abs()
    assert (found.measure, found.naive["mae"].value, found.naive["mae"].low) == ("mae", approx(errors.mean()), None)
    by_horizon = errors.groupby((table.due - table.origin).astype(str)).mean().to_dict()
    assert {steps: metric.value for steps, metric in found.naive_by_horizon.items()} == approx(by_horizon)


@pytest.mark.parametrize(
    ("options", "steps", "measure"),
    [
        ({"predicted": "a"}, 3, "mae"),
        ({"quantiles": {0.1: "low", 0.9: "a"}}, 4, "scaled_wis"),
        ({"quantiles": {0.1: "low", 0.5: "a"}}, 3, "wis"),
        ({"predicted": "a", "quantiles": {0.1: "low"}}, 4, "series_wape"),
        ({"predicted": "a", "sd": "sd"}, 3, "crps"),
        ({"predicted": ["a", "low"], "sd": {"a": "sd"}}, 3, "mae"),
        ({"draws": np.arange(36.0).reshape(9, 4)}, 3, "fair_crps"),
    ],
)
def test_series_are_ranked_on_what_all_models_state_and_scaled_if_they_have_four_rows(options, steps, measure):
    table = flat(steps=steps, a=[1, 2, 3], low=[5, 6, 7]).assign(sd=2.0)
    assert summarise(compared_of(table, **options, **ROLES)).measure == measure


@pytest.mark.parametrize(
    ("others", "worst", "far"),
    [
        ([1, 1, 1, 1], 3.1, True),
        ([1, 1, 1, 1], 2.9, False),
        ([1, 2, 3, 4], 33, True),  # the quartiles are 2 and 4, so the fence is 4 · 2³
        ([1, 2, 3, 4], 31, False),
        ([0, np.nan, 1, 1, 1], 99, False),
    ],
)
def test_a_series_is_far_off_beyond_tukeys_fence_and_three_times_the_median(others, worst, far):
    assert by_series._far_off(np.array([*others, worst])).tolist() == [False] * len(others) + [far]


@pytest.mark.parametrize(("steps", "lines"), [(1, 1), (2, 8)])
def test_a_long_series_is_drawn_over_its_latest_times_from_a_few_cutoffs(steps, lines):
    table = panel(stores=1, cutoffs=230, steps=steps)[0][::-1]
    path = summarise(compared_of(table, predicted="best", **ROLES)).models["best"].worst[0].path
    last = table.due.max()
    assert path.times == list(range(last - 199, last + 1)) and len(set(path.cutoffs)) == lines
    assert path.actuals == approx(table.groupby("due").actual.first()[-200:].tolist())
    assert (path.forecast_times[0], path.forecast_times[-1]) == (last - 199, last)


def test_only_the_four_worst_of_the_five_named_series_are_drawn():
    found = summarise(compared_of(flat([9] * 6, a=[1, 2, 3, 4, 5, 6]), predicted="a", **ROLES))
    assert [(score.label, bool(score.path)) for score in found.models["a"].worst] == [
        *((label, True) for label in "utsr"),
        ("q", False),
    ]


def test_a_series_of_zeros_has_no_size_and_is_counted():
    compared = compared_of(flat((10, 0, 40), a=[1, 7, -8]), predicted="a", **ROLES)
    rows, metric = compared.rows(compared.data.forecasts[0]), compared.criteria.metrics["series_wape"]
    (found,) = metric.score(rows).metrics()
    assert found.value == approx(15) and found.note == "Without 1 of the 3 series, for having no actual but 0."
    assert metric.series_left_out == approx(1 / 3)
    levels = metric.score(rows.by(rows.baseline.series, 3)).metrics()
    assert [(level.value, level.note) for level in levels[:2]] == [
        (approx(10), None),
        (None, "Undefined: no series has a scale here."),
    ]


def test_each_series_weighs_its_mean_weight_in_each_group_whatever_its_rows():
    series, weight = np.array([0, 0, 0, 1, 1, 2]), np.array([1.0, 3, 5, 2, 7, 1])
    naive = Forecast("", "mean", np.array([1, 1, 1, np.nan, np.nan, 1]))
    baseline = Baseline(naive, series, np.array([2, 4, np.nan]), np.array([3, 5, np.nan]))
    found = BySeries.of(baseline, Groups.of(weight, codes=np.array([0, 0, 1, 0, 1, 1]), count=2))
    assert found.groups.weight / found.groups.weight[2] * 5 == approx([1 / 2, 3 / 2, 5, 2, 7, 0])
    assert found.scaled(np.full(6, 900.0), root=False).tolist() == [450] * 3 + [225] * 2 + [0]
    assert found.scaled(np.full(6, 900.0), root=True).tolist() == [100] * 3 + [36] * 2 + [0]
    assert baseline.series_left_out() == approx(2 / 3)


@pytest.mark.parametrize(
    ("actual", "options", "skill", "note"),
    [
        ([1, 3, 7, 5], {}, 1 - 3 / 8, "On the rows whose naive"),
        ([1, 3, 7, 5], {"loss": "rmse"}, 1 - (3 / 24) ** 0.5, "On the rows whose naive"),
        ([0] * 19 + [4], {}, 1 - (19 / 16) ** 0.5, "On RMSE, since most actuals are 0. On the rows"),
        ([2, 2, 2, 2], {}, None, "Undefined: the baseline makes no error"),
        ([0, 3, 7, 5], {"metrics": {"m": "1 / predicted"}, "loss": "m"}, None, "Undefined: the naive forecast has no"),
    ],
)
def test_skill_is_against_the_last_actual_where_that_is_known(actual, options, skill, note):
    table = pd.DataFrame({"store": "p", "actual": actual}).assign(origin=lambda t: t.index, due=lambda t: t.index + 1)
    compared = compared_of(table.assign(predicted=table.actual + 1), **options, **ROLES)
    (found,) = compared.criteria.metrics["skill"].score(compared.rows(compared.data.forecasts[0])).metrics()
    assert found.value == approx(skill) and found.note.startswith(note)


SUMMARY = BacktestSummary(3, 2, [1, 2], False, "mae", {}, {}, {})


def pages_of(models, /, settings=None, loss=None, **summary):
    return BacktestPages(result_of(models, settings=settings, loss=loss, backtest=replace(SUMMARY, **summary)))


@pytest.mark.parametrize(
    ("summary", "says"),
    [
        ({}, "3 series, forecast from 2 cutoffs, 1 to 2 steps ahead."),
        ({"cutoffs": None, "horizons": [1]}, "3 series, 1 step ahead."),
        ({"cutoffs": None, "horizons": []}, "3 series; how far ahead is not given."),
    ],
)
def test_the_design_is_told(summary, says):
    assert pages_of({"a": {}}, **summary).facts()["Back-test"] == says


@pytest.mark.parametrize(
    ("statuses", "options", "ending"),
    [
        (["skipped", "pass"], {"loss": "rmse"}, "The naive forecast: the previous actual."),
        (["skipped"], {}, "actual. No model could be set against it. Why."),
        ([], {"loss": "mae"}, "actual. If it cannot be scored on MAE, the check takes a constant."),
        ([], {"loss": "mae", "horizons": []}, "on MAE. Skill is against the naive forecast: the previous actual."),
        ([], {"settings": {"baseline": "a"}}, "left out of the outcome and of this summary."),
    ],
)
def test_the_baseline_is_told(statuses, options, ending):
    checks = [Check("baseline", None, status, "Why.") for status in statuses] + [Check("bias", None, "pass", "")]
    assert pages_of({"a": {"checks": checks}}, **options).facts()["Baseline"].endswith(ending)


def standing(far_off, named):
    worst = [SeriesScore(label, 4, 9 - i, None, 0, i < far_off) for i, label in enumerate(named)]
    return SeriesStanding(None, None, 2, far_off, worst)


@pytest.mark.parametrize(
    ("far_off", "named", "caveat", "sentence"),
    [
        (
            1,
            "pq",
            "1 series is forecast far worse than the others: “p”.",
            "has a far higher MAE than the others: “p” (9",
        ),
        (4, "pqrs", "4 series are forecast far worse than the others, above all “p”.", "others, above all “p” (9"),
        (2, "", "2 series are forecast far worse than the others.", "2 series have a far higher MAE than the others."),
    ],
)
def test_series_that_are_far_off_are_counted_and_the_worst_named(far_off, named, caveat, sentence):
    pages = pages_of({"a": {}}, models={"a": standing(far_off, named)})
    text = wording.far_off(pages.standings["a"], pages.result.describe("mae"), pages.result.provenance.settings)
    assert pages.caveats() == [caveat] and sentence in text and text.count("“") == min(far_off, len(named), 3)
    several = pages_of({"a": {}, "b": {}}, models={"a": standing(0, "p"), "b": standing(far_off, named)})
    assert "the others by b" in several.caveats()[0]
    assert [len(own.worst) for own in several.abridge(several.result, ["b"]).backtest.models.values()] == [
        0,
        len(named),
    ]


@pytest.mark.parametrize(
    ("measure", "headline"),
    [
        ("mase", "mase rmsse skill mae bias"),
        ("mae", "mae rmsse skill mae rmse bias"),
        ("scaled_wis", "scaled_wis wis skill mae bias"),
        ("scaled_crps", "scaled_crps skill mae bias"),
    ],
)
def test_the_headline_starts_with_the_measure(measure, headline):
    pages = pages_of({"a": {}}, measure=measure)
    assert pages.headline() == headline.split()
    assert [pages.is_redundant(name) for name in ("r2", "scaled_mae", "rmse")] == [True, True, False]


def test_one_cutoff_and_a_few_are_remarked_on():
    assert ["one cutoff" in wording.on_overlap(cutoffs) for cutoffs in (1, 2)] == [True, False]
    assert ["only 3 cutoffs" in wording.on_cutoffs(3, allowed_for=enough) for enough in (False, True)] == [True, False]


@pytest.mark.parametrize(
    ("on", "role", "settings", "advice"),
    [
        ("store", "segment", {}, "Look in these series"),
        ("store", "gaps", {}, "Usual"),
        ("horizon", "segment", {"cutoff": "origin"}, "Look for a missing trend"),
        ("horizon", "segment", {}, "Usual"),
        ("town", "segment", {"cutoff": "origin"}, "Usual"),
    ],
)
def test_levels_that_are_series_or_horizons_get_their_own_advice(on, role, settings, advice):
    finding = Finding("segment", on, role, "problem", detail=LevelsOff(3, 1))
    given = context(settings={"series": ["store"], "time": "due", **settings})
    assert wording.segment(Message("", "", "Usual"), finding, given).advice.startswith(advice)


def by_horizon(steps, **metrics):
    levels = [
        Level(str(h), 9, {name: Metric(of(h), of(h) - 0.1, of(h) + 0.1) for name, of in metrics.items()}) for h in steps
    ]
    return {"segments": {"horizon": levels}}


@pytest.mark.parametrize(("horizons", "marks", "ticks"), [(7, 7, 7), (8, 8, 4), (30, 30, 6), (31, 16, 6)])
def test_skill_is_drawn_against_zero_at_no_more_horizons_than_fit(horizons, marks, ticks):
    result = pages_of({"a": by_horizon(range(1, horizons + 1), skill=lambda h: 0.5 + h / 100)}).result
    axes = drawn(figures.plan_skill(Subject(result, "a")), "skill")
    assert len(points(axes, "o")) == marks and points(axes, "o")[-1] == (horizons, approx(0.5 + horizons / 100))
    assert axes.get_ylim()[0] < 0 and axes.get_ylim()[1] > 0.6 + horizons / 100 and axes.get_xlim()[1] > horizons
    assert sum(text.get_ha() == "center" and text.get_text().isdecimal() for text in axes.texts) == ticks
    assert (round(axes.get_xlim()[0], 6), 0) in points(axes)


def test_a_named_baseline_takes_the_naive_forecasts_place_and_has_no_skill_drawn():
    models = {name: by_horizon([1, 4], mae=lambda h: 3.0 * h, skill=lambda h: 0) for name in "ab"}
    result = pages_of(models, {"baseline": "a"}, naive_by_horizon={"1": Metric(7), "4": Metric(8)}).result
    (figure,) = figures.plan(result)
    assert not points(drawn([figure], "horizon-error"), style="--")
    assert figure.finding == "The MAE of b is 3.00 at 1 step ahead, and 12.0 at 4."
    assert [len(list(figures.plan_skill(Subject(result, name)))) for name in "ab"] == [0, 1]
    assert not list(figures.plan(pages_of({"a": by_horizon([1], mae=float)}).result))


def test_coverage_by_horizon_is_drawn_against_the_stated_level():
    table = flat(a=[1, 2, 3], low=[2, 3, -1], high=[-2, -3, -4])
    result = regreport.evaluate(table, predicted="a", intervals={0.8: ["low", "high"]}, **ROLES).result
    axes = drawn(figures.plan(result), "horizon-coverage")
    assert points(axes, style="--") == [(steps, 80) for steps in range(1, 5)]


@pytest.mark.parametrize(
    ("labels", "shapes"), [("p", ["wide"]), ("pq", ["half"] * 2), ("pqr", ["wide", "half", "half"])]
)
def test_paths_fill_their_lines_of_the_page_and_have_room_for_the_forecasts(labels, shapes):
    path = Path([1, 2, 9], [5, 6, 7], [2, 9], [-4, 30], [0, 0])
    worst = [SeriesScore(label, 4, 1, None, 0, False, path) for label in labels]
    found = list(
        figures.plan(
            pages_of({"a": {}}, series=len(labels), models={"a": SeriesStanding(None, None, 1, 0, worst)}).result
        )
    )
    assert [figure.shape for figure in found] == shapes and found[0].reading.endswith("line is the forecast.")
    assert (found[0].title == "Forecast and actual") == (len(labels) == 1)
    axes = drawn(found, "series1")
    assert [*axes.get_xlim(), *axes.get_ylim()] == approx([0.6, 9.4, -5.7, 31.7])


@pytest.mark.parametrize(
    ("cutoffs", "steps", "note"), [(3, 2, "only 3 cutoffs"), (8, 2, "allow for errors"), (8, 1, None)]
)
def test_a_note_says_so_where_intervals_rest_on_cutoffs_and_not_on_dates(cutoffs, steps, note):
    data = compared_of(panel(stores=8, cutoffs=cutoffs, steps=steps)[0], predicted="best", **ROLES).data
    found = BacktestDesign(data).note_on_periods(Periods.of(data.time))
    assert note in found if note else found is None


def test_the_interval_of_rmsse_is_that_of_the_series_scores():
    table, history = panel(stores=9, cutoffs=1)
    compared = compared_of(table, predicted="best", history=history, **ROLES)
    rows = compared.rows(compared.data.forecasts[0], compared.everyone)
    (found,), scores = (
        compared.criteria.metrics["rmsse"].score(rows).metrics(),
        scaled_scores(table, history, "best")[1],
    )
    assert np.log(found.high / found.value) == approx(stats.t.ppf(0.975, 8) * scores.sem() / scores.mean())
