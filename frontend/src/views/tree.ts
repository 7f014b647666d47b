import {
  mdiAccount,
  mdiAccessPointNetwork,
  mdiBullhornOutline,
  mdiChevronDown,
  mdiChevronRight,
  mdiDevices,
  mdiHome,
  mdiLabelOutline,
  mdiLayersOutline,
  mdiShapeOutline,
  mdiTextureBox,
} from "@mdi/js";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { classMap } from "lit/directives/class-map.js";
import { nameOf } from "../app";
import { headline, HOME, kindOf, type TreeNode } from "../model";
import { icon, toggled } from "../parts/controls";
import { AppElement } from "../parts/element";
import { say } from "../strings";
import { controls } from "../styles";
import { arrange, pathsUp, startsOpen, type Branch } from "../tree";
import "./explain";
import type { Question } from "./explain";

const KIND_ICONS: Record<string, string> = {
  home: mdiHome,
  floor: mdiLayersOutline,
  area: mdiTextureBox,
  label: mdiLabelOutline,
  site: mdiAccessPointNetwork,
  device: mdiDevices,
};

/** The home as a tree, with who sits where and the way up from a chosen node. */
@customElement("notify-tree-tree")
export class TreeView extends AppElement {
  static override styles = [
    controls,
    css`
      .split {
        display: flex;
        align-items: flex-start;
        gap: 24px;
        max-width: 1240px;
        margin: 0 auto;
      }
      .drawing {
        container-type: inline-size;
      }
      aside {
        position: sticky;
        top: 72px;
        width: 320px;
        max-height: calc(100vh - 88px);
        overflow-y: auto;
      }
      li > notify-tree-explain {
        margin-top: 8px;
      }
      .node {
        position: relative;
        display: flex;
        align-items: flex-start;
        padding: 0;
      }
      .node.lit {
        border-color: var(--primary-color);
      }
      .node.chosen {
        background: color-mix(
          in srgb,
          var(--primary-color) 12%,
          var(--card-background-color)
        );
      }
      .pick {
        flex-direction: column;
        align-items: stretch;
        gap: 4px;
        padding: 9px 12px;
        border-radius: 11px;
        color: inherit;
        font-weight: 400;
        text-align: start;
        line-height: 22px;
      }
      .pick > .row > svg {
        color: var(--state-icon-color);
      }
      .pick .wrap {
        gap: 4px;
      }
      .pick .hint {
        gap: 6px;
        font-size: 12px;
      }
      .pick time {
        flex: none;
      }
      .fold {
        position: absolute;
        inset-inline-end: 0;
      }
      .foldable .name {
        padding-inline-end: 20px;
      }
      .dot {
        flex: none;
        width: 6px;
        height: 6px;
        border-radius: 50%;
        background: var(--tone);
      }

      /* Each item draws the trunk beside it (::before) and its own elbow (::after). */
      ul ul {
        --reach: 14px;
        margin-inline-start: 14px;
      }
      li li {
        position: relative;
        padding-top: 8px;
        padding-inline-start: var(--reach);
      }
      li li::before,
      li li::after {
        content: "";
        position: absolute;
        top: 0;
        inset-inline-start: 0;
        border: 0 solid var(--line);
        border-inline-start-width: 2px;
      }
      li li::before {
        bottom: 0;
      }
      li li::after {
        width: calc(var(--reach) - 2px);
        height: 28px;
        border-bottom-width: 2px;
        border-end-start-radius: 8px;
      }
      li li:last-child::before {
        display: none;
      }
      li {
        --line: color-mix(
          in srgb,
          var(--secondary-text-color) 35%,
          var(--primary-background-color)
        );
      }
      li li.lit::after,
      li li.passed::before {
        border-color: var(--primary-color);
        z-index: 1;
      }

      @container (min-width: 600px) {
        li.across {
          display: flex;
          align-items: flex-start;
        }
        li.across > .node,
        li.across > ul > li > .node {
          flex: none;
          width: calc((100cqw - 64px) * 0.32);
        }
        li.across > ul > li:not(.across) > .node {
          width: auto;
          max-width: calc((100cqw - 64px) * 0.42);
        }
        li.across.root > .node {
          width: calc((100cqw - 64px) * 0.26);
        }
        li.across > ul {
          --reach: 16px;
          flex: 1;
          min-width: 0;
          margin-inline-start: 16px;
        }
        li.across > ul > li:first-child {
          padding-top: 0;
        }
        li.across > ul > li:first-child::before {
          top: 20px;
        }
        li.across > ul > li:first-child::after {
          inset-inline-start: -16px;
          width: 32px;
          height: 20px;
          border-inline-start-width: 0;
          border-radius: 0;
        }
        li.across.lit > ul:has(> .lit) > li:first-child:not(.lit)::after {
          border-image: linear-gradient(
              to right,
              var(--primary-color) 18px,
              var(--line) 0
            )
            1;
        }
      }
    `,
  ];

  @property({ type: Boolean }) narrow = false;
  @state() private chosen?: string;
  /** Kept here, so that the same question can be put at another node. */
  @state() private question: Question = {
    type: "",
    priority: "normal",
    alert: "",
  };
  /** The nodes that the user has folded or unfolded. */
  @state() private flipped: string[] = [];

  private readonly nodes = this.live(() => this.app.api.tree());

  override render() {
    return this.show(this.nodes, (nodes) => {
      const root = arrange(nodes);
      if (!root) return nothing;
      const chosen = nodes.find(({ id }) => id === this.chosen) ?? root.node;
      return html`
        <div class="split">
          <div class="drawing grow stack">
            <p class="hint">${say("tree.hint")}</p>
            <ul>
              ${this.renderBranch(root, pathsUp(nodes, chosen.id), false)}
            </ul>
          </div>
          ${this.narrow ? nothing : html`<aside>${this.renderExplain(chosen)}</aside>`}
        </div>
      `;
    });
  }

  /** `passed` says that the lit path runs by this branch, to a later one. */
  private renderBranch(
    branch: Branch,
    lit: Set<string>,
    passed: boolean,
  ): TemplateResult {
    const { node, children } = branch;
    const root = node.id === HOME;
    const open =
      children.length > 0 &&
      (root || startsOpen(branch) !== this.flipped.includes(node.id));
    const lastLit = children.findLastIndex((child) => lit.has(child.node.id));
    const across = !this.narrow && (root || kindOf(node.id) === "floor");
    return html`
      <li class=${classMap({ root, across, passed, lit: lit.has(node.id) })}>
        ${this.renderNode(branch, open, lit.has(node.id))}
        ${this.narrow && node.id === this.chosen ? this.renderExplain(node) : nothing}
        ${
          open
            ? html`<ul>
                ${children.map((child, index) => this.renderBranch(child, lit, index < lastLit))}
              </ul>`
            : nothing
        }
      </li>
    `;
  }

  private renderNode(branch: Branch, open: boolean, lit: boolean) {
    const { id, name, latest } = branch.node;
    const chosen = id === this.chosen;
    const foldable = id !== HOME && branch.children.length > 0;
    const shownBelow =
      open &&
      branch.children.some(({ node }) => node.latest?.uid === latest?.uid);
    return html`
      <div class="card node ${classMap({ lit, chosen, foldable })}">
        <button
          class="pick grow"
          aria-pressed=${chosen}
          @click=${() => (this.chosen = chosen ? undefined : id)}
        >
          <span class="row name"
            >${icon(KIND_ICONS[kindOf(id)] ?? mdiShapeOutline)}<b
              class="clip"
              title=${name}
              >${name}</b
            ></span
          >
          ${this.renderListeners(branch.node)}
          ${
            latest
              ? html`<span class="row hint ${latest.priority}">
                  <span class="dot"></span
                  ><span class="clip grow"
                    >${[latest.site, headline(latest)].filter(Boolean).join(" · ")}</span
                  >
                  ${shownBelow ? nothing : html`<time>${this.app.clock.ago(latest.raised_at)}</time>`}
                </span>`
              : nothing
          }
        </button>
        ${
          foldable
            ? html`<button
                class="round fold"
                aria-expanded=${open}
                aria-label=${say("tree.expand", { name })}
                @click=${() => (this.flipped = toggled(this.flipped, id))}
              >
                ${icon(open ? mdiChevronDown : mdiChevronRight)}
              </button>`
            : nothing
        }
      </div>
    `;
  }

  private renderListeners({ people, channels }: TreeNode) {
    if (!people.length && !channels.length) return nothing;
    return html`<span class="row wrap">
      ${people.map((person) => html`<span class="tag">${icon(mdiAccount)}<span class="clip">${nameOf(this.app.people, person)}</span></span>`)}
      ${channels.map((channel) => html`<span class="tag plain">${icon(mdiBullhornOutline)}<span class="clip">${channel}</span></span>`)}
    </span>`;
  }

  private renderExplain(node: TreeNode) {
    return html`<notify-tree-explain
      .app=${this.app}
      .node=${node}
      .question=${this.question}
      .ask=${(changes: Partial<Question>) => (this.question = { ...this.question, ...changes })}
    ></notify-tree-explain>`;
  }
}
