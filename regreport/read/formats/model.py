"""A fitted model, turned into the frame and the arrays of any other call. Nothing is ever loaded from a file."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regreport.errors import InputError
from regreport.limits import MAX_FEATURES
from regreport.read import names
from regreport.read.formats import frames
from regreport.read.parse import cells

Options = dict[str, Any]
NEEDS_INPUTS = "A model needs its inputs as a frame or an array: evaluate(X, actual=y, predicted=model)."
_ROLES = (*frames.SINGLE_ROLES, *frames.PLURAL_ROLES, "quantiles", "intervals", "ignore")


def is_statsmodels_fit(data: object) -> bool:
    return type(data).__module__.startswith("statsmodels.") and hasattr(getattr(data, "model", None), "endog")


def holds_model(predicted: object) -> bool:
    candidates = predicted.values() if isinstance(predicted, Mapping) else [predicted]
    return any(map(frames.is_model, candidates))


def from_models(inputs: object, options: Options) -> tuple[object, Options]:
    """The frame and the options of `evaluate(X, actual=y, predicted=model)`, once each model has predicted."""
    if inputs is None:
        raise InputError(NEEDS_INPUTS)
    given = options["predicted"]
    predicted = {}
    for name, model in given.items() if isinstance(given, Mapping) else [("predicted", given)]:
        predicted[name] = _predict(model, name, inputs, options.get("actual")) if frames.is_model(model) else model
    options = options | {"predicted": predicted}
    columns = frames.columns_of(inputs)
    frame = None if columns is None else inputs
    if options.get("features") is not None:
        return frame, options
    shape = getattr(inputs, "shape", None) or np.shape(np.array(inputs, dtype=object))
    if len(shape) == 2 and shape[1] > MAX_FEATURES:
        raise InputError(f"X has {shape[1]:,} columns; the limit is {MAX_FEATURES:,}. Give features=[], or fewer.")
    if columns is None:
        return None, options | {"features": inputs if len(shape) == 2 else None}
    # Numbers are named, so that none is mistaken for a row number. Text is discovered, since some is no segment.
    features = [name for name in _free(columns, options) if cells.is_number(frames.to_arrow(dict(columns)[name]))]
    return frame, options | {"features": features, "all_features": options.get("all_features") is not False}


def from_fit(fit: Any, options: Options) -> tuple[pd.DataFrame, Options]:
    """The rows that a statsmodels model was fitted to, and the options that describe them."""
    model = fit.model
    if np.ndim(np.squeeze(model.endog)) != 1:
        raise InputError("This fit has several targets. Review one at a time: evaluate(actual=y, predicted=y_hat).")
    frame, features = _fitted_rows(model)
    actual = str(model.endog_names)
    # predict() is on the scale of the target, where the fittedvalues of a count model are logarithms.
    predicted = np.array(fit.predict(), dtype=float)
    if len(predicted) != len(frame):  # exponential smoothing predicts the next step
        predicted = np.array(fit.fittedvalues, dtype=float)
    predicted[: getattr(fit, "loglikelihood_burn", 0)] = np.nan  # a state-space model has seen nothing yet
    name = "predicted" if "predicted" not in frame else "predicted by the fit"
    implied: Options = {"actual": actual, "predicted": name}
    if hasattr(fit, "df_model") and np.isfinite(fit.df_model):
        implied["n_features"] = round(fit.df_model)
    if hasattr(fit, "q"):
        implied["quantiles"] = {fit.q: name}
    if np.ptp(weight := _case_weights(model)):
        implied["weight"] = weight
    if getattr(model, "groups", None) is not None:
        implied["cluster"] = np.asarray(model.groups)
    frame = frame.assign(**{actual: np.ravel(model.endog), name: predicted})
    options = implied | {key: value for key, value in options.items() if value is not None}
    free = _free([(name, None) for name in features], options)
    return frame, {"features": free} | options


def _predict(model: Any, name: str, inputs: Any, actual: object) -> Any:
    columns = list(getattr(inputs, "columns", []))
    fitted_to = list(getattr(model, "feature_names_in_", []))
    if not isinstance(inputs, pa.Table):  # whose `columns` are no names
        if fitted_to and set(fitted_to) <= set(columns):
            inputs = inputs[fitted_to]
        elif isinstance(actual, str) and actual in columns:
            inputs = inputs[[column for column in columns if column != actual]]
    try:
        return np.asarray(model.predict(inputs))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"The model {name!r} cannot predict from these columns: {error}") from error


def _free(columns: list[tuple[str, Any]], options: Options) -> list[str]:
    """The columns to which no option gives a role."""
    present = [name for name, _ in columns if not names.is_unnamed(name)]
    taken = names.conventional(frames.named_in({role: options.get(role) for role in _ROLES}), present)
    if options.get("actual") is None:
        taken += names.usual_actuals(present)
    return [name for name in present if name not in taken]


def _fitted_rows(model: Any) -> tuple[pd.DataFrame, list[str]]:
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
    """The weights that the user gave. A robust or generalised model's `weights` are its own work."""
    from statsmodels.regression.linear_model import WLS  # slow to import, but the caller has done so

    if isinstance(model, WLS):
        return np.asarray(model.weights)
    return np.asarray(getattr(model, "freq_weights", 1)) * getattr(model, "var_weights", 1)
