"""Turns a request into a notification: gives it a uid and an id, and finds its place."""

from dataclasses import replace
from typing import Final
from uuid import UUID

from ..home.interfaces import Home
from ..home.tree import lineage, place_name
from ..model.notification import HOME, SYSTEM, Notification, Request
from ..model.refusals import Refusal, RefusalCode

_UID_TIME_DIGITS: Final = 14
_ID_SALT_LENGTH: Final = len("xxxxxxxx-xxxx-8xxx-80")


class Drafter:
    """Names notifications and finds their place in the tree."""

    def __init__(self, home: Home, salt: int, last_uid: str) -> None:
        """Start after `last_uid`. `salt` is random, so that uids differ by run and site."""
        self._home = home
        salt &= 2**64 - 1
        self._uid_end = f"{salt >> 32:08x}"
        # A generated id is a UUID of the salt and the tick.
        self._id_beginning = str(UUID(int=salt << 64, version=8))[:_ID_SALT_LENGTH]
        self._tick = 0
        self.site: str | None = None
        self.advance_past(last_uid)

    def advance_past(self, uid: str) -> None:
        """Make later uids sort after `uid`, whatever the clock does."""
        self._tick = max(self._tick, int(uid[:_UID_TIME_DIGITS] or "0", 16))

    def _names(self, now: float) -> tuple[str, str]:
        """Return the next uid, and an id to go with it."""
        # By the wall clock, so that the uids of several sites sort together.
        wall = now + self._home.clock_offset
        self._tick = max(self._tick + 1, int(wall * 1_000_000))
        tick = f"{self._tick:0{_UID_TIME_DIGITS}x}"
        return tick + self._uid_end, f"{self._id_beginning}{tick[:2]}-{tick[2:]}"

    def redraft(self, answered: Notification, now: float) -> Notification:
        """Return an answered incident as if it were raised anew, for its recheck."""
        uid, generated_id = self._names(now)
        return replace(
            answered,
            uid=uid,
            id=generated_id,
            id_generated=True,
            priority=answered.raised_priority,
            raised_at=now,
            group=None,
            flapping=False,
            recurs=True,
            follows=answered.uid,
        )

    def refuse_if_ambiguous(self, request: Request) -> None:
        """Refuse a request whose source could be several places."""
        try:
            self._home.tree.locate(request.source)
        except Refusal as refusal:
            if refusal.grounds is RefusalCode.AMBIGUOUS_PLACE:
                raise

    def draft(self, request: Request, now: float) -> Notification:
        """Return a request as a notification that no rule has seen yet."""
        offset = self._home.clock_offset
        uid, generated_id = self._names(now)
        tree, problem = self._home.tree, None
        try:
            source = tree.locate(request.source)
        except Refusal as refusal:
            source, problem = HOME, str(refusal)
        path = tuple(lineage(tree, source))
        lifetime, conduct, raiser = (
            request.expires_after,
            request.conduct,
            request.raised_by,
        )
        if conduct and raiser and raiser.id:
            conduct = replace(conduct, alert=raiser.id)
        return Notification(
            uid=uid,
            id=request.id or generated_id,
            id_generated=request.id is None,
            kind=request.kind,
            type=request.type,
            source=source,
            path=path,
            place=place_name(tree, path),
            source_problem=problem,
            home_site=self.site,
            title=request.title,
            message=request.message or ("" if request.title else request.type),
            priority=request.priority,
            raised_priority=request.priority,
            thread=request.thread,
            to=request.to,
            via=request.via,
            ack=bool(request.ack),
            answers=request.answers,
            url=request.url,
            image=request.image,
            payload=request.payload,
            data=request.data,
            repeat=request.repeat,
            incident=request.incident,
            medium=request.medium,
            rehearsal=request.rehearsal,
            phone=request.phone,
            conduct=conduct,
            raised_by=request.raised_by or SYSTEM,
            occurred_at=now
            if request.occurred_at is None
            else request.occurred_at - offset,
            clock_offset=offset,
            raised_at=now,
            expires_at=None if lifetime is None else now + lifetime,
        )
