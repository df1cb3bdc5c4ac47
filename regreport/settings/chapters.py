"""The reviewer's chapters, with their files and pictures read in, so that a report holds them whole."""

import base64
import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from regreport.errors import InputError
from regreport.settings.values import refuse_unknown

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MOST_BYTES = 5_000_000  # of all chapters, as a report stores them
MOST_PIXELS = 1600  # along a picture's longer side, which is over 200 to the inch on a page
_ENDINGS = (".md", ".markdown", ".txt")  # so that a review.toml from elsewhere cannot copy any file into a report


@cache
def parser() -> "MarkdownIt":
    """CommonMark with tables. HTML in the source stays text."""
    from markdown_it import MarkdownIt  # most reports have no chapter

    return MarkdownIt("commonmark", {"html": False}).enable("table")


def read_chapters(given: Any, folder: Path) -> tuple[list[dict[str, Any]], list[Path]]:
    """Each chapter as `Settings` takes it, and the files that were read. Paths start from `folder`."""
    chapters, files = list[dict[str, Any]](), list[Path]()
    for chapter in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(chapter, Mapping) or "title" not in chapter or ("text" in chapter) == ("file" in chapter):
            raise InputError("Each of the sections needs a title, and either a text or a file.")
        refuse_unknown(chapter, ["title", "text", "file"], "key in a section:")
        text, home = chapter.get("text"), folder
        if "file" in chapter:
            files.append(folder / str(chapter["file"]))
            text, home = _read_text(files[-1]), files[-1].parent
        if not isinstance(text, str):
            raise InputError(f"The text of the section {chapter['title']!r} must be Markdown, in quotes.")
        paths = {name: home / unquote(name) for name in _local_pictures(text)}
        files += paths.values()
        pictures = {name: _read_picture(path) for name, path in paths.items()}
        chapters.append({"title": str(chapter["title"]), "text": text, "pictures": pictures})
    if sum(len(part) for c in chapters for part in (c["text"], *c["pictures"].values())) > MOST_BYTES:
        raise InputError(f"The sections and their pictures take over {MOST_BYTES // 10**6} MB. Use fewer pictures.")
    return chapters, files


def _read_text(path: Path) -> str:
    if path.suffix.lower() not in _ENDINGS:
        raise InputError(f"The file of a section is Markdown, and ends in .md or .txt; {path.name} does not.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error


def _local_pictures(text: str) -> list[str]:
    images = (token for block in parser().parse(text) for token in block.children or [] if token.type == "image")
    return [name for image in images if not is_address(name := str(image.attrs["src"]))]


def is_address(name: str) -> bool:
    """Whether a picture's name is anything but a path on this machine."""
    return not name or unquote(name).replace("\\", "/").startswith("//") or len(urlsplit(name).scheme) > 1


def _read_picture(path: Path) -> str:
    """Saved anew, which leaves behind what a camera noted in the file."""
    from PIL import Image, ImageOps

    content = io.BytesIO()
    try:
        with Image.open(path, formats=["PNG", "JPEG"]) as opened:
            form = "png" if opened.format == "PNG" else "jpeg"
            picture = ImageOps.exif_transpose(opened).convert("RGBA" if form == "png" else "RGB")
        picture.thumbnail((MOST_PIXELS, MOST_PIXELS))
        picture.info.clear()
        picture.save(content, form, quality=85)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or "it is no PNG or JPEG that can be read"
        raise InputError(f"Cannot read the picture {path}: {reason}.") from error
    return f"data:image/{form};base64,{base64.b64encode(content.getvalue()).decode()}"
