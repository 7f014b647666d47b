"""What an alert watches and leaves out, and the Repairs for an alert that is no use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from homeassistant.core import HomeAssistant, State, callback

from .. import repair_issues
from ..config.alerts import AlertSettings
from ..config.presets import Omission
from ..phrases import joined, say
from .probes.misfits import Misfit, Mismatch, misfit_of
from .watch import Watch


@dataclass(frozen=True, slots=True)
class Coverage:
    """The entities of one alert."""

    watched: list[str]
    left_out: Mapping[str, Omission]

    def reason(self, entity_id: str) -> str:
        """Return why an entity is left out, as a sentence."""
        return say(f"omission.{self.left_out[entity_id]}")


def defect_of(
    hass: HomeAssistant, watch: Watch, dangling: Mapping[tuple[str, str], str]
) -> str | None:
    """Return why an alert cannot do its job, as part of a sentence."""
    alert = watch.alert
    for (name, place), cause in dangling.items():
        # What it was meant to leave out is harmless if it does not exist.
        if name == alert.name and place not in alert.exclude:
            return say("defect.unknown_place", place=place, cause=cause)
    if not any(watch.states.values()):
        return say("defect.watches_nothing")
    if futility := never_fires(hass, alert, watch.states):
        return joined(" ", (futility.entity_id, futility.cause))
    return watch.faults.defect


@callback
def async_report_useless(
    hass: HomeAssistant,
    watches: Iterable[Watch],
    dangling: Mapping[tuple[str, str], str],
) -> None:
    """Raise a Repair for each alert that cannot do its job, and withdraw the others."""
    # One Repair is enough, and the Repair that names the place says more.
    explained = {name for name, _ in dangling}
    idle, futile = {}, {}
    for watch in watches:
        name = watch.alert.name
        if name not in explained and not any(watch.states.values()):
            idle[name] = {"name": name}
        elif found := never_fires(hass, watch.alert, watch.states):
            futile[name] = {
                "name": name,
                "entity_id": found.entity_id,
                "cause": found.cause,
            }
            if found.mismatch is Mismatch.OTHER_UNIT:
                # The probe has met the same mistake, and one Repair is enough.
                repair_issues.async_withdraw(hass, "alert_failed", f"{name}:unit")
    places = {
        f"{name}:{place}": {"name": name, "place": place, "cause": cause}
        for (name, place), cause in dangling.items()
    }
    repair_issues.async_report_exactly(hass, "alert_watches_nothing", idle)
    repair_issues.async_report_exactly(hass, "alert_never_fires", futile)
    repair_issues.async_report_exactly(hass, "alert_dangling_place", places)


def never_fires(
    hass: HomeAssistant, alert: AlertSettings, states: Mapping[str, State | None]
) -> Misfit | None:
    """Return why a named entity, or every chosen entity, can never be a problem.

    `states` are those of the entities that the alert watches, or would watch.
    """
    for entity_id, state in states.items():
        is_named = alert.entity_ids or entity_id in alert.include
        if is_named and state and (found := misfit_of(hass, alert, state)):
            return found
    first = None
    for state in states.values():
        if not (state and (found := misfit_of(hass, alert, state))):
            return None
        first = first or found
    return first
