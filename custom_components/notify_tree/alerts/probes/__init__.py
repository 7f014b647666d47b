"""The probes. Each runs one kind of alert test, such as `state`, `above` or `template`."""

from homeassistant.helpers.template import Template

from ...config.criteria import CheckIn, Limits, Outage, SilentFor
from .base import Probe, ProbeContext
from .check_in import CheckInProbe
from .limits import LimitsProbe
from .outage import OutageProbe
from .silent_for import SilenceProbe
from .states import StatesProbe
from .template import TemplateProbe

__all__ = ["Probe", "ProbeContext", "probe_for"]


def probe_for(context: ProbeContext) -> Probe:
    """Return the probe that runs an alert's test."""
    match test := context.alert.test:
        case CheckIn():
            return CheckInProbe(context, test)
        case Limits():
            return LimitsProbe(context, test)
        case Outage():
            return OutageProbe(context, test)
        case SilentFor():
            return SilenceProbe(context, test)
        case Template():
            return TemplateProbe(context, test)
        case _:
            return StatesProbe(context, test)
