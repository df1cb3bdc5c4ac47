import base64
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, embedded, loaded, needs_pango, sales_table
from PIL import Image
from pypdf import PdfReader, PdfWriter

import regreport
from regreport.audit import provenance, seals
from regreport.read.totals import find
from regreport.render import page as pages
from regreport.render.templating import Templates
from regreport.schema import results

STORED = ROOT / "tests/stored"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    data = tmp_path_factory.mktemp("made") / "sales.csv"
    sales_table().to_csv(data, index=False)
    return data, regreport.evaluate(data, segments=["region"], time="day", require=["mae <= 10"]).to_html()


def verified(cli, tmp_path, page, *arguments):
    (tmp_path / "r.html").write_bytes(page.encode())
    return cli("verify", "r.html", *arguments)


def forged(page, change, figures=None):
    """A page rebuilt around an edited result, so that it agrees with itself."""
    result = embedded(page)
    change(result)
    return pages.render_page(
        results.from_json(json.dumps(result)), figures or dict(seals.IMAGE.findall(page)), Templates(None)
    )


def swapped_figures(page):
    figures = dict(seals.IMAGE.findall(page))
    return figures | {"qq": figures["histogram"], "histogram": figures["qq"]}


def test_an_untouched_report_verifies(cli, tmp_path, made):
    data, page = made
    for arguments in ([], ["--data", data]):
        result = verified(cli, tmp_path, page, *arguments)
        assert result.exit_code == 0 and "no signature" in result.stdout


def test_provenance_has_the_hash_and_no_path(made):
    data, page = made
    recorded = embedded(page)["provenance"]
    assert recorded["data_sha256"] == hashlib.sha256(data.read_bytes()).hexdigest()
    assert recorded["file"] == "sales.csv" and recorded["versions"]["numpy"] == np.__version__
    assert str(data.parent) not in page


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda page: page.replace("</h1>", ": every requirement is met</h1>"), "every requirement is met"),
        (lambda page: page.replace("\n", "\r\n"), "line endings"),
        (lambda page: re.sub("page=[0-9a-f]+ ", "", page, count=1), "does not match its seal"),
        (lambda page: seals.sealed_page(page + "<p>Approved</p>"), "Approved"),
        (lambda page: page.replace("</style>", ".finding { display: none }</style>", 1), "visible page was edited"),
        (lambda page: page + "<p>Approved</p>", "Approved"),
        (lambda page: page.replace(dict(seals.IMAGE.findall(page))["qq"], swapped_figures(page)["qq"]), "figure qq"),
        (lambda page: re.sub(r'<img data-figure="qq"[^>]*>', "", page), "figure qq"),
        (lambda page: page.replace('"used":240', '"used":241', 1), "embedded result was edited"),
        (lambda page: page.replace('"schema_version":3,', '"schema_version":3,,'), "cannot be read"),
        (lambda page: page[: len(page) // 2], "edited or removed"),
    ],
)
def test_edits_are_found_without_the_data(cli, tmp_path, made, edit, said):
    result = verified(cli, tmp_path, edit(made[1]))
    assert result.exit_code == 1 and said in result.stdout


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            lambda r: r["models"]["predicted"]["metrics"]["mae"].update(value=9.0),
            "number at models.predicted.metrics.mae.value",
        ),
        (lambda r: r["models"]["predicted"]["checks"][0].update(status="inconclusive"), "The status at"),
        (lambda r: r["requirements"][0].update(status="met"), "status at requirements[0]"),
        (None, "figure qq is not the one"),
    ],
)
def test_a_consistent_forgery_is_found_with_the_data(cli, tmp_path, made, change, said):
    data, page = made
    page = forged(page, change) if change else forged(page, len, swapped_figures(page))
    assert verified(cli, tmp_path, page).exit_code == 0
    result = verified(cli, tmp_path, page, "--data", data)
    assert result.exit_code == 1 and said in result.stdout


@pytest.mark.parametrize(("column", "said"), [("actual", "differ too"), ("area", "values used are the same")])
def test_changed_data(cli, tmp_path, made, column, said):
    table = sales_table()
    table.loc[7, column] += 1
    table.to_csv(tmp_path / "b.csv", index=False)
    result = verified(cli, tmp_path, made[1], "--data", "b.csv")
    assert result.exit_code == 1 and said in result.stdout


@pytest.fixture(params=["numpy", "regreport", "revision"])
def other_version(request, monkeypatch):
    """Makes the verifying installation another one."""
    if request.param == "revision":
        monkeypatch.setattr(provenance, "code_sha256", lambda: "0" * 64)
    else:
        versions = provenance.current_versions() | {request.param: "99.0"}
        monkeypatch.setattr(provenance, "current_versions", lambda: versions)


def test_another_version_may_word_and_judge_otherwise(cli, tmp_path, made, other_version):
    def as_that_version_had_it(result):
        model = result["models"]["predicted"]
        model["checks"][0].update(status="inconclusive", summary="In other words.")
        model["metrics"]["mae"]["high"] *= 1.01

    result = verified(cli, tmp_path, forged(made[1], as_that_version_had_it), "--data", made[0])
    assert result.exit_code == 3 and "DIFFERS" not in result.stdout
    for said in ("The status at", "Wording: 1 place", "Intervals and other numbers: 1 place"):
        assert f"difference of version: {said}" in result.stdout
    assert f"pip install ./clone-of-regreport-{regreport.__version__} numpy=={np.__version__} " in result.stdout


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda r: r["models"]["predicted"]["metrics"]["mae"].update(value=9.0), "metrics.mae.value"),
        (
            lambda r: r["models"]["predicted"]["segments"]["region"][0]["metrics"]["bias"].update(value=9.0),
            "bias.value",
        ),
        (lambda r: r["rows"].update(used=241), "rows.used"),
        (lambda r: r["provenance"].update(data_sha256="0" * 64), "The data file"),
    ],
)
@pytest.mark.parametrize("other_version", ["regreport"], indirect=True)
def test_another_version_finds_the_same_facts(cli, tmp_path, made, other_version, change, said):
    result = verified(cli, tmp_path, forged(made[1], change), "--data", made[0])
    assert result.exit_code == 1 and said in result.stdout


@pytest.mark.parametrize("other_version", ["regreport", "revision"], indirect=True)
def test_another_release_sees_an_edit_without_rendering(cli, tmp_path, made, other_version):
    assert verified(cli, tmp_path, made[1]).exit_code == 3
    edited = verified(cli, tmp_path, made[1].replace("</h1>", " (approved)</h1>"))
    assert edited.exit_code == 1 and "does not match its seal" in edited.stdout


def of_a_later_release(page, change):
    result = embedded(page)
    result["provenance"]["versions"].update({"regreport": "9.0", "numpy": "1; echo hello", "stranger": "1.0"})
    change(result)
    text = json.dumps(result).replace("<", "\\u003c")
    hashes = f"page={seals.BLANK} result={seals.of_parts(text, {})['result']}"
    return seals.sealed_page(
        f'<meta name="regreport-seals" content="{hashes}">'
        f'<script type="application/json" id="regreport-result">{text}</script>'
    )


@pytest.mark.parametrize(
    "change", [lambda r: r.update(schema_version=9), lambda r: r["provenance"]["settings"].update(novelty=True)]
)
def test_a_later_release_is_not_judged_and_its_install_command_is_safe(cli, tmp_path, made, change):
    result = verified(cli, tmp_path, of_a_later_release(made[1], change), "--data", made[0])
    assert result.exit_code == 3 and "matches its seal" in result.stdout and "recomputed" not in result.stdout
    command = result.stdout.splitlines()[-1]
    assert "./clone-of-regreport-9.0 scipy==" in command and "hello" not in command and "stranger" not in command


def test_a_stored_report_of_the_first_release(cli, tmp_path):
    found = regreport.verify(STORED / "report-1.html", STORED / "sales-1.csv")
    assert (found.exit_code, found.differs) == (3, []) and "./clone-of-regreport-0.1.0" in found.install
    assert any("point metrics were recomputed" in text for text in found.agrees)
    table = pd.read_csv(STORED / "sales-1.csv")
    assert regreport.verify(STORED / "report-1.html", table).exit_code == 3
    table.loc[0, "actual"] += 100
    assert regreport.verify(STORED / "report-1.html", table).exit_code == 1
    page = (STORED / "report-1.html").read_text(encoding="utf-8")
    assert verified(cli, tmp_path, page.replace('"used":150', '"used":151')).exit_code == 1


def repacked(page, repaint):
    """The figures as another zlib would have written them."""

    def raster(match):
        image, png = Image.open(io.BytesIO(base64.b64decode(match[1]))), io.BytesIO()
        if repaint:
            image.putpixel((0, 0), (1, 2, 3, 255))
        image.save(png, "PNG", compress_level=1)
        return b'png;base64,\n%s" id="image0123"' % base64.b64encode(png.getvalue())

    svgs = {key: base64.b64decode(svg) for key, svg in seals.IMAGE.findall(page)}
    return {key: pages.encode(re.sub(rb'png;base64,([^"]*)" id="\w+"', raster, svg)) for key, svg in svgs.items()}


@pytest.mark.parametrize(("repaint", "code"), [(False, 0), (True, 1)])
def test_figures_are_compared_by_their_pixels(cli, tmp_path, made, repaint, code):
    data, page = made
    figures = repacked(page, repaint)
    assert figures != dict(seals.IMAGE.findall(page))
    page = forged(page, lambda r: r["provenance"]["versions"].update(zlib="0.1"), figures)
    assert verified(cli, tmp_path, page, "--data", data).exit_code == code


def test_every_dependency_that_shapes_a_report_is_recorded():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    names = {re.match(r"[\w-]+", requirement)[0] for requirement in required}
    assert names - {"click", "threadpoolctl"} <= set(provenance.LIBRARIES)


@needs_pango
def test_a_pdf_carries_its_result_and_verifies(tmp_path):
    table, path = sales_table(30), tmp_path / "a.pdf"
    report = regreport.evaluate(table)
    report.save(path)
    assert json.loads(PdfReader(path).attachments["result.json"][0]) == report.to_dict()
    assert regreport.verify(path, table).ok
    writer = PdfWriter(clone_from=path)
    writer.remove_page(0)
    writer.write(tmp_path / "cut.pdf")
    assert "PDF does not match its seal" in regreport.verify(tmp_path / "cut.pdf").differs[0]
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(regreport.InputError, match="cannot be read as a PDF"):
        regreport.verify(path)


def test_a_path_in_the_report_is_not_opened(cli, tmp_path, made):
    data, page = made
    result = verified(cli, tmp_path, forged(page, lambda r: r["provenance"].update(file=str(data))))
    assert "recomputed" not in result.stdout and "Give --data" in result.stdout


def test_what_is_no_report_is_an_error(cli, tmp_path):
    assert verified(cli, tmp_path, "<p>hello</p>").exit_code == 2


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_frame_saved_to_a_file_verifies(cli, tmp_path, ending):
    table = sales_table().astype({"predicted": "float32", "day": "datetime64[ns]"})
    table = table.assign(flag=table.area > 99, floor=pd.Categorical(table.index % 3), w=table.area / 7)
    page = regreport.evaluate(table, all_features=True, time="day", weight="w", id="ref").to_html()
    getattr(table, f"to_{ending}")(tmp_path / f"saved.{ending}")
    result = verified(cli, tmp_path, page, "--data", f"saved.{ending}")
    assert result.exit_code == 0, result.stdout


def test_a_house_style_is_verified_with_its_templates(cli, sales, tmp_path):
    house = ROOT / "examples/house_style"
    cli("run", sales, "--templates", house)
    assert "Model validation" in (tmp_path / "sales.html").read_text(encoding="utf-8")
    without = cli("verify", "sales.html")
    assert without.exit_code == 3 and "--templates" in without.stdout
    assert cli("verify", "sales.html", "--templates", house, "--data", sales).exit_code == 0


def test_the_same_bytes_from_any_folder_locale_zone_and_thread_count(tmp_path):
    table, outputs = sales_table(60_000).replace({"Süd": "面积"}), []
    environments = [
        {
            "TZ": "Pacific/Kiritimati",
            "LC_ALL": "C",
            "PYTHONUTF8": "0",
            "PYTHONCOERCECLOCALE": "0",
            "OPENBLAS_NUM_THREADS": "1",
        },
        {"TZ": "America/Adak", "LC_ALL": "C.UTF-8", "OPENBLAS_NUM_THREADS": "2", "PYTHON_CPU_COUNT": "1"},
    ]
    for number, environment in enumerate(environments):
        folder = tmp_path / str(number)
        folder.mkdir()
        table.to_csv(folder / "a.csv", index=False)
        (folder / "matplotlibrc").write_text(f"font.size: {20 + number}\ntimezone: Asia/Tokyo\n")
        command = [sys.executable, "-m", "regreport", "run", folder / "a.csv", "--all-features", "--time", "day"]
        environment = os.environ | environment | {"SOURCE_DATE_EPOCH": "1700000000", "PYTHONHASHSEED": str(number)}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
        assert "面积".encode() in done.stdout and done.stderr == b""
        outputs.append((folder / "a.html").read_bytes())
    assert outputs[0] == outputs[1] and b"2023-11-14" in outputs[0]


def test_a_forgery_that_drops_a_figure_or_has_absurd_settings_fails(cli, tmp_path, made):
    data, page = made
    fewer = {key: svg for key, svg in seals.IMAGE.findall(page) if key != "funnel-predicted"}
    absurd = forged(page, lambda r: r["provenance"]["settings"].update(quantiles={"": {"high": "area"}}))
    for edited, said in ((forged(page, len, fewer), "figure funnel-predicted"), (absurd, "quantile level")):
        result = verified(cli, tmp_path, edited, "--data", data)
        assert result.exit_code == 1 and said in result.stdout


@pytest.mark.parametrize("as_file", [True, False])
@pytest.mark.parametrize("now", ["asks", "keeps the row"])
def test_a_report_of_a_release_that_read_otherwise_is_not_called_false(tmp_path, monkeypatch, as_file, now):
    table = sales_table()[["actual", "predicted"]]
    data = pd.concat([table, table.sum().to_frame().T]) if now == "asks" else table
    if as_file:
        data.to_csv(data := tmp_path / "a.csv", index=False)
    with monkeypatch.context() as earlier:
        earlier.setattr(provenance, "code_sha256", lambda: "0" * 64)
        earlier.setattr(find, "find_summaries", lambda table, *_: find.Summaries({table.rows - 1: find.SUMMARY}))
        regreport.evaluate(data).save(tmp_path / "a.html")
    found = regreport.verify(tmp_path / "a.html", data)
    assert (found.exit_code, found.differs) == (3, [])
    assert ("refuses the data" if now == "asks" else "reads other rows") in found.unchecked[-1]


@pytest.mark.parametrize(("metric", "code"), [("skill", 3), ("mae", 1)])
def test_a_metric_that_was_defined_anew_is_not_called_false(cli, tmp_path, monkeypatch, rng, metric, code):
    table = pd.DataFrame({"actual": rng.poisson(0.3, 300), "predicted": rng.uniform(0.2, 0.4, 300), "old": 0.5})
    table.to_csv(tmp_path / "a.csv", index=False)
    page = regreport.evaluate(tmp_path / "a.csv", baseline="old", predicted="predicted").to_html()
    page = forged(page, lambda result: result["models"]["predicted"]["metrics"][metric].update(value=0.123))
    monkeypatch.setattr(provenance, "code_sha256", lambda: "0" * 64)
    result = verified(cli, tmp_path, page, "--data", "a.csv")
    assert result.exit_code == code and ("defines otherwise" in result.stdout) == (code == 3)


def test_columns_that_were_inferred_are_inferred_again(tmp_path, rng):
    table = sales_table().rename(columns={"actual": "y", "predicted": "yhat"}).drop(columns=["ref", "day"])
    table = table.assign(ds=pd.date_range("2024", periods=240), yhat_lower=table.yhat - 9, yhat_upper=table.yhat + 9)
    report = regreport.evaluate(table, all_features=True)
    assert {"yhat_lower", "region"} <= set(report.result.provenance.inferred)
    report.save(tmp_path / "a.html")
    assert regreport.verify(tmp_path / "a.html", table).exit_code == 0


@pytest.mark.parametrize(("position", "code"), [(0, 3), (1, 1)])
def test_without_the_earlier_report_only_the_rules_on_it_are_taken_as_recorded(tmp_path, position, code):
    table = sales_table(12)
    page = regreport.evaluate(table, previous=STORED / "report-1.json", require=["psi <= 1", "mae <= 1"]).to_html()
    page = forged(page, lambda result: result["requirements"][position].update(status="met"))
    (tmp_path / "r.html").write_bytes(page.encode())
    assert regreport.verify(tmp_path / "r.html", table).exit_code == code


def test_an_earlier_report_is_refused_for_a_report_that_had_none(cli, tmp_path, made):
    result = verified(cli, tmp_path, made[1], "--data", made[0], "--previous", STORED / "report-1.json")
    assert result.exit_code == 2 and "made without --previous" in result.stderr


@pytest.mark.parametrize(
    "column", ["actual", "predicted", "w", "x", "s", "t", "c", "ref", "k", "used", "east", "north"]
)
def test_every_column_that_is_used_is_in_the_hash_of_the_values(rng, column):
    table = pd.DataFrame(
        rng.uniform(1, 2, (9, 8)), columns=["actual", "predicted", "w", "x", "t", "used", "east", "north"]
    )
    table = table.assign(**{name: list("aaabbbccc") for name in ("s", "c", "ref", "k")})
    options = {"weight": "w", "features": "x", "segments": "s", "time": "t", "cluster": "c", "id": "ref", "fold": "k"}
    options |= {"metrics": "own=used", "coordinates": "east,north"}
    other = table.copy()
    other.loc[0, column] = table.loc[8, column]
    assert len({provenance.values_sha256(loaded(each, **options)) for each in (table, table.copy(), other)}) == 2


def test_zero_and_nan_have_one_hash_whatever_their_sign():
    assert provenance._digest(np.array([0.0, np.nan])) == provenance._digest(-np.array([0.0, np.nan]))
