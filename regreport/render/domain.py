"""What a domain can change in the pages. Each has a subclass in its own pages.py."""

from dataclasses import dataclass
from typing import ClassVar

from regreport.render.metric_names import is_defined
from regreport.schema.checks import Metric
from regreport.schema.results import Result


@dataclass(frozen=True)
class DomainPages:
    result: Result

    name: ClassVar[str]  # also that of its family of metrics, and the one by which templates know it
    question: ClassVar[str] = ""  # heads its section in each model's part
    ratio: ClassVar[str | None] = None  # the metric by which it judges a group of rows; 1 for a right model
    ratio_reading: ClassVar[str] = ""
    ranks_by: ClassVar[str | None] = None  # the metric of how well a model orders the rows
    misleading: ClassVar[tuple[str, ...]] = ()  # metrics that name no winner
    meanings: ClassVar[dict[str, str]] = {}  # a few plain words on each of its headline metrics

    @property
    def applies(self) -> bool:
        return self.name in self.result.provenance.settings.metric_sets

    @property
    def can_lead(self) -> bool:
        """Whether these rows have its metrics, so that they can replace the usual ones."""
        return self.ratio is None or is_defined(self.result, self.ratio)

    def headline(self) -> list[str]:
        raise NotImplementedError

    def by_level(self) -> list[str]:
        """The columns of a segment's table, if not the usual ones."""
        return []

    def is_redundant(self, metric: str) -> bool | None:
        """None leaves it to the usual rule."""
        return None

    def reference(self) -> tuple[str, dict[str, Metric]] | None:
        """The name and the metrics of what can be had without a model, if that is not the mean."""
        return None

    def abridge(self, result: Result, detailed: list[str | None]) -> Result:
        """For a page that is too large: the result without its details on any but the `detailed` models."""
        return result

    def caveats(self) -> list[str]:
        """Short sentences without which the first page would mislead."""
        return []

    def facts(self) -> dict[str, str]:
        """For the data section and the terminal."""
        return {}
