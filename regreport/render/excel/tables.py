"""A result as flat tables, from its types alone: a new field gets its column or its table with no code here."""

from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from msgspec import UNSET

from regreport.schema import results
from regreport.schema.results import Result

Cell = str | float | bool | None
Row = dict[str, Cell]

SUMMARY = "summary"
_LEADING = (SUMMARY, "register", "models.metrics", "models.checks", "models.segments", "comparisons", "requirements")
_NAMING_FIELDS = ("kind", "on", "label")  # these tell a record from its siblings; without them its position does


@dataclass
class Tables:
    """Rows by the path of their table in the JSON, such as "models.checks". A row starts with its parents' keys."""

    rows: dict[str, list[Row]] = field(default_factory=lambda: {SUMMARY: []})

    def add_result(self, record: Any, path: str = "") -> None:
        """What the result has only once goes into the summary, a row for each value."""
        for name, value in _fields_of(record).items():
            inner = f"{path}.{name}" if path else name
            if is_dataclass(value):
                self.add_result(value, inner)
            elif _holds_records(value) or (isinstance(value, dict) and _is_plain(value)):
                self._add_collection(value, inner, {})
            elif value is not None:
                items = value if isinstance(value, list) else [value]  # a None among them keeps the others' places
                self.rows[SUMMARY] += [{"field": inner, "value": _cell(item)} for item in items]

    def _add_collection(self, value: Any, path: str, keys: Row) -> None:
        plural = path.rpartition(".")[2]
        noun = plural.removesuffix("s") if plural.endswith("s") else "name"
        if isinstance(value, dict):
            for key, item in value.items():
                own = keys | {noun: key}
                if isinstance(item, list):
                    self._add_collection(item, path, own)
                elif is_dataclass(item):
                    self._add_record(item, path, own, own, listed=False)
                else:
                    self.rows.setdefault(path, []).append(keys | {"name": key, "value": _cell(item)})
            return
        for position, item in enumerate(value, 1):
            values = _fields_of(item)
            names = {name: values[name] for name in _NAMING_FIELDS if name in values}
            numbered = keys if names or not _has_parts(values) else keys | {f"{noun} number": position}
            self._add_record(item, path, numbered, numbered | names, listed=True)

    def _add_record(self, record: Any, path: str, keys: Row, keys_of_parts: Row, *, listed: bool) -> None:
        row = dict(keys)
        self.rows.setdefault(path, []).append(row)
        self._fill(row, record, "", path, keys_of_parts, listed)

    def _fill(self, row: Row, record: Any, prefix: str, path: str, keys: Row, listed: bool) -> None:
        """A record within a record adds columns, as does a dictionary within a list. Lists make tables."""
        series: dict[str, list[Any]] = {}
        for name, value in _fields_of(record).items():
            if is_dataclass(value) or (listed and isinstance(value, dict)):
                self._fill(row, value, f"{prefix}{name}.", f"{path}.{name}", keys, listed)
            elif isinstance(value, dict) or _holds_records(value):
                self._add_collection(value, f"{path}.{name}", keys)
            elif isinstance(value, list) and value and isinstance(value[0], list):
                series |= {f"{name} {position}": part for position, part in enumerate(value, 1)}
            elif isinstance(value, list):
                series[name] = value
            else:
                row[prefix + name] = _cell(value)
        self._add_series(series, f"{path}.values", keys)

    def _add_series(self, series: dict[str, list[Any]], path: str, keys: Row) -> None:
        """A record's plain lists side by side, as a curve's x and y."""
        for position in range(max(map(len, series.values()), default=0)):
            values = {name: _cell(items[position]) for name, items in series.items() if position < len(items)}
            self.rows.setdefault(path, []).append(keys | values)


def tables_of(result: Result) -> dict[str, list[Row]]:
    tables = Tables()
    # A picture is no value for a cell.
    settings = result.provenance.settings
    settings = replace(settings, sections=[replace(chapter, pictures={}) for chapter in settings.sections])
    tables.add_result(replace(result, provenance=replace(result.provenance, settings=settings)))
    leading = {path: tables.rows[path] for path in _LEADING if path in tables.rows}
    return leading | tables.rows


def _fields_of(record: Any) -> dict[str, Any]:
    values = record if isinstance(record, dict) else {item.name: getattr(record, item.name) for item in fields(record)}
    return {name: value for name, value in values.items() if value is not UNSET}


def _holds_records(value: object) -> bool:
    if isinstance(value, dict):
        return any(is_dataclass(item) or _holds_records(item) for item in value.values())
    return isinstance(value, list) and bool(value) and is_dataclass(value[0])


def _is_plain(mapping: dict[str, Any]) -> bool:
    return not any(isinstance(item, dict | list) for item in mapping.values())


def _has_parts(values: dict[str, Any]) -> bool:
    return any(isinstance(value, list) for value in values.values())


def _cell(value: Any) -> Cell:
    return results.to_json(value).decode() if isinstance(value, dict | list | tuple) else value
