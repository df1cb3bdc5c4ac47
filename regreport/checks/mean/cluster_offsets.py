"""`cluster`: does each cluster's error have a lasting offset?"""

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.examined import Grouped
from regreport.checks.skips import FEW_UNITS
from regreport.schema.findings import Skip
from regreport.stats.contrasts import contrast_levels, likeness_within
from regreport.stats.units import INDEPENDENT


def measure(case: Case, column: Grouped, alpha: float) -> Evidence | Skip:
    """The effect is the intraclass correlation. It is at most a caution, since a new cluster's offset is unknown."""
    if case.flat:
        return case.flat
    groups, limit = column.groups, case.settings.thresholds.autocorrelation
    if score := likeness_within(groups.under(INDEPENDENT), case.signal.values):
        share, upper = (min(squares / case.signal.reference, 1) for squares in (score.explained, score.upper))
        return Evidence(score.p, share, share / limit, upper, upper / limit, share, harmless=True)
    # A few large clusters, or a few that outweigh the others, are compared one by one.
    found = contrast_levels(groups.sums(case.signal.values))
    if not found.judged.any():
        return Skip(FEW_UNITS)
    share = min(found.explained / case.signal.reference, 1)
    return Evidence(found.overall_p(), share, share / limit, share=share, harmless=True)
