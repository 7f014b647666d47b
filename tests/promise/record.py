"""All that the oracle may know: what the walk did, and what the providers accepted.

Times are the seconds that really pass, whatever the house's clock shows.
"""

from dataclasses import dataclass, field
from math import inf
import re

# A subject's name is in every text about it, such as "[leak-3] is on".
_SUBJECT = re.compile(r"\[(\w+-\d+)\]")


@dataclass(frozen=True)
class Way:
    """A person's phone, mailbox or number. `reach` is app, email, sms or voice."""

    person: str
    reach: str


# How a holiday's cover is reached. She hears of the alerts, and no sender names her.
COVER = Way("dora", "sms")


@dataclass(frozen=True)
class Sender:
    """An alert or an automation that raises alarms, as the household wrote it."""

    name: str
    is_alert: bool
    until_acknowledged: bool
    may_group: bool
    first: frozenset[Way]
    # Each step's delay and ways. No step names someone of the first message.
    steps: tuple[tuple[float, frozenset[Way]], ...]


@dataclass
class Subject:
    """A sensor, or one `send`, with its `on`, `off`, `answer` and `resolve` in order."""

    name: str
    sender: Sender
    area: str | None = None
    device_class: str | None = None
    events: list[tuple[float, str]] = field(default_factory=list)


@dataclass
class Message:
    """What a provider accepted."""

    at: float
    way: Way
    address: str
    text: str
    rings: bool
    # It is a quiet update, or its note says that it is a reminder or a return.
    is_again: bool = False
    # It is a return or a recheck.
    is_return: bool = False
    # What the push relay had left of the phone's quota before this message.
    left: float = inf
    # When the provider said that a call had ended, and so freed the line.
    ended_at: float = inf
    subjects: frozenset[str] = field(init=False)

    def __post_init__(self):
        self.subjects = frozenset(_SUBJECT.findall(self.text))

    def says_on(self, name):
        """Return whether it rang to say that a subject's problem is there."""
        is_on = f"[{name}] is on" in self.text or f"[{name}] is still on" in self.text
        return self.rings and is_on and "✓" not in self.text

    def is_from(self, sender):
        return any(each.startswith(f"{sender.name}-") for each in self.subjects)


@dataclass
class Span:
    """A stretch of time. `what` is a silence's type or an outage's reach; None is all."""

    start: float
    end: float
    what: str | None = None


@dataclass
class Record:
    subjects: dict[str, Subject] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)
    # Only the silences with `include_critical`.
    silences: list[Span] = field(default_factory=list)
    outages: list[Span] = field(default_factory=list)
    downtimes: list[Span] = field(default_factory=list)
    # When each phone's quota was whole again.
    quota_resets: list[float] = field(default_factory=list)
    holiday_since: float = inf
    holiday_until: float = inf
    end: float = 0
