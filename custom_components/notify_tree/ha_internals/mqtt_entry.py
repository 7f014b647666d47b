"""Reads the broker's connection settings from the MQTT integration's config entry."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final

from homeassistant.core import HomeAssistant, callback

from .change_repairs import ReportingChange

REPAIR: Final = "changed_mqtt"
MQTT_DOMAIN: Final = "mqtt"
PLAIN_PORT: Final = 1883

_PUBLIC_AUTHORITIES: Final = "auto"
_PROTOCOLS: Final = {"3.1": 3, "3.1.1": 4, "5": 5}


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class SharedBroker:
    """The MQTT integration's connection, with that integration's defaults."""

    host: str
    port: int
    username: str | None
    password: str | None
    # The protocol level of the CONNECT packet: 3, 4 or 5.
    protocol: int
    uses_tls: bool
    # In PEM. With no authority, the public authorities are trusted.
    authority: str | None
    certificate: str | None
    key: str | None
    check_hostname: bool
    websocket_path: str | None
    websocket_headers: Mapping[str, str]


@callback
def async_is_readable(hass: HomeAssistant) -> bool:
    """Return whether the MQTT integration's entry, if there is one, names a broker."""
    return _entry_settings(hass) is None or async_shared_broker(hass) is not None


@callback
def async_shared_broker(hass: HomeAssistant) -> SharedBroker | None:
    """Return the MQTT integration's broker, if it has one."""
    if (entry := _entry_settings(hass)) is None:
        return None
    with ReportingChange(hass, REPAIR):
        authority = entry.get("certificate")
        websockets = entry.get("transport") == "websockets"
        return SharedBroker(
            host=entry["broker"],
            port=int(entry.get("port", PLAIN_PORT)),
            username=entry.get("username"),
            password=entry.get("password"),
            protocol=_PROTOCOLS[entry.get("protocol", "3.1.1")],
            uses_tls=authority is not None,
            authority=None if authority == _PUBLIC_AUTHORITIES else authority,
            certificate=entry.get("client_cert"),
            key=entry.get("client_key"),
            check_hostname=not entry.get("tls_insecure"),
            websocket_path=entry.get("ws_path", "/") if websockets else None,
            websocket_headers=entry.get("ws_headers", {}),
        )
    return None


def _entry_settings(hass: HomeAssistant) -> Mapping[str, Any] | None:
    entries = hass.config_entries.async_entries(
        MQTT_DOMAIN, include_ignore=False, include_disabled=False
    )
    return entries[0].data | entries[0].options if entries else None
