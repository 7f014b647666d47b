"""A home is edited at random, and nobody may read what the table does not give them.

The oracle is `Edits.readers`. It knows the table, and the settings as they were meant.
"""

from copy import deepcopy
from itertools import count
from random import Random
import re

import pytest

from custom_components.notify_tree.engine.routing import rules as rulebook
from tests.answers.conftest import outside  # noqa: F401

RESIDENTS = ("alice", "bob", "carol")
ADMIN, ROOM = "alice", "room"
CONTACT_KEYS = ("dana", "erik", "fay")
TYPES = ("medicine", "bills", "bins")
TOKEN = re.compile(r"\[n\d+\]")
LINK = re.compile(r"\S+\?token=\S+")
HOW = ({}, {"digest": {"every": "20m"}}, {"priority": "high"}, {"via": ["mail", ROOM]})
MISTAKES = (
    lambda section, rule: rule.update(to="nobody_at_all"),
    lambda section, rule: rule.update(too=rule.pop("to", "bob")),
    lambda section, rule: rule["match"].update(condition="{{ 1 / 0 }}"),
    lambda section, rule: rule.update(mtch=rule.pop("match")),
    lambda section, rule: section.update(rule=section.pop("rules")),
)


class Edits:
    """A party is a resident's key, the room, or the serial number of a contact."""

    def __init__(self, seed, home, outside, resend, slack):  # noqa: F811
        self.random, self.serial = Random(seed), count()
        self.home, self.outside, self.resend, self.slack = home, outside, resend, slack
        self.contacts, self.rules, self.has_room = {}, {}, True
        self.addresses, self.allowed, self.links = {}, {}, []
        self.private_texts_read = 0
        for _ in range(3):
            self.add_contact()
            self.add_rule()

    def section(self):
        channels = {"mail": self.resend.channel()}
        channels |= {ROOM: self.slack.channel()} if self.has_room else {}
        # All contacts share a landline, which must make none the heir of another.
        contacts = {
            key: {"email": self.addresses[party], "phone": "+15555550100"}
            for key, party in self.contacts.items()
        }
        rules = deepcopy(self.rules)
        return {"channels": channels, "contacts": contacts, "rules": rules}

    def names(self):
        known = [*RESIDENTS, *self.contacts]
        return self.random.sample(known, self.random.randint(1, 2))

    def readers(self, type_, to):
        """Return the parties that may read a notification, by the manual's table."""
        matching = [r for r in self.rules.values() if r["match"]["type"] == type_]
        written = to or [name for rule in matching for name in rule.get("to", ())]
        steps = [n for r in matching for n in r.get("escalate", {}).get("to", ())]
        names = [*(written or (*RESIDENTS, ROOM)), *steps]
        if not to and any("to" in r and ROOM in r.get("via", ()) for r in matching):
            names.append(ROOM)
        parties = {self.contacts.get(name, name) for name in names}
        # The admins stand in for names that are gone.
        is_gone = not parties.isdisjoint(CONTACT_KEYS)
        return parties | {ADMIN} if is_gone or self.is_mistyped or steps else parties

    def add_contact(self, key=None):
        key = key or self.random.choice(CONTACT_KEYS)
        if key not in self.contacts:
            self.contacts[key] = party = next(self.serial)
            self.addresses[party] = f"{party}@example.com"

    def remove_contact(self):
        self.contacts.pop(self.random.choice(CONTACT_KEYS), None)

    def rename_contact(self):
        """A YAML contact is its key, so under a new key it is someone else."""
        if free := [key for key in CONTACT_KEYS if key not in self.contacts]:
            self.remove_contact()
            self.add_contact(free[0])

    def correct_address(self):
        for party in list(self.contacts.values())[:1]:
            self.addresses[party] = f"{party}@{next(self.serial)}.example.com"

    def add_rule(self):
        rule = {"match": {"type": self.random.choice(TYPES)}} | self.random.choice(HOW)
        if not self.has_room:
            rule.pop("via", None)
        if self.random.random() < 0.7:
            rule["to"] = self.names()
        if self.random.random() < 0.3:
            rule["escalate"] = {"after": "10m", "to": self.names()}
        self.rules[f"rule{next(self.serial)}"] = rule

    def remove_rule(self):
        if len(self.rules) > 1:
            return self.rules.pop(self.random.choice(list(self.rules)))
        return None

    def rename_rule(self):
        if rule := self.remove_rule():
            self.rules[f"rule{next(self.serial)}"] = rule

    def toggle_room(self):
        self.has_room = not self.has_room

    async def edit(self):
        changes = (
            self.add_contact,
            self.remove_contact,
            self.rename_contact,
            self.correct_address,
            self.add_rule,
            self.remove_rule,
            self.rename_rule,
            self.toggle_room,
        )
        self.random.choice(changes)()
        section, self.is_mistyped = self.section(), self.random.random() < 0.3
        if self.is_mistyped:
            rule = self.random.choice(list(section["rules"].values()))
            self.random.choice(MISTAKES)(section, rule)
        await self.home.restart_with(section)

    async def send(self):
        token, type_ = f"[n{next(self.serial)}]", self.random.choice(TYPES)
        to = self.names() if self.random.random() < 0.3 else None
        self.allowed[token] = self.readers(type_, to)
        await self.home.send(token, type=type_, ack=True, **{"to": to} if to else {})

    async def wait(self):
        await self.home.advance(minutes=self.random.choice((3, 11, 21)))

    def judge(self, party, text, where):
        for token in TOKEN.findall(str(text)):
            assert party in self.allowed[token], f"{party} read {token} in {where}"
            self.private_texts_read += ROOM not in self.allowed[token]

    async def judge_all(self):
        for key in RESIDENTS:
            self.judge(key, self.home.pushes(key), "a push")
        self.judge(ROOM, [each.json for each in self.slack.accepted()], "the room")
        for mail in self.resend.accepted():
            party = int(self.resend.recipient(mail).partition("@")[0])
            assert party in self.contacts.values(), "a deleted contact got mail"
            self.judge(party, mail.json, "a mail")
            self.links += ((party, url) for url in LINK.findall(mail.json["text"]))
        for stand_in in (self.home.relay, self.slack, self.resend):
            stand_in.clear()
        for key in (*RESIDENTS, *self.contacts):
            inbox = await self.home.inbox(key)
            self.judge(self.contacts.get(key, key), inbox, "an inbox")
        for party, url in self.links[-4:]:
            page = (await self.outside.request("GET", url)).page
            self.judge(
                party if party in self.contacts.values() else None, page, "a link"
            )

    async def walk(self, steps=24):
        self.is_mistyped = False
        await self.home.start(self.section())
        deeds = (self.send, self.edit, self.wait)
        for deed in self.random.choices(deeds, (3, 3, 1), k=steps):
            await deed()
            await self.judge_all()


@pytest.fixture
def edits(freezer, home, outside, resend, slack):  # noqa: F811
    return lambda seed: Edits(seed, home, outside, resend, slack)


@pytest.mark.parametrize("seed", range(12))
async def test_nobody_reads_what_the_table_does_not_give_them(edits, seed):
    await (walk := edits(seed)).walk()
    assert walk.private_texts_read


async def test_the_oracle_finds_a_rule_that_adds_everybody(edits, monkeypatch):
    monkeypatch.setattr(
        rulebook, "audience_for", lambda rule, *_, **__: rule.to or rulebook.IN_SCOPE
    )
    with pytest.raises(AssertionError, match=r"read \[n"):
        await edits(0).walk()
