"""The fix flows of Repairs, which open the form of the subentry at fault."""

from typing import Any

from homeassistant.components.repairs import (
    ConfirmRepairFlow,
    FlowType,
    RepairsFlow,
    RepairsFlowResult,
)
from homeassistant.config_entries import SOURCE_RECONFIGURE
from homeassistant.core import HomeAssistant
from homeassistant.data_entry_flow import FlowResultType

from .const import DOMAIN
from .repair_issues import SUBENTRY_ID


class OpenFormFlow(ConfirmRepairFlow):
    """Opens a subentry's form.

    It aborts, so the Repair stays until the cause is fixed.
    """

    def __init__(self, subentry_id: str) -> None:
        """Keep the entry to edit."""
        self._subentry_id = subentry_id

    async def async_step_confirm(
        self, user_input: dict[str, str] | None = None
    ) -> RepairsFlowResult:
        """Say what is wrong, and then open the form."""
        if user_input is None:
            return await super().async_step_confirm()
        for entry in self.hass.config_entries.async_loaded_entries(DOMAIN):
            if subentry := entry.subentries.get(self._subentry_id):
                form = await self.hass.config_entries.subentries.async_init(
                    (entry.entry_id, subentry.subentry_type),
                    context={
                        "source": SOURCE_RECONFIGURE,
                        "subentry_id": subentry.subentry_id,
                    },
                )
                if form["type"] is not FlowResultType.ABORT:
                    next_flow = (FlowType.CONFIG_SUBENTRIES_FLOW, form["flow_id"])
                    return self.async_abort(reason="opened", next_flow=next_flow)
        return self.async_abort(reason="deleted")


async def async_create_fix_flow(
    hass: HomeAssistant, issue_id: str, data: dict[str, Any] | None
) -> RepairsFlow:
    """Return a flow that opens the subentry's form, or else a plain confirmation."""
    if data and SUBENTRY_ID in data:
        return OpenFormFlow(data[SUBENTRY_ID])
    return ConfirmRepairFlow()
