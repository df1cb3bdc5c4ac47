"""What the domains that --metric-set names share: a loss, and a ratio by which levels and bands are judged."""

from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

from regreport.checks.case import Case
from regreport.domains import bands, level_ratios
from regreport.domains.interface import Domain
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.schema.results import Model

MOST_BANDED_FEATURES = 24


class MetricSet(Domain):
    """Of several, the first `decides`. The others only add their metrics, their tables and their own checks."""

    name: ClassVar[str]
    ratio: ClassVar[level_ratios.LevelMeasure]

    @property
    def applies(self) -> bool:
        return self.name in self.settings.metric_sets

    @property
    def decides(self) -> bool:
        return self.settings.metric_sets[:1] == [self.name]

    def own(self, metrics: Iterable[MetricDefinition]) -> list[MetricDefinition]:
        requires = f"--metric-set {self.name} and a point prediction"
        return [replace(metric, family=self.name, computed=self.applies, requires=requires) for metric in metrics]

    def extend_model(self, model: Model, case: Case, rows: ModelRows) -> Model:
        """With the ratio along each feature, the most important first."""
        if not self.decides or model.metrics[self.ratio.metric].value is None:
            return model
        features = {column.name: column.bins for column in case.features if column.bins.count > 1}
        ranked = list(dict.fromkeys(check.on for check in model.checks if check.on in features))[:MOST_BANDED_FEATURES]
        ratio, with_totals = case.criteria.metrics[self.ratio.metric], case.criteria.with_totals
        tables = {name: bands.along(rows, features[name], ratio, with_totals=with_totals) for name in ranked}
        return replace(model, feature_bands={name: table for name, table in tables.items() if table})
