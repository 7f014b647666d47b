import type { SnoozeScope } from "../model";
import { say } from "../strings";

/** What a snooze covers, or would cover. */
export function snoozeCovers({ group, thread, type, source }: SnoozeScope) {
  const extent = group ? "group" : thread ? "thread" : "single";
  return source
    ? say(`card.snoozeCovers.${extent}AndType`, { type, source })
    : say(`card.snoozeCovers.${extent}`);
}
