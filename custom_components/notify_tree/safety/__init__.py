"""The safety check, which asks whether an alarm tonight would wake somebody."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from typing import Final

from homeassistant.core import CALLBACK_TYPE, CoreState, HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.start import async_at_started
from homeassistant.util.signal_type import SignalType

from ..alerts import Alerts
from ..answers import Answers
from ..config.settings import Settings
from ..const import DOMAIN
from ..coordinator import Coordinator
from ..engine import Answered
from ..outbox.channel_status import OUTAGE_COUNTS_AFTER
from ..outbox.sender import Outbox
from .background_job import Job
from .checks import check, failing_now
from .downtime import Downtime
from .findings import Finding, FindingKind, Level
from .heartbeat import Heartbeat
from .home_snapshot import Snapshot
from .probes import Probes
from .sensor_health import Sensors
from .snapshot_builder import SnapshotBuilder
from .warning_messages import Warnings
from .weekly_report import async_report_if_due

# Sent when the findings change.
SIGNAL_SAFETY: Final = SignalType[()](f"{DOMAIN}_safety")

_INTERVAL: Final = timedelta(minutes=1)
_DEAD_SENSOR: Final = f"{FindingKind.DEAD_SENSOR}:{Level.BROKEN}:"


class Safety:
    """Probes and checks the home each minute, once Home Assistant has started."""

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        alerts: Alerts,
        answers: Answers,
        outbox: Outbox,
        home_id: str,
    ) -> None:
        """Restore what was known. Nothing runs before `async_configure`."""
        self._hass = hass
        self._coordinator = coordinator
        self._warnings = Warnings(coordinator)
        self._probes = Probes(coordinator, outbox)
        self._heartbeat = Heartbeat(coordinator, outbox, home_id)
        self._downtime = Downtime(coordinator)
        dead_since = {
            id_.removeprefix(_DEAD_SENSOR): record.since - OUTAGE_COUNTS_AFTER
            for id_, record in self._warnings.records.items()
            if id_.startswith(_DEAD_SENSOR) and record.gone_at is None
        }
        sensors = Sensors(coordinator, alerts, dead_since)
        self._snapshot_builder = SnapshotBuilder(
            coordinator, alerts, answers, outbox, sensors, self._probes, self._heartbeat
        )
        self._job = Job(hass, self._async_run, "safety check")
        self._checking = asyncio.Lock()
        self._unsubscribes: list[CALLBACK_TYPE] = []
        self._is_stopped = False
        # None until the first check.
        self.snapshot: Snapshot | None = None
        self.findings: Sequence[Finding] = ()
        self.dismissed: Sequence[Finding] = ()
        # Not broken yet, but enough to keep a screen from saying that all is well.
        self.failing_now: Sequence[str] = ()

    @property
    def is_whole(self) -> bool | None:
        """Return whether nothing is broken, if that is known."""
        if self.snapshot is None:
            return None
        return not any(each.is_broken for each in self.findings)

    async def async_configure(self, settings: Settings) -> None:
        """Start, or take new settings."""
        hass = self._hass
        if not self._unsubscribes:
            self._unsubscribes += (
                self._probes.async_listen(),
                self._coordinator.async_listen(
                    self._snapshot_builder.async_note_answers, Answered
                ),
                async_at_started(hass, self._job.async_start),
                async_track_time_interval(
                    hass, self._job.async_start, _INTERVAL, cancel_on_shutdown=True
                ),
            )
        self._heartbeat.async_configure(settings.heartbeat)
        self._job.async_start()

    async def async_stop(self) -> None:
        """Stop probing and checking."""
        self._is_stopped = True
        while self._unsubscribes:
            self._unsubscribes.pop()()
        await self._job.async_cancel()
        await self._heartbeat.async_stop()
        self._downtime.async_note_alive()

    async def async_wait(self) -> None:
        """Wait for the probes, the check and the beat that are under way."""
        await self._heartbeat.job.async_wait()
        await self._job.async_wait()

    async def async_check(self, *, probe: bool = False) -> None:
        """Bring the findings up to date, perhaps after probing every phone and channel."""
        if probe:
            await self._probes.async_run(everything=True)
        async with self._checking:
            # While integrations load or unload, much looks broken that is not.
            if self._hass.state is not CoreState.running or self._is_stopped:
                return
            self._downtime.async_tell()
            home = await self._snapshot_builder.async_build()
            findings = check(home)
            await self._warnings.async_update(home, findings)
            self._publish(home, findings)
            async_report_if_due(self._coordinator, home, self.findings)

    @callback
    def async_dismiss(self, id_: str, *, dismissed: bool) -> None:
        """Hide a weak finding for as long as it lasts, or show it again."""
        findings = [*self.findings, *self.dismissed]
        for each in findings:
            if each.id == id_ and not each.is_broken and self.snapshot:
                self._warnings.dismiss(each, dismissed=dismissed)
                self._publish(self.snapshot, findings)

    async def _async_run(self) -> None:
        self._downtime.async_note_alive()
        if self._hass.state is CoreState.running:
            # First, so that a failure of one odd message is not taken for a dead way.
            await self._probes.async_run()
            await self.async_check()

    def _publish(self, home: Snapshot, findings: Sequence[Finding]) -> None:
        before = (self.is_whole, self.findings, self.failing_now)
        self.snapshot, self.failing_now = home, failing_now(home)
        self.dismissed = list(filter(self._warnings.is_dismissed, findings))
        self.findings = [f for f in findings if not self._warnings.is_dismissed(f)]
        if (self.is_whole, self.findings, self.failing_now) != before:
            async_dispatcher_send(self._hass, SIGNAL_SAFETY)
