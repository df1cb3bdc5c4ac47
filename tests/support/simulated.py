"""Predictions whose faults are known, and ways to read what the checks made of them."""

import numpy as np
import pandas as pd
from helpers import model_of
from scenarios import FEATURES, SCENARIOS

BY_NAME = {scenario.name: scenario for scenario in SCENARIOS}


def diagnosed(name, rows=2000, seed=0, **options):
    table = BY_NAME[name].table(rows, seed)
    return table, model_of(table, features=FEATURES, segments=["district"], **BY_NAME[name].options, **options)


def noisy(rng, rows):
    """A right model whose errors are standard normal, and three columns that have nothing to do with them."""
    table = pd.DataFrame(rng.uniform(-1, 1, (rows, 3)), columns=list("abc"))
    table["predicted"] = rng.uniform(40, 70, rows)
    return table.assign(actual=table.predicted + rng.normal(size=rows))


def prices(rng, rows):
    """A right model whose errors are a tenth of the prediction."""
    predicted = 300 * rng.lognormal(0, 0.7, rows)
    return pd.DataFrame({"actual": predicted * rng.gamma(100, 0.01, rows), "predicted": predicted})


def rows_in(table, place):
    inside = np.ones(len(table), dtype=bool)
    for side in place["where"]:
        column = table[side["column"]]
        if "levels" in side:
            inside &= column.astype(str).where(column.notna(), "(missing)").isin(side["levels"])
        else:
            low, high = side["low"], side["high"]
            inside &= column.between(-np.inf if low is None else low, np.inf if high is None else high, "left")
    return np.asarray(inside)
