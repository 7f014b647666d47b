"""Which broker to use, and how to log in to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
import ssl
from tempfile import TemporaryDirectory
from typing import Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.util.ssl import create_client_context
from paho.mqtt.enums import MQTTProtocolVersion

from ..config.settings import MqttSettings
from ..ha_internals.mqtt_entry import PLAIN_PORT, SharedBroker, async_shared_broker

TLS_PORT: Final = 8883


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Tls:
    """TLS settings: the certificate authority and our client certificate, in PEM."""

    # None trusts the public certificate authorities.
    authority: str | None = None
    certificate: str | None = None
    key: str | None = None
    check_hostname: bool = True

    def create_context(self) -> ssl.SSLContext:
        """Load the certificates. This blocks."""
        if self.authority is None:
            context = create_client_context()
        else:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.load_verify_locations(cadata=self.authority)
        context.check_hostname = self.check_hostname
        if self.certificate:
            # The ssl module reads a client's certificate only from a file.
            with TemporaryDirectory() as folder:
                chain = Path(folder, "client.pem")
                chain.write_text(f"{self.certificate}\n{self.key or ''}", "utf-8")
                context.load_cert_chain(chain)
        return context


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Endpoint:
    """The broker's address, login and transport."""

    host: str
    port: int
    username: str | None = None
    password: str | None = None
    protocol: MQTTProtocolVersion = MQTTProtocolVersion.MQTTv5
    tls: Tls | None = None
    # None for plain TCP.
    websocket_path: str | None = None
    websocket_headers: Mapping[str, str] = field(default_factory=dict)


@callback
def async_find_endpoint(hass: HomeAssistant, settings: MqttSettings) -> Endpoint | None:
    """Return the broker that is configured, or else the MQTT integration's."""
    if settings.host is not None:
        return Endpoint(
            host=settings.host,
            port=settings.port or (TLS_PORT if settings.tls else PLAIN_PORT),
            username=settings.username,
            password=settings.password,
            tls=Tls() if settings.tls else None,
        )
    if (shared := async_shared_broker(hass)) is None:
        return None
    return _overridden(_endpoint_of(shared), settings)


def _endpoint_of(shared: SharedBroker) -> Endpoint:
    tls = Tls(
        authority=shared.authority,
        certificate=shared.certificate,
        key=shared.key,
        check_hostname=shared.check_hostname,
    )
    return Endpoint(
        host=shared.host,
        port=shared.port,
        username=shared.username,
        password=shared.password,
        protocol=MQTTProtocolVersion(shared.protocol),
        tls=tls if shared.uses_tls else None,
        websocket_path=shared.websocket_path,
        websocket_headers=shared.websocket_headers,
    )


def _overridden(endpoint: Endpoint, settings: MqttSettings) -> Endpoint:
    """Apply our own login, port and TLS settings on top of the MQTT integration's."""
    if settings.username is not None:
        endpoint = replace(
            endpoint, username=settings.username, password=settings.password
        )
    return replace(
        endpoint,
        port=settings.port or endpoint.port,
        tls=endpoint.tls or (Tls() if settings.tls else None),
    )
