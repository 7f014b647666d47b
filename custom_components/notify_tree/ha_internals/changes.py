"""What happens when a private part of Home Assistant is not as we know it."""

from dataclasses import dataclass

from homeassistant.core import HomeAssistant, callback

from .. import repair_issues


@callback
def async_report_change(hass: HomeAssistant, repair: str) -> None:
    """Say what no longer works. The Repair lasts until the next start."""
    repair_issues.async_report(hass, repair)


@dataclass(frozen=True, slots=True)
class ReportingChange:
    """Leaves a `with` block that finds a private part changed, and raises its Repair."""

    hass: HomeAssistant
    repair: str

    def __enter__(self) -> None:
        """Enter the block."""

    def __exit__(self, _type: object, error: object, _traceback: object) -> bool:
        """Return whether the block has met a change."""
        if has_changed := isinstance(error, AttributeError | LookupError | TypeError):
            async_report_change(self.hass, self.repair)
        return has_changed
