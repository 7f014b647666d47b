"""Runs a real Prometheus Alertmanager on loopback."""

from datetime import UTC, datetime
import json
from pathlib import Path
import shutil

from . import HOST
from .process import Server
from .servers import http

NAMES = ["prometheus-alertmanager", "alertmanager"]


def find_alertmanager() -> str | None:
    """Return the path of the Alertmanager on PATH, if there is one."""
    return next(filter(None, map(shutil.which, NAMES)), None)


class Alertmanager(Server):
    """Posts every alert to one webhook at once, and again each second."""

    def __init__(self, folder: Path, *, program: str, webhook: str) -> None:
        """Write the configuration."""
        super().__init__(folder)
        self._program = program
        self.url = f"http://{HOST}:{self.port}"
        timing = {"group_wait": "0s", "group_interval": "1s", "repeat_interval": "1s"}
        config = {
            "route": {"receiver": "home", **timing},
            "receivers": [{"name": "home", "webhook_configs": [{"url": webhook}]}],
        }
        (folder / "alertmanager.yml").write_text(json.dumps(config))

    def command(self) -> list[str]:
        """Return the command line. An empty address turns clustering off."""
        return [
            self._program,
            "--config.file=alertmanager.yml",
            "--storage.path=data",
            f"--web.listen-address={HOST}:{self.port}",
            "--cluster.listen-address=",
        ]

    def report(
        self, labels: dict[str, str], *, over: bool = False, **annotations: str
    ) -> None:
        """Say that an alert fires or is over, as Prometheus does."""
        alert: dict[str, object] = {"labels": labels, "annotations": annotations}
        if over:
            alert["endsAt"] = datetime.now(UTC).isoformat()
        http("POST", f"{self.url}/api/v2/alerts", json=[alert])

    def posts(self) -> int:
        """Return how often it has called the webhook."""
        counter = 'alertmanager_notifications_total{integration="webhook"}'
        lines = http("GET", f"{self.url}/metrics").text.splitlines()
        return sum(int(each.split()[-1]) for each in lines if each.startswith(counter))
