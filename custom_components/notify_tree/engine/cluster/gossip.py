"""Publishes this site's reports and heartbeats, and resends what another site missed."""

from collections.abc import Callable, Iterator, Mapping
from math import inf
from typing import Final

from ..model.bulletin import Bulletin, CaseReport
from ..state.key_value_store import KeyValueStore
from .peers import LONGEST_ABSENCE, Peers

REPORTS: Final = "cluster_reports"
LONGEST_BEAT: Final = 30.0
# So many heartbeats must go missing before a site counts as silent.
BEATS_BEFORE_SILENT: Final = 4

_SHORTEST_BEAT: Final = 0.5
_TICKS_A_SECOND: Final = 1_000_000
_COUNTERS: Final = "cluster_counters"


class Gossip:
    """Keeps each report until every site has acknowledged it.

    Reports carry rising versions. A site that sees a gap in another's versions asks for
    the missing reports again.
    """

    def __init__(self, peers: Peers, memory: KeyValueStore, now: float) -> None:
        """Start from the reports that some site may still lack."""
        self._peers = peers
        self._memory = memory
        self._kept: Mapping[str, CaseReport] = memory.shelf(REPORTS)
        self._latest: int = memory.shelf(_COUNTERS).get("latest", 0)
        self._tick: int = self._latest
        self._first_stamp = self._next(now)
        # The reports to publish next, and the version that they follow.
        self._unsent: dict[str, CaseReport] = {}
        self._since = self._latest
        # The sites to ask for what was published while we were not connected.
        self._missed: set[str] = set()
        self.beat_at = self._last_beat = -inf

    def add(self, make: Callable[[int], CaseReport], now: float) -> None:
        """Publish and keep a report. `make` builds it from its version number."""
        self._latest = self._next(now)
        report = make(self._latest)
        self._unsent.pop(report.claims.uid, None)
        self._unsent[report.claims.uid] = report
        self._memory.put(REPORTS, report.claims.uid, report)
        self._memory.put(_COUNTERS, "latest", self._latest)

    def receive(self, bulletin: Bulletin, now: float) -> CaseReport | None:
        """Take another site's bulletin, and return its report if that may be news."""
        site, us = bulletin.profile.site, self._peers.own.site
        before = self._peers.known.get(site)
        self._peers.hear(bulletin, self._first_stamp, now)
        peer = self._peers.known[site]
        if before is None or (peer.has_gap and not before.has_gap):
            self.beat_soon()
        if before is None or bulletin.stamp > before.stamp:
            if us in bulletin.wants:
                self._send_again(peer.acked)
        elif bulletin.stamp < peer.stamp - LONGEST_BEAT * _TICKS_A_SECOND:
            # The other site's clock may have been set back, which our heartbeat will
            # show it.
            self.beat_soon()
        # If our clock was set back, our stamps look like replays to the other sites.
        if (echoed_stamp := bulletin.stamps.get(us, 0)) > self._tick:
            self._tick = echoed_stamp
            self.beat_soon()
        is_news = before is None or bulletin.upto > before.mark
        return bulletin.report if is_news else None

    def reconnected(self) -> None:
        """Publish again whatever may not have left while the broker was away."""
        self._send_again(self._acked_by_all())
        self._missed = set(self._peers.known)
        self.beat_at = -inf

    def beat_soon(self) -> None:
        """Bring the next heartbeat forward. A minimum gap stops two sites ping-ponging."""
        self.beat_at = min(self.beat_at, self._last_beat + _SHORTEST_BEAT)

    def take_bulletins(self, now: float) -> Iterator[Bulletin]:
        """Return the reports to publish, and a heartbeat if one is due."""
        unsent, self._unsent = self._unsent, {}
        for report in unsent.values():
            yield self._bulletin(report.claims.version, report, now)
        profiles = [self._peers.own, *(p.profile for p in self._peers.known.values())]
        takeover_after = min(profile.takeover_after for profile in profiles)
        next_beat = now + min(LONGEST_BEAT, takeover_after / BEATS_BEFORE_SILENT)
        if now >= self.beat_at:
            self.beat_at, self._last_beat = next_beat, now
            self._prune(now)
            yield self._bulletin(self._latest, None, now)
            self._missed.clear()
        self.beat_at = min(self.beat_at, next_beat)

    def _bulletin(self, upto: int, report: CaseReport | None, now: float) -> Bulletin:
        since, self._since = self._since, upto
        peers = self._peers
        gaps = {site for site, peer in peers.known.items() if peer.has_gap}
        return Bulletin(
            profile=peers.own,
            stamp=self._next(now),
            since=since,
            upto=upto,
            report=report,
            marks={site: peer.mark for site, peer in peers.known.items()},
            stamps={site: peer.stamp for site, peer in peers.known.items()},
            wants=()
            if report
            else tuple(sorted({*gaps, *peers.awaited, *self._missed})),
        )

    def _send_again(self, after: int) -> None:
        self._since = min(self._since, after)
        lacked = (r for r in self._kept.values() if r.claims.version > self._since)
        self._unsent = {
            report.claims.uid: report
            for report in sorted(lacked, key=lambda each: each.claims.version)
        }
        self.beat_soon()

    def _acked_by_all(self) -> int:
        peers = self._peers.known
        return min(
            (
                peers[s].acked if s in peers else 0
                for s in (*peers, *self._peers.own.hear)
            ),
            default=0,
        )

    def _prune(self, now: float) -> None:
        acked = self._acked_by_all()
        for uid, report in list(self._kept.items()):
            if report.claims.version <= acked or now >= report.at + LONGEST_ABSENCE:
                self._memory.put(REPORTS, uid, None)

    def _next(self, now: float) -> int:
        # Based on the clock, so that it keeps rising even if the database is lost.
        self._tick = max(self._tick + 1, int(now * _TICKS_A_SECOND))
        return self._tick
