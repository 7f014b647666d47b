"""The engine's interface to its cluster, with the defaults for a site that runs alone."""

from collections.abc import Iterable

from ..model.bulletin import Bulletin
from ..model.case import Case
from ..model.decisions import Decision


class Membership:
    """A site alone waits for nobody and tells nobody. `Site` overrides all of it."""

    @property
    def next_wake(self) -> float | None:
        """Return when the next heartbeat is due, or a wait for another site ends."""
        return None

    def check_peers(self, now: float) -> None:
        """React to sites that have come or gone, and to changes in who can be reached."""

    def review(self, case: Case, now: float) -> None:
        """Hold or drop the deliveries that another site sends, and take over the rest."""

    def awaits(self, case: Case) -> bool:
        """Return whether a case's steps must wait for news from its origin."""
        return False

    def covers(self, case: Case, now: float) -> bool:
        """Return whether this site should hold back its notice that nobody was reached."""
        return False

    def deadlines(self, case: Case) -> Iterable[float]:
        """Return when a case stops waiting for another site's first report."""
        return ()

    def tell(self, decisions: Iterable[Decision], now: float) -> list[Bulletin]:
        """Return what to publish, given what has just been decided."""
        return []
