"""Three sizes and one style for every figure, and the same bytes every time.

Matplotlib's layout engine and tick objects would take most of a figure's time. So its own axes are switched off:
`scales` draws grids and labels, and margins are reckoned from the length of the labels.
"""

import io
import threading
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes as Axes
from matplotlib.collections import Collection
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.transforms import Transform, offset_copy

from regreport.wording import words

Shape = Literal["wide", "half", "small"]

Look = tuple[str, str]  # a colour and a marker

INK, GREY, GRID, ALERT = "#1c2430", "#566070", "#e4e8ed", "#a3202a"
ACCENT, DOT = "C0", "C1"  # the colour of the figure's model and a paler one, which `draw` sets
# One for each model. None is red, which marks a fault.
LOOKS = (
    ("#1b5490", "s"), ("#b4600f", "^"), ("#7b4397", "D"), ("#0f7b80", "o"),
    ("#6f6a12", "v"), ("#b0478c", "P"), ("#6b4a35", "X"), ("#3d8fd1", "p"),
)  # fmt: skip

# All lengths are in inches. A page is 7 wide; a small figure stands beside a finding on the first page.
SIZES = {"wide": (7.0, 2.1), "half": (3.4, 2.15), "small": (2.9, 1.8)}
MARGINS = {"left": 0.4, "right": 0.22, "bottom": 0.4, "top": 0.24}
LETTER, LINE = 0.07, 0.17  # the width of a digit, and the height of a line of text

# On a phone a wide figure shrinks to half its size, so its text grows. Its margins leave room for that.
PHONE_GROWTH = 1.45
_PHONE_STYLE = b"@media (max-width: 480px) {text {font-size: 11.6px !important}}"

_STYLE: dict[str, Any] = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.titley": 1.0,  # or matplotlib measures everything to place a title that is not there
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "regreport",
}
# The style and the warning filters belong to the whole process. Two threads that overlapped would draw with each
# other's, and the last to finish would restore the wrong ones.
_ONE_AT_A_TIME = threading.Lock()


class StandaloneFigure(Figure):
    """Shows itself in a notebook, which matplotlib's own figures do only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=150)
        return content.getvalue()


def make_figure(plot: Callable[[Axes], None], shape: Shape, colour: str) -> Figure:
    """For the user to keep, to change and to draw under any style of their own."""
    with _own_style(colour):
        figure = _plotted(plot, shape)
        # These look ACCENT and DOT up when they are drawn, which would be among the user's own colours.
        for shapes in figure.findobj(Collection):
            shapes.set(edgecolor=shapes.get_edgecolor(), facecolor=shapes.get_facecolor())
        for line in figure.findobj(Line2D):
            edge, face = to_rgba(line.get_markeredgecolor()), to_rgba(line.get_markerfacecolor())
            line.set(color=to_rgba(line.get_color()), markeredgecolor=edge, markerfacecolor=face)
        for label in figure.findobj(Text):
            label.set_color(to_rgba(label.get_color()))
    return figure


def draw(plot: Callable[[Axes], None], shape: Shape, form: Literal["svg", "png"], colour: str = LOOKS[0][0]) -> bytes:
    content = io.BytesIO()
    with _own_style(colour):
        figure = _plotted(plot, shape)
        if form == "png":
            figure.savefig(content, format="png", dpi=300, metadata={"Software": None})
            return content.getvalue()
        figure.savefig(content, format="svg", dpi=160, metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"]))
    svg = content.getvalue()
    if shape == "wide":
        svg = svg.replace(b"</style>", _PHONE_STYLE + b"</style>", 1)
    return svg[svg.index(b"<svg") :]  # without the doctype, which names an address


@contextmanager
def _own_style(colour: str) -> Iterator[None]:
    paler = tuple(0.72 * part + 0.28 for part in to_rgb(colour))
    style = _STYLE | {"axes.prop_cycle": cycler(color=[colour, paler])}
    with _ONE_AT_A_TIME, matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # SVG text is drawn by the reader's own fonts, which have the glyphs that the layout font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _plotted(plot: Callable[[Axes], None], shape: Shape) -> Figure:
    figure = StandaloneFigure(SIZES[shape])
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    set_margins(axes, **MARGINS)
    plot(axes)
    return figure


def figure_of(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def is_wide(axes: Axes) -> bool:
    return figure_of(axes).get_figwidth() == SIZES["wide"][0]


def margins_of(axes: Axes) -> dict[str, float]:
    width, height = figure_of(axes).get_size_inches()
    x0, y0, x1, y1 = axes.get_position(original=True).extents
    return {"left": x0 * width, "right": (1 - x1) * width, "bottom": y0 * height, "top": (1 - y1) * height}


def set_margins(axes: Axes, **inches: float) -> None:
    margins = margins_of(axes) | inches
    width, height = figure_of(axes).get_size_inches()
    across, up = width - margins["left"] - margins["right"], height - margins["bottom"] - margins["top"]
    axes.set_position((margins["left"] / width, margins["bottom"] / height, across / width, up / height))


def set_inner_height(axes: Axes, inches: float) -> None:
    """Make the figure as tall as its content needs, with the margins that it has."""
    margins = margins_of(axes)
    figure_of(axes).set_figheight(inches + margins["bottom"] + margins["top"])
    set_margins(axes, **margins)


def text_width(axes: Axes, label: str) -> float:
    letters = sum(map(_letter_width, label))
    return letters * LETTER * (PHONE_GROWTH if is_wide(axes) else 1)


def _letter_width(letter: str) -> float:
    """In widths of a digit."""
    if unicodedata.east_asian_width(letter) in ("W", "F"):
        return 1.6
    if letter in "mwMW%@":
        return 1.5
    if letter in " .,:;-'()fijlrtI":
        return 0.6
    return 1.15 if letter.isupper() else 1.0


def shifted(axes: Axes, transform: Transform, right: float = 0, up: float = 0) -> Transform:
    return offset_copy(transform, figure_of(axes), right, up)


def text(label: str, most: int) -> str:
    return words.shorten(words.printable(label), most)


def titled(label: str, unit: str | None) -> str:
    return f"{label} ({unit})" if unit else label


def legend(axes: Axes, entries: list[tuple[Artist, str]]) -> None:
    """A key along the top. Labels are passed outright, since matplotlib hides those that start with an underscore."""
    set_margins(axes, top=margins_of(axes)["top"] + LINE)
    handles, labels = zip(*entries, strict=True)
    spacing = 0.3 * max(map(len, labels)) if is_wide(axes) else 0
    figure_of(axes).legend(
        handles,
        labels,
        loc="upper left",
        ncols=len(entries),
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1 + spacing,
        borderaxespad=0,
        borderpad=0.25,
    )
