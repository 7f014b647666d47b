"""Keeps the engine's roster in step with Home Assistant's registries and people."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import Any, Final

from homeassistant.auth import EVENT_USER_ADDED, EVENT_USER_REMOVED, EVENT_USER_UPDATED
from homeassistant.config_entries import (
    SIGNAL_CONFIG_ENTRY_CHANGED,
    ConfigEntry,
    ConfigEntryChange,
)
from homeassistant.const import STATE_HOME, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import (
    CALLBACK_TYPE,
    Event,
    EventStateChangedData,
    HomeAssistant,
    callback,
)
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.dispatcher import (
    async_dispatcher_connect,
    async_dispatcher_send,
)
from homeassistant.helpers.event import TrackStates, async_track_state_change_filtered
from homeassistant.helpers.start import async_at_started
from homeassistant.util import dt as dt_util
from homeassistant.util.event_type import EventType
from homeassistant.util.signal_type import SignalType

from .. import repair_issues
from ..clock import SteadyClock
from ..config.settings import Settings
from ..const import DOMAIN, LOGGER, PERSON_DOMAIN
from ..engine import NOBODY_LEFT, ChannelPolicy, Person, Priority, Refusal, Roster, Rule
from ..ha_internals.mobile_app import APP_DOMAIN
from ..storage.key_value_store import Shelf, Store
from .broken_references import async_report_broken
from .people import Persons
from .places import Places

REGISTRY_EVENTS: Final[Sequence[EventType[Any]]] = (
    fr.EVENT_FLOOR_REGISTRY_UPDATED,
    ar.EVENT_AREA_REGISTRY_UPDATED,
    lr.EVENT_LABEL_REGISTRY_UPDATED,
    dr.EVENT_DEVICE_REGISTRY_UPDATED,
    er.EVENT_ENTITY_REGISTRY_UPDATED,
)
# Sent shortly after the home or the settings change.
SIGNAL_HOME: Final = SignalType[()](f"{DOMAIN}_home")
_USER_EVENTS: Final = (EVENT_USER_ADDED, EVENT_USER_UPDATED, EVENT_USER_REMOVED)
_IDENTITY: Final = ("id", "user_id", "friendly_name")
# Registries change in bursts, so refreshes are debounced. This delays only Repairs and
# entities: routing always uses an up-to-date roster.
_REFRESH_DELAY: Final = 1.0


class Directory:
    """Implements the engine's `Home`.

    The roster is cached, and rebuilt after a change.
    """

    def __init__(
        self,
        hass: HomeAssistant,
        clock: SteadyClock,
        store: Store,
        on_change: Callable[[], None],
        on_arrival: Callable[[], None],
    ) -> None:
        """Start with nobody. `on_change` is called shortly after the home changes."""
        self._hass = hass
        self._on_change = on_change
        self._on_arrival = on_arrival
        self.tree = Places(hass, store)
        self._clock = clock
        self._store = store
        self._configured: tuple[Settings, Sequence[ChannelPolicy]] | None = None
        self._roster: Roster | None = None
        self._admins: set[str] = set()
        self.persons = Persons(hass, store)
        self._dangling: dict[str, dict[str, str]] = {}
        self._refresher = Debouncer(
            hass,
            LOGGER,
            cooldown=_REFRESH_DELAY,
            immediate=False,
            function=self._refresh,
        )
        self._unsubscribes: list[CALLBACK_TYPE] = [self._refresher.async_shutdown]

    async def async_start(self) -> None:
        """Begin to follow the home."""
        hass = self._hass
        await self._async_find_admins()
        persons = TrackStates(all_states=False, entities=set(), domains={PERSON_DOMAIN})
        self._unsubscribes += (
            *(hass.bus.async_listen(each, self._changed) for each in REGISTRY_EVENTS),
            *(hass.bus.async_listen(e, self._async_find_admins) for e in _USER_EVENTS),
            async_track_state_change_filtered(
                hass, persons, self._on_person
            ).async_remove,
            async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._on_entry),
            async_at_started(hass, self._changed),
        )

    @callback
    def async_stop(self) -> None:
        """Stop following the home."""
        while self._unsubscribes:
            self._unsubscribes.pop()()

    @callback
    def async_configure(
        self, settings: Settings, channels: Sequence[ChannelPolicy]
    ) -> None:
        """Take new settings."""
        self._configured = (settings, channels)
        self.tree.async_configure(settings.cluster.hear if settings.cluster else ())
        self.tree.unbind_others(settings.places())
        self._roster = None
        self._refresh()

    @property
    def roster(self) -> Roster:
        """Return the people, channels and rules."""
        if self._roster is None:
            self._roster = self._build_roster()
        return self._roster

    @property
    def time_zone(self) -> tzinfo:
        """Return the zone in which schedules run."""
        return dt_util.get_default_time_zone()

    @property
    def clock_offset(self) -> int:
        """Return how far the wall clock is ahead of the engine's time."""
        return self._clock.offset

    def is_present(self, person: Person) -> bool | None:
        """Return whether a person is at home, if that is known."""
        state = self._hass.states.get(person.entity_id or "")
        if state is None or state.state in (STATE_UNKNOWN, STATE_UNAVAILABLE):
            return None
        return state.state == STATE_HOME

    def _build_roster(self) -> Roster:
        if self._configured is None:
            return Roster(self.tree, (), (), is_complete=False)
        settings, channels = self._configured
        self._dangling = {}
        people = self.persons.find(
            settings.people,
            self._admins,
            discover=settings.discover_people,
            is_partial=settings.is_partial,
        )
        return Roster(
            self.tree,
            [
                self._placed(each, "people" if each.entity_id else "contacts", each.key)
                for each in map(self._without_excluded, people)
            ],
            [self._placed(channel, "channels", channel.name) for channel in channels],
            [self._placed_rule(rule) for _, rule in settings.all_rules()],
            settings.audiences,
            is_complete=settings.has_every_party,
            identities=self.persons.identities(),
            has_critical_alert=_has_critical_alert(settings),
        )

    def _without_excluded(self, person: Person) -> Person:
        """Return a person with only the phones that get their messages."""
        excluded = set(self._nodes(person.exclude_devices, "people", person.key))
        chosen = self._store.shelf(Shelf.DEVICE_CHOICES)
        apps = tuple(
            each
            for each in person.apps
            if chosen.get(each, excluded.isdisjoint(self._devices_of(each)))
        )
        android = tuple(each for each in person.android_apps if each in apps)
        return replace(person, apps=apps, android_apps=android)

    def _devices_of(self, phone: str) -> list[str]:
        devices = dr.async_entries_for_config_entry(dr.async_get(self._hass), phone)
        return [f"device:{each.id}" for each in devices]

    @callback
    def async_choose_device(self, phone: str, *, gets_messages: bool) -> None:
        """Keep a person's own choice for a device, which wins over `exclude_devices`."""
        self._store.put(Shelf.DEVICE_CHOICES, phone, gets_messages)
        self._roster = None
        self._refresh()

    def _placed_rule(self, rule: Rule) -> Rule:
        """Return a rule with its places resolved to nodes.

        If a place is mistyped and the rule restricts who gets some types, return a rule
        that names nobody for those types, so that they do not go to everyone.
        """
        placed = self._placed(rule, "rules", rule.name)
        is_mistyped = any(
            f"{rule.name}:{each}" in self._dangling
            and ":" in each
            and not self.tree.has_existed(each)
            for each in rule.at or ()
        )
        if is_mistyped and rule.to and rule.types:
            return Rule(name=rule.name, types=rule.types, to=NOBODY_LEFT)
        return placed

    def _placed[T: (Person, ChannelPolicy, Rule)](
        self, entry: T, section: str, name: str
    ) -> T:
        if entry.at is None:
            return entry
        return replace(entry, at=tuple(self._nodes(entry.at, section, name)))

    def _nodes(self, places: Iterable[str], section: str, owner: str) -> Iterable[str]:
        for written in places:
            try:
                yield self.tree.bind(written)
            except Refusal as refusal:
                details = {
                    "section": section,
                    "owner": owner,
                    "place": written,
                    "cause": str(refusal),
                }
                self._dangling[f"{owner}:{written}"] = details
                # Keep an unknown area, device or entity as written. It matches nothing,
                # unless it is the id of an entity that is added later.
                yield written

    @callback
    def _refresh(self) -> None:
        self._roster = self.roster
        repair_issues.async_report_exactly(self._hass, "dangling_place", self._dangling)
        if self._configured:
            async_report_broken(self._hass, self._configured[0], self._roster)
        self._on_change()
        async_dispatcher_send(self._hass, SIGNAL_HOME)

    @callback
    def _changed(self, _cause: object = None) -> None:
        self._roster = None
        self.tree.async_forget_names()
        self._refresher.async_schedule_call()

    @callback
    def _on_person(self, event: Event[EventStateChangedData]) -> None:
        old, new = event.data["old_state"], event.data["new_state"]
        if not (old and new) or any(
            old.attributes.get(key) != new.attributes.get(key) for key in _IDENTITY
        ):
            self._changed()
        if new and new.state == STATE_HOME and not (old and old.state == STATE_HOME):
            self._on_arrival()

    @callback
    def _on_entry(self, _change: ConfigEntryChange, entry: ConfigEntry) -> None:
        if entry.domain == APP_DOMAIN:
            self._changed()

    async def _async_find_admins(self, _event: Event[Any] | None = None) -> None:
        users = await self._hass.auth.async_get_users()
        self._admins = {user.id for user in users if user.is_admin and user.is_active}
        self._changed()


def _has_critical_alert(settings: Settings) -> bool:
    """Return whether an alert is critical, or a rule or a step could make one so."""
    priorities: list[Priority | None] = [
        each.request.priority for each in settings.alerts.values()
    ]
    for _, rule in settings.all_rules():
        priorities += [rule.priority, *(step.priority for step in rule.escalate)]
    return bool(settings.alerts) and Priority.CRITICAL in priorities
