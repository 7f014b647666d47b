"""The `notify_tree.*` actions, and who may call each."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from homeassistant.helpers.dispatcher import async_dispatcher_connect
import probatio

from .. import repair_issues
from ..config.yaml_section import async_read_section
from ..const import DOMAIN
from ..engine import (
    Answered,
    Decision,
    Fact,
    Referred,
    Refusal,
    RefusalCode,
    Resolved,
    Text,
)
from ..reporting import records
from ..reporting.records import Record
from ..runtime import DATA_YAML, SIGNAL_CHANGED, Runtime, async_await_runtime
from ..schema import actions as schemas, values
from ..schema.mapping import lower_keys, without_blanks
from ..sources.caller import Caller, async_get_caller, refusals_explained
from ..sources.mark_all_read import async_mark_all_read
from ..storage.reads import Filter

type Fields = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class _Action:
    run: Callable[[Runtime, Caller, Fields], Awaitable[Record | None]]
    schema: Callable[[Any], Any]
    response: SupportsResponse = SupportsResponse.OPTIONAL
    trusted_only: bool = False


async def _send(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    notification = caller.raise_(fields)
    response = {
        "id": notification.id,
        "stored": await runtime.coordinator.async_flush(),
    }
    # Only trusted callers see this, since it reveals whether an address belongs to
    # someone in the household.
    if caller.trusted and (unknown := _unknown_recipients(runtime, fields)):
        return response | {"unknown": unknown}
    return response


def _unknown_recipients(runtime: Runtime, fields: Fields) -> list[str]:
    to = values.words(without_blanks(lower_keys(fields).get("to")))
    return runtime.coordinator.directory.roster.unknown(to)


def _with_comma_names_as_keys(runtime: Runtime, fields: Fields) -> Fields:
    """Replace names in `to` that contain a comma with keys, so they are not split in two."""
    if not isinstance(to := fields.get("to"), (str, list)):
        return fields
    roster, names = runtime.coordinator.directory.roster, []
    for name in to if isinstance(to, list) else [to]:
        people = roster.named(name) if isinstance(name, str) and "," in name else []
        names += [each.key for each in people] or [name]
    return {**fields, "to": names}


async def _ask(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    coordinator, request = runtime.coordinator, {"ack": True, **fields}
    options, mistake = {"timeout": request.pop("timeout", None)}, None
    try:
        options = schemas.ASK_OPTIONS(options)
    except probatio.Invalid as error:
        mistake = error
    notification = caller.raise_(request, mistake)
    # If the id is a duplicate, the original may have been answered already.
    fact: Fact | None = coordinator.view.cases[notification.uid].facts.answer
    if fact is None:
        with suppress(TimeoutError):
            async with asyncio.timeout(options["timeout"]):
                fact = await _async_next_fact(runtime.hass, notification.uid)
    answer = fact if isinstance(fact, Answered) else None
    return {
        "id": notification.id,
        "answer": answer and answer.choice,
        "person": answer and answer.by,
        "acknowledged": answer is not None and not isinstance(answer, Referred),
    }


async def _async_next_fact(hass: HomeAssistant, uid: str) -> Fact:
    closed: asyncio.Future[Fact] = hass.loop.create_future()

    @callback
    def on_change(decisions: Sequence[Decision]) -> None:
        for fact in decisions:
            if isinstance(fact, Answered | Resolved) and fact.uid == uid:
                if not closed.done():
                    closed.set_result(fact)
                return

    unsubscribe = async_dispatcher_connect(hass, SIGNAL_CHANGED, on_change)
    try:
        return await closed
    finally:
        unsubscribe()


async def _acknowledge(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    coordinator, answerer = (
        runtime.coordinator,
        caller.as_answerer("action", fields.get("person")),
    )
    uids = await _async_find(runtime, fields)
    result = coordinator.async_answer(uids, answerer, fields.get("answer"))
    record = records.case_record(result.case)
    await coordinator.async_flush()
    return {"first": result.first} | {
        key: record[key] for key in ("id", "state", "acknowledged_by", "answer")
    }


async def _resolve(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    # An automation must not resolve another site's alarm that happens to have the same
    # id.
    coordinator, own_only = runtime.coordinator, caller.context.user_id is None
    # Automations often resolve something that was never raised, so that is no error.
    with suppress(Refusal):
        uids = await _async_find(runtime, fields, own_only=own_only)
        all_clear = Text(None, fields["message"]) if fields.get("message") else None
        # Resolve the replaced notifications first, without an all-clear, so that only
        # the current ones get it.
        replaced = [uid for uid in uids if coordinator.view.cases[uid].replaced]
        coordinator.async_resolve(replaced, caller.actor)
        coordinator.async_resolve(uids, caller.actor, all_clear)
    await coordinator.async_flush()


async def _snooze(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    person = caller.require_person(fields.get("person"))
    uids = await _async_find(runtime, fields)
    runtime.coordinator.async_snooze(uids, person.key, fields["duration"])
    await runtime.coordinator.async_flush()


async def _silence(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    id_ = caller.silence(fields)
    await runtime.coordinator.async_flush()
    return {"id": id_}


async def _unsilence(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    runtime.coordinator.async_unsilence(fields.get("id"), caller.actor)
    await runtime.coordinator.async_flush()


async def _start_holiday(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    caller.start_holiday(fields)
    await runtime.coordinator.async_flush()


async def _end_holiday(runtime: Runtime, _caller: Caller, _fields: Fields) -> None:
    runtime.coordinator.async_apply(lambda engine, now: engine.set_holiday(None, now))
    await runtime.coordinator.async_flush()


async def _inbox(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    person = caller.require_person(fields.get("person"))
    wanted = Filter(inbox=True, unread=fields["unread"], limit=fields["limit"])
    return {"notifications": await runtime.history.async_inbox(person.key, wanted)}


async def _mark_read(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    coordinator, person = (
        runtime.coordinator,
        caller.require_person(fields.get("person")),
    )
    if fields.get("id") or fields.get("thread"):
        coordinator.async_mark_read(person.key, await _async_find(runtime, fields))
        await coordinator.async_flush()
    else:
        await async_mark_all_read(coordinator, person.key)


async def _history(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    source, name = fields.get("source"), fields.get("person")
    directory = runtime.coordinator.directory
    open_ = runtime.coordinator.view.open_incidents() if fields.get("open") else None
    wanted = Filter(
        uids=None if open_ is None else [case.uid for case in open_],
        id=fields.get("id"),
        source=source and directory.tree.locate(source),
        type=fields.get("type"),
        person=name and caller.require_person(name).key,
        since=fields.get("since"),
        limit=fields["limit"],
    )
    return {"notifications": await runtime.history.async_list(wanted)}


async def _explain(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    # The text does not affect who is told. A default type lets the caller leave it out.
    request = caller.request({"type": "general", **fields})
    return records.preview_record(runtime.coordinator.async_explain(request))


async def _status(runtime: Runtime, _caller: Caller, _fields: Fields) -> Record:
    return await runtime.history.async_status()


async def _check(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    safety = runtime.safety
    await safety.async_check(probe=fields.get("probe", False))
    keys = ("kind", "level", "subject", "text", "cure")
    return {
        "whole": bool(safety.is_whole),
        "findings": [
            {key: str(getattr(each, key)) for key in keys} for each in safety.findings
        ],
    }


async def _retry(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    coordinator, channel, uids = runtime.coordinator, None, None
    if name := fields.get("channel"):
        if (policy := coordinator.directory.roster.channel_named(name)) is None:
            raise Refusal(RefusalCode.NO_SUCH_CHANNEL, channel=name)
        channel = policy.name
    if fields.get("id"):
        uids = await _async_find(runtime, fields)
    return {"retried": await coordinator.async_retry(uids, channel)}


async def _reload(runtime: Runtime, _caller: Caller, _fields: Fields) -> None:
    await runtime.async_reload()


async def _async_find(
    runtime: Runtime, fields: Fields, *, own_only: bool = False
) -> list[str]:
    return await runtime.coordinator.async_find(
        id=fields.get("id"), thread=fields.get("thread"), own_only=own_only
    )


_NONE, _ONLY = SupportsResponse.NONE, SupportsResponse.ONLY
ACTIONS: Final = {
    "send": _Action(_send, dict),
    "ask": _Action(_ask, lower_keys),
    "acknowledge": _Action(_acknowledge, schemas.ACKNOWLEDGE),
    "snooze": _Action(_snooze, schemas.SNOOZE, _NONE),
    "inbox": _Action(_inbox, schemas.INBOX, _ONLY),
    "mark_read": _Action(_mark_read, schemas.MARK_READ, _NONE),
    "resolve": _Action(_resolve, schemas.RESOLVE, _NONE, trusted_only=True),
    "silence": _Action(_silence, schemas.SILENCE, trusted_only=True),
    "unsilence": _Action(_unsilence, schemas.UNSILENCE, _NONE, trusted_only=True),
    "start_holiday": _Action(
        _start_holiday, schemas.START_HOLIDAY, _NONE, trusted_only=True
    ),
    "end_holiday": _Action(_end_holiday, schemas.NOTHING, _NONE, trusted_only=True),
    "history": _Action(_history, schemas.HISTORY, _ONLY, trusted_only=True),
    "explain": _Action(_explain, dict, _ONLY, trusted_only=True),
    "status": _Action(_status, schemas.NOTHING, _ONLY, trusted_only=True),
    "check": _Action(_check, schemas.CHECK, trusted_only=True),
    "retry": _Action(_retry, schemas.RETRY, trusted_only=True),
    "reload": _Action(_reload, schemas.NOTHING, _NONE, trusted_only=True),
}


async def _async_run(action: _Action, call: ServiceCall) -> ServiceResponse:
    try:
        runtime = await async_await_runtime(call.hass)
    except ServiceValidationError:
        if action.run is not _reload:
            raise
        await _async_reload_while_stopped(call)
        return None
    caller = await async_get_caller(call.hass, runtime.coordinator, call.context)
    if action.trusted_only and not caller.trusted:
        raise Unauthorized(context=call.context)
    with refusals_explained():
        fields = _with_comma_names_as_keys(runtime, action.schema(dict(call.data)))
        return await action.run(runtime, caller, fields)


async def _async_reload_while_stopped(call: ServiceCall) -> None:
    """Read the YAML for the next start, so that `homeassistant.reload_all` works."""
    if user_id := call.context.user_id:
        user = await call.hass.auth.async_get_user(user_id)
        if not (user and user.is_admin):
            raise Unauthorized(context=call.context)
    call.hass.data[DATA_YAML] = await async_read_section(call.hass)
    repair_issues.async_withdraw(call.hass, "reload_refused")


@callback
def async_register(hass: HomeAssistant) -> None:
    """Register the actions.

    They validate their own fields, to give better error messages.
    """
    for name, action in ACTIONS.items():
        hass.services.async_register(
            DOMAIN, name, partial(_async_run, action), supports_response=action.response
        )
