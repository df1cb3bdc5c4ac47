"""What the pages show of a back-test."""

from dataclasses import replace
from typing import ClassVar

from regreport.domains.backtest import wording
from regreport.render.domain import DomainPages
from regreport.render.metric_names import compared_interval, mostly_zero, stated_coverage
from regreport.schema.backtest import BacktestSummary, SeriesStanding
from regreport.schema.checks import Metric
from regreport.schema.predictions import HORIZON
from regreport.schema.results import Level, Result
from regreport.wording import naive, words

MOST_MODELS = 4  # in a figure
MOST_HORIZONS = 15  # in a table


class BacktestPages(DomainPages):
    name = "backtest"
    meanings: ClassVar = {
        "mase": "average miss, scaled",
        "rmsse": "RMSE, scaled",
        "series_wape": "average miss",
        "skill": "gain on the baseline",
    }
    wording = wording  # for its template

    @property
    def applies(self) -> bool:
        return self.result.backtest is not None

    @property
    def summary(self) -> BacktestSummary:
        assert self.result.backtest
        return self.result.backtest

    def headline(self) -> list[str]:
        """The back-test's measure comes first. Where most actuals are 0, nothing rests on absolute errors."""
        measure, coverage = self.summary.measure, stated_coverage(self.result)
        if mostly_zero(*self.result.models.values()):
            names = [measure, "skill", "rmse", "bias"]
        elif measure.endswith("crps"):
            names = [measure, "skill", "mae", "bias"]
        elif measure.endswith("wis"):
            names = [measure, "wis", "skill", "mae", "bias"]
        else:
            names = [measure, "rmsse", "skill", "mae", *(["rmse"] if measure == "mae" else []), "bias"]
        return [*names, *(coverage[:1] if coverage else []), *compared_interval(self.result)]

    def is_redundant(self, metric: str) -> bool | None:
        """It has its own scales, and no use for R²."""
        if metric == "scaled_mae":
            return all(comparison.metric != metric for comparison in self.result.comparisons)
        return metric in ("r2", "adjusted_r2")

    def reference(self) -> tuple[str, dict[str, Metric]]:
        return naive.naive_name(self.result.provenance.settings), self.summary.naive

    def abridge(self, result: Result, detailed: list[str | None]) -> Result:
        models = {
            name: own if name in detailed else replace(own, worst=[]) for name, own in self.summary.models.items()
        }
        return replace(result, backtest=replace(self.summary, models=models))

    def caveats(self) -> list[str]:
        for name, standing in self.standings.items():
            if count := standing.far_off:
                whose = f" by {name}" if len(self.result.models) > 1 else ""
                verb, link = ("is", ":") if count == 1 else ("are", ", above all")
                worst = f"{link} {words.quoted(standing.worst[0].label)}" if standing.worst else ""
                return [f"{count:,} series {verb} forecast far worse than the others{whose}{worst}."]
        return []

    def facts(self) -> dict[str, str]:
        return {"Back-test": wording.on_design(self.summary), "Baseline": wording.on_baseline(self.result)}

    @property
    def models(self) -> list[str]:
        """Those with the back-test's measure, the best first and the baseline last."""
        baseline, measure = self.result.provenance.settings.baseline, self.summary.measure
        scores = {name: model.metrics.get(measure) for name, model in self.result.models.items()}
        values = {name: metric.value for name, metric in scores.items() if metric and metric.value is not None}
        return sorted(values, key=lambda name: (name == baseline, values[name]))

    @property
    def shown(self) -> list[str]:
        """As many as a figure holds, with the baseline among them."""
        models = self.models
        if len(models) > MOST_MODELS and models[-1] == self.result.provenance.settings.baseline:
            return [*models[: MOST_MODELS - 1], models[-1]]
        return models[:MOST_MODELS]

    @property
    def standings(self) -> dict[str, SeriesStanding]:
        """Of the models shown, but for the baseline."""
        judged = [name for name in self.shown if name != self.result.provenance.settings.baseline]
        return {name: self.summary.models[name] for name in judged if name in self.summary.models}

    def by_horizon(self, name: str) -> dict[int, Level]:
        levels = self.result.models[name].segments.get(HORIZON, []) if self.summary.horizons else []
        return dict(sorted((int(level.label), level) for level in levels if level.label.isdecimal()))

    def tabled_horizons(self, name: str) -> list[Level]:
        """Evenly spaced, with the first and the last."""
        levels = list(self.by_horizon(name).values())
        stride = 1 + (len(levels) - 1) // MOST_HORIZONS
        return levels[:-1:stride] + levels[-1:] if levels else []

    def horizon_metrics(self, name: str) -> list[str]:
        coverage = stated_coverage(self.result)
        wanted = [self.summary.measure, "skill", "mae", "bias", *(coverage[:1] if coverage else [])]
        if name == self.result.provenance.settings.baseline:
            wanted.remove("skill")
        metrics = self.result.models[name].metrics
        return [key for key in dict.fromkeys(wanted) if key in metrics and metrics[key].value is not None]

    @property
    def label(self) -> str:
        return self.result.describe(self.summary.measure).label
