"""A pseudo-language, in which any Latin word is a word that was not translated."""

import json
from pathlib import Path
import re

import pytest

from custom_components.notify_tree import phrases
from custom_components.notify_tree.phrases import translated
from tests.alerts.conftest import sensors  # noqa: F401
from tests.answers.conftest import outside  # noqa: F401

FOLDER = Path(phrases.__file__).parent


def templates(code):
    return json.loads((FOLDER / f"{code}.json").read_bytes())


def disguised(template):
    """Return a template in Greek letters, with its placeholders."""
    return re.sub(
        r"\{.*?\}|([A-Za-z])",
        lambda found: chr(0x3B1 + ord(found[1]) % 17) if found[1] else found[0],
        template,
    )


def latin_words(text):
    """Return the Latin words of a text, apart from its links."""
    return set(re.findall(r"[A-Za-z]{2,}", re.sub(r"https?://\S+", "", text)))


@pytest.fixture
def pseudo(monkeypatch):
    """Put the pseudo-language in place of German's phrases, and return its code."""
    greek = {key: disguised(text) for key, text in templates("en").items()}
    monkeypatch.setattr(translated, "read_templates", lambda _code: greek)
    return "de"
