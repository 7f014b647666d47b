"""Commands for a user's own settings. No setting can add the user to an audience."""

from dataclasses import replace
from typing import Final

from homeassistant.const import WEEKDAYS

from ..channels.phone_push import async_phone_name
from ..engine import ChannelPolicy, Person, QuietHours, Refusal, RefusalCode
from ..ha_internals.mobile_app import async_apps_by_user
from ..reporting import records
from ..reporting.records import Record
from ..runtime import Runtime
from ..schema import values
from ..sources.caller import Caller
from . import snoozes
from .commands import UID, WORD, WORDS, Command, Fields
from .list_records import brief


async def _settings(runtime: Runtime, caller: Caller, _fields: Fields) -> Record:
    person = caller.require_person(None)
    preferences = runtime.coordinator.view.preferences(person.key)
    hours = preferences.quiet_hours_of(person)
    channels, phones = _channels_of(runtime, person), _phones_of(runtime, person)
    ends = {
        each.uid: each.until
        for each in preferences.snoozes
        if each.until > runtime.coordinator.clock.now()
    }
    snoozed = await runtime.history.async_entries(person.key, sorted(ends)[::-1])
    return {
        "quiet_hours": _hours_record(hours),
        "last_quiet_hours": _hours_record(
            hours or preferences.last_quiet_hours or person.quiet_hours
        ),
        "min_priority": {
            name: preferences.min_priority_of(person, name).word for name in channels
        },
        "floors": {
            name: channel.min_priority.word for name, channel in channels.items()
        },
        "devices": {each: each in person.apps for each in phones},
        "device_names": {each: async_phone_name(runtime.hass, each) for each in phones},
        "muted_types": preferences.muted_types,
        "muted_places": preferences.muted_places,
        "snoozes": [
            {
                "uid": each["uid"],
                "name": each["title"] or each["message"],
                "until": records.iso_time(
                    runtime.coordinator.clock.wall(ends[each["uid"]])
                ),
                "scope": snoozes.scope(runtime, each),
            }
            for each in map(brief, snoozed)
        ],
    }


async def _save_settings(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    coordinator, person = runtime.coordinator, caller.require_person(None)
    preferences = coordinator.view.preferences(person.key)
    if "quiet_hours" in fields:
        preferences = replace(
            preferences,
            own_quiet_hours=True,
            quiet_hours=fields["quiet_hours"],
            last_quiet_hours=preferences.quiet_hours_of(person)
            or preferences.last_quiet_hours,
        )
    if min_priorities := fields.get("min_priority"):
        if unknown := min_priorities.keys() - _channels_of(runtime, person).keys():
            raise Refusal(RefusalCode.NO_SUCH_CHANNEL, channel=min(unknown))
        before = (
            person.min_priority
            if preferences.min_priority is None
            else preferences.min_priority
        )
        preferences = replace(preferences, min_priority={**before, **min_priorities})
    if "muted_types" in fields:
        preferences = replace(
            preferences, muted_types=tuple(dict.fromkeys(fields["muted_types"]))
        )
    if "muted_places" in fields:
        # A muted place that has since been deleted must not block saving the other places.
        nodes = (
            place
            if place in preferences.muted_places
            else coordinator.directory.tree.locate(place)
            for place in fields["muted_places"]
        )
        preferences = replace(preferences, muted_places=tuple(dict.fromkeys(nodes)))
    for phone in _phones_of(runtime, person):
        is_on = fields.get("devices", {}).get(phone)
        if is_on not in (None, phone in person.apps):
            coordinator.directory.async_choose_device(phone, gets_messages=is_on)
    coordinator.async_set_preferences(person.key, preferences)
    await coordinator.async_flush()


async def _end_snooze(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    coordinator, person = runtime.coordinator, caller.require_person(None)
    preferences = coordinator.view.preferences(person.key)
    others = tuple(each for each in preferences.snoozes if each.uid != fields["uid"])
    coordinator.async_set_preferences(person.key, replace(preferences, snoozes=others))
    await coordinator.async_flush()


def _phones_of(runtime: Runtime, person: Person) -> tuple[str, ...]:
    """Return all of a person's phones, including those excluded from messages."""
    return async_apps_by_user(runtime.hass).get(person.user_id or "", ())


def _channels_of(runtime: Runtime, person: Person) -> dict[str, ChannelPolicy]:
    """Return the channels that can carry a person's messages."""
    roster = runtime.coordinator.directory.roster
    return {
        link.channel.name: link.channel
        for link in roster.links(person)
        if link.destination
        and link.channel.enabled
        and roster.allows(person, link.channel)
    }


def _hours_record(hours: QuietHours | None) -> Record | None:
    if hours is None:
        return None
    return {
        "from": f"{hours.start:%H:%M}",
        "to": f"{hours.end:%H:%M}",
        "days": [WEEKDAYS[day] for day in sorted(hours.days)],
        "let_through": hours.let_through.word,
    }


def _quiet_hours(value: object) -> QuietHours | None:
    return None if value is None else values.quiet_hours(value)


COMMANDS: Final = {
    "settings": Command(_settings),
    "save_settings": Command(
        _save_settings,
        {
            "quiet_hours": _quiet_hours,
            "min_priority": {WORD: values.priority},
            "devices": {WORD: bool},
            "muted_types": WORDS,
            "muted_places": WORDS,
        },
    ),
    "end_snooze": Command(_end_snooze, UID),
}
