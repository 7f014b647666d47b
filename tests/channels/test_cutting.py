"""Text is cut between characters, within the limit, and says so."""

import random

import pytest

from custom_components.notify_tree.channels.text_limits import CUT_MARK, cut, json_size

CHARACTERS = [
    "a",
    "é",
    "e\N{COMBINING ACUTE ACCENT}",
    "温",
    '"',
    "✅",
    "❤️",
    "👍🏽",
    "🇫🇷",
    "👨‍👩‍👧‍👦",
]


def test_text_that_just_fits_is_left_alone():
    assert cut("x" * 40, 40) == "x" * 40
    assert cut("x" * 41, 40) == "x" * (40 - len(CUT_MARK)) + CUT_MARK


@pytest.mark.parametrize("size", [len, json_size])
def test_cut_keeps_as_many_whole_characters_as_fit(size):
    chance = random.Random(1)
    for _ in range(300):
        characters = chance.choices(CHARACTERS, k=150)
        limit = chance.randrange(60, 140)
        starts = ("".join(characters[:count]) + CUT_MARK for count in range(150))
        longest = [start for start in starts if size(start) <= limit][-1]

        assert cut("".join(characters), limit, size) == longest
