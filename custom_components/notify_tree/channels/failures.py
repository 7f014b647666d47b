"""Builds the ChannelError for each kind of failure.

The causes are our own phrases, because a library's errors quote URLs, addresses and
message text.
"""

from ..engine import Failure, Quota
from ..phrases import say
from .base import ChannelError


def temporary(cause: str) -> ChannelError:
    """Return a failure that is worth a retry."""
    return ChannelError(Failure(cause))


def permanent(cause: str) -> ChannelError:
    """Return a failure that no retry would fix."""
    return ChannelError(Failure(cause, permanent=True))


def bad_credentials(cause: str) -> ChannelError:
    """Return a failure that lasts until someone mends the credentials."""
    return ChannelError(Failure(cause, permanent=True, bad_credentials=True))


def spent(cause: str, quota: Quota) -> ChannelError:
    """Return a failure that lasts until a daily quota is reset."""
    return ChannelError(Failure(cause, permanent=True, quota=quota))


def timed_out(provider: str, *, may_have_left: bool) -> ChannelError:
    """Return the failure for a request that timed out."""
    cause = say("failure.timed_out", provider=provider)
    return ChannelError(Failure(cause, may_have_left=may_have_left))


def unreachable(provider: str, *, may_have_left: bool = False) -> ChannelError:
    """Return the failure for a connection that was refused or broke."""
    cause = say("failure.unreachable", provider=provider)
    return ChannelError(Failure(cause, may_have_left=may_have_left))


def insecure(provider: str) -> ChannelError:
    """Return the failure for a bad TLS handshake.

    It is temporary, because a captive portal causes it too.
    """
    return temporary(say("failure.insecure", provider=provider))
