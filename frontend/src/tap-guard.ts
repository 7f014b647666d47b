import type { ReactiveController, ReactiveControllerHost } from "lit";
import { SETTLE_MS, Settling } from "./settling";

// Nothing reports that an element was pushed aside, as by an image that loads above it.
const LOOK_MS = 200;

let answeredAt = -Infinity;

/** How far down its page an element is, however far the page is scrolled. */
export function depthOf(element: HTMLElement): number {
  const parent = element.offsetParent;
  return (
    element.offsetTop + (parent instanceof HTMLElement ? depthOf(parent) : 0)
  );
}

/** Lets a tap answer only what has been on the screen, under a still button, to be read. */
export class TapGuard implements ReactiveController {
  private readonly settling = new Settling();
  private timer?: ReturnType<typeof setTimeout>;
  private drawn = "";

  /** `shown` gives the key and the position of each thing that can be answered. */
  constructor(
    private readonly host: ReactiveControllerHost & HTMLElement,
    private readonly shown: () => [key: string, position: number][],
  ) {
    host.addController(this);
  }

  /** An answer is about to rearrange the page, and may scroll it under the finger. */
  static answered(): void {
    answeredAt = performance.now();
  }

  hostConnected(): void {
    this.host.requestUpdate();
  }

  hostUpdated(): void {
    this.look();
  }

  hostDisconnected(): void {
    this.look();
  }

  isSettled(key: string): boolean {
    const now = performance.now();
    return now - answeredAt >= SETTLE_MS && this.settling.isSettled(key, now);
  }

  /** A key press goes to the focused button wherever it is, and so is never astray. */
  admits(click: MouseEvent, key: string): boolean {
    this.look();
    return click.detail === 0 || this.isSettled(key);
  }

  private look(): void {
    const shown = this.host.isConnected ? this.shown() : [];
    this.settling.note(shown);
    clearTimeout(this.timer);
    if (shown.length) this.timer = setTimeout(() => this.look(), LOOK_MS);
    const settled = shown.filter(([key]) => this.isSettled(key)).join();
    if (settled !== this.drawn) this.host.requestUpdate();
    this.drawn = settled;
  }
}
