"""Compares what arrived at the servers with what was accepted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
import re

from lab.house import PHONES

MAIL, CHAT, CALL, SPEAKER = "mail", "chat", "call", "speaker"
DESTINATIONS = (*PHONES, MAIL, CHAT, CALL, SPEAKER)
# A message is in flight until its outcome is on disk, which may take this long.
LONGEST_COMMIT = 2.0
# Setting the clock forward makes queued messages late, so they are sent as one summary
# with this title.
BACKLOG = re.compile(r"(\d+) notifications that could not be sent in time")
GROUP = re.compile(r".*: (\d+) notifications?")
GROUP_TAG = "group-"


@dataclass(frozen=True, order=True)
class Arrival:
    """A message that a server accepted. `key` is its tag or Message-ID."""

    at: float
    name: str
    destination: str
    key: str


@dataclass(frozen=True)
class Kill:
    """When a process was down, and the destinations that may get a duplicate as a result."""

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
    """The audit's result.

    Each list holds pairs of a notification's name and a destination.
    """

    accepted: int
    due: int
    lost: list[tuple[str, str]] = field(default_factory=list)
    grouped: list[tuple[str, str]] = field(default_factory=list)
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
            f"Accepted: {self.accepted:,}, with {self.due:,} messages due\n"
            f"Lost: {len(self.lost)} {self.lost[:10] or ''}\n"
            f"Counted in a group's message: {len(self.grouped)}\n"
            f"In the summary of a backlog: {len(self.summarised)}\n"
            f"Repeated, in flight at a kill: {len(self.in_flight)}"
            f" ({len(self.rekeyed)} with a new tag or Message-ID)\n"
            f"Repeated otherwise: {len(self.unexplained)} {self.unexplained[:10] or ''}"
        )


def audit(
    accepted: Mapping[str, Collection[str]],
    arrived: Iterable[Arrival],
    kills: Collection[Kill],
    members: Collection[str] = (),
) -> Findings:
    """Find the messages that were lost or duplicated.

    `accepted` maps each notification's name to its destinations. The names in `members`
    are expected in group messages.
    """
    copies: dict[tuple[str, str], list[Arrival]] = defaultdict(list)
    # How many notifications each summary or group message covered, by destination and
    # key.
    backlogs: dict[str, dict[str, int]] = defaultdict(dict)
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for arrival in sorted(arrived):
        if backlog := BACKLOG.fullmatch(arrival.name):
            backlogs[arrival.destination][arrival.key] = int(backlog[1])
        elif arrival.key.startswith(GROUP_TAG):
            count = int(group[1]) if (group := GROUP.fullmatch(arrival.name)) else 1
            counts = groups[arrival.destination]
            counts[arrival.key] = max(count, counts.get(arrival.key, 0))
        else:
            copies[arrival.name, arrival.destination].append(arrival)
    due = {
        (name, each) for name, destinations in accepted.items() for each in destinations
    }
    findings = Findings(len(accepted), len(due))
    for destination in DESTINATIONS:
        missing = sorted(each for each in due - copies.keys() if each[1] == destination)
        in_groups = sum(groups[destination].values())
        grouped = [each for each in missing if each[0] in members][:in_groups]
        missing = sorted({*missing} - {*grouped})
        counted = sum(backlogs[destination].values())
        findings.grouped += grouped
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
