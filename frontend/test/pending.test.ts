import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { say } from "../src/card-strings";
import type { Connection } from "../src/hass";
import { Pending, PING_MS } from "../src/pending";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it.each([
  ["slow", () => Promise.resolve(), say("sending"), 0],
  ["stalled", () => new Promise(() => undefined), say("stalled"), 1],
])("tells a %s order", async (_, sendMessagePromise, status, stalls) => {
  const onStall = vi.fn();
  const pending = new Pending({ requestUpdate: vi.fn() }, onStall);
  let confirm: (value: string) => void = vi.fn();
  const order = pending.follow(
    { sendMessagePromise } as unknown as Connection,
    () => new Promise<string>((resolve) => (confirm = resolve)),
  );
  expect(pending.status).toBe(say("sending"));

  await vi.advanceTimersByTimeAsync(5 * PING_MS);
  expect(pending.status).toBe(status);
  expect(onStall).toHaveBeenCalledTimes(stalls);

  confirm("done");
  expect(await order).toBe("done");
  expect([pending.busy, pending.status]).toEqual([false, ""]);
  expect(vi.getTimerCount()).toBe(0);
});
