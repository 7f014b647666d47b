/** The safety check's findings, and the pushes that bypass us. */

import type { Named } from "./model";

/** The kinds of finding in each section of the page, in the page's order. */
export const SECTIONS = {
  sensors: [
    "dead_sensor",
    "unwatched_sensor",
    "unproven_sensor",
    "low_battery",
  ],
  alerts: ["alert_cannot_fire", "alert_reaches_nobody", "alert_off"],
  people: ["unreachable_person", "quiet_phone", "silent_phone", "unrehearsed"],
  house: ["failing_channel", "no_heartbeat", "failing_heartbeat"],
} as const;

export type Section = keyof typeof SECTIONS;

export interface Finding {
  id: string;
  kind: (typeof SECTIONS)[Section][number];
  level: "broken" | "weak";
  subject: string;
  text: string;
  cure: string;
  person: string | null;
  /** The page of Home Assistant's on which it is cured. */
  link: string;
}

export interface Safety {
  /** Null while Home Assistant starts. */
  whole: boolean | null;
  watching: boolean;
  alarms: number;
  /** Open incidents, and questions with no answer. */
  open: number;
  /** The names of what fails, but not yet for long enough to be broken. */
  failing: string[];
  findings: Finding[];
  dismissed: Finding[];
  counts: Record<Exclude<Section, "house">, number> | null;
}

export interface OwnSafety {
  findings: Finding[];
  phones_without_volume: Named[];
}

export interface Adoption {
  on: boolean;
  in_yaml: boolean;
  total: number;
  senders: { entity_id: string | null; name: string | null; count: number }[];
}
