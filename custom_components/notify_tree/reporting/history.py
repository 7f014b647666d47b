"""Answers questions about the past and the queue, as records."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from itertools import islice
import time
from typing import Final

from homeassistant.util import dt as dt_util

from ..coordinator import Coordinator
from ..engine import DAY, MINUTE, Case
from ..outbox.channel_status import ChannelStatuses
from ..storage import reads
from ..storage.reads import Filter
from . import records
from .reach import Reporter
from .records import Record

STUCK_AFTER: Final = 5 * MINUTE
VOLUME_DAYS: Final = 7
_STUCK_LISTED: Final = 50
_READ_AT_ONCE: Final = 256


class History:
    """Reads only. Who may ask what is for the caller to check."""

    def __init__(self, coordinator: Coordinator, health: ChannelStatuses) -> None:
        """Keep what is read."""
        self._coordinator = coordinator
        self._view = coordinator.engine.view
        self._read = coordinator.keeper.async_read
        self._health = health

    @property
    def reporter(self) -> Reporter:
        """Return what says whom a notification reaches, in the home's present names."""
        return Reporter(self._coordinator.hass, self._coordinator.directory.roster)

    async def async_cases(self, wanted: Filter) -> list[Case]:
        """Return stored cases, newest first."""
        return [each.case for each in await self._read(reads.listing, wanted)]

    async def async_list(self, wanted: Filter) -> list[Record]:
        """Return notifications with all their deliveries, newest first."""
        return list(map(records.case_record, await self.async_cases(wanted)))

    async def async_inbox(self, person: str, wanted: Filter) -> list[Record]:
        """Return a person's notifications with their own deliveries, newest first."""
        wanted = replace(wanted, person=person)
        if wanted.search:
            # A search finds members, and each must show as its whole group.
            uids = await self._async_entry_uids(wanted)
            wanted = replace(wanted, search=None, uids=uids)
        listed = await self._read(reads.listing, replace(wanted, folded=True))
        return [
            records.entry_record(each.case, each.members, person) | {"read": each.read}
            for each in listed
        ]

    async def async_with_members(self, person: str, uids: Collection[str]) -> set[str]:
        """Return some uids, with the members of their groups that a person has."""
        wanted = Filter(person=person, uids=uids, limit=len(uids))
        entries = replace(
            wanted, uids=await self._async_entry_uids(wanted), folded=True
        )
        listed = await self._read(reads.listing, entries)
        return {*uids, *(member.uid for each in listed for member in each.members)}

    async def async_unread_entries(self, person: str, most: int) -> int:
        """Count a person's unread entries up to a limit. A group counts once."""
        wanted = Filter(person=person, inbox=True, unread=True, limit=most)
        return len(await self._read(reads.listing, wanted))

    def needing(self, person: str) -> list[str]:
        """Return the unsnoozed uids that wait for a person's answer, one for a group."""
        now = time.time()
        firsts = {
            records.entry_key(case): case.uid
            for case in reversed(self._view.watched())
            if case.needs(person)
            and not self._view.snoozed_until(person, case.uid, now)
        }
        return list(firsts.values())

    def silences(self) -> list[Record]:
        """Return the silences that are running."""
        return list(map(records.silence_record, self._view.silences(time.time())))

    async def async_unread(self) -> dict[str, int]:
        """Return how many entries each person has not read."""
        counts = await self._read(reads.unread)
        people = self._coordinator.directory.roster.people
        return {person: counts.get(person, 0) for person in people}

    async def async_latest(self) -> dict[str, Record]:
        """Return the newest notification raised at or below each node."""
        latest: dict[str, Record] = {}
        for case in await self._read(reads.latest_by_source):
            record = records.fields(case.notification) | {"state": case.state.value}
            latest.update(dict.fromkeys(case.notification.path, record))
        return latest

    async def async_volume(self, days: int) -> dict[str, dict[str, int]]:
        """Return how many of each type were raised on each of the last local days."""
        today = dt_util.now().date()
        dates = [today + timedelta(days=offset) for offset in range(1 - days, 2)]
        edges = [dt_util.start_of_local_day(date).timestamp() for date in dates]
        counts = await self._read(reads.volume, edges)
        return {day.isoformat(): each for day, each in zip(dates, counts, strict=False)}

    async def async_noisiest(self, days: int, limit: int) -> list[Record]:
        """Return the sources that raised most in the last days, each with a type."""
        rows = await self._read(reads.noisiest, time.time() - days * DAY, limit)
        name_of = self._coordinator.directory.tree.name
        return [
            {"source": source, "name": name_of(source), "type": type_, "count": count}
            for source, type_, count in rows
        ]

    async def async_status(self) -> Record:
        """Return the queue, what is stuck, the volume, unread counts and health."""
        volume: Counter[str] = Counter()
        for counts in (await self.async_volume(VOLUME_DAYS)).values():
            volume.update(counts)
        return {
            "queue": self.queue(),
            "stuck": self.stuck(),
            "silences": self.silences(),
            "volume": dict(volume.most_common()),
            "unread": await self.async_unread(),
            "channels": self.channels(),
            "stored": not self._coordinator.keeper.journal.troubled,
        }

    def queue(self) -> dict[str, int]:
        """Return how many deliveries wait, and how many are held."""
        return {"waiting": self._view.waiting, "held": self._view.held}

    def stuck(self) -> list[Record]:
        """Return the oldest deliveries that have failed before or waited long."""
        overdue = time.time() - STUCK_AFTER
        stuck = (
            {
                "id": case.notification.id,
                "uid": case.uid,
                "type": case.notification.type,
            }
            | records.delivery_record(delivery)
            for case, delivery in self._view.queued()
            if delivery.tries.made or delivery.due_at <= overdue
        )
        return list(islice(stuck, _STUCK_LISTED))

    def channels(self) -> dict[str, Record]:
        """Return each channel's health."""
        return {
            name: {
                "type": settings.type,
                "enabled": settings.policy.enabled,
                "problem": health.problem,
                "last_error": health.last_error,
                "last_error_at": _time_if_any(health.last_error_at),
                "last_sent_at": _time_if_any(health.last_sent_at),
            }
            for name, settings in self._coordinator.settings.channels.items()
            for health in (self._health.of(name),)
        }

    async def _async_entry_uids(self, wanted: Filter) -> list[str]:
        """Return the uids that pass a filter, and of a group only the newest."""
        newest: dict[str, str] = {}
        batch = replace(wanted, limit=_READ_AT_ONCE)
        while len(newest) < wanted.limit:
            listed = await self._read(reads.listing, batch)
            for each in listed:
                newest.setdefault(records.entry_key(each.case), each.case.uid)
            if len(listed) < batch.limit:
                break
            batch = replace(batch, before=listed[-1].case.uid)
        return list(newest.values())[: wanted.limit]


def _time_if_any(instant: float | None) -> str | None:
    return None if instant is None else records.iso_time(instant)
