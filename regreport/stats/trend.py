"""Whether a series of means drifts, or only wanders as persistent noise does.

A cosine transform makes the terms of autoregressive noise nearly independent (Ahmed, Natarajan and Rao, 1974), so each
shape of drift is tested by weighted least squares under each of a list of noises. A noise that fits the rest of the
series badly is charged its restricted deviance (Patterson and Thompson, 1971), and the noise that then leaves the
least evidence decides. So a trend cannot hide by making the series look persistent, nor persistence pass for a trend.

The noise is taken to be normal. One far shock near an end can pass for a step, so the rows must confirm what is found.
"""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from scipy import special

from regreport.schema.predictions import Floats
from regreport.stats.splines import SINGULAR

# Noise must forget its past this many times within the series; anything slower is a drift.
LIVES_OF_PLAIN_NOISE = 10
LIVES_OF_BURIED_NOISE = 50  # under fresh noise in each period, only its slow swings show, and those are a drift
CORRELATION_STEPS = 12
BURIED_SHARES = (0.1, 0.25, 0.5, 0.75)  # of the variance
STEP_PLACES = 40
WAVES = (4, 16)  # terms in a slow and in a fine curve
TERMS_PER_WAVE = 3  # the least number of means for each


@dataclass(frozen=True)
class Trend:
    """`basis` spans the shape that fits best, with a row for each mean."""

    p: float
    basis: Floats


def find_trend(means: Floats, windows: float = np.inf) -> Trend:
    """The best of a line, a step at any place, and smooth curves; `p` pays for the choice.

    Errors of forecasts persist for a window by design. `windows` is how many of those the series spans.
    """
    count = len(means)
    position = (np.arange(count) + 0.5) / count
    terms, spectra = _transform(means), _spectra(count, min(windows, LIVES_OF_PLAIN_NOISE))
    places = np.linspace(0, 1, min(count, STEP_PLACES) + 1)[1:-1]
    shapes = [[position[:, None]]]
    if windows >= LIVES_OF_PLAIN_NOISE:  # among fewer, the errors' fresh start at a cutoff would pass for a step
        shapes.append([(position > place)[:, None].astype(np.float64) for place in places])
    for waves in WAVES:
        if count >= TERMS_PER_WAVE * waves:
            # Cosines are flat at both ends, so a parabola supplies the slopes there.
            cosines = np.cos(np.pi * np.outer(position, np.arange(1, waves - 1)))
            shapes.append([np.column_stack([position, position**2, cosines])])
    best = Trend(1.0, shapes[0][0])
    if means.min() == means.max():  # the terms are then round-off
        return best
    prices = [2, *[2 * (len(shapes) - 1)] * (len(shapes) - 1)]  # half of the level goes to the line
    for bases, price in zip(shapes, prices, strict=True):
        p = _p_values(terms / np.abs(terms).max(), spectra, np.array([_transform(basis) for basis in bases]))
        if (corrected := float(p.min()) * len(bases) * price) < best.p:
            best = Trend(corrected, bases[int(p.argmin())])
    return best


def _transform(values: Floats) -> Floats:
    """Without the first term, which is the mean."""
    return np.asarray(scipy.fft.dct(values, norm="ortho", axis=0)[1:])


def _spectra(count: int, fewest_lives: float) -> Floats:
    """The variance of each term, with a row for each noise."""
    cosines = np.cos(np.pi * np.arange(1, count) / count)

    def autoregressive(lives: float) -> Floats:
        rho = np.sin(np.linspace(0, np.arcsin(np.exp(-lives / count)), CORRELATION_STEPS))[:, None]
        return np.asarray((1 - rho**2) / (1 - 2 * rho * cosines + rho**2))

    buried = autoregressive(LIVES_OF_BURIED_NOISE)
    return np.vstack([autoregressive(fewest_lives), *(1 - share + share * buried for share in BURIED_SHARES)])


def _p_values(terms: Floats, spectra: Floats, designs: Floats) -> Floats:
    """One for each design. Arrays below run over designs, then noises."""
    count, df = len(terms), designs.shape[2]
    weighted = designs.transpose(0, 2, 1)[:, None] / spectra[None, :, None, :]
    information, scores = weighted @ designs[:, None], weighted @ terms
    whole = (terms**2 / spectra).sum(axis=1)
    explained = (scores * np.linalg.solve(information, scores[..., None])[..., 0]).sum(axis=2)
    left = np.maximum(whole - explained, SINGULAR * whole)
    spare = count - df
    deviance = spare * np.log(left) + np.log(spectra).sum(axis=1) + np.linalg.slogdet(information)[1]
    misfit = deviance - deviance.min(axis=1, keepdims=True)
    evidence = (np.log(whole / left) + misfit / spare).min(axis=1)
    return np.asarray(special.fdtrc(df, spare, np.expm1(evidence) * spare / df))
