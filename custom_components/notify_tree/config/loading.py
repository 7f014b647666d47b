"""Loads the settings: keeps the valid entries, and records a problem for each invalid one."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
import probatio

from ..const import PERSON_DOMAIN
from ..engine import Audience, Person, other_names
from ..phrases import say
from ..schema import values
from ..schema.mapping import Validator
from .alerts import async_read_alert, async_salvage_alert
from .broker import default_prefix, read_cluster, read_mqtt
from .channels import PUSH, async_read_channel, async_salvage_channel, link_channel
from .entries import DISCOVER_PEOPLE, Entries
from .heartbeat import DEFAULT_REPORT, ntfy_servers, read_heartbeat, read_safety_report
from .people import (
    check_addresses,
    check_key,
    check_person,
    read_contact,
    read_person,
    salvage,
)
from .references import Names
from .rules import async_read_rule, async_salvage_rule, read_template
from .settings import ChannelSettings, ConfigProblem, MqttSettings, Settings
from .suppression_cycles import break_cycles


async def async_load_settings(
    hass: HomeAssistant,
    yaml: object,
    entry: ConfigEntry,
    known_people: Mapping[str, str | None] | None = None,
    former_references: Collection[str] = (),
) -> Settings:
    """Return the settings from YAML and the UI.

    `known_people` maps each person key seen before to its `person` entity, or to None
    if that person is gone.
    """
    entries = Entries(yaml, entry)
    discover = _option(entries, DISCOVER_PEOPLE, values.boolean, default=True)
    entries.is_partial |= any(each.path == DISCOVER_PEOPLE for each in entries.problems)
    seen_people = known_people or {}
    persons = _persons(hass, {key: id_ for key, id_ in seen_people.items() if id_})
    # Keep the names of removed people valid. Otherwise a rule that names one would be
    # invalid, and would stop limiting who gets its messages.
    gone = {
        key: f"{PERSON_DOMAIN}.{key}" for key, id_ in seen_people.items() if not id_
    }
    people = _read_people(entries)
    names = Names(
        people=_aliases(hass, people, gone | persons if discover else gone),
        channels=[*dict.fromkeys([PUSH, *(e.key for e in entries.of("channels"))])],
        templates=[each.key for each in entries.of("templates")],
        audiences=[each.key for each in entries.of("audiences")],
        alerts=[each.key for each in entries.of("alerts")],
        former=former_references,
    )
    _check_people(entries, people, names, gone | persons)
    for each in entries.of("contacts"):
        if each.subentry_id and each.key in people:
            people[each.key] = replace(people[each.key], identity=each.subentry_id)

    templates = {}
    for each in entries.of("templates"):
        with entries.checking(each.section, each.key):
            templates[each.key] = read_template(each.raw)
    audiences = await _async_read_all(
        hass, entries, "audiences", names, _async_read_audience, _async_read_audience
    )
    rules = await _async_read_all(
        hass, entries, "rules", names, async_read_rule, async_salvage_rule
    )
    salvage_alert = partial(async_salvage_alert, [rule for rule, _ in rules.values()])
    alerts = await _async_read_all(
        hass, entries, "alerts", names, async_read_alert, salvage_alert
    )
    channels = await _async_read_channels(hass, entries, names)
    for each in entries.of("people", "contacts"):
        if person := people.get(each.key):
            with entries.checking(each.section, each.key):
                check_addresses(person, channels)

    ntfy = ntfy_servers(channels)
    prefix = default_prefix(entries.options.get("cluster"))
    mqtt = _option(
        entries, "mqtt", lambda raw: read_mqtt(raw, prefix), MqttSettings(prefix=prefix)
    )
    return Settings(
        channels=channels,
        people=people,
        audiences=audiences,
        rules=[rule for rule, _ in rules.values()],
        conditions={
            key: conditions for key, (_, conditions) in rules.items() if conditions
        },
        templates=templates,
        alerts=break_cycles(alerts, entries.problems),
        mqtt=mqtt,
        cluster=_option(entries, "cluster", lambda raw: read_cluster(raw, mqtt)),
        adopt_phones=_option(entries, "adopt_phones", values.boolean, False),
        in_yaml=frozenset(entries.yaml_options),
        discover_people=discover,
        heartbeat=_option(entries, "heartbeat", lambda raw: read_heartbeat(raw, ntfy)),
        safety_report=_option(
            entries, "safety_report", read_safety_report, DEFAULT_REPORT
        ),
        allow_http_links=_option(entries, "allow_http_links", values.boolean, False),
        keep_days=_option(entries, "keep_days", values.integer(1)),
        displays=_option(entries, "displays", values.one_or_many(values.text), ()),
        problems=entries.problems,
        is_partial=entries.is_partial,
        names=names,
    )


type _Reader[T] = Callable[[HomeAssistant, str, Any, Names], Awaitable[T]]


async def _async_read_all[T](
    hass: HomeAssistant,
    entries: Entries,
    section: str,
    names: Names,
    reader: _Reader[T],
    salvager: _Reader[T],
) -> dict[str, T]:
    """Read a section's entries.

    An invalid entry is recorded as a problem, and then given to `salvager`, which
    accepts unknown names and may keep part of it.
    """
    found: dict[str, T] = {}
    lenient = replace(names, former=None)
    for each in entries.of(section):
        with entries.checking(section, each.key):
            found[each.key] = await reader(hass, each.key, each.raw, names)
        if each.key not in found:
            with suppress(probatio.Invalid):
                found[each.key] = await salvager(hass, each.key, each.raw, lenient)
    return found


async def _async_read_audience(
    _hass: HomeAssistant, key: str, raw: Any, names: Names
) -> Audience:
    return names.named_audience(key, [] if raw is None else raw)


def _option(
    entries: Entries, key: str, validator: Validator, default: Any = None
) -> Any:
    if (raw := entries.options.get(key)) is not None:
        with entries.checking(key):
            return validator(raw)
    return default


def _persons(hass: HomeAssistant, entity_by_key: Mapping[str, str]) -> dict[str, str]:
    """Return the entity id of each Home Assistant person, by our key for that person."""
    return {
        state.object_id: state.entity_id
        for state in hass.states.async_all(PERSON_DOMAIN)
        if state.entity_id not in entity_by_key.values()
    } | dict(entity_by_key)


def _read_people(entries: Entries) -> dict[str, Person]:
    people: dict[str, Person] = {}
    for each in entries.of("people", "contacts"):
        key, contact = each.key, each.section == "contacts"
        with entries.checking(each.section, key):
            check_key(key)
            person = salvage(key, each.raw, contact=contact)
            entity_id = person.entity_id
            if entity_id and any(p.entity_id == entity_id for p in people.values()):
                problem = say("invalid.person_twice", entity_id=entity_id)
                if each.subentry_id is None:
                    raise probatio.Invalid(problem)
                entries.problems.append(
                    ConfigProblem(f"people.{key}", problem, clash=True)
                )
                continue
            people[key] = person
            people[key] = (read_contact if contact else read_person)(key, each.raw)
    return people


def _check_people(
    entries: Entries,
    people: dict[str, Person],
    names: Names,
    persons: Mapping[str, str],
) -> None:
    for each in entries.of("people", "contacts"):
        if (person := people.get(each.key)) and not person.critical_only:
            with entries.checking(each.section, each.key):
                contact = each.section == "contacts"
                people[each.key] = salvage(each.key, each.raw, contact=contact)
                check_person(person, names, persons)
                people[each.key] = person


def _aliases(
    hass: HomeAssistant, people: Mapping[str, Person], discovered: Mapping[str, str]
) -> dict[str, str]:
    written = {person.entity_id for person in people.values()}
    found = [
        Person(key=key, entity_id=entity_id)
        for key, entity_id in discovered.items()
        if entity_id not in written
    ]
    aliases: dict[str, str] = {}
    for person in (*found, *people.values()):
        state = hass.states.get(person.entity_id or "")
        named = replace(person, name=person.name or (state.name if state else ""))
        aliases |= dict.fromkeys(other_names(named), person.key)
    return aliases | {person.key: person.key for person in (*found, *people.values())}


def _with_subentry(
    channel: ChannelSettings, subentry_id: str | None
) -> ChannelSettings:
    policy = replace(channel.policy, identity=subentry_id or "")
    return replace(channel, policy=policy, subentry_id=subentry_id)


async def _async_read_channels(
    hass: HomeAssistant, entries: Entries, names: Names
) -> dict[str, ChannelSettings]:
    async def read(
        hass: HomeAssistant, key: str, raw: Any, names: Names
    ) -> ChannelSettings:
        return link_channel(await async_read_channel(hass, key, raw), names)

    async def salvage_channel(
        hass: HomeAssistant, key: str, raw: Any, names: Names
    ) -> ChannelSettings:
        try:
            return await read(hass, key, raw, names)
        except probatio.Invalid:
            if key == PUSH:
                raise
            return link_channel(await async_salvage_channel(hass, key, raw), names)

    found = await _async_read_all(
        hass, entries, "channels", names, read, salvage_channel
    )
    # The default push channel is also used if the entry named `push` is invalid.
    return {PUSH: await async_read_channel(hass, PUSH, None)} | {
        each.key: _with_subentry(found[each.key], each.subentry_id)
        for each in entries.of("channels")
        if each.key in found
    }
