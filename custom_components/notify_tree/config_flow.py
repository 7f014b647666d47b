"""The config flow that adds the integration.

Settings live in subentries, options or YAML.
"""

from typing import Any, override

from homeassistant.config_entries import (
    ConfigEntry,
    ConfigFlow,
    ConfigFlowResult,
    ConfigSubentryFlow,
)
from homeassistant.core import callback
from homeassistant.exceptions import HomeAssistantError

from .config.yaml_section import async_read_section
from .const import DOMAIN, NAME
from .flows.alert import AlertFlow
from .flows.channel import ChannelFlow
from .flows.options import HomeOptionsFlow
from .flows.people import ContactFlow, PersonFlow
from .flows.rule import AudienceFlow, RuleFlow, TemplateFlow
from .runtime import DATA_YAML


class NotifyTreeConfigFlow(ConfigFlow, domain=DOMAIN):
    """Creates the entry without questions. By default, everybody is told by phone."""

    @classmethod
    @callback
    @override
    def async_get_supported_subentry_types(
        cls, config_entry: ConfigEntry
    ) -> dict[str, type[ConfigSubentryFlow]]:
        return {
            "alert": AlertFlow,
            "rule": RuleFlow,
            "channel": ChannelFlow,
            "person": PersonFlow,
            "contact": ContactFlow,
            "audience": AudienceFlow,
            "template": TemplateFlow,
        }

    @staticmethod
    @callback
    @override
    def async_get_options_flow(config_entry: ConfigEntry) -> HomeOptionsFlow:
        return HomeOptionsFlow()

    @override
    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        if user_input is None:
            return self.async_show_form(step_id="user")
        # Read the YAML again, since `notify_tree:` may have been deleted since
        # start-up.
        try:
            self.hass.data[DATA_YAML] = await async_read_section(self.hass)
        except FileNotFoundError:
            self.hass.data[DATA_YAML] = None
        except HomeAssistantError:
            return self.async_show_form(step_id="user", errors={"base": "invalid_yaml"})
        return self.async_create_entry(title=NAME, data={})

    async def async_step_import(self, _data: None) -> ConfigFlowResult:
        """Make the entry for a YAML section."""
        return self.async_create_entry(title=NAME, data={})
