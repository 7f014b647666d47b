"""Tells of broken findings: once, in the daytime, and by a way that still works."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Final

from homeassistant.exceptions import HomeAssistantError

from .. import repair_issues
from ..const import PANEL_PATH
from ..coordinator import Coordinator
from ..engine import HOUR, MINUTE, SAFETY_TYPE, SYSTEM, Priority, Refusal, Request
from ..phrases import joined, say, sentence
from ..storage.key_value_store import Shelf
from ..storage.shelf_types import FindingRecord
from .checks import BEDTIME, can_be_told
from .findings import Finding, FindingKind
from .home_snapshot import Snapshot

_TELL_AFTER: Final = 10 * MINUTE
_MORNING: Final = 8
# A finding that is back within this, as after a restart, is the same finding.
_FORGET_AFTER: Final = 2 * HOUR
_MOST_LISTED: Final = 5
_REPAIR: Final = "not_safe"


def listing(findings: Sequence[Finding]) -> str:
    """Return the first few findings, a line each, and a count of the rest."""
    lines = [sentence(each.text) for each in findings[:_MOST_LISTED]]
    if len(findings) == 1:
        lines.append(sentence(findings[0].cure))
    elif (more := len(findings) - _MOST_LISTED) > 0:
        lines.append(say("safety.more", count=more))
    return joined("\n", lines)


class Warnings:
    """Keeps a record of each finding that is broken or dismissed."""

    def __init__(self, coordinator: Coordinator) -> None:
        """Carry on from the stored records."""
        self._coordinator = coordinator
        self._store = coordinator.store
        self.records = self._store.shelf(Shelf.FINDINGS)

    def is_dismissed(self, finding: Finding) -> bool:
        """Return whether somebody has chosen to live with a weak finding."""
        return not finding.is_broken and finding.id in self.records

    def dismiss(self, finding: Finding, *, dismissed: bool) -> None:
        """Hide a weak finding for as long as it lasts, or show it again."""
        record = FindingRecord(since=self._coordinator.clock.now())
        self._store.put(Shelf.FINDINGS, finding.id, record if dismissed else None)

    async def async_update(self, home: Snapshot, findings: Sequence[Finding]) -> None:
        """Take the findings as they are now, and send or withdraw what follows."""
        over = self._record(home.now, findings)
        broken = [each for each in findings if each.is_broken]
        shared = [each for each in broken if each.kind is not FindingKind.QUIET_PHONE]
        if any(self._has_lasted(home, f) and not f.has_repair for f in shared):
            repair_issues.async_report(self._coordinator.hass, _REPAIR)
        else:
            repair_issues.async_withdraw(self._coordinator.hass, _REPAIR)
        for key, person in home.people.items():
            if not can_be_told(home, person):
                continue
            if _MORNING <= home.hour < BEDTIME:
                own = [f for f in shared if person.is_admin or f.person == key]
            elif home.hour == BEDTIME:
                own = [f for f in broken if f not in shared and f.person == key]
            else:
                break
            self._tell(home, key, [each for each in own if not each.has_message])
        for uid in over:
            await self._async_withdraw(uid)

    def _record(self, now: float, findings: Sequence[Finding]) -> set[str]:
        """Bring the records up to date, and return the messages that no longer hold."""
        present = {each.id: each for each in findings}
        for id_, finding in present.items():
            if finding.is_broken and id_ not in self.records:
                self._store.put(Shelf.FINDINGS, id_, FindingRecord(since=now))
        just_gone: set[str] = set()
        for id_, record in list(self.records.items()):
            if id_ in present:
                since = record.since if record.gone_at is None or record.told else now
                changed = replace(record, since=since, gone_at=None)
            elif record.gone_at is None:
                just_gone.update(record.told.values())
                changed = replace(record, gone_at=now)
            else:
                changed = record if now - record.gone_at < _FORGET_AFTER else None
            self._store.put(Shelf.FINDINGS, id_, changed)
        lasting = (self.records[id_] for id_ in present if id_ in self.records)
        return just_gone.difference(*(each.told.values() for each in lasting))

    def _has_lasted(self, home: Snapshot, finding: Finding) -> bool:
        return (
            finding.is_final
            or finding.kind is FindingKind.QUIET_PHONE
            or home.now - self.records[finding.id].since >= _TELL_AFTER
        )

    def _tell(self, home: Snapshot, person: str, findings: Sequence[Finding]) -> None:
        untold = [f for f in findings if person not in self.records[f.id].told]
        # When one finding is due, send the others too, so that one cause is one message.
        if not any(self._has_lasted(home, each) for each in untold):
            return
        tab = "safety" if home.people[person].is_admin else "settings"
        request = Request(
            type=SAFETY_TYPE,
            title=say("safety.title"),
            message=listing(untold),
            priority=Priority.HIGH,
            ack=False,
            to=(person,),
            url=f"/{PANEL_PATH}/{tab}",
        )
        with suppress(Refusal):
            uid = self._coordinator.async_raise(request).uid
            for each in untold:
                record = self.records[each.id]
                told = {**record.told, person: uid}
                self._store.put(Shelf.FINDINGS, each.id, replace(record, told=told))

    async def _async_withdraw(self, uid: str) -> None:
        """Take back a warning. If it had not gone out, its findings count as untold."""
        coordinator = self._coordinator
        with suppress(Refusal, HomeAssistantError):
            await coordinator.async_find(uid=uid)
            has_told = any(e.has_told for e in coordinator.view.cases[uid].messages())
            coordinator.async_resolve([uid], SYSTEM)
            for id_, record in () if has_told else list(self.records.items()):
                told = {key: sent for key, sent in record.told.items() if sent != uid}
                self._store.put(Shelf.FINDINGS, id_, replace(record, told=told))
