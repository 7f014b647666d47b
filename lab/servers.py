"""The real servers that deliveries are tested against."""

from collections.abc import Iterable, Mapping
from email import message_from_bytes, policy
from email.message import EmailMessage
import json
from pathlib import Path
import subprocess
from typing import Any, Literal

import requests

from . import HOST
from .broker import Mosquitto
from .process import Server, free_port, is_listening, tool
from .tls import Certificates
from .waiting import TIMEOUT, async_wait_for_count, wait_for_count

__all__ = ["Mailpit", "Mosquitto", "Ntfy"]


def http(method: str, url: str, **options: Any) -> requests.Response:
    """Make a request past any proxy in the environment, and raise if it fails."""
    with requests.Session() as session:
        session.trust_env = False
        response = session.request(method, url, timeout=60, **options)
    if not response.ok:
        raise requests.HTTPError(
            f"{method} {url}: {response.status_code} {response.text}", response=response
        )
    return response


class Mailpit(Server):
    """A mail server: SMTP on `port`, its web page and API at `url`."""

    def __init__(
        self,
        folder: Path,
        *,
        encryption: Literal["none", "starttls", "tls"] = "none",
        users: Mapping[str, str] | None = None,
        flags: Iterable[str] = (),
    ) -> None:
        """Choose the options. Mail is kept over a restart."""
        super().__init__(folder)
        self.encryption = encryption
        self._web_port = free_port()
        self.url = f"http://{HOST}:{self._web_port}"
        self._flags = list(flags)
        if encryption != "none":
            self.certificates = Certificates(folder)
            self._flags += [
                f"--smtp-tls-cert={self.certificates.cert}",
                f"--smtp-tls-key={self.certificates.key}",
                f"--smtp-require-{encryption}",
            ]
        if users:
            passwords = folder / "passwords"
            passwords.write_text("".join(f"{u}:{p}\n" for u, p in users.items()))
            self._flags.append(f"--smtp-auth-file={passwords}")
            if encryption == "none":
                self._flags.append("--smtp-auth-allow-insecure")

    def command(self) -> list[str]:
        """Return the command line."""
        return [
            tool("mailpit"),
            f"--smtp={HOST}:{self.port}",
            f"--listen={HOST}:{self._web_port}",
            "--database=mail.db",
            "--max=0",
            "--disable-version-check",
            "--smtp-disable-rdns",
            "--enable-chaos",
            *self._flags,
        ]

    def is_ready(self) -> bool:
        """Return whether both ports serve."""
        return is_listening(self.port) and is_listening(self._web_port)

    def channel(self, **options: Any) -> dict[str, Any]:
        """Return the YAML of a channel that sends here."""
        return {
            "type": "smtp",
            "host": HOST,
            "port": self.port,
            "encryption": self.encryption,
            "sender": "home@example.com",
        } | options

    def summaries(self, to: str | None = None) -> list[dict[str, Any]]:
        """Return Mailpit's own list of mail, oldest first."""
        page = http("GET", f"{self.url}/api/v1/messages?limit=1000000").json()
        return [
            summary
            for summary in reversed(page["messages"])
            if to is None or any(entry["Address"] == to for entry in summary["To"])
        ]

    def messages(self, to: str | None = None) -> list[EmailMessage]:
        """Return the mail that has arrived, oldest first."""
        return [
            message_from_bytes(
                http("GET", f"{self.url}/api/v1/message/{summary['ID']}/raw").content,
                policy=policy.default,
            )
            for summary in self.summaries(to)
        ]

    def wait(
        self, count: int = 1, *, to: str | None = None, timeout: float = TIMEOUT
    ) -> list[EmailMessage]:
        """Wait for at least `count` mails, and return all of them."""
        wait_for_count(lambda: self.summaries(to), count, "mails", timeout)
        return self.messages(to)

    async def async_wait(
        self, count: int = 1, *, to: str | None = None, timeout: float = TIMEOUT
    ) -> list[EmailMessage]:
        """Wait like `wait`, while the event loop keeps running."""
        await async_wait_for_count(lambda: self.summaries(to), count, "mails", timeout)
        return self.messages(to)

    def fail(
        self,
        code: int,
        stage: Literal["Sender", "Recipient", "Authentication"] = "Recipient",
    ) -> None:
        """Refuse one stage of SMTP with a code, until `recover`."""
        trigger = {stage: {"ErrorCode": code, "Probability": 100}}
        http("PUT", f"{self.url}/api/v1/chaos", json=trigger)

    def recover(self) -> None:
        """Accept mail again."""
        http("PUT", f"{self.url}/api/v1/chaos", json={})

    def clear(self) -> None:
        """Delete all mail."""
        http("DELETE", f"{self.url}/api/v1/messages")


def _ntfy_hash(password: str) -> str:
    return subprocess.run(
        [tool("ntfy"), "user", "hash"],
        input=f"{password}\n{password}\n",
        capture_output=True,
        text=True,
        check=True,
    ).stdout.split()[-1]


class Ntfy(Server):
    """An ntfy server at `url`, with attachments and no rate limit."""

    def __init__(
        self,
        folder: Path,
        *,
        users: Mapping[str, str] | None = None,
        token: str | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Write the configuration.

        `token`, `tk_` plus 29 characters, is for the first user.
        """
        super().__init__(folder)
        self.url = f"http://{HOST}:{self.port}"
        self._login = next(iter(users.items())) if users else None
        config: dict[str, Any] = {
            "base-url": self.url,
            "listen-http": f"{HOST}:{self.port}",
            "cache-file": "cache.db",
            "attachment-cache-dir": "attachments",
            "visitor-request-limit-exempt-hosts": HOST,
        }
        if users:
            config["auth-file"] = "auth.db"
            config["auth-default-access"] = "deny-all"
            config["auth-users"] = [
                f"{name}:{_ntfy_hash(word)}:admin" for name, word in users.items()
            ]
            if token:
                config["auth-tokens"] = [f"{next(iter(users))}:{token}"]
        (folder / "server.yml").write_text(json.dumps(config | dict(settings or {})))

    def command(self) -> list[str]:
        """Return the command line."""
        return [tool("ntfy"), "serve", "--config=server.yml"]

    def channel(self, topic: str, **options: Any) -> dict[str, Any]:
        """Return the YAML of a channel that sends here."""
        return {"type": "ntfy", "url": self.url, "topic": topic} | options

    def events(self, topic: str) -> list[dict[str, Any]]:
        """Return all that happened on a topic, clearing included, oldest first."""
        response = http("GET", f"{self.url}/{topic}/json?poll=1", auth=self._login)
        return [json.loads(line) for line in response.content.splitlines()]

    def messages(self, topic: str) -> list[dict[str, Any]]:
        """Return a topic's messages, oldest first."""
        return [event for event in self.events(topic) if event["event"] == "message"]

    def wait(
        self, topic: str, count: int = 1, *, timeout: float = TIMEOUT
    ) -> list[dict[str, Any]]:
        """Wait for at least `count` messages, and return all of them."""
        return wait_for_count(lambda: self.messages(topic), count, "messages", timeout)

    async def async_wait(
        self, topic: str, count: int = 1, *, timeout: float = TIMEOUT
    ) -> list[dict[str, Any]]:
        """Wait like `wait`, while the event loop keeps running."""
        return await async_wait_for_count(
            lambda: self.messages(topic), count, "messages", timeout
        )
