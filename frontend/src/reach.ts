/** Whom a notification reached or would reach, as the server reports it. */

import type { DeliveryState, Named } from "./model";

/** What a receipt says of a message, and of a call. */
type Arrival = "confirmed" | "picked_up";
export type Fate =
  DeliveryState | Arrival | "answered" | "elsewhere" | "planned" | "left_out";

/** A phone's name or a channel's, and what is to be said of it. */
export interface Remark {
  way: string | null;
  reason: string;
}

/** A hold, a failure or an outcome, which may have come `count` times. */
export interface Mark {
  way: string | null;
  reason: string | null;
  state: DeliveryState;
  at: string;
  last_at: string;
  count: number;
}

/** How one person or one shared channel has fared. */
export interface Line {
  person: string | null;
  channel: string | null;
  name: string;
  fate: Fate;
  /** When it was first sent, and how many seconds after its raising. */
  at: string | null;
  after: number;
  was_held: boolean;
  ways: string[];
  reasons: string[];
  /** The other ways that are failing. */
  troubles: Remark[];
  trail: Mark[];
  /** The channels that were never meant to carry it. */
  unused: Remark[];
}

/** A step, the word to the admins, or all the reminders. */
export interface LaterRound {
  kind: "step" | "admins" | "reminder";
  number: number;
  at: string;
  after: number;
  /** Why a step comes early, if it does. */
  haste: string | null;
  names: string[];
  /** Why it went to nobody, if it did. */
  reasons: string[];
}

export interface Reach {
  lines: Line[];
  /** What concerns no line, such as a name that nobody has. */
  notes: string[];
  rounds: LaterRound[];
}

/** What has happened, and the steps that follow if nobody answers. */
export interface Story extends Reach {
  coming: LaterRound[];
  silences_ended: { at: string; by: string }[];
}

/** What follows if every provider accepts, and nobody answers. */
export interface Forecast extends Reach {
  /** The gaps between reminders, in seconds. The last gap repeats. */
  reminders: number[];
  /** Who is told that it reaches nobody. */
  reported_to: "admins" | "admins_without_text" | "sender" | null;
}

/** An alert's sensors at a place, and what a problem of one of them would do. */
export interface AlertForecast {
  enabled: boolean;
  sensors: Named[];
  sensor: string | null;
  forecast: Forecast | null;
}
