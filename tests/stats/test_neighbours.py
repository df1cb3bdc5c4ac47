"""Sites, Moran's I and blocks of space, against plain loops."""

from itertools import permutations, product

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics.pairwise import haversine_distances

from regreport.schema.predictions import Coordinates, Sites
from regreport.stats import neighbours, sites, spatial_blocks
from regreport.stats.neighbours import Patches
from regreport.stats.sites import distances, find_sites
from regreport.stats.spatial_blocks import Sharing, allow_for_space, sharing
from regreport.stats.units import INDEPENDENT, Dependence


def scattered(rng, count):
    """Two rows at each site, and a last one without a place."""
    east, north = np.append(np.repeat(rng.uniform(-50, 50, (2, count)), 2, axis=1), [[np.nan], [0]], axis=1)
    return find_sites(east, north, degrees=False), np.nan_to_num(east), rng.uniform(0.5, 3, len(east))


def nearest_to(points, site):
    return np.linalg.norm(points - points[site], axis=1).argsort()[1:9]


def centred_totals(found, values, weight):
    placed = found.codes < found.count
    centred = values - np.average(values[placed], weights=weight[placed])
    return np.bincount(found.codes, weight * centred)[:-1], np.bincount(found.codes, weight)[:-1]


def test_rows_at_one_address_share_a_site_and_a_row_without_one_gets_the_last_code():
    east, north = np.array([[3, -1, 3, np.nan, 3, 3], [5, 2, 5, 2, np.nan, -4]])
    found = find_sites(east, north, degrees=False)
    assert found.count == 3 and found.codes[[3, 4]].tolist() == [3, 3]
    assert found.points[found.codes[[0, 1, 2, 5]]].tolist() == [[3, 5], [-1, 2], [3, 5], [3, -4]]


@pytest.mark.parametrize("shift", [-100, 40])
def test_the_curve_runs_through_a_narrow_grid_in_squares(shift):
    east, north = np.mgrid[:4, :16].reshape(2, -1) + float(shift)
    runs = find_sites(east, north, degrees=False).points.reshape(4, 16, 2)
    assert np.ptp(runs, axis=1).tolist() == [[3, 3]] * 4


@pytest.mark.parametrize(("longitudes", "centre"), [([10.2, 30.7], 20.5), ([170, -170], -179.5), ([260, -80], -89.5)])
def test_the_central_meridian_is_opposite_the_widest_gap(longitudes, centre):
    assert sites.central_meridian(np.array(longitudes, dtype=float)) == centre


def test_degrees_are_projected_about_that_meridian_with_equal_areas():
    east, north = sites._equal_area(np.array([170.0, -170]), np.array([60.0, 0]))
    assert [*east, *north] == approx([-10.5 / 2, 9.5, 60, 0])


def test_distances_on_the_globe_follow_its_surface():
    longitude, latitude = np.array([[10.0, -170, 100, -45], [20, -20, 65, -33]])
    found = find_sites(longitude, latitude, degrees=True)
    points = found.points[found.codes]
    expected = 6371.0088 * haversine_distances(np.radians([latitude, longitude]).T)
    assert distances(points[:, None], points) == approx(expected)


@pytest.mark.parametrize(("count", "levels"), [(29, []), (239, [239]), (240, [240, 30]), (2000, [2000, 250, 31])])
def test_each_level_has_an_eighth_of_the_patches_and_at_least_thirty(rng, count, levels):
    assert [patches.count for patches in neighbours.levels_of(scattered(rng, count)[0])] == levels


def test_a_patch_is_a_run_of_sites_about_their_centre(rng):
    found = scattered(rng, 240)[0]
    patches, centres = Patches.of(found, 30), found.points.reshape(30, 8, 2).mean(axis=1)
    assert patches.centres == approx(centres) and patches.codes.tolist() == (found.codes // 8).tolist()
    apart = [np.linalg.norm(centres[nearest_to(centres, i)] - centres[i], axis=1) for i in range(30)]
    assert patches.spacing == approx(np.median(apart))


@pytest.mark.parametrize(("slope", "step"), [(0.02, 1), (0.02, 2), (0, 1)])
def test_morans_i_and_its_test_follow_from_every_choice_of_signs(rng, monkeypatch, slope, step):
    monkeypatch.setattr(neighbours, "_MOST_JUDGED", 45 // step + step - 1)
    found, east, weight = scattered(rng, 45)
    values, clusters = 4 + slope * east + rng.normal(size=91) + (not slope) * (found.codes % 2), found.codes % 9
    clusters[0], units = 8 - clusters[1] % 8, np.arange(45) % 9
    units[found.codes[0]] = 9 if clusters[0] != clusters[1] else clusters[0]  # a site of two clusters stands alone
    totals, weights = centred_totals(found, values, weight)
    judged, products, lags = np.arange(0, 45, step), np.zeros((10, 10)), []
    for site in judged:
        others = [other for other in nearest_to(found.points, site) if units[other] != units[site]]
        lags.append(totals[others].sum() / weights[others].sum())
        np.add.at(products[units[site]], units[others], totals[site] * totals[others] / weights[others].sum())
    null = [signs @ products @ signs for signs in np.array(list(product([-1, 1], repeat=10)))]
    covariance, squares = products.sum(), weights[judged] @ np.square(lags) * weights[judged].sum() / weights.sum()

    moran = neighbours.moran(Patches.of(found, 45), values, weight, clusters)
    assert moran.value == approx(covariance / (totals**2 / weights)[judged].sum())
    assert moran.p == approx(stats.pearson3.sf(covariance / np.std(null), max(stats.skew(null), 0.01)))
    assert (covariance > 0) == bool(slope) and moran.explained == approx(max(covariance, 0) ** 2 / squares)
    assert moran.upper == approx(max(covariance + 1.645 * np.std(null), 0) ** 2 / squares)


def test_neighbours_within_one_cluster_give_no_test(rng):
    found, east, weight = scattered(rng, 30)
    assert neighbours.moran(Patches.of(found, 30), east, weight, np.zeros(61, dtype=int)) is None


@pytest.mark.parametrize("most_judged", [100, 7])
def test_a_row_is_foretold_by_the_neighbours_outside_its_cluster(rng, monkeypatch, most_judged):
    monkeypatch.setattr(neighbours, "_MOST_JUDGED", most_judged)
    found, east, weight = scattered(rng, 30)
    clusters, expected = found.codes % 4, []
    for site in found.codes[:-1]:
        rows = np.isin(found.codes, nearest_to(found.points, site)) & (clusters != site % 4)
        expected.append(np.average(east[rows], weights=weight[rows]))
    assert Patches.of(found, 30).foretold(east, weight, clusters) == approx([*expected, 0])


@pytest.mark.parametrize("wave", [12, 40])
def test_the_reach_is_the_middle_of_the_first_ring_with_a_tenth_of_the_covariance(rng, wave):
    found, east, weight = scattered(rng, 60)
    values, patches, rings = 9 + 5 * np.sin(east / wave), Patches.of(found, 60), np.zeros((20, 2))
    (totals, weights), spacing = centred_totals(found, values, weight), patches.spacing
    for i, j in permutations(range(60), 2):
        apart = np.linalg.norm(found.points[i] - found.points[j]) / spacing
        rings[max(int(np.ceil(3 * np.log2(apart))), 0)] += totals[i] * totals[j], weights[i] * weights[j]
    ring = next(ring for ring, (top, bottom) in enumerate(rings) if top / bottom <= rings[0, 0] / rings[0, 1] / 10)
    assert ring > 1 and neighbours.correlation_range(patches, values, weight) == approx(
        spacing * 2 ** ((ring - 0.5) / 3)
    )


def in_a_row(count, unplaced=0):
    return Sites(np.arange(count + unplaced).clip(max=count), np.zeros((count, 2)))


@pytest.mark.parametrize("values", [np.ones(64), np.tile([3.0, -1], 32)])
def test_errors_that_neighbours_do_not_share_need_no_blocks(values):
    assert sharing(in_a_row(64), np.ones(64), values) == Sharing(1, 0) and Sharing().block == 1


@pytest.mark.parametrize(("run", "lengths"), [(4, [2, 4]), (32, [2, 4, 8, 16])])
def test_sharing_follows_the_variance_of_runs_for_as_long_as_it_grows(rng, run, lengths):
    values, weight = np.repeat(np.tile([7.0, -2], 64 // run), run), rng.uniform(0.8, 1.2, 128)
    totals = weight * (values - np.average(values, weights=weight))
    factors = [np.mean(np.convolve(totals, np.ones(n), "valid") ** 2) / (n * (1 - n / 128)) for n in lengths]
    excess = np.array(factors) / np.mean(totals**2) - 1
    closest = (excess / (np.array(lengths) - 1)).max()
    whole = excess[-1] * (1 + np.sqrt(excess[-1] / closest / lengths[-1]) / 2) ** 2
    found = sharing(in_a_row(128), weight, values)
    assert (found.factor, found.area) == approx((1 + whole, whole / closest))


def test_blocks_grow_with_what_is_shared_and_make_up_for_their_borders():
    assert (Sharing(1.5, 9).block, Sharing(3, 9).block) == (1 + 18, 1 + 36)
    assert Sharing(3, 9).inflation(36) == approx(3 / (1 + 2 / 1.25**2))


@pytest.fixture
def blocks(monkeypatch):
    """With each series given as what it shares."""
    monkeypatch.setattr(spatial_blocks, "sharing", lambda sites, weight, shared: shared)

    def allowed(count, shared, dependence=INDEPENDENT, unplaced=0, **options):
        places = Coordinates(("x", "y"), None, None, False, in_a_row(count, unplaced))
        return allow_for_space(dependence, places, np.ones(count + unplaced), [Sharing(), shared], **options)

    return allowed


@pytest.mark.parametrize(
    ("count", "shared", "options", "size"),
    [
        (100, Sharing(2, 1), {}, 5),
        (96, Sharing(2, 50), {}, 12),
        (90, Sharing(2, 50), {"fewest": 30}, 3),
        (3000, Sharing(), {}, 3),
    ],
)
def test_blocks_suit_the_most_shared_series_and_number_from_eight_to_a_thousand(blocks, count, shared, options, size):
    found = blocks(count, shared, unplaced=2, **options)
    assert found.blocks.codes.tolist() == [*np.arange(count) // size, count // size, count // size + 1]
    assert found.clusters is None and found.inflation == approx(shared.inflation(size))


def test_blocks_of_one_row_leave_only_the_larger_inflation_which_has_a_limit(blocks):
    assert blocks(7, Sharing(9, 9)) is INDEPENDENT
    assert blocks(20, Sharing(), Dependence(inflation=1.3), unplaced=2, fewest=30) == Dependence(inflation=1.3)
    assert blocks(8, Sharing(90, 900)) == Dependence(inflation=3)


def test_beside_blocks_of_time_each_cluster_joins_the_first_block_that_it_is_in(blocks):
    days, clusters = np.arange(40) % 3, np.arange(40) // 8
    assert blocks(40, Sharing(2, 1), Dependence.of(None, days)).clusters.codes.tolist() == [*np.arange(40) // 5]
    assert blocks(40, Sharing(2, 1), Dependence.of(clusters)).clusters.codes.tolist() == clusters.tolist()
    both = blocks(40, Sharing(2, 1), Dependence.of(np.array([0, 1, 2, 3, 1] + [3] * 30 + [4] * 5), days))
    assert both.clusters.codes.tolist() == [0] * 35 + [1] * 5 and both.blocks.codes.tolist() == days.tolist()
