import type { KnownType } from "./model";

/** Whether a name, or a pattern such as `chore.*`, fits any known type. */
export function isKnown(known: KnownType[], pattern: string): boolean {
  // A set in brackets counts as any character, so that no warning is ever false.
  const source = pattern
    .replace(/\[.[^\]]*\]/g, "?")
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replaceAll("?", ".")
    .replace(/\*+/g, ".*");
  const fits = new RegExp(`^${source}$`, "isu");
  return known.some(({ type }) => fits.test(type));
}

/** The types whose name or example has some text, since people remember titles. */
export function suggest(known: KnownType[], text: string): KnownType[] {
  const wanted = text.toLowerCase().replaceAll("*", "");
  return known.filter(({ type, example }) =>
    `${type} ${example}`.toLowerCase().includes(wanted),
  );
}
