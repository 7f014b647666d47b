import { css, html, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Actor, Delivery, Notification } from "../model";
import "../parts/notification";
import { AppElement } from "../parts/element";
import { answerText, outcome, outcomeList } from "../parts/outcomes";
import { t } from "../strings";
import { controls } from "../styles";

interface Moment {
  at: string;
  tone: string;
  content: unknown;
}

const FACTS = ["type", "source", "thread", "id"] as const;

const byline = (actor: Actor | null) =>
  actor && t.history.by[actor.kind](actor.name ?? actor.id ?? "");

/** All that happened to one notification, with a sentence for each delivery. */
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
      dl {
        display: grid;
        grid-template-columns: auto 1fr;
        gap: 4px 16px;
        align-items: baseline;
      }
    `,
  ];

  @property() uid = "";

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
          <section class="card stack" aria-label=${t.history.timeline}>
            <div class="row">
              <h2 class="grow">${t.history.timeline}</h2>
              ${this.renderActions(notification)}
            </div>
            <ol>
              ${this.renderMoments(this.moments(notification))}
            </ol>
            ${this.renderLeftOut(notification)}
          </section>
          <dl class="card">
            ${FACTS.filter((fact) => notification[fact]).map(
              (fact) =>
                html`<dt class="hint">${t.history.facts[fact]}</dt>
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
      ({ at, tone, content }, index) =>
        html`<li class=${tone}>
          ${times[index] === times[index - 1] ? nothing : html`<time class="hint" datetime=${at}>${times[index]}</time>`}
          <div>${content}</div>
        </li>`,
    );
  }

  /** A trail of one mark says no more than its delivery does. */
  private renderTrail({ trail }: Delivery) {
    if (trail.length < 2) return nothing;
    return html`<ul class="hint">
      ${trail.map(
        ({ at, state, reason, count }) =>
          html`<li>
            <time datetime=${at}
              >${this.app.clock.moment(at, Date.now(), true)}</time
            >
            · ${state === "held" ? reason : `${t.states[state]}: ${reason}`}
            ${count > 1 ? t.history.times(count) : nothing}
          </li>`,
      )}
    </ul>`;
  }

  private renderLeftOut({ left_out }: Notification) {
    if (!left_out.length) return nothing;
    const rows = left_out.map((row) => ({ ...row, state: "skipped" as const }));
    return html`<details>
      <summary>${t.tree.leftOut(rows.length)}</summary>
      ${outcomeList(this.app, rows)}
    </details>`;
  }

  private renderActions({ uid, state, deliveries }: Notification) {
    const { api } = this.app;
    const retry = async () =>
      this.app.toast({
        text: t.health.retried((await api.retry({ uid })).retried),
      });
    const stuck = deliveries.some(
      ({ state, attempts }) =>
        state === "failed" || (state === "waiting" && attempts > 0),
    );
    const button = (label: string, action: () => Promise<unknown>) =>
      html`<button
        class="tonal"
        aria-disabled=${this.busy}
        @click=${() => this.press(action)}
      >
        ${label}
      </button>`;
    return [
      stuck ? button(t.health.retry, retry) : nothing,
      ["open", "acknowledged", "expired"].includes(state)
        ? button(t.history.resolve, () => api.resolve(uid))
        : nothing,
    ];
  }

  private moments(notification: Notification): Moment[] {
    const {
      occurred_at,
      raised_at,
      acknowledged_at,
      acknowledged_via,
      resolved_at,
      site,
      raised_by,
      resolved_by,
    } = notification;
    const fact = (
      at: string | null,
      tone: string,
      title: string,
      hint?: string | null,
    ): Moment[] =>
      at
        ? [
            {
              at,
              tone,
              content: html`<b>${title}</b>
                <p class="hint">${hint}</p>`,
            },
          ]
        : [];
    const deliveries = notification.deliveries.map((delivery) => ({
      at: delivery.updated_at,
      tone: delivery.state,
      content: html`${outcome(this.app, delivery)}
      ${delivery.attempts > 1 ? html`<p class="hint">${t.history.attempts(delivery.attempts)}</p>` : nothing}
      ${this.renderTrail(delivery)}`,
    }));
    return [
      ...fact(
        occurred_at === raised_at ? null : occurred_at,
        "",
        t.history.occurred,
      ),
      ...fact(
        raised_at,
        "",
        t.history.raised(notification.place ?? notification.source),
        [
          byline(raised_by),
          site && raised_by?.kind !== "site" && t.history.by.site(site),
          notification.source_problem,
        ]
          .filter(Boolean)
          .join(". "),
      ),
      ...fact(
        acknowledged_at,
        "good",
        answerText(notification),
        acknowledged_via && t.history.via(acknowledged_via),
      ),
      ...fact(
        resolved_at,
        "good",
        t.card.resolved(notification.all_clear),
        byline(resolved_by),
      ),
      ...deliveries,
    ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  }
}
