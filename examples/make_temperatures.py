"""Make temperatures.csv: simulated forecasts, as a raw ensemble that is too sure and as a right mean and sd.

Run it from the top of the checkout.
"""

import numpy as np
import pandas as pd

ROWS, MEMBERS = 1500, 8

rng = np.random.default_rng(2)
terrain = rng.choice(["coast", "plain", "mountain"], ROWS)
mean = rng.normal(12, 7, ROWS)
sd = rng.lognormal(0.3, 0.4, ROWS)
# The ensemble sees two thirds of the uncertainty, and in the mountains a third.
seen = sd * np.where(terrain == "mountain", 1 / 3, 2 / 3)
table = pd.DataFrame({"terrain": terrain, "observed": rng.normal(mean, sd), "calibrated": mean, "calibrated_sd": sd})
members = {f"member_{number}": rng.normal(mean, seen) for number in range(1, MEMBERS + 1)}
table.assign(**members).round(2).to_csv("examples/temperatures.csv", index=False)
