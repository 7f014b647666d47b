"""Helpers for calls from Home Assistant: identifying the caller, and translating errors."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Final, NamedTuple

from homeassistant.const import ATTR_ENTITY_ID, EVENT_CALL_SERVICE
from homeassistant.core import CALLBACK_TYPE, Context, HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError, Unauthorized, UnknownUser
from homeassistant.util.ulid import ulid_now
import probatio

from ..const import DOMAIN
from ..coordinator import Coordinator
from ..engine import (
    SYSTEM,
    Actor,
    ActorKind,
    Answerer,
    Holiday,
    Notification,
    Person,
    Refusal,
    RefusalCode,
    Request,
    Silence,
)
from ..outbox.loop_guard import refuse_loop
from ..phrases import say
from ..schema.mapping import describe_invalid, under, unknown
from ..schema.request import parse_request
from ..schema.salvage import as_meant, salvage

_STARTS: Final = ("automation_triggered", "script_started")


@contextmanager
def refusals_explained() -> Iterator[None]:
    """Turn bad input and the engine's refusals into Home Assistant's errors."""
    try:
        yield
    except probatio.Invalid as error:
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key="invalid_input",
            translation_placeholders={"cause": describe_invalid(error)},
        ) from error
    except Refusal as refusal:
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key=refusal.grounds.value,
            translation_placeholders=refusal.details,
        ) from refusal


class Caller(NamedTuple):
    """Who made a call. An automation has no person, and is trusted like an admin."""

    coordinator: Coordinator
    context: Context
    person: Person | None
    trusted: bool
    name: str | None

    @property
    def actor(self) -> Actor:
        """Return the caller as the history names them."""
        if self.person:
            return Actor(
                ActorKind.PERSON, self.person.key, self.person.name, self.trusted
            )
        if self.context.user_id:
            return Actor(ActorKind.USER, self.context.user_id, self.name, self.trusted)
        return runner_of(self.coordinator.hass, self.context)

    def request(self, fields: Mapping[str, Any]) -> Request:
        """Return the request that the caller's fields describe."""
        return parse_request(fields, raised_by=self.actor)

    def raise_(
        self, fields: Mapping[str, Any], mistake: probatio.Invalid | None = None
    ) -> Notification:
        """Raise the notification that the caller's fields describe."""
        refuse_loop(self.context)
        # A program's null means "left out". An automation's is a template that found
        # nobody, and must not make a private message public.
        if (
            fields.get("to", "") is None
            and runner_of(self.coordinator.hass, self.context).id
        ):
            fields = {**fields, "to": ()}
        with self.request_to_raise(fields, self.actor, mistake=mistake) as request:
            return self.coordinator.async_raise(request)

    @contextmanager
    def request_to_raise(
        self,
        fields: Mapping[str, Any],
        raised_by: Actor,
        *,
        defaults: Mapping[str, Any] | None = None,
        mistake: probatio.Invalid | None = None,
    ) -> Iterator[Request]:
        """Yield the request that some fields describe, or raise probatio.Invalid.

        An alarm with a mistake is yielded without it, and the error comes afterwards.
        `mistake` is an error that was found in another part of the call.
        """
        try:
            request = parse_request({**(defaults or {}), **fields}, raised_by)
        except probatio.Invalid as error:
            mistake = mistake or error
        if mistake is None:
            yield request
            return
        try:
            request = salvage(as_meant(fields), raised_by, defaults).request
            is_alarm = self.coordinator.async_is_alarm(request)
        except probatio.Invalid, Refusal:
            is_alarm = False
        if not is_alarm:
            raise mistake
        yield request
        raise probatio.Invalid(
            say("invalid.alarm_raised", cause=describe_invalid(mistake))
        )

    def silence(self, fields: Mapping[str, Any]) -> str:
        """Begin the silence that some validated fields describe, and return its id."""
        now, actor = self.coordinator.clock.now(), self.actor
        tree = self.coordinator.directory.tree
        silence = Silence(
            id=ulid_now(),
            at=tree.locate(fields["at"]) if fields.get("at") else None,
            type=fields.get("type") or None,
            include_critical=fields["include_critical"],
            since=now,
            until=now + fields["duration"],
            by=actor.name or say("actor.automation"),
        )
        self.coordinator.async_apply(lambda engine, now: engine.silence(silence, now))
        return silence.id

    def start_holiday(self, fields: Mapping[str, Any]) -> None:
        """Begin the holiday that some validated fields describe."""
        roster = self.coordinator.directory.roster
        for name in roster.unknown(fields["cover"]):
            with under("cover"):
                raise unknown("person", name, list(roster.people))
        cover = tuple(
            key
            for name in fields["cover"]
            for key in [each.key for each in roster.named(name)] or [name]
        )
        holiday = Holiday(
            until=self.coordinator.clock.steady(fields["until"]), cover=cover
        )
        self.coordinator.async_apply(
            lambda engine, now: engine.set_holiday(holiday, now)
        )

    def acting_as(self, name: str | None) -> Person | None:
        """Return the named person, if the caller may act for them.

        The default is the caller.
        """
        if name is None:
            return self.person
        named = self.coordinator.directory.roster.named(name)
        if not self.trusted and named != [self.person]:
            raise Unauthorized(context=self.context)
        if len(named) != 1:
            raise Refusal(RefusalCode.NO_SUCH_PERSON)
        return named[0]

    def as_answerer(self, way: str, name: str | None = None) -> Answerer:
        """Return the engine's Answerer for the caller, or for the person they act for."""
        person = self.acting_as(name)
        return Answerer(
            way=way,
            person=person.key if person else None,
            trusted=self.trusted,
            name=self.name,
        )

    def require_person(self, name: str | None) -> Person:
        """Return the person that a call is about, or refuse a call that has none."""
        if (person := self.acting_as(name)) is None:
            raise ServiceValidationError(
                translation_domain=DOMAIN, translation_key="person_needed"
            )
        return person


@callback
def async_follow_runners(hass: HomeAssistant) -> CALLBACK_TYPE:
    """Listen for automation and script starts, so that `runner_of` can identify them.

    Core only creates an event, and makes it a context's origin, if something listens
    for it.
    """
    stops = [hass.bus.async_listen(each, callback(lambda _: None)) for each in _STARTS]

    @callback
    def stop() -> None:
        for each in stops:
            each()

    return stop


def runner_of(hass: HomeAssistant, context: Context) -> Actor:
    """Return the automation or script that began a context, by its first event."""
    if (origin := context.origin_event) is None:
        return SYSTEM
    entity_id = origin.data.get(ATTR_ENTITY_ID)
    if origin.event_type == EVENT_CALL_SERVICE:
        entity_id = f"{origin.data['domain']}.{origin.data['service']}"
    state = hass.states.get(entity_id) if isinstance(entity_id, str) else None
    if state is None or state.domain not in (ActorKind.AUTOMATION, ActorKind.SCRIPT):
        return SYSTEM
    return Actor(ActorKind(state.domain), state.entity_id, state.name)


async def async_get_caller(
    hass: HomeAssistant, coordinator: Coordinator, context: Context
) -> Caller:
    """Return who is behind a context."""
    if context.user_id is None:
        return Caller(coordinator, context, person=None, trusted=True, name=None)
    if (user := await hass.auth.async_get_user(context.user_id)) is None:
        raise UnknownUser(context=context)
    person = coordinator.directory.roster.person_of_user(user.id)
    return Caller(coordinator, context, person, trusted=user.is_admin, name=user.name)
