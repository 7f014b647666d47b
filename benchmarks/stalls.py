"""Measures event-loop stalls, and the delay of critical notifications, during heavy work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import batched
import time
from typing import Any

from lab.api import CommandError
from lab.house import PHONES
from lab.waiting import wait_for

from .figure import MS, Figure
from .harness import DRAIN_TIMEOUT, MB, RAISE_TOPIC, SEND, Bench, Options, bench

CRITICAL = "Critical"
# Alerts follow a change of a registry a second later.
SETTLING = 2.0
AT_ONCE = 500


def stalls(options: Options) -> Iterator[Figure]:
    """Run every kind of heavy work but the largest, which is `held`."""
    for part in (quiet_hours, large_group, huge_input, large_home):
        yield from part(options)


def quiet_hours(options: Options, size: int = 20_000) -> Iterator[Figure]:
    """End one person's quiet hours while `size` messages are held for their phone."""
    size = options.size(size)
    with bench(options) as b:
        b.warm_up()
        b.house.reload(_bobs_quiet_hours())
        _raise_all(b, size, to="bob")

        def end() -> None:
            b.house.probe("travel", offset=timedelta(hours=1).total_seconds())
            _wait_for_title(b, f"{size} notifications", "bob")
            b.house.wait_until_idle(DRAIN_TIMEOUT)
            wait_for(lambda: _is_delivered(b), "the last item to end", DRAIN_TIMEOUT)

        yield from _during(b, f"quiet hours end with {size:,} held", end)


def held(options: Options) -> Iterator[Figure]:
    """End quiet hours with the queue almost full, leaving room only for the criticals."""
    return quiet_hours(options, 99_900)


def reload(options: Options) -> Iterator[Figure]:
    """Release many held messages by a reload that takes their quiet hours away."""
    size = options.size(5000)
    with bench(options) as b:
        b.warm_up()
        b.house.reload(_bobs_quiet_hours())
        _raise_all(b, size, to="bob")

        def release() -> None:
            b.house.reload({})
            _wait_for_title(b, f"{size} notifications", "bob")
            wait_for(lambda: _is_delivered(b), "the last item to end", DRAIN_TIMEOUT)

        yield from _during(b, f"a reload releases {size:,} held", release)


def large_group(options: Options) -> Iterator[Figure]:
    """Release a group of the maximum size to three phones."""
    size = options.size(1000)
    rule = {"match": {"type": "door"}, "group": {"wait": "5m"}}
    with bench(options) as b:
        b.warm_up()
        b.house.reload({"rules": {"doors": rule}})
        _raise_all(b, size, type="door")

        def release() -> None:
            b.house.probe("travel", offset=timedelta(minutes=5).total_seconds())
            for phone in PHONES:
                _wait_for_title(b, str(size), phone)
            wait_for(lambda: _is_delivered(b, "door"), "the members to end")

        yield from _during(b, f"a group of {size:,} is released", release)


def huge_input(options: Options) -> Iterator[Figure]:
    """Give input that must be cut or refused."""
    with bench(options) as b:
        b.warm_up()
        rejected = b.broker.subscribe("notify_tree/rejected").messages

        def publish() -> None:
            b.broker.publish(RAISE_TOPIC, "x" * 50 * MB)
            wait_for(lambda: rejected, "the rejection")

        def send_title() -> None:
            b.call(SEND, [{"title": "<" * 200_000, "message": "Markup"}])
            _wait_for_title(b, "&lt;", "bob")

        def send_answers() -> None:
            with suppress(CommandError):
                b.house.send(message="Choose", answers=list(map(str, range(30_000))))
                raise RuntimeError("30,000 answers were taken")

        b.house.expect_in_log("over the limit of 3 answers")
        yield from _during(b, "an MQTT message of 50 MB", publish)
        yield from _during(b, "a title of 200,000 '<'", send_title)
        yield from _during(b, "30,000 answers", send_answers)


def large_home(options: Options) -> Iterator[Figure]:
    """Have many sensors drop out, many rules match, and an area change floors."""
    entities, lost, rules = (options.size(n) for n in (10_000, 300, 200))
    guests = [{"id": f"guest_{n}", "name": f"Guest {n}"} for n in range(47)]
    section = {
        "alerts": {
            "offline": {"preset": "offline", "for": "1s", "group": {"wait": "1s"}},
            "high": {"domain": "sensor", "at": "floor:upstairs", "above": 5},
        },
        "rules": {f"rule_{n}": {"match": {"type": "busy"}} for n in range(rules)},
        "mqtt": False,
    }
    with bench(options) as b:
        house = b.house
        house.probe("furnish", rooms=100, entities=entities)
        house.reload(section)
        # Let the alert raise any devices that are already offline.
        time.sleep(2 * SETTLING)
        b.warm_up()
        incidents = partial(house.state, "sensor.notify_tree_open_incidents")
        expected = str(int(incidents()["state"]) + lost)

        def drop_out() -> None:
            house.probe("make_unavailable", devices=lost)
            wait_for(lambda: incidents()["state"] == expected, "every incident")

        def move() -> None:
            update = "config/area_registry/update"
            house.owner.command(update, area_id="room_1", floor_id="upstairs")
            time.sleep(SETTLING)

        def send() -> None:
            house.send(title="Busy", type="busy")
            wait_for(lambda: _pushes(b, "bob", message="Busy"), "the push")

        yield from _during(b, f"{lost} devices go offline", drop_out)
        yield from _during(b, f"an area changes floors among {entities:,}", move)
        b.boot({key: section[key] for key in ("rules", "mqtt")}, person=guests)
        b.warm_up()
        yield from _during(b, f"50 people and {rules} matching rules", send)


def _bobs_quiet_hours() -> dict[str, Any]:
    now = datetime.now(UTC)
    hours = {
        key: f"{now + timedelta(hours=offset):%H:%M}"
        for key, offset in (("from", -1), ("to", 1))
    }
    return {"people": {"bob": {"quiet_hours": hours}}}


def _during(b: Bench, name: str, work: Callable[[], None]) -> Iterator[Figure]:
    """Do some work, with a critical raised for Carol's phone 20 times a second."""
    b.house.wait_until_idle(DRAIN_TIMEOUT)
    b.relay.clear()
    with (
        b.watched() as watch,
        b.profiled(name.replace(" ", "-")),
        _raising_criticals(b) as due,
    ):
        work()
    b.house.wait_until_idle(DRAIN_TIMEOUT)
    arrived = {p.json["message"]: p.at for p in _pushes(b, "carol", title=CRITICAL)}
    waits = [arrived[str(number)] - at for number, at in enumerate(due)]
    yield watch.figure(f"Stall: {name}")
    detail = f"the worst of {len(waits)}"
    yield Figure("A critical meanwhile", max(waits) * MS, "ms", 100, detail)


@contextmanager
def _raising_criticals(b: Bench) -> Iterator[list[float]]:
    """Raise numbered criticals during a block.

    Afterwards the list holds their due times.
    """
    due: list[float] = []
    data = {"title": CRITICAL, "priority": "critical", "ack": False, "to": "carol"}
    b.house.probe("start_calls", action=SEND, data=data, every=0.05)
    yield due
    due += b.house.probe("stop_calls")


def _raise_all(b: Bench, size: int, **fields: Any) -> None:
    for messages in batched(b.messages(size), AT_ONCE, strict=False):
        b.call(SEND, [each | fields for each in messages])


def _pushes(b: Bench, phone: str, **parts: str) -> list[Any]:
    return [
        push
        for push in b.relay.accepted(phone)
        if all(part in push.json.get(key, "") for key, part in parts.items())
    ]


def _wait_for_title(b: Bench, part: str, phone: str) -> None:
    wait_for(
        lambda: _pushes(b, phone, title=part), f"{part!r} on a phone", DRAIN_TIMEOUT
    )


def _is_delivered(b: Bench, type_: str = "general") -> bool:
    """Return whether the newest notification for Bob has been sent everywhere."""
    [newest] = b.house.history(person="bob", type=type_, limit=1)
    return all(each["state"] == "sent" for each in newest["deliveries"])
