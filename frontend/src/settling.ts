/** How long a thing must have stood still before a tap can be meant for it. */
export const SETTLE_MS = 1000;

/** Knows since when each thing on the screen has been where it is. */
export class Settling {
  private spots = new Map<string, { position: number; since: number }>();

  /** Take all that is shown, by key. */
  note(positions: [string, number][], now = performance.now()): void {
    this.spots = new Map(
      positions.map(([key, position]) => {
        const spot = this.spots.get(key);
        return [
          key,
          spot?.position === position ? spot : { position, since: now },
        ];
      }),
    );
  }

  isSettled(key: string, now = performance.now()): boolean {
    const spot = this.spots.get(key);
    return spot !== undefined && now - spot.since >= SETTLE_MS;
  }
}
