import { mdiAlertCircle, mdiAlertOutline } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import type { Finding } from "../safety";
import { say } from "../strings";
import { controls } from "../styles";
import { icon } from "./controls";
import { AppElement } from "./element";
import "./rehearsal";

// A bridge that drops 80 sensors must not push the other findings off the screen.
const LISTED_OF_A_KIND = 3;

/** Findings, each with its cure and, for an admin, the way there. */
@customElement("notify-tree-findings")
export class Findings extends AppElement {
  static override styles = [
    controls,
    css`
      .finding {
        align-items: flex-start;
      }
      .finding > svg {
        color: var(--tone);
      }
      .buttons {
        justify-content: flex-end;
        gap: 4px;
        margin-top: 4px;
      }
    `,
  ];

  @property({ attribute: false }) findings: Finding[] = [];
  /** In a person's own settings, the cures are on the same page. */
  @property({ type: Boolean }) own = false;
  @property({ type: Boolean }) dismissed = false;

  @state() private showsAll = false;
  /** The finding under which a rehearsal's form is open. */
  @state() private testing?: string;

  override render() {
    const seen = new Map<string, number>();
    const listed = this.findings.filter(({ kind, level }) => {
      const count = (seen.get(kind + level) ?? 0) + 1;
      seen.set(kind + level, count);
      return this.showsAll || count <= LISTED_OF_A_KIND;
    });
    const more = this.findings.length - listed.length;
    return html`<ul class="lines">
        ${repeat(
          listed,
          ({ id }) => id,
          (finding) => this.renderFinding(finding),
        )}
      </ul>
      ${more ? html`<button @click=${() => (this.showsAll = true)}>${say("safety.more", { count: more })}</button>` : nothing}`;
  }

  private renderFinding(finding: Finding) {
    const { id, level, text, cure, person } = finding;
    const isBroken = level === "broken";
    return html`<li aria-label=${text}>
      <div class="row finding ${isBroken ? "failed" : "high"}">
        ${icon(isBroken ? mdiAlertCircle : mdiAlertOutline)}
        <div class="grow">
          <p dir="auto"><b>${say(`safety.levels.${level}`)}</b> ${text}</p>
          <p class="hint">${cure}</p>
        </div>
      </div>
      ${
        this.own
          ? nothing
          : html`<div class="row wrap buttons">
              ${isBroken ? nothing : this.renderDismiss(finding)}
              ${this.dismissed ? nothing : this.renderCure(finding)}
            </div>`
      }
      ${this.testing === id && person ? html`<notify-tree-rehearsal .app=${this.app} .person=${person}></notify-tree-rehearsal>` : nothing}
    </li>`;
  }

  private renderDismiss({ id }: Finding) {
    const { api } = this.app;
    const change = () =>
      this.press(async () => {
        await api.dismissFinding(id, !this.dismissed);
        if (this.dismissed) return;
        this.app.toast({
          text: say("safety.wasDismissed"),
          undo: () => this.act(() => api.dismissFinding(id, false)),
        });
      });
    return html`<button aria-disabled=${this.busy} @click=${change}>
      ${this.dismissed ? say("safety.restore") : say("safety.dismiss")}
    </button>`;
  }

  private renderCure({ id, kind, subject, link }: Finding) {
    const { api, root } = this.app;
    const go = (href: string, label: string) =>
      html`<a class="button tonal" href=${href}>${label}</a>`;
    switch (kind) {
      case "dead_sensor":
      case "unproven_sensor":
      case "low_battery":
        return go(link, say("safety.openDevice"));
      case "unwatched_sensor":
        return go(`${root}/alerts`, say("safety.openAlerts"));
      case "alert_off":
        return id.endsWith(":silenced")
          ? go(`${root}/alerts`, say("safety.openSilences"))
          : html`<button
              class="tonal"
              aria-disabled=${this.busy}
              @click=${() => this.press(() => api.switchOnAlert(subject))}
            >
              ${say("safety.switchOn")}
            </button>`;
      case "unreachable_person":
        return html`${this.renderRehearse(id)}${go(link, say("safety.openSettings"))}`;
      case "quiet_phone":
      case "silent_phone":
      case "unrehearsed":
        return this.renderRehearse(id);
      default:
        return go(link, say("safety.openSettings"));
    }
  }

  private renderRehearse(id: string) {
    const isOpen = this.testing === id;
    return html`<button
      class="tonal"
      aria-expanded=${isOpen}
      @click=${() => (this.testing = isOpen ? undefined : id)}
    >
      ${say("rehearsal.open")}
    </button>`;
  }
}

/** The user's own findings, for their settings. */
@customElement("notify-tree-own-findings")
export class OwnFindings extends AppElement {
  static override styles = [
    controls,
    css`
      :host {
        display: contents;
      }
    `,
  ];

  private readonly own = this.live(() => this.app.api.ownSafety());

  override render() {
    const { findings = [], phones_without_volume: phones = [] } =
      this.own.value ?? {};
    if (!findings.length && !phones.length) return nothing;
    return html`<section class="card stack" aria-label=${say("safety.own")}>
      <h2>${say("safety.own")}</h2>
      <notify-tree-findings
        own
        .app=${this.app}
        .findings=${findings}
      ></notify-tree-findings>
      ${phones.map(
        ({ id, name }) =>
          html`<div class="row">
            <p class="hint grow">${say("safety.volumeHint", { name })}</p>
            <button
              class="tonal"
              aria-disabled=${this.busy}
              @click=${() => this.enable(id)}
            >
              ${say("safety.switchOn")}
            </button>
          </div>`,
      )}
    </section>`;
  }

  private enable(phone: string) {
    return this.press(async () => {
      await this.app.api.enableVolumeSensors(phone);
      this.app.toast({ text: say("safety.volumeOn") });
    });
  }
}
