"""Nothing published at QoS 1 is lost or handled twice."""

import asyncio
import logging
import subprocess

import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.notify_tree.broker import Broker, incoming_queue
from custom_components.notify_tree.config.settings import MqttSettings
from lab.broker import Mosquitto
from lab.process import tool
from lab.waiting import async_wait_for

from .listener import CLIENT_ID, TOPIC, settings_for

STATUS = "notify_tree/status"


def numbers(count):
    return [str(number) for number in range(count)]


@pytest.mark.parametrize("protocol", ["5", "3.1.1", "3.1"])
async def test_queue_is_handled_in_order_before_catching_up(
    hass, mosquitto, listen, caplog, protocol
):
    data = {"broker": mosquitto.host, "port": mosquitto.port, "protocol": protocol}
    MockConfigEntry(domain="mqtt", data=data).add_to_hass(hass)
    first = await listen(MqttSettings()).ready()
    await first.broker.async_stop()
    mosquitto.publish(TOPIC, *numbers(100))

    second = await listen(MqttSettings()).ready()

    assert second.texts == numbers(100)
    assert second.caught_up == [100]
    assert first.changes == [(True, False), (False, False)]
    assert second.changes == [(True, protocol != "3.1")]
    assert "did not keep our session" not in caplog.text


async def test_message_comes_again_unless_it_was_stored(
    hass, mosquitto, listen, monkeypatch
):
    monkeypatch.setattr(incoming_queue, "CLOSE_TIMEOUT", 0)
    first = await listen(settings_for(mosquitto)).ready()
    mosquitto.publish(TOPIC, "stored")
    await first.heard(1)
    first.stored = hass.loop.create_future()
    mosquitto.publish(TOPIC, "not stored")
    await first.heard(2)
    first.stored = None
    mosquitto.publish(TOPIC, "behind it")
    await first.heard(3)
    await first.broker.async_stop()

    second = await listen(settings_for(mosquitto)).ready()

    assert second.texts == ["not stored", "behind it"]


async def test_stopping_waits_for_the_commit(hass, mosquitto, listen):
    commit = hass.loop.create_future()
    first = await listen(settings_for(mosquitto), stored=commit).ready()
    mosquitto.publish(TOPIC, "once")
    await first.heard(1)
    hass.loop.call_later(0.05, commit.set_result, True)
    await first.broker.async_stop()

    assert (await listen(settings_for(mosquitto)).ready()).texts == []


async def test_message_after_unsubscribing_is_kept_for_the_next_start(
    mosquitto, listen
):
    first = await listen(settings_for(mosquitto)).ready()
    first.unsubscribe()
    mosquitto.publish(TOPIC, "kept")
    await first.broker.async_publish("round/trip", b"", retain=False)
    await first.broker.async_stop()

    assert first.texts == []
    assert (await listen(settings_for(mosquitto)).ready()).texts == ["kept"]


async def test_redelivery_after_a_lost_connection_is_not_handled_twice(
    hass, serve, listen
):
    mosquitto = serve(Mosquitto, persistence=True)
    commit = hass.loop.create_future()
    listener = await listen(settings_for(mosquitto), stored=commit).ready()
    mosquitto.publish(TOPIC, "same", "same")
    await listener.heard(2)

    mosquitto.restart()
    await async_wait_for(lambda: len(listener.changes) == 3)
    commit.set_result(True)
    mosquitto.publish(TOPIC, "same")
    await listener.ready(2)
    await listener.heard(3)
    await listener.broker.async_stop()

    assert listener.changes[2] == (True, True)
    assert listener.texts == ["same"] * 3
    assert (await listen(settings_for(mosquitto)).ready()).texts == []


async def test_backlog_outlives_a_broker_that_forgets(mosquitto, listen, caplog):
    caplog.set_level(logging.INFO)
    gate = asyncio.Event()
    listener = await listen(
        settings_for(mosquitto), before=lambda _: gate.wait()
    ).ready()
    mosquitto.publish(TOPIC, *numbers(5))
    await listener.broker.async_publish("round/trip", b"", retain=False)

    mosquitto.kill()
    await listener.gone()
    await asyncio.sleep(0.4)  # Long enough for several attempts
    mosquitto.start()
    gate.set()
    await listener.ready(2)
    mosquitto.publish(TOPIC, "5")

    assert await listener.heard(6) == numbers(6)
    assert listener.changes[2] == (True, False)
    assert caplog.text.count("broker is unavailable") == 1
    assert caplog.text.count("broker is available again") == 1
    assert caplog.text.count("did not keep our session") == 1


async def test_burst_beyond_the_brokers_queue_arrives_whole(hass, mosquitto, listen):
    commit = hass.loop.create_future()
    listener = await listen(settings_for(mosquitto), stored=commit).ready()

    address = ["-h", mosquitto.host, "-p", str(mosquitto.port)]
    await asyncio.to_thread(
        subprocess.run,
        [tool("mosquitto_pub"), *address, "-q", "1", "-t", TOPIC, "-l"],
        input="\n".join(numbers(10_000)).encode(),
        check=True,
    )

    assert await listener.heard(10_000) == numbers(10_000)
    commit.set_result(True)


async def test_reading_resumes_after_a_full_backlog(mosquitto, listen, monkeypatch):
    monkeypatch.setattr(incoming_queue, "MAX_BYTES", 2000)
    listener = await listen(
        settings_for(mosquitto), before=lambda _: asyncio.sleep(0)
    ).ready()
    mosquitto.publish(TOPIC, *numbers(100))

    assert await listener.heard(100) == numbers(100)


async def test_handler_that_fails_holds_up_nothing(mosquitto, listen, caplog):
    async def divide(message):
        return 1 / int(message.payload)

    first = await listen(settings_for(mosquitto), before=divide).ready()
    mosquitto.publish(TOPIC, "1", "0", "2")
    assert await first.heard(2) == ["1", "2"]
    await first.broker.async_stop()

    assert "ZeroDivisionError" in caplog.text
    assert (await listen(settings_for(mosquitto)).ready()).texts == []


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
async def test_retained_replays_are_dropped(hass, mosquitto, listen, protocol):
    data = {"broker": mosquitto.host, "port": mosquitto.port, "protocol": protocol}
    MockConfigEntry(domain="mqtt", data=data).add_to_hass(hass)
    mosquitto.publish(TOPIC, "old", retain=True)
    listener = await listen(MqttSettings()).ready()
    mosquitto.publish(TOPIC, "live", retain=True)

    assert await listener.heard(1) == ["live"]


async def test_new_prefix_takes_the_old_queue_and_drops_the_old_topics(
    mosquitto, listen
):
    first = await listen(settings_for(mosquitto)).ready()
    await first.broker.async_stop()
    mosquitto.publish(TOPIC, "queued")

    second = await listen(settings_for(mosquitto, prefix="cabin")).ready()
    mosquitto.publish(TOPIC, "old prefix")
    mosquitto.publish("cabin/in/deeper", "new prefix")

    assert await second.heard(2) == ["queued", "new prefix"]
    assert [each.prefix for each in second.messages] == ["notify_tree", "cabin"]


async def test_only_a_real_change_reconnects(mosquitto, listen):
    status = mosquitto.subscribe("+/status")
    listener = await listen(settings_for(mosquitto)).ready()
    listener.broker.async_configure(settings_for(mosquitto))
    assert listener.broker.connected

    listener.broker.async_configure(settings_for(mosquitto, prefix="skipped"))
    listener.broker.async_configure(settings_for(mosquitto, prefix="cabin"))
    await listener.ready(2)
    listener.broker.async_configure(None)

    assert not listener.broker.enabled
    assert [(each.topic, each.text) for each in await status.async_wait(4)] == [
        (STATUS, "online"),
        (STATUS, "offline"),
        ("cabin/status", "online"),
        ("cabin/status", "offline"),
    ]


async def test_late_subscriber_is_served(mosquitto, listen):
    listener = await listen(settings_for(mosquitto)).ready()
    heard = []

    async def handle(message):
        heard.append(message.topic)

    listener.broker.async_subscribe(["sites/+/facts"], handle)
    await listener.ready(2)
    mosquitto.publish("sites/cabin/facts", "")

    assert await async_wait_for(heard.copy) == ["sites/cabin/facts"]


async def test_stop_retains_offline_and_leaves_nothing_running(mosquitto, listen):
    tasks = asyncio.all_tasks()
    listener = await listen(settings_for(mosquitto)).ready()

    await listener.broker.async_stop()

    assert asyncio.all_tasks() == tasks
    await async_wait_for(lambda: f"Client {CLIENT_ID} disconnected." in mosquitto.log)
    (status,) = mosquitto.subscribe(STATUS).wait()
    assert (status.text, status.retain) == ("offline", True)


async def test_forgetting_ends_the_session_and_clears_the_status(
    hass, mosquitto, listen, hass_storage
):
    first = await listen(settings_for(mosquitto)).ready()
    await first.broker.async_stop()
    assert "notify_tree.mqtt" in hass_storage

    await Broker(hass, CLIENT_ID).async_forget(settings_for(mosquitto))

    assert "notify_tree.mqtt" not in hass_storage
    status = mosquitto.subscribe(STATUS)
    mosquitto.publish(TOPIC, "for nobody")
    second = await listen(settings_for(mosquitto)).ready()
    assert (second.changes, second.texts) == ([(True, False)], [])
    assert (await status.async_wait())[0].text == "online"


async def test_forgetting_gives_up_on_a_broker_that_is_down(hass, mosquitto, caplog):
    mosquitto.stop()

    await Broker(hass, CLIENT_ID).async_forget(settings_for(mosquitto))

    assert "Could not end our session at the MQTT broker: connection ref" in caplog.text
