"""A reviewer's chapter as HTML. It may come from a stored report, so it is not trusted. Nothing is fetched."""

import re
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from regreport.settings.chapters import parser
from regreport.settings.reviewer import Chapter
from regreport.wording import words

if TYPE_CHECKING:
    from markdown_it.token import Token

_PICTURE = re.compile(r"data:image/(?:png|jpeg);base64,[A-Za-z0-9+/=]+")


def as_html(chapter: Chapter) -> Markup:
    lines = (words.printable(line.expandtabs(4)) for line in chapter.text.splitlines())
    blocks = parser().parse("\n".join(lines))
    top = min((int(block.tag[1]) for block in blocks if block.type == "heading_open"), default=1)
    for block in blocks:
        if block.type in ("heading_open", "heading_close"):  # below the chapter's own heading
            block.tag = "h3" if int(block.tag[1]) == top else "h4"
        elif block.type in ("th_open", "td_open"):
            block.attrs = {"class": "number"} if block.attrs.get("style") == "text-align:right" else {}
        _make_inert(block.children or [], chapter)
    return Markup(parser().renderer.render(blocks, parser().options, {}))


def _make_inert(tokens: list["Token"], chapter: Chapter) -> None:
    """A link becomes its text and its address, which is what paper needs too."""
    address = ""
    for token in tokens:
        if token.type == "link_open":
            address = "" if token.markup == "autolink" else str(token.attrs["href"])
            token.type, token.content = "text", ""
        elif token.type == "link_close":
            token.type, token.content = "text", address and f" ({address})"
        elif token.type == "image":
            name = str(token.attrs["src"])
            if _PICTURE.fullmatch(picture := chapter.pictures.get(name, "")):
                token.type, token.content = "html_inline", f'<img src="{picture}" alt="{escape(token.content)}">'
            else:
                token.type, token.content = "text", f"[Picture not fetched: {words.shorten(name, 200)}]"
