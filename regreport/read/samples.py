"""Which sample of a split is held out, and which the model was trained on."""

import numpy as np

from regreport.errors import InputError, suggestion
from regreport.limits import MAX_SAMPLES
from regreport.read.names import fold, matches, show
from regreport.schema.predictions import MISSING_LABEL, Labels
from regreport.schema.settings import Settings

_TRAINING = {"train", "training"}
_HELD_OUT = {"test", "testing", "holdout", "heldout"}
_VALIDATION = {"valid", "validation", "val"}


def is_usual(label: str) -> bool:
    return fold(label) in _TRAINING | _HELD_OUT | _VALIDATION


def holds_train_and_test(labels: list[str]) -> bool:
    folded = set(map(fold, labels))
    return bool(folded & _TRAINING and folded & (_HELD_OUT | _VALIDATION))


def merge_spellings(samples: Labels) -> tuple[Labels, list[str]]:
    """One sample for test and Test, under its commonest spelling, and the spellings that were merged."""
    rows = np.bincount(samples.codes, minlength=len(samples.names))
    commonest = {fold(samples.names[code]): samples.names[code] for code in np.argsort(rows, kind="stable")}
    spelled = [commonest[fold(name)] if is_usual(name) else name for name in samples.names]
    code_of = {name: code for code, name in enumerate(dict.fromkeys(spelled))}
    codes = np.array([code_of[name] for name in spelled], dtype=np.int32)[samples.codes]
    return Labels(codes, list(code_of)), [name for name in samples.names if name not in code_of]


def choose_samples(labels: list[str], settings: Settings, source: str) -> tuple[str, str | None]:
    """The held-out label, and the training label if it can be told."""
    labels = [label for label in labels if label != MISSING_LABEL]
    where = f"{source}, column {settings.split!r}"
    if len(labels) > MAX_SAMPLES:
        raise InputError(f"{where}: {len(labels):,} samples; the limit is {MAX_SAMPLES}. Is it a --segment?")
    if settings.holdout is not None:
        found = matches(settings.holdout, labels)
        if len(found) != 1:
            hint = suggestion(settings.holdout, labels)
            raise InputError(f"{where}: no single sample is {settings.holdout!r}.{hint} It has {show(labels)}.")
    else:
        found = [label for label in labels if fold(label) not in _TRAINING | _VALIDATION]
        if len(found) != 1 or fold(found[0]) not in _HELD_OUT:
            raise InputError(f"{where}: which of {show(labels)} is held out? Name it with --holdout LABEL.")
    others = [label for label in labels if label != found[0]]
    training = [label for label in others if fold(label) in _TRAINING]
    if not training and len(others) == 1 and fold(others[0]) not in _HELD_OUT | _VALIDATION:
        training = others
    return found[0], training[0] if len(training) == 1 else None
