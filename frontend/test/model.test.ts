import { expect, it } from "vitest";
import { distinctEntries } from "../src/model";

it("lists a group once, whichever members stand for it", () => {
  const entries = [
    { uid: "4", group: "1" },
    { uid: "3", group: null },
    { uid: "2", group: "1" },
  ];
  expect(distinctEntries(entries).map(({ uid }) => uid)).toEqual(["4", "3"]);
});
