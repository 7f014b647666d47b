"""Validates mappings with fixed keys, with errors that say what is wrong and where."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
import re
from typing import Any, Final

from homeassistant.exceptions import HomeAssistantError
import probatio

from ..phrases import joined, say
from .field import Field

type Validator = Callable[[Any], Any]

_LONGEST_QUOTE: Final = 40
_MOST_LISTED: Final = 12
# How alike two words must be for one to be a typo, such as `too` for `to`.
_TYPO: Final = 0.75
_KEY_END: Final = re.compile(r"[:=\s]")
_BROKEN_TEMPLATE: Final = re.compile(r"(?s)invalid template \((?:\w+: )?(.*)\)")


class Key(str):
    """A key that an error names. A form shows the label of its input instead."""

    __slots__ = ()


def unknown(what: str, written: str, allowed: Collection[str]) -> probatio.Invalid:
    """Return the error for an unknown word, suggesting the closest known one."""
    problem, written = say(f"unknown.{what}"), written[:_LONGEST_QUOTE]
    # Errors end up in logs and Repairs, so never quote an e-mail address or a phone
    # number.
    if not _is_address(written):
        problem = say("unknown.quoted", problem=problem, written=written)
    if close := get_close_matches(written.casefold(), allowed, n=1):
        problem = say("unknown.close", problem=problem, close=close[0])
    elif 0 < len(allowed) <= _MOST_LISTED:
        problem = say("unknown.choices", problem=problem, known=", ".join(allowed))
    return probatio.Invalid(problem)


def unknown_key(written: str, allowed: Collection[str]) -> probatio.Invalid:
    """Return the error for an unknown key.

    Only its first word is quoted, because after a typo such as `password:abc`, the key
    includes a secret.
    """
    key = _KEY_END.split(written, maxsplit=1)[0]
    if key in allowed:
        return probatio.Invalid(say("invalid.no_colon"), [key])
    return unknown("key", key, allowed)


def _is_address(written: str) -> bool:
    return "@" in written or sum(map(str.isdigit, written)) > 6


@contextmanager
def under(*path: str | int) -> Iterator[None]:
    """Prepend `path` to the path of any validation error raised in the block."""
    try:
        yield
    except probatio.Invalid as error:
        error.prepend(list(path))
        raise


@contextmanager
def cores_errors_as_invalid() -> Iterator[None]:
    """Turn the errors of Home Assistant's own validators into plainly worded Invalid errors."""
    try:
        yield
    except probatio.Invalid as error:
        first = (
            error.errors[0] if isinstance(error, probatio.MultipleInvalid) else error
        )
        if isinstance(first, probatio.RequiredFieldInvalid):
            raise probatio.Invalid(say("invalid.needed"), first.path) from error
        if broken := _BROKEN_TEMPLATE.fullmatch(first.error_message):
            problem = say("invalid.template", cause=broken[1])
            raise probatio.Invalid(problem, first.path) from error
        raise
    except HomeAssistantError as error:
        raise probatio.Invalid(str(error)) from error
    except TypeError as error:
        raise probatio.Invalid(say("invalid.wrong_kind")) from error


def without_blanks(value: Any) -> list[Any]:
    """Return one value or several as a list, less the rows that an editor left blank."""
    rows = value if isinstance(value, list | tuple | set) else [value]
    return [
        row
        for row in rows
        if (row.strip() if isinstance(row, str) else row is not None)
    ]


def lower_keys(raw: Any) -> dict[str, Any]:
    """Return a mapping's items under keys in lower case. None counts as an empty mapping."""
    if raw is None:
        return {}
    if not isinstance(raw, Mapping):
        raise probatio.Invalid(say("invalid.mapping"))
    items: dict[str, Any] = {}
    for written, value in raw.items():
        if (key := str(written).strip().casefold()) in items:
            raise probatio.Invalid(say("invalid.twice"), path=[key[:_LONGEST_QUOTE]])
        items[key] = value
    return items


def read(
    raw: Any, validators: Mapping[str, Validator], required: Iterable[str] = ()
) -> dict[str, Any]:
    """Validate a mapping. A key with no value counts as left out."""
    values = {}
    for key, value in lower_keys(raw).items():
        if (validator := validators.get(key)) is None:
            raise unknown_key(key, validators)
        if value is not None:
            try:
                values[key] = validator(value)
            except probatio.Invalid as error:
                error.prepend([key])
                raise
    for key in required:
        if key not in values:
            raise probatio.Invalid(say("invalid.needed"), path=[key])
    return values


def respelled(written: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Return a mapping with each misspelt key corrected, for saving an invalid entry."""
    missing = [each for each in known if each not in written]
    return {
        key if key in known else nearest_word(key, missing): value
        for key, value in written.items()
    }


def nearest_word(written: str, known: Collection[str]) -> str:
    """Return the known word of which another is a plain misspelling, or else that word."""
    return next(iter(get_close_matches(written.casefold(), known, 1, _TYPO)), written)


def refuse_blank_to(raw: Any) -> None:
    """Refuse a `to` with nothing after it. Counting it as left out would tell everybody."""
    if lower_keys(raw).get("to", "") is None:
        raise probatio.Invalid(say("invalid.nobody"), ["to"])


def read_fields(raw: Any, fields: Collection[Field]) -> dict[str, Any]:
    """Return every field's value or default. A blank, as a form leaves it, counts as unset."""
    given = {
        key: None if value in ("", {}) else value
        for key, value in lower_keys(raw).items()
    }
    values = read(
        given,
        {field.key: field.validator for field in fields},
        [field.key for field in fields if field.required],
    )
    for field in fields:
        if field.key not in values:
            default = field.default
            values[field.key] = None if default is None else field.validator(default)
    return values


def invalid_path(error: probatio.Invalid) -> str:
    """Return where an error lies, such as `rules.leak.escalate.2.after`."""
    parts = (str(part + 1 if isinstance(part, int) else part) for part in error.path)
    hidden = say("invalid.hidden_address")
    return joined(".", (hidden if _is_address(p) else p or "''" for p in parts))


def describe_invalid(error: probatio.Invalid) -> str:
    """Return an error as its key and its cause."""
    return joined(": ", (invalid_path(error), error.error_message))
