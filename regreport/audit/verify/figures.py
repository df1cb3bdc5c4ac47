"""Checking a page's figures against the data."""

import base64
import io
import re

from PIL import Image

from regreport.audit import seals
from regreport.audit.verify.verification import Verification
from regreport.render.documents import Documents
from regreport.render.figure_plan import Planned
from regreport.render.page import build_page
from regreport.schema.results import Result

# Dots are a PNG inside the SVG. Its bytes, and the id that is hashed from them, depend on the zlib that packed it.
_RASTER = re.compile(rb'data:image/png;base64,([^"]*)" id="image[0-9a-f]*"')


def check_figures(html: str, result: Result, again: Documents, found: Verification) -> None:
    shown = dict(seals.IMAGE.findall(html))

    def draw(figure: Planned) -> bytes:
        """The page's own bytes if they show the same, so that the same figures fit within its size."""
        drawn = again.draw(figure)
        try:
            own = base64.b64decode(shown[figure.key])
            return own if _same_picture(own, drawn) else drawn
        except (KeyError, ValueError, OSError, SyntaxError, Image.DecompressionBombError):  # absent, or no picture
            return drawn

    rebuilt = build_page(again.result, draw, again.templates)
    wrong = [key for key in rebuilt.figures | shown if shown.get(key) != rebuilt.figures.get(key)]
    found.differs += [f"The figure {key} is not the one that the data gives." for key in wrong]
    if rebuilt.result.abridged_to != result.abridged_to:
        found.differs.append("The page is abridged differently from the one that the data gives.")
    elif not wrong:
        found.agrees.append(f"Every figure ({len(shown)}) was redrawn from the data.")


def _same_picture(first: bytes, second: bytes) -> bool:
    """Whether two SVGs have the same lines and text, and the same pixels."""
    parts = _RASTER.split(first), _RASTER.split(second)
    return parts[0][::2] == parts[1][::2] and all(map(_same_pixels, parts[0][1::2], parts[1][1::2]))


def _same_pixels(*encoded: bytes) -> bool:
    first, second = (Image.open(io.BytesIO(base64.b64decode(png)), formats=["PNG"]) for png in encoded)
    return first.size == second.size and first == second
