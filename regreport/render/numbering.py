"""Numbers for sections, figures and tables. They are written into the page, so a house style's and Word's get them."""

import re
from itertools import count

from markupsafe import Markup

_HEADING = re.compile(r'<h2 id="[\w-]+">(?:Appendix ([A-Z])\.)?|<h3>')
_LABELS = {"<figcaption>": "Figure", "<caption>": "Table"}


def numbered(body: str) -> Markup:
    """`body` is finished HTML, in which users' text is escaped. An appendix keeps its letter."""
    sections, section, subsections = count(1), "", count(1)

    def heading(found: re.Match[str]) -> str:
        nonlocal section, subsections
        if found[0] == "<h3>":
            return f"<h3>{section}.{next(subsections)} " if section else found[0]
        section, subsections = found[1] or str(next(sections)), count(1)
        return found[0] if found[1] else f"{found[0]}{section}. "

    body = _HEADING.sub(heading, body)
    for tag, label in _LABELS.items():
        first, *others = body.split(tag)
        body = first + "".join(f"{tag}<b>{label} {number}.</b> {rest}" for number, rest in enumerate(others, 1))
    return Markup(body)


def headings(body: str) -> list[tuple[str, Markup]]:
    """Each section's anchor and title, for the contents."""
    return [(anchor, Markup(text)) for anchor, text in re.findall(r'<h2 id="([\w-]+)">(.*?)</h2>', body)]
