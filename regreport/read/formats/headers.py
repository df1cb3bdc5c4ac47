"""What the sources have in common about a table's header."""

from collections.abc import Sequence

from regreport.read.names import matches
from regreport.read.roles import named_columns
from regreport.settings.declared import Settings

HEADER_SEARCH_LINES = 200


def is_asked_for(name: str, settings: Settings) -> bool:
    return any(matches(wanted, [name]) for _, wanted in named_columns(settings))


def with_unnamed(names: Sequence[str], settings: Settings) -> list[str]:
    """A column without a name, such as a saved index, answers to the name that pandas would give it."""
    named = list(names)
    for position, name in enumerate(names):
        usual = f"Unnamed: {position}"
        if not name and usual not in names and is_asked_for(usual, settings):
            named[position] = usual
    return named
