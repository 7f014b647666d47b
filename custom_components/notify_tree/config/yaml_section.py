"""Re-reads our section of configuration.yaml, and finds the line of each problem in it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Final

from homeassistant.config import async_hass_config_yaml
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..const import DOMAIN
from ..phrases import say
from .settings import ConfigProblem

# How similar a key must be to count as a typo of ours. This catches `notify-tree` and
# `notifytree`, but not `notify` or `notify_me`.
_LIKENESS: Final = 0.85


@dataclass(frozen=True, slots=True)
class UnreadSection:
    """Stands for a section that is there, and cannot be read."""

    cause: str


async def async_read_section(hass: HomeAssistant) -> object:
    """Return what is under `notify_tree:`. Raise if the file or that key has a typo."""
    try:
        config = await async_hass_config_yaml(hass)
    except HomeAssistantError as error:
        if (place := _place_of_failure(hass, error)) is None:
            raise
        raise HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key="unreadable_line",
            translation_placeholders=place,
        ) from error
    keys = {str(key).casefold(): key for key in config}
    if DOMAIN not in config and (
        close := get_close_matches(DOMAIN, keys, 1, _LIKENESS)
    ):
        raise HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key="section_mistyped",
            translation_placeholders={"key": keys[close[0]]},
        )
    return config.get(DOMAIN)


def with_line(
    hass: HomeAssistant, section: object, problem: ConfigProblem
) -> ConfigProblem:
    """Return a problem with its file and line added to the message, if they are known."""
    found, node = None, section
    for part in problem.path.split("."):
        if isinstance(node, list) and part.isdecimal() and 0 < int(part) <= len(node):
            node = node[int(part) - 1]
            continue
        keys = node if isinstance(node, Mapping) else {}
        key = next((k for k in keys if str(k).casefold() == part.casefold()), None)
        if key is None:
            break
        found, node = key, keys[key]
    # The YAML loader sets these attributes on every key. An entry from the UI has none.
    file, line = (
        getattr(found, f"__{each}__", None) for each in ("config_file", "line")
    )
    if not (file and line):
        return problem
    message = say("reload.at_line", cause=problem.message, **_place(hass, file, line))
    return replace(problem, message=message)


def _place_of_failure(
    hass: HomeAssistant, error: BaseException
) -> dict[str, str] | None:
    """Return the file and line of a YAML error. Its text is not used, as it may quote a secret."""
    if mark := getattr(error, "problem_mark", None):
        return _place(hass, mark.name, mark.line + 1)
    return _place_of_failure(hass, error.__cause__) if error.__cause__ else None


def _place(hass: HomeAssistant, file: str, line: int) -> dict[str, str]:
    path, folder = Path(file), hass.config.config_dir
    shown = path.relative_to(folder) if path.is_relative_to(folder) else path
    return {"file": str(shown), "line": str(line)}
