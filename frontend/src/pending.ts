import type { ReactiveControllerHost } from "lit";
import { say } from "./card-strings";
import type { Connection } from "./hass";

/** How often Home Assistant must show a sign of life while an order is under way. */
export const PING_MS = 2500;

/** Follows the user's orders until Home Assistant confirms them. */
export class Pending {
  private orders = 0;
  private stalled = false;

  constructor(
    private readonly host: Pick<ReactiveControllerHost, "requestUpdate">,
    private readonly onStall?: () => void,
  ) {}

  get busy(): boolean {
    return this.orders > 0;
  }

  /** What to say beside the button that was pressed. */
  get status(): string {
    if (!this.busy) return "";
    return this.stalled ? say("stalled") : say("sending");
  }

  /** An order may be slow, so only an unanswered ping counts as a stall. */
  async follow<T>(connection: Connection, order: () => Promise<T>): Promise<T> {
    let pinging = false;
    const timer = setInterval(() => {
      this.setStalled(pinging);
      if (pinging) return;
      pinging = true;
      connection.sendMessagePromise({ type: "ping" }).then(
        () => (pinging = false),
        // The order itself fails with the same cause.
        () => undefined,
      );
    }, PING_MS);
    this.orders++;
    this.host.requestUpdate();
    try {
      return await order();
    } finally {
      clearInterval(timer);
      this.orders--;
      this.stalled = false;
      this.host.requestUpdate();
    }
  }

  private setStalled(stalled: boolean): void {
    if (stalled && !this.stalled) this.onStall?.();
    this.stalled = stalled;
    this.host.requestUpdate();
  }
}
