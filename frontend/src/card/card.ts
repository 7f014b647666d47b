import {
  mdiAlert,
  mdiBellOffOutline,
  mdiBellRing,
  mdiCheckCircle,
  mdiTimerSand,
} from "@mdi/js";
import { html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { Api } from "../api";
import { errorText } from "../app";
import { Clock } from "../clock";
import { Feed } from "../feed";
import type { Hass } from "../hass";
import { HOME, type Board, type BoardRow, type Silence } from "../model";
import { firstTap, icon, PRIORITY_ICONS } from "../parts/controls";
import { SETTLE_MS, Settling } from "../settling";
import { cardStrings as t } from "../card-strings";
import { controls } from "../styles";
import { checked, type CardConfig } from "./config";
import "./editor";
import { layout } from "./styles";

const NOTE_MS = 6000;
// A timer may fire a little early by the clock that `Settling` reads.
const REDRAW_MS = SETTLE_MS + 20;

// A card that shrinks after an answer pulls the cards below it under the finger.
const NEIGHBOURS_WAIT_MS = 2 * SETTLE_MS;
let lastAnswer: { card: DashboardCard; at: number } | undefined;

/** Every open incident and what else needs the viewer, on a dashboard. */
@customElement("notify-tree-card")
export class DashboardCard extends LitElement {
  static override styles = [controls, layout];

  // Home Assistant replaces `hass` on every state change, none of which is shown here.
  @property({
    attribute: false,
    hasChanged: (now: Hass, before?: Hass) =>
      now.locale !== before?.locale || now.connected !== before.connected,
  })
  hass?: Hass;

  @state() private config?: CardConfig;
  @state() private board?: Board;
  @state() private silences: Silence[] = [];
  @state() private interrupted = false;
  @state() private busy = false;
  @state() private note = "";
  private noteTimer?: ReturnType<typeof setTimeout>;
  private feed?: Feed;
  private readonly buttons = new Settling();
  private readonly alarms = new Settling();

  static getConfigElement() {
    return document.createElement("notify-tree-card-editor");
  }

  static getStubConfig() {
    return {};
  }

  setConfig(config: CardConfig) {
    this.config = checked(config);
    this.feed?.refresh();
  }

  getCardSize() {
    return 1 + 2 * (this.board?.rows.length ?? 0) + this.silences.length;
  }

  getGridOptions() {
    return { columns: 12, min_columns: 6, rows: "auto" };
  }

  override connectedCallback() {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    this.feed?.stop();
    // What was well when the view was left may not be on the way back.
    this.feed = this.board = undefined;
  }

  override willUpdate() {
    if (this.isConnected && this.hass) this.feed ??= this.startFeed(this.hass);
  }

  /** The focus of a button that goes moves to the heading, never to another alarm. */
  override update(changed: PropertyValues) {
    const focused = this.shadowRoot?.activeElement;
    super.update(changed);
    if (focused && !focused.isConnected)
      this.renderRoot.querySelector("h2")?.focus({ preventScroll: true });
  }

  override updated() {
    const groups = this.renderRoot.querySelectorAll<HTMLElement>(".answers");
    const uids = this.board?.rows.flatMap((row) => row.uids) ?? [];
    const moved = this.buttons.note(
      [...groups].map((group) => [group.dataset.key ?? "", group.offsetTop]),
    );
    const arrived = this.alarms.note(uids.map((uid) => [uid, 0]));
    if (!moved && !arrived) return;
    this.requestUpdate();
    setTimeout(() => this.requestUpdate(), REDRAW_MS);
  }

  private startFeed({ connection }: Hass): Feed {
    const api = new Api(connection);
    const feed = new Feed(api, {
      refreshed: async ({ silences }) => {
        this.board = await api.board(this.config?.at);
        this.silences = silences;
        this.interrupted = false;
      },
      interrupted: () => (this.interrupted = true),
    });
    feed.start();
    return feed;
  }

  override render() {
    if (!this.hass) return nothing;
    const clock = new Clock(this.hass.locale, this.hass.config.time_zone);
    const { rows = [], more = 0, place_problem } = this.board ?? {};
    const [tone, path, heading] = this.summary();
    const asking = rows.filter(({ uids }) => uids.length);
    return html`<ha-card>
      <h2 class="row ${tone}" tabindex="-1">
        ${icon(path)}<span aria-live="polite">${heading}</span>
      </h2>
      <p class="spoken" role="alert">
        ${asking.length ? t.dashboard.asking(asking.map(({ title }) => title)) : nothing}
      </p>
      ${place_problem ? html`<p class="note hint toned high">${t.dashboard.wholeHomeInstead(place_problem)}</p>` : nothing}
      <ul class="lines">
        ${repeat(
          rows,
          ({ key }) => key,
          (row) => this.renderRow(row, clock),
        )}
      </ul>
      ${more ? html`<p class="note hint">${t.dashboard.more(more)}</p>` : nothing}
      <ul class="lines" aria-label=${t.silences.title}>
        ${this.silences.map((silence) => this.renderSilence(silence, clock))}
      </ul>
      <p class="note hint" role="status">${this.note || nothing}</p>
    </ha-card>`;
  }

  private summary(): [tone: string, icon: string, heading: string] {
    if (this.interrupted || !this.hass?.connected)
      return ["high", mdiTimerSand, t.dashboard.interrupted];
    if (!this.board) return ["plain", mdiTimerSand, t.loading];
    const { rows, more, place } = this.board;
    const open = rows.length + more;
    const words = open ? t.dashboard.open(open) : t.dashboard.allWell;
    const heading = place ? `${place}: ${words}` : words;
    return open
      ? ["high", mdiBellRing, heading]
      : ["good", mdiCheckCircle, heading];
  }

  private renderRow(row: BoardRow, clock: Clock) {
    const { title, message, priority, place, since, answered_by, cleared } =
      row;
    const urgent = priority === "high" || priority === "critical";
    const facts = [urgent && t.priorities[priority], place, clock.ago(since)];
    return html`<li class="row wrap ${priority ?? "high"}">
      ${icon(priority ? PRIORITY_ICONS[priority] : mdiAlert)}
      <div class="grow">
        <h3 dir="auto">${title}</h3>
        <p class="hint">${facts.filter(Boolean).join(" · ")}</p>
        <p class="message" dir="auto" .textContent=${message}></p>
        ${cleared ? html`<p class="hint">${t.dashboard.cleared}</p>` : nothing}
        ${answered_by ? html`<p class="hint toned good">${t.card.acknowledged(answered_by)}</p>` : nothing}
      </div>
      ${row.uids.length ? this.renderAnswers(row) : nothing}
    </li>`;
  }

  private renderAnswers(row: BoardRow) {
    const choices = row.answers.length
      ? row.answers
      : [{ id: undefined, title: t.card.acknowledge }];
    return html`<div class="row wrap answers" data-key=${row.key}>
      ${choices.map(
        ({ id, title }) =>
          html`<button
            class="filled"
            aria-label="${title}: ${row.title}"
            aria-disabled=${!this.answerable(row).length}
            @click=${firstTap(() => this.answer(row, id))}
          >
            ${title}
          </button>`,
      )}
    </div>`;
  }

  private renderSilence(
    { at, place, type, until, include_critical }: Silence,
    clock: Clock,
  ) {
    const words = t.silences;
    return html`<li class="row plain">
      ${icon(mdiBellOffOutline)}
      <div class="grow">
        <p>${words.covers(type, at === HOME ? null : place)}</p>
        <p class="hint">${t.dashboard.silencedUntil(clock.moment(until))}</p>
        ${include_critical ? html`<p class="hint toned critical">${words.criticalsHeld}</p>` : html`<p class="hint">${words.criticalsPass}</p>`}
      </div>
    </li>`;
  }

  /** The alarms of a row that have been on the screen, under a still button, to be read. */
  private answerable({ key, uids }: BoardRow): string[] {
    if (this.busy || !this.buttons.isSettled(key)) return [];
    return uids.filter((uid) => this.alarms.isSettled(uid));
  }

  private async answer(row: BoardRow, choice?: string) {
    const uids = this.answerable(row);
    if (!uids.length || !this.hass) return;
    const at = performance.now();
    if (
      lastAnswer &&
      lastAnswer.card !== this &&
      at - lastAnswer.at < NEIGHBOURS_WAIT_MS
    )
      return;
    lastAnswer = { card: this, at };
    this.busy = true;
    try {
      const { first } = await new Api(this.hass.connection).answerOnBoard(
        uids,
        choice,
      );
      this.tell(first ? t.dashboard.answered(row.title) : t.dashboard.late);
    } catch (error) {
      this.tell(errorText(error));
    }
    this.busy = false;
    this.feed?.refresh();
  }

  private tell(note: string) {
    this.note = note;
    clearTimeout(this.noteTimer);
    this.noteTimer = setTimeout(() => (this.note = ""), NOTE_MS);
  }
}

declare global {
  interface Window {
    /** What Home Assistant's card picker offers. */
    customCards?: object[];
  }
}

(window.customCards ??= []).push({
  type: "notify-tree-card",
  name: t.name,
  description: t.dashboard.description,
  preview: true,
});
