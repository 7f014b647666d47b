"""Who hears is one table, whatever mistakes the configuration has. Alice is the admin."""

from homeassistant.helpers import device_registry as dr
import pytest

from custom_components.notify_tree.reporting.records import preview_record
from custom_components.notify_tree.runtime import DATA_YAML
from tests.ui.conftest import Forms

from .conftest import EVERYBODY

MEDICINE = {"match": {"type": "medicine"}, "to": "bob"}
DIGEST = {"match": {"priority": ["low", "normal"]}, "digest": {"daily": "09:00"}}
STEP = {"after": "5m", "to": "alice"}


async def readers(home, text):
    """Return who has some text on a phone or in their inbox."""
    return [
        key
        for key in EVERYBODY
        if text in str(home.pushes(key)) or text in str(await home.inbox(key))
    ]


@pytest.mark.parametrize(
    "how", [DIGEST, {"priority": "high"}, {"via": ["push", "chat"]}, {"group": True}]
)
async def test_a_rule_with_no_to_adds_nobody(home, slack, how):
    rules = {"medicine": MEDICINE, "how": how}
    await home.start({"channels": {"chat": slack.channel()}, "rules": rules})
    await home.send("Pills", type="medicine")
    await home.advance(hours=7, step=3600)
    assert (await readers(home, "Pills"), slack.accepted()) == (["bob"], [])

    await home.send("Bins")
    assert await readers(home, "Bins") == EVERYBODY


@pytest.mark.parametrize("more", [{}, {"escalate": STEP}, {"group": {"wait": 0}}])
@pytest.mark.parametrize(
    ("alert", "rule", "told"),
    [
        ({"to": "bob"}, {"to": "carol"}, ["bob"]),
        ({"to": "bob", "priority": "critical"}, {"to": "carol"}, ["bob", "carol"]),
        ({"to": "bob"}, {"to": "carol", "priority": "critical"}, ["bob", "carol"]),
        ({"to": "bob"}, {"priority": "critical"}, ["bob"]),
        ({}, {"to": "carol"}, ["carol"]),
        ({"preset": "smoke"}, {"to": "carol"}, EVERYBODY),
        ({}, {"priority": "high"}, EVERYBODY),
    ],
)
async def test_an_alerts_to_meets_a_rules_alike_with_and_without_steps(
    home, fleet, alert, rule, told, more
):
    [sensor] = fleet.add(1, "smoke")
    alerts = {"a": {"entity_id": sensor, **alert, **more}}
    await home.start({"alerts": alerts, "rules": {"r": rule}})
    await fleet.set("on")
    assert home.told() == told


async def test_the_steps_of_an_alert_and_of_a_rule_both_run_and_are_previewed(
    home, fleet
):
    [sensor] = fleet.add(1)
    alert = {"entity_id": sensor, "to": "bob", "escalate": STEP}
    rule = {"to": "alice", "escalate": {"after": "2m", "to": "carol"}}
    await home.start({"alerts": {"a": alert}, "rules": {"r": rule}})
    request = home.runtime.alerts.sample("a", sensor)
    preview = home.runtime.coordinator.async_explain(request)
    steps = preview_record(preview)["steps"]
    assert [(each["after"], each["person"]) for each in steps] == [
        (120, "carol"),
        (300, "alice"),
    ]
    await fleet.set("on")
    assert home.told() == ["bob"]
    await home.advance(minutes=2)
    assert home.told() == ["carol"]
    await home.advance(minutes=3)
    assert home.told() == ["alice"]


GONE_DEVICE = {
    "condition": "device",
    "device_id": "deleted",
    "domain": "light",
    "entity_id": "light.hall",
    "type": "is_on",
}


@pytest.mark.parametrize(
    "config",
    [
        {"rule": {"medicine": MEDICINE}},
        {"rules": [MEDICINE]},
        {"rules": {"medicine": MEDICINE | {"to": None}}},
        {"discover_people": "flase"},
        {"discover_peple": False},
        {"rules": {"medicine": {"mtach": MEDICINE["match"], "to": "bob"}}},
        {"rules": {"medicine": {"match": {"typ": "medicine"}, "to": "bob"}}},
        {"rules": {"medicine": {"match": {"condition": "{{ 1 / 0 }}"}, "to": "bob"}}},
        {"rules": {"medicine": {"match": {"condition": GONE_DEVICE}, "to": "bob"}}},
        {"rules": {"medicine": MEDICINE | {"via": 7.5}, "digest": DIGEST}},
    ],
)
async def test_what_a_broken_rule_may_have_matched_goes_only_to_the_admins(
    home, config
):
    await home.start(config)
    await home.send("Pills", type="medicine")
    await home.send("Parcel", type="medicine", to="carol")
    await home.send("Fire", type="medicine", priority="critical")
    await home.advance(hours=7, step=3600)
    assert await readers(home, "Pills") == ["alice"]
    assert await readers(home, "Parcel") == ["carol"]
    assert "bob" in await readers(home, "Fire")
    assert home.repairs()


async def test_a_mistyped_option_is_no_unread_section(home):
    await home.start({"keep_day": 30})
    await home.send("Bins")
    assert await readers(home, "Bins") == EVERYBODY


@pytest.mark.parametrize("typo", ["alert", "notify-tree"])
async def test_no_incident_ends_because_its_alert_could_not_be_read(
    hass, home, fleet, typo, tmp_path
):
    [sensor] = fleet.add(1)
    alerts = {"leak": {"preset": "leak", "to": "bob", "escalate": STEP}}
    await home.start({"alerts": alerts})
    await fleet.set("on")
    await fleet.set("off")
    if typo == "alert":
        await home.restart_with({"alert": alerts})
    else:
        with open(hass.config.path("configuration.yaml"), "w") as file:  # noqa: ASYNC230, PTH123
            file.write("notify-tree: {}")
        hass.data[DATA_YAML] = None
        await home.restart()
    home.told()
    await home.advance(minutes=6, step=60)
    [incident] = await home.history(type="leak")
    assert (incident["state"], incident["source"]) == ("open", sensor)
    assert "alice" in home.told()


@pytest.mark.parametrize(
    "mistake", [{"escalte": STEP}, {"repeat": 5}, {"condition": GONE_DEVICE}]
)
async def test_a_critical_alert_rings_without_its_mistake(home, fleet, mistake):
    fleet.add(1, "smoke")
    await home.start({"alerts": {"smoke": {"preset": "smoke", "to": "bob", **mistake}}})
    await Forms(home).add("contact", name="Nora", email="nora@example.com")
    home.told()
    await fleet.set("on")
    assert home.told() == ["bob"]
    assert any(each.startswith("invalid_entry:alerts.smoke") for each in home.repairs())


@pytest.mark.parametrize(("sender", "hears"), [("carol", "carol"), (None, "alice")])
async def test_a_private_message_that_reaches_nobody_shows_no_admin_its_text(
    home, sender, hears
):
    await home.start()
    home.relay.fail(400, to="bob")
    await home.send("A secret", to="bob", priority="high", user=sender)
    assert [(push["push_token"], push["title"]) for push in home.pushes()] == [
        (hears, "A message reached nobody")
    ]
    assert await readers(home, "A secret") == ["bob", *filter(None, [sender])]


async def test_a_notice_that_reaches_nobody_either_goes_no_further(home):
    await home.start()
    for phone in ("bob", "carol"):
        home.relay.fail(400, to=phone)
    await home.send("A secret", to="bob", priority="high", user="carol")
    assert (home.told(), len(await home.history())) == ([], 2)


async def test_a_target_that_names_nobody_is_reported_once(home):
    await home.start()
    for _ in range(300):
        await home.call(
            "notify.notify_tree", message="Bins", target="alise", settle=False
        )
    await home.settle()
    [message] = home.messages("alice")
    assert "alise" in message and "Bins" not in message
    assert list(home.repairs()) == ["unknown_name"]


@pytest.mark.parametrize("target", ["mobile_app_bob", "notify.mobile_app_bob"])
async def test_a_phones_action_name_means_its_person(home, target):
    await home.start()
    await home.call("notify.notify_tree", message="Bins", target=target)
    assert (home.told(), home.repairs()) == (["bob"], {})


async def test_an_excluded_tablet_gets_nothing_even_when_it_is_renamed(hass, home):
    tablet = await home.add_phone("alice", "Hall tablet")
    await home.start({"people": {"alice": {"exclude_devices": ["hall Tablet"]}}})
    [device] = dr.async_entries_for_config_entry(dr.async_get(hass), tablet.entry_id)
    dr.async_get(hass).async_update_device(device.id, name_by_user="Kitchen tablet")
    await home.restart()
    await home.send("Fire", to="alice", priority="critical")
    assert (home.told(), home.repairs()) == (["alice"], {})


async def test_an_excluded_device_that_does_not_exist_raises_a_repair(home):
    await home.start({"people": {"alice": {"exclude_devices": "Hal tablet"}}})
    assert list(home.repairs()) == ["dangling_place:alice:device:Hal tablet"]


async def test_a_form_excludes_a_device(hass, home):
    tablet = await home.add_phone("alice", "tablet")
    [device] = dr.async_entries_for_config_entry(dr.async_get(hass), tablet.entry_id)
    await home.start()
    more = {"exclude_devices": [device.id]}
    await Forms(home).add("person", person="person.alice", more=more)
    await home.send("Private", to="alice")
    assert home.told() == ["alice"]


@pytest.mark.parametrize("mistake", [{"repeat": 5}, {"escalte": STEP}])
async def test_a_mistake_costs_no_alarm_that_a_rule_makes(home, fleet, mistake):
    [sensor] = fleet.add(1)
    alerts = {"leak": {"entity_id": sensor, "to": "bob", **mistake}}
    rules = {"r": {"match": {"type": "leak"}, "priority": "critical"}}
    await home.start({"alerts": alerts, "rules": rules})
    home.told()
    await fleet.set("on")
    assert home.told() == ["bob"]


async def test_a_broken_rule_adds_everybody_in_scope_to_an_alerts_alarm(home, fleet):
    fleet.add(1)
    rule = {"match": {"type": "leak"}, "to": "carol", "escalate": {"after": 5}}
    alerts = {"leak": {"preset": "leak", "to": "bob"}}
    await home.start({"alerts": alerts, "rules": {"r": rule}})
    home.told()
    await fleet.set("on")
    assert home.told() == EVERYBODY


@pytest.mark.parametrize(
    "section",
    [
        {"rules": {"r": {**MEDICINE, "match": {"type": "medicine", "at": "area:x"}}}},
        {"people": {"rules": {"r": MEDICINE}}},
    ],
)
async def test_a_mistyped_place_or_indentation_keeps_a_type_private(home, section):
    await home.start(section)
    await home.send("Pills", type="medicine", source="area:kitchen")
    assert await readers(home, "Pills") == ["alice"]


async def test_a_person_whose_place_is_mistyped_gets_nothing_in_their_inbox(home):
    await home.start({"people": {"carol": {"att": "area:garage"}}})
    await home.send("Bins")
    assert await readers(home, "Bins") == ["alice", "bob"]
