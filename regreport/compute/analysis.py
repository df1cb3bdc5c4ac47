"""One model's part of the result."""

from collections import Counter
from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.checks import outcome
from regreport.checks.case import Case, pattern_limit
from regreport.checks.describe import put_in_words
from regreport.checks.diagnose import diagnose, findings_of
from regreport.checks.mean.remedies import try_remedies
from regreport.checks.mean.segments import LevelGaps
from regreport.checks.result import CheckResult
from regreport.compute import scope, scoring
from regreport.compute.descriptive.classical import start_classical_tests
from regreport.compute.descriptive.control_chart import control_chart
from regreport.compute.descriptive.distribution import describe_distribution
from regreport.compute.descriptive.misses import largest_misses
from regreport.compute.descriptive.profiles import make_profiles
from regreport.compute.descriptive.ranges import error_ranges
from regreport.compute.plan import ReviewPlan
from regreport.metrics import quantile
from regreport.metrics.cautions import find_misleading
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.schema.checks import Check, Metric
from regreport.schema.findings import Remedies
from regreport.schema.predictions import Labels
from regreport.schema.results import Caution, ClassicalTest, ControlChart, Level, Model
from regreport.stats import parallel
from regreport.wording import cautions, classical, notes, verdict
from regreport.wording.aims import aim_of
from regreport.wording.context import Context

WITHOUT_GROSS = ("mae", "rmse", "r2", "bias")


def analyse(
    case: Case, plan: ReviewPlan, compared: ComparedRows, by_level: set[str], periods: Labels | None, unpredicted: float
) -> Model:
    """`by_level` names metrics that a rule needs for each level.

    `unpredicted` is the share of the rows that were lost for want of a prediction.
    """
    settings, forecast = case.settings, case.forecast
    rows = scoring.rows_of_all(compared, forecast, case.everyone)
    definitions = plan.criteria.metrics.of_model(forecast)
    textbook = start_classical_tests(case)
    (metrics,) = scoring.score(rows, definitions)
    case = replace(case, mean_error=metrics.get("bias"))
    results = diagnose(case, plan.checks)
    for domain in plan.domains:
        results = domain.revise(results, case, plan.checks)
    tests = textbook()
    context = _context(case, plan, metrics, results, tests)
    findings = [privacy.redact_finding(finding, settings) for finding in findings_of(case, results)]
    checks = [put_in_words(finding, plan.checks[finding.kind], context) for finding in findings]
    needed = outcome.needed_for_clear(plan.checks, forecast.name, forecast.point)
    doubts = outcome.doubts(checks, needed, unpredicted, settings)
    overall = outcome.outcome_of(checks, doubts)
    assurances = (needed[c.kind, c.on].assurance for c in checks if (c.kind, c.on) in needed)
    tables, charts = _segments(case, rows, results, scoring.per_level(definitions, by_level))
    of_residuals = [check for check in checks if not case.slopes or plan.checks[check.kind].family != "mean"]
    model = Model(
        forecast.point,
        verdict.of_model(checks, overall, doubts, len(case.data), next(filter(None, assurances), None), context.loss),
        metrics,
        checks,
        dict(Counter(check.status for check in checks)),
        sum(check.is_finding for check in checks),
        tests=classical.explained(tests, of_residuals, forecast.name, list(case.data.features)),
        segments=tables,
        level_counts={name: len(table) for name, table in tables.items()},
        control_charts=charts,
        samples=scoring.samples(case.split, forecast.name, metrics, plan.criteria) if case.split else [],
        quantiles=quantile.quantile_scores(rows),
        intervals=quantile.interval_scores(rows),
        outcome=overall,
        periods=scoring.by_period(rows, periods, scoring.per_level(definitions, set())) if periods else [],
    )
    if (
        overall == "unproven"
        and not doubts.unpredicted
        and "unexamined" not in doubts.kinds
        and not case.data.full_data
    ):
        model = replace(model, rows_to_settle=outcome.rows_to_settle(results, needed, len(case.data)))
    if forecast.point != "none":
        if settings.loss or case.slopes:
            declared = compared.loss if settings.loss else None
            model = replace(model, aim=aim_of(plan.criteria.checked_loss_for(forecast), declared))
        model = _with_point_details(replace(model, scale=context.scale), case, rows)
        for domain in plan.domains:
            model = domain.extend_model(model, case, rows)
    return privacy.redact_model(model, settings)


def _context(
    case: Case,
    plan: ReviewPlan,
    metrics: dict[str, Metric],
    results: list[CheckResult],
    tests: dict[str, ClassicalTest],
) -> Context:
    aside = case.kept.weight == 0
    to_mend = any(result.is_primary and result.kind in ("curvature", "pocket", "headroom") for result in results)
    return Context(
        model=case.forecast.name,
        settings=case.settings,
        rows=len(case.data),
        gross_rows=int((aside & case.gross).sum()),
        scale=notes.error_scale(case.scale.kind, case.scale.floor, case.settings),
        positive=bool(case.data.actual.min() > 0),
        descriptions=plan.criteria.metrics,
        breusch_pagan=tests.get("breusch_pagan"),
        metrics=metrics,
        noise=_noise(case),
        cover_rows=int((aside & ~case.gross).sum()),
        grows=bool(np.ptp(case.growth)),
        has_patterns=any(result.is_primary and result.definition.is_pattern for result in results),
        noun=scope.row_noun(case.data),
        all_rows=case.data.full_data.rows if case.data.full_data else None,
        cites_gains=plan.criteria.loss_rule is None or case.settings.loss is not None,
        checked_metric=case.loss.metric.name,
        by_slope=case.slopes is not None,
        level=case.loss.shape.level,
        remedies=try_remedies(case) if to_mend else Remedies(),
        remarks=tuple(domain.remark for domain in plan.domains),
    )


def _noise(case: Case) -> float | None:
    """The errors' standard deviation over the mean actual, where patterns are judged by their share of the latter."""
    if case.flat or pattern_limit(case) >= case.settings.thresholds.pattern_share:
        return None
    return float(case.variance**0.5 / case.mean_actual)


def _segments(
    case: Case, rows: ModelRows, results: list[CheckResult], metrics: list[MetricDefinition]
) -> tuple[dict[str, list[Level]], dict[str, ControlChart]]:
    """Each segment's table and chart, with the levels marked as its check marked them."""
    names = [column.name for column in case.segments]
    if case.data.folds and case.settings.fold not in names:  # no check runs on them, so they cost the others no power
        names.append(str(case.settings.fold))
    levels = parallel.each(
        lambda name: scoring.segment_levels(rows, name, metrics, case.criteria), names, len(case.data)
    )
    tables, charts = dict(zip(names, levels, strict=True)), {}
    checked = {result.column: result for result in results if result.status != "skipped" and result.measured.marks}
    for column in case.segments:
        if (result := checked.get(column)) and (marks := result.measured.marks):
            if isinstance(marks, LevelGaps) and not case.slopes:  # slopes have no unit to draw them in
                charts[column.name] = control_chart(case, column, marks, real=result.is_real)
            marked = zip(
                tables[column.name], marks.judged.tolist(), (marks.flagged & result.is_real).tolist(), strict=True
            )
            tables[column.name] = [replace(level, judged=judged, flagged=flagged) for level, judged, flagged in marked]
    return tables, charts


def _with_point_details(model: Model, case: Case, rows: ModelRows) -> Model:
    without_gross = {}
    if case.kept.rows[0] < len(case.data):
        clean = replace(rows, groups=case.everyone.weighted(~case.gross))
        (without_gross,) = scoring.score(clean, [case.criteria.metrics[name] for name in WITHOUT_GROSS])
    ranges = parallel.meanwhile(lambda: error_ranges(case), len(case.data))
    distribution = parallel.meanwhile(lambda: describe_distribution(case), len(case.data))
    return replace(
        model,
        metrics=model.metrics | {"bias": _with_direction(model.metrics["bias"], case.round_off)},
        cautions=[] if case.exact.all() else _cautions(case, rows, model.metrics, model.checks),
        profiles=make_profiles(case, model.checks),
        ranges=ranges(),
        distribution=distribution(),
        largest_misses=largest_misses(case),
        gross_rows=int(np.count_nonzero(case.gross)),
        without_gross=without_gross,
        totals=rows.totals()[0] if case.criteria.with_totals else None,
    )


def _with_direction(bias: Metric, round_off: float) -> Metric:
    if not bias.value or abs(bias.value) <= round_off:
        return bias
    within_noise = bias.low is not None and bias.high is not None and bias.low <= 0 <= bias.high
    return replace(bias, note=notes.on_bias(bias.value, within_noise=within_noise))


def _cautions(case: Case, rows: ModelRows, metrics: dict[str, Metric], checks: list[Check]) -> list[Caution]:
    settings = case.settings
    levels = {name: labels.codes for name, labels in case.data.segments.items()}
    if case.data.clusters is not None:
        levels[settings.cluster_name] = case.data.clusters
    curved = any((c.kind, c.on, c.status) == ("curvature", case.forecast.name, "problem") for c in checks)
    least = privacy.least_rows(settings)
    found = find_misleading(
        rows, metrics, levels, curved=curved and not case.slopes, of_means=not case.slopes, least=least
    )
    count, noun = len(case.data), scope.row_noun(case.data)
    return [cautions.caution(item, metrics, count, noun) for item in privacy.redact_misleading(found, settings)]
