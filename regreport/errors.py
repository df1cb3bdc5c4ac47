"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The data or the settings cannot be used. The message says why, and what to do."""


class AmbiguousInputError(InputError):
    """The data reads two ways, and the results depend on which. The message names the option that answers."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, with a leading space, or nothing.

    >>> suggestion("prise", ["Price", "area"])
    " Did you mean 'Price'?"
    """
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
