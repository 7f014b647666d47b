"""Twilio's webhooks on the wire: where they reach us, and their signature."""

from base64 import b64encode
from collections.abc import Collection
import hmac
from typing import Final

from homeassistant.core import HomeAssistant
from yarl import URL

from ..config.settings import Settings
from .common import base_url

SIGNATURE: Final = "X-Twilio-Signature"

type Form = Collection[tuple[str, str]]


def public_urls(hass: HomeAssistant, settings: Settings, path: str) -> list[str]:
    """Return where Twilio can reach a path: at the external URL, and at the cloud's."""
    secure = not settings.allow_http_links
    found = (
        base_url(hass, allow_internal=False, require_ssl=secure, prefer_cloud=cloud)
        for cloud in (False, True)
    )
    return [base + path for base in dict.fromkeys(found) if base]


def signers(
    settings: Settings, type_: str, signature: str, urls: Collection[str], form: Form
) -> list[str]:
    """Return the channels of a type whose account signed a form for any of some URLs."""
    return [
        name
        for name, channel in settings.channels.items()
        if channel.type == type_
        and any(
            is_signed(signature, channel.options["auth_token"], *_split(url), form)
            for url in urls
        )
    ]


def _split(url: str) -> tuple[str, str]:
    parts = URL(url, encoded=True)
    return str(parts.origin()), parts.raw_path_qs


def is_signed(
    signature: str, auth_token: str, base: str, path: str, form: Form
) -> bool:
    """Return whether Twilio signed a form that it posted to a public address."""
    parts = URL(base)
    fields = "".join(name + value for name, value in sorted(set(form)))
    host = f"{parts.scheme}://{parts.host_subcomponent}"
    # Twilio signs with the port or without it, depending on the product.
    return signature.isascii() and any(
        hmac.compare_digest(signature, _sign(auth_token, origin + path + fields))
        for origin in (host, f"{host}:{parts.port}")
    )


def _sign(auth_token: str, text: str) -> str:
    digest = hmac.digest(auth_token.encode(), text.encode(errors="replace"), "sha1")
    return b64encode(digest).decode()
