import { mdiAlertCircle, mdiCheckCircle, mdiMinusCircleOutline } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { nameOf } from "../app";
import type { ChannelHealth, Fault, Health, Troubled } from "../health";
import { CHARTED_TYPES } from "../parts/chart";
import { icon } from "../parts/controls";
import { AppElement } from "../parts/element";
import { lastAnswer } from "../parts/rehearsal";
import "../parts/retry";
import { language } from "../language";
import { say } from "../strings";
import { controls } from "../styles";
import { stack } from "../volume";

const FIRST_LISTED = 5;
const MORE_LISTED = 100;
const FAULTS_LISTED = 3;

/** Whether messages are getting out, and how many there are. */
@customElement("notify-tree-health")
export class HealthView extends AppElement {
  static override styles = [
    controls,
    css`
      .columns {
        display: grid;
        grid-template-columns: repeat(auto-fit, minmax(min(100%, 360px), 1fr));
        gap: 12px;
        max-width: 1040px;
        margin: 0 auto;
      }
      .figure {
        display: grid;
        align-self: stretch;
        align-content: space-between;
        padding: 8px;
        text-align: center;
      }
      .figure dd {
        font-size: 24px;
        line-height: 1.3;
      }
      .channel > svg {
        color: var(--tone);
      }
      notify-tree-rehearsal {
        margin-top: 12px;
      }
    `,
  ];

  @state() private most = FIRST_LISTED;
  /** The channel or the person whose test form is open. */
  @state() private testing?: string;

  private readonly health = this.live(
    () => this.app.api.health(this.most),
    () => [this.most],
  );
  private readonly rehearsals = this.live(() => this.app.api.rehearsals());

  override render() {
    return this.show(
      this.health,
      (health) => html`
        <div class="columns">
          <div class="stack">
            ${this.renderQueue(health)}
            <section class="card stack" aria-label=${say("health.channels")}>
              <h2>${say("health.channels")}</h2>
              <ul class="lines">
                ${health.channels.map((channel) => this.renderChannel(channel))}
              </ul>
            </section>
            ${this.renderTroubled(say("health.stuckTitle"), health.stuck)}
            ${this.renderTroubled(say("health.failedTitle"), health.failed)}
          </div>
          <div class="stack">
            ${this.renderRehearsals()}
            <section class="card stack">
              <h2>${say("health.volume", { count: health.volume.length })}</h2>
              <notify-tree-chart
                .clock=${this.app.clock}
                .stacks=${stack(health.volume, CHARTED_TYPES)}
              ></notify-tree-chart>
            </section>
            ${this.renderUnread(health)}
          </div>
        </div>
      `,
    );
  }

  private renderQueue({ waiting, held, stuck, failed }: Health) {
    const figure = (label: string, value: number, classes = "") =>
      html`<div class="card grow figure">
        <dt class="hint">${label}</dt>
        <dd class=${classes}>${language.number(value)}</dd>
      </div>`;
    return html`<dl class="row">
      ${figure(say("health.waiting"), waiting)}
      ${figure(say("health.held"), held)}
      ${figure(say("health.stuck"), stuck.count, stuck.count ? "toned failed" : "")}
      ${figure(say("health.failed"), failed.count, failed.count ? "toned failed" : "")}
    </dl>`;
  }

  private renderChannel(channel: ChannelHealth) {
    const { name, type, enabled, faults, failed } = channel;
    const isFailing = faults.length + failed > 0;
    const [tone, path] = !enabled
      ? ["plain", mdiMinusCircleOutline]
      : isFailing
        ? ["failed", mdiAlertCircle]
        : ["good", mdiCheckCircle];
    const key = `channel:${name}`;
    return html`
      <li aria-label=${name}>
        <div class="row channel ${tone}">
          ${icon(path)}
          <p class="grow"><b>${name}</b> <span class="hint">${type}</span></p>
          ${isFailing ? html`<notify-tree-retry .app=${this.app} .which=${{ channel: name }}></notify-tree-retry>` : nothing}
          ${enabled ? this.renderTestButton(key, say("health.test"), say("health.testChannel", { name })) : nothing}
        </div>
        ${this.channelWords(channel).map((words) => html`<p class="hint ${isFailing ? "toned failed" : ""}">${words}</p>`)}
        ${this.testing === key ? html`<notify-tree-rehearsal .app=${this.app} .channel=${channel}></notify-tree-rehearsal>` : nothing}
      </li>
    `;
  }

  private channelWords(channel: ChannelHealth): string[] {
    const { enabled, faults, failed, last_error, last_error_at } = channel;
    if (!enabled) return [say("health.off")];
    const unlisted = faults.length - FAULTS_LISTED;
    const troubles = [
      ...faults
        .slice(0, FAULTS_LISTED)
        .map((fault) =>
          say("reach.remark", { way: this.where(fault), reason: fault.reason }),
        ),
      ...(unlisted > 0 ? [say("health.moreFaults", { count: unlisted })] : []),
      ...(failed ? [say("health.unsent", { count: failed })] : []),
    ];
    if (troubles.length) return troubles;
    return last_error && last_error_at
      ? [
          say("health.recovered", {
            time: this.app.clock.moment(last_error_at),
            cause: last_error,
          }),
        ]
      : [say("health.working")];
  }

  private where({ names, way, at }: Fault): string {
    return [...names, way, this.app.clock.moment(at)].join(" · ");
  }

  private renderTestButton(key: string, label: string, fullLabel: string) {
    const isOpen = this.testing === key;
    return html`<button
      aria-label=${fullLabel}
      aria-expanded=${isOpen}
      class=${isOpen ? "tonal" : ""}
      @click=${() => (this.testing = isOpen ? undefined : key)}
    >
      ${label}
    </button>`;
  }

  private renderTroubled(title: string, { count, items, more }: Troubled) {
    if (!count) return nothing;
    const { app } = this;
    return html`
      <section class="card stack" aria-label=${title}>
        <div class="row">
          <h2 class="grow">${title}</h2>
          ${count > 1 ? html`<notify-tree-retry .app=${app} .label=${say("health.retryAll")}></notify-tree-retry>` : nothing}
        </div>
        <ul class="lines">
          ${items.map(
            (item) =>
              html`<li class="row">
                <div class="grow">
                  <p class="clip">
                    ${item.has_timeline ? html`<a href="${app.root}/history/${item.uid}">${item.headline}</a>` : item.headline}
                  </p>
                  <p class="hint">${this.where(item)}</p>
                  <p class="hint">${item.reason}</p>
                </div>
                <notify-tree-retry
                  .app=${app}
                  .which=${{ uid: item.uid }}
                ></notify-tree-retry>
              </li>`,
          )}
        </ul>
        ${
          more
            ? html`<div class="row">
                <p class="hint grow">
                  ${say("group.showing", { count: items.length, all: count })}
                </p>
                <button @click=${() => (this.most += MORE_LISTED)}>
                  ${say("group.more")}
                </button>
              </div>`
            : nothing
        }
      </section>
    `;
  }

  private renderRehearsals() {
    const { app } = this;
    const people = this.rehearsals.value?.people ?? [];
    if (!people.length) return nothing;
    return html`
      <section class="card stack" aria-label=${say("rehearsal.section")}>
        <div>
          <h2>${say("rehearsal.section")}</h2>
          <p class="hint">${say("rehearsal.hint")}</p>
        </div>
        <ul class="lines">
          ${people.map(
            (person) =>
              html`<li aria-label=${person.name}>
                <div class="row">
                  <div class="grow">
                    <b>${person.name}</b>
                    <p class="hint">${lastAnswer(app, person)}</p>
                  </div>
                  ${this.renderTestButton(person.id, say("rehearsal.open"), say("rehearsal.openFor", { name: person.name }))}
                </div>
                ${this.testing === person.id ? html`<notify-tree-rehearsal .app=${app} .person=${person.id}></notify-tree-rehearsal>` : nothing}
              </li>`,
          )}
        </ul>
      </section>
    `;
  }

  private renderUnread({ unread }: Health) {
    const counts = Object.entries(unread);
    return html`
      <section class="card stack">
        <h2>${say("health.unread")}</h2>
        ${
          counts.length
            ? html`<dl class="lines">
                ${counts.map(
                  ([person, count]) =>
                    html`<div class="row">
                      <dt class="grow">${nameOf(this.app.people, person)}</dt>
                      <dd>${language.number(count)}</dd>
                    </div>`,
                )}
              </dl>`
            : html`<p class="hint">${say("health.noPeople")}</p>`
        }
      </section>
    `;
  }
}
