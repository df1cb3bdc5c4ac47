"""regreport inside someone else's process or pipeline."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import sales_table
from threadpoolctl import threadpool_info, threadpool_limits

from regreport import evaluate  # which loads every BLAS, before any is counted
from regreport.stats.blas import one_blas_thread

COMMAND = [sys.executable, "-m", "regreport"]


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def in_another_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


@pytest.fixture
def two_blas_threads():
    """Set by a thread that then ends, since threadpoolctl lets no other thread change a living thread's limit."""
    limits = in_another_thread(threadpool_limits, 2, "blas")
    yield blas_threads()
    in_another_thread(limits.restore_original_limits)


def test_threads_give_the_same_result_and_leave_blas_as_it_was(two_blas_threads):
    def run(_):
        return evaluate(sales_table(), segments="region", date="2025-01-31").to_dict()

    alone = run(0)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, range(3))) == [alone] * 3
    assert blas_threads() == two_blas_threads


def test_a_call_that_ends_first_does_not_lift_the_limit_of_another(two_blas_threads):
    entered, first_ended, seen = threading.Event(), threading.Event(), []

    def second():
        with one_blas_thread():
            entered.set()
            first_ended.wait()
            seen.append(blas_threads())

    thread = threading.Thread(target=second)
    with one_blas_thread():
        thread.start()
        entered.wait(0.2)  # its chance to overlap
    first_ended.set()
    thread.join()
    assert (seen, blas_threads()) == ([{1}], two_blas_threads)


def test_a_drawn_report_pickles():
    report = evaluate(sales_table(30))
    undrawn = pickle.dumps(report)
    page = report.to_html()
    assert pickle.loads(pickle.dumps(report)).to_html() == pickle.loads(undrawn).to_html() == page


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["--help"], 0), (["rnu"], 2), (["run", "absent.csv"], 2), (["run", "sales.csv", "-o", "a.json"], 0)],
)
def test_a_closed_pipe_changes_no_exit_code(sales, arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *arguments], cwd=sales.parent, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == code


@pytest.mark.parametrize("arguments", [["--version"], ["run", "sales.csv", "-o", "a.json", "--require", "mae<1"]])
def test_an_output_that_cannot_be_written_is_an_error(sales, arguments):
    with sales.open("rb") as read_only:
        done = subprocess.run([*COMMAND, *arguments], cwd=sales.parent, stdout=read_only, stderr=subprocess.PIPE)
    assert done.returncode == 2 and done.stderr.startswith(b"Error: Cannot write to standard output")
    assert done.stderr.count(b"\n") == 1


def test_sigterm_during_a_write_leaves_whole_files_and_no_draft(tmp_path):
    script = """
import os, pathlib, signal
from regreport.render import outputs
os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)
outputs.write_all({pathlib.Path("a"): b"1", pathlib.Path("b"): b"2"}, [])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGTERM, b"")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "1", "b": "2"}


def test_an_empty_source_date_epoch_means_none(sales):
    environment = os.environ | {"SOURCE_DATE_EPOCH": ""}
    done = subprocess.run(
        [*COMMAND, "run", sales, "-o", "r.json"], cwd=sales.parent, env=environment, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
