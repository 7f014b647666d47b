import { mdiAccount, mdiSend } from "@mdi/js";
import { css, html } from "lit";
import { customElement, state } from "lit/decorators.js";
import { nameOf } from "../app";
import { HOME, type Draft, type Priority } from "../model";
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
import { t } from "../strings";
import { controls } from "../styles";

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

  @state() private toPeople = false;
  @state() private place = HOME;
  @state() private people: string[] = [];
  @state() private priority: Priority = "normal";
  @state() private heading = "";
  @state() private message = "";
  @state() private ack = false;

  private readonly audience = this.live(
    async () => {
      const { api, admin } = this.app;
      if (!this.addressed) return { people: [], explanation: undefined };
      const [people, explanation] = await Promise.all([
        api.audience(this.envelope),
        admin ? api.explain(this.envelope) : undefined,
      ]);
      return { people, explanation };
    },
    () => [this.toPeople, this.place, this.people, this.priority],
  );

  private get addressed(): boolean {
    return !this.toPeople || this.people.length > 0;
  }

  private get envelope(): Draft {
    return {
      priority: this.priority,
      ...(this.toPeople ? { to: this.people } : { source: this.place }),
    };
  }

  override render() {
    const ready = this.addressed && this.message.trim() !== "" && !this.busy;
    return html`
      <div class="page stack">
        <form class="card stack" @submit=${submitted(() => this.send())}>
          <div class="segments">
            ${chip(t.send.toPlace, !this.toPeople, () => (this.toPeople = false))}
            ${chip(t.send.toPeople, this.toPeople, () => (this.toPeople = true))}
          </div>
          ${this.toPeople ? this.renderPeople() : this.renderPlaces()}
          ${field(t.send.title, html`<input .value=${this.heading} @input=${withValue((text) => (this.heading = text))} />`)}
          ${field(t.send.message, html`<textarea rows="3" .value=${this.message} @input=${withValue((text) => (this.message = text))}></textarea>`)}
          ${priorityPicker(this.priority, (priority) => (this.priority = priority))}
          ${
            this.priority === "critical"
              ? html`<p class="hint toned critical">${t.send.critical}</p>`
              : toggle(t.send.ack, this.ack, (on) => (this.ack = on))
          }
          <section
            class="field"
            aria-label=${t.send.audience}
            aria-live="polite"
          >
            <span class="hint">${t.send.audience}</span>
            ${this.show(this.audience, ({ people }) => this.renderAudience(people))}
          </section>
          <button class="filled" ?disabled=${!ready}>
            ${icon(mdiSend)}${t.send.send}
          </button>
        </form>
        ${
          this.audience.value?.explanation
            ? html`<section class="card stack">
                <h2>${t.send.how}</h2>
                ${forecast(this.app, this.audience.value.explanation)}
              </section>`
            : html`<p class="hint">${t.send.audienceHint}</p>`
        }
      </div>
    `;
  }

  private renderPlaces() {
    const { places } = this.app;
    return field(
      t.send.place,
      html`<select @change=${withValue((place) => (this.place = place))}>
        ${options([{ id: HOME, name: nameOf(places, HOME) }], this.place)}
        ${placeOptions(places, this.place)}
      </select>`,
    );
  }

  private renderPeople() {
    return html`
      <div class="row wrap" role="group" aria-label=${t.send.recipients}>
        ${this.app.people.map(({ id, name }) => chip(name, this.people.includes(id), () => (this.people = toggled(this.people, id))))}
      </div>
    `;
  }

  private renderAudience(people: string[]) {
    if (!people.length)
      return html`<p>
        ${this.addressed ? t.send.nobody : t.send.pickSomeone}
      </p>`;
    return html`<ul class="row wrap">
      ${people.map((person) => html`<li class="tag">${icon(mdiAccount)}${nameOf(this.app.people, person)}</li>`)}
    </ul>`;
  }

  private send() {
    return this.act(async () => {
      const { stored } = await this.app.api.send({
        ...this.envelope,
        title: this.heading.trim() || undefined,
        message: this.message,
        // Left unset, critical and escalating messages still ask for one.
        ack: this.ack || undefined,
      });
      this.heading = this.message = "";
      this.app.toast({ text: stored ? t.send.sent : t.send.notStored });
    });
  }
}
