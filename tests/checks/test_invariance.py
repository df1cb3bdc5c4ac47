"""What must change no result: units, the order of the rows, rivals, and one wild value."""

import pytest
from helpers import check, findings, model_of, problems
from pytest import approx
from simulated import BY_NAME, noisy


def in_other_units(change):
    table = BY_NAME["hinge beside a twin"].table(600, 0)
    table[["actual", "predicted", "size"]] = change(table[["actual", "predicted", "size"]])
    return model_of(table, features=["size", "age", "twin"], segments=["district"])


@pytest.fixture(scope="module")
def plain():
    return in_other_units(lambda v: v)


@pytest.mark.parametrize("factor", [1e6, 1e-6])
def test_a_power_of_ten_changes_no_status_and_no_statistic(plain, factor):
    changed = in_other_units(lambda v: v * factor)
    for before in plain["checks"]:
        after = check(changed, before["kind"], before["on"])
        assert after["status"] == before["status"]
        assert all((after[key] or 0) == approx(before[key] or 0, rel=1e-3, abs=1e-6) for key in ("p_value", "effect"))


@pytest.mark.parametrize("change", [lambda v: v + 1e9, lambda v: v * 1.8])
def test_other_units_move_the_cuts_but_no_finding_and_no_classical_test(plain, change):
    changed = in_other_units(change)
    assert findings(changed) == findings(plain) == [("curvature", "age")]
    assert changed["checks"][0]["effect"] == approx(plain["checks"][0]["effect"], rel=0.01)
    assert [t["statistic"] for t in changed["tests"].values()] == approx(
        [t["statistic"] for t in plain["tests"].values()], rel=1e-4
    )


def leaves(node):
    if isinstance(node, dict):
        return [leaf for key, value in node.items() if key != "row" for leaf in leaves(value)]
    return [leaf for value in node for leaf in leaves(value)] if isinstance(node, list) else [node]


@pytest.mark.parametrize("options", [{}, {"cluster": "owner", "weight": "exposure"}, {"time": "week"}])
def test_the_order_of_the_rows_changes_no_number_and_no_word(options):
    table = BY_NAME["feature missed in prices"].table(600, 0)
    options = {"features": ["spare", "score"], "segments": "district", **options}
    first, second = (model_of(rows, **options) for rows in (table, table.sample(frac=1, random_state=0)))
    assert first["ranges"] and check(first, "headroom")["gain"]
    assert leaves(second) == [approx(v, rel=1e-6, abs=1e-9) if isinstance(v, float) else v for v in leaves(first)]


def test_a_rival_whose_errors_persist_changes_no_result_of_a_model(rng):
    table = noisy(rng, 400).assign(day=range(400), actual=lambda t: t.actual + 0.3)
    table["rival"] = table.actual + rng.normal(size=400).cumsum()
    alone = model_of(table, time="day", ignore="rival")
    beside = model_of(table, predicted=["rival", "predicted"], time="day")
    assert problems(alone) == [("bias", None)] and beside["checks"] == alone["checks"]
    assert [beside["metrics"][name] for name in ("bias", "mae")] == [alone["metrics"][name] for name in ("bias", "mae")]


@pytest.mark.parametrize("column", ["actual", "predicted"])
def test_one_huge_value_in_single_precision_flattens_nothing_else(rng, column):
    table = noisy(rng, 500).assign(actual=lambda t: t.actual + (t.predicted - 55) ** 2 / 50 - 1.5)
    table.loc[3, column] = 987_654_321
    model = model_of(table.astype({"predicted": "float32"}))
    assert {("curvature", "predicted"), ("outliers", None)} <= set(findings(model)) and model["gross_rows"] == 1
    assert "is constant" not in str(model["checks"])
