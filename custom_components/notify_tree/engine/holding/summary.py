"""The words of a digest, or of what quiet hours held."""

from collections.abc import Sequence
from itertools import islice
from typing import Final

from ..model.notification import Text

MAX_LINES: Final = 50
_LINE_WIDTH: Final = 160
_NO_PLACE: Final = "Home"


def one_line(text: Text) -> str:
    """Return a message as an item of a list."""
    words = ": ".join(part for part in (text.title, text.message) if part)
    line = " ".join(words[: 4 * _LINE_WIDTH].split())
    return line if len(line) <= _LINE_WIDTH else f"{line[: _LINE_WIDTH - 1]}…"


def summarise(items: Sequence[tuple[str | None, Text]], occasion: str) -> Text:
    """Return a count and a list of (place, text), grouped by place."""
    places: dict[str, dict[str, int]] = {}
    for place, text in items:
        lines = places.setdefault(place or _NO_PLACE, {})
        line = one_line(text)
        lines[line] = lines.get(line, 0) + 1

    blocks, room, listed = [], MAX_LINES, 0
    for place, lines in places.items():
        if not (shown := list(islice(lines.items(), room))):
            break
        room -= len(shown)
        listed += sum(times for _, times in shown)
        heading = [] if list(places) == [_NO_PLACE] else [place]
        bullets = [
            f"• {line}" if times == 1 else f"• {line} ({times} times)"
            for line, times in shown
        ]
        blocks.append("\n".join(heading + bullets))
    if rest := len(items) - listed:
        blocks.append(f"And {rest} more in the inbox.")
    noun = "notification" if len(items) == 1 else "notifications"
    return Text(f"{len(items)} {noun} {occasion}", "\n\n".join(blocks))
