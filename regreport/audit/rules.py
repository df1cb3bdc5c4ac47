"""The rules that a model must meet. They are parsed, never evaluated."""

import re
from dataclasses import dataclass

from regreport.errors import InputError, suggestion
from regreport.metrics.catalogue import METRICS, OF_AN_INTERVAL, is_metric
from regreport.metrics.losses import PAIRED, is_paired
from regreport.metrics.quantile import name_at, read_name
from regreport.read.names import matches
from regreport.settings.declared import Settings
from regreport.wording import words

LONGEST_RULE = 1000
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "²": "2", "−": "-"})
_START = r"(?:(?P<model>.+?)\s*:\s*)??(?P<metric>\w+(?:\.\d+)?)"
_LIMIT = re.compile(
    _START + r"(?:\.(?P<bound>\w+))?\s*(?P<operator><=|>=|<|>)\s*"
    r"(?P<limit>[+-]?(?:\d+(?:_\d{3})*\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)\s*(?P<percent>%)?"
    r"(?:\s*\bfor each (?P<segment>.+?)(?: with at least (?P<least>\d{1,9}) rows?)?)?",
    re.IGNORECASE,
)
_BETTER = re.compile(_START + r" better than (?P<other>.+)", re.IGNORECASE)
_NOT_WORSE = re.compile(_START + r" not worse than (?P<other>.+) by (?P<margin>\d{1,3}(?:\.\d+)?) ?%", re.IGNORECASE)
_GRAMMAR = (
    "Write [MODEL:] METRIC[.low|.high] <=|<|>=|> NUMBER [for each SEGMENT [with at least N rows]], "
    'as in "rmse <= 25000", with no separators in the number; or "new: mae better than old"; '
    'or "new: mae not worse than old by 5%".'
)


@dataclass(frozen=True)
class Limit:
    """A metric, or an end of its interval, against a number."""

    text: str
    model: str | None
    metric: str
    bound: str
    operator: str
    limit: float
    segment: str | None
    least_rows: int


@dataclass(frozen=True)
class Contest:
    """A metric must be shown to be below that of another model, raised by the share `margin`."""

    text: str
    model: str | None
    metric: str
    other: str
    margin: float


def parse_rule(text: str) -> Limit | Contest:
    plain = " ".join(text.translate(_SIGNS).split())
    found = None
    if len(plain) <= LONGEST_RULE:
        found = _LIMIT.fullmatch(plain) or _NOT_WORSE.fullmatch(plain) or _BETTER.fullmatch(plain)
    if not found:
        raise InputError(f"Cannot read the requirement {text!r}. {_GRAMMAR}")
    metric = found["metric"].lower()
    if not is_metric(metric):
        known = [*METRICS, *(name_at(stem, 0.9) for stem in OF_AN_INTERVAL)]
        hint = suggestion(metric, known) or f" The metrics are {', '.join(known)}."
        raise InputError(f"The requirement {text!r} names no known metric.{hint}")
    if of_an_interval := read_name(metric):
        metric = name_at(*of_an_interval)  # so that coverage_90.0 is coverage_90
    if found.re is _LIMIT:
        return _limit(text, metric, found)
    if not is_paired(metric):
        paired = words.listing([*PAIRED, "an interval score"], len(PAIRED) + 1, "or")
        raise InputError(f"In the requirement {text!r}: models can be compared on {paired}.")
    return Contest(text, found["model"], metric, found["other"], float(found.groupdict().get("margin", 0)) / 100)


def _limit(text: str, metric: str, found: re.Match[str]) -> Limit:
    bound = (found["bound"] or "value").lower()
    if bound not in ("value", "low", "high"):
        raise InputError(f"In the requirement {text!r}, the ends of the interval are {metric}.low and {metric}.high.")
    if found["percent"] and METRICS[metric].scale != "percent":
        raise InputError(f"In the requirement {text!r}, {metric} is not in percent. Leave out the % sign.")
    limit, least = float(found["limit"]), int(found["least"] or 0)
    if metric.startswith("coverage_") and 0 < limit <= 1 and not found["percent"]:
        raise InputError(f"In the requirement {text!r}, {metric} is in percent: write {words.level(limit)}.")
    return Limit(text, found["model"], metric, bound, found["operator"], limit, found["segment"], least)


def read_rules(settings: Settings, models: list[str]) -> list[Limit | Contest]:
    """A rule about a model or a segment that is not there is a mistake, not a verdict."""
    rules = [parse_rule(text) for text in settings.require]
    segments = list(dict.fromkeys([*settings.segments, *filter(None, [settings.fold])]))
    for rule in rules:
        _check_name(rule, rule.model, models, "model")
        if isinstance(rule, Limit):
            _check_name(rule, rule.segment, segments, "--segment")
            continue
        _check_name(rule, rule.other, models, "model")
        if not models_of(rule, models):
            raise InputError(f"The requirement {rule.text!r} sets a model against itself.")
    return rules


def metrics_by_level(rules: list[Limit | Contest]) -> set[str]:
    return {rule.metric for rule in rules if isinstance(rule, Limit) and rule.segment}


def models_of(rule: Limit | Contest, models: list[str]) -> list[str]:
    named = matches(rule.model, models) if rule.model else models
    if isinstance(rule, Contest):
        return [name for name in named if name not in matches(rule.other, models)]
    return named


def _check_name(rule: Limit | Contest, name: str | None, known: list[str], what: str) -> None:
    if name is not None and len(matches(name, known)) != 1:
        raise InputError(f"The requirement {rule.text!r} names {name!r}, which is no {what}.{suggestion(name, known)}")
