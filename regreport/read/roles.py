"""Which column plays which part."""

from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from regreport.errors import InputError, suggestion
from regreport.read import names
from regreport.read.table import Table
from regreport.schema.predictions import HORIZON
from regreport.settings import own_metrics
from regreport.settings.declared import ROLES, Settings
from regreport.settings.formula import OF_EVERY_ROW

# The only ways in which one column can sensibly serve twice.
_COMPATIBLE = [
    {"--predicted", "--quantile"},
    {"--quantile", "--interval"},
    {"--cluster", "--id", "--segment", "--time", "--series"},
    {"--cluster", "--segment", "--cutoff", "--fold"},
    {"--segment", "--horizon"},
    {"--feature", "--horizon"},
    {"--id", "--feature"},
    {"--coordinates", "--feature"},
    {"--sd", "--feature"},
    {"--weight", "--feature"},
    {"--exposure", "--feature"},
]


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
        repeated = flag in earlier and flag not in ("--quantile", "--interval", "--sd")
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
    return [(option.flag, name) for role, option in ROLES.items() for name in _names_in(getattr(settings, role))]


def _names_in(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [name for item in (value.values() if isinstance(value, dict) else value) for name in _names_in(item)]
    return [value] if isinstance(value, str) else []


def formula_columns(table: Table, settings: Settings) -> dict[str, str]:
    """The column for each word of the formulas. To be in a formula is no role: the column may have any other."""
    found = {}
    for metric, formula in own_metrics.formulas(settings.metrics).items():
        for word in formula.columns:
            if not names.matches(word, table.names):
                raise InputError(
                    f"{table.source} has no column {word!r}, which the formula of {metric} names."
                    f"{suggestion(word, [*OF_EVERY_ROW, *table.names])} Its columns are {names.show(table.names)}."
                )
            found[word] = names.find(word, table.names, table.source, "--metric")
    return found


def free_columns(table: Table, settings: Settings) -> list[str]:
    """The named columns that have no role."""
    draws = {name for pattern in settings.draws.values() for name in draw_columns(table, pattern, settings)}
    return [name for name in _not_named(table, settings) if name not in draws]


def draw_columns(table: Table, pattern: str, settings: Settings) -> list[str]:
    """A pattern takes no column that has another role."""
    free = _not_named(table, settings)
    return names.matches(pattern, free) or [name for name in free if fnmatchcase(name.casefold(), pattern.casefold())]


def _not_named(table: Table, settings: Settings) -> list[str]:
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
    if current or not _are_compatible({*flags, ROLES[role].flag}):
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


def _are_compatible(flags: set[str]) -> bool:
    return len(flags) == 1 or any(flags <= allowed for allowed in _COMPATIBLE)
