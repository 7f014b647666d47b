const WITHIN_MS = 400;
const WITHIN_PX = 40;

/**
 * Drops the second half of every double tap within an element, whatever it lands on.
 * The first half may have put another button under the finger.
 */
export function ignoreDoubleTaps(host: EventTarget): void {
  let last: { at: number; x: number; y: number } | undefined;
  let isSecondTouch = false;

  // A browser counts a mouse's clicks, but not every browser counts a finger's.
  const noteTouch = ({
    pointerType,
    timeStamp,
    clientX,
    clientY,
  }: PointerEvent) => {
    const touch =
      pointerType === "touch"
        ? { at: timeStamp, x: clientX, y: clientY }
        : undefined;
    isSecondTouch =
      !!touch &&
      !!last &&
      touch.at - last.at < WITHIN_MS &&
      Math.hypot(touch.x - last.x, touch.y - last.y) < WITHIN_PX;
    last = touch;
  };
  const drop = (click: MouseEvent) => {
    // A key press is a click with a count of 0.
    if (click.detail < (isSecondTouch ? 1 : 2)) return;
    click.preventDefault();
    click.stopPropagation();
  };
  host.addEventListener("pointerdown", noteTouch as EventListener, true);
  host.addEventListener("click", drop as EventListener, true);
}
