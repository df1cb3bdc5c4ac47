"""What is particular to forecast hubs: one file may hold several targets."""

import re

from regreport.errors import AmbiguousInputError
from regreport.read import names
from regreport.read.command import Command
from regreport.read.parse import labels
from regreport.read.reshape import layouts
from regreport.read.reshape.joins import Link
from regreport.read.table import Table
from regreport.settings.declared import Settings

_AHEAD = re.compile(r"^-?\d+ \w+ ahead ")  # older hubs put the horizon into the target's name


def refuse_several_targets(
    table: Table, links: list[Link], settings: Settings, given: Settings, command: Command
) -> None:
    """Stop if forecasts of different things would take their actuals from one joined row."""
    link = next((link for link in links if names.matches(str(settings.actual), list(link.added))), None)
    if link is None or settings.layout == "none" or layouts.resembled(table.names) != "hub":
        return
    joined_by = [ours for ours, _ in link.on]
    inferred_series = [name for name in settings.series if name not in given.series]
    for name in (*names.matches("target", table.names), *inferred_series):
        if names.matches(name, [*joined_by, *link.added]):
            continue
        found = labels.parse(table.column(name)).names
        targets = list(dict.fromkeys(_AHEAD.sub("", label) for label in found))
        if len(targets) > 1:
            chosen = [f"{name}={label}" for label in found if _AHEAD.sub("", label) == targets[0]]
            others = [text for text in given.where if not names.matches(text.partition("=")[0], [name])]
            raise AmbiguousInputError(
                f"{table.source}: the forecasts are for several values of {name!r} ({names.show(targets)}), but "
                f"{link.table.source} is not joined by it, so all would be scored against the same actuals. Choose "
                f"the one that those actuals are of, as in: {command.with_options(where=[*others, *chosen])}"
            )
