"""A small key-value store that is journaled. A "shelf" is one named table in it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final

from ..model.decisions import Remember

# The shelf of temporary problems to show the admins, such as a runaway or a full queue.
# Each has a `kind`, its details, and an `until`.
TROUBLES: Final = "troubles"


class KeyValueStore:
    """A value is replaced, never changed in place: the journal may be writing it."""

    def __init__(
        self,
        decide: Callable[[Remember], None],
        shelves: Mapping[str, dict[str, Any]],
    ) -> None:
        """Start from what was stored."""
        self._decide = decide
        self._shelves: dict[str, dict[str, Any]] = defaultdict(dict, shelves)

    def shelf(self, name: str) -> Mapping[str, Any]:
        """Return a live view of a shelf."""
        return self._shelves[name]

    def put(self, shelf: str, key: str, value: Any) -> None:
        """Keep a value, or forget it if it is None."""
        values = self._shelves[shelf]
        if values.get(key) == value:
            return
        if value is None:
            del values[key]
        else:
            values[key] = value
        self._decide(Remember(shelf, key, value))

    def forget(self, shelf: str, is_over: Callable[[Any], bool]) -> None:
        """Forget the values of a shelf that have run out."""
        for key in [
            key for key, value in self._shelves[shelf].items() if is_over(value)
        ]:
            self.put(shelf, key, None)

    def move(self, shelf: str, keys: Mapping[str, str]) -> None:
        """Rename a shelf's keys, given as old to new. Two keys may swap."""
        values = {new: self._shelves[shelf].get(old) for old, new in keys.items()}
        for key, value in (dict.fromkeys(keys) | values).items():
            self.put(shelf, key, value)

    def copy(self) -> dict[str, dict[str, Any]]:
        """Return a copy of every shelf, which is a named key-value map."""
        return {name: dict(values) for name, values in self._shelves.items()}

    def entries(self) -> Iterator[Remember]:
        """Return everything on every shelf."""
        for shelf, values in self._shelves.items():
            for key, value in values.items():
                yield Remember(shelf, key, value)
