"""The members of each group that are in memory."""

from collections.abc import Collection, Iterable

from ..model.case import Case
from ..model.delivery import SENDING, Delivery, DeliveryKey, Round


class Groups:
    """An index. Each member's `GroupMembership` is what is stored."""

    def __init__(self) -> None:
        """Start with no groups."""
        self._members: dict[str, dict[str, Case]] = {}
        self._newest: dict[str, str] = {}
        # By group, and then by round and destination: what has gone, or is going.
        self._sent: dict[
            str, dict[object, dict[DeliveryKey, tuple[Case, Delivery]]]
        ] = {}

    def add(self, case: Case) -> None:
        """Index a case, if it is in a group."""
        if membership := case.notification.group:
            self._members.setdefault(membership.uid, {})[case.uid] = case
            self._newest[membership.key] = max(
                membership.uid, self._newest.get(membership.key, "")
            )

    def drop(self, case: Case) -> None:
        """Remove a case that leaves memory."""
        if membership := case.notification.group:
            del self._members[membership.uid][case.uid]
            if not self._members[membership.uid]:
                del self._members[membership.uid]
                self._sent.pop(membership.uid, None)
                if self._newest.get(membership.key) == membership.uid:
                    del self._newest[membership.key]

    def note(self, case: Case, before: Delivery | None, after: Delivery) -> None:
        """Follow a change to a delivery, if it is a member's."""
        if before:
            self.forget(case, before)
        if (membership := case.notification.group) and (
            after.has_told or after.state in SENDING
        ):
            sent = self._sent.setdefault(membership.uid, {})
            sent.setdefault((after.round, after.destination), {})[after.key] = (
                case,
                after,
            )

    def forget(self, case: Case, delivery: Delivery) -> None:
        """Remove a delivery from the index, if its case is in a group."""
        membership, where = (
            case.notification.group,
            (delivery.round, delivery.destination),
        )
        if membership and where in (sent := self._sent.get(membership.uid, {})):
            sent[where].pop(delivery.key, None)
            if not sent[where]:
                del sent[where]

    def sent(
        self, uid: str, round_: Round, destination: str | None
    ) -> Iterable[tuple[Case, Delivery]]:
        """Return a group's deliveries of a round that have gone to a destination, or are going."""
        return self._sent.get(uid, {}).get((round_, destination), {}).values()

    def members(self, uid: str) -> Collection[Case]:
        """Return a group's members."""
        return self._members.get(uid, {}).values()

    def newest(self, key: str) -> Collection[Case]:
        """Return the members of the last group that was formed under a key."""
        return self.members(self._newest.get(key, ""))
