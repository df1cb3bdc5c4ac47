"""What the pages show of predictive distributions."""

import re
import shlex
from collections import Counter
from typing import ClassVar

from regreport.render.domain import DomainPages
from regreport.render.metric_names import is_defined, name_at
from regreport.schema.predictions import NOT_ASKED_FOR
from regreport.schema.results import Model, Result

LEVEL = 0.9  # of the interval that stands for all
COVERAGE = name_at("coverage", LEVEL)
LEAST_DRAWS = 3  # columns that are numbered alike, for a hint
_SD = re.compile(r"(?i)(^|[\W_])(sd|std|std_?dev|stdev|sigma|uncertainty|standard[ _]deviation)($|[\W_])")
_DRAW = re.compile(r"(?i)(.*(?:member|draw|sample|ens|ensemble)[\W_]*)\d+")


class DistributionPages(DomainPages):
    name = "distribution"
    meanings: ClassVar = {
        "crps": "miss of the distribution",
        "fair_crps": "miss of the distribution",
        "scaled_crps": "miss of the distribution",
        COVERAGE: "actuals in the interval",
    }

    @property
    def applies(self) -> bool:
        return any(metric.family == self.name for metric in self.result.metrics.values())

    @property
    def score(self) -> str:
        return "fair_crps" if is_defined(self.result, "fair_crps") else "crps"

    def headline(self) -> list[str]:
        return [self.score, COVERAGE, "rmse", "r2", "bias"]

    def by_level(self) -> list[str]:
        return [self.score, COVERAGE, "mae", "rmse", "bias", "wis"]

    @staticmethod
    def note_on(model: Model, level: float) -> str | None:
        """Why right draws may hold another share than this."""
        metric = model.metrics.get(name_at("coverage", level))
        return metric.note if metric and model.calibration and model.calibration.draws else None

    def caveats(self) -> list[str]:
        models, label = self.result.models, self.result.describe(COVERAGE).label
        return [
            f"{label}{f' of {name}' if len(models) > 1 else ''}: {note[0].lower()}{note[1:]}"
            for name, model in models.items()
            if (note := self.note_on(model, LEVEL))
        ][:1]


def hints(result: Result) -> list[str]:
    """For the terminal: columns that nobody named, and whose names suggest a spread that went unscored."""
    if all(model.intervals or model.quantiles for model in result.models.values()):
        return []
    provenance = result.provenance
    unnamed = [name for name, reason in result.scope.not_examined.items() if reason == NOT_ASKED_FOR]
    unnamed += [name for name in provenance.settings.features if name in provenance.inferred]
    whose = "MODEL:" if len(result.models) > 1 else ""
    found = [
        f"If {name} is each prediction’s standard deviation, score it with --sd {shlex.quote(whose + name)}."
        for name in unnamed
        if _SD.search(name)
    ][:1]
    stems = Counter(match[1] for name in unnamed if (match := _DRAW.fullmatch(name)))
    return found + [
        f"If the columns {stem}* are draws, score them with --draws {shlex.quote(f'{whose}{stem}*')}."
        for stem, count in stems.most_common(1)
        if count >= LEAST_DRAWS
    ]
