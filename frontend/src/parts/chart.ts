import { css, html, LitElement } from "lit";
import { customElement, property } from "lit/decorators.js";
import { styleMap } from "lit/directives/style-map.js";
import type { Clock } from "../clock";
import { language } from "../language";
import { say } from "../strings";
import { controls } from "../styles";
import type { Stacks } from "../volume";

const COLOURS = ["blue", "amber", "teal", "deep-orange", "purple", "grey"];
/** The last colour is for all the other types. */
export const CHARTED_TYPES = COLOURS.length - 1;

const colour = (index: number) => `var(--${COLOURS[index] ?? ""}-color)`;

/** A bar a day, stacked by type. */
@customElement("notify-tree-chart")
export class VolumeChart extends LitElement {
  static override styles = [
    controls,
    css`
      .bars {
        display: flex;
        align-items: flex-end;
        gap: 4px;
        height: 160px;
        padding-top: 18px;
        border-bottom: 1px solid var(--divider-color);
      }
      .bar {
        position: relative;
        display: flex;
        flex: 1;
        flex-direction: column-reverse;
      }
      .bar .hint {
        position: absolute;
        bottom: 100%;
        inset-inline: -8px;
        font-size: 11px;
        text-align: center;
      }
      .axis {
        justify-content: space-between;
        margin: 4px 0 8px;
      }
      .legend {
        gap: 4px 16px;
      }
      .swatch {
        flex: none;
        width: 10px;
        height: 10px;
        border-radius: 3px;
      }
    `,
  ];

  @property({ attribute: false }) stacks!: Stacks;
  @property({ attribute: false }) clock!: Clock;

  override render() {
    const { series, days } = this.stacks;
    if (!series.length)
      return html`<p class="hint">${say("health.noVolume")}</p>`;
    const peak = Math.max(...days.map(({ total }) => total));
    const names = series.map(({ type }) => type ?? say("health.otherTypes"));
    return html`
      <div class="bars">
        ${days.map(({ day, counts, total }) => {
          const parts = names.flatMap((name, index) =>
            counts[index]
              ? [say("labelled", { label: name, text: counts[index] })]
              : [],
          );
          return html`<div
            class="bar"
            role="img"
            title=${[this.clock.day(day), ...parts].join("\n")}
            style=${styleMap({ height: `${(100 * total) / peak}%` })}
          >
            ${counts.map((count, index) => html`<span style=${styleMap({ flex: count, background: colour(index) })}></span>`)}
            <span class="hint">${total ? language.number(total) : ""}</span>
          </div>`;
        })}
      </div>
      <div class="row axis hint">
        ${[days[0], days.at(-1)].map((end) => html`<span>${end && this.clock.day(end.day)}</span>`)}
      </div>
      <ul class="row wrap legend">
        ${series.map(
          ({ total }, index) =>
            html`<li class="row">
              <span
                class="swatch"
                style=${styleMap({ background: colour(index) })}
              ></span>
              ${names[index]}
              <span class="hint">${language.number(total)}</span>
            </li>`,
        )}
      </ul>
    `;
  }
}
