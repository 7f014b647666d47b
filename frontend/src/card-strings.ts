/** The words of the dashboard card, whose bundle every page loads. The panel has them too. */

import { language } from "./language";
import { shared } from "./languages/en.json";
import type { Clock } from "./clock";
import { HOME, type Holiday, type Silence } from "./model";

export const say = language.speaker(shared);

/** What a silence holds. */
export function silenceCovers({ type, at, place }: Silence): string {
  if (at === HOME || !place)
    return type
      ? say("silences.covers.type", { type })
      : say("silences.covers.everything");
  return type
    ? say("silences.covers.typeAtPlace", { type, place })
    : say("silences.covers.place", { place });
}

export const holidayText = ({ until, cover }: Holiday, clock: Clock) =>
  say("holiday.running", { time: clock.moment(until), names: cover });
