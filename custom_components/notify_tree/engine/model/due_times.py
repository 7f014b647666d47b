"""Computes when quiet hours end and digests are due, across midnight and DST changes."""

from datetime import date, datetime, time, timedelta, tzinfo

from ...phrases import clock
from .notification import DAY
from .policy import Digest, QuietHours


def _instant(day: date, at: time, zone: tzinfo) -> float:
    # When the clocks change, a repeated time means its first occurrence, and a skipped
    # time means an hour later.
    return datetime.combine(day, at, zone).timestamp()


def quiet_until(hours: QuietHours, now: float, zone: tzinfo) -> float | None:
    """Return when the quiet hours end, if they are running."""
    today = datetime.fromtimestamp(now, zone).date()
    overnight = timedelta(days=hours.end <= hours.start)
    for day in (today, today - timedelta(days=1)):
        end = _instant(day + overnight, hours.end, zone)
        if (
            day.weekday() in hours.days
            and _instant(day, hours.start, zone) <= now < end
        ):
            return end
    return None


def next_digest(digest: Digest, after: float, zone: tzinfo) -> float:
    """Return the first time after a moment at which a digest is due."""
    if digest.at is None:
        return after + (digest.every or DAY)
    day = datetime.fromtimestamp(after, zone).date()
    while True:
        due = _instant(day, digest.at, zone)
        if due > after and digest.weekday in (None, day.weekday()):
            return due
        day += timedelta(days=1)


def spoken_time(instant: float, now: float, zone: tzinfo) -> str:
    """Return a time of day, with the date if it is a day or more away."""
    return clock(datetime.fromtimestamp(instant, zone), dated=abs(instant - now) >= DAY)
