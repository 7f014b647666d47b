import { expect, it } from "vitest";
import { distinctEntries, unsent } from "../src/model";

const sent = { state: "sent", reason_code: "in_scope" } as const;
const muted = { state: "skipped", reason_code: "muted" } as const;
const elsewhere = { state: "skipped", reason_code: "sent_elsewhere" } as const;

it("does not call unsent what this site or another has sent", () => {
  expect(unsent([muted])).toBe("notSent");
  expect(unsent([muted, elsewhere])).toBe("sentElsewhere");
  expect(unsent([sent, elsewhere])).toBeUndefined();
});

it("lists a group once, whichever members stand for it", () => {
  const entries = [
    { uid: "4", group: "1" },
    { uid: "3", group: null },
    { uid: "2", group: "1" },
  ];
  expect(distinctEntries(entries).map(({ uid }) => uid)).toEqual(["4", "3"]);
});
