"""The tree, the timeline and health."""

from homeassistant.helpers import (
    area_registry as ar,
    entity_registry as er,
    label_registry as lr,
)

NOTHING = {"resent": 0, "hurried": 0, "expired": 0, "needless": 0}


async def test_the_tree_has_people_channels_and_each_nodes_latest(hass, alice, raised):
    lr.async_get(hass).async_create("Outside")
    ar.async_get(hass).async_create("Shed", labels={"outside"})
    entities = er.async_get(hass)
    for name in ("leak", "idle", "gone"):
        entities.async_get_or_create(
            "binary_sensor", "lab", name, suggested_object_id=name
        )
        entities.async_update_entity(f"binary_sensor.{name}", area_id="utility_room")
    await raised("Old", source="binary_sensor.gone")
    entities.async_remove("binary_sensor.gone")
    await raised("Wet", source="binary_sensor.leak")
    await raised("Hot", source="area:kitchen")

    nodes = {node["id"]: node for node in await alice("tree")}

    assert [id_ for id_ in nodes if "." in id_] == ["binary_sensor.leak"]
    assert nodes["binary_sensor.leak"]["parents"] == ["area:utility_room"]
    assert nodes["area:shed"]["parents"] == ["home", "label:outside"]
    assert nodes["floor:basement"]["people"] == ["carol"]
    assert sorted(nodes["home"]["channels"]) == ["push", "sms"]
    assert nodes["floor:basement"]["latest"]["message"] == "Wet"
    assert nodes["home"]["latest"]["message"] == "Hot"
    assert nodes["area:hall"]["latest"] is None


async def test_explain_gives_reasons_and_later_steps_and_sends_nothing(home, alice):
    draft = {"source": "area:kitchen", "type": "leak"}
    explained = await alice("explain", notification=draft)

    reasons = {line["person"]: line["reasons"] for line in explained["lines"]}
    assert reasons["carol"] == ["Carol is not placed at or above the source"]
    [step] = explained["rounds"]
    assert (step["names"], step["after"]) == (["Neighbour"], 300)
    assert await home.history() == []


async def test_history_is_filtered_and_leads_to_a_timeline(alice, raised):
    await raised("Oven on", source="area:kitchen")
    uid = await raised("For Carol", to="carol", ack=True)

    assert await alice.messages("history") == ["For Carol", "Oven on"]
    assert await alice.messages("history", person="carol", addressed=True) == [
        "For Carol"
    ]
    for filters in (
        {"source": "floor:ground_floor"},
        {"search": "oven"},
        {"before": uid},
    ):
        assert await alice.messages("history", **filters) == ["Oven on"]
    await alice("resolve", uid=uid)
    timeline = await alice("timeline", uid=uid)
    assert timeline["state"] == "resolved"
    assert ("carol", "sent") in [
        (d["person"], d["state"]) for d in timeline["deliveries"]
    ]
    for command in ("timeline", "resolve", "retry"):
        assert (await alice.refusal(command, uid="0")).code == "no_such_notification"


async def test_health_shows_what_is_stuck_and_retry_sends_what_failed(
    home, twilio, alice, raised
):
    home.relay.fail(503, to="carol")
    await raised("Stuck", to="carol", type="door")
    twilio.fail(400, times=1)
    uid = await raised("Refused", to="bob", via="sms", priority="high", type="door")

    health = await alice("health")

    [stuck] = health["stuck"]["items"]
    assert (stuck["headline"], stuck["names"], health["waiting"]) == (
        "Stuck",
        ["Carol"],
        1,
    )
    channels = {each["name"]: each for each in health["channels"]}
    assert channels["sms"]["problem"] and "400" in channels["sms"]["last_error"]
    assert health["unread"]["carol"] == 1
    assert sum(day["counts"].get("door", 0) for day in health["volume"]) == 2
    assert await alice("retry", channel="push") == NOTHING | {"hurried": 1}
    assert await alice("retry", uid=uid) == NOTHING | {"resent": 1}
    await home.settle()
    assert len(twilio.accepted()) == 1


async def test_a_site_that_is_heard_is_a_place_in_the_tree(home, config, alice, raised):
    cluster = {"site": "house", "key": "k" * 32, "hear": ["cabin"]}
    await home.reload(config | {"cluster": cluster})
    uid = await raised("Frost", source="site:cabin")

    [site] = [node for node in await alice("tree") if node["id"] == "site:cabin"]

    assert (site["parents"], site["latest"]["uid"]) == (["home"], uid)
    assert {"id": "site:cabin", "name": "cabin"} in (await alice("overview"))["places"]
    assert (await alice("entry", uid=uid))["place"] == "cabin"
