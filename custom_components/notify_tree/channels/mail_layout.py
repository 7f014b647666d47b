"""Lays a message out as an e-mail, for both the SMTP and the Resend channel."""

from dataclasses import dataclass
from email.utils import parseaddr
from html import escape
from itertools import groupby
from typing import Any, Final

from ..const import NAME
from ..engine import Priority
from ..schema import values
from ..schema.field import Field
from .base import Message, Picture
from .fields import TEXT
from .text_limits import WORD_JOINER, cut, fingerprint, one_line, printable

PICTURE_ID: Final = "picture@notify-tree"

_SUBJECT_LENGTH: Final = 150
_BULLET: Final = "• "
_BLUE: Final = "#0b6bb5"
_ACCENTS: Final = {Priority.HIGH: "#b45309", Priority.CRITICAL: "#c62828"}

# The light theme is in inline styles, since some mail programs drop a style sheet.
_PAGE: Final = """\
<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<style>
@media (prefers-color-scheme: dark) {{
  body {{ background: #111418 !important; }}
  .card {{ background: #1e2329 !important; color: #e6e9ed !important; }}
  .quiet {{ color: #a3adb8 !important; }}
}}
</style>
</head>
<body style="margin:0;padding:16px;background:#f2f4f7;
font:16px/1.5 -apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif">
<div class="card" style="max-width:560px;margin:0 auto;padding:20px;background:#fff;
color:#1b1f24;border-radius:10px;border-top:4px solid {accent};overflow-wrap:anywhere">
{content}
</div>
<p class="quiet" style="text-align:center;font-size:13px;color:#59636e">{name}</p>
</body>
</html>
"""
_LABEL: Final = (
    '<p class="quiet" style="margin:0 0 4px;font-size:14px;color:#59636e">{}</p>'
)
_TITLE: Final = '<h1 style="margin:0 0 12px;font-size:21px;line-height:1.3">{}</h1>'
_HEADING: Final = '<h2 style="margin:16px 0 4px;font-size:16px">{}</h2>'
_PARAGRAPH: Final = '<p style="margin:0 0 12px">{}</p>'
_LIST: Final = '<ul style="margin:0 0 12px;padding-left:22px">{}</ul>'
_IMAGE: Final = (
    '<img src="{}" alt="{}" style="display:block;max-width:100%;'
    'margin:0 0 12px;border-radius:6px">'
)
_BUTTON: Final = (
    '<a href="{link}" style="display:inline-block;margin:8px 8px 0 0;'
    "padding:11px 20px;border-radius:8px;font-weight:600;text-decoration:none;"
    'color:#fff;background:{colour}">{title}</a>'
)


@dataclass(frozen=True, slots=True)
class Mail:
    """A message laid out as an e-mail."""

    subject: str
    text: str
    html: str
    headers: dict[str, str]
    # To be attached under PICTURE_ID.
    picture: Picture | None


def _sender(value: Any) -> str:
    """Validate an address, which may come after a name: `Home <home@example.com>`."""
    written = one_line(values.text(value))
    name, bracket, address = written.removesuffix(">").rpartition("<")
    if not (bracket and written.endswith(">")):
        return values.email(written)
    name = name.replace('"', "").replace("\\", "").strip()
    return f'"{name}" <{values.email(address)}>' if name else values.email(address)


SENDER: Final = Field("sender", _sender, TEXT, required=True)


def subject_of(title: str | None, text: str) -> str:
    """Return the title, or else the first line."""
    first_line = text.strip().partition("\n")[0]
    return one_line(title or "") or one_line(first_line) or NAME


def compose(message: Message, sender: str) -> Mail:
    """Lay a message out. The same message always gives the same mail."""
    subject = message.subject or subject_of(message.title, message.text)
    picture = message.picture
    return Mail(
        # In a header, `=?` would start a MIME encoded word, so break it up.
        subject=cut(subject, _SUBJECT_LENGTH).replace("=?", f"={WORD_JOINER}?"),
        text=printable(_text(message)),
        html=printable(_html(message)),
        headers=_headers(message, parseaddr(sender)[1].rpartition("@")[2]),
        picture=picture if picture and picture.content else None,
    )


def _headers(message: Message, domain: str) -> dict[str, str]:
    if not domain.isascii():
        domain = "notify-tree.invalid"
    # The mails of a thread all reply to a mail that was never sent, which groups them.
    thread = f"<thread.{fingerprint(message.tag)}@{domain}>"
    headers = {
        "Message-ID": f"<{message.key}@{domain}>",
        "In-Reply-To": thread,
        "References": thread,
        "Content-Language": message.language,
        "Auto-Submitted": "auto-generated",
    }
    if message.priority >= Priority.HIGH:
        headers |= {"Importance": "high", "X-Priority": "1"}
    return headers


def _text(message: Message) -> str:
    links = [(button.title, button.link) for button in message.offer.buttons]
    links.append((message.say("button.open"), message.public_url))
    if message.picture and not message.picture.content:
        links.append((message.say("button.picture"), message.picture.public_url))
    # A title that the subject had to cut is given in full.
    title = message.title if len(message.title or "") > _SUBJECT_LENGTH else None
    parts = [
        title,
        message.text or message.title,
        *(f"{name}: {link}" for name, link in links if link),
    ]
    return "\n\n".join(part for part in parts if part)


def _html(message: Message) -> str:
    accent = _ACCENTS.get(message.priority, _BLUE)
    urgency = (
        message.say(f"priority.{message.priority.word}")
        if message.priority in _ACCENTS
        else None
    )
    parts = []
    if label := " · ".join(word for word in (urgency, message.place) if word):
        parts.append(_LABEL.format(escape(label)))
    if message.title:
        parts.append(_TITLE.format(escape(message.title)))
    parts.append(message.html or _paragraphs(message.text))
    if (picture := message.picture) and (
        source := f"cid:{PICTURE_ID}" if picture.content else picture.public_url
    ):
        parts.append(
            _IMAGE.format(escape(source), escape(message.say("button.picture")))
        )
    buttons = [(each.title, each.link, accent) for each in message.offer.buttons]
    buttons.append((message.say("button.open"), message.public_url, "#59636e"))
    row = "".join(
        _BUTTON.format(title=escape(title), link=escape(link), colour=colour)
        for title, link, colour in buttons
        if link
    )
    parts.append(f"<div>{row}</div>")
    return _PAGE.format(
        accent=accent, content="\n".join(parts), name=NAME, language=message.language
    )


def _paragraphs(text: str) -> str:
    """Return text as HTML, with its line breaks, and a summary's items as lists."""
    parts = []
    for block in "\n".join(escape(text).splitlines()).split("\n\n"):
        lines = block.split("\n")
        if lines[1:] and lines[1].startswith(_BULLET) and not _is_item(lines[0]):
            parts.append(_HEADING.format(lines.pop(0)))
        for are_items, run in groupby(lines, _is_item):
            if are_items:
                items = (f"<li>{line.removeprefix(_BULLET)}</li>" for line in run)
                parts.append(_LIST.format("".join(items)))
            else:
                parts.append(_PARAGRAPH.format("<br>".join(run)))
    return "\n".join(parts)


def _is_item(line: str) -> bool:
    return line.startswith(_BULLET)
