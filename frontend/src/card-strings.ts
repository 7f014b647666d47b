/** The words of the dashboard card, whose bundle every page loads. The panel has them too. */

export const count = (n: number, one: string, many: string) =>
  `${n} ${n === 1 ? one : many}`;

export const quoted = (type: string) => `“${type}”`;

export const list = (items: string[]) =>
  new Intl.ListFormat("en-GB").format(items);

export const cardStrings = {
  name: "Notify Tree",
  loading: "Loading…",
  connectionLost: "The connection to Home Assistant was lost.",
  sending: "Sending…",
  stalled:
    "Home Assistant has not confirmed this, so it may not have happened. Check your connection.",
  moved: "The list has just moved, so that tap did nothing. Look again.",
  justNow: "just now",
  search: "Search",
  place: "Place",
  priority: "Priority",
  priorities: {
    low: "Low",
    normal: "Normal",
    high: "High",
    critical: "Critical",
  },
  placeKinds: {
    floor: "Floors",
    area: "Areas",
    label: "Labels",
    site: "Sites",
  },

  dashboard: {
    description:
      "Open incidents and what needs you, with the buttons that answer them.",
    allWell: "All is well",
    open: (n: number) => `${count(n, "thing needs", "things need")} attention`,
    asking: (titles: string[]) => `Waiting for an answer: ${list(titles)}`,
    more: (n: number) =>
      `${count(n, "incident is", "incidents are")} open and not shown here.`,
    interrupted: "Waiting for Notify Tree. This card may be out of date.",
    cleared: "It has cleared for now.",
    answered: (title: string) => `Answered: ${title}`,
    late: "It was already answered, or had ended.",
    silencedUntil: (time: string) => `Silenced for everybody until ${time}`,
    wholeHomeInstead: (cause: string) =>
      `This card shows the whole home, since its place was not found: ${cause}`,
    placeHint: "The card shows what happens at this place, and in all of it.",
    badPlace: "“at” must be one place, as in area:kitchen.",
  },

  silences: {
    title: "Silenced for everybody",
    covers: (type: string | null, place: string | null) =>
      `${type ? `Type ${quoted(type)}` : "Everything"} ${place ? `at ${place}` : "in the whole home"}`,
    criticalsHeld: "Critical alarms are held too.",
    criticalsPass: "It does not hold critical alarms.",
    wholeHome: "The whole home",
  },

  card: {
    acknowledge: "Acknowledge",
    from: (name: string) => `From ${name}`,
    acknowledged: (who: string) => `Acknowledged by ${who}`,
  },
};
