"""The base class of the channels, and the message that a channel is given to send."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Final, Protocol

from homeassistant.core import Context, HomeAssistant, callback

from ..engine import Accepted, Failure, Priority, Purpose, Reach, Receipt, Text
from ..phrases import ENGLISH, Language
from ..schema.field import Field
from .text_limits import cut, label, one_line, spoken

# The prefix of an address that means something different at each site of a cluster,
# such as an action's name.
LOCAL: Final = "local:"
# The answer links are dropped if they would leave fewer characters than this for the
# text.
_LEAST_WORDS: Final = 160


class ChannelError(Exception):
    """A send or a check failed, in a way that the channel has classified."""

    def __init__(self, failure: Failure) -> None:
        """Carry the failure."""
        super().__init__(failure.cause)
        self.failure = failure


@dataclass(frozen=True, slots=True)
class Button:
    """One way to answer."""

    title: str
    # What a phone sends back when it is pressed.
    action: str
    # GET shows a confirm page and POST answers. None where links are not offered.
    link: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    """The ways in which the recipient of one message can answer it."""

    buttons: tuple[Button, ...] = ()
    # Whether these buttons go before the caller's own. True for a critical message.
    comes_first: bool = False
    # Shown in a push if there is room for it, and in a personal Telegram chat.
    snooze: Button | None = None
    # A sentence for the end of an SMS or a call, which must survive any cutting.
    reply_hint: str | None = None
    # Where a call's key is posted. `reply_hint` says what the keys are.
    keypad_url: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Picture:
    """A message's image: our own snapshot, or a URL that we never fetch."""

    # Absolute, or a path on Home Assistant. This is what phones are given.
    url: str
    # Absolute and reachable from outside, if there is such an address.
    public_url: str | None = None
    is_snapshot: bool = False
    content: bytes | None = None
    content_type: str | None = None

    @property
    def filename(self) -> str:
        """Name the content, for where it is attached."""
        return f"picture.{(self.content_type or '').rpartition('/')[2]}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """One message for one address. `title` and `text` are plain text, uncut."""

    # The same on every retry, and on no other message. Letters, digits and dashes.
    key: str
    # A mobile_app entry's id, or the person's address. Empty if the channel has one
    # fixed address.
    address: str = ""
    purpose: Purpose = Purpose.MESSAGE
    title: str | None = None
    text: str
    # From the household's template, with its values already escaped.
    html: str | None = None
    # `title` and `text` with the caller's markup for Android.
    markup: Text | None = None
    # An e-mail's subject. If None, the title or else the first line is used.
    subject: str | None = None
    priority: Priority = Priority.NORMAL
    # Whether it rewrites the earlier message with the same tag, without a sound.
    silent: bool = False
    # A message replaces, updates or clears the earlier message with the same tag.
    tag: str
    place: str | None = None
    due_at: float
    # As the raiser gave it: absolute, or a path on Home Assistant.
    url: str | None = None
    # `url` made absolute, or for a summary the inbox; None if that cannot be done.
    public_url: str | None = None
    # The path of the notification in the panel. A push with no `url` opens it.
    inbox_path: str | None = None
    picture: Picture | None = None
    offer: Offer = Offer()
    data: Mapping[str, Any] = field(default_factory=dict)
    # Returns the notification's public fields and `path`, for channels that pass the
    # whole notification on.
    describe: Callable[[], dict[str, Any]]
    # Calls into Home Assistant must carry it, so that loops are noticed.
    context: Context
    # The reader's language. Every text above is already translated into it.
    wording: Language = ENGLISH

    @property
    def language(self) -> str:
        """Return the code of the reader's language, such as `de`."""
        return self.wording.code

    def say(self, key: str, /, **details: object) -> str:
        """Return a phrase in the reader's language."""
        return self.wording.say(key, **details)

    @property
    def is_alarm(self) -> bool:
        """Return whether the message must sound even on a silenced device."""
        return self.priority is Priority.CRITICAL and not self.silent

    @property
    def speech(self) -> str:
        """Return the text to speak, or a stock phrase if nothing is speakable, as with an emoji."""
        return spoken(self.title, self.text) or self.say("speech.no_words")

    def with_links(self, words: str, limit: int) -> str:
        """Return text followed by the answer links, within `limit`. A link is never cut."""
        links = "".join(
            f"\n{one_line(label(each.title))}: {each.link}"
            for each in self.offer.buttons
            if each.link
        )
        if len(links) > limit - _LEAST_WORDS:
            links = ""
        return cut(words, limit - len(links)) + links


class Publish(Protocol):
    """Publishes on our broker connection, and returns once the broker has it."""

    def __call__(self, topic: str, payload: bytes, *, retain: bool) -> Awaitable[None]:
        """Publish at QoS 1, or raise ChannelError."""


@dataclass(frozen=True, slots=True)
class Facilities:
    """The shared services that every channel is given."""

    hass: HomeAssistant
    publish: Publish
    # Gives the prefix of this site's MQTT topics.
    topic_prefix: Callable[[], str]
    # Small JSON values that outlive a restart. A key begins with its channel's type.
    notes: MutableMapping[str, Any] = field(default_factory=dict)


class Channel(ABC):
    """Formats a message, sends it once, and classifies a failure."""

    fields: ClassVar[tuple[Field, ...]] = ()
    # Which kind of address it sends to. A type that overrides `reach_with` leaves this
    # FIXED, so that it accepts the keys of a shared channel.
    reach: ClassVar[Reach] = Reach.FIXED
    # The default of the `min_priority` key.
    min_priority: ClassVar[Priority] = Priority.LOW
    # Whether it accepts the `person` key, which ties the channel to one person.
    takes_person: ClassVar[bool] = False
    # Whether it is given Purpose.UPDATE and Purpose.CLEAR.
    updatable: ClassVar[bool] = False
    # The least time that the provider wants between requests.
    pace: ClassVar[float] = 0
    # Whether programs read it. They need each message separately, never in a bundle.
    for_programs: ClassVar[bool] = False
    # Whether it passes messages to a service that we do not know, which may charge.
    may_cost: ClassVar[bool] = False
    # Whether it speaks aloud, so that a message can be neither read later nor answered.
    aloud: ClassVar[bool] = False
    # Whether the provider refuses a retry whose body differs.
    identical_retries: ClassVar[bool] = False
    # Whether `async_check` reaches the provider, and so proves that an outage is over.
    has_login: ClassVar[bool] = False
    # Whether it sends a snapshot's bytes, and so wants Picture.content.
    embeds_picture: ClassVar[bool] = False
    # The seconds between the inquiries about an accepted message, after the first.
    receipt_waits: ClassVar[tuple[float, ...]] = ()

    def __init__(
        self, facilities: Facilities, name: str, options: Mapping[str, Any]
    ) -> None:
        """Keep the validated value of every one of `fields`. Do no I/O."""
        self.hass = facilities.hass
        self.facilities = facilities
        self.name = name
        self.options = options

    @classmethod  # noqa: B027
    def check_address(cls, address: str) -> None:
        """Raise probatio.Invalid for an entry of `addresses` that cannot be right."""

    @classmethod
    async def async_validate(
        cls, hass: HomeAssistant, options: dict[str, Any]
    ) -> dict[str, Any]:
        """Check what concerns several fields at once, or raise probatio.Invalid."""
        return options

    @classmethod
    def reach_with(cls, options: Mapping[str, Any]) -> Reach:
        """Return which address a channel with some options sends to."""
        return cls.reach

    @property
    def address(self) -> str:
        """Identify the fixed address, or the service that people's listed addresses are on.

        Two channels that send to the same place return the same value. It must hold no
        secret.
        """
        return ""

    @property
    def daily_quota(self) -> int | None:
        """Return how many messages a day the provider is documented to allow."""
        return None

    @callback  # noqa: B027
    def async_open(self) -> None:
        """Start any listeners that the channel needs, until `async_close`."""

    @abstractmethod
    async def async_send(self, message: Message) -> Accepted:
        """Make one attempt, within a time limit, or raise ChannelError."""

    async def async_inquire(self, reference: str) -> Receipt:
        """Ask once what became of an accepted message, or raise ChannelError."""
        return None

    async def async_cancel(self, reference: str) -> None:
        """Stop a message that was accepted with `repeats`, or raise ChannelError."""
        raise NotImplementedError

    async def async_check(self) -> None:  # noqa: B027
        """Try the connection and credentials without sending, or raise ChannelError."""

    async def async_close(self) -> None:  # noqa: B027
        """Release what the channel holds."""
