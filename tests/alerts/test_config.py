"""An alert that cannot work is refused, with the cause."""

from homeassistant.util.yaml import parse_yaml
import probatio
import pytest

from custom_components.notify_tree.config.alerts import async_read_alert
from custom_components.notify_tree.config.references import Names
from custom_components.notify_tree.schema.mapping import describe_invalid

NAMES = Names(
    people={"alice": "alice"},
    channels=["push"],
    templates=[],
    audiences=["adults"],
    alerts=["bridge"],
)
REFUSED = {
    "priority: high": "says nothing to watch",
    "at: []": "at: is an empty list",
    "entity_id: []": "entity_id: is an empty list",
    "entity_id: back door": "must be an entity id",
    "entity_id: a.b, device_class: door": "device_class: cannot be used with entity_id",
    "domain: a.b": "must be one word",
    "device_clas: door": "did you mean 'device_class'?",
    "domain: a, state: 'on', below: 1": "state: cannot be used with below",
    "domain: a, template: '{{ 1 }}', above: 1": "above: cannot be used with template",
    "domain: a, template: state == 'on'": "template: never changes",
    "domain: a, template: '{{ 1 '": "template: invalid template",
    "domain: a, above: 8, below: 2": "no value is both above 8 and below 2",
    "domain: a, below: 15, clear_above: 10": "clear_above: must be at least 15",
    "domain: a, above: 30, clear_below: 31": "clear_below: must be at most 30",
    "domain: a, above: 30, clear_above: 31": "clear_above: goes with below",
    "domain: a, clear_below: 3": "clear_below: goes with above",
    "domain: a, below: low": "below: must be a number",
    "entity_id: cover.garage": "cover entities are never on or off; write state: open",
    "domain: lock, state: off": "write state: unlocked",
    "domain: a, for: 10": "for: a bare number",
    "domain: a, repeat: [5m, 0s]": "repeat.2: must be at least one second",
    "domain: a, to: alise": "did you mean 'alice'?",
    "domain: a, via: psuh": "did you mean 'push'?",
    "domain: a, condition: {condition: state}": "condition",
    "preset: leek": "did you mean 'leak'?",
    "preset: freezer": "entity_id: is needed",
    "preset: freezer, entity_id: a.b, unit: F": "unit: goes with above or below",
    "preset: leak, until: acknowledged, ack: false": "ack: cannot be false",
    "preset: leak, until: answered": "use one of: cleared, acknowledged",
    "preset: leak, name: '{{ area }}'": "name: cannot be a template",
    "preset: leak, to: adlts": "did you mean 'adults'?",
    "preset: leak, escalate: {to: alice}": "escalate.after: is needed",
    "preset: leak, group: {by: room}": "group.by: unknown value",
    "preset: leak, suppressed_by: brigde": "did you mean 'bridge'?",
    "preset: leak, data: {a: {b: '{{ 1 '}}": "data.a.b: invalid template",
    "preset: leak, image: door": "image: must be a URL",
    "preset: leak, answers: [a, b, c, d]": "answers: is over the limit",
    "preset: leak, answers: [{title: a, action: a.b}]": "actions under sequence",
    "preset: leak, answers: [a, {title: b, sequence: {x: 1}}]": "answers.2.sequence",
    "preset: battery, digest: {min_items: 2}": "digest: needs exactly one of",
    "preset: battery, clear_above: 10": "clear_above: must be at least 15",
    "domain: a, above: 30 °C": "a unit goes in unit",
    "domain: a, silent_for: 1h, above: 3": "above: cannot be used with silent_for",
}
FOREIGN = {
    "notifiers": "write to",
    "skip_first": "write for",
    "can_acknowledge": "write ack",
    "supersedes": "write suppressed_by",
    "ack_required": "write until: acknowledged",
    "delay_on_secs": "write for",
    "reminder_frequency_mins": "write repeat",
    "threshold": "write above or below",
}


async def test_refusals_name_the_key_and_the_cause(hass):
    for keys, cause in REFUSED.items():
        with pytest.raises(probatio.Invalid) as refusal:
            await async_read_alert(hass, "test", parse_yaml(f"{{{keys}}}"), NAMES)
        assert cause in describe_invalid(refusal.value), keys


async def test_keys_of_core_alert_and_alert2_are_refused_naming_ours(hass):
    for key, cure in FOREIGN.items():
        # The key comes first in the error, though the bare number is wrong too.
        with pytest.raises(probatio.Invalid) as refusal:
            await async_read_alert(hass, "test", {"repeat": 30, key: None}, NAMES)
        cause = describe_invalid(refusal.value)
        assert cause.startswith(f"{key}: is a key of")
        assert cure in cause
