import { html } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Api } from "../api";
import { say } from "../strings";
import { AppElement } from "./element";

const DEEDS = ["resent", "hurried", "expired", "needless"] as const;
const NAMED_AT_MOST = 3;

/** Retries one notification, one channel or everything, and says what that did. */
@customElement("notify-tree-retry")
export class RetryButton extends AppElement {
  @property({ attribute: false }) which: Parameters<Api["retry"]>[0] = {};
  @property() label?: string;

  override render() {
    return html`<button
      aria-disabled=${this.busy}
      @click=${() => this.press(() => this.retry())}
    >
      ${this.label ?? say("health.retry")}
    </button>`;
  }

  private async retry() {
    const counts = await this.app.api.retry(this.which);
    const said = DEEDS.filter((deed) => counts[deed]).map((deed) =>
      say(`health.retried.${deed}`, { count: counts[deed] }),
    );
    const left = await this.app.api.stillFailed(this.which);
    for (const { name, reason } of left.slice(0, NAMED_AT_MOST))
      said.push(say("health.retried.noWay", { name, reason }));
    this.app.toast({ text: said.join(" ") || say("health.retried.nothing") });
  }
}
