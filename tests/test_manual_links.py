"""Every relative link, picture and anchor of the README and the manual resolves."""

import re

import pytest

from tests.manual import PAGES

CODE = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
LINK = re.compile(r'(?:\]\(|src=")(?!\w+:)([^)"]+)')


def prose(page):
    return CODE.sub("", page.read_text())


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    links = LINK.findall(prose(page))
    assert [link for link in links if not resolves(page, link)] == []
