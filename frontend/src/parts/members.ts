import { css, html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { awaitsAnswer, PRIORITIES, type Group, type Member } from "../model";
import { say } from "../strings";
import { controls } from "../styles";
import { isFound } from "../words";
import { searchBox } from "./controls";
import { AppElement } from "./element";

const PAGE_SIZE = 25;

const openThenUrgent = (a: Member, b: Member) =>
  Number(a.cleared) - Number(b.cleared) ||
  Number(b.state === "open") - Number(a.state === "open") ||
  PRIORITIES.indexOf(b.priority) - PRIORITIES.indexOf(a.priority);

/** The members of a group, a page at a time, the open and the urgent first. */
@customElement("notify-tree-members")
export class MemberList extends AppElement {
  static override styles = [
    controls,
    css`
      .message {
        white-space: pre-wrap;
      }
      li:focus {
        outline-offset: -2px;
      }
    `,
  ];

  @property({ attribute: false }) entry!: Group;
  /** Within a row of a list, it needs no frame and no heading. */
  @property({ type: Boolean }) bare = false;
  @state() private search = "";
  @state() private limit = PAGE_SIZE;

  override render() {
    const { members } = this.entry;
    const found = members
      .filter(({ name, title, message, place }) =>
        isFound(this.search, [name, title, message, place].join(" ")),
      )
      .sort(openThenUrgent);
    // An alert gives every member the same title, which tells none from another.
    const isAlike = new Set(members.map(({ title }) => title)).size === 1;
    const shown = found.slice(0, this.limit);
    return html`
      <section
        class="stack ${this.bare ? "" : "card"}"
        aria-label=${say("group.members")}
      >
        <div ?hidden=${this.bare}>
          <h2>${say("group.members")}</h2>
          ${awaitsAnswer(this.entry) ? html`<p class="hint">${say("group.oneAnswer")}</p>` : nothing}
        </div>
        ${members.length > PAGE_SIZE || this.search ? html`<div class="row">${searchBox(this.search, (text) => (this.search = text), say("group.search"))}</div>` : nothing}
        <ul class="lines">
          ${repeat(
            shown,
            ({ uid }) => uid,
            (member) =>
              this.renderMember(
                isAlike
                  ? { ...member, title: member.message ? null : member.title }
                  : member,
              ),
          )}
        </ul>
        <div class="row">
          <p class="hint grow" role="status">
            ${found.length ? say("group.showing", { count: shown.length, all: found.length }) : say("noMatch")}
          </p>
          ${shown.length < found.length ? html`<button @click=${() => this.showMore()}>${say("group.more")}</button>` : nothing}
        </div>
      </section>
    `;
  }

  private renderMember({
    uid,
    name,
    title,
    message,
    place,
    priority,
    state,
    raised_at,
  }: Member) {
    const { admin, root, clock } = this.app;
    const text = title || message;
    const heading = name ? say("labelled", { label: name, text }) : text;
    const urgent = priority === "high" || priority === "critical";
    return html`<li tabindex="-1">
      <div class="row">
        <p class="grow" dir="auto">
          ${admin ? html`<a href="${root}/history/${uid}">${heading}</a>` : heading}
        </p>
        ${urgent ? html`<span class="tag ${priority}">${say(`priorities.${priority}`)}</span>` : nothing}
        ${state === "open" ? nothing : html`<span class="tag plain">${say(`group.states.${state}`)}</span>`}
      </div>
      ${title && message ? html`<p class="message" dir="auto" .textContent=${message}></p>` : nothing}
      <p class="hint">
        ${place && `${place} · `}<time datetime=${raised_at}
          >${clock.ago(raised_at)}</time
        >
      </p>
    </li>`;
  }

  /** Reading goes on from the first new row, and the button may be gone. */
  private async showMore() {
    const firstNew = this.limit;
    this.limit *= 2;
    await this.updateComplete;
    this.renderRoot.querySelectorAll("li")[firstNew]?.focus();
  }
}

/** For an admin, all the members of the group that a notification is in. */
@customElement("notify-tree-group")
export class GroupMembers extends AppElement {
  @property() uid = "";
  @property({ type: Boolean }) bare = false;

  private readonly group = this.live(
    () => this.app.api.group(this.uid),
    () => [this.uid],
  );

  override render() {
    return this.show(this.group, (group) =>
      group.members.length
        ? html`<notify-tree-members
            .app=${this.app}
            .entry=${group}
            ?bare=${this.bare}
          ></notify-tree-members>`
        : nothing,
    );
  }
}
