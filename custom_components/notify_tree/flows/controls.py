"""Inputs that several forms share, and whose choices do not depend on the home.

A nested setting is spread over plain controls, since the frontend shows an object as
its bare values.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Final

from homeassistant.helpers.selector import Selector, selector

from ..config.shared_fields import PRIORITY
from ..const import SUBENTRY_KEY
from ..engine import Priority
from ..schema import values
from ..schema.times import DAY_NAMES, weekly
from .inputs import MORE, Input

TEXT: Final = selector({"text": {}})
TEMPLATE: Final = selector({"template": {}})
BOOLEAN: Final = selector({"boolean": {}})
CONDITION: Final = selector({"condition": {}})
NUMBER: Final = selector({"number": {"mode": "box", "step": "any"}})
_COUNT: Final = selector({"number": {"min": 1, "max": 10_000, "mode": "box"}})
TIME: Final = selector({"time": {}})
_DURATION: Final = selector({"duration": {}})
_DAYS: Final = [day[:3] for day in DAY_NAMES]

KEY: Final = Input(SUBENTRY_KEY, TEXT, required=True)


def fixed_choice(
    translation_key: str, options: Iterable[str], *, multiple: bool = False
) -> Selector[Any]:
    """Return a drop-down of fixed words. Radio buttons could not be cleared."""
    config = {"options": list(options), "mode": "dropdown", "multiple": multiple}
    return selector({"select": config | {"translation_key": translation_key}})


def within(section: str, *inputs: Input) -> list[Input]:
    """Return inputs that are folded away in a section."""
    return [replace(each, section=section) for each in inputs]


def more(*inputs: Input) -> list[Input]:
    """Return inputs that are folded away in the section for rarely needed settings."""
    return within(MORE, *inputs)


def duration_parts(duration: Any) -> dict[str, int]:
    """Return a duration as the hours, minutes and seconds that its control uses."""
    minutes, seconds = divmod(round(values.duration(duration)), 60)
    return {"hours": minutes // 60, "minutes": minutes % 60, "seconds": seconds}


def duration(key: str, *path: str) -> Input:
    """Return the input of a duration, for which all zeros mean none."""
    return Input(
        key,
        _DURATION,
        path=path,
        show=lambda value: duration_parts(value) if values.duration(value) else None,
        store=lambda value: value if values.duration(value) else None,
    )


def _show_group(group: Any) -> str:
    if isinstance(group, Mapping):
        return str(group.get("by", "together"))
    return "together" if values.boolean(group) else "never"


def _store_group(choice: Any) -> Any:
    return {"together": True, "never": False}.get(values.text(choice), {"by": choice})


PRIORITY_INPUT: Final = Input("priority", PRIORITY)
GROUP: Final = Input(
    "group",
    fixed_choice("group", ("together", "area", "floor", "device", "never")),
    show=_show_group,
    store=_store_group,
)
QUIET_HOURS: Final = within(
    "quiet_hours",
    Input("quiet_from", TIME, path=("quiet_hours", "from")),
    Input("quiet_to", TIME, path=("quiet_hours", "to")),
    Input(
        "quiet_days",
        fixed_choice("weekday", _DAYS, multiple=True),
        path=("quiet_hours", "days"),
    ),
    Input(
        "let_through",
        fixed_choice("let_through", (Priority.HIGH.word, Priority.CRITICAL.word)),
        path=("quiet_hours", "let_through"),
        default=Priority.HIGH.word,
        implied=Priority.CRITICAL.word,
    ),
)
THROTTLE: Final = within(
    "throttle",
    Input("max_per_hour", _COUNT, path=("throttle", "max_per_hour")),
    Input("max_per_day", _COUNT, path=("throttle", "max_per_day")),
    duration("cooldown", "throttle", "cooldown"),
)
DIGEST: Final = within(
    "digest",
    Input("daily", TIME, path=("digest", "daily")),
    Input(
        "weekly",
        fixed_choice("weekday", _DAYS),
        path=("digest", "weekly"),
        show=lambda written: _DAYS[weekly(written)[0]],
    ),
    Input(
        "weekly_at",
        TIME,
        path=("digest", "weekly"),
        show=lambda written: weekly(written)[1].isoformat(),
        completes="weekly",
    ),
    duration("every", "digest", "every"),
    Input("min_items", _COUNT, path=("digest", "min_items")),
    duration("max_wait", "digest", "max_wait"),
)
