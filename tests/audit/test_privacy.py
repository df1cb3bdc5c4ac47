"""Under --aggregate-only, no row can be had from the figures that are published, nor from their differences."""

import json
import re

import numpy as np
import pytest
from helpers import check, findings, model_of
from pytest import approx
from simulated import noisy

import regreport


def private(table, **options):
    return model_of(table, aggregate_only=True, **options)


def totals(model, rows):
    """Each published mean residual, as a count of rows and the sum of their residuals."""
    means = [(rows, model["metrics"]["bias"]["value"])]
    if model["without_gross"]:
        means.append((rows - model["gross_rows"], model["without_gross"]["bias"]["value"]))
    means += [(place["rows"], place["residual"]["value"]) for c in model["checks"] for place in c["places"]]
    for name, levels in model["segments"].items():
        means += [(level["rows"], level["metrics"]["bias"]["value"]) for level in levels]
        # A point on the chart has no count, so guess that it lacks one row of some level.
        means += [
            (v["rows"] - 1, point["residual"]) for v in levels for point in model["control_charts"][name]["points"]
        ]
    found = [(count, count * mean) for count, mean in means]
    for profile in model["profiles"]:
        bands = [(band["rows"], band["rows"] * band["residual"]["value"]) for band in profile["bands"]]
        found += [*bands, tuple(np.sum(bands, axis=0))]
    return np.array(found)


def given_away(table, model):
    """The rows whose residual is one such sum, or the difference of two."""
    counts, sums = np.vstack([totals(model, len(table)), [0, 0]]).T
    guesses = np.subtract.outer(sums, sums)[np.subtract.outer(counts, counts) == 1]
    residual = (table.actual - table.predicted).to_numpy()
    return np.flatnonzero(np.isclose(residual[:, None], guesses, rtol=1e-9, atol=1e-9).any(axis=1)).tolist()


def people(rng, rows=400, gross=0):
    table = noisy(rng, rows).assign(town=np.arange(rows) % 8, sex=rng.choice(["f", "m"], rows))
    table["actual"] += 0.5 + 2 * (table.town == 0) + table.a
    table.loc[: gross - 1, "actual"] += rng.uniform(500, 900, gross) * (-1) ** np.arange(gross)
    return table


def test_one_gap_in_a_feature_gives_no_row_away(rng):
    table = people(rng).assign(a=lambda t: t.a.where(t.index != 5))
    assert given_away(table, model_of(table, features="a")) == [5]
    assert given_away(table, private(table, features="a")) == []


@pytest.mark.parametrize(("rows", "gross"), [(400, 1), (400, 3), (400, 11), (19, 1)])
def test_setting_gross_errors_aside_gives_no_row_away(rng, rows, gross):
    table = people(rng, rows, gross).assign(actual=lambda t: t.actual + 3)
    options = {"features": "a", "segments": ["town", "sex"]} if rows > 100 else {}
    assert given_away(table, model_of(table, **options))
    model = private(table, **options)
    assert model["gross_rows"] == gross and given_away(table, model) == []


def test_the_rows_that_hide_a_gross_error_are_owned_up_to_and_hide_no_fault(rng):
    model = private(people(rng, gross=1), features="a", segments="town")
    assert {("segment", "town"), ("slope", "a"), ("outliers", None)} <= set(findings(model))
    bias = check(model, "bias")
    assert bias["places"][0]["rows"] == 389 and "leave out 1 gross error, and 10 other rows" in bias["summary"]
    assert "by lot" not in check(model, "headroom")["summary"]


@pytest.mark.parametrize(("gross", "shown"), [(9, False), (10, True)])
def test_the_size_of_a_few_gross_errors_is_withheld(rng, gross, shown):
    table = noisy(rng, 400)
    model = private(table.assign(actual=table.actual + 700 * (table.index < gross)))
    outliers = check(model, "outliers")
    assert outliers["status"] == "problem" and "See" not in outliers["summary"] and model["largest_misses"] == []
    assert (outliers["effect"] is not None) == ("RMSE would be" in outliers["summary"]) == shown
    assert bool(model["without_gross"]) == shown and model["metrics"]["max_error"]["value"] is None


def test_a_place_that_is_left_with_few_rows_has_no_figures(rng):
    table = noisy(rng, 600).assign(a=np.repeat([0, 1], [584, 16]))
    table["actual"] += 5 * table.a + 700 * (table.index >= 593)
    slope = check(private(table, features="a", thresholds={"alpha": 0.2}), "slope", "a")
    assert [place["residual"]["value"] is None for place in slope["places"]] == [False, True]
    assert slope["summary"].count("Where") == 1


def test_rows_that_break_a_rule_are_counted_and_not_numbered(rng):
    table = noisy(rng, 200).assign(predicted=lambda t: t.predicted.where(t.a > 0, t.actual).where(t.index > 4, t.b - 2))
    model = private(table)
    assert "in 5 of 200 rows" in check(model, "range")["summary"]
    assert not re.search(r"rows? \d", check(model, "range")["summary"] + check(model, "leakage")["summary"])


def test_no_centre_of_a_band_or_end_of_a_curve_gives_an_extreme_value_away(rng):
    table = noisy(rng, 300).assign(a=np.append(np.arange(299) % 5, 123_457.0))
    (profile,) = (p for p in private(table, features="a")["profiles"] if p["on"] == "a")
    assert max([band["centre"] for band in profile["bands"]] + profile["curve"]["x"]) <= 4


@pytest.mark.parametrize("options", [{"segments": "part"}, {"split": "part", "holdout": "b"}, {"fold": "part"}])
def test_no_metric_is_published_on_a_few_rows(rng, options):
    table = noisy(rng, 200).assign(part=["a"] * 100 + ["b"] * 99 + ["lone"])
    model = private(table, **options)
    tables = [model["samples"], *model["segments"].values()]
    assert min(level["rows"] for levels in tables for level in levels) >= 99 and "lone" not in json.dumps(model)


@pytest.mark.parametrize("rows", [1, 9])
def test_a_table_of_a_few_rows_is_refused(rng, rows):
    with pytest.raises(regreport.InputError, match="aggregate-only"):
        private(noisy(rng, rows))


def test_the_label_of_a_band_is_true_of_its_rows(rng):
    table = noisy(rng, 300).assign(a=np.repeat([0, 1, 2, 3, 9], [150, 130, 8, 8, 4]))
    (profile,) = (p for p in private(table, features="a")["profiles"] if p["on"] == "a")
    assert [(band["label"], band["rows"]) for band in profile["bands"]] == [("0", 150), ("1", 130), ("2 or more", 20)]


def test_a_median_is_rounded_since_it_is_one_rows_value(rng):
    table = noisy(rng, 101)
    median = (table.actual - table.predicted).abs().median()
    assert private(table)["metrics"]["median_ae"]["value"] == approx(float(f"{median:.3g}"), abs=1e-12)


def test_coverage_is_not_judged_in_levels_that_were_pooled(rng):
    table = noisy(rng, 200).assign(town=np.arange(200) // 4)
    model = private(table, segments="town", intervals={0.9: [table.predicted - 1, table.predicted + 1]})
    assert check(model, "coverage", "town")["status"] == "skipped"
