"""Collects the configuration's entries from YAML and the UI, and the problems found in them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Final

from homeassistant.config_entries import ConfigEntry
import probatio

from ..const import SUBENTRY_KEY, SUBENTRY_SECTIONS
from ..phrases import say
from ..schema import values
from ..schema.mapping import invalid_path, lower_keys, unknown_key
from .settings import ConfigProblem
from .yaml_section import UnreadSection

_SECTIONS: Final = tuple(SUBENTRY_SECTIONS.values())
_OPTIONS: Final = (
    "mqtt",
    "cluster",
    "adopt_phones",
    "discover_people",
    "allow_http_links",
    "heartbeat",
    "safety_report",
    "keep_days",
    "displays",
)


# This limits who hears, so a mistake in it counts as an unreadable section.
DISCOVER_PEOPLE: Final = "discover_people"


@dataclass(frozen=True, slots=True)
class Entry:
    """One named entry, as it was written."""

    section: str
    key: str
    raw: Any
    subentry_id: str | None = None


class Entries:
    """The named entries of the configuration.

    Each is validated separately, so that one typo does not stop all notifications.
    """

    def __init__(self, yaml: object, config_entry: ConfigEntry) -> None:
        """Split the configuration into entries. If a key is in both YAML and the UI, YAML wins."""
        self.problems: list[ConfigProblem] = []
        self.options: Mapping[str, Any] = {}
        self._entries: dict[tuple[str, str], Entry] = {}
        with self.checking("notify_tree"):
            if isinstance(yaml, UnreadSection):
                raise probatio.Invalid(yaml.cause)
            self.options = lower_keys(yaml)
        # Whether a whole section is unreadable, so that we cannot know which entries it
        # has.
        self.is_partial = bool(self.problems)
        for section, written in self.options.items():
            if section in _SECTIONS:
                self.is_partial |= not isinstance(written or {}, Mapping)
            elif section not in _OPTIONS:
                # Even a loose likeness counts, since guessing wrong only tells fewer people.
                self.is_partial |= isinstance(written, Mapping | list) or bool(
                    get_close_matches(section, [DISCOVER_PEOPLE])
                )
            with self.checking(section):
                if section in _SECTIONS:
                    self._add_section(section, written)
                elif section not in _OPTIONS:
                    raise unknown_key(section, (*_SECTIONS, *_OPTIONS))
        self.yaml_options = {k: v for k, v in self.options.items() if v is not None}
        self.options = {**config_entry.options, **self.yaml_options}
        for subentry in config_entry.subentries.values():
            raw: Any = dict(subentry.data)
            section = SUBENTRY_SECTIONS[subentry.subentry_type]
            key = raw.pop(SUBENTRY_KEY)
            if section == "audiences":  # In YAML an audience is a bare list
                raw = raw["to"]
            self._add(Entry(section, key, raw, subentry.subentry_id))

    def of(self, *sections: str) -> list[Entry]:
        """Return the entries of some sections, in the order of their writing."""
        return [each for each in self._entries.values() if each.section in sections]

    @contextmanager
    def checking(self, *path: str) -> Iterator[None]:
        """Record a validation error raised in the block as a problem at `path`, and carry on."""
        try:
            yield
        except probatio.Invalid as error:
            error.prepend(list(path))
            self.problems.append(
                ConfigProblem(invalid_path(error), error.error_message)
            )

    def _add_section(self, section: str, written: Any) -> None:
        if written is not None and not isinstance(written, Mapping):
            raise probatio.Invalid(say("invalid.section"))
        for key, raw in (written or {}).items():
            # A slip of indentation has put one section inside another.
            self.is_partial |= (
                key in _SECTIONS and isinstance(raw, Mapping) and key != section
            )
            with self.checking(section, str(key)):
                self._add(Entry(section, values.name(key), raw))

    def _add(self, entry: Entry) -> None:
        # People and contacts share one namespace, since `to` can name either.
        kind = "people" if entry.section == "contacts" else entry.section
        first = self._entries.setdefault((kind, entry.key), entry)
        if first is not entry:
            self.problems.append(
                ConfigProblem(
                    f"{entry.section}.{entry.key}",
                    say("invalid.name_used", section=first.section),
                    clash=entry.subentry_id is not None,
                )
            )
