"""Finding columns by name, however the header spells them."""

import fnmatch
import re
import unicodedata
from collections.abc import Sequence

from regreport.errors import InputError, suggestion
from regreport.settings.declared import Settings
from regreport.wording import words

ACTUAL_NAMES = ("actual", "actuals", "y_true", "observed", "obs", "target", "truth", "ground_truth", "y_test")
PREDICTED_NAMES = ("predicted", "prediction", "predictions", "y_pred", "pred", "y_hat", "forecast", "fitted", ".pred")
# These also name other things, such as a coordinate, so they count only where none of the above is present.
FURTHER_ACTUAL_NAMES, FURTHER_PREDICTED_NAMES = ("y", "outcome"), ("fcst",)


def tidy(name: object) -> str:
    """A name as it is shown: in one Unicode form, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", str(name)).encode(errors="replace").decode().split())


def fold(name: str) -> str:
    """A name as it is compared.

    >>> fold(" Sale Price ") == fold("sale_price") == fold("SalePrice")
    True
    """
    return re.sub(r"[\s_\ufeff\u200b]|(?<=\w)-(?=[^\W\d])", "", unicodedata.normalize("NFKC", name)).casefold()


def words_of(name: str) -> list[str]:
    """
    >>> words_of("customerId"), words_of("Measured_NH4")
    (['customer', 'id'], ['measured', 'nh'])
    """
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_unnamed(name: str) -> bool:
    """Whether this is a written index, which has no name or the one that pandas gives it on reading."""
    return not name or bool(re.fullmatch(r"Unnamed: \d+", name))


def matches(wanted: str, names: Sequence[str]) -> list[str]:
    """The name that is spelled as wanted, or else all that differ from it only in case, spaces and the like."""
    if tidy(wanted) and tidy(wanted) in names:
        return [tidy(wanted)]
    folded = fold(wanted)
    return [name for name in names if name and fold(name) == folded]


def find(wanted: str, names: Sequence[str], source: str, flag: str) -> str:
    found = matches(wanted, names)
    if len(found) > 1:
        raise InputError(f"{source}: {flag} {wanted!r} could be {show(found)}. Give the exact name.")
    if not found:
        raise InputError(
            f"{source} has no column {wanted!r} ({flag}).{suggestion(wanted, names)} Its columns are {show(names)}."
        )
    return found[0]


def conventional(usual: Sequence[str], names: Sequence[str]) -> list[str]:
    """Those of the names that are among the usual ones, in any spelling."""
    folded = set(map(fold, usual))
    return [name for name in names if fold(name) in folded]


def usual_actuals(names: Sequence[str]) -> list[str]:
    return conventional(ACTUAL_NAMES, names) or conventional(FURTHER_ACTUAL_NAMES, names)


def usual_predictions(names: Sequence[str]) -> list[str]:
    return conventional(PREDICTED_NAMES, names) or conventional(FURTHER_PREDICTED_NAMES, names)


def header_score(cells: Sequence[str], settings: Settings) -> int:
    """How many of the two essentials, the actuals and a forecast, these cells name."""
    forecasts = [*settings.predicted, *(name for levels in settings.quantiles.values() for name in levels.values())]
    has_actual = conventional([settings.actual], cells) if settings.actual else usual_actuals(cells)
    has_forecast = conventional(forecasts, cells) if forecasts else usual_predictions(cells)
    has_forecast += [cell for pattern in settings.draws.values() for cell in fnmatch.filter(cells, pattern)]
    return bool(has_actual) + bool(has_forecast)


def header_rank(cells: Sequence[str], settings: Settings) -> tuple[int, int]:
    """Higher is likelier to be the header. Short of both essentials, it is the line with most cells and words."""
    score = header_score(cells, settings)
    worded = sum(cell[:1].isalpha() for cell in cells)
    return (1, 0) if score == 2 else (0, sum(map(bool, cells)) + worded + score)


def show(names: Sequence[str]) -> str:
    return words.listing([repr(words.shorten(name, 60)) for name in names if name], most=40) or "unnamed"
