import { Task } from "@lit/task";
import { css, html, LitElement, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Api } from "../api";
import { needsSigning, safeLink } from "../links";
import { say } from "../strings";

/** A notification's image. One that cannot be shown takes no room. */
@customElement("notify-tree-image")
export class NotificationImage extends LitElement {
  static override styles = css`
    img {
      display: block;
      max-width: 100%;
      max-height: var(--image-height);
      margin-top: 8px;
      border-radius: 8px;
    }
  `;

  @property({ attribute: false }) api!: Api;
  @property() address = "";
  @state() private broken?: string;

  private readonly source = new Task(this, {
    args: () => [this.address],
    task: ([address]) => {
      const link = safeLink(address, location.origin);
      return link && needsSigning(link)
        ? this.api.signPath(link.href)
        : link?.href;
    },
  });

  override render() {
    const source = this.source.value;
    if (!source || source === this.broken) return nothing;
    return html`<img
      src=${source}
      alt=${say("card.image")}
      referrerpolicy="no-referrer"
      @error=${() => (this.broken = source)}
    />`;
  }
}
