"""What channels remember of the messages that they have sent."""

from collections.abc import Iterator, MutableMapping
from typing import Any, override

from ..storage.key_value_store import Shelf, Store


class Notes(MutableMapping[str, Any]):
    """The channels' stored notes, as a mapping. Replace a value; do not mutate it."""

    def __init__(self, store: Store) -> None:
        """Start from what was stored."""
        self._store = store
        self._shelf = store.shelf(Shelf.CHANNEL_NOTES)

    @override
    def __getitem__(self, key: str) -> Any:
        return self._shelf[key]

    @override
    def __setitem__(self, key: str, value: Any) -> None:
        self._store.put(Shelf.CHANNEL_NOTES, key, value)

    @override
    def __delitem__(self, key: str) -> None:
        self._store.put(Shelf.CHANNEL_NOTES, key, None)

    @override
    def __iter__(self) -> Iterator[str]:
        return iter(self._shelf)

    @override
    def __len__(self) -> int:
        return len(self._shelf)
