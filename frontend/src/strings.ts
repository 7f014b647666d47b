/** Every word that the panel shows. Reasons and errors come from the server. */

import { cardStrings, count, list, quoted } from "./card-strings";
import type { SnoozeScope } from "./model";

/** What a suggestion has found, by device class or preset. */
const FOUND: Record<string, [one: string, many: string]> = {
  moisture: ["leak sensor", "leak sensors"],
  smoke: ["smoke detector", "smoke detectors"],
  gas: ["gas detector", "gas detectors"],
  carbon_monoxide: ["carbon monoxide detector", "carbon monoxide detectors"],
  door: ["door", "doors"],
  garage_door: ["garage door", "garage doors"],
  garage: ["garage door opener", "garage door openers"],
  battery: ["battery", "batteries"],
};

const ANSWER_WAYS: Record<string, string> = {
  push: "By a button on the phone",
  link: "By a link",
  sms: "By SMS",
  call: "By a key in a call",
  telegram: "By a button in Telegram",
  panel: "In the panel",
  card: "On the dashboard card",
  action: "By an action",
  mqtt: "Over MQTT",
};

export const t = {
  ...cardStrings,
  menu: "Sidebar",
  back: "Back",
  dismiss: "Dismiss",
  undo: "Undo",
  tryAgain: "Try again",
  interrupted: "Waiting for Notify Tree. This page will catch up by itself.",
  older: "Show older",
  noMatch: "Nothing matches",
  noMatchHint: "Try other words, or clear the filter.",
  partialSearch:
    "Older notifications are still being prepared for search, and may be missing here.",
  noPerson: "You have no inbox yet",
  noPersonHint:
    "Notifications go to people, and your login is linked to no person. An admin can link it under Settings, People.",
  openPeople: "Open People",
  span: (seconds: number) =>
    seconds % 60
      ? `${seconds} s`
      : seconds % 3600
        ? `${seconds / 60} min`
        : `${seconds / 3600} h`,
  answerWay: (way: string) => ANSWER_WAYS[way] ?? way,
  remove: (name: string) => `Remove ${name}`,

  tabs: {
    inbox: "Inbox",
    send: "Send",
    settings: "Settings",
    tree: "Tree",
    history: "History",
    health: "Health",
    alerts: "Alerts",
    more: "More",
  },
  states: {
    waiting: "Waiting",
    held: "Held",
    sent: "Sent",
    handed_over: "Handed over",
    failed: "Failed",
    skipped: "Skipped",
  },

  inbox: {
    needsMe: "Needs you",
    rest: "Everything else",
    unread: "Unread",
    unreadCount: (n: string) => `${n} unread`,
    markAllRead: "Mark all read",
    markResultsRead: "Mark these results read",
    markedAll: "Everything is marked read",
    markedResults: (words: string) =>
      `The results for ${quoted(words)} are marked read`,
    empty: "Nothing here yet",
    emptyHint:
      "What your home tells you arrives here, even when your phone is kept quiet.",
    allRead: "You have read everything",
    myDeliveries: "How it was sent to you",
    view: "View",
    matchAbove: "A group under “Needs you” matches.",
  },

  alerts: {
    title: "Your alerts",
    none: "There are no alerts yet.",
    add: "Add alert",
    edit: "Edit",
    inYaml: (key: string) => `In YAML, as alerts.${key}`,
    off: "Turned off",
    fine: "All is well",
    idle: "Watches nothing",
    incidents: (n: number) => count(n, "incident", "incidents"),
    withoutData: (n: number) => `${n} with no data`,
    noData: "No data",
    noDataFrom: (names: string) => `No data from ${names}`,
    wrong: (names: string) => `Now: ${names}`,
    some: (names: string[], all: number) =>
      list(
        all > names.length ? [...names, `${all - names.length} more`] : names,
      ),
    watches: (n: number) => `Watches ${count(n, "entity", "entities")}`,
    leavesOut: (n: number) => `Leaves out ${n}, and why`,
    noisiest: (days: number) => `Noisiest in the last ${days} days`,
    raised: (n: number, type: string) =>
      `${count(n, "notification", "notifications")} of type ${quoted(type)}`,
  },

  suggestions: {
    title: "Suggested for your home",
    found: (found: Record<string, number>) =>
      list(
        Object.entries(found).map(([kind, n]) =>
          count(n, ...(FOUND[kind] ?? ["device", "devices"])),
        ),
      ),
    does: {
      leak: "Rings through silence until someone acknowledges.",
      smoke: "Rings through silence until someone acknowledges.",
      door: "Tells of a door that has been open for 10 min, then reminds.",
      battery: "Lists the batteries below 15% in one daily message.",
      offline: "Tells of devices that have been unavailable for 30 min.",
    },
    told: "Told:",
    first: "Told first:",
    next: (span: string) => `Next, after ${span} with no answer:`,
    whom: (names: string[], byPlace: boolean) =>
      list(byPlace ? [...names, "anyone placed where it happens"] : names) ||
      "nobody",
    unreached: (names: string[]) =>
      `${list(names)} would get it only in the inbox, for lack of a phone or a channel that takes it.`,
    turnOn: "Turn on",
    on: "On",
    turnedOn: (name: string) => `${name} is on`,
  },

  group: {
    size: (n: number) => `Group of ${n}`,
    members: "In this group",
    search: "Search this group",
    showing: (n: number, all: number) => `Showing ${n} of ${all}`,
    more: "Show more",
    oneAnswer: "One answer or snooze covers all of them.",
    member: "In a group",
    memberHint:
      "People get one message for the group, and their answer covers all its members that were addressed to them.",
    states: {
      acknowledged: "Answered",
      expired: "Lapsed",
      resolved: "Resolved",
      replaced: "Replaced",
    },
  },

  silences: {
    ...cardStrings.silences,
    setBy: (who: string, time: string) => `Set by ${who}. Ends ${time}.`,
    end: "End now",
    endNamed: (covers: string) => `End now: ${covers}`,
    ended: "The silence has ended",
    add: "Set a silence",
    hint: "Holds messages for everybody. When it ends, what is still wrong is told.",
    type: "Type (optional)",
    duration: "For",
    days: (n: number) => count(n, "day", "days"),
    includeCritical: "Include critical alarms",
    warning:
      "Nobody will be told of a fire, a leak or any other critical alarm that this covers, until it ends. It can last 24 hours at most.",
    incomplete: "Choose a place, or give a type.",
    cancel: "Cancel",
    submit: "Silence",
    begun: "The silence has begun",
  },

  card: {
    ...cardStrings.card,
    snooze: "Snooze",
    snoozeFor: "Snooze for",
    snoozedFor: (span: string) => `Snoozed for ${span}`,
    endSnooze: "End snooze",
    held: (kind: string, until: string | null) => {
      if (kind === "digest") return "Waits for your digest";
      if (!until) return "Held back from your phone for now";
      if (kind === "quiet_hours")
        return `Held by your quiet hours until ${until}`;
      if (kind === "silence") return `Held by a silence until ${until}`;
      return `Held back from your phone until ${until}`;
    },
    snoozedUntil: (time: string) => `Snoozed until ${time}`,
    snoozeCovers: ({ group, thread, type, source }: SnoozeScope) => {
      const parts = [
        group ? "this whole group" : "this notification",
        ...(thread && !group ? ["its thread"] : []),
        ...(source ? [`anything of type ${quoted(type)} from ${source}`] : []),
      ];
      return `A snooze covers ${list(parts)}, for you only. A higher priority still gets through.`;
    },
    snoozedWithAnother:
      "Your snooze of a like notification covers it, and “End snooze” wakes both.",
    expired: "Nobody answered in time. A late answer still counts.",
    open: "Open link",
    image: "Attached image",
    answered: (answer: string, who: string) => `${who} answered “${answer}”`,
    late: (outcome: string) => `Too late. ${outcome}`,
    resolved: (allClear: string | null) =>
      allClear ? `Resolved: ${allClear}` : "Resolved",
    replaced: "Replaced or cleared",
    unanswered: "Unanswered",
  },

  send: {
    place: cardStrings.place,
    toPlace: "To a place",
    toPeople: "To people",
    recipients: "Recipients",
    title: "Title (optional)",
    message: "Message",
    ack: "Ask for an acknowledgement",
    critical:
      "Critical passes quiet hours and mutes, and rings on a silenced phone.",
    audience: "Who will hear it",
    audienceHint:
      "An inbox gets it at once. Each person’s own settings decide when a phone rings.",
    how: "How, and why",
    pickSomeone: "Choose at least one person.",
    nobody: "No person would get this.",
    send: "Send",
    sendAnyway: "Send anyway",
    shared: (channel: string) => `${channel}, a shared channel`,
    sharedHint: "Everybody who follows a shared channel can read it.",
    later: (name: string) => `${name}, later`,
    missed: (name: string) => `${name} would not get this.`,
    missedBelow: (name: string, priority: string) =>
      `${name} would not get this. Choose ${priority} to reach them.`,
    recent: "Sent by you",
    to: (names: string[]) => `To ${list(names)}`,
    unanswered: "No answer yet",
    sent: "Sent",
    notStored: "Sent, but it could not be saved to disk.",
  },

  types: {
    known: "Known types",
    unknown: (text: string) =>
      `No recent notification has the type ${quoted(text)}. A type is not a title.`,
    own: (type: string) => `Type: ${type}`,
    mute: "Mute this type",
    unmute: "Unmute this type",
    muted: (type: string) => `The type ${quoted(type)} is muted for you`,
    unmuted: (type: string) => `The type ${quoted(type)} is no longer muted`,
  },

  settings: {
    save: "Save",
    saved: "Saved",
    promise:
      "Critical notifications pass quiet hours, mutes and snoozes. Your inbox always gets everything.",
    quietHours: "Quiet hours",
    quietHint: (zone: string) =>
      `Messages wait, then come as one summary. Times are in ${zone}.`,
    from: "From",
    to: "Until",
    days: "Starting on",
    minPriority: "Minimum priority",
    minPriorityHint: "The least that each channel may bother you with.",
    atLeast: {
      low: "Everything",
      normal: "Normal and above",
      high: "High and above",
      critical: "Critical only",
    },
    muted: "Muted",
    mutedHint: "Muting a place also mutes everything in it.",
    type: "Mute a type",
    mute: "Mute",
    muteAnyway: "Mute anyway",
    place: "Mute a place",
    choose: "Choose…",
    snoozes: "Snoozes",
    noSnoozes:
      "Nothing is snoozed. Snooze a notification from its card in the inbox.",
    endSnooze: "End now",
  },

  tree: {
    question: "Who would hear this?",
    raisedAt: (place: string) => `Raised at ${place}. Nothing is sent.`,
    type: "Type",
    latest: "Latest here",
    expand: (name: string) => `Show what is in ${name}`,
    hint: "A notification travels up from its source. People and channels hear what is raised at or below them.",
    raisedBy: "Raised by",
    anAutomation: "An automation",
    anAlert: (name: string) => `The alert ${name}`,
  },

  reach: {
    title: "Did it reach them?",
    fates: {
      answered: "Answered",
      picked_up: "Picked up",
      confirmed: "Delivered",
      sent: "Sent",
      handed_over: "Handed over",
      elsewhere: "Sent by another site",
      waiting: "Not yet",
      held: "Held",
      failed: "Failed",
      skipped: "Not sent",
      left_out: "Left out",
    },
    willGo: "Goes",
    fateAt: (fate: string, time: string) => `${fate} ${time}`,
    ways: (ways: string[]) => `By ${list(ways)}`,
    remark: (way: string, reason: string) => `${way}: ${reason}`,
    notBy: (way: string, reason: string) => `Not by ${way}: ${reason}`,
    repeated: (n: number, last: string) => `${n} times, the last at ${last}`,
    unusedShared: (n: number) =>
      `${count(n, "shared channel", "shared channels")} left out`,
    nobody: "Nobody would be sent this.",
    adminsTold: "It reaches nobody, so the admins are told.",
    atOnce: "At once",
    after: (span: string) => `After ${span}`,
    goesAt: (time: string) => `Goes ${time}`,
    ifUnanswered: "If nobody answers",
    rounds: {
      step: (n: number) => `Escalation step ${n}`,
      admins: () => "It had reached nobody, so the admins were told",
      reminder: (n: number) => count(n, "reminder", "reminders"),
    },
    goesTo: (names: string[]) => `To ${list(names)}`,
    goesToNobody: "Skipped, since it can reach nobody",
    reminders: (gaps: string[]) =>
      gaps.length > 1
        ? `Reminders follow with gaps of ${list(gaps)}. The last gap repeats.`
        : `A reminder follows every ${list(gaps)}.`,
  },

  history: {
    anyone: "Anyone",
    anywhere: "Anywhere",
    person: "Person",
    empty: "Nothing has been raised yet",
    emptyHint: "Send a message, or call notify_tree.send from an automation.",
    timeline: "Timeline",
    raised: (place: string) => `Raised at ${place}`,
    by: {
      person: (name: string) => `By ${name}`,
      user: (name: string) => `By the user ${name}`,
      automation: (name: string) => `By the automation ${name}`,
      script: (name: string) => `By the script ${name}`,
      alert: (name: string) => `By the alert ${name}`,
      mqtt: (topic: string) => `Over MQTT ${topic}`,
      site: (name: string) => `By the site ${name}`,
      system: () => "By Home Assistant",
    },
    occurred: "Happened",
    tally: (n: number, state: string) => `${n} ${state.toLowerCase()}`,
    reachedNobody: "Sent to nobody",
    addressed: "Hide what left them out",
    unrecorded: "It was not addressed to this person.",
    resolve: "Resolve",
    resolving: {
      title: "Resolve it for everybody?",
      unsent: (names: string[]) =>
        `It has not yet been sent to ${list(names)}, and then never will be.`,
      steps: (n: number) =>
        `${count(n, "escalation step", "escalation steps")} will not run.`,
      reminders: "Its reminders stop.",
      question: "Nobody is asked for an answer any more.",
      problem:
        "Its problem is still there, and nobody is told again until it has ended and come back.",
      always:
        "It is cleared from phones, and stays in the inbox. This cannot be undone.",
      confirm: "Resolve for everybody",
      keep: "Keep it open",
    },
    facts: { type: "Type", source: "Source", thread: "Thread", id: "ID" },
  },

  rehearsal: {
    title: "Rehearse an alarm",
    hint: "A test goes the way of a real alarm, and tells nobody else. Silence the phone first, and hear whether it rings.",
    section: "Rehearsals",
    form: "Send a test",
    open: "Rehearse",
    openFor: (name: string) => `Rehearse with ${name}`,
    never: "No test answered yet",
    answered: {
      low: (time: string, way: string) =>
        `Answered a low test, ${time} · ${way}`,
      normal: (time: string, way: string) =>
        `Answered a normal test, ${time} · ${way}`,
      high: (time: string, way: string) =>
        `Answered a high test, ${time} · ${way}`,
      critical: (time: string, way: string) =>
        `Answered a critical test, ${time} · ${way}`,
    },
    channel: "Channel",
    everyChannel: "Every personal channel",
    choose: "Choose…",
    shared: "Everyone who reads or hears this channel gets the test.",
    nobody: "Nobody has an address for this channel.",
    noWay: "No phone or address is known, so no alarm can be sent.",
    ack: "Ask for an answer",
    send: "Send the test",
  },

  health: {
    waiting: "Waiting",
    held: "Held",
    stuck: "Stuck",
    stuckTitle: "Stuck",
    channels: "Channels",
    working: "No problem seen",
    recovered: (time: string, cause: string) =>
      `Nothing is failing now. The last fault, ${time}: ${cause}`,
    unsent: (n: number) =>
      `${count(n, "message has", "messages have")} failed for good.`,
    moreFaults: (n: number) =>
      `${count(n, "other address fails", "other addresses fail")} too.`,
    failed: "Failed",
    failedTitle: "Failed in the last 24 hours",
    retryAll: "Retry all",
    off: "Turned off",
    test: "Test",
    testChannel: (name: string) => `Test ${name}`,
    retry: "Retry",
    retried: {
      resent: (n: number) =>
        `${count(n, "failed message is", "failed messages are")} being sent again.`,
      hurried: (n: number) =>
        `${count(n, "waiting message is", "waiting messages are")} tried now.`,
      expired: (n: number) =>
        `${count(n, "message has expired, and is", "messages have expired, and are")} not sent again.`,
      needless: (n: number) =>
        `${count(n, "message is", "messages are")} not sent again: the notification was answered, ended or replaced, or got through later.`,
      nothing: "Nothing was left to retry.",
    },
    unread: "Unread by person",
    noPeople: "There are no people yet.",
    volume: (days: number) => `Notifications in the last ${days} days`,
    noVolume: "Nothing was raised in this time.",
    otherTypes: "Other types",
  },
};
