import { css, html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import { awaitsAnswer, PRIORITIES, type Entry, type Member } from "../model";
import { say } from "../strings";
import { controls } from "../styles";
import { isFound } from "../words";
import { searchBox } from "./controls";
import { AppElement } from "./element";

const PAGE_SIZE = 25;

const openThenUrgent = (a: Member, b: Member) =>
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

  @property({ attribute: false }) entry!: Entry;
  @state() private search = "";
  @state() private limit = PAGE_SIZE;

  override render() {
    const { members } = this.entry;
    const found = members
      .filter(({ title, message, place }) =>
        isFound(this.search, [title, message, place].join(" ")),
      )
      .sort(openThenUrgent);
    const shown = found.slice(0, this.limit);
    return html`
      <section class="card stack" aria-label=${say("group.members")}>
        <div>
          <h2>${say("group.members")}</h2>
          ${awaitsAnswer(this.entry) ? html`<p class="hint">${say("group.oneAnswer")}</p>` : nothing}
        </div>
        ${members.length > PAGE_SIZE || this.search ? html`<div class="row">${searchBox(this.search, (text) => (this.search = text), say("group.search"))}</div>` : nothing}
        <ul class="lines">
          ${repeat(
            shown,
            ({ uid }) => uid,
            (member) => this.renderMember(member),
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
    title,
    message,
    place,
    priority,
    state,
    raised_at,
  }: Member) {
    const { admin, root, clock } = this.app;
    const heading = title || message;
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
