"""Assessment the broker, logging in, and saying why that fails."""

import asyncio
from contextlib import asynccontextmanager, suppress
import os
from pathlib import Path
import signal

from homeassistant.config_entries import ConfigEntryDisabler
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry
import trustme

from custom_components.notify_tree.broker import connection, paho_loop
from custom_components.notify_tree.config.settings import MqttSettings
from lab import HOST
from lab.broker import Mosquitto
from lab.process import free_port
from lab.waiting import async_wait_for

from .listener import TOPIC, settings_for

REFUSED = "notify_tree", "mqtt_connection_refused"


def mqtt_entry(mosquitto, **data):
    data = {"broker": mosquitto.host, "port": mosquitto.port, "protocol": "5"} | data
    return MockConfigEntry(domain="mqtt", data=data, version=2)


async def assert_hears(listener, mosquitto):
    """Send more than fits one TLS record, and then several that share one."""
    texts = ["x" * 100_000, *"abcdefgh"]
    await listener.ready()
    mosquitto.publish(TOPIC, *texts)
    assert await listener.heard(len(texts)) == texts


@asynccontextmanager
async def front(handle):
    """Serve each connection with a function of its first bytes."""

    async def serve(reader, writer):
        with suppress(ConnectionError):
            await handle(await reader.read(4096), reader, writer)
        writer.close()

    async with await asyncio.start_server(serve, HOST, 0) as server:
        yield MqttSettings(host=HOST, port=server.sockets[0].getsockname()[1])


async def relay(mosquitto, first, reader, writer):
    """Join a client to Mosquitto until either hangs up."""

    async def pump(source, sink):
        with suppress(ConnectionError):
            while data := await source.read(1 << 16):
                sink.write(data)
        sink.close()

    far_reader, far_writer = await asyncio.open_connection(HOST, mosquitto.port)
    far_writer.write(first)
    await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))


# Core's own client can leave its subscription timer behind when it is removed.
@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_follows_the_mqtt_integration(hass, serve, listen, hass_config_dir):
    one, other = serve(Mosquitto), serve(Mosquitto, users={"home": "secret"})
    await asyncio.to_thread(Path(hass_config_dir, "configuration.yaml").touch)
    listener = listen(MqttSettings())
    broker = listener.broker
    assert (broker.enabled, listener.caught_up) == (False, [0])

    entry = mqtt_entry(one)
    await hass.config_entries.async_add(entry)
    await async_wait_for(lambda: broker.connected)
    one.publish(TOPIC, "added")
    await listener.heard(1)

    account = {"port": other.port, "username": "home", "password": "secret"}
    hass.config_entries.async_update_entry(entry, data=entry.data | account)
    await async_wait_for(lambda: broker.connected)
    other.publish(TOPIC, "changed")
    assert await listener.heard(2) == ["added", "changed"]
    await hass.async_block_till_done()

    disable = hass.config_entries.async_set_disabled_by
    await disable(entry.entry_id, ConfigEntryDisabler.USER)
    assert (broker.enabled, broker.connected) == (False, False)
    await disable(entry.entry_id, None)
    await async_wait_for(lambda: broker.connected)

    await hass.config_entries.async_remove(entry.entry_id)
    assert (broker.enabled, broker.connected) == (False, False)


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
async def test_wrong_password_raises_a_repair_until_it_is_mended(
    hass, serve, listen, issue_registry, caplog, protocol
):
    mosquitto = serve(Mosquitto, users={"tree": "right-one"})
    mqtt_entry(mosquitto, protocol=protocol, username="ha").add_to_hass(hass)
    listener = listen(MqttSettings(username="tree", password="wrong-one"))

    issue = await async_wait_for(lambda: issue_registry.async_get_issue(*REFUSED))
    await async_wait_for(lambda: mosquitto.log.count("not authorised") >= 3)
    assert issue.translation_placeholders == {"cause": "not authorized"}
    assert caplog.text.count("Could not log in") == 1
    assert "wrong-one" not in caplog.text

    listener.broker.async_configure(MqttSettings(username="tree", password="right-one"))
    await assert_hears(listener, mosquitto)
    assert issue_registry.async_get_issue(*REFUSED) is None


@pytest.mark.parametrize(
    ("port", "transport"),
    [("tls_port", "tcp"), ("ws_port", "websockets"), ("wss_port", "websockets")],
)
async def test_uses_the_integrations_transport(hass, serve, listen, port, transport):
    mosquitto = serve(Mosquitto, tls=True, websockets=True)
    data = {"port": getattr(mosquitto, port), "transport": transport}
    if port != "ws_port":
        data["certificate"] = mosquitto.certificates.ca.read_text()
    mqtt_entry(mosquitto, **data).add_to_hass(hass)

    await assert_hears(listen(MqttSettings()), mosquitto)


@pytest.mark.parametrize("any_name", [True, False])
async def test_client_certificate_and_host_name_check(
    hass, serve, listen, issue_registry, tmp_path, any_name
):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    server = authority.issue_cert("broker.example")
    server.private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "server.pem")
    client = authority.issue_cert("home.example")
    listener = f"listener {port} {HOST}\nrequire_certificate true\ncafile {ca}"
    mosquitto = serve(Mosquitto, settings=[listener, f"certfile {pem}\nkeyfile {pem}"])
    mqtt_entry(
        mosquitto,
        port=port,
        certificate=ca.read_text(),
        client_cert=client.cert_chain_pems[0].bytes().decode(),
        client_key=client.private_key_pem.bytes().decode(),
        tls_insecure=any_name,
    ).add_to_hass(hass)

    listener = listen(MqttSettings())

    if any_name:
        await assert_hears(listener, mosquitto)
    else:
        issue = await async_wait_for(lambda: issue_registry.async_get_issue(*REFUSED))
        assert "TLS certificate" in issue.translation_placeholders["cause"]


async def test_own_tls_broker_must_be_trusted(
    serve, listen, issue_registry, monkeypatch
):
    mosquitto = serve(Mosquitto, tls=True)
    listener = listen(settings_for(mosquitto, port=mosquitto.tls_port, tls=True))
    issue = await async_wait_for(lambda: issue_registry.async_get_issue(*REFUSED))
    assert "not trusted" in issue.translation_placeholders["cause"]

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(mosquitto.certificates.ca))

    await assert_hears(listener, mosquitto)
    assert issue_registry.async_get_issue(*REFUSED) is None


async def test_falls_back_when_the_broker_is_older_than_mqtt_5(mosquitto, listen):
    async def old_broker(connect, reader, writer):
        if b"MQTT\x05" in connect:
            writer.write(b"\x20\x02\x00\x01")  # CONNACK: unacceptable version
        else:
            await relay(mosquitto, connect, reader, writer)

    async with front(old_broker) as settings:
        listener = listen(settings)
        await assert_hears(listener, mosquitto)
        await listener.broker.async_stop()


async def test_will_says_offline_when_the_line_is_cut(mosquitto, listen):
    lines = []

    async def line(connect, reader, writer):
        lines.append(writer)
        await relay(mosquitto, connect, reader, writer)

    status = mosquitto.subscribe("notify_tree/status")
    async with front(line) as settings:
        listener = await listen(settings).ready()
        lines[0].transport.abort()
        seen = [each.text for each in await status.async_wait(3)]
        await listener.broker.async_stop()

    assert seen == ["online", "offline", "online"]


async def test_port_that_does_not_speak_mqtt_is_named(socket_enabled, listen, caplog):
    async def web_server(_request, _reader, writer):
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n" + b"Bad request. " * 20)

    async with front(web_server) as settings:
        listener = listen(settings)
        await async_wait_for(lambda: "what it sent is not MQTT" in caplog.text)
        await listener.broker.async_stop()

    assert listener.changes == []


async def test_stopping_while_dialling_never_logs_in(mosquitto, listen):
    listener = listen(settings_for(mosquitto))
    await listener.broker.async_stop()

    second = await listen(settings_for(mosquitto)).ready()

    assert (listener.changes, second.changes) == ([], [(True, False)])


async def test_line_that_goes_dead_is_noticed(mosquitto, listen, monkeypatch):
    monkeypatch.setattr(connection, "KEEPALIVE", 1)
    monkeypatch.setattr(paho_loop, "KEEPALIVE_CHECK", 0.05)
    listener = await listen(settings_for(mosquitto)).ready()
    monkeypatch.setattr(connection, "KEEPALIVE", 30)  # For the next connection

    os.kill(mosquitto.pid, signal.SIGSTOP)
    await listener.gone()
    os.kill(mosquitto.pid, signal.SIGCONT)

    await listener.ready(2)
    await assert_hears(listener, mosquitto)
