"""One snapshot for each notification that names a camera, and the link to it."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
import hmac
from http import HTTPStatus
import os
from pathlib import Path
import re
from typing import Final
from urllib.parse import quote

from aiohttp import ClientError, web
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.http import KEY_HASS, HomeAssistantView
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.network import NoURLAvailableError, get_url
from homeassistant.util import dt as dt_util
from homeassistant.util.file import write_utf8_file
from homeassistant.util.hass_dict import HassKey

from ..channels.base import Picture
from ..const import DOMAIN, LOGGER
from ..engine import DAY

KEEP_FOR: Final = 30 * DAY
MOST_BYTES_KEPT: Final = 100_000_000

_TIMEOUT: Final = 10
# The most that the companion apps will show.
_MAX_BYTES: Final = 10_000_000
_ENTITY: Final = re.compile(r"(camera|image)\.\w+")
# No SVG: it can hold scripts, and would be served from Home Assistant's origin.
_FORMATS: Final = frozenset({"gif", "jpeg", "png", "webp"})
_PATH: Final = f"/api/{DOMAIN}/snapshot"
# Present once the view is registered; None while the entry is unloaded.
_CURRENT: HassKey[Snapshots | None] = HassKey(f"{DOMAIN}_snapshots")


@dataclass(frozen=True, slots=True)
class _File:
    path: Path
    taken_at: float
    size: int

    @property
    def content_type(self) -> str:
        return f"image/{self.path.suffix.removeprefix('.')}"


class Snapshots:
    """Takes, keeps and serves snapshots. It never fetches a URL."""

    def __init__(
        self,
        hass: HomeAssistant,
        folder: Path,
        secret: str,
        open_uids: Callable[[], Iterable[str]],
    ) -> None:
        """Do no I/O yet.

        When space runs out, the pictures of `open_uids` are deleted last.
        """
        self._open_uids = open_uids
        self._hass = hass
        self._folder = folder
        self._secret = secret.encode()
        # Both are keyed by the link's signature, which is also the file's name.
        self._files: dict[str, _File] = {}
        self._taking: dict[str, asyncio.Task[None]] = {}

    async def async_setup(self) -> None:
        """Find the snapshots that are kept, and serve them."""
        self._files = await self._hass.async_add_executor_job(_scan, self._folder)
        if _CURRENT not in self._hass.data:
            self._hass.http.register_view(SnapshotView)
        self._hass.data[_CURRENT] = self

    async def async_unload(self) -> None:
        """Stop serving, and give up on cameras that have not answered."""
        if self._hass.data.get(_CURRENT) is self:
            self._hass.data[_CURRENT] = None
        if tasks := list(self._taking.values()):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    @callback
    def async_take(self, uid: str, entity_id: str) -> None:
        """Start a notification's one snapshot, if it names a camera or image entity."""
        key = self._sign(uid)
        if (
            not _ENTITY.fullmatch(entity_id)
            or key in self._files
            or key in self._taking
        ):
            return
        task = self._taking[key] = self._hass.async_create_background_task(
            self._async_take(key, entity_id), f"{DOMAIN} snapshot", eager_start=False
        )
        task.add_done_callback(lambda _: self._taking.pop(key))

    @callback
    def url(self, uid: str, image: str) -> str | None:
        """Return where a notification's image is or will be, if anywhere."""
        if not _ENTITY.fullmatch(image):
            return image
        key = self._sign(uid)
        if key in self._taking or self._kept(key):
            return f"{_PATH}/{quote(uid, safe='')}/{key}"
        return None

    async def async_picture(
        self, uid: str, image: str, *, wait: bool, with_content: bool
    ) -> Picture | None:
        """Return a notification's picture, or None if its camera gave none."""
        key = self._sign(uid)
        if wait:
            await self._async_wait(key)
        if (url := self.url(uid, image)) is None:
            return None
        content, content_type = None, None
        if with_content and (file := self._kept(key)):
            content, content_type = await self._async_read(file), file.content_type
        return Picture(
            url=url,
            public_url=self._public(url),
            is_snapshot=url != image,
            content=content,
            content_type=content_type,
        )

    async def async_purge(self, now: float) -> None:
        """Delete the snapshots whose links have expired, and any that do not fit."""
        old = [key for key, file in self._files.items() if _expired(file, now)]
        paths = [self._files.pop(key).path for key in old]
        paths += [self._files.pop(key).path for key in self._surplus()]
        if paths:
            await self._hass.async_add_executor_job(_delete, paths)

    async def async_serve(self, uid: str, signature: str) -> web.Response | None:
        """Return the picture behind a link, if the link is ours and still valid."""
        key = self._sign(uid)
        if not (signature.isascii() and hmac.compare_digest(key, signature)):
            return None
        await self._async_wait(key)
        if not (file := self._kept(key)) or not (body := await self._async_read(file)):
            return None
        return web.Response(
            body=body,
            content_type=file.content_type,
            headers={"Cache-Control": "private, max-age=3600"},
        )

    def _surplus(self) -> list[str]:
        """Return the oldest snapshots that must go for the rest to fit."""
        files, surplus = self._files, list[str]()
        if (excess := sum(file.size for file in files.values()) - MOST_BYTES_KEPT) > 0:
            wanted = {*map(self._sign, self._open_uids()), *self._taking}
            for key in sorted(files, key=lambda k: (k in wanted, files[k].taken_at)):
                surplus.append(key)
                if (excess := excess - files[key].size) <= 0:
                    break
        return surplus

    def _sign(self, uid: str) -> str:
        subject = f"snapshot:{uid}".encode(errors="replace")
        return hmac.digest(self._secret, subject, "sha256").hex()[:32]

    def _kept(self, key: str) -> _File | None:
        file = self._files.get(key)
        return None if not file or _expired(file, _now()) else file

    def _public(self, url: str) -> str | None:
        if not url.startswith("/"):
            return url
        try:
            return get_url(self._hass, allow_internal=False) + url
        except NoURLAvailableError:
            return None

    async def _async_wait(self, key: str) -> None:
        if task := self._taking.get(key):
            await asyncio.wait([task])

    async def _async_read(self, file: _File) -> bytes | None:
        try:
            return await self._hass.async_add_executor_job(file.path.read_bytes)
        except OSError as err:
            LOGGER.warning("A snapshot could not be read: %s", err.strerror)
            return None

    async def _async_take(self, key: str, entity_id: str) -> None:
        try:
            content, image_format = await self._async_capture(entity_id)
            file = _File(self._folder / f"{key}.{image_format}", _now(), len(content))
            await self._hass.async_add_executor_job(_write, file, content)
        except _NoSnapshotError as err:
            LOGGER.warning("No snapshot of %s: %s", entity_id, err)
        except (HomeAssistantError, ClientError, OSError) as err:
            # A camera's error text can hold its URL, password and all.
            LOGGER.warning("No snapshot of %s (%s)", entity_id, type(err).__name__)
        else:
            self._files[key] = file
            await self.async_purge(file.taken_at)

    async def _async_capture(self, entity_id: str) -> tuple[bytes, str]:
        """Return an entity's picture and its format."""
        domain = entity_id.partition(".")[0]
        if domain not in self._hass.config.components or not self._hass.states.get(
            entity_id
        ):
            raise _NoSnapshotError("there is no such entity")
        # Imported late, so that a home with no camera needs none of its libraries.
        component = await async_import_module(
            self._hass, f"homeassistant.components.{domain}"
        )
        image = await component.async_get_image(self._hass, entity_id, _TIMEOUT)
        subtype = image.content_type.lower().partition(";")[0].removeprefix("image/")
        image_format = "jpeg" if subtype == "jpg" else subtype
        if image_format not in _FORMATS:
            raise _NoSnapshotError("its picture is not JPEG, PNG, GIF or WebP")
        if len(image.content) > _MAX_BYTES:
            raise _NoSnapshotError("its picture is larger than 10 MB")
        return image.content, image_format


class _NoSnapshotError(Exception):
    """There is no picture that we could send, for a reason that is safe to log."""


class SnapshotView(HomeAssistantView):
    """Serves a snapshot to whoever has its link."""

    url = _PATH + "/{uid}/{signature}"
    name = f"api:{DOMAIN}:snapshot"
    requires_auth = False

    async def get(self, request: web.Request, uid: str, signature: str) -> web.Response:
        """Return the picture or a 404.

        Unlike a 401, a 404 does not count as a failed login.
        """
        snapshots = request.app[KEY_HASS].data[_CURRENT]
        response = await snapshots.async_serve(uid, signature) if snapshots else None
        if response is None:
            return web.Response(status=HTTPStatus.NOT_FOUND)
        return response


def _now() -> float:
    return dt_util.utcnow().timestamp()


def _expired(file: _File, now: float) -> bool:
    return now - file.taken_at >= KEEP_FOR


def _scan(folder: Path) -> dict[str, _File]:
    found = {path: path.stat() for path in folder.glob("*")}
    return {p.stem: _File(p, stat.st_mtime, stat.st_size) for p, stat in found.items()}


def _write(file: _File, content: bytes) -> None:
    file.path.parent.mkdir(parents=True, exist_ok=True)
    write_utf8_file(str(file.path), content, private=True, mode="wb")
    os.utime(file.path, (file.taken_at, file.taken_at))


def _delete(paths: list[Path]) -> None:
    for path in paths:
        # What cannot be deleted now is found again at the next start.
        with suppress(OSError):
            path.unlink()
