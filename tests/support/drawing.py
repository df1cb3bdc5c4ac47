"""Reading a figure back from matplotlib's own objects, without rendering it."""

import numpy as np
from matplotlib.figure import Figure
from pytest import approx
from written_results import result_of

from regreport.compute.dots import Dots
from regreport.render.figures import canvas
from regreport.render.figures.planned import Subject
from regreport.schema.checks import Metric
from regreport.schema.results import Band

DOTS = Dots(np.array([110.0, 180, 330]), np.array([100.0, 200, 300]), np.ones(3), {("time", "t"): np.array([3, 1, 2])})
BANDS = [Band("", 100, 50, Metric(1, 0, 2)), Band("", 200, 50, Metric(-3, -4, -2))]


def subject(base=None, settings=None, **fields):
    return Subject(result_of({"a": fields}, base, settings), "a")


def keys(figures):
    return [figure.key for figure in figures]


def blank(shape="half"):
    axes = Figure(canvas.SIZES[shape]).add_axes((0, 0, 1, 1))
    canvas.set_margins(axes, **canvas.MARGINS)
    return axes


def drawn(figures, key, dots=DOTS):
    (figure,) = (figure for figure in figures if figure.key == key)
    axes = blank(figure.shape)
    figure.plot(axes, dots)
    return axes


def points(axes, marker=None, style=None):
    lines = [line for line in axes.lines if marker in (None, line.get_marker()) and style in (None, line.get_ls())]
    return [tuple(point) for line in lines for point in line.get_xydata().round(6).tolist()]


def texts(axes, among=None):
    return [text.get_text() for text in axes.texts if among is None or text.get_text() in among]


def padded(low, high):
    """The limits of an axis that shows this range, with a twentieth of it to spare at each end."""
    return approx((low - (high - low) / 20, high + (high - low) / 20))
