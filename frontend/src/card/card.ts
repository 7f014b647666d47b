import {
  mdiAlertOctagon,
  mdiBeach,
  mdiBellOffOutline,
  mdiBellRing,
  mdiCheckCircle,
  mdiEyeOffOutline,
  mdiShieldAlert,
  mdiTimerSand,
} from "@mdi/js";
import { html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { Api } from "../api";
import { errorText } from "../app";
import { Clock, screenOf } from "../clock";
import { ignoreDoubleTaps } from "../double-tap";
import { Feed } from "../feed";
import type { Hass } from "../hass";
import { language, LanguageFollower } from "../language";
import {
  writerOf,
  type Board,
  type BoardRow,
  type Holiday,
  type Silence,
} from "../model";
import { icon, PRIORITY_ICONS } from "../parts/controls";
import { Pending } from "../pending";
import { holidayText, say, silenceCovers } from "../card-strings";
import { controls } from "../styles";
import { depthOf, TapGuard } from "../tap-guard";
import { checked, type CardConfig } from "./config";
import "./editor";
import { layout } from "./styles";

const NOTE_MS = 6000;
const MEMBERS_IN_VIEW = 3;
const INBOX = "/notify-tree/inbox";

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
  @state() private holiday: Holiday | null = null;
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
    ignoreDoubleTaps(this);
    this.addController(
      new LanguageFollower(
        this,
        () => this.hass?.locale.language,
        () => this.feed?.refresh(),
      ),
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
      () => this.hass && screenOf(this.hass.locale),
    );
    const feed = new Feed(api, {
      refreshed: async ({ silences, holiday }) => {
        this.board = await api.board(this.config?.at);
        this.silences = silences;
        this.holiday = holiday;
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
    const { rows = [], alarms = 0, more = 0, place_problem } = this.board ?? {};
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
      ${alarms ? html`<p class="note toned critical" role="alert">${say("dashboard.alarms", { count: alarms })}</p>` : nothing}
      <ul class="lines">
        ${repeat(
          rows,
          ({ key }) => key,
          (row) => this.renderRow(row, clock),
        )}
      </ul>
      ${this.board?.broken ? html`<p class="note hint">${say("dashboard.brokenHint")}</p>` : nothing}
      ${more ? html`<p class="note hint">${say("dashboard.more", { count: more })}</p>` : nothing}
      <ul class="lines" aria-label=${say("silences.title")}>
        ${this.silences.map((silence) => this.renderSilence(silence, clock))}
      </ul>
      ${this.holiday ? html`<p class="note row holiday plain">${icon(mdiBeach)}${holidayText(this.holiday, clock)}</p>` : nothing}
      <p class="note hint" role="status">
        ${this.pending.status || this.note || nothing}
      </p>
    </ha-card>`;
  }

  private summary(): [tone: string, icon: string, heading: string] {
    if (this.interrupted || !this.hass?.connected)
      return ["high", mdiTimerSand, say("dashboard.interrupted")];
    if (!this.board) return ["plain", mdiTimerSand, say("loading")];
    const { rows, alarms, more, place, watching, broken } = this.board;
    const here = (text: string) =>
      place ? say("labelled", { label: place, text }) : text;
    const count = rows.length + alarms + more;
    if (alarms && !rows.length)
      return [
        "critical",
        mdiAlertOctagon,
        say("dashboard.alarm", { count: alarms }),
      ];
    if (count) {
      const isAlarm = alarms || rows.some((row) => row.priority === "critical");
      const heading = here(say("dashboard.open", { count }));
      return [isAlarm ? "critical" : "high", mdiBellRing, heading];
    }
    if (broken === null)
      return ["plain", mdiTimerSand, say("dashboard.unchecked")];
    if (broken)
      return [
        "failed",
        mdiShieldAlert,
        say("dashboard.broken", { count: broken }),
      ];
    if (this.board.failing)
      return [
        "high",
        mdiShieldAlert,
        say("dashboard.failing", { count: this.board.failing }),
      ];
    return watching
      ? ["good", mdiCheckCircle, here(say("dashboard.allWell"))]
      : ["plain", mdiEyeOffOutline, say("dashboard.unwatched")];
  }

  private renderRow(row: BoardRow, clock: Clock) {
    const { title, message, priority, place, since, answered_by, cleared } =
      row;
    const urgent = priority === "high" || priority === "critical";
    const writer = writerOf(row);
    const facts = [
      urgent && say(`priorities.${priority}`),
      writer && say("card.from", { name: writer }),
      row.count > 1 && say("group.size", { count: row.count }),
      place,
      clock.ago(since),
    ];
    return html`<li class="row wrap ${priority}">
      ${icon(PRIORITY_ICONS[priority])}
      <div class="grow">
        <h3 dir="auto">
          ${row.entry ? html`<a href="${INBOX}/${row.entry}">${title}</a>` : title}
        </h3>
        <p class="hint">${facts.filter(Boolean).join(" · ")}</p>
        ${row.members.length ? this.renderMembers(row) : html`<p class="message" dir="auto" .textContent=${message}></p>`}
        ${row.referrals.map(({ text }) => html`<p class="toned critical">${text}</p>`)}
        ${cleared ? html`<p class="hint">${say("dashboard.cleared")}</p>` : nothing}
        ${answered_by ? html`<p class="hint toned good">${say("card.acknowledged", { who: answered_by })}</p>` : nothing}
      </div>
      ${row.uids.length ? this.renderAnswers(row) : nothing}
    </li>`;
  }

  private renderMembers({ members, count }: BoardRow) {
    const lines = members.map(
      ({ text, cleared }) =>
        html`<p class=${cleared ? "hint" : ""} dir="auto">
          ${cleared ? say("dashboard.memberCleared", { text }) : text}
        </p>`,
    );
    if (count <= MEMBERS_IN_VIEW) return lines;
    const unlisted = count - members.length;
    return html`${lines.slice(0, MEMBERS_IN_VIEW)}
      <details>
        <summary>
          ${say("dashboard.members", { count: count - MEMBERS_IN_VIEW })}
        </summary>
        <div class="members" tabindex="0">
          ${lines.slice(MEMBERS_IN_VIEW)}
          ${unlisted ? html`<p class="hint">${say("dashboard.members", { count: unlisted })}</p>` : nothing}
        </div>
      </details>`;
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
            @click=${(click: MouseEvent) => this.answer(click, row, id)}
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
