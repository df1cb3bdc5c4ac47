"""How often right distributions are blamed, and wrong ones found.

python benchmarks/distributions.py [--rows 2000] [--runs 100] [--only TEXT]
"""

import argparse

import numpy as np
import pandas as pd

import regreport


def normal(random, rows, *, factor=1.0, flat=False, noise=None, **options):
    """A spread that grows along a feature. `noise` replaces the standard normal errors."""
    x, mean = random.uniform(0, 1, rows), random.normal(100, 10, rows)
    sd = 1 + 4 * x
    actual = mean + sd * factor * (random.normal(size=rows) if noise is None else noise)
    stated = np.full(rows, np.sqrt(np.mean(sd**2))) if flat else sd
    return {"actual": actual, "predicted": mean, "sd": stated, "features": {"x": x}, **options}


def clustered(random, rows, **options):
    cluster = random.integers(0, 40, rows)
    noise = 0.5 * random.normal(size=40)[cluster] + 0.75**0.5 * random.normal(size=rows)
    return normal(random, rows, noise=noise, cluster=cluster, **options)


def persistent(random, rows):
    noise = random.normal(size=rows)
    for row in range(1, rows):
        noise[row] = 0.6 * noise[row - 1] + 0.8 * noise[row]
    return normal(random, rows, noise=noise, time=np.arange(rows))


def in_one_level(random, rows):
    level = random.choice(list("abcde"), rows)
    return normal(random, rows, factor=np.where(level == "a", 1.5, 1), segments={"level": level})


def shuffled(random, rows):
    call = normal(random, rows)
    return call | {"sd": random.permutation(call["sd"])}


def ensemble(random, rows, members, *, factor=1.0, signal=3.0, skewed=False):
    x = random.normal(size=rows)
    mean = 20 + signal * x[:, None]
    noise = random.exponential(size=(rows, members + 1)) - 1 if skewed else random.normal(size=(rows, members + 1))
    return {"actual": mean[:, 0] + factor * noise[:, 0], "draws": mean + noise[:, 1:], "features": {"x": x}}


def counts(random, rows, members, *, level=2.0, shape=None):
    mean = level * random.lognormal(-0.25, 0.7, rows)
    actual = random.poisson(mean * (random.gamma(shape, 1 / shape, rows) if shape else 1))
    return {"actual": actual, "draws": random.poisson(mean[:, None], (rows, members))}


RIGHT = {
    "sd": normal,
    "sd, uneven weights": lambda r, n: normal(r, n, weight=r.lognormal(0, 1, n)),
    "sd, 40 clusters": clustered,
    "sd, errors that persist in time": persistent,
    "5 draws": lambda r, n: ensemble(r, n, 5),
    "10 draws, weak signal": lambda r, n: ensemble(r, n, 10, signal=0.5),
    "10 skewed draws": lambda r, n: ensemble(r, n, 10, signal=1, skewed=True),
    "100 draws of counts": lambda r, n: counts(r, n, 100),
    "10 draws of rare counts": lambda r, n: counts(r, n, 10, level=0.3),
}
WRONG = {
    "sd, errors 1.2 times as large": lambda r, n: normal(r, n, factor=1.2),
    "sd, errors 0.8 times as large": lambda r, n: normal(r, n, factor=0.8),
    "sd, 1.2 times, 40 clusters": lambda r, n: clustered(r, n, factor=1.2),
    "sd, 1.5 times in a fifth of the rows": in_one_level,
    "one sd for a funnel": lambda r, n: normal(r, n, flat=True),
    "sd of other rows": shuffled,
    "sd, long tails": lambda r, n: normal(r, n, noise=r.standard_t(3, n) / 3**0.5),
    "10 draws, errors 1.3 times as large": lambda r, n: ensemble(r, n, 10, factor=1.3),
    "100 draws of counts, overdispersed": lambda r, n: counts(r, n, 100, shape=3),
}


def outcomes(call):
    (model,) = regreport.evaluate(**call).result.models.values()
    problems = {check.kind for check in model.checks if check.status == "problem"}
    factor = model.calibration.factor
    return {
        "coverage": "coverage" in problems,
        "other": bool(problems - {"coverage", "autocorrelation"}),  # errors that persist are a true finding
        "clear": model.outcome == "clear",
        "PIT outside": any(not bar.low <= bar.share <= bar.high for bar in model.calibration.pit),
        "factor not 1": not (factor.low or 0) <= 1 <= (factor.high or 0),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--only", default="")
    arguments = parser.parse_args()
    for title, cases in (("Right models", RIGHT), ("Wrong models", WRONG)):
        shares = {
            name: pd.DataFrame(
                outcomes(make(np.random.default_rng([number, seed]), arguments.rows)) for seed in range(arguments.runs)
            ).mean()
            for number, (name, make) in enumerate(cases.items())
            if arguments.only in name
        }
        print(title, pd.DataFrame(shares).T.to_string(float_format="{:.0%}".format), "", sep="\n")


if __name__ == "__main__":
    main()
