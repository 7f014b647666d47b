"""Taking the actions, failing open, and giving them back."""

from homeassistant.config_entries import ConfigEntryState
from homeassistant.const import EVENT_HOMEASSISTANT_STOP
import pytest
from pytest_homeassistant_custom_component.common import CLIENT_ID, async_mock_service

from .conftest import BOB, ON, handlers

PACKAGE = "custom_components.notify_tree"

PRIVATE = "The words of the push"


def broken(*_args, **_options):
    raise RuntimeError(PRIVATE)


async def test_it_is_off_by_default(hass, home):
    cores = handlers(hass)
    await home.start()
    await home.call(BOB, message="Done")
    assert (handlers(hass), home.told(), await home.history()) == (cores, ["bob"], [])


@pytest.mark.parametrize("end", ["off", "unload", "stop"])
async def test_core_gets_its_own_handlers_back(hass, home, end):
    cores = handlers(hass)
    await home.start(ON)
    assert not any(each == cores[name] for name, each in handlers(hass).items())

    if end == "off":
        await home.reload({"adopt_phones": False})
    elif end == "unload":
        await hass.config_entries.async_unload(home.entry.entry_id)
    else:
        hass.bus.async_fire(EVENT_HOMEASSISTANT_STOP)
        await hass.async_block_till_done()

    assert handlers(hass) == cores


async def test_a_failed_start_gives_them_back(hass, home, monkeypatch):
    cores = handlers(hass)
    monkeypatch.setattr(f"{PACKAGE}.actions.editor_choices.async_follow_home", broken)
    await home.start(ON)
    assert home.entry.state is ConfigEntryState.SETUP_ERROR
    assert handlers(hass) == cores


async def test_a_removed_phones_action_does_not_come_back(hass, home):
    await home.start(ON)
    await hass.config_entries.async_remove(home.phones["bob"].entry_id)
    await home.reload({})
    assert sorted(handlers(hass)) == ["mobile_app_alice", "mobile_app_carol"]


async def test_of_two_phones_with_one_name_it_is_cores_choice(hass, home):
    twin = await home.add_phone("carol", "twin")
    hass.config_entries.async_update_entry(
        twin, data=twin.data | {"device_name": "bob"}
    )
    await hass.config_entries.async_reload(twin.entry_id)
    await home.call(BOB, message="Done")
    by_core = home.told()
    await home.start(ON)

    await home.call(BOB, message="Done")

    assert home.told() == by_core == ["twin"]
    assert await home.deliveries() == [("carol", "push", "sent")]


@pytest.mark.parametrize(
    "section",
    [
        {"people": {"bob": {"exclude_devices": ["bob"]}}},
        {"discover_people": False, "people": {"alice": {}}},
        {"channels": {"push": {"enabled": False}}},
    ],
    ids=str,
)
async def test_a_phone_that_we_do_not_send_to_is_left_to_core(home, section):
    await home.start(ON | section)
    await home.call(BOB, message="Done")
    assert (home.messages("bob"), await home.history(type="adopted")) == (["Done"], [])


async def test_what_is_over_our_limits_is_left_to_core(home):
    await home.start(ON)
    await home.call(BOB, message="Done", data={"tag": "long" * 100})
    assert (home.told(), await home.history()) == (["bob"], [])


@pytest.mark.parametrize(
    "part",
    [
        "adoption.adopting.read_push",
        "engine.routing.router.Router.route",
        "engine.sending.dispatch.Dispatcher.launch",
        "outbox.compose.as_written",
        "channels.mobile_app.async_push",
    ],
)
async def test_a_fault_of_ours_costs_no_push(freezer, home, caplog, part):
    await home.start(ON)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(f"{PACKAGE}.{part}", broken)
        await home.call(BOB, message="Done")
        assert home.messages() == ["Done"]
    await home.advance(minutes=10)

    assert home.messages() == ["Done"]
    if "dispatch" in part:
        home.dismiss("engine_fault")
    else:
        assert PRIVATE not in caplog.text


async def test_it_does_not_queue_behind_a_fault(freezer, home, monkeypatch):
    await home.start(ON)
    monkeypatch.setattr(f"{PACKAGE}.channels.mobile_app.async_push", broken)
    await home.send("Ours", to="bob")
    await home.call(BOB, message="Done")
    assert home.messages() == ["Done"]


async def test_a_phone_with_only_a_socket_gets_it_when_it_connects(
    freezer, hass, home, hass_ws_client
):
    await home.add_phone("bob", "local", app_data={"push_websocket_channel": True})
    await home.start(ON)
    await home.call("notify.mobile_app_local", message="Done", data={"tag": "washer"})
    token = await hass.auth.async_create_refresh_token(home.users["bob"], CLIENT_ID)
    socket = await hass_ws_client(hass, hass.auth.async_create_access_token(token))
    await socket.send_json_auto_id(
        {"type": "mobile_app/push_notification_channel", "webhook_id": "webhook-local"}
    )
    assert (await socket.receive_json())["success"]

    await home.advance(5)

    push = (await socket.receive_json())["event"]
    assert push == {"message": "Done", "data": {"tag": "washer"}}
    assert await home.deliveries() == [("bob", "push", "handed_over")]


async def test_a_changed_core_is_left_alone_with_a_repair(hass, home, monkeypatch):
    cores, core = handlers(hass), hass.data["mobile_app"]
    monkeypatch.delitem(core, "notify")
    await home.start(ON)
    assert (handlers(hass), list(home.repairs())) == (cores, ["changed_adoption"])

    await home.reload({})
    assert home.repairs() == {}


async def test_anothers_handler_is_neither_taken_nor_undone(hass, home):
    await home.start(ON)
    ours = handlers(hass)["mobile_app_bob"]
    former = async_mock_service(hass, "notify", "mobile_app_old_phone")
    assert home.repairs() == {}

    async def wrapper(call):
        await ours(call)

    hass.services.async_register("notify", "mobile_app_bob", wrapper)
    assert list(home.repairs()) == ["changed_adoption"]
    await home.reload({})
    await home.call(BOB, message="Done")
    await home.call("notify.mobile_app_old_phone", message="Done")

    assert handlers(hass)["mobile_app_bob"] is wrapper
    assert (home.told(), len(former), await home.history()) == (["bob"], 1, [])
