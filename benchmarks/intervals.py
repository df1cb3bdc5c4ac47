"""How often the 95% intervals hold the true value, and how often equally good models are given a winner.

python benchmarks/intervals.py [--runs 4000]
"""

import argparse

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import regreport
from regreport.compute.plan import plan_for
from regreport.metrics.model_rows import ModelRows
from regreport.schema.predictions import Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.stats.groups import Groups

NAMES = ["mae", "mse", "rmse", "r2", "adjusted_r2", "mape", "smape", "wape", "median_ae", "bias"]
SETTINGS = Settings(n_features=3)
METRICS = plan_for(SETTINGS).criteria.metrics
NOISE = {"normal": lambda rng, n: rng.standard_normal(n), "t(5)": lambda rng, n: rng.standard_t(5, n)}


def metrics(rng, noise, rows, names):
    predicted = rng.uniform(40, 50, rows)
    forecast, weight = Forecast("model", "mean", predicted), np.ones(rows)
    data = Predictions(predicted + noise(rng, rows), [forecast], weight, np.arange(rows))
    scored = ModelRows(data, forecast, Groups.of(weight), SETTINGS)
    return {name: METRICS[name].score(scored).metrics()[0] for name in names}


def coverage(noise, rows, runs, names=NAMES):
    """The true values are those of two million rows."""
    rng = np.random.default_rng(0)
    truth = metrics(rng, noise, 2_000_000, names)
    samples = [metrics(rng, noise, rows, names) for _ in range(runs)]
    return {name: np.mean([m[name].low <= truth[name].value <= m[name].high for m in samples]) for name in names}


def false_winners(models, rows, runs, rho=0.0):
    rng = np.random.default_rng(0)
    winners = 0
    for _ in range(runs):
        errors = lfilter([1], [1, -rho], rng.standard_normal((models, rows + 50)))[:, 50:]
        actual = rng.normal(0, 5, rows)
        predicted = {f"m{i}": actual + error for i, error in enumerate(errors)}
        report = regreport.evaluate(actual=actual, predicted=predicted, time=np.arange(rows) if rho else None)
        winners += any(comparison.better for comparison in report.result.comparisons)
    return winners / runs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4000)
    runs = parser.parse_args().runs
    cases = {"normal": 200, "t(5)": 500}
    names = NAMES + [name for name, d in METRICS.items() if d.family in ("valuation", "insurance")]
    table = pd.DataFrame(
        {f"{noise}, {rows} rows": coverage(NOISE[noise], rows, runs, names) for noise, rows in cases.items()}
    )
    print(table.to_string(float_format="{:.1%}".format))
    for models, rho in ((2, 0.0), (6, 0.0), (2, 0.7)):
        share = false_winners(models, 200, runs // 4, rho)
        print(f"{models} equal models, 200 rows, autocorrelation {rho}: a winner in {share:.1%} of {runs // 4} runs")


if __name__ == "__main__":
    main()
