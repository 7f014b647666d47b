import { html, nothing } from "lit";
import { customElement, property } from "lit/decorators.js";
import { DEFAULT_TYPE, type Entry } from "../model";
import { toggled } from "../parts/controls";
import "../parts/notification";
import { AppElement } from "../parts/element";
import "../parts/members";
import "../parts/lines";
import { say } from "../strings";

// The type of an adopted push that no automation or script is known to have sent.
const ADOPTED_TYPE = "adopted";

/** One entry of the inbox, whole. Opening it marks it read. */
@customElement("notify-tree-entry")
export class EntryView extends AppElement {
  @property() uid = "";
  /** `read` speaks for only one member, so a group is marked whenever it grows. */
  private newestMarked?: string;

  private readonly entry = this.live(
    async () => {
      const entry = await this.app.api.entry(this.uid);
      const newest = entry.members.at(-1)?.uid;
      if (!entry.read || newest !== this.newestMarked)
        await this.app.api.markRead([entry.uid]);
      this.newestMarked = newest;
      // A group's message is a short list of the members, who follow in full.
      return { ...entry, read: true, message: newest ? "" : entry.message };
    },
    () => [this.uid],
  );

  private readonly settings = this.live(() => this.app.api.settings());

  override render() {
    const { app } = this;
    return html`
      <div class="page stack">
        ${this.show(
          this.entry,
          (entry) => html`
            <notify-tree-notification
              .app=${app}
              .notification=${entry}
            ></notify-tree-notification>
            ${this.renderType(entry)}
            ${entry.members.length ? html`<notify-tree-members .app=${app} .entry=${entry}></notify-tree-members>` : nothing}
            ${
              entry.lines.length
                ? html`<section class="card stack">
                    <h2>${say("inbox.myDeliveries")}</h2>
                    <notify-tree-lines
                      .app=${app}
                      .reach=${{ lines: entry.lines, notes: [], rounds: [] }}
                    ></notify-tree-lines>
                  </section>`
                : nothing
            }
          `,
        )}
        ${app.admin ? html`<a class="button" href="${app.root}/history/${this.uid}">${say("history.timeline")}</a>` : nothing}
      </div>
    `;
  }

  private renderType({ type, priority }: Entry) {
    const muted = this.settings.value?.muted_types;
    const isMuted = muted?.includes(type);
    const switchMute = (types: string[]) =>
      this.press(async () => {
        await this.app.api.saveSettings({ muted_types: toggled(types, type) });
        this.app.toast({
          text: isMuted
            ? say("types.unmuted", { type })
            : say("types.muted", { type }),
        });
        await this.settings.run();
      });
    // A mute would not stop a critical, and the default type is that of all sorts.
    const canMute =
      priority !== "critical" && type !== DEFAULT_TYPE && type !== ADOPTED_TYPE;
    return html`<div class="row">
      <p class="hint grow">${say("types.own", { type })}</p>
      ${muted && (canMute || isMuted) ? html`<button @click=${() => switchMute(muted)}>${isMuted ? say("types.unmute") : say("types.mute")}</button>` : nothing}
    </div>`;
  }
}
