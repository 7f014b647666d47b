"""The messages that cluster sites exchange. The field names are the wire format."""

from collections.abc import Mapping
from dataclasses import dataclass

from .facts import Answered, Referred, Resolved
from .notification import Notification
from .site_claims import Claims


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseReport:
    """A site's full state for one notification, so the latest report is enough."""

    # The notification as the receiving sites store it.
    notification: Notification
    claims: Claims
    answer: Answered | None
    resolution: Resolved | None
    at: float
    referrals: tuple[Referred, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """What a site says of itself."""

    site: str
    # Distinguishes two installations that were given the same site name.
    instance: str
    hear: tuple[str, ...]
    takeover_after: float
    # The keyed hash of every address that it could send to.
    destinations: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True, kw_only=True)
class Bulletin:
    """A report, or a heartbeat if `report` is None."""

    profile: Profile
    # Rises with every bulletin, so that a replay can be recognised.
    stamp: int
    # The sender has no other report with a version after `since` and up to `upto`.
    since: int
    upto: int
    report: CaseReport | None
    # By site: the version up to which the sender has all of that site's reports, and
    # the last stamp that it heard from that site.
    marks: Mapping[str, int]
    stamps: Mapping[str, int]
    # The sites that are asked to resend their reports after the version in `marks`.
    wants: tuple[str, ...]
