"""Settings fields and validators that several channels share."""

from collections.abc import Mapping
from typing import Any, Final

from homeassistant.helpers.selector import (
    TextSelector,
    TextSelectorConfig,
    TextSelectorType,
)
import probatio

from ..phrases import say
from ..schema import values
from ..schema.field import Field
from ..schema.mapping import Key

TEXT: Final = TextSelector()
PASSWORD: Final = TextSelector(TextSelectorConfig(type=TextSelectorType.PASSWORD))
PHONE: Final = TextSelector(TextSelectorConfig(type=TextSelectorType.TEL))
URL: Final = TextSelector(TextSelectorConfig(type=TextSelectorType.URL))

LOGIN: Final = (
    Field("username", values.text, TEXT),
    Field("password", values.secret, PASSWORD),
)


def server(default: str) -> Field:
    """Return the field for a provider's base URL."""
    return Field("url", _base_url, URL, default=default)


def _base_url(value: Any) -> str:
    return values.http_url(value).rstrip("/")


def token(value: Any) -> str:
    """Validate a secret that goes into a header, forgiving space around it."""
    word = values.secret(value).strip()
    if not (word and word.isascii() and word.isprintable()) or " " in word:
        raise probatio.Invalid(say("invalid.token"))
    return word


def check_login(options: Mapping[str, Any]) -> None:
    """Refuse a username without a password, or a password without a username."""
    for given, missing in (("username", "password"), ("password", "username")):
        if options[given] and not options[missing]:
            raise probatio.Invalid(
                say("invalid.needed_with", key=Key(given)), path=[missing]
            )
