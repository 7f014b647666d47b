"""A started home, and a websocket connection to it for any of its users."""

from homeassistant.helpers import entity_registry as er
import pytest
from pytest_homeassistant_custom_component.common import CLIENT_ID

EMAIL = "carol@example.com"
PHONE = "+15555550123"


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class Panel:
    """`await panel("inbox")` runs a command. Events gather in `events`."""

    def __init__(self, socket):
        self.socket = socket
        self.events = []

    async def __call__(self, command, /, **fields):
        return await self.core(f"notify_tree/{command}", **fields)

    async def core(self, command, /, **fields):
        await self.socket.send_json_auto_id({"type": command, **fields})
        while (reply := await self.socket.receive_json())["type"] == "event":
            self.events.append(reply["event"])
        if not reply["success"]:
            raise Refused(reply["error"])
        return reply["result"]

    async def refusal(self, command, /, **fields):
        with pytest.raises(Refused) as caught:
            await self(command, **fields)
        return caught.value

    async def messages(self, command="inbox", /, **fields):
        page = await self(command, **fields)
        return [each["message"] for each in page["notifications"]]


@pytest.fixture
def config(twilio):
    return {
        "channels": {"sms": twilio.channel(min_priority="high")},
        "people": {
            "bob": {"phone": "+15555550112", "min_priority": "normal"},
            "carol": {"at": "floor:basement", "email": EMAIL},
        },
        "contacts": {"neighbour": {"phone": PHONE}},
        "rules": {
            "leak": {
                "match": {"type": "leak"},
                "escalate": [{"after": "5m", "to": "neighbour", "priority": "high"}],
            },
            "offline": {"match": {"type": "offline"}, "group": {"wait": "1s"}},
        },
    }


@pytest.fixture
async def connect(hass, home, config, hass_ws_client):
    await home.start(config)

    async def connect(name):
        token = await hass.auth.async_create_refresh_token(home.users[name], CLIENT_ID)
        access = hass.auth.async_create_access_token(token)
        return Panel(await hass_ws_client(hass, access))

    return connect


@pytest.fixture
async def alice(connect):
    return await connect("alice")


@pytest.fixture
async def bob(connect):
    return await connect("bob")


@pytest.fixture
def sense(hass, home):
    """Set the state of a binary sensor, which is made in an area on first use."""

    async def sense(name, state, device_class="moisture", area="kitchen", **options):
        registry = er.async_get(hass)
        entity_id = registry.async_get_or_create(
            "binary_sensor", "test", name, suggested_object_id=name, **options
        ).entity_id
        registry.async_update_entity(entity_id, area_id=area)
        attributes = {"device_class": device_class, "friendly_name": name}
        hass.states.async_set(entity_id, state, attributes)
        await home.settle()

    return sense


@pytest.fixture
def raised(home):
    """Raise a notification, and return its uid."""

    async def raised(message, **fields):
        [record] = await home.history(id=await home.send(message, **fields), limit=1)
        return record["uid"]

    return raised
