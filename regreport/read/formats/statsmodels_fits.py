"""What a statsmodels fit knows: its rows, its weights, and what it needs to predict others."""

import re
from typing import Any

import numpy as np
import pandas as pd

from regreport.errors import InputError

_IN_SAMPLE = "These are the rows that the model was fitted to, so its errors on new rows may well be larger."
FIXED_EFFECTS = "The predictions of the mixed model hold its fixed effects only, and no random effects."
_CLASSIFIERS = ("MNLogit", "OrderedModel", "NominalGEE", "OrdinalGEE", "ConditionalMNLogit")


def is_fit(data: object) -> bool:
    return type(data).__module__.startswith("statsmodels.") and hasattr(getattr(data, "model", None), "endog")


def is_classifier(fit: Any) -> bool:
    """Logit and Probit are none: they predict a probability, which is the mean of a target of 0 and 1."""
    return type(fit.model).__name__ in _CLASSIFIERS


def is_mixed(fit: Any) -> bool:
    return hasattr(fit.model, "exog_re") or hasattr(fit.model, "exog_vc")


def fitted_rows(fit: Any) -> tuple[pd.DataFrame, list[str], dict[str, Any], list[str]]:
    """The rows that it was fitted to, the columns that it uses, the options that describe them, and what to say."""
    model = fit.model
    if np.ndim(np.squeeze(model.endog)) != 1:
        raise InputError("This fit has several targets. Review one at a time: evaluate(actual=y, predicted=y_hat).")
    frame, features = _variables(model)
    actual = model.endog_names
    actual = f"share of {actual[0]}" if isinstance(actual, list) else str(actual)  # of successes and failures
    name = "predicted" if "predicted" not in frame else "predicted by the fit"
    implied: dict[str, Any] = {"actual": actual, "predicted": name}
    if hasattr(fit, "df_model") and np.isfinite(fit.df_model):
        implied["n_features"] = round(fit.df_model)
    if hasattr(fit, "q"):
        implied["quantiles"] = {fit.q: name}
    if np.ptp(weight := _case_weights(model)):
        implied["weight"] = weight
    if getattr(model, "groups", None) is not None:
        implied["cluster"] = np.asarray(model.groups)
    frame = frame.assign(**{actual: np.ravel(model.endog), name: _fitted_values(fit, len(frame))})
    return frame, features, implied, [_IN_SAMPLE, *([FIXED_EFFECTS] if is_mixed(fit) else [])]


def how_to_get_an_sd(fit: Any) -> str | None:
    """A regression's mean_se is the uncertainty of its line alone; a state-space model's includes the noise."""
    if type(fit.model).__name__ == "OLS":
        return "the root of its get_prediction(X).se_mean² + scale"
    return "its get_prediction().se_mean" if hasattr(fit, "forecasts_error_cov") else None


def column_names(fit: Any) -> list[str] | None:
    """Those of a fit to a frame. A formula finds its own."""
    given = fit.model.data.orig_exog
    if hasattr(fit.model, "formula") or not isinstance(given, pd.DataFrame | pd.Series):
        return None
    return list(map(str, pd.DataFrame(given).columns))


def constants(fit: Any) -> dict[str, float]:
    """The intercept's column, which a table of inputs seldom has."""
    exog = fit.model.data.exog
    return {name: exog[0, i] for i, name in enumerate(column_names(fit) or []) if not np.ptp(exog[:, i])}


def keywords_to_predict(fit: Any, name: str, exposure: object) -> dict[str, Any]:
    """Given new rows, statsmodels drops an exposure or an offset without a word."""
    model = fit.model
    write = "Predict with it yourself, and give the result: evaluate(X, actual=y, predicted=fit.predict({}))."
    if hasattr(model, "_get_prediction_index"):
        raise InputError(
            f"The model {name!r} is one of a time series, so X is not its input. {write.format('start, end')}"
        )
    if _has(model, "offset"):
        raise InputError(f"The model {name!r} was fitted with an offset. {write.format('X, offset=...')}")
    if np.any(getattr(model, "n_trials", 1) != 1):
        raise InputError(
            f"The model {name!r} was fitted to successes and failures, and predicts a share. Give the shares and their "
            "trials: evaluate(X, actual=successes / trials, predicted=fit.predict(X), weight=trials)."
        )
    if not _has(model, "exposure"):
        return {}
    if exposure is None:
        raise InputError(f"The model {name!r} was fitted with an exposure. Give that of these rows as exposure=.")
    return {"exposure": np.asarray(exposure, dtype=float)}


def _has(model: Any, attribute: str) -> bool:
    """An exposure is kept as its logarithm, so 0 is none for both."""
    value = getattr(model, attribute, None)
    return value is not None and bool(np.any(value))


def _fitted_values(fit: Any, rows: int) -> Any:
    try:  # predict() is on the scale of the target, where the fittedvalues of a count model are logarithms
        predicted = np.array(fit.predict(), dtype=float)
        if len(predicted) != rows:  # exponential smoothing predicts the next step
            predicted = np.array(fit.fittedvalues, dtype=float)
        predicted = predicted.reshape(rows)
    except (TypeError, ValueError, AttributeError, NotImplementedError) as error:
        kind = type(fit.model).__name__
        raise InputError(
            f"This {kind} fit gives no prediction for each row. Write evaluate(actual=y, predicted=y_hat)."
        ) from error
    # At its start, a state-space model has seen too little to predict.
    predicted[: max(getattr(fit, "loglikelihood_burn", 0), getattr(fit, "nobs_diffuse", 0))] = np.nan
    return predicted


def _variables(model: Any) -> tuple[pd.DataFrame, list[str]]:
    """The data behind a fit, and the columns that the model uses."""
    frame = getattr(model.data, "frame", None)
    if isinstance(frame, pd.DataFrame):  # a formula, whose own variables say more than dummies and splines do
        dropped = getattr(model.data, "missing_row_idx", None) or []
        frame = frame.iloc[np.delete(np.arange(len(frame)), dropped)]
        terms = str(model.formula).partition("~")[2]
        return frame, [str(name) for name in frame if re.search(rf"(?<![\w.]){re.escape(str(name))}(?![\w.(])", terms)]
    frame = pd.DataFrame(index=model.data.row_labels if model.data.row_labels is not None else range(len(model.endog)))
    if model.data.exog is not None:
        frame = pd.DataFrame(model.data.exog, frame.index, model.data.xnames[: model.data.exog.shape[1]])
    return frame, [str(name) for name in frame if frame[name].nunique() > 1]


def _case_weights(model: Any) -> Any:
    """The weights that the user gave. A robust or generalised linear model's `weights` are its own work."""
    from statsmodels.genmod.generalized_estimating_equations import GEE  # slow to import, but only a fit comes here
    from statsmodels.regression.linear_model import GLS, WLS

    if isinstance(model, WLS | GEE) and model.weights is not None:
        return np.asarray(model.weights)
    if isinstance(model, GLS) and np.ndim(model.sigma) == 1:
        return 1 / np.asarray(model.sigma)
    given = (getattr(model, name, None) for name in ("freq_weights", "var_weights", "n_trials"))
    return np.prod([np.ones(len(model.endog)) * each for each in given if each is not None], axis=0)
