"""Edits the dashboard resources, which a page loads even before Notify Tree has started."""

from homeassistant.core import HomeAssistant

from ..const import LOGGER


async def async_set_resource(hass: HomeAssistant, prefix: str, url: str | None) -> None:
    """Make `url` the one module that begins with a prefix, or with None remove it.

    Resources that are written in YAML cannot be changed, and are left alone.
    """
    try:
        resources = hass.data["lovelace"].resources
        if not hasattr(resources, "async_create_item"):
            return
        # This makes the collection load its items.
        await resources.async_get_info()
        ours = [e for e in resources.async_items() if e["url"].startswith(prefix)]
        if [each["url"] for each in ours] == [url]:
            return
        for each in ours:
            await resources.async_delete_item(each["id"])
        if url:
            await resources.async_create_item({"res_type": "module", "url": url})
    except Exception as error:  # noqa: BLE001 - the card still loads in the usual way
        LOGGER.warning("Could not change the dashboards' resources: %r", error)
