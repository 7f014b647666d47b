import { mdiHistory, mdiMagnify } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { readPages, type HistoryFilter } from "../api";
import { awaitsAnswer, headline, type HistoryRow, type Page } from "../model";
import {
  chip,
  notice,
  options,
  placeOptions,
  searchBox,
  withValue,
} from "../parts/controls";
import { AppElement } from "../parts/element";
import { fateTag } from "../parts/lines";
import type { Fate } from "../reach";
import { say } from "../strings";
import { controls } from "../styles";

const TALLIED: Exclude<Fate, "left_out">[] = [
  "failed",
  "waiting",
  "held",
  "skipped",
  "answered",
  "picked_up",
  "confirmed",
  "sent",
  "handed_over",
  "elsewhere",
];

/** Everything that was raised, each leading to its timeline. */
@customElement("notify-tree-history")
export class HistoryView extends AppElement {
  static override styles = [
    controls,
    css`
      input.grow {
        flex: 2 1 280px;
      }
      select {
        flex: 1 1 140px;
        width: 0;
      }
      li a {
        display: block;
        color: inherit;
      }
      li .wrap {
        gap: 4px;
        margin-top: 2px;
      }
      .own {
        margin-top: 4px;
      }
      li .wrap .hint {
        margin-inline-end: auto;
      }
    `,
  ];

  @state() private filter: HistoryFilter = {};
  @state() private pages = 1;

  private readonly history = this.live(
    () =>
      readPages(this.pages, (before) =>
        this.app.api.history(this.filter, before),
      ),
    () => [this.filter, this.pages],
  );

  override render() {
    const {
      search = "",
      person = "",
      source = "",
      addressed = false,
    } = this.filter;
    const set = (key: keyof HistoryFilter) => (value: string | boolean) => {
      this.filter = { ...this.filter, [key]: value || undefined };
      this.pages = 1;
    };
    return html`
      <div class="page stack">
        <div class="row wrap">
          ${searchBox(search, set("search"))}
          <select
            aria-label=${say("history.person")}
            @change=${withValue(set("person"))}
          >
            ${options([{ id: "", name: say("history.anyone") }, ...this.app.people], person)}
          </select>
          <select
            aria-label=${say("send.place")}
            @change=${withValue(set("source"))}
          >
            ${options([{ id: "", name: say("history.anywhere") }], source)}${placeOptions(this.app.places, source)}
          </select>
          ${person ? chip(say("history.addressed"), addressed, () => set("addressed")(!addressed)) : nothing}
        </div>
        ${this.history.value?.partial ? html`<p class="hint" role="status">${say("partialSearch")}</p>` : nothing}
        ${this.show(this.history, (page) => this.renderPage(page))}
      </div>
    `;
  }

  private renderPage({ notifications, more }: Page<HistoryRow>) {
    if (!notifications.length) {
      return Object.values(this.filter).some(Boolean)
        ? notice(mdiMagnify, say("noMatch"), say("noMatchHint"))
        : notice(mdiHistory, say("history.empty"), say("history.emptyHint"));
    }
    return html`
      <ul class="card lines">
        ${notifications.map((notification) => this.renderRow(notification))}
      </ul>
      ${more ? html`<button @click=${() => this.pages++}>${say("older")}</button>` : nothing}
    `;
  }

  private renderFates({ fates }: HistoryRow) {
    const tags = TALLIED.flatMap((fate) =>
      fates[fate]
        ? fateTag(fate, say(`history.tally.${fate}`, { count: fates[fate] }))
        : [],
    );
    return tags.length
      ? tags
      : fateTag("skipped", say("history.reachedNobody"));
  }

  private renderLine({ line }: HistoryRow) {
    if (!line) return html`<p class="hint">${say("history.unrecorded")}</p>`;
    const { name, fate, ways, reasons } = line;
    return html`<p class="hint own">
      <b>${name}</b> ${fateTag(fate)}
      ${[...(ways.length ? [say("reach.ways", { ways })] : []), ...reasons].join(" · ")}
    </p>`;
  }

  private renderRow(notification: HistoryRow) {
    const { uid, priority, place, type, raised_at } = notification;
    return html`
      <li>
        <a href="${this.app.root}/history/${uid}">
          <div class="row">
            <b class="grow clip">${headline(notification)}</b>
            <time class="hint" datetime=${raised_at}
              >${this.app.clock.ago(raised_at)}</time
            >
          </div>
          <div class="row wrap">
            <span class="hint clip">
              <span class="toned ${priority === "normal" ? "plain" : priority}"
                >${say(`priorities.${priority}`)}</span
              >
              · ${[place, type].filter(Boolean).join(" · ")}
            </span>
            <span class="row wrap">
              ${notification.group ? html`<span class="tag plain">${say("group.member")}</span>` : nothing}
              ${notification.state === "expired" ? html`<span class="tag plain">${say("group.states.expired")}</span>` : nothing}
              ${awaitsAnswer(notification) ? html`<span class="tag">${say("card.unanswered")}</span>` : nothing}
              ${this.filter.person ? nothing : this.renderFates(notification)}</span
            >
          </div>
          ${this.filter.person ? this.renderLine(notification) : nothing}
        </a>
      </li>
    `;
  }
}
