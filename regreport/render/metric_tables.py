"""The rows, columns and notes of the tables of metrics."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from regreport.domains import pages as domains
from regreport.render import headline
from regreport.render.metric_names import declared_first, is_defined
from regreport.schema.checks import Metric
from regreport.schema.results import Result
from regreport.wording import words

MOST_COLUMNS = 5  # of a segment's table, where the user chose some


@dataclass(frozen=True)
class MetricTables:
    result: Result

    @cached_property
    def _reference(self) -> tuple[str, dict[str, Metric]]:
        own = (domain.reference() for domain in domains.of(self.result))
        return next(filter(None, own), ("always predicting the mean", self.result.mean_baseline))

    @property
    def reference_name(self) -> str:
        """What can be had without a model."""
        return self._reference[0]

    @property
    def reference_heading(self) -> str:
        return self.reference_name.removeprefix("the ").removeprefix("always ").capitalize()

    @property
    def reference(self) -> dict[str, Metric]:
        """Its metrics; empty where it is not known for every row."""
        return self._reference[1]

    @property
    def by_level(self) -> list[str]:
        """The columns of a segment's table."""
        domain = domains.leading(self.result)
        usual = (domain.by_level() if domain else []) or ["mae", "rmse", "bias", "wis"]
        return declared_first(self.result, usual, MOST_COLUMNS)

    @property
    def guided(self) -> list[str]:
        """The guide to choosing has the metrics of this report, and the usual ones even where they are undefined."""
        names = {*headline.tabled_metrics(self.result), *self.undefined}
        return [name for name, definition in self.result.metrics.items() if definition.use and name in names]

    def notes(self, name: str, models: Collection[str]) -> list[str]:
        """What is said of a metric beside its value, once for all of these models of which it is said."""
        metrics = {model: self.result.models[model].metrics.get(name) for model in models}
        return _each_once({model: [m.note] if m and m.note else [] for model, m in metrics.items()})

    @property
    def cautions(self) -> list[str]:
        return _each_once({name: [c.text for c in model.cautions] for name, model in self.result.models.items()})

    @property
    def undefined(self) -> list[str]:
        """The metrics that have no row because no model has a value."""
        present = dict.fromkeys(name for model in self.result.models.values() for name in model.metrics)
        return [
            name
            for name in present
            if not is_defined(self.result, name) and not headline.is_redundant(self.result, name)
        ]


def _each_once(texts: dict[str, list[str]]) -> list[str]:
    """What is said of each model, with the names of those of which it is said, unless that is all of them."""
    said_of: dict[str, list[str]] = {}
    for model, own in texts.items():
        for text in own:
            said_of.setdefault(text, []).append(model)
    return [text if len(of) == len(texts) else f"{words.listing(of, 3)}: {text}" for text, of in said_of.items()]
