"""--log-target and --exposure: from the columns as they come to the values that are scored."""

import numpy as np

from regreport.read.model_columns import ModelColumns, like_the_actual
from regreport.read.parsed import Columns
from regreport.read.table import Table
from regreport.schema.predictions import Floats
from regreport.settings.declared import LOG_BASES
from regreport.settings.limits import MAX_MAGNITUDE
from regreport.stats.arrays import divide


def convert(table: Table, columns: Columns, models: list[ModelColumns]) -> None:
    """Undo the logarithms, and turn totals into rates."""
    settings = columns.settings
    for name in {model.sd for model in models if model.sd}:
        if settings.log_target:  # it stays that of the logarithm, which an exposure only shifts
            columns.numbers[name] = columns.numbers[name] * np.log(LOG_BASES[settings.log_target])
        elif settings.exposure:
            columns.numbers[name] = _rates(table, name, columns.numbers[name], columns.numbers[settings.exposure])
    for name in like_the_actual(settings, models):
        if settings.log_target:
            columns.numbers[name] = _antilogs(table, name, columns.numbers[name], LOG_BASES[settings.log_target])
        if settings.exposure:
            columns.numbers[name] = _rates(table, name, columns.numbers[name], columns.numbers[settings.exposure])


def _antilogs(table: Table, name: str, logs: Floats, base: float) -> Floats:
    finite = np.isfinite(logs)
    natural = logs * np.log(base)
    if (beyond := finite & (np.abs(natural) > np.log(MAX_MAGNITUDE))).any():
        raise table.error(name, int(beyond.argmax()), "is too far from 0 to be a logarithm, which --log-target needs.")
    return np.where(finite, np.exp(natural), logs)


def _rates(table: Table, name: str, totals: Floats, exposure: Floats) -> Floats:
    """A row without exposure has no rate."""
    with np.errstate(over="ignore"):
        rates = divide(totals, exposure, np.nan)
    if (beyond := np.isfinite(totals) & (np.abs(rates) > MAX_MAGNITUDE)).any():
        raise table.error(name, int(beyond.argmax()), f"over its exposure is beyond the limit of {MAX_MAGNITUDE:g}.")
    return rates
