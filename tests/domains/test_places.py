"""Coordinates: neighbours, blocks of space, the check `spatial` and the map."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from domain_cases import case_of
from drawing import drawn, subject
from helpers import check, model_of
from matplotlib.collections import QuadMesh
from matplotlib.colors import to_hex
from pytest import approx
from written_results import computed

import regreport
from regreport.compute.dots import Dots
from regreport.domains.places import check as spatial
from regreport.domains.places import figures, wording
from regreport.domains.places.error_map import error_map
from regreport.render.figure_plan import plan_figures
from regreport.render.figures import canvas
from regreport.schema.checks import Check, Metric, Place, Side
from regreport.schema.error_map import ErrorMap
from regreport.stats import neighbours
from regreport.stats.persistence import winsorised
from regreport.stats.sites import distances, find_sites

PLANE = {"coordinates": ["x", "y"]}


def sound(seed, rows=600):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"x": rng.uniform(0, 100, rows), "y": rng.uniform(0, 100, rows), "predicted": rng.normal(0, 9, rows)}
    )
    return table.assign(actual=table.predicted + rng.normal(size=rows))


def with_field(table, seed, length=8):
    """A Gaussian field of variance 1, as a sum of waves, whose correlation is exp(-(d / length)²)."""
    rng = np.random.default_rng(seed + 1000)
    waves = table[["x", "y"]].to_numpy() @ rng.normal(0, 2**0.5 / length, (2, 200)) + rng.uniform(0, 2 * np.pi, 200)
    return table.assign(actual=table.actual + np.cos(waves).sum(axis=1) / 10)


def model(table, **options):
    return model_of(table, **(PLANE | options))


def test_consecutive_sites_of_a_grid_are_adjacent():
    east, north = np.mgrid[:16, :16].reshape(2, -1).astype(float)
    assert np.abs(np.diff(find_sites(east, north, degrees=False).points, axis=0)).sum(axis=1).tolist() == [1] * 255


def test_degrees_keep_their_distances_across_the_date_line():
    sites = find_sites(np.array([179.5, -179.5, 179.5]), np.array([60.0, 60, 61]), degrees=True)
    points = sites.points[sites.codes]
    assert distances(points[0], points[1:]) == approx([111.195 / 2, 111.195], rel=1e-4)


def test_morans_i_follows_its_definition():
    table = with_field(sound(0, 200), 0)
    points, errors = table[["x", "y"]].to_numpy(), (table.actual - table.predicted).to_numpy()
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1:9]
    centred = errors - errors.mean()
    assert model(table)["map"]["morans_i"] == approx(centred @ centred[nearest].mean(axis=1) / (centred @ centred))


def test_the_test_holds_its_level_where_the_spread_differs_by_place():
    table, rng = sound(1, 300), np.random.default_rng(1)
    (patches, _) = neighbours.levels_of(find_sites(table.x.to_numpy(), table.y.to_numpy(), degrees=False))
    errors = rng.normal(size=(400, 300)) * np.exp(table.x.to_numpy() / 40)
    assert 0.02 < np.mean([neighbours.moran(patches, each, np.ones(300), None).p < 0.05 for each in errors]) < 0.08


def test_a_field_is_found_with_its_reach_and_an_honest_gain():
    table = with_field(sound(2, 3000), 2)
    found = check(model(table), "spatial")
    reach = float(found["summary"].split("about ")[1].split()[0])
    assert found["status"] == "problem"
    assert reach == approx(8 * np.log(10) ** 0.5, rel=0.35)
    assert 0.6 < found["gain"] / (1 - (table.actual - table.predicted).std() ** -1) < 1


def test_the_worst_area_is_where_the_fault_is_and_a_column_that_follows_it_is_explained():
    table = sound(3, 2000)
    inside = table.x.between(20, 45) & table.y.between(60, 85)
    table = table.assign(actual=table.actual + 2 * inside, north=table.y)
    found = model(table, features="north")
    place = check(found, "spatial")["places"][0]
    assert [side[end] for side in place["where"] for end in ("low", "high")] == approx([20, 45, 60, 85], abs=5)
    assert [place["direction"] for place in check(found, "spatial")["places"]] == ["under"]
    assert [c["kind"] for c in found["checks"] if c["status"] == "problem" and not c["echo_of"] and c["on"]] == []


def test_a_missed_column_comes_before_the_pattern_that_it_makes():
    table = sound(4, 2000)
    table = table.assign(distance=np.hypot(table.x - 50, table.y - 50))
    found = model(table.assign(actual=table.actual + (table.distance - 38) / 15), features="distance")
    assert check(found, "spatial")["echo_of"] == {"kind": "slope", "on": "distance"}


@pytest.mark.parametrize(("jitter", "options"), [(0, {}), (0.01, {"cluster": "house"})])
def test_rows_at_one_address_are_no_pattern_and_no_more_evidence(jitter, options):
    once = sound(5, 200).assign(house=range(200))
    often = pd.concat([once] * 6, ignore_index=True).drop(columns=[] if options else "house")
    often[["x", "y"]] += np.random.default_rng(5).normal(0, jitter, (1200, 2))
    found, single = model(often, id=np.arange(1200), **options), model(once)
    assert check(found, "spatial")["status"] in ("pass", "inconclusive")
    widths = [each["metrics"]["bias"]["high"] - each["metrics"]["bias"]["low"] for each in (found, single)]
    assert widths[0] > 0.75 * widths[1]


def test_intervals_allow_for_a_field():
    tables = [with_field(sound(seed, 400), seed) for seed in range(12)]
    biases = [model(table)["metrics"]["bias"] for table in tables]
    factor = 1 + 400 * np.pi * 8**2 / 100**2 / 2  # of the mean's variance: 1 and the correlations with all other rows
    assert np.median([each["high"] - each["low"] for each in biases]) == approx(4 * (2 * factor / 400) ** 0.5, rel=0.3)


def test_the_order_of_the_rows_changes_nothing():
    table = with_field(sound(6), 6).round({"x": 0, "y": 0})
    first, second = model(table), model(table[::-1])
    assert (first["map"]["errors"], check(first, "spatial")["summary"]) == (
        second["map"]["errors"],
        check(second, "spatial")["summary"],
    )


def squares_of(table, found):
    return table.groupby([(table.x // found["width"]), (table.y // found["height"])])


def test_the_map_holds_each_squares_weighted_mean_and_leaves_out_a_wild_point():
    table = sound(7).assign(w=np.arange(600) % 3 + 1.0)
    table.loc[0, "x"], table.loc[1, "y"] = 1e6, np.nan
    found = model(table, weight="w")["map"]
    sums = squares_of(table[2:].assign(error=table.w * (table.actual - table.predicted)), found).sum()
    assert list(zip(found["columns"], found["lines"], strict=True)) == sums.index.tolist()
    assert found["errors"] == approx((sums.error / sums.w).tolist(), rel=0.006)


def test_a_shared_report_maps_only_squares_of_ten_rows():
    table = sound(8, 1000)
    found = model(table, aggregate_only=True)["map"]
    sizes = squares_of(table, found).size()
    assert found["rows"] == [sizes[square] for square in zip(found["columns"], found["lines"], strict=True)]
    assert min(found["rows"]) >= 10
    assert not 0 < 1000 - sum(found["rows"]) < 10


def test_the_figure_draws_those_means_in_squares_that_are_square_on_the_ground():
    table = sound(9)
    table = table.assign(lon=table.x / 100, lat=60 + table.y / 100).drop(columns=["x", "y"])
    result = regreport.evaluate(table, coordinates="lon,lat").result
    (figure,), seen = (figure for figure in plan_figures(result) if figure.key == "map"), []
    canvas.draw(lambda axes: (figure.plot(axes, Dots()), seen.append(axes)), figure.shape, "svg")
    (mesh,) = (each for each in seen[0].collections if isinstance(each, QuadMesh))
    assert mesh.get_array().T.compressed().tolist() == result.models["predicted"].map.errors
    east, north = np.diff(seen[0].transData.transform([(0, 60), (1, 61)]), axis=0)[0]
    assert east / north == approx(np.cos(np.radians(60.5)), rel=0.01)


@pytest.mark.parametrize("places", [0, 1, 5, 20])
def test_few_places_skip_the_check_and_still_give_a_page(places, tmp_path):
    table = sound(10, 100).assign(x=np.arange(100) % places if places else np.nan, y=0.0)
    report = regreport.evaluate(table, **PLANE)
    assert check(report.to_dict()["models"]["predicted"], "spatial")["status"] == "skipped"
    report.save(tmp_path / "r.html")
    assert regreport.verify(tmp_path / "r.html", table).exit_code == 0


def test_time_clusters_and_places_go_together():
    table = with_field(sound(11, 300), 11, length=15).assign(station=range(300))
    rng = np.random.default_rng(11)
    panel = pd.concat(
        [table.assign(day=day, actual=table.actual + rng.normal(size=300)) for day in range(12)], ignore_index=True
    )
    with_places, without = (
        model(panel, cluster="station", time="day", **more)
        for more in ({}, {"coordinates": None, "ignore": ["x", "y"]})
    )
    assert check(with_places, "spatial")["status"] == "problem"
    widths = [each["metrics"]["bias"]["high"] - each["metrics"]["bias"]["low"] for each in (with_places, without)]
    assert widths[0] > 1.3 * widths[1]


def test_under_a_loss_a_field_is_found_and_ties_alone_are_no_pattern():
    found = check(model(with_field(sound(12, 1000), 12), loss="mae"), "spatial")
    assert found["status"] == "problem" and "of the variance of the signs of the errors" in found["summary"]
    table, rng = sound(12, 2000), np.random.default_rng(13)
    above = rng.random(2000) < np.where(table.x < 50, 0.45, 0.0)  # the median is 0 on both sides
    table = table.assign(predicted=table.predicted.round(), actual=table.predicted.round() + above)
    assert check(model(table, loss="mae"), "spatial")["status"] != "problem"


def skewed(rows=2000):
    """The predictions are the true medians, and the errors grow with them."""
    rng, table = np.random.default_rng(14), sound(14, rows)
    table["predicted"] = rng.uniform(100, 900, rows)
    return table.assign(actual=table.predicted * rng.lognormal(0, 0.4, rows))


def cost(formula):
    return {"metrics": {"cost": formula}, "loss": "cost"}


@pytest.mark.parametrize(
    ("options", "best"),
    [
        ({"loss": "mae"}, np.median),
        ({"quantiles": {0.5: "predicted"}}, np.median),
        (cost("max(3 * residual, -residual)"), lambda e: np.quantile(e, 0.75, method="averaged_inverted_cdf")),
        (cost("residual ** 2"), np.mean),
    ],
)
def test_under_a_loss_the_map_holds_each_squares_best_shift_in_the_targets_unit(options, best):
    table = skewed().query("x > 30 or y > 30")
    case, residual = case_of(table, **PLANE, **options), table.actual - table.predicted
    found = error_map(case, [])
    shifts = squares_of(table.assign(residual=residual), vars(found)).residual.agg(lambda e: best(e))
    assert case.scale.kind == "relative" and found.errors == approx(shifts.tolist(), rel=0.006, abs=0.03)
    assert np.median(found.rows) >= 10 and found.spread == approx(np.mean(residual**2) ** 0.5, rel=0.005)


def test_without_a_loss_the_map_is_on_the_error_scale():
    table = skewed()
    case = case_of(table, **PLANE, scale="relative")
    found = error_map(case, [])
    assert found.errors == approx(squares_of(table.assign(e=case.scaled), vars(found)).e.mean().tolist(), rel=0.006)
    assert found.spread == approx(np.mean(case.scaled**2) ** 0.5, rel=0.005)


def test_a_shared_map_leaves_out_a_shift_that_is_one_of_a_squares_extreme_rows():
    found = error_map(case_of(skewed(), **PLANE, **cost("max(3 * residual, -residual)"), aggregate_only=True), [])
    assert min(found.rows) == 17  # with fewer, under five rows reach the upper quartile


@pytest.mark.parametrize(
    ("rows", "options", "across"),
    [(3, {}, 4), (200, {}, 20), (4000, {}, 48), (2000, {"loss": "mae"}, 10), (2000, {"aggregate_only": True}, 10)],
)
def test_squares_are_as_many_as_the_rows_can_fill(rows, options, across):
    table = sound(15, rows).assign(x=np.linspace(-70, 20, rows), y=lambda t: t.y / 2)
    found = error_map(case_of(table, **PLANE, **options), [])
    assert 1 < found.height * across / 90 <= 1.25 and found.width == found.height


def test_a_map_across_the_date_line_is_one_piece():
    table = sound(16, 200).assign(lon=lambda t: (t.x / 10 + 355) % 360 - 180, lat=lambda t: t.y / 10 - 65)
    found = error_map(case_of(table.drop(columns=["x", "y"]), coordinates="lon,lat"), [])
    assert sum(found.rows) == 200 and found.width == approx(2 * found.height, rel=0.01)
    assert np.ptp(found.columns) * found.width == approx(10, abs=found.width)
    assert abs(np.mean(found.columns) * found.width) == approx(180, abs=2)


@pytest.mark.parametrize("axis", ["x", "y"])
@pytest.mark.parametrize(("at", "left_out"), [(-80, 0), (180, 0), (-110, 1), (210, 1)])
def test_a_point_is_wild_if_it_lies_further_out_than_the_others_are_wide(axis, at, left_out):
    table = sound(17, 200)
    table.loc[0, axis] = at
    assert sum(error_map(case_of(table, **PLANE), []).rows) == 200 - left_out


@pytest.mark.parametrize(
    ("sizes", "heavy", "shown"),
    [([30, 12, 20], 1, [30, 12, 20]), ([30, 12, 9], 1, [30]), ([30, 12, 9, 1], 1, [30, 12]), ([30, 12], 99, [12])],
)
def test_no_square_gives_a_few_rows_away_by_itself_or_by_what_it_leaves(sizes, heavy, shown):
    table = sound(18, sum(sizes)).assign(x=np.repeat(10.0 * np.arange(len(sizes)), sizes), y=0.0, w=1.0)
    table.loc[0, "w"] = heavy
    assert error_map(case_of(table, **PLANE, weight="w", aggregate_only=True), []).rows == shown


def on_a_grid(*faults, bias=0):
    """Each fault is an amount and its rows. The noise cancels at each of the 16 by 16 sites."""
    x, y, row = np.mgrid[:16, :16, :4].reshape(3, -1).astype(float)
    table = pd.DataFrame({"x": x, "y": y, "predicted": np.arange(1024.0)})
    errors = bias + (-1) ** row + sum(amount * table.eval(rows) for amount, rows in faults)
    return table.assign(actual=table.predicted + errors)


def worst_areas(table):
    regions = spatial._worst_areas(case_of(table, **PLANE, scale="absolute"))
    return [(region.rows().sum(), [(side.column, side.low, side.high) for side in region.where]) for region in regions]


NORTH, SOUTH = "4 <= x < 8 and 9 <= y < 13", "x >= 12 and y < 4"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("second", "bias", "named"), [(-2, 0, 2), (-1, 0, 1), (2, 0, 1), (-2, 2, 1)])
def test_a_second_area_is_named_if_it_is_itself_off_the_other_way_and_far_enough(sign, second, bias, named):
    areas = [(64, [("x", 4, 8), ("y", 9, 13)]), (64, [("x", 12, None), ("y", None, 4)])]
    assert worst_areas(on_a_grid((3 * sign, NORTH), (second * sign, SOUTH), bias=bias * sign)) == areas[:named]


def test_the_worst_area_may_be_a_strip_but_never_the_whole_map():
    assert worst_areas(on_a_grid((2, "3 <= y < 5"))) == [(128, [("y", 3, 5)])]
    table = on_a_grid((-4, "x < 6"), bias=2)
    assert all(where for _, where in worst_areas(table.assign(x=table.x.where(table.x >= 6))))


@pytest.mark.parametrize("length", [3, 30])
def test_the_check_takes_the_level_that_explains_most_and_pays_for_each(length):
    table = with_field(sound(19, 800), 19, length).assign(w=np.arange(800) % 3 + 1.0)
    case = case_of(table, **PLANE, weight="w", scale="absolute")
    levels, weight = neighbours.levels_of(case.data.coordinates.sites), case.data.weight
    errors = case.residual - np.average(case.residual, weights=weight)
    tests = [neighbours.moran(patches, winsorised(errors, weight), weight, None) for patches in levels]
    best, squares = int(np.argmax([test.explained for test in tests])), weight @ errors**2
    found, limit = spatial.measure(levels, case, None, 0.05), case.settings.thresholds.pattern_share
    share, upper = tests[best].explained / squares, max(test.upper for test in tests) / squares
    assert found.p == approx(2 * tests[best].p, abs=0)
    assert (found.effect, found.size, found.effect_high, found.bound) == approx(
        (share, share / limit, upper, upper / limit)
    )
    foretold = levels[best].foretold(winsorised(errors, weight), weight, None)
    slope = np.linalg.lstsq((foretold * weight**0.5)[:, None], errors * weight**0.5)[0]
    assert found.fitted == approx(slope * foretold)


@pytest.mark.parametrize(
    ("names", "places", "unplaced", "says"),
    [
        (["x", "y"], 8, 0, ["as a plane", "allow for errors", "by an area.$"]),
        (["lon", "lat"], 7, 3, ["as degrees", "only 7 places", "not mapped: 3.$"]),
    ],
)
def test_the_note_says_how_the_coordinates_were_read(names, places, unplaced, says):
    table = sound(20, 40).assign(x=np.arange(40.0) % places, y=1.0)
    table.loc[: unplaced - 1, "x"] = np.nan
    note = regreport.evaluate(
        table.rename(columns=dict(zip("xy", names, strict=True))), coordinates=names
    ).result.scope.notes[-1]
    assert all(part in f"{note}$" for part in says)
    assert (wording.distance(0.5, in_kilometres=False), wording.distance(12.3, in_kilometres=True)) == (
        "0.5 units of the coordinates",
        "12 km",
    )


MAP = ErrorMap(["x", "y"], False, 10, 5, [-2, -2, 1], [3, 4, 4], [1, 1, 1], [-8, 2, 4], 6)


def map_figure(found=MAP, *areas, status="problem", **fields):
    places = [Place(where, 9, Metric(1), "under", Metric(1)) for where in areas]
    (figure,) = figures.plan(
        subject(computed(unit="$"), map=found, checks=[Check("spatial", None, status, "", places=places)], **fields)
    )
    return figure, drawn([replace(figure, shape="wide")], "map")


@pytest.mark.parametrize(("spread", "limit"), [(6, 7.6), (30, 15)])
def test_the_colours_reach_most_squares_and_at_least_half_of_a_rows_usual_error(spread, limit):
    figure, axes = map_figure(replace(MAP, spread=spread))
    mesh = axes.collections[-1]
    assert mesh.get_clim() == (-limit, limit) and mesh.get_array().tolist() == [[-8, *[None] * 3], [2, None, None, 4]]
    assert mesh.get_coordinates()[[0, -1], [0, -1]].tolist() == [[-20, 15], [20, 25]]
    assert axes.get_ylim() == (15, 25) and sum(axes.get_xlim()) == approx(0) and axes.get_xlim()[1] >= 20 - 1e-9
    (key,) = axes.figure.legends
    assert [to_hex(mesh.to_rgba(value)) for value in (99, -99)] == [key.legend_handles[i].get_color() for i in (0, 2)]
    assert key.get_texts()[0].get_text().startswith(f"Too low by ${limit}")
    assert "5 units of the coordinates wide" in figure.reading and "Not shown" not in figure.reading


@pytest.mark.parametrize(("columns", "lines"), [([0, 1, 40], [0, 1, 1]), ([0, 1, 1], [0, 1, 40])])
def test_a_long_map_and_a_tall_one_both_fit_with_square_squares(columns, lines):
    axes = map_figure(replace(MAP, columns=columns, lines=lines))[1]
    across, up = np.diff(axes.transData.transform([(0, 0), (10, 5)]), axis=0)[0]
    assert across == approx(up) and axes.get_xlim()[0] <= 1e-9 and axes.get_ylim() == (0, 5 * lines[-1] + 5)
    assert sum(axes.get_xlim()) == approx(10 * columns[-1] + 10)


@pytest.mark.parametrize(
    ("metrics", "shown", "size"),
    [({}, "mean error", "7.6%"), ({"best_shift": Metric(0)}, "best shift", "$7.6")],
)
def test_the_caption_and_the_key_say_what_the_squares_hold(metrics, shown, size):
    relative = regreport.evaluate(skewed(30), scale="relative", **cost("abs(residual) ** 1.5"), unit="$").result
    own = subject(relative, map=MAP, metrics=metrics, scale=relative.models["predicted"].scale)
    (figure,) = figures.plan(own)
    assert f"shows the {shown} of its rows" in figure.reading and "Not shown: 27 rows" in figure.reading
    assert f"Too high by {size}" in drawn([replace(figure, shape="wide")], "map").figure.legends[0].texts[2].get_text()


@pytest.mark.parametrize(
    ("degrees", "where", "frame"),
    [
        (False, [Side("x", low=-5.0, high=9.0), Side("y", low=18.0, high=None)], (-5, 18, 14, 7)),
        (False, [Side("x", low=-900.0, high=0.0)], (-20, 15, 20, 10)),
        (True, [Side("x", low=None, high=355.0)], (-20, 15, 15, 10)),
    ],
)
def test_a_problems_area_is_framed_within_the_map(degrees, where, frame):
    figure, axes = map_figure(replace(MAP, degrees=degrees), where)
    assert [patch.get_bbox().bounds for patch in axes.patches] == [frame] and "framed" in figure.reading
    assert ("560 km wide" in figure.reading) == degrees
    figure, axes = map_figure(MAP, where, status="minor")
    assert not axes.patches and "framed" not in figure.reading


@pytest.mark.parametrize(("above", "real"), [(0.45, False), (0.9, True)])
def test_among_many_ties_the_worst_area_must_be_off_however_they_are_taken(above, real):
    table = sound(21, 1500).round({"predicted": 0})
    chance = np.where(table.x < 50, above, 0)
    case = case_of(
        table.assign(actual=table.predicted + (np.random.default_rng(0).random(1500) < chance)), **PLANE, loss="mae"
    )
    found = spatial.measure(neighbours.levels_of(case.data.coordinates.sites), case, None, 0.01)
    assert (found.p < 0.01, found.gain is not None) == (real, real)
