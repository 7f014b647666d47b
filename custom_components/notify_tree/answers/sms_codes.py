"""Makes the reply codes that go in an SMS, and finds them in a reply."""

import hmac
import re
from typing import Final
import unicodedata

from ..channels.text_limits import cut, one_line
from ..engine import Notification
from ..phrases import joined, say
from .common import Pick, picks

DIGITS: Final = 5

_LOWEST: Final[int] = 10 ** (DIGITS - 1)
_TITLE_LENGTH: Final = 40
_LONGEST_SMS: Final = 1600
# A reply with more codes than this is ignored, so that nobody can guess in bulk.
_MOST_GUESSES: Final = 3
_CODE: Final = re.compile(rf"(?<!\d)\d{{{DIGITS}}}(?!\d)")
# A reaction such as `Liked “…”` or `Vindt '…' leuk` quotes our SMS, code and all, and
# must not count as an answer. In every language the quote is in quotation marks, though
# the closing mark may be cut off.
_QUOTATION: Final = re.compile(
    r"""["“”„«»](?: .*["“”«»] | .* )
    | (?<!\w)['\u2018\u201a\u2039](?: .*['\u2018\u2019\u203a](?!\w) | .* )""",
    re.DOTALL | re.VERBOSE,
)


def codes_of(
    notification: Notification, destination: str, key: str, listing_id: str = ""
) -> dict[Pick, int]:
    """Return a code for each answer, so that a reply is one number in any language."""
    subject = f"{notification.uid} {destination}{listing_id}".encode()
    seed = int.from_bytes(hmac.digest(key.encode(), subject, "sha256"))
    # With this stride, no wrong or swapped digit turns one answer into another.
    return {
        pick: _LOWEST + (seed + (pick or 0) * 23_457) % (9 * _LOWEST)
        for pick in picks(notification)
    }


def hint(notification: Notification, codes: dict[Pick, int]) -> str:
    """Return the sentence that says what to reply."""
    if None in codes:
        return say("sms.hint.acknowledge", code=codes[None])
    choices = (
        say("sms.choice", code=codes[pick], title=cut(one_line(title), _TITLE_LENGTH))
        for pick, title in picks(notification).items()
    )
    return say("sms.hint.choose", choices=joined(", ", choices))


def typed_codes(reply: str) -> set[int]:
    """Return the numbers in a reply that may be codes, in any script's digits."""
    reply = _QUOTATION.sub(_drop_quoted_text, reply[:_LONGEST_SMS])
    digits = "".join(filter(str.isdecimal, reply))
    found = {digits} if len(digits) == DIGITS else set(_CODE.findall(reply))
    return set(map(int, found)) if len(found) <= _MOST_GUESSES else set()


def _drop_quoted_text(quotation: re.Match[str]) -> str:
    """Blank out a quotation that has letters in it. A bare code in quotes is kept."""
    return " " if _letters(quotation[0]) else quotation[0]


def contradicts(reply: str, notification: Notification, pick: Pick) -> bool:
    """Return whether a reply has one answer's code and another's title."""
    said = _letters(reply)
    named = [
        each for each, title in picks(notification).items() if _letters(title) == said
    ]
    return bool(said and named) and pick not in named


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text).casefold()))
