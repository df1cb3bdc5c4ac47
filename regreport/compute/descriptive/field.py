"""What a metric set, --trim and --log-target add to a model's part of the result."""

from dataclasses import replace

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.compute import scoring
from regreport.domains import bands
from regreport.domains import log_target as logs
from regreport.domains import metric_set as fields
from regreport.metrics.cautions import mostly_zero
from regreport.metrics.model_rows import Sample, groups_over
from regreport.schema.checks import Metric
from regreport.schema.predictions import Predictions
from regreport.schema.results import Model, RatioBand
from regreport.settings.declared import LOG_BASES

MOST_BANDED_FEATURES = 24
ON_LOGS = ("mae", "rmse", "r2", "bias")


def with_field_exhibits(model: Model, case: Case, sample: Sample) -> Model:
    settings, least = case.settings, privacy.least_rows(case.settings)
    if fields.has_bands(settings, "value"):
        model = replace(model, value_bands=bands.value_bands(sample, least, settings.unit))
    if fields.has_bands(settings, "lift"):
        model = replace(model, lift=bands.lift(sample, least, settings.unit))
        if mostly_zero(case.data.actual):  # a policy has a claim or none, which no margin about its rate describes
            model = replace(model, ranges=[], distribution=None)
    if settings.log_target:
        (on_logs,) = scoring.score(logs.on_logs(sample, LOG_BASES[settings.log_target]), ON_LOGS, settings)
        model = replace(model, on_logs=on_logs)
    if case.untrimmed and privacy.may_show_untrimmed(len(case.untrimmed) - len(case.data), settings):
        model = replace(model, untrimmed=_untrimmed(case, case.untrimmed))
    (totals,) = bands.totals(sample, fields.leading(settings))
    return replace(model, totals=totals, feature_bands=_feature_bands(model, case, sample))


def _untrimmed(case: Case, data: Predictions) -> dict[str, Metric]:
    forecast = data.forecast(case.forecast.name)
    residual = data.actual - forecast.centre
    sample = scoring.sample_of(data, forecast, groups_over(data, [residual, abs(residual)]), case.settings)
    (metrics,) = scoring.score(sample, fields.METRIC_SETS["valuation"].headline, case.settings)
    return metrics


def _feature_bands(model: Model, case: Case, sample: Sample) -> dict[str, list[RatioBand]]:
    """The field's ratio along each feature, the most important first."""
    metric_set = fields.leading(case.settings)
    if metric_set is None or model.metrics[metric_set.ratio].value is None:
        return {}
    features = {column.name: column.bins for column in case.features if column.bins.count > 1}
    ranked = list(dict.fromkeys(check.on for check in model.checks if check.on in features))
    least = privacy.least_rows(case.settings)
    tables = {name: bands.along(sample, features[name], metric_set, least) for name in ranked[:MOST_BANDED_FEATURES]}
    return {name: table for name, table in tables.items() if table}
