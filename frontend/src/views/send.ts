import { mdiAccount, mdiBullhornOutline, mdiSend } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { nameOf } from "../app";
import { HOME, type Draft, type Hearer, type Priority } from "../model";
import {
  chip,
  field,
  icon,
  options,
  placeOptions,
  priorityPicker,
  submitted,
  toggle,
  toggled,
  withValue,
} from "../parts/controls";
import { AppElement } from "../parts/element";
import { forecast } from "../parts/lines";
import "../parts/sent";
import { say } from "../strings";
import { controls } from "../styles";

interface Form {
  toPeople: boolean;
  place: string;
  people: string[];
  priority: Priority;
  heading: string;
  message: string;
  ack: boolean;
}

/** What belongs to one message. Whom it goes to is kept for the next. */
const BLANK = {
  priority: "normal",
  heading: "",
  message: "",
  ack: false,
} as const;
// Outside the element, so that a draft outlasts a visit to another page.
let unsent: Form = { toPeople: false, place: HOME, people: [], ...BLANK };

/** A message to a place or to people, with who will hear it. */
@customElement("notify-tree-send")
export class SendView extends AppElement {
  static override styles = [
    controls,
    css`
      .filled {
        align-self: flex-end;
      }
    `,
  ];

  @state() private form = unsent;

  private readonly audience = this.live(
    async () => {
      const { api, admin } = this.app;
      if (!this.addressed) return { hearers: [], explanation: undefined };
      const [hearers, explanation] = await Promise.all([
        api.audience(this.envelope),
        admin ? api.explain(this.envelope) : undefined,
      ]);
      return { hearers, explanation };
    },
    () => [JSON.stringify(this.envelope)],
  );

  private get addressed(): boolean {
    return !this.form.toPeople || this.form.people.length > 0;
  }

  private get envelope(): Draft {
    return {
      priority: this.form.priority,
      ...(this.form.toPeople
        ? { to: this.form.people }
        : { source: this.form.place }),
    };
  }

  override render() {
    const ready = this.addressed && this.form.message.trim() !== "";
    const hearers = this.audience.value?.hearers ?? [];
    const misses = hearers.some(({ hears }) => hears === "never");
    const label = misses ? say("send.sendAnyway") : say("send.send");
    return html`
      <div class="page stack">
        <form class="card stack" @submit=${submitted(() => this.send())}>
          <div class="segments">
            ${chip(say("send.toPlace"), !this.form.toPeople, () => this.edit({ toPeople: false }))}
            ${chip(say("send.toPeople"), this.form.toPeople, () => this.edit({ toPeople: true }))}
          </div>
          ${this.form.toPeople ? this.renderPeople() : this.renderPlaces()}
          ${field(say("send.title"), html`<input .value=${this.form.heading} @input=${withValue((text) => this.edit({ heading: text }))} />`)}
          ${field(say("send.message"), html`<textarea rows="3" .value=${this.form.message} @input=${withValue((text) => this.edit({ message: text }))}></textarea>`)}
          ${priorityPicker(this.form.priority, (priority) => this.edit({ priority }))}
          ${
            this.form.priority === "critical"
              ? html`<p class="hint toned critical">${say("send.critical")}</p>`
              : toggle(say("send.ack"), this.form.ack, (on) =>
                  this.edit({ ack: on }),
                )
          }
          <section
            class="field"
            aria-label=${say("send.audience")}
            aria-live="polite"
          >
            <span class="hint">${say("send.audience")}</span>
            ${this.show(this.audience, ({ hearers }) => this.renderAudience(hearers))}
            ${this.app.admin ? nothing : html`<p class="hint">${say("send.audienceHint")}</p>`}
          </section>
          <button class="filled" ?disabled=${!ready} aria-disabled=${this.busy}>
            ${icon(mdiSend)}${this.busy ? say("sending") : label}
          </button>
        </form>
        <notify-tree-sent .app=${this.app}></notify-tree-sent>
        ${
          this.audience.value?.explanation
            ? html`<section class="card stack">
                <h2>${say("send.how")}</h2>
                ${forecast(this.app, this.audience.value.explanation)}
              </section>`
            : nothing
        }
      </div>
    `;
  }

  private renderPlaces() {
    const { places } = this.app;
    return field(
      say("send.place"),
      html`<select @change=${withValue((place) => this.edit({ place }))}>
        ${options([{ id: HOME, name: nameOf(places, HOME) }], this.form.place)}
        ${placeOptions(places, this.form.place)}
      </select>`,
    );
  }

  private renderPeople() {
    return html`
      <div class="row wrap" role="group" aria-label=${say("send.recipients")}>
        ${this.app.people.map(({ id, name }) => chip(name, this.form.people.includes(id), () => this.edit({ people: toggled(this.form.people, id) })))}
      </div>
    `;
  }

  private renderAudience(hearers: Hearer[]) {
    const reached = hearers.filter(({ hears }) => hears !== "never");
    const missed = hearers.filter(({ hears }) => hears === "never");
    if (!hearers.length)
      return html`<p>
        ${this.addressed ? say("send.nobody") : say("send.pickSomeone")}
      </p>`;
    const tag = ({ name, shared, hears }: Hearer) => {
      const who = shared ? say("send.shared", { channel: name }) : name;
      return html`<li class="tag">
        ${icon(shared ? mdiBullhornOutline : mdiAccount)}${hears === "later" ? say("send.later", { name: who }) : who}
      </li>`;
    };
    return html`
      ${
        reached.length
          ? html`<ul class="row wrap">
              ${reached.map(tag)}
            </ul>`
          : nothing
      }
      ${reached.some(({ shared }) => shared) ? html`<p class="hint">${say("send.sharedHint")}</p>` : nothing}
      ${missed.map(({ name, takes }) => html`<p class="toned high">${takes ? say("send.missedBelow", { name, priority: say(`priorities.${takes}`) }) : say("send.missed", { name })}</p>`)}
    `;
  }

  private edit(changes: Partial<Form>) {
    this.form = unsent = { ...this.form, ...changes };
  }

  private send() {
    return this.press(async () => {
      const { stored } = await this.app.api.send({
        ...this.envelope,
        title: this.form.heading.trim() || undefined,
        message: this.form.message,
        // Left unset, critical and escalating messages still ask for one.
        ack: this.form.ack || undefined,
      });
      this.edit(BLANK);
      this.app.toast({
        text: stored ? say("send.sent") : say("send.notStored"),
      });
    });
  }
}
