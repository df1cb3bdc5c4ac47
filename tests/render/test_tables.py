"""A report's data frames."""

from dataclasses import replace

import pytest
from helpers import sales_table

import regreport
from regreport.render import frames
from regreport.schema.checks import Check, CheckRef


@pytest.fixture(scope="module")
def table():
    return sales_table().assign(rival=lambda t: t.predicted * 1.2)


@pytest.fixture(scope="module")
def report(table):
    return regreport.evaluate(table, predicted=["predicted", "rival"], segments="region")


def test_segments_and_comparisons_hold_the_numbers(table, report):
    errors = table[["predicted", "rival"]].sub(table.actual, axis=0).abs()
    levels = report.segments.query("model == 'rival'").set_index("level")
    assert levels.mae.to_dict() == pytest.approx(errors.rival.groupby(table.region).mean().to_dict())
    assert levels.rows.to_dict() == table.region.value_counts().to_dict()
    assert (levels.mae_low < levels.mae).all() and (levels.mae < levels.mae_high).all()
    (row,) = report.comparisons.query("metric == 'mae'").itertuples()
    assert row.difference == pytest.approx(errors[row.a].mean() - errors[row.b].mean())


def test_findings_are_problems_and_then_cautions_without_echoes(report):
    checks = [
        Check("funnel", "rival", "caution", ""),
        Check("segment", "region", "problem", ""),
        Check("bias", None, "problem", "", echo_of=CheckRef("segment", "region")),
        Check("slope", "rival", "minor", ""),
    ]
    result = replace(report.result, models={"rival": replace(report.result.models["rival"], checks=checks)})
    assert list(frames.findings(result).kind) == ["segment", "funnel"]
    assert report.outcome == report.to_dict()["outcome"]


@pytest.mark.parametrize("name", ["findings", "segments", "comparisons"])
def test_an_empty_frame_has_the_same_columns_and_types(report, name):
    empty, full = getattr(regreport.evaluate(actual=[1, 2, 3], predicted=[2, 2, 4]), name), getattr(report, name)
    assert empty.empty and not full.empty
    assert list(empty.dtypes.items()) == list(full.dtypes.items())
