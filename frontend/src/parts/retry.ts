import { html } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Api } from "../api";
import { say } from "../strings";
import { AppElement } from "./element";

const DEEDS = ["resent", "hurried", "expired", "needless"] as const;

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
    this.app.toast({ text: said.join(" ") || say("health.retried.nothing") });
  }
}
