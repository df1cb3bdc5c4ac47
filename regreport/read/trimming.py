"""--trim: the rows that a ratio study leaves out."""

import numpy as np

from regreport.errors import InputError
from regreport.read.model_columns import ModelColumns
from regreport.read.parsed import Columns
from regreport.schema.predictions import Bools, Labels
from regreport.stats.arrays import divide


def extreme_ratios(columns: Columns, models: list[ModelColumns], usable: Bools, split: Labels | None) -> Bools:
    """The rows whose ratio lies over --trim interquartile ranges beyond a quartile (Tukey's fences).

    Models share their rows, so a row that is extreme for one is left out for all. Each sample has its own fences.
    """
    settings, extreme = columns.settings, np.zeros(len(usable), dtype=bool)
    if not (multiple := settings.trim):
        return extreme
    samples = [usable & (split.codes == code) for code in np.unique(split.codes[usable])] if split else [usable]
    actual = columns.numbers[str(settings.actual)]
    for rows in samples:
        for name in filter(None, (model.point for model in models)):
            ratios = divide(columns.numbers[name][rows], actual[rows])
            low, high = np.quantile(ratios, [0.25, 0.75])
            extreme[rows] |= (ratios < low - multiple * (high - low)) | (ratios > high + multiple * (high - low))
        if extreme[rows].sum() > rows.sum() / 2:
            raise InputError(f"--trim {multiple:g} would leave out most of the rows. Give more, such as 1.5 or 3.")
    return extreme
