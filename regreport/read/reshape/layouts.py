"""The layouts in which other tools write predictions, as rows of one table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from regreport.read import names
from regreport.settings.declared import LayoutName, Settings


@dataclass(frozen=True)
class Layout:
    """Wherever columns are named, "a|b" is the first of them that the table has."""

    title: str
    signature: tuple[str, ...]  # it is recognised by having all of these
    roles: dict[str, str]  # by setting
    rest: Literal["actual", "predicted", "series"] | None = None  # what the columns that it does not name are
    # Patterns for the names of columns.
    interval_ends: str = ""  # with the groups `model`, `low` (if it is the low end) and `percent`
    quantiles: str = ""  # with the group `level` or `percent`, and optionally `model`
    draws: str = ""  # with the group `model`, and `stem` for all that comes before the draw's number
    spare: str = ""  # written by the tool, and no feature
    kind: str = ""  # says what kind of forecast a row holds
    on: dict[str, str] = field(default_factory=dict)  # its keys, and their names in a table to join
    further_keys: str = ""  # a pattern for the other columns of both tables that may be keys
    folds: str = ".*"  # a pattern for the labels of folds
    model_parts: tuple[str, ...] = ()  # columns that name a model only together
    notes: dict[str, str] = field(default_factory=dict)  # for the report, by the column whose presence calls for each

    def assumes_level(self, bounds: list[str], inferred: list[str]) -> bool:
        """Whether these columns were taken for an interval, though neither their names nor the user gave its level."""
        return "percent" not in self.interval_ends and any(
            name in inferred and re.fullmatch(self.interval_ends, name) for name in bounds
        )


USUAL_PERCENT = 80  # of an interval whose columns do not say: Prophet's default
ASSUMED_LEVEL = f"It does not give the level of its interval, which is taken to be {USUAL_PERCENT}%."
# The end of the week in which a hub's forecast is made. That week is not yet known, and is its horizon 0.
REFERENCE_DATE = "reference_date"
_FITTED = "These are fitted values: the model has seen these rows, so its errors on new ones may well be larger."
_PARAMETERS = r"loc|scale|df|logits|total_count|log_mu|(sample|mu|std|lambda|weight|total_count|probs)-\d+|\w+_knot_\d+"
SCORINGUTILS_KEYS = "quantile_level|target_end_date"
KINDS = ("quantile", "sample", "mean", "point", "median")  # of a hub's rows; the first that it has is reviewed

LAYOUTS: dict[LayoutName, Layout] = {
    "nixtla": Layout(
        "Nixtla's",
        signature=("unique_id", "ds"),
        roles={"actual": "y", "series": "unique_id", "time": "ds", "cutoff": "cutoff", "horizon": "h", "fold": "fold"},
        rest="predicted",
        interval_ends=r"(?P<model>.+)-(?:(?P<low>lo)|hi)-(?P<percent>\d\d?(?:\.\d+)?)",
        quantiles=r"(?P<model>.+)(?:[-_]ql(?P<level>0\.\d+)|-q-(?P<percent>\d\d?(?:\.\d+)?))",
        draws=r"(?P<stem>(?P<model>.+)-sample-)\d+",
        spare=rf".+-(median|(lo|hi|q)-[\d.]+|{_PARAMETERS})|.+[-_]ql[\d.]+|index|fold|h",
        notes={"fold": _FITTED, "h": _FITTED},
        on={"unique_id": "unique_id", "ds": "ds"},
    ),
    "prophet": Layout(
        "Prophet's",
        signature=("ds", "yhat"),
        roles={"actual": "y", "predicted": "yhat", "time": "ds", "cutoff": "cutoff"},
        interval_ends=r"(?P<model>yhat)_(?:(?P<low>lower)|upper)",
        spare=r".+_(lower|upper)|horizon",
        on={"ds": "ds"},
    ),
    "tidymodels": Layout(
        "tidymodels'",
        signature=(".pred", ".row|.config|wflow_id|id"),
        roles={
            "predicted": ".pred",
            "model_column": "wflow_id and .config|wflow_id|.config",
            "id": ".row",
            "fold": "id",
        },
        folds=r"(Fold|Repeat|Resample|Bootstrap|Slice)\d+",
        model_parts=("wflow_id", ".config"),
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
            "draw_column": "output_type_id",
            "series": "location",
            "time": "target_end_date|target_date",
            "cutoff": f"{REFERENCE_DATE}|forecast_date|origin_date",
            "horizon": "horizon",
        },
        rest="series",
        spare=r"(joined\.)?(output_type|output_type_id|type|quantile|as_of)",
        kind="output_type|type",
        on={
            "location": "location",
            "target": "target",
            "target_end_date|target_date": "target_end_date|target_date|date",
        },
        further_keys=r"(?!(value|output_type_id|quantile|as_of)$).+",
    ),
    "scoringutils": Layout(
        "scoringutils'",
        signature=("observed|true_value", "predicted|prediction|q0.5", f"{SCORINGUTILS_KEYS}|sample_id"),
        roles={
            "actual": "observed|true_value",
            "predicted": "predicted|prediction",
            "model_column": "model",
            "level_column": "quantile_level|quantile",
            "draw_column": "sample_id",
            "series": "location",
            "time": "target_end_date",
            "cutoff": f"{REFERENCE_DATE}|forecast_date",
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
    has_forecast = settings.predicted or settings.quantiles or settings.draws
    needs_time = any([settings.history, settings.season, settings.cutoff, settings.series, settings.baseline])
    lacks_keys = settings.join and not settings.on
    return bool(settings.actual and has_forecast and not lacks_keys and (settings.time or not needs_time))
