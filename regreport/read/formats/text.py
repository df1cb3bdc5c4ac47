"""From bytes to text."""

import re
from dataclasses import dataclass, field

import charset_normalizer

from regreport.errors import InputError
from regreport.settings.declared import Settings
from regreport.wording import words

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
SAMPLE_CHARACTERS = 1_000_000
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_WORD = re.compile(r"[A-Za-z_\x80-\x9f\xa1-\uffff]+")
_QUOTES = "‘’‚“”„«»‹›…–—"


@dataclass(frozen=True)
class Text:
    utf8: bytes
    encoding: str  # that of the file, by its name in a report
    warnings: list[str] = field(default_factory=list)


def decode(data: bytes, source: str, settings: Settings) -> Text:
    if data.isascii() and not settings.encoding:
        return Text(data, ENCODINGS["utf_8"])  # ASCII is its own UTF-8, which spares a large file its copies
    text, encoding = _decode(data, source, settings.encoding)
    guessed = encoding == ENCODINGS["cp1252"] and not settings.encoding
    return Text(text.encode(errors="replace"), encoding, _check_guess(text, source, settings) if guessed else [])


def _decode(data: bytes, source: str, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, ValueError) as error:
            raise InputError(f"{source} cannot be read with --encoding {encoding}: {error}.") from error
    # The library's own ranking is for prose and can prefer Windows-1252 for valid UTF-8, so the first that fits wins.
    fits = charset_normalizer.from_bytes(data, cp_isolation=list(ENCODINGS), threshold=10, preemptive_behaviour=False)
    for code, name in ENCODINGS.items():
        for match in fits:
            if code in match.could_be_from_charset:
                return str(match), name
    raise InputError(f"{source} is not text in UTF-8, UTF-16 or Windows-1252. Check its ending, or give --encoding.")


def _check_guess(text: str, source: str, settings: Settings) -> list[str]:
    """Almost any bytes are valid Windows-1252, so only the labels can show whether it was right."""
    first = _NOT_ASCII.search(text)
    start = max(0, first.start() - 100) if first else 0
    sample = text[start : start + SAMPLE_CHARACTERS]
    found = [word for word in dict.fromkeys(_WORD.findall(sample)) if not word.isascii()]
    labels = [word for word in found if len(word) > 1]
    garbled = list(filter(_is_garbled, labels))
    if garbled and len(garbled) >= len(labels) / 2:
        raise InputError(
            f"{source} is not in UTF-8, and in Windows-1252 its labels read like {words.quoted(garbled[0])}. Name its "
            "encoding, such as --encoding cp1251 (Cyrillic), cp932 (Japanese), gb18030 (Chinese) or cp949 (Korean)."
        )
    # A warning goes into the report, where --aggregate-only allows no single row's text.
    shown = [] if settings.aggregate_only else labels or found
    example = f", which gives {words.quoted(shown[0])}" if shown else ""
    return [f"{source} is not in UTF-8, so it was read as Windows-1252{example}. If that is wrong, give --encoding."]


def _is_garbled(word: str) -> bool:
    """Whether a word is nearly all accented letters, or strewn with symbols, as no Western word is.

    >>> [_is_garbled(word) for word in ("Ìîñêâà", "¥x¥_", "ƒeƒXƒg", "Größe", "été", "°C", "«Süd»", "€€€")]
    [True, True, True, False, False, False, False, False]
    """
    word = word.strip(_QUOTES)
    foreign = _NOT_ASCII.findall(word)
    symbols = [character for character in foreign if character == "ƒ" or not character.isalpha()]
    return len(set(word)) > 1 and (len(foreign) > 0.75 * len(word) or len(symbols) > 1)
