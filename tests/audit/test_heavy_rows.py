"""Under --aggregate-only, no figure is the value of a row that holds most of some group's weight."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import model_of
from pytest import approx

import regreport

WEIGHTS = {
    "one row": lambda rng, rows: np.where(np.arange(rows) == 3, 1e10, 1.0),
    "a few in each band": lambda rng, rows: np.where(np.arange(rows) < 8, 1e10, 1.0) * rng.uniform(1, 2, rows),
    "a long tail": lambda rng, rows: rng.pareto(0.3, rows) + 1,
}
REVIEWS = {
    "plain": {"weight": "w", "time": "when", "intervals": {"predicted": {0.8: ["low", "high"]}}},
    "valuation": {"weight": "w", "metric_sets": ["valuation"], "fold": "fold"},
    "insurance": {"exposure": "w", "metric_sets": ["insurance"]},
    "in parts": {"weight": "w", "memory_rows": 10_000},
}


def homes(rng, weights, rows=500):
    predicted, area, town = rng.lognormal(5, 0.5, rows), rng.normal(90, 9, rows), rng.choice(list("uvwxyz"), rows)
    actual = predicted * rng.lognormal(0.3 * (town == "u") + 0.01 * (area - 90), 0.1)
    rival, low, high = (predicted * rng.uniform(start, start + 0.2, rows) for start in (0.9, 0.6, 1.2))
    numbers = {"actual": actual, "predicted": predicted, "rival": rival, "low": low, "high": high, "area": area}
    labels = {"town": town, "fold": np.arange(rows) % 5, "when": rng.uniform(0, 50, rows)}
    return pd.DataFrame({**numbers, **labels, "w": weights(rng, rows)})


def given_away(table, result):
    """The values of the heaviest rows that the result holds in more than three digits."""
    numbers = []
    json.loads(json.dumps(result), parse_float=lambda text: numbers.append(abs(float(text))))
    heavy = table.nlargest(8, "w")
    error, rival = heavy.actual - heavy.predicted, heavy.actual - heavy.rival
    derived = [error, rival, error.abs() - rival.abs(), error / heavy.actual, 100 * error / heavy.predicted]
    derived += [heavy.predicted / heavy.actual, heavy.high - heavy.low, heavy.actual * heavy.w]
    values = np.abs([*heavy[["actual", "predicted", "rival", "area", "when"]].to_numpy().T, *derived]).ravel()
    # Figures are stored in full, or in five or six digits.
    shortened = {float(f"{value:.{digits}g}") for value in values for digits in (5, 6)}
    return [
        number
        for number in numbers
        if number != float(f"{number:.3g}") and (number in shortened or np.isclose(number, values, 1e-7, 0).any())
    ]


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("review", REVIEWS)
def test_no_value_of_a_heavy_row_is_in_the_result(rng, tmp_path, weights, review):
    data = table = homes(rng, WEIGHTS[weights], 10_500 if review == "in parts" else 500)
    if review == "insurance":
        data = table.assign(**{name: table[name] * table.w for name in ("actual", "predicted", "rival")})
    data.to_parquet(tmp_path / "homes.parquet")
    options = {"predicted": ["predicted", "rival"], "features": "area", "segments": "town", **REVIEWS[review]}
    shown, private = (
        regreport.evaluate(tmp_path / "homes.parquet", **options, aggregate_only=a) for a in (False, True)
    )
    assert given_away(table, shown.to_dict()) and given_away(table, private.to_dict()) == []


def test_a_dominated_level_is_withheld_and_the_rest_stay_exact(rng):
    table = homes(rng, lambda rng, rows: np.where(np.arange(rows) == 0, 40, 1.0))
    table["town"] = np.where(table.index < 30, "small", np.where(table.index % 2, "east", "west"))
    options = {"weight": "w", "segments": "town", "metric_sets": ["insurance"], "aggregate_only": True}
    report = regreport.evaluate(table, predicted="predicted", require=["mae < 1000 for each town"], **options)
    model, errors = report.result.models["predicted"], (table.actual - table.predicted).abs()
    levels = {level.label: level for level in model.segments["town"]}
    # 69² / (40² + 29) is under 3 effective rows.
    assert {metric.value for metric in levels["small"].metrics.values()} == {None} and not levels["small"].judged
    assert levels["east"].metrics["mae"].value == approx(errors[table.town == "east"].mean())
    assert model.metrics["mae"].value == approx(np.average(errors, weights=table.w))
    assert all(level.totals is None for level in levels.values())
    assert report.result.requirements[0].status == "not assessable" and "withheld" in report.to_html()


def test_a_dominated_band_joins_a_neighbour_and_no_row_is_lost(rng):
    table = homes(rng, lambda rng, rows: np.where(np.arange(rows) == 0, 100, 1.0))
    shown, private = (model_of(table, weight="w", features="area", aggregate_only=a) for a in (False, True))
    for before, after in zip(shown["profiles"], private["profiles"], strict=True):
        rows = [band["rows"] for band in after["bands"]]
        assert len(rows) < len(before["bands"]) and sum(rows) == sum(band["rows"] for band in before["bands"])
        ordered = table.sort_values(after["on"]).w.to_numpy()
        assert min(w.sum() ** 2 / (w @ w) for w in np.split(ordered, np.cumsum(rows)[:-1])) >= 3


def test_where_one_row_dominates_all_the_metrics_are_rounded_and_say_so(rng):
    table = homes(rng, WEIGHTS["one row"])
    mae = np.average((table.actual - table.predicted).abs(), weights=table.w)
    rules = [f"mae <= {mae:.3g}", f"bias <= {mae:.3g}", f"bias >= -{mae:.3g}"]
    report = regreport.evaluate(table, weight="w", aggregate_only=True, require=rules)
    metric = report.result.models["predicted"].metrics["mae"]
    assert metric.value == float(f"{mae:.3g}") and metric.note in report.to_html().replace("&#39;", "'")
    assert "A few rows hold most of the weight" in report.result.scope.warnings[0]
    assert [rule.status for rule in report.result.requirements].count("not assessable") == 2
