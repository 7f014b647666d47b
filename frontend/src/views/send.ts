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
import { t } from "../strings";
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
    const label = misses ? t.send.sendAnyway : t.send.send;
    return html`
      <div class="page stack">
        <form class="card stack" @submit=${submitted(() => this.send())}>
          <div class="segments">
            ${chip(t.send.toPlace, !this.form.toPeople, () => this.edit({ toPeople: false }))}
            ${chip(t.send.toPeople, this.form.toPeople, () => this.edit({ toPeople: true }))}
          </div>
          ${this.form.toPeople ? this.renderPeople() : this.renderPlaces()}
          ${field(t.send.title, html`<input .value=${this.form.heading} @input=${withValue((text) => this.edit({ heading: text }))} />`)}
          ${field(t.send.message, html`<textarea rows="3" .value=${this.form.message} @input=${withValue((text) => this.edit({ message: text }))}></textarea>`)}
          ${priorityPicker(this.form.priority, (priority) => this.edit({ priority }))}
          ${
            this.form.priority === "critical"
              ? html`<p class="hint toned critical">${t.send.critical}</p>`
              : toggle(t.send.ack, this.form.ack, (on) =>
                  this.edit({ ack: on }),
                )
          }
          <section
            class="field"
            aria-label=${t.send.audience}
            aria-live="polite"
          >
            <span class="hint">${t.send.audience}</span>
            ${this.show(this.audience, ({ hearers }) => this.renderAudience(hearers))}
            ${this.app.admin ? nothing : html`<p class="hint">${t.send.audienceHint}</p>`}
          </section>
          <button class="filled" ?disabled=${!ready} aria-disabled=${this.busy}>
            ${icon(mdiSend)}${this.busy ? t.sending : label}
          </button>
        </form>
        <notify-tree-sent .app=${this.app}></notify-tree-sent>
        ${
          this.audience.value?.explanation
            ? html`<section class="card stack">
                <h2>${t.send.how}</h2>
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
      t.send.place,
      html`<select @change=${withValue((place) => this.edit({ place }))}>
        ${options([{ id: HOME, name: nameOf(places, HOME) }], this.form.place)}
        ${placeOptions(places, this.form.place)}
      </select>`,
    );
  }

  private renderPeople() {
    return html`
      <div class="row wrap" role="group" aria-label=${t.send.recipients}>
        ${this.app.people.map(({ id, name }) => chip(name, this.form.people.includes(id), () => this.edit({ people: toggled(this.form.people, id) })))}
      </div>
    `;
  }

  private renderAudience(hearers: Hearer[]) {
    const reached = hearers.filter(({ hears }) => hears !== "never");
    const missed = hearers.filter(({ hears }) => hears === "never");
    if (!hearers.length)
      return html`<p>
        ${this.addressed ? t.send.nobody : t.send.pickSomeone}
      </p>`;
    const tag = ({ name, shared, hears }: Hearer) => {
      const who = shared ? t.send.shared(name) : name;
      return html`<li class="tag">
        ${icon(shared ? mdiBullhornOutline : mdiAccount)}${hears === "later" ? t.send.later(who) : who}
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
      ${reached.some(({ shared }) => shared) ? html`<p class="hint">${t.send.sharedHint}</p>` : nothing}
      ${missed.map(({ name, takes }) => html`<p class="toned high">${takes ? t.send.missedBelow(name, t.priorities[takes]) : t.send.missed(name)}</p>`)}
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
      this.app.toast({ text: stored ? t.send.sent : t.send.notStored });
    });
  }
}
