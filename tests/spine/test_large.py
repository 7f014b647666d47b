"""Of a large notification that is finished, memory keeps little, and nobody can tell."""

import pytest

LARGE = {"id": "log", "message": "x" * 100_000, "payload": {"lines": ["y" * 50_000]}}


@pytest.fixture(params=["kept", "restarted"])
async def large(home, request):
    """A large notification that Bob has had, and that has since been abridged."""
    await home.start()
    await home.send(to="bob", **LARGE)
    await (home.restart() if request.param == "restarted" else home.call("unsilence"))
    assert weight(home) < 5000
    assert home.happened("delivered")[0]["payload"] == LARGE["payload"]
    [push] = home.pushes()
    home.relay.clear()
    return push


def weight(home):
    return len(repr(home.runtime.coordinator.view.cases))


async def test_a_repeat_is_dropped_and_a_newcomer_gets_the_whole(home, large):
    await home.send(to=["bob", "carol"], **LARGE)
    assert [(p["push_token"], p["message"]) for p in home.pushes()] == [
        ("carol", large["message"])
    ]
    assert len(await home.history()) == 1


async def test_a_repeat_in_other_words_shows_a_newcomer_only_those(home, large):
    await home.send("Shorter", id="log", to="bob")
    assert home.pushes() == []
    await home.send("Shorter", id="log", to="carol")
    assert home.messages() == ["Shorter"]


async def test_a_late_answer_has_the_whole_and_leaves_little_again(home, large):
    await home.call("acknowledge", id="log")
    [event] = home.happened("acknowledged")
    assert (event["message"], event["payload"]) == (LARGE["message"], LARGE["payload"])
    await home.call("unsilence")
    assert weight(home) < 10_000
