/** Every websocket call that the panel and the card make. */

import type { Connection } from "./hass";
import type {
  Alert,
  Board,
  Change,
  Draft,
  Entry,
  Hearer,
  KnownType,
  HistoryRow,
  Noise,
  Notification,
  Timeline,
  Group,
  Outcome,
  Overview,
  Page,
  Preferences,
  Preset,
  Sent,
  Settings,
  SilenceDraft,
  Suggestion,
  TreeNode,
  Verdict,
} from "./model";
import type { Health, RehearsalDraft, Rehearser, Retried } from "./health";
import type { AlertForecast, Forecast, Reach } from "./reach";
import type { Adoption, OwnSafety, Safety } from "./safety";

export interface InboxFilter {
  needs_me?: boolean;
  unread?: boolean;
  search?: string;
}

export interface HistoryFilter {
  search?: string;
  source?: string;
  of_type?: string;
  person?: string;
  /** With `person`: without what left them out. */
  addressed?: boolean;
}

const IMAGE_LINK_SECONDS = 3600;

export class Api {
  /** `screen` says how the server's sentences are to be worded. */
  constructor(
    readonly connection: Connection,
    private readonly screen?: () => object | undefined,
  ) {}

  /** Not renewed by itself: after a restart the command may not exist yet. */
  subscribe(onChange: (change: Change) => void) {
    return this.connection.subscribeMessage(
      onChange,
      { type: "notify_tree/subscribe" },
      { resubscribe: false },
    );
  }

  overview() {
    return this.call<Overview>("overview");
  }

  inbox(filter: InboxFilter, before?: string) {
    return this.call<Page>("inbox", { ...filter, before });
  }

  entry(uid: string) {
    return this.call<Entry>("entry", { uid });
  }

  /** A member's uid stands for its group. */
  markRead(uids: string[]) {
    return this.call<null>("mark_read", { uids });
  }

  /** The whole inbox, or what a search finds. The mark undoes it. */
  markAllRead(search?: string) {
    return this.call<{ mark: number }>("mark_all_read", { search });
  }

  unmark(mark: number) {
    return this.call<null>("unmark", { mark });
  }

  /** In a group, the answer is only for the members up to the newest that was shown. */
  answer(uid: string, answer?: string, up_to?: string) {
    return this.call<Verdict>("answer", { uid, answer, up_to });
  }

  snooze(uid: string, minutes: number) {
    return this.call<null>("snooze", { uid, minutes });
  }

  endSnooze(uid: string) {
    return this.call<null>("end_snooze", { uid });
  }

  audience(notification: Draft) {
    return this.call<Hearer[]>("audience", { notification });
  }

  send(notification: Draft) {
    return this.call<Outcome & { stored: boolean }>("send", { notification });
  }

  sent() {
    return this.call<Sent[]>("sent");
  }

  /** The types in the user's inbox. */
  ownTypes() {
    return this.call<KnownType[]>("own_types");
  }

  allTypes() {
    return this.call<KnownType[]>("all_types");
  }

  settings() {
    return this.call<Settings>("settings");
  }

  saveSettings(changes: Partial<Preferences>) {
    return this.call<null>("save_settings", changes);
  }

  silence(silence: SilenceDraft) {
    return this.call<{ id: string }>("silence", { silence });
  }

  unsilence(id: string) {
    return this.call<null>("unsilence", { silence_id: id });
  }

  /** `until` is a date, and the holiday takes in all of that day. */
  startHoliday(until: string, cover: string[]) {
    return this.call<null>("start_holiday", { until, cover });
  }

  endHoliday() {
    return this.call<null>("end_holiday");
  }

  board(at?: string) {
    return this.call<Board>("card", { at });
  }

  /** Answers these notifications, and no other member of their group. */
  answerOnBoard(uids: string[], answer?: string) {
    return this.call<{ first: boolean }>("card_answer", { uids, answer });
  }

  alerts() {
    return this.call<{ alerts: Alert[] }>("alerts");
  }

  noisiest() {
    return this.call<Noise>("noisiest");
  }

  suggestions() {
    return this.call<{ suggestions: Suggestion[] }>("suggestions");
  }

  turnOn(preset: Preset) {
    return this.call<null>("turn_on", { preset });
  }

  tree() {
    return this.call<TreeNode[]>("tree");
  }

  explain(notification: Draft, by_automation = false) {
    return this.call<Forecast>("explain", { notification, by_automation });
  }

  explainAlert(alert: string, source: string, sensor?: string) {
    return this.call<AlertForecast>("explain_alert", { alert, source, sensor });
  }

  history(filter: HistoryFilter, before?: string) {
    return this.call<Page<HistoryRow>>("history", { ...filter, before });
  }

  timeline(uid: string) {
    return this.call<Timeline>("timeline", { uid });
  }

  /** The group that a notification is in. */
  group(uid: string) {
    return this.call<Group>("group", { uid });
  }

  resolve(uid: string, whole_group = false) {
    return this.call<null>("resolve", { uid, whole_group });
  }

  /** With at most `most` of the stuck messages, and of the failed. */
  safety(probe = false) {
    return this.call<Safety>("safety", { probe });
  }

  ownSafety() {
    return this.call<OwnSafety>("own_safety");
  }

  dismissFinding(finding: string, dismissed: boolean) {
    return this.call("dismiss_finding", { finding, dismissed });
  }

  switchOnAlert(alert: string) {
    return this.call("switch_on_alert", { alert });
  }

  enableVolumeSensors(phone: string) {
    return this.call("enable_volume_sensors", { phone });
  }

  adoption() {
    return this.call<Adoption>("adoption");
  }

  setAdoption(on: boolean) {
    return this.call<Adoption>("set_adoption", { on });
  }

  health(most: number) {
    return this.call<Health>("health", { most });
  }

  retry(which: { uid?: string; channel?: string }) {
    return this.call<Retried>("retry", which);
  }

  /** Whom a retry has left without their message. */
  stillFailed(which: { uid?: string; channel?: string }) {
    return this.call<{ name: string; reason: string }[]>("still_failed", which);
  }

  rehearsals() {
    return this.call<{ people: Rehearser[] }>("rehearsals");
  }

  rehearse(draft: RehearsalDraft) {
    return this.call<{ uid: string }>("rehearse", draft);
  }

  rehearsal(uid: string) {
    return this.call<Reach>("rehearsal", { uid });
  }

  async signPath(path: string) {
    const signed = await this.connection.sendMessagePromise<{ path: string }>({
      type: "auth/sign_path",
      path,
      expires: IMAGE_LINK_SECONDS,
    });
    return signed.path;
  }

  private call<T>(command: string, fields: object = {}) {
    return this.connection.sendMessagePromise<T>({
      type: `notify_tree/${command}`,
      ...this.screen?.(),
      ...fields,
    });
  }
}

/** Read pages from the newest on, so that a live list has no gaps or repeats. */
export async function readPages<Row extends Notification>(
  count: number,
  readPage: (before?: string) => Promise<Page<Row>>,
): Promise<Page<Row>> {
  let all: Page<Row> = { notifications: [], more: true };
  for (let read = 0; all.more && read < count; read++) {
    const page = await readPage(all.notifications.at(-1)?.uid);
    all = {
      ...page,
      notifications: [...all.notifications, ...page.notifications],
    };
  }
  return all;
}
