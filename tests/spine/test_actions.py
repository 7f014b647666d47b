"""`history`, `inbox`, `mark_read`, `explain`, `status` and `retry`."""

from homeassistant.exceptions import ServiceValidationError, Unauthorized
import pytest


def messages(records):
    return [record["message"] for record in records]


@pytest.mark.parametrize(
    "action", ["history", "explain", "status", "retry", "reload", "resolve"]
)
async def test_some_actions_are_for_admins_and_automations(home, action):
    await home.start()
    fields = {"id": await home.send("Wet")} if action == "resolve" else {}
    with pytest.raises(Unauthorized):
        await home.call(action, user="bob", **fields)
    for user in ("alice", None):
        await home.call(action, user=user, **fields)


async def test_history_filters(home, freezer):
    await home.start()
    await home.send("One", type="chore.bins", source="area:garage", id="one")
    await home.advance(hours=2)
    await home.send("Two", type="leak", source="area:flat", to="carol")
    await home.send("Three", type="leak")
    assert messages(await home.history()) == ["Three", "Two", "One"]
    assert messages(await home.history(limit="1")) == ["Three"]
    assert messages(await home.history(id="one")) == ["One"]
    assert messages(await home.history(type="Chore.*")) == ["One"]
    assert messages(await home.history(source="floor:basement")) == ["Two"]
    assert messages(await home.history(person="bob")) == ["Three", "One"]
    assert messages(await home.history(since="1h")) == ["Three", "Two"]
    assert messages(await home.history(since="2020-01-01")) == ["Three", "Two", "One"]
    assert await home.history(type="' OR 1=1 --") == []


async def test_an_inbox_is_its_owners_alone(home):
    await home.start()
    await home.send("For all")
    await home.send("For Carol", to="carol")
    [entry] = (await home.call("inbox", user="bob"))["notifications"]
    assert (entry["message"], entry["read"]) == ("For all", False)
    assert [each["person"] for each in entry["deliveries"]] == ["bob"]
    for action in ("inbox", "mark_read"):
        with pytest.raises(Unauthorized):
            await home.call(action, user="bob", person="carol")
        with pytest.raises(ServiceValidationError, match="needs a person"):
            await home.call(action)
    assert len(await home.inbox("carol", user="alice")) == 2


async def test_mark_read_takes_one_or_all(home):
    await home.start()
    first = await home.send("One")
    await home.send("Two")
    await home.call("mark_read", user="bob", id=first)
    assert messages(await home.inbox("bob", unread=True)) == ["Two"]
    await home.call("mark_read", user="carol")
    assert (await home.call("status"))["unread"] == {"alice": 2, "bob": 1, "carol": 0}


async def test_explain_says_why_not_and_sends_nothing(home, freezer):
    freezer.move_to("2027-01-04T23:00:00Z")
    await home.start(
        {
            "people": {
                "bob": {"quiet_hours": {"from": "22:00", "to": "07:00"}},
                "carol": {"at": "floor:basement"},
            },
            "rules": {"door": {"escalate": {"after": "2m", "to": "carol"}}},
        }
    )
    explanation = await home.call("explain", source="area:garage")
    assert {each["person"]: each["reason"] for each in explanation["deliveries"]} == {
        "alice": "Chosen by the rule door",
        "bob": "Held until 07:00 by Bob's quiet hours",
        "carol": "Carol is not placed at or above the source",
    }
    assert [(s["after"], s["person"]) for s in explanation["steps"]] == [(120, "carol")]
    assert (home.pushes(), home.events, await home.history()) == ([], [], [])


async def test_status_counts_the_queue_and_the_volume(home):
    await home.start()
    home.relay.fail(503, to="bob")
    await home.send("Wet", type="leak")
    status = await home.call("status")
    assert status["queue"] == {"waiting": 1, "held": 0}
    assert status["volume"] == {"leak": 1}
    assert [each["person"] for each in status["stuck"]] == ["bob"]
    assert "HTTP 503" in status["channels"]["push"]["last_error"]


async def test_what_failed_is_sent_once_credentials_are_mended(home, resend, freezer):
    def config(api_key):
        return {
            "channels": {"mail": resend.channel(api_key=api_key)},
            "people": {"bob": {"email": "bob@example.com"}},
        }

    await home.start(config("re_old"))
    resend.fail(401)
    await home.send("Wet", via="mail", to="bob")
    assert list(home.repairs()) == ["bad_credentials:mail"]
    await home.restart()
    resend.recover()
    await home.reload(config("re_new"))
    assert [each.headers["Authorization"] for each in resend.accepted()] == [
        "Bearer re_new"
    ]
    assert await home.call("retry", channel="mail") == {"retried": 0}
    assert home.repairs() == {}
