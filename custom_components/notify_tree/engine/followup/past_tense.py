"""An incident's words once its problem is over."""

from dataclasses import dataclass

from ...phrases import joined, say
from ..admission.candidate import Context
from ..home.interfaces import Evaluator
from ..model.notification import Notification, Text


@dataclass
class PastTense:
    """An alert rewords its own incidents. Any other raiser's words get the two times."""

    context: Context
    evaluator: Evaluator

    def words(self, notification: Notification, ended: float, now: float) -> Text:
        """Return what to say of an incident whose problem ended at some time."""
        if restated := self.evaluator.restate(notification, ended):
            return restated
        began, end = (
            self.context.spoken_time(at, now)
            for at in (notification.occurred_at, ended)
        )
        note = say("note.over", time=began, end=end)
        return Text(notification.title, joined("\n", (notification.message, note)))
