import { expect, it } from "vitest";
import { SETTLE_MS, Settling } from "../src/settling";

it("settles what has stood still, and not what is new or has moved", () => {
  const settling = new Settling();
  settling.note(Object.entries({ leak: 0, door: 100, smoke: 200 }), 0);
  expect(settling.isSettled("leak", SETTLE_MS - 1)).toBe(false);

  const later = Object.entries({ leak: 0, smoke: 100, gas: 200 });
  settling.note(later, SETTLE_MS);
  const settled = (now: number) =>
    ["leak", "door", "smoke", "gas"].filter((key) =>
      settling.isSettled(key, now),
    );
  expect(settled(SETTLE_MS)).toEqual(["leak"]);

  settling.note(later, 2 * SETTLE_MS);
  expect(settled(2 * SETTLE_MS)).toEqual(["leak", "smoke", "gas"]);
});
