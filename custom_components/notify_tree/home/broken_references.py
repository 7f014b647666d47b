"""Repairs for the entries that name someone or something that has been deleted."""

from homeassistant.core import HomeAssistant, callback

from .. import repair_issues
from ..config.settings import Settings
from ..engine import FixedAudience, Roster


@callback
def async_report_broken(
    hass: HomeAssistant, settings: Settings, roster: Roster
) -> None:
    """Create a Repair for each reference to something deleted.

    Typos are reported elsewhere.
    """
    names = settings.names
    audiences = names.audiences
    broken = {
        "dangling_person": [
            # The name is left out, since it may be an address.
            (owner, "")
            for owner, name in settings.addressees()
            if name.casefold() not in (*FixedAudience, *audiences)
            and not roster.named(name)
        ],
        "dangling_channel": [
            each
            for each in settings.channel_references()
            if each[1] not in names.channels
        ],
        "dangling_template": [
            (f"rules.{rule.name}", rule.template)
            for rule in settings.rules
            if rule.template and rule.template not in names.templates
        ],
        "dangling_alert": [
            (f"alerts.{key}", name)
            for key, alert in settings.alerts.items()
            for name in alert.options.suppressed_by
            if name not in names.alerts
        ],
        "person_deleted": [
            (f"people.{key}", "") for key in settings.people if key not in roster.people
        ],
    }
    for kind, references in broken.items():
        details = {
            f"{owner}:{name}" if name else owner: {"owner": owner, "name": name}
            for owner, name in references
            if not settings.is_invalid(owner)
        }
        repair_issues.async_report_exactly(hass, kind, details)
    shadowed = {name: {"name": name} for name in audiences if roster.named(name)}
    repair_issues.async_report_exactly(hass, "audience_shadowed", shadowed)
