"""Checking a page or a PDF against itself, which needs no data."""

from importlib.util import find_spec

from jinja2 import TemplateError

from regreport.audit import seals
from regreport.audit.verify import differences
from regreport.audit.verify.verification import Verification
from regreport.audit.verify.versions import Made
from regreport.errors import InputError
from regreport.render.page import Page, render_page
from regreport.render.pdf import to_pdf
from regreport.render.templating import Templates
from regreport.schema.results import Result

# What a forged result can raise in the templates, by lacking what a real one always has.
_INCONSISTENT = (LookupError, ValueError, TypeError, ArithmeticError, StopIteration, TemplateError)


def check_seals(html: str, embedded: str | None, found: Verification, *, sealed_whole: bool) -> None:
    """Any release can do this. A page of format 1 is not `sealed_whole`: only its result and its figures are."""
    recorded = seals.recorded(html)
    expected = seals.of_parts(embedded or "", dict(seals.IMAGE.findall(html)))
    if recorded.get("result") != expected["result"]:
        found.differs.append("The embedded result was edited or removed: it does not match the hash in the page.")
        return
    figures = sorted((recorded.keys() | expected.keys()) - {"page", "result", "templates"})
    if swapped := [key for key in figures if recorded.get(key) != expected.get(key)]:
        found.differs += [f"The figure {key} was swapped, edited, added or removed." for key in swapped]
    elif not sealed_whole:
        found.agrees.append("The embedded result and the figures match their hashes.")
    elif seals.page_is_intact(html):
        found.agrees.append("The whole page matches its seal.")
    elif seals.page_is_intact(html.replace("\r\n", "\n")):
        found.differs.append(
            "The page's line endings were changed, perhaps by version control. All else matches its seal."
        )
    else:
        found.differs.append("The page was edited after it was made: it does not match its seal.")


def check_layout(html: str, result: Result, house: Templates, made: Made, found: Verification) -> Page | None:
    """Lay the page out again from its result. Returns it if it is the same."""
    house_style = seals.recorded(html).get("templates", "")
    if made.same_release and house_style != house.sha256():
        remedy = "with a house style; give the same folder as --templates"
        if not house_style:
            remedy = "without a house style; leave out --templates"
        found.unchecked.append(f"Whether the visible page is what its result gives. It was made {remedy}.")
        return None
    if made.same_release:
        figures = dict(seals.IMAGE.findall(html))
        try:
            rendered = render_page(result, figures, house)
        except _INCONSISTENT as error:
            reason = f"{type(error).__name__}: {error}"
            found.differs.append(f"The embedded result is not one that regreport writes ({reason}).")
            return None
        if rendered == html:
            found.agrees.append("The visible page is the one that its embedded result gives.")
            return Page(html, result, figures)
        if made.same_layout:
            found.differs += differences.in_pages(html, rendered)
            if not found.differs:
                found.differs.append("The page's embedded result or its hashes were edited.")
            return None
    made.note_unchecked(found, f"Whether the visible page is what its result gives, because it was made with {made}.")
    return None


def check_pdf(pdf: bytes, page: Page | None, found: Verification) -> None:
    """`page` is the one that the PDF carries, if regreport lays it out just so. No other is ever printed."""
    if not seals.pdf_is_intact(pdf):
        found.differs.append(
            "The PDF does not match its seal: it was edited, or signed, annotated or saved again after it was made."
        )
        return
    found.agrees.append("The whole PDF matches its seal.")
    if page and _printed(page) == pdf:
        found.agrees.append("The PDF is the one that its page gives.")
    else:
        found.unchecked.append(
            "Whether the PDF shows the page that it carries. That needs the same page, WeasyPrint, Pango and fonts."
        )


def _printed(page: Page) -> bytes | None:
    try:
        return to_pdf(page) if find_spec("weasyprint") else None
    except (InputError, ValueError):  # no Pango, or a date that is none
        return None
