import { html, nothing } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { headline, type Alert, type Priority, type TreeNode } from "../model";
import { field, options, priorityPicker, withValue } from "../parts/controls";
import { AppElement } from "../parts/element";
import { forecast } from "../parts/lines";
import { typeField } from "../parts/type-field";
import { t } from "../strings";

/** Who would hear a notification raised at one node, and why the others would not. */
@customElement("notify-tree-explain")
export class ExplainView extends AppElement {
  @property({ attribute: false }) node!: TreeNode;
  @state() private type = "";
  @state() private priority: Priority = "normal";

  /** The key of the alert whose incident is asked about. */
  @state() private alert = "";

  private readonly alerts = this.live(async () =>
    (await this.app.api.alerts()).alerts.filter(
      ({ watched }) => watched.length,
    ),
  );
  private readonly types = this.live(() => this.app.api.allTypes());
  private readonly explanation = this.live(
    () =>
      this.alert
        ? this.app.api.explainAlert(this.alert, this.node.id)
        : this.app.api.explain({
            source: this.node.id,
            type: this.type.trim() || undefined,
            priority: this.priority,
          }),
    () => [this.node.id, this.type, this.priority, this.alert],
  );

  override render() {
    const { app } = this;
    const { latest } = this.node;
    return html`
      <section class="card stack" aria-label=${t.tree.question}>
        <div>
          <h2>${t.tree.question}</h2>
          <p class="hint">${t.tree.raisedAt(this.node.name)}</p>
        </div>
        ${this.renderQuestion(this.alerts.value ?? [])}
        ${this.show(this.explanation, (explanation) => forecast(app, explanation))}
        ${
          latest
            ? html`<p class="hint clip">
                ${t.tree.latest}:
                <a href="${app.root}/history/${latest.uid}"
                  >${headline(latest)}</a
                >
              </p>`
            : nothing
        }
      </section>
    `;
  }

  /** An alert has its own audience, steps and reminders, so its type chooses it. */
  private renderQuestion(alerts: Alert[]) {
    const setType = (type: string) => {
      this.type = type;
      this.alert = alerts.find((each) => each.type === type.trim())?.key ?? "";
    };
    const setAlert = (key: string) => {
      this.alert = key;
      this.type = alerts.find((each) => each.key === key)?.type ?? this.type;
    };
    const raisers = [
      { id: "", name: t.tree.anAutomation },
      ...alerts.map(({ key, name }) => ({
        id: key,
        name: t.tree.anAlert(name),
      })),
    ];
    return [
      typeField(t.tree.type, this.types.value, this.type, setType),
      alerts.length
        ? field(
            t.tree.raisedBy,
            html`<select @change=${withValue(setAlert)}>
              ${options(raisers, this.alert)}
            </select>`,
          )
        : nothing,
      this.alert
        ? nothing
        : priorityPicker(
            this.priority,
            (priority) => (this.priority = priority),
          ),
    ];
  }
}
