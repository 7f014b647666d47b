import { css } from "lit";

/** The frame follows Home Assistant's own tabbed pages: tabs on top, or below on a phone. */
export const frame = css`
  .frame {
    display: flex;
    flex-direction: column;
    min-height: 100dvh;
    background: var(--primary-background-color);
    color: var(--primary-text-color);
  }
  header,
  footer {
    position: sticky;
    z-index: 2;
  }
  header {
    --icon: 24px;
    top: 0;
    height: calc(var(--header-height, 56px) + var(--safe-area-inset-top, 0px));
    padding: var(--safe-area-inset-top, 0px) 12px 0;
    border-bottom: 1px solid var(--divider-color);
    background: var(--app-header-background-color);
    color: var(--app-header-text-color);
  }
  .title {
    flex: 0 1 200px;
    min-width: 40px;
  }
  :host([narrow]) .title {
    flex: 1;
  }
  h1 {
    padding: 0 8px;
    font-size: 20px;
    font-weight: 400;
  }
  main {
    flex: 1;
    padding: 16px 24px;
  }
  main:focus {
    outline: none;
  }
  :host([narrow]) main {
    padding: 12px max(12px, var(--safe-area-inset-right, 0px)) 12px
      max(12px, var(--safe-area-inset-left, 0px));
  }
  footer {
    bottom: 0;
  }
  nav {
    --icon: 20px;
    display: flex;
  }
  nav a {
    position: relative;
    display: flex;
    align-items: center;
    justify-content: center;
    color: inherit;
    outline-offset: -4px;
  }
  header nav {
    align-self: stretch;
    margin-inline: auto;
  }
  header nav a {
    gap: 6px;
    padding: 0 clamp(8px, 1.3vw, 20px);
    border-block: 2px solid transparent;
  }
  header nav a[aria-current] {
    border-bottom-color: var(
      --app-header-selection-bar-color,
      var(--primary-color)
    );
    font-weight: 500;
  }
  @media (max-width: 1200px) {
    header nav svg {
      display: none;
    }
  }
  .more a {
    --icon: 24px;
    gap: 16px;
    min-height: 40px;
    color: inherit;
    font-size: 16px;
  }
  footer nav {
    --icon: 22px;
    padding-bottom: var(--safe-area-inset-bottom, 0px);
    border-top: 1px solid var(--divider-color);
    background: var(--sidebar-background-color);
    color: var(--secondary-text-color);
  }
  footer nav a {
    flex: 1;
    flex-direction: column;
    height: 54px;
    padding-inline: 4px;
    font-size: 12px;
  }
  footer nav a[aria-current] {
    color: var(--link);
    font-weight: 500;
  }
  .count {
    min-width: 18px;
    padding: 0 5px;
    border-radius: 9px;
    background: var(--accent-color);
    color: black;
    font-size: 11px;
    font-weight: 500;
    line-height: 18px;
    text-align: center;
  }
  footer .count {
    position: absolute;
    top: 3px;
    inset-inline-start: calc(50% + 4px);
  }
  .banner {
    padding: 8px 16px;
    background: color-mix(in srgb, var(--warning-color) 20%, transparent);
    text-align: center;
  }
  .toasts {
    position: absolute;
    inset: auto 12px calc(100% + 12px);
    pointer-events: none;
  }
  .toast {
    max-width: 480px;
    margin: 0 auto;
    padding: 4px;
    padding-inline-start: 16px;
    gap: 0;
    border-radius: 8px;
    background: var(--primary-text-color);
    color: var(--primary-background-color);
    box-shadow: 0 2px 8px rgb(0 0 0 / 30%);
    pointer-events: auto;
  }
  .toast .button {
    flex: none;
    color: inherit;
    text-decoration: underline;
  }
`;
