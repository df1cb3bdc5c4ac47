"""What counts as a problem."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    """How real and how large a fault must be to count as a problem."""

    alpha: float = 0.025  # chance of any false finding among one model's checks
    pattern_share: float = 0.02  # of the squared error, for a pattern in the mean
    bias_share: float = 0.05  # of the mean actual, where no actual is negative
    stake_share: float = 0.005  # of the RMSE or of the total; a pattern with less of both at stake is minor
    spread_ratio: float = 1.5  # widest to narrowest
    split_ratio: float = 2.0  # the same between the levels of an unnamed column, which may then mark the training rows
    segment_gap: float = 0.25  # of the local spread
    autocorrelation: float = 0.2
    outlier_share: float = 0.1  # of the squared error
    overfit_ratio: float = 1.25  # held-out loss to training loss
    coverage_gap: float = 0.05
    crossing_share: float = 0.01  # of the rows
    headroom_gain: float = 0.02  # of the RMSE
    leakage_share: float = 0.02  # of the rows
    range_share: float = 0.01  # of the rows
    unpredicted_share: float = 0.05  # of the rows with an actual; with more, no requirement can be assessed
    overfit_gini: float = 0.2  # insurance: the fall in Gini from training to held-out rows
    expected_gap: float = 0.1  # insurance: a level's actual to expected, as a share of the typical one
    ratio_gap: float = 0.05  # valuation: a level's median ratio, likewise
    # Valuation: the ranges customary in IAAO ratio studies of homes.
    median_ratio_low: float = 0.9
    median_ratio_high: float = 1.1
    cod_low: float = 5.0
    cod_high: float = 15.0
    prd_low: float = 0.98
    prd_high: float = 1.03
    prb_low: float = -0.05
    prb_high: float = 0.05

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """By metric."""
        return {
            "median_ratio": (self.median_ratio_low, self.median_ratio_high),
            "cod": (self.cod_low, self.cod_high),
            "prd": (self.prd_low, self.prd_high),
            "prb": (self.prb_low, self.prb_high),
        }
