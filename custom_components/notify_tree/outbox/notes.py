"""What channels remember of the messages that they have sent."""

from collections.abc import Iterator, MutableMapping
from typing import Any, Final, override

from ..engine import Engine

_SHELF: Final = "channel_notes"


class Notes(MutableMapping[str, Any]):
    """One of the engine's shelves, as a mapping. A value is replaced, never changed."""

    def __init__(self, engine: Engine) -> None:
        """Start from what was stored."""
        self._engine = engine
        self._shelf = engine.view.shelf(_SHELF)

    @override
    def __getitem__(self, key: str) -> Any:
        return self._shelf[key]

    @override
    def __setitem__(self, key: str, value: Any) -> None:
        self._engine.remember(_SHELF, key, value)

    @override
    def __delitem__(self, key: str) -> None:
        self._engine.remember(_SHELF, key, None)

    @override
    def __iter__(self) -> Iterator[str]:
        return iter(self._shelf)

    @override
    def __len__(self) -> int:
        return len(self._shelf)
