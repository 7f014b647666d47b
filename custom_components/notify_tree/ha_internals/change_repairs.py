"""Reports, as a Repair, that a private API of Home Assistant has changed."""

from dataclasses import dataclass

from homeassistant.core import HomeAssistant, callback

from .. import repair_issues


@callback
def async_report_change(hass: HomeAssistant, repair: str) -> None:
    """Say what no longer works. The Repair lasts until the next start."""
    repair_issues.async_report(hass, repair)


@dataclass(frozen=True, slots=True)
class ReportingChange:
    """A context manager that turns the errors of a changed private API into a Repair."""

    hass: HomeAssistant
    repair: str

    def __enter__(self) -> None:
        """Enter the block."""

    def __exit__(self, _type: object, error: object, _traceback: object) -> bool:
        """Suppress and report an AttributeError, LookupError or TypeError."""
        if has_changed := isinstance(error, AttributeError | LookupError | TypeError):
            async_report_change(self.hass, self.repair)
        return has_changed
