"""Wall time and peak memory from a file to a report, through the command and through the library. Unix only.

python benchmarks/speed.py [CASE ...] [--repeats 3] [--rows N] [--peer "python other_tool.py {data} {output}"]

A peer is any command that makes a report from the same file; the two take turns.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Case:
    rows: int
    ending: str = "parquet"
    features: int = 8
    models: int = 1
    levels: int = 8
    form: str | None = None  # the function of `forms.py` that recasts the table
    options: str = "--all-features"
    output: str = "html"
    task: str = "run"  # or what is timed on its report, of LATER_COMMANDS; or one of LIBRARY_ONLY


FILE_ROWS = 10_000_000
COMMAND = [sys.executable, "-m", "regreport"]
LATER_COMMANDS = ("verify", "overview", "previous")
LIBRARY_ONLY = ("cv", "notebook")
COST = "--metric cost=3*max(residual,0)+max(-residual,0) --loss cost"
CLAIMS = "--all-features --exposure years --split sample --metric-set insurance"
SIZES = {
    "10k": Case(10_000, "csv"),
    "1m": Case(1_000_000, "csv"),
    "10m": Case(10_000_000),
    "30m": Case(30_000_000, features=2),
    "30m-claims": Case(30_000_000, features=2, form="claims", options=CLAIMS),
    "30m-logs": Case(30_000_000, features=2, form="logs", options="--all-features --log-target e"),
    "300m": Case(300_000_000, features=2),
}
CASES = SIZES | {
    "plain": Case(200_000),
    "screened": Case(200_000, options=""),
    "loss": Case(200_000, options=f"--all-features {COST}"),
    "sd": Case(200_000, form="with_sd", options="--all-features --sd sd"),
    "draws": Case(200_000, form="with_draws", options="--all-features --draws member_*"),
    "640-features": Case(50_000, features=640, form="correlated"),
    "10-models": Case(200_000, models=10),
    "64000-levels": Case(200_000, levels=64_000, options="--segment region"),
    "workbook": Case(50_000, "xlsx"),
    "json": Case(200_000, "json"),
    "currency": Case(200_000, "csv", form="currency"),
    "text-dates": Case(200_000, "csv", form="text_dates", options="--all-features --time day"),
    "clusters": Case(200_000, levels=20_000, options="--all-features --cluster region"),
    "long": Case(200_000, form="long", options="--model-column model --id id"),
    "join": Case(200_000, form="keyed", options="--all-features --join {folder}/other.parquet --on id"),
    "back-test": Case(200_000, form="back_test", options="--series series --time step --cutoff cutoff"),
    "quantiles": Case(200_000, form="quantiles", options="--all-features --quantile 0.1=low --quantile 0.9=high"),
    "coordinates": Case(200_000, options="--all-features --coordinates f0,f1"),
    "valuation": Case(200_000, options="--all-features --metric-set valuation"),
    "insurance": Case(200_000, form="claims", options=CLAIMS),
    "pdf": Case(200_000, output="pdf"),
    "word": Case(200_000, output="docx"),
    "excel": Case(200_000, output="xlsx"),
    **{task: Case(200_000, task=task) for task in LATER_COMMANDS + LIBRARY_ONLY},
}


def model_names(case):
    return ["predicted", *(f"rival{i}" for i in range(1, case.models))]


def write_data(case, path, seed=1):
    """A model with a missed curve, a level that is off and a funnel, so that the diagnosis has work to do."""
    import forms
    import numpy as np
    import pandas as pd

    if case.rows > FILE_ROWS:  # a folder of files
        path.mkdir()
        for part in range(case.rows // FILE_ROWS):
            write_data(replace(case, rows=FILE_ROWS), path / f"{part:03}.parquet", seed + part)
        return
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({f"f{i}": rng.standard_normal(case.rows).round(5) for i in range(case.features)})
    truth = 100 + sum(table[f"f{i}"] * 10 / (i + 1) for i in range(min(8, case.features)))
    for name, count in (("region", case.levels), ("channel", 3)):
        codes = rng.integers(0, count, case.rows)
        table[name] = pd.Categorical.from_codes(codes, [f"{name}{i}" for i in range(count)])
    faults = 0.7 * table[f"f{min(3, case.features - 1)}"] ** 2 + 2 * (table.region == "region1")
    table["actual"] = (truth + faults + (truth / 100) ** 3 * 2 * rng.standard_normal(case.rows)).round(5)
    for i, name in enumerate(model_names(case)):
        table[name] = (truth + 0.2 * i * rng.standard_normal(case.rows)).round(5)
    if case.form:
        table = getattr(forms, case.form)(table)
    if "--join" in case.options:  # the features come in a file of their own, in another order
        table.filter(regex=r"^(id|f\d+)$").sample(frac=1, random_state=seed).to_parquet(path.with_stem("other"))
        table = table.filter(regex=r"^(?!f\d+$)")
    if case.ending == "json":
        table.to_json(path, orient="records")
    else:
        getattr(table, "to_excel" if case.ending == "xlsx" else f"to_{case.ending}")(path, index=False)


def measure(command):
    """Seconds and peak MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {shlex.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def summary(runs):
    seconds, memory = zip(*runs, strict=True)
    return f"{statistics.median(seconds):7.2f} s {max(memory):7,.0f} MiB"


def library_seconds(arguments, task):
    """For the same file and options, in a program that has imported everything and made a report before."""
    import pandas as pd
    from sklearn.linear_model import LinearRegression

    import regreport
    from regreport import cli
    from regreport.settings import options
    from regreport.settings.declared import OPTIONS

    given = cli.run.make_context("run", list(map(str, arguments))).params
    keywords = options.as_options({name: given[name] for name in OPTIONS})
    data, (output,) = given["file"], given["output"]
    rows = range(200)
    warm_up = regreport.evaluate(actual=rows, predicted=[i + i % 3 for i in rows], features=[i % 7 for i in rows])
    warm_up.save(output.with_stem("warm-up"))
    start = time.perf_counter()
    if task == "verify":
        regreport.verify(output, data)
    elif task == "overview":
        regreport.overview([output]).save(output.with_stem("later"))
    elif task == "previous":
        regreport.evaluate(data, previous=output, **keywords).save(output.with_stem("later"))
    elif task == "cv":
        table = pd.read_parquet(data)
        regreport.evaluate(table.filter(regex="^f"), actual=table.actual, predicted=LinearRegression(), cv=5).to_html()
    elif task == "notebook":
        regreport.evaluate(data, **keywords)._repr_html_()
    else:
        regreport.evaluate(data, **keywords).save(output)
    return time.perf_counter() - start


def in_a_new_process(function, *arguments):
    """A child's peak memory starts from its parent's, so this process stays small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def time_case(case, folder, repeats, peer):
    data, output = folder / f"data.{case.ending}", folder / f"report.{case.output}"
    in_a_new_process(write_data, case, data)
    models = [f"--predicted={model}" for model in model_names(case)]
    arguments = [data, *models, *(word.format(folder=folder) for word in case.options.split()), "-o", output]
    if case.task in LIBRARY_ONLY:
        return f"{'':30}   library {in_a_new_process(library_seconds, arguments, case.task):6.2f} s"
    commands = [[*COMMAND, "run", *arguments]]
    if case.task in LATER_COMMANDS:
        measure(commands[0])
        later = {
            "verify": ["verify", output, "--data", data],
            "overview": ["overview", output, "-o", output.with_stem("later")],
            "previous": ["run", *arguments[:-1], output.with_stem("later"), "--previous", output],
        }
        commands = [[*COMMAND, *later[case.task]]]
    if peer and case.ending == "csv" and not case.form:
        commands.append(shlex.split(peer.format(data=data, output=output.with_stem("peer"))))
    turns = [[measure(command) for command in commands] for _ in range(repeats)]
    ours, *others = zip(*turns, strict=True)
    line = f"{summary(ours)} {output.stat().st_size / 1e6:5.2f} MB"
    if case.rows <= FILE_ROWS:
        line += f"   library {in_a_new_process(library_seconds, arguments, case.task):6.2f} s"
    return line + "".join(f"   peer {summary(runs)}" for runs in others)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; default: the features")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--rows", type=int, help="in place of each case's own")
    parser.add_argument("--peer")
    arguments = parser.parse_args()
    print(f"{'--help':14}{summary([measure([*COMMAND, '--help']) for _ in range(5)])}")
    for name in arguments.cases or [name for name in CASES if name not in SIZES]:
        case = replace(CASES[name], rows=arguments.rows or CASES[name].rows)
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name:14}{time_case(case, Path(folder), arguments.repeats, arguments.peer)}", flush=True)


if __name__ == "__main__":
    main()
