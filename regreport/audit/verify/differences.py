"""Saying where two results, or two pages, differ."""

import html
import math
import re
from collections.abc import Collection, Iterator
from itertools import zip_longest
from typing import NamedTuple

from regreport.audit.privacy import rounded
from regreport.schema.checks import ROUNDED, Metric
from regreport.schema.results import Result
from regreport.wording import words

TOLERANCE = 1e-6  # under other versions
_LAST_DIGITS = 1e-9  # another processor's arithmetic
MOST_SHOWN = 12
_BULK = re.compile(r'(?<=base64,)[^"<>]*|(?<=id="regreport-result">)[^<]*|(?<=name="regreport-seals" content=")[^"<>]*')


class Change(NamedTuple):
    path: str
    old: object
    new: object

    @property
    def kind(self) -> str:
        if self.old in (None, [], {}) or self.new in (None, [], {}):
            return "field"
        if self.path.endswith((".status", ".outcome")):
            return "status"
        return "text" if isinstance(self.old, str) else "number"

    def __str__(self) -> str:
        old, new = (words.shorten(repr(value), 120) for value in (self.old, self.new))
        return f"The {self.kind} at {self.path.lstrip('.')}: the report has {old}, the data gives {new}."


def in_results(recorded: object, recomputed: object) -> list[str]:
    """Statuses first, then metrics, other numbers and wording."""
    changes = list(_walk(recorded, recomputed, "", _LAST_DIGITS))
    changes.sort(key=lambda change: (change.kind != "status", ".metrics." not in change.path, change.kind == "text"))
    return _first([str(change) for change in changes])


def of_version(recorded: object, recomputed: object) -> list[str]:
    """Each status that differs, and a count of the rest."""
    changes = list(_walk(recorded, recomputed, "", TOLERANCE))
    texts = _first([str(change) for change in changes if change.kind == "status"])
    headings = {"number": "Intervals and other numbers", "text": "Wording", "field": "Fields that only one version has"}
    for kind, heading in headings.items():
        if paths := [change.path.lstrip(".") for change in changes if change.kind == kind]:
            texts.append(f"{heading}: {words.count(len(paths), 'place')}, such as {words.shorten(paths[0], 120)}.")
    return texts


def in_facts(recorded: Result, recomputed: Result, redefined: Collection[str] = ()) -> list[str]:
    """The models, the row counts, and the value of each metric that both have, but for the `redefined` ones."""
    if recorded.models.keys() != recomputed.models.keys():
        return [str(Change("models", ", ".join(recorded.models), ", ".join(recomputed.models)))]
    old, new = dict(_facts(recorded)), dict(_facts(recomputed))
    changes = [
        Change(path, old[path].value, new[path].value)
        for path in old
        if path in new and not _agree(old[path], new[path]) and path.split(".")[-2] not in redefined
    ]
    return _first([str(change) for change in changes])


def _facts(result: Result) -> Iterator[tuple[str, Metric]]:
    yield "rows.read", Metric(result.rows.read)
    yield "rows.used", Metric(result.rows.used)
    for change in result.changes.metrics if result.changes else []:
        yield f"changes.{change.model}.{change.metric}.before", Metric(change.before)
    for name, model in result.models.items():
        for key, metric in model.metrics.items():
            yield f"models.{name}.metrics.{key}.value", metric
        tables = {"samples": model.samples}
        if not result.provenance.settings.aggregate_only:  # which levels are pooled is a matter of method
            tables |= {f"segments.{segment}": levels for segment, levels in model.segments.items()}
        for table, levels in tables.items():
            for level in levels:
                yield f"models.{name}.{table}.{level.label}.rows", Metric(level.rows)
                for key, metric in level.metrics.items():
                    yield f"models.{name}.{table}.{level.label}.metrics.{key}.value", metric


def _agree(old: Metric, new: Metric) -> bool:
    if old.value is None or new.value is None:
        return True  # when a metric is withheld or undefined is a matter of method too
    if isinstance(new.value, int):
        return old.value == new.value
    if ROUNDED in (new.note or ""):  # and so is when it is rounded
        return rounded(old.value) == new.value
    # A value near 0, such as a bias, is measured against its own uncertainty.
    width = 0.0 if new.low is None or new.high is None else new.high - new.low
    return math.isclose(old.value, new.value, rel_tol=TOLERANCE, abs_tol=_LAST_DIGITS * width)


def _first(texts: list[str]) -> list[str]:
    return texts if len(texts) <= MOST_SHOWN else [*texts[:MOST_SHOWN], f"{len(texts) - MOST_SHOWN:,} more places."]


def _walk(old: object, new: object, path: str, tolerance: float) -> Iterator[Change]:
    if path.endswith(".checks") and isinstance(old, list) and isinstance(new, list):
        old, new = ({f"{c['kind']}({c['on'] or ''})": c for c in checks} for checks in (old, new))
        if list(old) != list(new) and old.keys() == new.keys():
            yield Change(f"{path} (their order)", ", ".join(old), ", ".join(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _walk(old.get(key), new.get(key), f"{path}.{key}", tolerance)
    elif isinstance(old, list) and isinstance(new, list):
        for index, pair in enumerate(zip_longest(old, new)):
            yield from _walk(*pair, f"{path}[{index}]", tolerance)
    elif isinstance(old, float) and isinstance(new, float):
        unitless = path.rsplit(".", 1)[-1] in ("p_value", "p_adjusted", "p_unadjusted", "effect", "gain")
        if not math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance / 1000 * unitless):
            yield Change(path, old, new)
    elif old != new:
        yield Change(path, old, new)


def in_pages(shown: str, expected: str) -> list[str]:
    """The first line that differs, as a reader would see it. Figures and the embedded result are checked apart."""
    if shown.replace("\r\n", "\n") == expected:
        return []  # the seal has shown that
    pairs = zip_longest(*(_BULK.sub("", page).split("\n") for page in (shown, expected)), fillvalue="")
    for number, (found, wanted) in enumerate(pairs, 1):
        if found != wanted:
            texts = [" ".join(html.unescape(re.sub(r"<[^<>]*>", " ", line)).split()) for line in (found, wanted)]
            texts = texts if texts[0] != texts[1] else [found, wanted]
            start = max(0, next((i for i, (a, b) in enumerate(zip_longest(*texts)) if a != b), 0) - 30)
            has, should = (words.shorten(text[start:], 100) for text in texts)
            return [f"The visible page was edited. Line {number} has {has!r} where the result gives {should!r}."]
    return []
