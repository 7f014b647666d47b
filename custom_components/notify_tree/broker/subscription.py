"""Topic filters, and which subscriber a message is for."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
import re
from typing import Any, Final

# At the start of a filter, this stands for the configured topic prefix.
PREFIX: Final = "~"


@dataclass(frozen=True, slots=True)
class Received:
    """A message from the broker."""

    topic: str
    payload: bytes
    # The topic's prefix. It is the previous prefix if the message was queued before the
    # prefix changed.
    prefix: str


# If a handler returns a future, the message is acknowledged once that future is done.
type Handler = Callable[[Received], Awaitable[asyncio.Future[Any] | None]]


@dataclass(eq=False, slots=True)
class Subscription:
    """One subscriber's interest in some topics."""

    filters: tuple[str, ...]
    handler: Handler
    inbound_only: bool
    active: bool = True


@dataclass(frozen=True, slots=True)
class TopicRoute:
    """One filter of a subscription, under one prefix."""

    filter: str
    prefix: str
    subscription: Subscription
    pattern: re.Pattern[str]


def routes_of(subscriptions: Iterable[Subscription], prefix: str) -> list[TopicRoute]:
    """Return a route for every filter, with `~` replaced by the prefix."""
    routes = []
    for subscription in subscriptions:
        for written in subscription.filters:
            full = prefix + written[1:] if written.startswith(PREFIX) else written
            routes.append(TopicRoute(full, prefix, subscription, _pattern(full)))
    return routes


def find_route(routes: Iterable[TopicRoute], topic: str) -> TopicRoute | None:
    """Return the first route that a topic matches."""
    for route in routes:
        if route.pattern.fullmatch(topic):
            return route
    return None


def _pattern(topic_filter: str) -> re.Pattern[str]:
    """Translate MQTT's wildcards. `a/#` matches `a` too."""
    pattern = re.escape(topic_filter).replace(r"\+", "[^/]*")
    return re.compile(pattern.replace(r"/\#", "(/.*)?"), re.DOTALL)
