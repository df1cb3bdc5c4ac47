"""The page as a PDF, which carries the page itself and its result as attachments."""

import datetime
import re

from markupsafe import Markup

from regreport.audit import seals
from regreport.errors import InputError
from regreport.render.page import Page
from regreport.schema import results
from regreport.wording.words import CURRENCY_SIGNS

# Pango may end a line between a minus and a currency sign, and the amount then reads as positive.
_MINUS_BEFORE_CURRENCY = re.compile(rf"(?<=[\s(])-(?=[A-Z]{{0,2}}[{CURRENCY_SIGNS}][0-9])")
_TEXT_CELL = re.compile(r'<(td(?: data-label="[^"]*")?|th scope="row")>(.*?)(?=</t[dh]>)', re.DOTALL)
_LONGEST_PLAIN_WORD = 16  # letters; a column of such words leaves room for the others


def to_pdf(page: Page) -> bytes:
    try:
        from weasyprint import HTML, Attachment
        from weasyprint.urls import URLFetcher
    except OSError as error:
        raise InputError(f"PDF needs the Pango library (on Debian: apt install libpangoft2-1.0-0). {error}") from error
    date = datetime.datetime.fromisoformat(page.result.provenance.date)
    carried = {seals.PAGE_IN_PDF: page.html.encode(), seals.RESULT_IN_PDF: results.to_json(page.result)}
    attachments = [
        Attachment(string=content, name=name, created=date, modified=date) for name, content in carried.items()
    ]
    html = _TEXT_CELL.sub(_breaking_between_words, _MINUS_BEFORE_CURRENCY.sub("-\N{WORD JOINER}", page.html))
    # Only what the page itself holds: no address and no local file, whatever a house style asks for.
    document = HTML(string=html, url_fetcher=URLFetcher(allowed_protocols={"data"}))
    return seals.sealed_pdf(document.write_pdf(attachments=attachments, pdf_identifier=seals.BLANK))


def _breaking_between_words(cell: re.Match[str]) -> str:
    """Only a cell with a long word may break anywhere, since WeasyPrint is slow to measure such a cell."""
    if any(len(word) > _LONGEST_PLAIN_WORD for word in Markup(cell[2]).striptags().split()):
        return cell[0]
    return f'<{cell[1]} style="overflow-wrap: break-word">{cell[2]}'
