"""The demo's servers, and the household's configuration."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
import os
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo, available_timezones

from lab.house import House
from lab.servers import Mailpit, Mosquitto, Ntfy
from lab.standins import Relay
from lab.twilio import Twilio

CONFIGURATION = Path(__file__).with_name("household.yaml")
WAKING_HOURS = range(8, 20)


@dataclass(frozen=True)
class DemoHome:
    """The running servers of the demo."""

    house: House
    broker: Mosquitto
    mailpit: Mailpit
    ntfy: Ntfy
    twilio: Twilio

    @contextmanager
    def by_day(self) -> Iterator[None]:
        """At night, set the clock back to the evening, to avoid quiet hours."""
        hours = 0
        while (datetime.now(self.house.zone).hour - hours) % 24 not in WAKING_HOURS:
            hours += 1
        self.house.travel(timedelta(hours=-hours))
        yield
        self.house.travel(timedelta())


def _local_zone() -> ZoneInfo:
    system = str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    name = os.environ.get("TZ", system)
    return ZoneInfo(name if name in available_timezones() else "UTC")


@contextmanager
def start_home() -> Iterator[DemoHome]:
    """Start everything. Leaving ends every process, and deletes every file."""
    with ExitStack() as stack:
        enter = stack.enter_context
        folder = Path(enter(TemporaryDirectory(prefix="notify-tree-demo-")))
        print("==> Starting Mosquitto, Mailpit, ntfy, and stand-ins for push and SMS")
        broker = enter(Mosquitto(folder / "mosquitto"))
        mailpit = enter(Mailpit(folder / "mailpit"))
        ntfy = enter(Ntfy(folder / "ntfy"))
        twilio = enter(Twilio())
        print("==> Furnishing the house, and starting Home Assistant")
        house = House(folder / "house", enter(Relay()), probe=True, zone=_local_zone())
        section = Template(CONFIGURATION.read_text()).substitute(
            smtp_port=mailpit.port,
            ntfy_url=ntfy.url,
            twilio_url=twilio.url,
            twilio_sid=twilio.account_sid,
            twilio_token=twilio.auth_token,
        )
        house.configure(section)
        enter(house)
        house.add_mqtt(broker)
        house.wait_until_online(broker)
        yield DemoHome(house, broker, mailpit, ntfy, twilio)
