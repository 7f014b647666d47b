"""Identity is declared: no address makes an heir, and what is deleted stays gone."""

import pytest

from custom_components.notify_tree.engine import Preferences

from .conftest import NIGHT, delete_person, mailed, outcomes


@pytest.fixture(params=["reloaded", "restarted"])
def change(request, home):
    async def to(config):
        await home.reload(config)
        if request.param == "restarted":
            await home.restart()

    return to


def escalating(**step):
    first = {"to": "alice", "via": "push"}
    return {"leak": first | {"escalate": [{"after": "5m", **step}]}}


async def inbox(home, key):
    return [each["message"] for each in await home.inbox(key)]


async def test_an_edited_step_is_for_the_next_notification(home, change):
    await home.start({"rules": escalating(to="bob")})
    await home.send("Leak", priority="high")
    await change({"rules": escalating(to="carol")})
    await home.advance(minutes=6, step=60)
    assert home.told() == ["alice", "bob"]


@pytest.mark.parametrize("in_one_edit", [True, False])
async def test_a_person_gets_nothing_of_the_contact_whose_key_they_take(
    home, resend, change, in_one_edit
):
    channels = {"channels": {"mail": resend.channel()}}
    nanny = {"email": "nanny@example.com", "quiet_hours": NIGHT}
    await home.start(channels | {"contacts": {"nanny": nanny}})
    await home.send("For the nanny", to="nanny", id="private")
    await home.send("For Carol", to="carol")
    if not in_one_edit:
        await change(channels)
    carol = {"person": "carol", "email": "carol@example.com"}
    await change(channels | {"people": {"nanny": carol}})
    await home.advance(hours=9, step=3600)
    assert (mailed(resend), await inbox(home, "nanny")) == ([], ["For Carol"])
    assert await outcomes(home, "private") == [
        ("nanny~1", "mail", "skipped", "removed")
    ]


async def test_a_person_gets_nothing_of_a_deleted_person_whose_key_they_take(
    home, change
):
    await home.start({"people": {"aupair": {"person": "bob", "quiet_hours": NIGHT}}})
    await home.send("For Bob", to="aupair")
    muted = Preferences(muted_types=("*",))
    home.runtime.coordinator.async_set_preferences("aupair", muted)
    await delete_person(home, "bob")
    await change({"people": {"aupair": {"person": "carol"}}})
    await home.send("For Carol", to="aupair")
    await home.advance(hours=9, step=3600)
    assert (home.told(), await inbox(home, "aupair")) == (["carol"], ["For Carol"])


async def test_a_new_contact_at_the_same_address_inherits_nothing(home, resend, change):
    channels = {"channels": {"mail": resend.channel()}}
    shared = {
        "email": "flat@example.com",
        "phone": "+15555550123",
        "quiet_hours": NIGHT,
    }
    await home.start(channels | {"contacts": {"ann": shared}})
    await home.send("For Ann", to="ann")
    await change(channels | {"contacts": {"bert": shared}})
    await home.advance(hours=9, step=3600)
    assert (mailed(resend), await inbox(home, "bert")) == ([], [])


async def test_a_key_that_returns_gets_no_inbox_step_or_reminder(home, resend, change):
    without = {"channels": {"mail": resend.channel()}}
    with_dana = without | {"contacts": {"dana": {"email": "dana@example.com"}}}
    await home.start(with_dana)
    await home.send("Private", to=["dana", "bob"], repeat="10m")
    await change(without)
    await change(with_dana)
    await home.advance(minutes=11, step=60)
    assert (len(mailed(resend)), await inbox(home, "dana")) == (1, [])
    assert len(home.pushes("bob")) == 2


async def test_a_person_who_is_made_anew_gets_nothing_of_their_namesake(home):
    await home.start()
    await home.send("For the first Bob", to="bob")
    await delete_person(home, "bob")
    await home.add_person("Bob")
    await home.advance(3)
    assert await inbox(home, "bob") == []


async def test_nobody_counts_as_deleted_who_is_only_hidden_or_unreadable(home, resend):
    channels = {"channels": {"mail": resend.channel()}}
    contacts = {"dana": {"email": "dana@example.com"}}
    await home.start(channels | {"contacts": contacts})
    await home.send("Kept", to=["dana", "bob"])
    await home.restart_with(channels | {"contact": contacts})
    await home.reload(channels | {"contacts": contacts, "discover_people": False})
    await home.reload(channels | {"contacts": contacts})
    assert (await inbox(home, "dana"), await inbox(home, "bob")) == (["Kept"], ["Kept"])


async def test_a_shared_channel_whose_key_returns_gets_nothing_that_waited(
    home, slack, change
):
    config = {"channels": {"chat": slack.channel()}}
    await home.start(config)
    slack.fail(503)
    await home.send("Private", to="alice", via="chat", repeat="5m")
    await change({})
    slack.recover()
    await change(config)
    await home.advance(600, step=60)
    assert slack.accepted() == []


async def test_a_shared_channel_keeps_its_messages_at_a_corrected_address(
    home, slack, change
):
    def config(hook):
        return {"channels": {"chat": slack.channel(webhook_url=f"{slack.url}/{hook}")}}

    await home.start(config("services/typo"))
    slack.fail(503)
    await home.send("Bins")
    await change(config("services/right"))
    slack.recover()
    await home.advance(600, step=60)
    assert [each.to for each in slack.accepted()] == ["/services/right"]
