"""Training rows are never pooled with held-out ones, and repeats of a case are not more evidence."""

import numpy as np
import pandas as pd
import pytest
from helpers import loaded, model_of, sales_table
from numpy.testing import assert_array_equal

from regreport import InputError

TABLE = sales_table(200).drop(columns=["ref", "day"])
TRAINED = np.arange(200) < 150


def parted(column, trained, held_out):
    return TABLE.assign(**{column: np.where(TRAINED, trained, held_out)})


@pytest.mark.parametrize(
    "labels",
    [("train", "eval"), ("Training data", "Test data"), ("in-sample", "out_of_sample"), ("1_train", "2_val"),
     ("X_train", "X_test"), ("TRAIN", "OOT"), ("train", "hold-out")],
)  # fmt: skip
def test_plain_labels_need_no_option(labels):
    found = loaded(parted("any name", *labels))
    assert_array_equal(found.data.actual, TABLE.actual[150:])
    assert found.split.samples.names[found.split.training] == labels[0]


@pytest.mark.parametrize(
    ("column", "trained", "held_out"),
    [("is_test", "N", "Y"), ("IsTrain", "yes", "no"), ("in_sample", 1, 0), ("holdout_flag", False, True),
     ("is_valid", "F", "T"), ("period", "calibration", "validation"), ("sample", "DEV", "OOT")],
)  # fmt: skip
def test_a_doubtful_column_is_asked_about_with_an_answer_that_works(column, trained, held_out):
    table = parted(column, trained, held_out)
    with pytest.raises(InputError, match=f"--split {column} and --holdout {held_out}\\."):
        loaded(table)
    assert_array_equal(loaded(table, split=column).data.actual, TABLE.actual[150:])
    assert loaded(table, ignore=column).rows.used == 200


@pytest.mark.parametrize(
    ("column", "trained", "held_out"), [("split", 0, 1), ("set", "train", "new"), ("test", "", "x")]
)
def test_so_is_one_that_only_its_name_gives_away(column, trained, held_out):
    with pytest.raises(InputError, match=f"--split {column}"):
        loaded(parted(column, trained, held_out))


@pytest.mark.parametrize(
    ("column", "labels"),
    [("mode", ["bus", "train", "car", "air"]), ("group", ["test", "control"]), ("sample", ["blood", "urine"]),
     ("test", [1, 2, 3, 4]), ("split", [0, 1, 2, 3, 4]), ("department", ["development", "sales"])],
)  # fmt: skip
def test_other_meanings_stop_nothing(column, labels):
    assert loaded(TABLE.assign(**{column: np.resize(labels, 200)})).rows.used == 200


def repeated(rng, times=4, share=1.0):
    """Each repeat has its own folds, and nearly the same predictions."""
    parts = [
        TABLE.assign(case=range(200), repeat=k, fold=rng.permutation(200) % 5, predicted=TABLE.predicted + k).sample(
            frac=share, random_state=k
        )
        for k in range(times)
    ]
    return pd.concat(parts, ignore_index=True)


def width(model):
    return model["metrics"]["mae"]["high"] - model["metrics"]["mae"]["low"]


@pytest.mark.parametrize(
    ("name", "options"), [("rowIndex", {}), ("customer_id", {}), ("nr", {"id": "nr", "fold": "fold"})]
)
def test_repeats_of_a_case_are_one_unit(rng, name, options):
    table = repeated(rng).rename(columns={"case": name})
    assert loaded(table, **options).settings.cluster == name
    assert width(model_of(table, **options)) == pytest.approx(width(model_of(TABLE)), rel=0.02)


def test_repeats_that_no_column_identifies_are_asked_about(rng):
    table = repeated(rng).drop(columns="case")
    some = repeated(rng, 10, 0.3).drop(columns=["case", "fold"])
    for data in (table[["actual", "predicted"]], table.sort_values("actual"), some):
        with pytest.raises(InputError, match=r"repeated cross-validation.*--id"):
            loaded(data)
    assert loaded(table, where="repeat=0").data.clusters is None
    assert loaded(table, id=np.arange(800)).data.clusters is None


@pytest.mark.parametrize("seed", range(20))
def test_counts_in_folds_are_no_repeats(seed):
    rng = np.random.default_rng(seed)
    rows, rate = rng.choice([60, 300, 3000]), rng.choice([0.2, 3, 40])
    table = pd.DataFrame({"actual": rng.poisson(rate, rows), "predicted": rng.gamma(rate, 1, rows)})
    table = table.assign(fold=np.arange(rows) % 5, store_id=rng.integers(0, 25, rows))
    assert loaded(table).data.clusters is None and loaded(table, fold="fold").data.clusters is None


@pytest.mark.parametrize("options", [{"id": "customer"}, {"id": "customer", "cluster": "customer"}])
def test_equal_rows_of_one_customer_are_data(rng, options):
    customer = rng.integers(0, 50, 1000)
    table = pd.DataFrame({"customer": customer, "actual": rng.poisson(0.4, 1000), "predicted": customer / 60})
    found = loaded(table, **options)
    assert (found.rows.used, found.data.clusters.max() + 1) == (1000, 50)
