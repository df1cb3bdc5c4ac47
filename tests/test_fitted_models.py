"""A fitted model in place of its predictions, and calls written from habit."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import loaded, model_of, sales_table, values
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression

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
        ((pd.DataFrame({"price": Y, "guess": Y * 0.99}),), {}, "evaluate(data, actual='price', predicted='guess')"),
    ],
)
def test_slips_get_the_call_to_write(arguments, options, call):
    with pytest.raises(regreport.InputError) as caught:
        regreport.evaluate(*arguments, **options)
    assert call in str(caught.value)
