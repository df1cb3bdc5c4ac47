"""Make orders.csv: a simulated bakery's daily demand for loaves, with the orders of two models.

One model predicts the mean demand, and the other its 75% quantile. Run it from the top of the checkout.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import PoissonRegressor, QuantileRegressor

TRAINING, HELD_OUT = 3000, 1500
SHOPS = {"Harbour": 35, "Market": 80, "Station": 55}

rng = np.random.default_rng(2)
days = pd.DataFrame(
    {
        "shop": rng.choice(list(SHOPS), TRAINING + HELD_OUT),
        "day": rng.choice(["weekday", "weekend"], TRAINING + HELD_OUT, p=[5 / 7, 2 / 7]),
        "temperature": rng.normal(13, 7, TRAINING + HELD_OUT).round().astype(int),
    }
)
usual = days.shop.map(SHOPS) * np.where(days.day == "weekend", 1.4, 1) * np.exp(-0.012 * (days.temperature - 13))
days["demand"] = rng.poisson(usual * rng.gamma(14, 1 / 14, len(days)))

inputs = pd.get_dummies(days.drop(columns="demand"), drop_first=True).astype(float)
known, demand = inputs[:TRAINING], days.demand[:TRAINING]
mean = PoissonRegressor(alpha=0, solver="newton-cholesky").fit(known, demand)
upper = QuantileRegressor(quantile=0.75, alpha=0).fit(known, np.log(demand))
days["current"] = mean.predict(inputs).round().astype(int)
days["proposed"] = np.exp(upper.predict(inputs)).round().astype(int)
days[TRAINING:].to_csv("examples/orders.csv", index=False, lineterminator="\n")
