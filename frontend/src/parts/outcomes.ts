import type { Answer } from "../model";
import { t } from "../strings";

/** Who answered a notification, and what. */
export function answerText({
  acknowledged_by_name,
  answer,
  answers,
}: Answer): string {
  const who = acknowledged_by_name ?? "";
  if (answer === null) return t.card.acknowledged(who);
  return t.card.answered(
    answers.find(({ id }) => id === answer)?.title ?? answer,
    who,
  );
}
