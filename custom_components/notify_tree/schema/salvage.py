"""Saves what is usable of a notification that has invalid fields."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final, NamedTuple

import probatio

from ..engine import Actor, Priority, Request
from ..phrases import say
from .mapping import lower_keys, nearest_word, respelled
from .request import FIELDS, TOO_LARGE, parse_request

# In characters. A few texts of this length leave room for the other fields.
_LONGEST_TEXT: Final = 8000
# A link or a name is of no use once it is cut.
_MAY_BE_CUT: Final = frozenset({"title", "message", "payload", "data"})
NO_TEXT: Final = say("alarm.no_text")


class Salvaged(NamedTuple):
    """A request, the fields that it was made of, and the error of each invalid field."""

    request: Request
    fields: dict[str, Any]
    errors: dict[str, probatio.Invalid]


def salvage(
    fields: Mapping[str, Any],
    raised_by: Actor | None,
    defaults: Mapping[str, Any] | None = None,
) -> Salvaged:
    """Cut the fields that are too large, and put the default in place of other invalid ones.

    If no text is left, the message is `NO_TEXT`.
    """
    defaults = defaults or {}
    kept, errors = {**defaults, **fields}, dict[str, probatio.Invalid]()
    while True:
        try:
            request = parse_request(kept, raised_by)
            break
        except probatio.Invalid as error:
            key = str(error.path[0]) if error.path else ""
            is_first_error = errors.setdefault(key, error) is error
            if key in kept:
                value = kept.pop(key)
                if (
                    is_first_error
                    and key in _MAY_BE_CUT
                    and error.error_message == TOO_LARGE
                ):
                    kept[key] = with_text_cut(value)
                elif is_first_error and key in defaults:
                    kept[key] = defaults[key]
            elif key == "message":
                kept[key] = NO_TEXT
            else:
                raise next(iter(errors.values())) from None
    if kept.get("message") is NO_TEXT:
        # Validation has made plain text of the phrase, which could not be translated.
        request = replace(request, message=NO_TEXT)
    return Salvaged(request, kept, errors)


def with_text_cut(value: Any) -> Any:
    """Return a value with every long text in it cut, so that rules can still read the rest."""
    if isinstance(value, Mapping):
        return {key: with_text_cut(each) for key, each in value.items()}
    if isinstance(value, list):
        return [with_text_cut(each) for each in value]
    is_long = isinstance(value, str) and len(value) > _LONGEST_TEXT
    return value[:_LONGEST_TEXT] + "…" if is_long else value


def as_meant(written: Mapping[str, Any]) -> dict[str, Any]:
    """Return a call's known fields, with a plain misspelling of a key or `critical` corrected."""
    fields = respelled(lower_keys(written), FIELDS)
    priority = str(fields.get("priority")).strip().casefold()
    # The first letter keeps out "uncritical" and "not critical".
    if priority.startswith("c"):
        fields["priority"] = nearest_word(priority, [Priority.CRITICAL.word])
    return {key: value for key, value in fields.items() if key in FIELDS}
