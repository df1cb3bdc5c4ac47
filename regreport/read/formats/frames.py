"""Data frames, Arrow tables and arrays."""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regreport.errors import InputError
from regreport.read.names import tidy
from regreport.read.table import Table, check_shape, from_cells
from regreport.settings.declared import ARRAY_ROLES

SOURCE = "The data"


def columns_of(frame: object) -> list[tuple[str, Any]] | None:
    """The named columns of any kind of frame, or None if this is no frame."""
    if isinstance(frame, pd.DataFrame | Mapping):
        return [(tidy(name), column) for name, column in frame.items()]
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "columns"):
        table = pa.table(frame)  # Polars, DuckDB and whatever else has Arrow's stream interface
        return [(tidy(name), column) for name, column in zip(table.column_names, table.columns, strict=True)]
    return None


def is_dask_frame(data: object) -> bool:
    """Dask is slow to import, and is imported already if this is one of its frames."""
    return "dask.dataframe" in sys.modules and isinstance(data, sys.modules["dask.dataframe"].DataFrame)


def is_model(value: object) -> bool:
    """A frame with a column called "predict" has that attribute too, so it must be callable."""
    return callable(getattr(value, "predict", None))


def named_in(options: Mapping[str, Any]) -> list[str]:
    """Every text among the options that could name a column."""
    found = []
    for value in options.values():
        if isinstance(value, Mapping):
            found += named_in(value)
        elif isinstance(value, str):
            found.append(value)
        elif isinstance(value, list | tuple) and not holds_values(value):
            found += value
    return found


def holds_values(option: object) -> bool:
    """Whether an option gives the values themselves, rather than the names of columns."""
    if option is None or isinstance(option, str | int):
        return False
    if isinstance(option, list | tuple | set | pd.Index) and not isinstance(option, pd.DatetimeIndex):
        return not all(isinstance(item, str) for item in option)
    return True


def read_frame(frame: object, options: Mapping[str, Any], keys: Sequence[str] = ()) -> tuple[Table, dict[str, Any]]:
    """One table from the frame and from any arrays among the options, and the options with names in their place.

    Levels of a pandas index become columns if an option names them, or if they are among the `keys`.
    """
    columns = [] if frame is None else columns_of(frame)
    if columns is None:
        raise InputError(
            f"data must be a path or a data frame, not {type(frame).__name__}. "
            "Give arrays by keyword, as in evaluate(actual=y, predicted=y_hat), and collect a lazy frame first."
        )
    if isinstance(frame, pd.DataFrame):
        columns += _named_index(frame, [*named_in(options), *keys])
    named = dict(options)
    for role in ("quantiles", "intervals"):
        if isinstance(option := options.get(role), Mapping):
            named[role] = _bound_columns(role, option, "", columns)
    for role in ("sd", "draws"):
        if holds_values(option := options.get(role)):
            named[role] = {
                model: _name_of(columns, f"{role} of {model}" if model else role, value)
                for model, value in (option if isinstance(option, Mapping) else {"": option}).items()
            }
    for role, declared in ARRAY_ROLES.items():
        option, is_single = options.get(role), declared.names == "column"
        if holds_values(option) or (frame is None and _is_list_of_labels(role, option)):
            added = [(role, option)] if is_single else _several(role, option)
            examined = role in ("features", "segments")  # which would otherwise be examined twice
            names = [
                name if examined and _has(frame, name, values) else _add(columns, name, values)
                for name, values in added
            ]
            named[role] = names[0] if is_single else names
    if not columns:
        raise InputError("Nothing to evaluate. Give a file or a data frame, or arrays as actual= and predicted=.")
    check_shape(SOURCE, [name for name, _ in columns])
    of_draws = named_in({"draws": named.get("draws")})
    flat = {name: (_as_lists if name in of_draws else _one_dimensional)(name, each) for name, each in columns if name}
    rows = _common_length(flat)
    return Table(SOURCE, list(flat), rows, lambda name: to_arrow(flat[name]), reading=["Given in memory."]), named


def _is_list_of_labels(role: str, option: object) -> bool:
    """Without a frame, a list of strings can only be values."""
    return role != "features" and isinstance(option, list | tuple | pd.Index) and len(option) > 0


def _named_index(frame: pd.DataFrame, texts: list[str]) -> list[tuple[str, Any]]:
    """Levels of the index that a text names, such as a date index given as the time, or in a filter."""
    wanted = {*texts, *(re.split("!=|[=<>]", text)[0].strip() for text in texts)}
    return [
        (tidy(n), frame.index.get_level_values(str(n))) for n in frame.index.names if n in wanted and n not in frame
    ]


def _has(frame: object, name: str, values: object) -> bool:
    """Whether the values are the frame's own column of that name."""
    if not isinstance(frame, pd.DataFrame) or not isinstance(values, pd.Series):
        return False
    return name in frame and values.equals(frame[name])


def _add(columns: list[tuple[str, Any]], name: str, values: object) -> str:
    """Add an array under its name or, if the frame has that name already, under a marked one."""
    while any(name == taken for taken, _ in columns):
        name += " (given)"
    columns.append((name, values))
    return name


def _name_of(columns: list[tuple[str, Any]], name: str, given: object) -> str:
    """The name of a column, which is added if it is given as an array."""
    return given if isinstance(given, str) else _add(columns, name, given)


def _several(role: str, option: Any) -> list[tuple[str, Any]]:
    """The named columns of an option that takes several: a frame, a list of series, a matrix or one array."""
    stem, columns = ARRAY_ROLES[role].array_name, columns_of(option)
    if columns is not None:
        lone_prediction = role == "predicted" and len(columns) == 1 and not isinstance(option, Mapping)
        return [(stem, columns[0][1])] if lone_prediction else columns
    if role == "predicted":
        return [(stem, option)]
    if isinstance(option, list | tuple) and all(isinstance(item, pd.Series) for item in option):
        return [(tidy(item.name or f"{stem}{i}"), item) for i, item in enumerate(option, 1)]
    if len(_shape(role, option)) == 2:
        matrix = _array(option)
        return [(f"{stem}{i + 1}", matrix[:, i]) for i in range(matrix.shape[1])]
    return [(tidy(getattr(option, "name", None) or (f"{stem}1" if role == "features" else stem)), option)]


def _bound_columns(role: str, given: Mapping[Any, Any], prefix: str, columns: list[tuple[str, Any]]) -> dict[Any, Any]:
    """The quantiles or the intervals, with each array added to the columns and replaced by its name."""
    named: dict[Any, Any] = {}
    for key, value in given.items():
        if isinstance(value, Mapping):
            named[key] = _bound_columns(role, value, f"{key}_", columns)
        elif role == "quantiles":
            named[key] = _name_of(columns, f"{prefix}q{key}", value)
        else:
            low, high = _ends(value)
            named[key] = [_name_of(columns, f"{prefix}low{key}", low), _name_of(columns, f"{prefix}high{key}", high)]
    return named


def _as_lists(name: str, draws: Any) -> Any:
    """A matrix as one column that has a list for each row. Floats in row order are not copied."""
    if len(shape := _shape(name, draws)) == 1:
        return draws
    if len(shape) > 2 or not shape[1]:
        raise InputError(f"{name} has the shape {shape}, but needs a row for each case and a column for each draw.")
    try:
        matrix = np.ma.filled(draws.astype(np.float64), np.nan) if np.ma.isMaskedArray(draws) else np.asarray(draws)
        matrix = np.ascontiguousarray(matrix, dtype=matrix.dtype if matrix.dtype == np.float32 else np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from error
    lists = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), shape[1])
    # A frame keeps its index, which must agree with the others'.
    return pd.Series(pd.arrays.ArrowExtensionArray(lists), draws.index) if isinstance(draws, pd.DataFrame) else lists


def _ends(interval: Any) -> tuple[Any, Any]:
    """A pair, or a matrix with a row for each case, as conformal libraries and statsmodels give it."""
    if getattr(interval, "shape", ())[1:] in ((2,), (2, 1)):
        return _array(interval)[:, 0], _array(interval)[:, 1]
    if not isinstance(interval, list | tuple) or len(interval) != 2:
        raise InputError('An interval has a low and a high end, as in intervals={0.9: ["lo", "hi"]}.')
    return interval[0], interval[1]


def _array(values: Any) -> Any:
    if hasattr(values, "toarray"):  # a sparse matrix
        return values.toarray()
    # As objects, a list that mixes text and numbers keeps both.
    return np.array(values, dtype=object) if isinstance(values, list | tuple) else np.asanyarray(values)


def _shape(name: str, values: Any) -> tuple[int, ...]:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return (len(values),)
    shape = tuple(values.shape if hasattr(values, "shape") else _array(values).shape)
    if not shape:
        raise InputError(f"{name} must be an array with one value a row, not {type(values).__name__}.")
    return shape


def _one_dimensional(name: str, values: Any) -> Any:
    shape = _shape(name, values)
    if len(shape) == 1:
        return values
    if shape[1:] != (1,):
        raise InputError(
            f"{name} has the shape {shape}, but needs one value a row. For several models, give "
            'predicted={"first": ..., "second": ...}; for quantiles, give quantiles={0.1: ..., 0.9: ...}.'
        )
    return values.iloc[:, 0] if isinstance(values, pd.DataFrame) else _array(values)[:, 0]


def _common_length(columns: dict[str, Any]) -> int:
    lengths = {name: len(values) for name, values in columns.items()}
    first = next(iter(lengths), "")
    for name, length in lengths.items():
        if length != lengths[first]:
            raise InputError(f"{first} has {lengths[first]:,} values but {name} has {length:,}. They must pair up.")
    indexes = [(name, values.index) for name, values in columns.items() if isinstance(values, pd.Series)]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise InputError(
                f"{indexes[0][0]} and {name} have different indexes, or the same labels in a different order. Align "
                "them by label with .reindex(other.index), or pass .to_numpy() if they already pair up by position."
            )
    return lengths.get(first, 0)


def to_arrow(values: Any) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if hasattr(values, "__arrow_c_stream__") and not isinstance(values, pd.Series):
        return pa.chunked_array(values)
    values = values if isinstance(values, pd.Series | pd.Index | pd.Categorical) else _array(values)
    series = pd.Series(values, dtype=object if values.dtype == object else None)  # Arrow finds the type of objects
    if not isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):
        try:
            array = pa.array(series, from_pandas=True)
            if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
                return array
        except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
            pass  # mixed types, which the parsers sort out as text
    return from_cells([None if missing else cell for cell, missing in zip(series, series.isna(), strict=True)])
