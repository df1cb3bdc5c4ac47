import os

import numpy as np
import pytest
from click.testing import CliRunner
from helpers import sales_table
from hypothesis import HealthCheck, settings

from regreport.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a test that is skipped has failed."""
    report = yield
    if report.skipped and os.environ.get("REGREPORT_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **options):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture
def sales(tmp_path):
    path = tmp_path / "sales.csv"
    sales_table().to_csv(path, index=False)
    return path
