"""Renders the page that an answer link opens. It has no scripts or external resources."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from html import escape
from http import HTTPStatus
from typing import Final

from homeassistant.util import dt as dt_util

from ..channels.text_limits import cut
from ..const import NAME
from ..engine import (
    ADMINS_ROUND,
    ALL_CLEAR_ROUND,
    Case,
    Priority,
    State,
    Text,
    item_words,
    own_words,
    words_of_members,
)
from ..phrases import Language, clock, joined, say
from .common import REPLACED, Pick, outcome, picks

_TITLE_LENGTH: Final = 200
_TEXT_LENGTH: Final = 2000
_STYLE: Final = """
:root { color-scheme: light dark; --page: #f2f4f7; --card: #fff; --ink: #1b1f24;
  --quiet: #59636e; --accent: #0b6bb5; --good: #14632e; --good-back: #e3f5e8 }
@media (prefers-color-scheme: dark) {
  :root { --page: #111418; --card: #1e2329; --ink: #e6e9ed; --quiet: #a3adb8;
    --good: #8fe0a8; --good-back: #17321f }
}
body { margin: 0; padding: 24px 16px; background: var(--page); color: var(--ink);
  font: 17px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
main { box-sizing: border-box; max-width: 460px; margin: 0 auto; padding: 20px;
  background: var(--card); border-radius: 12px; border-top: 4px solid var(--accent) }
.high { --accent: #b45309 }
.critical { --accent: #c62828 }
h1 { margin: 0; font-size: 22px; line-height: 1.25 }
p { margin: 10px 0 0; white-space: pre-line }
small, footer { display: block; color: var(--quiet); font-size: 14px }
header { margin-bottom: 6px }
form, [role=status] { margin-top: 20px }
form small, footer { margin-top: 12px; text-align: center }
button { width: 100%; min-height: 52px; padding: 12px; border: 0; border-radius: 10px;
  background: var(--accent); color: #fff; font: inherit; font-weight: 600;
  cursor: pointer }
button:focus-visible { outline: 3px solid var(--ink); outline-offset: 2px }
[role=status] { padding: 14px 16px; border-radius: 10px; background: var(--good-back);
  color: var(--good) }
"""
_DOCUMENT: Final = """\
<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}</title>
<style>{style}</style>
</head>
<body>
<main class="{tone}">{content}</main>
<footer>{name}</footer>
</body>
</html>
"""
_STYLE_HASH: Final = b64encode(sha256(_STYLE.encode()).digest()).decode()
HEADERS: Final = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; form-action 'self';"
        " frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow",
}


@dataclass(frozen=True, slots=True)
class Page:
    """A whole document, and its status."""

    status: HTTPStatus
    html: str


class Pages:
    """The pages in one language."""

    def __init__(self, language: Language) -> None:
        """Keep the reader's language."""
        self._language = language

    def notice(self, status: HTTPStatus, key: str) -> Page:
        """Return a page that shows nothing of any notification."""
        title, text = say(f"page.{key}.title"), say(f"page.{key}")
        return self._page(status, "", self._tag("h1", title) + self._tag("p", text))

    def question(
        self, case: Case, members: Sequence[Case], party: str, pick: Pick, name: str
    ) -> Page:
        """Return the page that asks to confirm. Its form posts to the page's own URL."""
        button = self._tag("button", picks(case.seen_by(party))[pick])
        note = self._tag("small", say("page.answering_as", name=name))
        form = f'<form method="post">{button}{note}</form>'
        return self._notification_page(case, members, party, form)

    def closed(
        self, case: Case, members: Sequence[Case], party: str, *, just_now: bool
    ) -> Page:
        """Return the page for a notification that is already answered or resolved."""
        answer, resolution = case.facts.answer, case.facts.resolution
        notes, wall = [], case.notification.wall
        if just_now:
            notes.append(say("page.thanks"))
        elif answer:
            notes.append(say("page.answered_at", time=_display_time(wall(answer.at))))
        if resolution:
            notes.append(
                say("page.resolved_at", time=_display_time(wall(resolution.at)))
            )
        if not just_now:
            notes.append(say("page.done"))
        status = self._tag("strong", joined(" ", ("✓", outcome(case))))
        status += self._tag("small", joined(" ", notes))
        return self._notification_page(
            case, members, party, f'<div role="status">{status}</div>'
        )

    def _notification_page(
        self, case: Case, members: Sequence[Case], party: str, ending: str
    ) -> Page:
        notification, words = case.seen_by(party), _words(case, members, party)
        title, message = self._language.translate((words.title, words.message))
        priority = notification.priority
        occurred_at = notification.wall(notification.occurred_at)
        labels = (
            say(f"priority.{priority.word}") if priority >= Priority.HIGH else None,
            notification.place,
            # Without a script the page cannot know the reader's time zone, so it names
            # the home's.
            joined(
                " ",
                (_display_time(occurred_at), _local(occurred_at).tzname()),
            ),
        )
        parts = [f"<header>{self._tag('small', joined(' · ', labels))}</header>"]
        if title:
            parts.append(self._tag("h1", cut(title, _TITLE_LENGTH)))
        if message:
            is_heading = not title and len(message) <= _TITLE_LENGTH
            parts.append(
                self._tag("h1" if is_heading else "p", cut(message, _TEXT_LENGTH))
            )
        if case.parties[party]:
            parts.append(f"<p>{self._tag('em', REPLACED)}</p>")
        return self._page(HTTPStatus.OK, priority.word, "".join(parts) + ending)

    def _tag(self, name: str, text: str) -> str:
        return f'<{name} dir="auto">{escape(self._language.translate(text))}</{name}>'

    def _page(self, status: HTTPStatus, tone: str, content: str) -> Page:
        document = _DOCUMENT.format(
            language=self._language.code,
            name=NAME,
            style=_STYLE,
            tone=tone,
            content=content,
        )
        return Page(status, document)


def _words(case: Case, members: Sequence[Case], party: str) -> Text:
    """Return the text that a party was sent, since a template may have hidden the original."""
    alike = [each for each in members if each.state is case.state]
    if (membership := case.notification.group) and len(alike) > 1:
        return words_of_members(
            alike, membership.name, over=case.state is State.RESOLVED
        )
    is_question = case.seen_by(party).message != case.notification.message
    told = [
        delivery
        for delivery in case.messages()
        if delivery.party == party
        and delivery.round != ALL_CLEAR_ROUND
        and (delivery.text or delivery.round == ADMINS_ROUND or is_question)
    ]
    return item_words(case, told[-1]) if told else own_words(case)


def _local(instant: float) -> datetime:
    return dt_util.as_local(dt_util.utc_from_timestamp(instant))


def _display_time(instant: float) -> str:
    """Return a time with its date, unless that is today: a link may be opened days later."""
    at = _local(instant)
    return clock(at, dated=at.date() != dt_util.now().date())
