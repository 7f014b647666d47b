import ts from "typescript";
import { afterEach, describe, expect, it, vi } from "vitest";
import { Language } from "../src/language";
import english from "../src/languages/en.json";

type File = Record<string, Record<string, string>>;

declare global {
  interface ImportMeta {
    glob(pattern: string, options: object): Record<string, unknown>;
  }
}

const FILES = import.meta.glob(
  "../../custom_components/notify_tree/panel/languages/*.json",
  { eager: true, import: "default" },
) as Record<string, File>;
const SOURCES = import.meta.glob("../src/**/*.ts", {
  eager: true,
  import: "default",
  query: "?raw",
}) as Record<string, string>;
const PLURAL_FORM = /\.(zero|one|two|few|many)$/;

/** Each phrase with its placeholders. A plural form that has others is listed again. */
const outline = (file: File) =>
  new Set(
    Object.entries(file).flatMap(([section, phrases]) =>
      Object.entries(phrases).map(([key, text]) => {
        const placeholders = (text.match(/\{.*?\}/g) ?? []).sort().join();
        return `${section} ${key.replace(PLURAL_FORM, "")} ${placeholders}`;
      }),
    ),
  );

it.each(Object.entries(FILES))("%s has every phrase", (_, file) => {
  expect(outline(file)).toEqual(outline(english));
  for (const phrases of Object.values(file))
    for (const key of Object.keys(phrases))
      expect(phrases[key.replace(PLURAL_FORM, "")], key).toBeTruthy();
});

/** Each `say` with a written key, in which `${…}` stands for any word. */
function callsIn(node: ts.Node): { key: RegExp; given: string[] }[] {
  const within = node.getChildren().flatMap(callsIn);
  if (!ts.isCallExpression(node) || node.expression.getText() !== "say")
    return within;
  const [key, details] = node.arguments;
  const written = /^["`](.*)["`]$/.exec(key?.getText() ?? "")?.[1];
  if (!written) return within;
  const given =
    details && ts.isObjectLiteralExpression(details)
      ? details.properties.map(({ name }) => `{${name?.getText() ?? ""}}`)
      : [];
  return [
    ...within,
    { key: RegExp(`^${written.replace(/\$\{.*?\}/g, "\\w+")}$`), given },
  ];
}

const calls = Object.entries(SOURCES).flatMap(([path, text]) =>
  callsIn(ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true)),
);

// The type checker knows the keys of a JSON file, and not the placeholders.
it("is given every placeholder by the code", () => {
  const phrases = Object.entries({ ...english.shared, ...english.panel });
  const unfilled = calls.filter(
    ({ key, given }) =>
      !phrases.some(
        ([name, text]) =>
          key.test(name) &&
          (text.match(/\{.*?\}/g) ?? []).every((each) => given.includes(each)),
      ),
  );
  expect(calls.length).toBeGreaterThan(100);
  expect(unfilled).toEqual([]);
});

describe("a language", () => {
  const POLISH = {
    doors: "{count} drzwi",
    "doors.few": "{count} pary drzwi",
  };
  const GERMAN = { doors: "{count} Türen", to: "An {names}" };

  function open(reply: (path: string) => Promise<Response> = served) {
    const fetch = vi.fn(({ pathname }: URL) => reply(pathname));
    vi.stubGlobal("fetch", fetch);
    const language = new Language(
      new URL("http://127.0.0.1/tree/card.js?v=7&language=de&language=pl"),
    );
    const say = language.speaker({
      doors: "{count} doors",
      "doors.one": "{count} door",
      to: "To {names}",
    });
    return { language, say, fetch };
  }
  const served = (path: string) =>
    Promise.resolve(
      Response.json({ shared: path.endsWith("pl.json") ? POLISH : GERMAN }),
    );

  afterEach(() => vi.unstubAllGlobals());

  it("uses its base's file, once, and its own numbers", async () => {
    const { language, say, fetch } = open();
    await Promise.all([language.follow("de-CH"), language.follow("de-CH")]);
    expect(fetch.mock.calls.map(([url]) => url.href)).toEqual([
      "http://127.0.0.1/tree/languages/de.json?v=7&language=de&language=pl",
    ]);
    expect(say("doors", { count: 1200 })).toMatch(/^1['’]200 Türen$/);
    expect(say("to", { names: ["A", "B", "C"] })).toBe("An A, B und C");
    expect([language.span(5400), language.days(3)]).toEqual([
      "1 Std. 30 Min.",
      "3 Tage",
    ]);
  });

  it.each([
    [45, "45 s"],
    [90, "1 min 30 s"],
    [3600, "1 h"],
    [7317, "2 h 2 min"],
  ])("writes %d seconds as the server does", (seconds, text) => {
    expect(open().language.span(seconds)).toBe(text);
  });

  it("has its own plurals, and English for a missing phrase", async () => {
    const { language, say } = open();
    await language.follow("pl");
    expect([1, 2, 5].map((count) => say("doors", { count }))).toEqual([
      "1 drzwi",
      "2 pary drzwi",
      "5 drzwi",
    ]);
    expect(say("to", { names: "{count} $&" })).toBe("To {count} $&");
  });

  it("is English without a file", async () => {
    const { language, say, fetch } = open();
    await language.follow("fr");
    expect(say("to", { names: ["A", "B", "C"] })).toBe("To A, B and C");
    expect(say("doors", { count: 1 })).toBe("1 door");
    expect(fetch).not.toHaveBeenCalled();
  });

  it.each([
    () => Promise.reject(new TypeError("Failed to fetch")),
    () => Promise.resolve(Response.json({}, { status: 502 })),
    () => Promise.resolve(new Response("<html>")),
  ])("is English until a failed file loads", async (failure) => {
    const { language, say, fetch } = open();
    fetch.mockImplementationOnce(failure);
    await language.follow("de");
    expect([language.tag, say("doors", { count: 2 })]).toEqual([
      "en",
      "2 doors",
    ]);
    await language.follow("de");
    expect(say("doors", { count: 2 })).toBe("2 Türen");
  });

  it("ignores a file that comes after another choice", async () => {
    const { language, say } = open();
    await Promise.all([language.follow("de"), language.follow("en-GB")]);
    expect([language.tag, say("doors", { count: 2 })]).toEqual([
      "en-GB",
      "2 doors",
    ]);
  });
});
