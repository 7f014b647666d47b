import pytest

NIGHT = {"from": "22:00", "to": "07:00"}


@pytest.fixture(autouse=True)
def late_evening(freezer):
    freezer.move_to("2027-01-04 23:00:00+00:00")


def mailed(resend):
    """Return each accepted mail's address and subject."""
    return [(each.to, each.json["subject"]) for each in resend.accepted()]


async def outcomes(home, id_=None):
    """Return (person, channel, state, reason_code) for what had somewhere to go."""
    [record] = await home.history(id=id_, limit=1)
    return [
        (each["person"], each["channel"], each["state"], each["reason_code"])
        for each in record["deliveries"]
        if each["reason_code"] not in ("no_address", "not_in_via")
    ]


async def delete_person(home, name):
    people = home.hass.data["person"][1]
    await people.async_delete_item(
        home.hass.states.get(f"person.{name}").attributes["id"]
    )
    await home.advance(2)
