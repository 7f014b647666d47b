import { expect, it } from "vitest";
import { isFound } from "../src/words";

it.each([
  ["", true],
  ["plumb ", true],
  ["strasse CAFE", true],
  ["lumber", false],
  ["plumber tea", false],
])("searches for %j", (search, found) =>
  expect(isFound(search, "Plumber: Café, Straße 1")).toBe(found),
);
