"""Describes a form's inputs, and converts between their values and an entry's YAML shape."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from typing import Any, Final, override

from homeassistant.data_entry_flow import section
from homeassistant.helpers.selector import Selector
import probatio

from ..phrases import say
from ..schema.field import Field
from ..schema.mapping import Key, under, without_blanks

# The section that holds the inputs which few people need.
MORE: Final = "more"


@dataclass(frozen=True, slots=True)
class Input:
    """One control of a form."""

    key: str
    selector: Selector[Any]
    _: KW_ONLY
    # The key of the entry that holds the value, and the key below that, if any.
    path: tuple[str, ...] = ()
    section: str | None = None
    required: bool = False
    default: Any = None
    # From the entry's value to the control's, and back. `store` may raise Invalid.
    show: Callable[[Any], Any] | None = None
    store: Callable[[Any], Any] | None = None
    # The key of an earlier input whose value this one is appended to. The two are
    # stored as one text, such as "mon 9:00".
    completes: str | None = None
    # The value that the setting has when this key is left out. If given, the input is
    # saved only when it differs and the rest of its setting is filled in.
    implied: Any = None

    @classmethod
    def of(cls, field: Field) -> Input:
        """Return the input of a field that has a selector."""
        assert field.selector is not None
        return cls(
            field.key, field.selector, required=field.required, default=field.default
        )

    @property
    def location(self) -> tuple[str, ...]:
        """Return where the value lies in the entry."""
        return self.path or (self.key,)


class _Unchecked(probatio.Schema):
    """A schema that describes a form to the frontend, but leaves validation to the YAML readers.

    A selector would refuse the "" of a cleared control, with an error that the frontend
    does not show inside a section.
    """

    @override
    def __call__(self, data: Any, *, context: Any = None) -> Any:
        return data


def filled(values: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out what was emptied, so that it goes back to its default."""
    return {k: value for k, value in values.items() if value not in (None, "", [], {})}


def submitted(inputs: Iterable[Input], user_input: Mapping[str, Any]) -> dict[str, Any]:
    """Return the submitted values in one flat mapping, without sections or blanks."""
    values = {}
    for each in inputs:
        holder = user_input.get(each.section) if each.section else user_input
        value = holder.get(each.key) if isinstance(holder, Mapping) else None
        if isinstance(value, list):  # A list of texts keeps a row that was emptied
            value = without_blanks(value)
        values[each.key] = value
    return filled(values)


def spread(inputs: Iterable[Input], entry: Mapping[str, Any]) -> dict[str, Any]:
    """Return the controls' values for an entry."""
    values = {}
    for each in inputs:
        value: Any = entry
        for key in each.location:
            value = value.get(key) if isinstance(value, Mapping) else None
        if value is None and entry.get(each.location[0]):
            value = each.implied
        values[each.key] = (
            each.show(value) if each.show and value is not None else value
        )
    return filled(values)


def gather(inputs: Iterable[Input], values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the part of an entry that the controls' values describe."""
    entry: dict[str, Any] = {}
    for each in inputs:
        value = deepcopy(values.get(each.key))
        if each.completes:
            with under(*each.location):
                value = _joined(each.completes, each.key, values)
        if each.implied and (value == each.implied or each.location[0] not in entry):
            continue
        if each.store and value is not None:
            with under(*each.location):
                value = each.store(value)
        if value is not None:
            *parents, key = each.location
            holder = entry.setdefault(parents[0], {}) if parents else entry
            holder[key] = value
    return entry


def _joined(first: str, second: str, values: Mapping[str, Any]) -> str | None:
    if (first in values) != (second in values):
        raise probatio.Invalid(say("form.both", first=Key(first), second=Key(second)))
    return f"{values[first]} {values[second]}" if first in values else None


def input_at(inputs: Sequence[Input], path: Sequence[Any]) -> Input | None:
    """Return the first input whose value lies at, above or below a path."""
    for each in inputs if path else ():
        if all(a == b for a, b in zip(each.location, path, strict=False)):
            return each
    return None


def form_schema(
    inputs: Iterable[Input], values: Mapping[str, Any], opened: str | None
) -> probatio.Schema:
    """Return a pre-filled form's schema. Sections come last, all collapsed except `opened`."""
    groups: dict[str | None, dict[Any, Any]] = {None: {}}
    for each in inputs:
        suggestion = (
            {"suggested_value": values[each.key]} if each.key in values else None
        )
        marker = probatio.Required if each.required else probatio.Optional
        group = groups.setdefault(each.section, {})
        group[marker(each.key, description=suggestion)] = each.selector
    return _Unchecked(
        groups.pop(None)
        | {
            probatio.Optional(name): section(
                probatio.Schema(group), {"collapsed": name != opened}
            )
            for name, group in groups.items()
        }
    )
