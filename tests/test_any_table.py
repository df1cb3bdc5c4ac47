"""Any small table gives a report with strict JSON, or an InputError."""

import contextlib
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regreport

CELLS = st.one_of(
    st.sampled_from(
        ["", "NA", "1,5", "1.234", "$3", "12%", "2024-01-31", "03/04/2024", "Total", '"', "inf", "0", "1e-320"]
    ),
    st.integers(-3, 3).map(str),
    st.floats().map(str),
    st.text(max_size=3),
)
ROLES = [
    {"features": ["x"]}, {"segments": ["s"]}, {"time": "t"}, {"cluster": "c"}, {"weight": "w"}, {"all_features": True},
    {"aggregate_only": True}, {"metric_sets": ["valuation", "insurance"], "n_features": 2}, {"split": "part"},
    {"predicted": ["predicted", "rival"]}, {"quantiles": {"predicted": {0.1: "low", 0.9: "high"}}},
    {"quantiles": {"other": {0.5: "low", 0.8: "high"}}}, {"require": ["r2.low > 0", "mape < 5"], "fail_on": ["any"]},
]  # fmt: skip


def odd_column(rng, rows):
    shapes = [
        rng.normal(size=rows),
        rng.standard_cauchy(rows),
        rng.lognormal(0, 3, rows),
        rng.integers(0, rng.integers(1, 6), rows),
        np.arange(rows),
        (rng.random(rows) < 0.08) * rng.exponential(size=rows),
        np.arange(rows) == 0,
        np.sort(rng.integers(0, 20, rows)),
    ]
    return shapes[rng.integers(len(shapes))] * rng.choice([1, 1, 1, 1e-30, 1e30]) + rng.choice([0, 0, 0, 0.1, 1e9])


def odd_report(seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([1, 2, 3, 9, 10, 12, 21, 45, 101, 130, 450])
    table = pd.DataFrame(
        {name: odd_column(rng, rows) for name in ("actual", "predicted", "rival", "low", "high", "x", "t", "w")}
    )
    if rng.random() < 0.6:
        table["actual"] += table.predicted + rng.choice([0, 1]) * table.x
    table["w"] = table.w.abs()
    for name in ("s", "c"):
        table[name] = rng.integers(0, rng.choice([1, 2, 4, 30]), rows).astype(str)
    table["part"] = rng.choice(["train", "test"], rows)
    for name in ("actual", "x", "t", "s", "c"):
        table[name] = table[name].mask(rng.random(rows) < rng.choice([0, 0, 0, 0.3, 0.97 * (name != "actual")]))
    return regreport.evaluate(
        table, **{key: value for role in ROLES if rng.random() < 0.35 for key, value in role.items()}
    )


def assert_sound(report):
    result = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert "array(" not in str(result)
    assert result["rows"]["read"] == result["rows"]["used"] + sum(result["rows"]["excluded"].values())
    for model in result["models"].values():
        assert all(metric["value"] is not None or metric["note"] for metric in model["metrics"].values())
        assert len({(check["kind"], check["on"]) for check in model["checks"]}) == len(model["checks"])
        for check in model["checks"]:
            assert check["summary"] and not {"nan", "inf", "None"} & set(check["summary"].replace(",", " ").split())
            assert check["p_value"] is None or 0 <= check["p_value"] <= 1
            assert check["status"] != "problem" or check["echo_of"] or (check["title"] and check["advice"])


@pytest.mark.parametrize("batch", range(8))
def test_odd_numbers(batch, tmp_path):
    for seed in range(50 * batch, 50 * batch + 50):
        try:
            report = odd_report(seed)
        except regreport.InputError:
            continue
        assert_sound(report)
        if seed % 16 == 0:
            report.save(tmp_path / "a.html", tmp_path / "a.md")
            assert regreport.verify(tmp_path / "a.html").ok


@settings(max_examples=250)
@given(
    rows=st.lists(st.tuples(*[st.one_of(st.integers(0, 9).map(str), CELLS)] * 3), max_size=5),
    separator=st.sampled_from(",;\t"),
    role=st.sampled_from(["features", "segments", "time", "weight", "cluster", "id", "split"]),
)
def test_odd_text(tmp_path_factory, rows, separator, role):
    path = tmp_path_factory.getbasetemp() / "odd.csv"
    path.write_text("\n".join(map(separator.join, [("actual", "predicted", "x"), *rows])), encoding="utf-8")
    for data in (path, pd.DataFrame(rows, columns=["actual", "predicted", "x"], dtype=object)):
        with contextlib.suppress(regreport.InputError):
            assert_sound(regreport.evaluate(data, **{role: "x"}))
