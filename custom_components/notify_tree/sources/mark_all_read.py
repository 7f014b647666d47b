"""Marks a whole inbox read in the database, since the engine holds only recent entries."""

from ..coordinator import Coordinator
from ..storage import read_marks


async def async_mark_all_read(
    coordinator: Coordinator, person: str, search: str | None = None
) -> int:
    """Mark an inbox or a search's results read, and return a mark for `async_unmark`."""
    database, mark = coordinator.database, read_marks.new_mark()
    if search:
        await database.async_prepare_search()
        vocabulary = coordinator.languages.vocabulary()
        uids = await database.async_read(read_marks.found, person, search, vocabulary)
    else:
        uids = await database.async_read(read_marks.marked, person, read_marks.UNREAD)
    await _async_change(coordinator, person, uids, read_marks.UNREAD, mark)
    return mark


async def async_unmark(coordinator: Coordinator, person: str, mark: int) -> None:
    """Undo `async_mark_all_read`, except for entries that have been opened since."""
    uids = await coordinator.database.async_read(read_marks.marked, person, mark)
    await _async_change(coordinator, person, uids, mark, read_marks.UNREAD)


async def _async_change(
    coordinator: Coordinator, person: str, uids: list[str], old: int, new: int
) -> None:
    await coordinator.database.async_mark(person, uids, old, new)
    # Notify the listeners, so that the unread sensors and open panels refresh.
    coordinator.async_decide()
