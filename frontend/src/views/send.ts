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
import { outcomeText } from "../parts/outcomes";
import "../parts/sent";
import { language } from "../language";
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
// A rule may read the words, so they are previewed too, once the typing pauses.
const TYPING_MS = 300;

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
  /** The form as it was at the last pause. */
  @state() private previewed = unsent;
  private typingTimer?: ReturnType<typeof setTimeout>;

  private readonly audience = this.live(
    async () => {
      const { api, admin } = this.app;
      if (!this.addressed) return { hearers: [], explanation: undefined };
      const draft = this.draftOf(this.previewed);
      const [hearers, explanation] = await Promise.all([
        api.audience(draft),
        admin ? api.explain(draft) : undefined,
      ]);
      return { hearers, explanation };
    },
    () => [this.addressed, JSON.stringify(this.draftOf(this.previewed))],
  );

  private get isPlaceGone(): boolean {
    const { toPeople, place } = this.form;
    return !toPeople && !this.app.places.some(({ id }) => id === place);
  }

  private get addressed(): boolean {
    const { to } = this.draftOf(this.form);
    return to ? to.length > 0 : !this.isPlaceGone;
  }

  private draftOf(form: Form): Draft {
    // Whoever has been removed since has no button left to be unchosen by.
    const to = form.people.filter((chosen) =>
      this.app.people.some(({ id }) => id === chosen),
    );
    return {
      ...(form.toPeople ? { to } : { source: form.place }),
      priority: form.priority,
      title: form.heading.trim() || undefined,
      message: form.message || undefined,
      // Left unset, critical and escalating messages still ask for one.
      ack: form.ack || undefined,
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
          ${field(say("send.title"), html`<input .value=${this.form.heading} @input=${withValue((text) => this.edit({ heading: text }, true))} />`)}
          ${field(say("send.message"), html`<textarea rows="3" .value=${this.form.message} @input=${withValue((text) => this.edit({ message: text }, true))}></textarea>`)}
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
        ${this.isPlaceGone ? options([{ id: this.form.place, name: say("settings.choose") }], this.form.place) : nothing}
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
    if (this.isPlaceGone)
      return html`<p class="toned high" role="alert">
        ${say("send.placeGone")}
      </p>`;
    if (!hearers.length)
      return html`<p>
        ${this.addressed ? say("send.nobody") : say("send.pickSomeone")}
      </p>`;
    const tag = ({ name, shared, hears, after = 0 }: Hearer) => {
      const who = shared ? say("send.shared", { channel: name }) : name;
      const when = {
        now: who,
        never: who,
        later: say("send.later", { name: who }),
        unanswered: say("send.ifUnanswered", {
          name: who,
          span: language.span(after),
        }),
      };
      return html`<li class="tag ${hears === "unanswered" ? "plain" : ""}">
        ${icon(shared ? mdiBullhornOutline : mdiAccount)}${when[hears]}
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

  private edit(changes: Partial<Form>, isTyping = false) {
    this.form = unsent = { ...this.form, ...changes };
    clearTimeout(this.typingTimer);
    const preview = () => (this.previewed = this.form);
    if (isTyping) this.typingTimer = setTimeout(preview, TYPING_MS);
    else preview();
  }

  private send() {
    return this.press(async () => {
      const outcome = await this.app.api.send(this.draftOf(this.form));
      this.edit(BLANK);
      this.app.toast({
        text: outcome.stored ? outcomeText(outcome) : say("send.notStored"),
      });
    });
  }
}
