"""The map of a model's errors, as it is stored."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ErrorMap:
    """The squares of a grid that have rows. Square i has its corner at `columns[i]` widths and `lines[i]` heights.

    `errors` are their mean residuals on the model's error scale, and `spread` is the rows' root mean square on it.
    For a model with `best_shift` they are best shifts, and both are in the target's unit.
    `morans_i` is that of the places' mean residuals, each with its eight nearest as neighbours.
    """

    names: list[str]
    degrees: bool
    width: float
    height: float
    columns: list[int]
    lines: list[int]
    rows: list[int]
    errors: list[float]
    spread: float
    morans_i: float | None = None
