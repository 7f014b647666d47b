import { html } from "lit";
import { customElement, state } from "lit/decorators.js";
import { say } from "../strings";
import { chip, field, toggled, withValue } from "./controls";
import { StartForm } from "./start-form";

/** Swedish writes a date as a date field takes it. */
const today = (timeZone: string) =>
  new Date().toLocaleDateString("sv", { timeZone });

@customElement("notify-tree-holiday-form")
export class HolidayForm extends StartForm {
  @state() private lastDay = "";
  @state() private cover: string[] = [];

  protected get words() {
    return {
      title: say("holiday.start"),
      hint: say("holiday.hint"),
      submit: say("holiday.submit"),
      begun: say("holiday.begun"),
    };
  }

  protected fields() {
    const choose = (id: string) => {
      this.cover = toggled(this.cover, id);
      this.problem = "";
    };
    return html`
      ${field(say("holiday.lastDay"), html`<input type="date" required min=${today(this.app.clock.serverZone)} @input=${withValue((day) => (this.lastDay = day))} />`)}
      <div class="field" role="group" aria-label=${say("holiday.cover")}>
        <span class="hint">${say("holiday.cover")}</span>
        <div class="row wrap">
          ${this.app.people.map(({ id, name }) => chip(name, this.cover.includes(id), () => choose(id)))}
        </div>
      </div>
    `;
  }

  protected missing() {
    return this.cover.length ? "" : say("send.pickSomeone");
  }

  protected start() {
    return this.app.api.startHoliday(this.lastDay, this.cover);
  }
}
