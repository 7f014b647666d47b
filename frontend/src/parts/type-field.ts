import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import type { KnownType } from "../model";
import { say } from "../strings";
import { isKnown, suggest } from "../types";
import { chip, field, withValue } from "./controls";

const MOST_OFFERED = 8;

/** A field for a type. What is typed narrows the known types that are offered below it. */
export function typeField(
  label: string,
  known: KnownType[] | undefined,
  text: string,
  set: (type: string) => void,
) {
  const typed = text.trim();
  const offered = suggest(known ?? [], typed).slice(0, MOST_OFFERED);
  return html`
    ${field(label, html`<input maxlength="256" autocapitalize="off" autocomplete="off" .value=${live(text)} @input=${withValue(set)} />`)}
    ${known && typed && !isKnown(known, typed) ? html`<p class="hint toned high" role="status">${say("types.unknown", { text: typed })}</p>` : nothing}
    ${
      offered.length
        ? html`<div
            class="row wrap"
            role="group"
            aria-label=${say("types.known")}
          >
            ${offered.map(({ type, example }) =>
              chip(
                html`<span class="clip"
                  >${type} <span class="hint">${example}</span></span
                >`,
                type === typed,
                () => set(type),
              ),
            )}
          </div>`
        : nothing
    }
  `;
}
