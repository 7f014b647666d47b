"""Shortens a huge MQTT payload before it is parsed, and keeps an alarm's fields.

Parsing all of it would take seconds, and the messages behind it have to wait.
"""

from collections.abc import Iterator
from itertools import pairwise
import re
from typing import Final

from .mqtt_fields import CRITICAL_PRIORITY

_BLOCK_BYTES: Final = 64 * 1024
# We keep this many blocks of each end, and at most as many of the middle.
_KEPT_BLOCKS: Final = 32
_LONGEST_ESCAPE: Final = len(r"\u0000")
_SAYS_CRITICAL: Final = re.compile(CRITICAL_PRIORITY.encode())


def shortened(payload: bytes) -> bytes:
    """Cut pictures and logs out of the middle of a payload of over 4 MiB."""
    blocks = list(_blocks(payload))
    middle = range(_KEPT_BLOCKS, len(blocks) - _KEPT_BLOCKS)
    # A block with no quote or colon holds no field. It is part of a picture.
    kept = [n for n in middle if b'"' in blocks[n] or b":" in blocks[n]]
    if len(kept) > _KEPT_BLOCKS:
        # A log is full of both, so keep only what surrounds a critical priority.
        kept = _around_critical(blocks)
    return b"".join(
        block for n, block in enumerate(blocks) if n not in middle or n in kept
    )


def _blocks(payload: bytes) -> Iterator[bytes]:
    """Split a payload, but never inside a JSON escape, so that a cut string stays valid."""
    start = 0
    while block := payload[start : start + _BLOCK_BYTES]:
        if (escape := block.rfind(b"\\", -_LONGEST_ESCAPE)) > 0:
            block = block[:escape].rstrip(b"\\") or block
        yield block
        start += len(block)


def _around_critical(blocks: list[bytes]) -> list[int]:
    """Return the numbers of the blocks around the first critical priority in the middle."""
    # Search two blocks at a time, since the words may begin in one and end in the next.
    pairs = pairwise(blocks[_KEPT_BLOCKS - 1 :])
    for n, (before, block) in enumerate(pairs, _KEPT_BLOCKS):
        if _SAYS_CRITICAL.search((before + block).lower()):
            return [n - 1, n, n + 1]
    return []
