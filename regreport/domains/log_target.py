"""What --log-target changes in a review: the smearing factor, and metrics on the logarithms."""

from dataclasses import replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.definition import Checks
from regreport.compute import scoring
from regreport.domains.interface import Domain, reworded
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows, Transform
from regreport.metrics.questions import At
from regreport.schema.findings import Finding
from regreport.schema.predictions import Floats
from regreport.schema.results import Model
from regreport.settings.declared import LOG_BASES
from regreport.stats.arrays import divide
from regreport.wording import words
from regreport.wording.context import Context, Message, leans_under

ON_LOGS = ("mae", "rmse", "r2", "bias")
# Duan's (1983) factor: what predictions that were fitted as logarithms must be multiplied by to be means.
SMEARING = MetricDefinition(
    "Smearing factor",
    "number",
    "mean y / p, row by row",
    name="smearing",
    family="logs",
    row_value=lambda rows: divide(rows.actual, rows.predicted),
    nonnegative=True,
    requires="--log-target and a point prediction",
)


class LogTarget(Domain):
    @property
    def applies(self) -> bool:
        return self.settings.log_target is not None

    def metrics(self) -> list[MetricDefinition]:
        return [replace(SMEARING, computed=self.applies)]

    def checks(self, usual: Checks) -> Checks:
        return reworded(usual, "bias", _with_smearing)

    def transforms(self) -> list[Transform]:
        return [Transform(At(_logarithm, LOG_BASES[str(self.settings.log_target)]), ON_LOGS)]

    def extend_model(self, model: Model, case: Case, rows: ModelRows) -> Model:
        return replace(model, on_logs=scoring.transformed(rows, self.transforms()[0], case.criteria))


def _logarithm(values: Floats, base: float) -> Floats:
    return np.asarray(np.log(values) / np.log(base))


def _with_smearing(message: Message, finding: Finding, context: Context) -> Message:
    factor = context.metrics["smearing"]
    if context.by_slope or not finding.places or not leans_under(finding.places[0]) or (factor.value or 0) <= 1:
        return message
    text = (
        f"{message.text} Undoing a logarithm gives a typical value, which falls short of the mean. The smearing "
        f"factor is {context.figure('smearing', factor)}."
    )
    advice = (
        "If totals or means matter, multiply the predictions by the smearing factor of the training rows. "
        f"On these rows it is {words.number(factor.value or 0)}."
    )
    return replace(message, text=text, advice=advice)
