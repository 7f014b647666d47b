"""What waits is for a person, and its way and its gates are settled when it is sent."""

from homeassistant.helpers import entity_registry as er
import pytest

from custom_components.notify_tree.engine import Preferences
from lab.servers import Mailpit

from .conftest import NIGHT, delete_person, mailed, outcomes


def with_mail(resend, name="mail", **rest):
    return {"channels": {name: resend.channel()}, **rest}


@pytest.fixture(params=["quiet hours", "an outage", "a summary in an outage"])
async def waits_for_dana(request, home, resend):
    """Leave a mail waiting for a contact; yield what changes the contacts and ends the wait."""
    wishes = {} if request.param == "an outage" else {"quiet_hours": NIGHT}
    dana = {"email": "old@example.com", **wishes}
    await home.start(with_mail(resend, contacts={"dana": dana}))
    resend.fail(503)
    await home.send("Parcel", to="dana", id="parcel")
    if "summary" in request.param:
        await home.send("Bins", to="dana")
        await home.advance(hours=8, minutes=1)

    async def change(**contacts):
        contacts = {key: each | wishes for key, each in contacts.items()}
        await home.reload(with_mail(resend, contacts=contacts))
        resend.recover()
        if request.param == "quiet hours":
            await home.advance(600)
            assert mailed(resend) == []
        await home.advance(hours=9, step=3600)

    return change


async def test_it_is_dropped_for_a_contact_who_is_deleted(home, resend, waits_for_dana):
    await waits_for_dana()
    assert mailed(resend) == []
    assert await outcomes(home, "parcel") == [("dana", "mail", "skipped", "removed")]


async def test_it_follows_a_corrected_address(resend, waits_for_dana):
    await waits_for_dana(dana={"email": "new@example.com"})
    assert [to for to, _ in mailed(resend)] == ["new@example.com"]


async def test_a_critical_goes_by_its_channel_under_a_new_name(home, resend):
    contacts = {"dana": {"email": "dana@example.com"}}
    await home.start(with_mail(resend, contacts=contacts))
    resend.fail(503)
    await home.send("Leak", to="dana", priority="critical")
    resend.recover()
    await home.reload(with_mail(resend, "post", contacts=contacts))
    assert mailed(resend) == [("dana@example.com", "Leak")]
    assert await outcomes(home) == [("dana", "post", "sent", "named")]


async def test_the_admins_are_told_at_once_of_a_critical_whose_channel_is_deleted(
    home, resend
):
    contacts = {"dana": {"email": "dana@example.com"}}
    await home.start(with_mail(resend, contacts=contacts))
    resend.fail(503)
    await home.send("Leak", to="dana", priority="critical")
    await home.reload({"contacts": contacts})
    assert [push["title"] for push in home.pushes("alice")] == [
        "Reached nobody: general"
    ]


async def test_a_shared_address_is_still_served_when_one_of_its_people_goes(
    home, resend
):
    shared = {"email": "both@example.com", "quiet_hours": NIGHT}
    await home.start(with_mail(resend, contacts={"gran": shared, "gramps": shared}))
    await home.send("Lunch", to=["gran", "gramps"])
    await home.reload(with_mail(resend, contacts={"gramps": shared}))
    await home.advance(hours=9, step=3600)
    assert mailed(resend) == [("both@example.com", "Lunch")]


@pytest.mark.parametrize("corrected", ["gran", "gramps", "dana"])
@pytest.mark.parametrize("wait", ["quiet hours", "an outage", "a summary in an outage"])
async def test_whoever_leaves_a_shared_address_is_served_at_their_own(
    home, resend, corrected, wait
):
    wishes = {} if wait == "an outage" else {"quiet_hours": NIGHT}
    contacts = {
        key: {"email": "all@example.com", **wishes}
        for key in ("gran", "gramps", "dana")
    }
    await home.start(with_mail(resend, contacts=contacts))
    resend.fail(503)
    await home.send("Lunch", to=list(contacts))
    if "summary" in wait:
        await home.send("Tea", to=list(contacts))
        await home.advance(hours=8, minutes=1)
    contacts[corrected]["email"] = "own@example.com"
    await home.reload(with_mail(resend, contacts=contacts))
    resend.recover()
    await home.advance(hours=9, step=3600)
    told = [each.to for each in resend.accepted() if "Lunch" in each.json["text"]]
    assert sorted(told) == ["all@example.com", "own@example.com"]


async def test_an_address_that_three_share_is_corrected_with_one_message(home, resend):
    def config(email):
        shared = {"email": email, "quiet_hours": NIGHT}
        return with_mail(resend, contacts=dict.fromkeys(("a", "b", "c"), shared))

    await home.start(config("old@example.com"))
    await home.send("Lunch", to=["a", "b", "c"])
    await home.reload(config("new@example.com"))
    await home.advance(hours=9, step=3600)
    assert mailed(resend) == [("new@example.com", "Lunch")]
    assert [state for *_, state, _ in await outcomes(home)] == [
        "sent",
        *["skipped"] * 2,
    ]


@pytest.mark.parametrize("wait", ["quiet hours", "an outage"])
@pytest.mark.parametrize(("named", "mails"), [({}, 1), ({"via": "push"}, 0)])
async def test_it_goes_by_the_channel_that_a_person_changes_to(
    home, resend, wait, named, mails
):
    def config(via):
        wishes = {"quiet_hours": NIGHT} if wait == "quiet hours" else {}
        # Placed nowhere, or the safety check would warn that nothing rings for him.
        bob = {"email": "bob@example.com", "via": via, "at": [], **wishes}
        return with_mail(resend, people={"bob": bob})

    await home.start(config("push"))
    home.relay.fail(503)
    await home.send("Parcel", to="bob", **named)
    await home.reload(config("mail"))
    home.relay.recover()
    await home.advance(hours=9, step=3600)
    assert (home.told(), len(mailed(resend))) == ([], mails)


@pytest.mark.parametrize("other", [{"digest": {"daily": "09:00"}}, {"via": "push"}])
async def test_a_lesser_message_that_waits_does_not_hide_an_unsent_critical(
    home, resend, other
):
    rest = {
        "contacts": {"dana": {"email": "dana@example.com"}},
        "rules": {
            "alarm": {"to": "dana", "priority": "critical"},
            "log": {"to": "bob", **other},
        },
    }
    await home.start(with_mail(resend, **rest))
    resend.fail(503)
    home.relay.fail(503, to="bob")
    await home.send("Leak")
    await home.reload(rest)
    await home.advance(minutes=6, step=60)
    assert home.told() == ["alice"]


@pytest.mark.parametrize("restart", [False, True])
async def test_nothing_changes_for_a_person_whose_key_is_renamed(hass, home, restart):
    await home.start({"people": {"bob": {"quiet_hours": NIGHT}}})
    coordinator = home.runtime.coordinator
    coordinator.async_set_preferences("bob", Preferences(muted_types=("advert",)))
    await home.send("Leak", to="bob", priority="critical", ack=False)
    await home.advance(hours=2)
    await home.send("Parcel", to="bob")
    assert home.told() == ["bob"]
    entities = er.async_get(hass).entities.keys() | set()

    await home.reload({"people": {"robert": {"person": "bob", "quiet_hours": NIGHT}}})
    if restart:
        await home.restart()
    await home.send("Buy", to="robert", type="advert")
    await home.advance(5, step=1)

    inbox = await home.inbox("robert")
    assert [(each["message"], each["deliveries"][0]["state"]) for each in inbox] == [
        ("Buy", "skipped"),
        ("Parcel", "held"),
        ("Leak", "sent"),
    ]
    assert (await home.call("status"))["unread"]["robert"] == 3
    assert er.async_get(hass).entities.keys() == entities
    await home.advance(hours=7, step=3600)
    assert home.messages("bob") == ["Parcel\n(Happened at 01:00)"]


async def test_two_people_who_exchange_keys_keep_their_own_inboxes(home):
    def config(first, second):
        return {"people": {"x": {"person": first}, "y": {"person": second}}}

    await home.start(config("bob", "carol"))
    await home.send("For Bob", to="x")
    await home.send("For Carol", to="y")
    await home.reload(config("carol", "bob"))
    await home.restart()
    assert [each["message"] for each in await home.inbox("x")] == ["For Carol"]
    assert [each["message"] for each in await home.inbox("y")] == ["For Bob"]


async def test_a_person_deleted_from_home_assistant_gets_nothing(home, resend):
    config = with_mail(resend, people={"bob": {"email": "bob@example.com"}})
    await home.start(config)
    await delete_person(home, "bob")
    await home.reload(config)
    await home.restart()
    await home.send("Leak", priority="critical")
    assert (home.told(), mailed(resend)) == (["alice", "carol"], [])
    assert list(home.repairs()) == ["person_deleted:people.bob"]


async def test_renaming_a_persons_entity_drops_nothing_that_waits(hass, home):
    await home.start()
    home.relay.fail(503)
    await home.send("Parcel", to="bob")
    decide = home.runtime.coordinator.async_decide
    hass.bus.async_listen(
        "state_changed", lambda _: hass.loop.call_soon_threadsafe(decide)
    )
    er.async_get(hass).async_update_entity("person.bob", new_entity_id="person.robert")
    hass.states.async_remove("person.bob")
    decide()
    home.relay.recover()
    await home.advance(10, step=1)
    assert home.messages("bob") == ["Parcel"]


async def test_a_type_that_is_muted_meanwhile_is_not_in_the_summary(home):
    await home.start({"people": {"bob": {"quiet_hours": NIGHT}}})
    for type_ in ("advert", "parcel", "bins"):
        await home.send(type_.title(), type=type_, to="bob", id=type_)
    muted = Preferences(muted_types=("advert",))
    home.runtime.coordinator.async_set_preferences("bob", muted)
    await home.advance(hours=9, step=3600)
    assert home.messages("bob") == ["• Parcel\n• Bins"]
    assert await outcomes(home, "advert") == [("bob", "push", "skipped", "muted")]


async def test_what_outwaits_an_outage_into_quiet_hours_is_held(home):
    await home.start(
        {"people": {"bob": {"quiet_hours": {"from": "23:30", "to": "07:00"}}}}
    )
    home.relay.fail(503)
    await home.send("Parcel", to="bob")
    await home.advance(minutes=40, step=300)
    home.relay.recover()
    await home.advance(hours=7, step=3600)
    assert home.told() == []
    await home.advance(hours=1)
    assert home.told() == ["bob"]


async def test_refused_credentials_pause_a_channel_and_mending_them_sends_all(
    home, serve
):
    mailpit = serve(Mailpit, users={"home": "right-one"})

    def config(password):
        channel = mailpit.channel(username="home", password=password)
        return {
            "channels": {"mail": channel},
            "contacts": {"dana": {"email": "d@example.com"}},
        }

    await home.start(config("wrong-one"))
    for number in range(31):
        await home.send(f"Mail {number}", to="dana")
    rows = [row for each in await home.history() for row in each["deliveries"]]
    assert sum(row["attempts"] for row in rows) == 3
    assert [row["state"] for row in rows if row["channel"] == "mail"] == ["failed"] * 31
    await home.restart()
    assert len(home.happened("failed")) == 31
    assert list(home.repairs()) == ["bad_credentials:mail"]

    await home.reload(config("right-one"))
    assert len(mailpit.messages()) == 31
    assert home.repairs() == {}


async def test_mending_credentials_sends_only_what_is_still_news(home, resend):
    def config(key):
        return {
            "channels": {"mail": resend.channel(api_key=key, fallback="push")},
            "people": {"bob": {"email": "bob@example.com", "via": "mail"}},
        }

    await home.start(config("re_old"))
    resend.fail(401)
    await home.send("Open", to="bob")
    await home.send("Expired", to="bob", expires_after="1m")
    await home.call("resolve", id=await home.send("Resolved", to="bob"))
    await home.advance(5, step=1)
    await home.send("Fell back", to="bob", priority="high")
    assert home.messages("bob") == ["Fell back"]
    await home.advance(120)
    resend.recover()
    await home.reload(config("re_new"))
    await home.advance(5, step=1)
    assert mailed(resend) == [("bob@example.com", "Open")]


async def test_a_cooldown_does_not_keep_a_digest_from_the_second_person(home):
    await home.start(
        {
            "channels": {"push": {"throttle": {"cooldown": "1m"}}},
            "rules": {"r": {"to": ["bob", "carol"], "digest": {"daily": "09:00"}}},
        }
    )
    await home.send("Bins")
    await home.advance(hours=10)
    assert home.told() == ["bob", "carol"]


async def test_a_cooldown_does_not_keep_a_released_message_from_the_second_person(home):
    people = {key: {"quiet_hours": NIGHT} for key in ("bob", "carol")}
    await home.start(
        {"channels": {"push": {"throttle": {"cooldown": "1m"}}}, "people": people}
    )
    await home.send("Bins", to=["bob", "carol"])
    await home.advance(hours=8)
    assert home.told() == ["bob", "carol"]


async def test_switching_a_rule_off_never_hastens_a_step(home):
    steps = [{"after": "2m", "to": "bob"}, {"after": "1h", "to": "carol"}]
    await home.start({"rules": {"r": {"to": "alice", "escalate": steps}}})
    await home.send("Pump", priority="high")
    home.runtime.coordinator.async_switch_rule("r", on=False)
    await home.advance(minutes=3, step=60)
    home.runtime.coordinator.async_switch_rule("r", on=True)
    await home.restart()
    assert [each["step"] for each in home.happened("escalated")] == [1]
    await home.advance(minutes=57)
    assert [each["step"] for each in home.happened("escalated")] == [1, 2]


@pytest.mark.parametrize("wait", ["quiet hours", "an outage"])
@pytest.mark.parametrize(
    ("sms", "named", "texts"),
    [({}, {}, 1), ({"min_priority": "high"}, {}, 0), ({}, {"via": "mail"}, 0)],
)
async def test_it_is_routed_afresh_when_its_way_is_gone(
    home, resend, twilio, wait, sms, named, texts
):
    def config(**address):
        wishes = {"quiet_hours": NIGHT} if wait == "quiet hours" else {}
        channels = {"mail": resend.channel(), "sms": twilio.channel(**sms)}
        return {"channels": channels, "contacts": {"dana": address | wishes}}

    await home.start(config(email="dana@example.com"))
    resend.fail(503)
    for message in ("Parcel", "Bins"):
        await home.send(message, to="dana", **named)
    await home.reload(config(phone="+15555550123"))
    resend.recover()
    await home.advance(hours=9, step=1800)
    bodies = " ".join(each.form["Body"] for each in twilio.accepted())
    assert (mailed(resend), bodies.count("Parcel"), bodies.count("Bins")) == (
        [],
        texts,
        texts,
    )
