import { html } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { HOME, type Named } from "../model";
import { language } from "../language";
import { say } from "../strings";
import { field, options, placeOptions, toggle, withValue } from "./controls";
import { StartForm } from "./start-form";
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

@customElement("notify-tree-silence-form")
export class SilenceForm extends StartForm {
  /** The type and the source that the form starts with. */
  @property() type = "";
  @property({ attribute: false }) source?: Named;

  @state() private place = "";
  @state() private duration = HOUR;
  @state() private includeCritical = false;

  override willUpdate() {
    if (!this.hasUpdated) this.place = this.source?.id ?? "";
  }

  private readonly types = this.live(() => this.app.api.allTypes());

  protected get words() {
    return {
      title: say("silences.add"),
      hint: say("silences.hint"),
      submit: say("silences.submit"),
      begun: say("silences.begun"),
    };
  }

  protected fields() {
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
    `;
  }

  private setIncludeCritical(on: boolean) {
    this.includeCritical = on;
    if (on) this.duration = Math.min(this.duration, LONGEST_WITH_CRITICALS);
  }

  protected missing() {
    return this.place || this.type.trim() ? "" : say("silences.incomplete");
  }

  protected start() {
    return this.app.api.silence({
      at: this.place || undefined,
      type: this.type.trim() || undefined,
      duration: { seconds: this.duration },
      include_critical: this.includeCritical,
    });
  }
}
