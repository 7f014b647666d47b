"""The panel's lists shorten a text, and still show it in its reader's language."""

from tests.panel.conftest import Panel

from .conftest import disguised, latin_words


async def test_a_long_group_and_a_types_example(
    home, hass, sensors, pseudo, hass_ws_client
):
    for digit in "12345":
        await sensors.add(f"binary_sensor.s{digit}", "on", "moisture", name=digit * 120)
    await home.start(
        {
            "people": {"bob": {"language": pseudo}},
            "alerts": {"leak": {"preset": "leak", "name": "★"}},
        }
    )
    token = await hass.auth.async_create_refresh_token(home.users["bob"], "http://a/")
    panel = Panel(
        await hass_ws_client(hass, hass.auth.async_create_access_token(token))
    )

    [message] = await panel.messages()
    assert (len(message), latin_words(message)) == (500, {"Nass"})

    await panel("rehearse", priority="low", ack=False)
    assert [each["example"] for each in await panel("own_types")] == [
        disguised("Test"),
        "★",
    ]
