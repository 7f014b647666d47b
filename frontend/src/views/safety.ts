import {
  mdiAlertOctagon,
  mdiBellRing,
  mdiEyeOffOutline,
  mdiShieldAlert,
  mdiShieldCheck,
  mdiTimerSand,
} from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import "../parts/adoption";
import { icon } from "../parts/controls";
import { AppElement } from "../parts/element";
import "../parts/findings";
import { SECTIONS, type Safety, type Section } from "../safety";
import { say } from "../strings";
import { controls } from "../styles";
import "./health";

const FAILING_NAMED = 4;

/** Whether an alarm tonight would wake somebody. Queues and charts come below. */
@customElement("notify-tree-safety")
export class SafetyView extends AppElement {
  static override styles = [
    controls,
    css`
      .page {
        margin-bottom: 12px;
      }
      .verdict {
        border-color: var(--tone);
      }
      .verdict svg {
        width: 40px;
        height: 40px;
        color: var(--tone);
      }
      .verdict h2 {
        font-size: 20px;
      }
    `,
  ];

  /** The screen has lost touch, so what it last read may no longer hold. */
  @property({ type: Boolean }) interrupted = false;

  private readonly safety = this.live(() => this.app.api.safety());

  override render() {
    const { app } = this;
    return html`<div class="page stack">
        ${this.show(this.safety, (safety) => this.renderSafety(safety))}
        <notify-tree-adoption .app=${app}></notify-tree-adoption>
      </div>
      <notify-tree-health .app=${app}></notify-tree-health>`;
  }

  private renderSafety(safety: Safety) {
    const { whole, failing, findings, dismissed } = safety;
    const unnamed = failing.length - FAILING_NAMED;
    const names = [
      ...failing.slice(0, FAILING_NAMED),
      ...(unnamed > 0 ? [say("alerts.some.more", { count: unnamed })] : []),
    ];
    const [tone, path, verdict] = this.verdict(safety);
    const weak = findings.filter(({ level }) => level === "weak").length;
    const probe = () =>
      this.press(async () => {
        await this.app.api.safety(true);
        this.app.toast({ text: say("safety.probed") });
      });
    return html`<section class="card stack verdict ${tone}">
        <div class="row">
          ${icon(path)}
          <div class="grow" role="status">
            <h2>${verdict}</h2>
            ${failing.length ? html`<p dir="auto">${say("safety.failing", { names })}</p>` : nothing}
            ${weak ? html`<p class="hint">${say("safety.weak", { count: weak })}</p>` : nothing}
          </div>
        </div>
        <button aria-disabled=${this.busy} @click=${probe}>
          ${say("safety.probe")}
        </button>
      </section>
      ${whole === null ? nothing : (Object.keys(SECTIONS) as Section[]).map((each) => this.renderSection(each, safety))}
      ${
        dismissed.length
          ? html`<details class="card">
              <summary>
                ${say("safety.dismissed", { count: dismissed.length })}
              </summary>
              <notify-tree-findings
                dismissed
                .app=${this.app}
                .findings=${dismissed}
              ></notify-tree-findings>
            </details>`
          : nothing
      }`;
  }

  private verdict(safety: Safety): [tone: string, icon: string, words: string] {
    const { whole, watching, alarms, open, failing, findings } = safety;
    const count = findings.filter(({ level }) => level === "broken").length;
    if (this.interrupted)
      return ["high", mdiTimerSand, say("dashboard.interrupted")];
    if (whole === null)
      return ["plain", mdiTimerSand, say("dashboard.unchecked")];
    if (count)
      return ["failed", mdiShieldAlert, say("dashboard.broken", { count })];
    if (alarms)
      return [
        "critical",
        mdiAlertOctagon,
        say("dashboard.alarm", { count: alarms }),
      ];
    if (failing.length)
      return [
        "high",
        mdiShieldAlert,
        say("dashboard.failing", { count: failing.length }),
      ];
    if (open)
      return ["high", mdiBellRing, say("dashboard.open", { count: open })];
    return watching
      ? ["good", mdiShieldCheck, say("dashboard.allWell")]
      : ["plain", mdiEyeOffOutline, say("dashboard.unwatched")];
  }

  private renderSection(section: Section, { findings, counts }: Safety) {
    const kinds: readonly string[] = SECTIONS[section];
    const own = findings.filter(({ kind }) => kinds.includes(kind));
    const title = say(`safety.sections.${section}`);
    const summary =
      section === "house"
        ? !own.length && say("safety.nothingFound")
        : counts && say(`safety.counts.${section}`, { count: counts[section] });
    return html`<section class="card stack" aria-label=${title}>
      <div>
        <h2>${title}</h2>
        ${summary ? html`<p class="hint">${summary}</p>` : nothing}
      </div>
      ${own.length ? html`<notify-tree-findings .app=${this.app} .findings=${own}></notify-tree-findings>` : nothing}
    </section>`;
  }
}
