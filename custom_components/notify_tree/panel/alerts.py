"""Admin commands that list the alerts, what each watches, and the noisiest senders."""

from typing import Final

from ..config.alerts import AlertSettings
from ..config.presets import PRESETS
from ..const import SUBENTRY_KEY
from ..problem_states import MISSING
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from .commands import Command, Fields

SUBENTRY_TYPE: Final = "alert"
_NOISE_DAYS: Final = 30
_NOISIEST_LISTED: Final = 10


async def _alerts(runtime: Runtime, _caller: Caller, _fields: Fields) -> Record:
    await runtime.safety.async_check()
    settings = runtime.coordinator.settings
    # When YAML and a form have alerts of the same name, YAML's alert runs.
    clashing = {problem.path for problem in settings.problems if problem.clash}
    with_forms = {
        key
        for subentry in runtime.entry.get_subentries_of_type(SUBENTRY_TYPE)
        if f"alerts.{(key := subentry.data[SUBENTRY_KEY])}" not in clashing
    }
    return {
        "alerts": [
            _alert_record(runtime, alert) | {"has_form": key in with_forms}
            for key, alert in settings.alerts.items()
        ]
    }


def _alert_record(runtime: Runtime, alert: AlertSettings) -> Record:
    alerts, key = runtime.alerts, alert.name
    coverage, incidents = alerts.coverage(key), alerts.incidents(key)
    name_of = runtime.coordinator.directory.tree.name
    return {
        "key": key,
        "name": alert.options.name,
        "preset": next(
            (k for k, each in PRESETS.items() if each is alert.preset), None
        ),
        "type": alert.request.type,
        "enabled": alerts.is_enabled(key),
        "incidents": incidents,
        # None until the safety check has run.
        "broken": None
        if runtime.safety.is_whole is None
        else [
            f.text for f in runtime.safety.findings if f.is_broken and key in f.alerts
        ],
        "watched": coverage.watched,
        "no_data": [
            entity_id
            for entity_id in coverage.watched
            if (state := runtime.hass.states.get(entity_id)) is None
            or state.state in MISSING
        ],
        "left_out": [
            {
                "entity_id": entity_id,
                "reason_code": omission.value,
                "reason": coverage.reason(entity_id),
            }
            for entity_id, omission in coverage.left_out.items()
        ],
        "names": {
            entity_id: name_of(entity_id)
            for entity_id in (*incidents, *coverage.watched, *coverage.left_out)
        },
    }


async def _noisiest(runtime: Runtime, _caller: Caller, _fields: Fields) -> Record:
    sources = await runtime.history.async_noisiest(_NOISE_DAYS, _NOISIEST_LISTED)
    return {"days": _NOISE_DAYS, "sources": sources}


ADMIN_COMMANDS: Final = {"alerts": Command(_alerts), "noisiest": Command(_noisiest)}
