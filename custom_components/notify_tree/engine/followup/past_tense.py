"""Rewords an incident in the past tense once its problem is over."""

from dataclasses import dataclass

from ...phrases import joined, say
from ..admission.candidate import Context
from ..home.interfaces import Evaluator
from ..model.notification import Notification, Text


@dataclass
class PastTense:
    """Uses the alert's own wording if it has any, or else appends the start and end times."""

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
