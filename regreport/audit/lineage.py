"""Which model of the last review each model of this one is."""

from dataclasses import dataclass

from regreport.errors import InputError, suggestion
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.results import Result


@dataclass(frozen=True)
class Earlier:
    """An earlier report's result, and the hash of its file or, if it was given `in_memory`, of the result itself."""

    result: Result
    sha256: str
    in_memory: bool = False


def former_names(before: Result, now: Result) -> dict[str, str]:
    """Each model's name in the earlier review, if it was in it. Where each has one model, it may have been renamed."""
    declared = now.provenance.settings.previous_models
    for names, result, which in ((declared, now, "this"), (declared.values(), before, "the earlier")):
        for name in names:
            if name not in result.models:
                hint = suggestion(name, result.models)
                raise InputError(f"--previous-model NOW=BEFORE: {which} review has no model {name!r}.{hint}")
    if len(set(declared.values())) < len(declared):
        raise InputError("--previous-model gives two models the same earlier one.")
    if len(before.models) == len(now.models) == 1:
        return dict(zip(now.models, before.models, strict=True))
    kept = {name: name for name in now.models if name in before.models and name not in declared.values()}
    return {name: (kept | declared)[name] for name in now.models if name in kept | declared}


def present_name(old: str, before: Result, now: Result, former: dict[str, str]) -> str:
    """What an earlier model is called now. A retired one is told apart from a live one that has taken its name."""
    for name, was in former.items():
        if was == old:
            return name
    is_taken = old in now.models and (old in before.models or old in former)
    return f"{old} (retired by {now.provenance.date})" if is_taken else old


def loss_of(result: Result) -> str:
    """What --loss stands for: a formula, a function's name or a built-in metric's. Without it, checks follow RMSE."""
    settings = result.provenance.settings
    return settings.metrics.get(settings.loss or "") or settings.loss or "rmse"


def redefined(before: Result, now: Result) -> set[str]:
    """The metrics that have the same name in both reviews, and another meaning."""
    old, new = before.provenance.settings, now.provenance.settings
    names = {name for name in old.metrics | new.metrics if old.metrics.get(name, "") != new.metrics.get(name, "")}
    if loss_of(before) != loss_of(now) or bool(old.loss) != bool(new.loss):
        names |= {"skill", BEST_SHIFT}
    # A metric that this review lacks keeps its place in the record, until a review gives the name to another.
    return {name for name in names if name in now.metrics}
