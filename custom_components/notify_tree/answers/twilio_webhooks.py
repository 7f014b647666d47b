"""The public URLs of our Twilio webhooks, and the check of Twilio's signature."""

from collections.abc import Collection, Mapping
from typing import Final

from homeassistant.core import HomeAssistant

from ..channels.twilio_sdk import is_signed
from ..config.settings import Settings
from .common import base_url

SIGNATURE: Final = "X-Twilio-Signature"

type Form = Mapping[str, str]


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
    """Return the channels of a type whose auth token verifies a form, at any of `urls`."""
    return [
        name
        for name, channel in settings.channels.items()
        if channel.type == type_
        and any(
            is_signed(signature, channel.options["auth_token"], url, form)
            for url in urls
        )
    ]
