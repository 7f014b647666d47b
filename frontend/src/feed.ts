import type { Api } from "./api";
import type { Notification, Overview } from "./model";

const RETRY_MS = 2000;
const GATHER_MS = 200;
// Relative times and snoozes change with no notification to say so.
const REFRESH_MS = 60_000;
// A link can die with no word, and Home Assistant stops its own pings after a reconnect.
const PING_MS = 15_000;

export interface FeedListener {
  /** Something changed, and what is on the screen should be read again. */
  refreshed(overview: Overview): void | Promise<void>;
  arrived?(notification: Notification): void;
  /** The feed is down and keeps trying. */
  interrupted(): void;
}

/** Keeps the panel or a card live, through floods, reloads and restarts. */
export class Feed {
  private subscription?: Promise<() => Promise<void>>;
  private timer?: ReturnType<typeof setTimeout>;
  private pings?: ReturnType<typeof setInterval>;
  private awaitsPong = false;
  private due = Infinity;
  private running = false;

  constructor(
    private readonly api: Api,
    private readonly listener: FeedListener,
  ) {}

  start(): void {
    this.running = true;
    this.api.connection.addEventListener("ready", this.reconnected);
    this.api.connection.addEventListener("disconnected", this.dropped);
    this.pings = setInterval(() => this.ping(), PING_MS);
    void this.read();
  }

  stop(): void {
    this.running = false;
    this.api.connection.removeEventListener("ready", this.reconnected);
    this.api.connection.removeEventListener("disconnected", this.dropped);
    clearTimeout(this.timer);
    clearInterval(this.pings);
    // A subscription that cannot be ended has gone with its connection.
    this.subscription?.then((end) => end()).catch(() => undefined);
  }

  readonly refresh = (): void => this.readIn(GATHER_MS);

  // The connection skips a listener whenever the listener before it removes itself,
  // so each of these two must do without the other.
  private readonly dropped = (): void => {
    this.subscription = undefined;
    this.listener.interrupted();
    this.readIn(RETRY_MS);
  };

  private readonly reconnected = (): void => {
    this.subscription = undefined;
    this.refresh();
  };

  private ping(): void {
    const { connection } = this.api;
    const isDead = this.awaitsPong;
    this.awaitsPong = false;
    if (!connection.connected) return;
    if (isDead) {
      this.dropped();
      connection.reconnect(true);
      return;
    }
    this.awaitsPong = true;
    const heard = () => (this.awaitsPong = false);
    connection.sendMessagePromise({ type: "ping" }).then(heard, heard);
  }

  private readIn(delay: number): void {
    if (!this.running || this.due <= performance.now() + delay) return;
    clearTimeout(this.timer);
    this.due = performance.now() + delay;
    this.timer = setTimeout(() => {
      this.due = Infinity;
      void this.read();
    }, delay);
  }

  private async read(): Promise<void> {
    // A subscription made now would never be answered.
    if (!this.api.connection.connected) {
      this.dropped();
      return;
    }
    try {
      await (this.subscription ??= this.subscribe());
      const overview = await this.api.overview();
      await this.listener.refreshed(overview);
      this.readIn(REFRESH_MS);
      // A silence that holds nothing runs out with no change to report.
      for (const { until } of overview.silences)
        this.readIn(Math.max(Date.parse(until) - Date.now(), RETRY_MS));
    } catch {
      this.listener.interrupted();
      this.readIn(RETRY_MS);
    }
  }

  private announce(uid: string): void {
    this.api.entry(uid).then(
      (entry) => this.listener.arrived?.(entry),
      // Only a toast is lost, and the next read reports the cause.
      () => undefined,
    );
  }

  private async subscribe() {
    try {
      return await this.api.subscribe(({ arrived }) => {
        if (arrived && this.listener.arrived) this.announce(arrived);
        this.refresh();
      });
    } catch (error) {
      this.subscription = undefined;
      throw error;
    }
  }
}
