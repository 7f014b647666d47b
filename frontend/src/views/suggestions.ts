import { Task } from "@lit/task";
import { mdiCheck } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import type { Preset, Suggestion, Told } from "../model";
import { icon } from "../parts/controls";
import { AppElement } from "../parts/element";
import { PRESET_ICONS } from "../parts/presets";
import { SETTLE_MS } from "../settling";
import { language } from "../language";
import { isKey, say } from "../strings";
import { controls } from "../styles";

function counted([kind, count]: [string, number]): string {
  const key = `suggestions.found.${kind}`;
  return say(isKey(key) ? key : "suggestions.found.other", { count });
}

const whom = ({ reached, by_place }: Told) =>
  language.list(
    by_place ? [...reached, say("suggestions.whom.byPlace")] : reached,
  ) || say("suggestions.whom.nobody");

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
    args: (): unknown[] => [language.tag],
  });

  override render() {
    return this.show(this.suggestions, ({ suggestions }) =>
      suggestions.length
        ? html`<section
            class="card stack"
            aria-label=${say("suggestions.title")}
          >
            <h2>${say("suggestions.title")}</h2>
            <ul class="lines">
              ${suggestions.map((each) => this.renderSuggestion(each))}
            </ul>
          </section>`
        : nothing,
    );
  }

  private renderSuggestion({ preset, name, found, first, steps }: Suggestion) {
    const isOn = this.turnedOn.includes(preset);
    const unreached = new Set(
      [first, ...steps].flatMap((each) => each.unreached),
    );

    return html`<li>
      <div class="row">
        ${icon(PRESET_ICONS[preset])}
        <div class="grow">
          <h3>${name}</h3>
          <p class="hint">
            ${language.list(Object.entries(found).map(counted))}
          </p>
        </div>
        <button
          class=${isOn ? "tonal" : "filled"}
          aria-label=${say("labelled", { label: isOn ? say("suggestions.on") : say("suggestions.turnOn"), text: name })}
          aria-disabled=${isOn || this.busy}
          @click=${() => isOn || this.turnOn(preset, name)}
        >
          ${isOn ? [icon(mdiCheck), say("suggestions.on")] : say("suggestions.turnOn")}
        </button>
      </div>
      <p class="hint">${say(`suggestions.does.${preset}`)}</p>
      <p>
        <b
          >${steps.length ? say("suggestions.first") : say("suggestions.told")}</b
        >
        ${whom(first)}
      </p>
      ${steps.map((step) => html`<p><b>${say("suggestions.next", { span: language.span(step.after) })}</b> ${whom(step)}</p>`)}
      ${unreached.size ? html`<p class="hint toned high">${say("suggestions.unreached", { names: [...unreached] })}</p>` : nothing}
    </li>`;
  }

  private turnOn(preset: Preset, name: string) {
    return this.press(async () => {
      await this.app.api.turnOn(preset);
      this.turnedOn = [...this.turnedOn, preset];
      this.app.toast({ text: say("suggestions.turnedOn", { name }) });
      // The new alert may push another suggestion under a second tap.
      await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    });
  }
}
