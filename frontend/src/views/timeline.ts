import { css, html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Actor, Timeline } from "../model";
import "../parts/notification";
import { AppElement } from "../parts/element";
import "../parts/members";
import { inWords, roundWords } from "../parts/lines";
import { answerText, answerWay, resolvedText } from "../parts/outcomes";
import "../parts/retry";
import { say } from "../strings";
import { controls } from "../styles";

interface Moment {
  at: string;
  tone: string;
  title: string;
  details: (string | null | false)[];
}

const FACTS = ["type", "source", "thread", "id"] as const;

const byline = (actor: Actor | null) =>
  actor &&
  say(`history.by.${actor.kind}`, { name: actor.name ?? actor.id ?? "" });

/** Whom one notification reached, why not the others, and what happened when. */
@customElement("notify-tree-timeline")
export class TimelineView extends AppElement {
  static override styles = [
    controls,
    css`
      ol > li {
        position: relative;
        padding-block-end: 14px;
        padding-inline-start: 22px;
      }
      ol > li:last-child {
        padding-block-end: 0;
      }
      ol > li::before,
      ol > li:not(:last-child)::after {
        content: "";
        position: absolute;
      }
      ol > li::before {
        top: 6px;
        inset-inline-start: 0;
        width: 10px;
        height: 10px;
        border-radius: 50%;
        background: var(--tone);
      }
      ol > li::after {
        top: 20px;
        bottom: -2px;
        inset-inline-start: 4px;
        width: 2px;
        background: var(--divider-color);
      }
      .consequences {
        padding-inline-start: 18px;
        list-style: disc;
      }
      dl {
        display: grid;
        grid-template-columns: auto 1fr;
        gap: 4px 16px;
        align-items: baseline;
      }
    `,
  ];

  @property() uid = "";
  @state() private resolving = false;

  private readonly notification = this.live(
    () => this.app.api.timeline(this.uid),
    () => [this.uid],
  );

  override render() {
    return this.show(
      this.notification,
      (notification) => html`
        <div class="page stack">
          <notify-tree-notification
            .app=${this.app}
            .notification=${notification}
          ></notify-tree-notification>
          <section class="card stack" aria-label=${say("reach.title")}>
            <div class="row">
              <h2 class="grow">${say("reach.title")}</h2>
              ${this.renderRetry(notification)}
            </div>
            <notify-tree-lines
              .app=${this.app}
              .reach=${notification.reach}
            ></notify-tree-lines>
          </section>
          <section class="card stack" aria-label=${say("history.timeline")}>
            <h2>${say("history.timeline")}</h2>
            <ol>
              ${this.renderMoments(moments(notification))}
            </ol>
            ${this.renderResolve(notification)}
          </section>
          ${notification.group ? html`<notify-tree-group .app=${this.app} .uid=${notification.uid}></notify-tree-group>` : nothing}
          <dl class="card">
            ${FACTS.filter((fact) => notification[fact]).map(
              (fact) =>
                html`<dt class="hint">${say(`history.facts.${fact}`)}</dt>
                  <dd>${notification[fact]}</dd>`,
            )}
          </dl>
        </div>
      `,
    );
  }

  /** What happened within one second shares its time. */
  private renderMoments(moments: Moment[]) {
    const times = moments.map(({ at }) =>
      this.app.clock.moment(at, Date.now(), true),
    );
    return moments.map(
      ({ at, tone, title, details }, index) =>
        html`<li class=${tone}>
          ${times[index] === times[index - 1] ? nothing : html`<time class="hint" datetime=${at}>${times[index]}</time>`}
          <p><b>${title}</b></p>
          ${details.map((words) => (words ? html`<p class="hint">${words}</p>` : nothing))}
        </li>`,
    );
  }

  private renderRetry({ uid, deliveries }: Timeline) {
    const stuck = deliveries.some(
      ({ state, reason_code }) =>
        state === "failed" || reason_code === "retrying",
    );
    if (!stuck) return nothing;
    return html`<notify-tree-retry
      .app=${this.app}
      .which=${{ uid }}
    ></notify-tree-retry>`;
  }

  private async askToResolve() {
    this.resolving = true;
    await this.updateComplete;
    this.renderRoot
      .querySelector(".filled")
      ?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  /** The button that confirms is another, and ignores the second half of a double tap. */
  private renderResolve(timeline: Timeline) {
    const { uid, state, rest_of_group: rest } = timeline;
    const resolve = (wholeGroup: boolean) =>
      this.press(() => this.app.api.resolve(uid, wholeGroup));
    if (state === "resolved" || state === "replaced") return nothing;

    return html`
      <div class="row">
        <button
          class="tonal"
          aria-expanded=${this.resolving}
          @click=${() => this.askToResolve()}
        >
          ${say("history.resolve")}
        </button>
      </div>
      ${
        this.resolving
          ? html`<div
              class="stack"
              role="group"
              aria-label=${say("history.resolving.title")}
            >
              <b>${say("history.resolving.title")}</b>
              <ul class="consequences">
                ${consequences(timeline).map((each) => html`<li>${each}</li>`)}
              </ul>
              <div class="row wrap">
                <button
                  class="filled"
                  aria-disabled=${this.busy}
                  @click=${() => resolve(false)}
                >
                  ${rest ? say("history.resolving.onlyThis") : say("history.resolving.confirm")}
                </button>
                ${rest ? html`<button class="tonal" aria-disabled=${this.busy} @click=${() => resolve(true)}>${say("history.resolving.all", { count: rest.count + 1 })}</button>` : nothing}
                <button @click=${() => (this.resolving = false)}>
                  ${say("history.resolving.keep")}
                </button>
              </div>
            </div>`
          : nothing
      }
    `;
  }
}

/** A group's steps, reminders and question go on for as long as any member has them. */
function consequences({
  outstanding,
  rest_of_group: rest,
}: Timeline): string[] {
  const { unsent, steps, reminders, question, problem } = outstanding;
  return [
    !!rest && say("history.resolving.others", { count: rest.count }),
    !!rest?.steps && say("history.resolving.stepsGoOn", { count: rest.steps }),
    !!rest?.reminders && say("history.resolving.remindersGoOn"),
    unsent.length > 0 && say("history.resolving.unsent", { names: unsent }),
    steps > 0 &&
      !rest?.steps &&
      say("history.resolving.steps", { count: steps }),
    reminders && !rest?.reminders && say("history.resolving.reminders"),
    question && !rest?.question && say("history.resolving.question"),
    problem && say("history.resolving.problem"),
    rest ? say("history.resolving.final") : say("history.resolving.always"),
  ].filter((each) => each !== false);
}

function moments(notification: Timeline): Moment[] {
  const {
    occurred_at,
    raised_at,
    site,
    raised_by,
    acknowledged_via,
    came_back,
  } = notification;
  const moment = (
    at: string | null,
    tone: string,
    title: string,
    ...details: Moment["details"]
  ): Moment[] => (at ? [{ at, tone, title, details }] : []);
  return [
    ...moment(
      occurred_at === raised_at ? null : occurred_at,
      "",
      say("history.occurred"),
    ),
    ...moment(
      raised_at,
      "",
      say("history.raised", {
        place: notification.place ?? notification.source_name,
      }),
      byline(raised_by),
      site &&
        raised_by?.kind !== "site" &&
        say("history.by.site", { name: site }),
      notification.source_problem,
    ),
    ...notification.referrals.flatMap(({ at, text, via }) =>
      moment(at, "critical", text, answerWay(via)),
    ),
    ...notification.reach.rounds.flatMap((round) =>
      moment(
        round.at,
        round.names.length ? "high" : "plain",
        ...roundWords(round),
      ),
    ),
    ...notification.reach.silences_ended.flatMap(({ at, by }) =>
      moment(at, "", say("history.silenceEnded", { name: by })),
    ),
    ...moment(
      came_back?.last_at ?? null,
      "high",
      say("history.cameBack", { count: came_back?.count ?? 0 }),
    ),
    ...notification.reach.coming.flatMap((round) => {
      const [title, ...details] = roundWords(round);
      const when = say("history.coming", { when: inWords(round.at) });
      return moment(round.at, "plain", title, when, ...details);
    }),
    ...moment(
      notification.acknowledged_at,
      "good",
      answerText(notification),
      acknowledged_via && answerWay(acknowledged_via),
    ),
    ...moment(
      notification.resolved_at,
      "good",
      resolvedText(notification.all_clear),
      byline(notification.resolved_by),
    ),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
