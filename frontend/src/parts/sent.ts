import { html, nothing } from "lit";
import { customElement } from "lit/decorators.js";
import { nameOf } from "../app";
import { awaitsAnswer, headline, HOME, type Sent } from "../model";
import { say } from "../strings";
import { AppElement } from "./element";
import { answerText, outcomeText } from "./outcomes";

/** What the user wrote lately, and who answered it. */
@customElement("notify-tree-sent")
export class SentList extends AppElement {
  private readonly sent = this.live(() => this.app.api.sent());

  override render() {
    if (!this.sent.value?.length) return nothing;
    return html`<section class="card stack" aria-label=${say("send.recent")}>
      <h2>${say("send.recent")}</h2>
      <ul class="lines" aria-live="polite">
        ${this.sent.value.map((each) => this.renderRow(each))}
      </ul>
    </section>`;
  }

  private renderRow(sent: Sent) {
    const { clock, people, places } = this.app;
    const { to, place, raised_at, acknowledged_at } = sent;
    const whom = to.length
      ? to.map((person) => nameOf(people, person))
      : [place ?? nameOf(places, HOME)];
    return html`<li>
      <div class="row">
        <b class="grow clip" dir="auto">${headline(sent)}</b>
        <time class="hint" datetime=${raised_at}>${clock.ago(raised_at)}</time>
      </div>
      <p class="hint">${say("send.to", { names: whom })}</p>
      ${!sent.reached || sent.missed.length ? html`<p class="hint toned failed">${outcomeText(sent)}</p>` : nothing}
      ${acknowledged_at ? html`<p class="hint toned good">${answerText(sent)}</p>` : nothing}
      ${awaitsAnswer(sent) ? html`<p class="hint toned high">${say("send.unanswered")}</p>` : nothing}
    </li>`;
  }
}
