"""Print what the installed Home Assistant would otherwise install at its first start."""

from importlib.resources import files
import json

# What a bare start, the companion app, MQTT, the messengers and the logbook import.
COMPONENTS = [
    "assist_pipeline",
    "backup",
    "camera",
    "conversation",
    "discord",
    "ffmpeg",
    "frontend",
    "hardware",
    "hassio",
    "http",
    "image_upload",
    "infrared",
    "mobile_app",
    "mqtt",
    "radio_frequency",
    "recorder",
    "signal_messenger",
    "stream",
    "telegram_bot",
    "tts",
    "usb",
]

for component in COMPONENTS:
    manifest = files("homeassistant") / "components" / component / "manifest.json"
    print(*json.loads(manifest.read_text()).get("requirements", []), sep="\n")
