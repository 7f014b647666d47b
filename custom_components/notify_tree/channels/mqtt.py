"""The `mqtt` channel, which publishes each node's latest notification as a retained message."""

import re
from typing import Any, Final, override

from homeassistant.helpers.json import json_bytes
import probatio

from ..engine import HOME, Accepted
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from .base import Channel, Message
from .failures import permanent
from .fields import TEXT

_NOT_IN_A_LEVEL: Final = re.compile(r"[+#/\x00-\x1f\x7f-\x9f]")


def _topic(value: Any) -> str:
    topic = values.text(value).rstrip("/")
    if not topic or topic[0] == "$" or _NOT_IN_A_LEVEL.search(topic.replace("/", "")):
        raise probatio.Invalid(say("invalid.topic"))
    return topic


class MqttChannel(Channel):
    """Publishes JSON under the topic of the notification's source."""

    for_programs = True
    fields = (Field("topic", _topic, TEXT),)

    @property
    def _topic(self) -> str:
        return self.options["topic"] or f"{self.facilities.topic_prefix()}/latest"

    @property
    @override
    def address(self) -> str:
        return f"mqtt:{self._topic}"

    @override
    async def async_send(self, message: Message) -> Accepted:
        await self.async_check()
        notification = message.describe()
        topic = f"{self._topic}/{_levels(notification['source'])}"
        await self.facilities.publish(topic, json_bytes(notification), retain=True)
        return Accepted()

    @override
    async def async_check(self) -> None:
        if f"{self._topic}/".startswith(f"{self.facilities.topic_prefix()}/raise/"):
            raise permanent(say("failure.mqtt.raising_topic"))


def _levels(node: str) -> str:
    """Return a node as topic levels: `home`, `area/garage` or `entity/sensor.x`."""
    if node == HOME:
        return HOME
    kind, _, name = node.partition(":") if ":" in node else ("entity", "", node)
    return f"{kind}/{_NOT_IN_A_LEVEL.sub('_', name)}"
