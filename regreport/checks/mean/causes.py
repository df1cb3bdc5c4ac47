"""Which findings in the mean explain which others, and what correcting each would gain."""

from dataclasses import replace

import numpy as np

from regreport.checks.attribution import Folded, fold
from regreport.checks.case import Case
from regreport.checks.examined import Column
from regreport.checks.mean import corrections
from regreport.checks.result import Trial
from regreport.schema.findings import Bias
from regreport.schema.predictions import Floats
from regreport.stats.quantiles import median

CORRECTABLE = ("slope", "curvature", "segment", "drift")
LOCAL_BIAS = 1 / 3  # a pattern is the cause of a bias if the typical row has less than this share of that bias


def fold_columns(case: Case, trials: list[Trial], pocket: Trial | None = None) -> Folded:
    """A bias is corrected first, since predictions that are all 10% too low also show as a slope."""
    first = [trial for trial in trials if trial.kind == "bias" and trial.is_large and case.forecast.point == "mean"]
    others = [trial for trial in trials if trial.kind != "bias"]
    can_lead = {trial.ref for trial in others if trial.kind in CORRECTABLE}
    folded = fold(case, others, _correct, first + ([pocket] if pocket else []), can_lead)
    return Folded([trial for trial in trials if trial.kind == "bias"] + folded.trials, folded.remainder)


def add_pocket(case: Case, trials: list[Trial], folded: Folded, pocket: Trial) -> Folded:
    """A pocket leads if it explains more than any single column, whose patterns may then be its shadows."""
    if not pocket.is_large:
        return Folded([*folded.trials, pocket], folded.remainder)
    fitted = _pattern(case, pocket)
    share = float((case.kept.weight * fitted) @ fitted) / case.signal.reference
    if all(share > trial.share for trial in folded.trials if trial.leads and trial.kind in CORRECTABLE):
        pocket = replace(pocket, share=max(share, pocket.share))
        folded = fold_columns(case, trials, pocket)
    else:  # it gains only what the single columns leave
        pocket = replace(pocket, gain=gain_of(folded.remainder, pocket, with_bias=False), remaining=0.0)
    # A pocket is often the end of a smooth interaction, so its whole grid is taken out.
    left, grid = folded.remainder, pocket.measured.regions[0].codes
    assert grid is not None
    return Folded([*folded.trials, pocket], left.corrected(corrections.by_codes(left, grid), []))


def settle(case: Case, trials: list[Trial]) -> list[Trial]:
    """The trials, the largest share of the squared error first, each finding with its gain."""
    bias = next(trial for trial in trials if trial.kind == "bias")
    if case.forecast.point != "mean":
        return trials
    bias_share = bias.share if bias.is_real else 0.0
    patterns = [replace(trial, share=trial.share * (1 - bias_share)) for trial in trials if trial is not bias]
    patterns.sort(key=lambda trial: -trial.share)
    leads = [trial for trial in patterns if trial.leads and trial.kind in (*CORRECTABLE, "pocket")]
    cause = next(
        (lead for lead in leads if bias.is_large and lead.gain is None and _is_the_cause(case, lead, bias)), None
    )
    if cause:
        bias = bias.echoing(cause)
    settled = []
    for trial in (bias, *patterns):
        if trial is bias and bias.leads:
            trial = _with_correction(case, bias)
        elif trial is cause:
            trial = replace(trial, gain=gain_of(case, trial, with_bias=True), share=trial.share + bias_share)
        elif trial.gain is None and any(trial is lead for lead in leads):
            trial = replace(trial, gain=gain_of(case, trial, with_bias=False))
        elif trial.echo_of == bias.ref:
            trial = trial.echoing(bias)
        settled.append(trial)
    return sorted(settled, key=lambda trial: -round(trial.share, 9))


def _with_correction(case: Case, bias: Trial) -> Trial:
    detail = bias.measured.detail
    assert isinstance(detail, Bias)
    if not (found := corrections.of_the_bias(case)):
        return bias
    correction, gain = found
    return replace(bias, gain=gain, evidence=replace(bias.measured, detail=replace(detail, correction=correction)))


def _correct(case: Case, lead: Trial, columns: list[Column]) -> Case:
    return case.corrected(_pattern(case, lead), columns)


def _pattern(case: Case, lead: Trial) -> Floats:
    if lead.kind == "bias":
        return corrections.overall(case)
    if lead.column is None:
        return corrections.by_codes(case, corrections.codes_of(lead.measured.regions))
    return corrections.along(case, lead.column)


def _is_the_cause(case: Case, lead: Trial, bias: Trial) -> bool:
    """Of a bias that the typical row is spared, or that small predictions have and the total does not."""
    detail, size = bias.measured.detail, case.signal.mean
    assert isinstance(detail, Bias)
    if lead.column is case.prediction and not detail.in_total:
        return True
    if not detail.in_rows:  # what every row would need, on the error scale, to make up the total's bias
        size = np.average(case.scaled, weights=case.kept.weight * case.scale.divisor)
    typical = median(case.signal.mean + _pattern(case, lead), case.kept.weight)
    return bool(np.abs(typical) < LOCAL_BIAS * abs(size))


def gain_of(case: Case, lead: Trial, *, with_bias: bool) -> float:
    if lead.column is not None:
        return corrections.gain_along(case, lead.column, straight=lead.kind == "slope", with_bias=with_bias)
    regions = lead.measured.regions
    codes = corrections.codes_of(regions)
    # Only the pocket is corrected. A few large rows outside it would otherwise lend it their own gain.
    groups = case.kept.by(codes, len(regions) + 1).weighted(codes > 0)
    return corrections.gain_in(case, groups, [None], with_bias=with_bias)
