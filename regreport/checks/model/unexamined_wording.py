"""What the columns that nobody named would show. Only their names appear, never a value or a label."""

from dataclasses import replace

from regreport.checks.evidence import LARGEST_RATIO
from regreport.checks.model.unexamined import Unexamined
from regreport.checks.spread.wording import OVER_LARGEST_RATIO
from regreport.schema.findings import Finding
from regreport.wording import words
from regreport.wording.context import Context, Message, sentences
from regreport.wording.gains import cut

MOST_NAMED = 3


def describe(finding: Finding, detail: Unexamined, context: Context) -> Message:
    """Mixed samples come first, since they would make every other figure untrue."""
    parts = [_uneven(detail, context)] if detail.uneven else []
    if detail.columns or not parts:
        parts.append(_foretelling(finding, detail, context))
    return replace(parts[0], text=sentences(*(p.text for p in parts)), advice=sentences(*(p.advice for p in parts)))


def nothing_found(finding: Finding, detail: Unexamined, context: Context) -> str:
    if detail.screened:
        return (
            f"Trees fitted to the {words.count(detail.screened, 'column')} that nobody named found no clear gain. "
            "That does not show that none is to be had."
        )
    if finding.status == "pass":
        return "No column is left to screen, and none was found to part rows with small errors from the others."
    return "No unnamed column was found to part rows with small errors from the others. They were not screened further."


def _foretelling(finding: Finding, detail: Unexamined, context: Context) -> Message:
    text = (
        f"Trees were fitted to the errors, adding the {words.count(detail.screened, 'column')} that nobody named. On "
        f"rows that they had not seen, a correction from them would cut {context.loss} by {cut(finding.gain or 0)}"
    )
    text += ", once any other findings are corrected." if context.has_patterns else "."
    if not detail.columns:
        return Message("Columns that were not examined foretell little of the errors", text, "")
    text = sentences(text, f"It leans most on {words.listing(detail.columns)}.", context.on_a_sample(detail.rows))
    advice = (
        f"Examine {words.listing(detail.columns)} with --feature, --segment or --time, or all columns with "
        "--all-features. Give --ignore for a column that is not known when the prediction is made."
    )
    brief = (
        f"A quick screen points to {words.listing(detail.columns, MOST_NAMED)}. If they are known in time, using "
        f"them would cut {context.loss} by {cut(finding.gain or 0)}."
    )
    return Message("Columns that were not examined foretell the errors", text, advice, brief=brief)


def _uneven(detail: Unexamined, context: Context) -> Message:
    (name, ratio), *others = detail.uneven.items()
    times = f"about {ratio:,.1f}" if ratio < LARGEST_RATIO else OVER_LARGEST_RATIO
    text = f"At like predictions, the errors scatter {times} times as widely in one level of {name} as in another"
    advice = f"Name it with --segment {name} to see its levels, or give --ignore {name}."
    if context.settings.split:
        text += "."
    else:
        text += ", as they do between training and held-out rows. If that is why, the metrics flatter the model."
        advice = f"If {name} says which rows the model was trained on, give --split {name}. If not, n{advice[1:]}"
    if others:
        text += f" They also differ by {words.listing([other for other, _ in others], MOST_NAMED)}."
    return Message(f"Errors differ several times in size between the levels of {name}", text, advice)
