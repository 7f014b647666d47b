"""A mistake in one field of an alarm costs that field, and the caller gets the error."""

from homeassistant.exceptions import ServiceValidationError
import pytest

from .conftest import rang

LONG = "x" * 300_000
MISTAKES = [
    ({"image": "unknown"}, "image"),
    ({"payload": {"picture": LONG}}, "payload: .* 256 KiB"),
    ({"url": f"https://example.com/{LONG}"}, "url: .* 256 KiB"),
    ({"id": "x" * 300, "thread": "x" * 300}, "256 characters"),
    ({"answers": ["a", "b", "c", "d"]}, "3 answers"),
    ({"expires_after": "soon"}, "expires_after"),
    ({"type": "notify_tree.safety"}, "type"),
    ({"colour": "red"}, "colour"),
]


@pytest.mark.parametrize(("mistake", "cause"), MISTAKES)
async def test_an_alarm_rings_despite_a_mistake(home, mistake, cause):
    await home.start()
    with pytest.raises(ServiceValidationError, match=cause) as refused:
        await home.send("Chore", to="bob", **mistake)
    assert "all the same" not in str(refused.value)
    with pytest.raises(ServiceValidationError, match=f"{cause}.*raised all the same"):
        await home.send("Fire", to="bob", priority="critical", **mistake)
    await home.advance(1)

    assert (rang(home, "bob"), rang(home, "alice")) == (["Fire"], [])


async def test_an_alarms_long_text_is_cut(home):
    await home.start()
    with pytest.raises(ServiceValidationError, match="256 KiB"):
        await home.send(f"Fire {LONG}", title=f"Hall {LONG}", priority="critical")
    await home.advance(1)

    [push] = home.pushes("bob")
    assert (push["title"][:6], push["message"][:6]) == ("Hall x", "Fire x")


async def test_a_misspelt_key_does_not_make_an_alarm_public(home):
    await home.start()
    with pytest.raises(ServiceValidationError, match="did you mean 'to'"):
        await home.send("Fire", priority="critical", too="bob")
    await home.advance(1)

    assert (rang(home, "bob"), rang(home, "alice")) == (["Fire"], [])


async def test_what_a_rule_makes_critical_rings_too(home):
    await home.start(
        {"rules": {"fire": {"match": {"type": "fire"}, "priority": "critical"}}}
    )
    for type_ in ("fire", "chore"):
        with pytest.raises(ServiceValidationError, match="image"):
            await home.send(type_, type=type_, image="unknown")
    await home.advance(1)

    assert rang(home, "bob") == ["fire"]


async def test_the_classic_action_rings_too(home):
    await home.start()
    data = {"push": {"sound": {"critical": 1, "name": "default"}}, "log": LONG}
    with pytest.raises(ServiceValidationError, match="raised all the same"):
        await home.hass.services.async_call(
            "notify", "notify_tree", {"message": "Fire", "data": data}, blocking=True
        )
    await home.advance(1)

    [push] = home.pushes("alice")
    assert push["message"] == "Fire"
