"""A camera's one snapshot, on every channel that can show it."""

import asyncio
from base64 import b64decode

from homeassistant.components.image import ImageEntity
from homeassistant.setup import async_setup_component
import pytest

from custom_components.notify_tree.outbox import camera_snapshots
from custom_components.notify_tree.storage.database_lifecycle import snapshot_folder
from lab.servers import Ntfy, http

from .conftest import JPEG
from .helpers import EXTERNAL_URL, body, with_channels


class Map(ImageEntity):
    _attr_name = "Map"

    async def async_image(self):
        return JPEG


@pytest.fixture
async def fetch(home, hass_client_no_auth):
    """Get a link as a phone does, with no login."""

    async def get(link):
        response = await (await hass_client_no_auth()).get(link)
        return await response.read() if response.ok else response.status

    return get


async def test_one_snapshot_reaches_phones_mail_and_ntfy(
    home, camera, fetch, mailpit, resend, ntfy
):
    config = with_channels(
        mail=mailpit.channel(), resend=resend.channel(), ntfy=ntfy.channel("door")
    )
    config["people"]["carol"] = {"email": "carol@example.com", "via": "resend"}
    config["people"]["bob"]["via"] = ["push", "mail"]
    await home.start(config)

    await home.send("Someone, at 温\nthe door", title="Café", image="camera.door")

    [link] = {push["data"]["image"] for push in home.pushes()}
    assert await fetch(link) == JPEG
    [mail] = mailpit.messages()
    [part] = [part for part in mail.walk() if part.get_content_type() == "image/jpeg"]
    assert part.get_content() == JPEG
    assert f'src="cid:{part["Content-ID"].strip("<>")}"' in body(mail, "html")
    [attachment] = (sent := resend.requests[0].json)["attachments"]
    assert b64decode(attachment["content"]) == JPEG
    assert f'src="cid:{attachment["content_id"]}"' in sent["html"]
    [post] = ntfy.messages("door")
    assert (post["title"], post["message"]) == ("Café", "Someone, at 温\nthe door")
    assert http("GET", post["attachment"]["url"]).content == JPEG
    assert camera.taken == 1


async def test_image_entity_gives_a_snapshot_too(home, hass, fetch):
    assert await async_setup_component(hass, "image", {})
    await hass.data["image"].async_add_entities([Map(hass)])
    await home.start()

    await home.send("Stuck", image="image.map")

    assert await fetch(home.pushes()[0]["data"]["image"]) == JPEG


async def test_critical_does_not_wait_for_the_camera(
    home, hass, camera, fetch, mailpit
):
    hass.config.external_url = EXTERNAL_URL
    await home.start(with_channels(mail=mailpit.channel()))
    camera.awake.clear()

    await home.send("Intruder", priority="critical", image="camera.door")

    link = home.pushes("bob")[-1]["data"]["image"]
    assert f'src="{EXTERNAL_URL}{link}"' in body(mailpit.messages()[0], "html")
    fetching = asyncio.create_task(fetch(link))
    camera.awake.set()
    assert await fetching == JPEG


@pytest.mark.parametrize(
    ("entity", "answer", "content_type"),
    [
        ("camera.missing", JPEG, "image/jpeg"),
        ("camera.door", None, "image/jpeg"),
        ("camera.door", OSError("rtsp://home:hush@camera"), "image/jpeg"),
        ("camera.door", b"<svg/>", "image/svg+xml"),
        pytest.param("camera.door", bytes(10_000_001), "image/jpeg", id="too large"),
    ],
)
async def test_text_goes_without_a_picture_that_fails(
    home, camera, caplog, entity, answer, content_type
):
    camera.answer, camera.content_type = answer, content_type
    await home.start()

    await home.send("Someone", image=entity)

    assert ["image" in push["data"] for push in home.pushes()] == [False] * 3
    assert caplog.text.count(f"No snapshot of {entity}") == 1
    assert "hush" not in caplog.text


async def test_link_survives_a_restart_and_expires(freezer, home, hass, camera, fetch):
    await home.start()
    await home.send("Someone", image="camera.door")
    link = home.pushes()[0]["data"]["image"]
    folder = snapshot_folder(hass)

    await home.restart(down_for=29 * 86400)
    assert await fetch(link) == JPEG
    for forged in (
        link[:-1] + "x",
        link[:-1] + "é",
        link.replace("/snapshot/", "/snapshot/0"),
    ):
        assert await fetch(forged) == 404
    assert len(list(folder.iterdir())) == 1

    await home.advance(days=1, hours=1)
    await hass.async_block_till_done(wait_background_tasks=True)
    assert await fetch(link) == 404
    assert list(folder.iterdir()) == []


async def test_the_oldest_snapshots_make_room_and_an_open_alarm_keeps_its_own(
    home, hass, camera, fetch, monkeypatch
):
    monkeypatch.setattr(camera_snapshots, "MOST_BYTES_KEPT", 3 * len(JPEG))
    await home.start()
    await home.send("Intruder", to="bob", ack=True, image="camera.door")
    for number in range(5):
        await home.send(f"Cat {number}", to="bob", thread="cat", image="camera.door")

    assert len(list(snapshot_folder(hass).iterdir())) == 3
    pictures = [await fetch(push["data"]["image"]) for push in home.pushes()]
    assert pictures == [JPEG, 404, 404, 404, JPEG, JPEG]


async def test_url_is_passed_on_and_never_fetched(home, mailpit, ntfy, slack):
    await home.start(with_channels(mail=mailpit.channel(), ntfy=ntfy.channel("door")))
    url = f"{slack.url}/door.jpg"

    await home.send("Someone", image=url)

    assert home.pushes()[0]["data"]["image"] == url
    assert f'src="{url}"' in body(mailpit.messages()[0], "html")
    assert ntfy.messages("door")[0]["attachment"]["url"] == url
    assert slack.requests == []


async def test_ntfy_that_takes_no_uploads_gets_the_link(home, hass, camera, serve):
    hass.config.external_url = EXTERNAL_URL
    ntfy = serve(Ntfy, settings={"attachment-cache-dir": ""})
    await home.start(with_channels(ntfy=ntfy.channel("door")))

    await home.send("Someone", image="camera.door")

    [post] = ntfy.messages("door")
    assert post["attachment"]["url"] == EXTERNAL_URL + home.pushes()[0]["data"]["image"]


async def test_unloading_gives_up_on_a_camera_that_hangs(home, camera, fetch):
    await home.start()
    camera.awake.clear()
    await home.send("Intruder", priority="critical", image="camera.door")

    await home.stop()

    assert not any("snapshot" in task.get_name() for task in asyncio.all_tasks())
    assert await fetch(home.pushes()[0]["data"]["image"]) == 404
