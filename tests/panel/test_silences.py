"""Silences, which everyone sees and admins set and end."""

from datetime import datetime

GARAGE_DOORS = {"at": "area:garage", "type": "door", "duration": "15m"}


async def test_a_silence_is_seen_by_all_and_holds_until_ended(home, alice, bob, raised):
    id_ = (await alice("silence", silence=GARAGE_DOORS))["id"]

    [silence] = (await bob("overview"))["silences"]
    shown = [silence[key] for key in ("id", "place", "type", "by", "include_critical")]
    assert shown == [id_, "Garage", "door", "Alice", False]
    since, until = (datetime.fromisoformat(silence[key]) for key in ("since", "until"))
    assert round((until - since).total_seconds()) == 900
    await raised("Door open", source="area:garage", type="door")
    assert home.told() == []

    await alice("unsilence", silence_id=id_)
    await home.settle()

    assert home.told() == ["alice", "bob"]
    assert (await bob("overview"))["silences"] == []
    assert (await alice.refusal("unsilence", silence_id=id_)).code == "no_such_silence"


async def test_a_resident_can_neither_set_nor_end_a_silence(alice, bob):
    id_ = (await alice("silence", silence=GARAGE_DOORS))["id"]

    assert (await bob.refusal("silence", silence=GARAGE_DOORS)).code == "unauthorized"
    assert (await bob.refusal("unsilence", silence_id=id_)).code == "unauthorized"

    assert [each["id"] for each in (await bob("overview"))["silences"]] == [id_]


async def test_a_bad_silence_is_refused_in_words(alice, caplog):
    for silence, words in (
        ({}, "at or type is needed"),
        ({"at": "area:moon"}, "There is no place called"),
        ({"at": "home", "duration": "31 days"}, "at most 30 days"),
        ({"at": "home", "duration": "25h", "include_critical": True}, "24 hours"),
    ):
        assert words in str(await alice.refusal("silence", silence=silence))
    # With no id the action ends every silence, which the panel never means.
    assert (await alice.refusal("unsilence")).code == "invalid_input"
    assert (await alice("overview"))["silences"] == []
    assert "ERROR" not in caplog.text
