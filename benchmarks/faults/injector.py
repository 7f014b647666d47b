"""Injects each kind of fault into real processes while notifications are being raised."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import timedelta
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
from lab.standins import AMPLE_QUOTA, Relay, StandIn
from lab.telegram import Telegram
from lab.waiting import now, wait_for

from .audit import DESTINATIONS, MAIL, Findings, Kill, audit
from .channels_and_config import CHAT_ID, Callee, ExtraChannels, Household, Listener
from .load import Load

# Small enough that two clock jumps stay within the hour for which an id is
# deduplicated.
LONGEST_JUMP = 25 * 60
# Long enough for a destination that has backed off for five minutes.
LONGEST_DRAIN = 900.0


class FaultInjector:
    """Injects faults into a running house. Each fault is a method."""

    def __init__(
        self, household: Household, broker: Mosquitto, random: Random, batch: int
    ) -> None:
        """Keep the servers."""
        self._household = household
        self._house = house = household.house
        self._relay = house.relay
        self._broker = broker
        self._mailpit = household.mailpit
        extra = household.extra
        self._others: list[StandIn] = [extra.telegram, extra.twilio] if extra else []
        self._random = random
        self._kills: list[Kill] = []
        self.load = Load(house, broker, random, batch, wide=extra is not None)

    def findings(self) -> Findings:
        """Wait until all is sent, and count what arrived."""
        house, load = self._house, self.load
        # The broker keeps the order, so once this message has arrived, all earlier ones
        # have.
        last = load.publish()
        wait_for(lambda: house.history(id=last), "the broker's queue", LONGEST_DRAIN)
        house.wait_until_idle(LONGEST_DRAIN)
        # Move time forward to release the groups' last updates, which may have been
        # scheduled while the clock was ahead.
        house.travel(timedelta(seconds=LONGEST_JUMP, minutes=1))
        return audit(
            load.accepted, self._household.arrivals(), self._kills, load.members
        )

    def kill(self) -> None:
        """Send SIGKILL, go on publishing, and start again."""
        moments = []

        def send_sigkill() -> None:
            moments.append(now())
            os.kill(self._house.pid, signal.SIGKILL)

        self.load.raise_batch_with(send_sigkill)
        self._house.kill()
        # The relay may read a request well after its sender has gone.
        self._kills.append(Kill(moments[0], now() + 1, DESTINATIONS))
        self._house.start()

    def restart_the_broker(self) -> None:
        """Restart the broker while it holds unacknowledged messages."""
        self.load.publish_batch()
        self._broker.restart()

    def restart_the_mail_server(self) -> None:
        """Stop the mail server during a batch, which can cut off its reply to a mail."""
        start = now()
        self.load.raise_batch_with(self._mailpit.stop)
        self._kills.append(Kill(start, now(), [MAIL]))
        self._mailpit.start()

    def answer_429(self) -> None:
        """Have the providers answer 429 with a Retry-After."""
        self._while_failing(partial(StandIn.fail, status=429, retry_after=1))

    def answer_500(self) -> None:
        """Have the providers and the mail server fail."""
        self._mailpit.fail(451)
        self._while_failing(partial(StandIn.fail, status=500))
        self._mailpit.recover()

    def hang(self) -> None:
        """Have the providers take requests and never answer."""
        self._while_failing(StandIn.hang)

    def _while_failing(self, fail: Callable[..., None]) -> None:
        fail(self._relay, to=self._random.choice([None, *PHONES]))
        for provider in self._others:
            fail(provider)
        self.load.raise_batch()
        for provider in (self._relay, *self._others):
            provider.recover()

    def reload_the_configuration(self) -> None:
        """Change the mail channel's sender and reload, while mail is being sent."""
        self._household.senders += 1
        self.load.raise_batch_with(self._household.reload)

    def rename_the_channels_and_the_rule(self) -> None:
        """Rename the channels and the rule while messages are queued for them."""
        self._household.names += 1
        self._reload_during_an_outage()

    def change_the_mailbox(self) -> None:
        """Give Alice another address, while mail waits for the old address."""
        self._household.mailboxes += 1
        self._reload_during_an_outage()

    def _reload_during_an_outage(self) -> None:
        self._mailpit.fail(451)
        for provider in self._others:
            provider.fail(503)
        self.load.raise_batch_with(self._household.reload)
        for provider in (self._mailpit, *self._others):
            provider.recover()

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
        """Corrupt the database while it is open.

        Queued messages must be saved again from memory.
        """
        before = self._set_aside()

        def noticed() -> bool:
            with suppress(CommandError):
                self._house.history()
            return self._set_aside() > before

        self.load.raise_batch_with(self._corrupt_database)
        wait_for(noticed, "the damaged file to be set aside")
        wait_for(self.load.send, "notifications to be stored again")

    def damage_the_closed_database(self) -> None:
        """Corrupt the database while stopped.

        This loses its queue, so it runs when that is empty.
        """
        before = self._set_aside()
        self._house.stop()
        self._corrupt_database()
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
        # Make some retries pending, since a clock jump could leave those stuck.
        self._relay.fail(503, times=3)
        self.load.raise_batch_with(
            partial(self._house.probe, "set_clock", offset=offset)
        )

    def _has_repair(self, key: str) -> bool:
        return any(each["translation_key"] == key for each in self._house.repairs())

    def _set_aside(self) -> set[Path]:
        database = self._house.database
        return set(database.parent.glob(f"{database.name}.corrupt-*"))

    def _corrupt_database(self) -> None:
        paths = [self._house.database, Path(f"{self._house.database}-wal")]
        with ExitStack() as stack:
            # Open both files first, since the integration may replace them as soon as
            # one is damaged.
            files = [stack.enter_context(p.open("r+b")) for p in paths if p.exists()]
            for file in files:
                file.write(b"\xa5" * os.fstat(file.fileno()).st_size)


ROUND = (
    FaultInjector.kill,
    FaultInjector.kill,
    FaultInjector.restart_the_broker,
    FaultInjector.restart_the_mail_server,
    FaultInjector.answer_429,
    FaultInjector.answer_500,
    FaultInjector.hang,
    FaultInjector.reload_the_configuration,
    FaultInjector.rename_the_channels_and_the_rule,
    FaultInjector.change_the_mailbox,
    FaultInjector.reload_the_integration,
    FaultInjector.fill_the_disk,
    FaultInjector.damage_the_open_database,
    FaultInjector.set_the_clock_back,
    FaultInjector.set_the_clock_forward,
)


def run(
    folder: Path, seed: int, rounds: int = 1, total: int = 300, *, wide: bool = False
) -> Findings:
    """Inject every fault `rounds` times, while raising at least `total` notifications.

    A `wide` run has a Telegram chat, calls and a speaker too.
    """
    with ExitStack() as stack:
        serve = stack.enter_context
        relay, mailpit = serve(Relay(AMPLE_QUOTA)), serve(Mailpit(folder / "mail"))
        settings = ["max_queued_messages 0"]
        broker = serve(
            Mosquitto(folder / "broker", persistence=True, settings=settings)
        )
        extra = None
        if wide:
            extra = ExtraChannels(
                *map(serve, (Telegram(CHAT_ID), Callee(), Listener()))
            )
        household = Household(house := _house(folder, relay), mailpit, extra)
        household.install()
        serve(house)
        house.add_mqtt(broker)
        household.add_chat()
        house.wait_until_online(broker)
        random, faults = Random(seed), list(ROUND * rounds)
        random.shuffle(faults)
        injector = FaultInjector(household, broker, random, total // len(faults) + 1)
        start = now()
        for fault in faults:
            print(
                f"{now() - start:6.1f} s  {fault.__name__.replace('_', ' ')}",
                flush=True,
            )
            injector.load.raise_specials()
            fault(injector)
        print(f"{now() - start:6.1f} s  wait for the queue to empty", flush=True)
        if (findings := injector.findings()).whole:
            print(f"{now() - start:6.1f} s  damage the closed database", flush=True)
            injector.damage_the_closed_database()
            findings = injector.findings()
        house.stop()
    if complaints := house.complaints():
        raise AssertionError(f"{findings}\nIn the log:\n{''.join(complaints[:5])}")
    return findings


def _house(folder: Path, relay: Relay) -> House:
    house = House(folder / "house", relay, link=False, probe=True)
    house.copy_integration()
    house.expect_in_log("not saved: (disk I/O error|a write took)")
    house.expect_in_log("database was damaged|history could not be read")
    return house
