"""Fills the panel with a week of ordinary notifications, by setting the clock back."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from pathlib import Path
from random import Random
from typing import Any

import yaml

from .home import DemoHome

DAYS = 7
DAY = Path(__file__).with_name("day.yaml")


def live_through(home: DemoHome) -> None:
    """Raise and answer the week's notifications, and leave a question open."""
    house, now = home.house, datetime.now(home.house.zone)
    for at, fields in _events(now):
        house.travel(at - now)
        answered = fields.pop("answered", None)
        sent = house.send(**fields)
        house.wait_until_idle()
        if answered:
            house.travel(at - now + timedelta(minutes=2))
            house.owner.call("notify_tree.acknowledge", id=sent["id"], **answered)
        if now - at > timedelta(hours=6):
            for person in house.phones:
                house.users[person].call("notify_tree.mark_read")
    house.travel(timedelta())
    house.send(
        title="Front door",
        message="It has been unlocked for an hour. Lock it?",
        type="lock",
        source="binary_sensor.front_door",
        answers=["Lock it", "Leave it"],
    )
    house.wait_until_idle()


def _events(now: datetime) -> Iterator[tuple[datetime, dict[str, Any]]]:
    """Return all of the last day's events, and some of each earlier day's."""
    random = Random(1)
    for days_ago in reversed(range(DAYS)):
        date = now.date() - timedelta(days=days_ago)
        for event in yaml.safe_load(DAY.read_text("utf-8")):
            at = datetime.combine(date, time.fromisoformat(event.pop("at")), now.tzinfo)
            recent = now - at < timedelta(days=1)
            if now - at > timedelta(minutes=5) and (recent or random.random() < 0.5):
                yield at, event
