import { mdiCheckAll, mdiInboxOutline, mdiMagnify } from "@mdi/js";
import { css, html, nothing, type PropertyValues } from "lit";
import { customElement, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { readPages } from "../api";
import {
  distinctEntries,
  entryKey,
  type Notification,
  type Page,
} from "../model";
import { NotificationCard } from "../parts/notification";
import { chip, icon, notice, searchBox } from "../parts/controls";
import { AppElement } from "../parts/element";
import { say } from "../strings";
import { controls } from "../styles";

/** What needs the user now, then everything else. */
@customElement("notify-tree-inbox")
export class InboxView extends AppElement {
  static override styles = [
    controls,
    css`
      section.stack {
        gap: 8px;
      }
      h2.hint {
        padding: 0 4px;
        font-size: 14px;
      }
      .row > .chip {
        min-height: 40px;
      }
    `,
  ];

  @state() private search = "";
  @state() private unreadOnly = false;
  @state() private pages = 1;
  @state() private urgentPages = 1;

  private readonly inbox = this.live(
    async () => {
      const { api } = this.app;
      const filter = { search: this.words, unread: this.unreadOnly };
      const [needsMe, all] = await Promise.all([
        readPages(this.urgentPages, (before) =>
          api.inbox({ needs_me: true }, before),
        ),
        readPages(this.pages, (before) => api.inbox(filter, before)),
      ]);
      // The last result stays up while the next is read, so it keeps its own filter.
      return [needsMe, all, filter.search !== "" || filter.unread] as const;
    },
    () => [this.words, this.unreadOnly, this.pages, this.urgentPages],
  );

  private get words(): string {
    return this.search.trim();
  }

  /** An answered card moves to the other list, and the focus goes with it. */
  override update(changed: PropertyValues) {
    const focused = this.shadowRoot?.activeElement;
    super.update(changed);
    if (!(focused instanceof NotificationCard) || focused.isConnected) return;
    const cards = this.renderRoot.querySelectorAll<NotificationCard>(
      "notify-tree-notification",
    );
    const key = entryKey(focused.notification);
    void [...cards]
      .find((card) => entryKey(card.notification) === key)
      ?.focusHeadline();
  }

  override render() {
    return html`<div class="page stack">
      ${this.show(this.inbox, (lists) => this.renderLists(...lists))}
    </div>`;
  }

  private renderLists(needsMe: Page, all: Page, filtered: boolean) {
    if (
      !filtered &&
      !all.notifications.length &&
      !needsMe.notifications.length
    ) {
      return notice(
        mdiInboxOutline,
        say("inbox.empty"),
        say("inbox.emptyHint"),
      );
    }
    const urgent = distinctEntries(needsMe.notifications);
    const shown = new Set(urgent.map(entryKey));
    const found = distinctEntries(all.notifications);
    const rest = found.filter(
      (entry) => (this.words && !entry.group) || !shown.has(entryKey(entry)),
    );
    const matchAbove = this.words && rest.length < found.length;
    return html`
      ${
        urgent.length
          ? html`<section class="stack" aria-label=${say("inbox.needsMe")}>
              <h2 class="hint">${say("inbox.needsMe")}</h2>
              ${this.renderCards(urgent)}
              ${needsMe.more ? html`<button @click=${() => this.urgentPages++}>${say("group.more")}</button>` : nothing}
            </section>`
          : nothing
      }
      <section class="stack" aria-label=${say("inbox.rest")}>
        ${urgent.length ? html`<h2 class="hint">${say("inbox.rest")}</h2>` : nothing}
        ${this.renderFilters()}
        ${all.partial ? html`<p class="hint" role="status">${say("partialSearch")}</p>` : nothing}
        ${matchAbove ? html`<p class="hint" role="status">${say("inbox.matchAbove")}</p>` : nothing}
        ${this.renderCards(rest)}
        ${filtered && !all.notifications.length ? this.renderNoMatch() : nothing}
        ${all.more ? html`<button @click=${() => this.pages++}>${say("older")}</button>` : nothing}
      </section>
    `;
  }

  private renderFilters() {
    const markLabel = this.words
      ? say("inbox.markResultsRead")
      : say("inbox.markAllRead");
    return html`
      <div class="row">
        ${searchBox(this.search, (text) => {
          this.search = text;
          this.pages = 1;
        })}
        ${chip(say("inbox.unread"), this.unreadOnly, () => (this.unreadOnly = !this.unreadOnly))}
        <button
          class="chip"
          aria-label=${markLabel}
          title=${markLabel}
          ?disabled=${!this.app.unread}
          @click=${() => this.markRead()}
        >
          ${icon(mdiCheckAll)}
        </button>
      </div>
    `;
  }

  private renderCards(notifications: Notification[]) {
    return repeat(
      notifications,
      entryKey,
      (notification) =>
        html`<notify-tree-notification
          .app=${this.app}
          .notification=${notification}
          .href="${this.app.root}/inbox/${notification.uid}"
        ></notify-tree-notification>`,
    );
  }

  private renderNoMatch() {
    return this.words
      ? notice(mdiMagnify, say("noMatch"), say("noMatchHint"))
      : notice(mdiCheckAll, say("inbox.allRead"));
  }

  private markRead() {
    const { api } = this.app;
    const { words } = this;
    return this.press(async () => {
      const { mark } = await api.markAllRead(words);
      this.app.toast({
        text: words
          ? say("inbox.markedResults", { words })
          : say("inbox.markedAll"),
        undo: () => this.act(() => api.unmark(mark)),
      });
    });
  }
}
