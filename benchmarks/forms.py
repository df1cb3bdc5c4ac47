"""The speed benchmark's table, recast so that it takes other ways through the product."""

import numpy as np
import pandas as pd

STEPS, CUTOFFS = 10, 20


def correlated(table):
    """All but the first eight features become noisy copies of those."""
    copies = [name for name in table if name.startswith("f")][8:]
    table[copies] = 0.3 * table[copies].to_numpy() + table[[f"f{i % 8}" for i in range(len(copies))]].to_numpy()
    return table


def currency(table):
    return table.assign(**{name: (1000 * table[name]).map("${:,.2f}".format) for name in ("actual", "predicted")})


def text_dates(table):
    return table.assign(
        day=(pd.Timestamp("2020-01-01") + pd.to_timedelta(table.index % 1500, "D")).strftime("%d %b %Y")
    )


def long(table):
    """Half of the rows, once for each of two models."""
    half = table[: len(table) // 2].reset_index(names="id")
    return pd.concat([half.assign(model="first"), half.assign(model="second", predicted=half.predicted + half.f7)])


def keyed(table):
    return table.reset_index(names="id")


def back_test(table):
    series, step = np.divmod(table.index, STEPS * CUTOFFS)
    return table[["actual", "predicted"]].assign(series=series, step=step + 1, cutoff=step // STEPS * STEPS)


def quantiles(table):
    return table.assign(low=table.predicted - 3, high=table.predicted + 5)


def with_sd(table):
    return table.assign(sd=2 * (table.predicted / 100) ** 3)


def with_draws(table):
    rng = np.random.default_rng(0)
    return table.assign(**{f"member_{i}": rng.normal(table.predicted, 2).round(3) for i in range(20)})


def logs(table):
    return table.assign(actual=np.log(table.actual), predicted=np.log(table.predicted))


def claims(table):
    """Counts over an exposure, with half of the rows held out."""
    rng = np.random.default_rng(int(table.actual.sum()))
    years = rng.uniform(0.1, 1, len(table)).round(2)
    return table.assign(
        years=years,
        actual=rng.poisson(years * np.exp(table.actual / 40 - 4)),
        predicted=years * np.exp(table.predicted / 40 - 4),
        sample=pd.Categorical.from_codes(rng.integers(0, 2, len(table)), ["train", "test"]),
    )
