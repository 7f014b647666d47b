"""Requests and notifications. Times and durations are seconds on the steady clock."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum, auto
from typing import Any, Final

from ...phrases import say

HOME: Final = "home"
DEFAULT_TYPE: Final = "general"
# The type of an adopted push that no automation or script is known to have sent.
ADOPTED_TYPE: Final = "adopted"
# Our notice to the admins that part of the configuration was skipped.
CONFIGURATION_TYPE: Final = "notify_tree.configuration"
# Our notice to the admins that a destination's daily budget is nearly spent.
BUDGET_TYPE: Final = "notify_tree.budget"
# Our notice, to the admins or the sender, that a private notification reached nobody.
UNDELIVERED_TYPE: Final = "notify_tree.undelivered"
# Our notice that the safety check has found something broken.
SAFETY_TYPE: Final = "notify_tree.safety"
# No rule applies to these, since a rule may be what has gone wrong.
UNRULED_TYPES: Final = (CONFIGURATION_TYPE, BUDGET_TYPE, UNDELIVERED_TYPE, SAFETY_TYPE)
# Our notice that an answer's action failed. It passes quiet hours and silences, since
# its reader has just answered and so is awake.
ANSWER_FAILED_TYPE: Final = "notify_tree.answer_failed"
# The tag of a group's message is this prefix plus the group's uid.
GROUP_TAG: Final = "group-"

MINUTE: Final = 60.0
HOUR: Final = 60 * MINUTE
DAY: Final = 24 * HOUR


class Priority(IntEnum):
    """How much a notification matters."""

    LOW = 0
    NORMAL = 1
    HIGH = 2
    CRITICAL = 3

    @property
    def word(self) -> str:
        """Return the priority as users write it."""
        return self._name_.lower()

    @property
    def phrase(self) -> str:
        """Return the priority as a sentence names it."""
        return say(f"priority.in_sentence.{self.word}")


class Kind(StrEnum):
    """What a notification is for. Only events have inbox entries."""

    EVENT = "event"
    COMMAND = "command"  # for the companion app
    SUMMARY = "summary"  # never stored: how programs and templates see a bundle


class Medium(StrEnum):
    """What a destination must be able to do, to be sent a notification."""

    # Rewrite an earlier message in place, without a sound.
    UPDATE = auto()
    # Speak. Its kind is COMMAND, but it follows the rules and holds of a message.
    SPEECH = auto()


@dataclass(frozen=True, slots=True)
class Grouping:
    """How notifications become one message."""

    # "area", "floor" or "device": a group for each. None means a group for the whole home.
    by: str | None = None
    wait: float = 30.0


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertOptions:
    """How an alert wants its incidents treated."""

    # The alert's key, which drafting fills in, and what people call the alert.
    alert: str = ""
    name: str = ""
    group: Grouping | None = None
    # False where `group: false` is written.
    groups_floods: bool = True
    # False where `clear_for` is written.
    steadies_flapping: bool = True
    # None for `until_acknowledged` or `recheck` means the default for the priority that
    # the rules give. So does `has_default_repeat` for `repeat`.
    until_acknowledged: bool | None = False
    # How long after an answer a problem that is still there is raised again; 0 for never.
    recheck: float | None = 0
    has_default_repeat: bool = False
    # The keys of other alerts.
    suppressed_by: tuple[str, ...] = ()
    # The device class of the incident's entity.
    device_class: str | None = None
    # Whether the problem is that the entity is unavailable.
    offline: bool = False
    # Its entity only repeats another alarm, as a linked smoke alarm does.
    is_relay: bool = False
    # Its problem ends by itself, as a siren does, so an end does not mean that all is well.
    times_out: bool = False
    # During a holiday, the people who cover it are told too.
    needs_cover: bool = False
    # For a check-in, the question for the people who are asked. Only they get its
    # buttons.
    question: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class GroupMembership:
    """The group that a notification belongs to."""

    # The uid of the group's first member.
    uid: str
    # What its members have in common.
    key: str
    name: str
    began_at: float
    wait: float
    # It was formed because of a flood, and not because it was asked for.
    is_flood: bool = False

    @property
    def opens_at(self) -> float:
        """Return when the group's first message is due."""
        return self.began_at + self.wait


class ActorKind(StrEnum):
    """What can raise or resolve a notification."""

    PERSON = auto()
    # A login that belongs to no person.
    USER = auto()
    AUTOMATION = auto()
    SCRIPT = auto()
    ALERT = auto()
    MQTT = auto()
    SITE = auto()
    # Home Assistant, another integration, or Notify Tree itself.
    SYSTEM = auto()


@dataclass(frozen=True, slots=True)
class Actor:
    """Who raised or resolved a notification."""

    kind: ActorKind
    # A person's or an alert's key, a user's or an entity's id, a topic, or a site.
    id: str | None = None
    name: str | None = field(default=None, compare=False)
    # False for a user who is no admin.
    trusted: bool = True

    @property
    def is_human(self) -> bool:
        """Return whether someone acted, rather than a program."""
        return self.kind in (ActorKind.PERSON, ActorKind.USER)


SYSTEM: Final = Actor(ActorKind.SYSTEM)


@dataclass(frozen=True, slots=True)
class Choice:
    """One of a notification's answers."""

    id: str
    title: str
    # This answer does not acknowledge. It runs the next escalation step at once.
    escalate: bool = False


@dataclass(frozen=True, slots=True)
class Text:
    """The words of a message."""

    title: str | None
    message: str
    html: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Content:
    """The fields that a request and the notification made from it share."""

    kind: Kind = Kind.EVENT
    type: str = DEFAULT_TYPE
    source: str = HOME
    title: str | None = None
    message: str = ""
    priority: Priority = Priority.NORMAL
    thread: str | None = None
    to: tuple[str, ...] | None = None
    via: tuple[str, ...] | None = None
    answers: tuple[Choice, ...] = ()
    url: str | None = None
    image: str | None = None
    payload: Mapping[str, Any] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)
    # The gaps between reminders; the last gap repeats.
    repeat: tuple[float, ...] = ()
    # Its raiser will resolve it, so it stays in memory until then.
    incident: bool = False
    medium: Medium | None = None
    conduct: AlertOptions | None = None
    # A test message. It is not muted or held any more than a real one, and goes only to
    # the people whom it names.
    rehearsal: bool = False
    # For an adopted push, the mobile_app entry whose action was called.
    phone: str | None = None
    # Unknown for what was stored in format 1.
    raised_by: Actor | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Request(Content):
    """A validated request to raise a notification, with its source not yet resolved."""

    id: str | None = None
    ack: bool | None = None
    expires_after: float | None = None
    # By the wall clock.
    occurred_at: float | None = None
    # A field that might have kept it private was unusable. With no `to`, only the
    # admins are told, unless it is an alarm.
    has_unclear_audience: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Notification(Content):
    """One occurrence of an event. It is immutable: what happens later is in its facts."""

    # Unique to this occurrence, whereas `id` may be reused. Uids sort by age.
    uid: str
    id: str
    id_generated: bool = False
    ack: bool = False
    # The priority before the rules. `priority` is the priority after them.
    raised_priority: Priority = Priority.NORMAL
    # The source and the nodes above it when it was raised, nearest first.
    path: tuple[str, ...] = (HOME,)
    place: str | None = None
    # Why it was raised at home instead of at the source that was written.
    source_problem: str | None = None
    # The site that raised it, or None for this site.
    site: str | None = None
    # The raising instance's own site name at the time, if it was in a cluster.
    home_site: str | None = None
    occurred_at: float
    raised_at: float
    expires_at: float | None = None
    # How far the wall clock was ahead of the steady clock when this was last live.
    clock_offset: int = 0
    group: GroupMembership | None = None
    # Its problem keeps coming back.
    flapping: bool = False
    # Its problem has rung before: it has returned, or is still there after its answer.
    recurs: bool = False
    # For a recheck, the uid of the notification that was answered.
    follows: str | None = None

    @property
    def wants_answer(self) -> bool:
        """Return whether someone is asked to acknowledge or choose."""
        return self.ack or bool(self.answers)

    @property
    def is_check_in(self) -> bool:
        """Return whether it asks someone if they are all right, ahead of an alarm."""
        return bool(self.conduct and self.conduct.question)

    @property
    def is_residents_rehearsal(self) -> bool:
        """Return whether it is a test that someone who is no admin has asked for."""
        return self.rehearsal and not (self.raised_by and self.raised_by.trusted)

    @property
    def is_plain_push(self) -> bool:
        """Return whether it is an adopted push to which no rule gave a priority or steps."""
        is_unchanged = not self.ack and self.priority is self.raised_priority
        return self.phone is not None and is_unchanged

    @property
    def alert(self) -> str | None:
        """Return the key of the alert that raised it, if an alert did."""
        raiser = self.raised_by
        return raiser.id if raiser and raiser.kind is ActorKind.ALERT else None

    @property
    def tag(self) -> str:
        """Return the name under which a phone replaces or clears it."""
        if self.group:
            return GROUP_TAG + self.group.uid
        if self.thread and self.home_site and self.site is None:
            # Use the same tag as the other sites do, since they may send to the same
            # phone.
            return f"{self.home_site}/{self.thread}"
        return self.thread or self.uid

    def node(self, kind: str) -> str | None:
        """Return the node of a `kind` (area, floor or device) on its path, if there is one."""
        return next((each for each in self.path if each.startswith(f"{kind}:")), None)

    def wall(self, steady: float) -> float:
        """Convert one of its steady-clock times to the wall clock."""
        return steady + self.clock_offset

    def has_expired(self, now: float) -> bool:
        """Return whether its `expires_after` has run out."""
        return self.expires_at is not None and now >= self.expires_at
