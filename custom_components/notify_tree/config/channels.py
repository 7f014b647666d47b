"""Reads and validates an entry of `channels:`."""

from dataclasses import replace
from typing import Any, Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers.selector import (
    BooleanSelector,
    NumberSelector,
    NumberSelectorMode,
)
import probatio

from ..channels.registry import CHANNEL_TYPES
from ..engine import HOME, ChannelPolicy, Reach
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from ..schema.mapping import Key, lower_keys, nearest_word, read, read_fields, under
from .references import Names
from .settings import ChannelSettings
from .shared_fields import LANGUAGE, PRIORITY
from .throttle import THROTTLE

# The name and the type of the default channel, which needs no configuration.
PUSH: Final = "push"
_PUSH_TYPE: Final = "mobile_app"

_PERSON: Final = Field("person", values.text)
_ALLOW_ANSWERS: Final = Field(
    "allow_answers", values.boolean, BooleanSelector(), default=False
)
_AT: Final = Field("at", values.nodes, default=HOME)
_QUIET_HOURS: Final = Field("quiet_hours", values.quiet_hours)
_DAILY_LIMIT: Final = NumberSelector(
    {"min": 1, "max": 100_000, "mode": NumberSelectorMode.BOX}
)
_COMMON: Final = (
    THROTTLE,
    Field("fallback", values.name),
    Field("daily_limit", values.integer(1, 100_000), _DAILY_LIMIT),
    Field("enabled", values.boolean, BooleanSelector(), default=True),
)
# The keys that are safe to drop. Dropping any other could send an alarm to the wrong
# server or the wrong people.
_DISPENSABLE: Final = (
    "min_priority",
    "throttle",
    "fallback",
    "daily_limit",
    "language",
    "quiet_hours",
    "allow_answers",
)


def channel_fields(type_: str) -> tuple[Field, ...]:
    """Return a type's own fields, and then the fields of the channel's policy."""
    channel = CHANNEL_TYPES[type_]
    person = (_PERSON,) if channel.takes_person else ()
    shared_field = _QUIET_HOURS if channel.aloud else _ALLOW_ANSWERS
    shared = (shared_field, LANGUAGE) if channel.reach is Reach.FIXED else ()
    min_priority_field = Field(
        "min_priority", values.priority, PRIORITY, default=channel.min_priority.word
    )
    return (*channel.fields, *person, _AT, min_priority_field, *_COMMON, *shared)


async def async_read_channel(
    hass: HomeAssistant, key: str, raw: Any
) -> ChannelSettings:
    """Validate a channel's keys. `link_channel` checks its references to other entries."""
    written = lower_keys(raw)
    type_ = read(
        {"type": written.pop("type", _PUSH_TYPE if key == PUSH else None)},
        {"type": values.one_of(*CHANNEL_TYPES)},
        required=["type"],
    )["type"]
    channel = CHANNEL_TYPES[type_]
    policy = read_fields(written, channel_fields(type_))
    options = {field.key: policy.pop(field.key) for field in channel.fields}
    if policy["fallback"] == key:
        raise probatio.Invalid(say("invalid.own_fallback"), path=["fallback"])
    reach = channel.reach_with(options)
    if reach is not Reach.FIXED and policy.get("person"):
        problem = say("invalid.not_with", key=Key("personal"))
        raise probatio.Invalid(problem, path=["person"])
    return ChannelSettings(
        policy=ChannelPolicy(name=key, reach=reach, **policy),
        type=type_,
        options=await channel.async_validate(hass, options),
    )


async def async_salvage_channel(
    hass: HomeAssistant, key: str, raw: Any
) -> ChannelSettings:
    """Read a channel for alarms only, without the keys that they can do without."""
    written = {
        each: value
        for each, value in lower_keys(raw).items()
        if nearest_word(each, _DISPENSABLE) not in _DISPENSABLE
    }
    return await async_read_channel(hass, key, written | {"min_priority": "critical"})


def link_channel(channel: ChannelSettings, names: Names) -> ChannelSettings:
    """Check that a channel's `fallback` and `person` exist, and resolve the person's key."""
    policy = channel.policy
    if policy.fallback is not None:
        with under("fallback"):
            names.channel(policy.fallback)
    if policy.person is not None:
        with under("person"):
            policy = replace(policy, person=names.person(policy.person))
    return replace(channel, policy=policy)
