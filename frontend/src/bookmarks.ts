interface Bookmark {
  top: number;
  focused: Element | null;
}

function focusedWithin(root: DocumentOrShadowRoot): Element | null {
  const focused = root.activeElement;
  return (focused?.shadowRoot && focusedWithin(focused.shadowRoot)) ?? focused;
}

/** Remembers where each list was left, so that Back leads to the same place. */
export class Bookmarks {
  private readonly marks = new Map<string, Bookmark>();

  leave(list: string): void {
    this.marks.set(list, { top: scrollY, focused: focusedWithin(document) });
  }

  /** Scroll to where a list was left, and focus the link that led away from it. */
  resume(list: string): void {
    const { top = 0, focused } = this.marks.get(list) ?? {};
    scrollTo({ top });
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }
}
