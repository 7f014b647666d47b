"""What happens in the home, and when. Times are seconds from midnight UTC on day 0."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from random import Random
from typing import Any

from .home import ALARM_WORDS, PEOPLE, PUMP_POWER, SENSORS, Sensor, of_kind

START = datetime(2027, 3, 1, tzinfo=UTC)
MINUTE, HOUR, DAY = 60, 3600, 86400

# The well-behaved automations: type, message, and how many a day.
ROUTINE = (
    ("doorbell", "Someone rang the doorbell", 3),
    ("appliance", "The washing is done", 2),
    ("chore", "The bins go out tonight", 1),
)
BURGLAR_WORDS = "Intruder in zone"
BAD_STATES = {"leak": "on", "smoke": "on", "gas": "on", "freezer": "-6"}


@dataclass(frozen=True)
class Reading:
    """An entity takes a state."""

    at: float
    entity_id: str
    state: str


@dataclass(frozen=True)
class Reachability:
    """A sensor becomes unavailable, or returns with its last reading."""

    at: float
    entity_id: str
    reachable: bool


@dataclass(frozen=True)
class Send:
    """An automation performs `notify_tree.send`."""

    at: float
    fields: dict[str, Any]


@dataclass(frozen=True)
class Internet:
    """The connection goes, or returns."""

    at: float
    up: bool


type Happening = Reading | Reachability | Send | Internet


@dataclass(frozen=True)
class Alarm:
    """A real alarm, and who answers it how long after their phone rings."""

    words: str
    at: float
    reachable_at: float
    answerer: str
    answer_delay: float


@dataclass
class Week:
    """All that happens, apart from people's answers."""

    length: float
    happenings: list[Happening] = field(default_factory=list)
    alarms: list[Alarm] = field(default_factory=list)
    power_cut: tuple[float, float] = (0, 0)
    outage: tuple[float, float] = (0, 0)


def bad_week(seed: int) -> Week:
    """Return seven days with 20 real alarms, 15 of them in or just after a trouble."""
    builder = _WeekBuilder(seed, days=7)
    builder.power_cut(builder.around(day=3, hour=18), "freezer", "smoke")
    builder.outage(builder.around(day=5, hour=8), "leak", "burglar", "freezer")
    builder.drop_out(builder.around(day=0, hour=9), "zigbee", 25 * MINUTE, "leak")
    builder.drop_out(builder.around(day=1, hour=3), "wifi", 4 * MINUTE)
    builder.drop_out(builder.around(day=2, hour=13), "zigbee", 2 * HOUR, "burglar")
    builder.drop_out(builder.around(day=2, hour=20), "zigbee", 6 * MINUTE, "smoke")
    builder.drop_out(builder.around(day=5, hour=11), "wifi", 5 * HOUR)
    builder.drop_out(builder.around(day=6, hour=16), "thread", 40 * MINUTE, "gas")
    builder.chatter(builder.around(day=1, hour=14), "leak", "smoke")
    builder.hover(builder.around(day=0, hour=19), 3 * HOUR)
    builder.hover(builder.around(day=6, hour=6), 2 * HOUR, "leak")
    builder.runaway(
        builder.around(day=4, hour=10), 3 * HOUR, "smoke", "freezer", "burglar"
    )
    for day, kind in zip(
        (0, 1, 2, 3, 6), ("smoke", "freezer", "leak", "gas", "burglar"), strict=True
    ):
        builder.alarm(kind, day * DAY + builder.random.uniform(1, 16) * HOUR)
    return builder.finish()


def bad_day(seed: int) -> Week:
    """Return a day with each kind of trouble once, and 7 real alarms."""
    builder = _WeekBuilder(seed, days=1)
    builder.power_cut(builder.around(day=0, hour=1), "freezer")
    builder.outage(builder.around(day=0, hour=4), "leak")
    builder.drop_out(builder.around(day=0, hour=12), "zigbee", 25 * MINUTE, "burglar")
    builder.hover(builder.around(day=0, hour=14), HOUR, "gas")
    builder.chatter(builder.around(day=0, hour=17), "smoke")
    builder.runaway(builder.around(day=0, hour=19), HOUR, "leak", "smoke")
    return builder.finish()


class _WeekBuilder:
    """Builds a week's events.

    Each fault method takes the kinds of real alarm to raise during it.
    """

    def __init__(self, seed: int, days: int) -> None:
        self.random = Random(seed)
        self._days = days
        self._week = Week(days * DAY)
        self._add = self._week.happenings.append
        self._unused = {
            kind: self.random.sample(of_kind(kind), len(of_kind(kind)))
            for kind in (*ALARM_WORDS, "battery", "damp")
        }

    def around(self, day: int, hour: int) -> float:
        return day * DAY + (hour + self.random.random()) * HOUR

    def finish(self) -> Week:
        for day in range(self._days):
            self._ordinary_day(day * DAY)
        self._week.happenings.sort(key=lambda happening: happening.at)
        return self._week

    def power_cut(self, start: float, *alarms: str) -> None:
        """Stop everything for 40 minutes. Most sensors rejoin at once; some sleep on."""
        end = start + 40 * MINUTE
        self._week.power_cut = (start, end)
        for sensor in SENSORS:
            sleepy = sensor.kind not in ALARM_WORDS and self.random.random() < 0.3
            delay = self.random.uniform(10, 15 * MINUTE if sleepy else 2 * MINUTE)
            self._unreachable(sensor, start, end + delay)
        self._add_alarms(alarms, end + 2 * MINUTE, end + 15 * MINUTE)

    def outage(self, start: float, *alarms: str) -> None:
        """Lose the internet for six hours."""
        end = start + 6 * HOUR
        self._week.outage = (start, end)
        self._add(Internet(start, up=False))
        self._add(Internet(end, up=True))
        self._add_alarms(alarms, start, end)

    def drop_out(self, start: float, bridge: str, length: float, *alarms: str) -> None:
        """Lose a bridge's sensors within 2 seconds, and regain them within 30."""
        for sensor in SENSORS:
            if sensor.bridge == bridge:
                gone = start + self.random.uniform(0, 2)
                back = start + length + self.random.uniform(0, 30)
                self._unreachable(sensor, gone, back)
        self._add_alarms(alarms, start + MINUTE, start + 4 * MINUTE)

    def chatter(self, start: float, *alarms: str) -> None:
        """Have a corroded leak sensor turn wet and dry every 2 seconds, for 10 minutes."""
        sensor = self._unused["leak"].pop()
        for second in range(0, 10 * MINUTE, 2):
            self._problem(sensor, "on", start + second, 1)
        self._add_alarms(alarms, start + MINUTE, start + 12 * MINUTE)

    def hover(self, start: float, length: float, *alarms: str) -> None:
        """Have two humidity sensors, which report twice a minute, sit at their limit."""
        for _ in range(2):
            sensor, at = self._unused["damp"].pop(), start
            humidity = 70.0
            while (at := at + self.random.uniform(25, 35)) < start + length:
                humidity = 70 + (humidity - 70) * 0.7 + self.random.gauss(0, 0.4)
                self._add(Reading(at, sensor.entity_id, f"{humidity:.1f}"))
            self._add(Reading(at, sensor.entity_id, sensor.good_state))
        self._add_alarms(alarms, start, start + length)

    def runaway(self, start: float, length: float, *alarms: str) -> None:
        """Have the pump's automation fire every 5 seconds."""
        for second in range(0, int(length), 5):
            watts = f"{self.random.uniform(300, 400):.2f}"
            self._add(Reading(start + second, PUMP_POWER, watts))
        self._add_alarms(alarms, start, start + length + HOUR)

    def alarm(self, kind: str, at: float) -> None:
        """Add a real alarm, whose cause lasts until people could have heard of it."""
        outage_start, outage_end = self._week.outage
        reachable_at = outage_end if outage_start <= at < outage_end else at
        if kind == "burglar":
            words = f"{BURGLAR_WORDS} {len(self._week.alarms):02}"
            fields = {"type": kind, "priority": "critical", "ack": True}
            self._add(Send(at, fields | {"message": words}))
        else:
            sensor = self._unused[kind].pop()
            words = f"{ALARM_WORDS[kind]} {sensor.name}"
            fixed_at = reachable_at + self.random.uniform(15, 40) * MINUTE
            self._problem(sensor, BAD_STATES[kind], at, fixed_at - at)
        answerer = self.random.choice(list(PEOPLE))
        delay = self.random.uniform(1, 4) * MINUTE
        self._week.alarms.append(Alarm(words, at, reachable_at, answerer, delay))

    def _add_alarms(self, kinds: tuple[str, ...], start: float, end: float) -> None:
        for kind in kinds:
            self.alarm(kind, self.random.uniform(start, end))

    def _ordinary_day(self, midnight: float) -> None:
        def daytime() -> float:
            return midnight + self.random.uniform(7, 22) * HOUR

        for type_, message, times in ROUTINE:
            for _ in range(times):
                self._add(Send(daytime(), {"type": type_, "message": message}))
        for _ in range(200):
            self._problem(self.random.choice(of_kind("motion")), "on", daytime(), 30)
        for seconds_open in [20] * 40 + [25 * MINUTE] * 2:
            door = self.random.choice(of_kind("door"))
            self._problem(door, "on", daytime(), seconds_open)
        self._problem(self._unused["battery"].pop(), "12", daytime(), DAY)

    def _problem(self, sensor: Sensor, state: str, at: float, length: float) -> None:
        self._add(Reading(at, sensor.entity_id, state))
        self._add(Reading(at + length, sensor.entity_id, sensor.good_state))

    def _unreachable(self, sensor: Sensor, start: float, end: float) -> None:
        self._add(Reachability(start, sensor.entity_id, reachable=False))
        self._add(Reachability(end, sensor.entity_id, reachable=True))
