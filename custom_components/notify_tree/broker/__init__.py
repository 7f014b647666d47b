"""Our own MQTT client. Home Assistant's misses messages published while it is down."""

from .client import Broker
from .subscription import Received

__all__ = ["Broker", "Received"]
