import { mdiChevronDown } from "@mdi/js";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import type { App } from "../app";
import {
  type Fate,
  type Forecast,
  type LaterRound,
  type Line,
  type Mark,
  type Reach,
  type Remark,
} from "../reach";
import { language } from "../language";
import { say } from "../strings";
import { controls } from "../styles";
import { icon } from "./controls";

const TONES: Partial<Record<Fate, string>> = {
  answered: "good",
  confirmed: "good",
  picked_up: "good",
  elsewhere: "good",
  planned: "high",
  left_out: "plain",
};

export const fateTag = (fate: Fate, label = say(`reach.fates.${fate}`)) =>
  html`<span class="tag ${TONES[fate] ?? fate}">${label}</span>`;

/** How long it is until a step, to the minute, since the screen is not redrawn sooner. */
export function inWords(at: string): string {
  const minutes = Math.round((Date.parse(at) - Date.now()) / 60_000);
  return say("reach.in", { span: language.span(Math.max(minutes, 1) * 60) });
}

const remark = ({ way, reason }: Remark) =>
  way ? say("reach.remark", { way, reason }) : reason;

/** Did it reach them, and if not, why? One line for each, which opens to its trail. */
@customElement("notify-tree-lines")
export class Lines extends LitElement {
  static override styles = [
    controls,
    css`
      summary {
        display: block;
        padding: 0;
        color: inherit;
      }
      summary::-webkit-details-marker {
        display: none;
      }
      .row > svg {
        color: var(--secondary-text-color);
      }
      [open] > summary svg {
        rotate: 180deg;
      }
      .plain-line {
        padding-inline-end: 28px;
      }
      ol {
        display: grid;
        gap: 6px;
        margin-top: 8px;
        padding-inline-start: 10px;
        border-inline-start: 2px solid var(--divider-color);
      }
      .shared > summary {
        color: var(--link);
      }
      .shared[open] > summary {
        padding-bottom: 10px;
      }
    `,
  ];

  @property({ attribute: false }) app!: App;
  @property({ attribute: false }) reach!: Reach;
  /** Whether it is all still to happen. */
  @property({ type: Boolean }) foreseen = false;

  override render() {
    const { lines, notes } = this.reach;
    const isUnused = (line: Line) => !line.person && line.fate === "left_out";
    const unused = lines.filter(isUnused);
    return html`<div class="lines">
      ${notes.map((note) => html`<p class="hint toned high">${note}</p>`)}
      ${this.renderLines(lines.filter((line) => !isUnused(line)))}
      ${
        unused.length
          ? html`<details class="shared">
              <summary>
                ${say("reach.unusedShared", { count: unused.length })}
              </summary>
              ${this.renderLines(unused)}
            </details>`
          : nothing
      }
    </div>`;
  }

  private renderLines(lines: Line[]) {
    if (!lines.length) return nothing;
    return html`<ul class="lines">
      ${repeat(
        lines,
        ({ person, channel }) => `${person}:${channel}`,
        (line) =>
          html`<li aria-label=${line.name}>${this.renderLine(line)}</li>`,
      )}
    </ul>`;
  }

  private renderLine(line: Line) {
    const { name, ways, reasons, troubles, trail, unused } = line;
    const opens = trail.length + unused.length > 0;
    const gist = html`
      <div class="row ${opens ? "" : "plain-line"}">
        <b class="grow">${name}</b>
        ${fateTag(line.fate, this.verdict(line))}
        ${opens ? icon(mdiChevronDown) : nothing}
      </div>
      ${ways.length ? html`<p class="hint">${say("reach.ways", { ways })}</p>` : nothing}
      ${reasons.map((reason) => html`<p class="hint">${reason}</p>`)}
      ${line.fate === "planned" ? html`<p class="hint">${say("reach.ifUnanswered")}</p>` : nothing}
      ${troubles.map((each) => html`<p class="hint toned failed">${remark(each)}</p>`)}
    `;
    if (!opens) return gist;
    return html`<details>
      <summary>${gist}</summary>
      <ol class="hint">
        ${trail.map((mark) => this.renderMark(mark))}
        ${unused.map(({ way, reason }) => html`<li>${say("reach.notBy", { way: way ?? "", reason })}</li>`)}
      </ol>
    </details>`;
  }

  private verdict(line: Line): string {
    const { fate, at, after, was_held } = line;
    const time = at && this.app.clock.moment(at);
    if (fate === "planned" && at) return inWords(at);
    if (!this.foreseen)
      return time && fate !== "answered"
        ? say("reach.fateAt", { fate: say(`reach.fates.${fate}`), time })
        : say(`reach.fates.${fate}`);
    if (!time) return say(`reach.fates.${fate}`);
    if (!after) return say("reach.atOnce");
    return was_held && after >= 60
      ? say("reach.goesAt", { time })
      : say("reach.after", { span: language.span(after) });
  }

  private renderMark({ at, last_at, count, state, way, reason }: Mark) {
    const time = (iso: string) =>
      this.app.clock.moment(iso, Date.now(), !this.foreseen);
    const heading = [
      time(at),
      way,
      this.foreseen && state === "sent"
        ? say("reach.willGo")
        : say(`states.${state}`),
    ];
    return html`<li>
      <b class="toned ${state}">${heading.filter(Boolean).join(" · ")}</b>
      <p>${reason}</p>
      ${count > 1 ? html`<p>${say("reach.repeated", { count, last: time(last_at) })}</p>` : nothing}
    </li>`;
  }
}

/** What a later round was, and whom it was for. */
export function roundWords(round: LaterRound): [string, ...string[]] {
  const { kind, number, names, reasons, haste } = round;
  return [
    say(`reach.rounds.${kind}`, { count: number }),
    names.length ? say("reach.goesTo", { names }) : say("reach.goesToNobody"),
    ...reasons,
    ...(haste ? [haste] : []),
  ];
}

function remindersText(seconds: number[]): string {
  const gaps = seconds.map((gap) => language.span(gap));
  return gaps.length > 1
    ? say("reach.reminders.uneven", { gaps })
    : say("reach.reminders.even", { gap: gaps });
}

/** What would happen: the lines, and then what follows if nobody answers. */
export function forecast(app: App, foreseen: Forecast) {
  const { lines, rounds, reminders, reported_to } = foreseen;
  const steps = rounds.filter(({ kind }) => kind === "step");
  const warning = reported_to
    ? say(`reach.reportedTo.${reported_to}`)
    : !lines.some(({ at, fate }) => at !== null || fate === "held") &&
      say("reach.nobody");
  const step = (round: LaterRound) => {
    const [title, ...details] = roundWords(round);
    return html`<li>
      <div class="row">
        <b class="grow">${title}</b>
        <span class="tag ${round.names.length ? "" : "plain"}"
          >${round.after ? say("reach.after", { span: language.span(round.after) }) : say("reach.atOnce")}</span
        >
      </div>
      ${details.map((words) => html`<p class="hint">${words}</p>`)}
    </li>`;
  };
  return html`
    ${warning ? html`<p class="toned high">${warning}</p>` : nothing}
    <notify-tree-lines
      foreseen
      .app=${app}
      .reach=${foreseen}
    ></notify-tree-lines>
    ${
      steps.length + reminders.length
        ? html`<section class="stack" aria-label=${say("reach.ifUnanswered")}>
            <h3 class="hint">${say("reach.ifUnanswered")}</h3>
            <ul class="lines">
              ${steps.map(step)}
              ${reminders.length ? html`<li>${remindersText(reminders)}</li>` : nothing}
            </ul>
          </section>`
        : nothing
    }
  `;
}
