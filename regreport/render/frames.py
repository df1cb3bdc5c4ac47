"""Parts of a result as data frames. A frame has the same columns and types when it has no rows."""

from dataclasses import fields
from typing import Any

import pandas as pd

from regreport.schema import results
from regreport.schema.checks import Check, Metric
from regreport.schema.register import Entry
from regreport.schema.results import Comparison, Result

_ALWAYS_BY_LEVEL = ("mae", "rmse", "r2", "mape", "wape", "bias")
_DTYPES: dict[object, type] = {float: float, float | None: float, int: int, bool: bool}


def metrics(result: Result) -> pd.DataFrame:
    rows = [
        {"model": name, "metric": key, **results.to_dict(metric)}
        for name, model in result.models.items()
        for key, metric in model.metrics.items()
    ]
    return _frame(rows, {"model": object, "metric": object, **_columns(Metric)})


def checks(result: Result) -> pd.DataFrame:
    rows = [{"model": name, **results.to_dict(c)} for name, model in result.models.items() for c in model.checks]
    return _frame(rows, {"model": object, **_columns(Check)})


def findings(result: Result) -> pd.DataFrame:
    """The problems, and then the cautions, that follow from no other."""
    every = checks(result)
    own = every[every.echo_of.isna()].drop(columns="echo_of")
    return pd.concat([own[own.status == status] for status in ("problem", "caution")], ignore_index=True)


def segments(result: Result) -> pd.DataFrame:
    columns: dict[str, type] = {"model": object, "segment": object, "level": object}
    columns |= {"rows": int, "judged": bool, "flagged": bool}
    rows = []
    names = dict.fromkeys(_ALWAYS_BY_LEVEL)
    for name, model in result.models.items():
        for segment, levels in model.segments.items():
            for level in levels:
                row: dict[str, Any] = {"model": name, "segment": segment, "level": level.label}
                row |= {"rows": level.rows, "judged": level.judged, "flagged": level.flagged}
                for key, metric in level.metrics.items():
                    row |= {key: metric.value, f"{key}_low": metric.low, f"{key}_high": metric.high}
                rows.append(row)
                names |= dict.fromkeys(level.metrics)
    return _frame(rows, columns | {key + end: float for key in names for end in ("", "_low", "_high")})


def comparisons(result: Result) -> pd.DataFrame:
    return _frame([results.to_dict(comparison) for comparison in result.comparisons], _columns(Comparison))


def register(result: Result) -> pd.DataFrame:
    return _frame([results.to_dict(entry) for entry in result.register], _columns(Entry))


def _columns(record: type) -> dict[str, type]:
    return {field.name: _DTYPES.get(field.type, object) for field in fields(record)}


def _frame(rows: list[dict[str, Any]], columns: dict[str, type]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns), dtype=object).astype(columns)
