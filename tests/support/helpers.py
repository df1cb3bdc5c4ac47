import base64
import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regreport
from regreport.read.load import load
from regreport.settings.review import Review

try:
    import weasyprint
except (ImportError, OSError):
    weasyprint = None

needs_pango = pytest.mark.skipif(weasyprint is None, reason="WeasyPrint or the Pango library is missing")

ROOT = next(folder for folder in Path(__file__).parents if (folder / "pyproject.toml").exists())
AWKWARD_LABELS = ["$10_$20", "<5", "_x", "面积", "<script>alert(1)</script>", "{{7*7}}", "[red]", "a|b\\*c*"]


def model_of(data=None, name="predicted", **options):
    return regreport.evaluate(data, **options).to_dict()["models"][name]


def loaded(data=None, **options):
    """What the statistics would be given."""
    return load(data, options, Review({}))


def values(model, *names):
    return [model["metrics"][name]["value"] for name in names]


def check(model, kind, on=None):
    (found,) = (c for c in model["checks"] if (c["kind"], c["on"]) == (kind, on))
    return found


def problems(model):
    return [(c["kind"], c["on"]) for c in model["checks"] if c["status"] == "problem"]


def findings(model):
    return [(c["kind"], c["on"]) for c in model["checks"] if c["status"] == "problem" and not c["echo_of"]]


def sales_table(rows=240, seed=0):
    """Prices with a funnel, a segment that is off, a feature and a date."""
    rng = np.random.default_rng(seed)
    area = rng.uniform(40, 200, rows).round(1)
    region = rng.choice(["Nord", "Süd", "NA"], rows)
    predicted = (1500 * area * rng.uniform(0.8, 1.2, rows)).round(2)
    actual = (predicted * (1 + 0.15 * (region == "Süd") + rng.normal(0, 0.08, rows))).round(2)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, rows), "D")
    columns = {
        "actual": actual,
        "predicted": predicted,
        "area": area,
        "region": region,
        "day": day.strftime("%Y-%m-%d"),
    }
    return pd.DataFrame({"ref": [f"{i:03}" for i in range(rows)], **columns})


def visible_text(page):
    body = re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def figures_of(page):
    found = re.findall(r'data-figure="([^"]+)" src="data:image/svg\+xml;base64,([^"]+)"', page)
    return {key: base64.b64decode(svg).decode() for key, svg in found}


def embedded(page):
    return json.loads(re.search(r'id="regreport-result">(.*?)</script>', page)[1])
