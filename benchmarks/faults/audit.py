"""Compares what arrived at the servers with what was accepted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
import re
import time

from lab.house import PHONES
from lab.servers import Mailpit
from lab.standins import Relay
from lab.waiting import now

MAIL = "mail"
DESTINATIONS = (*PHONES, MAIL)
# A message is in flight until its outcome is on disk, which may take this long.
LONGEST_COMMIT = 2.0
# A clock that is set forward makes what waits late, and so a backlog.
BACKLOG = re.compile(r"(\d+) notifications that could not be sent in time")


@dataclass(frozen=True, order=True)
class Arrival:
    """A message that a server accepted. `key` is its tag or Message-ID."""

    at: float
    name: str
    destination: str
    key: str


@dataclass(frozen=True)
class Kill:
    """When a process was away, and the destinations to which that may repeat a message."""

    start: float
    end: float
    destinations: Collection[str]

    def explains(self, first: Arrival, second: Arrival) -> bool:
        """Return whether a repeated message was in flight at this kill."""
        return (
            first.destination in self.destinations
            and self.start - LONGEST_COMMIT <= first.at <= self.end
            and second.at >= self.start
        )


@dataclass
class Findings:
    """Each list holds a notification's name and a destination."""

    accepted: int
    lost: list[tuple[str, str]]
    summarised: list[tuple[str, str]] = field(default_factory=list)
    in_flight: list[tuple[str, str]] = field(default_factory=list)
    rekeyed: list[tuple[str, str]] = field(default_factory=list)
    unexplained: list[tuple[str, str]] = field(default_factory=list)

    @property
    def whole(self) -> bool:
        """Whether nothing was lost, and only a kill repeated anything."""
        return not (self.lost or self.unexplained)

    def __str__(self) -> str:
        """Return the report."""
        return (
            f"Accepted: {self.accepted:,}, each for {len(DESTINATIONS)} destinations\n"
            f"Lost: {len(self.lost)} {self.lost[:10] or ''}\n"
            f"In the summary of a backlog: {len(self.summarised)}\n"
            f"Repeated, in flight at a kill: {len(self.in_flight)}"
            f" ({len(self.rekeyed)} with a new tag or Message-ID)\n"
            f"Repeated otherwise: {len(self.unexplained)} {self.unexplained[:10] or ''}"
        )


def arrivals(relay: Relay, mailpit: Mailpit) -> Iterator[Arrival]:
    """Return every push and mail."""
    for push in relay.accepted():
        yield Arrival(push.at, push.json["title"], push.to, push.json["data"]["tag"])
    epoch = time.time() - now()
    for mail in mailpit.summaries():
        at = datetime.fromisoformat(mail["Created"]).timestamp() - epoch
        yield Arrival(at, mail["Subject"], MAIL, mail["MessageID"])


def audit(
    accepted: Collection[str], arrived: Iterable[Arrival], kills: Collection[Kill]
) -> Findings:
    """Find what is missing, and what came more than once."""
    copies: dict[tuple[str, str], list[Arrival]] = defaultdict(list)
    backlogs: dict[str, dict[str, int]] = defaultdict(dict)
    for arrival in sorted(arrived):
        if backlog := BACKLOG.fullmatch(arrival.name):
            backlogs[arrival.destination][arrival.key] = int(backlog[1])
        else:
            copies[arrival.name, arrival.destination].append(arrival)
    due = {(name, destination) for name in accepted for destination in DESTINATIONS}
    findings = Findings(len(accepted), [])
    for destination in DESTINATIONS:
        missing = sorted(each for each in due - copies.keys() if each[1] == destination)
        counted = sum(backlogs[destination].values())
        findings.summarised += missing[:counted]
        findings.lost += missing[counted:]
    for message, same in copies.items():
        for first, second in pairwise(same):
            if not any(kill.explains(first, second) for kill in kills):
                findings.unexplained.append(message)
                continue
            findings.in_flight.append(message)
            if first.key != second.key:
                findings.rekeyed.append(message)
    return findings
