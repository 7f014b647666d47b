"""The checks: each is a pure function from a snapshot to its findings."""

from collections.abc import Callable, Iterator
from typing import Any, Final

from ..engine import DAY
from ..outbox.channel_status import OUTAGE_COUNTS_AFTER
from ..phrases import duration, say
from .findings import NO_KEYS, Finding, FindingKind as Kind, Level
from .home_snapshot import (
    AlertMessage,
    PersonState,
    PhoneState,
    Snapshot,
    WayFault,
    WayKey,
)

# From this hour until the morning, a phone should be ready to ring.
BEDTIME: Final = 21
_MORNING: Final = 7
_SILENT_AFTER: Final = 3 * DAY
_UNREHEARSED_AFTER: Final = 180 * DAY


def _finding(
    kind: Kind, level: Level, subject: str, words: dict[str, Any], **more: Any
) -> Finding:
    text, cure = say(f"finding.{kind}", **words), say(f"cure.{kind}", **words)
    return Finding(
        kind=kind, level=level, subject=subject, text=text, cure=cure, **more
    )


def _counts(fault: WayFault) -> bool:
    return fault.is_permanent or fault.duration >= OUTAGE_COUNTS_AFTER


def fault_of(home: Snapshot, way: WayKey) -> WayFault | None:
    """Return why a way is not to be counted on, if it is not."""
    channel, destination = way
    for fault in home.faults:
        if (
            fault.channel == channel
            and fault.destination in (None, destination)
            and _counts(fault)
        ):
            return fault
    return None


def can_be_told(home: Snapshot, person: PersonState) -> bool:
    """Return whether a person has a way that works, even one that does not ring."""
    return any(fault_of(home, way.key) is None for way in person.ways)


def can_be_rung(home: Snapshot, person: PersonState) -> bool:
    """Return whether a person has a way that works and rings."""
    return any(way.rings and not fault_of(home, way.key) for way in person.ways)


def _dead_sensors(home: Snapshot) -> Iterator[Finding]:
    for sensor in home.sensors:
        since = sensor.down_since
        if since is not None and home.now - since >= OUTAGE_COUNTS_AFTER:
            form = "unreadable" if sensor.is_unreadable else "offline"
            yield _finding(
                Kind.DEAD_SENSOR,
                Level.BROKEN,
                sensor.entity_id,
                {"name": sensor.name, "time": home.spoken(since), "form": form},
                alerts=sensor.alerts,
                has_message=sensor.is_known_to_be_down,
            )
        elif (since := sensor.gone_since) is not None:
            # Only weak, since whoever removed it on purpose must be able to dismiss it.
            words = {"name": sensor.name, "time": home.spoken(since), "form": "gone"}
            yield _finding(Kind.DEAD_SENSOR, Level.WEAK, sensor.entity_id, words)


def _weak_sensors(home: Snapshot) -> Iterator[Finding]:
    for sensor in home.sensors:
        for kind, is_found in (
            (Kind.UNWATCHED_SENSOR, sensor.is_unwatched),
            (Kind.UNPROVEN_SENSOR, sensor.is_unproven),
            (Kind.LOW_BATTERY, sensor.has_low_battery),
        ):
            if is_found:
                words = {"name": sensor.name}
                yield _finding(
                    kind, Level.WEAK, sensor.entity_id, words, alerts=sensor.alerts
                )


def _alerts_that_cannot_fire(home: Snapshot) -> Iterator[Finding]:
    for alert in home.alerts:
        if alert.defect:
            yield _finding(
                Kind.ALERT_CANNOT_FIRE,
                Level.BROKEN,
                alert.key,
                {"name": alert.name, "cause": alert.defect},
                alerts=(alert.key,),
                has_repair=True,
            )


def _miss(home: Snapshot, message: AlertMessage) -> dict[str, str] | None:
    """Return the words for whom a message would miss, if it must not miss them."""
    missed = {}
    for each in message.recipients:
        faults = [fault_of(home, way) for way in sorted(each.ways)]
        if all(faults):
            missed[each] = faults[0].cause if faults and faults[0] else each.reason
    for each, cause in missed.items():
        if each.is_named:
            return {"form": "person", "person": each.name, "cause": cause}
    if len(missed) < len(message.recipients):
        return None
    return {"cause": next(iter(missed.values()), say("finding.nobody_there"))}


def _alerts_that_reach_nobody(home: Snapshot) -> Iterator[Finding]:
    for alert in home.alerts:
        for message in alert.messages:
            if words := _miss(home, message):
                which = (
                    say("finding.first_message", name=alert.name, sensor=message.sensor)
                    if message.after is None
                    else say(
                        "finding.step", name=alert.name, after=duration(message.after)
                    )
                )
                yield _finding(
                    Kind.ALERT_REACHES_NOBODY,
                    Level.BROKEN,
                    alert.key,
                    words | {"message": which},
                    alerts=(alert.key,),
                )
                break
        else:
            alarms = [each for each in alert.messages if each.is_alarm]
            if alarms and not any(to.rings for m in alarms for to in m.recipients):
                yield _finding(
                    Kind.ALERT_REACHES_NOBODY,
                    Level.BROKEN,
                    alert.key,
                    {"form": "mail", "name": alert.name},
                    alerts=(alert.key,),
                )


def _alerts_that_are_off(home: Snapshot) -> Iterator[Finding]:
    for alert in home.alerts:
        words = {"name": alert.name}
        if alert.is_on and alert.silenced_until is not None:
            words |= {"form": "silenced", "time": home.spoken(alert.silenced_until)}
        if alert.is_urgent and (not alert.is_on or "form" in words):
            part = words.get("form", "")
            yield _finding(
                Kind.ALERT_OFF,
                Level.WEAK,
                alert.key,
                words,
                part=part,
                alerts=(alert.key,),
            )


def _unreachable_people(home: Snapshot) -> Iterator[Finding]:
    for person in home.people.values():
        dead = [(w, fault) for w in person.ways if (fault := fault_of(home, w.key))]
        is_broken = (
            person.is_needed
            and person.has_had_ringing_way
            and not can_be_rung(home, person)
        )
        if is_broken and not any(way.rings for way, _ in dead):
            words = {"form": "gone", "name": person.name}
            yield _finding(
                Kind.UNREACHABLE_PERSON,
                Level.BROKEN,
                person.key,
                words,
                person=person.key,
            )
        for way, fault in dead:
            words = {"name": person.name, "way": way.name, "cause": fault.cause}
            if is_broken and way.rings:
                yield _finding(
                    Kind.UNREACHABLE_PERSON,
                    Level.BROKEN,
                    person.key,
                    words,
                    person=person.key,
                    is_final=fault.is_final,
                    has_repair=fault.has_repair,
                )
                is_broken = False
            elif fault.is_permanent and fault.destination:
                yield _finding(
                    Kind.UNREACHABLE_PERSON,
                    Level.WEAK,
                    person.key,
                    words | {"form": "one_way"},
                    part=way.name,
                    person=person.key,
                )


def _check_ins_without_keys(home: Snapshot) -> Iterator[Finding]:
    if home.calls_have_keys:
        return
    asked = {
        recipient.party: recipient.name
        for alert in home.alerts
        for message in alert.messages
        if alert.is_check_in and message.after is None
        for recipient in message.recipients
        if recipient.is_only_called
    }
    for key, name in asked.items():
        # Only weak, since an unanswered check-in does wake the helpers.
        words = {"form": NO_KEYS, "name": name}
        yield _finding(
            Kind.UNREACHABLE_PERSON, Level.WEAK, key, words, part=NO_KEYS, person=key
        )


def _why_quiet(phone: PhoneState) -> str | None:
    if phone.is_in_total_silence:
        return "silence"
    if phone.is_volume_lowest:
        return "volume"
    return "battery" if phone.is_battery_flat else None


def _phones(home: Snapshot) -> Iterator[Finding]:
    is_night = not _MORNING <= home.hour < BEDTIME
    for person in home.people.values():
        for phone in person.phones if person.is_needed else ():
            words = {"name": person.name, "phone": phone.name}
            whose = {"part": phone.id, "person": person.key}
            if is_night and (why := _why_quiet(phone)):
                yield _finding(
                    Kind.QUIET_PHONE,
                    Level.BROKEN,
                    person.key,
                    words | {"form": why},
                    **whose,
                )
            since = phone.unconfirmed_since
            if since is not None and home.now - since >= _SILENT_AFTER:
                words["time"] = home.spoken(since)
                yield _finding(
                    Kind.SILENT_PHONE, Level.WEAK, person.key, words, **whose
                )


def _unrehearsed_people(home: Snapshot) -> Iterator[Finding]:
    for person in home.people.values():
        last = person.answered_at
        if person.is_needed and (last is None or home.now - last >= _UNREHEARSED_AFTER):
            words = {"name": person.name}
            if not person.ways:
                words["form"] = "no_way"
            elif last is None:
                words["form"] = "never"
            yield _finding(
                Kind.UNREHEARSED, Level.WEAK, person.key, words, person=person.key
            )


def _failing_channels(home: Snapshot) -> Iterator[Finding]:
    personal = {way.key for person in home.people.values() for way in person.ways}
    failing: dict[str, WayFault] = {}
    for fault in filter(_counts, home.faults):
        # A provider that refuses one person's address is working.
        if not (fault.is_permanent and (fault.channel, fault.destination) in personal):
            failing.setdefault(fault.channel, fault)
    for name, fault in failing.items():
        yield _finding(
            Kind.FAILING_CHANNEL,
            Level.BROKEN,
            name,
            {"name": name, "time": home.spoken(fault.since), "cause": fault.cause},
            is_final=fault.is_final,
            has_repair=fault.has_repair,
        )


def _heartbeat(home: Snapshot) -> Iterator[Finding]:
    if not home.has_heartbeat:
        yield _finding(Kind.NO_HEARTBEAT, Level.WEAK, "heartbeat", {})
    elif home.heartbeat_error:
        words = {"cause": home.heartbeat_error}
        yield _finding(Kind.FAILING_HEARTBEAT, Level.WEAK, "heartbeat", words)


CHECKS: Final[tuple[Callable[[Snapshot], Iterator[Finding]], ...]] = (
    _dead_sensors,
    _weak_sensors,
    _alerts_that_cannot_fire,
    _alerts_that_reach_nobody,
    _alerts_that_are_off,
    _unreachable_people,
    _check_ins_without_keys,
    _phones,
    _unrehearsed_people,
    _failing_channels,
    _heartbeat,
)


def check(home: Snapshot) -> list[Finding]:
    """Return all that is wrong with a home, the broken first."""
    findings = [finding for each in CHECKS for finding in each(home)]
    order = list(Kind)
    return sorted(findings, key=lambda f: (not f.is_broken, order.index(f.kind)))


def failing_now(home: Snapshot) -> list[str]:
    """Return the names of the sensors and channels that fail, but not for long enough to count."""
    sensors = (
        each.name
        for each in home.sensors
        if each.down_since is not None
        and home.now - each.down_since < OUTAGE_COUNTS_AFTER
    )
    channels = (each.channel for each in home.faults if not _counts(each))
    return [*dict.fromkeys(channels), *sensors]
