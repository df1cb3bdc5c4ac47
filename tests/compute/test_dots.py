"""The rows that figures show as dots."""

from dataclasses import replace

import numpy as np
from helpers import loaded
from pytest import approx

import regreport
from regreport.compute.dots import choose_dots


def test_dots_on_the_scale_of_their_series_are_divided_by_its_mean_miss():
    series = np.repeat([0, 1], 200)
    table = {"predicted": np.full(400, 100.0), "actual": 100 + np.resize([-1, 1], 400) * (1 + 3 * series), "s": series}
    result = regreport.evaluate(table, cluster="s").result
    model = result.models["predicted"]
    result = replace(result, models={"predicted": replace(model, scale=replace(model.scale, kind="series"))})
    divisor = choose_dots(loaded(table, cluster="s").data, result)["predicted"].divisor
    assert divisor[-1] / divisor[0] == approx(4, rel=0.1)
