"""Probes: requests that prove a phone or a login, show nothing and cost no quota."""

import asyncio
from collections.abc import Iterator, Mapping
from typing import Any, Final, NamedTuple

from homeassistant.core import CALLBACK_TYPE, Context, Event, callback

from ..channels.phone_push import CLEAR, async_get_phone, async_push
from ..coordinator import Coordinator
from ..engine import DAY, HOUR, MINUTE, Failure, Reach, address_of, destinations
from ..ha_internals.mobile_app import async_is_android, async_push_token
from ..outbox.channel_status import WHOLE_CHANNEL
from ..outbox.sender import Outbox, failure_of
from ..storage.key_value_store import Shelf

# With a phone's id after it, a tag that no notification has.
PROBE_TAG: Final = "notify-tree-probe-"
_RECEIVED: Final = "mobile_app_notification_received"

_INTERVAL: Final = DAY
# Whatever is new has just been tried by whoever set it up.
_FIRST_AFTER: Final = HOUR
_WHILE_FAILING: Final = 5 * MINUTE
# A provider may lock an account that keeps giving a wrong password.
_WHILE_REFUSED: Final = HOUR


class _Target(NamedTuple):
    channel: str
    # A phone, or WHOLE_CHANNEL for a login.
    destination: str


class Probes:
    """Tries each phone and each channel once a day, and more often while it fails."""

    def __init__(self, coordinator: Coordinator, outbox: Outbox) -> None:
        """Carry on the stored schedule."""
        self._hass = coordinator.hass
        self._coordinator = coordinator
        self._store = coordinator.store
        self._outbox = outbox
        # By target, when its present fault was last probed.
        self._retried_at: dict[_Target, float] = {}

    @callback
    def async_listen(self) -> CALLBACK_TYPE:
        """Hear Android's confirmations, until the returned callback is called."""
        return self._hass.bus.async_listen(_RECEIVED, self._on_received)

    def unconfirmed_since(self, phone_id: str) -> float | None:
        """Return when a phone was first sent a probe after its last confirmation."""
        return self._store.shelf(Shelf.UNCONFIRMED_PROBES).get(phone_id)

    async def async_run(self, *, everything: bool = False) -> None:
        """Send the probes that are due."""
        store, now = self._store, self._coordinator.clock.now()
        targets = {"|".join(each): each for each in self._targets()}
        schedule = store.shelf(Shelf.PROBES)
        for key in schedule.keys() - targets.keys():
            store.put(Shelf.PROBES, key, None)
        phones = {address_of(each.destination) for each in targets.values()}
        for key in store.shelf(Shelf.UNCONFIRMED_PROBES).keys() - phones:
            store.put(Shelf.UNCONFIRMED_PROBES, key, None)
        due = []
        for key, target in targets.items():
            if key not in schedule:
                store.put(Shelf.PROBES, key, now + _FIRST_AFTER)
            if everything or now >= schedule[key]:
                store.put(Shelf.PROBES, key, now + _INTERVAL)
            elif not self._needs_retry(target, now):
                continue
            due.append(target)
        await asyncio.gather(*map(self._async_probe, due))

    def _targets(self) -> Iterator[_Target]:
        roster = self._coordinator.directory.roster
        for name, channel in roster.channels.items():
            if channel.enabled and channel.reach is not Reach.APP:
                yield _Target(name, WHOLE_CHANNEL)
            elif channel.enabled:
                for person in roster.people.values():
                    for phone in destinations(channel, person):
                        # Skip a phone with only local push, which fails away from home.
                        if async_push_token(self._hass, address_of(phone)):
                            yield _Target(name, phone)

    def _needs_retry(self, target: _Target, now: float) -> bool:
        faults = self._outbox.health.ended_by_probe(*target)
        if not faults:
            self._retried_at.pop(target, None)
            return False
        # A message that waits is a better probe.
        if any(self._coordinator.view.is_awaited(target.channel, d) for d in faults):
            return False
        is_refused = any(each.permanent for each in faults.values())
        pause = _WHILE_REFUSED if is_refused else _WHILE_FAILING
        return target not in self._retried_at or now - self._retried_at[target] >= pause

    async def _async_probe(self, target: _Target) -> None:
        name, destination = target
        if (channel := self._outbox.channel(name)) is None:
            return
        failure: Failure | None = None
        try:
            if destination == WHOLE_CHANNEL:
                await channel.async_check()
            else:
                await self._async_probe_phone(address_of(destination))
        except Exception as error:  # noqa: BLE001 - a fault must stay in its channel
            failure = failure_of(name, error)
        if self._outbox.channel(name) is channel:
            self._outbox.health.async_note_probe(name, destination, failure)
            if failure:
                self._retried_at[target] = self._coordinator.clock.now()

    async def _async_probe_phone(self, phone_id: str) -> None:
        hass, now = self._hass, self._coordinator.clock.now()
        # Google demotes an app whose high-priority pushes show nothing.
        data: dict[str, Any] = {"tag": PROBE_TAG + phone_id}
        if async_is_android(hass, phone_id):
            data |= {"priority": "normal", "confirmation": True}
            if self.unconfirmed_since(phone_id) is None:
                self._store.put(Shelf.UNCONFIRMED_PROBES, phone_id, now)
        push = {"message": CLEAR, "data": data}
        await async_push(hass, async_get_phone(hass, phone_id), push, Context())

    @callback
    def _on_received(self, event: Event[Mapping[str, Any]]) -> None:
        if (tag := str(event.data.get("tag"))).startswith(PROBE_TAG):
            self._store.put(Shelf.UNCONFIRMED_PROBES, tag.removeprefix(PROBE_TAG), None)
