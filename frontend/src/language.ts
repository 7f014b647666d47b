/** The language that the screens are in. English is built in, and any other is fetched. */

import type { ReactiveController, ReactiveElement } from "lit";

type Templates = Partial<Record<string, string>>;
/** A list is joined, a number is formatted, and `count` picks the plural form. */
export type Details = Record<string, string | number | string[]>;

const ENGLISH = "en";
const MINUTE = 60;
const HOUR = 3600;

const baseOf = (tag: string) => tag.replace(/-.*/, "");

export class Language {
  /** The tag of what is shown, such as `de-CH`. It is English until a file has loaded. */
  tag = ENGLISH;
  private templates: Templates = {};
  private wanted?: string;
  private loading = Promise.resolve();

  /** The bundle's address has the version of the files, and the languages on offer. */
  constructor(private readonly bundle: URL) {}

  /** Show a language, or English if it has no file or the file fails to load. */
  follow(tag: string): Promise<void> {
    if (tag !== this.wanted) {
      this.wanted = tag;
      this.loading = this.load(tag);
    }
    return this.loading;
  }

  /** Return the function that says the phrases of an English file. */
  speaker<Key extends string>(english: Record<Key, string>) {
    return (key: Exclude<Key, `${string}.one`>, details: Details = {}) => {
      const template =
        pick(this.templates, this.tag, key, details) ??
        pick(english, ENGLISH, key, details) ??
        key;
      return template.replace(/\{(\w+)\}/g, (placeholder, name: string) => {
        const detail = details[name] ?? placeholder;
        if (typeof detail === "number") return this.number(detail);
        return typeof detail === "string" ? detail : this.list(detail);
      });
    };
  }

  list(items: string[]): string {
    // The server's English has no comma before "and" either.
    const tag = this.tag === ENGLISH ? "en-GB" : this.tag;
    return new Intl.ListFormat(tag).format(items);
  }

  number(value: number, options?: Intl.NumberFormatOptions): string {
    return value.toLocaleString(this.tag, options);
  }

  /** A duration as people say it, and in English as the server writes it: "2 h 5 min". */
  span(seconds: number): string {
    const step = seconds < 10 * MINUTE ? 1 : MINUTE;
    const rounded = Math.max(Math.round(seconds / step) * step, 1);
    const amounts = [
      ["hour", "h", Math.floor(rounded / HOUR)],
      ["minute", "min", Math.floor((rounded % HOUR) / MINUTE)],
      ["second", "s", rounded % MINUTE],
    ] as const;
    return amounts
      .filter(([, , amount]) => amount)
      .map(([unit, symbol, amount]) =>
        baseOf(this.tag) === ENGLISH
          ? `${amount} ${symbol}`
          : this.number(amount, { style: "unit", unit }),
      )
      .join(" ");
  }

  days(days: number): string {
    return this.number(days, {
      style: "unit",
      unit: "day",
      unitDisplay: "long",
    });
  }

  private async load(tag: string): Promise<void> {
    const base = baseOf(tag);
    const offered = this.bundle.searchParams.getAll("language").includes(base);
    const templates = offered
      ? await this.fetch(base).catch(() => undefined)
      : undefined;
    if (tag !== this.wanted) return;
    // The next screen that opens tries a failed file again.
    if (offered && !templates) this.wanted = undefined;
    this.templates = templates ?? {};
    this.tag = templates || base === ENGLISH ? tag : ENGLISH;
  }

  private async fetch(base: string): Promise<Templates> {
    const address = `languages/${base}.json${this.bundle.search}`;
    const response = await fetch(new URL(address, this.bundle));
    if (!response.ok) throw new Error(response.statusText);
    const file = (await response.json()) as Record<string, Templates>;
    return { ...file.shared, ...file.panel };
  }
}

function pick(
  templates: Templates,
  tag: string,
  key: string,
  { count }: Details,
): string | undefined {
  if (typeof count !== "number") return templates[key];
  const form = new Intl.PluralRules(tag).select(count);
  return templates[`${key}.${form}`] ?? templates[key];
}

export const language = new Language(new URL(import.meta.url));

/** Keeps an element in the user's language. The element never waits for the file. */
export class LanguageFollower implements ReactiveController {
  private followed?: string;
  private drawn = language.tag;

  constructor(
    private readonly host: ReactiveElement,
    private readonly wanted: () => string | undefined,
    private readonly changed?: () => void,
  ) {}

  hostUpdate(): void {
    // A screen reader picks its voice by this.
    this.host.lang = language.tag;
    const tag = this.wanted();
    if (!tag || tag === this.followed) return;
    this.followed = tag;
    void language.follow(tag).then(() => this.redraw());
  }

  hostDisconnected(): void {
    this.followed = undefined;
  }

  private redraw(): void {
    if (this.drawn === language.tag) return;
    this.drawn = language.tag;
    this.host.requestUpdate();
    this.changed?.();
  }
}
