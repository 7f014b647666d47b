"""The detectors. Each runs one kind of alert test, such as `state`, `above` or `template`."""

from homeassistant.helpers.template import Template

from ...config.alert_criteria import CheckIn, Limits, Outage, SilentFor
from .base import Detector, DetectorContext
from .check_in import CheckInDetector
from .limits import LimitsDetector
from .outage import OutageDetector
from .silent_for import SilenceDetector
from .states import StatesDetector
from .template import TemplateDetector

__all__ = ["Detector", "DetectorContext", "detector_for"]


def detector_for(context: DetectorContext) -> Detector:
    """Return the detector that runs an alert's test."""
    match test := context.alert.test:
        case CheckIn():
            return CheckInDetector(context, test)
        case Limits():
            return LimitsDetector(context, test)
        case Outage():
            return OutageDetector(context, test)
        case SilentFor():
            return SilenceDetector(context, test)
        case Template():
            return TemplateDetector(context, test)
        case _:
            return StatesDetector(context, test)
