import { Task } from "@lit/task";
import {
  mdiBatteryAlertVariantOutline,
  mdiCheck,
  mdiDoorOpen,
  mdiLanDisconnect,
  mdiSmokeDetectorVariant,
  mdiWaterAlert,
} from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import type { Preset, Suggestion, Told } from "../model";
import { firstTap, icon } from "../parts/controls";
import { AppElement } from "../parts/element";
import { SETTLE_MS } from "../settling";
import { t } from "../strings";
import { controls } from "../styles";

const ICONS: Record<Preset, string> = {
  leak: mdiWaterAlert,
  smoke: mdiSmokeDetectorVariant,
  door: mdiDoorOpen,
  battery: mdiBatteryAlertVariantOutline,
  offline: mdiLanDisconnect,
};

/** The presets that suit the home, each turned on with a tap. */
@customElement("notify-tree-suggestions")
export class SuggestionsView extends AppElement {
  static override styles = [
    controls,
    css`
      h3 {
        font-size: 15px;
        font-weight: 500;
      }
      li > .row {
        --icon: 24px;
        gap: 12px;
        margin-bottom: 4px;
      }
      li > .row > svg {
        color: var(--link);
      }
      li > p {
        line-height: 1.4;
      }
    `,
  ];

  @state() private turnedOn: Preset[] = [];

  // Read once, so that a row stays in its place after its tap.
  private readonly suggestions = new Task(this, {
    task: () => this.app.api.suggestions(),
    args: (): unknown[] => [],
  });

  override render() {
    const words = t.suggestions;
    return this.show(this.suggestions, ({ suggestions }) =>
      suggestions.length
        ? html`<section class="card stack" aria-label=${words.title}>
            <h2>${words.title}</h2>
            <ul class="lines">
              ${suggestions.map((each) => this.renderSuggestion(each))}
            </ul>
          </section>`
        : nothing,
    );
  }

  private renderSuggestion({ preset, name, found, first, steps }: Suggestion) {
    const words = t.suggestions;
    const isOn = this.turnedOn.includes(preset);
    const unreached = new Set(
      [first, ...steps].flatMap((each) => each.unreached),
    );
    const whom = ({ reached, by_place }: Told) => words.whom(reached, by_place);
    return html`<li>
      <div class="row">
        ${icon(ICONS[preset])}
        <div class="grow">
          <h3>${name}</h3>
          <p class="hint">${words.found(found)}</p>
        </div>
        <button
          class=${isOn ? "tonal" : "filled"}
          aria-label="${isOn ? words.on : words.turnOn}: ${name}"
          aria-disabled=${isOn || this.busy}
          @click=${firstTap(() => isOn || this.turnOn(preset, name))}
        >
          ${isOn ? [icon(mdiCheck), words.on] : words.turnOn}
        </button>
      </div>
      <p class="hint">${words.does[preset]}</p>
      <p><b>${steps.length ? words.first : words.told}</b> ${whom(first)}</p>
      ${steps.map((step) => html`<p><b>${words.next(t.span(step.after))}</b> ${whom(step)}</p>`)}
      ${unreached.size ? html`<p class="hint toned high">${words.unreached([...unreached])}</p>` : nothing}
    </li>`;
  }

  private turnOn(preset: Preset, name: string) {
    return this.press(async () => {
      await this.app.api.turnOn(preset);
      this.turnedOn = [...this.turnedOn, preset];
      this.app.toast({ text: t.suggestions.turnedOn(name) });
      // The new alert may push another suggestion under a second tap.
      await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    });
  }
}
