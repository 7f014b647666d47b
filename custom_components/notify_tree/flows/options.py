"""The options form, for the settings that apply to the whole home."""

from collections.abc import Mapping
from typing import Any, Final

from homeassistant.config_entries import ConfigEntryState, ConfigFlowResult, OptionsFlow
from homeassistant.helpers.selector import selector
import probatio

from ..config.heartbeat import DEFAULT_REPORT, ntfy_servers, read_heartbeat
from ..language import home_language
from ..runtime import Runtime
from ..schema.mapping import under
from ..schema.times import DAY_NAMES, weekly
from .controls import BOOLEAN, TIME, duration, fixed_choice, within
from .error_wording import Labels
from .inputs import Input, form_schema, gather, input_at, spread, submitted

_STEP: Final = "init"
_DAYS: Final = [day[:3] for day in DAY_NAMES]
_SECRET_URL: Final = selector({"text": {"type": "password"}})
_REPORT: Final = within(
    "report",
    Input("report_on", BOOLEAN, path=("safety_report", "on")),
    Input("report_day", fixed_choice("weekday", _DAYS), path=("safety_report", "day")),
    Input("report_time", TIME, path=("safety_report", "time")),
)
_DEFAULT_REPORT: Final = {
    "on": True,
    "day": _DAYS[DEFAULT_REPORT.weekday or 0],
    "time": str(DEFAULT_REPORT.at),
}


class HomeOptionsFlow(OptionsFlow):
    """Edits the integration's options. Those that YAML sets are hidden, since YAML wins."""

    async def async_step_init(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Show the form, or save it."""
        if self.config_entry.state is not ConfigEntryState.LOADED:
            return self.async_abort(reason="not_loaded")
        runtime: Runtime = self.config_entry.runtime_data
        servers = ntfy_servers(runtime.coordinator.settings.channels)
        if not (inputs := await self._async_inputs(servers)):
            return self.async_abort(reason="all_in_yaml")
        saved = self.config_entry.options
        if user_input is None:
            shown = {
                **saved,
                "safety_report": _report_parts(saved.get("safety_report")),
            }
            return self._show(inputs, spread(inputs, shown))
        entered = submitted(inputs, user_input)
        try:
            options = gather(inputs, entered)
            if "heartbeat" in options:
                with under("heartbeat"):
                    read_heartbeat(options["heartbeat"], servers)
        except probatio.Invalid as error:
            labels = await Labels.async_load_options(self.hass, _STEP, inputs)
            invalid_input = input_at(inputs, error.path)
            where = (
                (invalid_input.section or invalid_input.key)
                if invalid_input
                else "base"
            )
            cause = labels.describe(error, home_language(self.hass))
            return self._show(inputs, entered, where, cause)
        if "safety_report" in options:
            parts = _DEFAULT_REPORT | options["safety_report"]
            options["safety_report"] = parts["on"] and "{day} {time}".format_map(parts)
        asked = {each.location[0] for each in inputs}
        kept = {key: value for key, value in saved.items() if key not in asked}
        return self.async_create_entry(data=kept | options)

    async def _async_inputs(self, ntfy_channels: Mapping[str, str]) -> list[Input]:
        logins = [
            {"value": user.id, "label": user.name or user.id}
            for user in await self.hass.auth.async_get_users()
            if not user.system_generated
        ]
        heartbeat = [
            Input("url", _SECRET_URL, path=("heartbeat", "url")),
            duration("every", "heartbeat", "every"),
        ]
        if ntfy_channels:
            choice = {"options": sorted(ntfy_channels), "mode": "dropdown"}
            heartbeat += (
                Input(
                    "channel",
                    selector({"select": choice}),
                    path=("heartbeat", "channel"),
                ),
                duration("after", "heartbeat", "after"),
            )
        displays = {"options": logins, "multiple": True, "mode": "dropdown"}
        inputs = [
            Input("adopt_phones", BOOLEAN),
            Input("displays", selector({"select": displays})),
            *within("heartbeat", *heartbeat),
            *_REPORT,
        ]
        in_yaml = self.config_entry.runtime_data.coordinator.settings.in_yaml
        return [each for each in inputs if each.location[0] not in in_yaml]

    def _show(
        self,
        inputs: list[Input],
        entered: Mapping[str, Any],
        where: str | None = None,
        cause: str = "",
    ) -> ConfigFlowResult:
        return self.async_show_form(
            step_id=_STEP,
            data_schema=form_schema(inputs, entered, opened=where or "heartbeat"),
            errors={where: "invalid"} if where else None,
            description_placeholders={"cause": cause},
        )


def _report_parts(saved: str | bool | None) -> Mapping[str, Any]:
    """Return `safety_report` as its three controls hold it."""
    if not isinstance(saved, str):
        return _DEFAULT_REPORT | {"on": saved is not False}
    weekday, at = weekly(saved)
    return {"on": True, "day": _DAYS[weekday], "time": str(at)}
