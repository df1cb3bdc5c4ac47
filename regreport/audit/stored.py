"""Opening a report that was filed: HTML, PDF or JSON.

It is untrusted. Its JSON is parsed into the result's own types, and nothing that it names is run or opened.
"""

import hashlib
import io
import json
from dataclasses import dataclass
from pathlib import Path

from regreport.audit import seals
from regreport.audit.lineage import Earlier
from regreport.compute.plan import describe_metrics
from regreport.errors import InputError
from regreport.schema import results
from regreport.schema.migrations import UnreadableResultError, read_result
from regreport.schema.results import Result

MOST_PAGE_BYTES = 50_000_000
MOST_BYTES = 1_000_000_000  # the JSON is never abridged


@dataclass(frozen=True)
class Stored:
    """`html` is the page, which a PDF carries inside it; `text` is the JSON of the result, if one was found."""

    name: str
    sha256: str
    text: str | None
    html: str | None = None
    pdf: bytes | None = None


def open_report(path: Path) -> Stored:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path.name} is far larger than any report.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    digest = hashlib.sha256(content).hexdigest()
    if content[:1000].lstrip().startswith(b"{"):
        return Stored(path.name, digest, content.decode(errors="replace"))
    if len(content) > MOST_PAGE_BYTES:
        raise InputError(f"{path.name} is far larger than any report.")
    pdf = content if content.startswith(b"%PDF-") else None
    html = (_page_in(pdf, path.name) if pdf else content).decode(errors="replace")
    embedded = seals.EMBEDDED.search(html)
    if not embedded and not seals.recorded(html):
        raise InputError(f"{path.name} is no report of regreport: it has no embedded result.")
    return Stored(path.name, digest, embedded[1] if embedded else None, html, pdf)


def open_earlier(path: Path) -> Earlier:
    """A filed report's result, in the present format."""
    stored = open_report(path)
    text = stored.text or ""
    if stored.html is not None:
        recorded = seals.recorded(stored.html).get("result")
        if recorded != seals.of_parts(text, {})["result"]:
            raise InputError(f"The result in {stored.name} was edited. It does not match its hash.")
    try:
        return Earlier(read_described(text), stored.sha256)
    except UnreadableResultError as error:
        raise InputError(f"{stored.name} is no report that this regreport reads: {error}.") from error


def held_in_memory(result: Result) -> Earlier:
    return Earlier(result, result_sha256(results.to_json(result).decode()), in_memory=True)


def result_sha256(text: str) -> str:
    """The same for a result in memory, in a JSON file and in a page that is not abridged."""
    return hashlib.sha256(json.dumps(json.loads(text)).encode()).hexdigest()


def read_described(text: str) -> Result:
    """A stored result in the present format. Earlier formats did not describe their metrics."""
    result = read_result(text)
    try:
        return result if result.metrics else describe_metrics(result)
    except KeyError as error:
        raise UnreadableResultError(f"it has an unknown metric, {error}") from error


def _page_in(pdf: bytes, name: str) -> bytes:
    try:
        from pypdf import PdfReader
    except ImportError as error:
        raise InputError("To read a PDF, install regreport with its pdf extra: pip install '.[pdf]'.") from error
    try:
        attachments = PdfReader(io.BytesIO(pdf), strict=True).attachments
        pages = attachments[seals.PAGE_IN_PDF] if seals.PAGE_IN_PDF in list(attachments) else []
    except Exception as error:  # a damaged PDF can raise nearly anything
        raise InputError(f"{name} cannot be read as a PDF: {error}") from error
    if not pages:
        raise InputError(
            f"{name} carries no result. It was made by regreport 0.1.0 or another program, or printed again. "
            "Give the HTML report."
        )
    return pages[0]
