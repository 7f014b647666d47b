"""What an alert watches and leaves out, and the Repairs for an alert that is no use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from homeassistant.core import HomeAssistant, callback

from .. import problems
from ..config.presets import Omission
from ..phrases import joined, say
from ..readings import MISSING
from .watch import Watch


@dataclass(frozen=True, slots=True)
class Coverage:
    """The entities of one alert."""

    watched: list[str]
    left_out: Mapping[str, Omission]

    def reason(self, entity_id: str) -> str:
        """Return why an entity is left out, as a sentence."""
        return say(f"omission.{self.left_out[entity_id]}")


def defect_of(watch: Watch, dangling: Mapping[tuple[str, str], str]) -> str | None:
    """Return why an alert cannot do its job, as part of a sentence."""
    alert = watch.alert
    for (name, place), cause in dangling.items():
        # What it was meant to leave out is harmless if it does not exist.
        if name == alert.name and place not in alert.exclude:
            return say("defect.unknown_place", place=place, cause=cause)
    if not any(watch.states.values()):
        return say("defect.watches_nothing")
    if futility := _futility(watch):
        return joined(" ", (futility["entity_id"], futility["cause"]))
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
        elif details := _futility(watch):
            futile[name] = {"name": name} | details
    places = {
        f"{name}:{place}": {"name": name, "place": place, "cause": cause}
        for (name, place), cause in dangling.items()
    }
    problems.async_report_exactly(hass, "alert_watches_nothing", idle)
    problems.async_report_exactly(hass, "alert_never_fires", futile)
    problems.async_report_exactly(hass, "alert_dangling_place", places)


def _futility(watch: Watch) -> dict[str, str] | None:
    """Return why a named entity, or every chosen entity, can never be a problem."""
    found = None
    for entity_id, state in watch.states.items():
        has_data = state and state.state not in MISSING
        if state and has_data and (cause := watch.judge.futility(state)):
            found = found or {"entity_id": entity_id, "cause": cause}
        elif not watch.alert.entity_ids:
            return None
    return found
