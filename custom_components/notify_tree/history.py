"""Read-only queries on the history, the inboxes and the queue, for actions and the panel."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import batched, islice
import time
from typing import Final

from homeassistant.helpers.json import json_bytes
from homeassistant.util import dt as dt_util

from .coordinator import Coordinator
from .engine import DAY, MINUTE, ActorKind, Case, Delivery, DeliveryState
from .outbox.channel_status import ChannelStatuses
from .phrases import beginning
from .reporting import records
from .reporting.delivery_reports import Reporter
from .reporting.records import Record
from .storage import reads
from .storage.reads import Filter, Listed

STUCK_AFTER: Final = 5 * MINUTE
VOLUME_DAYS: Final = 7
_STUCK_LISTED: Final = 50
_READ_AT_ONCE: Final = 50
# A response is copied several times in memory before it is sent, so records are
# shortened once a list exceeds this size.
_WHOLE_BYTES: Final = 8 * 1024 * 1024
_SHORT_LENGTH: Final = 500
_TYPES_AMONG: Final = 5000


class History:
    """Answers queries about notifications. The caller must check permissions."""

    def __init__(self, coordinator: Coordinator, health: ChannelStatuses) -> None:
        """Keep the sources of the data."""
        self._coordinator = coordinator
        self._view = coordinator.view
        self._clock = coordinator.clock
        self._read = coordinator.database.async_read
        self._health = health

    @property
    def reporter(self) -> Reporter:
        """Return a Reporter that uses the current names of people and phones."""
        coordinator = self._coordinator
        return Reporter(
            coordinator.hass,
            coordinator.directory.roster,
            self._view,
            self._clock.now(),
        )

    async def async_members(self, case: Case) -> list[Case]:
        """Return all the members of a case's group, oldest first."""
        membership = case.notification.group
        return await self._read(reads.in_group, membership.uid) if membership else []

    async def async_cases(self, wanted: Filter) -> list[Case]:
        """Return stored cases, newest first."""
        return await self._read(reads.in_order, await self._async_matching(wanted))

    async def async_list(self, wanted: Filter) -> list[Record]:
        """Return notifications with all their deliveries, newest first."""

        async def read(uids: Sequence[str]) -> list[Record]:
            cases = await self._read(reads.in_order, uids)
            return [records.case_record(case) for case in cases]

        return await _async_bounded(read, await self._async_matching(wanted))

    async def async_inbox(self, person: str, wanted: Filter) -> list[Record]:
        """Return a person's notifications with their own deliveries, newest first."""
        uids = await self._async_matching(replace(wanted, person=person))
        return await self.async_entries(person, uids)

    async def async_entries(self, person: str, uids: Sequence[str]) -> list[Record]:
        """Return a person's entries for some uids, in that order."""

        async def read(batch: Sequence[str]) -> list[Record]:
            return [
                records.entry_record(each.case, each.members, person)
                | {"read": each.read}
                for each in await self._async_listed(person, batch)
            ]

        return await _async_bounded(read, uids)

    async def _async_listed(self, person: str, uids: Sequence[str]) -> list[Listed]:
        """Return a person's inbox entries.

        While writes are failing or slow, the cases in memory take precedence.
        """
        found = {}
        if not (database := self._coordinator.database).unread:
            stored = await self._read(reads.entries, uids, person)
            found = {each.case.uid: each for each in stored}
        for uid in uids if database.journal.troubled else ():
            if (case := self._view.cases.get(uid)) and person in case.parties:
                is_read = uid in found and found[uid].read
                found[uid] = Listed(
                    case, is_read, self._view.inbox_members(case, person)
                )
        return [found[uid] for uid in uids if uid in found]

    async def async_unread_entries(self, person: str, most: int) -> int:
        """Count a person's unread entries up to a limit. A group counts once."""
        wanted = Filter(person=person, inbox=True, unread=True, limit=most)
        return len(await self._read(reads.matching, wanted))

    def needing(self, person: str) -> list[str]:
        """Return the uids that wait for a person's answer, most urgent first.

        Snoozed notifications are left out. A group appears once, as its most urgent
        member.
        """
        now = self._clock.now()
        waiting = sorted(
            (
                case
                for case in self._view.watched()
                if case.needs(person)
                and not self._view.snoozed_until(person, case.uid, now)
            ),
            key=lambda case: (case.notification.priority, records.entry_key(case)),
            reverse=True,
        )
        firsts: dict[str, str] = {}
        for case in waiting:
            firsts.setdefault(records.entry_key(case), case.uid)
        return list(firsts.values())

    async def async_types(self, person: str | None) -> dict[str, str]:
        """Return the recent types, of one person or of all, each with an example headline."""
        return await self._read(reads.recent_types, person, _TYPES_AMONG)

    def silences(self) -> list[Record]:
        """Return the silences that are running."""
        running = self._view.silences(self._clock.now())
        return [records.silence_record(each, self._clock.offset) for each in running]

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
        """Return the number of notifications by day and type, for the last `days` days."""
        today = dt_util.now().date()
        dates = [today + timedelta(days=offset) for offset in range(1 - days, 2)]
        edges = [dt_util.start_of_local_day(date).timestamp() for date in dates]
        counts = await self._read(reads.volume, edges)
        return {day.isoformat(): each for day, each in zip(dates, counts, strict=False)}

    async def async_noisiest(self, days: int, limit: int) -> list[Record]:
        """Return the senders and types that raised the most notifications recently."""
        rows = await self._read(reads.noisiest, time.time() - days * DAY, limit)
        name_of = self._coordinator.directory.tree.name
        alerts = self._coordinator.settings.alerts
        found = []
        for kind, raiser, name, type_, source, times in rows:
            alert = alerts.get(raiser or "") if kind == ActorKind.ALERT else None
            place = source and name_of(source)
            sender_name = alert.options.name if alert else name or raiser
            found.append(
                {
                    "kind": kind,
                    "name": sender_name if kind else place,
                    "source": source,
                    "place": place,
                    "type": type_,
                    "count": times,
                }
            )
        return found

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
            "stored": not self._coordinator.database.journal.troubled,
        }

    def queue(self) -> dict[str, int]:
        """Return how many deliveries wait, and how many are held."""
        return {"waiting": self._view.waiting, "held": self._view.held}

    def overdue(self) -> Iterator[tuple[Case, Delivery]]:
        """Return the deliveries that have failed before or waited long, oldest first."""
        limit = self._clock.now() - STUCK_AFTER
        return (
            (case, delivery)
            for case, delivery in self._view.queued()
            if (delivery.tries.made or delivery.due_at <= limit)
            and delivery.state is not DeliveryState.RINGING
        )

    def stuck(self) -> list[Record]:
        """Return the oldest overdue deliveries."""
        return [
            {
                "id": case.notification.id,
                "uid": case.uid,
                "type": case.notification.type,
            }
            | records.delivery_record(case.notification, delivery)
            for case, delivery in islice(self.overdue(), _STUCK_LISTED)
        ]

    async def async_owed(self) -> list[tuple[Case, Delivery]]:
        """Return the last day's failed deliveries that a retry would resend, newest first."""
        now = self._clock.now()
        cases = await self._read(reads.with_failures, None, now - DAY)
        return [(c, each) for c in reversed(cases) for each in self._view.owed(c, now)]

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

    async def _async_matching(self, wanted: Filter) -> list[str]:
        if wanted.search:
            await self._coordinator.database.async_prepare_search()
            vocabulary = self._coordinator.languages.vocabulary()
            wanted = replace(wanted, vocabulary=vocabulary)
        return await self._read(reads.matching, wanted)


async def _async_bounded(
    read: Callable[[Sequence[str]], Awaitable[list[Record]]], uids: Sequence[str]
) -> list[Record]:
    """Read records a few at a time, and shorten the rest once the list is large."""
    found, room = [], _WHOLE_BYTES
    for batch in batched(uids, _READ_AT_ONCE, strict=False):
        for record in await read(batch):
            found.append(record if room > 0 else _shortened(record))
            if room > 0:
                room -= len(json_bytes(record))
    return found


def _shortened(record: Record) -> Record:
    short = {
        k: record[k] and beginning(record[k], _SHORT_LENGTH)
        for k in ("title", "message")
    }
    if len(json_bytes(record["payload"])) > _SHORT_LENGTH:
        short["payload"] = {}
    is_whole = all(record[key] == short[key] for key in short)
    return record if is_whole else record | short | {"shortened": True}


def _time_if_any(instant: float | None) -> str | None:
    return None if instant is None else records.iso_time(instant)
