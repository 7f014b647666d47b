"""Assembles the parts of a loaded Notify Tree, and starts, reconfigures and stops them."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
import hashlib
from itertools import product
import time
from typing import Final, Protocol

from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.core import CALLBACK_TYPE, CoreState, Event, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.start import async_at_started
from homeassistant.util.hass_dict import HassKey
from homeassistant.util.signal_type import SignalType

from . import ha_internals, repair_issues
from .adoption import Adoption
from .alerts import Alerts
from .answers import Answers
from .broker import Broker
from .channels.base import Facilities
from .cluster import Cluster
from .config import async_load_settings
from .config.settings import ConfigProblem, MqttSettings, Settings
from .config.yaml_section import UnreadSection, async_read_section, with_line
from .const import DOMAIN, LOGGER
from .coordinator import Coordinator
from .engine import (
    CONFIGURATION_TYPE,
    RULES_OFF,
    TROUBLES,
    Attempt,
    Decision,
    Engine,
    FixedAudience,
    Inquiry,
    Notification,
    Refusal,
    Remember,
    Renamed,
    Request,
    Stored,
)
from .history import History
from .outbox.camera_snapshots import Snapshots
from .outbox.compose import Composer
from .outbox.sender import Listeners, Outbox
from .outbox.sent_message_notes import Notes
from .phrases import joined, say
from .reporting.events import async_report_troubles
from .safety import Safety
from .safety.heartbeat import without_renewals
from .sources.bad_input_warnings import async_complain_of_unknown_names
from .sources.external_alerts import ExternalAlerts
from .sources.mqtt import MqttSource
from .storage.database_lifecycle import RecoveringDatabase, snapshot_folder
from .storage.key_value_store import Shelf

type NotifyTreeConfigEntry = ConfigEntry[Runtime]

# The `notify_tree:` section, as it was at start or at the last good reload.
DATA_YAML: Final = HassKey[object](DOMAIN)
# Unlike listeners of `Coordinator.async_listen`, listeners of these signals survive a
# reload of the config entry.
SIGNAL_CHANGED: Final = SignalType[Sequence[Decision]](f"{DOMAIN}_changed")
SIGNAL_CONFIGURED: Final = SignalType[()](f"{DOMAIN}_configured")

# The kinds of entity that each person has, by platform.
_PERSONAL_KINDS: Final = {"notify": "person", "sensor": "unread"}
_UPKEEP_INTERVAL: Final = timedelta(hours=1)
_LONGEST_RELOAD: Final = 30.0
# Automations attach their triggers just after Home Assistant has started. We allow them
# this many seconds.
_TRIGGERS_ATTACH_WITHIN: Final = 1.0


class Part(Protocol):
    """A component that is reconfigured and stopped together with the runtime."""

    async def async_configure(self, settings: Settings) -> None:
        """Start, or apply new settings."""

    async def async_stop(self) -> None:
        """Stop for good."""


@callback
def async_get_runtime(hass: HomeAssistant) -> Runtime:
    """Return the loaded runtime, or raise ServiceValidationError if there is none."""
    return _running(hass.config_entries.async_entries(DOMAIN))


def _running(entries: Sequence[NotifyTreeConfigEntry]) -> Runtime:
    for entry in entries:
        if entry.state is ConfigEntryState.LOADED and not entry.runtime_data.stopped:
            return entry.runtime_data
    raise ServiceValidationError(
        translation_domain=DOMAIN, translation_key="not_loaded"
    )


async def async_await_runtime(hass: HomeAssistant) -> Runtime:
    """Return the loaded Notify Tree, waiting if it is being loaded or reloaded."""
    entries = hass.config_entries.async_entries(DOMAIN)
    for entry in entries:
        if entry.setup_lock.locked():
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_RELOAD), entry.setup_lock:
                    pass
    return _running(entries)


def client_id(entry: ConfigEntry) -> str:
    """Return our MQTT client id, which identifies our session on the broker."""
    return f"{DOMAIN}-{entry.entry_id}"


class Runtime:
    """Creates the components of a loaded config entry, and manages their life cycle."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        database: RecoveringDatabase,
        stored: Stored,
    ) -> None:
        """Create the components, given an open database and its stored state."""
        self.hass = hass
        self.entry = entry
        self.coordinator = coordinator = Coordinator(
            hass, database, stored, self._prepare, self._send
        )
        self.languages = coordinator.languages
        self.broker = Broker(hass, client_id(entry))
        self.snapshots = Snapshots(
            hass,
            snapshot_folder(hass),
            coordinator.secret("snapshots"),
            lambda: (case.uid for case in coordinator.view.watched()),
        )
        self.cluster = Cluster(hass, coordinator, self.broker, entry.entry_id)
        self.alerts = Alerts(hass, coordinator)
        self.answers = Answers(hass, coordinator, self.alerts.async_report_late_answer)
        self.external_alerts = ExternalAlerts(coordinator)
        self.outbox = Outbox(
            Facilities(
                hass,
                self.broker.async_publish,
                self._topic_prefix,
                Notes(coordinator.store),
            ),
            Composer(
                hass,
                coordinator.view,
                coordinator.clock,
                self.languages,
                self.snapshots,
                self.answers.offer,
            ),
            Listeners(
                coordinator.async_finish,
                coordinator.async_take_receipt,
                self.answers.opt_outs.async_note_outcome,
            ),
            coordinator.store,
            coordinator.clock,
        )
        self.safety = Safety(
            hass, coordinator, self.alerts, self.answers, self.outbox, entry.entry_id
        )
        self.history = History(coordinator, self.outbox.health)
        self._mqtt = MqttSource(coordinator, self.broker)
        self.adoption = Adoption(coordinator)
        self._parts: list[Part] = [
            self.answers,
            self.alerts,
            self.safety,
            self.adoption,
        ]
        self._configuring = asyncio.Lock()
        self._unsubscribes: list[CALLBACK_TYPE] = []
        self._sending = True
        self.stopped = False

    async def async_start(self) -> None:
        """Start with the valid settings, and tell the admins about the invalid ones."""
        hass, coordinator = self.hass, self.coordinator
        self._unsubscribes += (
            coordinator.async_listen(self._on_stored_change, Renamed, Remember),
            coordinator.async_listen(self._on_decisions),
            async_at_started(hass, ha_internals.async_check),
            coordinator.async_listen(
                partial(async_complain_of_unknown_names, coordinator), Notification
            ),
            async_track_time_interval(
                hass, self._async_upkeep, _UPKEEP_INTERVAL, cancel_on_shutdown=True
            ),
        )
        await self.snapshots.async_setup()
        await coordinator.directory.async_start()
        self.languages.async_start()
        await self._async_notice_mistyped_section()
        settings = await self._async_load(hass.data.get(DATA_YAML))
        self._mqtt.async_start()
        self._defer_until_automations_listen()
        await self._async_apply(settings)
        # This is not in `_parts`, because notify calls are still accepted after those
        # have stopped.
        self._unsubscribes.append(self.external_alerts.async_start())
        coordinator.async_start()
        self._report_troubles()
        self._tell_admins([each for each in settings.problems if not each.clash])

    async def async_reload(self) -> None:
        """Reload the YAML.

        If any of it is invalid, raise and keep the current settings.
        """
        async with self._configuring:
            try:
                yaml = await async_read_section(self.hass)
                settings = await self._async_load(yaml)
                _refuse_invalid(
                    with_line(self.hass, yaml, p) for p in settings.problems
                )
            except HomeAssistantError as error:
                cause = _why_refused(error)
                repair_issues.async_report(self.hass, "reload_refused", cause=cause)
                raise
            repair_issues.async_withdraw(self.hass, "reload_refused")
            self.hass.data[DATA_YAML] = yaml
            await self._async_apply(settings)

    async def async_follow_subentries(self) -> None:
        """Apply what was changed in the UI."""
        async with self._configuring:
            await self._async_apply(
                await self._async_load(self.hass.data.get(DATA_YAML))
            )

    async def async_stop_sending(self, _event: Event | None = None) -> None:
        """Stop the inputs, and give messages in flight a moment to finish.

        Notifications that are raised after this are stored, and sent at the next start.
        """
        async with self._configuring:
            if not self._sending:
                return
            self._sending = False
            for part in reversed(self._parts):
                await part.async_stop()
            await self._mqtt.async_stop()
            self.coordinator.async_stop_sending()
            await self.outbox.async_close()
            self.coordinator.async_decide()
            await self.cluster.async_stop()
            await self.broker.async_stop()

    async def async_stop(self, _event: Event | None = None) -> None:
        """Close the journal, and leave nothing running."""
        await self.async_stop_sending()
        async with self._configuring:
            if self.stopped:
                return
            self.stopped = True
            self.coordinator.async_stop()
            while self._unsubscribes:
                self._unsubscribes.pop()()
            await self.languages.async_stop()
            await self.snapshots.async_unload()
            await self.coordinator.database.async_close()

    async def _async_notice_mistyped_section(self) -> None:
        """Detect a misspelt `notify_tree:` key, so that it is not treated as deleted."""
        had_yaml = self.coordinator.store.shelf(Shelf.LAST_CONFIGURATION).get("yaml")
        if had_yaml and self.hass.data.get(DATA_YAML) is None:
            try:
                await async_read_section(self.hass)
            except HomeAssistantError as error:
                self.hass.data[DATA_YAML] = UnreadSection(_why_refused(error))

    async def _async_load(self, yaml: object) -> Settings:
        store = self.coordinator.store
        return await async_load_settings(
            self.hass,
            yaml,
            self.entry,
            self.coordinator.directory.persons.known_keys(),
            store.shelf(Shelf.LAST_CONFIGURATION).get("references", ()),
        )

    async def _async_apply(self, settings: Settings) -> None:
        if not self._sending:
            return
        coordinator = self.coordinator
        await self.languages.async_load(settings)
        conditions = await coordinator.templating.async_prepare(settings)
        # Do not await between here and `directory.async_configure`, or a notification
        # could be routed with a mix of old and new settings.
        coordinator.settings = settings
        coordinator.templating.async_configure(settings, conditions)
        changed = self.outbox.async_configure(settings.channels)
        channels = without_renewals(self.outbox.policies(), settings.heartbeat)
        coordinator.directory.async_configure(settings, channels)
        coordinator.async_apply(
            lambda engine, now: engine.reconfigure(changed, now), at_once=False
        )
        self._remember(settings)
        self._forget_deleted_rules(settings)
        await self.cluster.async_configure(settings)
        coordinator.async_decide()
        self._report(settings.problems)
        for part in self._parts:
            await part.async_configure(settings)
        self.broker.async_configure(settings.mqtt)
        async_dispatcher_send(self.hass, SIGNAL_CONFIGURED)

    def _remember(self, settings: Settings) -> None:
        """Store what a later load needs in order to tell a deletion from a typo.

        Also create a Repair if the whole YAML section has disappeared.
        """
        store, has_yaml = (
            self.coordinator.store,
            self.hass.data.get(DATA_YAML) is not None,
        )
        if has_yaml:
            repair_issues.async_withdraw(self.hass, "section_gone")
        elif store.shelf(Shelf.LAST_CONFIGURATION).get("yaml"):
            repair_issues.async_report_incident(self.hass, "section_gone")
        store.put(Shelf.LAST_CONFIGURATION, "yaml", has_yaml)
        store.put(
            Shelf.LAST_CONFIGURATION, "references", sorted(settings.names.accepted)
        )

    def _forget_deleted_rules(self, settings: Settings) -> None:
        """Reset the switches of deleted rules, so a new rule with the same key starts on."""
        kept = {rule.name for rule in settings.rules}
        for name in self.coordinator.view.shelf(RULES_OFF).keys() - kept:
            if not settings.is_skipped("rules", name):
                self.coordinator.async_switch_rule(name, on=True)

    def _defer_until_automations_listen(self) -> None:
        """Delay overdue escalation steps until automations have attached their triggers.

        Otherwise an automation that closes a valve on `escalated` would miss the event.
        """
        if self.hass.state is CoreState.running:
            return
        release = self.coordinator.async_defer_overdue()

        @callback
        def on_started(hass: HomeAssistant) -> None:
            timer = hass.loop.call_later(_TRIGGERS_ATTACH_WITHIN, release)
            self._unsubscribes.append(timer.cancel)

        self._unsubscribes.append(async_at_started(self.hass, on_started))

    def _topic_prefix(self) -> str:
        # Read the prefix from the settings, because the broker is reconfigured after
        # the channels and may still have the old one.
        return (self.coordinator.settings.mqtt or MqttSettings()).prefix

    @callback
    def _prepare(self, notification: Notification) -> None:
        if notification.image:
            self.snapshots.async_take(notification.uid, notification.image)

    @callback
    def _send(self, job: Attempt | Inquiry) -> None:
        if isinstance(job, Attempt):
            self.outbox.async_attempt(job)
        else:
            self.outbox.async_inquire(job)

    @callback
    def _on_stored_change(self, decisions: Sequence[Decision]) -> None:
        for decision in decisions:
            if isinstance(decision, Renamed):
                self._move_entities(decision.keys)
            elif isinstance(decision, Remember) and decision.shelf == TROUBLES:
                self._report_troubles()

    @callback
    def _on_decisions(self, decisions: Sequence[Decision]) -> None:
        view, roster = self.coordinator.view, self.coordinator.directory.roster
        self.outbox.health.async_review(decisions, view, roster)
        async_dispatcher_send(self.hass, SIGNAL_CHANGED, decisions)

    def _report_troubles(self) -> None:
        async_report_troubles(self.hass, self.coordinator.view.shelf(TROUBLES))

    def _move_entities(self, keys: Mapping[str, str]) -> None:
        """Move entities to their person's new key, so that entity ids stay the same."""
        registry, roster = er.async_get(self.hass), self.coordinator.directory.roster
        moves = [(old, new) for old, new in keys.items() if new in roster.people]
        for (platform, kind), (old, new) in product(_PERSONAL_KINDS.items(), moves):
            find = partial(registry.async_get_entity_id, platform, DOMAIN)
            if (entity_id := find(f"{kind}:{old}")) and not find(f"{kind}:{new}"):
                registry.async_update_entity(entity_id, new_unique_id=f"{kind}:{new}")

    async def _async_upkeep(self, _now: datetime) -> None:
        now, coordinator = time.time(), self.coordinator
        coordinator.async_apply(Engine.tidy)
        coordinator.database.async_index()
        await self.snapshots.async_purge(now)
        if (keep_days := coordinator.settings.keep_days) is not None:
            await coordinator.database.async_purge(keep_days)

    def _report(self, found: Sequence[ConfigProblem]) -> None:
        for problem in found:
            LOGGER.error(
                "Configuration skipped at %s: %s", problem.path, problem.message
            )
        for kind, clash in (("invalid_entry", False), ("clashing_entry", True)):
            details = {
                each.path: {"path": each.path, "cause": each.message}
                for each in found
                if each.clash is clash
            }
            repair_issues.async_report_exactly(self.hass, kind, details)

    def _tell_admins(self, invalid: Sequence[ConfigProblem]) -> None:
        if not invalid:
            return
        message = _listed(invalid)
        # Derive the id from the text, so that repeated restarts tell the admins only
        # once.
        id_ = (
            f"{CONFIGURATION_TYPE}.{hashlib.sha256(message.encode()).hexdigest()[:12]}"
        )
        with suppress(Refusal):
            self.coordinator.async_raise(
                Request(
                    id=id_,
                    type=CONFIGURATION_TYPE,
                    title=say("configuration.skipped"),
                    message=message,
                    to=(FixedAudience.ADMINS,),
                    url="/config/repairs",
                )
            )


def _refuse_invalid(found: Iterable[ConfigProblem]) -> None:
    if invalid := [each for each in found if not each.clash]:
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key="invalid_configuration",
            translation_placeholders={"problems": _listed(invalid)},
        )


def _why_refused(error: HomeAssistantError) -> str:
    # The parser's own message may quote a line with a secret in it.
    if error.translation_domain != DOMAIN:
        return say("reload.unreadable")
    details = error.translation_placeholders or {}
    return say(f"reload.{error.translation_key}", **details)


def _listed(found: Sequence[ConfigProblem]) -> str:
    return joined("\n", (joined(": ", (each.path, each.message)) for each in found))
