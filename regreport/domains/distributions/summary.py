"""A model's PIT histogram, and its errors by band of the stated spread."""

from itertools import pairwise

import numpy as np
from scipy import special

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.checks.spread.coverage import BAND_ROWS, BANDS, tested
from regreport.domains.distributions import wording
from regreport.domains.distributions.stated import Stated
from regreport.schema.calibration import Calibration, PitBar, SpreadBand
from regreport.schema.predictions import Floats
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.confidence import ALPHA
from regreport.stats.groups import Groups
from regreport.stats.pit import Pit
from regreport.wording.conditions import values_of

BARS = 10
CLEARLY = 0.01  # the level at which errors are taken to follow the stated spread


def summarise(case: Case, stated: Stated) -> Calibration:
    bands, trend = _bands(case, stated)
    lognormal = case.forecast.lognormal
    unit = None if lognormal else case.settings.unit
    on_bands = "" if np.ptp(stated.predictive.sd) else wording.SAME_SPREAD
    return Calibration(
        "draws" if stated.draws else "lognormal" if lognormal else "normal",
        stated.draws,
        stated.factor,
        stated.gain and privacy.rounded(stated.gain),
        _histogram(stated.predictive.pit, tested(case), min(BARS, (stated.draws or BARS) + 1)),
        bands,
        wording.on_bands(bands, trend, stated.draws, unit, lognormal=lognormal) if bands else on_bands,
    )


def _histogram(pit: Pit, groups: Groups, count: int) -> list[PitBar]:
    """The limits are the shares at which a binomial test would fail, for the trials that the rows are worth."""
    right, alpha, spans = 1 / count, ALPHA / count, list(pairwise(np.linspace(0, 1, count + 1).round(12).tolist()))
    shares, trials = np.array([groups.share(pit.between(*span), alpha) for span in spans])[:, :, 0].T
    # A bar that is nearly empty cannot show how alike its rows are, so none counts for more than the usual bar.
    trials = np.minimum(trials, 1 / np.mean(1 / trials))
    return [
        PitBar(*span, max(share, 0), 1 - _most_hits(1 - right, n, alpha / 2), _most_hits(right, n, alpha / 2))
        for span, share, n in zip(spans, shares.tolist(), trials.tolist(), strict=True)
    ]


def _most_hits(chance: float, trials: float, tail: float) -> float:
    """A binomial quantile as a share of the trials, which need not be a whole number."""
    hits = np.ceil(np.nan_to_num(special.bdtrik(1 - tail, trials, chance), nan=trials))
    return float(min(hits / trials, 1))


def _bands(case: Case, stated: Stated) -> tuple[list[SpreadBand], int]:
    """The bands, and the sign of the trend in the size of their errors, which is 0 unless it is clear."""
    bins, predictive, settings = stated.spread.bins, stated.predictive, case.settings
    spans = bins.bands(min(BANDS, bins.known // BAND_ROWS), least=MIN_LEVEL_ROWS)
    spans = privacy.publishable(spans, bins, case.everyone, privacy.least_rows(settings))
    if len(spans) < 2:
        return [], 0
    codes = bins.band_of_bin(spans)[bins.codes]
    groups = case.everyone.by(codes, len(spans))
    observed = groups.average(predictive.error**2).log_interval().root().metrics()
    implied = np.sqrt(groups.mean(predictive.implied_squares)).tolist()
    if settings.aggregate_only:
        observed, implied = list(map(privacy.rounded_metric, observed)), list(map(privacy.rounded, implied))
    labels = [values_of(bins.side(span), None if case.forecast.lognormal else settings.unit) for span in spans]
    bands = list(map(SpreadBand, labels, groups.rows.tolist(), implied, observed))
    return bands, _trend(np.abs(predictive.error), codes.astype(np.float64), case.everyone)


def _trend(sizes: Floats, places: Floats, groups: Groups) -> int:
    softened = sizes / (sizes + (np.median(sizes) or sizes.mean() or 1))  # bounded, so that no few rows decide
    covariance = groups.average((softened - groups.mean(softened)) * (places - groups.mean(places)))
    return int(np.sign(covariance.value[0])) if covariance.p_value()[0] < CLEARLY else 0
