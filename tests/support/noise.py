"""Noise without any pattern, and what it takes for p-values to be valid."""

import numpy as np
from scipy import signal, stats

NOISES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "skewed": lambda rng, size: rng.exponential(size=size) - 1,
    "heavy": lambda rng, size: rng.standard_t(3, size) / np.sqrt(3),
}
BAD_LUCK = 0.001  # how seldom a valid test may fail one of the assertions here, should the seeds change


def autoregression(shocks, rho):
    """A stationary series along the last axis, with the variance of the shocks."""
    scaled = shocks * np.sqrt(1 - rho**2)
    scaled[..., 0] = shocks[..., 0]
    return signal.lfilter([1], [1, -rho], scaled)


def assert_valid(p_values, levels=(0.01, 0.05, 0.2)):
    """No more of the p-values lie below each level than chance accounts for."""
    p_values = np.asarray(p_values)
    assert ((p_values >= 0) & (p_values <= 1)).all()
    for level in levels:
        assert (p_values < level).sum() <= stats.binom.isf(BAD_LUCK, len(p_values), level), level


def assert_uniform(p_values):
    assert stats.kstest(p_values, "uniform").pvalue > BAD_LUCK
