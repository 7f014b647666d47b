"""The mute and snooze gates for adopted pushes (calls of `notify.mobile_app_*`).

Such a push always arrived before Notify Tree was installed. So only a mute or a snooze
that names it exactly may stop it, and a broad pattern may not.
"""

from ..model.holds import Ending, Hold, HoldKind, Objection
from ..model.notification import ADOPTED_TYPE
from ..model.preferences import names_type
from ..model.reasons import Why
from .candidate import Candidate, Context


def mute(context: Context, candidate: Candidate, _now: float) -> Objection | None:
    """Skip a push if the person has muted exactly its automation or script."""
    person, type_ = candidate.person, candidate.notification.type
    # Unrelated callers share this type, and nobody can know what they would be muting.
    if person is None or type_ == ADOPTED_TYPE:
        return None
    if names_type(context.settings.preferences(person.key).muted_types, type_):
        return Objection(Why.MUTED(person=person.name, what=type_), Ending.CHOSEN)
    return None


def snooze(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold a push if the person has snoozed that very push, and not a similar one."""
    if (person := candidate.person) is None:
        return None
    for each in context.settings.preferences(person.key).snoozes:
        if each.uid == candidate.notification.uid and each.until > now:
            hold = Hold(HoldKind.SNOOZE, each.until)
            return context.hold_objection(hold, now, person=person.name)
    return None
