"""Runs long jobs ("chores") in slices, so that they never block the event loop."""

from collections import deque
from collections.abc import Callable, Generator, Hashable
from typing import Final

from ..model.decisions import Fault
from ..model.notification import MINUTE

# A step handles about one delivery, so a slice takes a few milliseconds.
STEPS_IN_SLICE: Final = 200
RETRY_AFTER_FAULT: Final = MINUTE

# A chore is a generator that yields after each step. Anything may change at a `yield`,
# so it must check again what it looked up before. Chores are not stored, so the state
# between any two steps must be safe to restart from.
type Chore[T = None] = Generator[None, None, T]


class SlicedWork:
    """Queues chores by subject, such as a batch or a bundle.

    One subject's chores run in order, and subjects take turns.
    """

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
        """Queue a chore. If it is its subject's only one, run its first slice at once."""
        queue = self._queues.setdefault(subject, deque())
        queue.append((chore, on_fault))
        if len(queue) == 1:
            self._work_on(subject)

    def run_slice(self) -> None:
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
