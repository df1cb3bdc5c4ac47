"""The actual and the predictions when no option names them: by their usual names, or else an error to copy from."""

import re
import shlex
from dataclasses import replace
from itertools import permutations

import numpy as np

from regreport.errors import InputError
from regreport.read import discovery, names, roles
from regreport.read.parse import numbers
from regreport.read.reshape.selection import sample_of
from regreport.read.table import Table
from regreport.schema.predictions import Floats
from regreport.schema.settings import Settings

_SOUNDS_PREDICTED = re.compile(r"(?i)pred|estim|fitted|hat$|forecast|fcst|model|expected|assess|glm|gbm|xgb|boost")
_MOST_COMPARED = 30


def with_essentials(table: Table, settings: Settings, command: list[str]) -> Settings:
    """`command` is what read the file; it is empty for a frame."""
    given, free = settings, roles.free_columns(table, settings)
    actuals = [settings.actual] if settings.actual else names.usual_actuals(free)
    if settings.layout == "hub" and not settings.actual and not settings.join:  # whose `target` is a label
        raise InputError(
            f"{table.source}: a hub's forecasts come without the actuals. Add their table: "
            f"{_call(command, {'join': 'TRUTH.csv'})}"
        )
    predictions = settings.predicted
    if not predictions and list(settings.quantiles) in ([], [""]):
        predictions = names.usual_predictions(free)
    is_settled = bool(given.predicted) or len(predictions) == 1 or (not predictions and bool(settings.quantiles))
    if len(actuals) == 1 and is_settled:
        return replace(settings, actual=actuals[0], predicted=predictions)
    if len(actuals) > 1:
        problem = f"the actual values could be in {names.show(actuals)}."
    elif actuals and predictions:
        problem = f"the predictions could be in {names.show(predictions)}."
    else:
        what = "predictions" if actuals else "actual values"
        problem = f"cannot tell which column holds the {what}. Its columns are {names.show(table.names)}."
    actual, predicted = _likeliest(table, actuals or free, predictions or free, settings)
    wanted = {"actual": actual} if len(actuals) != 1 else {}
    if not is_settled:
        wanted["predicted"] = predicted
    raise InputError(f"{table.source}: {problem} Check this guess, and run: {_call(command, wanted)}")


def _call(command: list[str], options: dict[str, str]) -> str:
    if command:
        return shlex.join([*command, *(part for key, value in options.items() for part in (f"--{key}", value))])
    return f"evaluate(data, {', '.join(f'{key}={value!r}' for key, value in options.items())})"


def _likeliest(table: Table, actuals: list[str], predictions: list[str], settings: Settings) -> tuple[str, str]:
    """The two nearest columns of numbers; the one that sounds computed, or varies less, is second."""
    samples: dict[str, Floats] = {}
    for name in dict.fromkeys([*actuals[:_MOST_COMPARED], *predictions[:_MOST_COMPARED]]):
        for stored in names.matches(name, table.names)[:1]:
            parsed = numbers.parse(sample_of(table.column(stored)), settings.decimal)
            if isinstance(parsed, numbers.Numbers) and not discovery.named_like_identifier(name):
                samples[name] = parsed.values

    def rank(pair: tuple[str, str]) -> tuple[int, float, float]:
        sounds = [bool(_SOUNDS_PREDICTED.search(name)) for name in pair]
        actual, predicted = (samples[name] for name in pair)
        return sounds[0] - sounds[1], _distance(actual, predicted), -_spread(actual)

    pairs = [pair for pair in permutations(samples, 2) if pair[0] in actuals and pair[1] in predictions]
    return min(pairs, key=rank, default=("COL", "COL"))


def _spread(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(np.abs(known - known.mean()).mean()) if len(known) else 0.0


def _distance(first: Floats, second: Floats) -> float:
    """The mean difference, over the columns' own spread."""
    both = np.isfinite(first) & np.isfinite(second)
    if not both.any():
        return np.inf
    spread = _spread(first) + _spread(second)
    return float(np.abs(first[both] - second[both]).mean() / spread) if spread else np.inf
