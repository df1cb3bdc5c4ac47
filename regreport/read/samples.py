"""Training rows and held-out rows: which column tells them apart, and which sample is which."""

import re
import shlex
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regreport.errors import AmbiguousInputError, InputError, suggestion
from regreport.read import roles
from regreport.read.names import conventional, fold, matches, show
from regreport.read.parse import cells, labels
from regreport.read.reshape.selection import sample_of
from regreport.read.table import Table
from regreport.schema.predictions import MISSING_LABEL, Bools, Floats, Labels, Predictions, Split
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_SAMPLES
from regreport.wording import words

NOT_HELD_OUT = "not in the held-out sample"  # why a usable row is not scored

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
    examined, doubtful = _examined(table, settings), []
    for name in candidates(table, settings):
        if not (found := _levels(table, name)):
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


def candidates(table: Table, settings: Settings) -> list[str]:
    """The columns that could name samples, by their name or by a few of their cells."""
    free, examined = roles.free_columns(table, settings), _examined(table, settings)
    telling = [name for name in free if _names_a_split(name) or conventional(_SAMPLE_NAMES, [name]) or meaning_of(name)]
    searched = dict.fromkeys([*telling, *(free if len(free) <= _MOST_SEARCHED else []), *examined])
    return [name for name in searched if _has_few_labels(table, name, any_words=name in telling or name in examined)]


def _examined(table: Table, settings: Settings) -> list[str]:
    return conventional([*settings.segments, *settings.features], table.names)


def _has_few_labels(table: Table, name: str, *, any_words: bool) -> bool:
    """Unless `any_words` will do, one of them must be a word for a sample."""
    sample = sample_of(table.column(name))
    if not any_words and not cells.is_text(sample):
        return False
    distinct = cells.as_text(sample).drop_null().unique()
    return len(distinct) <= MAX_SAMPLES and (any_words or any(map(meaning_of, distinct.to_pylist())))


def _levels(table: Table, name: str) -> list[str]:
    """The column's labels, or none if there are too few or too many to be samples."""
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
        possible = [label for label in found if (label.casefold() in _YES) != (meaning_of(name) == "training")]
        return possible[0] if len(possible) == 1 else None
    meanings = {label: meaning_of(label) for label in found}
    for wanted in ("test", "validation"):
        if possible := [label for label in found if meanings[label] == wanted]:
            return possible[0] if len(possible) == 1 and None not in meanings.values() else None
    others = [label for label in found if meanings[label] != "training"]
    return others[0] if len(others) == 1 < len(found) and meanings[others[0]] else None


def merge_spellings(samples: Labels, rows_each: Floats | None = None) -> tuple[Labels, list[str]]:
    """One sample for test and Test, under its commonest spelling, and the spellings that were merged."""
    rows = np.bincount(samples.codes, rows_each, minlength=len(samples.names))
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


@dataclass(frozen=True)
class Samples:
    """The --split column as it is understood."""

    labels: Labels
    holdout: str
    training: str | None
    warnings: list[str]

    @staticmethod
    def of(written: Labels, settings: Settings, source: str, rows_each: Floats | None = None) -> "Samples":
        """`rows_each` says how many rows each code stands for, if not one."""
        found, merged = merge_spellings(written, rows_each)
        spellings = words.listing([words.quoted(label) for label in merged]) if merged else None
        warning = f"In {settings.split}, {spellings} is read as another spelling of the sample of that name."
        return Samples(found, *choose_samples(found.names, settings, source), [warning] if merged else [])

    @property
    def held_out(self) -> Bools:
        return np.asarray(self.labels.codes == self.labels.names.index(self.holdout))

    def check_usable(self, usable: Bools, source: str) -> None:
        if not (usable & self.held_out).any():
            raise InputError(f"{source}: the held-out sample {self.holdout!r} has no usable rows.")

    def split(self, data: Predictions, labels: Labels) -> Split:
        """Of the usable rows of every sample, and their labels."""
        training = labels.names.index(self.training) if self.training in labels.names else None
        return Split(data, labels, labels.names.index(self.holdout), training)
