"""A fitted model, turned into the frame and the arrays of any other call. Nothing is ever loaded from a file."""

import inspect
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from regreport.errors import InputError
from regreport.read import names
from regreport.read.formats import frames, statsmodels_fits
from regreport.read.parse import cells
from regreport.settings.declared import ROLES
from regreport.settings.limits import MAX_FEATURES

Options = dict[str, Any]

NEEDS_INPUTS = "A model needs its inputs as a frame or an array: evaluate(X, actual=y, predicted=model)."
# Where a model keeps the names of its columns: scikit-learn, glum, LightGBM, XGBoost and CatBoost.
_NAME_ATTRIBUTES = (
    "feature_names_in_", "_feature_dtypes_", "feature_dtypes_", "feature_name_", "feature_name", "feature_names",
    "feature_names_",
)  # fmt: skip
_MADE_UP_NAME = re.compile(r"(Column_|_col_|f)?\d+")  # what they call the columns of an array


def holds_model(predicted: object) -> bool:
    candidates = predicted.values() if isinstance(predicted, Mapping) else [predicted]
    return any(map(frames.is_model, candidates))


def as_columns(data: Any, options: Options, from_file: Options) -> tuple[object, Options, list[str]]:
    """The frame and the options once every model has predicted, and what the report should say of that."""
    given = from_file | {key: value for key, value in options.items() if value is not None}
    if statsmodels_fits.is_fit(data):
        refuse_classifier(data, "given")
        frame, features, implied, notes = statsmodels_fits.fitted_rows(data)
        options = implied | {key: value for key, value in options.items() if value is not None}
        return frame, {"features": _free(features, options)} | options, notes + unscored_spread({"": data}, given)
    if holds_model(predicted := options.get("predicted")):
        inputs, options, notes = _from_models(data, options)
        models = predicted if isinstance(predicted, Mapping) else {"": predicted}
        return inputs, options, notes + unscored_spread(models, given)
    if _holds_only_features(data, given):
        if frames.columns_of(data) is None:
            return None, options | {"features": data}, []
        return data, options | {"all_features": True}, []
    return data, options, []


def unscored_spread(models: Mapping[str, Any], options: Options) -> list[str]:
    """A sentence for each model that could state its uncertainty, unless the call gives any."""
    if any(options.get(key) is not None for key in ("sd", "draws", "quantiles", "intervals")):
        return []
    return [
        f"The model{f' {name}' if len(models) > 1 else ''} could state its uncertainty, but only its point predictions "
        f"are scored. To score that too, give as sd= {how}."
        for name, model in models.items()
        if frames.is_model(model) and (how := _how_to_get_an_sd(model))
    ]


def _how_to_get_an_sd(model: Any) -> str | None:
    if statsmodels_fits.is_fit(model):
        return statsmodels_fits.how_to_get_an_sd(model)
    if inner := getattr(model, "steps", None):  # a pipeline hands its keywords to its last step
        return _how_to_get_an_sd(inner[-1][1])
    if hasattr(model, "pred_dist"):
        return "the scale of its pred_dist(X), if that is normal"
    try:
        keywords = inspect.signature(model.predict).parameters
    except (AttributeError, TypeError, ValueError):  # compiled code may have no signature
        return None
    return "the second result of its predict(X, return_std=True)" if "return_std" in keywords else None


def _holds_only_features(data: Any, options: Options) -> bool:
    """As in evaluate(X, actual=y, predicted=y_hat), where no option names a column of X."""
    forecasts = options.get("predicted", options.get("quantiles", options.get("draws")))
    if not (frames.holds_values(options.get("actual")) and frames.holds_values(forecasts)):
        return False
    if options.keys() & {"features", "all_features", "layout"}:
        return False
    columns = frames.columns_of(data)
    if columns is None:
        return len(getattr(data, "shape", ())) == 2
    named = frames.named_in({role: options.get(role) for role in ROLES if role != "ignore"})
    return len(columns) <= MAX_FEATURES and not names.conventional(named, [name for name, _ in columns])


def _from_models(inputs: object, options: Options) -> tuple[object, Options, list[str]]:
    if inputs is None:
        raise InputError(NEEDS_INPUTS)
    given = options["predicted"]
    models = dict(given) if isinstance(given, Mapping) else {"predicted": given}
    is_mixed = any(statsmodels_fits.is_fit(model) and statsmodels_fits.is_mixed(model) for model in models.values())
    notes = [statsmodels_fits.FIXED_EFFECTS] if is_mixed else []
    predicted = {name: _predict(m, name, inputs, options) if frames.is_model(m) else m for name, m in models.items()}
    return *beside_inputs(inputs, options | {"predicted": predicted}), notes


def beside_inputs(inputs: Any, options: Options) -> tuple[object, Options]:
    """The frame, if the inputs are one, and the options with the inputs as the columns to examine."""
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
    by_name = dict(columns)
    features = [name for name in _free(list(by_name), options) if cells.is_number(frames.to_arrow(by_name[name]))]
    return frame, options | {"features": features, "all_features": options.get("all_features") is not False}


def _predict(model: Any, name: str, inputs: Any, options: Options) -> Any:
    refuse_classifier(model, repr(name))
    keywords = {}
    if statsmodels_fits.is_fit(model):
        exposure = options.get("exposure")
        if isinstance(exposure, str):
            columns = dict(frames.columns_of(inputs) or [])
            exposure = columns[names.find(exposure, list(columns), frames.SOURCE, "--exposure")]
        keywords = statsmodels_fits.keywords_to_predict(model, name, exposure)
    inputs = _its_columns(model, name, inputs, options.get("actual"))
    predict = getattr(model, "inplace_predict", model.predict)  # XGBoost's own booster takes a frame only so
    try:
        return np.asarray(predict(inputs, **keywords))
    except Exception as error:  # each library has errors of its own
        raise InputError(f"The model {name!r} cannot predict from these columns: {error}") from error


def refuse_classifier(model: Any, name: str) -> None:
    is_fit = statsmodels_fits.is_fit(model)
    if statsmodels_fits.is_classifier(model) if is_fit else np.size(getattr(model, "classes_", [])):
        raise InputError(
            f"The model {name} is a classifier ({type(model.model if is_fit else model).__name__}), and regreport "
            "judges regression models. To judge a probability against a target of 0 and 1, give that as predicted=."
        )


def _its_columns(model: Any, name: str, inputs: Any, actual: object) -> Any:
    """The columns that the model was fitted to, in that order. If it knows no names, all but the actual."""
    columns = list(getattr(inputs, "column_names", getattr(inputs, "columns", [])))
    if not columns:
        return inputs
    known = _known_names(model, columns)
    if known is None:
        chosen = [column for column in columns if not isinstance(actual, str) or column != actual]
    else:
        if statsmodels_fits.is_fit(model) and isinstance(inputs, pd.DataFrame):
            constants = statsmodels_fits.constants(model)
            inputs = inputs.assign(**{key: constants[key] for key in constants.keys() - set(map(str, columns))})
            columns = list(inputs.columns)
        # LightGBM writes an underscore for each space.
        by_name = {re.sub(r"\s", "_", str(column)): column for column in columns} | {str(c): c for c in columns}
        if absent := [each for each in known if each not in by_name]:
            raise InputError(f"The model {name!r} was fitted to {names.show(absent)}, which these columns lack.")
        chosen = [by_name[each] for each in known]
    if chosen == columns:
        return inputs
    return inputs.select(chosen) if hasattr(inputs, "column_names") else inputs[chosen]


def _known_names(model: Any, columns: list[Any]) -> list[str] | None:
    if statsmodels_fits.is_fit(model):
        return statsmodels_fits.column_names(model)
    if getattr(model, "formula", None) is not None:  # which finds its own
        return None
    for attribute in _NAME_ATTRIBUTES:
        value = getattr(model, attribute, None)
        if value is not None and (known := list(map(str, value() if callable(value) else value))):
            is_made_up = all(map(_MADE_UP_NAME.fullmatch, known)) and not set(known) <= set(map(str, columns))
            return None if is_made_up else known
    return None


def _free(columns: list[str], options: Options) -> list[str]:
    """The columns to which no option gives a role."""
    present = [name for name in columns if not names.is_unnamed(name)]
    taken = names.conventional(frames.named_in({role: options.get(role) for role in ROLES}), present)
    if options.get("actual") is None:
        taken += names.usual_actuals(present)
    return [name for name in present if name not in taken]
