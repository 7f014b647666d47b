"""The form of an alert: a menu of presets, and then the pages what, when, who and then."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partialmethod
from typing import Any, Final, override

from homeassistant.config_entries import SubentryFlowResult
from homeassistant.helpers.selector import selector
from homeassistant.util import slugify
import probatio

from ..config.alert_criteria import CRITERION_KEYS
from ..config.alerts import AlertSettings, async_read_alert
from ..config.presets import PRESETS, Preset
from ..config.settings import ConfigProblem
from ..config.suppression_cycles import break_cycles
from ..const import SUBENTRY_KEY
from ..engine import ALARM_REPEAT, Priority
from ..language import home_language
from ..phrases import say
from ..schema import values
from . import controls
from .controls import BOOLEAN, NUMBER, TEMPLATE, TEXT, duration, more, within
from .form import EntryFlow, FormError
from .inputs import Input, gather, spread
from .pickers import each_row, pick, rows
from .reading_inputs import async_refuse_misfits, picked_states, state_input, unit_input

_OTHER: Final = "other"
_PAGES: Final = ("what", "when", "who", "then")
# What to save when a control is cleared, to override the preset's default. Lists are
# not here: an emptied list goes back to the preset's, so that it cannot silence an
# alarm.
_CLEARED: Final[Mapping[str, Any]] = {"for": 0, "digest": False, "until": "cleared"}
# The keys of a preset's test that the page `when` shows.
_THRESHOLDS: Final = ("above", "below", "unit", "by")

_WORDS: Final = selector({"text": {"multiple": True}})
_RARE_TEST: Final = (
    Input("clear_above", NUMBER),
    Input("clear_below", NUMBER),
    duration("silent_for"),
    Input("attribute", TEXT),
    Input("template", TEMPLATE),
)
_TEXTS: Final = within(
    "words",
    *(Input(key, TEMPLATE) for key in ("title", "message", "reminder_message")),
    Input("done_message", TEMPLATE, show=lambda text: text or "false"),
    Input("url", TEXT),
    Input("image", TEXT),
)
# `repeat` and `recheck` are each turned off by a separate switch. Clearing a duration
# control leaves zeros, which must not turn them off by accident.
_REPEAT: Final = replace(
    duration("repeat"),
    show=lambda gaps: (
        controls.duration_parts(values.one_or_many(lambda gap: gap)(gaps)[0])
        if gaps
        else None
    ),
)
_NO_REPEAT: Final = Input(
    "no_repeat",
    BOOLEAN,
    path=("repeat",),
    show=lambda gaps: None if gaps else True,
    store=lambda is_on: False if values.boolean(is_on) else None,
)
_RECHECK: Final = replace(_REPEAT, key="recheck")
_NO_RECHECK: Final = replace(_NO_REPEAT, key="no_recheck", path=("recheck",))
_UNTIL: Final = Input(
    "until",
    BOOLEAN,
    show=lambda until: until == "acknowledged",
    store=lambda is_on: "acknowledged" if values.boolean(is_on) else None,
)
_ANSWERS: Final = Input(
    "answers",
    rows(
        "answers",
        {"title": TEXT, "escalate": BOOLEAN, "sequence": selector({"action": {}})},
        "title",
        label_field="title",
    ),
    store=each_row(),
)


class AlertFlow(EntryFlow):
    """Shows a preset's defaults, and saves only what differs from them."""

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Ask for the kind of problem."""
        return self.async_show_menu(step_id="user", menu_options=[*PRESETS, _OTHER])

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Ask which page to edit."""
        self.begin(*_PAGES)
        return self.async_show_menu(step_id="reconfigure", menu_options=list(_PAGES))

    async def async_begin_with(
        self, preset: str, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Begin a new alert."""
        self.begin(*_PAGES)
        if preset in PRESETS:
            name = home_language(self.hass).translate(say(f"preset.{preset}"))
            self.draft = {"preset": preset, "name": name}
        return await self.async_page(_PAGES[0])

    @property
    def _preset(self) -> Preset:
        return PRESETS.get(self.draft.get("preset", ""), Preset())

    @property
    def _is_critical(self) -> bool:
        written = {**self._preset.defaults, **self.draft}.get("priority")
        return written is not None and values.priority(written) is Priority.CRITICAL

    @property
    def _defaults(self) -> Mapping[str, Any]:
        waits = self._is_critical and self.draft.get("ack") is not False
        return {**({"until": "acknowledged"} if waits else {}), **self._preset.defaults}

    @override
    def inputs(self, page: str) -> Sequence[Input]:
        pickers = self.pickers
        match page:
            case "what":
                return [
                    Input("name", TEXT, required=True),
                    pickers.entities(),
                    pickers.places("at"),
                    pickers.places("exclude"),
                    replace(pickers.entities(), key="include"),
                    *more(Input("device_class", _WORDS), Input("domain", _WORDS)),
                ]
            case "when":
                return self._inputs_of_test()
            case "who":
                return [
                    pickers.to(),
                    pickers.via(),
                    controls.PRIORITY_INPUT,
                    *controls.DIGEST,
                    *_TEXTS,
                    *more(controls.GROUP, self._suppressors(), Input("type", TEXT)),
                ]
        return [
            pickers.steps(),
            _REPEAT,
            _NO_REPEAT,
            _UNTIL,
            _RECHECK,
            _NO_RECHECK,
            _ANSWERS,
        ]

    def _inputs_of_test(self) -> list[Input]:
        """Return the page `when`, on which a preset has only its thresholds."""
        rare = [Input("condition", controls.CONDITION), duration("clear_for")]
        tree = self.runtime.coordinator.directory.tree
        states = picked_states(self.hass, tree, {**self._preset.watches, **self.draft})
        test = [
            state_input(self.hass, states),
            Input("above", NUMBER),
            Input("below", NUMBER),
            unit_input(self.hass, states, self.draft.get("attribute")),
        ]
        if "preset" not in self.draft:
            return [*test, duration("for"), *more(*rare, *_RARE_TEST)]
        thresholds = self._preset.test.keys() & _THRESHOLDS
        if "by" in thresholds:
            return [Input("by", controls.TIME), *more(rare[0])]
        test = [each for each in test if each.key in thresholds]
        return [*test, duration("for"), *more(*rare)]

    def _suppressors(self) -> Input:
        others = {
            key: alert.label
            for key, alert in self.runtime.coordinator.settings.alerts.items()
            if key != self.saved.get(SUBENTRY_KEY)
        }
        return Input("suppressed_by", pick(others, multiple=True))

    @override
    def shown(self) -> Mapping[str, Any]:
        preset = self._preset
        has_own_test = self.draft.keys() & (CRITERION_KEYS.keys() - {"unit"})
        test = {} if has_own_test else preset.test
        name = self.saved.get(SUBENTRY_KEY, "").replace("_", " ").capitalize()
        return {"name": name, **self._defaults, **test, **self.draft}

    @override
    def taken(self, inputs: Sequence[Input], part: dict[str, Any]) -> dict[str, Any]:
        usual = gather(inputs, spread(inputs, self._defaults))
        cleared = {key: _CLEARED[key] for key in usual.keys() & _CLEARED.keys()}
        if "repeat" in usual and self._is_critical:
            # Clearing `repeat` on a critical alert gives the usual alarm reminders, and
            # not the preset's slower ones, such as a door's.
            cleared["repeat"] = [f"{gap:g}s" for gap in ALARM_REPEAT]
        # The control shows only the first of several gaps, and must not drop the others.
        if isinstance(gaps := self.draft.get("repeat"), list) and (
            part.get("repeat") == controls.duration_parts(gaps[0])
        ):
            part["repeat"] = gaps
        return {k: v for k, v in (cleared | part).items() if v != usual.get(k)}

    @override
    async def async_accept(self, raw: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        key = self.free_key(slugify(str(raw.get("name", ""))), "name")
        raw.pop(SUBENTRY_KEY, None)
        try:
            alert = await async_read_alert(self.hass, key, raw, self.names())
        except probatio.Invalid as error:
            if not error.path and raw.keys() >= {"above", "below"}:
                error.prepend(["above"])
            elif not error.path:
                raise FormError("nothing_to_watch", "entity_id") from error
            raise
        self._refuse_cycle(alert)
        tree = self.runtime.coordinator.directory.tree
        await async_refuse_misfits(self.hass, tree, alert, raw)
        # Check again, since another form may have taken the name meanwhile.
        self.free_key(key, "name")
        return raw.get("name", key), {SUBENTRY_KEY: key, **self.draft}

    def _refuse_cycle(self, alert: AlertSettings) -> None:
        cycles: list[ConfigProblem] = []
        running = self.runtime.coordinator.settings.alerts
        break_cycles({**running, alert.name: alert}, cycles)
        if cycles:
            raise probatio.Invalid(cycles[0].message, ["suppressed_by"])


for _kind in (*PRESETS, _OTHER):
    setattr(
        AlertFlow,
        f"async_step_{_kind}",
        partialmethod(AlertFlow.async_begin_with, _kind),
    )
for _page in _PAGES:
    setattr(
        AlertFlow, f"async_step_{_page}", partialmethod(AlertFlow.async_page, _page)
    )
