/** The entry of the dashboard card's bundle, which every page loads. */

// While it boots, Home Assistant replaces `customElements` and `HTMLElement`.
// An element that was made from the first pair is never found, so even Lit waits.
await customElements.whenDefined("home-assistant");
// A page that outlives an update is given a second version of this bundle.
if (!customElements.get("notify-tree-card")) await import("./card/card");

export {};
