import { mdiChevronDown, mdiHistory, mdiMagnify } from "@mdi/js";
import { css, html, nothing } from "lit";
import { customElement, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { readPages, type HistoryFilter } from "../api";
import {
  awaitsAnswer,
  distinctEntries,
  entryKey,
  headline,
  type HistoryRow,
  type Named,
  type Page,
} from "../model";
import {
  chip,
  icon,
  notice,
  options,
  placeOptions,
  searchBox,
  toggled,
  withValue,
} from "../parts/controls";
import { AppElement } from "../parts/element";
import { fateTag } from "../parts/lines";
import "../parts/members";
import type { Fate } from "../reach";
import { say } from "../strings";
import { controls } from "../styles";

const TALLIED: Exclude<Fate, "left_out" | "planned">[] = [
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

const FILTER_KEY = "notify-tree-history-filter";

// A browser may refuse its storage, and the filter then lasts only as long as the page.
function storedFilter(): HistoryFilter {
  try {
    return JSON.parse(
      sessionStorage.getItem(FILTER_KEY) ?? "{}",
    ) as HistoryFilter;
  } catch {
    return {};
  }
}

function store(filter: HistoryFilter): void {
  try {
    sessionStorage.setItem(FILTER_KEY, JSON.stringify(filter));
  } catch {
    // See above.
  }
}

/** Everything that was raised, each leading to its timeline. */
@customElement("notify-tree-history")
export class HistoryView extends AppElement {
  static override styles = [
    controls,
    css`
      input.grow {
        flex: 1 1 100%;
      }
      select {
        flex: 1 1 100px;
        width: 0;
      }
      li a,
      summary {
        display: block;
        padding: 0;
        color: inherit;
      }
      summary::-webkit-details-marker {
        display: none;
      }
      [open] > summary svg {
        rotate: 180deg;
      }
      notify-tree-group {
        margin-top: 10px;
        padding-inline-start: 10px;
        border-inline-start: 2px solid var(--divider-color);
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

  @state() private filter = storedFilter();
  /** The groups that show their members. */
  @state() private opened: string[] = [];
  @state() private pages = 1;

  private readonly history = this.live(
    () =>
      readPages(this.pages, (before) =>
        this.app.api.history(this.filter, before),
      ),
    () => [this.filter, this.pages],
  );

  private readonly types = this.live(() => this.app.api.allTypes());

  /** A person or a place may have gone since the filter was set. */
  override willUpdate() {
    const { person, source } = this.filter;
    const lacks = (known: Named[], id?: string) =>
      id && !known.some((each) => each.id === id);
    if (lacks(this.app.people, person))
      this.filter = { ...this.filter, person: undefined };
    if (lacks(this.app.places, source))
      this.filter = { ...this.filter, source: undefined };
  }

  override render() {
    const {
      search = "",
      of_type = "",
      person = "",
      source = "",
      addressed = false,
    } = this.filter;
    const set = (key: keyof HistoryFilter) => (value: string | boolean) => {
      this.filter = { ...this.filter, [key]: value || undefined };
      this.pages = 1;
      store(this.filter);
    };
    const known = (this.types.value ?? []).map(({ type }) => type);
    const types = [...new Set([of_type, ...known])].filter(Boolean).sort();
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
          <select
            aria-label=${say("history.facts.type")}
            @change=${withValue(set("of_type"))}
          >
            ${options([{ id: "", name: say("history.anyType") }, ...types.map((id) => ({ id, name: id }))], of_type)}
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
        ${repeat(distinctEntries(notifications), entryKey, (row) => this.renderRow(row))}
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

  private renderRow(row: HistoryRow) {
    const { app } = this;
    if (!row.member_count)
      return html`<li>
        <a href="${app.root}/history/${row.uid}">${this.renderGist(row)}</a>
      </li>`;
    const key = entryKey(row);
    const isOpen = this.opened.includes(key);
    const follow = ({ target }: Event) => {
      if ((target as HTMLDetailsElement).open !== isOpen)
        this.opened = toggled(this.opened, key);
    };
    return html`<li>
      <details ?open=${isOpen} @toggle=${follow}>
        <summary>${this.renderGist(row)}</summary>
        ${isOpen ? html`<notify-tree-group bare .app=${app} .uid=${row.uid}></notify-tree-group>` : nothing}
      </details>
    </li>`;
  }

  private renderGist(notification: HistoryRow) {
    const { priority, place, type, raised_at, member_count } = notification;
    return html`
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
          ${member_count ? html`<span class="tag plain">${say("group.size", { count: member_count })}${icon(mdiChevronDown)}</span>` : nothing}
          ${notification.state === "expired" ? html`<span class="tag plain">${say("group.states.expired")}</span>` : nothing}
          ${awaitsAnswer(notification) ? html`<span class="tag">${say("card.unanswered")}</span>` : nothing}
          ${this.filter.person ? nothing : this.renderFates(notification)}</span
        >
      </div>
      ${this.filter.person ? this.renderLine(notification) : nothing}
    `;
  }
}
