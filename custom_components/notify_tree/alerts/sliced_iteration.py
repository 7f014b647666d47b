"""Long walks over the home's entities, in slices that leave the event loop free."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from itertools import batched
from typing import Final

_SLICE: Final = 200


async def async_in_slices[T](items: Iterable[T]) -> AsyncIterator[T]:
    """Yield items, and let other work run between slices of them."""
    for number, batch in enumerate(batched(items, _SLICE, strict=False)):
        if number:
            await asyncio.sleep(0)
        for item in batch:
            yield item
