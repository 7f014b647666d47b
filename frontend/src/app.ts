import type { Api } from "./api";
import type { Clock } from "./clock";
import type { Named, Overview } from "./model";
import { say } from "./card-strings";

export interface Toast {
  text: string;
  /** A page that the toast offers to open. */
  href?: string;
  /** Takes back what the toast reports. */
  undo?: () => unknown;
}

/** What every view needs. It is replaced whenever views should read again. */
export interface App extends Overview {
  api: Api;
  clock: Clock;
  /** The panel's own path. */
  root: string;
  toast(toast: Toast): void;
  refresh(): void;
}

/** Fall back on the id for what has since been removed. */
export function nameOf(known: Named[], id: string): string {
  return known.find((named) => named.id === id)?.name ?? id;
}

/** The server rejects with a message; a lost connection rejects with none. */
export function errorText(error: unknown): string {
  const message = (error as { message?: unknown } | null)?.message;
  return typeof message === "string" ? message : say("connectionLost");
}
