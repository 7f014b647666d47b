import {
  mdiAlert,
  mdiAlertOctagon,
  mdiBellOutline,
  mdiInformationOutline,
} from "@mdi/js";
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { kindOf, PRIORITIES, type Named, type Priority } from "../model";
import { say } from "../card-strings";

const PLACE_KINDS = ["floor", "area", "label", "site"] as const;

export const PRIORITY_ICONS = {
  low: mdiInformationOutline,
  normal: mdiBellOutline,
  high: mdiAlert,
  critical: mdiAlertOctagon,
};

export const icon = (path: string) =>
  html`<svg viewBox="0 0 24 24" aria-hidden="true">
    <path d=${path}></path>
  </svg>`;

/** A listener that passes on the value of the field it is attached to. */
export const withValue =
  (use: (value: string) => unknown) => (event: Event) => {
    use((event.target as HTMLInputElement).value);
  };

/** A listener for a form that is handled here, not by loading a page. */
export const submitted = (use: () => unknown) => (event: Event) => {
  event.preventDefault();
  use();
};

export const field = (label: string, control: unknown) =>
  html`<label class="field grow"
    ><span class="hint">${label}</span>${control}</label
  >`;

export const toggle = (
  label: unknown,
  on: boolean,
  set: (on: boolean) => unknown,
) => html`
  <label class="row">
    <span class="grow">${label}</span>
    <input
      type="checkbox"
      role="switch"
      .checked=${live(on)}
      @change=${() => set(!on)}
    />
  </label>
`;

export const chip = (label: unknown, pressed: boolean, press: () => unknown) =>
  html`<button
    type="button"
    class="chip"
    aria-pressed=${pressed}
    @click=${press}
  >
    ${label}
  </button>`;

export const searchBox = (
  text: string,
  set: (text: string) => void,
  label = say("search"),
) =>
  html`<input
    class="grow"
    type="search"
    maxlength="256"
    aria-label=${label}
    placeholder=${label}
    .value=${text}
    @input=${withValue(set)}
  />`;

export const priorityPicker = (
  chosen: Priority,
  set: (priority: Priority) => void,
) => html`
  <div class="field" role="group" aria-label=${say("priority")}>
    <span class="hint">${say("priority")}</span>
    <div class="segments">
      ${PRIORITIES.map((priority) => chip(say(`priorities.${priority}`), priority === chosen, () => set(priority)))}
    </div>
  </div>
`;

export const options = (choices: Named[], chosen: string) =>
  choices.map(
    ({ id, name }) =>
      html`<option value=${id} .selected=${live(id === chosen)}>
        ${name}
      </option>`,
  );

/** Floors, areas, labels and sites, each kind under its own heading. */
export const placeOptions = (places: Named[], chosen: string) =>
  PLACE_KINDS.map((kind) => {
    const ofKind = places.filter(({ id }) => kindOf(id) === kind);
    return ofKind.length
      ? html`<optgroup label=${say(`placeKinds.${kind}`)}>
          ${options(ofKind, chosen)}
        </optgroup>`
      : nothing;
  });

export const notice = (
  path: string,
  title: string,
  hint = "",
  action: unknown = nothing,
) => html`
  <div class="notice stack" role="status">
    ${icon(path)}
    <h2>${title}</h2>
    <p class="hint">${hint}</p>
    ${action}
  </div>
`;

/** A list with `item` taken out if it was there, and put in if it was not. */
export const toggled = <T>(list: T[], item: T): T[] =>
  list.includes(item)
    ? list.filter((other) => other !== item)
    : [...list, item];
