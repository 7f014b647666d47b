import {
  mdiAlarmSnooze,
  mdiCheck,
  mdiClockAlertOutline,
  mdiClose,
  mdiHandWaveOutline,
  mdiLayersTripleOutline,
  mdiOpenInNew,
  mdiTimerSand,
} from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { classMap } from "lit/directives/class-map.js";
import { isPage, safeLink } from "../links";
import {
  awaitsAnswer,
  entryKey,
  headline,
  writerOf,
  type Notification,
} from "../model";
import { language } from "../language";
import { say } from "../strings";
import { controls } from "../styles";
import { depthOf, TapGuard } from "../tap-guard";
import { icon, PRIORITY_ICONS } from "./controls";
import { AppElement } from "./element";
import "./image";
import { answerText, resolvedText } from "./outcomes";
import { snoozeCovers } from "./snoozes";

const SNOOZE_MINUTES = [15, 60, 240, 1440];

function heldText(kind: string, until: string | null): string {
  if (kind === "digest") return say("card.held.digest");
  if (!until) return say("card.held.forNow");
  return kind === "quiet_hours" || kind === "silence"
    ? say(`card.held.${kind}`, { until })
    : say("card.held.other", { until });
}

/** One notification, with the buttons that answer it. */
@customElement("notify-tree-notification")
export class NotificationCard extends AppElement {
  static override styles = [
    controls,
    css`
      article {
        position: relative;
        display: grid;
        grid-template-columns: 36px minmax(0, 1fr);
        gap: 0 12px;
      }
      article.card {
        padding: 12px;
      }
      article.asking {
        border-color: var(--tone);
        background: color-mix(
          in srgb,
          var(--tone) 6%,
          var(--card-background-color)
        );
      }
      .badge {
        display: grid;
        place-items: center;
        height: 36px;
        border-radius: 50%;
        color: var(--tone);
        background: color-mix(in srgb, var(--tone) 16%, transparent);
      }
      .top {
        align-items: baseline;
      }
      h3 {
        font-size: 15px;
        font-weight: 400;
        line-height: 1.35;
      }
      .unread h3,
      .asking h3,
      .whole h3.titled {
        font-weight: 600;
      }
      h3 a {
        color: inherit;
      }
      /* The whole card opens the entry, while its buttons stay above the link. */
      h3 a::after {
        content: "";
        position: absolute;
        inset: 0;
      }
      .dot {
        flex: none;
        width: 8px;
        height: 8px;
        border-radius: 50%;
        background: var(--primary-color);
      }
      .message {
        margin-top: 2px;
        line-height: 1.4;
        white-space: pre-wrap;
      }
      .brief {
        --image-height: 180px;
      }
      .brief :is(h3, .message) {
        display: -webkit-box;
        overflow: hidden;
        -webkit-box-orient: vertical;
        -webkit-line-clamp: 3;
      }
      .status {
        --icon: 16px;
        margin-top: 4px;
        align-items: flex-start;
        gap: 4px;
      }
      .status svg {
        margin-top: 1px;
      }
      .actions {
        grid-column: 1 / -1;
        gap: 8px 4px;
        margin-top: 10px;
        justify-content: flex-end;
      }
      .actions > * {
        position: relative;
        max-width: 100%;
        overflow-wrap: anywhere;
      }
      .actions .filled {
        margin-inline-start: 4px;
      }
      .scope {
        position: relative;
        grid-column: 1 / -1;
        margin-top: 10px;
        min-height: 40px;
      }
      .pending {
        grid-column: 1 / -1;
        text-align: end;
      }
      .pending:not(:empty) {
        margin-top: 6px;
      }
      .actions.segments {
        align-items: center;
      }
    `,
  ];

  @property({ attribute: false }) notification!: Notification;
  /** Where the card leads. With none, it shows the whole text. */
  @property() href?: string;
  @state() private choosingSnooze = false;

  private readonly guard = new TapGuard(this, () => {
    const answer = this.renderRoot.querySelector<HTMLElement>(".filled");
    return answer ? [[this.subject, depthOf(answer)]] : [];
  });

  /** What an answer is for. A group that grows more urgent must be read again. */
  private get subject(): string {
    return `${entryKey(this.notification)} ${this.notification.priority}`;
  }

  override render() {
    const { notification, href } = this;
    const { priority, title, message, image, raised_at } = notification;
    const unread = notification.read === false;
    const classes = {
      [priority]: true,
      unread,
      asking: awaitsAnswer(notification),
      brief: !!href,
      whole: !href,
    };
    return html`
      <article class="card ${classMap(classes)}">
        <span class="badge">${icon(PRIORITY_ICONS[priority])}</span>
        <div>
          <div class="row top">
            <h3 class="grow ${title ? "titled" : ""}" dir="auto">
              ${href ? html`<a href=${href}>${headline(notification)}</a>` : headline(notification)}
            </h3>
            <time class="hint" datetime=${raised_at}
              >${this.app.clock.ago(raised_at)}</time
            >
            ${unread ? html`<span class="dot" role="img" aria-label=${say("inbox.unread")}></span>` : nothing}
          </div>
          ${this.renderOrigin()}
          ${title && message ? html`<p class="message" dir="auto" .textContent=${message}></p>` : nothing}
          ${image ? html`<notify-tree-image .api=${this.app.api} .address=${image}></notify-tree-image>` : nothing}
          ${this.renderStatus()}
        </div>
        ${this.choosingSnooze ? this.renderSnoozes() : this.renderActions()}
        <p class="pending hint" role="status">
          ${this.pending.status || nothing}
        </p>
      </article>
    `;
  }

  async focusHeadline() {
    await this.updateComplete;
    this.renderRoot.querySelector("a")?.focus({ preventScroll: true });
  }

  /** The card says so itself, beside the button, for as long as it lasts. */
  protected override stalled() {
    this.renderRoot
      .querySelector(".pending")
      ?.scrollIntoView({ block: "nearest" });
  }

  private renderOrigin() {
    const { priority, member_count, place } = this.notification;
    const name = writerOf(this.notification);
    const writer = name && say("card.from", { name });
    const facts = (
      member_count
        ? [say("group.size", { count: member_count })]
        : [writer, place]
    )
      .filter(Boolean)
      .join(" · ");
    const urgent = priority === "high" || priority === "critical";
    return html`<p class="hint">
      ${urgent ? html`<b class="toned">${say(`priorities.${priority}`)}</b>${facts && " · "}` : nothing}${facts}
    </p>`;
  }

  private renderStatus() {
    const { notification, app } = this;
    const {
      state,
      acknowledged_at,
      all_clear,
      snoozed_until,
      snooze_scope,
      held,
    } = notification;
    const line = (tone: string, path: string, text: string) =>
      html`<p class="row status hint toned ${tone}">${icon(path)}${text}</p>`;
    return [
      notification.referrals.map(({ text }) =>
        line("critical", mdiHandWaveOutline, text),
      ),
      acknowledged_at
        ? line("good", mdiCheck, answerText(notification))
        : nothing,
      state === "resolved"
        ? line("good", mdiCheck, resolvedText(all_clear))
        : nothing,
      state === "replaced"
        ? line("plain", mdiClose, say("card.replaced"))
        : nothing,
      state === "expired"
        ? line("plain", mdiClockAlertOutline, say("card.expired"))
        : nothing,
      held
        ? line(
            "held",
            mdiTimerSand,
            heldText(held.kind, held.until && app.clock.moment(held.until)),
          )
        : nothing,
      // An inbox shows the group itself.
      notification.group && notification.read === undefined
        ? line("plain", mdiLayersTripleOutline, say("group.memberHint"))
        : nothing,
      snoozed_until && snooze_scope && state === "open"
        ? line(
            "plain",
            mdiAlarmSnooze,
            `${say("card.snoozedUntil", { time: app.clock.moment(snoozed_until) })} ${notification.snoozed_with_another ? say("card.snoozedWithAnother") : snoozeCovers(snooze_scope)}`,
          )
        : nothing,
    ];
  }

  private renderActions() {
    const { notification } = this;
    const asking = awaitsAnswer(notification);
    const link = safeLink(notification.url, location.origin);
    // Only an inbox entry can be snoozed, and critical would pass the snooze.
    const canSnooze =
      notification.read !== undefined &&
      notification.state === "open" &&
      notification.priority !== "critical" &&
      (asking || (!this.href && notification.thread !== null));
    const isSnoozed =
      !!notification.snoozed_until && notification.state === "open";
    const answerable = asking || notification.state === "expired";
    if (!answerable && !link && !canSnooze && !isSnoozed) return nothing;
    return html`
      <div class="row wrap actions">
        ${
          link
            ? html`<a
                class="button"
                href=${link.href}
                target=${isPage(link) ? nothing : "_blank"}
                rel="noreferrer"
              >
                ${say("card.open")}${isPage(link) ? nothing : icon(mdiOpenInNew)}
              </a>`
            : nothing
        }
        ${
          canSnooze || isSnoozed
            ? html`<button
                @click=${() => (isSnoozed ? this.wake() : this.offerSnoozes(true))}
              >
                ${isSnoozed ? say("card.endSnooze") : say("card.snooze")}
              </button>`
            : nothing
        }
        ${answerable ? this.renderAnswers() : nothing}
      </div>
    `;
  }

  private renderAnswers() {
    const { answers } = this.notification;
    const choices = answers.length
      ? answers
      : [{ id: undefined, title: say("card.acknowledge") }];
    return choices.map(
      ({ id, title }) =>
        html`<button
          class="filled"
          aria-disabled=${this.busy || !this.guard.isSettled(this.subject)}
          @click=${(click: MouseEvent) => this.answer(click, id)}
        >
          ${title}
        </button>`,
    );
  }

  private renderSnoozes() {
    const scope = this.notification.snooze_scope;
    return html`
      <p id="scope" class="scope hint">${scope && snoozeCovers(scope)}</p>
      <div
        class="segments actions"
        role="group"
        aria-label=${say("card.snoozeFor")}
        aria-describedby="scope"
      >
        ${SNOOZE_MINUTES.map(
          (minutes) =>
            html`<button class="chip" @click=${() => this.snooze(minutes)}>
              ${language.span(minutes * 60)}
            </button>`,
        )}
        <button
          class="round"
          aria-label=${say("dismiss")}
          @click=${() => this.offerSnoozes(false)}
        >
          ${icon(mdiClose)}
        </button>
      </div>
    `;
  }

  private async answer(click: MouseEvent, choice?: string) {
    if (!this.busy && !this.guard.admits(click, this.subject)) {
      this.app.toast({ text: say("moved") });
      return;
    }
    await this.press(async () => {
      const { uid, newest_uid } = this.notification;
      const verdict = await this.app.api.answer(uid, choice, newest_uid);
      TapGuard.answered();
      const outcome = verdict.acknowledged_by_name
        ? answerText(verdict)
        : (verdict.referrals.at(-1)?.text ?? say("card.resolved"));
      this.app.toast({
        text: verdict.first ? outcome : say("card.late", { outcome }),
      });
    });
  }

  private async offerSnoozes(offer: boolean) {
    this.choosingSnooze = offer;
    // The pressed button is gone, and a keyboard user would lose their place.
    await this.updateComplete;
    this.renderRoot.querySelector("button")?.focus();
  }

  private async snooze(minutes: number) {
    await this.offerSnoozes(false);
    const { uid, snooze_uid = uid } = this.notification;
    const { api } = this.app;
    await this.act(async () => {
      await api.snooze(snooze_uid, minutes);
      // The card leaves “Needs you”, perhaps for a place far down the inbox.
      this.app.toast({
        text: say("card.snoozedFor", { span: language.span(minutes * 60) }),
        undo: () => this.act(() => api.endSnooze(snooze_uid)),
      });
    });
  }

  private wake() {
    const { api } = this.app;
    const { snoozes = [] } = this.notification;
    return this.press(() =>
      Promise.all(snoozes.map((uid) => api.endSnooze(uid))),
    );
  }
}
