"""Computes the noise figures, and finds missed alarms, from a log of pushes."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from .home import PEOPLE, RUNAWAY_WORDS, SENSOR_WORD
from .week import BURGLAR_WORDS, MINUTE, ROUTINE, Alarm

# An alarm is retried every 30 seconds, and a group waits 30 seconds for members.
ALARM_ALLOWANCE = MINUTE
RUNAWAY_ALLOWANCE = 100
# A message on a 15-minute schedule may come a moment before the full 15 minutes.
SCHEDULE_SLACK = 1
SAFETY_WORDS = ("might not get through", "Weekly safety check", "Assistant was down")
AUTOMATION_WORDS = (RUNAWAY_WORDS, BURGLAR_WORDS, *(words for _, words, _ in ROUTINE))


@dataclass(frozen=True)
class Push:
    """A push that the relay accepted, and what was then left of the phone's quota."""

    at: float
    person: str
    words: str
    rings: bool
    quota_left: int


def failed_alarms(log: Sequence[Push], alarms: Iterable[Alarm]) -> dict[str, str]:
    """Return the alarms that did not ring for everybody in time, and how each failed."""
    failures = {}
    for alarm in alarms:
        first_rings = {
            person: min((at for at in times if at >= alarm.at), default=None)
            for person, times in _rings(
                log, lambda words, alarm=alarm: alarm.words in words
            ).items()
        }
        if unaware := [person for person, at in first_rings.items() if at is None]:
            failures[alarm.words] = f"never rang for {', '.join(unaware)}"
        elif (late := max(first_rings.values()) - alarm.reachable_at) > ALARM_ALLOWANCE:
            failures[alarm.words] = f"rang {late / MINUTE:.1f} minutes late"
    return failures


def busiest_alert_rings(log: Sequence[Push]) -> tuple[int, float]:
    """Return the most rings from alerts for a person in 10 minutes, and their start."""
    return max(
        _busiest(times, 10 * MINUTE) for times in _rings(log, _is_of_alert).values()
    )


def runaway_rings(log: Sequence[Push]) -> int:
    """Return the most that the runaway automation rang for a person."""
    return max(map(len, _runaway_times(log)))


def runaway_pace(log: Sequence[Push]) -> int:
    """Return the runaway's most rings for a person in 15 minutes, after the first 100."""
    return max(
        _busiest(times[RUNAWAY_ALLOWANCE:], 15 * MINUTE - SCHEDULE_SLACK)[0]
        for times in _runaway_times(log)
    )


def safety_rings(log: Sequence[Push]) -> int:
    """Return the highest number of safety-check rings that any one person got."""
    rings = _rings(log, lambda words: any(each in words for each in SAFETY_WORDS))
    return max(map(len, rings.values()))


def least_quota_left(log: Sequence[Push]) -> int:
    """Return the fewest pushes that any phone had left at any moment."""
    return min(push.quota_left for push in log)


def _is_of_alert(words: str) -> bool:
    """Count a push as an alert's, unless it is clearly from an automation."""
    return SENSOR_WORD in words or not any(each in words for each in AUTOMATION_WORDS)


def _runaway_times(log: Sequence[Push]) -> Iterable[list[float]]:
    return _rings(log, lambda words: RUNAWAY_WORDS in words).values()


def _rings(log: Sequence[Push], fits: Callable[[str], bool]) -> dict[str, list[float]]:
    """Return the sorted times at which each person's phone rang with matching text."""
    fitting = [push for push in log if push.rings and fits(push.words)]
    return {
        person: sorted(push.at for push in fitting if push.person == person)
        for person in PEOPLE
    }


def _busiest(times: Sequence[float], window: float) -> tuple[int, float]:
    return max(
        (
            (bisect_left(times, start + window) - index, start)
            for index, start in enumerate(times)
        ),
        key=lambda busy: busy[0],
        default=(0, 0),
    )
