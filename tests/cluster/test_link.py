"""What arrives on the cluster's topics, through a real broker."""

from dataclasses import replace

import pytest

from custom_components.notify_tree.cluster.signing import BulletinCodec
from custom_components.notify_tree.engine import Profile
from custom_components.notify_tree.storage.codec import encode
from lab.waiting import async_wait_for
from tests.engine.world import PUSH, World, person

WIRE = BulletinCodec("the key")
TOPIC = "notify_tree/cluster/cabin"


def bulletins(people=(), site="cabin"):
    """Return what a cabin says of a leak: a report, and a heartbeat."""
    cabin = World(people, [PUSH])
    profile = Profile(site=site, instance="other", hear=(), takeover_after=120)
    cabin.engine.join(profile, WIRE.hide, cabin.now)
    cabin.raise_("Wet", id="leak")
    return cabin.bulletins


@pytest.fixture
async def publish(home, mosquitto):
    """Start the house, and give a way to publish and wait until that is handled."""
    mqtt = {"host": mosquitto.host, "port": mosquitto.port}
    cluster = {"site": "house", "key": "the key", "hear": "cabin"}
    people = {"bob": {"at": "site:cabin"}, "carol": {"at": "floor:basement"}}
    await home.start({"mqtt": mqtt, "cluster": cluster, "people": people})
    await async_wait_for(lambda: home.runtime.broker.connected)
    rejected = mosquitto.subscribe("notify_tree/house/rejected")

    async def publish(*payloads):
        handled = len(rejected.messages)
        mosquitto.publish(TOPIC, *payloads)
        mosquitto.publish("notify_tree/house/raise", b"\xff")
        await rejected.async_wait(handled + 1)
        await home.settle()

    return publish


async def test_a_sites_notification_enters_the_tree_once(home, publish):
    payloads = [WIRE.pack(each) for each in bulletins()]
    await publish(*payloads, *payloads)
    assert home.messages("bob") == ["Wet\n(From cabin)"]
    assert home.told() == ["alice", "bob"]
    [record] = await home.history(source="site:cabin")
    assert (record["site"], record["source"]) == ("cabin", "site:cabin")
    assert home.runtime.cluster.is_online("cabin")
    await home.restart()
    await publish(*payloads)
    assert home.told() == []


async def test_a_phone_that_both_sites_know_gets_one_push(home, publish):
    await publish(*map(WIRE.pack, bulletins([person("bob")])))
    assert home.told() == ["alice"]


async def test_a_site_that_is_not_heard_adds_nothing(home, publish):
    await publish(*map(WIRE.pack, bulletins(site="boat")))
    assert await home.history() == []


async def test_unsigned_and_malformed_messages_change_nothing(home, publish):
    bulletin = bulletins()[0]
    body, report = encode(bulletin).encode(), bulletin.report
    mixed = replace(
        bulletin, report=replace(report, claims=replace(report.claims, uid="x"))
    )
    signed = [b"", b"\xff", b"[]", b"null", b"{}", body[:-1], encode(mixed).encode()]
    await publish(body, b"", b"1..", *map(WIRE.sign, signed))
    assert (await home.history(), home.repairs()) == ([], {})


@pytest.mark.parametrize(
    ("payload", "repair"),
    [
        (
            lambda: BulletinCodec("another key").pack(bulletins()[0]),
            "cluster_wrong_key",
        ),
        (
            lambda: WIRE.pack(bulletins()[0]).replace(b"Wet", b"Dry"),
            "cluster_wrong_key",
        ),
        (lambda: WIRE.pack(bulletins(site="house")[0]), "cluster_same_name"),
        (lambda: WIRE.sign(b"{}", b"2"), "cluster_other_version"),
    ],
)
async def test_a_mistake_in_the_set_up_raises_a_repair(home, publish, payload, repair):
    await publish(payload())
    assert (await home.history(), list(home.repairs())) == ([], [repair])


async def test_without_cluster_nothing_of_it_runs(home, mosquitto):
    everything = mosquitto.subscribe("notify_tree/#")
    await home.start({"mqtt": {"host": mosquitto.host, "port": mosquitto.port}})
    await everything.async_wait(1)
    await home.send("Wet")
    await home.stop()
    assert [each.text for each in await everything.async_wait(2)] == [
        "online",
        "offline",
    ]


async def test_an_automation_never_resolves_another_sites_id(home, publish):
    await publish(*map(WIRE.pack, bulletins()))
    await home.call("resolve", id="leak")
    assert (await home.history())[0]["state"] == "open"
    await home.call("resolve", id="leak", user="alice")
    assert (await home.history())[0]["state"] == "resolved"


async def test_a_siren_of_the_same_name_is_another_at_each_site(hass, home):
    siren = {"type": "action", "sequence": {"event": "siren"}}
    cluster = {"site": "house", "key": "the key"}
    channels = {"push": {"enabled": False}, "siren": siren, "latest": {"type": "mqtt"}}
    await home.start({"cluster": cluster, "channels": channels})
    site, roster = (
        home.runtime.cluster._link.site,
        home.runtime.coordinator.directory.roster,
    )
    assert roster.channels["latest"].address == "mqtt:notify_tree/house/latest"
    assert (
        WIRE.hide("fixed:mqtt:notify_tree/house/latest") in site._peers.own.destinations
    )
    assert (
        WIRE.hide(f"fixed:{roster.channels['siren'].address}")
        not in site._peers.own.destinations
    )
