"""The one way in which a field of application changes a review."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from regreport.checks.case import Case
from regreport.checks.definition import Checks
from regreport.checks.result import CheckResult
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.criteria import Criteria
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows, Transform
from regreport.schema.checks import Kind, Place
from regreport.schema.findings import Finding
from regreport.schema.predictions import Floats, Predictions
from regreport.schema.results import Model, Result
from regreport.settings.declared import Settings
from regreport.wording.context import Context, Message


@dataclass(frozen=True)
class Domain:
    """Each method but `metrics` is called only if the domain `applies`. By default, none changes anything."""

    settings: Settings
    data: Predictions | None  # None where only the settings are known

    @property
    def applies(self) -> bool:
        raise NotImplementedError

    def metrics(self) -> list[MetricDefinition]:
        """Its own, which are not `computed` unless it applies. One with a usual metric's name replaces that."""
        return []

    def criteria(self, usual: Criteria) -> Criteria:
        return usual

    def checks(self, usual: Checks) -> Checks:
        """The checks in their order, with its own added and others amended."""
        return usual

    def transforms(self) -> list[Transform]:
        """The other scales on which it scores point predictions. Large data is added up on these too."""
        return []

    def extremes(self, part: Predictions) -> list[Floats]:
        """Values for each row, of which its choices need the highest. A sample of large data holds those rows."""
        return []

    def revise(self, results: list[CheckResult], case: Case, checks: Checks) -> list[CheckResult]:
        """One model's results, most important first, before they are put into words."""
        return results

    def remark(self, place: Place) -> str | None:
        """A few more words on the mean error in a place."""
        return None

    def extend_model(self, model: Model, case: Case, rows: ModelRows) -> Model:
        """Of a model with point predictions."""
        return model

    def extend_result(self, result: Result, compared: ComparedRows) -> Result:
        return result


def amended(checks: Checks, kind: Kind, **changes: Any) -> Checks:
    return checks | {kind: replace(checks[kind], **changes)}


def reworded(checks: Checks, kind: Kind, reword: Callable[[Message, Finding, Context], Message]) -> Checks:
    """`reword` is given the usual message."""
    usual = checks[kind].describe

    def describe(finding: Finding, detail: Any, context: Context) -> Message:
        return reword(usual(finding, detail, context), finding, context)

    return amended(checks, kind, describe=describe)
