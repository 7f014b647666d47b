"""Raising, acknowledging and resolving over MQTT."""

import asyncio
from collections.abc import Callable
import re
from typing import Final

from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers.json import json_bytes

from ..broker import Broker, Received
from ..const import LOGGER
from ..coordinator import Coordinator
from ..engine import Actor, ActorKind, Answerer, Refusal, Request
from ..phrases import say
from ..schema.request import MAX_BYTES
from .bad_input_warnings import async_complain_of_payload
from .mqtt_payload import (
    AnswerCommand,
    TopicAction,
    Unreadable,
    read_leniently,
    read_message,
)

# A payload with no letter, digit or brace counts as empty.
_CONTENT: Final = re.compile(rb"[\w{]")


class MqttSource:
    """Handles each MQTT message, which is acknowledged once its effect is on disk."""

    def __init__(self, coordinator: Coordinator, broker: Broker) -> None:
        """Keep the coordinator and the broker."""
        self._coordinator = coordinator
        self._broker = broker
        self._replying = asyncio.Lock()
        self._unsubscribes: list[CALLBACK_TYPE] = []

    @callback
    def async_start(self) -> None:
        """Subscribe, and delay overdue escalation steps until queued answers are handled."""
        release = self._coordinator.async_defer_overdue()
        self._unsubscribes = [
            self._broker.async_listen_caught_up(release),
            self._broker.async_subscribe(
                [f"~/{verb}/#" for verb in TopicAction],
                self._async_handle,
                inbound_only=True,
            ),
        ]

    async def async_stop(self) -> None:
        """Take no more messages, and finish the message in hand."""
        while self._unsubscribes:
            self._unsubscribes.pop()()
        async with self._replying:
            pass

    async def _async_handle(self, message: Received) -> asyncio.Future[bool] | None:
        subtopic = message.topic.removeprefix(f"{message.prefix}/")
        publisher = Actor(ActorKind.MQTT, message.topic)
        parsed, ignored = None, list[str]()
        try:
            parsed = await self._async_read(
                subtopic, message.payload, ignored.append, publisher
            )
            if isinstance(parsed, Request):
                self._coordinator.async_raise(parsed)
            else:
                async with self._replying:
                    await self._async_apply(parsed, publisher)
        except (Refusal, Unreadable) as cause:
            self._reject(message.topic, str(cause))
            # Do not tell the admins about a late answer or an empty payload, which
            # deletes a retained message. Both are routine.
            if _CONTENT.search(message.payload) and not isinstance(
                parsed, AnswerCommand
            ):
                async_complain_of_payload(
                    self._coordinator, message.topic, str(cause), refused=True
                )
            return None
        for fault in ignored:
            LOGGER.warning("Ignored part of a message on %r: %s", message.topic, fault)
            async_complain_of_payload(
                self._coordinator, message.topic, fault, refused=False
            )
        return self._coordinator.async_flush()

    async def _async_read(
        self,
        subtopic: str,
        payload: bytes,
        on_ignored: Callable[[str], None],
        publisher: Actor,
    ) -> Request | AnswerCommand:
        """Read a payload. One that is broken or too large is refused, unless it is an alarm."""
        if len(payload) > MAX_BYTES:
            limit = MAX_BYTES >> 10
            cause = say("payload.too_large", size=len(payload), limit=limit)
        else:
            try:
                return read_message(subtopic, payload, on_ignored, publisher)
            except Unreadable as error:
                cause = str(error)
        request = await self._coordinator.hass.async_add_executor_job(
            read_leniently, subtopic, payload, publisher
        )
        if request is None or not self._coordinator.async_is_alarm(request):
            raise Unreadable(cause)
        on_ignored(cause)
        return request

    async def _async_apply(self, reply: AnswerCommand, publisher: Actor) -> None:
        uids = await self._coordinator.async_find(
            id=reply.id, thread=reply.thread, own_only=reply.verb is TopicAction.RESOLVE
        )
        if reply.verb is TopicAction.RESOLVE:
            self._coordinator.async_resolve(uids, publisher)
        else:
            answerer = Answerer(
                way="mqtt", person=reply.person, trusted=reply.person is None
            )
            self._coordinator.async_answer(uids, answerer, reply.answer)

    def _reject(self, topic: str, cause: str) -> None:
        LOGGER.warning("Rejected a message on %r: %s", topic, cause)
        self._broker.async_announce(
            f"{self._broker.prefix}/rejected",
            json_bytes({"topic": topic, "cause": cause}),
        )
