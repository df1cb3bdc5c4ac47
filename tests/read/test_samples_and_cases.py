"""Which sample is held out, which rows are one case, and which columns are no features."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from helpers import loaded

from regreport import InputError
from regreport.read.by_products import OF_THE_ACTUAL, OF_THE_ERROR, copies_actual, origin_of, spells_actual
from regreport.read.discovery import unfit_numbers
from regreport.read.samples import choose_samples, merge_spellings
from regreport.schema.predictions import MISSING_LABEL, Labels
from regreport.settings.declared import Settings


def table_of(cases, **columns):
    return pd.DataFrame({"actual": 100 + np.sqrt(cases), "predicted": 99.5, **columns})


@pytest.mark.parametrize(
    ("labels", "holdout", "chosen"),
    [(["train", "valid", "test", MISSING_LABEL], None, ("test", "train")),
     (["train", "valid", "test"], "Valid", ("valid", "train")), (["train", "dev"], None, ("dev", "train")),
     (["valid", "test"], None, ("test", None)), (["train", "in-sample", "test"], None, ("test", None)),
     (["old", "new"], "new", ("new", "old")), (["old", "older", "new"], "new", ("new", None)),
     (["train", "test", "oot"], None, "which of"), (["train", "test", "other"], None, "which of"),
     (["train", "new"], None, "which of"), (["dev"], None, "which of"), (["train", "test"], "tset", "no single sample"),
     (list("abcdefghijklmnopqrstu"), "a", "21 samples")],
)  # fmt: skip
def test_a_sample_is_chosen_only_if_its_words_leave_no_doubt(labels, holdout, chosen):
    settings = Settings(split="part", holdout=holdout)
    if isinstance(chosen, str):
        with pytest.raises(InputError, match=chosen):
            choose_samples(labels, settings, "a.csv")
    else:
        assert choose_samples(labels, settings, "a.csv") == chosen


@pytest.mark.parametrize(
    ("column", "labels", "asks"),
    [("split", ["a", "b", "c"], True), ("split", ["a", "b", "c", "d"], False),
     ("split", ["a", "b", "c", "train"], True), ("split", ["a", "b", "c", "test"], True),
     ("split", ["valid", "test"], False), ("sample", ["valid", "test"], False), ("sample", ["old", "test"], True),
     ("stage", ["train", "test", "other"], True), ("is_test", ["yes", "no", "maybe"], False),
     ("is_test", ["no", ""], False), ("is_fitted", ["yes", "no"], False)],
)  # fmt: skip
def test_a_column_is_asked_about_only_if_it_could_hold_training_rows(column, labels, asks):
    table = table_of(range(12), **{column: np.resize(labels, 12)})
    with pytest.raises(InputError, match=f"--split {column}") if asks else nullcontext():
        assert loaded(table).rows.used == 12


def test_only_the_usual_names_of_samples_take_their_commonest_spelling():
    merged, lost = merge_spellings(Labels(np.array([0, 1, 1, 2, 3]), ["Test", "test", "A", "a"]))
    assert (merged.codes.tolist(), merged.names, lost) == ([0, 0, 0, 1, 2], ["test", "A", "a"], ["Test"])


@pytest.mark.parametrize(
    ("cases", "again", "column", "cluster"),
    [(27, 3, "row", "row"), (28, 3, "row", None), (20, 5, "row", "row"), (19, 5, "row", None), (27, 3, "size", None)],
)
def test_twenty_cases_are_clusters_if_a_tenth_of_the_rows_repeat_one(cases, again, column, cluster):
    case = np.arange(cases + again) % cases
    assert loaded(table_of(case, **{column: case})).settings.cluster == cluster


@pytest.mark.parametrize(
    ("cases", "columns", "times"),
    [(np.tile(range(20), 3), {}, 3), (np.tile(range(19), 3), {}, None), (np.tile(np.repeat(range(20), 2), 2), {}, 2),
     (np.repeat(range(20), 2), {}, None), (np.repeat(range(20), 2), {"rep": [1, 2] * 20}, 2),
     (np.repeat(range(20), 2), {"rep": [1, 2] * 19 + [1, 1]}, None)],
)  # fmt: skip
def test_actuals_repeat_as_resampling_does_if_they_are_stacked_or_in_folds(cases, columns, times):
    with pytest.raises(InputError, match=f"every actual comes {times} times") if times else nullcontext():
        assert loaded(table_of(cases, **columns)).rows.used == len(cases)


@pytest.mark.parametrize(("cases", "in_one_fold", "asks"), [(60, 14, True), (60, 16, False), (38, 0, False)])
def test_equal_actuals_are_one_case_if_they_share_a_fold_half_as_often_as_by_chance(cases, in_one_fold, asks):
    case = np.arange(2 * cases + 1) // 2  # by chance, half of the pairs would; it takes twenty to tell
    table = table_of(case, fold=np.where(case < in_one_fold, case, np.arange(len(case))) % 2)
    with pytest.raises(InputError, match="under other values of 'fold'") if asks else nullcontext():
        loaded(table)


@pytest.mark.parametrize(
    ("ids", "notes", "rows"),
    [("abab", "xyxy", [1, 2]), ("abab", "xyxz", [1, 2, 3, 4]), ("a a ", "xyxy", [1, 2, 4])],
)
def test_a_copy_is_left_out_only_if_its_id_tells_all_other_rows_apart(ids, notes, rows):
    assert loaded(table_of([1, 2, 1, 2], ref=list(ids), note=list(notes)), id="ref").data.row_numbers.tolist() == rows


PREDICTED, NOISE = np.random.default_rng(0).uniform([[50], [-20]], [[150], [20]], (2, 300))
ACTUAL, ORDER = PREDICTED + NOISE, np.arange(300)
OF_THE_PREDICTION = "a function of the prediction"


@pytest.mark.parametrize(
    ("values", "origin", "is_copy"),
    [
        (ACTUAL.round(1), OF_THE_ACTUAL, True),
        (32 - 1.8 * ACTUAL, OF_THE_ACTUAL, True),
        (np.log2(ACTUAL), OF_THE_ACTUAL, True),
        (ACTUAL**3, OF_THE_ACTUAL, False),
        (ACTUAL + 3 * np.sin(ORDER), None, False),
        (PREDICTED.round(1), OF_THE_PREDICTION, False),
        (np.log10(PREDICTED), OF_THE_PREDICTION, False),
        (PREDICTED - 30, None, False),  # as a model's one input is
        (np.abs(NOISE) / ACTUAL, OF_THE_ERROR, False),
        (np.abs(NOISE) / PREDICTED, OF_THE_ERROR, False),
        (np.abs(NOISE) / (ACTUAL + PREDICTED), OF_THE_ERROR, False),
        (np.log1p(ACTUAL) - np.log1p(PREDICTED), OF_THE_ERROR, False),
        (np.abs(NOISE) + 3 * np.sin(ORDER), None, False),
        (-NOISE / (2 + np.sin(ORDER)), OF_THE_ERROR, False),
        (50 + NOISE / (2 + np.sin(ORDER)), OF_THE_ERROR, False),
    ],
)
def test_a_by_product_is_told_from_the_rows_that_have_all_three_values(values, origin, is_copy):
    values, *scored = (np.where(i == ORDER % 30, np.nan, each) for i, each in enumerate([values, ACTUAL, PREDICTED]))
    assert (origin_of(values, scored, ORDER), copies_actual(values, scored, ORDER)) == (origin, is_copy)


@pytest.mark.parametrize(
    ("values", "actual", "predicted", "origin"),
    [
        (np.abs(NOISE), ACTUAL.round(), PREDICTED.round(), OF_THE_ERROR),
        (np.abs(NOISE), ACTUAL.round(1), PREDICTED.round(1), OF_THE_ERROR),
        (np.abs(NOISE) + np.sin(ORDER), ACTUAL.round(1), PREDICTED.round(1), None),
        (ORDER % 6 > 2, ORDER + ORDER % 6, ORDER, OF_THE_ERROR),  # errors of 0 to 5, cut in the middle
        (ORDER % 6 > 2, ORDER + ORDER % 6 + 2 * (ORDER % 6 > 2), ORDER, None),  # and moved apart
        (NOISE > 5, ACTUAL, PREDICTED, OF_THE_ERROR),
        (NOISE > 5, ACTUAL + 20 * (NOISE > 5), PREDICTED, None),
        (2 * ACTUAL, ACTUAL - 100, PREDICTED, OF_THE_ACTUAL),
        (np.sin(ORDER), ACTUAL, PREDICTED - 100, None),
    ],
)
def test_a_by_product_survives_rounding_and_its_classes_touch(values, actual, predicted, origin):
    assert origin_of(1.0 * values, [1.0 * actual, 1.0 * predicted], ORDER) == origin


@pytest.mark.parametrize(
    ("codes", "actual", "spells"),
    [([0, 1] * 5 + [2, 0], [3, 4] * 5 + [9, np.nan], True), ([0, 1] * 5 + [0], [3, 4] * 5 + [4], False),
     ([0, 1] * 4 + [0, 2], [3, 4] * 5, False), ([0] * 10, [3] * 10, False)],
)  # fmt: skip
def test_labels_spell_the_actual_if_ten_or_more_do_and_none_differs(codes, actual, spells):
    assert spells_actual(Labels(np.array(codes), ["3", "4", MISSING_LABEL]), np.array(actual)) == spells


@pytest.mark.parametrize(
    ("name", "values", "is_unfit"),
    [("x", range(10), True), ("x", range(9), False), ("x", range(2000, 2020), False), ("x", np.arange(10) + 0.5, False),
     ("x", [1, *range(0, 200, 2)], True), ("x", [1, *range(0, 40, 2)], False), ("x", [0, *range(0, 200, 2)], False),
     ("x", [5, 5, np.nan], False), ("order_no", [7, 90, np.nan], True), ("order_no", [7, 90, 7], False),
     ("order_no", [7, 90.5], False)],
)  # fmt: skip
def test_numbers_are_identifiers_only_if_they_were_dealt_out(name, values, is_unfit):
    assert bool(unfit_numbers(name, np.array(values, dtype=float))) == is_unfit


def test_one_row_that_is_wild_in_every_column_makes_no_feature_a_copy():
    table = pd.DataFrame({"actual": ACTUAL, "predicted": PREDICTED, "x": np.sin(ORDER), "again": PREDICTED.round()})
    table.loc[100] = 1_234_567
    assert loaded(table, all_features=True).settings.features == ["x"]
