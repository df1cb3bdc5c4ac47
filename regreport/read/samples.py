"""Training rows and held-out rows: which column tells them apart, and which sample is which."""

import re
import shlex
from dataclasses import replace
from typing import Literal

import numpy as np

from regreport.errors import AmbiguousInputError, InputError, suggestion
from regreport.read import roles
from regreport.read.names import conventional, fold, matches, show
from regreport.read.parse import cells, labels
from regreport.read.parsed import Columns
from regreport.read.reshape.selection import sample_of
from regreport.read.table import Table
from regreport.schema.predictions import MISSING_LABEL, Bools, Labels
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_SAMPLES

Meaning = Literal["training", "test", "validation", "either"]

# Matched once case, spaces, signs and the words around them are taken off.
_MEANINGS: dict[Meaning, str] = {
    "training": r"train(ing|ed)?|trn|insample",
    "test": r"test(ing)?|tst|h[oe]ldout|outofsample|outsample|oos|outoftime|oot|outoffold|oof|unseen",
    "validation": r"val|valid|validat(e|ion)|eval|evaluation|assessment",
    # Some fields fit to these rows, others tune on them, and each word has an everyday meaning too.
    "either": r"dev|development|fit|fitted|fitting|cal|calib|calibration|estimation|learn|learning|analysis|build",
}
_AROUND = r"(?:is|in|for|used(?:in|for)|x|y|df)?(?:{})(?:set|data|dataset|sample|split|rows?|period|flag|mask|ind)?"
_PATTERNS = {meaning: re.compile(_AROUND.format(pattern)) for meaning, pattern in _MEANINGS.items()}
_TRAIN_AND_TEST = re.compile(
    r"train(ing)?(or|vs)?(test|val\w*)(split)?|testtrain|(data|cv)?split(type|name)?|partition"
)
_SAMPLE_NAMES = ("sample", "set", "subset", "dataset", "sample_type", "data_type", "role", "usage")
_YES, _NO = {"1", "true", "t", "yes", "y", "x", "ja", "oui"}, {"0", "false", "f", "no", "n", "nein", "non"}
_MOST_SEARCHED = 100  # in a table of more free columns, only those with a telling name are looked at


def meaning_of(text: str) -> Meaning | None:
    """
    >>> [meaning_of(text) for text in ("Train set", "out-of-sample", "is_valid", "trainee")]
    ['training', 'test', 'validation', None]
    """
    bare = re.sub(r"[\W_]|^\d+", "", text.casefold())
    return next((meaning for meaning, pattern in _PATTERNS.items() if pattern.fullmatch(bare)), None)


def with_split(table: Table, settings: Settings) -> Settings:
    """Use a column that plainly parts training from held-out rows as --split. If one only seems to, ask."""
    if settings.split:
        return settings
    free = roles.free_columns(table, settings)
    examined = conventional([*settings.segments, *settings.features], table.names)
    telling = [name for name in free if _names_a_split(name) or conventional(_SAMPLE_NAMES, [name]) or meaning_of(name)]
    doubtful = []
    for name in dict.fromkeys([*telling, *(free if len(free) <= _MOST_SEARCHED else []), *examined]):
        if not (found := _levels(table, name, always=name in telling or name in examined)):
            continue
        meanings = set(map(meaning_of, found))
        is_plain = "training" in meanings and bool(meanings & {"test", "validation"}) and None not in meanings
        if (is_plain or (settings.holdout and _seems_to_part(name, found))) and name not in examined:
            return replace(settings, split=name)
        if _seems_to_part(name, found):
            doubtful.append((name, found))
    if doubtful:
        name, found = doubtful[0]
        held_out = _held_out(name, found)
        holdout = f"--holdout {shlex.quote(held_out)}" if held_out else f"one of {show(found)} as --holdout"
        raise AmbiguousInputError(
            f"{table.source}: the column {name!r} seems to tell training rows from held-out ones, which must not be "
            f"pooled. If so, give --split {shlex.quote(name)} and {holdout}. If it means something else, give "
            f"--ignore {shlex.quote(name)}" + (" in place of its present option." if name in examined else ".")
        )
    return settings


def _levels(table: Table, name: str, *, always: bool) -> list[str]:
    """The labels of a column that could name samples, or none."""
    sample = sample_of(table.column(name))
    if not always and not cells.is_text(sample):
        return []
    distinct = cells.as_text(sample).drop_null().unique()
    if len(distinct) > MAX_SAMPLES or not (always or any(map(meaning_of, distinct.to_pylist()))):
        return []
    found = labels.parse(table.column(name)).names
    if not _is_flag(name, found):  # in which a blank is a no
        found = [label for label in found if label != MISSING_LABEL]
    return found if 2 <= len(found) <= MAX_SAMPLES else []


def _names_a_split(name: str) -> bool:
    return bool(_TRAIN_AND_TEST.fullmatch(fold(name).replace("/", "")))


def _is_flag(name: str, found: list[str]) -> bool:
    """Such as `is_test`, with Y and N."""
    values = {label.casefold() for label in found}
    is_yes_or_no = bool(values & _YES) and bool(values - _YES) and values <= _YES | _NO | {MISSING_LABEL}
    return is_yes_or_no and meaning_of(name) not in (None, "either")


def _seems_to_part(name: str, found: list[str]) -> bool:
    meanings = set(map(meaning_of, found)) - {None}
    if _is_flag(name, found) or (len(meanings) > 1 and meanings != {"test", "validation"}):
        return True
    if _names_a_split(name):
        return (
            "training" in meanings or (len(found) <= 3 and not meanings & {"test", "validation"}) or len(meanings) == 1
        )
    return bool(meanings and conventional(_SAMPLE_NAMES, [name])) and meanings != {"test", "validation"}


def _held_out(name: str, found: list[str]) -> str | None:
    """The held-out label, if the words leave no doubt."""
    if _is_flag(name, found):
        candidates = [label for label in found if (label.casefold() in _YES) != (meaning_of(name) == "training")]
        return candidates[0] if len(candidates) == 1 else None
    meanings = {label: meaning_of(label) for label in found}
    for wanted in ("test", "validation"):
        if candidates := [label for label in found if meanings[label] == wanted]:
            return candidates[0] if len(candidates) == 1 and None not in meanings.values() else None
    others = [label for label in found if meanings[label] != "training"]
    return others[0] if len(others) == 1 < len(found) and meanings[others[0]] else None


def merge_spellings(samples: Labels) -> tuple[Labels, list[str]]:
    """One sample for test and Test, under its commonest spelling, and the spellings that were merged."""
    rows = np.bincount(samples.codes, minlength=len(samples.names))
    commonest = {fold(samples.names[code]): samples.names[code] for code in np.argsort(rows, kind="stable")}
    spelled = [commonest[fold(name)] if meaning_of(name) else name for name in samples.names]
    code_of = {name: code for code, name in enumerate(dict.fromkeys(spelled))}
    codes = np.array([code_of[name] for name in spelled], dtype=np.int32)[samples.codes]
    return Labels(codes, list(code_of)), [name for name in samples.names if name not in code_of]


def choose_samples(found: list[str], settings: Settings, source: str) -> tuple[str, str | None]:
    """The held-out label, and the training label if it can be told."""
    found = [label for label in found if label != MISSING_LABEL]
    where = f"{source}, column {settings.split!r}"
    if len(found) > MAX_SAMPLES:
        raise InputError(f"{where}: {len(found):,} samples; the limit is {MAX_SAMPLES}. Is it a --segment?")
    if settings.holdout is None:
        if not (held_out := _held_out(str(settings.split), found)):
            raise InputError(f"{where}: which of {show(found)} is held out? Name it with --holdout LABEL.")
    elif len(named := matches(settings.holdout, found)) == 1:
        held_out = named[0]
    else:
        hint = suggestion(settings.holdout, found)
        raise InputError(f"{where}: no single sample is {settings.holdout!r}.{hint} It has {show(found)}.")
    others = [label for label in found if label != held_out]
    training = [label for label in others if meaning_of(label) == "training"]
    if not training and len(others) == 1 and meaning_of(others[0]) in (None, "either"):
        training = others
    return held_out, training[0] if len(training) == 1 else None


def held_out_rows(columns: Columns, source: str) -> Bools | bool:
    if not columns.settings.split:
        return True
    samples = columns.labels[columns.settings.split]
    holdout, _ = choose_samples(samples.names, columns.settings, source)
    return np.asarray(samples.codes == samples.names.index(holdout))
