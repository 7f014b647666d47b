"""A probe for each kind of test that an alert can have."""

from homeassistant.helpers.template import Template

from ...config.criteria import CheckIn, Limits, Outage, Silence
from .base import Probe, Station
from .check_in import CheckInProbe
from .limits import LimitsProbe
from .outage import OutageProbe
from .silence import SilenceProbe
from .states import StatesProbe
from .template import TemplateProbe

__all__ = ["Probe", "Station", "probe_for"]


def probe_for(station: Station) -> Probe:
    """Return the probe that runs an alert's test."""
    match test := station.alert.test:
        case CheckIn():
            return CheckInProbe(station, test)
        case Limits():
            return LimitsProbe(station, test)
        case Outage():
            return OutageProbe(station, test)
        case Silence():
            return SilenceProbe(station, test)
        case Template():
            return TemplateProbe(station, test)
        case _:
            return StatesProbe(station, test)
