"""evaluate(X, actual=y, predicted=estimator, cv=...)."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, KFold, RepeatedKFold, TimeSeriesSplit, cross_val_predict

import regreport
from regreport import InputError
from regreport.read.formats import cross_validation
from regreport.read.load import load
from regreport.settings.review import Review

RANDOM = np.random.default_rng(3)
X = pd.DataFrame(RANDOM.normal(size=(120, 2)), columns=["age", "size"], index=RANDOM.permutation(120))
Y = X.age + X["size"] ** 2 + RANDOM.normal(size=120)


def loaded(inputs=X, **options):
    return load(inputs, {"actual": Y, "predicted": LinearRegression(), "cv": 4} | options, Review({}))


@pytest.mark.parametrize("inputs", [X, X.to_numpy(), X.to_numpy().tolist()])
def test_the_predictions_are_those_of_scikit_learn(inputs):
    folds, models = KFold(3, shuffle=True, random_state=1), {"line": LinearRegression(), "ridge": Ridge(50)}
    data = loaded(inputs, predicted=models, cv=folds).data
    for name, model in models.items():
        assert data.forecast(name).centre == pytest.approx(cross_val_predict(model, X, Y, cv=folds))
        assert not hasattr(model, "coef_")
    assert (len(data.features), len(data.folds.names), data.clusters) == (2, 3, None)


def test_a_cluster_stays_in_one_fold_and_is_no_input():
    patient = np.arange(120) % 15
    found = loaded(X.assign(y=Y, patient=patient), actual="y", cluster="patient")
    expected = cross_val_predict(LinearRegression(), X, Y, cv=GroupKFold(4), groups=patient)
    assert found.data.forecasts[0].centre == pytest.approx(expected)
    assert "were not given y and patient" in " ".join(found.reading)


def test_repeats_of_a_row_are_one_cluster():
    data = loaded(cv=RepeatedKFold(n_splits=3, n_repeats=4, random_state=0)).data
    assert np.bincount(data.clusters).tolist() == [4] * 120
    assert data.actual.tolist() == np.repeat(Y, 4).tolist()


def test_rows_that_no_fold_holds_out_are_counted():
    found = loaded(cv=TimeSeriesSplit(3))
    assert found.data.actual.tolist() == Y.iloc[30:].tolist()
    assert found.data.ids.names[found.data.ids.codes[0]] == "31"
    assert "not scored: 30" in " ".join(found.reading)


def test_a_row_without_an_actual_is_neither_fitted_to_nor_scored():
    assert loaded(actual=Y.mask(np.arange(120) < 5)).rows.excluded == {"missing actual": 5}


def test_a_slow_run_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(cross_validation, "_QUIET_SECONDS", -1)
    regreport.evaluate(X, actual=Y, predicted=LinearRegression(), cv=2)
    assert "fold 2 of 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predicted": Y}, "estimators that scikit-learn can clone"),
        ({"inputs": "predictions.csv"}, "inputs as a frame"),
        ({"predicted": {"line": LinearRegression(), "given": Y}}, "estimators that scikit-learn can clone"),
        ({"fold": np.arange(120) % 2}, "makes its own folds"),
        ({"split": np.arange(120) % 2}, "makes its own folds"),
        ({"cv": []}, "gives no folds"),
        ({"cv": [(np.arange(60), np.arange(60, 120)), (np.arange(61), np.arange(60, 120))]}, "fitted to"),
        ({"cv": 500}, "cannot split"),
        ({"cv": [(np.arange(120), np.arange(10))]}, "fitted to"),
        ({"actual": (Y > 1) * 1.0, "predicted": LogisticRegression()}, "classifier"),
        ({"inputs": X.assign(town="a")}, "fails in fold 1"),
    ],
)
def test_what_cannot_be_cross_validated_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        loaded(**options)


@pytest.mark.parametrize(
    ("cv", "said"),
    [
        (3, "from 3 fits by KFold."),
        (
            [(range(60), range(60, 120)), (range(30), range(30, 120))],
            "from 2 fits by the given folds. Rows that no fold holds out, and that are not scored: 30. "
            "A row is held out up to 2 times, and its repeats count as one unit.",
        ),
    ],
)
def test_the_report_says_no_more_of_the_folds_than_is_so(cv, said, capsys, monkeypatch):
    monkeypatch.setattr(cross_validation, "_QUIET_SECONDS", 3600)
    assert f"The predictions are out of fold, {said}" in loaded(cv=cv).reading
    assert not capsys.readouterr().err


def test_the_callers_own_id_and_columns_stay():
    found = loaded(X.assign(ref=range(500, 620), fold=X.age**3), id="ref", cv=TimeSeriesSplit(3))
    assert (found.data.ids.names[0], found.data.clusters, found.settings.fold) == ("530", None, "cv fold")
    assert found.data.folds.codes.tolist() == np.repeat([0, 1, 2], 30).tolist()
    assert set(found.data.features) == {"age", "size", "fold"} and not found.not_examined


def test_an_error_names_the_row_of_the_inputs():
    with pytest.raises(InputError, match="row 41: -1"):
        loaded(weight=np.where(np.arange(120) == 40, -1, 1), cv=RepeatedKFold(n_splits=2, n_repeats=3, random_state=0))
