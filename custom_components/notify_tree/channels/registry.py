"""The channel types, by the name that `type` takes."""

from collections.abc import Mapping
from typing import Final

from .action import ActionChannel
from .base import Channel
from .mobile_app import MobileAppChannel
from .mqtt import MqttChannel
from .notify import NotifyChannel
from .ntfy import NtfyChannel
from .pushover import PushoverChannel
from .resend import ResendChannel
from .slack import SlackChannel
from .smtp import SmtpChannel
from .speaker import SpeakerChannel
from .telegram import TelegramChannel
from .twilio import TwilioChannel
from .twilio_voice import TwilioVoiceChannel

CHANNEL_TYPES: Final[Mapping[str, type[Channel]]] = {
    "mobile_app": MobileAppChannel,
    "smtp": SmtpChannel,
    "resend": ResendChannel,
    "twilio": TwilioChannel,
    "twilio_voice": TwilioVoiceChannel,
    "pushover": PushoverChannel,
    "telegram": TelegramChannel,
    "ntfy": NtfyChannel,
    "slack": SlackChannel,
    "speaker": SpeakerChannel,
    "mqtt": MqttChannel,
    "notify": NotifyChannel,
    "action": ActionChannel,
}
