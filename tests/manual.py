"""Reading the manual's YAML, and pointing its addresses at servers on loopback."""

from copy import deepcopy
from pathlib import Path
import re
import shutil

from homeassistant.util.yaml import parse_yaml

from custom_components.notify_tree.const import DOMAIN
from lab.twilio import Twilio

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
FENCE = re.compile(r"^( *)```ya?ml\n(.*?)^\1```", re.DOTALL | re.MULTILINE)
# The value of every `!secret` but a Pushover user key.
SECRET = Twilio.account_sid
# For each type of channel, the fixture that plays its server, and the keys that lead there.
SERVERS = {
    "smtp": ("mailpit", ("host", "port", "encryption")),
    "pushover": ("pushover", ("url", "token")),
    "resend": ("resend", ("url",)),
    "slack": ("slack", ("webhook_url",)),
    "twilio": ("twilio", ("url", "account_sid", "auth_token", "sender")),
    "twilio_voice": ("twilio", ("url", "account_sid", "auth_token", "sender")),
}
WITHIN_HOME_ASSISTANT = {
    "action",
    "mobile_app",
    "mqtt",
    "notify",
    "speaker",
    "telegram",
}


def parse(text):
    text = re.sub(r"(?<=\{pushover: )!secret \w+", "u" * 30, text)
    return parse_yaml(re.sub(r"!secret \w+", SECRET, text))


def repointed(config, request):
    """Return a configuration with every address replaced by a local server's."""
    config, server = deepcopy(config), request.getfixturevalue
    section = config.get(DOMAIN) or {}
    for channel in section.get("channels", {}).values():
        if channel["type"] == "ntfy":
            channel["url"] = server("ntfy").url
        elif channel["type"] not in WITHIN_HOME_ASSISTANT:
            fixture, keys = SERVERS[channel["type"]]
            local = server(fixture).channel()
            channel.update({key: local[key] for key in keys})
    if "url" in section.get("heartbeat", {}):
        section["heartbeat"]["url"] = server("monitor").url
    if section.get("mqtt") or "cluster" in section:
        broker = server("mosquitto")
        address = {"host": broker.host, "port": broker.port, "tls": False}
        section["mqtt"] = section.get("mqtt", {}) | address
    for notifier in config.get("notify", ()):
        if notifier["platform"] != "group":
            assert notifier["platform"] == "signal_messenger", "it has no stand-in"
            notifier["url"] = server("signal").url
    return config


async def copy_blueprints(hass):
    folder = hass.config.path("blueprints")
    await hass.async_add_executor_job(
        lambda: shutil.copytree(ROOT / "blueprints", folder, dirs_exist_ok=True)
    )
