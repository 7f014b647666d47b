"""Handles the simple HTML that Android shows in a push, and strips it for other channels."""

from collections.abc import Iterator
from html import unescape
import re
from typing import Final

_BLOCKS: Final = "blockquote|div|h[1-6]|li|p|ul"
_STYLES: Final = "a|b|big|cite|del|em|font|i|s|small|span|strike|strong|sub|sup|tt|u"
_MARKUP: Final = re.compile(
    rf"<(?P<closes>/)?(?P<tag>br|{_BLOCKS}|{_STYLES})"
    r"""(?:\s++[\w-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))*+\s*+/?>"""
    r"|&(?:[a-z]{2,8}|#[0-9]{1,7}|#x[0-9a-f]{1,6});",
    re.IGNORECASE,
)
_BLOCK: Final = re.compile(_BLOCKS)
_LINK: Final = re.compile(r"""href=["']?(https?://[^\s"'>]+)""", re.IGNORECASE)

# Android reads text as HTML, and a backslash before n or r as a line break.
_SPECIAL: Final = re.compile(r"<(?!\s)|&(?=[#\w])|\\(?=[nr])")
_ENTITIES: Final = {"<": "&lt;", "&": "&amp;", "\\": "&#92;"}


def escaped(text: str) -> str:
    """Escape text so that Android shows it literally."""
    return _SPECIAL.sub(_entity, text)


def _entity(special: re.Match[str]) -> str:
    return _ENTITIES[special[0]]


def styled(markup: str) -> str:
    """Keep the tags that Android supports, and escape everything else."""
    return "".join(
        escaped(words) + (tag[0] if tag else "") for words, tag in _pieces(markup)
    )


def plain(markup: str) -> str:
    """Convert markup to plain text, keeping its line breaks and link URLs."""
    parts, link, has_tags = [], None, False
    for words, tag in _pieces(markup):
        parts.append(words)
        if tag is None:
            break
        name, has_tags = tag["tag"].lower(), True
        if name == "br" or (tag["closes"] and _BLOCK.fullmatch(name)):
            parts.append("\n")
        elif name == "li":
            parts.append("• ")
        elif name == "a" and not tag["closes"]:
            link = _LINK.search(tag[0])
        elif name == "a" and link and (url := unescape(link[1])) != words:
            parts.append(f" ({url})")
    text = "".join(parts)
    return (text.strip() if has_tags else text) or markup


def _pieces(markup: str) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Yield each run of text with the tag that ends it. A tag that is never closed is text."""
    found = list(_MARKUP.finditer(markup))
    closed = {"br"} | {each["tag"].lower() for each in found if each["closes"]}
    words, start = [], 0
    for each in found:
        words.append(markup[start : each.start()])
        start = each.end()
        if each["tag"] is None:
            words.append(unescape(each[0]))
        elif each["tag"].lower() in closed:
            yield "".join(words), each
            words = []
        else:
            words.append(each[0])
    yield "".join(words) + markup[start:], None
