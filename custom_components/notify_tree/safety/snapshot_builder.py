"""Takes a snapshot of the home, from Home Assistant, the alerts and the channels."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from homeassistant.core import callback

from ..alerts import Alerts
from ..answers import Answers
from ..channels.phone_push import async_phone_name
from ..config.alerts import AlertSettings
from ..coordinator import Coordinator
from ..engine import (
    HOUR,
    PREFERENCES,
    REHEARSALS,
    RULES_OFF,
    Answered,
    Decision,
    Person,
    Priority,
    Reach,
    Why,
    address_of,
    destinations,
    lineage,
)
from ..ha_internals.mobile_app import async_push_token
from ..outbox.channel_status import WHOLE_CHANNEL
from ..outbox.sender import Outbox
from ..phrases import joined
from ..storage.key_value_store import Shelf
from .alert_previews import AlertPreview, async_preview
from .heartbeat import Heartbeat
from .home_snapshot import AlertState, PersonState, Snapshot, Way, WayFault
from .phone_sensors import async_read_phone
from .probes import Probes
from .sensor_health import Sensors


class SnapshotBuilder:
    """The previews are slow, so they are kept until something that bears on them changes."""

    def __init__(
        self,
        coordinator: Coordinator,
        alerts: Alerts,
        answers: Answers,
        outbox: Outbox,
        sensors: Sensors,
        probes: Probes,
        heartbeat: Heartbeat,
    ) -> None:
        """Keep the sources."""
        self._hass = coordinator.hass
        self._coordinator = coordinator
        self._alerts = alerts
        self._answers = answers
        self._outbox = outbox
        self._sensors = sensors
        self._probes = probes
        self._heartbeat = heartbeat
        self._previews: dict[str, AlertPreview] = {}
        self._previewed: object = None
        self._spent_since: dict[str, float] = {}

    async def async_build(self) -> Snapshot:
        """Return the home as it is now."""
        coordinator, settings = self._coordinator, self._coordinator.settings
        watched = {key: frozenset(self._alerts.watched(key)) for key in settings.alerts}
        if (inputs := self._inputs(watched)) != self._previewed:
            self._previews = {
                key: await async_preview(coordinator, self._alerts, alert, watched[key])
                for key, alert in settings.alerts.items()
            }
            await self._sensors.async_scan()
            self._previewed = inputs
        alerts = [self._alert(a, watched[key]) for key, a in settings.alerts.items()]
        sensors = await self._sensors.async_read(
            {
                each.key: watched[each.key] | self._alerts.dependencies(each.key)
                for each in alerts
                # To an alert such as `offline`, a dead sensor is the very thing it tells of.
                if each.is_urgent and not settings.alerts[each.key].tells_of_outages
            }
        )
        await asyncio.sleep(0)
        return Snapshot(
            now=coordinator.clock.now(),
            clock_offset=coordinator.clock.offset,
            time_zone=coordinator.directory.time_zone,
            sensors=sensors,
            alerts=[*alerts, *self._unread_alerts()],
            people=self._people(alerts),
            faults=[*self._faults(), *self._spent_budgets()],
            calls_have_keys=self._answers.calls_have_keys,
            has_heartbeat=settings.heartbeat is not None,
            heartbeat_error=self._heartbeat.error,
        )

    @callback
    def async_note_answers(self, decisions: Sequence[Decision]) -> None:
        """Remember who has answered an alarm, which proves them as a rehearsal does."""
        coordinator = self._coordinator
        for fact in decisions:
            if isinstance(fact, Answered) and not fact.by_channel:
                case = coordinator.view.cases.get(fact.uid)
                person = coordinator.directory.roster.people.get(fact.by or "")
                if case and person and case.priority is Priority.CRITICAL:
                    coordinator.store.put(Shelf.ALARM_ANSWERS, _id(person), fact.at)

    def _inputs(self, watched: Mapping[str, Collection[str]]) -> object:
        """Return all that the previews depend on. With the hour, templates are read hourly."""
        coordinator = self._coordinator
        return (
            # Any edit of the settings, the people or a registry makes a new roster.
            coordinator.directory.roster,
            dict(coordinator.view.shelf(PREFERENCES)),
            dict(coordinator.view.shelf(RULES_OFF)),
            coordinator.view.holiday(coordinator.clock.now()),
            watched,
            self._hass.states.async_entity_ids_count(),
            coordinator.clock.now() // HOUR,
        )

    def _alert(self, alert: AlertSettings, watched: Collection[str]) -> AlertState:
        preview = self._previews[alert.name]
        return AlertState(
            key=alert.name,
            name=alert.options.name or alert.label,
            is_urgent=preview.is_urgent,
            is_critical=alert.request.priority is Priority.CRITICAL
            or any(each.is_alarm for each in preview.messages),
            is_check_in=alert.options.question is not None,
            is_on=self._alerts.is_enabled(alert.name),
            silenced_until=self._silenced_until(preview, watched),
            defect=self._alerts.defect(alert.name) or self._mistake(alert.name),
            watched=len(watched),
            messages=preview.messages,
        )

    def _mistake(self, key: str) -> str | None:
        """Return the mistake in an alert that runs without some part of it."""
        for each in self._coordinator.settings.problems:
            if not each.clash and f"{each.path}.".startswith(f"alerts.{key}."):
                return joined(": ", (each.path, each.message))
        return None

    def _unread_alerts(self) -> Iterator[AlertState]:
        """Return a placeholder for each alert whose configuration could not be read."""
        settings, seen = self._coordinator.settings, set()
        for problem in settings.problems:
            section, _, rest = problem.path.partition(".")
            key = rest.partition(".")[0] or problem.path
            is_lost = section == "alerts" or (settings.is_partial and not rest)
            if is_lost and key not in settings.alerts and key not in seen:
                seen.add(key)
                yield AlertState(
                    key=key,
                    name=key,
                    is_urgent=False,
                    is_critical=False,
                    is_on=True,
                    silenced_until=None,
                    defect=problem.message,
                    watched=0,
                    messages=(),
                )

    def _silenced_until(
        self, preview: AlertPreview, watched: Collection[str]
    ) -> float | None:
        coordinator, sample = self._coordinator, preview.notification
        if not (sample and preview.is_urgent):
            return None
        for silence in coordinator.view.silences(coordinator.clock.now()):
            if replace(silence, at=None).covers(sample, sample.priority) and (
                silence.at is None
                or any(
                    silence.at in lineage(coordinator.directory.tree, e)
                    for e in watched
                )
            ):
                return silence.until
        return None

    def _people(self, alerts: Sequence[AlertState]) -> dict[str, PersonState]:
        roster, store = self._coordinator.directory.roster, self._coordinator.store
        addressed = {
            recipient.party
            for alert in alerts
            for message in alert.messages
            if message.is_alarm
            for recipient in message.recipients
        }
        ids = set(map(_id, roster.people.values()))
        for shelf in (Shelf.RINGING_WAYS, Shelf.ALARM_ANSWERS):
            for id_ in store.shelf(shelf).keys() - ids:
                if roster.is_deleted(id_):
                    store.put(shelf, id_, None)
        return {
            # Whoever is placed in the home gets the alarms that `send` raises.
            key: self._person(person, is_needed=bool(person.at) or key in addressed)
            for key, person in roster.people.items()
        }

    def _person(self, person: Person, *, is_needed: bool) -> PersonState:
        coordinator, ways = self._coordinator, list(self._ways(person))
        store = coordinator.store
        if any(each.rings for each in ways):
            store.put(Shelf.RINGING_WAYS, _id(person), True)
        answers = [store.shelf(Shelf.ALARM_ANSWERS).get(_id(person))]
        if rehearsal := coordinator.view.shelf(REHEARSALS).get(person.key):
            answers.append(coordinator.clock.steady(rehearsal["at"]))
        return PersonState(
            key=person.key,
            name=person.name,
            is_admin=person.admin,
            is_needed=is_needed,
            has_had_ringing_way=_id(person) in store.shelf(Shelf.RINGING_WAYS),
            ways=ways,
            phones=[
                async_read_phone(self._hass, each, self._probes.unconfirmed_since(each))
                for each in person.apps
            ],
            answered_at=max(filter(None, answers), default=None),
        )

    def _ways(self, person: Person) -> Iterator[Way]:
        roster = self._coordinator.directory.roster
        for link in roster.links(person):
            channel, destination = link.channel, link.destination
            if destination and channel.enabled and roster.allows(person, channel):
                phone = channel.reach is Reach.APP and address_of(destination)
                yield Way(
                    key=(channel.name, destination),
                    name=(phone and async_phone_name(self._hass, phone))
                    or channel.name,
                    rings=channel.reach is not Reach.EMAIL,
                )

    def _faults(self) -> Iterator[WayFault]:
        coordinator, now = self._coordinator, self._coordinator.clock.now()
        for name, channel in coordinator.directory.roster.channels.items():
            for destination, fault in self._outbox.health.of(name).faults.items():
                # A phone with only local push fails whenever it leaves the home's
                # network, which is no fault.
                is_local_only = channel.reach is Reach.APP and not async_push_token(
                    self._hass, address_of(destination)
                )
                if is_local_only or not channel.enabled:
                    continue
                is_waiting = coordinator.view.is_awaited(name, destination)
                is_channel_wide = fault.bad_credentials or destination == WHOLE_CHANNEL
                yield WayFault(
                    channel=name,
                    destination=None if is_channel_wide else destination,
                    cause=fault.cause,
                    since=fault.since,
                    duration=(now if is_waiting else fault.at) - fault.since,
                    is_permanent=fault.permanent,
                    is_final=fault.permanent and fault.until is None,
                    has_repair=fault.bad_credentials,
                )

    def _spent_budgets(self) -> Iterator[WayFault]:
        roster, now = self._coordinator.directory.roster, self._coordinator.clock.now()
        for name, channel in roster.channels.items():
            owners = (None, *roster.people.values()) if channel.limit else ()
            for destination in {d for p in owners for d in destinations(channel, p)}:
                if self._coordinator.view.is_spent(channel, destination, now):
                    reason = Why.BUDGET_SPENT(channel=name, limit=str(channel.limit))
                    yield WayFault(
                        channel=name,
                        destination=destination,
                        cause=reason.sentence,
                        since=self._spent_since.setdefault(destination, now),
                        duration=0,
                        is_permanent=True,
                        is_final=False,
                        has_repair=False,
                    )
                else:
                    self._spent_since.pop(destination, None)


def _id(person: Person) -> str:
    return person.identity or person.key
