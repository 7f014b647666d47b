"""Numbered notifications, raised by action and over MQTT."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random
import time

from websocket import WebSocketException

from lab.api import CommandError
from lab.broker import Mosquitto
from lab.house import PHONES, House

from .audit import CALL, CHAT, MAIL, SPEAKER

PRIORITIES = ("low", "normal", "normal", "high")
# The type that a rule groups.
MEMBER = "member"
MEMBERS_AT_ONCE = 5
# About as long as one notification takes, so that a fault can fall on any part of it.
LONGEST_FAULT_DELAY = 0.01


class Load:
    """Raises batches, and remembers what Home Assistant or the broker accepted."""

    def __init__(
        self, house: House, broker: Mosquitto, random: Random, batch: int, *, wide: bool
    ) -> None:
        """Keep the house and the broker to raise through."""
        # The expected destinations of each accepted notification, by id.
        self.accepted: dict[str, Collection[str]] = {}
        self.members: set[str] = set()
        self._wide = wide
        self._usual = (*PHONES, MAIL, CHAT) if wide else (*PHONES, MAIL)
        self._house = house
        self._broker = broker
        self._random = random
        self._batch = batch
        self._numbers = count()

    def raise_specials(self) -> None:
        """Raise members of a group, and in a wide run an alarm that calls and speaks."""
        members = [
            self._next(MEMBER) | {"type": MEMBER} for _ in range(MEMBERS_AT_ONCE)
        ]
        self._publish(*members, destinations=PHONES)
        self.members.update(each["id"] for each in members)
        if self._wide:
            alarm = self._next("alarm")
            # Give each alarm its own type, since there is a daily limit on calls per
            # type.
            alarm |= {"priority": "critical", "type": alarm["id"]}
            self._publish(alarm, destinations=(*self._usual, CALL, SPEAKER))

    def raise_batch(self) -> None:
        """Raise a batch, all of which must be accepted."""
        for _ in range(self._batch):
            self._raise_one()

    def raise_batch_with(self, fault: Callable[[], object]) -> None:
        """Raise a batch, with a fault at a random moment that may refuse some calls."""
        moment = self._random.randrange(self._batch)
        delay = self._random.uniform(0, LONGEST_FAULT_DELAY)

        def inject() -> None:
            time.sleep(delay)
            fault()

        with ThreadPoolExecutor(1) as thread:
            for _ in range(moment):
                self._raise_one()
            injection = thread.submit(inject)
            for _ in range(self._batch - moment):
                try:
                    self._raise_one()
                except CommandError, OSError, ValueError, WebSocketException:
                    self.publish()
            injection.result()

    def publish_batch(self) -> None:
        """Publish a batch faster than Home Assistant takes it."""
        self._publish(*(self._next() for _ in range(self._batch)))

    def publish(self) -> str:
        """Raise one over MQTT, and return its id."""
        self._publish(notification := self._next())
        return notification["id"]

    def _publish(
        self, *notifications: dict[str, str], destinations: Collection[str] = ()
    ) -> None:
        self._broker.publish("notify_tree/raise", *notifications)
        for each in notifications:
            self.accepted[each["id"]] = destinations or self._usual

    def send(self) -> bool:
        """Raise one by action, and return whether it was stored."""
        return self._send(self._next())

    def _send(self, notification: dict[str, str]) -> bool:
        response = self._house.send(**notification)
        self.accepted[notification["id"]] = self._usual
        return response["stored"]

    def _raise_one(self) -> None:
        way = self._random.choice([self._send, self._publish])
        way(self._next())

    def _next(self, kind: str = "load") -> dict[str, str]:
        number = next(self._numbers)
        name, priority = f"{kind}-{number}", PRIORITIES[number % len(PRIORITIES)]
        return {
            "id": name,
            "title": name,
            "message": "Under load",
            "priority": priority,
        }
