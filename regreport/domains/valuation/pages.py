"""What the pages show of a ratio study."""

from typing import ClassVar

from regreport.domains.valuation import wording
from regreport.render.domain import DomainPages
from regreport.schema.results import TRIMMED, Model
from regreport.wording import metric_values, words


class ValuationPages(DomainPages):
    name = "valuation"
    question = "are the valuations fair?"
    ratio = "median_ratio"
    ratio_reading = "Above 1, properties are valued at more than their price."
    meanings: ClassVar = {
        "median_ratio": "value over price",
        "cod": "scatter of ratios",
        "prd": "1 is fair",
        "prb": "0 is fair",
        "log_ratio_error": "about the average miss",
    }

    def headline(self) -> list[str]:
        return ["median_ratio", "cod", "prd", "prb", *filter(None, [self.result.loss])]

    def by_level(self) -> list[str]:
        return [*self.headline(), "wis"]

    def caveats(self) -> list[str]:
        trimmed = self.result.rows.excluded.get(TRIMMED, 0)
        return [f"The metrics leave out {words.count(trimmed, 'extreme ratio')}."] if trimmed else []

    def facts(self) -> dict[str, str]:
        return {"Trimming": wording.on_trimming(self.result)} if self.can_lead else {}

    def range_of(self, name: str) -> str:
        settings = self.result.provenance.settings
        return wording.range_of(name, settings) if name in settings.thresholds.ranges else "–"

    def outside_ranges(self, model: Model) -> str:
        """Which metrics lie outside their ranges, whatever their intervals."""
        outside = [
            metric_values.in_a_sentence(self.result.describe(name))
            for name, (low, high) in self.result.provenance.settings.thresholds.ranges.items()
            if name in model.metrics and (value := model.metrics[name].value) is not None and not low <= value <= high
        ]
        return f"By value alone, outside the range: {words.listing(outside)}." if outside else ""
