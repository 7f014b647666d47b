import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { Api } from "../src/api";
import { Feed } from "../src/feed";
import type { Connection } from "../src/hass";

/** A connection to a server that can be stopped and started. */
class Line extends EventTarget implements Connection {
  connected = true;
  loaded = true;
  silences: { until: string }[] = [];
  subscribers = new Set<(event: never) => void>();

  sendMessagePromise<T>({ uid }: { uid?: string } = {}) {
    return this.loaded
      ? Promise.resolve((uid ? { uid } : { silences: this.silences }) as T)
      : Promise.reject(new Error("Not loaded"));
  }

  async subscribeMessage(callback: (event: never) => void) {
    // As Home Assistant's does while it is down.
    if (!this.connected) await new Promise(() => undefined);
    await this.sendMessagePromise();
    this.subscribers.add(callback);
    return () => Promise.resolve(void this.subscribers.delete(callback));
  }

  reconnect() {
    this.connected = false;
  }

  publish(arrived: string | null) {
    for (const subscriber of this.subscribers) subscriber({ arrived } as never);
  }
}

async function started() {
  const line = new Line();
  const listener = {
    refreshed: vi.fn(),
    arrived: vi.fn(),
    interrupted: vi.fn(),
  };
  const feed = new Feed(new Api(line), listener);
  feed.start();
  await vi.advanceTimersByTimeAsync(0);
  listener.refreshed.mockClear();
  return { line, listener, feed };
}

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it("refreshes steadily through a flood, not once a change", async () => {
  const { line, listener } = await started();
  for (let change = 0; change < 100; change++) {
    line.publish(null);
    await vi.advanceTimersByTimeAsync(10);
  }
  expect(listener.refreshed).toHaveBeenCalledTimes(5);
});

it.each(["disconnected", "ready"])(
  "subscribes again when only %s is heard",
  async (heard) => {
    const { line } = await started();
    line.subscribers.clear();
    line.dispatchEvent(new Event(heard));
    await vi.advanceTimersByTimeAsync(2000);
    expect(line.subscribers.size).toBe(1);
  },
);

it("reads again when a silence runs out", async () => {
  const { line, listener } = await started();
  line.silences = [{ until: new Date(Date.now() + 10_000).toISOString() }];
  line.publish(null);
  await vi.advanceTimersByTimeAsync(9000);
  expect(listener.refreshed).toHaveBeenCalledTimes(1);
  await vi.advanceTimersByTimeAsync(1000);
  expect(listener.refreshed).toHaveBeenCalledTimes(2);
});

it("subscribes again once the integration has loaded after a restart", async () => {
  const { line, listener } = await started();
  line.loaded = false;
  line.subscribers.clear();
  line.dispatchEvent(new Event("disconnected"));
  line.dispatchEvent(new Event("ready"));
  await vi.advanceTimersByTimeAsync(10_000);
  expect(listener.interrupted).toHaveBeenCalled();
  expect(listener.refreshed).not.toHaveBeenCalled();

  line.loaded = true;
  await vi.advanceTimersByTimeAsync(2000);
  line.publish("1");
  await vi.advanceTimersByTimeAsync(0);

  expect(listener.refreshed).toHaveBeenCalledOnce();
  expect(listener.arrived).toHaveBeenCalledExactlyOnceWith({ uid: "1" });
});

it("recovers when a read fell due while the connection was down", async () => {
  const { line, listener } = await started();
  line.publish(null);
  line.connected = false;
  line.subscribers.clear();
  line.dispatchEvent(new Event("disconnected"));
  await vi.advanceTimersByTimeAsync(10_000);

  line.connected = true;
  line.dispatchEvent(new Event("ready"));
  await vi.advanceTimersByTimeAsync(1000);

  expect(line.subscribers.size).toBe(1);
  expect(listener.refreshed).toHaveBeenCalledOnce();
});

it("leaves no subscription or timer when stopped", async () => {
  const { line, feed } = await started();
  feed.stop();
  await vi.advanceTimersByTimeAsync(0);
  expect(line.subscribers.size).toBe(0);
  expect(vi.getTimerCount()).toBe(0);
});

it("says within a minute that a link has died in silence, and opens another", async () => {
  const { line, listener } = await started();
  await vi.advanceTimersByTimeAsync(100_000);
  expect(listener.interrupted).not.toHaveBeenCalled();

  line.sendMessagePromise = () => new Promise(() => undefined);
  await vi.advanceTimersByTimeAsync(30_000);

  expect(listener.interrupted).toHaveBeenCalled();
  expect(line.connected).toBe(false);
});
