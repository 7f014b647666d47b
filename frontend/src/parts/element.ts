import { Task, TaskStatus } from "@lit/task";
import { mdiAlertCircleOutline } from "@mdi/js";
import { html, LitElement, type CSSResultGroup } from "lit";
import { property } from "lit/decorators.js";
import { errorText, type App } from "../app";
import { Pending } from "../pending";
import { say } from "../strings";
import { controls } from "../styles";
import { notice } from "./controls";

/** A part of the panel that reads from the server or acts on it. */
export class AppElement extends LitElement {
  static override styles: CSSResultGroup = controls;

  @property({ attribute: false }) app!: App;
  protected readonly pending = new Pending(this, () => this.stalled());

  protected get busy(): boolean {
    return this.pending.busy;
  }

  /** Read now, whenever the server reports a change, and when `inputs` change. */
  protected live<T>(
    read: () => Promise<T>,
    inputs: () => unknown[] = () => [],
  ): Task<unknown[], T> {
    let app: App | undefined;
    const task: Task<unknown[], T> = new Task(this, {
      task: read,
      args: () => {
        // A change waits for the read under way, or in a flood none would finish.
        if (task.status !== TaskStatus.PENDING) app = this.app;
        return [app, ...inputs()];
      },
    });
    return task;
  }

  /** Draw what was read. The last value stays up while a newer one is on its way. */
  protected show<T>(
    task: Task<unknown[], T>,
    draw: (value: T) => unknown,
  ): unknown {
    if (task.status === TaskStatus.ERROR) {
      const again = html`<button @click=${() => task.run()}>
        ${say("tryAgain")}
      </button>`;
      return notice(mdiAlertCircleOutline, errorText(task.error), "", again);
    }
    if (task.value === undefined)
      return html`<p class="notice hint" role="status">${say("loading")}</p>`;
    return draw(task.value);
  }

  /** Act on a press, unless on an earlier one. A disabled button would lose focus. */
  protected async press(action: () => Promise<unknown>): Promise<void> {
    if (!this.busy) await this.act(action);
  }

  /** Do what the user asked, and tell them if it failed. */
  protected async act(action: () => Promise<unknown>): Promise<void> {
    try {
      await this.pending.follow(this.app.api.connection, action);
    } catch (error) {
      this.app.toast({ text: errorText(error) });
    } finally {
      this.app.refresh();
    }
  }

  /** Say that an order has had no reply. */
  protected stalled(): void {
    this.app.toast({ text: say("stalled") });
  }
}
