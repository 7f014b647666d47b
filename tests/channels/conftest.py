"""A camera for the tests of several channels."""

import asyncio
from io import BytesIO

from homeassistant.components.camera import Camera
from homeassistant.setup import async_setup_component
from PIL import Image
import pytest

from tests.answers.conftest import outside  # noqa: F401

Image.new("RGB", (8, 8), "teal").save(_file := BytesIO(), "JPEG")
JPEG = _file.getvalue()


class Door(Camera):
    _attr_name = "Door"

    def __init__(self):
        super().__init__()
        self.taken = 0
        self.answer = JPEG
        self.awake = asyncio.Event()
        self.awake.set()

    async def async_camera_image(self, width=None, height=None):
        self.taken += 1
        await self.awake.wait()
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


@pytest.fixture
async def camera(hass, home):
    assert await async_setup_component(hass, "camera", {})
    await hass.data["camera"].async_add_entities([door := Door()])
    return door
