import { html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { headline, type Alert, type Priority, type TreeNode } from "../model";
import { field, options, priorityPicker, withValue } from "../parts/controls";
import { AppElement } from "../parts/element";
import { forecast } from "../parts/lines";
import { typeField } from "../parts/type-field";
import type { AlertForecast, Forecast } from "../reach";
import { say } from "../strings";

export interface Question {
  type: string;
  priority: Priority;
  /** The key of the alert whose incident is asked about, if any. */
  alert: string;
}

/** Who would hear a notification raised at one node, and why the others would not. */
@customElement("notify-tree-explain")
export class ExplainView extends AppElement {
  @property({ attribute: false }) node!: TreeNode;
  @property({ attribute: false }) question!: Question;
  @property({ attribute: false }) ask!: (changes: Partial<Question>) => void;

  /** The server falls back on its first sensor, if this one is not at the node. */
  @state() private sensor?: string;

  private readonly alerts = this.live(
    async () => (await this.app.api.alerts()).alerts,
  );
  private readonly types = this.live(() => this.app.api.allTypes());
  private readonly explanation = this.live(
    (): Promise<AlertForecast | Forecast> => {
      const { type, priority, alert } = this.question;
      const source = this.node.id;
      return alert
        ? this.app.api.explainAlert(alert, source, this.sensor)
        : this.app.api.explain(
            {
              source,
              type: type.trim() || undefined,
              priority,
            },
            true,
          );
    },
    () => [this.node.id, this.question, this.sensor],
  );

  override render() {
    const { app } = this;
    const { latest } = this.node;
    return html`
      <section class="card stack" aria-label=${say("tree.question")}>
        <div>
          <h2>${say("tree.question")}</h2>
          <p class="hint">${say("tree.raisedAt", { place: this.node.name })}</p>
        </div>
        ${this.renderQuestion(this.alerts.value ?? [])}
        ${this.show(this.explanation, (found) => ("sensors" in found ? this.renderAlert(found) : forecast(app, found)))}
        ${
          latest
            ? html`<p class="hint clip">
                ${say("tree.latest")}
                <a href="${app.root}/history/${latest.uid}"
                  >${headline(latest)}</a
                >
              </p>`
            : nothing
        }
      </section>
    `;
  }

  private renderAlert({
    enabled,
    sensors,
    sensor,
    forecast: foreseen,
  }: AlertForecast) {
    if (!foreseen)
      return html`<p class="toned high">
        ${enabled ? say("tree.nothingWatched", { place: this.node.name }) : say("tree.alertOff")}
      </p>`;
    return [
      field(
        say("tree.sensor"),
        html`<select @change=${withValue((id) => (this.sensor = id))}>
          ${options(sensors, sensor ?? "")}
        </select>`,
      ),
      forecast(this.app, foreseen),
    ];
  }

  /** An alert has its own audience, steps and reminders, so its type chooses it. */
  private renderQuestion(alerts: Alert[]) {
    const { type, priority, alert } = this.question;
    const setType = (type: string) =>
      this.ask({
        type,
        alert: alerts.find((each) => each.type === type.trim())?.key ?? "",
      });
    const setAlert = (alert: string) =>
      this.ask({
        alert,
        type: alerts.find(({ key }) => key === alert)?.type ?? type,
      });
    const raisers = [
      { id: "", name: say("tree.anAutomation") },
      ...alerts.map(({ key, name }) => ({
        id: key,
        name: say("tree.anAlert", { name }),
      })),
    ];
    return [
      typeField(say("tree.type"), this.types.value, type, setType),
      alerts.length
        ? field(
            say("tree.raisedBy"),
            html`<select @change=${withValue(setAlert)}>
              ${options(raisers, alert)}
            </select>`,
          )
        : nothing,
      alert
        ? nothing
        : priorityPicker(priority, (priority) => this.ask({ priority })),
    ];
  }
}
