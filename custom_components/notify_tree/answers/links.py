"""Links that answer without a login: in mail, in messengers and behind ntfy's buttons."""

from dataclasses import replace
from http import HTTPStatus
from typing import Final

from homeassistant.core import HomeAssistant

from ..channels.base import Button, Offer
from ..const import DOMAIN
from ..coordinator import Coordinator
from ..engine import Answerer, Case, Delivery, Refusal, party_of
from . import link_tokens
from .common import VALID_FOR, base_url, choice_id, picks
from .link_page import Page, Pages

PATH: Final = f"/api/{DOMAIN}/answer"
# The token goes in the query, because Home Assistant's debug log records the path of
# every request.
TOKEN: Final = "token"


class Links:
    """Makes signed answer links, and handles them when they are opened."""

    def __init__(self, hass: HomeAssistant, coordinator: Coordinator) -> None:
        """Fetch the signing key."""
        self._hass = hass
        self._coordinator = coordinator
        self._key = coordinator.secret("links")

    def offer(self, case: Case, delivery: Delivery) -> Offer:
        """Return a message's links, if it may have any."""
        # Whoever reads a shared channel answers as the channel, never as a person.
        party = delivery.party
        if party not in case.parties or self._answerer(party) is None:
            return Offer()
        allow_http = self._coordinator.settings.allow_http_links
        base = base_url(
            self._hass, require_ssl=not allow_http, allow_internal=allow_http
        )
        if base is None:
            return Offer()
        expires_at = int(case.notification.wall(delivery.due_at) + VALID_FOR)
        buttons = []
        for pick, title in picks(case.seen_by(party)).items():
            token = link_tokens.sign(
                link_tokens.Grant(
                    case.uid, party, pick, expires_at, delivery.listing_id
                ),
                self._key,
            )
            buttons.append(Button(title, "", f"{base}{PATH}?{TOKEN}={token}"))
        return Offer(buttons=tuple(buttons))

    async def async_open(self, token: str, *, confirmed: bool) -> Page:
        """Return a link's page. If `confirmed`, record the link's answer first."""
        coordinator = self._coordinator
        # Use the home's language until the token tells us who the reader is.
        pages = Pages(coordinator.languages.home)
        try:
            grant = link_tokens.read(token, self._key)
            uids = await coordinator.async_find(uid=grant.uid)
        except link_tokens.ExpiredToken as expired:
            if reader := self._answerer(coordinator.view.party_now(expired.party)):
                pages = Pages(coordinator.languages.of(reader.person, reader.channel))
            return pages.notice(HTTPStatus.GONE, "expired")
        except link_tokens.BadToken, Refusal:
            return pages.notice(HTTPStatus.NOT_FOUND, "invalid")
        case = coordinator.view.cases[grant.uid]
        party = coordinator.view.party_now(grant.party)
        answerer = self._answerer(party)
        if answerer is None or party not in case.parties:
            return pages.notice(HTTPStatus.NOT_FOUND, "invalid")
        pages = Pages(coordinator.languages.of(answerer.person, answerer.channel))
        view = coordinator.view
        members = view.members(case, grant.listing_id)
        # In a group, the link's own notification may have ended while other members
        # still need an answer. If so, use one of those.
        case = next((each for each in (case, *members) if each.needs(party)), case)
        if not case.facts.open:
            return pages.closed(case, members, party, just_now=False)
        if not confirmed:
            return pages.question(case, members, party, grant.pick, answerer.name or "")
        coordinator.async_answer(
            uids,
            replace(answerer, listing_id=grant.listing_id),
            choice_id(case.notification, grant.pick),
        )
        await coordinator.async_flush()
        return pages.closed(case, members, party, just_now=True)

    def _answerer(self, party: str) -> Answerer | None:
        """Return the person or shared channel behind a party, if it may still answer."""
        roster = self._coordinator.directory.roster
        if person := roster.people.get(party):
            return Answerer(way="link", person=person.key, name=person.name)
        for channel in roster.shared:
            if channel.allow_answers and party_of(None, channel.name) == party:
                return Answerer(way="link", channel=channel.name, name=channel.name)
        return None
