"""Signs and verifies the token in an answer link."""

from dataclasses import dataclass
from typing import Final

import jwt

from .common import Pick

_ALGORITHM: Final = "HS256"


@dataclass(frozen=True, slots=True)
class Grant:
    """What a token allows: one party may give one answer to one notification."""

    uid: str
    party: str
    pick: Pick
    expires_at: int
    # In a group, the answer is also for the members that the message listed.
    listing_id: str = ""


class BadToken(Exception):
    """The token is malformed, or we did not sign it."""


class ExpiredToken(BadToken):
    """The token has our signature, but has expired."""

    def __init__(self, party: str) -> None:
        """Keep whom it was for, so that they can be told in their language."""
        super().__init__()
        self.party = party


def sign(grant: Grant, key: str) -> str:
    """Return a grant's token. The same grant always gives the same text."""
    claims = {"jti": grant.uid, "sub": grant.party, "exp": grant.expires_at}
    if grant.pick is not None:
        claims["pick"] = grant.pick
    if grant.listing_id:
        claims["list"] = grant.listing_id
    return jwt.encode(claims, key, _ALGORITHM, headers={"typ": None})


def read(token: str, key: str) -> Grant:
    """Return what a token grants, or raise BadToken."""
    if not token.isascii():
        raise BadToken
    try:
        claims = jwt.decode(
            token, key, [_ALGORITHM], options={"require": ["exp", "jti", "sub"]}
        )
    except jwt.ExpiredSignatureError:
        claims = jwt.decode(token, key, [_ALGORITHM], options={"verify_exp": False})
        raise ExpiredToken(claims["sub"]) from None
    except jwt.InvalidTokenError:
        raise BadToken from None
    return Grant(
        claims["jti"],
        claims["sub"],
        claims.get("pick"),
        claims["exp"],
        claims.get("list", ""),
    )
