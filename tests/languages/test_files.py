"""Every language has every key, with the same placeholders."""

import json
import re
from string import Formatter

import pytest

from custom_components.notify_tree.phrases import LANGUAGES

from .conftest import FOLDER, templates

FORMS = FOLDER.parent / "translations"
# English has no use for these plural forms, so any language may add them.
OWN_PLURAL = re.compile(r"\.(zero|two|few|many)$")


def placeholders(texts):
    return {
        key: {name for _, name, _, _ in Formatter().parse(text) if name is not None}
        for key, text in texts.items()
        if not OWN_PLURAL.search(key)
    }


def flattened(tree, path=""):
    if isinstance(tree, str):
        return {path: tree}
    return {
        key: text
        for name, branch in tree.items()
        for key, text in flattened(branch, f"{path}.{name}").items()
    }


@pytest.mark.parametrize("code", [each for each in LANGUAGES if each != "en"])
def test_phrases(code):
    assert placeholders(templates(code)) == placeholders(templates("en"))


@pytest.mark.parametrize(
    "name", [each.name for each in sorted(FORMS.iterdir()) if each.stem != "en"]
)
def test_forms(name):
    own, english = (
        flattened(json.loads((FORMS / each).read_bytes())) for each in (name, "en.json")
    )
    assert placeholders(own) == placeholders(english)
