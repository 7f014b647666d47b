import {
  mdiAccountQuestionOutline,
  mdiAlarmLightOutline,
  mdiArrowLeft,
  mdiClose,
  mdiCogOutline,
  mdiDotsHorizontal,
  mdiFileTreeOutline,
  mdiHistory,
  mdiInboxOutline,
  mdiMenu,
  mdiSendOutline,
  mdiShieldCheckOutline,
} from "@mdi/js";
import { html, LitElement, nothing, type PropertyValues } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { cache } from "lit/directives/cache.js";
import { keyed } from "lit/directives/keyed.js";
import { Api } from "./api";
import type { App, Toast } from "./app";
import { Bookmarks } from "./bookmarks";
import { Clock, screenOf } from "./clock";
import { ignoreDoubleTaps } from "./double-tap";
import { Feed } from "./feed";
import { toggleSidebar, type Hass, type Route } from "./hass";
import { language, LanguageFollower } from "./language";
import { headline } from "./model";
import { frame } from "./panel-styles";
import { icon, notice } from "./parts/controls";
import { say } from "./strings";
import { controls } from "./styles";
import "./views/alerts";
import "./views/entry";
import "./views/history";
import "./views/household";
import "./views/inbox";
import "./views/safety";
import "./views/send";
import "./views/settings";
import "./views/timeline";
import "./views/tree";

const TOAST_MS = 6000;
const UNDO_MS = 15_000;
const TAB_ICONS = {
  inbox: mdiInboxOutline,
  alerts: mdiAlarmLightOutline,
  send: mdiSendOutline,
  history: mdiHistory,
  tree: mdiFileTreeOutline,
  safety: mdiShieldCheckOutline,
  settings: mdiCogOutline,
  more: mdiDotsHorizontal,
};
type Tab = keyof typeof TAB_ICONS;
const EVERYONES_TABS: Tab[] = ["inbox", "send", "settings"];
// A phone has room for five tabs, so an admin's last three go under "More".
const ADMINS_MAIN_TABS: Tab[] = ["inbox", "alerts", "send", "history"];
const ADMINS_OTHER_TABS: Tab[] = ["safety", "tree", "settings"];

const noPersonNotice = (app: App) =>
  notice(
    mdiAccountQuestionOutline,
    say("noPerson"),
    say("noPersonHint"),
    app.admin
      ? html`<a class="button tonal" href="/config/person"
          >${say("openPeople")}</a
        >`
      : nothing,
  );

/** The frame around the views: header, tabs, toasts and the live feed. */
@customElement("notify-tree-panel")
export class NotifyTreePanel extends LitElement {
  static override styles = [controls, frame];

  // Home Assistant replaces `hass` on every state change, none of which is shown here.
  @property({
    attribute: false,
    hasChanged: (now: Hass, before?: Hass) =>
      now.locale !== before?.locale ||
      now.dockedSidebar !== before.dockedSidebar,
  })
  hass!: Hass;
  @property({ attribute: false }) route!: Route;
  @property({ attribute: false }) panel!: { config: { card_url: string } };
  @property({ type: Boolean, reflect: true }) narrow = false;

  @state() private app?: App;
  @state() private interrupted = false;
  @state() private toast?: Toast;
  private toastTimer?: ReturnType<typeof setTimeout>;
  private feed?: Feed;
  private readonly bookmarks = new Bookmarks();

  constructor() {
    super();
    ignoreDoubleTaps(this);
    this.addController(
      new LanguageFollower(
        this,
        () => this.hass.locale.language,
        () => this.reword(),
      ),
    );
  }

  override connectedCallback() {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback() {
    super.disconnectedCallback();
    this.feed?.stop();
    this.feed = undefined;
  }

  override willUpdate(changed: PropertyValues<this>) {
    if (this.isConnected) this.feed ??= this.startFeed();
    const before = changed.get("route");
    const left = before && this.locate(before);
    if (left && !left.opened) this.bookmarks.leave(left.tab);
  }

  override firstUpdated() {
    // A page that was opened before the set-up has no card in its picker yet.
    void import(this.panel.config.card_url);
  }

  override updated(changed: PropertyValues<this>) {
    const before = changed.get("route");
    if (!before || before.path === this.route.path) return;
    const { tab, opened } = this.locate(this.route);
    const from = this.locate(before);
    if (!opened && from.opened) this.bookmarks.resume(tab);
    else this.scrollIntoView();
    // The link that led here has gone, unless it was a tab.
    if (!this.shadowRoot?.activeElement)
      this.renderRoot.querySelector("main")?.focus({ preventScroll: true });
  }

  private startFeed(): Feed {
    const api = new Api(this.hass.connection, () => screenOf(this.hass.locale));
    const feed = new Feed(api, {
      refreshed: (overview) => {
        this.interrupted = false;
        this.app = {
          ...overview,
          api,
          clock: this.makeClock(),
          root: this.route.prefix,
          toast: (toast) => this.showToast(toast),
          refresh: feed.refresh,
        };
      },
      arrived: (notification) =>
        this.showToast({
          text: headline(notification),
          href: `${this.route.prefix}/inbox/${notification.uid}`,
        }),
      interrupted: () => (this.interrupted = true),
    });
    feed.start();
    return feed;
  }

  private makeClock(): Clock {
    const { locale, config } = this.hass;
    return new Clock(locale, config.time_zone, language.tag);
  }

  /** A new `app` has every view draw itself and read the server's words again. */
  private reword() {
    this.app &&= { ...this.app, clock: this.makeClock() };
    this.feed?.refresh();
  }

  private showToast(toast?: Toast) {
    this.toast = toast;
    clearTimeout(this.toastTimer);
    if (toast)
      this.toastTimer = setTimeout(
        () => this.showToast(),
        toast.undo ? UNDO_MS : TOAST_MS,
      );
  }

  /** The tab of a route, and the uid that is opened there. */
  private locate({ path }: Route): { tab: Tab; opened?: string } {
    const pages = this.app?.admin ? Object.keys(TAB_ICONS) : EVERYONES_TABS;
    const [, wanted = "", uid] = path.split("/");
    const tab = pages.some((page) => page === wanted)
      ? (wanted as Tab)
      : "inbox";
    return { tab, opened: tab === wanted ? uid : undefined };
  }

  override render() {
    const { tab, opened } = this.locate(this.route);
    const nav = this.app ? this.renderTabs(this.app, tab) : nothing;
    return html`
      <div class="frame">
        <header class="row">
          <div class="row title">
            ${this.renderCorner(tab, opened)}
            <h1 class="clip">
              ${this.narrow ? say(`tabs.${tab}`) : say("name")}
            </h1>
          </div>
          ${this.narrow ? nothing : nav}
        </header>
        ${this.interrupted ? html`<p class="banner" role="status">${say("interrupted")}</p>` : nothing}
        <main tabindex="-1">
          ${this.app && (tab === "inbox" || tab === "alerts") && !opened ? html`<notify-tree-household .app=${this.app}></notify-tree-household>` : nothing}
          ${this.app ? this.renderPage(this.app, tab, opened) : html`<p class="notice hint">${say("loading")}</p>`}
        </main>
        <footer>
          <div class="toasts" role="status">${this.renderToast()}</div>
          ${this.narrow ? nav : nothing}
        </footer>
      </div>
    `;
  }

  /** A tab that is left keeps its filters and its rows; an opened entry does not. */
  private renderPage(app: App, tab: Tab, opened?: string) {
    const view = this.renderView(app, tab, opened);
    return html`${cache(opened ? nothing : view)}${opened ? keyed(opened, view) : nothing}`;
  }

  private renderCorner(tab: Tab, opened?: string) {
    if (opened)
      return html`<a
        class="button round"
        href="${this.route.prefix}/${tab}"
        aria-label=${say("back")}
        >${icon(mdiArrowLeft)}</a
      >`;
    if (!this.narrow && this.hass.dockedSidebar !== "always_hidden")
      return nothing;
    return html`<button
      class="round"
      aria-label=${say("menu")}
      @click=${() => toggleSidebar(this)}
    >
      ${icon(mdiMenu)}
    </button>`;
  }

  private renderTabs({ root, unread, admin }: App, page: Tab) {
    const last: Tab[] = this.narrow ? ["more"] : ADMINS_OTHER_TABS;
    const tabs = admin ? [...ADMINS_MAIN_TABS, ...last] : EVERYONES_TABS;
    const current = tabs.includes(page) ? page : "more";
    const count = unread > 99 ? "99+" : `${unread}`;
    const badge = html`<span
      class="count"
      role="img"
      aria-label=${say("inbox.unreadCount", { count })}
      >${count}</span
    >`;
    return html`<nav aria-label=${say("name")}>
      ${tabs.map(
        (tab) =>
          html`<a
            href="${root}/${tab}"
            aria-current=${tab === current ? "page" : nothing}
          >
            ${icon(TAB_ICONS[tab])}${say(`tabs.${tab}`)}${tab === "inbox" && unread ? badge : nothing}
          </a>`,
      )}
    </nav>`;
  }

  private renderView(app: App, tab: Tab, uid?: string) {
    if (!app.person && (tab === "inbox" || tab === "settings"))
      return noPersonNotice(app);
    switch (tab) {
      case "inbox":
        return uid
          ? html`<notify-tree-entry
              .app=${app}
              .uid=${uid}
            ></notify-tree-entry>`
          : html`<notify-tree-inbox .app=${app}></notify-tree-inbox>`;
      case "alerts":
        return html`<notify-tree-alerts .app=${app}></notify-tree-alerts>`;
      case "more":
        return html`<ul class="page card lines more">
          ${ADMINS_OTHER_TABS.map((page) => html`<li><a class="row" href="${app.root}/${page}">${icon(TAB_ICONS[page])}${say(`tabs.${page}`)}</a></li>`)}
        </ul>`;
      case "send":
        return html`<notify-tree-send .app=${app}></notify-tree-send>`;
      case "settings":
        return html`<notify-tree-settings .app=${app}></notify-tree-settings>`;
      case "tree":
        return html`<notify-tree-tree
          .app=${app}
          .narrow=${this.narrow}
        ></notify-tree-tree>`;
      case "history":
        return uid
          ? html`<notify-tree-timeline
              .app=${app}
              .uid=${uid}
            ></notify-tree-timeline>`
          : html`<notify-tree-history .app=${app}></notify-tree-history>`;
      case "safety":
        return html`<notify-tree-safety
          .app=${app}
          .interrupted=${this.interrupted}
        ></notify-tree-safety>`;
    }
  }

  private renderToast() {
    if (!this.toast) return nothing;
    const { text, href, undo } = this.toast;
    const takeBack = () => {
      this.showToast();
      undo?.();
    };
    return html`<div class="toast row">
      <p class="grow ${href ? "clip" : ""}">${text}</p>
      ${href ? html`<a class="button" href=${href} @click=${() => this.showToast()}>${say("inbox.view")}</a>` : nothing}
      ${undo ? html`<button class="button" @click=${takeBack}>${say("undo")}</button>` : nothing}
      <button
        class="round"
        aria-label=${say("dismiss")}
        @click=${() => this.showToast()}
      >
        ${icon(mdiClose)}
      </button>
    </div>`;
  }
}
