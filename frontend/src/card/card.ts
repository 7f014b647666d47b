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
import { Clock, ownZone } from "../clock";
import { Feed } from "../feed";
import type { Hass } from "../hass";
import { language, LanguageFollower } from "../language";
import { writerOf, type Board, type BoardRow, type Silence } from "../model";
import { firstTap, icon, PRIORITY_ICONS } from "../parts/controls";
import { Pending } from "../pending";
import { say, silenceCovers } from "../card-strings";
import { controls } from "../styles";
import { depthOf, TapGuard } from "../tap-guard";
import { checked, type CardConfig } from "./config";
import "./editor";
import { layout } from "./styles";

const NOTE_MS = 6000;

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
  @state() private note = "";
  private noteTimer?: ReturnType<typeof setTimeout>;
  private feed?: Feed;
  private readonly pending = new Pending(this);
  private readonly buttons = new TapGuard(this, () =>
    [...this.renderRoot.querySelectorAll<HTMLElement>(".answers")].map(
      (group) => [group.dataset.key ?? "", depthOf(group)],
    ),
  );
  // An alarm may join a row whose button stays where it is.
  private readonly alarms = new TapGuard(this, () =>
    (this.board?.rows ?? []).flatMap(({ uids }) => uids).map((uid) => [uid, 0]),
  );

  constructor() {
    super();
    this.addController(
      new LanguageFollower(this, () => this.hass?.locale.language),
    );
  }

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

  private startFeed({ connection }: Hass): Feed {
    const api = new Api(
      connection,
      () => this.hass && ownZone(this.hass.locale),
    );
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
    const clock = new Clock(
      this.hass.locale,
      this.hass.config.time_zone,
      language.tag,
    );
    const { rows = [], more = 0, place_problem } = this.board ?? {};
    const [tone, path, heading] = this.summary();
    const asking = rows.filter(({ uids }) => uids.length);
    return html`<ha-card>
      <h2 class="row ${tone}" tabindex="-1">
        ${icon(path)}<span aria-live="polite">${heading}</span>
      </h2>
      <p class="spoken" role="alert">
        ${asking.length ? say("dashboard.asking", { titles: asking.map(({ title }) => title) }) : nothing}
      </p>
      ${place_problem ? html`<p class="note hint toned high">${say("dashboard.wholeHomeInstead", { cause: place_problem })}</p>` : nothing}
      <ul class="lines">
        ${repeat(
          rows,
          ({ key }) => key,
          (row) => this.renderRow(row, clock),
        )}
      </ul>
      ${more ? html`<p class="note hint">${say("dashboard.more", { count: more })}</p>` : nothing}
      <ul class="lines" aria-label=${say("silences.title")}>
        ${this.silences.map((silence) => this.renderSilence(silence, clock))}
      </ul>
      <p class="note hint" role="status">
        ${this.pending.status || this.note || nothing}
      </p>
    </ha-card>`;
  }

  private summary(): [tone: string, icon: string, heading: string] {
    if (this.interrupted || !this.hass?.connected)
      return ["high", mdiTimerSand, say("dashboard.interrupted")];
    if (!this.board) return ["plain", mdiTimerSand, say("loading")];
    const { rows, more, place } = this.board;
    const open = rows.length + more;
    const words = open
      ? say("dashboard.open", { count: open })
      : say("dashboard.allWell");
    const heading = place
      ? say("labelled", { label: place, text: words })
      : words;
    return open
      ? ["high", mdiBellRing, heading]
      : ["good", mdiCheckCircle, heading];
  }

  private renderRow(row: BoardRow, clock: Clock) {
    const { title, message, priority, place, since, answered_by, cleared } =
      row;
    const urgent = priority === "high" || priority === "critical";
    const writer = writerOf(row);
    const facts = [
      urgent && say(`priorities.${priority}`),
      writer && say("card.from", { name: writer }),
      place,
      clock.ago(since),
    ];
    return html`<li class="row wrap ${priority ?? "high"}">
      ${icon(priority ? PRIORITY_ICONS[priority] : mdiAlert)}
      <div class="grow">
        <h3 dir="auto">${title}</h3>
        <p class="hint">${facts.filter(Boolean).join(" · ")}</p>
        <p class="message" dir="auto" .textContent=${message}></p>
        ${cleared ? html`<p class="hint">${say("dashboard.cleared")}</p>` : nothing}
        ${answered_by ? html`<p class="hint toned good">${say("card.acknowledged", { who: answered_by })}</p>` : nothing}
      </div>
      ${row.uids.length ? this.renderAnswers(row) : nothing}
    </li>`;
  }

  private renderAnswers(row: BoardRow) {
    const choices = row.answers.length
      ? row.answers
      : [{ id: undefined, title: say("card.acknowledge") }];
    return html`<div class="row wrap answers" data-key=${row.key}>
      ${choices.map(
        ({ id, title }) =>
          html`<button
            class="filled"
            aria-label=${say("labelled", { label: title, text: row.title })}
            aria-disabled=${!this.buttons.isSettled(row.key) || !this.answerable(row).length}
            @click=${firstTap((click) => this.answer(click, row, id))}
          >
            ${title}
          </button>`,
      )}
    </div>`;
  }

  private renderSilence(silence: Silence, clock: Clock) {
    const { until, include_critical } = silence;

    return html`<li class="row plain">
      ${icon(mdiBellOffOutline)}
      <div class="grow">
        <p>${silenceCovers(silence)}</p>
        <p class="hint">
          ${say("dashboard.silencedUntil", { time: clock.moment(until) })}
        </p>
        ${include_critical ? html`<p class="hint toned critical">${say("silences.criticalsHeld")}</p>` : html`<p class="hint">${say("silences.criticalsPass")}</p>`}
      </div>
    </li>`;
  }

  /** The alarms of a row that have been on the screen long enough to be read. */
  private answerable({ uids }: BoardRow): string[] {
    if (this.pending.busy) return [];
    return uids.filter((uid) => this.alarms.isSettled(uid));
  }

  private async answer(click: MouseEvent, row: BoardRow, choice?: string) {
    if (this.pending.busy || !this.hass) return;
    const { connection } = this.hass;
    const uids = this.answerable(row);
    if (!this.buttons.admits(click, row.key) || !uids.length) {
      this.tell(say("moved"));
      return;
    }
    try {
      const { first } = await this.pending.follow(connection, () =>
        new Api(connection).answerOnBoard(uids, choice),
      );
      this.tell(
        first
          ? say("dashboard.answered", { title: row.title })
          : say("dashboard.late"),
      );
    } catch (error) {
      this.tell(errorText(error));
    }
    TapGuard.answered();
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
  name: say("name"),
  get description() {
    return say("dashboard.description");
  },
  preview: true,
});
