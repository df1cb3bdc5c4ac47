"""`report.figures`: matplotlib figures by name."""

from collections.abc import Iterator, Mapping

from matplotlib.figure import Figure

from regreport.compute.dots import Dots
from regreport.render.figure_plan import Planned, plan_figures
from regreport.schema.results import Result
from regreport.wording import words


class FigureMapping(Mapping[str, Figure]):
    """A figure is kept once it is made, so that changes to it last. They do not reach the report's own documents."""

    def __init__(self, result: Result, dots: dict[str | None, Dots]) -> None:
        self._result, self._dots, self._made = result, dots, dict[str, Figure]()

    def _planned(self) -> dict[str, Planned]:
        """Not kept, since a plan cannot be pickled and a report can."""
        return {figure.key: figure for figure in plan_figures(self._result)}

    def __getitem__(self, name: str) -> Figure:
        if name not in self._made:
            planned = self._planned()
            if name not in planned:
                raise KeyError(f"There is no figure {name!r}. The figures are {', '.join(planned)}.")
            self._made[name] = planned[name].make_figure(self._dots.get(planned[name].model, Dots()))
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._planned())

    def __len__(self) -> int:
        return len(self._planned())

    def __repr__(self) -> str:
        return "\n".join(words.printable(f"{name}: {self._title(figure)}") for name, figure in self._planned().items())

    def _title(self, figure: Planned) -> str:
        return f"{figure.title} ({figure.model})" if figure.model and len(self._result.models) > 1 else figure.title
