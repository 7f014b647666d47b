import { describe, expect, it } from "vitest";
import { Clock } from "../src/clock";
import type { Locale } from "../src/hass";

const NOW = Date.parse("2026-03-08T20:00:00Z");

const clock = (
  locale: Partial<Locale> = {},
  zone = "UTC",
  shown = locale.language ?? "en",
) =>
  new Clock(
    { language: "en", time_format: "24", time_zone: "server", ...locale },
    zone,
    shown,
  );

describe("times", () => {
  it.each([
    ["2026-03-08T20:00:30Z", "just now"],
    ["2026-03-08T19:55:00Z", "5 min. ago"],
    ["2026-03-08T19:00:00Z", "19:00"],
    ["2026-03-07T19:00:00Z", "Mar 7, 19:00"],
    ["2025-03-08T19:00:00Z", "Mar 8, 2025, 19:00"],
  ])("say as much as is needed: %s", (time, text) => {
    expect(clock().ago(time, NOW)).toBe(text);
  });

  it("follow the profile's language and clock", () => {
    const time = "2026-03-07T19:00:00Z";
    expect(clock({ time_format: "12" }).moment(time, NOW)).toMatch(/7:00\sPM/);
    expect(
      clock({ language: "de", time_format: "language" }).moment(time, NOW),
    ).toBe("7. März, 19:00");
  });

  it("keep the profile's clock where its language is not shown", () => {
    const french = clock(
      { language: "fr", time_format: "language" },
      "UTC",
      "en",
    );
    expect(french.moment("2026-03-07T19:00:00Z", NOW)).toBe("Mar 7, 19:00");
  });

  it("decide what today is in the profile's time zone", () => {
    expect(clock({}, "Asia/Tokyo").moment("2026-03-08T14:00:00Z", NOW)).toBe(
      "Mar 8, 23:00",
    );
  });

  it("leave calendar days where they are, west of Greenwich too", () => {
    const western = clock({}, "America/Los_Angeles");
    expect(western.day("2026-03-08")).toBe("Mar 8");
    expect(western.weekday(0)).toBe("Mon");
  });
});
