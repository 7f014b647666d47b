import { html, nothing } from "lit";
import { nameOf, type App } from "../app";
import type { Answer, Outcome } from "../model";
import { t } from "../strings";

/** Who, by which channel, what became of it, and why. */
export function outcome(
  app: App,
  { person, channel, state, reason }: Outcome,
  label = t.states[state],
) {
  const whom = [person && nameOf(app.people, person), channel]
    .filter(Boolean)
    .join(" · ");
  return html`
    <div class="row">
      <b class="grow">${whom || reason}</b>
      <span class="tag ${state}">${label}</span>
    </div>
    ${whom ? html`<p class="hint">${reason}</p>` : nothing}
  `;
}

export const outcomeList = <Row extends Outcome>(
  app: App,
  outcomes: Row[],
  label?: (row: Row) => string,
) =>
  outcomes.length
    ? html`<ul class="lines">
        ${outcomes.map((row) => html`<li>${outcome(app, row, label?.(row))}</li>`)}
      </ul>`
    : nothing;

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
