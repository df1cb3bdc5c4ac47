"""A back-test and a roll of valuations whose truth is known."""

import numpy as np
import pandas as pd

ROLES = {"series": ["store"], "cutoff": "origin", "time": "due"}


def panel(seed=0, stores=12, cutoffs=30, steps=4, persistence=0.6):
    """Autoregressions of many sizes, with the best forecast, the naive one and a stale one; and their history."""
    rng = np.random.default_rng(seed)
    y = rng.normal(size=(stores, 30 + cutoffs + steps))
    for time in range(1, y.shape[1]):
        y[:, time] += persistence * y[:, time - 1]
    sizes = rng.lognormal(0, 1, stores)
    grid = np.meshgrid(range(stores), range(30, 30 + cutoffs), range(1, steps + 1), indexing="ij")
    store, origin, ahead = (axis.ravel() for axis in grid)
    columns = {
        "actual": y[store, origin + ahead],
        "best": persistence**ahead * y[store, origin],
        "naive": y[store, origin],
        "stale": y[store, origin - 12],
    }
    table = pd.DataFrame({"store": [f"shop{s}" for s in store], "origin": origin, "due": origin + ahead})
    table = table.assign(**{name: sizes[store] * (50 + column) for name, column in columns.items()})
    store, due = np.divmod(np.arange(stores * 31), 31)
    actual = sizes[store] * (50 + y[store, due])
    return table, pd.DataFrame({"store": [f"shop{s}" for s in store], "due": due, "actual": actual})


def scaled_scores(table, history, name, season=1):
    """Each series' MASE and RMSSE."""
    steps = history.groupby("store").actual.diff(season).groupby(history.store)
    errors = (table.actual - table[name]).groupby(table.store)
    mae, mse = ([group.agg(loss) for group in (errors, steps)] for loss in (mean_size, mean_square))
    return mae[0] / mae[1], (mse[0] / mse[1]) ** 0.5


def mean_size(values):
    return values.abs().mean()


def mean_square(values):
    return (values**2).mean()


STUDY = {"metric_sets": ["valuation"]}


def roll(rng, sales=2000, *, level=1.0, tilt=0.0, noise=0.08, spread=0.6):
    """Price and valuation both scatter about the market value."""
    value = 2e5 * rng.lognormal(0, spread, sales)
    price, valuation = value * rng.lognormal(0, noise, (2, sales))
    area = rng.choice(list("abcde"), sales)
    return pd.DataFrame({"actual": price, "predicted": level * valuation * (value / 2e5) ** tilt, "area": area})
