"""For admins: what each alert watches, what it leaves out, and why."""

from typing import Final

from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.calls import Caller
from .commands import Command, Fields


async def _alerts(runtime: Runtime, _caller: Caller, _fields: Fields) -> Record:
    alerts = runtime.alerts
    return {
        "alerts": [
            {
                "key": key,
                "name": alert.label,
                "enabled": alerts.is_enabled(key),
                "incidents": alerts.incidents(key),
                "watched": coverage.watched,
                "left_out": [
                    {
                        "entity_id": entity_id,
                        "reason_code": omission.value,
                        "reason": coverage.reason(entity_id),
                    }
                    for entity_id, omission in coverage.left_out.items()
                ],
            }
            for key, alert in runtime.coordinator.settings.alerts.items()
            for coverage in (alerts.coverage(key),)
        ]
    }


ADMIN_COMMANDS: Final = {"alerts": Command(_alerts)}
