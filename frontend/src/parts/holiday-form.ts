import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { errorText } from "../app";
import { say } from "../strings";
import { controls } from "../styles";
import { chip, field, submitted, toggled, withValue } from "./controls";
import { AppElement } from "./element";

/** Swedish writes a date as a date field takes it. */
const today = (timeZone: string) =>
  new Date().toLocaleDateString("sv", { timeZone });

/** Starts a holiday. It fires `closed` once that is done or cancelled. */
@customElement("notify-tree-holiday-form")
export class HolidayForm extends AppElement {
  static override styles = [
    controls,
    css`
      .buttons {
        justify-content: flex-end;
      }
    `,
  ];

  @state() private lastDay = "";
  @state() private cover: string[] = [];
  @state() private problem = "";

  override firstUpdated() {
    this.renderRoot.querySelector("input")?.focus();
  }

  override render() {
    const choose = (id: string) => {
      this.cover = toggled(this.cover, id);
      this.problem = "";
    };
    return html`<form
      class="card stack"
      aria-label=${say("holiday.start")}
      @input=${() => (this.problem = "")}
      @submit=${submitted(() => this.press(() => this.begin()))}
    >
      <div>
        <h2>${say("holiday.start")}</h2>
        <p class="hint">${say("holiday.hint")}</p>
      </div>
      ${field(say("holiday.lastDay"), html`<input type="date" required min=${today(this.app.clock.serverZone)} @input=${withValue((day) => (this.lastDay = day))} />`)}
      <div class="field" role="group" aria-label=${say("holiday.cover")}>
        <span class="hint">${say("holiday.cover")}</span>
        <div class="row wrap">
          ${this.app.people.map(({ id, name }) => chip(name, this.cover.includes(id), () => choose(id)))}
        </div>
      </div>
      ${this.problem ? html`<p class="toned failed" role="alert">${this.problem}</p>` : nothing}
      <div class="row buttons">
        <button type="button" @click=${() => this.close()}>
          ${say("silences.cancel")}
        </button>
        <button class="filled" aria-disabled=${this.busy}>
          ${say("holiday.submit")}
        </button>
      </div>
    </form>`;
  }

  private async begin() {
    if (!this.cover.length) {
      this.problem = say("send.pickSomeone");
      return;
    }
    try {
      await this.app.api.startHoliday(this.lastDay, this.cover);
    } catch (error) {
      this.problem = errorText(error);
      return;
    }
    this.app.toast({ text: say("holiday.begun") });
    this.close();
  }

  private close() {
    this.dispatchEvent(new Event("closed"));
  }
}
