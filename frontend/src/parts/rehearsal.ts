import { html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { ChannelHealth, Rehearser } from "../health";
import type { Priority } from "../model";
import { say } from "../strings";
import {
  field,
  options,
  priorityPicker,
  submitted,
  toggle,
  withValue,
} from "./controls";
import { AppElement } from "./element";
import "./lines";
import { answerWay } from "./outcomes";
import type { App } from "../app";

/** When someone last answered a test, and by which way. */
export const lastAnswer = (app: App, { answered }: Rehearser) =>
  answered
    ? say(`rehearsal.answered.${answered.priority}`, {
        time: app.clock.moment(answered.at),
        way: answerWay(answered.way),
      })
    : say("rehearsal.never");

/** Sends a test to one person or by one channel, and shows how it fares. */
@customElement("notify-tree-rehearsal")
export class Rehearsal extends AppElement {
  /** Either is given, and the other is chosen here. */
  @property({ attribute: false }) person?: string;
  @property({ attribute: false }) channel?: ChannelHealth;

  @state() private chosen?: string;
  @state() private priority: Priority = "critical";
  @state() private ack = true;
  @state() private uid?: string;

  private readonly people = this.live(
    async () => (await this.app.api.rehearsals()).people,
  );
  private readonly result = this.live(
    async () => (this.uid ? this.app.api.rehearsal(this.uid) : null),
    () => [this.uid],
  );

  /** A person rehearses an alarm. A channel's test is as quiet as the channel allows. */
  override connectedCallback() {
    super.connectedCallback();
    if (!this.channel) return;
    const least = this.channel.min_priority;
    this.priority = least === "low" ? "normal" : least;
    this.ack = false;
  }

  override render() {
    return this.show(this.people, (people) => this.renderForm(people));
  }

  private renderForm(people: Rehearser[]) {
    const { app, channel } = this;
    const own = people.find(({ id }) => id === this.person);
    const choices = channel
      ? people.filter(({ channels }) => channels.includes(channel.name))
      : (own?.channels ?? []).map((name) => ({ id: name, name }));
    const wanted = this.chosen ?? (channel && app.person);
    const chosen = choices.find(({ id }) => id === wanted)?.id;
    const whom = channel
      ? { channel: channel.name, person: chosen }
      : { person: this.person, channel: chosen };
    const [label, none] = channel
      ? [say("history.person"), say("rehearsal.choose")]
      : [say("rehearsal.channel"), say("rehearsal.everyChannel")];
    const send = () =>
      this.press(async () => {
        const { priority, ack } = this;
        this.uid = (await app.api.rehearse({ ...whom, priority, ack })).uid;
      });
    if (!channel?.shared && !choices.length)
      return html`<p class="hint">
        ${channel ? say("rehearsal.nobody") : say("rehearsal.noWay")}
      </p>`;
    return html`<form
      class="stack"
      aria-label=${say("rehearsal.form")}
      @submit=${submitted(send)}
    >
      ${
        channel?.shared
          ? html`<p class="hint">${say("rehearsal.shared")}</p>`
          : field(
              label,
              html`<select @change=${withValue((id) => (this.chosen = id))}>
                ${options([{ id: "", name: none }, ...choices], chosen ?? "")}
              </select>`,
            )
      }
      ${priorityPicker(this.priority, (priority) => (this.priority = priority))}
      ${this.priority === "critical" ? html`<p class="hint toned critical">${say("send.critical")}</p>` : nothing}
      ${toggle(say("rehearsal.ack"), this.ack, (on) => (this.ack = on))}
      <div class="row">
        <button
          class="filled"
          aria-disabled=${this.busy}
          ?disabled=${!whom.person && !channel?.shared}
        >
          ${say("rehearsal.send")}
        </button>
      </div>
      <div aria-live="polite">
        ${this.uid ? this.show(this.result, (reach) => reach && html`<notify-tree-lines .app=${app} .reach=${reach}></notify-tree-lines>`) : nothing}
      </div>
    </form>`;
  }
}

/** The user's own rehearsal, for their settings. */
@customElement("notify-tree-own-rehearsal")
export class OwnRehearsal extends AppElement {
  private readonly own = this.live(async () =>
    (await this.app.api.rehearsals()).people.find(
      ({ id }) => id === this.app.person,
    ),
  );

  override render() {
    const { app } = this;
    const own = this.own.value;
    return html`<section
      class="card stack"
      aria-label=${say("rehearsal.title")}
    >
      <div>
        <h2>${say("rehearsal.title")}</h2>
        <p class="hint">${say("rehearsal.hint")}</p>
      </div>
      ${own ? html`<p>${lastAnswer(app, own)}</p>` : nothing}
      <notify-tree-rehearsal
        .app=${app}
        .person=${app.person ?? undefined}
      ></notify-tree-rehearsal>
    </section>`;
  }
}
