"""--join: another table's columns, added to the rows whose key they share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regreport.errors import InputError
from regreport.read import keys, names
from regreport.read.parse import dates
from regreport.read.reshape import filters
from regreport.read.reshape.matching import shared_keys
from regreport.read.reshape.selection import cells_at
from regreport.read.source import describe_digest
from regreport.read.table import Table
from regreport.schema.predictions import Bools, Ints
from regreport.settings.declared import Settings
from regreport.wording import words

PREFIX = "joined."
VERSION = "as_of"  # a hub keeps each revision of its actuals


@dataclass(frozen=True)
class Link:
    """How the rows of the source meet those of one joined table."""

    table: Table
    on: list[tuple[str, str]]  # our name and its name for each key
    added: dict[str, str]  # its own name for each column that it adds
    wanted: Bools  # its rows that count
    matches: Ints  # for each row of the source, its row with the same key, or -1


@dataclass(frozen=True)
class Joined:
    table: Table
    links: list[Link]
    warnings: list[str]


def key_names(entry: str) -> tuple[str, str]:
    """Our name and theirs for one entry of --on.

    >>> key_names("store"), key_names("due = date")
    (('store', 'store'), ('due', 'date'))
    """
    ours, _, theirs = entry.partition("=")
    return ours.strip(), theirs.strip() or ours.strip()


def join_all(table: Table, others: list[Table], settings: Settings) -> Joined:
    """Each table is joined by those of the keys that it has."""
    on = [key_names(entry) for entry in settings.on]
    if on and not others:
        raise InputError("--on names the key of a joined table. Give --join too.")
    for _, theirs in on:
        if not any(names.matches(theirs, other.names) for other in others):
            names.find(theirs, others[0].names, others[0].source, "--on")
    joined = Joined(table, [], [])
    for other, digest in zip(others, settings.join, strict=True):
        pairs = [
            (names.find(ours, joined.table.names, table.source, "--on"), its_name)
            for ours, theirs in on
            for its_name in names.matches(theirs, other.names)[:1]
        ]
        if not pairs:
            shared = [name for name in other.names if names.matches(name, table.names)]
            raise InputError(
                f"{other.source}: name the key to join it by, with --on COL or --on COL=ITS_COL. "
                + (f"Both tables have {names.show(shared)}." if shared else f"It has {names.show(other.names)}.")
            )
        joined = _join(joined, other, digest, pairs, settings)
    return joined


def _join(joined: Joined, other: Table, digest: str, on: list[tuple[str, str]], settings: Settings) -> Joined:
    table = joined.table
    added = _added_names(table, other, [theirs for _, theirs in on])
    wanted = _wanted_rows(other, added, on, settings)
    rows = _matching_rows(table, other, on, wanted, settings)
    unmatched = rows < 0

    def column(name: str) -> Any:
        return cells_at(other.column(added[name]), rows) if name in added else table.column(name)

    by = words.listing([ours for ours, _ in on])
    unused = other.rows - np.count_nonzero(np.bincount(rows[~unmatched]))
    size = words.count(other.rows, "row")
    reading = f"Joined by {by} to a table of {size} ({describe_digest(digest)}), {unused:,} of them unused."
    if _has_versions(other, settings):
        reading += f" Of each key, its latest {VERSION} counts."
    warnings = [*joined.warnings, *other.warnings]
    if unmatched.any():
        warnings.append(f"{unmatched.sum():,} of {table.rows:,} rows have no match by {by} in the joined table.")
    decimal = table.usual_decimal and other.usual_decimal
    wider = replace(table, names=[*table.names, *added], column=column, usual_decimal=decimal).noting(reading)
    return Joined(wider, [*joined.links, Link(other, on, added, wanted, rows)], warnings)


def _added_names(table: Table, other: Table, its_keys: list[str]) -> dict[str, str]:
    """Its own name for each column that it adds."""
    taken = set(map(names.fold, table.names))
    added = {}
    for stored in other.names:
        if not stored or stored in its_keys:
            continue
        name = stored
        while names.fold(name) in taken:
            name = PREFIX + name
        added[name] = stored
    return added


def _wanted_rows(other: Table, added: dict[str, str], on: list[tuple[str, str]], settings: Settings) -> Bools:
    """The rows that --where leaves of the other table. Only among these must a key be unique."""
    wanted, its_names = np.ones(other.rows, dtype=bool), added | dict(on)
    for condition in filters.conditions(settings.where):
        for name in names.matches(condition.column, list(its_names)):
            its_own = replace(condition, column=its_names[name])
            wanted &= its_own.holds(filters.rows_with_each_value(other, its_own, settings))
    return latest_versions(other, [theirs for _, theirs in on], wanted, settings)


def _has_versions(other: Table, settings: Settings) -> bool:
    return settings.layout == "hub" and VERSION in other.names


def latest_versions(other: Table, key: list[str], wanted: Bools, settings: Settings) -> Bools:
    """Those of the wanted rows that no later one with the same key revises."""
    if not _has_versions(other, settings):
        return wanted
    version = np.nan_to_num(dates.parse_time(other, VERSION, other.column(VERSION), settings)[0].values)
    latest = pd.Series(version).where(wanted).groupby(keys.of_columns(other, key)).transform("max")
    return np.asarray(wanted & (version == latest))


def _matching_rows(table: Table, other: Table, on: list[tuple[str, str]], wanted: Bools, settings: Settings) -> Ints:
    """For each row, the other table's row with its key, or -1."""
    ours, theirs = shared_keys(table, other, on, settings)
    its_keys = [name for _, name in on]
    candidates = np.flatnonzero(wanted & (theirs >= 0) & pd.Index(theirs).isin(ours))
    if twice := keys.first_pair(theirs[candidates]):
        first, second = candidates[list(twice)]
        raise InputError(
            f"{other.source}: the key {keys.show_row(other, its_keys, first)} is not unique "
            f"({other.locate(first)} and {other.locate(second)}). Remove a row, or add a column to --on."
        )
    # A row that matches only an unwanted one takes it, and is then left out by the filter like any other.
    candidates = np.concatenate([candidates, np.flatnonzero(~wanted & (theirs >= 0))])
    candidates = candidates[~keys.is_later_copy(theirs[candidates])]
    rows: Ints = np.append(candidates, -1)[pd.Index(theirs[candidates]).get_indexer(pd.Index(ours))]
    if (rows < 0).all():
        its_first = f"begins with {keys.show_row(other, its_keys, 0)}" if other.rows else "has no rows"
        raise InputError(
            f"{table.source}: no row has a match in the joined table. The first has "
            f"{keys.show_row(table, [name for name, _ in on], 0)}, and that table {its_first}. Check --on; "
            "dates that read two ways need --date-order."
        )
    return rows
