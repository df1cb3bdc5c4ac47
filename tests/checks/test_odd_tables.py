"""However odd a small table is, the checks neither fail nor warn, and what they report is consistent."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import regreport

OPTIONS = [
    {"features": ["x", "z"]},
    {"segments": ["s", "c"]},
    {"time": "t"},
    {"cluster": "c"},
    {"weight": "w"},
    {"aggregate_only": True},
    {"intervals": {0.8: ["low", "high"]}},
]


def odd_values(rng, rows):
    shapes = [
        np.full(rows, rng.integers(0, 3)),
        rng.normal(size=rows),
        rng.integers(0, 3, rows),
        rng.lognormal(0, 4, rows),
        rng.exponential(size=rows) * (rng.random(rows) < 0.15),
        np.append(rng.uniform(1, 2, rows - 1), rng.choice([1e-12, 3e4, 3e12])),
        np.linspace(0, 1, rows),
    ]
    return shapes[rng.integers(len(shapes))] * 1.0


def odd_case(seed):
    rng = np.random.default_rng(seed)
    rows, unit = rng.choice([10, 16, 24, 55, 120, 240]), rng.choice([1, 1, 1, 1e-35, 1e25])
    table = pd.DataFrame({name: odd_values(rng, rows) for name in ("predicted", "error", "reach", "x", "z", "t", "w")})
    table["actual"] = rng.choice([0, 1, 1, 1, 30]) * table.predicted + table.error + rng.choice([0, 0, 1]) * table.x
    table = table.assign(low=table.predicted - table.reach, high=table.predicted + table.reach, w=table.w.abs())
    table[["actual", "predicted", "low", "high"]] *= unit
    for name in ("s", "c"):
        table[name] = rng.integers(0, rng.choice([1, 2, 5, 12, rows]), rows).astype(str)
    for name in ("x", "z", "t", "s"):
        table[name] = table[name].mask(rng.random(rows) < rng.choice([0, 0, 0.02, 0.4, 0.95]))
    options = {name: value for option in OPTIONS if rng.random() < 0.45 for name, value in option.items()}
    return table, options | {"scale": rng.choice(["auto", "auto", "auto", "counts", "relative"]), "fail_on": "any"}


def assert_consistent(result, least_rows):
    model = result["models"]["predicted"]
    assert not re.search(r"\b(nan|inf|None)\b", json.dumps(model, allow_nan=False))
    checks = {(c["kind"], c["on"]): c for c in model["checks"]}
    for found in checks.values():
        assert found["p_value"] is None or 0 <= found["p_value"] <= found["p_adjusted"] <= 1
        assert 0 <= (found["gain"] or 0) <= 1
        assert all((place["rows"] < least_rows) == (place["residual"]["value"] is None) for place in found["places"])
        if found["echo_of"]:
            lead = checks[found["echo_of"]["kind"], found["echo_of"]["on"]]
            assert lead["status"] in ("problem", "caution") and not lead["echo_of"]
    has_problems = any(found["status"] == "problem" for found in checks.values())
    assert has_problems == (result["outcome"] == "problems") == (result["requirements"][0]["status"] == "failed")
    assert has_problems == (model["findings"] > 0)


@pytest.mark.parametrize("first", range(0, 80, 20))
def test_odd_tables(first):
    evaluated = 0
    for table, options in map(odd_case, range(first, first + 20)):
        try:
            result = regreport.evaluate(table, **options).to_dict()
        except regreport.InputError:
            continue
        assert_consistent(result, 10 if "aggregate_only" in options else 1)
        evaluated += 1
    assert evaluated >= 10
