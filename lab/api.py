"""Home Assistant's REST, websocket and companion-app APIs, as one user."""

from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
import json
import socket
from typing import Any

from websocket import create_connection

from . import HOST
from .servers import http

TIMEOUT = 60


class CommandError(Exception):
    """Home Assistant refused a command or an action."""

    def __init__(self, error: dict[str, Any]) -> None:
        """Keep the error's code."""
        super().__init__(error["message"])
        self.code = error["code"]


class Connection:
    """One websocket connection.

    Events collect in `events`, and `next_event` waits for one.
    """

    def __init__(self, port: int, token: str) -> None:
        """Connect and log in."""
        self.events: list[Any] = []
        self._ids = count(1)
        self._socket = create_connection(
            f"ws://{HOST}:{port}/api/websocket",
            socket=socket.create_connection((HOST, port), TIMEOUT),
            skip_utf8_validation=True,
        )
        self._receive()
        self._socket.send(json.dumps({"type": "auth", "access_token": token}))
        if (reply := self._receive())["type"] != "auth_ok":
            raise PermissionError(reply["message"])

    def _receive(self) -> dict[str, Any]:
        return json.loads(self._socket.recv())

    def command(self, command: str, /, **fields: Any) -> Any:
        """Run a command, and return its result."""
        self._socket.send(json.dumps(fields | {"id": next(self._ids), "type": command}))
        while (reply := self._receive())["type"] == "event":
            self.events.append(reply["event"])
        if not reply["success"]:
            raise CommandError(reply["error"])
        return reply["result"]

    def next_event(self) -> Any:
        """Wait for the next event of a subscription."""
        return self.events.pop(0) if self.events else self._receive()["event"]

    def close(self) -> None:
        """Hang up."""
        self._socket.close()


@dataclass
class Registration:
    """A device that is registered through the companion app's API."""

    url: str
    name: str
    webhook_id: str

    def webhook(self, kind: str, data: Any) -> None:
        """Post to the registration's webhook."""
        url = f"{self.url}/api/webhook/{self.webhook_id}"
        http("POST", url, json={"type": kind, "data": data})


@dataclass
class Phone(Registration):
    """A phone. The relay knows it by its `token`."""

    token: str

    def press(self, action: str, **extra: Any) -> None:
        """Press a notification's button, given the button's `action`."""
        event = {
            "event_type": "mobile_app_notification_action",
            "event_data": {"action": action, **extra},
        }
        self.webhook("fire_event", event)

    def press_button(self, push: dict[str, Any], title: str) -> None:
        """Press the button with this title on a push that the relay got."""
        buttons = {item["title"]: item["action"] for item in push["data"]["actions"]}
        self.press(buttons[title])


@dataclass
class Sensor(Registration):
    """A device with one sensor, whose state survives a clean restart."""

    entity_id: str
    device_id: str

    def set(self, state: bool | float | str | None) -> None:
        """Report a state: True or False, for a binary sensor."""
        domain = self.entity_id.partition(".")[0]
        update = {"type": domain, "unique_id": "main", "state": state}
        self.webhook("update_sensor_states", [update])


@dataclass
class User:
    """Someone who is logged in."""

    port: int
    username: str
    token: str = field(repr=False)
    id: str = ""

    @property
    def url(self) -> str:
        """Home Assistant's address."""
        return f"http://{HOST}:{self.port}"

    def rest(self, method: str, path: str, body: Any = None) -> Any:
        """Make a REST call, and return its JSON."""
        headers = {"Authorization": f"Bearer {self.token}"}
        return http(method, self.url + path, json=body, headers=headers).json()

    def connect(self) -> closing[Connection]:
        """Open a websocket connection, for a `with` block."""
        return closing(Connection(self.port, self.token))

    def command(self, command: str, /, **fields: Any) -> Any:
        """Run a websocket command, and return its result."""
        with self.connect() as connection:
            return connection.command(command, **fields)

    def call(self, action: str, /, **data: Any) -> None:
        """Perform an action, and wait until it is done."""
        self._perform(action, data, return_response=False)

    def query(self, action: str, /, **data: Any) -> Any:
        """Perform an action, and return its response."""
        return self._perform(action, data, return_response=True)["response"]

    def _perform(self, action: str, data: dict[str, Any], **options: Any) -> Any:
        domain, service = action.split(".")
        return self.command(
            "call_service", domain=domain, service=service, service_data=data, **options
        )

    def register(self, name: str, **details: Any) -> str:
        """Register a companion app, and return its webhook id."""
        registration = {
            "app_name": "Home Assistant",
            "app_version": "2026.10",
            "device_id": name,
            "device_name": name,
            "os_version": "26",
            "supports_encryption": False,
        }
        path = "/api/mobile_app/registrations"
        return self.rest("POST", path, registration | details)["webhook_id"]

    def add_phone(
        self, name: str, push_url: str, *, token: str, ios: bool = False
    ) -> Phone:
        """Register a phone whose pushes go to a stand-in relay."""
        webhook_id = self.register(
            name,
            app_id="io.robbie.HomeAssistant"
            if ios
            else "io.homeassistant.companion.android",
            manufacturer="Apple" if ios else "Google",
            model="iPhone" if ios else "Pixel",
            os_name="iOS" if ios else "Android",
            app_data={"push_url": push_url, "push_token": token},
        )
        return Phone(self.url, name, webhook_id, token)

    def browser_state(self) -> dict[str, Any]:
        """Return a Playwright storage state that is logged in as this user."""
        tokens = {
            "hassUrl": self.url,
            "clientId": f"{self.url}/",
            "access_token": self.token,
            "refresh_token": "",
            "expires_in": 10**9,
            "expires": 10**13,
        }
        storage = [{"name": "hassTokens", "value": json.dumps(tokens)}]
        return {
            "cookies": [],
            "origins": [{"origin": self.url, "localStorage": storage}],
        }
