import { mdiBellOffOutline } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { silenceCovers } from "../card-strings";
import type { Silence } from "../model";
import { firstTap, icon } from "../parts/controls";
import { AppElement } from "../parts/element";
import "../parts/silence-form";
import { say } from "../strings";
import { controls } from "../styles";

/** The silences that are running, which an admin can end and add to. */
@customElement("notify-tree-silences")
export class SilencesView extends AppElement {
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
      .add {
        align-self: flex-end;
      }
    `,
  ];

  @state() private adding = false;

  override render() {
    const { silences, admin } = this.app;
    if (!silences.length && !admin) return nothing;
    return html`<div class="page stack">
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
              @click=${firstTap(() => this.end(id))}
            >
              ${say("silences.end")}
            </button>`
          : nothing
      }
    </li>`;
  }

  private renderAdding() {
    return this.adding
      ? html`<notify-tree-silence-form
          .app=${this.app}
          @closed=${() => this.closeForm()}
        ></notify-tree-silence-form>`
      : html`<button class="add" @click=${firstTap(() => (this.adding = true))}>
          ${icon(mdiBellOffOutline)}${say("silences.add")}
        </button>`;
  }

  private async closeForm() {
    this.adding = false;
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
