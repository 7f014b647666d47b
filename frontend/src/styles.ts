import { css } from "lit";

/** The panel's controls, drawn from Home Assistant's theme variables. */
export const controls = css`
  * {
    box-sizing: border-box;
  }
  :host {
    display: block;
    min-width: 0;
    /* Darkened in a light theme and lightened in a dark one, to stay legible. */
    --link: color-mix(
      in srgb,
      var(--primary-color) 72%,
      var(--primary-text-color)
    );
    --tone: var(--primary-color);
  }
  .critical,
  .failed {
    --tone: var(--error-color);
  }
  .high,
  .held,
  .waiting {
    --tone: var(--warning-color);
  }
  .sent,
  .handed_over,
  .good {
    --tone: var(--success-color);
  }
  .low,
  .skipped,
  .plain {
    --tone: var(--secondary-text-color);
  }
  .toned,
  .hint.toned,
  .tag {
    color: color-mix(in srgb, var(--tone) 70%, var(--primary-text-color));
  }
  :focus-visible {
    outline: 2px solid var(--primary-color);
    outline-offset: 2px;
  }
  :is(a, button, input, select, summary, textarea) {
    /* The focus must be clear of the header and the tabs, which stay in place. */
    scroll-margin-block: 72px;
  }
  h1,
  h2,
  h3,
  p,
  ul,
  ol,
  dl,
  dd {
    margin: 0;
    padding: 0;
    list-style: none;
    overflow-wrap: anywhere;
  }
  h2 {
    font-size: 16px;
    font-weight: 500;
  }
  a {
    color: var(--link);
    text-decoration: none;
  }
  b {
    font-weight: 500;
  }
  svg {
    flex: none;
    width: var(--icon, 20px);
    height: var(--icon, 20px);
    fill: currentColor;
  }
  .page {
    max-width: 720px;
    margin: 0 auto;
  }
  .stack {
    display: flex;
    flex-direction: column;
    gap: 12px;
  }
  .row {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  .wrap {
    flex-wrap: wrap;
  }
  .grow {
    flex: 1;
    min-width: 0;
  }
  .hint {
    color: var(--secondary-text-color);
    font-size: 13px;
    line-height: 1.4;
  }
  .clip {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .card {
    padding: 16px;
    background: var(--ha-card-background, var(--card-background-color));
    border: 1px solid var(--ha-card-border-color, var(--divider-color));
    border-radius: var(--ha-card-border-radius, 12px);
  }
  .lines > * {
    padding: 10px 0;
  }
  .lines > * + * {
    border-top: 1px solid var(--divider-color);
  }
  .lines > :first-child {
    padding-top: 0;
  }
  .lines > :last-child {
    padding-bottom: 0;
  }
  .tag {
    --icon: 14px;
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: 4px;
    max-width: 100%;
    padding: 1px 8px;
    border-radius: 10px;
    font-size: 12px;
    font-weight: 500;
    line-height: 18px;
    background: color-mix(in srgb, var(--tone) 14%, transparent);
  }
  button,
  .button {
    display: inline-flex;
    align-items: center;
    justify-content: center;
    gap: 6px;
    min-height: 40px;
    padding: 0 14px;
    border: 0;
    border-radius: 20px;
    background: none;
    color: var(--link);
    font: inherit;
    font-weight: 500;
    cursor: pointer;
  }
  button:is(:disabled, [aria-disabled="true"]) {
    opacity: 0.5;
    cursor: default;
  }
  .tonal,
  .chip[aria-pressed="true"] {
    background: color-mix(in srgb, var(--primary-color) 16%, transparent);
  }
  .filled {
    background: var(--ha-color-fill-primary-loud-resting, var(--primary-color));
    color: var(--text-primary-color);
    padding: 0 20px;
  }
  .round {
    flex: none;
    width: 40px;
    padding: 0;
    color: inherit;
  }
  .chip {
    --icon: 16px;
    max-width: 100%;
    min-height: 36px;
    padding: 0 12px;
    border-radius: 8px;
    border: 1px solid var(--divider-color);
    color: var(--primary-text-color);
    font-weight: 400;
  }
  .chip[aria-pressed="true"] {
    border-color: var(--primary-color);
    color: var(--link);
  }
  @media (hover: hover) {
    button:enabled:hover,
    .button:hover {
      box-shadow: inset 0 0 0 100px rgb(127 127 127 / 10%);
    }
  }
  summary {
    padding: 8px 0;
    color: var(--link);
    cursor: pointer;
  }
  .segments {
    display: flex;
    gap: 6px;
  }
  .segments .chip {
    flex: 1;
    min-width: 0;
    padding: 0;
  }
  .field {
    display: flex;
    flex-direction: column;
    gap: 4px;
    min-width: 0;
  }
  input,
  select,
  textarea {
    min-width: 0;
    min-height: 40px;
    padding: 8px 12px;
    border: 1px solid var(--divider-color);
    border-radius: 8px;
    background: var(--card-background-color);
    color: var(--primary-text-color);
    /* iOS zooms in on a field with smaller text. */
    font: inherit;
    font-size: 16px;
    line-height: 22px;
  }
  :is(input, select, textarea):focus-visible {
    outline-offset: -1px;
  }
  select {
    appearance: none;
    padding-right: 32px;
    background:
      linear-gradient(45deg, transparent 50%, currentColor 0) right 17px
        center / 5px 5px no-repeat,
      linear-gradient(-45deg, transparent 50%, currentColor 0) right 12px
        center / 5px 5px no-repeat var(--card-background-color);
  }
  textarea {
    resize: vertical;
  }
  input[role="switch"] {
    appearance: none;
    flex: none;
    width: 44px;
    height: 24px;
    min-height: 0;
    margin: 0;
    padding: 3px;
    border: 0;
    border-radius: 12px;
    background: var(--disabled-text-color);
    cursor: pointer;
    outline-offset: 2px;
  }
  input[role="switch"]::before {
    content: "";
    display: block;
    width: 18px;
    height: 18px;
    border-radius: 50%;
    background: white;
    transition: margin 0.15s;
  }
  input[role="switch"]:checked {
    background: var(--primary-color);
  }
  input[role="switch"]:checked::before {
    margin-inline-start: 20px;
  }
  .notice {
    --icon: 48px;
    align-items: center;
    gap: 8px;
    max-width: 360px;
    margin: 0 auto;
    padding: 40px 16px;
    text-align: center;
  }
  .notice svg {
    color: var(--disabled-text-color);
  }
`;
