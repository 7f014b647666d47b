"""Tokens, typed codes and Twilio's signature, with no Home Assistant."""

from base64 import urlsafe_b64encode
from random import Random
import re
import string
import time
from xml.etree import ElementTree as ET

import jwt
import pytest
from twilio.request_validator import RequestValidator

from custom_components.notify_tree.answers import link_tokens, sms_codes
from custom_components.notify_tree.channels import twilio_sdk
from custom_components.notify_tree.engine import Choice, Notification

KEY = "k" * 43
ODD = string.printable + "\0\x1b\x7f\u202e\ud800\uffffé温😀٣５²½“”"


def grant(**changes):
    fields = {
        "uid": "0a1b",
        "party": "bob",
        "pick": 1,
        "expires_at": int(time.time()) + 999,
    }
    return link_tokens.Grant(**fields | changes)


def question(*titles, uid="0a1b"):
    answers = tuple(Choice(title, title) for title in titles)
    return Notification(uid=uid, id="q", answers=answers, occurred_at=0, raised_at=0)


def noise(random, most=40):
    return "".join(random.choices(ODD, k=random.randrange(most)))


@pytest.mark.parametrize("pick", [None, 0, 2])
def test_a_token_gives_back_its_grant(pick):
    given = grant(pick=pick, party="channel:café")
    assert link_tokens.read(link_tokens.sign(given, KEY), KEY) == given


def test_only_a_token_of_ours_is_called_expired():
    old = grant(expires_at=1)
    with pytest.raises(link_tokens.ExpiredToken):
        link_tokens.read(link_tokens.sign(old, KEY), KEY)
    with pytest.raises(link_tokens.BadToken) as caught:
        link_tokens.read(link_tokens.sign(old, "x" * 43), KEY)
    assert caught.type is link_tokens.BadToken


@pytest.mark.parametrize("missing", ["exp", "jti", "sub"])
def test_a_token_needs_every_claim(missing):
    claims = {"jti": "0a1b", "sub": "bob", "exp": int(time.time()) + 999}
    del claims[missing]
    with pytest.raises(link_tokens.BadToken):
        link_tokens.read(jwt.encode(claims, KEY), KEY)


@pytest.mark.parametrize(
    "header",
    [
        '{"alg":"none"}',
        '{"alg":[]}',
        '{"alg":"HS256","kid":1}',
        "[]",
        "[" * 5000,
        "\xff",
    ],
    ids=lambda header: ascii(header[:24]),
)
def test_a_token_with_another_header_is_refused(header):
    _, claims, signature = link_tokens.sign(grant(), KEY).split(".")
    head = urlsafe_b64encode(header.encode("latin-1")).decode().rstrip("=")
    for ending in ("", signature):
        with pytest.raises(link_tokens.BadToken):
            link_tokens.read(f"{head}.{claims}.{ending}", KEY)


def test_a_damaged_token_is_refused_or_grants_the_same():
    random, given, refused = Random(4), grant(), 0
    token = link_tokens.sign(given, KEY)
    for _ in range(3000):
        start = random.randrange(len(token) + 1)
        end = start + random.choice([0, 1, 1, 5, 200])
        try:
            found = link_tokens.read(
                token[:start] + noise(random, 4) + token[end:], KEY
            )
        except link_tokens.BadToken:
            refused += 1
        else:
            assert found == given
    assert refused > 2500


@pytest.mark.parametrize(
    "reply",
    [
        "48213",
        " 48213.\n",
        "48 213",
        "4-8-2-1-3",
        "#48213",
        "OK48213",
        "ok 48213, there in 10 min",
        "48213 48213",
        "48213, call me on +15555550123",
        "Reply 48213 to acknowledge",
        '"48213"',
        "« 48213 »",
        "J'arrive, c'est 48213",
        'BESTÄTIGT 48213 "Wasser im Keller"',
        "４８２１３",
        "٤٨٢١٣",
        "48213\n\nSent from my iPhone 17",
    ],
)
def test_a_code_is_found_however_it_is_typed(reply):
    assert sms_codes.typed_codes(reply) == {48213}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "ok",
        "4821",
        "482134",
        "4821²",
        "11111 22222 33333 48213",
        "Disliked “Water leak\nReply 48213 to acknowledge”",
        '👍 to "Close it? Reply 48213 for Yes, 71670 for No"',
        "Gefällt „Wasser im Keller\nZum Bestätigen mit 48213 antworten“",
        "„Bob's Tür\nZum Bestätigen mit 48213 antworten“ gefällt mir",
        "A aimé « Fuite d'eau\nRépondez 48213 pour confirmer »",
        "Le gusta “Fuga de agua\nResponde 48213 para conf…",
        "Vindt 'Auto's staan buiten\nAntwoord 48213 om te bevestigen' leuk",
        'HA MESSO MI PIACE A "RISPONDI 48213 PER CONFERMARE"',
    ],
)
def test_no_code_is_read_into_other_replies(reply):
    assert sms_codes.typed_codes(reply) == set()


def test_any_reply_yields_a_few_codes_at_most_and_keeps_a_typed_one():
    random, asked = Random(6), question("Yes", "No")
    for _ in range(3000):
        reply = noise(random, 200)
        found = sms_codes.typed_codes(reply)
        assert len(found) <= 3 and all(0 <= code < 100_000 for code in found)
        words = re.sub(r"[\d\"'“”„«»\u2018\u201a\u2039]", "", reply)
        at = random.randrange(len(words) + 1)
        assert sms_codes.typed_codes(f"{words[:at]}48213{words[at:]}") == {48213}
        assert not sms_codes.contradicts(f"{reply} perhaps", asked, 0)


@pytest.mark.parametrize(
    ("reply", "contradicts"),
    [
        ("48213 NO!", True),
        ("48213 yes", False),
        ("48213", False),
        ("48213 no problem", False),
    ],
)
def test_one_answers_code_with_anothers_title_is_a_contradiction(reply, contradicts):
    assert sms_codes.contradicts(reply, question("Yes", "No", "10"), 0) is contradicts


def test_no_slip_of_one_digit_or_swap_gives_another_answer():
    for number in range(2000):
        asked = question("a", "b", "c", uid=f"{number:x}")
        found = [
            str(code) for code in sms_codes.codes_of(asked, "sms:+1", KEY).values()
        ]
        for one, other in zip(found, found[1:] + found[:1], strict=True):
            assert sum(a != b for a, b in zip(one, other, strict=True)) > 1
            assert len(one) == 5 and sorted(one) != sorted(other)


@pytest.mark.parametrize(
    ("base", "signed", "valid"),
    [
        ("https://home.example", "https://home.example", True),
        ("https://home.example", "https://home.example:443", True),
        ("https://home.example:8123", "https://home.example:8123", True),
        ("https://home.example:8123", "https://home.example", True),
        ("https://home.example", "http://home.example", False),
        ("https://home.example", "https://other.example", False),
    ],
)
def test_a_signature_is_for_one_address_with_or_without_its_port(base, signed, valid):
    form = {"To": "+15555550100", "Body": "Café 😀 & more", "FromCity": ""}
    signature = RequestValidator("token").compute_signature(f"{signed}/sms?a=1", form)
    assert twilio_sdk.is_signed(signature, "token", f"{base}/sms?a=1", form) is valid


def test_no_noise_passes_for_a_signature():
    random = Random(8)
    for _ in range(1000):
        form = {noise(random): noise(random)}
        path = f"/{noise(random)}"
        assert not twilio_sdk.is_signed(
            noise(random), "token", f"https://a.example{path}", form
        )


def test_any_text_stays_text_in_twiml():
    random = Random(9)
    for _ in range(500):
        text = f"</Message><Redirect>&amp;{noise(random)}"
        [message] = ET.fromstring(twilio_sdk.text_back(text).encode())
        assert (message.tag, len(message)) == ("Message", 0)
        assert message.text.startswith("</Message><Redirect>&amp;")
