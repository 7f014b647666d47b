"""A burglar, a power cut, a check-in and answers that escalate, set up in forms."""

import pytest

from tests.alerts.conftest import sensors  # noqa: F401

from .conftest import shown

PANEL, MOTION = "alarm_control_panel.house", "binary_sensor.annex"


@pytest.fixture(autouse=True)
async def started(home, sensors):  # noqa: F811
    await sensors.add(PANEL, "disarmed", name="House")
    await sensors.add(MOTION, "off", "motion")
    await sensors.add("binary_sensor.mains", "on", "power")
    await sensors.add("binary_sensor.tray", "off", name="Tray")
    await home.start()


@pytest.fixture
def report(sensors):  # noqa: F811
    return sensors.set


async def test_a_burglar_alarm_has_a_button_that_calls_the_next_person(
    home, forms, report
):
    then = {
        "escalate": [{"after": 10, "to": ["carol"], "message": "Key in the shed"}],
        "answers": [
            {"title": "Going", "escalate": False},
            {"title": "No", "escalate": True},
        ],
    }
    await forms.add_alert("burglar", who={"to": ["bob"]}, then=then)
    await report(PANEL, "triggered")
    await home.press("bob", home.pushes("bob")[0], "No")
    assert home.messages("carol")[0].startswith("Bob answered: No\nKey in the shed")
    page = shown(await forms.edit_page("burglar_alarm", "then"))
    assert {key: page[key] for key in then} == then


async def test_a_power_cut_is_a_picked_entity_that_is_off(home, forms, report):
    await forms.add_alert("power", what={"entity_id": ["binary_sensor.mains"]})
    await report("binary_sensor.mains", "off")
    await home.advance(30)
    assert home.messages("bob") == ["The power is off"]


async def test_a_check_in_needs_someone_to_ask_and_asks_at_its_time(home, forms):
    page = await forms.accept(await forms.open("alert", "check_in"), entity_id=[MOTION])
    page = await forms.accept(page, by="09:00:00")
    assert shown(page)["words"] == {"done_message": "false"}
    page = await forms.accept(page)
    assert page["errors"] == {"to": "invalid"}
    await forms.accept(await forms.accept(page, to=["carol"]))
    assert forms.subentry("check_in").data.keys() == {
        *("key", "preset", "name", "entity_id", "by", "to")
    }
    await home.advance(hours=21, seconds=30, step=3600)
    assert home.told() == ["carol"]
    await home.advance(minutes=15, step=60)
    assert "alice" in home.told()


@pytest.mark.parametrize(
    ("then", "rings"),
    [
        ({"recheck": {"minutes": 5}}, 1),
        ({"recheck": {"minutes": 5}, "no_recheck": True}, 0),
    ],
)
async def test_an_included_sensor_rings_and_is_asked_about_again(
    home, forms, report, then, rings
):
    what = {"include": ["binary_sensor.tray"]}
    await forms.add_alert("leak", what=what, who={"to": ["bob"]}, then=then)
    await report("binary_sensor.tray", "on")
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    await home.advance(minutes=6, step=60)
    assert len(await home.history()) == 1 + rings
