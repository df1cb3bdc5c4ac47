"""Columns that nobody named: they withhold the green, and change nothing else."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import check, model_of
from pytest import approx
from simulated import noisy

import regreport

ROWS = 1200


@pytest.fixture
def table(rng):
    return noisy(rng, ROWS).assign(clinic=rng.choice(["Harbour", "Uplands"], ROWS), flag=rng.integers(0, 2, ROWS))


def missing_the_clinic(table):
    return table.assign(actual=table.actual + np.where(table.clinic == "Harbour", 1, -1))


def with_training_rows(table, training):
    return table.assign(actual=table.predicted + (table.actual - table.predicted) * np.where(training, 0.3, 1))


def test_it_names_the_column_and_its_gain_and_no_label(table):
    report = regreport.evaluate(missing_the_clinic(table))
    found = check(report.to_dict()["models"]["predicted"], "unexamined")
    assert (report.outcome, found["status"], found["to_examine"]) == ("unproven", "caution", ["clinic"])
    assert 0.75 < found["gain"] / (1 - 0.5**0.5) < 1.1 and "clinic" in found["summary"]
    assert "not examined" in report.verdict and "Harbour" not in report.to_html() + json.dumps(report.to_dict())
    assert regreport.evaluate(missing_the_clinic(table), ignore="clinic").outcome == "clear"


def test_the_other_checks_are_as_without_those_columns(table):
    table = missing_the_clinic(table)
    others = [c for c in model_of(table)["checks"] if c["kind"] != "unexamined"]
    assert others == model_of(table[["actual", "predicted"]])["checks"]


def test_the_order_of_the_rows_is_of_no_account(table):
    table = missing_the_clinic(table).round({"actual": 0, "predicted": 0})
    one, other = (check(model_of(rows), "unexamined") for rows in (table, table[::-1]))
    assert one["gain"] == approx(other["gain"], rel=1e-6)


@pytest.mark.parametrize(("spread", "status"), [(0, "inconclusive"), (0.8, "caution")])
def test_it_sees_a_column_of_many_small_levels(table, rng, spread, status):
    towns = rng.integers(0, 100, ROWS)
    table = table.assign(town=[f"T{n}" for n in towns], actual=table.actual + rng.normal(0, spread, 100)[towns])
    found = check(model_of(table), "unexamined")
    assert (found["status"], found["to_examine"]) == (status, ["town"] if spread else [])
    assert found["effect"] < 1.2 * (1 - 1 / np.hypot(1, spread)) + 0.005


def test_it_finds_an_interaction_with_a_named_column(table):
    found = check(model_of(table.assign(actual=table.actual + 3 * table.a * table.b), features="a"), "unexamined")
    assert (found["status"], found["to_examine"]) == ("caution", ["b"])


@pytest.mark.parametrize(
    ("error", "features"), [(lambda t: (t.predicted - 55) ** 2 / 50, []), (lambda t: 9 * t.a * t.b * t.c, list("abc"))]
)
def test_it_takes_no_credit_for_what_the_examined_columns_show(table, error, features):
    model = model_of(
        table.assign(actual=table.actual + error(table), twin=table.predicted + table.a), features=features
    )
    assert model["outcome"] == "problems" and check(model, "unexamined")["status"] != "caution"


@pytest.mark.parametrize("options", [{}, {"all_features": True}])
@pytest.mark.parametrize(("column", "training"), [("flag", 1), ("clinic", "Uplands")])
def test_a_column_that_may_mark_the_training_rows_withholds_the_green(table, column, training, options):
    table = with_training_rows(table, table[column] == training)
    model = model_of(table, **options)
    found = check(model, "unexamined")
    assert (model["outcome"], found["status"]) == ("unproven", "caution") and f"--split {column}" in found["advice"]
    assert float(found["summary"].split("about ")[1].split()[0]) == approx(1 / 0.3, rel=0.15)
    for answer in ("segments", "ignore"):
        assert model_of(table, **options, **{answer: column})["outcome"] == "clear"


def test_a_spread_that_the_prediction_explains_marks_no_training_rows(table):
    large = table.predicted > 55
    model = model_of(with_training_rows(table, ~large).assign(large=large))
    assert check(model, "unexamined")["status"] == "inconclusive"


def test_its_own_gate_fails_and_any_is_amber(table):
    table = missing_the_clinic(table)
    own, general = regreport.evaluate(table, fail_on=["unexamined", "any"]).result.requirements
    assert (own.status, general.status, general.ruled_out) == ("failed", "met", False)
    assert "not examined" in general.detail
    (own,) = regreport.evaluate(table[["actual", "predicted"]], fail_on="unexamined").result.requirements
    assert (own.status, own.ruled_out) == ("met", True)


def test_the_terminal_gives_the_command_that_examines_them(cli, tmp_path, rng):
    predicted, x = rng.uniform(50, 150, 800), rng.normal(size=800)
    table = pd.DataFrame({"actual": predicted + x + rng.normal(size=800), "predicted": predicted, "floor area": x})
    table.assign(age=rng.normal(size=800)).to_csv(tmp_path / "a.csv", index=False)
    command = shlex.split(cli("run", "a.csv", "--feature", "age", "-o", "a.json").stdout.rpartition("regreport ")[2])
    assert command == ["run", "a.csv", "--feature", "age", "--feature", "floor area"]
    assert "PROBLEM" in cli(*command, "-o", "a.json").stdout
