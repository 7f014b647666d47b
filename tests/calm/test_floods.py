"""An alert's flood is spread over turns of the loop, and nothing of it is lost."""

from custom_components.notify_tree.alerts.event_loop_batching import MOST_IN_A_TURN

from .conftest import rang

ALERTS = {
    "alerts": {
        "wet": {"device_class": "moisture", "group": True},
        "fire": {"device_class": "smoke", "priority": "critical", "title": "Fire"},
    }
}


async def test_a_flood_lets_another_alert_go_first_and_keeps_a_short_problem(
    home, hass, fleet
):
    wet, [smoke] = fleet.add(5 * MOST_IN_A_TURN), fleet.add(1, "smoke")
    await home.start(ALERTS)

    changes = [(each, "on") for each in (*wet, smoke)] + [(wet[-1], "off")]
    for entity_id, state in changes:
        hass.states.async_set(entity_id, state, hass.states.get(entity_id).attributes)
    await home.settle()

    raised = [event["source"] for event in home.happened("raised")]
    assert raised.index(smoke) == MOST_IN_A_TURN
    assert sorted(raised) == sorted([*wet, smoke])
    assert [event["source"] for event in home.happened("resolved")] == [wet[-1]]
    assert [push["title"] for push in rang(home)] == ["Fire"]
