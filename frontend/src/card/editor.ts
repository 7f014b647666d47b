import { html, LitElement } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { Api } from "../api";
import { errorText } from "../app";
import type { Hass } from "../hass";
import { LanguageFollower } from "../language";
import { HOME, type Named } from "../model";
import { field, options, placeOptions, withValue } from "../parts/controls";
import { say } from "../card-strings";
import { controls } from "../styles";
import { checked, type CardConfig } from "./config";

/** The card's visual editor. */
@customElement("notify-tree-card-editor")
export class CardEditor extends LitElement {
  static override styles = controls;

  @property({ attribute: false }) hass!: Hass;
  @state() private config?: CardConfig;
  @state() private places: Named[] = [];
  @state() private problem = "";

  constructor() {
    super();
    this.addController(
      new LanguageFollower(this, () => this.hass.locale.language),
    );
  }

  setConfig(config: CardConfig) {
    this.config = checked(config);
  }

  override firstUpdated() {
    new Api(this.hass.connection).overview().then(
      ({ places }) => (this.places = places),
      (error: unknown) => (this.problem = errorText(error)),
    );
  }

  override render() {
    const at = this.config?.at ?? HOME;
    const ungrouped = [{ id: HOME, name: say("silences.wholeHome") }];
    // YAML may name a device, or an area by its name.
    if (at !== HOME && !this.places.some(({ id }) => id === at))
      ungrouped.push({ id: at, name: at });
    return html`<div class="stack">
      ${field(
        say("place"),
        html`<select @change=${withValue((place) => this.choose(place))}>
          ${options(ungrouped, at)}${placeOptions(this.places, at)}
        </select>`,
      )}
      <p class="hint">${this.problem || say("dashboard.placeHint")}</p>
    </div>`;
  }

  private choose(place: string) {
    const config = { ...this.config, at: place } as CardConfig;
    if (place === HOME) delete config.at;
    this.dispatchEvent(
      new CustomEvent("config-changed", {
        detail: { config },
        bubbles: true,
        composed: true,
      }),
    );
  }
}
