"""A fault of ours, a slow disk or a heap of text keeps no alarm waiting."""

import asyncio
import threading

from homeassistant.exceptions import ServiceValidationError
import pytest

from custom_components.notify_tree.engine import Audience, Rule
from custom_components.notify_tree.engine.cluster.membership import Membership
from custom_components.notify_tree.engine.routing.rules import Rulebook
from custom_components.notify_tree.engine.sending.dispatch import Dispatcher
from custom_components.notify_tree.engine.sending.receipts import Receipts
from custom_components.notify_tree.engine.state.runtime_settings import RuntimeSettings
from custom_components.notify_tree.storage import journal, writes
from lab.waiting import async_wait_for
from tests.engine.world import World, person

from .conftest import rang, texts, with_neighbour
from .test_time import stepping


def broken(*_args, **_options):
    raise KeyError


@pytest.mark.parametrize(
    "where",
    [(Dispatcher, "expire"), (Receipts, "inquire"), (Membership, "tell")],
    ids=lambda each: each[1],
)
async def test_steps_run_whichever_stage_has_a_fault(home, freezer, monkeypatch, where):
    with monkeypatch.context() as patch:
        patch.setattr(*where, broken)
        await home.start(stepping("2m"))
        await home.send("Fire", priority="critical")
        await home.advance(120)

    assert rang(home, "bob") == ["Fire"]
    home.dismiss("engine_fault")


@pytest.mark.parametrize(
    "where",
    [(RuntimeSettings, "silence_of"), (Rulebook, "_as_matched")],
    ids=lambda e: e[1],
)
async def test_an_alarm_rings_whichever_gate_or_rule_has_a_fault(
    home, monkeypatch, where
):
    await home.start(stepping("2m"))
    with monkeypatch.context() as patch:
        patch.setattr(*where, broken)
        await home.send("Fire", priority="critical")

    assert rang(home) == ["Fire"]
    home.dismiss("engine_fault")


async def test_a_listeners_fault_stops_no_step(home, freezer):
    await home.start(stepping("2m"))
    stop = home.runtime.coordinator.async_listen(broken)
    await home.send("Fire", priority="critical")
    await home.advance(120)
    stop()

    assert rang(home, "bob") == ["Fire"]
    home.dismiss("engine_fault")


def test_what_waits_for_an_arrival_is_not_taken_by_someone_another_rule_names():
    rules = [
        Rule(name="next", to=Audience(("next_home",))),
        Rule(name="carol", to=Audience(("carol",))),
    ]
    world = World([person("ann"), person("carol", at=())], rules=rules)
    world.present.add("carol")
    world.raise_("Parcel")
    world.engine.reconsider(world.now)
    world.decide()
    assert world.told() == ["carol"]

    world.present.add("ann")
    world.engine.readmit(world.now)
    world.decide()
    assert world.told() == ["ann"]


async def test_large_messages_that_wait_have_a_limit_that_alarms_pass(home):
    await home.start()
    await home.call("silence", type="log", duration="1h")
    for _ in range(19):
        await home.call("send", message="x" * 250_000, type="log", settle=False)

    with pytest.raises(ServiceValidationError, match="5 MB"):
        await home.send("x" * 250_000, type="log")
    await home.send("Small", to="bob")
    await home.send("x" * 250_000, priority="critical", to="bob", ack=False)
    assert len(home.pushes()) == 2
    await home.call("unsilence")
    await home.send("x" * 250_000, type="log")


async def test_unknown_resolves_do_not_make_an_alarm_wait_for_a_slow_disk(
    mosquitto, home, monkeypatch
):
    await home.start({"mqtt": {"host": mosquitto.host, "port": mosquitto.port}})
    await async_wait_for(lambda: home.runtime.broker.connected)
    await asyncio.to_thread(mosquitto.subscribe("notify_tree/status").wait)
    disk, commit = threading.Event(), writes.commit
    monkeypatch.setattr(journal, "SLOW_COMMIT", 600)
    monkeypatch.setattr(writes, "commit", lambda *job: disk.wait() and commit(*job))
    try:
        mosquitto.publish("notify_tree/raise", {"message": "Before", "to": "carol"})
        mosquitto.publish("notify_tree/resolve", *({"id": f"{n}"} for n in range(20)))
        mosquitto.publish(
            "notify_tree/raise", {"message": "Fire", "priority": "critical"}
        )
        await home.relay.async_wait(to="bob")
    finally:
        disk.set()

    assert rang(home, "bob") == ["Fire"]


@pytest.mark.parametrize("owner", ["alert", "rule"])
@pytest.mark.parametrize(
    ("second", "minutes"),
    [
        ({"after": 60, "to": "bob"}, 2),
        ({"after": "1m", "to": "bob"}, 2),
        ({"after": "5m", "to": "bob", "via": 7.5}, 5),
        ({"after": "5m", "to": "bob", "mesage": "Come"}, 5),
    ],
)
async def test_a_mistake_in_a_step_loses_no_step(home, fleet, owner, second, minutes):
    fleet.add(1)
    steps = {"escalate": [{"after": "2m", "to": "carol"}, second]}
    leak = {"preset": "leak", "to": "alice"}
    await home.start(
        {"alerts": {"leak": leak | steps}}
        if owner == "alert"
        else {
            "alerts": {"leak": leak},
            "rules": {"r": {"match": {"type": "leak"}, **steps}},
        }
    )
    await fleet.set("on")
    before = len(rang(home, "bob"))

    await home.advance(minutes * 60 - 1, step=30)
    assert len(rang(home, "bob")) == before
    await home.advance(1)
    assert len(rang(home, "bob")) == before + 1
    assert len(rang(home, "carol")) == 1 + (owner == "rule")
    if owner == "alert":
        assert not (await home.call("check"))["whole"]


@pytest.mark.parametrize(
    "people",
    [{"peple": {"bob": {}}}, {"people": ["bob"]}, {"people": {"bobb": {}}}],
)
async def test_a_mistake_in_the_only_people_leaves_an_alarm_someone(home, people):
    await home.start({"discover_people": False} | people)
    home.told()
    await home.send("Bins")
    assert set(home.told()) <= {"alice"}
    await home.send("Fire", priority="critical")
    assert rang(home, "bob") == ["Fire"]


@pytest.mark.parametrize(
    "alert",
    [
        {"presett": "leak", "escalate": {"after": "2m", "to": "neighbour"}},
        {"preset": "laek", "escalte": {"after": "2m", "to": "neighbour"}},
        {
            "device_class": "moisture",
            "priority": "critcal",
            "escalate": {"after": "2m", "too": "neighbour"},
        },
        {
            "device_class": "moisture",
            "priorty": "critical",
            "escalate": {"after": "2m", "to": "neighbour"},
        },
    ],
)
@pytest.mark.parametrize("channel", [{"min_priority": "hihg"}, {"min_priorty": "high"}])
async def test_typos_in_an_alert_and_a_channel_lose_no_alarm(
    home, fleet, twilio, alert, channel
):
    fleet.add(1)
    section = with_neighbour(twilio, leak=alert)
    await home.start(section | {"channels": {"sms": twilio.channel(**channel)}})
    await home.send("Bins", to="neighbour")
    await fleet.set("on")
    await home.advance(120)
    assert len(rang(home, "bob")) == 1
    assert ["S0 in Kitchen is wet" in each for each in texts(twilio)] == [True]


@pytest.mark.parametrize(
    "mistake", [{"to": []}, {"to": " "}, {"to": "bob", "via": "smss"}]
)
async def test_an_alarm_with_an_empty_to_or_an_unknown_via_rings(home, mistake):
    await home.start()
    await home.send("Fire", priority="critical", **mistake)
    assert rang(home, "bob") == ["Fire"]


async def test_an_alarm_with_a_used_id_rings_if_it_says_something_new(home):
    await home.start()
    for message in ("Kitchen", "Kitchen", "Bedroom"):
        await home.send(message, priority="critical", id="smoke")
    assert rang(home, "bob") == ["Kitchen", "Bedroom"]
