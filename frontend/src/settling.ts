/** How long a thing must have stood still before a tap can be meant for it. */
export const SETTLE_MS = 1000;

/** Knows since when each thing on the screen has been where it is. */
export class Settling {
  private spots = new Map<string, { position: number; since: number }>();

  /** Take all that is shown, by key, and return whether any of it is new or moved. */
  note(
    positions: Iterable<[string, number]>,
    now = performance.now(),
  ): boolean {
    const before = this.spots;
    this.spots = new Map();
    let moved = false;
    for (const [key, position] of positions) {
      const spot = before.get(key);
      const stayed = spot?.position === position;
      this.spots.set(key, stayed ? spot : { position, since: now });
      moved ||= !stayed;
    }
    return moved;
  }

  isSettled(key: string, now = performance.now()): boolean {
    const spot = this.spots.get(key);
    return spot !== undefined && now - spot.since >= SETTLE_MS;
  }
}
