"""The page as a PDF."""

from regreport.errors import InputError


def to_pdf(html: str) -> bytes:
    try:
        from weasyprint import HTML
        from weasyprint.urls import URLFetcher
    except OSError as error:
        raise InputError(f"PDF needs the Pango library (on Debian: apt install libpangoft2-1.0-0). {error}") from error
    # Only what the page itself holds: no address and no local file, whatever a house style asks for.
    return bytes(HTML(string=html, url_fetcher=URLFetcher(allowed_protocols={"data"})).write_pdf())
