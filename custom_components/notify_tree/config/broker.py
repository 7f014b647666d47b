"""The `mqtt:` and `cluster:` sections."""

from collections.abc import Mapping
import re
from typing import Any, Final

import probatio

from ..const import DOMAIN
from ..phrases import say
from ..schema import values
from ..schema.mapping import Key, lower_keys, read
from ..schema.times import positive_duration
from .settings import ClusterSettings, MqttSettings

_PREFIX: Final = re.compile(r"[^$+#/][^+#]*")
_SITE: Final = re.compile(r"[a-z0-9_-]{1,32}")
# Reserved site names. A site's name becomes a topic level, and would clash with these.
_RESERVED_TOPICS: Final = frozenset(
    {"acknowledge", "cluster", "latest", "raise", "rejected", "resolve", "status"}
)


def _prefix(value: Any) -> str:
    prefix = values.text(value).strip("/")
    if not (_PREFIX.fullmatch(prefix) and prefix.isprintable()):
        raise probatio.Invalid(say("invalid.prefix"))
    return prefix


def _site(value: Any) -> str:
    if not _SITE.fullmatch(site := values.text(value).casefold()):
        raise probatio.Invalid(say("invalid.site"))
    if site in _RESERVED_TOPICS:
        raise probatio.Invalid(say("invalid.site_reserved", site=site))
    return site


_MQTT: Final = {
    "host": values.host,
    "port": values.port,
    "username": values.text,
    "password": values.secret,
    "tls": values.boolean,
    "prefix": _prefix,
}
_CLUSTER: Final = {
    "site": _site,
    "key": lambda value: values.text(values.secret(value)),
    "hear": lambda value: tuple(dict.fromkeys(map(_site, values.words(value)))),
    "takeover_after": positive_duration,
}


def default_prefix(cluster: Any) -> str:
    """Return the default topic prefix. Only `site` is read, so another typo cannot change it."""
    try:
        return f"{DOMAIN}/{_site(lower_keys(cluster)['site'])}"
    except KeyError, probatio.Invalid:
        return DOMAIN


def read_mqtt(raw: Any, prefix: str) -> MqttSettings | None:
    """Validate the broker's settings, or `false`."""
    if raw is not None and not isinstance(raw, Mapping):
        return MqttSettings(prefix=prefix) if values.boolean(raw) else None
    given = read(raw, _MQTT)
    if "password" in given and "username" not in given:
        raise probatio.Invalid(
            say("invalid.needed_with", key=Key("password")), path=["username"]
        )
    return MqttSettings(prefix=given.pop("prefix", prefix), **given)


def read_cluster(raw: Any, mqtt: MqttSettings | None) -> ClusterSettings | None:
    """Validate the `cluster:` section."""
    if raw is None:
        return None
    cluster = ClusterSettings(**read(raw, _CLUSTER, required=("site", "key")))
    if cluster.site in cluster.hear:
        raise probatio.Invalid(say("invalid.hears_itself"), path=["hear"])
    if mqtt is None:
        raise probatio.Invalid(say("invalid.needs_mqtt"))
    return cluster
