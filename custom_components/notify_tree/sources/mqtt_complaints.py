"""Tells the admins of MQTT messages that could not be read, without a flood."""

from contextlib import suppress
from typing import Final

from homeassistant.core import callback

from ..channels.text import cut
from ..coordinator import Coordinator
from ..engine import CONFIGURATION_TYPE, DAY, HOUR, FixedAudience, Refusal, Request
from ..phrases import say
from ..storage.store import Shelf

_MOST_AN_HOUR: Final = 3
_LONGEST_TOPIC: Final = 120


@callback
def async_complain(
    coordinator: Coordinator, topic: str, cause: str, *, refused: bool
) -> None:
    """Tell of a topic once a day, and of only a few topics in an hour."""
    form, now = "refused" if refused else "mended", coordinator.clock.now()
    topic = cut(topic, _LONGEST_TOPIC)
    ages = {
        key: now - at
        for key, at in coordinator.store.shelf(Shelf.MQTT_COMPLAINTS).items()
    }
    recent = {key: age for key, age in ages.items() if age < DAY}
    subject = f"{form}:{topic}"
    if subject in recent or sum(age < HOUR for age in recent.values()) >= _MOST_AN_HOUR:
        return
    for key in ages.keys() - recent.keys():
        coordinator.store.put(Shelf.MQTT_COMPLAINTS, key, None)
    coordinator.store.put(Shelf.MQTT_COMPLAINTS, subject, now)
    with suppress(Refusal):
        coordinator.async_raise(
            Request(
                type=CONFIGURATION_TYPE,
                title=say("mqtt.title", form=form),
                message=say("mqtt.complaint", topic=topic, cause=cause),
                to=(FixedAudience.ADMINS,),
            )
        )
