"""How often `spatial` finds a problem, how often another check does, and how often the interval of the bias holds 0.

python benchmarks/places.py RUNS
"""

import sys

import numpy as np
import pandas as pd

import regreport

ROWS = (300, 2000)
# The share of the errors' variance that is a smooth field, and its correlation length in a square with sides of 100.
FIELDS = {
    "none": (0, 1),
    "5%, broad": (0.05, 20),
    "20%, broad": (0.2, 20),
    "20%, local": (0.2, 5),
    "50%, local": (0.5, 5),
}
WAVES = 200


def simulate(rows, share, length, rng):
    """Half of the rows lie in five towns, a fifth share an address, and the noise is skewed and grows to the east."""
    towns = rng.uniform(10, 90, (5, 2))[rng.integers(5, size=rows)] + rng.normal(0, 4, (rows, 2))
    points = np.where(rng.random((rows, 1)) < 0.5, towns, rng.uniform(0, 100, (rows, 2)))
    noise = (rng.gamma(4, size=rows) - 4) / 2 * (0.7 + 0.6 * points[:, 0] / 100)
    twins = rows // 10
    points[:twins], noise[:twins] = points[-twins:], 0.8 * noise[-twins:] + 0.6 * noise[:twins]
    phases = points @ rng.normal(0, 2**0.5 / length, (2, WAVES)) + rng.uniform(0, 2 * np.pi, WAVES)
    field = np.cos(phases).sum(axis=1) * (2 / WAVES) ** 0.5
    predicted = rng.normal(0, 5, rows)
    actual = predicted + share**0.5 * field + (1 - share) ** 0.5 * noise
    hub = np.hypot(*(points - 50).T)  # a feature that is smooth in space, and has no effect
    return pd.DataFrame({"actual": actual, "predicted": predicted, "x": points[:, 0], "y": points[:, 1], "hub": hub})


def outcome(table):
    model = regreport.evaluate(table, coordinates="x,y", features="hub").result.models["predicted"]
    bias, kinds = model.metrics["bias"], [check.kind for check in model.checks if check.is_finding]
    found = any(check.kind == "spatial" and check.status == "problem" for check in model.checks)
    return {
        "spatial": found,
        "another": any(kind != "spatial" for kind in kinds),
        "holds 0": bias.low <= 0 <= bias.high,
    }


if __name__ == "__main__":
    runs, rates = int(sys.argv[1]), {}
    for rows in ROWS:
        for name, (share, length) in FIELDS.items():
            seeds = range(runs if share else 4 * runs)
            tables = (simulate(rows, share, length, np.random.default_rng([rows, seed])) for seed in seeds)
            rates[rows, name] = pd.DataFrame(map(outcome, tables)).mean()
    print(pd.DataFrame(rates).T.to_string(float_format="{:.1%}".format))
