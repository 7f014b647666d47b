"""An adopted push arrived before we took it, so only a wish that names it may stop it."""

from ..model.holds import Ending, Hold, HoldKind, Objection
from ..model.notification import ADOPTED_TYPE
from ..model.preferences import names_type
from ..model.reasons import Why
from .candidate import Candidate, Context


def mute(context: Context, candidate: Candidate, _now: float) -> Objection | None:
    """Stop a push whose very automation or script its person has muted."""
    person, type_ = candidate.person, candidate.notification.type
    # Unrelated callers share this type, and nobody can know what they would be muting.
    if person is None or type_ == ADOPTED_TYPE:
        return None
    if names_type(context.settings.preferences(person.key).muted_types, type_):
        return Objection(Why.MUTED(person=person.name, what=type_), Ending.CHOSEN)
    return None


def snooze(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold the one push that its person has snoozed, and none that is only like it."""
    if (person := candidate.person) is None:
        return None
    for each in context.settings.preferences(person.key).snoozes:
        if each.uid == candidate.notification.uid and each.until > now:
            hold = Hold(HoldKind.SNOOZE, each.until)
            return context.holding(hold, now, person=person.name)
    return None
