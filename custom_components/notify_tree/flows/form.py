"""The base classes of the forms, which build an entry as YAML would have it.

The same readers then validate both YAML and forms.
"""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from homeassistant.config_entries import (
    SOURCE_RECONFIGURE,
    ConfigEntryState,
    ConfigSubentryFlow,
    SubentryFlowResult,
    UnknownSubEntry,
)
from homeassistant.data_entry_flow import AbortFlow
import probatio

from ..config.entries import Entries
from ..config.references import Names
from ..const import SUBENTRY_KEY, SUBENTRY_SECTIONS
from ..engine import Roster
from ..language import home_language
from ..phrases import say
from ..runtime import DATA_YAML, Runtime
from ..schema import values
from ..schema.mapping import under
from .entry_titles import NAMED
from .error_wording import Labels
from .inputs import Input, form_schema, gather, input_at, spread, submitted
from .pickers import Pickers


class FormError(Exception):
    """A form's input cannot be saved, for a reason that has its own translation key."""

    def __init__(self, error: str, *path: str, cause: str = "") -> None:
        """Take the error's translation key, and where in the entry it lies."""
        super().__init__(error)
        self.error = error
        self.path = path
        self.cause = cause


class EntryFlow(ConfigSubentryFlow):
    """Adds or edits one entry. Its key never changes, since other entries refer to it.

    A new entry is asked for page by page. An edit shows one page, and then any other
    page on which the change has made something invalid.
    """

    def __init__(self) -> None:
        """Start with nothing entered."""
        self.draft: dict[str, Any] = {}
        self._pages: Sequence[str] = ()
        self._remaining_pages: list[str] = []
        # The keys of the entry that the submitted pages have asked for.
        self._asked: set[str] = set()
        self._warned: set[str] = set()

    def inputs(self, page: str) -> Sequence[Input]:
        """Return what a page asks for."""
        raise NotImplementedError

    async def async_accept(self, raw: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """Return the title and the data to save, or raise Invalid or FormError."""
        raise NotImplementedError

    def shown(self) -> Mapping[str, Any]:
        """Return the entry as the pages show it."""
        return self.draft

    def taken(self, inputs: Sequence[Input], part: dict[str, Any]) -> dict[str, Any]:
        """Return what to save from a submitted page. A subclass undoes its `shown` here."""
        return part

    @property
    def runtime(self) -> Runtime:
        """Return the running integration, which knows the names in use."""
        entry = self._get_entry()
        if entry.state is not ConfigEntryState.LOADED:
            raise AbortFlow("not_loaded")
        runtime: Runtime = entry.runtime_data
        return runtime

    @property
    def roster(self) -> Roster:
        """Return the people and channels."""
        return self.runtime.coordinator.directory.roster

    @property
    def pickers(self) -> Pickers:
        """Return the inputs that pick from the home."""
        return Pickers(self.hass, self.runtime.coordinator.directory)

    @property
    def saved(self) -> Mapping[str, Any]:
        """Return the entry that is being edited, which is empty if it is new."""
        if self.source != SOURCE_RECONFIGURE:
            return {}
        try:
            return self._get_reconfigure_subentry().data
        except UnknownSubEntry as error:
            raise AbortFlow("deleted") from error

    def written(self, *sections: str) -> set[str]:
        """Return the keys in YAML and the UI, even the keys of invalid entries."""
        entries = Entries(self.hass.data.get(DATA_YAML), self._get_entry())
        return {each.key for each in entries.of(*sections)}

    def names(self) -> Names:
        """Return the names that an entry may refer to. Deleted ones are not accepted."""
        return self.runtime.coordinator.settings.names.as_of_now(self.roster)

    def free_key(self, name: Any, field: str = SUBENTRY_KEY) -> str:
        """Return the key of the entry that is being edited, or else an unused key."""
        if self.saved:
            return str(self.saved[SUBENTRY_KEY])
        with under(field):
            key = values.name(name)
        if key in self.written(SUBENTRY_SECTIONS[self._subentry_type]):
            raise FormError("name_taken", field)
        return key

    def warn(self, warning: FormError) -> None:
        """Raise a warning the first time only, so that submitting again saves anyway."""
        if warning.error not in self._warned:
            self._warned.add(warning.error)
            raise warning

    def begin(self, *pages: str) -> None:
        """Set the entry's pages, and start the draft from what is saved."""
        self._pages = pages
        self._remaining_pages = [] if self.saved else list(pages)
        self._asked = set()
        self.draft = deepcopy(dict(self.saved))

    def _merge_saved(self) -> None:
        """Merge in what another form has saved meanwhile, except for keys submitted here."""
        if saved := deepcopy(dict(self.saved)):
            others = {k: v for k, v in saved.items() if k not in self._asked}
            submitted_here = {k: v for k, v in self.draft.items() if k in self._asked}
            self.draft = others | submitted_here

    async def async_page(
        self, page: str, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Show a page or handle its submission. Save the entry once it is complete and valid."""
        self._merge_saved()
        if page in self._remaining_pages:
            self._remaining_pages.remove(page)
        if user_input is None:
            return self._show(page)
        inputs = self.inputs(page)
        entered = submitted(inputs, user_input)
        try:
            part = self.taken(inputs, gather(inputs, entered))
        except probatio.Invalid as error:
            return await self._async_show_error(page, error, entered)
        asked = {each.location[0] for each in inputs}
        self._asked |= asked
        self.draft = {k: v for k, v in self.draft.items() if k not in asked} | part
        try:
            title, data = await self.async_accept(deepcopy(self.draft))
        except (probatio.Invalid, FormError) as error:
            error_page = self._page_of(error.path) or page
            if error_page in self._remaining_pages:
                return await self.async_page(self._remaining_pages[0])
            return await self._async_show_error(
                error_page, error, entered if error_page == page else None
            )
        if self._remaining_pages:
            return await self.async_page(self._remaining_pages[0])
        if self.saved:
            subentry = self._get_reconfigure_subentry()
            if subentry.subentry_type not in NAMED:
                title = subentry.title  # It may have been renamed in its menu
            return self.async_update_and_abort(
                self._get_entry(), subentry, title=title, data=data
            )
        return self.async_create_entry(title=title, data=data)

    def _page_of(self, path: Sequence[Any]) -> str | None:
        return next((p for p in self._pages if input_at(self.inputs(p), path)), None)

    async def _async_show_error(
        self,
        page: str,
        error: probatio.Invalid | FormError,
        entered: Mapping[str, Any] | None,
    ) -> SubentryFlowResult:
        labels = await Labels.async_load(
            self.hass, self._subentry_type, page, self.inputs(page)
        )
        language = home_language(self.hass)
        label = labels.at(error.path)
        if isinstance(error, probatio.Invalid):
            cause = labels.describe(error, language)
            label = label or cause
            error = FormError("invalid", *map(str, error.path), cause=cause)
        # The dialog keeps its scroll position, so only its title is sure to be in view.
        flag = f" · ⚠ {label or language.translate(say('form.see_top'))}"
        return self._show(page, entered, error, flag)

    def _show(
        self,
        page: str,
        entered: Mapping[str, Any] | None = None,
        error: FormError | None = None,
        flag: str = "",
    ) -> SubentryFlowResult:
        inputs = self.inputs(page)
        if entered is None:
            defaults = {e.key: e.default for e in inputs if e.default is not None}
            entered = defaults | spread(inputs, self.shown())
        # An input inside a section cannot show an error, so the section does.
        invalid_input = input_at(inputs, error.path) if error else None
        where = (
            (invalid_input.section or invalid_input.key) if invalid_input else "base"
        )
        return self.async_show_form(
            step_id=page,
            data_schema=form_schema(inputs, entered, opened=where),
            errors={where: error.error} if error else None,
            description_placeholders={
                "cause": home_language(self.hass).translate(error.cause)
                if error
                else "",
                "flag": flag,
                "key": self.saved.get(SUBENTRY_KEY, ""),
            },
            last_step=not self._remaining_pages,
        )


class OnePageFlow(EntryFlow):
    """An entry that is added and edited on a single page."""

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Add an entry."""
        self.begin("user")
        return await self.async_page("user", user_input)

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Edit an entry."""
        self.begin("reconfigure")
        return await self.async_page("reconfigure", user_input)
