"""A figure that is not drawn yet, with the words that go with it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import cycle
from typing import Literal

from matplotlib.figure import Figure

from regreport.compute.dots import Dots
from regreport.render.figures import canvas
from regreport.render.metric_names import bias_metric
from regreport.schema.checks import Check, CheckRef
from regreport.schema.results import Model, Result

Plot = Callable[[canvas.Axes, Dots], None]


class Priority(IntEnum):
    """A page that runs out of room drops figures from the end of this list."""

    FIRST_PAGE = 0
    MAIN = 1  # always shown
    FINDING = 2  # shows a problem or a caution
    USUAL = 3  # for one or two models
    DETAIL = 4  # for one model


@dataclass(frozen=True)
class Planned:
    """`reading` says how to read the figure. `finding` says what it shows, for a reader who cannot see it."""

    key: str  # also its file name, so it holds no user's text
    section: str
    model: str | None
    title: str
    reading: str
    finding: str
    plot: Plot
    priority: Priority
    shape: canvas.Shape = "half"
    shows: tuple[CheckRef, ...] = ()
    colour: str = canvas.GREY

    def draw(self, dots: Dots, form: Literal["svg", "png"] = "svg") -> bytes:
        return canvas.draw(lambda axes: self.plot(axes, dots), self.shape, form, self.colour)

    def make_figure(self, dots: Dots) -> Figure:
        figure = canvas.make_figure(lambda axes: self.plot(axes, dots), self.shape, self.colour)
        figure.set_label(self.title)
        return figure


def looks_of(result: Result) -> dict[str, canvas.Look]:
    """A model has the same colour and marker in every figure."""
    return dict(zip(result.models, cycle(canvas.LOOKS)))


def metric_axis(result: Result, metric: str) -> str:
    described = result.describe(metric)
    unit = {"target": result.provenance.settings.unit, "percent": "%"}.get(described.scale)
    return canvas.titled(described.label, unit)


@dataclass(frozen=True)
class Subject:
    """The model that a figure is about."""

    result: Result
    name: str

    @property
    def model(self) -> Model:
        return self.result.models[self.name]

    @property
    def unit(self) -> str | None:
        return self.result.provenance.settings.unit

    @property
    def share_of(self) -> str:
        """What a share is of."""
        return "weight" if self.result.provenance.settings.weighted_by else "rows"

    @property
    def offset_label(self) -> str:
        """The label of what a sound model keeps at 0."""
        name = bias_metric(self.model)
        return "Mean residual" if name == "bias" else self.result.describe(name).label

    def residual_axis(self, *, scaled: bool) -> str:
        if scaled and self.model.scale:
            return self.model.scale.axis
        return canvas.titled("Actual − predicted", self.unit)

    def checks(self, *kinds: str, on: str | None = None) -> list[Check]:
        """The checks of these kinds: on one column, if it is named."""
        return [check for check in self.model.checks if check.kind in kinds and on in (None, check.on)]

    def figure(
        self,
        key: str,
        section: str,
        plot: Plot,
        *,
        title: str,
        reading: str,
        shows: Iterable[Check] = (),
        finding: str | None = None,
        priority: Priority = Priority.USUAL,
    ) -> Planned:
        """The checks that it `shows` supply its alternative text, and raise its priority if they found something."""
        checks = list(shows)
        if any(check.is_finding or check.is_caution for check in checks):
            priority = min(priority, Priority.FINDING)
        if finding is None:
            finding = checks[0].summary if checks else self.model.verdict
        if len(self.result.models) > 1:
            key = f"model{list(self.result.models).index(self.name) + 1}-{key}"
        refs = tuple(check.ref for check in checks)
        return Planned(
            key,
            section,
            self.name,
            title,
            reading,
            finding,
            plot,
            priority,
            shows=refs,
            colour=looks_of(self.result)[self.name][0],
        )
