"""The verdict: two sentences at most."""

from regreport.schema.checks import Check
from regreport.schema.conclusions import Doubts
from regreport.schema.results import Model, Outcome
from regreport.wording import words
from regreport.wording.context import sentences
from regreport.wording.gains import cut


def of_model(
    checks: list[Check], outcome: Outcome, doubts: Doubts, rows: int, assurance: str | None = None, loss: str = "RMSE"
) -> str:
    """`assurance` replaces the usual clause on what a clear model has shown. Gains are in the `loss`."""
    if outcome == "problems":
        first = _problems(checks, loss)
    elif outcome == "clear":
        first = _clear(checks, assurance)
    elif all(check.status == "skipped" for check in checks):
        first = f"Unproven: no check could run on {words.count(rows, 'row')}, so nothing is known beyond the metrics."
    else:
        first = f"No problem found, but the model is unproven: {_doubts(doubts, checks)}."
    # An unproven model's reasons already tell of its unexamined columns.
    said = outcome == "unproven" and "unexamined" in doubts.kinds
    return sentences(first, _cautions([check for check in checks if not (said and check.kind == "unexamined")]))


def how_to_settle(model: Model) -> str:
    if model.rows_to_settle is None:
        return "Review again with more data, to settle what these rows leave open."
    lead = any(check.kind == "baseline" and check.status == "inconclusive" for check in model.checks)
    sound = "is sound, and as far ahead of its baseline as it seems" if lead else "is sound"
    return f"Review again with about {model.rows_to_settle:,} rows. That usually settles it, if the model {sound}."


def without_cautions(verdict: str) -> str:
    return verdict.partition(" Use with care: ")[0]


def of_several(models: dict[str, Model], conclusion: str) -> str:
    """`conclusion` is a sentence on the comparison."""
    parts = []
    for outcome, singular, plural in (
        ("problems", "has problems", "have problems"),
        ("unproven", "is unproven, with no problem found", "are unproven, with no problem found"),
        ("clear", "is clear", "are clear"),
    ):
        names = [name for name, model in models.items() if model.outcome == outcome]
        if len(names) == len(models) > 1:
            parts.append(f"both models {plural}" if len(names) == 2 else f"all {len(names)} models {plural}")
        elif names:
            parts.append(f"{words.listing(names, 3)} {singular if len(names) == 1 else plural}")
    uneven = [name for name, model in models.items() if any(c.kind == "funnel" and c.is_caution for c in model.checks)]
    if uneven:
        whose = "each" if len(uneven) == len(models) > 1 else words.listing(uneven, 3)
        parts.append(f"the spread of the errors is uneven for {whose}")
    return f"{conclusion} On the checks, {'; '.join(parts)}."


def clause(check: Check) -> str:
    title = str(check.title)
    return title[0].lower() + title[1:]


def _problems(checks: list[Check], loss: str) -> str:
    findings = [check for check in checks if check.is_finding] or [c for c in checks if c.status == "problem"]
    text = f"1 problem found: {clause(findings[0])}"
    if len(findings) > 1:
        text = f"{len(findings)} problems found, most importantly that {clause(findings[0])}"
    for check in findings:
        if check.kind == "headroom":
            columns = "them" if check is findings[0] else "the columns examined"
            text += f"; a correction from {columns} would cut {loss} by {cut(check.gain or 0)}"
    return f"{text}."


def _clear(checks: list[Check], assurance: str | None) -> str:
    ran = [check for check in checks if check.status != "skipped"]
    of_a_mean = any(check.kind == "slope" for check in ran)
    shows = "no bias, slope or curve along the prediction" if of_a_mean else "no overall gap in coverage"
    text = f"No problem found in {words.count(len(ran), 'check')}"
    if assurance:
        text += f": the model beats its baseline, and {assurance}"
    else:
        text += f": the model beats its baseline and shows {shows} that matters"
    if unsure := sum(check.status == "inconclusive" for check in ran):
        text += f", though {unsure:,} of the other checks could not rule a fault out"
    return f"{text}."


def _doubts(doubts: Doubts, checks: list[Check]) -> str:
    clauses = [clause(check) for check in checks if check.kind == "unexamined" and check.kind in doubts.kinds]
    if doubts.unpredicted:
        clauses.append(f"{words.percent(doubts.unpredicted)} of the data could not be scored")
    if "baseline" in doubts.kinds:
        clauses.append("it is not shown to beat its baseline")
    if doubts.faults:
        clauses.append(f"these rows cannot rule out {words.listing(doubts.faults, conjunction='or')}")
    return ", and ".join(clauses)


def _cautions(checks: list[Check]) -> str | None:
    """The first caution of each kind."""
    clauses: dict[str, str] = {}
    for check in checks:
        if check.is_caution:
            clauses.setdefault(check.kind, clause(check))
    return f"Use with care: {'; '.join(clauses.values())}." if clauses else None
