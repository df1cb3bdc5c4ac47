"""The parts of a review of distributions, one at a time: the PIT, the factor, the bands, the words and the figures."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from domain_cases import case_of, ends
from drawing import drawn, points, subject
from helpers import check, model_of
from phrasing import NORTH, context, place
from pytest import approx
from scipy import optimize, stats
from test_predictive_distributions import by_pairs, ensemble, normal, stretched
from written_results import result_of

import regreport
from regreport.checks.catalogue import CATALOGUE
from regreport.checks.evidence import Evidence
from regreport.checks.result import CheckResult
from regreport.checks.spread.coverage import measure_claims
from regreport.domains.distributions import checks, figures, revision, summary, wording
from regreport.domains.distributions.checks import WrongSpread
from regreport.domains.distributions.pages import DistributionPages, hints
from regreport.domains.distributions.predictive import Ensemble, Normal, gain_of, predictive_of, spread_factor
from regreport.domains.distributions.stated import SPREAD, Stated, claims_of
from regreport.schema.calibration import Calibration, PitBar, SpreadBand
from regreport.schema.checks import Check, Metric
from regreport.schema.findings import Finding
from regreport.schema.predictions import Forecast
from regreport.stats.draws import POWERS, at_factor, reduce_draws
from regreport.stats.groups import Groups
from regreport.stats.pit import Pit


def test_a_rank_or_a_tie_is_spread_evenly_over_its_range():
    pit = Pit.of_ranks(np.array([0, 1, 3]), np.array([0, 1, 0]), np.full(3, 3.0))
    assert (pit.low.tolist(), pit.high.tolist()) == ([0, 0.25, 0.75], [0.25, 0.75, 1])
    assert pit.between(0.2, 0.8) == approx([0.2, 1, 0.2]) and pit.between(0, 0.5) == approx([1, 0.5, 0])
    pit = Pit.of_normal(np.array([0.0, -1, 1, 2]), np.array([0.0, 0, 0, 4]))
    assert pit.between(0, 0.6) == approx([0.6, 1, 0, 0]) and pit.between(0.6, 1) == approx([0.4, 0, 1, 1])


def test_a_higher_distribution_leaves_the_actual_at_a_lower_quantile():
    pit = Pit.of_normal(np.array([1.0, -3]), np.array([2.0, 1])).shifted(np.array([0.5, -1]))
    assert [*pit.low, *pit.high] == approx(stats.norm.cdf([0, -2, 0, -2]))


def test_rows_with_different_numbers_of_draws_are_each_reduced_alone():
    rows, actual = [[-3, 1, 1, 4, 9], [7, -2], [0.1, 0.1, 0.1]], np.array([1, 8, -0.6])
    table = np.array([row + [np.nan] * (5 - len(row)) for row in rows])
    found = reduce_draws([(actual[:2], table[:2]), (actual[2:], table[2:])])
    for i, (y, row) in enumerate(zip(actual, map(np.array, rows), strict=True)):
        pairs = np.abs(row[:, None] - row).sum() / (len(row) * (len(row) - 1))
        assert (found.count[i], found.below[i], found.tied[i]) == (len(row), sum(row < y), sum(row == y))
        assert (found.distance[i], found.dispersion[i]) == approx((np.abs(row - y).mean(), pairs))
        assert (found.error[i], found.sd[i]) == approx((y - row.mean(), row.std(ddof=1)))
        assert [end[i] for end in found.intervals[0.5]] == approx(np.quantile(row, [0.25, 0.75], method="weibull"))
    assert found.sd[2] == found.dispersion[2] == 0 and np.ptp(found.rescaled.extremity[2]) == 0


@pytest.mark.parametrize(("power", "nodes"), [(0.2, [-0.5, 0, 0.5, 1]), (-6, [-7, -5, -4, -3]), (6, [3, 4, 5, 7])])
def test_a_factor_between_those_kept_gets_the_cubic_through_the_nearest_four(power, nodes):
    expected = np.polyval(np.polyfit(nodes, np.sin(nodes), 3), power)
    assert at_factor(np.sin(POWERS)[None], 2.0**power) == approx([expected])


@pytest.mark.parametrize("factor", [0.5, 4])
def test_draws_at_a_factor_are_scored_as_if_they_had_been_stretched(factor):
    actual, draws = ensemble(30, 7).values()
    found, wider = Ensemble(reduce_draws([(actual, draws)]), False), stretched(draws, factor)
    assert found.fair_crps(factor) == approx(by_pairs(actual, wider, fair=True), abs=1e-5)
    ranks = Pit.of_ranks((wider < actual[:, None]).sum(axis=1), 0, np.full(30, 7.0))
    assert found.surprise(factor) == approx(2 * ranks.extremity())
    assert found.implied_squares == approx(draws.var(axis=1, ddof=1) * 8 / 7)
    pooled = np.column_stack([draws, draws.mean(axis=1) + found.error / factor])
    whole = 8 * pooled.var(axis=1)
    assert replace(found, has_ties=True).surprise(factor) == approx(7 * (whole - 7 * draws.var(axis=1)) / whole)
    assert found.take(np.array([4, 2])).fair_crps(factor) == approx(found.fair_crps(factor)[[4, 2]])


@pytest.mark.parametrize(("ties", "counts"), [(1, False), (3, True)])
def test_draws_are_taken_for_counts_if_one_in_fifty_equals_the_actual(ties, counts):
    actual, draws = ensemble(10, 10).values()
    draws[:ties, 0] = actual[:ties]
    forecast = Forecast("", "mean", actual, draws=reduce_draws([(actual, draws)]))
    assert predictive_of(actual, forecast).has_ties == counts


def test_a_lognormal_without_spread_scores_as_a_point():
    forecast = Forecast("", "mean", np.array([5.0, 5]), sd=np.zeros(2), lognormal=True)
    assert predictive_of(np.array([2.0, 9]), forecast).take(np.array([1, 0])).crps() == approx([4, 3])


@pytest.mark.parametrize("true", [0.3, 5])
def test_the_factor_and_its_interval_are_where_the_intervals_hold_what_they_state(rng, true):
    sd, weight = rng.uniform(1, 3, (2, 3000))
    error, groups = true * sd * rng.normal(size=3000), Groups.of(weight)

    def levels(factor):
        return 2 * stats.norm.cdf(np.abs(error) / (factor * sd)) - 1

    def where(mean):
        return optimize.brentq(lambda factor: np.average(levels(factor), weights=weight) - mean, 0.01, 99)

    reach = 1.96 * np.linalg.norm(weight * (levels(where(0.5)) - 0.5)) / weight.sum()
    found = spread_factor(Normal(error, sd), groups)
    assert ends(found) == approx([where(0.5), where(0.5 + reach), where(0.5 - reach)], rel=0.004)
    assert spread_factor(Normal(error * true**4, sd), groups).value is None
    before, after = (weight @ Normal(error, each * sd).crps() for each in (1, true))
    assert gain_of(Normal(error, sd), true, groups) == approx(1 - after / before)
    assert gain_of(Normal(0 * error, 0 * sd), true, groups) is gain_of(Normal(error, sd), None, groups) is None


def test_the_claims_are_central_intervals_and_three_quantiles():
    values = np.array([0.05, 0.2, 0.45, 0.7, 0.95])
    held = {(c.level, c.is_interval): c.held()[1].tolist() for c in claims_of(Pit(values, values), (0.5, 0.8))}
    assert list(held) == [(0.5, True), (0.8, True), (0.1, False), (0.5, False), (0.9, False)]
    assert list(held.values()) == [[0, 0, 1, 1, 0], [0, 1, 1, 1, 0], [1, 0, 0, 0, 0], [1, 1, 1, 0, 0], [1, 1, 1, 1, 0]]


@pytest.mark.parametrize(
    ("members", "levels", "by_rank", "bars"),
    [(2, (0.5,), True, 3), (8, (0.5,), False, 9), (19, (0.5, 0.8, 0.9), False, 10)],
)
def test_only_the_intervals_that_the_draws_can_reach_are_judged(members, levels, by_rank, bars):
    call = ensemble(100, members)
    case = case_of(**call)
    stated, (low, high) = Stated.of(case), np.quantile(call["draws"], [0.25, 0.75], axis=1, method="weibull")
    assert (stated.levels, stated.by_rank, stated.draws) == (levels, by_rank, members)
    assert by_rank or stated.claims[0].shown().tolist() == ((low <= call["actual"]) & (call["actual"] <= high)).tolist()
    assert len(summary.summarise(case, stated).pit) == bars


@pytest.mark.parametrize("factor", [1, 3])
def test_the_actual_is_pooled_as_one_more_draw_and_for_less_if_the_draws_are_too_sure(factor):
    actual, draws = ensemble(400, 5, factor).values()
    stated = Stated.of(case_of(actual=actual, draws=draws))
    sure, mean = stated.factor.low if factor > 1 else 1, draws.mean(axis=1)
    spread = np.column_stack([draws, mean + (actual - mean) / sure]).std(axis=1, ddof=1)
    assert stated.pooled[SPREAD].bins.values == approx(spread, abs=1e-6) and stated.noise == approx(1 / 6 / sure**2)
    assert stated.pooled["draws"].bins.values == approx(mean + (actual - mean) / 6 / sure**2, abs=1e-6)


@pytest.mark.parametrize(("moved", "pooled"), [(0.03, 2), (-0.06, 1)])
def test_a_prediction_that_is_not_the_mean_of_the_draws_has_none_of_its_noise(moved, pooled):
    call = ensemble(100, 5)
    stated = Stated.of(case_of(**call, predicted=call["draws"].mean(axis=1) + moved))
    assert (len(stated.pooled), stated.noise > 0) == (pooled, pooled == 2)


def wrong(**fields):
    usual = {"level": 0.9, "is_interval": True, "observed": Metric(0.7, 0.65, 0.75), "factor": Metric(2, 1.8, 2.2)}
    return WrongSpread(**usual | fields)


@pytest.mark.parametrize(
    ("factor", "gaps", "tilt", "fault"),
    [
        (Metric(2, 1.5, 3), [0, -0.2], 0.1, "sure"),
        (Metric(2, 1.5, 3), [0, -0.2], -0.3, "off centre"),
        (Metric(2, 0.9, 3), [0, -0.2], 0, None),
        (Metric(2, 1.5, 3), [0, 0.2], 0, None),
        (Metric(0.5, 0.4, 0.6), [0.2, 0], 0, "cautious"),
        (Metric(0.5, 0.4, 1.1), [0.2, 0], 0, None),
        (Metric(0.5, 0.4, 0.6), [-0.2, 0], 0, None),
        (Metric(1), [0.1, 0, -0.1], 0, "long tails"),
        (Metric(1), [-0.1, 0, 0.1], 0, "short tails"),
        (Metric(None), [-0.5, 0], 0, "sure"),
        (Metric(None), [0.5, 0], 0, "cautious"),
        (Metric(None), [0, 0], 0, None),
    ],
)
def test_a_spread_is_called_wrong_only_if_its_factor_and_every_interval_agree(factor, gaps, tilt, fault):
    assert checks._fault(wrong(factor=factor), gaps, tilt) == fault
    assert checks._fault(wrong(factor=factor, is_interval=False), gaps, tilt) is None


def measured(errors, column=None, **columns):
    predicted = np.arange(len(errors)) % 7 * 100.0
    case = case_of(actual=predicted + errors, predicted=predicted, sd=np.ones(len(errors)), **columns)
    return checks.measure(case, column and case.segments[0], 0.01, Stated.of(case), "").detail


EVENLY = (np.arange(1000) + 0.5) / 1000


@pytest.mark.parametrize("shift", [-1, 1])
def test_a_distribution_that_is_off_centre_says_how_much_is_below_its_median(shift):
    found = measured(stats.norm.ppf(EVENLY) + shift)
    assert (found.fault, found.below_median) == ("off centre", approx(stats.norm.cdf(-shift), abs=0.001))


@pytest.mark.parametrize("law", [stats.norm(0, 3), stats.t(2, 0, 3)])
def test_what_rescaling_would_leave_wrong_is_given(law):
    found = measured(law.ppf(EVENLY))
    held = 2 * law.cdf(1.96 * found.factor.value) - 1
    assert found.fault == "sure" and found.rescaled_coverage == (approx(held, abs=0.002) if held < 0.9 else None)


def test_a_place_has_the_factor_and_the_gain_of_its_own_rows():
    errors, level = np.append(stats.norm.ppf(EVENLY), stats.norm.ppf(EVENLY) / 4), np.repeat(["a", "b"], 1000)
    found, alone = measured(errors, "segment", segments=level), measured(errors[1000:])
    assert (found.fault, found.factor.value, found.gain) == ("cautious", approx(0.25, rel=0.01), approx(alone.gain))
    assert found.stands_out(0.05) and not replace(found, by_chance=True).stands_out(0.05)


def test_the_limits_of_the_histogram_are_binomial_quantiles_for_all_bars_together():
    values = np.repeat([0.1, 0.3, 0.9], [50, 30, 120])
    bars = summary._histogram(Pit(values, values), Groups.of(np.ones(200)), 4)
    low, high = np.array(stats.binom.interval(1 - 0.05 / 4, 200, 0.25)) / 200
    assert [(bar.start, bar.end, bar.share) for bar in bars[1:]] == [(0.25, 0.5, 0.15), (0.5, 0.75, 0), (0.75, 1, 0.6)]
    assert [(bar.low, bar.high) for bar in bars] == [approx((low, high))] * 4


@pytest.mark.parametrize(("power", "have"), [(1, "do have larger"), (-1, "smaller errors, not"), (0, "not shown to")])
def test_bands_set_the_weighted_rmse_against_what_the_model_implies(rng, power, have):
    sd, weight = np.repeat([1.0, 2, 4], 100), rng.uniform(1, 3, 300)
    errors = np.tile(rng.normal(size=100), 3) * sd**power
    case = case_of(actual=errors + np.arange(300), predicted=np.arange(300), sd=sd, weight=weight)
    found = summary.summarise(case, Stated.of(case))
    rmse = np.average(errors.reshape(3, -1) ** 2, axis=1, weights=weight.reshape(3, -1)) ** 0.5
    assert [(band.rows, band.stated, band.observed.value) for band in found.bands] == [
        approx(band) for band in zip([100] * 3, [1, 2, 4], rmse, strict=True)
    ]
    assert have in found.on_bands and found.form == "normal"


@pytest.mark.parametrize(("sd", "says"), [(np.ones(60), wording.SAME_SPREAD), (np.linspace(1, 2, 60), "")])
def test_without_bands_only_a_constant_spread_is_remarked_on(sd, says):
    case = case_of(normal(60).assign(sd=sd), sd="sd")
    assert summary.summarise(case, Stated.of(case)).on_bands == says


@pytest.mark.parametrize(
    ("last", "trend", "have"), [(2.3, 1, "do have"), (2.1, 1, "not shown"), (1.81, -1, "smaller"), (3, -1, "not shown")]
)
def test_a_trend_must_also_show_between_the_outer_bands(last, trend, have):
    bands = [SpreadBand("", 9, 1, Metric(2)), SpreadBand("", 9, 5, Metric(last))]
    assert have in wording.on_bands(bands, trend, None, None, lognormal=False)
    said = [wording.on_bands(bands, trend, draws, None, lognormal=True) for draws in (None, 49, 50)]
    assert ["are chance" in text for text in said] == [False, True, False] and "on the logarithms" in said[0]


@pytest.mark.parametrize(
    ("fields", "says", "omits"),
    [
        ({"fault": "sure", "gain": 0.2}, ["too sure, by a factor of 2", "cut CRPS by about 20%", "Widen"], "flatters"),
        (
            {"fault": "cautious", "factor": Metric(0.25), "gain": 0.0},
            ["factor of 4", "hardly change", "Narrow"],
            "(95% interval 0",
        ),
        ({"fault": "sure", "gain": -0.2}, ["raise CRPS, by about 20%", "actual's unit"], "Widen"),
        ({"fault": "sure", "factor": Metric(None)}, ["No factor", "actual's unit"], "by a factor"),
        ({"fault": "sure", "gain": 0.2, "draws": 49}, ["the fair CRPS", "flatters"], "by rank"),
        ({"fault": "sure", "gain": 0.2, "draws": 50}, ["(95% interval 1.8"], "flatters"),
        ({"fault": "sure", "gain": 0.0, "draws": 9, "by_rank": True}, ["Judged by rank"], "flatters"),
        ({"fault": "cautious", "gain": 0.2, "draws": 9, "rescaled_coverage": 0.8}, ["would hold 80%"], "flatters"),
        ({"fault": "long tails"}, ["longer tails", "inner intervals hold too many", "state longer"], "Multiplying"),
        (
            {"fault": "short tails", "by_rank": True},
            ["shorter tails", "With ties", "outer intervals hold too many"],
            "rank",
        ),
        ({"fault": "off centre", "below_median": 0.8}, ["lies too high", "80% of the actuals below"], "actuals there"),
        ({"fault": "off centre", "below_median": 0.2}, ["lies too low"], "actuals there"),
        ({"is_interval": False}, ["90% quantile is too low", "70% of the actuals are below"], "times"),
        ({"is_interval": False, "level": 0.5}, ["median is too high"], "times"),
        ({}, ["90% interval holds 70%", "times the stated spread"], "there"),
    ],
)
def test_each_fault_has_its_words(fields, says, omits):
    message = wording.describe(Finding("coverage", None, None, "problem"), wrong(**fields), context())
    text = f"{message.title} {message.text} {message.advice}"
    assert [part for part in says if part not in text] == [] and omits not in text


def test_a_place_is_set_against_the_other_rows():
    finding = Finding("coverage", "town", "segment", "problem", places=[place(1, NORTH)])
    message = wording.describe(finding, wrong(fault="sure", gain=0.2, elsewhere=0.88), context())
    assert message.title.startswith("The model is too sure where town is “North”") and "errors there" in message.text
    assert message.brief.startswith("There, the stated 90% interval holds 70% of the actuals, against 88% in the other")
    assert "CRPS of those rows" in message.brief


def calibration_figures(share=0.7, stated=(1, 3), low=1.5, checks=(), **fields):
    bars = [PitBar(0, 0.5, share, 0.4, 0.6), PitBar(0.5, 1, 1 - share, 0.35, 0.65)]
    bands = [SpreadBand("", 9, *band) for band in zip(stated, [Metric(2, low, 3), Metric(4, 3, 5)], strict=True)]
    found = replace(Calibration("normal", None, Metric(1), None, bars, bands, ""), **fields)
    return list(figures.plan(subject(calibration=found, checks=list(checks))))


@pytest.mark.parametrize(("share", "top"), [(0.9, 90), (0.5, 65)])
def test_the_histogram_has_room_for_its_bars_and_their_limits(share, top):
    axes = drawn(calibration_figures(share), "pit")
    assert [bar.get_bbox().bounds for bar in axes.containers[0]] == [
        approx((0, 0, 0.5, 100 * share)),
        approx((0.5, 0, 0.5, 100 - 100 * share)),
    ]
    assert [patch.get_data().values.tolist() for patch in axes.patches[-2:]] == [[40, 35], [60, 65]]
    assert axes.get_xlim() == (0, 1) and axes.get_ylim() == approx((0, 1.08 * top))


@pytest.mark.parametrize(
    ("stated", "low", "scale"),
    [((1, 9), 1, "linear"), ((1, 11), 1, "log"), ((1, 11), 0, "linear"), ((0, 11), 1, "linear")],
)
def test_bands_are_drawn_about_the_diagonal_from_zero_or_on_log_scales(stated, low, scale):
    axes = drawn(calibration_figures(stated=stated, low=low), "stated-spread")
    assert points(axes, "o") == [(stated[0], 2), (stated[1], 4)] and axes.get_xscale() == axes.get_yscale() == scale
    for least, most in (axes.get_xlim(), axes.get_ylim()):
        assert (least > 0) == (scale == "log") and least < 1 and most > stated[1]
    assert {(round(end, 6),) * 2 for end in axes.get_xlim()} <= set(points(axes, style="-"))


def test_the_check_along_the_spread_goes_with_the_bands_if_there_are_any():
    found = [Check("coverage", on, "pass", "") for on in (None, "a", SPREAD)]
    assert [[ref.on for ref in f.shows] for f in calibration_figures(checks=found)] == [[None, "a"], [SPREAD]]
    assert [len(figure.shows) for figure in calibration_figures(checks=found, bands=[])] == [3]
    assert ["Few draws" in calibration_figures(draws=draws)[1].reading for draws in (None, 5)] == [False, True]
    assert calibration_figures(pit=[]) == []


def test_the_first_page_says_once_what_right_draws_can_hold():
    base = regreport.evaluate(**ensemble(30, 4)).result
    own = {"metrics": base.models["draws"].metrics, "calibration": base.models["draws"].calibration}
    note = "with so few draws, a right model holds only 60%."
    assert DistributionPages(base).caveats() == [f"90% coverage: {note}"]
    several = result_of({"a": own | {"calibration": None}, "b": own, "c": own}, base)
    assert DistributionPages(several).caveats() == [f"90% coverage of b: {note}"]
    assert DistributionPages(base).score == "fair_crps" and not hints(base)


def test_a_hint_names_the_model_and_needs_three_columns_of_draws():
    table = normal(30).assign(other=lambda t: t.predicted + t.x, draw1=lambda t: t.x**2, draw2=lambda t: t.x**3)
    (hint,) = hints(regreport.evaluate(table, predicted=["predicted", "other"]).result)
    assert hint.endswith("--sd MODEL:sd.")


@pytest.mark.parametrize(("own_noise", "status"), [(0, "inconclusive"), (1, "problem")])
def test_a_mean_of_few_draws_may_lose_to_a_constant_by_its_noise_alone(rng, own_noise, status):
    actual, draws = ensemble(1500, 3, signal=0.3).values()
    model = model_of(name="draws", actual=actual, draws=draws + own_noise * rng.normal(size=(1500, 1)))
    assert check(model, "baseline")["status"] == status


@pytest.mark.parametrize(("wild_draw", "status"), [(70, "minor"), (-70, "problem")])
def test_a_large_miss_within_the_range_of_the_draws_was_foretold(wild_draw, status):
    actual, draws = ensemble(600, 60).values()
    actual[:5] += 60
    draws[:5, 0] += wild_draw
    assert check(model_of(name="draws", actual=actual, draws=draws), "outliers")["status"] == status


def test_patterns_are_fitted_along_one_column_after_another(rng):
    level, x = np.tile(["a", "b"], 50), np.repeat([0.0, 1], 50)
    case = case_of(normal(100).assign(level=level, x=x), sd="sd", segments="level", features="x")
    patterns = [SimpleNamespace(column=column) for column in (None, *case.segments, *case.features)]
    errors = 5 - 2 * (level == "a") + 3 * x
    assert revision._fitted(case, patterns, errors) == approx(errors)


def test_the_extremity_of_a_range_is_its_mean_distance_from_the_middle():
    low, high = np.array([[0.1, 0.4, 0.05], [0.6, 0.95, 0.3]])
    evenly = low + (high - low) * EVENLY[:, None]
    assert Pit(low, high).extremity() == approx(np.abs(2 * evenly - 1).mean(axis=0), abs=1e-5)


def result(kind, status, effect=0.1, p=1e-4, **fields):
    (definition,) = (definition for definition in CATALOGUE if definition.kind == kind)
    return CheckResult(definition, None, 1, status, Evidence(p, effect, 1), **fields)


@pytest.mark.parametrize(
    ("kind", "pooled", "status"),
    [
        ("pocket", ("minor", 0.04), "minor"),
        ("pocket", ("minor", 0.06, 0.002), "problem"),
        ("pocket", ("pass", 0.06, 0.002), "minor"),
        ("pocket", ("pass", 0.06, 0.0005), "problem"),
        ("pocket", ("problem", 0.01), "problem"),
        ("pocket", ("skipped", 0.01), "problem"),
        ("pocket", ("inconclusive", 0.01), "minor"),
        ("slope", ("inconclusive", 0.01), "inconclusive"),
        ("funnel", ("pass", 0.01), "problem"),
    ],
)
def test_a_pattern_is_noise_if_pooling_halves_it_or_leaves_no_sign_of_it(monkeypatch, kind, pooled, status):
    case = case_of(**ensemble(100, 5))
    monkeypatch.setattr(revision, "diagnose", lambda *_: [result(kind, *pooled)])
    given = [result(kind, "problem"), result("leakage", "problem", echo_of=result(kind, "").ref)]
    revised = {each.kind: each for each in revision.revise(case, given, {}, Stated.of(case))}
    assert revised[kind].status == status and (revised["leakage"].echo_of is None) == (status != "problem")
    assert revision.revise(case, given, {}, replace(Stated.of(case), noise=0.001)) == given


def test_a_place_must_fail_both_as_it_is_and_with_the_actual_pooled_in():
    case = case_of(**ensemble(2000, 4))
    stated = Stated.of(case)
    plain, pooled = (measure_claims(case, c, stated.claims, 0.01) for c in (stated.spread, stated.pooled[SPREAD]))
    found = checks.measure(case, stated.spread, 0.01, stated, "")
    assert plain.p < 0.01 < pooled.p == found.p and found.size == pooled.size < plain.size and found.detail.by_chance


@pytest.mark.parametrize("log", [None, "e"])
@pytest.mark.parametrize(("factor", "echo"), [(1, {"kind": "bias", "on": None}), (0.5, None)])
def test_coverage_echoes_a_bias_that_is_in_proportion_to_the_spread(log, factor, echo):
    table = normal(1000, factor).assign(actual=lambda t: t.actual + t.sd)
    table[["actual", "predicted", "sd"]] /= 40
    assert check(model_of(table, sd="sd", log_target=log), "coverage")["echo_of"] == echo
