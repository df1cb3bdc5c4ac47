"""The actual and the predictions when no option names them: by their usual names, or else an error that asks."""

import re
from dataclasses import replace

from regreport.errors import InputError
from regreport.read import discovery, names, roles
from regreport.read.command import Command
from regreport.read.reshape.selection import holds_numbers
from regreport.read.table import Table
from regreport.settings.declared import Settings

# A word of a column's name, perhaps after one letter, as in Qobs or IPRED.
_TELLING_WORDS = {
    "actual": re.compile(r"[a-z]?(actuals?|obs|observed|observation|true|truth|meas|measured)|realised|realized|dv"),
    "predicted": re.compile(
        r"[a-z]?(pred|preds|predicted|predictions?|hat|fitted|sim|simulated|fcst|forecast)|estimated?|modell?ed|expected"
    ),
}
# A column with one of these says something about the values, and does not hold them.
_ABOUT = re.compile(r"n|num|count|date|time|err|error|resid|residual|sd|std|se|var|lo|hi|low|high|lower|upper|min|max")
_MOST_LISTED = 200


def with_essentials(table: Table, settings: Settings, command: Command) -> Settings:
    given, free = settings, roles.free_columns(table, settings)
    actuals = [settings.actual] if settings.actual else names.usual_actuals(free)
    if settings.layout == "hub" and not settings.actual and not settings.join:  # whose `target` is a label
        raise InputError(
            f"{table.source}: a hub's forecasts come without the actuals. Add their table: "
            f"{command.with_options(join='TRUTH.csv')}"
        )
    predictions = settings.predicted
    if not (predictions or settings.draws) and list(settings.quantiles) in ([], [""]):
        predictions = names.usual_predictions(free)
    has_other_forecast = bool(settings.quantiles or settings.draws)
    is_settled = bool(given.predicted) or len(predictions) == 1 or (not predictions and has_other_forecast)
    if len(actuals) == 1 and is_settled:
        return replace(settings, actual=actuals[0], predicted=predictions)

    taken = [*(actuals if len(actuals) == 1 else []), *(predictions if is_settled else [])]
    candidates = [name for name in free[:_MOST_LISTED] if name not in taken and _could_be_scored(table, name, settings)]
    wanted, lists = {}, dict[str, list[str]]()
    for role, what, usual in (("actual", "the actual values", actuals), ("predicted", "the predictions", predictions)):
        if len(actuals) == 1 if role == "actual" else is_settled:
            continue
        supported = usual or [name for name in candidates if _role_by_name(name) == role]
        wanted[role] = supported[0] if len(supported) == 1 else "COL"
        possible = supported or [name for name in candidates if _role_by_name(name) is None]
        lists.setdefault(f"could be in {names.show(possible)}" if possible else "were not found", []).append(what)
    problem = "; ".join(f"{' and '.join(what)} {where}" for where, what in lists.items())
    columns = f" Its columns are {names.show(table.names)}." if "were not found" in lists else ""
    advice = "Put a name in place of COL, and run" if "COL" in wanted.values() else "If so, run"
    raise InputError(f"{table.source}: {problem}.{columns} {advice}: {command.with_options(**wanted)}")


def _could_be_scored(table: Table, name: str, settings: Settings) -> bool:
    return not discovery.named_like_identifier(name) and holds_numbers(table, name, settings)


def _role_by_name(name: str) -> str | None:
    """
    >>> [_role_by_name(name) for name in ("Qobs", "prediction_label", "n_obs", "pred_error", "simple", "obs_vs_pred")]
    ['actual', 'predicted', None, None, None, None]
    """
    words = names.words_of(name)
    found = [role for role, pattern in _TELLING_WORDS.items() if any(map(pattern.fullmatch, words))]
    return found[0] if len(found) == 1 and not any(map(_ABOUT.fullmatch, words)) else None
