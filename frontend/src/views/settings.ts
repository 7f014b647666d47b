import { mdiClose, mdiMapMarkerOutline, mdiTagOutline } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { nameOf } from "../app";
import "../parts/findings";
import {
  PRIORITIES,
  WEEKDAYS,
  type Preferences,
  type Priority,
  type QuietHours,
  type Settings,
} from "../model";
import {
  chip,
  field,
  icon,
  options,
  placeOptions,
  submitted,
  toggle,
  toggled,
  withValue,
} from "../parts/controls";
import { AppElement } from "../parts/element";
import { typeField } from "../parts/type-field";
import "../parts/rehearsal";
import { snoozeCovers } from "../parts/snoozes";
import { say } from "../strings";
import { controls } from "../styles";
import { isKnown } from "../types";

const USUAL_QUIET_HOURS: QuietHours = {
  from: "22:00",
  to: "07:00",
  days: [...WEEKDAYS],
  let_through: "high",
};

const thresholdsFrom = (floor: Priority) =>
  PRIORITIES.slice(PRIORITIES.indexOf(floor)).map((id) => ({
    id,
    name: say(`settings.atLeast.${id}`),
  }));

/** The user's own preferences. Each change is saved as it is made. */
@customElement("notify-tree-settings")
export class SettingsView extends AppElement {
  static override styles = [
    controls,
    css`
      label.row select {
        width: 180px;
      }
      form.stack .tonal {
        align-self: flex-end;
      }
      form.row {
        align-items: flex-end;
      }
    `,
  ];

  // These wait for a button, since each key press changes a time or a choice.
  @state() private typeToMute = "";
  @state() private placeToMute = "";
  @state() private times?: Partial<QuietHours>;
  /** Changes that the server has not confirmed, so that quick edits add up. */
  @state() private unconfirmed: Partial<Preferences> = {};

  private readonly settings = this.live(() => this.app.api.settings());
  private readonly types = this.live(() => this.app.api.ownTypes());

  override render() {
    return html`<div class="page stack">
      ${this.show(this.settings, (saved) => {
        const settings = { ...saved, ...this.unconfirmed };
        return html`
          <notify-tree-own-findings .app=${this.app}></notify-tree-own-findings>
          ${this.renderQuietHours(settings)} ${this.renderThresholds(settings)}
          ${this.renderDevices(settings)} ${this.renderMutes(settings)}
          ${this.renderSnoozes(settings)}
          <p class="hint">${say("settings.promise")}</p>
          <notify-tree-own-rehearsal
            .app=${this.app}
          ></notify-tree-own-rehearsal>
        `;
      })}
    </div>`;
  }

  private renderQuietHours({ quiet_hours: hours, last_quiet_hours }: Settings) {
    const resumed = last_quiet_hours ?? USUAL_QUIET_HOURS;
    return html`
      <section class="card stack">
        ${toggle(html`<h2>${say("settings.quietHours")}</h2>`, hours !== null, (on) => this.save({ quiet_hours: on ? resumed : null }))}
        <p class="hint">
          ${say("settings.quietHint", { zone: this.app.clock.serverZone })}
        </p>
        ${hours ? this.renderWindow(hours) : nothing}
      </section>
    `;
  }

  private renderWindow(hours: QuietHours) {
    const change = (changes: Partial<QuietHours>) => {
      const changed = { ...hours, ...this.times, ...changes };
      if (changed.from !== changed.to) void this.save({ quiet_hours: changed });
      else this.app.toast({ text: say("settings.sameTimes") });
    };
    const submit = submitted(() => change({}));
    const { from, to } = { ...hours, ...this.times };
    const edited = from !== hours.from || to !== hours.to;
    const time = (edge: "from" | "to") =>
      field(
        say(`settings.${edge}`),
        html`<input
          type="time"
          required
          .value=${hours[edge]}
          @input=${withValue((value) => (this.times = { ...this.times, [edge]: value }))}
        />`,
      );
    return html`
      <form class="row" @submit=${submit}>
        ${time("from")}${time("to")}
        ${edited ? html`<button class="tonal">${say("settings.save")}</button>` : nothing}
      </form>
      <div class="field" role="group" aria-label=${say("settings.days")}>
        <span class="hint">${say("settings.days")}</span>
        <div class="segments">
          ${WEEKDAYS.map((day, index) =>
            chip(
              this.app.clock.weekday(index),
              hours.days.includes(day),
              () => {
                const days = toggled(hours.days, day);
                if (days.length) change({ days });
                else void this.save({ quiet_hours: null });
              },
            ),
          )}
        </div>
      </div>
      ${toggle(say("settings.letHighThrough"), hours.let_through === "high", (on) => change({ let_through: on ? "high" : "critical" }))}
    `;
  }

  private renderThresholds({ min_priority, floors }: Settings) {
    const set = (channel: string, priority: string) =>
      this.save({
        min_priority: { ...min_priority, [channel]: priority as Priority },
      });
    return html`
      <section class="card stack">
        <h2>${say("settings.minPriority")}</h2>
        <p class="hint">${say("settings.minPriorityHint")}</p>
        ${Object.entries(min_priority).map(
          ([channel, priority]) => html`
            <label class="row">
              <span class="grow clip">${channel}</span>
              <select @change=${withValue((value) => set(channel, value))}>
                ${options(thresholdsFrom(floors[channel] ?? "low"), priority)}
              </select>
            </label>
          `,
        )}
      </section>
    `;
  }

  private renderDevices({ devices, device_names }: Settings) {
    const rows = Object.entries(devices);
    if (!rows.length) return nothing;
    const isAnyOn = rows.some(([, on]) => on);
    return html`
      <section class="card stack">
        <h2>${say("settings.devices")}</h2>
        <p class="hint">${say("settings.devicesHint")}</p>
        ${rows.map(([id, on]) =>
          toggle(device_names[id] ?? id, on, (chosen) =>
            this.save({ devices: { ...devices, [id]: chosen } }),
          ),
        )}
        ${isAnyOn ? nothing : html`<p role="alert">${say("settings.noDevice")}</p>`}
      </section>
    `;
  }

  private renderMutes({ muted_types, muted_places }: Settings) {
    const toggleType = (type: string) =>
      this.save({ muted_types: toggled(muted_types, type) });
    const togglePlace = (place: string) =>
      this.save({ muted_places: toggled(muted_places, place) });
    const muted = (path: string, name: string, unmute: () => unknown) =>
      html`<button
        class="chip tonal"
        aria-label=${say("remove", { name })}
        @click=${unmute}
      >
        ${icon(path)}<span class="clip">${name}</span>${icon(mdiClose)}
      </button>`;
    const known = this.types.value;
    const typed = this.typeToMute.trim();
    const submitType = submitted(() => {
      if (typed && !muted_types.includes(typed)) void toggleType(typed);
      this.typeToMute = "";
    });
    const submitPlace = submitted(() => {
      void togglePlace(this.placeToMute);
      this.placeToMute = "";
    });
    const unmuted = this.app.places.filter(
      ({ id }) => !muted_places.includes(id),
    );
    return html`
      <section class="card stack">
        <h2>${say("settings.muted")}</h2>
        <p class="hint">${say("settings.mutedHint")}</p>
        ${
          muted_types.length + muted_places.length
            ? html`<div class="row wrap">
                ${muted_types.map((type) => muted(mdiTagOutline, type, () => toggleType(type)))}
                ${muted_places.map((place) => muted(mdiMapMarkerOutline, nameOf(this.app.places, place), () => togglePlace(place)))}
              </div>`
            : nothing
        }
        <form class="stack" @submit=${submitType}>
          ${typeField(say("settings.type"), known, this.typeToMute, (type) => (this.typeToMute = type))}
          ${typed ? html`<button class="tonal">${known && !isKnown(known, typed) ? say("settings.muteAnyway") : say("settings.mute")}</button>` : nothing}
        </form>
        <form class="row" @submit=${submitPlace}>
          ${field(
            say("settings.place"),
            html`<select
              @change=${withValue((place) => (this.placeToMute = place))}
            >
              ${options([{ id: "", name: say("settings.choose") }], this.placeToMute)}${placeOptions(unmuted, this.placeToMute)}
            </select>`,
          )}<button class="tonal" ?disabled=${!this.placeToMute}>
            ${say("settings.mute")}
          </button>
        </form>
      </section>
    `;
  }

  private renderSnoozes({ snoozes }: Settings) {
    const { api, clock } = this.app;
    return html`
      <section class="card stack">
        <h2>${say("settings.snoozes")}</h2>
        ${snoozes.length ? nothing : html`<p class="hint">${say("settings.noSnoozes")}</p>`}
        ${snoozes.map(
          ({ uid, name, until, scope }) => html`
            <div class="row">
              <div class="grow">
                <p class="clip">${name}</p>
                <p class="hint">
                  ${say("card.snoozedUntil", { time: clock.moment(until) })}
                  ${snoozeCovers(scope)}
                </p>
              </div>
              <button @click=${() => this.press(() => api.endSnooze(uid))}>
                ${say("settings.endSnooze")}
              </button>
            </div>
          `,
        )}
      </section>
    `;
  }

  private async save(changes: Partial<Preferences>) {
    if ("quiet_hours" in changes) this.times = undefined;
    const unconfirmed = (this.unconfirmed = {
      ...this.unconfirmed,
      ...changes,
    });
    await this.act(async () => {
      await this.app.api.saveSettings(changes);
      this.app.toast({ text: say("settings.saved") });
      await this.settings.run();
    });
    if (this.unconfirmed === unconfirmed) this.unconfirmed = {};
  }
}
