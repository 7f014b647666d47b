"""Makes it 3 a.m. in a test's home, whenever the test runs.

Quiet hours, the safety check's warnings and the weekly report all depend on the time of
day, so a test that passes at night could otherwise fail at noon.
"""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

HOUR = 3
# Where a fake clock starts, in a home whose time zone is UTC.
FROZEN_AT = datetime(2027, 1, 1, HOUR, tzinfo=UTC)


def zone_at_night() -> ZoneInfo:
    """Return a time zone in which the real clock now shows that hour."""
    hours_east = (HOUR - datetime.now(UTC).hour + 12) % 24 - 12
    # These zones' names have the opposite sign to their offsets.
    return ZoneInfo(f"Etc/GMT{-hours_east:+d}")
