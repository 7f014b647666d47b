import { expect, it } from "vitest";
import { isKnown, suggest } from "../src/types";

const KNOWN = [
  { type: "chore.bins", example: "Put the bins out" },
  { type: "washer", example: "Washing is done" },
];

it.each(["washer", "WASHER", "chore.*", "*", "wa?her", "[vw]asher"])(
  "knows %s",
  (pattern) => expect(isKnown(KNOWN, pattern)).toBe(true),
);

it.each(["Washing is done", "wash", "chore", "w.sher", "(", "[", "\\"])(
  "does not know %s",
  (pattern) => expect(isKnown(KNOWN, pattern)).toBe(false),
);

it("suggests a type by its example too", () => {
  expect(suggest(KNOWN, "washing IS")).toEqual([KNOWN[1]]);
  expect(suggest(KNOWN, "chore.*")).toEqual([KNOWN[0]]);
  expect(suggest(KNOWN, "")).toEqual(KNOWN);
});
