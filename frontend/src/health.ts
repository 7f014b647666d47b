/** What the server says of its channels, its queue and the rehearsals. */

import type { Named, Priority, Volume } from "./model";

/** What went wrong, for whom, by which phone or channel, and when. */
export interface Fault {
  names: string[];
  way: string;
  reason: string;
  at: string;
}

export interface ChannelHealth {
  name: string;
  type: string;
  enabled: boolean;
  shared: boolean;
  min_priority: Priority;
  faults: Fault[];
  /** How many of its messages Retry would send again. */
  failed: number;
  last_error: string | null;
  last_error_at: string | null;
}

/** The first few of `count` messages. */
export interface Troubled {
  count: number;
  more: boolean;
  items: (Fault & { uid: string; headline: string; has_timeline: boolean })[];
}

export interface Health {
  waiting: number;
  held: number;
  stuck: Troubled;
  failed: Troubled;
  channels: ChannelHealth[];
  unread: Record<string, number>;
  volume: Volume[];
}

/** What Retry did, in numbers of messages. */
export type Retried = Record<
  "resent" | "hurried" | "expired" | "needless",
  number
>;

export interface Rehearser extends Named {
  channels: string[];
  answered: { at: string; way: string; priority: Priority } | null;
}

export interface RehearsalDraft {
  person?: string;
  channel?: string;
  priority: Priority;
  ack: boolean;
}
