"""A fitted model in place of its predictions, and calls written from habit."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import loaded, model_of, sales_table, values
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import BayesianRidge, LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import regreport

SALES = sales_table(100).assign(n=range(100), claims=np.arange(100) % 7 // 2)
X, Y = SALES[["area", "n"]], SALES.actual


@pytest.mark.parametrize(
    ("inputs", "features"), [(X, ["area", "n"]), (pl.from_pandas(X), ["area", "n"]), (X.to_numpy(), ["x1", "x2"])]
)
def test_the_inputs_are_the_features(inputs, features):
    model = LinearRegression().fit(inputs, Y)
    found = loaded(inputs, actual=Y, predicted=model)
    assert_allclose(found.data.forecasts[0].centre, model.predict(inputs))
    assert list(found.data.features) == features


def test_several_models_each_get_the_columns_that_they_were_fitted_to():
    small, large = LinearRegression().fit(X[["area"]], Y), LinearRegression().fit(X, Y)
    table = SALES.drop(columns=["predicted", "claims"])
    found = loaded(
        table,
        actual="actual",
        predicted={"small": small, "large": large, "given": Y + 1},
        time="day",
        segments=table.region,
    )
    assert_allclose([f.centre for f in found.data.forecasts], [small.predict(X[["area"]]), large.predict(X), Y + 1])
    assert (found.settings.features, found.settings.segments) == (["area", "n"], ["region"])


def test_a_formula_fit_brings_its_own_rows_and_variables():
    table = SALES.assign(area=SALES.area.mask(SALES.n < 5)).set_axis([0] * 100)
    fit = smf.ols("np.log(actual) ~ np.log(area) + C(region)", table).fit()
    found = loaded(fit, time="day")
    assert_allclose(found.data.actual - found.data.forecasts[0].centre, fit.resid, atol=1e-9)
    assert (found.settings.features, found.settings.segments, found.settings.n_features) == (["area"], ["region"], 3)


def test_a_weighted_fit_keeps_its_r_squared():
    fit = sm.WLS(Y.to_numpy(), sm.add_constant(X.to_numpy()), weights=1 / SALES.area.to_numpy()).fit()
    assert values(model_of(fit), "r2", "adjusted_r2") == pytest.approx([fit.rsquared, fit.rsquared_adj])


@pytest.mark.filterwarnings("ignore::DeprecationWarning:statsmodels")  # of its own use of NumPy
def test_other_kinds_of_fit():
    counts = loaded(smf.poisson("claims ~ area", SALES).fit(disp=False)).data
    assert counts.forecasts[0].centre.mean() == pytest.approx(SALES.claims.mean()) and counts.given_weight is None
    assert list(loaded(smf.quantreg("claims ~ area", SALES).fit(q=0.7)).data.forecasts[0].quantiles) == [0.7]
    smoothed = sm.tsa.SimpleExpSmoothing(Y.to_numpy(), initialization_method="heuristic").fit(0.3, optimized=False)
    assert_array_equal(loaded(smoothed).data.forecasts[0].centre, smoothed.fittedvalues)
    walk = loaded(sm.tsa.ARIMA(np.cumsum(SALES.claims.to_numpy()), order=(0, 1, 0)).fit()).data
    assert_array_equal((walk.actual - walk.forecasts[0].centre).round(), SALES.claims[1:])


@pytest.mark.parametrize(
    ("arguments", "options", "call"),
    [
        ((Y, Y), {}, "evaluate(actual=y, predicted=y_hat)"),
        ((), {"y_true": Y, "y_pred": Y}, "evaluate(actual=y, predicted=y_hat)"),
        ((LinearRegression(), X, Y), {}, "evaluate(X, actual=y, predicted=model)"),
        ((), {"actual": Y, "predicted": LinearRegression()}, "evaluate(X, actual=y, predicted=model)"),
        ((X,), {"actual": Y, "predicted": "model.pkl"}, "never loads a pickle"),
        ((X,), {"actual": Y, "predicted": LinearRegression()}, "not fitted"),
        ((), {"actual": X.to_numpy(), "predicted": X.to_numpy()}, "Y[:, i]"),
        ((SALES,), {"actual": ["actual", "area"]}, "one target"),
        ((pd.DataFrame({"price": Y, "estimate": Y * 0.99}),), {}, "evaluate(data, actual='COL', predicted='estimate')"),
    ],
)
def test_slips_get_the_call_to_write(arguments, options, call):
    with pytest.raises(regreport.InputError) as caught:
        regreport.evaluate(*arguments, **options)
    assert call in str(caught.value)


class Positional:
    """Like a booster: it knows the names of its columns, and still takes them by position."""

    def __init__(self, attribute, names):
        setattr(self, attribute, names)

    def predict(self, inputs):
        return np.asarray(inputs, dtype=float) @ [1000, 1]


@pytest.mark.parametrize(
    ("attribute", "names"),
    [
        ("feature_names_in_", np.array(["floor_area", "n"])),
        ("feature_name", lambda: ["floor_area", "n"]),
        ("feature_names", ["floor area", "n"]),
        ("feature_names_", ["floor area", "n"]),
        ("_feature_dtypes_", {"floor area": float, "n": int}),
    ],
)
@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.table])
def test_a_model_gets_its_columns_by_name(attribute, names, kind):
    table = SALES[["n", "claims", "area"]].rename(columns={"area": "floor area"})
    found = loaded(kind(table), actual=Y, predicted=Positional(attribute, names))
    assert_allclose(found.data.forecasts[0].centre, 1000 * X.area + X.n)
    with pytest.raises(regreport.InputError, match="fitted to 'n', which these columns lack"):
        loaded(kind(table.drop(columns="n")), actual=Y, predicted=Positional(attribute, names))


def test_made_up_names_are_none():
    found = loaded(X, actual=Y, predicted=Positional("feature_name_", ["Column_0", "Column_1"]))
    assert_allclose(found.data.forecasts[0].centre, 1000 * X.area + X.n)


def test_a_statsmodels_fit_gets_its_columns_and_its_constant():
    fit = sm.OLS(Y, sm.add_constant(X)).fit()
    assert_allclose(loaded(SALES[["n", "area"]], actual=Y, predicted=fit).data.forecasts[0].centre, fit.fittedvalues)


def test_an_exposure_is_kept_or_asked_for_and_an_offset_is_refused():
    table, poisson = SALES.drop(columns=["actual", "predicted"]).assign(cover=SALES.area / 200), sm.families.Poisson()
    fit = smf.glm("claims ~ n", table, family=poisson, exposure=table.cover).fit()
    found = loaded(table, actual="claims", predicted=fit, exposure="cover").data
    assert_allclose(found.forecasts[0].centre * table.cover, fit.fittedvalues)
    with pytest.raises(regreport.InputError, match="exposure="):
        loaded(table, actual="claims", predicted=fit)
    with pytest.raises(regreport.InputError, match="offset"):
        loaded(table, actual="claims", predicted=smf.glm("claims ~ n", table, family=poisson, offset=table.cover).fit())


def test_trials_and_variances_are_weights():
    table = SALES.assign(failures=SALES.n % 5 + 1)
    found = loaded(smf.glm("claims + failures ~ area", table, family=sm.families.Binomial()).fit()).data
    assert_allclose(
        [found.given_weight, found.given_weight * found.actual], [table.claims + table.failures, table.claims]
    )
    assert_allclose(loaded(sm.GLS(Y, sm.add_constant(X), sigma=X.area).fit()).data.given_weight, 1 / X.area)


@pytest.mark.filterwarnings("ignore")  # of convergence
def test_a_diffuse_start_and_random_effects():
    walk = sm.tsa.SARIMAX(100 + np.cumsum(SALES.claims - 1.0), order=(0, 2, 0), use_exact_diffuse=True).fit(disp=0)
    assert loaded(walk).data.row_numbers[0] == 3
    mixed = smf.mixedlm("claims ~ area", SALES, groups="region").fit()
    for found in (loaded(mixed), loaded(SALES[["area"]], actual=SALES.claims, predicted=mixed)):
        assert_allclose(found.data.forecasts[0].centre, mixed.fe_params.iloc[0] + mixed.fe_params.iloc[1] * X.area)
        assert "no random effects" in " ".join(found.reading)


def test_a_classifier_is_refused_by_name():
    for model in (
        make_pipeline(DecisionTreeClassifier()).fit(X, SALES.claims),
        sm.MNLogit(SALES.claims, X).fit(disp=0),
    ):
        with pytest.raises(regreport.InputError, match="is a classifier"):
            loaded(X, actual=SALES.claims, predicted=model)


def test_a_table_beside_two_arrays_holds_the_features():
    table, arrays = SALES[["area", "region", "day", "actual"]], {"actual": Y, "predicted": SALES.predicted.to_numpy()}
    settings = loaded(table, **arrays).settings
    assert (settings.features, settings.segments) == (["area"], ["region"])
    assert loaded(X.to_numpy(), **arrays).settings.features == ["x1", "x2"]
    assert loaded(table, time="day", **arrays).settings.features == []


class Sum:
    """A model that knows no names."""

    def predict(self, inputs):
        return np.asarray(inputs, dtype=float).sum(axis=1)


def test_a_model_that_knows_no_names_gets_all_but_the_actual():
    found = loaded(X.assign(price=Y), actual="price", predicted=Sum())
    assert_allclose(found.data.forecasts[0].centre, X.area + X.n)


def test_names_that_look_made_up_count_if_the_columns_have_them():
    found = loaded(
        X[["n", "area"]].set_axis(["f0", "f1"], axis=1), actual=Y, predicted=Positional("feature_names", ["f1", "f0"])
    )
    assert_allclose(found.data.forecasts[0].centre, 1000 * X.area + X.n)


@pytest.mark.parametrize(
    ("options", "features", "segments"),
    [({}, ["area", "n"], ["region"]), ({"all_features": False}, ["area", "n"], []), ({"features": "n"}, ["n"], []),
     ({"weight": "area"}, ["n"], ["region"])],
)  # fmt: skip
def test_the_inputs_without_a_role_are_examined_unless_others_are_named(options, features, segments):
    table = SALES[["area", "n", "region", "actual"]]
    settings = loaded(table, predicted=Positional("feature_names", ["area", "n"]), **options).settings
    assert (settings.features, settings.segments) == (features, segments)


def test_too_many_inputs_are_not_examined_unasked(monkeypatch):
    monkeypatch.setattr("regreport.read.formats.models.MAX_FEATURES", 1)
    with pytest.raises(regreport.InputError, match="X has 2 columns; the limit is 1"):
        loaded(X, actual=Y, predicted=Sum())
    assert loaded(X, actual=Y, predicted=Y + 1).settings.features == []


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: BayesianRidge().fit(X, Y), "return_std=True"),
        (lambda: make_pipeline(StandardScaler(), BayesianRidge()).fit(X, Y), "return_std=True"),
        (lambda: Positional("pred_dist", None), "pred_dist(X)"),
        (lambda: sm.OLS(Y, X).fit(), "se_mean² + scale"),
        (lambda: sm.WLS(Y, X).fit(), None),
        (lambda: LinearRegression().fit(X, Y), None),
    ],
)
def test_a_model_that_could_state_its_uncertainty_is_told_how(make, advice):
    def said(predicted, **options):
        return " ".join(loaded(X, actual=Y, predicted=predicted, **options).reading)

    model = make()
    assert (
        ("The model could state" in said(model)) == ("The model m could" in said({"m": model, "n": Y})) == bool(advice)
    )
    assert (advice or "") in said(model) and "could state" not in said(model, sd=Y)


def test_a_fit_brings_its_groups_and_weights_and_no_constant():
    fit = smf.gee("claims ~ area", "region", SALES, weights=SALES.n + 1).fit()
    found = loaded(fit).data
    assert_array_equal(pd.factorize(found.clusters)[0], pd.factorize(SALES.region)[0])
    assert_array_equal(found.given_weight, SALES.n + 1)
    found = loaded(sm.GLM(Y, sm.add_constant(X), freq_weights=SALES.claims + 1, var_weights=X.area).fit())
    assert_allclose(found.data.given_weight, (SALES.claims + 1) * X.area)
    assert found.settings.features == ["area", "n"] and "fitted to" in " ".join(found.reading)
    assert "random effects" not in " ".join(found.reading)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sm.tsa.AutoReg(Y.to_numpy(), 1).fit(), "one of a time series"),
        (
            lambda: smf.glm("claims + n ~ area", SALES[1:], family=sm.families.Binomial()).fit(),
            "successes and failures",
        ),
    ],
)
def test_a_fit_whose_predictions_are_not_for_the_inputs_is_refused(make, message):
    with pytest.raises(regreport.InputError, match=message):
        loaded(X, actual=Y, predicted=make())


def test_a_fit_of_several_targets_is_refused():
    with pytest.raises(regreport.InputError, match="several targets"):
        loaded(sm.OLS(X.to_numpy(), np.ones(100)).fit())
