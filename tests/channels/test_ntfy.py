"""Messages to a real ntfy server."""

import pytest

from custom_components.notify_tree.channels.base import Button, Offer, Picture
from custom_components.notify_tree.channels.text_limits import CUT_MARK
from lab.servers import Ntfy

from .helpers import (
    EXTERNAL_URL,
    delivery,
    failure_of,
    kind,
    message,
    open_channel,
    with_channels,
)

TOKEN = "tk_" + "a" * 29


async def test_priority_link_thread_and_clearing(home, hass, ntfy):
    hass.config.external_url = EXTERNAL_URL
    await home.start(with_channels(cellar=ntfy.channel("cellar")))

    for priority in ("low", "normal", "high", "critical"):
        await home.send("Water", priority=priority, thread="leak: cellar", url="/leaks")
    assert (await delivery(home, "cellar"))["state"] == "sent"
    await home.call("resolve", thread="leak: cellar")

    posts = ntfy.messages("cellar")
    assert [post.get("priority", 3) for post in posts] == [2, 3, 4, 5]
    assert posts[0]["click"] == f"{EXTERNAL_URL}/leaks"
    assert len({post["sequence_id"] for post in posts}) == 4
    assert showing(ntfy) == []


def showing(ntfy):
    """Return the messages that an app is left with."""
    shown = {}
    for event in ntfy.events("cellar"):
        shown.pop(event["sequence_id"], None)
        if event["event"] == "message":
            shown[event["sequence_id"]] = event["message"]
    return list(shown.values())


async def test_a_reminder_rings_under_a_new_id_and_an_answer_rewrites_it(
    freezer, home, ntfy
):
    await home.start(with_channels(cellar=ntfy.channel("cellar")))
    id_ = await home.send("Water", priority="critical", repeat="2m")
    await home.restart()
    await home.advance(minutes=2)
    await home.call("acknowledge", id=id_, user="alice")

    first, reminder, update = (each["sequence_id"] for each in ntfy.messages("cellar"))
    assert first != reminder == update
    assert showing(ntfy) == ["✓ Acknowledged by Alice\nWater"]


async def test_clearing_the_older_message_counts_toward_the_quota(hass, serve):
    limits = {
        "visitor-request-limit-exempt-hosts": "",
        "visitor-message-daily-limit": 3,
    }
    ntfy = serve(Ntfy, settings=limits)
    channel = await open_channel(hass, ntfy.channel("cellar"))

    sent = [await channel.async_send(message(key=key)) for key in ("a", "b")]

    assert [each.cost for each in sent] == [1, 2]
    assert (await failure_of(channel.async_send(message(key="c")))).quota.left == 0


async def test_token_and_password_are_checked_without_sending(hass, serve):
    ntfy = serve(Ntfy, users={"lab": "password", "home": "pässword"}, token=TOKEN)
    right = [{"token": TOKEN}, {"username": "home", "password": "pässword"}]
    wrong = [{}, {"token": TOKEN[:-1] + "b"}, {"username": "home", "password": "no"}]

    for login in right:
        channel = await open_channel(hass, ntfy.channel("cellar", **login))
        await channel.async_check()
        await channel.async_send(message())
    for login in wrong:
        channel = await open_channel(hass, ntfy.channel("cellar", **login))
        for attempt in (channel.async_check(), channel.async_send(message())):
            assert kind(await failure_of(attempt)) == "credentials"

    assert len(ntfy.events("cellar")) == len(right)


@pytest.mark.parametrize("content", [None, b"GIF89a"])
async def test_longest_of_everything_is_still_accepted(hass, ntfy, content):
    channel = await open_channel(hass, ntfy.channel("cellar"))
    link = f"{EXTERNAL_URL}/{'x' * 1900}"
    buttons = [Button(f"{n}," + "温" * 250, "", link[:400]) for n in range(3)]
    picture = Picture(
        url=link, public_url=link, content=content, content_type="image/gif"
    )

    await channel.async_send(
        message(
            '"温\n' * 9000,
            title="é" * 9000,
            public_url=link,
            picture=picture,
            offer=Offer(buttons=tuple(buttons)),
        )
    )

    [post] = ntfy.messages("cellar")
    assert post["message"].startswith('"温\n' * 100)
    assert post["message"].endswith(CUT_MARK)
    assert [action["url"] for action in post["actions"]] == [link[:400]] * 3
    assert "attachment" in post


async def test_rate_limit_is_temporary(hass, serve):
    limits = {
        "visitor-request-limit-exempt-hosts": "",
        "visitor-request-limit-burst": 1,
    }
    ntfy = serve(Ntfy, settings=limits | {"visitor-request-limit-replenish": "1h"})
    channel = await open_channel(hass, ntfy.channel("cellar"))
    await channel.async_send(message())

    failure = await failure_of(channel.async_send(message()))

    assert (kind(failure), "HTTP 429" in failure.cause) == ("temporary", True)
