"""Says which entities an alert covers, and raises Repairs for alerts that cannot work."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from homeassistant.core import HomeAssistant, State, callback

from .. import repair_issues
from ..config.alerts import AlertSettings
from ..config.presets import Omission
from ..phrases import joined, say
from .alert_watcher import Watch
from .detectors.never_fires import Misfit, Mismatch, misfit_of


@dataclass(frozen=True, slots=True)
class Coverage:
    """The entities that one alert watches, and those that it leaves out."""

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
        # An unknown place under `exclude` is harmless, so it is no defect.
        if name == alert.name and place not in alert.exclude:
            return say("defect.unknown_place", place=place, cause=cause)
    if not any(watch.states.values()):
        return say("defect.watches_nothing")
    if misfit := never_fires(hass, alert, watch.states):
        return joined(" ", (misfit.entity_id, misfit.cause))
    return watch.errors.defect


@callback
def async_report_useless(
    hass: HomeAssistant,
    watches: Iterable[Watch],
    dangling: Mapping[tuple[str, str], str],
) -> None:
    """Raise a Repair for each alert that cannot do its job, and withdraw the others."""
    # An alert with an unknown place gets only the Repair that names the place, and not
    # also the vaguer "watches nothing".
    explained = {name for name, _ in dangling}
    watching_nothing, never_firing = {}, {}
    for watch in watches:
        name = watch.alert.name
        if name not in explained and not any(watch.states.values()):
            watching_nothing[name] = {"name": name}
        elif found := never_fires(hass, watch.alert, watch.states):
            never_firing[name] = {
                "name": name,
                "entity_id": found.entity_id,
                "cause": found.cause,
            }
            if found.mismatch is Mismatch.OTHER_UNIT:
                # The detector has reported the same unit mismatch, so withdraw its Repair.
                repair_issues.async_withdraw(hass, "alert_failed", f"{name}:unit")
    places = {
        f"{name}:{place}": {"name": name, "place": place, "cause": cause}
        for (name, place), cause in dangling.items()
    }
    repair_issues.async_report_exactly(hass, "alert_watches_nothing", watching_nothing)
    repair_issues.async_report_exactly(hass, "alert_never_fires", never_firing)
    repair_issues.async_report_exactly(hass, "alert_dangling_place", places)


def never_fires(
    hass: HomeAssistant, alert: AlertSettings, states: Mapping[str, State | None]
) -> Misfit | None:
    """Return why an alert can never fire, if that is so.

    That is the case if any entity that it names by id can never fail the test, or if
    none of its entities can. `states` are those of the entities that the alert watches,
    or would watch.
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
