"""A model's draws as one matrix, held beside the table until its rows are chosen and it can be reduced."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regreport.schema.predictions import Bools, Draws, Floats, Ints
from regreport.settings.declared import LOG_BASES, Settings
from regreport.stats.draws import reduce_draws

LEAST_DRAWS = 2  # one draw says nothing of the spread
_CHUNK_CELLS = 2**18


@dataclass(frozen=True)
class DrawMatrix:
    """A line of draws for each case. A filter or a pivot changes only `lines`, so `values` is never copied."""

    name: str  # for messages
    values: Any  # lines by draws; NaN fills up the shorter lines
    lines: Ints  # for each row of the table, its line of `values`, or -1
    # For each line.
    count: Ints
    lowest: Floats
    highest: Floats
    mean: Floats  # under --log-target, the logarithm of the antilogs' mean

    @staticmethod
    def of(name: str, values: Any, settings: Settings) -> "DrawMatrix":
        parts = [_summarise_lines(values[rows].astype(np.float64), settings) for rows in _chunks(*values.shape)]
        return DrawMatrix(name, values, np.arange(len(values)), *map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Ints) -> "DrawMatrix":
        return replace(self, lines=np.where(rows < 0, -1, self.lines[rows]))

    def for_rows(self, of_lines: Floats | Ints) -> Floats:
        return np.where(self.lines < 0, np.nan, of_lines[self.lines])

    def reduced(self, rows: Bools | slice, numbers: dict[str, Floats], settings: Settings) -> Draws:
        """`numbers` has the parsed columns, in which the actual is converted already. The draws are converted alike."""
        lines, actual = self.lines[rows], numbers[str(settings.actual)][rows]
        exposure = numbers[settings.exposure][rows] if settings.exposure else None

        def converted(chunk: slice) -> Floats:
            draws: Floats = self.values[lines[chunk]].astype(np.float64, copy=False)
            if settings.log_target:
                draws = np.exp(draws * np.log(LOG_BASES[settings.log_target]))
            return draws if exposure is None else draws / exposure[chunk, None]

        return reduce_draws((actual[chunk], converted(chunk)) for chunk in _chunks(len(lines), self.values.shape[1]))


def _chunks(rows: int, draws: int) -> Iterator[slice]:
    size = max(_CHUNK_CELLS // max(draws, 1), 1)
    return (slice(start, start + size) for start in range(0, max(rows, 1), size))


def _summarise_lines(draws: Floats, settings: Settings) -> tuple[Ints, Floats, Floats, Floats]:
    known = ~np.isnan(draws)
    count = known.sum(axis=1)
    lowest, highest = (extreme.reduce(draws, axis=1, initial=np.nan) for extreme in (np.fmin, np.fmax))
    with np.errstate(all="ignore"):
        if settings.log_target:
            factor = np.log(LOG_BASES[settings.log_target])
            mean = highest + np.log(np.exp(factor * (draws - highest[:, None])).sum(1, where=known) / count) / factor
        else:
            mean = draws.sum(axis=1, where=known) / count
    return count, lowest, highest, mean
