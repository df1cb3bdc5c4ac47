"""Dask's workers give what one machine gives."""

import json
import os

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import regreport
from regreport.audit.verify.differences import in_results

ROWS = 12_000
OPTIONS = {"segments": "region", "scale": "absolute", "memory_rows": 10_000, "date": "2026-01-01"}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(3)
    predicted = rng.uniform(50, 150, ROWS)
    region = rng.choice(["north", "south"], ROWS)
    return pd.DataFrame({"actual": predicted + rng.normal(size=ROWS), "predicted": predicted, "region": region})


@pytest.fixture(scope="module")
def parquet(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("dask") / "data.parquet"
    table.to_parquet(path, row_group_size=4000)
    return path


@pytest.fixture(scope="module")
def here(parquet):
    return regreport.evaluate(parquet, **OPTIONS).to_dict()


@pytest.fixture(scope="module")
def cluster():
    where = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **where) as started:
        yield started


def test_a_worker_dies_midway(table, here, cluster, tmp_path):
    def dying(partition, partition_info=None):
        """The third pass over the middle partition ends its worker's process."""
        if partition_info["number"] == 2:
            with (tmp_path / "visits").open("a") as visits:
                visits.write("x")
            if (tmp_path / "visits").read_text() == "xxx":
                os._exit(1)
        return partition

    frame = dd.from_pandas(table, npartitions=5)
    with Client(cluster):
        result = regreport.evaluate(frame.map_partitions(dying, meta=frame), **OPTIONS).to_dict()
    assert len((tmp_path / "visits").read_text()) > 5  # once more than there are passes
    assert in_results(here | {"provenance": None}, result | {"provenance": None}) == []
    mae = regreport.evaluate(table).to_dict()["models"]["predicted"]["metrics"]["mae"]
    assert in_results(mae, result["models"]["predicted"]["metrics"]["mae"]) == []


def test_the_command_uses_the_scheduler_that_it_is_given(cli, parquet, here, cluster, tmp_path):
    options = ["--segment", "region", "--scale", "absolute", "--memory-rows", "10000", "--date", "2026-01-01"]
    before = cluster.scheduler.n_tasks
    done = cli("run", str(parquet), *options, "--scheduler", cluster.scheduler_address, "-o", str(tmp_path / "r.json"))
    assert done.exit_code == 0, done.output
    assert cluster.scheduler.n_tasks > before and json.loads((tmp_path / "r.json").read_text()) == here


def test_a_split_with_exposure_logarithms_and_insurance_is_as_on_one_machine(table, cluster, tmp_path):
    logs = np.log(table[["actual", "predicted"]])
    table = table.assign(**logs, rival=logs.predicted + 0.01, years=1 + table.index % 3)
    table["part"] = np.where(table.index < ROWS - 2500, "train", "test")
    table.to_parquet(tmp_path / "data.parquet")
    options = OPTIONS | {"predicted": ["predicted", "rival"], "exposure": "years", "log_target": "e"}
    options |= {"metric_sets": "insurance", "split": "part"}
    here = regreport.evaluate(tmp_path / "data.parquet", **options).to_dict()
    with Client(cluster):
        there = regreport.evaluate(dd.from_pandas(table, npartitions=3), **options).to_dict()
    assert here["provenance"]["values_sha256"] == there["provenance"]["values_sha256"]
    assert in_results(here | {"provenance": None}, there | {"provenance": None}) == []


def test_a_small_frame_is_collected_and_needs_no_client(table):
    report = regreport.evaluate(dd.from_pandas(table[:200], npartitions=3))
    assert (report.result.rows.used, report.result.scope.sampled_rows) == (200, None)
