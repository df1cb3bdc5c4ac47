"""Gathering draws, from several columns, a column of lists or a row for each, into a matrix."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regreport.errors import AmbiguousInputError, InputError
from regreport.read import keys, missing, names, roles
from regreport.read.draws import DrawMatrix
from regreport.read.model_columns import POINT, ModelColumns
from regreport.read.parse import cells, numbers
from regreport.read.parsed import required_numbers
from regreport.read.table import Table
from regreport.schema.predictions import Floats, Ints
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_MAGNITUDE

# Shorter lines are padded. A matrix of more than _SMALL_MATRIX cells may have _MOST_PADDING cells for each draw.
_MOST_PADDING, _SMALL_MATRIX = 10, 10**7
_SHARE_IN_ENSEMBLES = 0.9  # of the rows, for a column to be taken for the numbers of draws
_SCREENED_DRAWS = 200_000  # those with which a code for a missing value is compared


def columns_of(table: Table, pattern: str, settings: Settings) -> list[str]:
    found = roles.draw_columns(table, pattern, settings)
    if not found:
        raise InputError(
            f"{table.source} has no free column like {pattern!r} (--draws). It has {names.show(table.names)}."
        )
    if len(found) == 1 and not is_list(table.column(found[0])):
        raise InputError(
            f"{table.source}: --draws {pattern!r} matches only {found[0]!r}. Give a pattern for several columns, in "
            "quotes, such as 'member_*'; or, if each draw has its own row, give --draw-column."
        )
    unnumbered = [name for name in found if not re.search(r"\d\W*$", name)]
    if 0 < len(unnumbered) < len(found) / 2:
        raise AmbiguousInputError(
            f"{table.source}: --draws {pattern!r} matches numbered columns, and also {names.show(unnumbered)}. If "
            "that is no draw, give it as --ignore; if it is one, give it a number like the others."
        )
    return found


def is_list(column: Any) -> bool:
    return isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def from_columns(
    table: Table, models: list[ModelColumns], settings: Settings
) -> tuple[Table, list[ModelColumns], Settings]:
    """The table without the columns of draws, and with their mean where a model has no other prediction."""
    gathered, means, taken, reading = [], {}, set[str](), []
    for model in models:
        if model.draws_pattern:
            columns = columns_of(table, model.draws_pattern, settings)
            if len(columns) == 1:
                values = _from_lists(table, columns[0], settings)
            else:
                values, settings = _side_by_side(table, columns, settings)
                reading.append(f"The draws are the {len(columns):,} columns from {columns[0]} to {columns[-1]}.")
            taken |= set(columns)
            matrix = _checked_matrix(table, model.draws_pattern, values, settings)
            model = replace(model, draws=matrix)
            if not model.point:
                means[name := f"mean of {model.draws_pattern}"] = pa.array(matrix.mean, from_pandas=True)
                model = replace(model, parts={(POINT, None): name})
        gathered.append(model)
    narrow = replace(table, names=[name for name in table.names if name not in taken])
    return narrow.with_columns(means).noting(*reading), gathered, settings


def from_rows(table: Table, name: str, line: Ints, settings: Settings) -> DrawMatrix:
    """`line` says to which line of the matrix each row's draw belongs. Its rows are still those of the table."""
    actual = str(settings.actual)
    parsed = {actual: required_numbers(table, actual, settings), name: _plain_numbers(table, name, settings)}
    values = numbers.settle(table, parsed, settings)[0][name]
    return _checked_matrix(table, name, _padded(table, name, values, line, int(line.max()) + 1), settings).take(line)


def _checked_matrix(table: Table, name: str, values: Any, settings: Settings) -> DrawMatrix:
    matrix, where = DrawMatrix.of(name, values, settings), f"{table.source}, draws {name!r}"
    ends = np.concatenate([matrix.lowest, matrix.highest])
    if (np.abs(ends[np.isfinite(ends)]) > MAX_MAGNITUDE).any():
        raise InputError(f"{where}: a draw is beyond the limit of {MAX_MAGNITUDE:g}. Rescale or remove it.")
    others = values[:: max(values.size // _SCREENED_DRAWS, 1)].astype(np.float64).ravel()
    if codes := missing.find_codes(ends, [others], missing.values_for(name, settings.not_missing)):
        raise missing.code_error(where, codes[0])
    return matrix


def has_a_row_for_each_draw(table: Table, draw: str, described_by: list[str]) -> bool:
    """Whether the same cases come once under each of the column's values. A `sample_id` may also name a specimen."""
    case, number = keys.of_columns(table, described_by), keys.codes_of(table.column(draw))
    rows = pd.Series(case).groupby([case, number]).size().groupby(level=0).agg(["min", "max", "size", "sum"])
    in_ensembles = (rows["min"] == rows["max"]) & (rows["size"] >= max(2, (number.max() + 1) / 2))
    return bool(rows["sum"][in_ensembles].sum() >= _SHARE_IN_ENSEMBLES * table.rows)


def _side_by_side(table: Table, columns: list[str], settings: Settings) -> tuple[Floats, Settings]:
    """The settings gain the decimal comma if the draws prove it, since they will not be there to prove it again."""
    values = np.empty((len(columns), table.rows))
    parsed = {str(settings.actual): required_numbers(table, str(settings.actual), settings)}
    for row, name in zip(values, columns, strict=True):
        column = _plain_numbers(table, name, settings)
        row[:] = column.values
        parsed[name] = replace(column, values=row)  # so that the draws are held only once
    settled, has_comma = numbers.settle(table, parsed, settings)
    for row, name in zip(values, columns, strict=True):
        row[:] = settled[name]
    return values.T, replace(settings, decimal="comma") if has_comma else settings


def _plain_numbers(table: Table, name: str, settings: Settings) -> numbers.Numbers:
    parsed = required_numbers(table, name, settings)
    if parsed.duration or parsed.sign == "%":
        raise table.error(name, int(np.isfinite(parsed.values).argmax()), "is a draw, which must be a plain number.")
    return parsed


def _from_lists(table: Table, name: str, settings: Settings) -> Any:
    column = cells.unchunked(table.column(name))
    flat = column.flatten()
    if not cells.is_number(flat):
        raise InputError(f"{table.source}: the draws {name!r} must be numbers, not {flat.type}.")
    values = missing.without_named(flat.to_numpy(zero_copy_only=False), name, settings.missing)
    lengths = pc.list_value_length(column).fill_null(0).to_numpy()
    if not np.ptp(lengths):
        return values.reshape(table.rows, lengths[0])
    return _padded(table, name, values, np.repeat(np.arange(table.rows), lengths), table.rows)


def _padded(table: Table, name: str, values: Floats, line: Ints, lines: int) -> Floats:
    counts = np.bincount(line, minlength=lines)
    if lines * counts.max() > max(_MOST_PADDING * len(values), _SMALL_MATRIX):
        raise InputError(
            f"{table.source}, draws {name!r}: one case has {counts.max():,} draws, and the usual one "
            f"{np.median(counts):,.0f}. Thin out the longest."
        )
    matrix = np.full((lines, counts.max()), np.nan)
    matrix[np.arange(counts.max()) < counts[:, None]] = values[np.argsort(line, kind="stable")]
    return matrix
