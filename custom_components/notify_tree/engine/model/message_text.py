"""Builds a message's text from its case and delivery, when a channel or screen asks."""

from dataclasses import replace
from typing import Final

from ...phrases import joined, line, say
from .bundle import Bundle, Listing
from .case import Case
from .delivery import ALL_CLEAR_ROUND, Cause, Delivery, RoundKind
from .facts import Answered
from .holds import HoldKind
from .notification import Kind, Notification, Text

_LINE_WIDTH: Final = 160


def words_of(case: Case, delivery: Delivery) -> Text:
    """Return a delivery's text. For a bundle's lead, that is the whole bundle's text."""
    bundle, listing = delivery.bundle, delivery.listing
    if not (bundle and listing and listing.lines):
        return item_words(case, delivery)
    if bundle.is_group and (membership := case.notification.group):
        words = group_words(listing, membership.name)
        is_for_admins = delivery.round.kind is RoundKind.ADMINS and not bundle.quiet
        return _reached_nobody(case, words) if is_for_admins else words
    return listing.text or _listed(bundle, listing)


def item_words(case: Case, delivery: Delivery) -> Text:
    """Return a delivery's text for its own notification only, ignoring any bundle."""
    notification, answer = case.notification, case.facts.answer
    if delivery.round.kind is RoundKind.ADMINS:
        return _reached_nobody(case, own_words(case))
    words = delivery.text or own_words(case)
    question = notification.conduct and notification.conduct.question
    if question and delivery.is_telling and case.has_asked(delivery.party):
        return Text(notification.title, question)
    if delivery.cause in (Cause.UPDATE, Cause.ANSWER_NEWS) and answer:
        ticked = joined(" ", ("✓", answer_sentence(notification, answer)))
        return Text(words.title, joined("\n", (ticked, words.message)))
    if delivery.round == ALL_CLEAR_ROUND or delivery.text is None:
        return words
    if (past := _past(case)) and delivery.round.kind is RoundKind.STEP:
        # Keep the step's own text too. It may say where the door key is, which is still
        # useful after the problem has cleared.
        past = Text(past.title, joined("\n", (words.message, past.message)))
    return _with_referrals(case, past or words)


def own_words(case: Case) -> Text:
    """Return what a notification says, where no template has reworded it."""
    notification = case.notification
    is_outdated = case.facts.referrals and (
        notification.conduct and notification.conduct.question
    )
    words = Text(notification.title, "" if is_outdated else notification.message)
    return _with_referrals(case, _past(case) or words)


def _with_referrals(case: Case, words: Text) -> Text:
    """Return a text with a line in front for each escalating answer, and who gave it."""
    if not case.facts.referrals:
        return words
    lines = (answer_sentence(case.notification, each) for each in case.facts.referrals)
    return Text(words.title, joined("\n", (*lines, words.message)))


def _past(case: Case) -> Text | None:
    return case.problem.cleared.past if case.problem.cleared else None


def _reached_nobody(case: Case, words: Text) -> Text:
    title = words.title or case.notification.type
    return Text(say("reached_nobody", title=title), words.message)


def spoken_for(case: Case, delivery: Delivery) -> Notification:
    """Return the notification that channels and templates see for a delivery.

    A bundle covers several notifications, so it gets a synthetic one.
    """
    notification, bundle, listing = case.notification, delivery.bundle, delivery.listing
    if bundle is None or listing is None:
        return notification
    summary = Notification(
        uid=bundle.id,
        id=bundle.id,
        kind=Kind.SUMMARY,
        type=listing.type,
        priority=delivery.priority,
        occurred_at=delivery.due_at,
        raised_at=delivery.due_at,
        clock_offset=notification.clock_offset,
    )
    if not bundle.is_group:
        return summary
    # Use the group's tag, and keep the rest of `data`, such as the sound settings.
    data = {key: value for key, value in notification.data.items() if key != "tag"}
    return replace(summary, group=notification.group, type=notification.type, data=data)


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


def _listed(bundle: Bundle, listing: Listing) -> Text:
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
    # The title already says "digest", so drop that word from the rule's name.
    words = bundle.batch.rpartition(".")[2].split("_")
    rule = " ".join(word for word in words if word != HoldKind.DIGEST)
    is_nameless = bundle.kind is HoldKind.DIGEST and not rule
    form = "plain_digest" if is_nameless else bundle.kind
    title = say("summary", form=form, count=listing.count, rule=rule)
    return Text(title, joined("\n\n", blocks))
