"""Which column plays which part."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from regreport.errors import InputError, suggestion
from regreport.limits import MAX_MODELS
from regreport.read import names
from regreport.read.table import Table
from regreport.schema.predictions import HORIZON
from regreport.schema.settings import OPTIONS, Settings

# The settings that name a column, or a list of them.
_ROLES = (
    "actual", "predicted", "weight", "exposure", "features", "segments", "time", "cluster", "id", "split", "fold",
    "series", "cutoff", "horizon", "model_column", "level_column", "ignore",
)  # fmt: skip
# The only ways in which one column can sensibly serve twice.
_COMPATIBLE = [
    {"--predicted", "--quantile"},
    {"--quantile", "--interval"},
    {"--cluster", "--id", "--segment", "--time", "--series"},
    {"--cluster", "--segment", "--cutoff", "--fold"},
    {"--segment", "--horizon"},
    {"--feature", "--horizon"},
    {"--id", "--feature"},
    {"--weight", "--feature"},
    {"--exposure", "--feature"},
]


@dataclass(frozen=True)
class ModelColumns:
    name: str
    point: str | None
    quantiles: dict[float, str]
    intervals: dict[float, tuple[str, str]] = field(default_factory=dict)
    assumed_level: bool = False

    @property
    def bounds(self) -> list[str]:
        """The columns beside the point prediction."""
        ends = [name for pair in self.intervals.values() for name in pair]
        return [name for name in dict.fromkeys([*self.quantiles.values(), *ends]) if name != self.point]

    @property
    def columns(self) -> list[str]:
        return [self.point, *self.bounds] if self.point else self.bounds

    def renamed(self, name: str, column: Callable[[str], str]) -> "ModelColumns":
        return ModelColumns(
            name,
            column(self.point) if self.point else None,
            {level: column(old) for level, old in self.quantiles.items()},
            {level: (column(low), column(high)) for level, (low, high) in self.intervals.items()},
            self.assumed_level,
        )


def resolve(table: Table, settings: Settings) -> tuple[Settings, Table]:
    """The table under the names as the user typed them, and the settings without a segment that is no column."""
    if settings.cutoff or settings.horizon:
        features, segments = ([n for n in given if n != HORIZON] for given in (settings.features, settings.segments))
        settings = replace(settings, features=features, segments=segments)
    typed: dict[str, str] = {}
    flags: dict[str, list[str]] = {}
    for flag, name in named_columns(settings):
        stored = names.find(name, table.names, table.source, flag)
        earlier = flags.setdefault(stored, [])
        repeated = flag in earlier and flag not in ("--quantile", "--interval")
        if repeated or typed.setdefault(stored, name) != name:
            raise InputError(f"{table.source}: the column {stored!r} is given twice ({earlier[0]}, {flag}).")
        if not _are_compatible({*earlier, flag}):
            raise InputError(f"{table.source}: the column {stored!r} cannot be both {earlier[0]} and {flag}.")
        earlier.append(flag)
    stored_as = {name: stored for stored, name in typed.items()}
    renamed = replace(
        table,
        names=[typed.get(name, name) for name in table.names],
        column=lambda name: table.column(stored_as.get(name, name)),
    )
    return settings, renamed


def named_columns(settings: Settings) -> list[tuple[str, str]]:
    """Every (option, column) that the settings name."""
    found = []
    for role in _ROLES:
        given = getattr(settings, role)
        columns = given if isinstance(given, list) else [given]
        found += [(OPTIONS[role]["flag"], name) for name in columns if name is not None]
    found += [("--quantile", name) for levels in settings.quantiles.values() for name in levels.values()]
    ends = [pair for levels in settings.intervals.values() for pair in levels.values()]
    return found + [("--interval", name) for pair in ends for name in pair]


def free_columns(table: Table, settings: Settings) -> list[str]:
    """The named columns that have no role."""
    named = {name for _, name in named_columns(settings)}
    taken = named | {found for name in named.difference(table.names) for found in names.matches(name, table.names)}
    return [name for name in table.names if name not in taken and not names.is_unnamed(name)]


def as_typed(settings: Settings, column: str) -> str:
    """A column's name as the settings already spell it."""
    return next((name for _, name in named_columns(settings) if names.matches(name, [column])), column)


def offer(settings: Settings, role: str, column: str) -> Settings:
    """Give a column a role, unless the role is filled or the column has one that rules it out."""
    current = getattr(settings, role)
    flags = {flag for flag, name in named_columns(settings) if names.matches(name, [column])}
    if current or not _are_compatible({*flags, OPTIONS[role]["flag"]}):
        return settings
    name = as_typed(settings, column)
    changed: dict[str, Any] = {role: [name] if isinstance(current, list) else name}
    return replace(settings, **changed)


def with_baseline(table: Table, settings: Settings) -> Settings:
    """A column that is named as the baseline is a model, without being named again."""
    baseline = settings.baseline
    if baseline and not settings.model_column and names.matches(baseline, free_columns(table, settings)):
        return replace(settings, predicted=[*settings.predicted, baseline])
    return settings


def forecast_key(settings: Settings) -> list[str]:
    """The columns that identify a forecast of a back-test, or none if the settings do not say enough."""
    issued = settings.cutoff or settings.horizon
    if settings.time and (settings.series or issued):
        return [name for name in (*settings.series, issued, settings.time) if name]
    if settings.cutoff and settings.horizon:
        return [*settings.series, settings.cutoff, settings.horizon]
    return []


def model_columns(settings: Settings) -> list[ModelColumns]:
    quantiles = _by_model(settings.quantiles, settings, "quantile is: --quantile MODEL:LEVEL=COL")
    intervals = _by_model(settings.intervals, settings, "interval is: --interval MODEL:LEVEL=LOW,HIGH")
    if "" in quantiles:
        name = settings.predicted[0] if settings.predicted else quantiles[""].get(0.5, "quantiles")
        quantiles[name] = quantiles.pop("")
    known = list(dict.fromkeys([*settings.predicted, *quantiles]))
    check_model_count(len(known))
    if "" in intervals:
        intervals[known[0]] = intervals.pop("")
    _check_known(list(intervals), known)
    models = []
    for name in known:
        levels = quantiles.get(name, {})
        if len(set(levels.values())) < len(levels):
            raise InputError(f"The model {name!r} has one column for two quantile levels.")
        ends = {level: (low, high) for level, (low, high) in intervals.get(name, {}).items()}
        models.append(ModelColumns(name, name if name in settings.predicted else levels.get(0.5), levels, ends))
    return models


def check_model_count(count: int) -> None:
    if count > MAX_MODELS:
        raise InputError(f"{count:,} models are given; the limit is {MAX_MODELS}.")


def check_model_names(models: list[ModelColumns], settings: Settings) -> None:
    counted = settings.n_features if isinstance(settings.n_features, dict) else {}
    named = [*counted, settings.baseline, *(response.model for response in settings.responses)]
    _check_known([name for name in named if name], [model.name for model in models])
    if settings.baseline and len(models) == 1:
        raise InputError(f"The baseline {settings.baseline!r} is the only model. Give another to compare with it.")


def _check_known(named: list[str], known: list[str]) -> None:
    for name in named:
        if name not in known:
            raise InputError(f"There is no model {name!r}.{suggestion(name, known)} The models: {names.show(known)}.")


def _by_model(given: dict[str, dict[str, Any]], settings: Settings, form: str) -> dict[str, dict[float, Any]]:
    if "" in given and (len(settings.predicted) > 1 or len(given) > 1):
        raise InputError(f"With several models, say whose each {form}.")
    return {model: {float(level): each for level, each in levels.items()} for model, levels in given.items()}


def _are_compatible(flags: set[str]) -> bool:
    return len(flags) == 1 or any(flags <= allowed for allowed in _COMPATIBLE)
