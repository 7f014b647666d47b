"""Signs and verifies bulletins, in the format `<version>.<HMAC-SHA256 in hex>.<JSON>`."""

import hmac
import re
from typing import Final

from ..engine import Bulletin
from ..storage.codec import decode, encode

VERSION: Final = b"1"

_FRAME: Final = re.compile(rb"([0-9]{1,3})\.([0-9a-f]{64})\.(.*)", re.DOTALL)
_UID: Final = re.compile(r"[0-9a-f]{22}")


class MalformedError(Exception):
    """The payload is not a valid bulletin."""


class WrongKeyError(Exception):
    """The bulletin was signed with another key, or was altered after signing."""


class OtherVersionError(Exception):
    """The signature is valid, but this release does not know the format's version."""


class BulletinCodec:
    """Encodes, signs and verifies bulletins with the cluster's shared key."""

    def __init__(self, key: str) -> None:
        """Derive a key for each use."""
        self._signing = hmac.digest(key.encode(), b"notify_tree signature", "sha256")
        self._hiding = hmac.digest(key.encode(), b"notify_tree address", "sha256")

    def hide(self, address: str) -> str:
        """Return a keyed hash of an address, which bulletins carry in its place."""
        return hmac.digest(self._hiding, address.encode(), "sha256").hex()[:20]

    def pack(self, bulletin: Bulletin) -> bytes:
        """Return a signed bulletin."""
        return self.sign(encode(bulletin).encode())

    def sign(self, body: bytes, version: bytes = VERSION) -> bytes:
        """Return a body with its version and signature before it."""
        signature = hmac.digest(self._signing, version + b"." + body, "sha256")
        return b".".join((version, signature.hex().encode(), body))

    def unpack(self, payload: bytes) -> Bulletin:
        """Return a bulletin. Nothing is parsed before its signature is checked."""
        if (frame := _FRAME.fullmatch(payload)) is None:
            raise MalformedError
        version, _, body = frame.groups()
        if not hmac.compare_digest(self.sign(body, version), payload):
            raise WrongKeyError
        if version != VERSION:
            raise OtherVersionError
        try:
            bulletin = decode(Bulletin, body.decode())
        except (ValueError, LookupError) as error:
            raise MalformedError from error
        if report := bulletin.report:
            parts = (
                report.notification,
                report.claims,
                report.answer,
                report.resolution,
                *report.referrals,
            )
            uids = {part.uid for part in parts if part}
            if len(uids) != 1 or not _UID.fullmatch(uids.pop()):
                raise MalformedError
        return bulletin
