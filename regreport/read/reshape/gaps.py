"""In a join by time, the actuals that should have been predicted and have no row."""

import numpy as np
import pandas as pd

from regreport.errors import InputError
from regreport.read import keys, missing, names
from regreport.read.parse import cells, dates, numbers
from regreport.read.parsed import Columns
from regreport.read.reshape.joins import Link
from regreport.read.table import Table
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.settings.declared import Settings


def actuals_without_a_row(links: list[Link], rows: Ints, in_scope: Bools, columns: Columns) -> int:
    """Of the series that were predicted, within the span that was: in a back-test, that of each cutoff.

    `rows` are the positions in the source of the rows that `columns` holds. A join by id has no span, and so no gaps.
    """
    settings = columns.settings
    for link in links:
        actual = [link.added[name] for name in names.matches(str(settings.actual), list(link.added))]
        if not actual or not (timed := _times(link, columns)):
            continue
        when, times = timed
        matched = in_scope & (link.matches[rows] >= 0)
        predicted = link.matches[rows][matched]
        series = keys.of_columns(link.table, [theirs for _, theirs in link.on if theirs != when])
        cutoffs = columns.cutoff.values[matched] if columns.cutoff else np.zeros(len(predicted))
        spans = pd.Series(times[predicted]).groupby(cutoffs).agg(["min", "max"]).dropna().to_numpy()
        starts, ends = np.sort(spans, axis=0).T
        started, ended = np.searchsorted(starts, times, "right"), np.searchsorted(ends, times, "left")
        due = link.wanted & np.isin(series, series[predicted]) & (started > ended)
        due[link.matches[link.matches >= 0]] = False
        return _count_numbers(link.table.take(np.flatnonzero(due)), actual[0], settings) if due.any() else 0
    return 0


def _count_numbers(table: Table, name: str, settings: Settings) -> int:
    text = cells.without_missing(missing.blanked(table, name, settings.missing))
    is_code = missing.are_named(numbers.among(text, settings.decimal), name, settings.missing)
    return int((numbers.are_numbers(text) & ~is_code).sum())


def _times(link: Link, columns: Columns) -> tuple[str, Floats] | None:
    """The joined table's key that is the time, or else one that holds dates; and its values."""
    named = [theirs for ours, theirs in link.on if names.matches(ours, [columns.settings.time or ""])]
    for name in named or [theirs for _, theirs in link.on if dates.looks_like_dates(link.table.column(theirs))]:
        try:
            return name, dates.parse_time(link.table, name, link.table.column(name), columns.settings)[0].values
        except InputError:
            if named:
                raise
    return None
