"""Tracks the other sites: their profiles, report versions and heartbeats."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Final

from ..model.bulletin import Bulletin, Profile
from ..model.notification import DAY
from ..state.key_value_store import KeyValueStore

PEERS: Final = "cluster_peers"
# How long a site may be away and still catch up.
LONGEST_ABSENCE: Final = 7 * DAY
# How long a site that was away waits to learn what happened meanwhile.
LONGEST_CATCH_UP: Final = 30.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Peer:
    """Another site, as last heard."""

    profile: Profile
    heard_at: float
    stamp: int = 0
    # The peer's newest version, and the version up to which we have all its reports.
    latest: int = 0
    mark: int = 0
    # The version up to which it has all of ours.
    acked: int = 0

    @property
    def has_gap(self) -> bool:
        """Return whether we lack some of its reports."""
        return self.mark < self.latest


class Peers:
    """A site counts as alive until it has been silent for `takeover_after`."""

    def __init__(self, own: Profile, memory: KeyValueStore, now: float) -> None:
        """Start from the sites that were known before."""
        self.own = own
        self._memory = memory
        self.known: Mapping[str, Peer] = memory.shelf(PEERS)
        self.started_at = now
        # Count each site's silence from now, since we were not listening before.
        self._heard_at = dict.fromkeys((*own.hear, *self.known), now)
        self._heard: set[str] = set()
        self.silent: set[str] = set()
        # The sites that we are catching up with, and until when at the latest.
        self._catch_up_wait = min(LONGEST_CATCH_UP, own.takeover_after)
        self.awaited = dict.fromkeys(self.known, now + self._catch_up_wait)

    def is_alive(self, site: str) -> bool:
        """Return whether a site is presumed up, which at a start every site is."""
        return site in self._heard_at and site not in self.silent

    def is_online(self, site: str) -> bool:
        """Return whether a site has sent a heartbeat in this run, and is not silent now."""
        return site in self._heard and site not in self.silent

    def hear(self, bulletin: Bulletin, first_stamp: int, now: float) -> None:
        """Update a peer from its bulletin. `first_stamp` is our first stamp of this run."""
        site, us = bulletin.profile.site, self.own.site
        peer = self.known.get(site) or Peer(profile=bulletin.profile, heard_at=now)
        peer = replace(
            peer,
            latest=max(peer.latest, bulletin.upto),
            mark=max(peer.mark, bulletin.upto if bulletin.since <= peer.mark else 0),
        )
        if bulletin.stamp > peer.stamp:
            peer = replace(
                peer,
                profile=bulletin.profile,
                heard_at=now,
                stamp=bulletin.stamp,
                acked=bulletin.marks.get(us, 0),
            )
            self._heard_at.setdefault(site, now)
            # Only a heartbeat shows that a site is up. A report may have been waiting
            # in the broker's queue since before the site died.
            if bulletin.report is None:
                self._heard_at[site] = now
                self._heard.add(site)
                self.silent.discard(site)
                if bulletin.stamps.get(us, 0) >= first_stamp and not peer.has_gap:
                    self.awaited.pop(site, None)
            elif site in self.silent or (
                site in self.awaited and site not in self._heard
            ):
                # We are reading old reports. Wait for the rest before acting, since the
                # next may say that the notification was answered long ago.
                self.awaited[site] = now + self._catch_up_wait
        self._memory.put(PEERS, site, peer)

    def follow_clock(self, now: float) -> None:
        """Note who has fallen silent, and stop waiting for them."""
        for site, heard_at in self._heard_at.items():
            if now >= heard_at + self.own.takeover_after:
                self.silent.add(site)
        self.awaited = {s: until for s, until in self.awaited.items() if now < until}
        for site in self.silent & self.known.keys():
            if now >= self.known[site].heard_at + LONGEST_ABSENCE:
                self._memory.put(PEERS, site, None)

    @property
    def deadlines(self) -> list[float]:
        """Return the times at which `follow_clock` would change something."""
        return [
            heard_at + self.own.takeover_after
            for site, heard_at in self._heard_at.items()
            if site not in self.silent
        ] + list(self.awaited.values())
