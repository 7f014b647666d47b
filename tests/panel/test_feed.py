"""The subscription that keeps an open panel live."""

from custom_components.notify_tree.panel.change_feed import GATHER


async def events(home, panel):
    """Return the events that the changes so far lead to."""
    await home.advance(2 * GATHER)
    await panel.core("get_config")
    taken, panel.events = panel.events, []
    return taken


async def test_a_burst_is_one_event_that_names_only_ones_own_arrival(
    freezer, home, bob, raised
):
    await bob("subscribe")
    for number in range(5):
        his = await raised(str(number), to="bob")
    await raised("Hers", to="alice")
    assert await events(home, bob) == [{"arrived": his}]

    await raised("Hers again", to="alice")
    assert await events(home, bob) == [{"arrived": None}]


async def test_the_feed_outlasts_a_reload_and_ends_when_asked(
    freezer, hass, home, bob, raised
):
    await bob.socket.send_json_auto_id({"type": "notify_tree/subscribe"})
    subscription = (await bob.socket.receive_json())["id"]
    await raised("Before")
    await home.stop()
    assert await events(home, bob) == [{"arrived": None}]
    assert (await bob.refusal("overview")).code == "not_loaded"

    await hass.config_entries.async_setup(home.entry.entry_id)
    uid = await raised("After")
    assert await events(home, bob) == [{"arrived": uid}]

    await raised("Unheard")
    await bob.core("unsubscribe_events", subscription=subscription)
    await raised("Unheard too")
    assert await events(home, bob) == []
