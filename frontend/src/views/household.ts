import {
  mdiAlertOctagon,
  mdiBeach,
  mdiBellOffOutline,
  mdiShieldAlert,
} from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { holidayText, silenceCovers } from "../card-strings";
import type { Holiday, Silence } from "../model";
import { icon } from "../parts/controls";
import { AppElement } from "../parts/element";
import "../parts/holiday-form";
import "../parts/silence-form";
import { say } from "../strings";
import { controls } from "../styles";

/** What concerns everybody: alarms for others, silences and the holiday. */
@customElement("notify-tree-household")
export class HouseholdView extends AppElement {
  static override styles = [
    controls,
    css`
      .page {
        gap: 8px;
        margin-bottom: 8px;
      }
      section.card {
        border-color: var(--warning-color);
      }
      .adders {
        justify-content: flex-end;
        gap: 0;
      }
      .alarm {
        border-color: var(--tone);
      }
    `,
  ];

  @state() private adding?: "silence" | "holiday";

  override render() {
    const { silences, holiday, alarms_for_others: alarms, admin } = this.app;
    const { broken, root } = this.app;
    if (!(silences.length || holiday || alarms || admin)) return nothing;
    return html`<div class="page stack">
      ${alarms ? html`<p class="card row alarm toned critical" role="status">${icon(mdiAlertOctagon)}<b>${say("inbox.alarmsForOthers", { count: alarms })}</b></p>` : nothing}
      ${admin && broken ? html`<a class="card row alarm toned failed" href="${root}/safety">${icon(mdiShieldAlert)}<b>${say("dashboard.broken", { count: broken })}</b></a>` : nothing}
      ${
        silences.length
          ? html`<section
              class="card stack"
              aria-label=${say("silences.title")}
            >
              <h2 class="row">
                ${icon(mdiBellOffOutline)}${say("silences.title")}
              </h2>
              <ul class="lines">
                ${repeat(
                  silences,
                  ({ id }) => id,
                  (silence) => this.renderSilence(silence),
                )}
              </ul>
            </section>`
          : nothing
      }
      ${holiday ? this.renderHoliday(holiday) : nothing}
      ${admin ? this.renderAdding() : nothing}
    </div>`;
  }

  private renderSilence(silence: Silence) {
    const { id, include_critical, by, until } = silence;

    const covers = silenceCovers(silence);
    return html`<li class="row">
      <div class="grow">
        <p><b>${covers}</b></p>
        <p class="hint">
          ${say("silences.setBy", { who: by, time: this.app.clock.moment(until) })}
        </p>
        ${include_critical ? html`<p class="hint toned critical">${say("silences.criticalsHeld")}</p>` : html`<p class="hint">${say("silences.criticalsPass")}</p>`}
      </div>
      ${
        this.app.admin
          ? html`<button
              aria-label=${say("silences.endNamed", { covers })}
              aria-disabled=${this.busy}
              @click=${() => this.end(id)}
            >
              ${say("silences.end")}
            </button>`
          : nothing
      }
    </li>`;
  }

  private renderHoliday(holiday: Holiday) {
    const { api, admin, clock } = this.app;
    const end = () =>
      this.press(async () => {
        await api.endHoliday();
        this.app.toast({ text: say("holiday.ended") });
        this.keepFocus();
      });
    return html`<div
      class="card row"
      role="region"
      aria-label=${say("holiday.title")}
    >
      ${icon(mdiBeach)}
      <p class="grow">${holidayText(holiday, clock)}</p>
      ${admin ? html`<button aria-label=${say("holiday.end")} aria-disabled=${this.busy} @click=${end}>${say("silences.end")}</button>` : nothing}
    </div>`;
  }

  private renderAdding() {
    const { app } = this;
    const close = () => this.closeForm();
    if (this.adding === "silence")
      return html`<notify-tree-silence-form
        .app=${app}
        @closed=${close}
      ></notify-tree-silence-form>`;
    if (this.adding === "holiday")
      return html`<notify-tree-holiday-form
        .app=${app}
        @closed=${close}
      ></notify-tree-holiday-form>`;
    return html`<div class="row wrap adders">
      ${app.holiday ? nothing : html`<button @click=${() => (this.adding = "holiday")}>${icon(mdiBeach)}${say("holiday.start")}</button>`}
      <button class="add" @click=${() => (this.adding = "silence")}>
        ${icon(mdiBellOffOutline)}${say("silences.add")}
      </button>
    </div>`;
  }

  private async closeForm() {
    this.adding = undefined;
    await this.updateComplete;
    this.keepFocus();
  }

  private end(id: string) {
    return this.press(async () => {
      await this.app.api.unsilence(id);
      this.app.toast({ text: say("silences.ended") });
      this.keepFocus();
    });
  }

  /** The pressed button goes, and a keyboard user would lose their place. */
  private keepFocus() {
    this.renderRoot.querySelector<HTMLElement>(".add")?.focus();
  }
}
