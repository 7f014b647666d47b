"""A name that changes takes along what is its bearer's, and a reused name takes nothing."""

import pytest

from custom_components.notify_tree.engine import Preferences, Priority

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


async def test_a_step_follows_a_shared_channel(home, slack, change):
    def config(name):
        rules = escalating(to="bob", via=name)
        return {"channels": {name: slack.channel()}, "rules": rules}

    await home.start(config("chat"))
    await home.send("Leak", priority="critical")
    await change(config("family"))
    await home.advance(minutes=6, step=60)
    assert (len(slack.accepted()), home.told()) == (1, ["alice"])


async def test_a_step_follows_one_of_its_two_channels(home, resend, change):
    def config(name):
        return {
            "channels": {name: resend.channel()},
            "contacts": {"dana": {"email": "dana@example.com"}},
            "rules": escalating(to="dana", via=["push", name]),
        }

    await home.start(config("mail"))
    await home.send("Leak", priority="critical")
    await change(config("post"))
    await home.advance(minutes=6, step=60)
    assert mailed(resend) == [("dana@example.com", "Leak")]


async def test_a_reminder_follows_the_channel_that_its_caller_named(
    home, slack, change
):
    await home.start({"channels": {"chat": slack.channel()}})
    await home.send("Bins", to="bob", via="chat", ack=True, repeat="5m")
    await change({"channels": {"family": slack.channel()}})
    await home.advance(minutes=6, step=60)
    assert len(slack.accepted()) == 2


async def test_a_step_follows_an_audience(home, change):
    def config(name):
        return {"audiences": {name: ["bob"]}, "rules": escalating(to=name)}

    await home.start(config("carers"))
    await home.send("Medicine missed", priority="critical")
    await change(config("nurses"))
    await home.advance(minutes=6, step=60)
    assert home.told() == ["alice", "bob"]


async def test_an_edited_step_is_for_the_next_notification(home, change):
    await home.start({"rules": escalating(to="bob")})
    await home.send("Leak", priority="high")
    await change({"rules": escalating(to="carol")})
    await home.advance(minutes=6, step=60)
    assert home.told() == ["alice", "bob"]


@pytest.mark.parametrize(
    ("names", "readers"),
    [(("parents", "chat"), "parents"), (("other", "chat"), "street")],
    ids=["renamed in turn", "addresses corrected"],
)
async def test_a_channel_keeps_its_messages_when_names_and_addresses_move(
    home, slack, change, names, readers
):
    def config(*names):
        hooks = (f"{slack.url}/services/{each}" for each in ("parents", "street"))
        channels = (slack.channel(webhook_url=hook) for hook in hooks)
        return {"channels": dict(zip(names, channels, strict=True))}

    await home.start(config("chat", "other"))
    slack.fail(503)
    await home.send("Private", to="alice", via="chat")
    await change(config(*names))
    slack.recover()
    await home.advance(600, step=60)
    assert [each.to for each in slack.accepted()] == [f"/services/{readers}"]


@pytest.mark.parametrize(("event", "runs"), [("pager", 1), ("siren", 0)])
async def test_an_action_channel_is_known_by_its_sequence(
    hass, home, change, event, runs
):
    def config(name, event):
        sequence = [{"event": event, "event_data": {"text": "{{ notification.id }}"}}]
        return {
            "channels": {
                name: {"type": "action", "person": "bob", "sequence": sequence}
            },
            "people": {"bob": {"quiet_hours": NIGHT, "via": name}},
        }

    fired = []
    hass.bus.async_listen(event, fired.append)
    await home.start(config("pager", "pager"))
    await home.send("Parcel", to="bob")
    await change(config("beeper", event))
    await home.advance(hours=9, step=3600)
    assert len(fired) == runs


async def test_action_channels_that_are_renamed_in_turn_each_run_once(hass, home):
    def config(*names):
        own = {"type": "action", "person": "bob"}
        channels = (own | {"sequence": [{"event": each}]} for each in ("one", "two"))
        return {
            "channels": dict(zip(names, channels, strict=True)),
            "people": {"bob": {"quiet_hours": NIGHT}},
        }

    fired = []
    for event in ("one", "two"):
        hass.bus.async_listen(event, fired.append)
    await home.start(config("a", "b"))
    await home.send("Parcel")
    await home.reload(config("b", "c"))
    await home.advance(hours=9, step=3600)
    assert sorted(each.event_type for each in fired) == ["one", "two"]


@pytest.mark.parametrize("backup", ["spare", None])
async def test_two_mail_channels_are_told_apart(home, resend, change, backup):
    def config(usual, backup):
        channels = {backup: resend.channel(min_priority="critical")} if backup else {}
        return {
            "channels": channels | {usual: resend.channel()},
            "people": {"bob": {"email": "bob@example.com"}},
            "rules": escalating(to="bob", via=usual),
        }

    await home.start(config("mail", "backup"))
    only_alarms = Preferences(min_priority={"backup": Priority.CRITICAL})
    home.runtime.coordinator.async_set_preferences("bob", only_alarms)
    await home.send("Smoke", priority="high")
    await change(config("post", backup))
    await home.advance(minutes=6, step=60)
    assert mailed(resend) == [("bob@example.com", "Smoke")]


async def test_a_persons_least_priority_follows_a_channel(home, resend, change):
    def config(name):
        people = {"bob": {"email": "bob@example.com"}}
        return {"channels": {name: resend.channel()}, "people": people}

    await home.start(config("mail"))
    only_alarms = Preferences(min_priority={"mail": Priority.HIGH})
    home.runtime.coordinator.async_set_preferences("bob", only_alarms)
    await change(config("post"))
    await home.send("Bins", to="bob")
    assert (home.told(), mailed(resend)) == (["bob"], [])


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


@pytest.mark.parametrize(
    ("name", "email"), [("Dana", "new@example.com"), ("Daniela", "dana@example.com")]
)
async def test_a_contact_who_is_given_a_login_keeps_what_is_theirs(
    home, resend, change, name, email
):
    channels = {"channels": {"mail": resend.channel()}}
    dana = {"email": "dana@example.com", "quiet_hours": NIGHT, "via": "mail"}
    await home.start(channels | {"contacts": {"dana": dana}})
    await home.send("Parcel", to="dana")
    await home.add_person(name)
    await home.advance(3)
    person = dana | {"person": name.lower(), "email": email}
    await change(channels | {"people": {"dana": person}})
    await home.advance(hours=9, step=3600)
    assert mailed(resend) == [(email, "Parcel")]
    assert await inbox(home, "dana") == ["Parcel"]


@pytest.mark.parametrize("in_one_edit", [True, False])
async def test_a_contact_is_known_by_their_own_channel(home, in_one_edit):
    own = {"type": "action", "person": "gran", "sequence": [{"event": "pager"}]}
    channels = {"channels": {"pager": own}}
    await home.start(channels | {"contacts": {"gran": {}}})
    await home.send("Parcel", to="gran")
    if not in_one_edit:
        await home.reload({})
    await home.add_person("Edith")
    await home.advance(3)
    await home.reload(channels | {"people": {"gran": {"person": "edith"}}})
    assert await inbox(home, "gran") == ["Parcel"]
