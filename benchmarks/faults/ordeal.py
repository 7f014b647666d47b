"""The faults. Each is inflicted on real processes while a batch is raised."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
import os
from pathlib import Path
from random import Random
import resource
import signal

from lab.api import CommandError
from lab.broker import Mosquitto
from lab.house import PHONES, House
from lab.servers import Mailpit
from lab.standins import AMPLE_QUOTA, Relay
from lab.waiting import now, wait_for

from .audit import DESTINATIONS, MAIL, Findings, Kill, arrivals, audit
from .load import Load

# Two jumps stay within the hour for which an id is remembered.
LONGEST_JUMP = 25 * 60
# A lane that failed often waits five minutes.
LONGEST_DRAIN = 900.0


class Ordeal:
    """A running house, and all that can be done to it."""

    def __init__(
        self,
        house: House,
        broker: Mosquitto,
        mailpit: Mailpit,
        random: Random,
        batch: int,
    ) -> None:
        """Keep the servers."""
        self._house = house
        self._relay = house.relay
        self._broker = broker
        self._mailpit = mailpit
        self._random = random
        self._kills: list[Kill] = []
        self.load = Load(house, broker, self._random, batch)

    def findings(self) -> Findings:
        """Wait until all is sent, and count what arrived."""
        # The broker keeps order, so once this one is in, so are all before it.
        last = self.load.publish()
        wait_for(
            lambda: self._house.history(id=last), "the broker's queue", LONGEST_DRAIN
        )
        self._house.wait_until_idle(LONGEST_DRAIN)
        return audit(
            self.load.accepted, arrivals(self._relay, self._mailpit), self._kills
        )

    def kill(self) -> None:
        """Send SIGKILL, go on publishing, and start again."""
        moments = []

        def strike() -> None:
            moments.append(now())
            os.kill(self._house.pid, signal.SIGKILL)

        self.load.raise_batch_with(strike)
        self._house.kill()
        # The relay may read a request well after its sender has gone.
        self._kills.append(Kill(moments[0], now() + 1, DESTINATIONS))
        self._house.start()

    def restart_the_broker(self) -> None:
        """Restart it while it holds messages that are not yet acknowledged."""
        self.load.publish_batch()
        self._broker.restart()

    def restart_the_mail_server(self) -> None:
        """Stop it in mid-batch, which can cut off its answer to a mail."""
        start = now()
        self.load.raise_batch_with(self._mailpit.stop)
        self._kills.append(Kill(start, now(), [MAIL]))
        self._mailpit.start()

    def answer_429(self) -> None:
        """Have the relay ask for patience."""
        self._while_failing(partial(self._relay.fail, 429, retry_after=1))

    def answer_500(self) -> None:
        """Have the relay and the mail server fail."""
        self._mailpit.fail(451)
        self._while_failing(partial(self._relay.fail, 500))
        self._mailpit.recover()

    def hang(self) -> None:
        """Have the relay take pushes and never answer."""
        self._while_failing(self._relay.hang)

    def _while_failing(self, fail: Callable[..., None]) -> None:
        fail(to=self._random.choice([None, *PHONES]))
        self.load.raise_batch()
        self._relay.recover()

    def reload_the_configuration(self) -> None:
        """Reload with a changed channel, which replaces it under its mail."""
        sender = f"home{self._random.randrange(10**6)}@example.com"
        changed = configuration(self._mailpit, sender=sender)
        self.load.raise_batch_with(partial(self._house.reload, changed))

    def reload_the_integration(self) -> None:
        """Unload the config entry, and load it again."""
        path = f"/api/config/config_entries/entry/{self._house.entry_id()}/reload"
        self.load.raise_batch_with(partial(self._house.owner.rest, "POST", path))

    def fill_the_disk(self) -> None:
        """Let no file be written. Sending must go on, and say that it is not stored."""
        limit = partial(resource.prlimit, self._house.pid, resource.RLIMIT_FSIZE)
        before = limit()
        limit((0, before[1]))
        self.load.raise_batch()
        if self.load.send() or not self._has_repair("not_stored"):
            raise AssertionError("A full disk went unreported")
        limit(before)
        wait_for(lambda: not self._has_repair("not_stored"), "the Repair to go")
        wait_for(self.load.send, "notifications to be stored again")

    def damage_the_open_database(self) -> None:
        """Overwrite the file. What waits must be saved anew, from memory."""
        before = self._set_aside()

        def noticed() -> bool:
            with suppress(CommandError):
                self._house.history()
            return self._set_aside() > before

        self.load.raise_batch_with(self._garble)
        wait_for(noticed, "the damaged file to be set aside")
        wait_for(self.load.send, "notifications to be stored again")

    def damage_the_closed_database(self) -> None:
        """Overwrite the file between two runs. What waits in it would be lost."""
        before = self._set_aside()
        self._house.stop()
        self._garble()
        self.load.publish_batch()
        self._house.start()
        if self._set_aside() == before or not self._has_repair("corrupt_database"):
            raise AssertionError("A damaged database went unreported")

    def set_the_clock_back(self) -> None:
        """Set the clock behind the true time, until the next start."""
        self._set_clock(-self._random.uniform(60, LONGEST_JUMP))

    def set_the_clock_forward(self) -> None:
        """Set the clock ahead of the true time, until the next start."""
        self._set_clock(self._random.uniform(60, LONGEST_JUMP))

    def _set_clock(self, offset: float) -> None:
        # With retries pending, since those are what a jump could strand.
        self._relay.fail(503, times=3)
        self.load.raise_batch_with(
            partial(self._house.probe, "set_clock", offset=offset)
        )

    def _has_repair(self, key: str) -> bool:
        return any(each["translation_key"] == key for each in self._house.repairs())

    def _set_aside(self) -> set[Path]:
        database = self._house.database
        return set(database.parent.glob(f"{database.name}.corrupt-*"))

    def _garble(self) -> None:
        paths = [self._house.database, Path(f"{self._house.database}-wal")]
        with ExitStack() as stack:
            # Both are opened first, since they may be replaced at the first damage.
            files = [stack.enter_context(p.open("r+b")) for p in paths if p.exists()]
            for file in files:
                file.write(b"\xa5" * os.fstat(file.fileno()).st_size)


ROUND = (
    Ordeal.kill,
    Ordeal.kill,
    Ordeal.restart_the_broker,
    Ordeal.restart_the_mail_server,
    Ordeal.answer_429,
    Ordeal.answer_500,
    Ordeal.hang,
    Ordeal.reload_the_configuration,
    Ordeal.reload_the_integration,
    Ordeal.fill_the_disk,
    Ordeal.damage_the_open_database,
    Ordeal.set_the_clock_back,
    Ordeal.set_the_clock_forward,
)


def configuration(mailpit: Mailpit, **options: str) -> dict:
    """Return a section that sends to three phones and one mailbox."""
    return {
        "channels": {"mail": mailpit.channel(**options)},
        "people": {"alice": {"email": "alice@example.com"}},
    }


def run(folder: Path, seed: int, rounds: int = 1, total: int = 300) -> Findings:
    """Inflict every fault so many times, while at least `total` are accepted."""
    with (
        Relay(AMPLE_QUOTA) as relay,
        Mailpit(folder / "mail") as mailpit,
        Mosquitto(
            folder / "broker", persistence=True, settings=["max_queued_messages 0"]
        ) as broker,
        _house(folder, relay, mailpit) as house,
    ):
        house.add_mqtt(broker)
        house.wait_until_online(broker)
        random, faults = Random(seed), list(ROUND * rounds)
        random.shuffle(faults)
        ordeal = Ordeal(house, broker, mailpit, random, total // len(faults) + 1)
        start = now()
        for fault in faults:
            print(
                f"{now() - start:6.1f} s  {fault.__name__.replace('_', ' ')}",
                flush=True,
            )
            fault(ordeal)
        print(f"{now() - start:6.1f} s  wait for the queue to empty", flush=True)
        if (findings := ordeal.findings()).whole:
            print(f"{now() - start:6.1f} s  damage the closed database", flush=True)
            ordeal.damage_the_closed_database()
            findings = ordeal.findings()
        house.stop()
    if complaints := house.complaints():
        raise AssertionError(f"{findings}\nIn the log:\n{''.join(complaints[:5])}")
    return findings


def _house(folder: Path, relay: Relay, mailpit: Mailpit) -> House:
    house = House(folder / "house", relay, link=False, probe=True)
    house.copy_integration()
    house.configure(configuration(mailpit))
    house.expect_in_log("not saved: (disk I/O error|a write took)")
    house.expect_in_log("database was damaged|history could not be read")
    return house
