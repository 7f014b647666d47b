"""Identifies the logins that are configured as shared displays."""

from collections.abc import Collection

from homeassistant.core import HomeAssistant


async def async_is_display(
    hass: HomeAssistant, displays: Collection[str], user_id: str | None
) -> bool:
    """Return whether a login is listed, by its name, its username or its id."""
    if not (user_id and (user := await hass.auth.async_get_user(user_id))):
        return False
    usernames = (each.data.get("username") for each in user.credentials)
    known_as = {name.casefold() for name in (user.id, user.name, *usernames) if name}
    return any(display.casefold() in known_as for display in displays)
