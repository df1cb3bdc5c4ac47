"""The summaries behind the figures and tables, against the rows that they describe."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import loaded, model_of
from pytest import approx
from scipy import stats

import regreport
from regreport.compute.descriptive import control_chart, profiles
from regreport.compute.dots import choose_dots
from regreport.settings.limits import MIN_GROUP_ROWS


@pytest.fixture(scope="module")
def table():
    """Ten predictions, errors of -10% to 30% of them, and days and towns of unequal size."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"predicted": np.tile(np.arange(100.0, 1001, 100), 200), "x": rng.uniform(size=2000)})
    table = table.assign(percent=rng.uniform(-10, 30, 2000), day=rng.integers(0, 300, 2000))
    table = table.assign(town=rng.choice(list("abc"), 2000, p=[0.1, 0.3, 0.6]))
    return table.eval("residual = predicted * percent / 100").eval("actual = predicted + residual")


@pytest.fixture(scope="module")
def result(table):
    return regreport.evaluate(table, features="x", segments="town", time="day", scale="relative").result


@pytest.fixture
def model(result):
    return result.models["predicted"]


def test_bands_and_the_fan_hold_the_means_and_quantiles_of_their_rows(table, model):
    profile, rows = model.profiles[0], table.groupby("predicted")
    found = [(band.centre, band.residual.value, band.scaled.value) for band in profile.bands]
    assert found == approx(rows[["residual", "percent"]].mean().reset_index().to_numpy())
    levels = [0.05, 0.25, 0.5, 0.75, 0.95]
    quantiles = [np.quantile(own, levels, method="averaged_inverted_cdf") for _, own in rows.residual]
    assert profile.fan.quantiles == approx(np.transpose(quantiles), rel=1e-4) and profile.scaled
    assert {each.on: bool(each.fan) for each in model.profiles} == {"predicted": True, "day": False, "x": False}


def test_a_curve_through_three_predictions_has_the_interval_of_each_mean(rng):
    predicted, errors = np.repeat([10.0, 20, 30], 100), rng.normal([[2], [5], [3]], 1, (3, 100))
    report = regreport.evaluate(actual=predicted + errors.ravel(), predicted=predicted, scale="absolute")
    curve = report.result.models["predicted"].profiles[0].curve
    y, low, high = (np.interp([10, 20, 30], curve.x, line) for line in (curve.y, curve.low, curve.high))
    assert y == approx(errors.mean(axis=1), abs=1e-3)
    assert [y - low, high - y] == approx(np.tile(stats.t.isf(0.025, 299) * stats.sem(errors, axis=1), (2, 1)), rel=0.02)


def test_the_histogram_and_the_normal_line_are_on_the_error_scale(table, model):
    shape, (low, centre, high) = model.distribution, table.percent.quantile([0.25, 0.5, 0.75])
    assert [shape.centre, shape.spread, shape.outside] == approx([centre, (high - low) / 1.349, 0], rel=0.005)
    assert shape.shares == approx(np.histogram(table.percent, shape.edges)[0] / 2000) and shape.scaled
    assert [shape.edges[0], shape.edges[-1]] == approx([-10, 30], abs=1.5) and len(shape.shares) > 25
    ranks = np.searchsorted(np.sort(table.percent), np.array(shape.quantiles) - 1e-4)
    assert shape.normal_scores == approx(stats.norm.ppf((ranks + 0.5) / 2000), abs=1e-4)
    assert ranks[0] == 0 and ranks[-1] == 1999
    said = [abs(float(number)) for number in re.findall(r"\d+(?:\.\d+)?", shape.summary)]
    assert sorted(said) == approx(sorted([90, *table.residual.quantile([0.05, 0.95]).abs()]), rel=0.01)


def test_wild_errors_lie_outside_the_histogram():
    predicted, errors = np.arange(100.0, 200), np.append(np.linspace(-1, 1, 97), [-50, 60, 70])
    report = regreport.evaluate(actual=predicted + errors, predicted=predicted, scale="absolute")
    shape = report.result.models["predicted"].distribution
    assert shape.outside == approx(0.03) and [shape.edges[0], shape.edges[-1]] == approx([-3.8, 3.8], abs=0.7)


def test_under_aggregate_only_quantiles_are_means_of_runs_of_rows_and_no_bar_has_fewer(rng):
    predicted, errors = np.tile([100.0, 200, 300], 60), np.sort(rng.laplace(0, 3, 180))
    report = regreport.evaluate(actual=predicted + errors, predicted=predicted, scale="absolute", aggregate_only=True)
    model = report.result.models["predicted"]
    shape, runs = model.distribution, errors.reshape(-1, MIN_GROUP_ROWS).mean(axis=1)
    drawn = np.round(stats.norm.cdf(shape.normal_scores) * len(runs) - 0.5).astype(int)
    assert shape.quantiles == approx(runs[drawn], rel=1e-4) and (drawn[0], drawn[-1]) == (1, len(runs) - 2)
    counts = np.histogram(errors, shape.edges)[0]
    assert counts.min() >= MIN_GROUP_ROWS and len(counts) > 8 and shape.shares == approx(counts / 180, rel=1e-4)
    assert model.profiles[0].fan.tail == next(tail for tail in (0.05, 0.1, 0.2) if 60 * tail >= MIN_GROUP_ROWS)


def test_of_many_levels_outside_the_limits_the_farthest_on_either_side_are_named():
    offsets = np.array([0] * 9 + [3, -4, 5, -6, 7, -8, 9, -10])
    town, predicted = np.repeat(offsets, 40), np.tile(np.arange(100.0, 140), 17)
    table = pd.DataFrame({"town": np.repeat(list("abcdefghijklmnopq"), 40), "predicted": predicted})
    table["actual"] = predicted + 20 + town + np.tile([-6, 6], 340) / 2
    chart = model_of(table, segments="town", scale="absolute")["control_charts"]["town"]
    assert [point["label"] for point in chart["points"]] == [None] * 11 + list("lmnopq")
    assert chart["centre"] == approx(20) and not any(point["mark"] for point in chart["points"][:9])


def test_dots_on_the_scale_of_each_series_are_over_its_mean_absolute_error(table, result, model):
    on_series = replace(result, models={"predicted": replace(model, scale=replace(model.scale, kind="series"))})
    dots = choose_dots(loaded(table, cluster="town").data, on_series)["predicted"]
    own = table.residual.abs().groupby(table.town).transform("mean").set_axis(table.actual)
    assert dots.divisor == approx(own[dots.actual].to_numpy())


def test_ranges_grow_with_the_prediction_and_are_checked_on_the_other_rows(model):
    assert [band.near for band in model.ranges] == approx([150, 350, 550, 750, 950])
    for band in model.ranges:
        assert [band.low / band.near, band.high / band.near] == approx([-0.08, 0.28], abs=0.01)
        assert band.coverage.value == approx(0.9, abs=0.07)
    assert model.ranges[0].fitted_rows + sum(band.checked_rows for band in model.ranges) == 2000


def test_a_control_chart_has_each_levels_mean_at_the_size_of_its_contrast_with_the_rest(table, model):
    chart, towns = model.control_charts["town"], table.groupby("town").percent
    assert [point.residual for point in chart.points] == approx(list(towns.mean()))
    sizes = 1 / (1 / towns.size() + 1 / (2000 - towns.size()))
    assert [point.size for point in chart.points] == approx(list(sizes), rel=0.1)
    assert [chart.centre, chart.variance] == approx([10, 40**2 / 12], rel=0.1) and chart.scaled


def test_autocorrelation_is_tested_on_the_means_of_periods_of_unequal_size(table, model):
    means = table.groupby("day").residual.mean()
    assert model.tests["durbin_watson"].statistic == approx((means.diff() ** 2).sum() / (means**2).sum())


def test_dots_are_whole_rows_from_all_over_the_table_with_the_largest_misses(table, result, model):
    worst = table.loc[table.residual.abs().nlargest(10).index]
    assert [(m.row, m.time) for m in model.largest_misses] == [(i + 1, str(day)) for i, day in worst.day.items()]
    dots = choose_dots(loaded(table, features="x", time="day").data, result)["predicted"]
    rows = table.reset_index().set_index("actual").loc[dots.actual]
    drawn = [dots.along("feature", "x"), dots.along("time", "day"), dots.residual / dots.divisor]
    assert drawn == approx(rows[["x", "day", "percent"]].to_numpy().T)
    assert set(worst.index) <= set(rows["index"]) and 1200 < len(rows) <= 1510
    assert np.bincount(rows["index"] // 500) == approx([len(rows) / 4] * 4, rel=0.1)


def described(predicted, errors, scale="absolute", **options):
    predicted = np.asarray(predicted, dtype=float)
    report = regreport.evaluate(actual=predicted + errors, predicted=predicted, scale=scale, **options)
    return report.result.models["predicted"]


class TestDistribution:
    def test_shares_and_quantiles_are_by_weight(self, rng):
        errors, copies = rng.normal(2, 3, 40), rng.integers(1, 4, 40)
        shape, repeated = described(np.arange(40), errors, weight=copies).distribution, np.repeat(errors, copies)
        assert shape.shares == approx(np.histogram(repeated, shape.edges)[0] / len(repeated), abs=1e-5)
        levels = (np.arange(40) + 0.5) / 40
        assert shape.quantiles == approx(np.quantile(repeated, levels, method="averaged_inverted_cdf"), rel=1e-5)

    @pytest.mark.parametrize(("rows", "width"), [(12, 2), (50, 1), (1000, 0.3)])
    def test_round_bars_cover_the_errors_and_number_about_the_root_of_twice_the_rows_up_to_forty(
        self, rng, rows, width
    ):
        edges = described(np.arange(rows), rng.permutation(np.linspace(-13.1, -3.1, rows))).distribution.edges
        assert edges == approx(np.arange(-13.1 // width, -3.1 // width + 2) * width)

    @pytest.mark.parametrize(("rows", "share"), [(19, "50%"), (21, "90%")])
    def test_the_sentence_gives_a_range_that_has_a_row_beyond_each_end(self, rng, rows, share):
        assert described(np.arange(rows), rng.normal(size=rows)).distribution.summary.startswith(f"The middle {share}")

    def test_where_most_errors_are_equal_the_spread_is_their_standard_deviation(self, rng):
        errors = rng.permutation(np.append(np.full(60, -3), np.linspace(-5, -1, 40)))
        assert described(np.arange(100), errors).distribution.spread == approx(errors.std(), rel=1e-5)

    @pytest.mark.parametrize("rows", [39, 40])
    def test_aggregate_only_needs_forty_rows_and_leaves_out_ten_at_each_end(self, rng, rows):
        shape = described(np.arange(rows), rng.permutation(rows) + 0.5, aggregate_only=True).distribution
        assert (shape and (shape.edges[0], shape.edges[-1])) == ((10, 30) if rows == 40 else None)

    def test_aggregate_only_has_one_bar_about_the_error_that_all_but_the_ends_share(self, rng):
        errors = rng.permutation(np.append(np.full(30, -3), np.linspace(-4, -2, 18)))
        edges = described(np.arange(48), errors, aggregate_only=True).distribution.edges
        assert edges == approx([-6, 0], abs=1)


class TestProfiles:
    @pytest.mark.parametrize(("rows", "bands", "fan"), [(19, 1, 0), (60, 3, 3), (125, 5, 3), (300, 10, 5)])
    def test_a_band_has_about_25_rows_and_one_of_the_fan_60(self, rng, rows, bands, fan):
        (profile,) = described(np.arange(rows), rng.normal(size=rows)).profiles
        assert (len(profile.bands), len(profile.fan.x if profile.fan else [])) == (bands, fan)
        assert (profile.curve is not None, profile.scaled, profile.bands[0].scaled) == (rows >= 20, False, None)

    def test_only_the_predictions_bands_have_the_unit_and_rows_without_a_value_are_in_none(self, rng):
        x = np.repeat([1, 2, np.nan], 20)
        found = described(np.tile([5, 7], 30), rng.normal(size=60), features={"x": x}, unit="$").profiles
        bands = [[(band.label, band.centre, band.rows) for band in profile.bands] for profile in found]
        assert bands == [[("$5", 5, 30), ("$7", 7, 30)], [("1", 1, 20), ("2", 2, 20)]]
        assert [profile.curve for profile in found] == [None, None]

    @pytest.mark.parametrize(("features", "faulty", "drawn"), [(6, 0, 6), (8, 0, 4), (8, 5, 5), (8, 7, 6)])
    def test_of_many_features_those_with_a_finding_are_drawn_and_at_least_four(self, rng, features, faulty, drawn):
        x = rng.choice([-1.0, 1], (400, features))
        errors = x[:, :faulty].sum(axis=1) + rng.normal(0, 0.5, 400)
        found = described(np.arange(400), errors, features={str(i): column for i, column in enumerate(x.T)}).profiles
        assert len(found) == 1 + drawn and sum(int(profile.on) < faulty for profile in found[1:]) == min(faulty, drawn)

    def test_a_feature_gets_a_fan_if_the_spread_changes_with_it(self, rng):
        x = np.tile([1.0, 5], 100)
        assert described(np.arange(200), x * rng.normal(size=200), features={"x": x}).profiles[1].fan.x == [1, 5]

    @pytest.mark.parametrize("clusters", [60, 30, 12])
    def test_the_curves_band_rests_on_the_clusters_and_with_few_keeps_the_pattern_in_their_noise(self, rng, clusters):
        cluster, level = np.arange(60) * clusters // 60, np.repeat([0, 1, 2], 20)
        errors = 3.0 * level + rng.normal(size=60)
        curve = described(level, errors, cluster=cluster).profiles[0].curve
        means = errors.reshape(3, 20).mean(axis=1)
        left = errors - (means[level] if clusters >= 5 * 4 else errors.mean())  # the curve has four terms
        totals = np.array([np.bincount(cluster, left * (level == own)) for own in range(3)]) / 20
        reach = stats.t.isf(0.025, clusters - 1) * np.sqrt(clusters * totals.var(axis=1) * 60 / (60 - 4))
        assert curve.x == approx([0, 1, 2])
        assert [curve.low, curve.high] == approx(np.array([means - reach, means + reach]), abs=1e-3)

    def test_aggregate_only_has_round_centres_and_a_curve_only_between_them(self, rng):
        profile = described(np.arange(300) + 1000.3, rng.normal(size=300), aggregate_only=True).profiles[0]
        centres = [band.centre for band in profile.bands]
        assert centres == approx(np.arange(1015, 1300, 30), abs=5) and all(centre % 5 == 0 for centre in centres)
        assert profile.curve.x == approx(np.linspace(centres[0], centres[-1], 30))
        assert len(profile.fan.x) == 3 and profile.fan.tail == 0.1

    @pytest.mark.parametrize(("heavy", "private", "has_curve"), [(20, True, False), (2, True, True), (20, False, True)])
    def test_aggregate_only_has_no_curve_that_would_pass_through_the_heavy_rows(self, rng, heavy, private, has_curve):
        weight = np.where(np.arange(60) % 10 == 0, heavy, 1)
        profile = described(
            np.arange(60) // 30 * 9 + np.arange(60) // 15, rng.normal(size=60), weight=weight, aggregate_only=private
        ).profiles[0]
        assert len(profile.bands) > 1 and (profile.curve is not None) == has_curve

    @pytest.mark.parametrize(("loss", "best", "sampled"), [("mae", np.median, False), ("quartic", np.mean, True)])
    def test_under_another_loss_bands_have_their_best_shift_searched_in_a_sample(
        self, rng, monkeypatch, loss, best, sampled
    ):
        monkeypatch.setattr(profiles, "MOST_SEARCHED_ROWS", 150)
        errors = np.array([[3], [-2]]) + rng.uniform(-1, 1, (2, 101))
        options = {"loss": loss, "metrics": {"quartic": "residual ** 4"}}
        (profile,) = described(np.repeat([10, 20], 101), errors.ravel(), "relative", **options).profiles
        assert [band.shift.value for band in profile.bands] == approx(
            best(errors, axis=1), abs=0.1 if sampled else 1e-6
        )
        assert ("sampled" in str(profile.bands[0].shift.note), profile.curve, profile.scaled) == (sampled, None, False)


class TestRanges:
    @pytest.mark.parametrize("lowest", [-50, 1])
    def test_the_range_is_a_little_wider_than_the_quantiles_and_keeps_a_positive_target_positive(self, rng, lowest):
        """Ten clusters have the same forty errors, so any half of them has five of each."""
        predicted, errors = np.repeat([lowest, 100.0], 20), np.arange(40.0) * 2 - 9
        errors[:25] = np.roll(errors[:25], -5)  # the negative ones go to the high prediction
        found = described(np.tile(predicted, 10), np.tile(errors, 10), cluster=np.arange(400) // 40).ranges
        assert [(band.low, band.high) for band in found] == [(-7 if lowest < 0 else -1, 67), (-7, 67)]
        assert [(band.coverage.value, band.fitted_rows, band.checked_rows) for band in found] == [
            (1, 200, 100),
            (0.9, 200, 100),
        ]

    @pytest.mark.parametrize(
        ("rows", "options", "bands"),
        [
            (99, {}, 0),
            (100, {}, 1),
            (399, {"aggregate_only": True}, 0),
            (400, {"aggregate_only": True}, 4),
            (200, {"sd": np.ones(200)}, 0),
            (200, {"weight": np.where(np.arange(200) % 20, 1, 50)}, 0),
        ],
    )
    def test_they_need_enough_rows_and_a_model_that_states_no_spread(self, rng, rows, options, bands):
        assert len(described(np.arange(rows), rng.normal(size=rows), **options).ranges) == bands

    @pytest.mark.parametrize(("uneven", "has_ranges"), [(None, True), ("series", False), ("horizons", False)])
    def test_no_one_range_fits_unequal_series_or_horizons(self, rng, uneven, has_ranges):
        shop, day = np.divmod(np.arange(400), 40)
        steps = 1 + day % 2 * (uneven == "horizons")
        errors = rng.normal(size=400) * steps * np.where((shop % 2 == 0) & (uneven == "series"), 20, 1)
        table = pd.DataFrame({"shop": shop, "day": day, "cutoff": day - steps, "predicted": 500 + day})
        model = model_of(table.assign(actual=table.predicted + errors), series="shop", time="day", cutoff="cutoff")
        assert bool(model["ranges"]) == has_ranges


class TestControlChart:
    def chart(self, offsets, rows=40):
        errors = np.repeat(offsets, rows) + np.tile([-1.0, 1], len(offsets) * rows // 2)
        towns = np.repeat([f"t{i:02}" for i in range(len(offsets))], rows)
        return described(np.arange(len(errors)) // 2 % 10, errors, segments={"town": towns}).control_charts["town"]

    def test_a_level_is_marked_if_it_lies_outside_the_limit_and_flagged_if_that_matters(self):
        chart = self.chart([0, 0, 0, 0.1, -0.2, 1], rows=600)
        assert chart.limit == approx(stats.norm.isf(0.001)) and (chart.levels, chart.judged, chart.scaled) == (
            6,
            6,
            False,
        )
        assert [point.mark for point in chart.points] == [None] * 4 + ["small", "flagged"]
        outside = [
            abs(p.residual - chart.centre) > chart.limit * (chart.variance / p.size) ** 0.5 for p in chart.points
        ]
        assert outside == [False] * 4 + [True] * 2

    def test_of_many_levels_the_farthest_and_an_even_sample_are_drawn(self, monkeypatch):
        monkeypatch.setattr(control_chart, "MOST_WORST", 2)
        monkeypatch.setattr(control_chart, "MOST_OTHERS", 8)
        offsets = np.arange(20) / 100
        offsets[[4, 7]] = -0.5, 0.6
        chart = self.chart(offsets)
        assert [point.residual for point in chart.points] == approx(offsets[[0, 3, 4, 6, 7, 9, 12, 15, 18]])


class TestMisses:
    def test_they_are_ranked_by_size_with_their_ids_and_dates_and_no_exact_row(self):
        days = pd.to_datetime(["2024-01-01", None, "2024-01-03", "2024-01-04"])
        found = described([10, 20, 30, 40], [1, -3, 0, 2], id=list("pqrs"), time=days).largest_misses
        assert [(m.row, m.id, m.actual, m.predicted, m.residual, m.time, m.horizon) for m in found] == [
            (2, "q", 17, 20, -3, None, None),
            (4, "s", 42, 40, 2, "2024-01-04", None),
            (1, "p", 11, 10, 1, "2024-01-01", None),
        ]

    @pytest.mark.parametrize("option", ["exposure", "weight"])
    def test_they_are_as_given_whatever_the_exposure_or_weight(self, option):
        found = described([10, 20, 30], [1, -3, 2], **{option: [0.01, 2, 5]}).largest_misses
        assert [(m.actual, m.predicted, m.residual) for m in found] == [
            approx(m) for m in ((17, 20, -3), (32, 30, 2), (11, 10, 1))
        ]

    @pytest.mark.parametrize(("series", "name"), [("pq", "q"), ("q", None)])
    def test_a_forecast_is_named_by_its_series_if_there_are_several(self, series, name):
        table = pd.DataFrame(
            [(s, 0, t, 5.0, 5.0 + t) for s in series for t in (1, 2)],
            columns=["s", "cutoff", "t", "predicted", "actual"],
        )
        table.loc[len(table) - 1, "actual"] = 99
        miss = model_of(table, series="s", cutoff="cutoff", time="t")["largest_misses"][0]
        assert (miss["id"], miss["horizon"]) == (name, 2)


@pytest.mark.parametrize(
    ("kind", "floor", "divisor"), [("absolute", None, [1, 1]), ("counts", None, [2, 10]), ("relative", 50, [0.5, 1])]
)
def test_dots_have_their_weights_and_the_divisor_of_the_error_scale(result, model, kind, floor, divisor):
    scaled = replace(model, scale=replace(model.scale, kind=kind, floor=floor), largest_misses=[])
    data = loaded(actual=[5, 90], predicted=[4, 100], weight=[1, 3], cluster=["p", "q"]).data
    dots = choose_dots(data, replace(result, models={"predicted": scaled}))["predicted"]
    assert [dots.divisor, dots.weight, dots.residual] == approx(np.array([divisor, [0.5, 1.5], [1, -10]]))


def test_thinned_dots_follow_no_cycle_in_the_rows(result, model):
    data = loaded(actual=np.arange(6000) % 4, predicted=np.arange(6000)).data
    dots = choose_dots(data, replace(result, models={"predicted": replace(model, largest_misses=[])}))["predicted"]
    assert (dots.predicted // 4).tolist() == list(range(1500))
    assert np.bincount(dots.actual.astype(int)) == approx([375] * 4, rel=0.15)
