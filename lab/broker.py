"""A real Mosquitto, with clients to publish and to listen."""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
import getpass
import json
from pathlib import Path
import ssl
import subprocess
from typing import Any

from aiohttp import web
from paho.mqtt import client as paho

from . import HOST
from .process import Server, free_port, tool
from .tls import Certificates
from .waiting import TIMEOUT, async_wait_for_count, now, wait_for, wait_for_count
from .web import WebServer

type Payload = str | bytes | Mapping[str, Any]


@dataclass(frozen=True)
class Message:
    """A message as it arrived."""

    at: float
    topic: str
    payload: bytes
    retain: bool

    @property
    def text(self) -> str:
        """The payload, read as text."""
        return self.payload.decode()

    @property
    def json(self) -> Any:
        """The payload, read as JSON."""
        return json.loads(self.payload)


class Subscription:
    """Collects the messages that arrive on a topic filter."""

    def __init__(self, client: paho.Client, topic: str) -> None:
        """Subscribe each time that the client connects."""
        self.messages: list[Message] = []
        self.granted = False
        client.on_connect = lambda *_: client.subscribe(topic, qos=1)
        client.on_subscribe = lambda *_: setattr(self, "granted", True)
        client.on_message = lambda _client, _data, message: self.messages.append(
            Message(now(), message.topic, message.payload, message.retain)
        )

    def wait(self, count: int = 1, *, timeout: float = TIMEOUT) -> list[Message]:
        """Wait for at least `count` messages, and return all of them."""
        return wait_for_count(self.messages.copy, count, "messages", timeout)

    async def async_wait(
        self, count: int = 1, *, timeout: float = TIMEOUT
    ) -> list[Message]:
        """Wait like `wait`, while the event loop keeps running."""
        return await async_wait_for_count(
            self.messages.copy, count, "messages", timeout
        )


class WebsocketProxy(WebServer):
    """Carries MQTT over websockets, which conda-forge's Mosquitto is built without."""

    def __init__(self, broker_port: int, tls: ssl.SSLContext | None = None) -> None:
        """Stand in front of a broker's plain port."""
        super().__init__(tls)
        self._broker_port = broker_port

    async def handle(self, request: web.Request) -> web.WebSocketResponse:
        """Pass bytes both ways until either side hangs up."""
        socket = web.WebSocketResponse(protocols=["mqtt"])
        await socket.prepare(request)
        reader, writer = await asyncio.open_connection(HOST, self._broker_port)

        async def downstream() -> None:
            while data := await reader.read(1 << 16):
                await socket.send_bytes(data)
            await socket.close()

        task = asyncio.create_task(downstream())
        try:
            async for frame in socket:
                writer.write(frame.data)
        finally:
            task.cancel()
            writer.close()
        return socket


class Mosquitto(Server):
    """The broker: plain on `port`, and on request `tls_port`, `ws_port`, `wss_port`."""

    def __init__(
        self,
        folder: Path,
        *,
        persistence: bool = False,
        users: Mapping[str, str] | None = None,
        acl: str | None = None,
        tls: bool = False,
        websockets: bool = False,
        settings: Iterable[str] = (),
    ) -> None:
        """Write the configuration. The lab's own clients log in as the first user."""
        super().__init__(folder)
        self.users = dict(users or {})
        self._clients: list[paho.Client] = []
        self._publisher: paho.Client | None = None
        self._proxies: list[WebsocketProxy] = []
        lines = [
            f"user {getpass.getuser()}",
            "set_tcp_nodelay true",
            f"persistence {str(persistence).lower()}",
            *self._access(acl),
            *settings,
            f"listener {self.port} {HOST}",
        ]
        if tls:
            self.certificates = Certificates(folder)
            self.tls_port = free_port()
            lines += [
                f"listener {self.tls_port} {HOST}",
                f"certfile {self.certificates.cert}",
                f"keyfile {self.certificates.key}",
            ]
        if websockets:
            self.ws_port = self._add_proxy(None)
        if websockets and tls:
            self.wss_port = self._add_proxy(self.certificates.server_context())
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def _access(self, acl: str | None) -> Iterable[str]:
        yield f"allow_anonymous {str(not self.users).lower()}"
        if self.users:
            passwords = self.folder / "passwords"
            passwords.touch(0o600)
            passwords.write_text("".join(f"{u}:{p}\n" for u, p in self.users.items()))
            subprocess.run([tool("mosquitto_passwd"), "-U", passwords], check=True)
            yield f"password_file {passwords}"
        if acl is not None:
            rules = self.folder / "acl"
            rules.touch(0o600)
            rules.write_text(acl)
            yield f"acl_file {rules}"

    def _add_proxy(self, tls: ssl.SSLContext | None) -> int:
        self._proxies.append(proxy := WebsocketProxy(self.port, tls))
        return proxy.port

    def __exit__(self, *_: object) -> None:
        """End the subscriptions, and the broker."""
        for client in self._clients:
            _close(client)
        self.kill()

    def command(self) -> list[str]:
        """Return the command line."""
        return [tool("mosquitto"), "-c", "mosquitto.conf"]

    def start(self) -> None:
        """Start the broker and its websocket ports."""
        super().start()
        for proxy in self._proxies:
            proxy.start()

    def kill(self) -> None:
        """End the broker without letting it save."""
        if self._publisher:
            _close(self._publisher)
            self._publisher = None
        for proxy in self._proxies:
            proxy.stop()
        super().kill()

    def publish(
        self, topic: str, *payloads: Payload, qos: int = 1, retain: bool = False
    ) -> None:
        """Publish each payload, a mapping as JSON, and wait until the broker has it."""
        if not self._publisher:
            self._publisher = self._connect(self._new_client())
        for payload in payloads:
            data = payload if isinstance(payload, str | bytes) else json.dumps(payload)
            receipt = self._publisher.publish(topic, data, qos, retain)
            receipt.wait_for_publish(TIMEOUT)
            if not receipt.is_published():
                raise TimeoutError(f"The broker did not take a message on {topic}")

    def subscribe(self, topic: str) -> Subscription:
        """Collect what is published on a topic filter from now on."""
        self._clients.append(client := self._new_client())
        subscription = Subscription(client, topic)
        self._connect(client)
        wait_for(lambda: subscription.granted, f"a subscription to {topic}")
        return subscription

    def _new_client(self) -> paho.Client:
        client = paho.Client(paho.CallbackAPIVersion.VERSION2, protocol=paho.MQTTv5)
        if self.users:
            client.username_pw_set(*next(iter(self.users.items())))
        client.reconnect_delay_set(1, 1)
        return client

    def _connect(self, client: paho.Client) -> paho.Client:
        client.connect(HOST, self.port, keepalive=0)
        client.loop_start()
        wait_for(client.is_connected, "the broker to accept a client")
        return client


def _close(client: paho.Client) -> None:
    client.disconnect()
    client.loop_stop()
