import { mdiAlarmLightOutline, mdiPlus } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { HOME, type Alert, type Named, type Noise } from "../model";
import { icon } from "../parts/controls";
import { AppElement } from "../parts/element";
import { paced } from "../paced";
import { PRESET_ICONS } from "../parts/presets";
import "../parts/silence-form";
import { say } from "../strings";
import { controls } from "../styles";
import "./suggestions";

// Home Assistant gives a subentry's form no address of its own.
const FORMS = "/config/integrations/integration/notify_tree";
const NAMED_AT_MOST = 5;

/** Each alert with its state and its entities, what to add, and what is noisy. */
@customElement("notify-tree-alerts")
export class AlertsView extends AppElement {
  static override styles = [
    controls,
    css`
      h3 {
        font-size: 15px;
        font-weight: 500;
      }
      details ul {
        max-height: 280px;
        overflow-y: auto;
        padding-bottom: 8px;
      }
      details li {
        padding: 2px 0;
      }
      notify-tree-silence-form {
        margin-top: 8px;
      }
      .buttons {
        justify-content: flex-end;
      }
    `,
  ];

  /** The row under which the form for a silence is open. */
  @state() private silencing?: string;
  /** Settled by the first read, so that nothing changes places after a tap. */
  private suggestionsLead?: boolean;

  private readonly alerts = this.live(() => this.app.api.alerts());
  // A month of history is too much to count at every change.
  private readonly noise = this.live(paced(() => this.app.api.noisiest()));

  override render() {
    return html`<div class="page stack">
      ${this.show(this.alerts, ({ alerts }) => {
        const lead = (this.suggestionsLead ??= !alerts.length);
        const suggestions = html`<notify-tree-suggestions
          .app=${this.app}
        ></notify-tree-suggestions>`;
        return html`${lead ? suggestions : nothing} ${this.renderAlerts(alerts)}
        ${lead ? nothing : suggestions}
        ${this.show(this.noise, (noise) => this.renderNoise(noise))}`;
      })}
    </div>`;
  }

  private renderAlerts(alerts: Alert[]) {
    return html`<section class="card stack" aria-label=${say("alerts.title")}>
      <div class="row">
        <h2 class="grow">${say("alerts.title")}</h2>
        <a class="button" href=${FORMS}>${icon(mdiPlus)}${say("alerts.add")}</a>
      </div>
      ${
        alerts.length
          ? html`<ul class="lines">
              ${repeat(
                alerts,
                ({ key }) => key,
                (alert) => this.renderAlert(alert),
              )}
            </ul>`
          : html`<p class="hint">${say("alerts.none")}</p>`
      }
    </section>`;
  }

  private renderAlert(alert: Alert) {
    const { key, name, type, incidents, watched, no_data, left_out } = alert;
    const nameOf = (entityId: string) => alert.names[entityId] ?? entityId;
    const some = (entityIds: string[]) => [
      ...entityIds.slice(0, NAMED_AT_MOST).map(nameOf),
      ...(entityIds.length > NAMED_AT_MOST
        ? [say("alerts.some.more", { count: entityIds.length - NAMED_AT_MOST })]
        : []),
    ];
    const [tone, condition] = conditionOf(alert);
    return html`<li>
      <div class="row">
        ${icon(alert.preset ? PRESET_ICONS[alert.preset] : mdiAlarmLightOutline)}
        <h3 class="grow" dir="auto">${name}</h3>
        <span class="tag ${tone}">${condition}</span>
      </div>
      ${incidents.length ? html`<p class="hint toned critical">${say("alerts.wrong", { names: some(incidents) })}</p>` : nothing}
      ${alert.broken?.length ? html`<p class="hint toned failed">${alert.broken[0]} <a href="${this.app.root}/safety">${say("tabs.safety")}</a></p>` : nothing}
      ${no_data.length ? html`<p class="hint toned high">${say("alerts.noDataFrom", { names: some(no_data) })}</p>` : nothing}
      ${folded(say("alerts.watches", { count: watched.length }), watched, (id) => html`${nameOf(id)} <span class="hint">${no_data.includes(id) ? say("alerts.noData") : id}</span>`)}
      ${folded(say("alerts.leavesOut", { count: left_out.length }), left_out, ({ entity_id, reason }) => html`${nameOf(entity_id)} <span class="hint">${reason}</span>`)}
      <div class="row buttons">
        ${alert.has_form ? html`<a class="button" href=${FORMS} aria-label=${say("labelled", { label: say("alerts.edit"), text: name })}>${say("alerts.edit")}</a>` : html`<span class="hint grow">${say("alerts.inYaml")}</span>`}
        ${this.renderSilence(key, name)}
      </div>
      ${this.renderSilenceForm(key, type)}
    </li>`;
  }

  private renderNoise({ days, sources }: Noise) {
    if (!sources.length) return nothing;
    const title = say("alerts.noisiest", { count: days });
    return html`<section class="card stack" aria-label=${title}>
      <h2>${title}</h2>
      <ol class="lines">
        ${sources.map(({ kind, source, place, name, type, count }) => {
          const row = `${kind} ${name} ${source} ${type}`;
          const facts = [
            kind && say(`alerts.raisers.${kind}`),
            kind && source !== HOME && place,
            say("alerts.raised", { count, type }),
          ];
          return html`<li>
            <div class="row">
              <div class="grow">
                <p dir="auto">${name}</p>
                <p class="hint">${facts.filter(Boolean).join(" · ")}</p>
              </div>
              ${this.renderSilence(row, `${name}, ${type}`)}
            </div>
            ${this.renderSilenceForm(row, type, source ? { id: source, name: place ?? name } : undefined)}
          </li>`;
        })}
      </ol>
    </section>`;
  }

  private renderSilence(row: string, name: string) {
    const isOpen = this.silencing === row;
    return html`<button
      aria-label=${say("labelled", { label: say("silences.submit"), text: name })}
      aria-expanded=${isOpen}
      @click=${() => (this.silencing = isOpen ? undefined : row)}
    >
      ${say("silences.submit")}
    </button>`;
  }

  private renderSilenceForm(row: string, type: string, source?: Named) {
    if (this.silencing !== row) return nothing;
    return html`<notify-tree-silence-form
      .app=${this.app}
      .type=${type}
      .source=${source}
      @closed=${() => this.closeSilenceForm()}
    ></notify-tree-silence-form>`;
  }

  private closeSilenceForm() {
    this.renderRoot.querySelector<HTMLElement>("[aria-expanded=true]")?.focus();
    this.silencing = undefined;
  }
}

function conditionOf({
  enabled,
  incidents,
  broken,
  no_data,
}: Alert): [tone: string, words: string] {
  if (!enabled) return ["plain", say("alerts.off")];
  if (incidents.length)
    return ["critical", say("alerts.incidents", { count: incidents.length })];
  if (!broken) return ["plain", say("dashboard.unchecked")];
  if (broken.length) return ["failed", say("alerts.broken")];
  if (no_data.length)
    return ["high", say("alerts.withoutData", { count: no_data.length })];
  return ["good", say("alerts.fine")];
}

const folded = <T>(summary: string, items: T[], draw: (item: T) => unknown) =>
  items.length
    ? html`<details>
        <summary>${summary}</summary>
        <ul tabindex="0" aria-label=${summary}>
          ${items.map((item) => html`<li>${draw(item)}</li>`)}
        </ul>
      </details>`
    : nothing;
