"""A home for the pure engine: a tree, a clock, providers, and the real journal."""

from contextlib import closing
from datetime import UTC, datetime
import sqlite3

from custom_components.notify_tree.channels.twilio import TwilioChannel
from custom_components.notify_tree.channels.twilio_voice import TwilioVoiceChannel
from custom_components.notify_tree.clock import SteadyClock
from custom_components.notify_tree.engine import (
    HOME,
    Accepted,
    Announce,
    Attempt,
    Bulletin,
    ChannelPolicy,
    Engine,
    Fault,
    Inquiry,
    Person,
    Reach,
    Refusal,
    RefusalCode,
    Request,
    Roster,
    Stored,
    words_of,
)
from custom_components.notify_tree.storage import migrations, reads, writes

NOON = datetime(2027, 1, 4, 12, tzinfo=UTC).timestamp()  # a Monday
PUSH = ChannelPolicy(name="push", reach=Reach.APP, updatable=True)
MAIL = ChannelPolicy(name="mail", reach=Reach.EMAIL)
SMS = ChannelPolicy(
    name="sms", reach=Reach.SMS, receipt_waits=TwilioChannel.receipt_waits
)
CALL = ChannelPolicy(
    name="call", reach=Reach.VOICE, receipt_waits=TwilioVoiceChannel.receipt_waits
)


def person(key, **details):
    return Person(**{"key": key, "name": key.title(), "apps": (key,)} | details)


class Tree:
    def __init__(self, parents):
        self._parents = parents

    def locate(self, written):
        if written != HOME and written not in self._parents:
            raise Refusal(RefusalCode.NO_SUCH_PLACE, place=written)
        return written

    def parents(self, node):
        return self._parents.get(node, ())

    def name(self, node):
        return node.rpartition(":")[2].title()


class World:
    """It is the engine's `Home` and `Evaluator`, and carries out its decisions."""

    def __init__(self, people, channels=(PUSH,), rules=(), parents=None, **options):
        self.tree = Tree(parents or {})
        self.roster = Roster(self.tree, people, channels, rules)
        self.time_zone = options.get("zone", UTC)
        self.now = self._began = self._wall_began = options.get("now", NOON)
        self.clock = SteadyClock(None, self._read_clocks)
        self.present = set()
        # Given a delivery, returns its outcome, or None to leave it in flight.
        self.provider = lambda _delivery: Accepted()
        # Given a delivery that was accepted with a reference, returns its receipt.
        self.reporter = lambda _delivery: None
        self.inquiries = []
        self.attempts = []
        self.sent = []
        self._said = {}
        self.announced = []
        self.bulletins = []
        self._salt = options.get("salt", 1) << 40
        self._batch = []
        self._database = None
        self._start(Stored())
        self.engine.resume()

    @property
    def elapsed(self):
        """The seconds that have really passed, which a test adds to by moving `now`."""
        return self.now - self._began

    @property
    def wall(self):
        return self._wall_began + self.elapsed

    @property
    def clock_offset(self):
        return self.clock.offset

    def _read_clocks(self):
        return self.wall, self.elapsed

    def _take_time_from_clock(self):
        elapsed, self.now = self.elapsed, self.clock.now()
        self._began = self.now - elapsed

    def set_clock(self, by):
        """Make the wall clock jump."""
        self._wall_began += by
        self._take_time_from_clock()
        self.decide()

    def is_present(self, person):
        return person.key in self.present

    def restate(self, notification, cleared_at):
        return None

    def _start(self, stored):
        self._salt += 1 << 32
        self.engine = Engine(self, self, stored, self._salt, self.now)

    def restart(self, down_for=0, *, resume=True, clock_by=0):
        """Forget all but what the journal holds."""
        self.clock.now()
        self.now += down_for
        self._wall_began += clock_by
        self.clock = SteadyClock(self.clock.reading, self._read_clocks)
        self._take_time_from_clock()
        with closing(sqlite3.connect(":memory:")) as connection:
            if self._database:
                connection.deserialize(self._database)
            migrations.migrate(connection)
            writes.commit(connection, self._batch)
            self._database, self._batch = connection.serialize(), []
            self._start(reads.stored(connection, self.wall))
        if resume:
            self.engine.resume()
            self.decide()

    def raise_(self, message="Something", **fields):
        case = self.engine.raise_(Request(message=message, **fields), self.now)
        self.decide()
        return case

    def decide(self):
        for _ in self.slices():
            pass

    def slices(self):
        """Give the decisions of each call to the engine, until nothing more follows."""
        self._has_outcomes = True
        while self._has_outcomes or self.engine.is_busy:
            yield self.carry_out()

    def carry_out(self, *, brief=False):
        self._has_outcomes = False
        decisions = self.engine.decide(self.now, brief=brief)
        for decision in decisions:
            if isinstance(decision, Attempt):
                self._has_outcomes |= self._attempt(decision.delivery)
            elif isinstance(decision, Inquiry):
                self._inquire(decision.delivery)
            elif isinstance(decision, Announce):
                self.announced.append(decision)
            elif isinstance(decision, Bulletin):
                self.bulletins.append(decision)
            elif isinstance(decision, Fault):
                self.on_fault(decision.error)
            else:
                self._batch.append(decision)
        return decisions

    def on_fault(self, error):
        raise error

    def _attempt(self, delivery):
        self.attempts.append((self.now, delivery))
        self._said[delivery.key] = words_of(
            self.engine.view.cases[delivery.uid], delivery
        )
        if (outcome := self.provider(delivery)) is None:
            return False
        if isinstance(outcome, Accepted):
            self.sent.append((self.now, delivery))
        self.engine.finish(delivery.key, outcome, self.now)
        return True

    def _inquire(self, delivery):
        self.inquiries.append((self.now, delivery))
        self.engine.take_receipt(delivery, self.reporter(delivery), self.now)
        self._has_outcomes = True

    def advance(self, seconds):
        """Let time pass, waking the engine only when it has asked to be."""
        until = self.now + seconds
        while (at := self.engine.next_wake) is not None and at <= until:
            self.now = max(self.now, at)
            self.decide()
        self.now = until

    def words(self, delivery):
        return self._said[delivery.key]

    def told(self):
        """Return the addresses that were sent to since this was last asked."""
        sent, self.sent = self.sent, []
        return sorted(delivery.destination.partition(":")[2] for _, delivery in sent)


def reasons(case):
    return [delivery.reason.why.value for delivery in case.deliveries]
