"""The language files, and what a language makes of a phrase."""

from copy import deepcopy
from datetime import UTC, datetime
import json

import pytest

from custom_components.notify_tree.engine import Notification
from custom_components.notify_tree.phrases import (
    clock,
    duration,
    joined,
    line,
    listed,
    number,
    say,
)
from custom_components.notify_tree.phrases.translated import TranslatedLanguage, load
from custom_components.notify_tree.storage.codec import decode, encode

AT = datetime(2027, 3, 1, 7, 5, tzinfo=UTC)


def language(code, **templates):
    return TranslatedLanguage(code, templates, lambda _key: None)


@pytest.mark.parametrize(
    ("phrase", "english", "german", "french"),
    [
        (
            duration(5400),
            "1 h 30 min",
            "1 Stunde und 30 Minuten",
            "1 heure et 30 minutes",
        ),
        (duration(259200), "3 days", "3 Tage", "3 jours"),
        (listed("abc"), "a, b and c", "a, b und c", "a, b et c"),
        (number("-9.5"), "-9.5", "-9,5", "-9,5"),
        (clock(AT, dated=False), "07:05", "07:05", "07:05"),
        (clock(AT, dated=True), "2027-03-01 07:05", "1. März, 07:05", "1 mars, 07:05"),
        (line(joined("\n", ["x", duration(60)]), 8), "x 1 min", "x 1 Min…", "x 1 min…"),
    ],
)
def test_shapes_follow_the_language(phrase, english, german, french):
    assert phrase == english
    assert language("de").translate(phrase) == german
    assert language("fr").translate(deepcopy(phrase)) == french


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("de", "1 Sekunde, 1 Stunde und 2 Minuten, 47 Stunden, 400 Tage"),
        ("es", "1 segundo, 1 hora y 2 minutos, 47 horas, 400 días"),
        ("fr", "1 seconde, 1 heure et 2 minutes, 47 heures, 400 jours"),
        ("it", "1 secondo, 1 ora e 2 minuti, 47 ore, 400 giorni"),
        ("nl", "1 seconde, 1 uur en 2 minuten, 47 uur, 400 dagen"),
    ],
)
def test_every_unit_of_a_duration_has_its_word(code, words):
    durations = map(duration, (1, 3720, 47 * 3600, 400 * 86400))
    assert language(code).translate(joined(", ", durations)) == words


def test_plurals_follow_the_language():
    forms = {"summary.one": "{count} une", "summary": "{count} plusieurs"}
    said = [language("fr", **forms).say("summary", count=n) for n in (0, 1, 2)]
    assert said == ["0 une", "1 une", "2 plusieurs"]


@pytest.mark.parametrize(
    ("what", "words"), [("Fumée", "de fumée"), ("Occupation", "d'occupation")]
)
def test_french_elides_before_a_vowel(what, words):
    said = load("fr", lambda _key: None).say(
        "alert.detects.now", subject="X", what=what
    )
    assert said == f"X : détection {words}"


@pytest.mark.parametrize("templates", [{}, {"note.site": "{x}"}, {"note.site": "{"}])
def test_missing_or_faulty_phrase_is_said_in_english(templates):
    assert language("de", **templates).say("note.site", site="{0}") == "From {0}"


def stored(message):
    return encode(
        Notification(uid="1", id="1", message=message, occurred_at=0, raised_at=0)
    )


def test_stored_phrase_is_english_to_an_older_reader_and_a_phrase_to_us():
    text = stored(say("note.site", site=duration(60)))
    assert json.loads(text)["message"] == "From 1 min"
    german = language("de", **{"note.site": "Von {site}"})
    assert german.translate(decode(Notification, text).message) == "Von 1 Minute"


def test_phrase_of_a_later_release_stays_english():
    text = stored(say("note.site", site="Barn")).replace("note.site", "note.newer")
    assert language("de").translate(decode(Notification, text).message) == "From Barn"
