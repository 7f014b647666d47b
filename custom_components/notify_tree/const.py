"""Names shared across Notify Tree."""

import logging
from typing import Final

DOMAIN: Final = "notify_tree"
NAME: Final = "Notify Tree"
LOGGER: Final = logging.getLogger(__package__)

EVENT: Final = "notify_tree_event"
PANEL_PATH: Final = "notify-tree"
PERSON_DOMAIN: Final = "person"

SUBENTRY_KEY: Final = "key"
# The YAML section that each type of subentry corresponds to.
SUBENTRY_SECTIONS: Final = {
    "channel": "channels",
    "person": "people",
    "contact": "contacts",
    "audience": "audiences",
    "rule": "rules",
    "template": "templates",
    "alert": "alerts",
}
