"""A real Home Assistant process, driven from outside as its users drive it."""

from collections.abc import Mapping
from datetime import timedelta
import json
import os
from pathlib import Path
import re
import shutil
import socket
from typing import Any
from zoneinfo import ZoneInfo

import requests
import yaml

from . import DEV, HOST, ROOT
from .api import User
from .broker import Mosquitto
from .process import Server, is_listening
from .release import unpack_release
from .servers import http
from .waiting import TIMEOUT, wait_for

DOMAIN = "notify_tree"
INTEGRATION = ROOT / "custom_components" / DOMAIN
PASSWORD = "notify-tree"
ENVIRONMENTS = {"oldest": DEV / "venv", "newest": DEV / "newest"}

LOG_RECORD = re.compile(r"^(?=\d{4}-\d\d-\d\d \d\d:)", re.MULTILINE)
COMPLAINT = re.compile(
    r"\S+ \S+ (ERROR|CRITICAL) |.*(deprecated|Detected (blocking|that|code)|never awaited)",
    re.IGNORECASE,
)


def chosen_python() -> Path:
    """Return the Python of the Home Assistant that `LAB_HA` names."""
    python = ENVIRONMENTS[os.environ.get("LAB_HA", "oldest")] / "bin" / "python"
    if not python.exists():
        raise FileNotFoundError(f"{python} is missing: run scripts/setup --newest")
    return python


class Hass(Server):
    """Home Assistant on loopback. Its first start makes Alice the owner."""

    start_timeout = 180.0

    def __init__(
        self,
        folder: Path,
        *,
        python: Path | None = None,
        link: bool = True,
        probe: bool = False,
        packages: Path | None = None,
        zone: ZoneInfo | None = None,
    ) -> None:
        """Prepare a config folder, by default with this checkout linked into it.

        `probe` adds lab/probe, and `packages` is a further folder to import from.
        """
        super().__init__(folder)
        self.python = python or chosen_python()
        self.url = f"http://{HOST}:{self.port}"
        self.zone = zone or ZoneInfo("UTC")
        self.users: dict[str, User] = {}
        self._packages = packages
        self._expected: list[str] = []
        self._always: dict[str, Any] = {"mobile_app": None}
        self.log_file.touch()
        if link:
            self._link(INTEGRATION)
        if probe:
            self.install_lab_integration("probe")
            self._always["probe"] = None
        self._stay_on_loopback()
        self.configure(None)

    def _link(self, integration: Path) -> None:
        (self.folder / "custom_components").mkdir(exist_ok=True)
        (self.folder / "custom_components" / integration.name).symlink_to(integration)

    def install_lab_integration(self, name: str, *dependencies: str) -> None:
        """Install one of the lab's integrations, and generate its manifest.

        The manifest is not committed, so that the repository holds only Notify Tree's
        own.
        """
        installed = self.folder / "custom_components" / name
        shutil.copytree(ROOT / "lab" / name, installed)
        manifest = {"domain": name, "name": name, "version": "1.0.0", "codeowners": []}
        (installed / "manifest.json").write_text(
            json.dumps(manifest | {"dependencies": dependencies})
        )

    def copy_integration(self) -> None:
        """Install a copy, as HACS does, which later edits of the checkout leave alone."""
        shutil.copytree(INTEGRATION, self._uninstall())

    def copy_release(self) -> None:
        """Install the last release, in place of this checkout."""
        self._uninstall()
        unpack_release(self.folder)

    def _uninstall(self) -> Path:
        installed = self.folder / "custom_components" / DOMAIN
        if installed.is_symlink():
            installed.unlink()
        elif installed.exists():
            shutil.rmtree(installed)
        return installed

    def _stay_on_loopback(self) -> None:
        # Write the store directly. Home Assistant treats `http:` in YAML as a trial,
        # and reverts to listening on every interface.
        server = {"server_host": [HOST], "server_port": self.port}
        self.write_store("http", server, version=1)
        # With only this adapter enabled, mDNS has no network to speak on.
        loopback = socket.if_indextoname(1)
        self.write_store("core.network", {"configured_adapters": [loopback]}, version=1)
        # These steps of onboarding would add integrations that use the internet.
        skipped = ["core_config", "analytics", "integration"]
        self.write_store("onboarding", {"done": skipped}, version=4)

    def write_store(self, key: str, data: Any, **versions: int) -> None:
        """Write a file of `.storage`."""
        (self.folder / ".storage").mkdir(exist_ok=True)
        content = {"key": key, "data": data, **versions}
        (self.folder / ".storage" / key).write_text(json.dumps(content))

    def configure(self, section: Mapping[str, Any] | str | None, **others: Any) -> None:
        """Write configuration.yaml.

        `section` is what goes under `notify_tree:`, or YAML text that includes that
        key, or None to leave it out. `others` are further top-level keys.
        """
        core = {"name": "Home", "time_zone": self.zone.key, "country": "GB"}
        core |= {"internal_url": self.url, **others.pop("homeassistant", {})}
        config = {"homeassistant": core, **self._always, **others}
        if isinstance(section, Mapping):
            config[DOMAIN] = section
        # Through JSON, so that a value used twice is not written as an alias.
        text = yaml.safe_dump(json.loads(json.dumps(config)), sort_keys=False)
        if isinstance(section, str):
            text += section
        (self.folder / "configuration.yaml").write_text(text)

    def command(self) -> list[str | Path]:
        """Return the command line."""
        options = ["--config", self.folder, "--skip-pip", "--log-no-color"]
        return [self.python, "-P", ROOT / "lab" / "launch.py", *options]

    def environment(self) -> dict[str, str]:
        """Return an environment with no proxy and no path into the checkout."""
        kept = {key: os.environ[key] for key in ("HOME", "PATH") if key in os.environ}
        return kept | ({"PYTHONPATH": str(self._packages)} if self._packages else {})

    def is_ready(self) -> bool:
        """Return whether start-up is over, onboarding the owner if there is none."""
        if not is_listening(self.port):
            return False
        try:
            if not self.users:
                self._onboard()
            config = self.owner.rest("GET", "/api/config")
        except requests.HTTPError as error:
            if error.response.status_code == 404:
                return False
            raise
        if config["recovery_mode"]:
            raise ChildProcessError(f"Started in recovery mode:\n{self.log[-4000:]}")
        return config["state"] == "RUNNING"

    def boot(self, section: Mapping[str, Any] | str | None, **others: Any) -> None:
        """Write the configuration, and start."""
        self.configure(section, **others)
        self.start()

    def reload(self, section: Mapping[str, Any] | str, **others: Any) -> None:
        """Write the configuration, and have the integration reload it."""
        self.configure(section, **others)
        self.owner.call(f"{DOMAIN}.reload")

    @property
    def owner(self) -> User:
        """The first user, an admin."""
        return self.users["alice"]

    def _onboard(self) -> None:
        http("GET", f"{self.url}/api/onboarding")
        account = {"name": "Alice", "username": "alice", "password": PASSWORD}
        body = account | {"client_id": self.url, "language": "en"}
        reply = http("POST", f"{self.url}/api/onboarding/users", json=body).json()
        self._log_in("alice", reply["auth_code"])

    def _log_in(self, username: str, code: str) -> User:
        form = {"grant_type": "authorization_code", "code": code, "client_id": self.url}
        tokens = http("POST", f"{self.url}/auth/token", data=form).json()
        user = self.users[username] = User(self.port, username, tokens["access_token"])
        user.id = user.command("auth/current_user")["id"]
        user.token = user.command(
            "auth/long_lived_access_token", client_name="Lab", lifespan=3650
        )
        return user

    def add_user(self, name: str, *, admin: bool = False, person: bool = True) -> User:
        """Add someone who logs in with their name in lower case, and `PASSWORD`."""
        login = {"username": name.lower(), "password": PASSWORD}
        groups = ["system-admin" if admin else "system-users"]
        command = self.owner.command
        user_id = command("config/auth/create", name=name, group_ids=groups)["user"][
            "id"
        ]
        command("config/auth_provider/homeassistant/create", user_id=user_id, **login)
        if person:
            command("person/create", name=name, user_id=user_id)
        url, client = f"{self.url}/auth/login_flow", {"client_id": self.url}
        start = client | {"handler": ["homeassistant", None], "redirect_uri": self.url}
        flow_id = http("POST", url, json=start).json()["flow_id"]
        code = http("POST", f"{url}/{flow_id}", json=client | login).json()["result"]
        return self._log_in(name.lower(), code)

    def add_integration(self, domain: str, *forms: Mapping[str, Any]) -> str:
        """Go through a config flow, and return the entry's id once it is on disk."""
        path = "/api/config/config_entries/flow"
        step = self.owner.rest("POST", path, {"handler": domain})
        for form in forms:
            step = self.owner.rest("POST", f"{path}/{step['flow_id']}", form)
        if step["type"] != "create_entry":
            raise ValueError(f"The flow of {domain} stopped at {step}")
        entry_id = step["result"]["entry_id"]
        entries = self.folder / ".storage" / "core.config_entries"
        wait_for(lambda: entries.exists() and entry_id in entries.read_text())
        return entry_id

    def add_mqtt(self, broker: Mosquitto) -> str:
        """Set up core's MQTT integration on a broker."""
        form = {"broker": HOST, "port": broker.port, "protocol": "5"}
        if broker.users:
            form["username"], form["password"] = next(iter(broker.users.items()))
        other = {"set_client_cert": False, "set_ca_cert": "off", "transport": "tcp"}
        return self.add_integration("mqtt", form | {"other_settings": other})

    def entry_id(self) -> str:
        """Return the id of the integration's config entry."""
        [entry] = self.owner.command("config_entries/get", domain=DOMAIN)
        return entry["entry_id"]

    def state(self, entity_id: str) -> dict[str, Any]:
        """Return an entity's state object."""
        return self.owner.rest("GET", f"/api/states/{entity_id}")

    def set_state(self, entity_id: str, state: str, **attributes: Any) -> None:
        """Set a state that belongs to no integration, and is gone after a restart."""
        body = {"state": state, "attributes": attributes}
        self.owner.rest("POST", f"/api/states/{entity_id}", body)

    def send(self, **fields: Any) -> dict[str, Any]:
        """Raise a notification as the owner, and return the response."""
        return self.owner.query(f"{DOMAIN}.send", **fields)

    def history(self, **filters: Any) -> list[dict[str, Any]]:
        """Return notifications with their deliveries, newest first."""
        return self.owner.query(f"{DOMAIN}.history", **filters)["notifications"]

    def probe(self, action: str, /, **data: Any) -> Any:
        """Perform an action of lab/probe, and return its result."""
        return self.owner.query(f"probe.{action}", **data)["result"]

    def travel(self, offset: timedelta) -> None:
        """Move time to `offset` past the real time, and wait for the messages due by then."""
        self.probe("travel", offset=offset.total_seconds())
        # Any action that changes the engine makes it read the clock now. Its own timer
        # could take 60 s.
        self.owner.call(f"{DOMAIN}.retry")
        self.wait_until_idle()

    @property
    def database(self) -> Path:
        """The integration's SQLite file."""
        return self.folder / ".storage" / f"{DOMAIN}.db"

    def wait_until_idle(self, timeout: float = TIMEOUT) -> None:
        """Wait until no delivery waits, and all is on disk."""

        def idle() -> bool:
            status = self.owner.query(f"{DOMAIN}.status")
            return status["stored"] and not status["queue"]["waiting"]

        wait_for(idle, "the queue to empty", timeout)

    def wait_until_online(self, broker: Mosquitto) -> None:
        """Wait until the integration listens to a broker."""
        seen = broker.subscribe(f"{DOMAIN}/status").messages
        wait_for(lambda: seen and seen[-1].text == "online", "the status to be online")

    def repairs(self) -> list[dict[str, Any]]:
        """Return the integration's Repairs."""
        issues = self.owner.command("repairs/list_issues")["issues"]
        return [issue for issue in issues if issue["domain"] == DOMAIN]

    def expect_in_log(self, pattern: str) -> None:
        """Leave the log records that match a pattern out of `complaints`."""
        self._expected.append(pattern)

    def complaints(self) -> list[str]:
        """Return the integration's errors, deprecations and blocking calls."""
        return [
            record
            for record in LOG_RECORD.split(self.log)
            if DOMAIN in record
            and COMPLAINT.match(record)
            and not any(re.search(pattern, record) for pattern in self._expected)
        ]
