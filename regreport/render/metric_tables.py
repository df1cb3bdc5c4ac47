"""The rows, columns and notes of the tables of metrics."""

from collections.abc import Collection
from dataclasses import dataclass

from regreport.render import focus, headline
from regreport.schema.checks import Metric
from regreport.schema.results import Result
from regreport.wording import naive as rivals
from regreport.wording import words


@dataclass(frozen=True)
class MetricTables:
    result: Result

    @property
    def plain_name(self) -> str:
        """What can be had without a model: the naive forecast in a back-test, and else the mean."""
        return rivals.naive_name(self.result.provenance.settings) if self.result.backtest else "predicting the mean"

    @property
    def plain_heading(self) -> str:
        return self.plain_name.removeprefix("the ").capitalize()

    @property
    def plain(self) -> dict[str, Metric]:
        """Empty where the naive forecast is not known for every row."""
        return self.result.backtest.naive if self.result.backtest else self.result.mean_baseline

    @property
    def by_level(self) -> list[str]:
        """The columns of a segment's table."""
        metric_set = focus.leading(self.result)
        if metric_set and headline.field_ratio(self.result):
            return [*metric_set.by_level, *filter(None, [self.result.loss]), "wis"]
        return ["mae", "rmse", "bias", "wis"]

    @property
    def cautioned_in_headline(self) -> list[str]:
        """The headline metrics that have a note on how they mislead."""
        cautioned = {caution.metric for model in self.result.models.values() for caution in model.cautions}
        return [
            self.result.describe(name).label for name in headline.headline_metrics(self.result) if name in cautioned
        ]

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
            if not headline.is_defined(self.result, name) and not headline.is_redundant(self.result, name)
        ]


def _each_once(texts: dict[str, list[str]]) -> list[str]:
    """What is said of each model, with the names of those of which it is said, unless that is all of them."""
    said_of: dict[str, list[str]] = {}
    for model, own in texts.items():
        for text in own:
            said_of.setdefault(text, []).append(model)
    return [text if len(of) == len(texts) else f"{words.listing(of, 3)}: {text}" for text, of in said_of.items()]
