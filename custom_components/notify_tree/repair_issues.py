"""Creates and deletes Repairs issues.

Every user can read them, so they must contain no message text or address.
"""

from collections.abc import Callable, Mapping
from typing import Any, Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir
from homeassistant.util.hass_dict import HassKey

from .const import DOMAIN, SUBENTRY_KEY, SUBENTRY_SECTIONS
from .language import home_language

# For each issue, a function that creates it again in the current language. The issue
# registry keeps only the translated text.
_CREATORS: Final = HassKey[dict[str, Callable[[], None]]](f"{DOMAIN}_repairs")

SUBENTRY_ID: Final = "subentry_id"
# The Repairs that can be fixed in a subentry's form. Each maps to the configuration
# path of the entry at fault, which is filled in from the Repair's details.
FIXABLE_IN_A_FORM: Final = {
    "alert_dangling_place": "alerts.{name}",
    "alert_failed": "alerts.{name}",
    "alert_never_fires": "alerts.{name}",
    "alert_watches_nothing": "alerts.{name}",
    "bad_credentials": "channels.{channel}",
    "condition_failed": "rules.{name}",
    "dangling_alert": "{owner}",
    "dangling_channel": "{owner}",
    "dangling_person": "{owner}",
    "dangling_place": "{section}.{owner}",
    "dangling_template": "{owner}",
    "invalid_entry": "{path}",
    "template_failed": "templates.{name}",
}


def _subentry_id(
    hass: HomeAssistant, kind: str, details: Mapping[str, str]
) -> str | None:
    """Return the id of the subentry that a Repair is about, or None if there is none."""
    if kind not in FIXABLE_IN_A_FORM:
        return None
    path = FIXABLE_IN_A_FORM[kind].format_map(details)
    for entry in hass.config_entries.async_entries(DOMAIN):
        for each in entry.subentries.values():
            subentry_path = (
                f"{SUBENTRY_SECTIONS[each.subentry_type]}.{each.data[SUBENTRY_KEY]}"
            )
            if f"{path}.".startswith(f"{subentry_path}."):
                return each.subentry_id
    return None


def _issue_id(kind: str, subject: str) -> str:
    return f"{kind}:{subject}" if subject else kind


def _create(
    hass: HomeAssistant, issue_id: str, details: dict[str, str], **issue: Any
) -> None:
    def create() -> None:
        ir.async_create_issue(
            hass,
            DOMAIN,
            issue_id,
            severity=ir.IssueSeverity.ERROR,
            translation_placeholders=home_language(hass).translate(details),
            **issue,
        )

    hass.data.setdefault(_CREATORS, {})[issue_id] = create
    create()


def _delete(hass: HomeAssistant, issue_id: str) -> None:
    hass.data.get(_CREATORS, {}).pop(issue_id, None)
    ir.async_delete_issue(hass, DOMAIN, issue_id)


@callback
def async_reword(hass: HomeAssistant) -> None:
    """Translate the existing Repairs again, after the home's language has changed."""
    registry = ir.async_get(hass)
    for issue_id, create in list(hass.data.get(_CREATORS, {}).items()):
        if registry.async_get_issue(DOMAIN, issue_id):
            create()


@callback
def async_report(
    hass: HomeAssistant, kind: str, subject: str = "", /, **details: str
) -> None:
    """Create a Repair for an ongoing problem. It stays until it is withdrawn."""
    subentry_id = _subentry_id(hass, kind, details)
    _create(
        hass,
        _issue_id(kind, subject),
        details,
        data={SUBENTRY_ID: subentry_id} if subentry_id else None,
        is_fixable=subentry_id is not None,
        translation_key=f"{kind}_in_form" if subentry_id else kind,
    )


@callback
def async_report_incident(hass: HomeAssistant, kind: str, /, **details: str) -> None:
    """Create a Repair about a past event. It stays until an admin confirms it."""
    # Delete first, since an earlier Repair that was ignored would hide the new Repair.
    _delete(hass, kind)
    _create(
        hass, kind, details, is_fixable=True, is_persistent=True, translation_key=kind
    )


@callback
def async_withdraw(hass: HomeAssistant, kind: str, subject: str = "") -> None:
    """Remove a Repair, if it is there."""
    _delete(hass, _issue_id(kind, subject))


@callback
def async_report_exactly(
    hass: HomeAssistant, kind: str, details: Mapping[str, dict[str, str]]
) -> None:
    """Create a Repair of this kind for each subject in `details`, and delete the others."""
    for domain, issue_id in list(ir.async_get(hass).issues):
        found, _, subject = issue_id.partition(":")
        if domain == DOMAIN and found == kind and subject not in details:
            _delete(hass, issue_id)
    for subject, placeholders in details.items():
        async_report(hass, kind, subject, **placeholders)


@callback
def async_withdraw_all(hass: HomeAssistant, *, incidents: bool) -> None:
    """Remove our Repairs. With `incidents`, also those that should survive a reload."""
    for (domain, issue_id), issue in list(ir.async_get(hass).issues.items()):
        # Reloading the config entry does not read the YAML again, so `reload_refused`
        # still applies afterwards.
        survives_reload = issue.is_persistent or issue_id == "reload_refused"
        if domain == DOMAIN and (incidents or not survives_reload):
            _delete(hass, issue_id)
