"""The words of a message, made from the journal when a channel or a screen wants them."""

from typing import Final

from ...phrases import joined, line, say
from .case import Case
from .delivery import Cause, Delivery, RoundKind
from .facts import Answered
from .notification import Notification, Text
from .plan import Listing

_LINE_WIDTH: Final = 160


def words_of(case: Case, delivery: Delivery) -> Text:
    """Return what a delivery says."""
    notification, answer = case.notification, case.facts.answer
    words = delivery.text or own_words(case)
    if delivery.cause is Cause.UPDATE and answer:
        ticked = joined(" ", ("✓", answer_sentence(notification, answer)))
        return Text(words.title, joined("\n", (ticked, words.message)))
    if delivery.round.kind is RoundKind.ADMINS:
        own = own_words(case)
        title = own.title or notification.type
        return Text(say("reached_nobody", title=title), own.message)
    return words


def own_words(case: Case) -> Text:
    """Return what a notification says, where no template has reworded it."""
    if (listing := case.plan.listing) and listing.lines:
        membership = case.notification.group
        return group_words(listing, membership.name) if membership else _listed(listing)
    return Text(case.notification.title, case.notification.message)


def answer_sentence(notification: Notification, answer: Answered) -> str:
    """Return who answered, and what."""
    for choice in notification.answers:
        if choice.id == answer.choice:
            return say("answer.chosen", name=answer.name, title=choice.title)
    return say("answer.acknowledged", name=answer.name)


def group_words(listing: Listing, name: str) -> Text:
    """Return a group's count, its counts by place, and its first lines."""
    counts = (
        say("group.place", place=place or say("summary.no_place"), count=count)
        for place, count in listing.places
    )
    lines = [joined(", ", counts)] if len(listing.places) > 1 else []
    lines += (say("summary.line", line=text, count=n) for _, text, n in listing.lines)
    if (unlisted := listing.count - sum(count for *_, count in listing.lines)) > 0:
        lines.append(say("summary.unlisted", count=unlisted))
    title = say(f"group.{listing.heading}", name=name, count=listing.count)
    return Text(title, joined("\n", lines))


def one_line(text: Text) -> str:
    """Return a message as an item of a list."""
    parts = (line(part, _LINE_WIDTH) for part in (text.title, text.message) if part)
    return line(joined(": ", parts), _LINE_WIDTH)


def _listed(listing: Listing) -> Text:
    places: dict[str | None, list[str]] = {}
    for place, text, count in listing.lines:
        places.setdefault(place, []).append(say("summary.line", line=text, count=count))
    blocks = [
        joined(
            "\n",
            lines
            if list(places) == [None]
            else [place or say("summary.no_place"), *lines],
        )
        for place, lines in places.items()
    ]
    if unlisted := listing.count - sum(count for *_, count in listing.lines):
        blocks.append(say("summary.unlisted", count=unlisted))
    rule = listing.hold.batch.rpartition(".")[2].replace("_", " ")
    title = say("summary", form=listing.hold.kind, count=listing.count, rule=rule)
    return Text(title, joined("\n\n", blocks))
