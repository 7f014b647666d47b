"""What a payload is read as, and why one is refused."""

import json
import random

import pytest

from custom_components.notify_tree.engine import Priority, Request, Rule
from custom_components.notify_tree.schema.request import FIELDS, MAX_BYTES
from custom_components.notify_tree.sources.mqtt_payload import (
    AnswerCommand,
    TopicAction,
    Unreadable,
    read_leniently,
    read_message,
)
from tests.engine.world import World, person

LEAK = {"id": "leak-1", "title": "Café", "message": "Water", "priority": "critical"}


def read(payload, topic="raise"):
    if isinstance(payload, dict):
        payload = json.dumps(payload)
    return read_message(
        topic, payload.encode() if isinstance(payload, str) else payload
    )


def nested(depth):
    return (
        '{"message": "Deep", "payload": ' + '{"a": ' * depth + "1" + "}" * (depth + 1)
    )


@pytest.mark.parametrize(
    "text",
    [
        "The door is open",
        "✅ 温度\nsecond line",
        "42",
        "null",
        '"quoted"',
        '["a", "list"]',
        "[ALARM] Zone 3",
        "{{ 7*7 }}",
        "{% set x =",
        "{# note #}",
        "{name} is home",
        "{0} is home",
        "```\nls -l\n```",
        "//nas/share is full: {}",
    ],
)
def test_what_is_not_a_json_object_is_the_message(text):
    assert read(text) == Request(message=text)


@pytest.mark.parametrize(
    "payload",
    [
        json.dumps(LEAK, ensure_ascii=False),
        "\N{BYTE ORDER MARK}" + json.dumps(LEAK),
        "\r\n " + json.dumps(LEAK, indent=2).replace("\n", "\r\n") + "\r\n",
        json.dumps(LEAK) + "\0",
        f"```json\n{json.dumps(LEAK)}\n```\n",
        f"// From the {{boiler}}\n{json.dumps(LEAK)}",
        {key.upper(): value for key, value in LEAK.items()},
        {f"{key} ": value for key, value in LEAK.items()},
        LEAK | {"priority": "Critical"},
        LEAK | {"title": None, "Subject": "Café"},
        dict.fromkeys(FIELDS) | LEAK,
    ],
)
def test_one_event_reads_the_same_however_it_is_written(payload):
    assert read(payload) == Request(
        id="leak-1", title="Café", message="Water", priority=Priority.CRITICAL
    )


def test_other_keys_join_the_payload_and_replace_nothing():
    request = read(
        {
            "title": "Leak",
            "subject": "Plumbing",
            "Litres": 3,
            "zone": "outer",
            "payload": {"zone": "inner"},
        }
    )

    assert request.title == "Leak"
    assert request.payload == {"subject": "Plumbing", "Litres": 3, "zone": "inner"}


@pytest.mark.parametrize(
    ("topic", "source"),
    [
        ("raise", "area:attic"),
        ("raise/", "area:attic"),
        ("raise/area/garage", "area:garage"),
        ("raise/Area/Living Room/", "area:Living Room"),
        ("raise/floor/ground", "floor:ground"),
        ("raise/label/wet", "label:wet"),
        ("raise/device/In/Out sensor", "device:In/Out sensor"),
        ("raise/entity/binary_sensor.leak", "binary_sensor.leak"),
        ("raise/home", "home"),
        ("raise/room/garage", "room/garage"),
    ],
)
def test_source_in_the_topic_wins(topic, source):
    assert read({"message": "Hi", "sourceNode": "area:attic"}, topic).source == source


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ('{"message": "Water"', "line 1, column 20"),
        ('{\n  "message": "Water",\n  "id": leak\n}', "line 3, column 9"),
        ("{'message': 'Water'}", "line 1, column 2"),
        ('// Boiler\n {"id": leak}', "line 2, column 9"),
        ("{message: Water}", "line 1, column 2"),
        ('{"message": "One"}{"message": "Two"}', "line 1, column 19"),
        (b"Caf\xe9", "not UTF-8 text, at byte 4"),
        ("Water".encode("utf-16"), "not UTF-8"),
        ("Water".encode("utf-16-le"), "not UTF-8"),
        ("", "empty"),
        (" \n", "empty"),
        ("{}", "message"),
        ({"message": {"a": 1}}, "message: must be text"),
        ({"linkquality": 3, "id": "x" * 257}, "256"),
        pytest.param('{"a":' + "[" * 200_000, "16 levels|Broken", id="far too deep"),
    ],
)
def test_refusal_names_the_cause(payload, cause):
    with pytest.raises(Unreadable, match=cause):
        read(payload)


@pytest.mark.parametrize(
    "payload",
    [
        b'{"message": "Fire in the "Den"", "priority": "critical"}',
        b'{"priority": 5, "message": "Fire',
        b"{'message': 'Fire', 'Priority': 'Urgent'}",
        b"{message: Fire, priority: max}",
        "{“message”: “Fire”, “priority”: “critical”}".encode(),
        b'{"message": "Fire" "priority": "critical"}',
        b'{"img": "%s", "message": "Fire", "priority": "critical",}' % (b"A" * 9000),
        '{"message": "Fire", "priority": "critical"}'.encode("utf-16"),
        b'{"message": "Fire", "priority": "critical"}\0\x7f\x13',
    ],
)
def test_an_unreadable_payload_that_says_critical_is_an_alarm(payload):
    with pytest.raises(Unreadable):
        read(payload)

    request = read_leniently("raise/area/hall", payload)

    assert (request.priority, request.source) == (Priority.CRITICAL, "area:hall")
    assert "Fire" in request.message[:100]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_an_alarm_in_another_encoding_keeps_its_fields(encoding):
    fields = '{"message": "Küche", "priority": "critical", "to": "bob", "thread": "t"}'

    request = read_leniently("raise", fields.encode(encoding))

    assert (request.message, request.to, request.thread) == (
        "K\ufffdche",
        ("bob",),
        "t",
    )


@pytest.mark.parametrize(
    ("payload", "priority"),
    [
        (json.dumps(json.dumps(LEAK)), "critical"),
        (json.dumps([LEAK]), "critical"),
        (json.dumps([json.dumps([LEAK])]), "critical"),
        ("[" * 9000 + json.dumps(LEAK) + "]" * 9000, "critical"),
        (json.dumps([{"title": "Shop", "items": [{"priority": 5}]}]), "normal"),
        (json.dumps(json.dumps({"title": "Hi", "data": {"priority": 5}})), "normal"),
        ({"message": "Fine again", "prior": "critical"}, "normal"),
        ("'{message:Water,priority:critical}'", "critical"),
        ({"message": "Water", "priorty": "critical"}, "critical"),
        ({"message": "Water", "pressure": "critical"}, "normal"),
        ("Ticket {42}, priority: critical", "normal"),
    ],
    ids=lambda each: str(each)[:40],
)
def test_an_alarm_that_is_quoted_or_misspelt_is_still_one(payload, priority):
    assert read(payload).priority.word == priority


@pytest.mark.parametrize(
    "payload",
    [
        '{"message": "Battery critical", "priority": "low",}',
        '{"priority": 50,}',
        '{"priority": "", "critical": false,}',
        '{"priority": {"max": 3},}',
        '{"old-priority": "critical",}',
        '{"message": "Ticket priority: critical", "priority": "low",}',
    ],
)
def test_other_unreadable_payloads_are_no_alarms(payload):
    assert read_leniently("raise", payload.encode()).priority is Priority.NORMAL


MIB = 1024 * 1024
PICTURE = "QUJD" * MIB
LOG = 'level="info" priority="6"\n' * (MIB // 6)


@pytest.mark.parametrize(
    "bulk",
    [PICTURE, LOG, "é\\a" * (MIB // 3), "\\" * 2 * MIB],
    ids=["pictures", "logs", "escapes", "backslashes"],
)
def test_an_alarm_keeps_its_fields_between_two_huge_values(bulk):
    fields = {"message": "Intruder", "priority": "critical", "to": "bob"}
    payload = json.dumps({"before": bulk, **fields, "after": bulk})

    request = read_leniently("raise", payload.encode())

    assert request.priority is Priority.CRITICAL
    assert request.message == "Intruder"
    assert request.to == read_message("raise", json.dumps(fields).encode()).to


def test_a_rule_sees_the_fields_between_two_huge_pictures():
    payload = {"before": PICTURE, "type": "fire", "degrees": 90, "after": PICTURE}

    request = read_leniently("raise", json.dumps(payload).encode())

    assert (request.type, request.payload["degrees"]) == ("fire", 90)


@pytest.mark.parametrize("offset", [2 * MIB - 5, 3 * MIB, 6 * MIB - 5])
@pytest.mark.parametrize("filler", ["x", '"', "'"])
def test_a_critical_priority_is_found_anywhere_in_huge_broken_json(filler, offset):
    text = ("{,".ljust(offset, filler) + ',"Priority": "CRITICAL",').ljust(
        8 * MIB, filler
    )

    assert read_leniently("raise", text.encode()).priority is Priority.CRITICAL


@pytest.mark.parametrize("bulk", [PICTURE, LOG], ids=["pictures", "logs"])
def test_a_huge_message_that_is_no_alarm_does_not_become_one(bulk):
    payload = {"message": "Cat", "before": bulk, "priority": "normal", "after": bulk}

    request = read_leniently("raise", json.dumps(payload).encode())

    assert request.priority is Priority.NORMAL


def read_noting(payload):
    causes = []
    return read_message("raise", json.dumps(payload).encode(), causes.append), causes


@pytest.mark.parametrize(
    ("written", "priority"),
    [
        (1, "low"),
        (2, "low"),
        (3, "normal"),
        ("4", "high"),
        (5, "critical"),
        (5.0, "critical"),
        ("Urgent", "critical"),
    ],
)
def test_priority_may_be_on_ntfys_scale(written, priority):
    request, causes = read_noting({"message": "Pump has failed", "priority": written})

    assert (request.priority.word, causes) == (priority, [])


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("id", "x" * 257),
        ("image", "snapshot.jpg"),
        ("occurred_at", "yesterday"),
        ("expires_after", 60),
        ("ack", "perhaps"),
        ("title", {"en": "Pump"}),
        ("payload", "text"),
    ],
)
def test_unreadable_optional_field_moves_to_the_payload(key, value):
    request, [cause] = read_noting({"message": "Pump", key: value, "litres": 3})

    assert request == Request(message="Pump", payload={key: value, "litres": 3})
    assert cause.startswith(f"{key}: ")


def test_payload_that_is_too_deep_is_left_out():
    request, [cause] = read_noting(json.loads(nested(17)))

    assert request == Request(message="Deep")
    assert "16 levels" in cause


@pytest.mark.parametrize(
    "field", [{"to": []}, {"via": [{}]}, {"source": {"ip": 1}}, {"type": []}]
)
@pytest.mark.parametrize(
    ("priority", "by_rule", "told"),
    [("high", False, "a"), ("critical", False, "ab"), ("high", True, "ab")],
)
def test_an_unreadable_field_widens_who_hears_only_for_an_alarm(
    field, priority, by_rule, told
):
    rules = [Rule(name="all", priority=Priority.CRITICAL)] if by_rule else []
    world = World([person("a", admin=True), person("b")], rules=rules)
    request = read({"message": "Pills", "priority": priority} | field)
    case = world.engine.raise_(request, world.now)
    assert "".join(sorted(case.parties)) == told


@pytest.mark.parametrize(
    ("written", "gaps"),
    [("10m", (600,)), (["1m", "1h"], (60, 3600)), (5, ()), (True, ()), ("daily", ())],
)
def test_repeat_is_a_field_if_it_is_a_duration_and_else_in_the_payload(written, gaps):
    request, causes = read_noting({"message": "Pump", "repeat": written})

    payload = {} if gaps else {"repeat": written}
    assert (request.repeat, request.payload, causes) == (gaps, payload, [])


@pytest.mark.parametrize("written", [9, "critcal", "P1"])
def test_unreadable_priority_counts_as_high(written):
    request, [cause] = read_noting({"message": "Pump", "priority": written})

    assert (request.priority.word, request.payload) == ("high", {"priority": written})
    assert cause.startswith("priority: ")


def test_numbers_as_python_writes_them_are_taken():
    odd = {"level": float("nan"), "rate": float("-inf"), "serial": 10**30}
    request, causes = read_noting({"message": "Flood", "priority": "critical", **odd})

    assert (request.priority.word, causes) == ("critical", [])
    assert request.payload == {"level": None, "rate": None, "serial": 1e30}


def test_half_a_character_costs_only_itself():
    assert read('{"message": "Wet \\ud83d"}').message.startswith("Wet ")


@pytest.mark.parametrize("data", [{"friendly_name": "Shed plug"}, "Shed plug", [1]])
def test_data_is_in_the_payload_whatever_it_is(data):
    request, causes = read_noting({"type": "device_leave", "data": data})

    assert (request.payload, causes) == ({"data": data}, [])
    assert request.data == (data if isinstance(data, dict) else {})


def test_data_too_large_to_keep_twice_is_still_raised():
    data = {"log": "x" * (MAX_BYTES * 2 // 3)}

    assert read({"message": "Hi", "data": data}).data == data


def test_cause_never_quotes_an_address():
    causes = []
    for field in FIELDS:
        for value in ("ada@example.com", ["ada@example.com", {}]):
            causes += read_noting({"message": "Hi", "title": "Hi", field: value})[1]

    assert len(causes) > len(FIELDS)
    assert [cause for cause in causes if "ada@" in cause] == []


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ({"id": "a"}, {"id": "a"}),
        ({"ID": 7, "thread": None, "device": "button"}, {"id": "7"}),
        (
            {"thread": "door", "person": "bob", "answer": "Yes"},
            {"thread": "door", "person": "bob", "answer": "Yes"},
        ),
    ],
)
@pytest.mark.parametrize("verb", [TopicAction.ACKNOWLEDGE, TopicAction.RESOLVE])
def test_reply_is_read(verb, payload, expected):
    assert read(payload, verb) == AnswerCommand(verb=verb, **expected)


@pytest.mark.parametrize(
    ("topic", "payload", "cause"),
    [
        ("acknowledge", "leak-1", "either an id or a thread"),
        ("acknowledge", {"id": "a", "thread": "b"}, "either an id or a thread"),
        ("acknowledge", {"id": "a", "person": ["bob"]}, "person"),
        ("resolve", {"id": True}, "id"),
        ("resolve/area/garage", {"id": "a"}, "Nothing may follow /resolve"),
    ],
)
def test_unclear_reply_is_refused(topic, payload, cause):
    with pytest.raises(Unreadable, match=cause):
        read(payload, topic)


def any_value(chance, depth=0):
    simple = [None, True, 0, -1, 1e308, 2**64, "", " ", "high", "10m", "9" * 400, "\0"]
    simple += ["2026-13-45", "9999-12-31T23:59:59", "area:", "{{ x }}", "é", "//x"]
    kind = chance.randrange(5 if depth < 3 else 3)
    if kind < 3:
        return chance.choice(simple)
    if kind == 3:
        return [any_value(chance, depth + 1) for _ in range(chance.randrange(4))]
    keys = chance.sample(["id", "title", "area_id", "hours", ""], chance.randrange(3))
    return {key: any_value(chance, depth + 1) for key in keys}


def test_any_payload_is_read_or_refused():
    chance = random.Random(2)
    keys = [*sorted(FIELDS), "subject", "sourceNode", "person", "answer", "other"]
    outcomes = set()
    for _ in range(10_000):
        fields = {key: any_value(chance) for key in chance.sample(keys, 2)}
        payload = bytearray(json.dumps({"message": "Hi"} | fields).encode())
        if chance.random() < 0.3:
            at = chance.randrange(len(payload))
            payload[at : at + chance.randrange(3)] = chance.randbytes(
                chance.randrange(3)
            )
        try:
            outcomes.add(
                type(read(bytes(payload), chance.choice([*TopicAction, "raise"])))
            )
        except Unreadable:
            outcomes.add(Unreadable)

    assert outcomes == {Request, AnswerCommand, Unreadable}


def test_a_line_break_in_a_string_is_taken():
    assert read('{"message": "Fire\nin the hall"}').message == "Fire\nin the hall"
