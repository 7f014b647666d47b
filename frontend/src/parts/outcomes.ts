import type { Answer, Outcome } from "../model";
import { isKey, say } from "../strings";

/** Who answered a notification, and what. */
export function answerText({
  acknowledged_by_name,
  answer,
  answers,
}: Answer): string {
  const who = acknowledged_by_name ?? "";
  if (answer === null) return say("card.acknowledged", { who });
  return say("card.answered", {
    answer: answers.find(({ id }) => id === answer)?.title ?? answer,
    who,
  });
}

/** By which way an answer came. Another site may name a way that is unknown here. */
export function answerWay(way: string): string {
  const key = `answerWay.${way}`;
  return isKey(key) ? say(key) : way;
}

export const resolvedText = (allClear: string | null) =>
  allClear ? say("card.resolved.allClear", { allClear }) : say("card.resolved");

/** What became of a message that the user has just written. */
export function outcomeText({ reached, missed }: Outcome): string {
  if (!reached) return say("send.reachedNobody");
  return missed.length
    ? say("send.sentExcept", { names: missed })
    : say("send.sent");
}
