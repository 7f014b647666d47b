"""Repairs. Every user can read them, so they hold no message text or address."""

from collections.abc import Callable, Mapping
from typing import Any, Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir
from homeassistant.util.hass_dict import HassKey

from .const import DOMAIN, SUBENTRY_KEY, SUBENTRY_SECTIONS
from .language import home_language

# What makes each Repair again, from the phrases that the registry does not keep.
_CREATORS: Final = HassKey[dict[str, Callable[[], None]]](f"{DOMAIN}_repairs")

SUBENTRY_ID: Final = "subentry_id"
# The Repairs that a form can mend, each with the entry that its details name.
MENDED_IN_A_FORM: Final = {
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
    """Return the entry that a Repair is about, if that was made in a form."""
    if kind not in MENDED_IN_A_FORM:
        return None
    path = MENDED_IN_A_FORM[kind].format_map(details)
    for entry in hass.config_entries.async_entries(DOMAIN):
        for each in entry.subentries.values():
            own = f"{SUBENTRY_SECTIONS[each.subentry_type]}.{each.data[SUBENTRY_KEY]}"
            if f"{path}.".startswith(f"{own}."):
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
    """Put the Repairs that are still there into the home's new language."""
    registry = ir.async_get(hass)
    for issue_id, create in list(hass.data.get(_CREATORS, {}).items()):
        if registry.async_get_issue(DOMAIN, issue_id):
            create()


@callback
def async_report(
    hass: HomeAssistant, kind: str, subject: str = "", /, **details: str
) -> None:
    """Raise a Repair that lasts until its cause is gone."""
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
    """Raise a Repair about something past, which lasts until an admin confirms it."""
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
    """Keep a Repair of a kind for each of some subjects, and for no other subject."""
    for domain, issue_id in list(ir.async_get(hass).issues):
        found, _, subject = issue_id.partition(":")
        if domain == DOMAIN and found == kind and subject not in details:
            _delete(hass, issue_id)
    for subject, placeholders in details.items():
        async_report(hass, kind, subject, **placeholders)


@callback
def async_withdraw_all(hass: HomeAssistant, *, incidents: bool) -> None:
    """Remove our Repairs, and perhaps the Repairs about something past too."""
    for (domain, issue_id), issue in list(ir.async_get(hass).issues.items()):
        # Loading the entry again does not read the YAML, which so stays refused.
        lasts = issue.is_persistent or issue_id == "reload_refused"
        if domain == DOMAIN and (incidents or not lasts):
            _delete(hass, issue_id)
