"""One model's part of the result."""

from collections import Counter
from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.checks import outcome
from regreport.checks.case import Case, pattern_limit
from regreport.checks.describe import put_in_words
from regreport.checks.diagnose import diagnose, findings_of
from regreport.checks.mean import segments
from regreport.checks.result import Trial
from regreport.compute import scope, scoring
from regreport.compute.descriptive.classical import classical_tests
from regreport.compute.descriptive.control_chart import control_chart
from regreport.compute.descriptive.distribution import describe_distribution
from regreport.compute.descriptive.field import with_field_exhibits
from regreport.compute.descriptive.misses import largest_misses
from regreport.compute.descriptive.profiles import make_profiles
from regreport.compute.descriptive.ranges import error_ranges
from regreport.domains import level_ratios as field_levels
from regreport.domains import metric_set as fields
from regreport.metrics import catalogue, quantile
from regreport.metrics.cautions import find_misleading
from regreport.metrics.model_rows import Sample
from regreport.schema.checks import PATTERNS, Check, Metric
from regreport.schema.predictions import Floats
from regreport.schema.results import Caution, ClassicalTest, ControlChart, Level, Model
from regreport.stats import parallel
from regreport.wording import cautions, classical, verdict
from regreport.wording import notes as exhibits
from regreport.wording.context import Context

WITHOUT_GROSS = ("mae", "rmse", "r2", "bias")


def analyse(case: Case, divisor: Floats | float, by_level: set[str], unpredicted: float) -> Model:
    """`divisor` is the scale that all models share; `by_level` names metrics that a rule needs for each level.

    `unpredicted` is the share of the rows that were lost for want of a prediction.
    """
    settings, forecast = case.settings, case.forecast
    sample = scoring.sample_of_all(case.data, forecast, case.everyone, settings, divisor)
    names = catalogue.applicable(forecast, settings, sample.yardstick)
    textbook = parallel.meanwhile(lambda: classical_tests(case) if forecast.point != "none" else {}, len(case.data))
    (metrics,) = scoring.score(sample, names, settings)
    case = replace(case, mean_error=metrics.get("bias"))
    trials = diagnose(case)
    tests = textbook()
    context = replace(_context(case, tests), metrics=metrics, noise=_noise(case), noun=scope.row_noun(case.data))
    context = replace(context, has_patterns=any(trial.leads and trial.kind in PATTERNS for trial in trials))
    context = replace(context, all_rows=case.data.whole.rows if case.data.whole else None)
    checks = [put_in_words(privacy.redact_finding(found, settings), context) for found in findings_of(case, trials)]
    doubts = outcome.doubts(checks, forecast, unpredicted, settings)
    result = outcome.outcome_of(checks, doubts)
    tables, charts = _segments(case, sample, trials, scoring.per_level(names, by_level))
    model = Model(
        forecast.point,
        verdict.of_model(checks, result, doubts, len(case.data)),
        metrics,
        checks,
        dict(Counter(check.status for check in checks)),
        sum(check.is_finding for check in checks),
        tests=classical.explained(tests, checks, forecast.name, list(case.data.features)),
        segments=tables,
        level_counts={name: len(table) for name, table in tables.items()},
        control_charts=charts,
        samples=scoring.samples(case.split, forecast.name, names, metrics, settings) if case.split else [],
        quantiles=quantile.quantile_scores(sample),
        intervals=quantile.interval_scores(sample),
        outcome=result,
    )
    if forecast.point != "none":
        model = _with_point_details(replace(model, scale=context.scale), case, sample)
        model = with_field_exhibits(model, case, sample)
    return privacy.redact_model(model, settings)


def _context(case: Case, tests: dict[str, ClassicalTest]) -> Context:
    scale = exhibits.error_scale(case.scale.kind, case.scale.floor, case.settings)
    positive = bool(case.data.actual.min() > 0)
    aside = case.kept.weight == 0
    gross, cover = int((aside & case.gross).sum()), int((aside & ~case.gross).sum())
    name, breusch_pagan = case.forecast.name, tests.get("breusch_pagan")
    rows, grows = len(case.data), bool(np.ptp(case.growth))
    return Context(name, case.settings, rows, gross, scale, positive, breusch_pagan, cover_rows=cover, grows=grows)


def _noise(case: Case) -> float | None:
    """The errors' standard deviation over the mean actual, where patterns are judged by their share of the latter."""
    if case.flat or pattern_limit(case) >= case.settings.thresholds.pattern_share:
        return None
    return float(case.variance**0.5 / case.level)


def _segments(
    case: Case, sample: Sample, trials: list[Trial], names: list[str]
) -> tuple[dict[str, list[Level]], dict[str, ControlChart]]:
    """Each segment's table and chart, with the levels marked as its check marked them."""
    checked = {trial.column: trial for trial in trials if trial.kind == "segment" and trial.status != "skipped"}
    levels = parallel.each(
        lambda c: scoring.segment_levels(sample, case.data, c.name, names, case.settings), case.segments, len(case.data)
    )
    tables, charts = {}, {}
    for column, table in zip(case.segments, levels, strict=True):
        if trial := checked.get(column):
            alpha = case.settings.thresholds.alpha / trial.penalty
            standings = field_levels.stand(case, column) or segments.stand(case, column, alpha)
            if isinstance(standings, segments.Standings):
                charts[column.name] = control_chart(case, column, standings, real=trial.is_real)
            marks = zip(
                table, standings.contrasts.judged.tolist(), (standings.flagged & trial.is_real).tolist(), strict=True
            )
            table = [replace(level, judged=judged, flagged=flagged) for level, judged, flagged in marks]
        tables[column.name] = table
    if case.data.folds:  # no check runs on them, so they cost the others no power
        fold = str(case.settings.fold)
        tables.setdefault(fold, scoring.segment_levels(sample, case.data, fold, names, case.settings))
    return tables, charts


def _with_point_details(model: Model, case: Case, sample: Sample) -> Model:
    settings = case.settings
    without_gross = {}
    if case.kept.rows[0] < len(case.data):
        clean = replace(sample, groups=case.everyone.weighted(~case.gross))
        (without_gross,) = scoring.score(clean, WITHOUT_GROSS, settings)
    return replace(
        model,
        metrics=model.metrics | {"bias": _with_direction(model.metrics["bias"], case.round_off)},
        cautions=[] if case.exact.all() else _cautions(case, sample, model.metrics, model.checks),
        ranges=error_ranges(case),
        profiles=make_profiles(case, model.checks),
        distribution=describe_distribution(case),
        largest_misses=largest_misses(case),
        gross_rows=int(np.count_nonzero(case.gross)),
        without_gross=without_gross,
    )


def _with_direction(bias: Metric, round_off: float) -> Metric:
    if not bias.value or abs(bias.value) <= round_off:
        return bias
    within_noise = bias.low is not None and bias.high is not None and bias.low <= 0 <= bias.high
    return replace(bias, note=exhibits.on_bias(bias.value, within_noise=within_noise))


def _cautions(case: Case, sample: Sample, metrics: dict[str, Metric], checks: list[Check]) -> list[Caution]:
    settings = case.settings
    levels = {name: labels.codes for name, labels in case.data.segments.items()}
    if case.data.clusters is not None:
        levels[scope.cluster_name(settings)] = case.data.clusters
    curved = any((c.kind, c.on, c.status) == ("curvature", case.forecast.name, "problem") for c in checks)
    least, of_means = privacy.least_rows(settings), "mae" in fields.misleading(settings)
    found = find_misleading(sample, metrics, levels, curved=curved, least=least, of_means=of_means)
    if case.data.backtest:  # its pages give no R², whose yardstick is the pooled mean
        found = [item for item in found if item.metric != "r2"]
    rows, noun = len(case.data), scope.row_noun(case.data)
    return [cautions.caution(item, metrics, rows, noun) for item in privacy.redact_misleading(found, settings)]
