/** What the websocket commands send and take. Times are ISO 8601. */

import type { Fate, Line, Story } from "./reach";

export const PRIORITIES = ["low", "normal", "high", "critical"] as const;
export type Priority = (typeof PRIORITIES)[number];

export const WEEKDAYS = [
  "mon",
  "tue",
  "wed",
  "thu",
  "fri",
  "sat",
  "sun",
] as const;
export type Weekday = (typeof WEEKDAYS)[number];

export const HOME = "home";
export const DEFAULT_TYPE = "general";

export type DeliveryState =
  "waiting" | "held" | "sent" | "handed_over" | "failed" | "skipped";

/** Who raised or resolved a notification. */
export interface Actor {
  kind:
    | "person"
    | "user"
    | "automation"
    | "script"
    | "alert"
    | "mqtt"
    | "site"
    | "system";
  id: string | null;
  name: string | null;
}

/** What a snooze covers beside its notification. */
export interface SnoozeScope {
  group: boolean;
  thread: boolean;
  type: string;
  /** The name of the source whose notifications of `type` are covered, if any are. */
  source: string | null;
}

export interface Referral {
  text: string;
  at: string;
  via: string;
}

export interface Notification {
  uid: string;
  id: string;
  type: string;
  source: string;
  place: string | null;
  path: string[];
  site: string | null;
  source_problem: string | null;
  title: string | null;
  message: string;
  priority: Priority;
  thread: string | null;
  url: string | null;
  image: string | null;
  ack: boolean;
  answers: { id: string; title: string }[];
  state: "open" | "acknowledged" | "expired" | "resolved" | "replaced";
  occurred_at: string;
  raised_at: string;
  acknowledged_at: string | null;
  acknowledged_by_name: string | null;
  acknowledged_via: string | null;
  answer: string | null;
  /** The answers that ask for help, and so end nothing. */
  referrals: Referral[];
  resolved_at: string | null;
  all_clear: string | null;
  deliveries: { state: DeliveryState; reason_code: string }[];
  raised_by: Actor | null;
  resolved_by: Actor | null;
  /** The same for all the members of a group. */
  group: string | null;
  /** The rest are only in an inbox. */
  read?: boolean;
  /** 0 unless the entry stands for several notifications. */
  member_count?: number;
  newest_uid?: string;
  snooze_uid?: string;
  snooze_scope?: SnoozeScope;
  snoozed_until?: string | null;
  /** The snooze was chosen on another entry, and so has that entry's scope. */
  snoozed_with_another?: boolean;
  /** The snoozes that cover it, by the uid that each was chosen on. */
  snoozes?: string[];
  /** Why its message to the user waits. */
  held?: { kind: string; until: string | null } | null;
}

export type Member = Pick<
  Notification,
  "uid" | "place" | "title" | "message" | "priority" | "raised_at" | "state"
> & {
  /** Its sensor or device, unless its message names that. */
  name: string | null;
  /** Its problem is over, though it may still want its answer. */
  cleared: boolean;
};

export interface Group extends Notification {
  members: Member[];
}

/** An opened entry of the inbox. */
export interface Entry extends Group {
  /** How the user has fared, if anything was to be sent to them. */
  lines: Line[];
}

export interface SilenceDraft {
  at?: string;
  type?: string;
  duration: { seconds: number };
  include_critical: boolean;
}

export interface Silence {
  id: string;
  at: string | null;
  place: string | null;
  type: string | null;
  include_critical: boolean;
  until: string;
  by: string;
}

export interface Holiday {
  until: string;
  /** By name. */
  cover: string[];
}

/** Who answered a notification, and what. */
export type Answer = Pick<
  Notification,
  "acknowledged_by_name" | "answer" | "answers"
>;

export interface Verdict extends Answer, Pick<Notification, "referrals"> {
  /** If not, the rest says who was first. */
  first: boolean;
}

export type Glimpse = Pick<
  Notification,
  "uid" | "type" | "title" | "message" | "priority" | "site" | "raised_at"
>;

/** What is still to come of a notification. */
export interface Outstanding {
  /** The names of those for whom a message is waiting or held. */
  unsent: string[];
  steps: number;
  reminders: boolean;
  question: boolean;
  /** It is an incident whose problem is still there. */
  problem: boolean;
}

export interface Timeline extends Notification {
  source_name: string;
  reach: Story;
  came_back: { count: number; last_at: string } | null;
  outstanding: Outstanding;
  /** The other members of its group that are not resolved. */
  rest_of_group: (Outstanding & { count: number }) | null;
}

export interface HistoryRow extends Notification {
  fates: Partial<Record<Fate, number>>;
  /** That of the filter's person, unless nothing was recorded about them. */
  line: Line | null;
}

export interface Page<Row = Notification> {
  notifications: Row[];
  more: boolean;
  /** The search has not covered the older notifications, which are being indexed. */
  partial?: boolean;
}

export interface KnownType {
  type: string;
  /** The headline of its latest notification, or the name of its alert. */
  example: string;
}

export interface Named {
  id: string;
  name: string;
}

/** Who the user is, and what they may name. */
export interface Overview {
  admin: boolean;
  person: string | null;
  /** Entries, counted up to 100. */
  unread: number;
  /** Open alarms that are not in the user's inbox. */
  alarms_for_others: number;
  /** Broken findings of the safety check; null before it has run. */
  broken: number | null;
  silences: Silence[];
  holiday: Holiday | null;
  people: Named[];
  places: Named[];
}

export interface Change {
  /** The uid of the newest notification to enter the user's inbox, if one did. */
  arrived: string | null;
}

export interface Draft {
  message?: string;
  title?: string;
  source?: string;
  type?: string;
  to?: string[];
  priority: Priority;
  ack?: boolean;
}

/** A person or a shared channel that a draft is meant for. */
export interface Hearer {
  name: string;
  shared: boolean;
  hears: "now" | "later" | "unanswered" | "never";
  /** The seconds until the step that tells them, if nobody answers. */
  after?: number;
  /** The least priority that would reach someone who never hears this one. */
  takes?: Priority;
}

/** Whether a message went to anybody, and whom it was meant for and missed. */
export interface Outcome {
  reached: boolean;
  missed: string[];
}

/** A message that the user wrote in the panel. */
export interface Sent
  extends
    Answer,
    Outcome,
    Pick<
      Notification,
      | "uid"
      | "type"
      | "title"
      | "message"
      | "place"
      | "raised_at"
      | "state"
      | "ack"
      | "acknowledged_at"
    > {
  to: string[];
}

export interface QuietHours {
  from: string;
  to: string;
  days: Weekday[];
  /** The least priority that is not held. */
  let_through: "high" | "critical";
}

export interface Preferences {
  quiet_hours: QuietHours | null;
  min_priority: Record<string, Priority>;
  muted_types: string[];
  muted_places: string[];
  /** Whether each of the user's devices gets their messages. */
  devices: Record<string, boolean>;
}

export interface Settings extends Preferences {
  device_names: Record<string, string | null>;
  /** The least priority that each channel takes for anyone. */
  floors: Record<string, Priority>;
  snoozes: { uid: string; name: string; until: string; scope: SnoozeScope }[];
  /** The quiet hours that the switch brings back. */
  last_quiet_hours: QuietHours | null;
}

export interface TreeNode extends Named {
  parents: string[];
  people: string[];
  channels: string[];
  /** The newest raised at or below it. */
  latest: Glimpse | null;
}

export interface Volume {
  day: string;
  /** By type. */
  counts: Record<string, number>;
}

export function awaitsAnswer(
  notification: Pick<Notification, "state" | "ack" | "answers">,
): boolean {
  return (
    notification.state === "open" &&
    (notification.ack || notification.answers.length > 0)
  );
}

/** Two lists may know one group by different members' uids, but not by different keys. */
export function entryKey({
  group,
  uid,
}: Pick<Notification, "group" | "uid">): string {
  return group ?? uid;
}

/** A list without the later mentions of each group. */
export function distinctEntries<T extends Pick<Notification, "group" | "uid">>(
  entries: T[],
): T[] {
  const seen = new Set<string>();
  return entries.filter(
    (entry) => !seen.has(entryKey(entry)) && seen.add(entryKey(entry)),
  );
}

/** Who wrote a notification, unless the house itself raised it. */
export function writerOf({
  raised_by,
}: Pick<Notification, "raised_by">): string | null {
  return raised_by?.kind === "person" || raised_by?.kind === "user"
    ? raised_by.name
    : null;
}

/** The first line of a notification, which may have no title or no message. */
export function headline(
  notification: Pick<Notification, "title" | "message" | "type">,
): string {
  return notification.title || notification.message || notification.type;
}

/** The kind of a node: home, floor, area, label, device, site or entity. */
export function kindOf(node: string): string {
  if (node === HOME) return HOME;
  return node.includes(":") ? node.slice(0, node.indexOf(":")) : "entity";
}

/** A notification, a group, or the incidents of an alert, on the dashboard card. */
export interface BoardRow extends Pick<
  Notification,
  "message" | "place" | "answers" | "raised_by" | "referrals" | "priority"
> {
  key: string;
  title: string;
  /** Its uid in the viewer's inbox, if it is there. */
  entry: string | null;
  count: number;
  /** The first of a group's members, with those that are still wrong in front. */
  members: { text: string; cleared: boolean }[];
  since: string;
  /** The problem has gone, and the incident is still open. */
  cleared: boolean;
  answered_by: string | null;
  /** What the viewer's buttons answer. */
  uids: string[];
}

/** What the dashboard card shows. */
export interface Board {
  place: string | null;
  place_problem: string | null;
  rows: BoardRow[];
  /** The alarms that have no row, and what else is open and has none. */
  alarms: number;
  more: number;
  /** Whether any alert is switched on. */
  watching: boolean;
  /** Sensors and channels that fail, but not yet for long enough to be broken. */
  failing: number;
  broken: number | null;
}

export interface Alert {
  key: string;
  name: string;
  type: string;
  enabled: boolean;
  preset: Preset | null;
  has_form: boolean;
  incidents: string[];
  /** What the safety check finds broken about it; null before that has run. */
  broken: string[] | null;
  watched: string[];
  no_data: string[];
  left_out: { entity_id: string; reason: string }[];
  /** By entity id. */
  names: Record<string, string>;
}

export interface Noise {
  days: number;
  sources: {
    /** What `name` is the name of. With none, it is the source's. */
    kind: "alert" | "automation" | "script" | null;
    name: string;
    /** Null if there were several. */
    source: string | null;
    place: string | null;
    type: string;
    count: number;
  }[];
}

export type Preset = Suggested | "freezer" | "check_in";

/** The presets that find their own entities. */
export type Suggested =
  "leak" | "smoke" | "burglar" | "power" | "door" | "battery" | "offline";

/** The names of the people and shared channels of a round. */
export interface Told {
  reached: string[];
  unreached: string[];
  /** Whether those placed at the sensor are told too. */
  by_place: boolean;
}

export interface Suggestion {
  preset: Suggested;
  name: string;
  /** How many of each device class, or how many devices under the preset's name. */
  found: Record<string, number>;
  first: Told;
  steps: (Told & { after: number })[];
}
