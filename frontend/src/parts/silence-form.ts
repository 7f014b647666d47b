import { css, html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { errorText } from "../app";
import { HOME, type Named } from "../model";
import { language } from "../language";
import { say } from "../strings";
import { controls } from "../styles";
import {
  field,
  options,
  placeOptions,
  submitted,
  toggle,
  withValue,
} from "./controls";
import { AppElement } from "./element";
import { typeField } from "./type-field";

const HOUR = 3600;
const DAY = 24 * HOUR;
const DURATIONS = [
  HOUR / 4,
  HOUR,
  2 * HOUR,
  4 * HOUR,
  8 * HOUR,
  DAY,
  3 * DAY,
  7 * DAY,
  30 * DAY,
];
const LONGEST_WITH_CRITICALS = DAY;

/** Sets a silence. It fires `closed` once that is done or cancelled. */
@customElement("notify-tree-silence-form")
export class SilenceForm extends AppElement {
  static override styles = [
    controls,
    css`
      .buttons {
        justify-content: flex-end;
      }
    `,
  ];

  /** The type and the source that the form starts with. */
  @property() type = "";
  @property({ attribute: false }) source?: Named;

  @state() private place = "";
  @state() private duration = HOUR;
  @state() private includeCritical = false;
  @state() private problem = "";

  override willUpdate() {
    if (!this.hasUpdated) this.place = this.source?.id ?? "";
  }

  override firstUpdated() {
    this.renderRoot.querySelector("select")?.focus();
  }

  private readonly types = this.live(() => this.app.api.allTypes());

  override render() {
    const durations = DURATIONS.filter(
      (seconds) => !this.includeCritical || seconds <= LONGEST_WITH_CRITICALS,
    ).map((seconds) => ({
      id: `${seconds}`,
      name:
        seconds > DAY ? language.days(seconds / DAY) : language.span(seconds),
    }));
    const ungrouped = [
      { id: "", name: say("settings.choose") },
      { id: HOME, name: say("silences.wholeHome") },
    ];
    const { source } = this;
    if (source && !this.app.places.some(({ id }) => id === source.id))
      ungrouped.push(source);
    return html`
      <form
        class="card stack"
        aria-label=${say("silences.add")}
        @input=${() => (this.problem = "")}
        @submit=${submitted(() => this.press(() => this.begin()))}
      >
        <div>
          <h2>${say("silences.add")}</h2>
          <p class="hint">${say("silences.hint")}</p>
        </div>
        ${field(
          say("send.place"),
          html`<select @change=${withValue((place) => (this.place = place))}>
            ${options(ungrouped, this.place)}${placeOptions(this.app.places, this.place)}
          </select>`,
        )}
        ${typeField(say("silences.type"), this.types.value, this.type, (type) => (this.type = type))}
        ${field(
          say("silences.duration"),
          html`<select
            @change=${withValue((seconds) => (this.duration = Number(seconds)))}
          >
            ${options(durations, `${this.duration}`)}
          </select>`,
        )}
        ${toggle(say("silences.includeCritical"), this.includeCritical, (on) => this.setIncludeCritical(on))}
        ${this.includeCritical ? html`<p class="toned critical" role="alert">${say("silences.warning")}</p>` : html`<p class="hint">${say("silences.criticalsPass")}</p>`}
        ${this.problem ? html`<p class="toned failed" role="alert">${this.problem}</p>` : nothing}
        <div class="row buttons">
          <button type="button" @click=${() => this.close()}>
            ${say("silences.cancel")}
          </button>
          <button class="filled" aria-disabled=${this.busy}>
            ${say("silences.submit")}
          </button>
        </div>
      </form>
    `;
  }

  private setIncludeCritical(on: boolean) {
    this.includeCritical = on;
    if (on) this.duration = Math.min(this.duration, LONGEST_WITH_CRITICALS);
  }

  private async begin() {
    const type = this.type.trim();
    if (!this.place && !type) {
      this.problem = say("silences.incomplete");
      return;
    }
    try {
      await this.app.api.silence({
        at: this.place || undefined,
        type: type || undefined,
        duration: { seconds: this.duration },
        include_critical: this.includeCritical,
      });
    } catch (error) {
      this.problem = errorText(error);
      return;
    }
    this.app.toast({ text: say("silences.begun") });
    this.close();
  }

  private close() {
    this.dispatchEvent(new Event("closed"));
  }
}
