"""How much better the model could be with the columns examined."""

import numpy as np
import pytest
from helpers import check, findings, model_of
from pytest import approx
from simulated import noisy, prices

COLUMNS = ["a", "b", "c"]


def headroom(table, **options):
    return check(model_of(table, features=COLUMNS, **options), "headroom")


def test_it_finds_what_no_one_or_two_columns_show_and_names_them(rng):
    table = noisy(rng, 3000).assign(spare=rng.normal(size=3000))
    table["actual"] += 2 * np.sign(table.a * table.b * table.c)
    model = model_of(table, features=["spare", *COLUMNS])
    found = check(model, "headroom")
    assert findings(model) == [("headroom", None)] and "would cut RMSE by about" in model["verdict"]
    assert 0.25 < found["gain"] == found["effect"] < 1 - 1 / 5**0.5  # no more than the true pattern would bring
    named = found["summary"].split("leans most on ")[1].rstrip(".").replace(" and", ",").split(", ")
    assert sorted(named) == COLUMNS


def test_it_ranks_after_the_findings_that_explain_it_and_its_gain_is_the_whole(rng):
    table = noisy(rng, 1500)
    table["actual"] += 1.5 * table.a + table.b
    model = model_of(table, features=COLUMNS)
    assert findings(model) == [("slope", "a"), ("slope", "b"), ("headroom", None)]
    assert check(model, "headroom")["gain"] == approx(
        0.9 * (1 - (1 + 3.25 / 3) ** -0.5), rel=0.1
    )  # trees get most of it
    assert "includes the gains" in check(model, "headroom")["summary"]


def test_it_echoes_a_finding_that_promises_as_much(rng):
    table = noisy(rng, 1000)
    table["actual"] += 1.5 * table.a
    model = model_of(table, features=COLUMNS)
    assert check(model, "headroom")["echo_of"] == {"kind": "slope", "on": "a"}
    assert check(model, "headroom")["gain"] >= check(model, "slope", "a")["gain"]


def test_a_gain_below_the_threshold_is_minor(rng):
    table = noisy(rng, 600)
    table["actual"] += table.a
    assert headroom(table, thresholds={"headroom_gain": 0.3})["status"] == "minor"


def test_its_gain_is_in_the_targets_unit_and_counts_the_gross_errors(rng):
    table = prices(rng, 1500).join(noisy(rng, 1500)[COLUMNS])
    table["actual"] += 0.3 * table.predicted * table.a * table.b * 1.5
    assert headroom(table)["gain"] == approx(1 - (1 + 0.15**2 / 0.01) ** -0.5, abs=0.08)
    table.loc[0, "actual"] = 1e6
    assert headroom(table)["gain"] < 0.001


def test_clusters_stay_together(rng):
    owner = np.arange(800) % 40
    table = noisy(rng, 800).assign(owner=owner, a=rng.normal(size=40)[owner], b=rng.normal(size=40)[owner])
    table["actual"] += 2 * rng.normal(size=40)[owner]
    assert headroom(table)["status"] == "problem"  # the trees learn each owner by heart
    assert headroom(table, cluster="owner")["status"] == "inconclusive"


def test_blocks_of_time_stay_together(rng):
    day = np.arange(800) // 10
    table = noisy(rng, 800).assign(day=day, a=rng.normal(size=80)[day], b=rng.normal(size=80)[day])
    table["actual"] += 2 * rng.normal(size=80)[day]
    assert headroom(table)["status"] == "problem"
    assert headroom(table, time="day")["status"] == "inconclusive"


@pytest.mark.parametrize("options", [{"cluster": "unit"}, {"time": "unit"}, {"cluster": "owner", "time": "unit"}])
def test_a_true_pattern_is_still_found_among_clusters_and_over_time(rng, options):
    table = noisy(rng, 900).assign(unit=np.arange(900) // 15, owner=np.arange(900) % 15)
    table["actual"] += 3 * table.a * table.b + 0.5 * rng.normal(size=60)[table.unit]
    found = headroom(table, **options)
    assert found["status"] == "problem" and 0.1 < found["gain"] < 0.33


@pytest.mark.parametrize("unevenness", [0, 2], ids=["even weights", "very uneven weights"])
def test_its_p_value_is_not_too_small_when_there_is_nothing_to_find(unevenness):
    found = []
    for rng in map(np.random.default_rng, range(20)):
        table = noisy(rng, 150).assign(w=rng.lognormal(0, unevenness, 150))
        found.append(check(model_of(table, features="a", weight="w"), "headroom"))
    p = np.sort([c["p_value"] for c in found if c["status"] != "skipped"])
    # Of 20 uniform values, the least is below 0.002, or four are below 0.05, in one run of 20.
    assert len(p) >= 10 and p[0] > 0.002 and p[3] > 0.05
    assert not any(c["status"] == "pass" or c["ruled_out"] for c in found)  # finding nothing proves nothing


@pytest.mark.parametrize(("rows", "clusters", "reason"), [(99, 99, "at least 100 rows"), (210, 7, "too few indep")])
def test_it_needs_rows_and_clusters(rng, rows, clusters, reason):
    found = headroom(noisy(rng, rows).assign(owner=np.arange(rows) % clusters), cluster="owner")
    assert found["status"] == "skipped" and reason in found["summary"]


def test_on_large_data_it_states_the_share_that_it_used(rng):
    table = noisy(rng, 30_000)
    table["actual"] += 3 * table.a * table.b
    found = check(model_of(table, features=["a", "b"]), "headroom")
    used = int(found["summary"].split("measured on ")[1].split(" of the 30,000")[0].replace(",", ""))
    assert used == approx(20_000, rel=0.03) and found["gain"] == approx(1 - 0.5**0.5, abs=0.03)


def test_of_many_levels_it_looks_at_the_largest(rng):
    table = noisy(rng, 600).assign(town=np.append(np.arange(540) % 3, 3 + np.arange(60) % 30))
    table["actual"] += 3 * table.a * ((table.town == 0) * 1 - (table.town == 1))
    assert check(model_of(table, features="a", segments="town"), "headroom")["gain"] > 0.3
