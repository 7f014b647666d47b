"""The members of each group that are in memory."""

from collections.abc import Collection

from ..model.case import Case


class Groups:
    """An index. Each member's `Tie` is what is stored."""

    def __init__(self) -> None:
        """Start with no groups."""
        self._members: dict[str, dict[str, Case]] = {}
        self._newest: dict[str, str] = {}

    def add(self, case: Case) -> None:
        """Take a case in, if it is a member."""
        if (tie := case.notification.group) and case.is_event:
            self._members.setdefault(tie.uid, {})[case.uid] = case
            self._newest[tie.key] = max(tie.uid, self._newest.get(tie.key, ""))

    def drop(self, case: Case) -> None:
        """Let go of a case that leaves memory."""
        if (tie := case.notification.group) and case.is_event:
            del self._members[tie.uid][case.uid]
            if not self._members[tie.uid]:
                del self._members[tie.uid]
                if self._newest.get(tie.key) == tie.uid:
                    del self._newest[tie.key]

    def members(self, uid: str) -> Collection[Case]:
        """Return a group's members."""
        return self._members.get(uid, {}).values()

    def newest(self, key: str) -> Collection[Case]:
        """Return the members of the last group that was formed under a key."""
        return self.members(self._newest.get(key, ""))
