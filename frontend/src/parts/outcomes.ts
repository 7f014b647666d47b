import { html, nothing } from "lit";
import { nameOf, type App } from "../app";
import type { Answer, Explanation, Foreseen, Outcome } from "../model";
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

/** One row for all the channels by which a person fares the same. */
function joinChannels<Row extends Foreseen>(rows: Row[]): Row[] {
  const joined = new Map<string, Row>();
  for (const row of rows) {
    const key = JSON.stringify([
      row.person,
      row.state,
      row.reason,
      row.state === "held" && row.sent_at,
    ]);
    const channels = [joined.get(key)?.channel, row.channel].filter(Boolean);
    joined.set(key, { ...row, channel: channels.join(", ") });
  }
  return [...joined.values()];
}

/** What `explain` foresees: who is sent it now and later, then, folded, who is not. */
export function forecast(app: App, { deliveries, steps }: Explanation) {
  const skipped = ({ state }: Outcome) => state === "skipped";
  const toAdmins = ({ round }: Foreseen) => round === "admins";
  const planned = (row: Foreseen) => !skipped(row) && !toAdmins(row);
  const told = joinChannels(deliveries.filter(planned));
  const leftOut = joinChannels(
    deliveries.filter((row) => skipped(row) && !toAdmins(row)),
  );
  const later = joinChannels(steps.filter(planned));
  const admins = joinChannels(
    [...deliveries, ...steps].filter((row) => toAdmins(row) && !skipped(row)),
  );
  const when = ({ state, sent_at, after }: Foreseen & { after?: number }) => {
    if (state === "held" && sent_at)
      return t.tree.goesAt(app.clock.moment(sent_at));
    if (after) return t.tree.after(t.span(after));
    return state === "waiting" ? t.tree.atOnce : t.states[state];
  };
  return html`
    ${told.length ? html`<div class="forecast">${outcomeList(app, told, when)}</div>` : admins.length ? nothing : html`<p>${t.tree.nobody}</p>`}
    ${
      admins.length
        ? html`<h3 class="hint">${t.tree.adminsTold}</h3>
            ${outcomeList(app, admins, when)}`
        : nothing
    }
    ${
      later.length
        ? html`<h3 class="hint">${t.tree.ifUnanswered}</h3>
            ${outcomeList(app, later, when)}`
        : nothing
    }
    ${
      leftOut.length
        ? html`<details ?open=${!told.length}>
            <summary>${t.tree.leftOut(leftOut.length)}</summary>
            ${outcomeList(app, leftOut)}
          </details>`
        : nothing
    }
  `;
}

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
