"""Makes Rename, in an entry's menu, change the name that messages use."""

from collections.abc import Mapping
from typing import Final

from homeassistant.config_entries import ConfigSubentry
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.template import is_template_string

from ..const import LOGGER, SUBENTRY_KEY
from ..engine import comparable_name
from ..runtime import NotifyTreeConfigEntry

# The kinds of entry that have a `name` beside their key.
NAMED: Final = ("alert", "contact", "person")


@callback
def async_follow_titles(entry: NotifyTreeConfigEntry) -> CALLBACK_TYPE:
    """Listen for renamed entries, and copy the new title into `name`, or undo an unusable one."""
    current = _snapshot(entry)

    async def on_update(hass: HomeAssistant, _entry: NotifyTreeConfigEntry) -> None:
        nonlocal current
        before, current = current, _snapshot(entry)
        for id_ in before.keys() & current.keys():
            (old_title, old_data), (title, data) = before[id_], current[id_]
            if title == old_title or data != old_data:
                continue
            subentry, name = entry.subentries[id_], title.strip()
            if _is_usable(entry, subentry, name):
                title, data = name, {**data, "name": name}
            else:
                LOGGER.warning(
                    "%s keeps its name: the new one is blank, a template or taken",
                    data[SUBENTRY_KEY],
                )
                title = old_title
            # Record it before updating, so that our own update is not taken for another
            # rename.
            current[id_] = (title, data)
            hass.config_entries.async_update_subentry(
                entry, subentry, title=title, data=data
            )

    return entry.add_update_listener(on_update)


def _snapshot(
    entry: NotifyTreeConfigEntry,
) -> dict[str, tuple[str, Mapping[str, object]]]:
    return {
        id_: (each.title, each.data)
        for id_, each in entry.subentries.items()
        if each.subentry_type in NAMED
    }


def _is_usable(
    entry: NotifyTreeConfigEntry, subentry: ConfigSubentry, name: str
) -> bool:
    if not name or is_template_string(name):
        return False
    if subentry.subentry_type == "alert":
        return True
    # Refuse a name that is in use, or this person would get the messages meant for that
    # person or audience.
    roster = entry.runtime_data.coordinator.directory.roster
    others = {each.key for each in roster.named(name)} - {subentry.data[SUBENTRY_KEY]}
    return not others and comparable_name(name) not in roster.audiences
