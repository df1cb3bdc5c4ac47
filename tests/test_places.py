"""Coordinates: neighbours, blocks of space, the check `spatial` and the map."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, model_of
from matplotlib.collections import QuadMesh
from pytest import approx

import regreport
from regreport.compute.dots import Dots
from regreport.render.figure_plan import plan_figures
from regreport.render.figures import canvas
from regreport.stats import neighbours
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
    (figure,), drawn = (figure for figure in plan_figures(result) if figure.key == "map"), []
    canvas.draw(lambda axes: (figure.plot(axes, Dots()), drawn.append(axes)), figure.shape, "svg")
    (mesh,) = (each for each in drawn[0].collections if isinstance(each, QuadMesh))
    assert mesh.get_array().T.compressed().tolist() == result.models["predicted"].map.errors
    east, north = np.diff(drawn[0].transData.transform([(0, 60), (1, 61)]), axis=0)[0]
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
    assert check(model(with_field(sound(12, 1000), 12), loss="mae"), "spatial")["status"] == "problem"
    table, rng = sound(12, 2000), np.random.default_rng(13)
    above = rng.random(2000) < np.where(table.x < 50, 0.45, 0.0)  # the median is 0 on both sides
    table = table.assign(predicted=table.predicted.round(), actual=table.predicted.round() + above)
    assert check(model(table, loss="mae"), "spatial")["status"] != "problem"
