"""MQTT errors, classified as temporary or permanent.

They contain no address or secret.
"""

import os
import socket
import ssl
from typing import Final

from paho.mqtt.client import WebsocketConnectionError
from paho.mqtt.reasoncodes import ReasonCode

from ..phrases import say

# The reason codes for errors that may go away without a change of settings.
TEMPORARY: Final = frozenset(
    {
        "Connection rate exceeded",
        "Implementation specific error",
        "Packet identifier in use",
        "Quota exceeded",
        "Server busy",
        "Server unavailable",
        "Unspecified error",
    }
)


class BrokerError(Exception):
    """The broker cannot be reached, or is busy."""


class RefusedError(BrokerError):
    """Trying again will not help until a setting changes, here or at the broker."""


class OldProtocolError(RefusedError):
    """The broker does not speak this version of MQTT."""


def _reported(reason: str) -> str:
    """Wrap an MQTT or OS error text in a phrase. The common ones have translations."""
    reason = reason.lower()
    return say("broker.reason", form=reason.replace(" ", "_"), reason=reason)


def error_from_reason(reason: ReasonCode) -> BrokerError:
    """Classify a failure that the broker reported."""
    name = str(reason)
    if name == "Unsupported protocol version":
        return OldProtocolError(_reported(name))
    return (BrokerError if name in TEMPORARY else RefusedError)(_reported(name))


def error_from_socket(error: OSError | ValueError) -> BrokerError:
    """Classify a failure to open the socket."""
    match error:
        case ssl.SSLCertVerificationError():
            return RefusedError(say("broker.certificate"))
        case ssl.SSLError():
            return BrokerError(say("broker.tls"))
        case WebsocketConnectionError():
            return BrokerError(say("broker.websocket"))
        case socket.gaierror():
            return BrokerError(say("broker.unknown_host"))
        case OSError(errno=int(number)):
            return BrokerError(_reported(os.strerror(number)))
        case OSError():
            return BrokerError(say("broker.no_answer"))
    return RefusedError(say("broker.bad_host"))
