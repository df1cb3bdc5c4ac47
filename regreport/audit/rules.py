"""The rules that a model must meet. They are parsed, never evaluated."""

import re
from dataclasses import dataclass, replace

from regreport.compute.plan import known_kinds, plan_for
from regreport.errors import InputError, suggestion
from regreport.metrics.criteria import Metrics
from regreport.metrics.intervals import name_at, read_name
from regreport.metrics.quantile import of_an_interval
from regreport.read.names import matches
from regreport.settings.declared import Settings
from regreport.settings.values import refuse_unknown
from regreport.wording import words

LONGEST_RULE = 1000
PSI = "psi"  # of the predictions, since the last review
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "²": "2", "−": "-"})
_START = r"(?:(?P<model>.+?)\s*:\s*)??(?P<metric>\w+(?:\.\d+)?)"
_NUMBER = r"[+-]?(?:\d+(?:_\d{3})*\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?"
_LIMIT = re.compile(
    _START + r"(?:\.(?P<bound>\w+))?\s*(?P<operator><=|>=|<|>)\s*"
    rf"(?P<limit>{_NUMBER})\s*(?P<percent>%)?(?:\s*\bwarn at (?P<warn>{_NUMBER})\s*(?P<warn_percent>%)?)?"
    r"(?:\s*\bfor each (?P<segment>.+?)(?: with at least (?P<least>\d{1,9}) rows?)?)?",
    re.IGNORECASE,
)
_BETTER = re.compile(_START + r" better than (?P<other>.+)", re.IGNORECASE)
_NOT_WORSE = re.compile(_START + r" not worse than (?P<other>.+) by (?P<margin>\d{1,3}(?:\.\d+)?) ?%", re.IGNORECASE)
_GRAMMAR = (
    "Write [MODEL:] METRIC[.low|.high] <=|<|>=|> NUMBER [warn at NUMBER] [for each SEGMENT [with at least N rows]], "
    'as in "rmse <= 25000", with no separators in the number; or "new: mae better than old"; '
    'or "new: mae not worse than old by 5%", where previous may stand for the last review.'
)


@dataclass(frozen=True)
class Limit:
    """A metric, or an end of its interval, against a number. Past `warn`, it is met with a warning."""

    text: str
    model: str | None
    metric: str
    bound: str
    operator: str
    limit: float
    segment: str | None
    least_rows: int
    in_percent: bool
    warn: float | None


@dataclass(frozen=True)
class PairedRule:
    """A metric must be shown to be better than that of another model, worsened by the share `margin`.

    With `since_last`, the other is the same model in the last review.
    """

    text: str
    model: str | None
    metric: str
    other: str
    margin: float
    since_last: bool = False


def parse_rule(text: str) -> Limit | PairedRule:
    plain = " ".join(text.translate(_SIGNS).split())
    found = None
    if len(plain) <= LONGEST_RULE:
        found = _LIMIT.fullmatch(plain) or _NOT_WORSE.fullmatch(plain) or _BETTER.fullmatch(plain)
    if not found:
        raise InputError(f"Cannot read the requirement {text!r}. {_GRAMMAR}")
    metric = found["metric"].lower()
    if at_a_level := read_name(metric):
        metric = name_at(*at_a_level)  # so that coverage_90.0 is coverage_90
    if found.re is _LIMIT:
        return _limit(text, metric, found)
    return PairedRule(text, found["model"], metric, found["other"], float(found.groupdict().get("margin", 0)) / 100)


def _limit(text: str, metric: str, found: re.Match[str]) -> Limit:
    bound = (found["bound"] or "value").lower()
    if bound not in ("value", "low", "high"):
        raise InputError(f"In the requirement {text!r}, the ends of the interval are {metric}.low and {metric}.high.")
    limit, least = float(found["limit"]), int(found["least"] or 0)
    if metric.startswith("coverage_") and 0 < limit <= 1 and not found["percent"]:
        raise InputError(f"In the requirement {text!r}, {metric} is in percent: write {words.level(limit)}.")
    operator, warn = found["operator"], float(found["warn"]) if found["warn"] else None
    if warn is not None and not (warn < limit if "<" in operator else warn > limit):
        side = "below" if "<" in operator else "above"
        raise InputError(f"In the requirement {text!r}, the warning must come first: put it {side} the limit.")
    in_percent = bool(found["percent"] or found["warn_percent"])
    return Limit(text, found["model"], metric, bound, operator, limit, found["segment"], least, in_percent, warn)


def read_rules(settings: Settings, models: list[str], metrics: Metrics | None = None) -> list[Limit | PairedRule]:
    """A rule about a metric, a check, a model or a segment that is not there is a mistake, not a verdict.

    Before the data is read, the settings alone say which metrics there are.
    """
    metrics, kinds = metrics or plan_for(settings).criteria.metrics, known_kinds()
    refuse_unknown(settings.fail_on, ["any", *kinds], "kind of check for --fail-on:")
    refuse_unknown([r.kind for r in settings.responses if r.kind is not None], kinds, "kind of check in a response:")
    rules = [_resolved(parse_rule(text), models, settings) for text in settings.require]
    segments = list(dict.fromkeys([*settings.segments, *filter(None, [settings.fold])]))
    for rule in rules:
        _check_metric(rule, metrics)
        _check_name(rule, rule.model, models, "model")
        if isinstance(rule, Limit):
            _check_name(rule, rule.segment, segments, "--segment")
        if isinstance(rule, Limit) or rule.since_last:
            continue
        _check_name(rule, rule.other, models, "model")
        if not models_of(rule, models):
            raise InputError(f"The requirement {rule.text!r} sets a model against itself.")
    return rules


def _resolved(rule: Limit | PairedRule, models: list[str], settings: Settings) -> Limit | PairedRule:
    """The word previous means the last review, unless a model has that name. A metric of the user's keeps its case."""
    rule = replace(rule, metric=next((name for name in settings.metrics if name.lower() == rule.metric), rule.metric))
    if isinstance(rule, PairedRule) and rule.other.lower() == "previous" and not matches(rule.other, models):
        return replace(rule, since_last=True)
    return rule


def is_on_psi(rule: Limit | PairedRule, metrics: Metrics) -> bool:
    return rule.metric == PSI and PSI not in metrics


def metrics_by_level(rules: list[Limit | PairedRule]) -> set[str]:
    return {rule.metric for rule in rules if isinstance(rule, Limit) and rule.segment}


def models_of(rule: Limit | PairedRule, models: list[str]) -> list[str]:
    named = matches(rule.model, models) if rule.model else models
    if isinstance(rule, PairedRule):
        return [name for name in named if name not in matches(rule.other, models)]
    return named


def _check_metric(rule: Limit | PairedRule, metrics: Metrics) -> None:
    if is_on_psi(rule, metrics):
        if not isinstance(rule, Limit) or rule.bound != "value" or rule.segment or rule.in_percent:
            raise InputError(f'In the requirement {rule.text!r}, psi takes only a limit, as in "psi <= 0.25".')
        return
    named = [metric for metric in metrics.values() if metric.needs != "interval"]
    try:
        metric = metrics[rule.metric]
    except KeyError:
        known = [metric.name for metric in (*named, *of_an_interval(0.9))] + [PSI]
        hint = suggestion(rule.metric, known) or f" The metrics are {', '.join(known)}."
        raise InputError(f"The requirement {rule.text!r} names no known metric.{hint}") from None
    if isinstance(rule, PairedRule) and rule.since_last:
        if metric.better is None:
            raise InputError(f"In the requirement {rule.text!r}, {rule.metric} is neither better lower nor higher.")
    elif isinstance(rule, PairedRule) and not metric.can_pair:
        paired = words.listing([*(m.name for m in named if m.can_pair), "an interval score"], len(named) + 1, "or")
        raise InputError(f"In the requirement {rule.text!r}: models can be compared on {paired}.")
    if isinstance(rule, Limit) and rule.in_percent and metric.scale != "percent":
        raise InputError(f"In the requirement {rule.text!r}, {rule.metric} is not in percent. Leave out the % sign.")


def _check_name(rule: Limit | PairedRule, name: str | None, known: list[str], what: str) -> None:
    if name is not None and len(matches(name, known)) != 1:
        on_skill = ' To require that a model beats the naive forecast, write "skill.low > 0".'
        hint = suggestion(name, known) or (on_skill if "naive" in name.lower() else "")
        raise InputError(f"The requirement {rule.text!r} names {name!r}, which is no {what}.{hint}")
