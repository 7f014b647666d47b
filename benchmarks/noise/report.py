"""Formats the noise figures of each configuration, called a side, against the targets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from lab.standins import DAILY_QUOTA

from . import measures
from .measures import Push
from .week import START, Alarm

SIDES = {"defaults": "Defaults", "group": "With group"}


@dataclass(frozen=True)
class Row:
    """One figure for each side, and the target that the sides in `judged` must meet."""

    name: str
    values: Mapping[str, int]
    at_most: int | None = None
    at_least: int | None = None
    judged: tuple[str, ...] = tuple(SIDES)

    @property
    def missed(self) -> bool:
        """Whether a judged side is beyond the bound."""
        return any(
            (self.at_most is not None and self.values[side] > self.at_most)
            or (self.at_least is not None and self.values[side] < self.at_least)
            for side in self.judged
        )

    def __str__(self) -> str:
        """Return a line of the table."""
        cells = "".join(f"{self.values.get(side, '-'):>12}" for side in SIDES)
        if self.at_most is not None:
            target = f"at most {self.at_most}"
        elif self.at_least is not None:
            target = f"at least {self.at_least}"
        else:
            return f"{self.name:<66}{cells}"
        return (
            f"{self.name:<66}{cells}  {target:<13}{'MISSED' if self.missed else 'met'}"
        )


HEADING = f"{'Measure':<66}{''.join(f'{name:>12}' for name in SIDES.values())}  Target"


def rows(logs: Mapping[str, Sequence[Push]], alarms: Sequence[Alarm]) -> list[Row]:
    """Measure each side's log."""
    busiest = {side: measures.busiest_alert_rings(logs[side])[0] for side in SIDES}
    return [
        Row(
            f"Real alarms missed, or later than the outage forces, of {len(alarms)}",
            {side: len(measures.failed_alarms(logs[side], alarms)) for side in SIDES},
            at_most=0,
        ),
        Row(
            "Alerts' rings for one person in any 10 minutes, at the defaults",
            {"defaults": busiest["defaults"]},
            at_most=25,
            judged=("defaults",),
        ),
        Row(
            "The same with `group` on",
            {"group": busiest["group"]},
            at_most=10,
            judged=("group",),
        ),
        Row(
            "Rings from the runaway automation, for one person",
            {side: measures.runaway_rings(logs[side]) for side in SIDES},
        ),
        Row(
            f"  after the first {measures.RUNAWAY_ALLOWANCE}, in any 15 minutes",
            {side: measures.runaway_pace(logs[side]) for side in SIDES},
            at_most=1,
        ),
        Row(
            f"Pushes left of a phone's daily {DAILY_QUOTA}, at the worst moment",
            {side: measures.least_quota_left(logs[side]) for side in SIDES},
            at_least=25,
        ),
        Row(
            "Rings from the safety check, for one admin",
            {side: measures.safety_rings(logs[side]) for side in SIDES},
        ),
        Row(
            "All rings, on all phones",
            {side: sum(push.rings for push in logs[side]) for side in SIDES},
        ),
    ]


def details(log: Sequence[Push], alarms: Sequence[Alarm]) -> Iterator[str]:
    """Yield the time of the busiest period, and each failed alarm."""
    _, start = measures.busiest_alert_rings(log)
    yield f"The busiest 10 minutes began on {START + timedelta(seconds=start):%A at %X}"
    for words, failure in measures.failed_alarms(log, alarms).items():
        yield f'"{words}" {failure}'
