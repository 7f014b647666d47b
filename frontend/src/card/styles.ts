import { css } from "lit";

export const layout = css`
  ha-card {
    display: block;
    box-sizing: border-box;
    height: 100%;
    padding: 16px;
  }
  h2:focus {
    outline: none;
  }
  h3 {
    font-size: 15px;
    font-weight: 600;
    line-height: 1.35;
  }
  ul:not(:has(li)) {
    display: none;
  }
  ul,
  .note:not(:empty) {
    margin-top: 12px;
  }
  li.row {
    align-items: flex-start;
    gap: 8px 12px;
  }
  h2 svg,
  .holiday > svg,
  li > svg {
    --icon: 24px;
    color: var(--tone);
  }
  h2.row,
  .holiday {
    gap: 12px;
  }
  .message {
    display: -webkit-box;
    overflow: hidden;
    line-height: 1.4;
    white-space: pre-wrap;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 6;
  }
  h3 a {
    color: inherit;
  }
  .members {
    max-height: 240px;
    overflow-y: auto;
  }
  .answers {
    flex-basis: 100%;
    justify-content: flex-end;
  }
  .answers button {
    max-width: 100%;
    min-height: 44px;
    overflow-wrap: anywhere;
  }
  .spoken {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
  }
`;
