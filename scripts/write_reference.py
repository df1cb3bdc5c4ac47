"""Write the manual's tables of options and metrics from their definitions, and the JSON schema.

python scripts/write_reference.py
"""

import json
import re
from itertools import groupby
from pathlib import Path

from regreport.compute.plan import plan_for
from regreport.metrics import on_request
from regreport.schema.results import json_schema
from regreport.settings.declared import SETTINGS, Settings

DOCS = Path(__file__).parents[1] / "docs"


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def as_markdown(text):
    """Help is plain text, in which these would be taken for marks."""
    return re.sub(r"\{.*\}|\[.*?\]|'\S*\*'|!= < <= > >=", r"`\g<0>`", text)


def options():
    for heading, own in groupby(SETTINGS.items(), lambda item: item[1].group):
        rows = [
            [
                f"`{name}`",
                option.usage and f"`{option.usage}`" + " †" * (option.needs_memory is True),
                as_markdown(f"{option.help} {option.in_library}".strip()),
            ]
            for name, option in own
        ]
        yield f"## {heading}\n\n{table(['Name', 'Option', 'Meaning'], rows)}"


def metrics(*families):
    """Those that are given on request count as the family "request"."""
    known = plan_for(Settings()).criteria.metrics
    of_an_interval = [known[f"{kind}_90"] for kind in ("coverage", "width", "interval_score")]
    requested = {metric.name: "request" for metric in on_request.METRICS}
    chosen = [m for m in [*known.values(), *of_an_interval] if requested.get(m.name, m.family) in families]
    columns = 3 if any(metric.use for metric in chosen) else 2
    rows = [[f"`{metric.name}`", metric.formula, metric.use][:columns] for metric in chosen]
    return table(["Name", "Formula", "When to use it"][:columns], rows)


def with_tables(page):
    """Each table stands between a comment that names it, such as <!-- metrics point -->, and <!-- end -->."""

    def written(found):
        kind, *families = found[1].split()
        content = "\n\n".join(options()) if kind == "options" else metrics(*families)
        return f"<!-- {found[1]} -->\n{content}\n<!-- end -->"

    return re.sub(r"<!-- (.*?) -->.*?<!-- end -->", written, page.read_text(encoding="utf-8"), flags=re.DOTALL)


def reference():
    """What each file should hold."""
    pages = {DOCS / name: with_tables(DOCS / name) for name in ("settings.md", "metrics.md")}
    return pages | {DOCS / "report.schema.json": json.dumps(json_schema(), indent=1) + "\n"}


if __name__ == "__main__":
    for path, content in reference().items():
        path.write_text(content, encoding="utf-8")
