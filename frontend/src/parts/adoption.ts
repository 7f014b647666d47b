import { html, nothing } from "lit";
import { customElement } from "lit/decorators.js";
import { language } from "../language";
import { say } from "../strings";
import { toggle } from "./controls";
import { AppElement } from "./element";

const SENDERS_LISTED = 8;

/** What pushes to the phones without us, and the switch that takes it in. */
@customElement("notify-tree-adoption")
export class AdoptionCard extends AppElement {
  private readonly adoption = this.live(() => this.app.api.adoption());

  override render() {
    if (!this.adoption.value) return nothing;
    const { on, in_yaml, total, senders } = this.adoption.value;
    const set = (wanted: boolean) =>
      this.press(() => this.app.api.setAdoption(wanted));
    return html`<section class="card stack" aria-label=${say("adoption.title")}>
      <div>
        <h2>${say("adoption.title")}</h2>
        <p>
          ${total ? say("adoption.bypassed", { count: total }) : say("adoption.none")}
        </p>
      </div>
      ${
        senders.length
          ? html`<dl class="lines">
              ${senders.slice(0, SENDERS_LISTED).map(
                ({ name, count }) =>
                  html`<div class="row">
                    <dt class="grow" dir="auto">
                      ${name ?? say("adoption.others")}
                    </dt>
                    <dd>${language.number(count)}</dd>
                  </div>`,
              )}
            </dl>`
          : nothing
      }
      ${in_yaml ? html`<p>${on ? say("adoption.onInYaml") : say("adoption.offInYaml")}</p>` : toggle(say("adoption.switch"), on, set)}
      <p class="hint">${say("adoption.hint")}</p>
    </section>`;
  }
}
