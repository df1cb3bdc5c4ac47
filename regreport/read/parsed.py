"""The columns that have been parsed, and the limits on the size of their numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regreport.errors import InputError
from regreport.read import missing
from regreport.read.parse import numbers
from regreport.read.parse.numbers import Numbers
from regreport.read.table import Table
from regreport.schema.predictions import Floats, Labels, Time
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_MAGNITUDE, MIN_MAGNITUDE


@dataclass
class Columns:
    """Parsed columns over all rows, with the settings as they turned out: features, segments and unit."""

    settings: Settings
    numbers: dict[str, Floats] = field(default_factory=dict)
    labels: dict[str, Labels] = field(default_factory=dict)
    in_formulas: dict[str, str] = field(default_factory=dict)  # the column for each word
    time: Time | None = None
    cutoff: Time | None = None
    series: Labels | None = None
    reading: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    not_examined: dict[str, str] = field(default_factory=dict)
    single_precision: list[str] = field(default_factory=list)

    def narrow(self, names: Sequence[str]) -> None:
        """Round these columns to 32 bits."""
        for name in set(names) & self.numbers.keys():
            self.numbers[name] = self.numbers[name].astype(np.float32).astype(np.float64)


def required_numbers(table: Table, name: str, settings: Settings) -> Numbers:
    """A column as numbers, or an error that names the first cell that is none. Its decimal mark may be in doubt yet."""
    parsed = numbers.parse(missing.blanked(table, name, settings.missing), settings.decimal)
    if isinstance(parsed, numbers.NotNumbers):
        raise table.error(name, parsed.row, parsed.complaint)
    return replace(parsed, values=missing.without_named(parsed.values, name, settings.missing))


def check_not_huge(table: Table, name: str, values: Floats) -> None:
    huge = np.abs(values) > MAX_MAGNITUDE
    if huge.any() and (huge := huge & np.isfinite(values)).any():
        raise table.error(name, int(huge.argmax()), f"is beyond the limit of {MAX_MAGNITUDE:g}. Rescale or remove it.")


def largest_size(values: Floats) -> float:
    return float(np.abs(values).max(initial=0, where=np.isfinite(values)))


def check_not_tiny(table: Table, name: str, values: Floats) -> None:
    if 0 < largest_size(values) < MIN_MAGNITUDE:
        raise InputError(
            f"{table.source}, column {name!r}: every value is nearer to 0 than the limit of {MIN_MAGNITUDE:g}. "
            "Rescale the column."
        )
