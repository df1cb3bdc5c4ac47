"""The page as a Word document. It is converted from the HTML, so it has no words of its own."""

import datetime
import io
import zipfile
from collections.abc import Mapping

import lxml.html

from regreport.render.page import Page
from regreport.render.view import View
from regreport.render.word.blocks import Place, add_blocks
from regreport.render.word.styles import TEXT_MARGIN, blank_document
from regreport.render.word.text import add_field


def to_docx(page: Page, pictures: Mapping[str, bytes]) -> bytes:
    """`pictures` has each of the page's figures as PNG, by its key."""
    root = lxml.html.document_fromstring(page.html)
    title, date = root.findtext("head/title"), page.result.provenance.date
    document = blank_document(css="\n".join(style.text or "" for style in root.iter("style")))
    section = document.sections[0]
    add_blocks(root.body, Place(document, int(section.page_width or 0) - 2 * TEXT_MARGIN, pictures))

    footer = section.footer.paragraphs[0]
    footer.add_run(f"{View(page.result).running_title}\t")
    add_field(footer, "PAGE")
    footer.add_run(" / ")
    add_field(footer, "NUMPAGES")

    properties = document.core_properties
    properties.title, properties.comments = title[:255], ""  # the most that Word's properties hold
    properties.author = properties.last_modified_by = ""
    properties.created = properties.modified = datetime.datetime.fromisoformat(date)
    saved = io.BytesIO()
    document.save(saved)
    return _without_times(saved)


def _without_times(saved: io.BytesIO) -> bytes:
    """A zip file notes when each part was written, and the same report must give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(packed, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return packed.getvalue()
