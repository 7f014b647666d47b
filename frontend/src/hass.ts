/** The little of Home Assistant's frontend that the panel relies on. */

export interface Connection {
  readonly connected: boolean;
  /** Give up the socket at once, and open another. */
  reconnect(force: true): void;
  sendMessagePromise<T>(message: object): Promise<T>;
  subscribeMessage(
    callback: (event: never) => void,
    message: object,
    options: { resubscribe: boolean },
  ): Promise<() => Promise<void>>;
  addEventListener(type: "ready" | "disconnected", listener: () => void): void;
  removeEventListener(
    type: "ready" | "disconnected",
    listener: () => void,
  ): void;
}

export interface Locale {
  language: string;
  time_format: "language" | "system" | "12" | "24";
  time_zone: "local" | "server";
}

export interface Hass {
  connection: Connection;
  connected: boolean;
  locale: Locale;
  config: { time_zone: string };
  dockedSidebar: "docked" | "always_hidden" | "auto";
}

export interface Route {
  prefix: string;
  path: string;
}

export function toggleSidebar(from: HTMLElement): void {
  from.dispatchEvent(
    new CustomEvent("hass-toggle-menu", { bubbles: true, composed: true }),
  );
}
