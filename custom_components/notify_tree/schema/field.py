"""One definition of a setting, for both YAML and the forms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from homeassistant.helpers.selector import Selector


@dataclass(frozen=True, slots=True)
class Field:
    """A key, how its value is checked, and how a form asks for it."""

    key: str
    validator: Callable[[Any], Any]
    # With no selector, the form builds the input itself, such as a list of the home's
    # people.
    selector: Selector[Any] | None = None
    required: bool = False
    # As a user would write it. With no default, a key that is left out reads as None.
    default: Any = None
