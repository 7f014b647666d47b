"""Work that grows with the number of messages, done a slice at a time."""

from collections import deque
from collections.abc import Callable, Generator, Hashable
from typing import Final

from ..model.decisions import Fault
from ..model.notification import MINUTE

# A step handles about one delivery, so a slice takes a few milliseconds.
STEPS_IN_SLICE: Final = 200
RETRY_AFTER_FAULT: Final = MINUTE

# At each `yield` anything may happen, so a chore checks what it had looked up before.
# A chore is never stored: the state between two steps must be fit for a restart.
type Chore[T = None] = Generator[None, None, T]


class SlicedWork:
    """Subjects take turns, and the chores of one subject run in the order given."""

    def __init__(self, decide: Callable[[Fault], None]) -> None:
        """Start with nothing to do."""
        self._decide = decide
        self._queues: dict[
            Hashable, deque[tuple[Chore, Callable[[], None] | None]]
        ] = {}

    def __len__(self) -> int:
        """Return how many subjects have work left."""
        return len(self._queues)

    def __contains__(self, subject: Hashable) -> bool:
        """Return whether a subject has work left."""
        return subject in self._queues

    def start(
        self,
        subject: Hashable,
        chore: Chore,
        on_fault: Callable[[], None] | None = None,
    ) -> None:
        """Do a chore's first slice at once, which for most is all of it."""
        queue = self._queues.setdefault(subject, deque())
        queue.append((chore, on_fault))
        if len(queue) == 1:
            self._work_on(subject)

    def carry_on(self) -> None:
        """Do a slice for the subject that has waited longest."""
        if self._queues:
            self._work_on(next(iter(self._queues)))

    def _work_on(self, subject: Hashable) -> None:
        queue = self._queues[subject]
        chore, on_fault = queue[0]
        try:
            for _ in range(STEPS_IN_SLICE):
                next(chore)
        except StopIteration:
            queue.popleft()
        except Exception as error:  # noqa: BLE001 - a fault must stay in its chore
            queue.popleft()
            self._decide(Fault(error))
            if on_fault:
                on_fault()
        del self._queues[subject]
        if queue:
            self._queues[subject] = queue
