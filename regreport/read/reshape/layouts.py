"""The layouts in which other tools write predictions, as rows of one table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from regreport.read import names
from regreport.schema.settings import LayoutName, Settings


@dataclass(frozen=True)
class Layout:
    """Wherever columns are named, "a|b" is the first of them that the table has."""

    title: str
    signature: tuple[str, ...]  # it is recognised by having all of these
    roles: dict[str, str]  # by setting
    rest: Literal["actual", "predicted", "series"] | None = None  # what the columns that it does not name are
    # Patterns for the names of columns.
    interval_ends: str = ""  # with the groups `model`, `low` (if it is the low end) and `percent`
    quantiles: str = ""  # with the group `level`, and optionally `model`
    spare: str = ""  # written by the tool, and no feature
    kind: str = ""  # says what kind of forecast a row holds
    on: dict[str, str] = field(default_factory=dict)  # its keys, and their names in a table to join
    note: str = ""


USUAL_PERCENT = 80  # of an interval whose columns do not say: Prophet's default
KINDS = ("quantile", "mean", "point", "median")  # of a hub's rows; the first that it has is reviewed

LAYOUTS: dict[LayoutName, Layout] = {
    "nixtla": Layout(
        "Nixtla's",
        signature=("unique_id", "ds"),
        roles={"actual": "y", "series": "unique_id", "time": "ds", "cutoff": "cutoff"},
        rest="predicted",
        interval_ends=r"(?P<model>.+)-(?:(?P<low>lo)|hi)-(?P<percent>\d\d?(?:\.\d+)?)",
        quantiles=r"(?P<model>.+)[-_]ql(?P<level>0\.\d+)",
        spare=r".+-(median|(lo|hi)-[\d.]+)|.+[-_]ql[\d.]+|index|fold|h",
        on={"unique_id": "unique_id", "ds": "ds"},
    ),
    "prophet": Layout(
        "Prophet's",
        signature=("ds", "yhat"),
        roles={"actual": "y", "predicted": "yhat", "time": "ds", "cutoff": "cutoff"},
        interval_ends=r"(?P<model>yhat)_(?:(?P<low>lower)|upper)",
        spare=r".+_(lower|upper)|horizon",
        on={"ds": "ds"},
        note=f"Prophet does not write the level of its interval. Unless --interval gives it, it is {USUAL_PERCENT}%.",
    ),
    "tidymodels": Layout(
        "tidymodels'",
        signature=(".pred", ".row|.config|wflow_id|id"),
        roles={"predicted": ".pred", "model_column": "wflow_id|.config", "id": ".row", "fold": "id", "cluster": ".row"},
        rest="actual",
        spare=r"\.(config|iter|resid|pred_lower|pred_upper)|wflow_id|preproc|model|id2",
    ),
    "hub": Layout(
        "the forecast hubs'",
        signature=("value", "output_type|type", "output_type_id|quantile"),
        roles={
            "actual": "oracle_value|observation|observed|truth|joined.value",
            "predicted": "value",
            "model_column": "model_id|model",
            "level_column": "output_type_id|quantile",
            "series": "location",
            "time": "target_end_date|target_date",
            "cutoff": "forecast_date|origin_date|reference_date",
            "horizon": "horizon",
        },
        rest="series",
        spare=r"(joined\.)?(output_type|output_type_id|type|quantile)",
        kind="output_type|type",
        on={"location": "location", "target": "target", "target_end_date": "target_end_date|date"},
    ),
    "scoringutils": Layout(
        "scoringutils'",
        signature=("observed|true_value", "predicted|prediction|q0.5", "quantile_level|target_end_date"),
        roles={
            "actual": "observed|true_value",
            "predicted": "predicted|prediction",
            "model_column": "model",
            "level_column": "quantile_level|quantile",
            "series": "location",
            "time": "target_end_date",
            "cutoff": "forecast_date",
            "horizon": "horizon",
        },
        rest="series",
        quantiles=r"q(?P<level>0\.\d+)",
    ),
}
KEY_NAMES = ("unique_id", "ds")  # which a pandas frame may hold in its index


def first_of(alternatives: str, present: Sequence[str]) -> str | None:
    """
    >>> first_of("model_id|model", ["Model", "value"])
    'Model'
    """
    return next((found for name in alternatives.split("|") for found in names.matches(name, present)), None)


def resembled(present: Sequence[str]) -> LayoutName | None:
    """The first layout whose signature these columns have."""
    for name, layout in LAYOUTS.items():
        if all(first_of(alternatives, present) for alternatives in layout.signature):
            return name
    return None


def is_described(settings: Settings) -> bool:
    """Whether the settings name the actual and a forecast, and ask for nothing that only a layout could supply."""
    has_forecast = settings.predicted or settings.quantiles
    needs_time = any([settings.history, settings.season, settings.cutoff, settings.series, settings.baseline])
    lacks_keys = settings.join and not settings.on
    return bool(settings.actual and has_forecast and not lacks_keys and (settings.time or not needs_time))
