import type { Locale } from "./hass";
import { say } from "./card-strings";
import { language } from "./language";

const MINUTE_MS = 60_000;
const A_MONDAY = Date.UTC(2024, 0, 1);
const DAY_MS = 24 * 60 * MINUTE_MS;

const hourCycleOf = (tag?: string) =>
  new Intl.DateTimeFormat(tag, { hour: "numeric" }).resolvedOptions().hourCycle;

function hourCycle(locale: Locale): Intl.DateTimeFormatOptions["hourCycle"] {
  switch (locale.time_format) {
    case "12":
      return "h12";
    case "24":
      return "h23";
    case "system":
      return hourCycleOf(undefined);
    case "language":
      return hourCycleOf(locale.language);
  }
}

/** What the server must know to word its sentences as the rest of the screen is worded. */
export function screenOf(locale: Locale) {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return {
    language: language.tag,
    time_zone: locale.time_zone === "server" ? undefined : timeZone,
    hours: hourCycle(locale)?.startsWith("h1") ? 12 : 24,
  };
}

/** Writes times as the user's Home Assistant profile asks. */
export class Clock {
  private readonly formats = new Map<string, Intl.DateTimeFormat>();

  constructor(
    private readonly locale: Locale,
    readonly serverZone: string,
    /** The language that is shown, which is English if the profile's has no file. */
    private readonly tag: string,
  ) {}

  /** "5 min ago" within the hour, and `moment` before that. */
  ago(iso: string, now = Date.now()): string {
    const minutes = Math.floor((now - Date.parse(iso)) / MINUTE_MS);
    if (minutes < 1) return say("justNow");
    if (minutes >= 60) return this.moment(iso, now);
    return new Intl.RelativeTimeFormat(this.tag, {
      style: "short",
    }).format(-minutes, "minute");
  }

  /** The time of day, with as much of the date as differs from today's. */
  moment(iso: string, now = Date.now(), seconds = false): string {
    const then = Date.parse(iso);
    const same = (part: Intl.DateTimeFormatOptions) =>
      this.format(then, part) === this.format(now, part);
    return this.format(then, {
      hour: "numeric",
      minute: "2-digit",
      ...(seconds && { second: "2-digit" }),
      ...(!same({ dateStyle: "short" }) && { month: "short", day: "numeric" }),
      ...(!same({ year: "numeric" }) && { year: "numeric" }),
    });
  }

  /** A calendar day such as "2026-03-08", which belongs to no time zone. */
  day(day: string): string {
    return this.format(Date.parse(day), {
      month: "short",
      day: "numeric",
      timeZone: "UTC",
    });
  }

  /** Monday is 0. */
  weekday(index: number): string {
    return this.format(A_MONDAY + index * DAY_MS, {
      weekday: "short",
      timeZone: "UTC",
    });
  }

  private format(time: number, parts: Intl.DateTimeFormatOptions): string {
    const key = JSON.stringify(parts);
    const format =
      this.formats.get(key) ??
      new Intl.DateTimeFormat(this.tag, {
        timeZone:
          this.locale.time_zone === "server" ? this.serverZone : undefined,
        hourCycle: hourCycle(this.locale),
        ...parts,
      });
    this.formats.set(key, format);
    return format.format(time);
  }
}
