import { css, html, nothing, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import { errorText } from "../app";
import { say } from "../strings";
import { controls } from "../styles";
import { submitted } from "./controls";
import { AppElement } from "./element";

interface Words {
  title: string;
  hint: string;
  submit: string;
  begun: string;
}

/** A form that starts a silence or a holiday. It fires `closed` once that is done or cancelled. */
export abstract class StartForm extends AppElement {
  static override styles = [
    controls,
    css`
      .buttons {
        justify-content: flex-end;
      }
    `,
  ];

  @state() protected problem = "";

  protected abstract get words(): Words;
  protected abstract fields(): TemplateResult;
  /** Say what must still be filled in, if anything. */
  protected abstract missing(): string;
  protected abstract start(): Promise<unknown>;

  override firstUpdated() {
    this.renderRoot.querySelector<HTMLElement>("input, select")?.focus();
  }

  override render() {
    const { title, hint, submit } = this.words;
    return html`<form
      class="card stack"
      aria-label=${title}
      @input=${() => (this.problem = "")}
      @submit=${submitted(() => this.press(() => this.submit()))}
    >
      <div>
        <h2>${title}</h2>
        <p class="hint">${hint}</p>
      </div>
      ${this.fields()}
      ${this.problem ? html`<p class="toned failed" role="alert">${this.problem}</p>` : nothing}
      <div class="row buttons">
        <button type="button" @click=${() => this.close()}>
          ${say("silences.cancel")}
        </button>
        <button class="filled" aria-disabled=${this.busy}>${submit}</button>
      </div>
    </form>`;
  }

  private async submit() {
    this.problem = this.missing();
    if (this.problem) return;
    try {
      await this.start();
    } catch (error) {
      this.problem = errorText(error);
      return;
    }
    this.app.toast({ text: this.words.begun });
    this.close();
  }

  private close() {
    this.dispatchEvent(new Event("closed"));
  }
}
