"""A form that is built from the fields of YAML, and checked by the same code."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, ClassVar, Final

from homeassistant.config_entries import (
    SOURCE_RECONFIGURE,
    ConfigEntryState,
    ConfigSubentryFlow,
    SubentryFlowResult,
)
from homeassistant.data_entry_flow import AbortFlow, section
from homeassistant.helpers.selector import (
    SelectOptionDict,
    SelectSelector,
    SelectSelectorConfig,
)
import probatio

from ..config.entries import SUBENTRY_KEY, Entries
from ..config.names import Names
from ..engine import HOME
from ..home.places import Places
from ..runtime import DATA_YAML, Runtime
from ..schema.field import Field
from ..schema.mapping import describe_invalid

# The section that holds the fields which few people need.
MORE: Final = "more"
# A device or an entity can be typed in.
_OFFERED_KINDS: Final = ("floor", "area", "label", "site")


class FormError(Exception):
    """What was entered cannot be saved, for a reason that has its own words."""

    def __init__(self, error: str, field: str = "base", cause: str = "") -> None:
        """Take the error's translation key, and the field that shows it."""
        super().__init__(error)
        self.error = error
        self.field = field
        self.cause = cause


class EntryFlow(ConfigSubentryFlow):
    """Adds or edits one entry. Its key never changes, since others name it by that."""

    folded: ClassVar[Collection[str]]

    def fields(self) -> Sequence[Field]:
        """Return what the form asks for."""
        raise NotImplementedError

    async def async_accept(self, raw: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """Return the title and the data to save, or raise Invalid or FormError."""
        raise NotImplementedError

    @property
    def runtime(self) -> Runtime:
        """Return the running integration, which knows the names in use."""
        entry = self._get_entry()
        if entry.state is not ConfigEntryState.LOADED:
            raise AbortFlow("not_loaded")
        runtime: Runtime = entry.runtime_data
        return runtime

    @property
    def saved(self) -> Mapping[str, Any]:
        """Return the entry that is being edited, or nothing for a new one."""
        if self.source == SOURCE_RECONFIGURE:
            return self._get_reconfigure_subentry().data
        return {}

    def written(self, *sections: str) -> set[str]:
        """Return the keys in YAML and the UI, those of invalid entries too."""
        entries = Entries(self.hass.data.get(DATA_YAML), self._get_entry())
        return {each.key for each in entries.of(*sections)}

    def names(self) -> Names:
        """Return the channels and people that an entry may name."""
        roster = self.runtime.coordinator.directory.roster
        return Names(
            people={key: key for key in roster.people},
            channels=sorted({*roster.channels, *self.written("channels")}),
            templates=(),
        )

    def _offering(self, field: Field) -> Field:
        """Return a field that offers what it may name, if it names something."""
        directory = self.runtime.coordinator.directory
        match field.key:
            case "at":
                # Not the target picker, which hides the areas that have no entities.
                return _choosing(field, _places(directory.tree), multiple=True)
            case "via" | "fallback":
                channels = {name: name for name in self.names().channels}
                return _choosing(field, channels, multiple=field.key == "via")
            case "person" if self.handler[1] == "channel":
                people = directory.roster.people.values()
                return _choosing(field, {each.key: each.name for each in people})
        return field

    async def async_form(
        self, step_id: str, user_input: dict[str, Any] | None
    ) -> SubentryFlowResult:
        """Show the form, and save it once it is valid."""
        if user_input is None:
            return self._show(step_id, self.saved or None)
        entered = _filled({**user_input, **user_input.get(MORE, {}), MORE: None})
        try:
            title, data = await self.async_accept(deepcopy(entered))
        except probatio.Invalid as invalid:
            return self._show(step_id, entered, self._worded(invalid))
        except FormError as error:
            return self._show(step_id, entered, error)
        if self.saved:
            subentry = self._get_reconfigure_subentry()
            return self.async_update_and_abort(
                self._get_entry(), subentry, title=title, data=data
            )
        return self.async_create_entry(title=title, data=data)

    def _worded(self, invalid: probatio.Invalid) -> FormError:
        # A field inside a section cannot show an error of its own.
        visible = [each.key for each in self.fields() if each.key not in self.folded]
        if len(invalid.path) == 1 and invalid.path[0] in visible:
            cause = invalid.error_message
            return FormError(
                "invalid", str(invalid.path[0]), cause[0].upper() + cause[1:]
            )
        return FormError("invalid", cause=describe_invalid(invalid))

    def _show(
        self,
        step_id: str,
        values: Mapping[str, Any] | None,
        error: FormError | None = None,
    ) -> SubentryFlowResult:
        fields = [self._offering(each) for each in self.fields()]
        if values is None:
            values = {
                each.key: each.default for each in fields if each.default is not None
            }
        schema = _schema(each for each in fields if each.key not in self.folded)
        folded = _schema(each for each in fields if each.key in self.folded)
        schema[probatio.Optional(MORE)] = section(
            probatio.Schema(folded), {"collapsed": True}
        )
        return self.async_show_form(
            step_id=step_id,
            data_schema=self.add_suggested_values_to_schema(
                probatio.Schema(schema), {**values, MORE: values}
            ),
            errors={error.field: error.error} if error else None,
            description_placeholders={
                "cause": error.cause if error else "",
                "key": self.saved.get(SUBENTRY_KEY, ""),
            },
            last_step=True,
        )


def _choosing(
    field: Field, choices: Mapping[str, str], *, multiple: bool = False
) -> Field:
    """Return a field that offers names. One that has gone stays in view, to be mended."""
    options = [
        SelectOptionDict(value=key, label=label) for key, label in choices.items()
    ]
    config = SelectSelectorConfig(options=options, multiple=multiple, custom_value=True)
    return replace(field, selector=SelectSelector(config), default=None)


def _places(tree: Places) -> dict[str, str]:
    return {HOME: "The whole home"} | {
        node: f"{tree.name(node)} ({kind})"
        for kind in _OFFERED_KINDS
        for node in sorted(tree.nodes(kind), key=tree.name)
    }


def _schema(fields: Iterable[Field]) -> dict[Any, Any]:
    return {
        (probatio.Required if each.required else probatio.Optional)(
            each.key
        ): each.selector
        for each in fields
    }


def _filled(values: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out what was emptied, so that it goes back to its default."""
    return {k: value for k, value in values.items() if value not in (None, "", [], {})}
