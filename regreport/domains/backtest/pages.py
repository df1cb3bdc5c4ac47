"""What the documents show of a back-test, and of a named baseline."""

from dataclasses import dataclass

from regreport.schema.backtest import BacktestSummary, SeriesStanding
from regreport.schema.predictions import HORIZON
from regreport.schema.results import Level, Result

MOST_MODELS = 4  # in a figure, a colour each
MOST_HORIZONS = 15  # in a table


def name_at(stem: str, level: float) -> str:
    """The name of an interval's metric, such as coverage_90."""
    return f"{stem}_{round(100 * level, 8):.10g}"


def usual_level(levels: list[float]) -> float | None:
    """The nearest to 90%, and of two that are equally near, the wider."""
    return min(sorted(levels, reverse=True), key=lambda level: round(abs(level - 0.9), 9), default=None)


def stated_coverage(result: Result) -> tuple[str, float] | None:
    """The metric and the level of the interval that stands for all: the nearest to 90%."""
    level = usual_level([score.level for model in result.models.values() for score in model.intervals])
    return (name_at("coverage", level), level) if level else None


@dataclass(frozen=True)
class Backtest:
    result: Result
    summary: BacktestSummary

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


def of(result: Result) -> Backtest | None:
    return Backtest(result, result.backtest) if result.backtest else None
